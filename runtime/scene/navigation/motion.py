"""A tick of all the agents, in one batch: from where they are to where they go."""

import math

import numpy as np

from ...core.arrays import Floats, Ints, indices
from ...core.kernels.transforms import NONE
from ...core.navigation import avoidance, crowd, planar, routes, steering
from ...core.navigation.planar import Points
from ...core.navigation.routing import Router
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from .driving import Driver
from .footing import Footing
from .obstacles import Obstacles
from .rows import Rows
from .solids import Solids

_NEIGHBOUR_SECONDS = 0.08  # How often it is worked out who is near whom.


class Motion:
    def __init__(
        self,
        context: PhysicsContext,
        physics: LazyPhysics,
        solids: Solids,
        rows: Rows,
        footing: Footing,
        driver: Driver,
    ) -> None:
        self._context, self._physics, self._solids = context, physics, solids
        self._rows, self._footing, self._driver = rows, footing, driver
        self._router = Router(rows, footing.grounds)
        self._obstacles = Obstacles(context.graph, solids, rows)
        self._neighbours = avoidance.find_neighbours(rows, 0.0)
        self._in_way: tuple[Ints, ...] = ()
        self._serial = -1

    def step(self, share: float, is_current: bool, dt: float) -> Ints:
        """Returns the rows of those that have arrived.

        `share` scales the router's allowance. `is_current` says that no surface is being mended.
        """
        rows, tick = self._rows, self._context.clock.tick
        matrices = self._read(dt)
        self._footing.track(tick)
        steering.note_target_moves(rows)
        self._router.update(share)
        routes.pass_turns(rows, self._footing.grounds)
        wanted, arrivals = steering.steer(rows, dt)
        velocities = self._avoiding(wanted, is_current, dt)
        reached, heights = self._footing.move(rows.position + velocities * dt, tick)
        steps = planar.limited(reached - rows.position, rows.top_speed * dt)
        self._write(matrices, steps, heights, dt)
        return arrivals

    def _read(self, dt: float) -> Floats:
        """Take in where the agents and their targets are, and return the agents' matrices."""
        rows, world = self._rows, self._context.graph.nodes.world
        self._watch_bodies()
        matrices: Floats = world.take(rows.slot, 0)
        position = matrices[:, 0, 3] + 1j * matrices[:, 1, 3]
        rows.actual[:] = (position - rows.position) * (1.0 / dt)
        rows.position[:] = position
        # A plain object that something else raises, such as keys that make it bob, stays raised.
        raised = matrices[:, 2, 3] - rows.lift - rows.feet
        if np.count_nonzero(abs(raised) > 1e-9):
            is_moved = rows.is_body | ~rows.is_placed | (abs(raised) > rows.height / 2)
            rows.feet += raised * is_moved
            rows.lift += raised * ~is_moved
            if len(put := indices(is_moved & ~rows.is_body & rows.is_placed)):
                self._footing.take_off(put)
        is_object = rows.goal != NONE
        x, y, z = world[rows.goal, :3, 3].T
        np.copyto(rows.target, x + 1j * y, where=is_object)
        np.copyto(rows.target_z, z - rows.target_foot, where=is_object)
        return matrices

    def _watch_bodies(self) -> None:
        """Notice when physics takes an agent on or lets go of it."""
        if not (physics := self._physics.running):
            return
        rows = self._rows
        for row, slot in enumerate(rows.slot.tolist()) if self._solids.has_altered_bodies else ():
            record = physics.records.get(slot)
            rows.is_body[row] = bool(record and record.mode in ("character", "dynamic"))
        self._solids.has_altered_bodies = False

    def _avoiding(self, wanted: Points, is_current: bool, dt: float) -> Points:
        rows, tick, period = (
            self._rows,
            self._context.clock.tick,
            math.ceil(_NEIGHBOUR_SECONDS / dt),
        )
        seconds = period * dt
        solids = self._solids
        is_done = is_current and not self._footing.is_changing
        if is_done and len(solids.settling):
            solids.settling = solids.settling[:0]
        in_way = solids.moving, solids.settling
        is_new, self._serial = self._serial != rows.serial, rows.serial
        if is_new or tick % period == 0:
            self._neighbours = avoidance.find_neighbours(rows, seconds)
        is_new |= [*map(id, in_way)] != [*map(id, self._in_way)]
        if is_new or tick % period == period // 2:
            slots = np.unique(np.concatenate(in_way))
            self._obstacles.find(slots[self._solids.has_role(slots)], tick, dt, seconds)
            self._in_way = in_way
        if contacts := self._obstacles.contacts(tick, dt):
            contacts.deflect(rows, wanted)
            self._obstacles.note_holdups(contacts)
        velocities = steering.accelerated(rows, wanted, dt)
        if len(self._neighbours.leaders):
            velocities = avoidance.avoid_agents(rows, self._neighbours, velocities, dt)
        else:
            rows.is_queuing[:] = rows.is_skirting[:] = False
        if contacts:
            contacts.stop(velocities)
        return planar.limited(velocities, rows.top_speed)

    def _write(self, matrices: Floats, steps: Points, heights: Floats, dt: float) -> None:
        rows = self._rows
        lengths = abs(steps)
        is_moving = lengths > 1e-3 * dt
        steps *= is_moving
        rows.velocity[:], rows.expected[:] = steps * (1.0 / dt), rows.position + steps
        # Over a few ticks, so that stairs do not jolt it.
        most = 2.0 * lengths + dt
        rises = np.minimum(np.maximum(heights - rows.feet, -most), most) * ~rows.is_body
        rows.feet += rises
        # It looks between where it goes and where it would, and at a body that it has reached.
        is_turning = (lengths > 0.1 * dt * rows.top_speed) & ~(rows.has_arrived | rows.is_queuing)
        is_turning |= rows.has_arrived & rows.holds_ground & (rows.mode != crowd.FLEE)
        self._driver.turn(
            matrices, (rows.velocity + rows.heading * rows.top_speed * 1.01) * is_turning, dt
        )
        self._driver.move(steps, rises)
        self._driver.drive(rows.velocity, self._footing.steps_ahead)
