"""The names of what Blender has on an object to move it. This only reads."""

from typing import Any, NamedTuple

from ...blend.convert.ik_chains import chain_bones
from ...blend.convert.parts import all_parts, animated
from ...blend.convert.references import constraints_of


class IkChain(NamedTuple):
    """The names in one IK constraint. A target or pole may be an object, or a bone of one."""

    bones: list[str]  # Root first.
    target: str | None
    target_bone: str | None
    pole: str | None
    pole_bone: str | None


def assigned_actions(obj: Any) -> list[str]:
    """The names of its actions, including those of its data, materials and bones."""
    return list(dict.fromkeys(data.action.name for data in _animation_data(obj) if data.action))


def nla_tracks(obj: Any) -> list[str]:
    tracks = (track for data in _animation_data(obj) for track in data.nla_tracks)
    return [track.name for track in tracks if track.strips and not track.mute]


def driven_paths(obj: Any) -> list[str]:
    return [
        curve.data_path
        for data in _animation_data(obj)
        for curve in data.drivers
        if not curve.mute and not curve.data_path.startswith("playgraph.")  # A response curve.
    ]


def constraint_names(obj: Any) -> list[str]:
    holders = (obj, *(obj.pose.bones if obj.pose else ()))
    return [
        each.name if holder is obj else f"{each.name} ({holder.name})"
        for holder in holders
        for each in constraints_of(holder)
        if each.enabled
    ]


def ik_chains(armature: Any) -> list[IkChain]:
    return [
        IkChain(
            [bone.name for bone in chain_bones(owner, each)],
            *_names(each.target, each.subtarget),
            *_names(each.pole_target, each.pole_subtarget),
        )
        for owner in (armature.pose.bones if armature.pose else ())
        for each in constraints_of(owner)
        if each.type == "IK" and each.enabled and each.is_valid
    ]


def _names(obj: Any, bone: str) -> tuple[str | None, str | None]:
    return (obj.name, bone if bone and obj.type == "ARMATURE" else None) if obj else (None, None)


def _animation_data(obj: Any) -> list[Any]:
    return [part.animation_data for part in animated(all_parts(obj)).values()]
