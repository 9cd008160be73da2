"""The objects of a scene's background scenes are in the game, as they are in the viewport."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_same_meshes, go_to, presented, user_data
from playgraph.runtime.apps.inspection.document import inspect_file
from playgraph.runtime.blend.settings import store_component
from wiring import actuator, sensor, wire

COUNTER = """import bge
class Counter(bge.types.KX_PythonComponent):
    def update(self):
        self.object["ticks"] = self.object.get("ticks", 0) + 1
"""


def behind(scene, name="Set"):
    scene.background_set = bpy.data.scenes.new(name)
    return scene.background_set


def folder(scene, name):
    scene.collection.children.link(made := build.collection(name))
    return made


def layer_of(scene, name, index=0):
    scene.view_layers[index].update()
    return scene.view_layers[index].layer_collection.children[name]


def names(objects):
    return sorted(each.name for each in objects)


def evaluated_names():
    return names(each.object for each in bpy.context.evaluated_depsgraph_get().object_instances)


def add_rigid_body(obj, scene):
    scene.view_layers[0].update()
    with bpy.context.temp_override(scene=scene, object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add()


def test_a_chain_of_them_plays_on_the_timeline_of_the_scene_in_front(scene):
    near = behind(scene)
    far = behind(near, "Far")
    far.frame_start, far.render.fps = 7, 50
    mover = build.cube("Mover", into=far.collection)
    build.key(mover, "location", {1: (0, 0, 0), 9: (4, 2, 0)})
    build.constrain(build.cube("Watcher", location=(0, 5, 0)), "TRACK_TO", target=mover)
    rig = build.waving_rig(into=near.collection)
    build.skin(build.cube("Body", rig, into=near.collection), rig, "Fore")
    build.cube("Member", into=(kit := build.collection("Kit")))
    build.instance("Holder", kit, mover, into=far.collection, location=(0, 0, 3))
    near.collection.objects.link(build.cube("Both", location=(-4, 0, 0)))
    before = user_data()
    with playgraph.Game(scene) as game:
        game.step(10)
        presented(game)
    assert user_data() == before
    with playgraph.Game(scene) as game:
        assert (names(game.objects), game.report) == (evaluated_names(), ())
        game.step(13)
        go_to(scene, game)
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            assert_close(game.objects[each.object.name].matrix_world, each.matrix_world)
        assert_same_meshes(presented(game), scene)
        above = game.objects["Member"].matrix_world.translation
        assert game.ray_cast((above.x, above.y, 20), (0, 0, -1)).object.name == "Member"


def test_what_it_hides_is_a_template(scene):
    stage = behind(scene)
    ways = ("Eye", "Monitor", "Closed", "Disabled", "Excluded")
    made = {name: build.cube(name, into=folder(stage, name)) for name in ("Shown", *ways)}
    layer_of(stage, "Closed").hide_viewport = layer_of(stage, "Excluded").exclude = True
    made["Monitor"].hide_viewport = bpy.data.collections["Disabled"].hide_viewport = True
    made["Eye"].hide_set(True, view_layer=stage.view_layers[0])
    with playgraph.Game(scene) as game:
        assert names(game.objects) == ["Shown"]
        assert all(game.spawn(name).visible for name in ways)


def test_its_first_view_layer_that_is_rendered_decides(scene):
    stage = behind(scene)
    stage.view_layers.new("Second")
    for index, name in enumerate(("Night", "Day")):
        build.cube(name, into=folder(stage, name))
        layer_of(stage, name, index).exclude = True
    stage.view_layers[0].use = False
    with playgraph.Game(scene) as game:
        assert names(game.objects) == evaluated_names() == ["Night"]


def test_the_nearest_scene_that_enables_an_object_decides_about_it(scene, tmp_path):
    stage = behind(scene)
    ways = ("Hidden behind", "Eye", "Closed", "Disabled", "Excluded")
    made = {name: build.cube(name, into=folder(scene, name)) for name in ways}
    for obj in made.values():
        stage.collection.objects.link(obj)
    layer_of(scene, "Closed").hide_viewport = layer_of(scene, "Excluded").exclude = True
    bpy.data.collections["Disabled"].hide_viewport = True
    made["Eye"].hide_set(True)
    stage.view_layers[0].update()
    made["Hidden behind"].hide_set(True, view_layer=stage.view_layers[0])
    with playgraph.load(build.save(tmp_path / "level.blend")) as game:
        assert names(game.objects) == ["Disabled", "Excluded", "Hidden behind"]
        # Blender evaluates what is in a collection whose eye is closed, but does not draw it.
        assert evaluated_names() == ["Closed", *names(game.objects)]


def test_its_bodies_and_its_logic_run(scene):
    stage = behind(scene)
    bpy.data.texts.new("count.py").write(COUNTER)
    floor = build.cube("Floor", into=stage.collection, location=(0, 0, -1), scale=(9, 9, 1))
    store_component(floor, "count.Counter")
    walker = build.add("Walker", into=stage.collection)
    wire(walker, (sensor("ALWAYS"), actuator("MOTION", location=(0.1, 0, 0))))
    add_rigid_body(build.cube("Ours", location=(-3, 0, 3)), scene)
    add_rigid_body(build.cube("Theirs", into=stage.collection, location=(3, 0, 3)), stage)
    with playgraph.Game(scene, scripts="run") as game:
        game.step(90)
        heights = [game.objects[name].location.z for name in ("Ours", "Theirs")]
        assert heights == pytest.approx([1, 1], abs=0.02)
        assert game.objects["Floor"]["ticks"] == 90
        assert game.objects["Walker"].location.x == pytest.approx(9)


def test_each_scene_that_a_script_starts_has_its_own_copy(scene):
    build.cube("Floor", into=behind(scene).collection)
    for name in ("Second", "Over"):
        bpy.data.scenes.new(name).background_set = scene.background_set
    with playgraph.Game(scene, scripts="run") as game:
        logic = game._session.runner().api.modules["bge.logic"]
        game.objects["Floor"].location.x = 5
        logic.getCurrentScene().replace("Second")
        logic.addScene("Over")
        game.step()
        floors = [each.objects["Floor"] for each in logic.getSceneList()]
        floors[0].worldPosition.x = 2
        assert [each.worldPosition.x for each in floors] == [2, 0]


def test_a_linked_one_plays_and_a_missing_one_is_reported(scene, tmp_path):
    scene.name = "Set"
    build.cube("Floor")
    build.cube("Bullet").hide_set(True)
    library = build.save(tmp_path / "set.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, loaded):
        loaded.scenes = ["Set"]
    bpy.context.scene.background_set = loaded.scenes[0]
    level = build.save(tmp_path / "level.blend")
    found = inspect_file(level, None)["objects"]
    assert {each["name"]: each["hidden"] for each in found} == {"Bullet": True, "Floor": False}
    library.unlink()
    with playgraph.load(level) as game:
        assert 'the linked scene "Set" is not in' in game.report[0].problem


def test_a_bake_holds_its_objects_and_needs_no_background(scene):
    mover = build.cube("Mover", into=behind(scene).collection)
    build.key(mover, "location", {1: (0, 0, 0), 9: (4, 0, 0)})
    with playgraph.Game(scene) as game:
        baked = game.bake(10)
    baked.frame_set(5)
    (copy,) = baked.objects
    world = copy.evaluated_get(baked.view_layers[0].depsgraph).matrix_world
    assert baked.background_set is None
    assert np.allclose(world.translation, (2, 0, 0))
