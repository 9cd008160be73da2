"""How a kind of brick is described, and what is read from an object."""

from typing import Any, NamedTuple

STATE_COUNT = 30


class Field(NamedTuple):
    """`type` is BOOL, INT, FLOAT, ANGLE, STRING, PROPERTY (the name of one), VECTOR, EULER, CHOICE,
    KEY (Blender's name for one, or "NONE"), STATES (a bit for each), or a type of data-block."""

    type: str
    default: Any
    label: str
    description: str
    choices: tuple[str, ...] = ()  # Stored by their place, so add new ones at the end.
    modes: tuple[str, ...] = ()  # It counts only if the brick's `mode` is one of these.
    least: float | None = None


class Kind(NamedTuple):
    label: str
    description: str
    fields: dict[str, Field]


class Brick(NamedTuple):
    category: str  # SENSOR, CONTROLLER or ACTUATOR.
    kind: str
    name: str  # Unique within its object and category.
    values: dict[str, Any]  # By field; one that is missing has its default.


class End(NamedTuple):
    category: str
    name: str
    object: Any = None  # A Blender object, if the brick is another's.


class Logic(NamedTuple):
    """Bricks of one category run in this order. At least one end of a link is the object's own."""

    bricks: tuple[Brick, ...] = ()
    links: tuple[tuple[End, End], ...] = ()  # A sensor to a controller, or that to an actuator.
    state: int = 1  # A bit for each state that it starts in.


def field(type: str, default: Any, label: str, description: str, modes: str = "") -> Field:
    return Field(type, default, label, description, modes=tuple(modes.split()))


def amount(default: float, label: str, description: str, modes: str = "") -> Field:
    """A number from 0, of its default's type."""
    kind = "INT" if isinstance(default, int) else "FLOAT"
    return field(kind, default, label, description, modes)._replace(least=0)


def choice(names: str, label: str, description: str, modes: str = "") -> Field:
    """The first is the default."""
    choices = tuple(names.split())
    return field("CHOICE", choices[0], label, description, modes)._replace(choices=choices)


def switch(label: str, description: str, modes: str = "", default: bool = False) -> Field:
    return field("BOOL", default, label, description, modes)
