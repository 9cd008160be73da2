"""Blender's rigid bodies, on the Rapier that came in the zip: the panel, the overlay, the file.

The navigation demo, whose player needs Rapier too, shares the window.
"""

from driving import NAMES, click, file_state, open_sidebar, play, screenshot, settle, stop

SET_UP = '''
import numpy as np
from mathutils import Matrix

for each in module("addon")._CLASSES[::-1]:  # So that the buttons are at known places.
    if each.__name__.startswith("PLAYGRAPH_PT") and each.__name__ != "PLAYGRAPH_PT_physics":
        bpy.utils.unregister_class(each)
scene, objects, add = bpy.context.scene, bpy.data.objects, bpy.ops.mesh
objects["Cube"].location.z, objects["Cube"].scale = -0.2, (9, 6, 0.2)
scene.playgraph.viewport.show_collision_shapes = scene.playgraph.viewport.show_profile = True
scene.playgraph.viewport.time_scale = 0.3
view = region().data
view.view_distance, view.view_location = 17, (0, 0, 0)
view.view_rotation = Euler((1.0, 0, 0.15)).to_quaternion()

def add_bodies():
    shapes = {
        "BOX": add.primitive_cube_add, "SPHERE": add.primitive_uv_sphere_add,
        "CAPSULE": add.primitive_cylinder_add, "CYLINDER": add.primitive_cylinder_add,
        "CONE": add.primitive_cone_add, "CONVEX_HULL": add.primitive_monkey_add,
        "MESH": add.primitive_monkey_add, "COMPOUND": add.primitive_cube_add,
        "Part": add.primitive_cube_add,
    }
    for number, (name, make) in enumerate(shapes.items()):
        make(location=(number % 4 * 3 - 4.5, number // 4 * -4 + 2, 2))
        obj = bpy.context.object
        obj.data.transform(Matrix.Translation((0.7, 0.4, -0.5)))
        obj.name, obj.scale = name, (-0.8, 0.8, -0.8 if name in ("SPHERE", "CONE") else 1.2)
        bpy.ops.rigidbody.object_add()
        obj.rigid_body.collision_shape = "BOX" if name == "Part" else name
    obj.parent, obj.location, obj.scale = objects["COMPOUND"], (0, 0, 0), (0.5, 1, 0.7)
    obj.rotation_euler.z = 0.5
    for frame in range(1, 5):
        scene.frame_set(frame)
    window().view_layer.objects.active = objects["BOX"]
    bpy.ops.ed.undo_push(message="Bodies")

def farthest_corner():
    """Of the box as Blender has drawn it, from the nearest end of an outline."""
    ends = np.concatenate([each.ends for each in last_play.running._overlay.lines])
    mesh = objects["BOX"].data
    (matrix,) = (
        each.matrix_world.copy() for each in window().view_layer.depsgraph.object_instances
        if each.object.type == "MESH" and each.object.data.name == mesh.name
    )
    own, axes = np.array([each.co for each in mesh.vertices]), np.array(matrix.to_3x3())
    # A body is 0.1 mm smaller than its mesh on each side.
    own -= 1e-4 * np.sign(own - own.mean(axis=0)) / np.linalg.norm(axes, axis=0)
    corners = own @ axes.T + matrix.translation[:]
    return max(np.linalg.norm(ends - each, axis=1).min() for each in corners)

def tables():
    return dict(row for table in last_play.running._overlay.tables for row in table)

def stored(name):
    return module("runtime.blend.settings").read_object(bpy.data.objects[name]).physics
'''
SAVES_AS_IT_DRAWS = '''
bpy.data.texts.new("saver.py").from_string("""import bge, bpy
class Saver(bge.types.KX_PythonComponent):
    args = {}
    def start(self, args):
        print("Provoked", flush=True)
        self.object.scene.post_draw.append(
            lambda: bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + "drawn.blend")
        )
    def update(self): pass
""")
with in_3d_view():
    bpy.ops.playgraph.add_component(name="saver.Saver")
    bpy.ops.playgraph.play(scripts="run")
'''


