"""The names of what Blender has on an object to move it. This only reads."""

from typing import Any

from ...blend.convert.parts import all_parts, animated
from ...blend.convert.references import constraints_of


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


def _animation_data(obj: Any) -> list[Any]:
    return [part.animation_data for part in animated(all_parts(obj)).values()]
