"""Keeps Blender from comparing the F-modifiers of an override's drivers with its reference's.

Blender pairs them by place and name, and has no operation for a difference. When it saves or pushes
an undo step, it copies the override's value into the reference, and `operations_update` copies the
other way. Either way the edit is lost. Copying a point of an envelope can also crash: its update
callback reads the point as if it were a whole modifier.

So the reference's modifiers get other names. Those stay in memory: linked data is never saved.
"""

from typing import Any

from ..follow import response_curve
from .groups import reference_of

_PREFIX = "~"


def unpair_modifiers(overrides: list[Any]) -> None:
    """Rename the modifiers of every driver, since removing the response curve moves the others."""
    for obj in overrides:
        reference = reference_of(obj)
        if response_curve(obj) or response_curve(reference):
            _rename(obj, "")  # An override starts as a copy, with the prefix.
            _rename(reference, _PREFIX)


def plain_name(modifier: Any) -> str:
    return str(modifier.name.lstrip(_PREFIX))


def _rename(obj: Any, prefix: str) -> None:
    for curve in obj.animation_data.drivers if obj.animation_data else ():
        for modifier in curve.modifiers:
            if modifier.name != (name := prefix + plain_name(modifier)):
                modifier.name = name
