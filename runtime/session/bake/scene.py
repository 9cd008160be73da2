"""Building the baked scene from a take. If that fails, nothing of it is left."""

from collections import defaultdict
from operator import attrgetter
from typing import Any

import bpy

from ...blend.convert.temporary_ids import TAG, TemporaryIds, is_valid, remove_blocks
from ...blend.versions import compositor_tree, sequencer_strips
from ...core.errors import DestroyedError, InvalidValueError
from ...scene.copies.temporary_scenes import LAST_FRAME, copy_output_settings, display_scene
from ...scene.display.materials import Materials, materials_of
from .context import BakeContext
from .objects import BakedObjects
from .originals import Originals
from .take import Act, Take, Track
from .worlds import give_world


def build_scene(take: Take, name: str | None) -> Any:
    if take.first_frame + take.last_tick / take.ticks_per_frame > LAST_FRAME:
        raise InvalidValueError(f"The bake would go beyond Blender's last frame, {LAST_FRAME}")
    before, scene = set(bpy.data.user_map()), None
    try:
        scene = _build(take, name)
    finally:
        _keep_only_what_is_used(scene, before)
    return scene


def discard_scene(before: set[Any]) -> None:
    """Remove a baked scene and all else that is new, given the data-blocks from before it."""
    _keep_only_what_is_used(None, before)


def _build(take: Take, name: str | None) -> Any:
    originals, temp_ids = Originals(take.refs, take.report), TemporaryIds()
    played = {act: _played(act, originals) for act in take.acts}
    first, layer = played[take.acts[0]]
    scene = display_scene(temp_ids, first, layer)
    scene.name = name or f"{first.name} (baked)"
    copy_output_settings(first, scene)
    bench = BakeContext(take, originals, temp_ids, scene)
    frames = bench.timing.frames
    scene.render.frame_map_old = scene.render.frame_map_new = 100
    scene.frame_end = LAST_FRAME  # Each of the two pushes the other along.
    scene.frame_start, scene.frame_end = int(frames[0]), int(frames[-1])
    scene.frame_float = frames[0] if take.last_tick else take.exact_frame

    acts = {act: BakedObjects(bench, act, played[act]) for act in take.acts}
    for track in take.tracks:
        is_there = track.is_active and track.original in originals.blocks
        if is_there and bench.first_shown_tick(track) <= take.span(track)[1]:
            acts[track.act].of(track)
    _cut_between_cameras(bench, acts)
    leading = acts[take.acts[0]]
    give_world(bench, acts)
    for setting in ("material_override", "world_override"):
        if override := getattr(layer, setting):
            copy = leading.copies.shared(override, leading.finder())
            setattr(scene.view_layers[0], setting, copy)
    bench.curves.write_values(scene, 0, leading.copies.shared_values(first, 0, take.last_tick))
    for objects in acts.values():
        objects.finish()
    # Last, since each change to an object in a scene has Blender go through the scene.
    for obj in bench.objects:
        scene.collection.objects.link(obj)
    _report_omissions(bench, acts)
    return scene


def _played(act: Act, originals: Originals) -> tuple[Any, Any]:
    if (scene := originals.blocks.get(act.scene)) is None:
        raise DestroyedError(f'"{act.scene.name}" cannot be baked: the file no longer has it')
    return scene, scene.view_layers.get(act.view_layer) or scene.view_layers[0]


def _cut_between_cameras(bench: BakeContext, acts: dict[Act, BakedObjects]) -> None:
    known = [each for each in bench.take.cameras if each[1].original in bench.originals.blocks]
    cuts: dict[int, Track] = bench.timing.switches(known, known[0][1]) if known else {}
    for place, track in cuts.items():
        camera = acts[track.act].of(track)
        bench.scene.camera = bench.scene.camera or camera
        if len(cuts) > 1:
            frame = int(bench.timing.frames[place])
            bench.scene.timeline_markers.new(track.original.name, frame=frame).camera = camera


def _report_omissions(bench: BakeContext, acts: dict[Act, BakedObjects]) -> None:
    take, blocks, materials = bench.take, bench.originals.blocks, Materials()
    first = blocks[take.acts[0].scene]
    if take.last_tick and compositor_tree(first) and first.render.use_compositing:
        take.report.add(first, "its compositor is not baked", "Copy its nodes to the new scene")
    if take.last_tick and first.sequence_editor and sequencer_strips(first.sequence_editor):
        take.report.add(first, "its sequencer is not baked", "Copy its strips to the new scene")
    if first.render.use_freestyle:
        take.report.add(first, "its Freestyle line sets are not baked", "Make them again")
    for act in take.acts:
        if _main_settings(blocks[act.scene]) != _main_settings(first):
            problem = f'it is baked with the render settings of "{first.name}"'
            take.report.add(act.scene.name, problem, "Change them for its frames if they differ")
    late = {(each.act, each.original) for each in take.tracks if not each.act.keeps_time}
    for act, ref in sorted(late, key=lambda pair: pair[1]) if take.last_tick else ():
        obj = blocks.get(ref)
        if obj and (
            acts[act].copies.dependencies.reads_frame_unkeyed(obj)
            or materials.reads(materials_of(obj)).frame
        ):
            problem = "it reads the frame without keys, and gets the bake's in place of the game's"
            take.report.add(obj, problem, "Offset its time, or key what should change")


def _main_settings(scene: Any) -> list[Any]:
    render = "engine", "fps", "fps_base", "resolution_x", "resolution_y", "film_transparent"
    view = "view_transform", "look", "exposure", "gamma"
    return [*attrgetter(*render)(scene.render), *attrgetter(*view)(scene.view_settings)]


def _keep_only_what_is_used(scene: Any, before: set[Any]) -> None:
    """Of all that is new, what the scene uses becomes the user's own, and the rest is removed."""
    users = bpy.data.user_map()
    new, uses = set(users) - before, defaultdict(list)
    for block in new:
        for user in users[block]:
            uses[user].append(block)
    kept, waiting = set(), [scene] if scene else []
    while waiting:
        if (block := waiting.pop()) not in kept:
            kept.add(block)
            waiting += (*uses[block], *([block.library] if block.library in new else ()))
    for block in kept:
        if not block.library and block.pop(TAG, None) is not None:
            block.use_fake_user = block == scene
    unused = [each for each in new - kept if is_valid(each)]
    remove_blocks([each for each in unused if not isinstance(each, bpy.types.Key)])
