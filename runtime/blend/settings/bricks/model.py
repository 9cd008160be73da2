"""Logic bricks as plain values, and the description of a kind of brick."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..fields import Field


class Kind(NamedTuple):
    """A kind of sensor, controller or actuator."""

    label: str
    description: str
    fields: dict[str, Field]
    switches: Mapping[str, str] = {}  # By field: the switch that must be on for it to count.


class Brick(NamedTuple):
    """One brick of an object."""

    category: str  # SENSOR, CONTROLLER or ACTUATOR.
    kind: str
    name: str  # Unique within its object and category.
    values: dict[str, Any]  # By field; one that is missing has its default.


class End(NamedTuple):
    """The brick at one end of a link."""

    category: str
    name: str
    object: Any = None  # A Blender object, if the brick is another's.


class Logic(NamedTuple):
    """An object's bricks, in running order. At least one end of each link is its own."""

    bricks: tuple[Brick, ...] = ()
    links: tuple[tuple[End, End], ...] = ()  # A sensor to a controller, or that to an actuator.
    state: int = 1  # A bit for each state that it starts in.
