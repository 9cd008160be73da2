"""Generous boxes for skins that only Blender can deform: how far bones and modifiers can reach.

N counts characters. Boxes are their lowest and highest corners, (..., 2, 3).
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.transforms import NONE
from ..maths.matrices import safe_inverse, transformed_boxes
from .inheritance import parent_transform
from .skeleton import Skeleton
from .skin import BOUNDS_SLACK, OUTWARD

_LONGEST_HANDLE = 2 / 3  # Of a bendy bone's length, at an ease of 1.
_MOST_BEND = 3 / 4  # Of its longer handle: how far a cubic curve can be from its chord.
_LEAST_SCALE = 1e-6


class Growth(NamedTuple):
    """What modifiers can do to the bounds of the vertices that they are given."""

    margin: float = 0.0
    mirrored: tuple[int, ...] = ()  # Axes.

    def apply(self, boxes: Floats) -> Floats:
        boxes, axes = boxes + self.margin * OUTWARD, list(self.mirrored)
        if axes:
            boxes[..., axes] = np.abs(boxes[..., axes]).max(axis=-2, keepdims=True) * OUTWARD
        return np.asarray(boxes)


class BendyBones(NamedTuple):
    """The C bendy bones of an armature that can deform.

    Their *settings* are (2, C, 2, 6): the bone's and the pose bone's, for each end, of the ease,
    the curve along X and Z, and the scale along X, Y and Z.
    """

    bones: Ints
    scaled: Ints  # Among those, the one that each of the next scales.
    handles: Ints

    def bounds(self, skeleton: Skeleton, poses: Floats, settings: Floats, boxes: Floats) -> Floats:
        """(N, C, 2, 3): where each can put the points of a box in its space at rest.

        A point keeps its distance, but for scaling, from a joint on the bone's curve.
        """
        lengths, rest, posed = skeleton.lengths[self.bones], settings[:, 0], settings[:, 1]
        posed = np.concatenate(((rest + posed)[..., :3], (rest * posed)[..., 3:]), axis=-1)
        farthest = np.abs(boxes).max(axis=2)
        farthest[..., 1] = np.maximum(boxes[:, :, 1, 1], lengths - boxes[:, :, 0, 1])
        thinnest = rest[..., 3::2].min(axis=(2, 3)).clip(_LEAST_SCALE, 1.0)
        thickest = np.abs(posed[..., 3::2]).max(axis=(2, 3), initial=1.0)
        radii = (np.linalg.norm(farthest, axis=2) + _bend(rest, lengths)) * thickest / thinnest
        radii = (radii + _bend(posed, lengths)) * self._handle_scales(skeleton, poses)

        axes, heads = poses[:, self.bones, :3, :3], poses[..., :3, 3][:, self.bones]
        scales = np.linalg.norm(axes, axis=2)
        # Blender bends the bone between its shear and its scale.
        shear = axes / scales.clip(_LEAST_SCALE**2)[:, :, None]
        radii *= scales.max(axis=2) * np.sqrt(np.abs(shear.swapaxes(2, 3) @ shear).sum(3).max(2))
        # If it cannot undo that scale, it puts the points at the armature's origin.
        radii += np.linalg.norm(heads, axis=2) * (scales.min(axis=2) < _LEAST_SCALE)
        chords = np.stack((heads, heads + axes[..., 1] * lengths[:, None]), axis=2)
        return np.asarray(np.sort(chords, axis=2) + radii[..., None, None] * OUTWARD)

    def _handle_scales(self, skeleton: Skeleton, poses: Floats) -> Floats:
        """(N, C): the greatest local scale of the handles of each, or 1."""
        found = np.ones((len(poses), len(self.bones)))
        rules = [skeleton.inheritance[each] for each in self.handles.tolist()]
        for rule in dict.fromkeys(rules):
            rows = np.flatnonzero([each == rule for each in rules])
            parents = skeleton.parents[handles := self.handles[rows]]
            is_root = (parents == NONE)[:, None, None]
            above = [
                np.where(is_root, np.eye(4), m[..., parents, :, :]) for m in (skeleton.rest, poses)
            ]
            axes, _, post_scale = parent_transform(rule, skeleton.offsets[handles], *above)
            local = np.linalg.pinv(np.nan_to_num(axes)) @ poses[:, handles, :3, :3]
            scales = np.linalg.norm(local, axis=2) / post_scale.clip(_LEAST_SCALE)
            np.maximum.at(found.T, self.scaled[rows], scales.max(axis=2).T)
        return found


class ArmatureReach(NamedTuple):
    """What one Armature modifier can do to a mesh, whatever the weights."""

    bones: Ints  # The U that can move a vertex.
    with_groups: Ints  # Those of them that do so by a vertex group, as indices into `bones`.
    boxes: Floats | None  # Of the vertices of those groups. None if they may be anywhere.
    unmoved: Floats | None  # Of those that may stay where they are. NaN for none.
    envelopes: Floats  # (U, 2, 3), each in its bone's space. NaN where it has no effect.
    bendy: BendyBones
    spread: float  # With Preserve Volume, the greatest sum of a vertex's weights over their norm.

    def bounds(
        self, skeleton: Skeleton, poses: Floats, to_mesh: Floats, settings: Floats, given: Floats
    ) -> Floats:
        """(N, 2, 3), in the mesh's space. `given` holds the vertices before the modifier."""
        unmoved = given if self.unmoved is None else np.broadcast_to(self.unmoved, given.shape)
        if not len(self.bones):
            return unmoved
        rows, local = self.with_groups, np.tile(self.envelopes, (len(poses), 1, 1, 1))
        to_bones = skeleton.inverse_rest[self.bones[rows]] @ safe_inverse(to_mesh)[:, None]
        boxes = transformed_boxes(to_bones, given[:, None] if self.boxes is None else self.boxes)
        local[:, rows] = union(local[:, rows], boxes)
        posed = transformed_boxes(poses[:, self.bones], local)
        if len(rows := np.searchsorted(self.bones, self.bendy.bones)):
            posed[:, rows] = self.bendy.bounds(skeleton, poses, settings, local[:, rows])
        bounds = (posed * OUTWARD).max(axis=1) * OUTWARD
        if self.spread:  # See `_BonePairs`, in which m can be any point.
            radii = self.spread * np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1) / 2
            bounds = bounds.mean(axis=1, keepdims=True) + radii[:, None, None] * OUTWARD
        bounds = union(transformed_boxes(to_mesh, bounds), unmoved)
        slack = BOUNDS_SLACK * np.abs(bounds).max(axis=(1, 2), keepdims=True)
        return np.asarray(bounds + slack * OUTWARD)


def union(first: Floats, second: Floats) -> Floats:
    """The boxes round both. NaN stands for an empty one."""
    return np.asarray(np.fmax(first * OUTWARD, second * OUTWARD) * OUTWARD)


def _bend(settings: Floats, lengths: Floats) -> Floats:
    """(N, C): how far the curves can be from the lines between their heads and tails."""
    ease, curve_x, curve_z, _, stretch, _ = np.moveaxis(np.abs(settings), -1, 0)
    handles = _LONGEST_HANDLE * lengths[:, None] * ease + np.hypot(curve_x, curve_z)
    return np.asarray(_MOST_BEND * (handles * stretch.clip(1.0)).max(axis=2))
