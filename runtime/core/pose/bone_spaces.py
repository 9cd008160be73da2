"""The spaces in which a constraint takes a bone, as its owner or as its target."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..constraints.spaces import Frames, Space, bone_inverse
from ..kernels.transforms import NONE
from ..maths.matrices import transform_points
from .inheritance import PLAIN, parent_transform
from .skeleton import Skeleton

LOCAL_SPACES = "LOCAL", "LOCAL_OWNER_ORIENT"  # Those that need the pose of the bone's parent.


class _Local(NamedTuple):
    """Bones' local spaces, where not all is inherited. See `ParentTransform`."""

    axes: Floats  # (N, 4, 4)
    frames: Floats
    post_scales: Floats

    def from_world(self, matrices: Floats) -> Floats:
        result = bone_inverse(self.axes) @ matrices
        result[:, :3, :3] /= np.where(self.post_scales, self.post_scales, np.inf)[:, None]
        result[:, :3, 3] = transform_points(bone_inverse(self.frames), matrices[:, :3, 3])
        return result

    def to_world(self, matrices: Floats) -> Floats:
        result = self.axes @ matrices
        result[:, :3, :3] *= self.post_scales[:, None]
        result[:, :3, 3] = transform_points(self.frames, matrices[:, :3, 3])
        return result


def bone_space(
    name: str, skeleton: Skeleton, bones: Ints, parents: Floats | None, armatures: Floats
) -> Space:
    """A space inside the armatures, which are at those matrices, for N bones.

    A local space needs the (N, 4, 4) poses of their parents, of which a root's is not read.
    """
    if name == "POSE":
        return Frames(armatures, is_for_bones=True)
    if parents is None:
        return Frames(armatures @ skeleton.rest[bones], is_for_bones=True)
    is_root, offsets = (skeleton.parents[bones] == NONE)[:, None, None], skeleton.offsets[bones]
    parents = np.where(is_root, np.eye(4), parents)
    frames, distinct = parents @ offsets, np.flatnonzero(np.bincount(bones)).tolist()
    if not (rules := {skeleton.inheritance[bone] for bone in distinct} - {PLAIN}):
        return Frames(armatures @ frames, is_for_bones=True)
    axes, post_scales = frames.copy(), np.ones((len(bones), 3))
    rests = np.where(is_root, np.eye(4), skeleton.rest[skeleton.parents[bones]])
    for rule in rules:
        rows = np.isin(bones, [bone for bone in distinct if skeleton.inheritance[bone] == rule])
        transform = parent_transform(rule, offsets[rows], rests[rows], parents[rows])
        axes[rows, :3, :3], frames[rows], post_scales[rows] = transform
    return _Local(armatures @ axes, armatures @ frames, post_scales)


def bone_targets(
    name: str,
    skeleton: Skeleton,
    bones: Ints,
    poses: Floats,
    parents: Floats | None,
    armatures: Floats,
    head_tails: Floats,
) -> Floats:
    """Posed bones as targets in that space, each moved that far from its head to its tail.

    For a custom space they are in the world's. With owner orientation, the owner is an object.
    """
    if head_tails.any():
        poses = poses.copy()
        poses[:, :3, 3] += poses[:, :3, 1] * (skeleton.lengths[bones] * head_tails)[:, None]
    if name in ("WORLD", "CUSTOM"):
        return armatures @ poses
    local = bone_space(name, skeleton, bones, parents, np.eye(4)[None]).from_world(poses)
    return reoriented(local, skeleton.rest[bones]) if name == "LOCAL_OWNER_ORIENT" else local


def reoriented(matrices: Floats, rests: Floats) -> Floats:
    """Transforms along the axes of those rest matrices, as they are seen from outside."""
    axes = rests.copy()
    axes[:, :3, 3] = 0.0
    return np.asarray(axes @ matrices @ axes.transpose(0, 2, 1))
