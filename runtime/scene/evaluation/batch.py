"""One evaluator, the groups that it serves, and the results that it hands back to the graph."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...blend.convert.blueprint import with_inputs
from ...blend.convert.object_def import Mount, ObjectDef
from ...core.arrays import Floats, Ints
from ...core.errors import InvalidValueError
from ...core.kernels.transforms import NONE
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, Group
from .evaluator import Evaluator
from .pool import EvaluatorPool
from .proxy_sync import ProxySync, driven_columns

# A cast whose wiring must change takes another feed, and leaves its own to the next spawn. With
# more proxies than this, making them all again costs too much, and it rewires what it has.
_MOST_TO_REMAKE = 32


@dataclass
class Wants:
    """What one group needs from Blender in every tick."""

    placed: dict[Entity, None] = field(default_factory=dict)  # Constrained, driven or in NLA.
    riders: dict[Entity, tuple[ObjectDef, Mount]] = field(default_factory=dict)


@dataclass
class _Reading:
    """One result, and the slots that take it: one in each instance that shares the cast."""

    definition: ObjectDef
    copy: Any
    slots: Ints
    is_timed: bool
    probe: Any = None
    last: bytes = b""
    last_columns: bytes = b""


class EvaluationBatch:
    """Untouched instances of a collection play alike, so any number of them share one cast."""

    def __init__(self, context: Context, pool: EvaluatorPool, start_tick: int) -> None:
        self._context, self._converted, self._graph = context, context.converted, context.graph
        self._pool, self._start_tick = pool, start_tick
        self.wants: dict[Group, Wants] = {}
        self._groups: list[Group] | None = None
        self._held: ProxySync | None = None
        self._syncs_held = 0
        self._required: dict[tuple[Any, Mount | None], None] = {}
        self._readings: list[_Reading] | None = None
        self._read_at: tuple[float, int] | None = None
        self._inputs: dict[ObjectDef, list[int]] = {}

    @property
    def evaluator(self) -> Evaluator:
        return (self._held or self._sync()).evaluator

    @property
    def frame(self) -> float:
        return self._context.clock.frame(self._start_tick)

    def changed(self) -> None:
        """Say that `wants` was edited."""
        self._groups = self._readings = None

    def require(self, block: Any, mount: Mount | None) -> None:
        """Have a data-block, and that place on it, evaluated from now on."""
        self._required[block, mount] = None
        self.evaluator.require(block)
        if mount:
            self.evaluator.probe(block, mount)

    def release(self) -> None:
        """For when no group is left."""
        if self._held:
            self._pool.give_back(self._held)
        self.free_proxies()

    def free_proxies(self) -> None:
        """Let go of the proxies, which the pool removes. They are made again when next needed."""
        self._held, self._required = None, {}
        self.changed()

    def diverged(self) -> list[Group]:
        self._plan()
        return self._sync().diverged() if len(self.wants) > 1 and self._held else []

    def push(self) -> None:
        """Write the game's state to the proxies. Groups that have diverged must have left."""
        # No other group is like the scene's own, so nothing is gained by sparing its feed.
        if len(self.wants) == 1 and not self._sync().push(rewires=self._context.main in self.wants):
            self._trade_sync()
            self._sync().push(rewires=True)

    def is_as_authored(self) -> bool:
        return not self._held or self._held.is_as_authored()

    def version(self, definition: ObjectDef) -> Any:
        """Changes whenever the evaluated state of `source` may have."""
        sync = self._sync()
        if definition not in self._inputs:
            self._inputs[definition] = [sync.rows[each] for each in with_inputs([definition])]
        is_timed = self._is_timed(definition.object)
        writes = int(sync.writes[self._inputs[definition]].sum())
        return self._syncs_held, self.frame if is_timed else None, writes

    def solve(self) -> list[Ints]:
        if not self._plan():
            return []
        self.push()
        self.evaluator.evaluate(self.frame)
        readings = self._plan()
        before, self._read_at = self._read_at, (self.frame, int(self._sync().writes.sum()))
        if before == self._read_at:
            return []
        if before and before[1] == self._read_at[1] and not self.evaluator.has_moving_mesh():
            readings = [reading for reading in readings if reading.is_timed]
        depsgraph = self.evaluator.depsgraph
        changed = self._move_riders([each for each in readings if each.probe], depsgraph)
        placed = [each for each in readings if not each.probe]
        animated = [each for each in placed if each.definition.animation]
        constrained = [each for each in placed if each.definition.is_constrained]
        changed += [each.slots for each in animated if self._set_columns(each)]
        return changed + self._pin(constrained, depsgraph)

    def _is_timed(self, obj: Any) -> bool:
        return self._converted.dependencies.is_timed(obj) or self.evaluator.has_moving_mesh()

    def _sync(self) -> ProxySync:
        if self._groups is None:
            self._groups = list(self.wants)
        groups = self._groups
        sync = self._held or self._hold(self._pool.acquire_idle(groups) or self._pool.new(groups))
        sync.serve(groups)
        return sync

    def _hold(self, sync: ProxySync) -> ProxySync:
        self._held, self._inputs = sync, {}
        self._syncs_held += 1
        return sync

    def _trade_sync(self) -> None:
        sync, groups = self._sync(), list(self.wants)
        if sync.keeps_remains() or sync.evaluator.simulates:
            return
        other = self._pool.acquire_idle(groups)
        if other or len(sync.rows) <= _MOST_TO_REMAKE:
            before = self._plan()
            self._pool.give_back(sync)
            self._hold(other or self._pool.new(groups))
            self.changed()
            for old, new in zip(before, self._plan(), strict=True):
                new.last, new.last_columns = old.last, old.last_columns
            for block, mount in self._required:
                self.require(block, mount)

    def _plan(self) -> list[_Reading]:
        if self._readings is None:
            slots: dict[tuple[ObjectDef, Mount | None], list[int]] = defaultdict(list)
            for wants in self.wants.values():
                for entity in wants.placed:
                    slots[entity.definition, None].append(entity.slot)
                for entity, place in wants.riders.items():
                    slots[place].append(entity.slot)
            self._readings = [self._reading(*key, np.array(slots[key])) for key in slots]
            self._read_at = None
        return self._readings

    def _reading(self, definition: ObjectDef, mount: Mount | None, slots: Ints) -> _Reading:
        evaluator, obj = self.evaluator, definition.object
        probe = evaluator.probe(obj, mount) if mount else None
        copy = evaluator.proxies[obj] if mount else evaluator.require(obj)
        return _Reading(definition, copy, slots, self._converted.dependencies.is_timed(obj), probe)

    def _move_riders(self, readings: list[_Reading], depsgraph: Any) -> list[Ints]:
        if not readings:
            return []
        parents = {each.definition: each.copy for each in readings}
        worlds = _world_matrices(list(parents.values()), list(parents), depsgraph)
        inverses = dict(zip(parents, safe_inverse(worlds), strict=True))
        definitions = [each.definition for each in readings]
        anchors = np.array([inverses[definition] for definition in definitions])
        anchors = anchors @ _world_matrices(
            [each.probe for each in readings], definitions, depsgraph
        )
        if changed := _changed(readings, anchors):
            self._graph.move_anchors(*changed)
        return [changed[0]] if changed else []

    def _pin(self, readings: list[_Reading], depsgraph: Any) -> list[Ints]:
        copies, definitions = (
            [each.copy for each in readings],
            [each.definition for each in readings],
        )
        if not (changed := _changed(readings, _world_matrices(copies, definitions, depsgraph))):
            return []
        slots, matrices = changed
        if (offset := next(iter(self.wants)).offset) is not None:
            inside = self._graph.nodes.space[slots] != NONE
            matrices[inside] = offset @ matrices[inside]
        self._graph.set_solved(slots, matrices)
        return [slots]

    def _set_columns(self, reading: _Reading) -> bool:
        definition, slots = reading.definition, reading.slots
        columns = definition.animation.blender_columns if definition.animation else []
        if self._context.table.has_player[slots[0]]:  # Its player supplies what is not driven.
            columns = driven_columns(definition.animation)
        if not columns:
            return False
        values, channels = (
            self.evaluator.read(definition.object, columns),
            self._graph.nodes.channels,
        )
        _require_finite(values, definition)
        if reading.last_columns == (state := values.tobytes()):
            return False
        reading.last_columns = state
        channels[slots[:, None], columns] = values
        self._graph.schedule(slots)
        return True


def _changed(readings: list[_Reading], matrices: Floats) -> tuple[Ints, Floats] | None:
    """The slots whose matrix is not what was last read, and a matrix for each."""
    rows = []
    for row, reading in enumerate(readings):
        if reading.last != (state := matrices[row].tobytes()):
            reading.last = state
            rows.append(row)
    if not rows:
        return None
    slots = [readings[row].slots for row in rows]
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
        raise InvalidValueError(
            f'"{definition.name}" cannot be played: '
            "a driver, constraint or pose gives NaN or infinity"
        )
