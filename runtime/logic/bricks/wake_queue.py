"""Which sensors are due in a tick. The work goes by what has happened, not by their number."""

from collections.abc import Hashable, Iterable

from ...scene.entities.table import Entity
from ...session.level import Level
from .sensor import SCA_ISensor

# A topic is one of these, ("key", name), ("message", subject), (entity, property), an entity that
# is altered, an actuator that is signalled, or one of the `MousePicker`'s.
ANY_KEY, MOVEMENT, PADS, PHYSICS = "any key", "movement", "pads", "physics"


class WakeQueue:
    def __init__(self, level: Level) -> None:
        self._level = level
        self.woken: dict[SCA_ISensor, None] = {}
        self._by_tick: dict[int, dict[SCA_ISensor, None]] = {}
        self._by_topic: dict[Hashable, dict[SCA_ISensor, None]] = {}
        self._last_tick = 0  # Of the session, which goes on while a scene is suspended.
        self._joysticks: object = None  # As last announced.

    def set(self, sensor: SCA_ISensor, tick: int) -> None:
        self._by_tick.setdefault(tick, {})[sensor] = None

    def subscribe(self, sensor: SCA_ISensor, topics: Iterable[Hashable]) -> None:
        for topic in topics:
            self._by_topic.setdefault(topic, {})[sensor] = None

    def unsubscribe(self, sensor: SCA_ISensor, topics: Iterable[Hashable]) -> None:
        for topic in topics:
            if listeners := self._by_topic.get(topic):
                listeners.pop(sensor, None)
                if not listeners:
                    del self._by_topic[topic]

    def has_subscribers(self, topic: Hashable) -> bool:
        return topic in self._by_topic

    def announce(self, topic: Hashable) -> None:
        if listeners := self._by_topic.get(topic):
            self.woken |= listeners

    def on_property(self, entity: Entity, key: str) -> None:
        self.announce((entity, key))

    def take_due(self, tick: int) -> dict[SCA_ISensor, None]:
        self._announce_events()
        due, self.woken = self.woken, {}
        return due | self._by_tick.pop(tick) if tick in self._by_tick else due

    def _announce_events(self) -> None:
        session = self._level.session
        given = session.tick_input
        if session.tick != self._last_tick + 1:  # Keys may have gone up or down meanwhile.
            for topic in self._by_topic:
                self.announce(topic)
        self._last_tick = session.tick
        for key in given.changes:
            self.announce(("key", key))
        if given.changes or given.text:
            self.announce(ANY_KEY)
        if given.mouse != given.mouse_from:
            self.announce(MOVEMENT)
        if given.joysticks is not self._joysticks:
            self._joysticks = given.joysticks
            self.announce(PADS)
        if session.received:
            for subject in {"": None} | {each.subject: None for each in session.received}:
                self.announce(("message", subject))
        if PHYSICS in self._by_topic and self._level.runtime.physics.running:
            self.woken |= self._by_topic.pop(PHYSICS)
