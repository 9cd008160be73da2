"""One set of proxies, the groups that it serves, and the results that they ask of it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ...blend.convert.object_def import Mount, ObjectDef
from ..entities.context import Context
from ..entities.table import Entity, Group
from .evaluator import Evaluator
from .pool import ProxyPool
from .proxy_set import ProxySet
from .results import Output, Outputs, Results

# A batch whose wiring must change takes another set, and leaves its own to the next spawn. With
# more proxies than this, making them all again costs too much, and it rewires what it has.
_MOST_TO_REMAKE = 32


@dataclass
class Requests:
    """What one group needs from Blender in every tick."""

    placed: dict[Entity, None] = field(default_factory=dict)  # Constrained, driven or in NLA.
    attached: dict[Entity, tuple[ObjectDef, Mount]] = field(default_factory=dict)


class EvaluationBatch:
    """Groups that share one set of proxies, as unmodified instances of a collection can."""

    def __init__(
        self, context: Context, pool: ProxyPool, results: Results, start_tick: int
    ) -> None:
        self._clock, self._dependencies = context.clock, context.converted.dependencies
        self._pool, self._results, self._start_tick = pool, results, start_tick
        self.requests: dict[Group, Requests] = {}
        self.pushed_at: tuple[int, ...] | None = None  # The state of the game that it was given.
        self._has_new_set = False  # Rather than a pooled one.
        self._groups: list[Group] | None = None
        self._current: ProxySet | None = None
        self._set_count = 0
        self._required: dict[tuple[Any, Mount | None, bool], None] = {}
        self._outputs: Outputs | None = None
        self._is_planned = False

    @property
    def evaluator(self) -> Evaluator:
        return (self._current or self.proxies()).evaluator

    @property
    def frame(self) -> float:
        return self._clock.frame(self._start_tick)

    def invalidate(self) -> None:
        """Call this after editing `requests`."""
        self._groups = self.pushed_at = None
        self._is_planned = False

    def proxies(self) -> ProxySet:
        """Its set, bound to its groups."""
        if self._groups is None:
            self._groups = list(self.requests)
        proxies = self._current or self._use(self._pool.acquire_idle(self._groups))
        proxies.serve(self._groups)
        return proxies

    def require(self, block: Any, mount: Mount | None, for_geometry: bool) -> None:
        """Have a data-block, and that attachment point on it, evaluated from now on."""
        if (block, mount, for_geometry) not in self._required:
            self._required[block, mount, for_geometry] = self.pushed_at = None
            self._pool.require(self._current or self.proxies(), block, for_geometry)
            if mount:
                self.evaluator.probe(block, mount)

    def outputs(self) -> Outputs | None:
        """What has to be read in every tick, if anything."""
        if not self._is_planned:
            self._outputs, self._is_planned = self._plan(), True
            requests = self.requests.values()
            self._results.forget([e.slot for r in requests for e in (*r.placed, *r.attached)])
        return self._outputs

    def link(self) -> None:
        """Put its proxies in their scenes, once they are wired. If they are new, spares too."""
        self.evaluator.link()
        if self._has_new_set:
            self._has_new_set = False
            self._pool.stock(self.proxies())

    def release(self) -> None:
        """Return the set to the pool, once no group is left."""
        if self._current:
            self._pool.release(self._current)
        self.free_proxies()

    def free_proxies(self) -> None:
        """Drop the proxies, which the pool removes. They are made again when next needed."""
        self._current, self._required, self._has_new_set = None, {}, False
        self.invalidate()

    def is_unmodified(self) -> bool:
        return not self._current or self._current.is_unmodified()

    def version(self, definition: ObjectDef) -> tuple[int, float | None, int]:
        """A value that changes whenever the evaluated state of that object may have."""
        proxies = self.proxies()
        is_timed = self._dependencies.is_timed(definition.object)
        frame = self.frame if is_timed or proxies.evaluator.has_moving_mesh() else None
        return self._set_count, frame, proxies.writes(definition)

    def change_set(self) -> None:
        """Take a set that is wired as its group needs, unless it is better to rewire its own."""
        proxies = self.proxies()
        if proxies.has_destroyed_input() or proxies.evaluator.simulates:
            return
        other = self._pool.acquire_idle(proxies.groups)
        if other or len(proxies.rows) <= _MOST_TO_REMAKE:
            self._pool.release(proxies)
            self._use(other)
            self._outputs = self._plan()
            required, self._required = self._required, {}
            for requirement in required:
                self.require(*requirement)

    def _use(self, idle: ProxySet | None) -> ProxySet:
        self._current = idle or self._pool.acquire_new(list(self.requests))
        self._has_new_set = idle is None
        self._set_count += 1
        return self._current

    def _plan(self) -> Outputs | None:
        slots: dict[tuple[ObjectDef, Mount | None], list[int]] = defaultdict(list)
        for requests in self.requests.values():
            for entity in requests.placed:
                slots[entity.definition, None].append(entity.slot)
            for entity, target in requests.attached.items():
                slots[target].append(entity.slot)
        outputs = [self._output(*key, slots[key]) for key in slots]
        return Outputs(self.evaluator, self._start_tick, outputs) if outputs else None

    def _output(self, definition: ObjectDef, mount: Mount | None, slots: list[int]) -> Output:
        evaluator, obj = self.evaluator, definition.object
        probe = evaluator.probe(obj, mount) if mount else None
        proxy = evaluator.proxies[obj] if mount else evaluator.require(obj)
        row = self.proxies().row_of[definition]
        return Output(definition, proxy, probe, slots, self._dependencies.is_timed(obj), row)
