"""An emitter's bursts and its switch."""

from numbers import Integral
from typing import Any

from ...blend.convert.particles import MOST_PARTICLES
from ...core.errors import InvalidValueError, NotFoundError
from ..entities.table import Entity
from ..runtime_scene import RuntimeScene
from .handle import Handle


class Effects(Handle):
    """The part of a game object that works its particle systems."""

    __slots__ = ()

    def burst(self, count: int | None = None) -> None:
        """Emit `count` particles of each of its systems at once, by default the system's Number."""
        self._check()
        fire(self._runtime, self._entity, count)

    @property
    def emitting(self) -> bool:
        """Whether it has particles still to emit. Switching it on starts it from its first."""
        self._check()
        return self._runtime.emitters.is_on(self._entity)

    @emitting.setter
    def emitting(self, is_on: bool) -> None:
        self._check()
        systems_of(self._runtime, self._entity)
        if not self._runtime.table.active[self._entity.slot]:
            raise InvalidValueError(f'"{self.name}" is hidden, so it does not emit; its copies do')
        self._runtime.emitters.switch(self._entity, bool(is_on))


def systems_of(runtime: RuntimeScene, entity: Entity) -> list[int]:
    """The numbers of its particle systems, or an error if none plays."""
    if not (systems := runtime.emitters.systems.of(entity.definition)):
        cause = ": each is disabled, or is in the report" * entity.definition.emits
        raise NotFoundError(f'"{entity.definition.name}" has no emitter particle system{cause}')
    return systems


def fire(runtime: RuntimeScene, entity: Entity, count: Any, place: Any = None) -> None:
    """Fire a burst. `place` gives the matrix to fire from, given the emitter's own."""
    systems_of(runtime, entity)
    is_whole = isinstance(count, Integral) and not isinstance(count, bool)
    if not (count is None or (is_whole and 0 <= count <= MOST_PARTICLES)):
        wanted = f"a whole number from 0 to {MOST_PARTICLES:,}"
        raise InvalidValueError(
            f'"{entity.definition.name}": count must be {wanted}, not {count!r}'
        )
    runtime.graph.update()
    world = runtime.graph.nodes.world[entity.slot].copy()
    runtime.emitters.burst(entity, place(world) if place else world, count, inherits=not place)
