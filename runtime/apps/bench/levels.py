"""Levels to find ways through: a floor with walls, and a navigation mesh with gaps."""

import math
from typing import Any

import bpy
import bmesh
import numpy as np

from ...core.arrays import Floats
from .layouts import Layout
from .scenes import add_objects, new_mesh

_AREA_PER_WALL, _WALL_LENGTHS, _WALL_THICKNESS, _WALL_HEIGHT = 100.0, (3.0, 9.0), 0.4, 3.0
WALLS_METHOD = (
    f"The level is a plane with a turned box, 3 to 9 m long, for every {_AREA_PER_WALL:g} m2."
)


class WalledLevel:
    """A new scene with a square floor and walls at random."""

    def __init__(self, count: int) -> None:
        random = np.random.default_rng(7)
        self.scene: Any = bpy.data.scenes.new("Level")
        self.reach = math.sqrt(count * _AREA_PER_WALL) / 2
        self._centres = random.uniform(-self.reach, self.reach, (count, 2))
        self._angles = random.uniform(0, math.pi, count)
        self._lengths = random.uniform(*_WALL_LENGTHS, count)
        floor = new_mesh(bmesh.ops.create_grid, x_segments=1, y_segments=1, size=self.reach + 5)
        self.add(np.zeros((1, 3)), floor)
        places = np.c_[self._centres, np.full(count, _WALL_HEIGHT / 2)]
        self.walls = self.add(places, new_mesh(bmesh.ops.create_cube, size=1.0))
        for wall, angle, length in zip(self.walls, self._angles, self._lengths, strict=True):
            wall.rotation_euler.z, wall.scale = angle, (length, _WALL_THICKNESS, _WALL_HEIGHT)

    def add(self, places: Floats, mesh: Any) -> list[Any]:
        return add_objects(self.scene, Layout(np.full(len(places), -1), places, self.reach), [mesh])

    def clearances(self, points: Floats) -> Floats:
        """How far each of the (n, 3) points is from the nearest wall."""
        nearest = np.full(len(points), np.inf)
        for centre, angle, length in zip(self._centres, self._angles, self._lengths, strict=True):
            cos, sin = math.cos(angle), math.sin(angle)
            local = (points[:, :2] - centre) @ np.array([[cos, -sin], [sin, cos]])
            outside = np.maximum(np.abs(local) - (length / 2, _WALL_THICKNESS / 2), 0)
            nearest = np.minimum(nearest, np.hypot(outside[:, 0], outside[:, 1]))
        return nearest

    def open_places(self, count: int, seed: int) -> Floats:
        """Points on the floor, at random but a metre from any wall."""
        drawn = np.random.default_rng(seed).uniform(-self.reach, self.reach, (3 * count + 9, 3))
        drawn[:, 2] = 0
        return drawn[self.clearances(drawn) > 1][:count]


def connected_squares(count: int) -> list[tuple[int, int]]:
    """That many unit squares of a grid, from which straight gaps have been cut at random."""
    random, side = np.random.default_rng(8), math.ceil(1.5 * math.sqrt(count))
    is_free = np.ones((side, side), bool)
    for number, (x, y) in enumerate(random.integers(side, size=(side**2 // 35, 2))):
        (is_free if number % 2 else is_free.T)[x, y : y + random.integers(3, 12)] = False
    free = {(x, y) for x, y in np.argwhere(is_free).tolist()}
    found = [min(free, key=lambda each: (math.dist(each, (side / 2, side / 2)), each))]
    free.remove(found[0])
    for x, y in found:  # It grows as it is read.
        for square in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if square in free:
                free.remove(square)
                found.append(square)
    return sorted(found[:count])


def add_marked_mesh(scene: Any, squares: list[tuple[int, int]]) -> Any:
    """Add a navigation mesh with a quad for each square, and return its data."""
    numbers: dict[tuple[int, int, int], int] = {}
    corners = (0, 0), (1, 0), (1, 1), (0, 1)
    quads = [
        [numbers.setdefault((x + dx, y + dy, 0), len(numbers)) for dx, dy in corners]
        for x, y in squares
    ]
    obj: Any = bpy.data.objects.new("Navigation", bpy.data.meshes.new("Navigation"))
    obj.data.from_pydata(list(numbers), [], quads)
    obj.playgraph.navigation.role = "MESH"
    scene.collection.objects.link(obj)
    return obj.data
