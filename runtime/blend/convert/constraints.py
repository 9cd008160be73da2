"""Reading the constraints that our kernels solve, and finding what keeps others from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mathutils import Matrix

from ...core.arrays import Floats
from ...core.constraints import copying, limits, tracking
from ...core.constraints.constraint import MOST_NUMBERS, Constraint, Kind
from ...core.maths.channels import ROTATION_MODES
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


class Target(NamedTuple):
    """An object, or a bone of one, that a constraint reads."""

    object: Any
    bone: str | None = None
    space: str = "WORLD"  # For a custom one, the world.
    head_tail: float = 0.0


class Entry(NamedTuple):
    """A constraint in a stack."""

    constraint: Constraint
    influence: Channel
    authored_influence: float
    target: Target | None
    custom_space: Target | None


@dataclass(eq=False, slots=True)
class Stack:
    """The constraints of an object or a bone that are in effect, in their order."""

    entries: list[Entry] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # Why only Blender can solve it.
    level: int = 0  # How many stacks must be solved, one after another, before this one.

    @property
    def targets(self) -> list[Target]:
        return [
            each for entry in self.entries for each in (entry.target, entry.custom_space) if each
        ]


def object_stack(obj: Any, animation: Animation | None) -> Stack | None:
    """An object's constraints, or None if nothing but its parent and its channels places it."""
    constraints = constraints_of(obj)
    if not (constraints or (animation and animation.changes_rules)):
        return None
    stack = read_stack(constraints, "it")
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


def read_stack(constraints: list[Any], owner: str) -> Stack:
    """Read constraints of an object or a bone, which the obstacles call `owner`."""
    stack = Stack()
    for each in filter(is_in_effect, constraints):
        if (obstacle := _obstacle(each)) is None:
            stack.entries.append(_entry(each))
        else:
            name = each.bl_rna.properties["type"].enum_items[each.type].name
            article = "an" if name[0] in "AEIOU" else "a"
            stack.obstacles.append(f"{owner} has {article} {name} constraint{obstacle}")
    return stack


def is_in_effect(constraint: Any) -> bool:
    """Whether Blender evaluates it, given some influence."""
    lacks_target = constraint.type in _TYPES and getattr(constraint, "target", True) is None
    return bool(constraint.enabled and constraint.is_valid and not lacks_target)


def _obstacle(constraint: Any) -> str | None:
    """What to add to its type's name, to say why only Blender can solve it. None if we can."""
    if constraint.type not in _TYPES:
        return ""
    if getattr(constraint, "set_inverse_pending", False):
        return " whose inverse Blender has yet to work out"
    if getattr(constraint, "distance", None) == 0.0:
        return " whose distance Blender has yet to work out"
    for obj, name in filter(None, _sources(constraint)):
        if obj is None:
            return " whose custom space has no object"
        if name and obj.type in ("MESH", "LATTICE"):
            return " that reads a vertex group"
        if name and obj.type == "ARMATURE":
            if not (obj.pose and name in obj.pose.bones and name in obj.data.bones):
                return " that reads a missing bone"
            is_bendy = obj.data.bones[name].bbone_segments > 1
            if is_bendy and getattr(constraint, "use_bbone_shape", False):
                return " that follows a bendy bone's curve"
    return None


def _sources(constraint: Any) -> list[tuple[Any, str] | None]:
    """The object and the bone or vertex group of its target, and those of its custom space."""
    has_target = hasattr(constraint, "target")
    is_custom = "CUSTOM" in (constraint.owner_space, has_target and constraint.target_space)
    return [
        (constraint.target, constraint.subtarget) if has_target else None,
        (constraint.space_object, constraint.space_subtarget) if is_custom else None,
    ]


def _entry(constraint: Any) -> Entry:
    function, option_names, number_names = _TYPES[constraint.type]
    options = tuple(_option(constraint, name) for name in option_names)
    numbers = [float(getattr(constraint, name)) for name in number_names]
    target, custom_space = (_target(*each) if each else None for each in _sources(constraint))
    space, head_tail, mode = "WORLD", 0.0, 0
    if target:
        space = constraint.target_space
        if target.bone:
            head_tail = getattr(constraint, "head_tail", 0.0)
        elif space not in ("LOCAL", "CUSTOM"):  # Left over from a bone, and ignored.
            space = "WORLD"
        target = target._replace(space="WORLD" if space == "CUSTOM" else space, head_tail=head_tail)
    if is_child_of := constraint.type == "CHILD_OF":
        numbers += [number for row in constraint.inverse_matrix for number in row]
        obj, bone = constraint.target, target and target.bone
        mode = ROTATION_MODES[(obj.pose.bones[bone] if bone else obj).rotation_mode]
    reads_bone = bool(space == "CUSTOM" and target and target.bone)
    kind = Kind(function, options, constraint.owner_space, space, reads_bone, _lerp, is_child_of)
    numbers += [0.0] * (MOST_NUMBERS - len(numbers))
    influence = Channel((), constraint.path_from_id(), "influence", limits=(0.0, 1.0))
    settings = Constraint(kind, tuple(numbers), head_tail, mode)
    return Entry(settings, influence, constraint.influence, target, custom_space)


def _lerp(start: Any, end: Any, share: float) -> Any:
    between = Matrix(start).lerp(Matrix(end), share)
    return between[0][:], between[1][:], between[2][:]


def _option(constraint: Any, name: str) -> Any:
    value = getattr(constraint, name)
    if name.endswith("_axis"):
        return "XYZ".index(value[-1]) + 3 * ("NEGATIVE" in value)
    return value


def _target(obj: Any, name: str) -> Target:
    return Target(obj, name if name and obj.type == "ARMATURE" else None)
