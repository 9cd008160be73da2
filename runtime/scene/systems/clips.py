"""Making clips from actions, and keeping them for every object that plays the same."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.actions import EmptyActionError, bind_action
from ...blend.convert.animation import COLUMNS, Animation, Key
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import split_material
from ...blend.convert.rigs import Rig, bone_path
from ...core.animation.clip import Clip
from ...core.animation.playback import cycle_of
from ...core.animation.spline_table import IK_TOLERANCE, TOLERANCE, SplineTable
from ...core.animation.track import Blending, Sampler, Track
from ...core.arrays import Floats, Ints
from ...core.kernels.poses import BONE_WIDTH
from ...core.maths.channels import REST_CHANNELS
from ...core.pose.ik import IkChain
from ..entities.context import Context
from ..evaluation.evaluator import Evaluator
from .animated_values import AnimatedValues

_COLUMN_NAMES = {column: name for name, column in COLUMNS.items()}


class RootBone(NamedTuple):
    """The bone whose travel becomes root motion, and the armature's axis that points up."""

    bone: int
    up: int


class Binding(NamedTuple):
    """How an action is applied to an object."""

    slot: str | None = None
    bone: int | None = None  # Then only this bone and its descendants are animated.
    blending: Blending = Blending.MIX
    root: RootBone | None = None


_WHOLE = Binding()


