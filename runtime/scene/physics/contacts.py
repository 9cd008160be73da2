"""What a body touches, from Rapier's contacts and from the sweeps of characters."""

from collections.abc import Iterable, Mapping

from .body_record import BodyRecord
from .rapier import Contact


def contacts_of(
    record: BodyRecord, records: Mapping[int, BodyRecord], walking: Iterable[BodyRecord]
) -> dict[BodyRecord, Contact]:
    """One for each other body: those crossed, in that order, and then the oldest first.

    What hangs from a body does not touch it.
    """
    walked = record.character.touches if record.character and record.mode == "character" else ()
    found = {each.other: each for each in walked}
    for other in walking:
        for each in other.character.touches if other.character else ():
            if each.other == record.entity.slot:
                x, y, z = each.normal
                found[other.entity.slot] = each._replace(normal=(-x, -y, -z))
    # These are more exact.
    found |= _merged(each for rigid in record.rigids() for each in rigid.touches())
    for other, crossing in record.crossings.items():
        if records.get(slot := other.entity.slot) is other:
            found[slot] = found.get(slot, crossing)._replace(when=crossing.when)
    others = [records[slot] for slot in found if slot in records]
    family = record.root_body or record
    others = [each for each in others if (each.root_body or each) is not family]
    others = [each for each in others if _senses(record, each) and _senses(each, record)]
    others.sort(key=lambda each: (found[each.entity.slot].when, each.entity.id))
    return {each: found[each.entity.slot] for each in others}


def _senses(record: BodyRecord, other: BodyRecord) -> bool:
    own = record.settings
    if record.is_ghost and record.mode != "dynamic":  # As in the old engine, it counts as static.
        return other.mode in ("dynamic", "character") or other.settings.type == "SENSOR"
    return own.senses_static or own.type != "SENSOR" or other.settings.type != "STATIC"


def _merged(parts: Iterable[Contact]) -> dict[int, Contact]:
    """By the other's key: the hardest touch of a body's several parts, with the impulse of all."""
    merged: dict[int, Contact] = {}
    for each in sorted(parts, key=lambda each: -each.impulse):
        first = merged.get(each.other)
        merged[each.other] = first._replace(impulse=first.impulse + each.impulse) if first else each
    return merged
