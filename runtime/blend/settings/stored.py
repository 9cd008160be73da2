"""Reading the settings without writing: merely touching `.playgraph` would add it to the file."""

import math
from typing import Any, NamedTuple

from .bricks import Logic
from .components import ComponentSettings, read_components
from .logic_tree.counterparts import counterparts_of
from .logic_tree.reading import logic_tree, read_tree
from .physics_properties import EVERY_GROUP
from .pointers import pointed_to
from .properties import DEFAULT_RATE
from .response_curves import response_curve
from .stored_numbers import as_bits
from .updates import FORMAT_VERSION


class SceneSettings(NamedTuple):
    format_version: int = FORMAT_VERSION
    tick_rate: int = DEFAULT_RATE


class FollowSettings(NamedTuple):
    """Axes are True, False or letters such as "XY"."""

    target: Any
    bone: str | None
    position: Any
    rotation: Any
    scale: Any
    look_at: bool
    forward: str
    offset: Any
    offset_space: str
    rotation_offset: Any
    scale_offset: Any
    snap: bool
    response: str
    half_life: float
    frequency: float
    damping: float
    expression: str
    duration: float
    curve: Any


class PhysicsSettings(NamedTuple):
    type: str = "AUTO"
    shape: str = "AUTO"
    mass: float = 1.0
    friction: float = 0.5
    bounce: float = 0.0
    linear_damping: float = 0.04
    angular_damping: float = 0.1
    lock_location: tuple[bool, ...] = (False,) * 3
    lock_rotation: tuple[bool, ...] = (False,) * 3
    mask: int = EVERY_GROUP  # A bit for each group.
    is_fast: bool = False
    step_height: float = 0.3
    max_slope: float = math.pi / 4
    jump_speed: float = 5.0
    fall_speed: float = 55.0
    max_jumps: int = 1
    gravity_factor: float = 1.0
    radius: float = 0.0  # Of a sphere about the origin; with 0 it is fitted.
    senses_static: bool = True
    centre_of_mass: str = "AUTO"
    is_ghost: bool = False


class ObjectSettings(NamedTuple):
    format_version: int = FORMAT_VERSION
    slow_offset: float = 0.0
    invisible: bool = False
    animation_start: str = "TIMELINE"
    groups: int = 1  # A bit for each.
    watched: tuple[str, ...] = ()
    timers: tuple[str, ...] = ()
    components: tuple[ComponentSettings, ...] = ()
    follow: FollowSettings | None = None
    physics: PhysicsSettings | None = None
    logic: Logic | None = None


_DEFAULTS = ObjectSettings()


def read_scene(scene: Any) -> SceneSettings:
    return SceneSettings(*_values(scene, SceneSettings._fields))


def read_object(obj: Any, logics: dict[Any, Logic | None] | None = None) -> ObjectSettings:
    """`logics` keeps what was read of each node tree, for the other objects that share it."""
    stored = read_without_bricks(obj)
    is_readable = stored is not _DEFAULTS and stored.format_version <= FORMAT_VERSION
    if not is_readable or (tree := logic_tree(obj)) is None:
        return stored
    logics = {} if logics is None else logics
    counterparts = counterparts_of(obj)
    if (key := (tree, *counterparts.items())) not in logics:
        logics[key] = read_tree(tree, counterparts)
    return stored._replace(logic=logics[key])


def read_without_bricks(obj: Any) -> ObjectSettings:
    """Quick enough for every redraw."""
    values = _values(obj, ObjectSettings._fields[:-3])
    if len(values) <= 1:
        return ObjectSettings(*values) if values else _DEFAULTS
    *plain, groups, watched, timers, components = values
    plain += (
        as_bits(groups),
        tuple(watched.keys()),
        tuple(timers.keys()),
        read_components(components) if components else (),
        _read_follow(obj) if obj.playgraph.is_property_set("follow", ghost=False) else None,
        _read_physics(obj) if obj.playgraph.is_property_set("physics", ghost=False) else None,
    )
    return ObjectSettings(*plain)


def _read_physics(obj: Any) -> PhysicsSettings | None:
    """None if the panel has only been shown."""
    stored = obj.playgraph.physics
    names = [name for name in PhysicsSettings._fields if stored.is_property_set(name, ghost=False)]
    values = {name: getattr(stored, name) for name in names}
    for name, plain in (("lock_location", tuple), ("lock_rotation", tuple), ("mask", as_bits)):
        values |= {name: plain(values[name])} if name in values else {}
    return PhysicsSettings(**values) if values else None


def _read_follow(obj: Any) -> FollowSettings | None:
    stored = obj.playgraph.follow
    if pointed_to(stored, "target") is None:
        return None
    values = {name: getattr(stored, name) for name in FollowSettings._fields[:-1]}
    for name in ("position", "rotation", "scale"):
        values[name] = "".join(axis for axis, on in zip("XYZ", values[name], strict=True) if on)
    for name in ("offset", "rotation_offset", "scale_offset"):
        values[name] = tuple(values[name])
    values["offset_space"] = values["offset_space"].lower()
    # The panel shows a bone only for an armature, so one left from another target is not meant.
    values["bone"] = values["bone"] if stored.target.type == "ARMATURE" else None
    return FollowSettings(**values, curve=response_curve(obj))


def _values(owner: Any, fields: tuple[str, ...]) -> list[Any]:
    """Of a newer format, only the version: its other values may mean something else."""
    if (stored := pointed_to(owner, "playgraph")) is None:
        return []
    if stored.format_version > FORMAT_VERSION:
        return [stored.format_version]
    return [getattr(stored, field) for field in fields]