class Clips:
    def __init__(self, context: Context, values: AnimatedValues) -> None:
        self._context, self._values = context, values
        # By object, actions, and binding or parts.
        self._clips: dict[tuple[ObjectDef, tuple[Any, ...], Any], Clip | None] = {}
        # By skeleton and curves, so that copies of one rig have the very same track.
        self._poses: dict[Any, Track] = {}
        self._samplers: dict[ObjectDef, Evaluator] = {}

    def of(
        self, definition: ObjectDef, action: Any = None, binding: Binding = _WHOLE
    ) -> Clip | None:
        """The clip of an action, or with None of its own animation. None if that has no keys."""
        if (key := (definition, (action,), binding)) not in self._clips:
            own = animation = self._values.whole_animation(definition)
            if action is not None:
                reader = self._context.converted.animations
                try:
                    animation = bind_action(reader, definition.object, action, binding.slot)
                except EmptyActionError:
                    if not self._context.converted.engine.carries_on:
                        raise
                    clip = Clip(action.name, action.frame_range[:], None, None, [], {})
                    return self._clips.setdefault(key, clip)  # Its frames still pass.
                for driven in own.driven if own else ():  # As in Blender, it has the last word.
                    animation.keyed.pop(driven, None)
            self._clips[key] = None
            if animation and (action or animation.keyed or animation.layered):
                self._clips[key] = self._clip(definition, animation, binding)
        return self._clips[key]

    def blend(self, definition: ObjectDef, actions: tuple[Any, ...], parts: list[Clip]) -> Clip:
        """The clip that blends the clips of those actions."""
        if (clip := self._clips.get(key := (definition, actions, (*parts,)))) is None:
            poses = tuple((part.pose, cycle_of(part)) for part in parts)
            pose = self._poses.get(poses) or _blended(poses, definition.rig)
            self._poses |= {poses: pose} if pose else {}
            clip = self._clips[key] = Clip(
                "",
                (0.0, 1.0),
                _blended([(part.values, cycle_of(part)) for part in parts], None),
                pose,
                list({each: None for part in parts for each in part.keys}),
                {column: -1 for part in parts for column in part.columns},
                root_cell=max(part.root_cell for part in parts),
                parts=tuple(parts),
            )
        return clip

    def forget(self, blocks: set[Any]) -> set[Clip | None]:
        """Drop the clips of those data-blocks, and return them."""
        keys = [key for key in self._clips if key[0].object in blocks or blocks & set(key[1])]
        dropped = set(map(self._clips.pop, keys))
        used = {clip.pose for clip in self._clips.values() if clip}
        self._poses = {key: track for key, track in self._poses.items() if track in used}
        return dropped

    def free_proxies(self) -> None:
        while self._samplers:
            self._samplers.popitem()[1].close()

    def _clip(self, definition: ObjectDef, animation: Animation, binding: Binding) -> Clip:
        rig, keys = definition.rig, [*animation.keyed, *animation.layered]
        if rig and binding.bone is not None:
            names = map(rig.skeleton.names.__getitem__, rig.skeleton.subtree(binding.bone))
            paths = tuple(map(bone_path, names))
            keys = [key for key in keys if not isinstance(key, int) and key.path.startswith(paths)]
        if binding.root:  # An export to FBX keys the object too, which would hold it in place.
            keys = [key for key in keys if not isinstance(key, int)]
        cells = rig.pose_keys.cells if rig else {}
        values = pose = root_path = None
        if others := [key for key in keys if key not in cells]:
            values = _track(
                others, others, self._sampler(definition, animation, others), binding.blending
            )
        low, high = animation.frame_range
        low, high = (low, high) if low <= high else (0.0, 0.0)
        if rig and (posed := [key for key in keys if key in cells]):
            pose = self._pose(definition, rig, animation, posed, binding.blending)
            if binding.root:
                pose, root_path = self._in_place(rig, pose, low, binding.root)
        is_plain = binding.blending is Blending.MIX
        columns = {
            k: animation.keyed.get(k, -1) if is_plain else -1 for k in others if type(k) is int
        }
        root_cell = binding.root.bone * BONE_WIDTH if binding.root else -1
        if pose and binding.root:
            root_cell = next((c for c in pose.keys if 0 <= c - root_cell < 3), root_cell)
        markers = tuple(sorted(animation.markers))
        name = animation.name
        return Clip(name, (low, high), values, pose, keys, columns, markers, root_path, root_cell)

    def _pose(
        self,
        definition: ObjectDef,
        rig: Rig,
        animation: Animation,
        keys: list[Key],
        blending: Blending,
    ) -> Track:
        cells = [rig.pose_keys.cells[key] for key in keys]
        curves = [animation.keyed.get(key, definition) for key in keys]
        if (alike := (rig.skeleton, blending, *cells, *curves)) not in self._poses:
            has_ik = any(isinstance(step, IkChain) for step in rig.skeleton.steps)
            sample = self._sampler(
                definition, animation, keys, IK_TOLERANCE if has_ik else TOLERANCE
            )
            self._poses[alike] = track = _track(cells, keys, sample, blending)
            if definition not in curves:
                measure = functools.partial(self._context.curve_table.magnitudes, np.array(curves))
                self._poses[alike] = replace(track, magnitudes=functools.cache(measure))
        return self._poses[alike]

    def _in_place(
        self, rig: Rig, pose: Track, first: float, root: RootBone
    ) -> tuple[Track, Sampler | None]:
        """A pose whose root bone stays above where it starts, and the path that it had."""
        axes = [axis for axis in range(3) if root.bone * BONE_WIDTH + axis in pose.key_set]
        sample, skeleton = pose.sample, rig.skeleton
        if not (axes and sample) or skeleton.is_connected[root.bone]:
            return pose, None
        columns = [pose.keys.index(root.bone * BONE_WIDTH + axis) for axis in axes]
        to_armature = skeleton.location_axes(root.bone)
        level = to_armature.T[axes] * (np.arange(3) != root.up)
        taken, start = (level @ to_armature)[:, axes], sample(np.array([first]))[:, columns]

        def sample_in_place(frames: Floats) -> Floats:
            values = sample(frames)
            values[:, columns] -= (values[:, columns] - start) @ taken
            return values

        def magnitudes() -> Floats:
            found = pose.magnitudes().copy() if pose.magnitudes else np.full(len(pose.keys), np.inf)
            found[columns] *= 2.0  # It may be on one side of the origin, and start on the other.
            return found

        if (pose, first, root) not in self._poses:
            in_place = replace(pose, sample=sample_in_place, magnitudes=magnitudes)
            self._poses[pose, first, root] = in_place
        return self._poses[pose, first, root], lambda frames: sample(frames)[:, columns] @ level

    def _sampler(
        self, definition: ObjectDef, animation: Animation, keys: list[Key], tolerance: float = 0.0
    ) -> Sampler:
        """What samples those keys, of which the ones in NLA strips come last.

        With a tolerance, curves are fitted with cubics, which are faster to sample.
        """
        table, keyed = self._context.curve_table, animation.keyed
        curves = np.array([keyed[key] for key in keys if key in keyed], np.intp)
        of_curves = (
            SplineTable(table, curves, tolerance).sample
            if tolerance
            else functools.partial(table.sample, curves)
        )
        if not (layered := keys[len(curves) :]):
            return of_curves
        # Every spawn of a template asks for the same few frames as it starts.
        of_strips = functools.lru_cache(4)(functools.partial(self._sample_nla, definition, layered))
        return lambda frames: np.hstack((of_curves(frames), list(map(of_strips, frames.tolist()))))

    def _sample_nla(self, definition: ObjectDef, keys: list[Key], frame: float) -> Floats:
        """Evaluate NLA at a frame of the player's choosing, in a scene that holds nothing else."""
        if definition not in self._samplers:
            self._samplers[definition] = Evaluator(self._context.converted)
        evaluator = self._samplers[definition]
        for part in dict.fromkeys(getattr(key, "part", ()) for key in keys):
            evaluator.require(split_material(definition.object, part)[0])
        evaluator.evaluate(frame / self._context.clock.remap)
        return evaluator.read(definition.object, keys)


