"""Which of a scene's objects bear on a test: those that it used, and those that changed."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from ...scene.entities.table import Entity
from ...scene.objects import GameObject, Objects, entity_of, runtime_of
from ...scene.runtime_scene import RuntimeScene

_STILL = 1e-6  # Less than this is rounding.


class Relevance:
    """Ranks a scene's objects for a failure report, against their state as the scene started."""

    def __init__(self, runtime: RuntimeScene) -> None:
        self.runtime = runtime
        self.objects = _NotedObjects(runtime, self.note)
        self._used: dict[Entity, None] = {}  # The latest last.
        slots = runtime.table.active_slots()
        runtime.graph.update()
        self._rows = {runtime.table.by_slot[slot]: row for row, slot in enumerate(slots.tolist())}
        self._worlds = runtime.graph.nodes.world[slots]

    def note(self, obj: GameObject) -> GameObject:
        if runtime_of(obj) is self.runtime:
            self._used.pop(entity_of(obj), None)
            self._used[entity_of(obj)] = None
        return obj

    @contextlib.contextmanager
    def noting_reads(self) -> Iterator[None]:
        """Note every object whose methods are called. Slow, so for a condition's last try."""

        def on_call(frame: FrameType, event: str, _: Any) -> None:
            is_method = event == "call" and frame.f_code.co_varnames[:1] == ("self",)
            obj = frame.f_locals.get("self") if is_method else None
            if isinstance(obj, GameObject) and frame.f_code.co_name != "__init__":
                self.note(obj)

        if sys.getprofile() is not None:  # A profiler could not be put back.
            yield
            return
        sys.setprofile(on_call)
        try:
            yield
        finally:
            sys.setprofile(None)

    def ranked(self) -> list[Entity]:
        """The entities used, destroyed or not; then the active, by how much they have changed."""
        table, slots = self.runtime.table, self.runtime.table.active_slots()
        entities: list[Entity] = [table.by_slot[slot] for slot in slots.tolist()]
        rows = np.array([self._rows.get(entity, -1) for entity in entities], np.intp)
        self.runtime.graph.update()
        gaps, is_old = np.zeros(len(entities)), rows >= 0
        change = self.runtime.graph.nodes.world[slots[is_old]] - self._worlds[rows[is_old]]
        gaps[is_old] = np.abs(change).max((1, 2), initial=0.0)
        gaps[gaps < _STILL] = 0.0
        ranks = {
            entity: (not _has_written(entity), -gap, was_there, not entity.definition.properties)
            for entity, gap, was_there in zip(entities, gaps.tolist(), is_old.tolist(), strict=True)
        }
        return list(dict.fromkeys([*reversed(self._used), *sorted(ranks, key=ranks.__getitem__)]))

    def first_position(self, entity: Entity) -> list[float] | None:
        """Where it was as the scene started, or None if it came later."""
        row = self._rows.get(entity)
        return None if row is None else self._worlds[row, :3, 3].tolist()

    def destroyed(self) -> list[Entity]:
        return [entity for entity in self._rows if not entity.alive]


class _NotedObjects(Objects):
    """`game.objects`, noting each object that is looked up."""

    def __init__(self, runtime: RuntimeScene, note: Callable[[GameObject], GameObject]) -> None:
        super().__init__(runtime)
        self._note = note

    def get(self, name: str) -> GameObject | None:
        found = super().get(name)
        return found and self._note(found)


def is_as_stored(entity: Entity, key: Any, value: Any) -> bool:
    stored = entity.definition.properties
    try:
        return key in stored and bool(value is stored[key] or value == stored[key])
    except Exception:  # A script can store anything.
        return False


def _has_written(entity: Entity) -> bool:
    if (own := entity.own_properties) is None:
        return False
    is_same = all(is_as_stored(entity, key, value) for key, value in own.items())
    return not is_same or len(own) != len(entity.definition.properties)
