"""The constraint solver: the common constraints of all objects, solved in batches."""

import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.constraints import Stack, animated_obstacle, is_of_constraint
from ...core.arrays import Floats, Ints, grown
from ...core.constraints.constraint import Constraint, Target
from ...core.errors import InvalidValueError
from ...core.graph import Solver
from ...core.kernels.transforms import NONE, SOLVED
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.solver import DepsgraphSolver
from .constraint_batch import CUSTOM_SPACE, OWNER, ROW, TARGET, ConstraintBatch

_NEVER = -1  # As a row's `seen`: it is solved again whatever has moved.


class ConstraintSolver(EntityController, Solver):
    """Keeps a row for each constraint, and solves the stacks whose inputs have changed.

    Levels only save passes: a stack whose input moves later, as after reparenting, is solved again.
    The depsgraph solver says what any constrained entity depends on, whoever solves it.
    """

    def __init__(self, context: Context, fallback: DepsgraphSolver) -> None:
        super().__init__(context.table)
        self._context, self._graph, self._fallback = context, context.graph, fallback
        self._batch = ConstraintBatch(context.graph)
        self._rows = np.empty(0, ROW)
        self._free: list[int] = []
        self._rows_of: dict[Entity, list[int]] = {}
        self._played: dict[Entity, dict[int, Channel]] = {}  # By row: influences from a player.
        self._left_because: dict[Entity, str] = {}
        self._solved_at = _NEVER  # The graph's serial when no row was stale.
        self._animated_tick = self._players_serial = _NEVER  # When influences were last read.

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
        if self._rows_of and (read := [each.slot for each in entities if each.definition.is_read]):
            reads = np.isin(self._rows["slots"], read).any(axis=1) & (self._rows["level"] != NONE)
            for slot in np.unique(self._rows["slots"][reads, OWNER]).tolist():
                self._bind(self.table.by_slot[slot])

    def deactivate(self, entity: Entity) -> None:
        """Stop solving an entity's constraints. It stays where they last put it."""
        if rows := self._rows_of.pop(entity, None):
            self._rows["level"][rows] = self._rows["curve"][rows] = NONE
            self._free += rows
        self._played.pop(entity, None)

    def on_new_keys(self, entity: Entity, channels: list[Channel]) -> None:
        """Follow the influences that its player has, and leave any other setting to Blender."""
        stack = entity.definition.stack
        for channel in filter(is_of_constraint, channels):
            if not stack or entity not in self._rows_of:
                return
            if channel.key != "influence":
                self._leave_to_blender(entity, animated_obstacle(channel))
            elif channel in stack.influences:
                row = self._rows_of[entity][stack.influences.index(channel)]
                self._played.setdefault(entity, {})[row] = channel
                self._rows["curve"][row], self._players_serial = NONE, _NEVER

    def update(self, dt: float) -> None:
        if self._rows_of and (self._played or (self._rows["curve"] != NONE).any()):
            self._graph.request_solve()

    def _add(self, entity: Entity, stack: Stack) -> None:
        if (lacking := len(stack.constraints) - len(self._free)) > 0:
            had = len(self._rows)
            self._rows = grown(self._rows, had + max(lacking, had // 2))
            self._rows["level"][had:] = self._rows["curve"][had:] = NONE
            self._free[:0] = reversed(range(had, len(self._rows)))
        rows = self._rows_of[entity] = [self._free.pop() for _ in stack.constraints]
        animation = entity.definition.animation
        for position, constraint in enumerate(stack.constraints):
            row = self._rows[rows[position]]
            row["level"], row["position"] = stack.level, position
            row["kind"], row["numbers"] = self._batch.number_of(constraint.kind), constraint.numbers
            row["influence"], row["head_tail"] = constraint.influence, constraint.head_tail
            if animation and (channel := stack.influences[position]) in animation.keyed:
                row["curve"], row["start_tick"] = animation.keyed[channel], entity.group.start_tick
                self._animated_tick = _NEVER
        self._bind(entity)

    def _bind(self, entity: Entity) -> None:
        """Note in an entity's rows what they read."""
        stack, definitions = entity.definition.stack, self._context.converted.definitions
        assert stack
        sources = [entity.group.entities.get(definitions.get(obj)) for obj in stack.objects]  # type: ignore[arg-type]
        for index, constraint in zip(self._rows_of[entity], stack.constraints, strict=True):
            row = self._rows[index]
            row["slots"], row["shifts"], row["bones"] = entity.slot, _shift(entity), NONE
            row["seen"], row["is_target_destroyed"] = _NEVER, False
            for role, read in (
                (TARGET, constraint.target),
                (CUSTOM_SPACE, constraint.custom_space),
            ):
                if read is None:
                    continue
                if (source := sources[read.source]) and source.alive:
                    row["slots"][role], row["bones"][role] = source.slot, read.bone
                    row["shifts"][role] = _shift(source)
                elif source and source.final_state and _needs_only_world(constraint, read):
                    world, space = source.final_state[:2]
                    row["final_target"] = safe_inverse(space[None])[0] @ world
                    row["is_target_destroyed"] = True
                else:
                    self._leave_to_blender(entity, "an object that it reads has been destroyed")
                    return
        self._solved_at = _NEVER
        self._graph.request_solve()

    def _leave_to_blender(self, entity: Entity, obstacle: str) -> None:
        self.deactivate(entity)
        self._left_because[entity] = obstacle
        self._fallback.place(entity)

    def _solve(self) -> Ints | None:
        if not self._rows_of:
            return None
        self._read_influences()
        nodes, rows = self._graph.nodes, self._rows
        if self._solved_at == nodes.serial:
            return None
        changed, done = [], NONE
        with self._graph.profiler.section("animation"):
            while True:
                moved = nodes.stamp[rows["slots"]].max(axis=1) > rows["seen"]
                stale = np.flatnonzero(moved & (rows["level"] != NONE))
                if not len(later := stale[rows["level"][stale] > done]):
                    break
                done = rows["level"][later].min()
                changed.append(self._solve_stacks(later[rows["level"][later] == done]))
        if not len(stale):
            self._solved_at = nodes.serial
        slots = np.concatenate(changed) if changed else stale
        return slots if len(slots) else None

    def _solve_stacks(self, stale: Ints) -> Ints:
        """Solve the stacks that those rows are in, and return the slots that this moved."""
        graph, nodes, owners = self._graph, self._graph.nodes, self._rows["slots"][:, OWNER]
        is_due = np.zeros(len(nodes.alive), bool)
        is_due[owners[stale]] = True
        due = np.flatnonzero(is_due[owners] & (self._rows["level"] != NONE))
        with np.errstate(all="ignore"):
            slots, matrices = self._batch.solve(self._rows.take(due))
        if not (is_finite := np.isfinite(matrices)).all():
            name = graph.names[slots[np.argmin(is_finite.all(axis=(1, 2)))]]
            raise InvalidValueError(
                f'"{name}" cannot be played: a constraint gives NaN or infinity'
            )
        moves = (matrices != nodes.local[slots]).any(axis=(1, 2))
        moves |= nodes.flags[slots] & SOLVED == 0
        self._rows["seen"][due] = nodes.serial
        if moves.any():
            graph.set_solved(slots[moves], matrices[moves])
            graph.propagate()
            # An owner's own move leaves its rows current, unless what they read moved with it.
            read, own = self._rows["slots"][due], owners[due, None]
            read = np.where(read == own, nodes.parent[own], read)
            is_current = ((read == NONE) | (nodes.stamp[read] < nodes.serial)).all(axis=1)
            self._rows["seen"][due[is_current]] = nodes.serial
        return np.asarray(slots[moves])

    def _read_influences(self) -> None:
        clock, serial = self._context.clock, self._context.players.serial
        is_later, is_edited = (
            self._animated_tick != clock.animated_tick,
            self._players_serial != serial,
        )
        self._animated_tick, self._players_serial = clock.animated_tick, serial
        if is_later and len(keyed := np.flatnonzero(self._rows["curve"] != NONE)):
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

    def _set_influences(self, rows: Ints, influences: Floats) -> None:
        if len(changed := rows[self._rows["influence"][rows] != influences]):
            self._rows["influence"][rows] = influences
            self._rows["seen"][changed] = self._solved_at = _NEVER


def _shift(entity: Entity) -> Floats | float:
    return 0.0 if entity.group.offset is None else entity.group.offset[:3, 3]


def _needs_only_world(constraint: Constraint, read: Target) -> bool:
    """Whether the last world matrix of what it reads is enough, once that has been destroyed."""
    kind = constraint.kind
    reads_mode = kind.gives_world and not all(constraint.numbers[:9])  # Child Of, in part.
    is_plain = read.bone == NONE and kind.target_space != "LOCAL" and not reads_mode
    return is_plain and read != constraint.custom_space
