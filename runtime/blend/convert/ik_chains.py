"""Reading a rig's IK constraints, and finding those that only Blender can solve."""

from collections import Counter
from typing import Any, NamedTuple

from ...core.kernels.ik import BALL, SWING
from ...core.pose.ik_joints import Freedom, IkSettings, Joint
from .constraints import Target
from .references import constraints_of


class Chain(NamedTuple):
    """An IK constraint that our kernels can solve."""

    constraint: Any
    bones: list[str]  # Root first.
    settings: IkSettings
    handles: list[Target]  # Its target, and its pole if it has one.


def read_chains(pose_bones: list[Any]) -> tuple[list[Chain], list[str]]:
    """A chain or an obstacle for each IK constraint that is in effect."""
    found = [
        (owner, constraint, chain_bones(owner, constraint))
        for owner in pose_bones
        for constraint in constraints_of(owner)
        if constraint.type == "IK" and _has_target(constraint)
    ]
    # A disabled constraint still joins its chain to those that it overlaps.
    uses = Counter(bone.name for _, _, bones in found for bone in bones)
    chains, obstacles = [], []
    for owner, constraint, bones in found:
        if not constraint.enabled:
            continue
        names, settings = [bone.name for bone in bones], _settings(constraint, bones)
        chain = Chain(constraint, names, settings, _handles(constraint))
        if obstacle := _obstacle(chain, uses):
            obstacles.append(f'the IK chain of the bone "{owner.name}" {obstacle}')
        else:
            chains.append(chain)
    return chains, obstacles


def chain_bones(owner: Any, constraint: Any) -> list[Any]:
    """The pose bones that an IK constraint turns, root first."""
    bones = [owner, *owner.parent_recursive][not constraint.use_tail :]
    return bones[: constraint.chain_count or None][::-1]


def _has_target(constraint: Any) -> bool:
    target = constraint.target
    return bool(
        constraint.is_valid and target and (constraint.subtarget or target.type != "ARMATURE")
    )


def _obstacle(chain: Chain, uses: Counter[str]) -> str | None:
    constraint, joints = chain.constraint, chain.settings.bones
    if constraint.id_data.pose.ik_solver != "LEGACY":
        return "is solved by iTaSC"
    if not any(any(joint.axes) for joint in joints):
        return "has no bone that can turn"
    if not (constraint.use_location or constraint.use_rotation):
        return "has neither a position nor a rotation to reach"
    if constraint.target_space != "WORLD":
        return "reads its target in a space other than the world's"
    for target in chain.handles:
        if target.bone and target.object.type != "ARMATURE":
            return "reads a vertex group"
        if target.bone and target.bone not in target.object.data.bones:
            return "reads a bone that is missing"
    if shared := [name for name in chain.bones if uses[name] > 1]:
        return f'shares "{shared[0]}" with another chain'
    return _unsettling(chain)


def _unsettling(chain: Chain) -> str | None:
    """What often keeps Blender's solver from settling, so that its rounding decides the pose."""
    joints, has_pole = chain.settings.bones, len(chain.handles) > 1
    is_free = all(all(joint.axes) for joint in joints)
    for name, joint in zip(chain.bones, joints, strict=True):
        is_limited = any(axis and axis.limits != Freedom().limits for axis in joint.axes)
        if is_limited and joint.kind in (BALL, SWING):
            return f'limits "{name}", which turns about both X and Z'
        if joint.stretch and not (has_pole and is_free):
            return f'stretches "{name}", and has {"a locked axis" if has_pole else "no pole"}'
    # A limb whose pole sets its twist is too common to leave out. It settles unless folded tightly.
    is_limb = len(joints) == 2 and has_pole and joints[0].kind == SWING
    if len(joints) > 1 and not (all(joints[0].axes) or is_limb):
        return f'locks an axis of its first bone, "{chain.bones[0]}"'
    return None


def _handles(ik: Any) -> list[Target]:
    return [
        Target(obj, name if name and obj.type in ("ARMATURE", "MESH", "LATTICE") else None)
        for obj, name in ((ik.target, ik.subtarget), (ik.pole_target, ik.pole_subtarget))
        if obj
    ]


def _settings(constraint: Any, bones: list[Any]) -> IkSettings:
    joints = tuple(
        Joint(
            tuple(_freedom(bone, axis) for axis in "xyz"), bone.ik_stretch * constraint.use_stretch
        )
        for bone in bones
    )
    position = constraint.weight * constraint.use_location
    rotation = constraint.orient_weight * constraint.use_rotation
    return IkSettings(joints, position and position / (position + rotation), constraint.iterations)


def _freedom(bone: Any, axis: str) -> Freedom | None:
    if getattr(bone, f"lock_ik_{axis}"):
        return None
    stiffness = getattr(bone, f"ik_stiffness_{axis}")
    if getattr(bone, f"use_ik_limit_{axis}"):
        return Freedom(
            stiffness, (getattr(bone, f"ik_min_{axis}"), getattr(bone, f"ik_max_{axis}"))
        )
    return Freedom(stiffness)
