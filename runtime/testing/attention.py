"""Which of a scene's objects bear on a test: those that it used, and those that changed."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from ..engine import Engine
from ..objects import GameObject, Objects
from ..stage.roster import Actor

_STILL = 1e-6  # Less than this is rounding.


class Attention:
    """Made as the scene starts, which is what later states are compared with."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.objects = _NotedObjects(engine, self.note)
        self._used: dict[Actor, None] = {}  # The latest last.
        slots = engine.roster.active_slots()
        engine.graph.update()
        self._rows = {engine.roster.actors[slot]: row for row, slot in enumerate(slots.tolist())}
        self._worlds = engine.graph.nodes.world[slots]

    def note(self, obj: GameObject) -> GameObject:
        if obj._engine is self.engine:
            self._used.pop(obj._actor, None)
            self._used[obj._actor] = None
        return obj

    @contextlib.contextmanager
    def noting_reads(self) -> Iterator[None]:
        """However an object was come by. It is slow, so it is for a condition's last try."""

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

    def ranked(self) -> list[Actor]:
        """Those used, destroyed or not; then the active, by how much has happened to them."""
        roster, slots = self.engine.roster, self.engine.roster.active_slots()
        actors: list[Actor] = [roster.actors[slot] for slot in slots.tolist()]
        rows = np.array([self._rows.get(actor, -1) for actor in actors], np.intp)
        self.engine.graph.update()
        gaps, is_old = np.zeros(len(actors)), rows >= 0
        change = self.engine.graph.nodes.world[slots[is_old]] - self._worlds[rows[is_old]]
        gaps[is_old] = np.abs(change).max((1, 2), initial=0.0)
        gaps[gaps < _STILL] = 0.0
        ranks = {
            actor: (not _has_written(actor), -gap, was_there, not actor.source.properties)
            for actor, gap, was_there in zip(actors, gaps.tolist(), is_old.tolist(), strict=True)
        }
        return list(dict.fromkeys([*reversed(self._used), *sorted(ranks, key=ranks.__getitem__)]))

    def first_position(self, actor: Actor) -> list[float] | None:
        """None if it came later."""
        row = self._rows.get(actor)
        return None if row is None else self._worlds[row, :3, 3].tolist()

    def destroyed(self) -> list[Actor]:
        return [actor for actor in self._rows if not actor.alive]


class _NotedObjects(Objects):
    def __init__(self, engine: Engine, note: Callable[[GameObject], GameObject]) -> None:
        super().__init__(engine)
        self._note = note

    def get(self, name: str) -> GameObject | None:
        found = super().get(name)
        return found and self._note(found)


def is_as_stored(actor: Actor, key: Any, value: Any) -> bool:
    stored = actor.source.properties
    try:
        return key in stored and bool(value is stored[key] or value == stored[key])
    except Exception:  # A script can store anything.
        return False


def _has_written(actor: Actor) -> bool:
    if (own := actor.own_properties) is None:
        return False
    is_same = all(is_as_stored(actor, key, value) for key, value in own.items())
    return not is_same or len(own) != len(actor.source.properties)
