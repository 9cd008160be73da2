"""Old games' scripts: their own `bpy`, logic nodes, and calls after which their engines went on."""

import math
import sys
from pathlib import Path

import bpy
import pytest

import build
import playgraph
import wiring
from playgraph.runtime.blend import settings
from playgraph.runtime.session.sound.null_device import silent_aud

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def _upbge(scene):
    settings.ensure_registered()
    scene.playgraph.engine = "UPBGE_03"


def attach(obj, name):
    obj.playgraph.components.add().name = name


def test_images_texts_and_arguments_are_the_plays_own(scene, begin, script):
    script(
        "scribble.py",
        """
        import bpy
        class Scribble(bge.types.KX_PythonComponent):
            args = {"Paint": bpy.types.Material}
            def start(self, args):
                args["Paint"].roughness = 0.125
                image = self.object.blenderObject.active_material.node_tree.nodes["Skin"].image
                assert (image.name, image.pixels[0]) == ("Skin", 1.0)
                image.pixels[0] = 0.0
                (scores := bpy.data.texts["Scores"]).write("9")
                bge.logic.seen = bpy.data.images["Skin"].pixels[0], scores.as_string()
        """,
    )
    cube, paint = build.cube("Cube"), bpy.data.materials.new("Paint")
    if not paint.node_tree:
        paint.use_nodes = True
    node = paint.node_tree.nodes.new("ShaderNodeTexImage")
    node.name, node.image = "Skin", bpy.data.images.new("Skin", 1, 1)
    node.image.pixels[0], paint.roughness = 1.0, 0.5
    cube.data.materials.append(paint)
    scores = bpy.data.texts.new("Scores")
    settings.store_component(cube, "scribble.Scribble", {"Paint": paint})
    game, bge, _ = begin()
    game.step()
    assert bge.logic.seen == (0.0, "9")
    game.close()
    assert (paint.roughness, node.image.pixels[0], scores.as_string()) == (0.5, 1.0, "")
    assert (bpy.data.images.keys(), len(bpy.data.texts)) == (["Skin"], 2)


def test_other_ways_to_the_files_data_lead_to_copies(scene, begin, script):
    script(
        "poke.py",
        """
        import bpy
        class Poke(bge.types.KX_PythonComponent):
            def start(self, args):
                bpy.context.object.location.x = 5
                bpy.data.shape_keys[0].key_blocks[1].value = 0.75
                bpy.context.scene["bag"]["x"] = 2
                bpy.context.scene.frame_set(9)
                self.object.blenderObject.keyframe_insert("location")
                bge.logic.seen = self.object.blenderObject.data.shape_keys.key_blocks[1].value
        """,
    )
    attach(cube := build.cube("Cube"), "poke.Poke")
    cube.shape_key_add()
    key, scene["bag"] = cube.shape_key_add(), {"x": 1}
    key.value, scene.view_layers[0].objects.active = 0.0, cube
    game, bge, objects = begin()
    game.step()
    assert (objects["Cube"].worldPosition.x, bge.logic.seen) == (5, 0.75)
    game.close()
    assert (cube.location.x, key.value, scene["bag"]["x"], scene.frame_current) == (0, 0, 1, 1)
    assert not bpy.data.actions


def test_what_is_written_through_bpy_shows_and_leaves_the_file_alone(scene, begin, script):
    script(
        "paint.py",
        """
        import bpy
        from bpy.types import Object
        class Paint(bge.types.KX_PythonComponent):
            def start(self, args):
                scene, cube = bpy.context.scene, bpy.context.window.scene.objects["Cube"]
                assert cube == bpy.data.objects["Cube"] == self.object.blenderObject
                assert isinstance(cube, Object) and isinstance(scene, bpy.types.Scene)
                assert [each.name for each in bpy.data.objects] == ["Cube", "Lamp"]
                bpy.context.view_layer.objects.active = cube
                cube.location.x = 3
                bpy.data.meshes["Cube"].vertices[0].co.z = -5
                bpy.data.materials["Paint"].diffuse_color = 1, 0, 0, 1
                bpy.data.lights["Lamp"].energy = 7
                scene.world.color = 0, 1, 0
                bpy.data.scenes[scene.name].view_settings.exposure = 2
                scene["score"] = scene.game_settings.fps
                scene.cursor.location.x = 1
                scene.collection.objects.link(bpy.data.objects.new("Extra", None))
                bpy.data.images.new("Extra", 1, 1)
                bpy.data.materials.remove(bpy.data.materials["Paint"])
                bpy.types.Scene.nl_state = bge.logic.seen = [scene["score"]]
                bpy.app.handlers.game_post.append(lambda _: bge.logic.seen.append("ended"))
        """,
    )
    attach(cube := build.add("Cube", build.cube_mesh()), "paint.Paint")
    cube.data.materials.append(paint := bpy.data.materials.new("Paint"))
    lamp = build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    scene.world = bpy.data.worlds.new("World")

    def state():
        values = cube.location, cube.data.vertices[0].co, paint.diffuse_color, scene.world.color
        counts = map(len, (bpy.data.objects, bpy.data.images, bpy.data.materials, scene.objects))
        rest = lamp.data.energy, scene.view_settings.exposure, scene.cursor.location.x
        return [each[:] for each in values], rest, "score" in scene, list(counts)

    before = state()
    game, bge, objects = begin()
    display = game._session.main.runtime.show()
    game.step(2)
    assert state()[:3] == before[:3]
    assert (objects["Cube"].worldPosition.x, objects["Lamp"].energy) == (3, 7)
    assert objects["Cube"].cullingBox.min.z == -5
    assert objects["Cube"].blenderObject.active_material.diffuse_color[:] == (1, 0, 0, 1)
    assert (display.scene.view_settings.exposure, display.scene.world.color[:]) == (2, (0, 1, 0))
    assert len(game.report) == 2  # The link, and the removal.
    game.close()
    assert (state(), bge.logic.seen) == (before, [60, "ended"])
    assert not hasattr(bpy.types.Scene, "nl_state")


