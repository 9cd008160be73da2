"""Builds the baked scene from the samples. If that fails, nothing of it is left."""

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
from .samples import Samples, Segment, Track
from .worlds import assign_world


def build_scene(samples: Samples, name: str | None) -> Any:
    if samples.first_frame + samples.last_tick / samples.ticks_per_frame > LAST_FRAME:
        raise InvalidValueError(f"The bake would go beyond Blender's last frame, {LAST_FRAME}")
    before, scene = set(bpy.data.user_map()), None
    try:
        scene = _build(samples, name)
    finally:
        remove_new_blocks(before, scene)
    return scene


def _build(samples: Samples, name: str | None) -> Any:
    originals, temp_ids = Originals(samples.refs, samples.report), TemporaryIds()
    played = {segment: _played(segment, originals) for segment in samples.segments}
    first, layer = played[samples.segments[0]]
    scene = display_scene(temp_ids, first, layer)
    scene.name = name or f"{first.name} (baked)"
    copy_output_settings(first, scene)
    bake = BakeContext(samples, originals, temp_ids, scene)
    frames = bake.timing.frames
    scene.render.frame_map_old = scene.render.frame_map_new = 100
    scene.frame_end = LAST_FRAME  # Each of the two pushes the other along.
    scene.frame_start, scene.frame_end = int(frames[0]), int(frames[-1])
    scene.frame_float = frames[0] if samples.last_tick else samples.exact_frame

    segments = {each: BakedObjects(bake, each, *played[each]) for each in samples.segments}
    for track in samples.tracks:
        exists = track.is_active and track.original in originals.blocks
        if exists and bake.first_shown_tick(track) <= samples.span(track)[1]:
            segments[track.segment].of(track)
    _cut_between_cameras(bake, segments)
    leading = segments[samples.segments[0]]
    assign_world(bake, segments)
    for setting in ("material_override", "world_override"):
        if override := getattr(layer, setting):
            copy = leading.copies.ids.shared(override, leading.finder())
            setattr(scene.view_layers[0], setting, copy)
    bake.curves.write_values(scene, 0, leading.copies.shared_values(first, 0, samples.last_tick))
    if samples.add_particles:
        samples.add_particles(bake, leading)
    for objects in segments.values():
        objects.finish()
    # Last, since each change to an object in a scene has Blender go through the scene.
    for obj in bake.objects:
        scene.collection.objects.link(obj)
    _report_omissions(bake, segments)
    return scene


def _played(segment: Segment, originals: Originals) -> tuple[Any, Any]:
    if (scene := originals.blocks.get(segment.scene)) is None:
        raise DestroyedError(f'"{segment.scene.name}" cannot be baked: the file no longer has it')
    return scene, scene.view_layers.get(segment.view_layer) or scene.view_layers[0]


def _cut_between_cameras(bake: BakeContext, segments: dict[Segment, BakedObjects]) -> None:
    known = [each for each in bake.samples.cameras if each[1].original in bake.originals.blocks]
    cuts: dict[int, Track] = bake.timing.switches(known, known[0][1]) if known else {}
    for index, track in cuts.items():
        camera = segments[track.segment].of(track)
        bake.scene.camera = bake.scene.camera or camera
        if len(cuts) > 1:
            frame = int(bake.timing.frames[index])
            bake.scene.timeline_markers.new(track.original.name, frame=frame).camera = camera


def _report_omissions(bake: BakeContext, segments: dict[Segment, BakedObjects]) -> None:
    samples, blocks, report = bake.samples, bake.originals.blocks, bake.report
    first, materials = blocks[samples.segments[0].scene], Materials()
    if samples.last_tick and compositor_tree(first) and first.render.use_compositing:
        report.add(first, "its compositor is not baked", "Copy its nodes to the new scene")
    if samples.last_tick and first.sequence_editor and sequencer_strips(first.sequence_editor):
        report.add(first, "its sequencer is not baked", "Copy its strips to the new scene")
    if first.render.use_freestyle:
        report.add(first, "its Freestyle line sets are not baked", "Make them again")
    for segment in samples.segments:
        if _main_settings(blocks[segment.scene]) != _main_settings(first):
            problem = f'it is baked with the render settings of "{first.name}"'
            report.add(segment.scene.name, problem, "Change them for its frames if they differ")
    late = {(each.segment, each.original) for each in samples.tracks if not each.segment.keeps_time}
    for segment, ref in sorted(late, key=lambda pair: pair[1]) if samples.last_tick else ():
        obj = blocks.get(ref)
        reads_frame = segments[segment].copies.dependencies.reads_frame_unkeyed
        if obj and (reads_frame(obj) or materials.reads(materials_of(obj)).frame):
            problem = "it reads the frame without keys, and gets the bake's in place of the game's"
            report.add(obj, problem, "Offset its time, or key what should change")


def _main_settings(scene: Any) -> list[Any]:
    render = "engine", "fps", "fps_base", "resolution_x", "resolution_y", "film_transparent"
    view = "view_transform", "look", "exposure", "gamma"
    return [*attrgetter(*render)(scene.render), *attrgetter(*view)(scene.view_settings)]


def remove_new_blocks(before: set[Any], scene: Any = None) -> None:
    """Remove the data-blocks made since `before`, but give the user `scene` and what it uses."""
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
