"""What a real viewport shows in play: the scene as Blender draws it, and the overlays."""

import subprocess

import numpy as np

from driving import NAMES, open_sidebar, play, screenshot, settle, stop

# On the demo: mirroring, shear, object colours, an instance, and enough meshes for a pack.
VARIETY = """
import bmesh
scene = window().scene
def add(name, data, parent=None, **values):
    obj = bpy.data.objects.new(name, data)
    scene.collection.objects.link(obj)
    obj.parent = parent
    for key, value in values.items():
        setattr(obj, key, value)
    return obj
def monkey(size):
    editable, mesh = bmesh.new(), bpy.data.meshes.new("Monkey")
    bmesh.ops.scale(editable, vec=[size] * 3, verts=bmesh.ops.create_monkey(editable)["verts"])
    editable.to_mesh(mesh)
    return mesh
mesh = monkey(1)
add("Mirrored", mesh, location=(-7, 4, 3), scale=(-1, 1, 1), color=(1, 0, 0, 1))
squash = add("Squash", None, location=(-3, 4, 3), scale=(0.5, 1, 1))
add("Sheared", mesh, squash, rotation_euler=(0, 1, 0))
add("Smooth", mesh, location=(0, 4, 3), color=(0, 0, 1, 1)).modifiers.new("Smooth", "SUBSURF")
kit = bpy.data.collections.new("Kit")
kit.objects.link(bpy.data.objects.new("Member", mesh))
home = add("Kit", None, location=(4, 4, 3), color=(0, 1, 0, 1))
home.instance_type, home.instance_collection = "COLLECTION", kit
for number in range(40):
    add("Small", monkey(0.2 + number / 400), location=(number / 2 - 10, -6, 0)).scale.z = -1
add("Overhead", mesh, location=(0, 0, 30), scale=(3, 3, 3))  # Only its shadow is in view.
scene.display.light_direction = (0, 0, 1)
space = area().spaces[0]
space.overlay.show_overlays = space.show_gizmo = False
"""


def picture(blender, file):
    """The middle of the 3D view."""
    for _ in range(4):
        settle(blender)
    blender.screenshot(file)
    crop = ["convert", file, "-crop", "900x480+100+110", "-depth", "8", "rgb:-"]
    pixels = subprocess.run(crop, capture_output=True, check=True).stdout
    return np.frombuffer(pixels, np.uint8).reshape(-1, 3).astype(int)


def test_the_viewport_shows_what_it_shows_of_the_scene_itself(blender, tmp_path):
    blender.evaluate(VARIETY)
    play(blender)
    blender.key("F6")
    blender.wait_until("last_play.running.loop.accumulator.is_paused")
    blender.evaluate("game().step(-game().tick % 5); frame = 1 + game().tick * 24 // 60")
    blender.evaluate("game().objects['Follower'].destroy(); game().objects['Straggler'].destroy()")
    shadings = (
        "space.shading.color_type, space.shading.show_shadows = 'OBJECT', False",
        "space.shading.color_type, space.shading.show_shadows = 'MATERIAL', True",
    )
    played, culled = [], []
    for shading in shadings:
        blender.evaluate(shading)
        blender.wait_until(
            "bool(last_play.running.view.display.counts.culled) != space.shading.show_shadows"
        )
        played.append(picture(blender, tmp_path / "played.png"))
        culled.append(blender.evaluate("result = last_play.running.view.display.counts.culled"))
        screenshot(blender, f"workbench {len(played)}")
    assert culled == [1, 0]
    stop(blender)
    blender.evaluate("""
        scene.frame_set(frame)
        for name in ("Follower", "Straggler"):  # Blender's own do not lag.
            scene.objects[name].hide_set(True)
    """)
    for shading, actual in zip(shadings, played, strict=True):
        blender.evaluate(shading)
        expected = picture(blender, tmp_path / "expected.png")
        assert len(np.unique(expected, axis=0)) > 1000
        assert (np.abs(actual - expected).max(axis=1) > 32).mean() < 0.001


def test_culling_goes_by_what_the_region_really_shows(blender):
    play(blender)
    blender.evaluate("""
        import numpy as np
        def error():
            play, drawn = last_play.running, module("addon.viewport.regions").as_drawn(region())
            views = play.view.frusta.of_areas([area()], play.view.display.scene, 1.0)
            return views and np.abs(views[0].planes() - drawn.planes())[:5].max()
    """)
    for change in (
        "",
        "region().data.view_camera_zoom = -17; region().data.view_camera_offset = 0.1, -0.07",
        "game().camera.set_value('data.shift_x', 0.2)",
        "game().camera.set_value('data.sensor_fit', 'VERTICAL')",
        "game().camera.set_value('data.type', 'ORTHO')",
        "live().view = 'ORBIT'",
    ):
        blender.evaluate(change)
        settle(blender)
        blender.wait_until("(found := error()) is not None and found < 1e-3")