NAVIGATION_DEMO = """
bpy.utils.unregister_class(bpy.types.PLAYGRAPH_PT_physics)
panels = module("addon.panels.navigation_panel")
panels.PLAYGRAPH_PT_navigation_surface.bl_options = set()
for each in (panels.PLAYGRAPH_PT_navigation, panels.PLAYGRAPH_PT_navigation_surface):
    bpy.utils.register_class(each)
with in_3d_view():
    bpy.ops.playgraph.add_demo("EXEC_DEFAULT", True, demo="navigation")
window().scene.playgraph.viewport.show_navigation = True

def drawn_overlay():
    return [each.is_filled for each in last_play.running._overlay.lines if each.batch]
"""


def test_rigid_bodies_of_every_shape(window):
    """One test, since starting Blender takes longer than all of it."""
    with window() as blender:
        blender.evaluate(NAMES + SET_UP)
        play(blender)
        assert "Nothing to simulate, so there are none" in blender.evaluate("result = tables()")
        assert (
            blender.evaluate("result = last_play.running.session.main.runtime.physics.running")
            is None
        )
        screenshot(blender, "nothing to simulate")
        stop(blender)
        blender.evaluate("with in_3d_view(): add_bodies()")
        play_and_leave_the_file_as_it_was(blender)
        edit_in_the_panel(blender)
        save_while_drawing(blender)
        watch_the_navigation_demo(blender)
        add_the_navigation_mesh_and_undo_it(blender)
        assert blender.output.count("Traceback") == blender.output.count("Provoked")


def play_and_leave_the_file_as_it_was(blender):
    before = file_state(blender)
    assert before["rigid bodies"][1] is False  # Its cache is not outdated.
    play(blender)
    assert blender.evaluate("result = tables()['Awake bodies']") == "8"
    assert blender.evaluate("result = float(farthest_corner())") < 1e-4
    screenshot(blender, "falling")
    blender.evaluate("game().step(400)")
    blender.wait_until("int(tables()['Awake bodies']) < 8 and float(tables()['Physics']) > 0")
    assert blender.evaluate("result = game().objects['BOX'].location.z") < 1.9
    screenshot(blender, "landed")
    stop(blender)
    assert file_state(blender) == before


def edit_in_the_panel(blender):
    open_sidebar(blender)
    settle(blender)
    screenshot(blender, "physics panel")
    assert blender.evaluate("result = stored('BOX')") is None
    click(blender, 950, 127)  # Type, and then the last in its menu.
    blender.key("7")
    blender.wait_until("stored('BOX') and stored('BOX').type == 'CHARACTER'")
    screenshot(blender, "character")
    blender.key("ctrl+z")
    blender.wait_until("stored('BOX') is None")
    for name in ("Part", "Cube", "Light"):
        blender.evaluate(f"window().view_layer.objects.active = bpy.data.objects[{name!r}]")
        settle(blender)
        screenshot(blender, f"physics of {name}")
        assert blender.evaluate(f"result = stored({name!r})") is None


def save_while_drawing(blender):
    blender.evaluate(SAVES_AS_IT_DRAWS)
    blender.wait_until("last_play.running and last_play.errors")
    assert "cannot be used in post_draw" in blender.evaluate("result = last_play.errors[0].cause")
    blender.evaluate("bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + 'later.blend')")
    blender.wait_until("not last_play.running")


def watch_the_navigation_demo(blender):
    blender.evaluate(NAVIGATION_DEMO)
    before = file_state(blender)
    blender.move(400, 400)
    play(blender)
    blender.wait_until("drawn_overlay() == [True, False]")  # The surface's faces, and its edges.
    screenshot(blender, "navigation")
    stop(blender)
    assert file_state(blender) == before


def add_the_navigation_mesh_and_undo_it(blender):
    blender.evaluate("window().view_layer.objects.active = bpy.data.objects['Ground']")
    screenshot(blender, "navigation panel")
    click(blender, 900, 345)
    blender.wait_until("window().view_layer.objects.active.name == 'Navigation Mesh'")
    screenshot(blender, "navigation mesh")
    blender.key("ctrl+z")
    blender.wait_until(
        "'Navigation Mesh' not in {*bpy.data.objects.keys(), *bpy.data.meshes.keys()}"
    )
    assert blender.evaluate("result = window().scene.name") == "Playgraph Navigation"