def _track(
    keys: list[Any], meanings: list[Any], sample: Sampler | None, blending: Blending
) -> Track:
    """A track of those keys. `meanings` has the transform column or the channel of each."""
    quaternions: dict[Any, dict[int, int]] = {}
    steps, scales, defaults = [], [], np.zeros(len(keys))
    for place, key in enumerate(meanings):
        is_column = isinstance(key, int)
        name, index = _COLUMN_NAMES[key] if is_column else (key.key, key.index)
        if name.endswith("rotation_quaternion"):
            holder = None if is_column else (key.part, key.path)
            quaternions.setdefault((holder, name), {})[index] = place
        if is_column or (key.path.startswith("pose.bones") and (name, index) in COLUMNS):
            # Blender's NLA adds the whole of an axis, and not its difference from Y.
            defaults[place] = 0.0 if "axis" in name else REST_CHANNELS[COLUMNS[name, index]]
            scales += [place] * name.endswith("scale")
        steps += [place] * (not is_column and key.kind in (bool, str))
    whole = [
        [each[at] for at in range(4)] for each in quaternions.values() if {*each} == {0, 1, 2, 3}
    ]
    indices = (np.array(each, np.intp) for each in (np.reshape(whole, (-1, 4)), steps, scales))
    return Track(keys, sample, next(indices), next(indices), next(indices), defaults, blending)


def _blended(
    parts: Sequence[tuple[Track | None, tuple[float, float]]], rig: Rig | None
) -> Track | None:
    """The blend of tracks that loop through those frames. With a rig, they are its poses."""
    if not (tracks := [track for track, _ in parts if track]):
        return None
    keys = list({key: None for track in tracks for key in track.keys})
    places = {key: place for place, key in enumerate(keys)}
    meanings = [rig.pose_keys.keys[cell] for cell in keys] if rig else keys
    track = _track(keys, meanings, None, tracks[0].blending)

    @functools.cache
    def magnitudes() -> Floats:
        found = np.zeros(len(keys))
        for each in tracks:
            own = [places[key] for key in each.keys]
            found[own] = np.maximum(found[own], each.magnitudes() if each.magnitudes else np.inf)
        return found

    return replace(track, parts=tuple(_part(*p, places) for p in parts), magnitudes=magnitudes)


def _part(
    track: Track | None, cycle: tuple[float, float], places: dict[Any, int]
) -> tuple[Sampler, Ints]:
    """What samples a part of a blend by phase, and where its keys are in the blend."""
    low, high = cycle
    if track is None or (sample := track.sample) is None:
        return lambda phases: np.empty((len(phases), 0)), np.empty(0, np.intp)
    return lambda at: sample(low + at * (high - low)), np.array([places[key] for key in track.keys])
