"""Rapier by itself, with its own defaults, on one thread."""

from typing import Any

import numpy as np

from ...core.arrays import Floats

NAME = "Rapier's bare step"


class BareRapier:
    def __init__(self, places: Floats, gravity: Any, floor_reach: float) -> None:
        """Make unit cubes, above a floor with no friction whose top is at 0."""
        import rapier3d

        rapier: Any = rapier3d
        self._world = world = rapier.PhysicsWorld(tuple(gravity))
        world.set_num_threads(1)
        floor = rapier.Collider.cuboid(floor_reach, floor_reach, 1.0).friction(0.0)
        floor = floor.friction_combine_rule(rapier.CoefficientCombineRule.MULTIPLY)
        world.add_body(rapier.RigidBody.fixed().translation((0.0, 0.0, -1.0)), [floor])
        self._handles = [
            world.add_body(
                rapier.RigidBody.dynamic().translation(tuple(place)),
                [rapier.Collider.cuboid(0.5, 0.5, 0.5)],
            )
            for place in places.tolist()
        ]
        self.step = world.step

    def places(self) -> Floats:
        bodies = self._world.rigid_bodies
        return np.array([bodies[each].translation.to_tuple() for each in self._handles])
