"""One evaluator, the groups that it serves, and the results that it hands back to the graph."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...blend.convert.object_def import Mount, ObjectDef, with_inputs
from ...core.arrays import Floats, Ints
from ...core.errors import InvalidValueError
from ...core.kernels.transforms import NONE
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, Group
from .evaluator import Evaluator
from .pool import EvaluatorPool
from .proxy_sync import ProxySync, driven_columns

# A batch whose wiring must change takes another evaluator, and leaves its own to the next spawn.
# With more proxies than this, making them all again costs too much, and it rewires what it has.
_MOST_TO_REMAKE = 32


@dataclass
class Requests:
    """What one group needs from Blender in every tick."""

    placed: dict[Entity, None] = field(default_factory=dict)  # Constrained, driven or in NLA.
    attached: dict[Entity, tuple[ObjectDef, Mount]] = field(default_factory=dict)


@dataclass
class _Output:
    """One result, and the slots that take it: one in each group that shares the batch."""

    definition: ObjectDef
    proxy: Any
    slots: Ints
    is_timed: bool
    probe: Any = None
    last: bytes = b""
    last_columns: bytes = b""


class EvaluationBatch:
    """Groups that share one evaluator, as unmodified instances of a collection can."""

    def __init__(self, context: Context, pool: EvaluatorPool, start_tick: int) -> None:
        self._context, self._converted, self._graph = context, context.converted, context.graph
        self._pool, self._start_tick = pool, start_tick
        self.requests: dict[Group, Requests] = {}
        self._groups: list[Group] | None = None
        self._current: ProxySync | None = None
        self._sync_count = 0
        self._required: dict[tuple[Any, Mount | None], None] = {}
        self._outputs: list[_Output] | None = None
        self._read_at: tuple[float, int] | None = None
        self._inputs: dict[ObjectDef, list[int]] = {}

    @property
    def evaluator(self) -> Evaluator:
        return (self._current or self._sync()).evaluator

    @property
    def frame(self) -> float:
        return self._context.clock.frame(self._start_tick)

    def invalidate(self) -> None:
        """Call this after editing `requests`."""
        self._groups = self._outputs = None

    def require(self, block: Any, mount: Mount | None) -> None:
        """Have a data-block, and that attachment point on it, evaluated from now on."""
        self._required[block, mount] = None
        self.evaluator.require(block)
        if mount:
            self.evaluator.probe(block, mount)

    def release(self) -> None:
        """Return the evaluator to the pool, once no group is left."""
        if self._current:
            self._pool.release(self._current)
        self.free_proxies()

    def free_proxies(self) -> None:
        """Drop the proxies, which the pool removes. They are made again when next needed."""
        self._current, self._required = None, {}
        self.invalidate()

    def diverged(self) -> list[Group]:
        self._plan()
        return self._sync().diverged() if len(self.requests) > 1 and self._current else []

    def push(self) -> None:
        """Write the game's state to the proxies. Groups that have diverged must have left."""
        rewires = self._context.main in self.requests  # No other group could reuse its evaluator.
        if len(self.requests) == 1 and not self._sync().push(rewires):
            self._swap_sync()
            self._sync().push(rewires=True)

    def is_unmodified(self) -> bool:
        return not self._current or self._current.is_unmodified()

    def version(self, definition: ObjectDef) -> tuple[int, float | None, int]:
        """A value that changes whenever the evaluated state of that object may have."""
        sync = self._sync()
        if definition not in self._inputs:
            self._inputs[definition] = [sync.rows[each] for each in with_inputs([definition])]
        is_timed = self._is_timed(definition.object)
        writes = int(sync.writes[self._inputs[definition]].sum())
        return self._sync_count, self.frame if is_timed else None, writes

    def solve(self) -> list[Ints]:
        if not self._plan():
            return []
        self.push()
        self.evaluator.evaluate(self.frame)
        outputs = self._plan()
        before, self._read_at = self._read_at, (self.frame, int(self._sync().writes.sum()))
        if before == self._read_at:
            return []
        if before and before[1] == self._read_at[1] and not self.evaluator.has_moving_mesh():
            outputs = [output for output in outputs if output.is_timed]
        depsgraph = self.evaluator.depsgraph
        changed = self._move_attached([each for each in outputs if each.probe], depsgraph)
        placed = [each for each in outputs if not each.probe]
        animated = [each for each in placed if each.definition.animation]
        constrained = [each for each in placed if each.definition.is_constrained]
        changed += [each.slots for each in animated if self._set_columns(each)]
        return changed + self._set_solved(constrained, depsgraph)

    def _is_timed(self, obj: Any) -> bool:
        return self._converted.dependencies.is_timed(obj) or self.evaluator.has_moving_mesh()

    def _sync(self) -> ProxySync:
        if self._groups is None:
            self._groups = list(self.requests)
        groups, pool = self._groups, self._pool
        sync = self._current or self._use(pool.acquire_idle(groups) or pool.acquire_new(groups))
        sync.serve(groups)
        return sync

    def _use(self, sync: ProxySync) -> ProxySync:
        self._current, self._inputs = sync, {}
        self._sync_count += 1
        return sync

    def _swap_sync(self) -> None:
        sync, groups = self._sync(), list(self.requests)
        if sync.has_destroyed_input() or sync.evaluator.simulates:
            return
        other = self._pool.acquire_idle(groups)
        if other or len(sync.rows) <= _MOST_TO_REMAKE:
            before = self._plan()
            self._pool.release(sync)
            self._use(other or self._pool.acquire_new(groups))
            self.invalidate()
            for old, new in zip(before, self._plan(), strict=True):
                new.last, new.last_columns = old.last, old.last_columns
            for block, mount in self._required:
                self.require(block, mount)

    def _plan(self) -> list[_Output]:
        if self._outputs is None:
            slots: dict[tuple[ObjectDef, Mount | None], list[int]] = defaultdict(list)
            for requests in self.requests.values():
                for entity in requests.placed:
                    slots[entity.definition, None].append(entity.slot)
                for entity, target in requests.attached.items():
                    slots[target].append(entity.slot)
            self._outputs = [self._output(*key, np.array(slots[key])) for key in slots]
            self._read_at = None
        return self._outputs

    def _output(self, definition: ObjectDef, mount: Mount | None, slots: Ints) -> _Output:
        evaluator, obj = self.evaluator, definition.object
        probe = evaluator.probe(obj, mount) if mount else None
        proxy = evaluator.proxies[obj] if mount else evaluator.require(obj)
        return _Output(definition, proxy, slots, self._converted.dependencies.is_timed(obj), probe)

    def _move_attached(self, outputs: list[_Output], depsgraph: Any) -> list[Ints]:
        if not outputs:
            return []
        parents = {each.definition: each.proxy for each in outputs}
        worlds = _world_matrices(list(parents.values()), list(parents), depsgraph)
        inverses = dict(zip(parents, safe_inverse(worlds), strict=True))
        definitions = [each.definition for each in outputs]
        probes = _world_matrices([each.probe for each in outputs], definitions, depsgraph)
        if changed := _changed(outputs, np.array([inverses[d] for d in definitions]) @ probes):
            self._graph.move_anchors(*changed)
        return [changed[0]] if changed else []

    def _set_solved(self, outputs: list[_Output], depsgraph: Any) -> list[Ints]:
        proxies, definitions = [o.proxy for o in outputs], [o.definition for o in outputs]
        if not (changed := _changed(outputs, _world_matrices(proxies, definitions, depsgraph))):
            return []
        slots, matrices = changed
        if (offset := next(iter(self.requests)).offset) is not None:
            inside = self._graph.nodes.space[slots] != NONE
            matrices[inside] = offset @ matrices[inside]
        self._graph.set_solved(slots, matrices)
        return [slots]

    def _set_columns(self, output: _Output) -> bool:
        definition, slots = output.definition, output.slots
        columns = definition.animation.blender_columns if definition.animation else []
        if self._context.table.has_player[slots[0]]:  # Its player supplies what is not driven.
            columns = driven_columns(definition.animation)
        if not columns:
            return False
        values = self.evaluator.read(definition.object, columns)
        _require_finite(values, definition)
        if output.last_columns == (state := values.tobytes()):
            return False
        output.last_columns = state
        self._graph.nodes.channels[slots[:, None], columns] = values
        self._graph.schedule(slots)
        return True


