"""Reading what Blender has evaluated back into the graph, a scene at a time."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Bools, Floats, Ints, grown
from ...core.errors import InvalidValueError
from ...core.kernels.transforms import NONE
from ...core.maths.channels import CHANNEL_COUNT, CHANNELS
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from .evaluator import Evaluator
from .proxy_sync import ProxySync
from .proxy_table import driven_columns
from .scenes import ScenePair


class Output(NamedTuple):
    """One result, and the slots that take it: one in each group that shares the proxy."""

    definition: ObjectDef
    proxy: Any
    probe: Any  # If the result is an attachment point.
    slots: list[int]
    is_timed: bool
    row: int  # In the proxy table.


class Outputs:
    """The results of one evaluator. A change makes a new one, so they compare by identity."""

    def __init__(self, evaluator: Evaluator, start_tick: int, outputs: list[Output]) -> None:
        self.evaluator, self.start_tick = evaluator, start_tick
        self.attached = [each for each in outputs if each.probe]
        placed = [each for each in outputs if not each.probe]
        self.constrained = [each for each in placed if each.definition.is_constrained]
        self.animated = [
            each
            for each in placed
            if each.definition.animation and each.definition.animation.blender_columns
        ]


class _Column:
    """Outputs of one sort, from any number of evaluators."""

    def __init__(self, outputs: list[Output]) -> None:
        self.outputs = outputs
        self.slots: Ints = np.array([slot for each in outputs for slot in each.slots], np.intp)
        self.which: Ints = np.repeat(np.arange(len(outputs)), [len(each.slots) for each in outputs])


class _Plan:
    """What to read from one scene: everything, or only what the frame can change."""

    def __init__(self, sources: list[Outputs], only_timed: bool) -> None:
        self.attached, self.animated, self.constrained = (
            _Column([o for s in sources for o in getattr(s, sort) if o.is_timed or not only_timed])
            for sort in ("attached", "animated", "constrained")
        )
        self.parents = {each.proxy: each for each in self.attached.outputs}
        places = {proxy: place for place, proxy in enumerate(self.parents)}
        self.parent_places = [places[each.proxy] for each in self.attached.outputs]
        self.rows = np.array([each.row for each in self.constrained.outputs], np.intp)
        self.first_slots = np.array([each.slots[0] for each in self.constrained.outputs], np.intp)
        kinds = {each.definition: 0 for each in self.animated.outputs}
        kinds = {definition: index for index, definition in enumerate(kinds)}
        masks = np.zeros((2, len(kinds), CHANNEL_COUNT), bool)
        for definition, index in kinds.items():
            masks[
                0, index, definition.animation.blender_columns if definition.animation else []
            ] = 1
            masks[1, index, driven_columns(definition.animation)] = True
        # The columns to read, without a player and with one, which supplies what is not driven.
        self.masks: Bools = masks[:, [kinds[each.definition] for each in self.animated.outputs]]


class _Reading:
    """The sources in one scene, and the frame and the edits at which they were last read."""

    def __init__(self, sources: list[Outputs]) -> None:
        self.sources = sources
        self.read_at: tuple[float, int] | None = None
        self._plans: dict[bool, _Plan] = {}

    def plan(self, only_timed: bool) -> _Plan:
        if only_timed not in self._plans:
            self._plans[only_timed] = _Plan(self.sources, only_timed)
        return self._plans[only_timed]


class Results:
    """Evaluates scenes, and gives the graph those results that have changed."""

    def __init__(self, context: Context, sync: ProxySync) -> None:
        self._context, self._graph, self._sync = context, context.graph, sync
        self._readings: dict[ScenePair, _Reading] = {}
        # What each slot was last given.
        self._anchors, self._solved = np.empty((0, 4, 4)), np.empty((0, 4, 4))
        self._columns = np.empty((0, CHANNEL_COUNT))

    def forget(self, slots: list[int]) -> None:
        """Have those slots take their next results, changed or not."""
        if len(self._solved) < (capacity := len(self._graph.nodes.alive)):
            self._anchors = grown(self._anchors, capacity, np.nan)
            self._solved = grown(self._solved, capacity, np.nan)
            self._columns = grown(self._columns, capacity, np.nan)
        self._anchors[slots] = self._solved[slots] = self._columns[slots] = np.nan

    def plan(self, everything: list[Outputs]) -> None:
        """Read those from now on. Call this again when any has moved to another scene."""
        by_scene = defaultdict(list)
        for outputs in everything:
            by_scene[outputs.evaluator.link()].append(outputs)
        before, self._readings = self._readings, {}
        for scenes, sources in by_scene.items():
            is_known = scenes in before and before[scenes].sources == sources
            self._readings[scenes] = before[scenes] if is_known else _Reading(sources)

    def read(self) -> list[Ints]:
        """Returns the slots that were changed."""
        changed = (slots for each in self._readings.items() for slots in self._read(*each))
        return [slots for slots in changed if len(slots)]

    def _read(self, scenes: ScenePair, reading: _Reading) -> list[Ints]:
        first = reading.sources[0]
        depsgraph = first.evaluator.evaluate(self._context.clock.frame(first.start_tick))
        before, now = reading.read_at, scenes.evaluated[False]
        if before == now:
            return []
        is_unedited = before is not None and before[1] == now[1]
        plan = reading.plan(is_unedited and not first.evaluator.has_moving_mesh())
        readers = (
            (plan.attached, self._move_attached),
            (plan.animated, self._set_columns),
            (plan.constrained, self._set_solved),
        )
        changed = [read(plan, depsgraph) for column, read in readers if column.outputs]
        reading.read_at = now
        return changed

    def _move_attached(self, plan: _Plan, depsgraph: Any) -> Ints:
        outputs = plan.attached.outputs
        parents = _world_matrices(list(plan.parents), list(plan.parents.values()), depsgraph)
        probes = _world_matrices([each.probe for each in outputs], outputs, depsgraph)
        anchors = safe_inverse(parents)[plan.parent_places] @ probes
        slots, which = _changed(plan.attached, anchors, self._anchors)
        if len(slots):
            self._graph.move_anchors(slots, anchors[which])
        return slots

    def _set_solved(self, plan: _Plan, depsgraph: Any) -> Ints:
        outputs = plan.constrained.outputs
        worlds = _world_matrices([each.proxy for each in outputs], outputs, depsgraph)
        nodes = self._graph.nodes
        if len(inside := np.flatnonzero(nodes.space[plan.first_slots] != NONE)):
            table, rows = self._sync.table, plan.rows[inside]
            to_instancer = table.offset[rows]
            if (in_world := table.is_in_world(rows)).any():
                instancers = nodes.space[plan.first_slots[inside[in_world]]]
                to_instancer[in_world] = safe_inverse(nodes.world[instancers])
            worlds[inside] = to_instancer @ worlds[inside]
        slots, which = _changed(plan.constrained, worlds, self._solved)
        if len(slots):
            self._graph.set_solved(slots, worlds[which])
        return slots

    def _set_columns(self, plan: _Plan, depsgraph: Any) -> Ints:
        column = plan.animated
        evaluated = [each.proxy.evaluated_get(depsgraph) for each in column.outputs]
        values, used = np.zeros((len(evaluated), CHANNEL_COUNT)), plan.masks[0].any(axis=0)
        for name, columns in CHANNELS.items():
            if used[columns].any():
                values[:, columns] = [getattr(each, name)[:] for each in evaluated]
        has_player = self._context.table.has_player[column.slots]
        masks = plan.masks[has_player.astype(np.intp), column.which]
        values = np.where(masks, values[column.which], 0.0)
        _require_finite(values, [column.outputs[each] for each in column.which.tolist()])
        is_changed = ((values != self._columns[column.slots]) & masks).any(axis=1)
        slots: Ints = column.slots[is_changed]
        channels = self._graph.nodes.channels
        if len(slots):
            self._columns[slots] = values[is_changed]
            channels[slots] = np.where(masks[is_changed], values[is_changed], channels[slots])
            self._graph.schedule(slots)
        return slots


def _changed(column: _Column, matrices: Floats, last: Floats) -> tuple[Ints, Ints]:
    """The slots whose matrix is not their `last`, which is updated, and the output of each."""
    is_changed = (matrices[column.which] != last[column.slots]).any(axis=(1, 2))
    slots, which = column.slots[is_changed], column.which[is_changed]
    last[slots] = matrices[which]
    return slots, which


def _world_matrices(objects: list[Any], outputs: list[Output], depsgraph: Any) -> Floats:
    # mathutils is slow to iterate, and a tuple of each row is the quickest way out of it.
    rows = [row[:] for obj in objects for row in obj.evaluated_get(depsgraph).matrix_world]
    worlds = np.array(rows, np.float64).reshape(-1, 4, 4)
    _require_finite(worlds, outputs)
    return worlds


def _require_finite(values: Floats, outputs: list[Output]) -> None:
    if not (is_finite := np.isfinite(values)).all():
        name = outputs[np.nonzero(~is_finite)[0][0]].definition.name
        cause = "a driver, constraint or pose gives NaN or infinity"
        raise InvalidValueError(f'"{name}" cannot be played: {cause}')
