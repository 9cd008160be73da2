"""The bricks of every object, and the links between them."""

from collections.abc import Callable
from typing import NamedTuple

from ..settings import Brick, End
from ..settings.logic_tree.callbacks import free_name
from .actuators import ACTUATORS, OTHER_ACTUATORS
from .controllers import CONTROLLERS, state_and_priority
from .model import OldObject
from .records import Record
from .sensors import OTHER_SENSORS, SENSORS, pulses
from .translation import ALL_STATES, OldBrick, Translation, Unsupported, Values


class _Category(NamedTuple):
    """How to read the sensors, the controllers or the actuators."""

    kinds: dict[int, tuple[str, Translation | None]]
    others: dict[int, str]  # The names of the kinds that Playgraph lacks.
    common: Callable[[Record], Values]
    off_bit: int
    leads_to: str = ""
    # With its defaults, this kind does nothing. It keeps the name for scripts and expressions,
    # and keeps an And from firing on the sensors that are left.
    inert: str = "PLACEHOLDER"


_WITH_MEMBERS = "JOYSTICK", "VIBRATION"  # Their placeholders have those for scripts.
_CATEGORIES = {
    "SENSOR": _Category(SENSORS, OTHER_SENSORS, pulses, 64, "CONTROLLER"),
    "CONTROLLER": _Category(CONTROLLERS, {}, state_and_priority, 32, "ACTUATOR", "EXPRESSION"),
    "ACTUATOR": _Category(ACTUATORS, OTHER_ACTUATORS, lambda _: {}, 64),
}


class _Found(NamedTuple):
    """A brick that has been read, for links to refer to."""

    record: Record
    owner: OldObject
    end: End

    @property
    def is_off(self) -> bool:
        return self.end in self.owner.switched_off


def read_bricks(objects: list[tuple[Record, OldObject]]) -> None:
    found: dict[int, _Found] = {}
    for record, owner in objects:
        owner.state = (record.whole("init_state") or record.whole("state")) & ALL_STATES or 1
        for category, table in _CATEGORIES.items():
            names: set[str] = set()
            for each in record.listed(f"{category.lower()}s"):
                wanted = each.text("name") or category.title()
                end = End(category, free_name(wanted, names))
                names.add(end.name)
                if end.name != wanted:
                    problem = f'its second {category.lower()} "{wanted}" is now "{end.name}"'
                    owner.notes.append((problem, "Correct any script that names it"))
                owner.bricks.append(_brick(each, end, record, owner))
                if each.bit("flag", table.off_bit):
                    owner.switched_off.add(end)
                found[each.address] = _Found(each, owner, end)
    for start in found.values():
        _link(start, found)


def _brick(record: Record, end: End, obj: Record, owner: OldObject) -> Brick:
    table, number = _CATEGORIES[end.category], record.whole("type")
    noun = end.category.lower()
    try:
        if number not in table.kinds:
            kind = table.others.get(number)
            raise Unsupported(f"there is no {kind} {noun}" if kind else f"kind {number} is unknown")
        (kind, translate), data = table.kinds[number], record.follow("data")
        if translate and data is None:
            raise Unsupported("its settings are missing from the file")
        values = translate(OldBrick(data, obj)) if translate and data else {}
    except Unsupported as cause:
        mode = table.kinds[number][0] if number in table.kinds else table.others.get(number, "")
        mode = mode.upper()
        kind, values = table.inert, {"mode": mode} if mode in _WITH_MEMBERS else {}
        problem = f'the {noun} "{end.name}" is not carried over: {cause}'
        owner.notes.append((problem, "A brick of that name, which does nothing, keeps its links"))
    return Brick(end.category, kind, end.name, table.common(record) | values)


def _link(start: _Found, found: dict[int, _Found]) -> None:
    """Read the links from a brick. One across objects is kept by the controller's object."""
    targets = start.record.follow_all("links", start.record.whole("totlinks"))
    pointers = start.record.pointed_bytes("links")
    size = len(pointers) // max(len(targets), 1)
    for place, target in enumerate(targets):
        if size and not any(pointers[place * size :][:size]):
            continue  # What a deleted brick left behind.
        end = found.get(target.address) if target else None
        if end is None or end.end.category != _CATEGORIES[start.end.category].leads_to:
            brick = f'{start.end.category.lower()} "{start.end.name}"'
            problem = f"a link from the {brick} leads to nothing in the file"
            start.owner.notes.append((problem, "It was broken in the old engine too"))
        elif start.owner is end.owner:
            start.owner.links.append((start.end, end.end))
        elif start.is_off or end.is_off:
            continue
        elif start.end.category == "SENSOR":
            end.owner.links.append((start.end._replace(object=start.owner.ref), end.end))
        else:
            start.owner.links.append((start.end, end.end._replace(object=end.owner.ref)))