def _changed(outputs: list[_Output], matrices: Floats) -> tuple[Ints, Floats] | None:
    """The slots whose matrix is not what was last read, and a matrix for each."""
    rows = []
    for row, output in enumerate(outputs):
        if output.last != (state := matrices[row].tobytes()):
            output.last = state
            rows.append(row)
    if not rows:
        return None
    slots = [outputs[row].slots for row in rows]
    return np.concatenate(slots), np.repeat(matrices[rows], list(map(len, slots)), axis=0)


def _world_matrices(objects: list[Any], definitions: list[ObjectDef], depsgraph: Any) -> Floats:
    # mathutils is slow to iterate, and a tuple of each row is the quickest way out of it.
    rows = [row[:] for obj in objects for row in obj.evaluated_get(depsgraph).matrix_world]
    worlds = np.array(rows, np.float64).reshape(-1, 4, 4)
    if not np.isfinite(worlds).all():
        for world, definition in zip(worlds, definitions, strict=True):
            _require_finite(world, definition)
    return worlds


def _require_finite(values: Floats, definition: ObjectDef) -> None:
    if not np.isfinite(values).all():
        cause = "a driver, constraint or pose gives NaN or infinity"
        raise InvalidValueError(f'"{definition.name}" cannot be played: {cause}')
