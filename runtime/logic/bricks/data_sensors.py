"""The sensors of messages and of properties."""

from collections.abc import Hashable, Iterable
from typing import Any

from ...scene.objects.properties import changes_by_itself
from ...session.messages import Message
from .attributes import Numbered, Setting
from .constants import PROPERTY_TESTS
from .properties import MISSING, as_number, as_text, comparable, plain
from .sensor import SCA_ISensor


class SCA_NetworkMessageSensor(SCA_ISensor, kind="MESSAGE"):
    """True in a tick in which its object receives a message."""

    subject = Setting("subject")

    _STARTS_INVERTED = False
    _messages: tuple[Message, ...] = ()

    @property
    def frameMessageCount(self) -> int:
        return len(self._messages)

    @property
    def subjects(self) -> list[str]:
        return [each.subject for each in self._messages]

    @property
    def bodies(self) -> list[str]:
        return [str(each.body) for each in self._messages]

    def _topics(self) -> Iterable[Hashable]:
        return [("message", self._settings.subject)]

    def _sense(self, tick: int) -> bool:
        self._messages = tuple(
            self._bricks.api.logic.getMessages(self._settings.subject, self.owner)
        )
        if self._messages:
            self._has_event = True
            self._wake()
        return bool(self._messages)


class SCA_PropertySensor(SCA_ISensor, kind="PROPERTY"):
    """Compares a property with a value, or tells when it changes."""

    mode, propName = Numbered("mode", PROPERTY_TESTS), Setting("property")
    value, min, max = Setting("value"), Setting("value"), Setting("most")

    def _prepare(self) -> None:
        super()._prepare()
        self._last = _fingerprint(self._owner.obj.get(self._settings.property, MISSING))

    def _topics(self) -> Iterable[Hashable]:
        entity = self._owner.entity
        entity.on_property = self._bricks.wake_queue.on_property
        return [(entity, self._settings.property)]

    def _sense(self, tick: int) -> bool:
        own, obj = self._settings, self._owner.obj
        if (value := obj.get(own.property, MISSING)) is MISSING:
            return bool(own.mode == "NOT_EQUAL")
        if not isinstance(value, int | float | str) or changes_by_itself(obj, own.property):
            self._wake()
        if own.mode == "CHANGED":
            last, self._last = self._last, _fingerprint(value)
            if self._last != last:
                self._wake()
            return bool(self._last != last)
        if own.mode in ("EQUAL", "NOT_EQUAL"):
            return bool(_equals(value, own.value) == (own.mode == "EQUAL"))
        number, limit = comparable(as_number(value), as_number(own.value))
        if own.mode == "INTERVAL":
            again, most = comparable(as_number(value), as_number(own.most))
            return bool(limit <= number and again <= most)
        return bool(number < limit if own.mode == "LESS" else number > limit)


def _fingerprint(value: Any) -> Any:
    """Something that stays as it is when a list or a vector is changed in place."""
    return value if isinstance(value, int | float | str) and value == value else repr(value)


def _equals(value: Any, text: str) -> bool:
    if not isinstance(value := plain(value), int | float):
        return as_text(value) == text
    if as_text(value) == text.strip().upper():
        return True
    try:
        left, right = comparable(value, float(text) if isinstance(value, float) else int(text))
    except ValueError:
        return False
    return bool(left == right)
