"""What a body touches, from Rapier's contacts and from the sweeps of characters."""

from collections.abc import Iterable, Mapping

from .body_record import BodyRecord
from .rapier import Touch


def touches(
    entry: BodyRecord, entries: Mapping[int, BodyRecord], walking: Iterable[BodyRecord]
) -> dict[BodyRecord, Touch]:
    """One for each other body: those crossed, in that order, and then the oldest first.

    What hangs from a body does not touch it.
    """
    walked = entry.character.touches if entry.character and entry.mode == "walking" else ()
    found = {each.other: each for each in walked}
    for other in walking:
        for each in other.character.touches if other.character else ():
            if each.other == entry.entity.slot:
                x, y, z = each.normal
                found[other.entity.slot] = each._replace(normal=(-x, -y, -z))
    # These are more exact.
    found |= _merged(each for rigid in entry.rigids() for each in rigid.touches())
    for other, crossing in entry.crossings.items():
        if entries.get(slot := other.entity.slot) is other:
            found[slot] = found.get(slot, crossing)._replace(when=crossing.when)
    others = [entries[slot] for slot in found if slot in entries]
    family = entry.carrier or entry
    others = [each for each in others if (each.carrier or each) is not family]
    others = [each for each in others if _senses(entry, each) and _senses(each, entry)]
    others.sort(key=lambda each: (found[each.entity.slot].when, each.entity.id))
    return {each: found[each.entity.slot] for each in others}


def _senses(entry: BodyRecord, other: BodyRecord) -> bool:
    own = entry.settings
    if entry.is_ghost and entry.mode != "dynamic":  # As in the old engine, it counts as static.
        return other.mode in ("dynamic", "walking") or other.settings.type == "SENSOR"
    return own.senses_static or own.type != "SENSOR" or other.settings.type != "STATIC"


def _merged(parts: Iterable[Touch]) -> dict[int, Touch]:
    """By the other's key: the hardest touch of a body's several parts, with the impulse of all."""
    merged: dict[int, Touch] = {}
    for each in sorted(parts, key=lambda each: -each.impulse):
        first = merged.get(each.other)
        merged[each.other] = first._replace(impulse=first.impulse + each.impulse) if first else each
    return merged
