"""Delivers the five node callbacks to controllers, such that a callback may change the graph."""

from __future__ import annotations

from collections import deque
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Ints
from .controller import Controller, Solver
from .node import Nodes

if TYPE_CHECKING:
    from .graph import SceneGraph

_HOOKS = "on_transform_updated", "on_scheduled", "on_rescheduled", "on_replicated", "on_destroyed"

# The order in which controllers hear of a change. Many are made only when first needed, and that
# must not decide it.
Rank = IntEnum("Rank", "SCENE FOLLOWERS BRICKS COMPONENTS PHYSICS BGE DISPLAY USER")


class Callbacks:
    """A graph's controllers, and the callbacks that each of them listens to."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph = graph
        self._ranked: list[tuple[Rank, Controller]] = []
        self.added: tuple[Controller, ...] = ()  # Those that the user has added.
        self.updating: tuple[Controller, ...] = ()  # Those of them that have an `update`.
        self.solvers: tuple[Solver, ...] = ()
        # Tuples, so that adding or removing a controller cannot disturb a delivery under way.
        self.listeners: dict[str, tuple[Controller, ...]] = dict.fromkeys(_HOOKS, ())
        self.any_scheduled = False
        self._destroyed: deque[Ints] = deque()
        self._is_delivering = False
        self._reported_serial = 0

    def add(self, controller: Controller, rank: Rank) -> None:
        self._rebuild(sorted([*self._ranked, (rank, controller)], key=lambda each: each[0]))

    def remove(self, controller: Controller) -> None:
        self._rebuild([each for each in self._ranked if each[1] is not controller])

    def clear(self) -> None:
        self._rebuild([])

    def _rebuild(self, ranked: list[tuple[Rank, Controller]]) -> None:
        self._ranked, controllers = ranked, [each for _, each in ranked]
        self.added = tuple(each for rank, each in ranked if rank is Rank.USER)
        self.solvers = tuple(each for each in controllers if isinstance(each, Solver))
        for hook in _HOOKS:
            self.listeners[hook] = tuple(each for each in controllers if _overrides(each, hook))
        self.updating = tuple(each for each in self.added if _overrides(each, "update"))

    def deliver(self, hook: str, slots: Ints) -> None:
        for controller in self.listeners[hook]:
            if len(living := slots[self._graph.nodes.alive[slots]]):
                getattr(controller, hook)(Nodes(self._graph, living))

    def note_scheduled(self, slots: Ints | int) -> None:
        if self.listeners["on_scheduled"]:
            self._graph.nodes.unannounced[slots] = self.any_scheduled = True

    def deliver_scheduled(self) -> None:
        slots = np.flatnonzero(self._graph.nodes.unannounced)
        self._graph.nodes.unannounced[slots] = self.any_scheduled = False
        self.deliver("on_scheduled", slots)

    def skip_updated(self) -> None:
        """Leave all that has been recomputed so far out of `on_transform_updated`."""
        self._reported_serial = self._graph.nodes.serial

    def deliver_updated(self) -> None:
        since, self._reported_serial = self._reported_serial, self._graph.nodes.serial
        if self.listeners["on_transform_updated"]:
            self.deliver("on_transform_updated", self._graph.moved_since(since))

    def deliver_replicated(self, originals: Ints, copies: Ints) -> None:
        graph = self._graph
        for controller in self.listeners["on_replicated"]:
            living = graph.nodes.alive[originals] & graph.nodes.alive[copies]
            if living.any():
                pairs = Nodes(graph, originals[living]), Nodes(graph, copies[living])
                controller.on_replicated(*pairs)

    def deliver_destroyed(self, slots: Ints) -> None:
        """Call `on_destroyed`. What a callback destroys is queued, so no chain of them recurses."""
        self._destroyed.append(slots)
        if self._is_delivering:
            return
        self._is_delivering = True
        try:
            while self._destroyed:
                dead = Nodes(self._graph, self._destroyed.popleft(), destroyed=True)
                self._notify_destroyed(dead)
        finally:
            self._is_delivering = False

    def _notify_destroyed(self, dead: Nodes) -> None:
        failure = None
        for controller in self.listeners["on_destroyed"]:
            try:
                controller.on_destroyed(dead)
            except Exception as error:  # The others must still release these slots.
                failure = failure or error
        if failure:
            raise failure

    def flush_destroyed(self) -> None:
        """Deliver what a failing callback left in the queue."""
        if self._destroyed:
            self.deliver_destroyed(self._destroyed.pop())


def _overrides(controller: Controller, hook: str) -> bool:
    return getattr(getattr(controller, hook), "__func__", None) is not getattr(Controller, hook)
