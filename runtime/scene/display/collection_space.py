"""Blender poses a rig in a collection instance as if the collection were the world.

A real armature stands where it is drawn. So its constraints take that space as a custom one.
"""

from collections.abc import Callable
from typing import Any

from ...blend.convert.references import constraints_of

# Those whose result can depend on where the origin and the axes are, and that honour their spaces.
_TYPES = {
    "ACTION", "COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS", "DAMPED_TRACK",
    "FLOOR", "LIMIT_DISTANCE", "LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "LOCKED_TRACK",
    "TRACK_TO", "TRANSFORM",
}  # fmt: skip


def world_constraints(obj: Any) -> list[Any]:
    """The constraints of its bones that are solved in the world's space."""
    return [
        each
        for bone in (obj.pose.bones if obj.pose else ())
        for each in constraints_of(bone)
        if each.type in _TYPES
        if "WORLD" in (spaces := (each.owner_space, each.target_space)) and "CUSTOM" not in spaces
    ]


def solve_in(space: Any, constraints: list[Any], is_member: Callable[[Any], bool]) -> None:
    """Have them use that object as the world. As in Blender, other targets are read as they are."""
    for each in constraints:
        each.space_object, each.space_subtarget = space, ""
        if each.owner_space == "WORLD":
            each.owner_space = "CUSTOM"
        target = getattr(each, "target", None)  # A copy's own bones are already its targets.
        if each.target_space == "WORLD" and (target == each.id_data or is_member(target)):
            each.target_space = "CUSTOM"
