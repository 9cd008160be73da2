"""A brick's settings as scripts read and write them, under BGE's names and units."""

import math
from typing import Any
from weakref import ref

from mathutils import Vector

from ...blend.convert.linked_library import find_block
from ...blend.settings import EVERY_GROUP
from ...blend.settings.fields import STATE_COUNT
from ...core.checks import checked_bits, checked_number
from ...core.errors import InvalidValueError, NotFoundError
from ...scene.objects import slot_of
from ...scene.objects.write_through import bound
from ..bge.arguments import as_triple, as_whole_number
from ..bge.keys import EVENTS
from ..bge.proxy import entity_behind, find_proxy
from .brick import SCA_ILogicBrick

DEGREES = 180.0 / math.pi
_LARGEST_WHOLE = 2**31 - 1
_KEY_CODES = {name: code for code, name in EVENTS.items()}


class Setting:
    """One setting, checked by the type of its field. Scripts see a number times `factor`."""

    def __init__(self, field: str, factor: float = 1.0) -> None:
        self._field, self._factor, self._name = field, factor, field

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, brick: SCA_ILogicBrick | None, owner: type) -> Any:
        return self if brick is None else self._shown(brick, getattr(brick._settings, self._field))

    def __set__(self, brick: SCA_ILogicBrick, value: Any) -> None:
        slot_of(brick._owner.obj)
        stored = self._stored(brick, brick._owner.obj.name, f"{self._name} of {brick.name}", value)
        setattr(brick._settings, self._field, stored)
        brick._on_changed()

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        kind = brick._field(self._field).type
        if kind in ("VECTOR", "EULER"):
            return self._live_vector(ref(brick), value)
        if kind == "KEY":
            return _KEY_CODES.get(value, 0)
        return value * self._factor if kind in ("FLOAT", "ANGLE") else value

    def _live_vector(self, brick: ref[SCA_ILogicBrick], first: Any) -> Any:
        """A vector that writes through. Weakly: a cycle through mathutils is never collected."""

        def read() -> Any:
            return getattr(owner._settings, self._field) if (owner := brick()) else first

        def write(new: Any) -> None:
            if owner := brick():
                self.__set__(owner, new)

        return bound(Vector, read, write)

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        field = brick._field(self._field)
        least = field.keywords.get("min", -math.inf)
        match field.type:
            case "BOOL":
                return bool(value)
            case "INT":
                low = int(max(least, -_LARGEST_WHOLE))
                if brick._bricks.engine.clamps_settings and isinstance(value, int):
                    value = max(value, low)
                return as_whole_number(owner, label, value, low, _LARGEST_WHOLE)
            case "FLOAT" | "ANGLE":
                return checked_number(owner, label, value, least) / self._factor
            case "VECTOR" | "EULER":
                return tuple(map(float, as_triple(owner, label, value)))
            case "STATES":
                return checked_bits(owner, label, value, STATE_COUNT)
            case "GROUPS":
                return as_whole_number(owner, label, value, 1, EVERY_GROUP)
            case "KEY":
                return EVENTS.get(as_whole_number(owner, label, value, 0, max(EVENTS)), "NONE")
        if not isinstance(value, str):
            raise InvalidValueError(f'"{owner}": {label} must be a string, not {value!r}')
        return value


class Numbered(Setting):
    """A choice, which scripts know by its number."""

    def __init__(self, field: str, choices: dict[int, str]) -> None:
        super().__init__(field)
        self._choices = choices

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        return next((number for number, name in self._choices.items() if name == value), 0)

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        if not (isinstance(value, int) and value in self._choices):
            known = ", ".join(map(str, self._choices))
            raise InvalidValueError(f'"{owner}": {label} must be one of {known}, not {value!r}')
        return self._choices[value]


class Target(Setting):
    """A game object, which may be given by its name."""

    def __init__(self, prefers_active: bool = True, field: str = "object") -> None:
        super().__init__(field)
        self._prefers_active = prefers_active

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        return brick._target(self._field)

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        if value is None:
            return None
        return entity_behind(find_proxy(brick._bricks.adapter, value, self._prefers_active))


class Named(Setting):
    """A data-block, by its name."""

    def __init__(self, field: str, collection: str) -> None:
        super().__init__(field)
        self._collection = collection

    def _shown(self, brick: SCA_ILogicBrick, value: Any) -> Any:
        return value.name if value else ""

    def _stored(self, brick: SCA_ILogicBrick, owner: str, label: str, value: Any) -> Any:
        if value is None or value == "":
            return None
        name, user = getattr(value, "name", value), brick._owner.entity.definition.object
        libraries = brick._bricks.level.runtime.libraries
        found = isinstance(name, str) and find_block(libraries, self._collection, name, user)
        if not found:
            raise NotFoundError(f'"{owner}": {label} must name one of the file\'s, not {value!r}')
        return found


def pair(first: Setting, second: Setting) -> Any:
    """Two settings as one list."""

    def write(brick: SCA_ILogicBrick, values: Any) -> None:
        if not (hasattr(values, "__len__") and len(values) == 2):
            raise InvalidValueError(f'"{brick._owner.obj.name}": expected a pair, not {values!r}')
        first.__set__(brick, values[0])
        second.__set__(brick, values[1])

    return property(lambda b: [each.__get__(b, type(b)) for each in (first, second)], write)
