"""Root motion: moves each character by as much as its actions would have moved its root bone."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..blend.convert.bodies import SIMULATED
from ..core.animation.root_motion import root_steps
from ..core.arrays import Floats
from ..core.graph import links
from .entities.context import Context
from .entities.table import Entity
from .entities.transform import Transform
from .physics.lazy_physics import LazyPhysics

if TYPE_CHECKING:  # Importing it loads Rapier.
    from .physics.body_record import BodyRecord


class RootMotion:
    def __init__(self, context: Context, physics: LazyPhysics) -> None:
        self._graph, self._table, self._players = context.graph, context.table, context.players
        self._physics = physics
        self._driven: dict[Entity, None] = {}  # The bodies that got a velocity in the last tick.

    def update(self, dt: float) -> None:
        if not (self._players.with_root_motion or self._driven):
            return
        steps: dict[Entity, Floats] = {each: np.zeros(3) for each in self._driven if each.alive}
        self._driven = {}
        for player, step in root_steps(self._players).items():
            if step.any():
                armature = self._table.by_slot[player.slot]
                axes = np.reshape(Transform(self._table, armature).world_matrix(), (3, 4))[:, :3]
                record = self._body_above(armature)
                moved = record.entity if record else armature
                if record and not record.is_suspended:
                    steps[moved] = steps.get(moved, 0.0) + axes @ step
                    self._driven[moved] = None
                else:
                    Transform(self._table, moved).move((axes @ step).tolist(), False)
        for body, step in steps.items():
            self._drive(body, step)

    def _body_above(self, armature: Entity) -> BodyRecord | None:
        """The nearest character or simulated body among it and its ancestors, even if suspended."""
        if physics := self._physics.running:
            for slot in (armature.slot, *links.ancestors(self._graph.nodes, armature.slot)):
                if record := physics.find(self._table.by_slot[slot]):
                    waits = record.is_suspended and record.settings.type in SIMULATED
                    if record.mode in ("character", "dynamic") or (waits and not record.root_body):
                        return record
        return None

    def _drive(self, body: Entity, step: Floats) -> None:
        """Give a body the velocity for that step. Gravity keeps the say along its own direction."""
        physics = self._physics.running
        if not (physics and (record := physics.find(body))):
            return
        velocity = step / physics.simulation.dt
        down = record.effective_gravity(self._physics.gravity)
        up = np.divide(down, np.linalg.norm(down) or 1.0)
        velocity -= up * (velocity @ up)
        if record.character:
            record.character.root_velocity = velocity
        elif record.mode == "dynamic":
            x, y, z = (velocity + up * (record.body.velocity(False) @ up)).tolist()
            record.body.set_velocity((x, y, z), False)
            record.body.wake()
