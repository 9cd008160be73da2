"""What the display writes, and what it spares Blender."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, drawn_meshes, presented
from rebuilds import counted_rebuilds

RED = (1, 0, 0, 1)


def updated_by(display, *frame):
    """The names of the objects that Blender evaluates again for the next frame."""
    names = []

    def note(scene, depsgraph):
        updates = (each.id for each in depsgraph.updates if scene == display.scene)
        names.extend(each.name for each in updates if each.id_type == "OBJECT")

    display.scene.view_layers[0].update()
    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        display.present(*frame)
        display.scene.view_layers[0].update()
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)
    return sorted(name.split(".")[0] for name in names)


def test_rigid_meshes_are_instances_and_only_what_changed_is_written(scene):
    mesh = build.cube_mesh()
    for number in range(300):
        build.add(f"Crate {number}", mesh, location=(number, 0, 0))
        build.cube(f"Rock {number}", location=(number, 5, 0))
    build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    build.add("Sign", bpy.data.curves.new("Sign", "FONT"))
    before = len(bpy.data.objects)
    with playgraph.Game(scene) as game:
        display = game._runtime.show()
        assert len(bpy.data.objects) - before < 15
        assert drawn_meshes(display.scene, lambda each: each.is_instance).count(True) == 601
        game.step()
        assert updated_by(display) == []
        for _ in range(2):  # The first takes it from among the still ones.
            game.objects["Crate 7"].location.z += 0.1
            updated = updated_by(display)
        assert (updated, display.counts.written) == (["~Playgraph Instancer"], 1)
        game.objects["Lamp"].location.z += 0.1
        assert updated_by(display) == ["Lamp"]


def test_what_has_come_to_rest_is_no_longer_written_with_what_moves(scene):
    mesh = build.cube_mesh()
    build.add("Restless", mesh), build.add("Tired", mesh)
    with playgraph.Game(scene) as game:
        display = game._runtime.show()
        game.objects["Tired"].location.z += 0.1
        written = []
        for _ in range(500):
            game.objects["Restless"].location.z += 0.1
            display.present()
            written.append(display.counts.written)
        assert (written[1], written[-1]) == (2, 1)


def templates():
    build.cube("Crate").hide_set(True)
    build.add("Flash", bpy.data.lights.new("Flash", "POINT"), build.cube("Bullet"))
    build.add("Sign", bpy.data.curves.new("Sign", "FONT"))
    spark = build.cube("Spark")
    spark.data.materials.append(bpy.data.materials.new("Glow"))
    build.key(spark.active_material, "metallic", {1: 0, 9: 1})
    rig = build.waving_rig()
    build.skin(build.cube("Body", rig), rig, "Fore")
    build.on_bone(build.cube("Sword", rig), "Fore")
    build.constrain(build.cube("Turret"), "DAMPED_TRACK", target=build.add("Goal"))
    build.add("Member", build.cube_mesh(), into=(kit := build.collection("Kit")))
    build.instance("Kit", kit)
    return "Crate", "Bullet", "Sign", "Spark", "Rig", "Turret", "Kit"


def test_steady_spawning_and_destroying_rebuild_no_relations(scene):
    names, living = templates(), []
    with playgraph.Game(scene) as game:
        display = game._runtime.show()

        def frames(count):
            for _ in range(count):
                display.store_previous()
                game.step()
                living.append([game.spawn(name) for name in (*names, "Crate")])
                living[-1][-1].set_value("color", RED)
                living[-1][3].set_value("active_material.roughness", 0.1)
                living[-1][4].playback().speed = 2
                for obj in living.pop(0) if len(living) > 3 else ():
                    obj.destroy()
                game.objects["Sign"].visible = game.objects["Flash"].visible = game.tick % 2
                display.present(0.5)
                display.scene.view_layers[0].update()

        with counted_rebuilds(display.scene) as growing:
            frames(8)
        objects = len(bpy.data.objects)
        with counted_rebuilds(display.scene) as steady:
            frames(20)
        assert growing.count > 0
        assert (steady.count, len(bpy.data.objects)) == (0, objects)


def test_a_growing_number_of_real_objects_seldom_rebuilds_relations(scene):
    templates()
    with playgraph.Game(scene) as game:
        for name in ("Sign", "Rig", "Turret"):
            game.objects[name].destroy()
        shown = presented(game)
        with counted_rebuilds(shown) as rebuilds:
            for number in range(60):
                game.spawn("Bullet").location.x = game.spawn("Spark").location.y = 1 + number / 7
                game.step()
                presented(game).view_layers[0].update()
        assert rebuilds.count <= 8 + 3
        assert_close(picture(game), expected_picture(game))
        assert sum(each.type == "LIGHT" for each in shown.view_layers[0].depsgraph.objects) == 61


def test_a_hidden_template_of_rigid_meshes_rebuilds_nothing_even_at_first(scene):
    build.cube("Lid", build.cube("Crate", color=RED)).modifiers.new("Bevel", "BEVEL")
    for obj in scene.objects:
        obj.hide_set(True)
    with playgraph.Game(scene) as game:
        shown = presented(game)
        with counted_rebuilds(shown) as rebuilds:
            for _ in range(1000):
                game.spawn("Crate")
            presented(game)
        assert (rebuilds.count, len(drawn_meshes(shown, id))) == (0, 2000)


def picture(game):
    """Of each drawn mesh: its colour, roughness and middle, in a fixed order."""

    def read(each):
        paint, points = each.object.active_material, each.object.data.vertices
        middle = each.matrix_world @ (sum((p.co for p in points[1:]), points[0].co) / len(points))
        return *each.object.color, paint.roughness if paint else 0, *middle

    return np.array(sorted(drawn_meshes(presented(game), read), key=lambda row: np.sum(row)))


def expected_picture(game):
    rows = []
    for obj in game.objects:
        if obj.type == "MESH" and obj.visible:
            paint = obj.value("active_material.roughness") if obj.name == "Spark" else 0
            middle = obj.node.world @ (*obj.node.bounding_box.mean(axis=0), 1)
            rows.append((*obj.value("color"), paint, *middle[:3]))
    return np.array(sorted(rows, key=lambda row: np.sum(row)))


@pytest.mark.parametrize("seed", range(4))
def test_reused_objects_show_nothing_of_their_last_owner(scene, seed):
    random = np.random.default_rng(seed)
    names = [name for name in templates() if name != "Sign"]
    with playgraph.Game(scene) as game:
        game.objects["Sign"].destroy()
        originals, shown = set(game.objects), 0
        for _ in range(150):
            spawned = [obj for obj in game.objects if obj not in originals]
            obj = spawned[random.integers(len(spawned))] if spawned else None
            action = random.integers(7) if obj else 0
            if action <= 1 and len(spawned) < 12:
                copy = game.spawn(names[random.integers(len(names))] if not action else obj)
                copy.location = random.uniform(-9, 9, 3)
            elif action <= 3:
                (obj.parent if obj.parent and action == 3 else obj).destroy()
            elif action == 4:
                obj.visible = not obj.visible
            elif obj.type == "MESH" and obj.name != "Member":
                obj.set_value("color", random.random(4))
                if obj.name == "Spark":
                    obj.set_value("active_material.roughness", random.random())
            game.step(random.integers(2))
            if random.random() < 0.7:
                assert_close(picture(game), expected_picture(game))
                shown += len(spawned)
        assert shown > 200


def test_a_viewport_that_colours_by_name_gets_an_object_for_each(scene):
    mesh = build.cube_mesh()
    build.add("A", mesh), build.add("B", mesh)
    with playgraph.Game(scene) as game:
        shown = game._runtime.show(all_real=True).scene
        assert sorted(drawn_meshes(shown, lambda each: each.object.name)) == ["A.001", "B.001"]


def test_the_viewports_own_settings_reach_the_display(scene):
    build.cube("Named", show_name=True)
    scene.display.shading.light, scene.eevee.ray_tracing_options.resolution_scale = "FLAT", "8"
    with playgraph.Game(scene) as game:
        shown = presented(game)
        assert drawn_meshes(shown, lambda each: each.is_instance) == [False]
        assert shown.display.shading.light == "FLAT"
        assert shown.eevee.ray_tracing_options.resolution_scale == "8"
