"""What the translations of sensors, controllers and actuators share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..settings.fields import STATE_COUNT
from .records import Record

ALL_STATES = (1 << STATE_COUNT) - 1
AXES = ("X", "Y", "Z", "NEGATIVE_X", "NEGATIVE_Y", "NEGATIVE_Z")
Values = dict[str, Any]


class Unsupported(Exception):
    """Raised for an old brick that none of ours can replace. The message says what it is."""


class OldBrick(NamedTuple):
    """A brick in the old file, as its translation gets it."""

    data: Record
    owner: Record


Translation = Callable[[OldBrick], Values]


def chosen(number: int, names: Mapping[int, str] | Sequence[str], what: str = "mode") -> str:
    table = names if isinstance(names, Mapping) else dict(enumerate(names))
    if number not in table:
        raise Unsupported(f"its {what} is the unknown number {number}")
    return table[number]


def bone_constraint(old: OldBrick) -> Values:
    return {"bone": old.data.text("posechannel"), "constraint": old.data.text("constraint")}
