"""Carrying out what agents have decided: moving plain objects, turning all, and telling bodies."""

import math
from collections.abc import Callable

import numpy as np

from ...core.arrays import Bools, Floats, Ints, indices
from ...core.kernels.transforms import NONE
from ...core.maths.channels import (
    CHANNEL_COUNT,
    DELTA_EULER,
    DELTA_QUATERNION,
    EULER,
    LOCATION,
    QUATERNION,
    QUATERNION_MODE,
    ROTATION_MODES,
)
from ...core.maths.matrices import affine_inverse
from ...core.maths.rotations import quaternion_product
from ...core.navigation.planar import Points
from ..entities.table import Entity
from ..entities.transform import Transform
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from .rows import Rows

_CLIMB_RATE = 15.0  # A dynamic body has no legs, so it is raised by this many steps in a second.
_PLACE = LOCATION + np.arange(3)
_KNOCKED = 1.5  # A dynamic body that is this many times as fast as it can walk has been hit.


class Driver:
    def __init__(self, context: PhysicsContext, physics: LazyPhysics, rows: Rows) -> None:
        self._graph, self._table, self._physics = context.graph, context.table, physics
        self._rows = rows

    def move(self, steps: Points, rises: Floats) -> None:
        """Move the plain objects by that much, in world space."""
        rows, nodes = self._rows, self._graph.nodes
        some = indices(~rows.is_body & ((steps != 0) | (rises != 0)))
        if not len(some):
            return
        slots, moves = rows.slot[some], np.empty((len(some), 3))
        moves[:, :2], moves[:, 2] = steps[some, None].view(np.float64), rises[some]
        if len(framed := indices((nodes.parent[slots] != NONE) | (nodes.flags[slots] != 0))):
            inverses = affine_inverse(self._frames(slots[framed]))[:, :3, :3]
            moves[framed] = (inverses @ moves[framed, :, None])[..., 0]
        nodes.channels.reshape(-1)[slots[:, None] * CHANNEL_COUNT + _PLACE] += moves
        self._graph.schedule(slots)

    def _frames(self, slots: Ints) -> Floats:
        """The matrices that their channels are relative to."""
        nodes = self._graph.nodes
        parents = nodes.parent[slots]
        above = np.where(parents[:, None, None] == NONE, np.eye(4), nodes.world[parents])
        return above @ nodes.offset[slots]  # type: ignore[no-any-return]

    def turn(self, matrices: Floats, directions: Points, dt: float) -> None:
        """Turn each about the world's Z, towards its direction unless that is 0."""
        rows, nodes = self._rows, self._graph.nodes
        a, b, c = rows.forward.T
        x, y = (
            matrices[:, k, 0] * a + matrices[:, k, 1] * b + matrices[:, k, 2] * c for k in (0, 1)
        )
        between = directions * (x - 1j * y)
        angles, most = np.arctan2(between.imag, between.real + 0.0), rows.turn_speed * dt
        if not len(some := indices(abs(angles) > 1e-5)):
            return
        slots, angles = rows.slot[some], np.minimum(np.maximum(angles, -most), most)[some]
        modes = nodes.rotation_mode[slots]
        is_upright = self._are_upright(slots)
        if (is_euler := is_upright & (modes == ROTATION_MODES["XYZ"])).any():
            turned = nodes.channels[slots[is_euler], EULER + 2] + angles[is_euler]
            nodes.channels[slots[is_euler], EULER + 2] = turned
        if not is_euler.all():
            is_quaternion = is_upright & (modes == QUATERNION_MODE)
            self._turn_quaternions(slots[is_quaternion], angles[is_quaternion])
            is_left = ~(is_euler | is_quaternion)
            for slot, angle in zip(slots[is_left].tolist(), angles[is_left].tolist(), strict=True):
                Transform(self._table, self._table.by_slot[slot]).rotate((0.0, 0.0, angle), False)
        self._graph.schedule(slots)

    def _are_upright(self, slots: Ints) -> Bools:
        """Whether the Z of the space that their rotations are in is the world's."""
        nodes = self._graph.nodes
        channels = nodes.channels
        tilts = channels[slots, DELTA_EULER], channels[slots, DELTA_EULER + 1]
        is_upright: Bools = (nodes.flags[slots] == 0) & (tilts[0] == 0) & (tilts[1] == 0)
        if len(framed := indices(nodes.parent[slots] != NONE)):
            frames = self._frames(slots[framed])
            is_level = abs(frames[:, 2, :2]).sum(axis=1) < 1e-6 * frames[:, 2, 2]
            is_upright[framed] &= is_level & (np.linalg.det(frames[:, :2, :2]) > 0)
        return is_upright

    def _turn_quaternions(self, slots: Ints, angles: Floats) -> None:
        channels, zeros = self._graph.nodes.channels, np.zeros(len(slots))
        w, x, y, z = channels[slots, DELTA_QUATERNION : DELTA_QUATERNION + 4].T
        turn = np.cos(angles / 2), zeros, zeros, np.sin(angles / 2)
        turn = quaternion_product((w, -x, -y, -z), quaternion_product(turn, (w, x, y, z)))
        own = quaternion_product(turn, channels[slots, QUATERNION : QUATERNION + 4].T)
        sizes = w * w + x * x + y * y + z * z
        channels[slots, QUATERNION : QUATERNION + 4] = (own / np.maximum(sizes, 1e-30)).T

    def is_body(self, entity: Entity) -> bool:
        """Whether physics has the say over where it is."""
        record = self._physics.running and self._physics.running.find(entity)
        return bool(record and record.mode in ("character", "dynamic"))

    def drive(self, velocities: Points, steps_ahead: Callable[[], Floats]) -> None:
        """Give the bodies those velocities. Gravity keeps the say over height, except at a step."""
        rows, physics = self._rows, self._physics.running
        if not physics:
            return
        some, tops = indices(rows.is_body), None
        for row, slot, velocity in zip(
            some.tolist(), rows.slot[some].tolist(), velocities[some].tolist(), strict=True
        ):
            record = physics.records[slot]
            if record.character:
                record.character.walk = np.array((velocity.real, velocity.imag, 0.0))
                continue
            x, y, z = record.body.velocity(False)
            if math.hypot(x, y) > _KNOCKED * rows.top_speed[row] + 1.0:
                # It comes back under control as fast as it can change its speed.
                change, most = (
                    velocity - complex(x, y),
                    rows.acceleration[row] * physics.simulation.dt,
                )
                velocity = complex(x, y) + change * min(most / abs(change), 1.0)
            tops = steps_ahead() if tops is None else tops
            if (rise := tops.item(row) + 0.03 - rows.feet.item(row)) < 3 * rows.step[row] + 0.03:
                z = min(rise * _CLIMB_RATE, max(rows.top_speed[row], 1.0))
                if rise > 0.03 and rows.stalled[row]:
                    velocity = 0j  # Or friction would hold it to the step's face.
            if velocities[row] or math.hypot(x, y) > 1e-3:
                record.body.set_velocity((velocity.real, velocity.imag, z), False)
                record.body.wake()

    def release(self, entity: Entity) -> None:
        """Leave it standing."""
        if record := self._physics.running and self._physics.running.records.get(entity.slot):
            if record.character:
                record.character.walk = np.zeros(3)
            elif record.mode == "dynamic":
                record.body.set_velocity((0.0, 0.0, record.body.velocity(False)[2]), False)
