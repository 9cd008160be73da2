"""An old object's game properties."""

import struct

from ..settings.fields import as_typed
from .model import OldObject, Property
from .records import Record

_BOOLEAN, _INTEGER, _FLOAT, _STRING, _TIMER = 0, 1, 2, 3, 5


def read_properties(record: Record, old: OldObject) -> None:
    for each in record.listed("prop"):
        name, kind, bits = each.text("name"), each.whole("type"), each.whole("data")
        number = as_typed(struct.unpack("f", struct.pack("i", bits))[0])
        values: dict[int, bool | int | float | str] = {
            _BOOLEAN: bits != 0,
            _INTEGER: bits,
            _FLOAT: number,
            _STRING: (kind == _STRING and each.pointed_text("poin")) or "",
            _TIMER: number,
        }
        if kind in values:
            old.properties.append(Property(name, values[kind], kind == _TIMER, each.bit("flag", 1)))
        else:
            problem = f'the property "{name}" is of the unknown type {kind}'
            old.notes.append((problem, "Add it in the Game Properties panel"))