NODES = """
import bge, bpy, gpu
from bpy.types import ShaderNodeSpritesAnimation
shader, plays = gpu.shader.from_builtin("UNIFORM_COLOR") if bpy.app.background else None, []
def globals_of_scene():
    categories = bpy.data.scenes[bge.logic.getCurrentScene().name].nl_global_categories
    return [(c.name, v.name, v.value_type, v.int_val) for c in categories for v in c.content]
"""


def test_an_installed_uplogic_is_imported_anew_for_each_play(
    scene, begin, script, tmp_path, monkeypatch
):
    script(
        "tree.py",
        """
        import uplogic
        class Tree(bge.types.KX_PythonComponent):
            def start(self, args):
                uplogic.plays.append(1)
                self.object["seen"] = len(uplogic.plays), uplogic.globals_of_scene()
        """,
    )
    for name in "AB":
        attach(build.add(name), "tree.Tree")
    scene["nl_global_categories"] = [
        {"name": "Player", "content": [{"name": "lives", "value_type": 2, "int_val": 3}]}
    ]
    monkeypatch.setattr(
        sys, "path", [each for each in sys.path if not Path(each, "uplogic").exists()]
    )
    game, _, _ = begin()
    with pytest.raises(playgraph.ScriptError, match="pip install uplogic"):
        game.step()
    assert len(game._session.errors.all) == 1
    (package := tmp_path / "site-packages" / "uplogic").mkdir(parents=True)
    (package / "__init__.py").write_text(NODES)
    monkeypatch.syspath_prepend(package.parent)
    for _ in range(2):
        game, _, objects = begin()
        game.step()
        assert objects["B"]["seen"] == (2, [("Player", "lives", "INTEGER", 3)])
        assert "uplogic" not in sys.modules


def test_components_run_between_controllers_and_actuators(scene, begin, script):
    script(
        "watch.py",
        """
        class Watch(bge.types.KX_PythonComponent):
            def update(self): self.object["seen"] = self.object.worldPosition.x
        """,
    )
    attach(mover := build.add("Mover"), "watch.Watch")
    wiring.wire(mover, (wiring.sensor("ALWAYS"), wiring.actuator("MOTION", location=(1, 0, 0))))
    for engine, seen in (("UPBGE_03", 2), ("UPBGE_02", 2), ("PLAYGRAPH", 3)):
        scene.playgraph.engine = engine
        game, _, objects = begin()
        game.step(3)
        assert (objects["Mover"]["seen"], objects["Mover"].worldPosition.x) == (seen, 3)


def test_calls_that_the_old_engines_survived_only_warn(begin):
    build.add("Child", parent=build.add("Root", location=(1, 0, 0)))
    lamp = bpy.data.lights.new("Lamp", "POINT")
    lamp.keyframe_insert("energy")
    game, bge, objects = begin()
    root = objects["Root"]
    root.worldPosition = math.nan, 0, 0
    root.applyMovement((math.inf, 0, 0))
    root.setParent(objects["Child"])
    root.playAction("Missing", 1, 2)
    bge.logic.addScene("Missing")
    bge.logic.setTimeScale(0)
    assert (root.worldPosition.x, root.parent, root.isPlayingAction()) == (1, None, False)
    root.playAction(lamp.animation_data.action.name, 0, 100, -1, play_mode=9, layer_weight=2)
    game.step(5)
    assert (root.isPlayingAction(), root.getActionFrame()) == (True, pytest.approx(2))
    assert len(game.report) == 7
    root.name = "Boss"
    assert (objects["Boss"].name, "Root" in objects) == ("Boss", False)


def test_a_shape_key_action_plays_on_a_replaced_mesh(begin):
    letters = build.add("Letters", build.cube_mesh(), location=(0, 9, 0))
    letters.shape_key_add()
    for point in (tall := letters.shape_key_add(name="Tall")).data:
        point.co.z *= 3
    for frame, tall.value in ((1, 0.0), (9, 1.0), (0, 0.0)):
        tall.keyframe_insert("value", frame=frame)
    action = letters.data.shape_keys.animation_data.action.name
    for name in "AB":
        build.add(name, bpy.data.meshes.new("Blank"))
    meshes = len(bpy.data.meshes)
    game, _, objects = begin()
    for name, first in (("A", 9), ("B", 1)):
        objects[name].replaceMesh(letters.data.name)
        objects[name].playAction(action, first, 9)
    assert [objects[name].cullingBox.max.z for name in "AB"] == [3, 1]
    game.step(30)
    assert (objects["B"].cullingBox.max.z, objects["B"].meshes[0].name) == (3, letters.data.name)
    assert not game.report
    game.close()
    assert len(bpy.data.meshes) == meshes


def test_the_aud_of_a_blender_without_sound_takes_the_usual_calls():
    warnings = []
    aud = silent_aud(lambda: warnings.append(1))
    aud.device().distance_model = aud.AUD_DISTANCE_MODEL_LINEAR
    handle = aud.device().play(aud.Factory.buffer(aud.Factory("a.ogg").loop(-1).volume(0.5)))
    handle.volume *= 0.5
    handle.stop()
    assert (handle.volume, handle.status == aud.AUD_STATUS_PLAYING, warnings) == (0.5, False, [1])
