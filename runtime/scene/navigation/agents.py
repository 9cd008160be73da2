"""The agents of a running scene: what each is told to do, and what it tells in return."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, indices
from ...core.kernels.transforms import NONE
from ...core.maths.channels import LOCATION
from ...core.navigation import crowd, planar
from ...core.navigation.crowd import NOWHERE, TURNS
from ...core.navigation.mesh import Place
from ...core.navigation.size import AgentSize
from ..entities.table import Entity, EntityController
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from .driving import Driver
from .extents import Extent, Extents
from .footing import Footing
from .motion import Motion
from .orders import Order, forward_axis
from .rows import Rows
from .solids import Solids
from .surfaces import Surface

_MODES = {"PATH": crowd.PATH, "SEEK": crowd.SEEK, "FLEE": crowd.FLEE}
_AT_ONCE = 1e12  # In place of an acceleration or a turning speed of 0.
_BERTH = 1.2  # Of a body's radius. Bodies that touch are slow to move, and lock in doorways.
_NUDGE = 0.5  # Metres. A point that is further from the last is another target altogether.
_TOUCH = 0.03  # Metres between an agent and a target that it has reached.
_PLACE_COLUMNS = frozenset((LOCATION, LOCATION + 1))


@dataclass(eq=False, slots=True)
class AgentRecord:
    entity: Entity
    row: int  # NOWHERE once it has stopped.
    order: Order
    surface: Surface | None = None
    target: Entity | None = None
    is_after_figure: bool = False
    masked_before: frozenset[int] = frozenset()
    handle: object = None


class Agents(EntityController):
    def __init__(
        self,
        context: PhysicsContext,
        physics: LazyPhysics,
        solids: Solids,
        extents: Extents,
        on_target_lost: Callable[[Entity], None],
    ) -> None:
        super().__init__(context.table)
        self._context, self._solids = context, solids
        self._extents, self._on_target_lost = extents, on_target_lost
        self.rows = rows = Rows()
        self.records: dict[Entity, AgentRecord] = {}
        self._by_row: list[AgentRecord] = []
        self._footing, self._driver = Footing(rows), Driver(context, physics, rows)
        self._motion = Motion(context, physics, solids, rows, self._footing, self._driver)
        self._commanded: dict[AgentRecord, None] = {}  # Since the last tick.

    def command(
        self, entity: Entity, order: Order, size: AgentSize, surface: Surface | None
    ) -> AgentRecord:
        """Make it an agent, or change what it does. It still needs a target."""
        rows, own = self.rows, order.settings
        if not (record := self.records.get(entity)):
            record = self._add(entity, order)
        row, mode = record.row, _MODES[own.mode]
        if surface is not record.surface or mode != rows.mode[row]:
            self._footing.take_off(row)
            rows.wanted_mesh[row] = NOWHERE
        if record.surface:
            record.surface.agents -= 1
        if surface:
            surface.agents += 1
        before, record.order, record.surface = record.order, order, surface
        self._commanded[record] = None
        rows.mode[row], rows.top_speed[row], rows.avoids[row] = mode, own.speed, own.avoid
        rows.acceleration[row] = own.acceleration or _AT_ONCE
        rows.turn_speed[row] = own.turn_speed or _AT_ONCE
        rows.radius[row], rows.height[row], rows.step[row] = size[:3]
        if rows.is_body[row]:
            rows.radius[row] = max(size.radius, _BERTH * self._extents.of(entity).radius)
        if before is order or own.forward != before.settings.forward:
            matrix, body = self._context.graph.nodes.world[entity.slot], self._solids.body(entity)
            rows.forward[row] = forward_axis(own.forward, matrix, body)
        if before.blend and before.blend is not order.blend:
            before.blend.value = 0.0
        rows.shown_speed[row] = order.blend.value if order.blend else math.inf
        return record

    def _add(self, entity: Entity, order: Order) -> AgentRecord:
        rows, masked = self.rows, entity.masked_columns
        self.records[entity] = record = AgentRecord(entity, rows.add(), order, masked_before=masked)
        self._by_row.append(record)
        row, (x, y, z) = record.row, self._context.graph.nodes.world[entity.slot, :3, 3].tolist()
        rows.slot[row], rows.lift[row] = entity.slot, self._extents.of(entity).foot
        rows.position[row] = rows.expected[row] = complex(x, y)
        rows.feet[row], rows.is_body[row] = z - rows.lift[row], self._driver.is_body(entity)
        self._solids.count(self._solids.walkers, entity, 1)
        if not rows.is_body[row]:
            self._context.animator.exclude_columns(entity, masked | _PLACE_COLUMNS)
        return record

    def aim(self, record: AgentRecord, target: Entity | Floats) -> None:
        """Give it an object or a point to go to. It keeps its route while that is of any use."""
        rows, row, own = self.rows, record.row, record.order.settings
        entity = target if isinstance(target, Entity) else None
        extent = self._extents.of(entity) if entity else Extent()
        if entity is not record.target:
            self._drop_target(record)
            record.target, record.is_after_figure = entity, extent.is_figure
            if entity:
                self._retarget(row, complex(*self._context.graph.nodes.world[entity.slot, :2, 3]))
            if entity and extent.is_figure:
                self._solids.count(self._solids.figures, entity, 1)
        if not isinstance(target, Entity):
            x, y, z = target.tolist()
            change = math.hypot(abs(complex(x, y) - rows.target[row]), z - rows.target_z[row])
            if change > _NUDGE or not (rows.remaining[row] or rows.has_route[row]):
                self._retarget(row, complex(x, y))
            rows.target[row], rows.target_z[row] = complex(x, y), z
            rows.has_arrived[row] &= abs(complex(x, y) - rows.arrived_at[row]) < 0.05
        distance = own.distance
        if (extent.is_figure or entity in self.records) and own.mode != "FLEE":
            distance = distance or rows.radius[row] + extent.radius + _TOUCH
        rows.is_outdated[row] |= distance != rows.distance[row]
        rows.goal[row] = entity.slot if entity else NONE
        rows.target_foot[row], rows.target_reach[row] = extent.foot, extent.reach
        rows.distance[row] = distance
        rows.holds_ground[row] = extent.reach > 0 or own.mode == "FLEE"

    def _retarget(self, row: int, point: complex) -> None:
        rows = self.rows
        rows.has_arrived[row] = rows.is_cut_off[row] = rows.is_queuing[row] = False
        rows.is_outdated[row], rows.job[row], rows.last_target[row] = True, NOWHERE, point
        rows.remaining[row] = abs(point - rows.expected[row])

    def _drop_target(self, record: AgentRecord) -> None:
        if record.target and record.is_after_figure:
            self._solids.count(self._solids.figures, record.target, -1)
        record.target = None

    def stop(self, entity: Entity) -> None:
        if not (record := self.records.pop(entity, None)):
            return
        self._drop_target(record)
        self.rows.remove(record.row)
        if (last := self._by_row.pop()) is not record:
            self._by_row[record.row], last.row = last, record.row
        record.row = NOWHERE
        if record.surface:
            record.surface.agents -= 1
        if self.table.is_alive(entity):
            solids, animation = self._solids, entity.definition.animation
            # Others go round it. It may well set off again, so it stays out of the surface.
            solids.count(solids.figures, entity, int(entity not in solids.figures))
            solids.count(solids.walkers, entity, -1)
            # Keys that it has played all along would put it back where it started.
            if not animation or _PLACE_COLUMNS.isdisjoint(animation.keyed):
                self._context.animator.exclude_columns(entity, record.masked_before)
            self._driver.release(entity)
            if record.order.blend:
                record.order.blend.value = 0.0

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.stop(entity)
        lost = np.isin(self.rows.goal, [each.slot for each in entities]) if self.records else ()
        for record in [self._by_row[row] for row in np.flatnonzero(lost).tolist()]:
            self.stop(record.entity)
            self._on_target_lost(record.entity)

    def leeway(self) -> float:
        """The factor on a tick's share of other work. Bodies make every tick longer anyway."""
        return 1.0 + min(np.count_nonzero(self.rows.is_body) / 8, 4.0)

    def follows_paths(self) -> bool:
        return bool((self.rows.mode == crowd.PATH).any())

    def step(self, surfaces: list[Surface], is_building: bool, dt: float) -> None:
        """Move every agent. `is_building` says that a surface has had a share of this tick."""
        numbers = {each: self._footing.number_of(each) for each in surfaces if each.mesh}
        for record in self._commanded:
            if record.row != NOWHERE and record.surface in numbers:
                self.rows.wanted_mesh[record.row] = numbers[record.surface]
        self._commanded.clear()
        is_current = all(each.is_current for each in surfaces)
        arrivals = self._motion.step(self.leeway() * (0.5 if is_building else 1.0), is_current, dt)
        self._show_speeds()
        for record in [self._by_row[row] for row in arrivals.tolist()]:
            if record.row != NOWHERE and record.order.on_arrive and not self._context.graph.closed:
                record.order.on_arrive()

    def _show_speeds(self) -> None:
        rows = self.rows
        if not (has_blend := rows.shown_speed < math.inf).any():
            return
        speeds = np.minimum(
            np.abs(np.where(rows.is_body, rows.actual, rows.velocity)), rows.top_speed
        )
        is_due = abs(speeds - rows.shown_speed) > 0.02 * rows.top_speed * (speeds > 0)
        for row in indices(is_due & has_blend).tolist():
            if blend := self._by_row[row].order.blend:
                blend.value = rows.shown_speed[row] = speeds.item(row)

    def path(self, row: int) -> Floats:
        """(N, 3): from its feet to its end."""
        rows = self.rows
        start = planar.lifted(rows.expected[row], rows.feet[row])
        if rows.has_arrived[row] or not (rows.has_route[row] or rows.mode[row] == crowd.SEEK):
            return start[None]
        if not rows.has_route[row]:
            return np.array((start, planar.lifted(rows.target[row], rows.feet[row])))
        turns = rows.turns[row, rows.cursor[row] : TURNS]
        if turns[-1:].min(initial=0) >= 0 and rows.further[row] is not None:
            turns = np.append(turns, rows.further[row][0][1:])
        end = rows.end[row] + rows.follows[row] * (rows.target[row] - rows.planned[row])
        mesh = self._footing.grounds[rows.mesh[row]].mesh
        place = Place(int(rows.triangle[row]), start)
        return mesh.through(place, turns[turns >= 0], planar.lifted(end, rows.end_z[row]))

    def paths(self) -> list[Floats]:
        """The way ahead of each agent that has one. Looking at them changes nothing in the game."""
        return [each for each in map(self.path, range(self.rows.count)) if len(each) > 1]
