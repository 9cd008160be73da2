"""A game in which agents, or components, run after a target."""

import math
from typing import Any

import bpy
import bmesh
import numpy as np

from ...core.arrays import Floats
from ...game import Game
from .levels import WalledLevel
from .scenes import new_mesh

SPEED, _TARGET_SPEED, _SIDE = 3.0, 5.0, 0.8
_SCRIPT = f"""
import playgraph

class Walker(playgraph.Component):
    def start(self, args):
        self.target = self.game.objects["Target"]

    def update(self, dt):
        place = self.object.location
        self.object.location = place + (self.target.location - place).normalized() * ({SPEED} * dt)
"""


class ChaseLevel(WalledLevel):
    """A walled level with a target, and the half of its chasers that is placed."""

    def __init__(self, walls: int, chasers: int) -> None:
        super().__init__(walls)
        self.starts = self.open_places(chasers, seed=11) + np.array([0, 0, _SIDE / 2])
        cube = new_mesh(bmesh.ops.create_cube, size=_SIDE)
        self.placed = self.add(self.starts[: (chasers + 1) // 2], cube)
        # Names are the file's, so the levels share one target.
        target = bpy.data.objects.get("Target") or bpy.data.objects.new("Target", None)
        self.scene.collection.objects.link(target)
        if "walker.py" not in bpy.data.texts:
            bpy.data.texts.new("walker.py").write(_SCRIPT)


class Chase:
    """The target runs round a circle, faster than its chasers, so that they never rest."""

    def __init__(self, level: ChaseLevel, game: Game, by_components: bool = False) -> None:
        self.game, self.level = game, level
        self.target: Any = game.objects["Target"]
        self.chasers: list[Any] = [game.objects[obj.name] for obj in level.placed]
        for place in level.starts[len(level.placed) :]:
            self.chasers.append(game.spawn(self.chasers[0]))
            self.chasers[-1].location = place
        for obj in self.chasers:
            if by_components:
                obj.add_component("walker.Walker")
            else:
                obj.navigate(self.target, SPEED)

    def tick(self) -> None:
        radius = 0.6 * self.level.reach
        angle = _TARGET_SPEED * self.game.tick / self.game.rate / radius
        self.target.location = radius * math.cos(angle), radius * math.sin(angle), 0
        self.game.step()

    def places(self) -> Floats:
        return np.array([obj.location for obj in self.chasers])