COLOURS = {  # One that only this overlay draws.
    "show_links": (255, 89, 153),
    "show_frustum": (255, 230, 77),
    "show_ray": (255, 77, 230),
}


def test_each_overlay(blender, tmp_path):
    open_sidebar(blender)
    blender.evaluate("""
        bpy.data.objects["Leader"]["lives"], bpy.data.objects["Hand"]["grip"] = 3, 0.25
        bpy.data.objects["Leader"]["unwatched"] = "x"
        window().view_layer.objects.active = bpy.data.objects["Leader"]
        with in_3d_view(): bpy.ops.playgraph.watch(key="lives")
        bpy.data.cameras[0].clip_end, bpy.data.cameras[0].lens = 40, 90
        view = region().data
        view.view_perspective, view.view_distance, view.view_location = "PERSP", 36, (4, -6, 3)
        view.view_rotation = Euler((1.0, 0, 0.9)).to_quaternion()
        def tables():
            return [dict(table) for table in last_play.running._overlay.tables]
    """)
    play(blender)
    blender.key("F6")
    blender.wait_until("last_play.running.loop.accumulator.is_paused")
    blender.evaluate("""
        game().objects["Leader"]["lives"] -= 1
        game().ray_cast((0, -9, 9), (0, 1, -1))
    """)
    blender.wait_until("tables() == [{'Properties': '', 'Leader: lives': '2'}]")
    plain = picture(blender, tmp_path / "plain.png")
    for name in ("show_bounds", "show_bvh", "show_profile", *COLOURS):
        blender.evaluate(f"live().{name} = True")
        shown = picture(blender, tmp_path / "shown.png")
        changed = shown[np.abs(shown - plain).max(axis=1) > 20]
        assert len(changed) > 100, name
        if name in COLOURS:
            assert np.abs(changed - COLOURS[name]).max(axis=1).min() < 40, name
        screenshot(blender, name)
        blender.evaluate(f"live().{name} = False")

    blender.evaluate("""
        live().freeze_frustum = live().show_bounds = live().show_profile = True
        inside = {obj.name for obj in game().visible_objects()}
        last_play.running.view.selected = game().objects["Hand"]
    """)
    blender.wait_until("tables()[0].get('Visible') == str(len(inside))")
    blender.evaluate("game().camera.location.x += 30; game().step()")
    settle(blender)
    assert blender.evaluate("result = 'Sheet' in inside, 'Turntable' in inside") == [True, False]
    assert blender.evaluate("result = 'Buoy' in drawn(), 'Turntable' in drawn()") == [True, False]
    assert blender.evaluate("result = tables()[1]['Hand: grip']") == "0.250"
    blender.key("F6")
    blender.wait_until("float(tables()[0]['Animation']) > 0 and int(tables()[0]['Updated']) > 5")
    screenshot(blender, "frozen")


def test_compiling_shows_a_message_and_can_be_cancelled(window, demo, blender_with_numba):
    with window(demo, blender=blender_with_numba) as blender:
        blender.evaluate(NAMES)
        blender.evaluate("""
            seen = []
            bpy.types.SpaceView3D.draw_handler_add(
                lambda: seen.append(last_play.warming_up), (), "HEADER", "POST_PIXEL"
            )
        """)
        blender.key("p")
        blender.wait_until("last_play.warming_up.startswith('Compiling')", 180)
        screenshot(blender, "compiling")
        assert blender.evaluate("result = next(filter(None, seen))") == "Loading Numba"
        blender.key("Escape")
        blender.wait_until("not last_play.warming_up", 180)
        assert not blender.evaluate("result = last_play.running or len(bpy.data.scenes) > 1")
        blender.key("p")
        blender.wait_until("last_play.running and game().tick > 5", 600)
        assert blender.evaluate("result = game().kernels") == "numba"
        counts = [text.split(", ")[1] for text in blender.evaluate("result = seen") if "," in text]
        total = int(counts[-1].split()[-1])
        assert {f"{number} of {total}" for number in range(1, total + 1)} <= set(counts)
