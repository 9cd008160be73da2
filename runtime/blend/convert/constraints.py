"""Reading the constraints that our kernels solve, and finding what keeps others from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...core.arrays import Floats
from ...core.constraints import copying, limits, tracking
from ...core.constraints.constraint import MOST_NUMBERS, Constraint, Kind, Target
from ...core.kernels.transforms import NONE
from .animation import Animation
from .channel import Channel
from .references import constraints_of


class _Type(NamedTuple):
    """A type of constraint: its function, and the properties that are its options and numbers."""

    function: Callable[..., Floats]
    options: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()


def _xyz(*stems: str) -> tuple[str, ...]:
    return tuple(f"{stem}_{axis}" for stem in stems for axis in "xyz")


_BOUNDS = _xyz("min", "max", "use_min", "use_max")
_TYPES = {
    "COPY_LOCATION": _Type(copying.copy_location, (), (*_xyz("use", "invert"), "use_offset")),
    "COPY_ROTATION": _Type(
        copying.copy_rotation, ("mix_mode", "euler_order"), _xyz("use", "invert")
    ),
    "COPY_SCALE": _Type(
        copying.copy_scale, ("use_make_uniform", "use_offset", "use_add"), (*_xyz("use"), "power")
    ),
    "COPY_TRANSFORMS": _Type(copying.copy_transforms, ("mix_mode", "remove_target_shear")),
    "CHILD_OF": _Type(copying.child_of, (), _xyz("use_location", "use_rotation", "use_scale")),
    "TRACK_TO": _Type(tracking.track_to, ("track_axis", "up_axis", "use_target_z")),
    "DAMPED_TRACK": _Type(tracking.damped_track, ("track_axis",)),
    "LOCKED_TRACK": _Type(tracking.locked_track, ("track_axis", "lock_axis")),
    "LIMIT_LOCATION": _Type(limits.limit_location, (), _BOUNDS),
    "LIMIT_ROTATION": _Type(
        limits.limit_rotation,
        ("euler_order", "use_legacy_behavior"),
        _xyz("min", "max", "use_limit"),
    ),
    "LIMIT_SCALE": _Type(limits.limit_scale, (), _BOUNDS),
    "LIMIT_DISTANCE": _Type(limits.limit_distance, ("limit_mode",), ("distance",)),
}


@dataclass(eq=False, slots=True)
class Stack:
    """The constraints of an object or a bone that are in effect, in their order."""

    constraints: list[Constraint] = field(default_factory=list)
    influences: list[Channel] = field(default_factory=list)  # One for each.
    objects: list[Any] = field(default_factory=list)  # What their targets' indices refer to.
    obstacles: list[str] = field(default_factory=list)  # Why only Blender can solve it.
    level: int = 0  # How many stacks must be solved, one after another, before this one.


def object_stack(obj: Any, animation: Animation | None) -> Stack | None:
    """An object's constraints, or None if nothing but its parent and its channels places it."""
    constraints = constraints_of(obj)
    if not (constraints or (animation and animation.changes_rules)):
        return None
    stack = read_stack(obj, constraints)
    if animation:
        if animation.changes_rules:
            stack.obstacles.append("its rotation mode or its way of being parented is animated")
        if animation.blender_columns:
            stack.obstacles.append("a driver or an NLA strip moves it")
        for channel in filter(is_of_constraint, animation.channels):
            if not (channel.key == "influence" and channel in animation.keyed):
                stack.obstacles.append(animated_obstacle(channel))
    return stack


def is_of_constraint(channel: Channel) -> bool:
    """Whether it is a setting of one of the object's own constraints."""
    return not channel.part and channel.path.startswith("constraints[")


def animated_obstacle(channel: Channel) -> str:
    return f"{channel.path}.{channel.key} changes in play"


def read_stack(obj: Any, constraints: list[Any]) -> Stack:
    """Read those constraints of an object, or of one of its bones."""
    stack = Stack()
    for each in constraints:
        if not (each.enabled and each.is_valid) or getattr(each, "target", True) is None:
            continue
        if obstacle := _obstacle(each):
            stack.obstacles.append(f'the constraint "{each.name}" {obstacle}')
        else:
            stack.constraints.append(_read(each, stack.objects))
            stack.influences.append(Channel((), each.path_from_id(), "influence"))
    return stack


def _obstacle(constraint: Any) -> str | None:
    if constraint.type not in _TYPES:
        return f"is of the type {constraint.bl_rna.name.removesuffix(' Constraint')}"
    if getattr(constraint, "set_inverse_pending", False):
        return "has not yet been given its inverse"
    if getattr(constraint, "distance", None) == 0.0:
        return "has not yet been given its distance"
    for obj, name in filter(None, _sources(constraint)):
        if obj is None:
            return "has a custom space without an object"
        if name and obj.type in ("MESH", "LATTICE"):
            return "reads a vertex group"
        if name and obj.type == "ARMATURE":
            if not (obj.pose and name in obj.pose.bones):
                return "reads a bone that is missing"
            return "reads a bone"
    return None


def _sources(constraint: Any) -> list[tuple[Any, str] | None]:
    """The object and the bone or vertex group of its target, and those of its custom space."""
    has_target = hasattr(constraint, "target")
    is_custom = "CUSTOM" in (constraint.owner_space, has_target and constraint.target_space)
    return [
        (constraint.target, constraint.subtarget) if has_target else None,
        (constraint.space_object, constraint.space_subtarget) if is_custom else None,
    ]


def _read(constraint: Any, objects: list[Any]) -> Constraint:
    function, option_names, number_names = _TYPES[constraint.type]
    target, custom_space = (each and _target(*each, objects) for each in _sources(constraint))
    options = tuple(_option(constraint, name) for name in option_names)
    numbers = [float(getattr(constraint, name)) for name in number_names]
    if is_child_of := constraint.type == "CHILD_OF":
        numbers += [number for row in constraint.inverse_matrix for number in row]
    spaces = constraint.owner_space, constraint.target_space if target else "WORLD"
    return Constraint(
        Kind(function, options, *spaces, gives_world=is_child_of),
        (*numbers, *[0.0] * (MOST_NUMBERS - len(numbers))),
        constraint.influence,
        target,
        getattr(constraint, "head_tail", 0.0),
        custom_space,
    )


def _option(constraint: Any, name: str) -> Any:
    value = getattr(constraint, name)
    if name.endswith("_axis"):
        return "XYZ".index(value[-1]) + 3 * ("NEGATIVE" in value)
    return value


def _target(obj: Any, name: str, objects: list[Any]) -> Target:
    if obj not in objects:
        objects.append(obj)
    is_bone = name and obj.type == "ARMATURE"
    return Target(objects.index(obj), obj.pose.bones.find(name) if is_bone else NONE)
