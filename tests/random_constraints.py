"""Seeded random stacks of the common constraints, with every option that Blender gives them."""

import math

import bpy
from mathutils import Euler, Matrix

from build import key

TYPES = (
    "COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS", "CHILD_OF", "TRACK_TO",
    "DAMPED_TRACK", "LOCKED_TRACK", "LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE",
    "LIMIT_DISTANCE",
)  # fmt: skip
MODES = "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"
SPACES = "WORLD", "WORLD", "LOCAL", "CUSTOM"
BONE_SPACES = *SPACES, "POSE", "LOCAL_WITH_PARENT"
# These can give a mirrored owner exactly half a turn. Which way round Blender takes a part of that
# is decided by its rounding errors.
_UNMIRRORING = "COPY_ROTATION", "LIMIT_ROTATION", "LOCKED_TRACK"
_COMMON = {each.identifier for each in bpy.types.Constraint.bl_rna.properties}
_LEFT_ALONE = {*_COMMON, "set_inverse_pending", "use_bbone_shape"}


def triple(rng, low, high):
    return [rng.uniform(low, high) for _ in range(3)]


def place_at_random(rng, holder, mirrors, keyed=0.5):
    """Give an object or a pose bone a transform, which may be uneven, mirrored and keyed."""
    holder.rotation_mode = rng.choice(MODES)
    holder.location, holder.rotation_euler = triple(rng, -3, 3), triple(rng, -3, 3)
    holder.rotation_quaternion = Euler(triple(rng, -3, 3)).to_quaternion()
    holder.rotation_axis_angle = rng.uniform(-3, 3), *triple(rng, -1, 1)
    if rng.random() < 0.6:
        signs = (1, 1, 1, 1, -1) if mirrors else (1,)
        holder.scale = [each * rng.choice(signs) for each in triple(rng, 0.7, 1.4)]
    if rng.random() < keyed:
        key(holder, "location", {1: tuple(holder.location), 4: triple(rng, -3, 3)})


def constrain_at_random(rng, holder, targets, mirrors, kind=None):
    """Add a constraint. `targets` are objects, each with the name of a bone or an empty one."""
    constraint = holder.constraints.new(kind or rng.choice(TYPES))
    for each in constraint.bl_rna.properties:
        if each.identifier not in _LEFT_ALONE:
            _choose(rng, constraint, each)
    constraint.space_object, constraint.space_subtarget = rng.choice(targets)
    if constraint.type == "CHILD_OF":
        size, turn = triple(rng, 0.7, 1.4), Euler(triple(rng, -3, 3))
        constraint.inverse_matrix = Matrix.LocRotScale(triple(rng, -1, 1), turn, size)
        constraint.set_inverse_pending = False
    else:
        is_bone = isinstance(holder, bpy.types.PoseBone)
        constraint.owner_space = rng.choice(BONE_SPACES if is_bone else SPACES)
    if hasattr(constraint, "target"):
        constraint.target, constraint.subtarget = rng.choice(targets)
        spaces = (*BONE_SPACES, "LOCAL_OWNER_ORIENT") if constraint.subtarget else SPACES
        constraint.target_space = rng.choice(spaces)
    if not (mirrors and constraint.type in _UNMIRRORING):
        constraint.influence = rng.choice((1, 1, 1, 1, 0, rng.random(), rng.random()))
        if rng.random() < 0.2:
            key(constraint, "influence", {1: rng.choice((0, 1)), 3: rng.random()})
    constraint.enabled = rng.random() < 0.95
    return constraint


def _choose(rng, constraint, setting):
    name, kind = setting.identifier, constraint.type
    if setting.type == "BOOLEAN":
        is_axis = name.startswith("use_") and name[-2] == "_"
        odds = 0.9 if kind == "CHILD_OF" else 0.7 if is_axis else 0.4
        setattr(constraint, name, rng.random() < odds)
    elif setting.type == "ENUM":
        setattr(constraint, name, rng.choice(setting.enum_items.keys()))
    elif setting.type == "FLOAT" and not setting.is_array:
        reach = {"LIMIT_ROTATION": math.tau, "LIMIT_SCALE": 0.5}.get(kind, 2)
        fixed = {"head_tail": (0, 1), "power": (-1, 2), "distance": (0.5, 5)}.get(name)
        ends = fixed or ((-reach, reach / 4) if name.startswith("min") else (-reach / 4, reach))
        setattr(constraint, name, rng.uniform(*ends) + (kind == "LIMIT_SCALE"))
