"""Keys for an armature whose pose was shaped by constraints, so that it can do without them."""

from typing import Any

import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats, Floats32
from ...core.maths.matrices import safe_inverse
from .curves import CurveWriter
from .timing import Timing
from .transform_keys import TransformKeys, transform_keys

_TOLERANCE = 1e-4  # Of the armature's size.
BONE_CHANNELS = ("location", "rotation_", "scale")


def pose_keys(
    timing: Timing, armature: Any, poses: list[tuple[int, Floats32]], last_tick: int
) -> list[TransformKeys] | None:
    """The keys of each bone. None if one is sheared, or pulled off the bone it is connected to."""
    bones, ticks = armature.pose.bones, np.array([tick for tick, _ in poses])
    matrices = np.array([pose for _, pose in poses], np.float64).swapaxes(0, 1)
    if len(matrices) != len(bones) or not np.isfinite(matrices).all():
        return None
    by_name = dict(zip(bones.keys(), matrices, strict=True))
    slack, bone_keys = _TOLERANCE * np.abs(matrices[:, :, :3]).max(), []
    for bone in (each.bone for each in bones):
        bases = _bases(bone, by_name[bone.name], bone.parent and by_name[bone.parent.name], slack)
        if bases is None or (bone.use_connect and np.abs(bases[:, :3, 3]).max() > slack):
            return None
        bone_keys.append(transform_keys(timing, ticks, bases[:, :3], last_tick, (1.0, 1.0, 1.0)))
    return None if any(each.has_shear for each in bone_keys) else bone_keys


def write_pose(curves: CurveWriter, armature: Any, bone_keys: list[TransformKeys]) -> None:
    for bone, transform in zip(armature.pose.bones, bone_keys, strict=True):
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        bone.rotation_mode = "QUATERNION"
        for name, keys in zip(("location", "rotation_quaternion", "scale"), transform, strict=True):
            curves.write_vector(bone, name, keys)


def _bases(bone: Any, poses: Floats, parents: Floats | None, slack: float) -> Floats | None:
    """The bone's own matrices that give those poses, if any do."""
    rest = bone.matrix_local
    if bone.use_inherit_rotation and bone.use_local_location and bone.inherit_scale == "FULL":
        frames = np.array(rest, np.float64)[None]
        if parents is not None:
            frames = parents @ np.linalg.inv(np.array(bone.parent.matrix_local)) @ frames
        bases = safe_inverse(frames) @ poses
        return bases if np.abs(frames @ bases - poses).max() <= slack else None
    found = []
    for row, pose in enumerate(poses):
        parent = {}
        if parents is not None:
            parent = {
                "parent_matrix": Matrix(parents[row].tolist()),
                "parent_matrix_local": bone.parent.matrix_local,
            }
        found.append(bone.convert_local_to_pose(Matrix(pose.tolist()), rest, invert=True, **parent))
    return np.array(found, np.float64)
