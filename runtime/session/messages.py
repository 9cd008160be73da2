"""Messages, which are sent in one tick and received in the next."""

from functools import cached_property
from typing import Any, NamedTuple

from ..core.errors import InvalidValueError
from ..scene.entities.table import Entity
from ..scene.objects import GameObject, entity_of


class Message(NamedTuple):
    """A message that a script or a brick has sent."""

    subject: str
    body: Any
    to: str  # The name of an object, or "" for all.
    sender: str


class _NameOfOne(str):
    """The name of one entity, which does not mean the others that share it."""

    entity: Entity


def new_message(subject: Any, body: Any, to: Any, sender: Any) -> Message:
    if isinstance(to, GameObject):
        entity, to = entity_of(to), _NameOfOne(to.name)
        to.entity = entity
    message = Message(subject, body, to, sender.name if isinstance(sender, GameObject) else sender)
    if not isinstance(subject, str):
        raise InvalidValueError(f"The subject of a message must be a string, not {subject!r:.80}")
    for role in ("to", "sender"):
        if not isinstance(given := getattr(message, role), str):
            raise InvalidValueError(
                f'The message "{subject}": {role} must be an object or a name, not {given!r:.80}'
            )
    return message


class Inbox(list[Message]):
    """The messages of one tick, in the order in which they were sent."""

    @cached_property
    def _places(self) -> dict[Entity | str, list[int]]:
        places: dict[Entity | str, list[int]] = {}
        for place, (_, _, to, _) in enumerate(self):
            places.setdefault(to.entity if isinstance(to, _NameOfOne) else to, []).append(place)
        return places

    def of(self, entity: Entity) -> list[Message]:
        """Those that are for it, for its name or for all."""
        get = self._places.get
        places = *get(entity, ()), *get(entity.definition.name, ()), *get("", ())
        return [self[place] for place in sorted(places)]
