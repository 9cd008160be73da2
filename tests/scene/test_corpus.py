"""Real files, from the folder that PLAYGRAPH_CORPUS names."""

import os
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import playgraph
from oracle import (
    animated_paths,
    assert_close,
    assert_matches_now,
    assert_same_meshes,
    assert_values_match,
    go_to,
    user_data,
)
from playgraph.runtime.blend.convert.blend_file import open_blend
from playgraph.runtime.blend.convert.geometry import own_geometry
from playgraph.runtime.scene.objects import entity_of

FOLDER = os.environ.get("PLAYGRAPH_CORPUS")
FILES = sorted(Path(FOLDER).rglob("*.blend")) if FOLDER else []
OPEN_EACH = """import bpy
for file in {files!r}:
    bpy.ops.wm.open_mainfile(filepath=file, use_scripts=False)
    print("<opened>", flush=True)
"""


def corpus_files():
    if not FOLDER:
        return [
            pytest.param(None, marks=pytest.mark.skip(reason="PLAYGRAPH_CORPUS names no folder"))
        ]
    return [pytest.param(file, id=file.name) for file in FILES]


@pytest.fixture(scope="module")
def unopenable():
    """A few old files crash Blender, so a child process tries each until one stops it."""
    inside = ["-b", "--factory-startup", "--python-expr"]
    command = [bpy.app.binary_path, *inside] if bpy.app.binary_path else [sys.executable, "-c"]
    failed, untried = [], FILES
    while untried:
        code = OPEN_EACH.format(files=list(map(str, untried)))
        output = subprocess.run([*command, code], capture_output=True, check=False).stdout
        opened = output.count(b"<opened>")
        failed += untried[opened : opened + 1]
        untried = untried[opened + 1 :]
    assert failed != FILES, "no file opens"
    return failed


@pytest.mark.parametrize("file", corpus_files())
def test_corpus(file, unopenable, lone_ik):
    if file in unopenable:
        pytest.skip("this Blender cannot open the file")
    open_blend(file, run_scripts=False)  # `load` would bring an old game to life.
    for scene in list(bpy.data.scenes):
        bpy.context.window_manager.windows[0].scene = scene
        scene.view_layers[0].update()
        before = user_data()
        with playgraph.Game(scene) as game:
            game.step(9)
            game.ray_cast((0, 0, 20), (0, 0, -1))
            game._runtime.show().scene.view_layers[0].update()
        assert user_data() == before
        assert_every_frame_matches(scene)
        bones = (bone for obj in scene.objects if obj.pose for bone in obj.pose.bones)
        if any(each.type == "IK" for bone in bones for each in bone.constraints):
            assert_every_frame_matches(scene, takes_over=True)  # Then our kernels solve it.
        if any(obj.type == "ARMATURE" for obj in scene.objects):
            assert_every_frame_matches(scene, takes_over=True, frames_per_tick=1.37)


def assert_skin_matches(game, ours, obj):
    if game._runtime.skins.is_skinned[(entity := entity_of(ours)).slot]:
        (geometry,) = game._runtime.bvh.geometries_of([entity])
        theirs = own_geometry(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
        assert_close(ours.node.bounding_box, theirs.bounds, obj.name)
        if not any(each.type == "EDGE_SPLIT" for each in obj.modifiers):  # It adds vertices.
            assert_close(geometry.vertices, theirs.vertices, obj.name)


def assert_every_frame_matches(scene, takes_over=False, frames_per_tick=1):
    """Only simulated rigid bodies may differ, and what hangs from them."""
    rate = scene.render.fps / scene.render.fps_base / frames_per_tick
    with playgraph.Game(scene, rate=rate) as game:
        for rig in (obj for obj in game.objects if takes_over and obj.type == "ARMATURE"):
            rig.set_value("pass_index", 1)
        physics = game._runtime.physics.running
        entries = physics.records.values() if physics else ()
        simulated = {each.entity.definition.name for each in entries if each.mode == "dynamic"}
        simulated |= {
            c.name for name in simulated for c in bpy.data.objects[name].children_recursive
        }
        pairs = [(bpy.data.objects[obj.name], obj) for obj in game.objects]
        pairs += [(scene.world, game.world)] if scene.world else []
        paths = {block: animated_paths(block) for block, _ in pairs}
        ticks = int((scene.frame_end - scene.frame_start) / frames_per_tick)
        for frame in range(scene.frame_start, scene.frame_start + ticks + 1):
            go_to(scene, game)
            assert_matches_now(scene, game, skip=simulated)
            for block, animated in pairs:
                assert_values_match(block, animated, paths[block])
                for bone in block.pose.bones if getattr(block, "pose", None) else ():
                    assert_close(animated.bones[bone.name].matrix, bone.matrix, bone.name)
                if frame % 5 == 2 and not simulated and getattr(block, "type", "") == "MESH":
                    assert_skin_matches(game, animated, block)
            if frame % 20 == 7 and not simulated:
                display = game._runtime.show()
                display.present()
                assert_same_meshes(display.scene, scene)
            game.step()
