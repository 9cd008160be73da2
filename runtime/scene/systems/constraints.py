"""The constraint solver: the common constraints of all objects, solved in batches."""

import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.constraints import Entry, Stack, animated_obstacle, is_of_constraint
from ...core.arrays import Floats, Ints, grown
from ...core.constraints.constraint import Kind
from ...core.errors import InvalidValueError
from ...core.graph import Solver
from ...core.kernels.transforms import NONE, SOLVED
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.solver import DepsgraphSolver
from .constraint_batch import OWNER, ROW, ConstraintBatch, Plan
from .constraint_sources import PoseReader, Sources, find_source, source_record

# As what a row has seen: it is solved again whatever has moved, or it is free and never is.
_NEVER, _ALL = -1, np.iinfo(np.int64).max
# Rounding alone must not keep a cycle through a bone from settling.
_NO_MOVE = 1e-11


class ConstraintSolver(EntityController, Solver):
    """Keeps a row for each constraint, and solves the stacks whose inputs have changed.

    Levels only save passes: a stack whose input moves later, as after reparenting, is solved again.
    The depsgraph solver says what any constrained entity depends on, whoever solves it.
    """

    def __init__(self, context: Context, fallback: DepsgraphSolver, poses: PoseReader) -> None:
        super().__init__(context.table)
        self._context, self._graph = context, context.graph
        self._fallback, self._poses = fallback, poses
        self._rows = np.empty(0, ROW)
        self._seen: Ints = np.empty(0, np.int64)  # By row: the graph's serial when it was solved.
        self._free: list[int] = []
        self._rows_of: dict[Entity, list[int]] = {}
        self._entities: dict[int, list[Entity]] = {}  # By row and role.
        self._kinds: dict[Kind, int] = {}
        self._played: dict[Entity, dict[int, Channel]] = {}  # By row: influences from a player.
        self._left_because: dict[Entity, str] = {}
        self._solved_at = _NEVER  # The graph's serial when no row was stale.
        self._animated_tick = self._players_serial = _NEVER  # When influences were last read.
        self._plan: Plan | None = None

    def obstacles(self, entity: Entity) -> list[str]:
        """Why Blender solves its constraints. Empty if it has none, or if they are solved here."""
        stack, later = entity.definition.stack, self._left_because.get(entity)
        return [later] if later else list(stack.obstacles if stack else ())

    def enter(self, entities: list[Entity]) -> None:
        for entity in entities:
            stack = entity.definition.stack
            if stack and not (stack.obstacles or entity.group.is_on_mesh):
                self._add(entity, stack)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.deactivate(entity)
            self._left_because.pop(entity, None)
        if self._entities and (read := [each.slot for each in entities if each.definition.is_read]):
            reads = np.isin(self._rows["sources"]["slot"], read).any(axis=1)
            self._seen[reads & (self._seen != _ALL)] = self._solved_at = _NEVER
            self._plan = None

    def deactivate(self, entity: Entity) -> None:
        """Stop solving an entity's constraints. It stays where they last put it."""
        if rows := self._rows_of.pop(entity, None):
            self._seen[rows], self._plan = _ALL, None
            self._free += rows
            for row in rows:
                del self._entities[row]
        self._played.pop(entity, None)

    def on_new_keys(self, entity: Entity, channels: list[Channel]) -> None:
        """Follow the influences that its player has, and leave any other setting to Blender."""
        stack = entity.definition.stack
        for channel in filter(is_of_constraint, channels):
            if not stack or entity not in self._rows_of:
                return
            if channel.key != "influence":
                self.deactivate(entity)
                self._left_because[entity] = animated_obstacle(channel)
                self._fallback.place(entity)
                return
            for row, entry in zip(self._rows_of[entity], stack.entries, strict=True):
                if entry.influence == channel:
                    self._played.setdefault(entity, {})[row] = channel
                    self._rows["curve"][row], self._players_serial, self._plan = NONE, _NEVER, None

    def update(self, dt: float) -> None:
        if self._entities and (self._played or self._planned().is_timed):
            self._graph.request_solve()

    def _add(self, entity: Entity, stack: Stack) -> None:
        if (lacking := len(stack.entries) - len(self._free)) > 0:
            had = len(self._rows)
            self._rows = grown(self._rows, had + max(lacking, had // 2))
            self._seen = grown(self._seen, len(self._rows), _ALL)
            self._free[:0] = reversed(range(had, len(self._rows)))
        rows = self._rows_of[entity] = [self._free.pop() for _ in stack.entries]
        for position, (row, entry) in enumerate(zip(rows, stack.entries, strict=True)):
            self._fill(row, entity, entry)
            self._rows["level"][row], self._rows["position"][row] = stack.level, position
        self._seen[rows] = self._solved_at = _NEVER
        self._plan = None
        self._graph.request_solve()

    def _fill(self, index: int, owner: Entity, entry: Entry) -> None:
        row, constraint, animation = self._rows[index], entry.constraint, owner.definition.animation
        self._entities[index] = []
        for role, target in enumerate((None, entry.target, entry.custom_space)):
            source = find_source(self._context, owner, target.object) if target else owner
            row["sources"][role] = source_record(owner, source, target.bone if target else None)
            self._entities[index].append(source)
        row["kind"] = self._kinds.setdefault(constraint.kind, len(self._kinds))
        row["numbers"], row["head_tail"], row["target_mode"] = constraint[1:]
        row["influence"], row["start_tick"] = entry.authored_influence, owner.group.start_tick
        row["curve"] = animation.keyed.get(entry.influence, NONE) if animation else NONE
        if row["curve"] != NONE:
            self._animated_tick = _NEVER

    def _sources(self, rows: Ints, role: int) -> Sources:
        records = self._rows["sources"][:, role].take(rows)
        return Sources(self._graph, self._poses, records, lambda at: self._entities[rows[at]][role])

    def _planned(self) -> Plan:
        structure = self._graph.nodes.structure
        if self._plan is None or self._plan.structure is not structure:
            self._plan = Plan(structure, self._rows, self._seen != _ALL, self._sources)
        return self._plan

    def _solve(self) -> Ints | None:
        if not self._entities:
            return None
        nodes, is_animated = self._graph.nodes, self._read_influences()
        if self._solved_at == nodes.serial and not is_animated:
            return None
        changed, done = [], NONE
        with self._graph.profiler.section("animation"):
            while len(stale := self._stale()):
                levels = self._rows["level"][stale]
                if not len(later := levels[levels > done]):
                    break
                done = later.min()
                changed.append(self._solve_stacks(stale[levels == done], done))
            else:
                self._solved_at = nodes.serial
        return slots if changed and len(slots := np.concatenate(changed)) else None

    def _stale(self) -> Ints:
        """The rows whose owner or inputs have changed since they were solved."""
        plan = self._planned()
        for role, (rows, sources) in plan.bones.items():
            versions = sources.versions()
            self._seen[rows[versions != self._rows["versions"][rows, role]]] = _NEVER
            self._rows["versions"][rows, role] = versions
        return np.flatnonzero(self._graph.nodes.stamp[plan.slots].max(axis=0) > self._seen)

    def _solve_stacks(self, stale: Ints, level: int) -> Ints:
        """Solve the stacks that those rows are in, and return the slots that this moved."""
        graph, nodes, batch = self._graph, self._graph.nodes, self._batch(stale, level)
        with np.errstate(all="ignore"):
            slots, matrices = batch.slots, batch.solve()
        if not np.isfinite(matrices).all():
            name = graph.names[slots[np.isfinite(matrices).all(axis=(1, 2)).argmin()]]
            raise InvalidValueError(
                f'"{name}" cannot be played: a constraint gives NaN or infinity'
            )
        moves = (np.abs(matrices - nodes.local[slots]) > _NO_MOVE).reshape(-1, 16).any(axis=1)
        moves |= nodes.flags[slots] & SOLVED == 0
        self._seen[batch.rows] = nodes.serial
        if not moves.all():
            slots, matrices = slots[moves], matrices[moves]
        if len(slots):
            graph.set_solved(slots, matrices)
            graph.propagate()
            if batch.note_own_move():
                self._seen[batch.rows] = nodes.serial
        return slots

    def _batch(self, stale: Ints, level: int) -> ConstraintBatch:
        nodes, plan = self._graph.nodes, self._planned()
        key, batch = plan.batches.get(level, (None, None))
        if batch is None or key != stale.tobytes():
            is_due = np.zeros(len(nodes.alive), bool)
            is_due[plan.slots[OWNER, stale]] = True
            rows = np.flatnonzero(is_due[plan.slots[OWNER]] & (self._seen != _ALL))
            batch = ConstraintBatch(nodes, self._rows, rows, list(self._kinds), self._sources)
            plan.batches[level] = stale.tobytes(), batch
        return batch

    def _read_influences(self) -> bool:
        """Bring the influences up to date. Returns whether any animation may have moved on."""
        clock, serial = self._context.clock, self._context.players.serial
        is_later = self._animated_tick != clock.animated_tick
        is_edited = self._players_serial != serial
        self._animated_tick, self._players_serial = clock.animated_tick, serial
        if is_later and len(keyed := self._planned().keyed):
            starts, places = np.unique(self._rows["start_tick"][keyed], return_inverse=True)
            frames = np.array([clock.frame(each) for each in starts.tolist()]) * clock.remap
            curves = self._rows["curve"][keyed]
            self._set_influences(keyed, self._context.curve_table.evaluate(curves, frames[places]))
        if self._played and (is_later or is_edited):
            values = {
                row: player.value(channel)
                for entity, channels in self._played.items()
                for row, channel in channels.items()
                if (player := entity.player) and (is_edited or channel in player.played)
            }
            self._set_influences(np.array(list(values), np.intp), np.array(list(values.values())))
        return is_later or is_edited

    def _set_influences(self, rows: Ints, influences: Floats) -> None:
        if len(changed := rows[self._rows["influence"][rows] != influences]):
            self._rows["influence"][rows] = influences
            self._seen[changed] = self._solved_at = _NEVER
