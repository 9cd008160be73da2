"""The solids that test levels are made of, as plain numbers and as Blender objects."""

from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

import build


class Prism(NamedTuple):
    """Upright sides between two planes. With two corners, or no height, it is a single face."""

    outline: np.ndarray  # (n, 2), convex and anticlockwise.
    bottom: np.ndarray  # z = ax + by + c
    top: np.ndarray
    is_ground: bool  # Whether it is meant to be walked on. The others are upright obstacles.

    def distance(self, points):
        """From each of the (n, 2) points to the outline, seen from above; 0 inside it."""
        nearest, inside = np.inf, len(self.outline) > 2
        for start, end in zip(self.outline, np.roll(self.outline, -1, 0), strict=True):
            (x, y), (dx, dy) = (points - start).T, end - start
            share = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
            nearest = np.minimum(nearest, (x - share * dx) ** 2 + (y - share * dy) ** 2)
            inside &= dx * y >= dy * x
        return np.where(inside, 0.0, np.sqrt(nearest))

    def near(self, points, reach=1e-5):
        """The numbers of the points within `reach` of the outline."""
        (x, y), low, high = points.T, self.outline.min(0) - reach, self.outline.max(0) + reach
        boxed = np.flatnonzero((x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]))
        return boxed[self.distance(points[boxed]) <= reach] if len(boxed) else boxed

    @property
    def slope(self):
        return np.arctan(np.hypot(*self.top[:2]))

    def moved(self, angle, offset=(0.0, 0.0, 0.0)):
        """Turned about the Z axis, then shifted."""
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.array([[cos, -sin], [sin, cos]])
        planes = []
        for plane in self.bottom, self.top:
            gradient = turn @ plane[:2]
            planes.append(np.array([*gradient, plane[2] + offset[2] - gradient @ offset[:2]]))
        return Prism(self.outline @ turn.T + offset[:2], *planes, self.is_ground)

    def mesh(self):
        """Its vertices, and its faces with their normals outwards."""
        count = len(self.outline)
        rings = [np.c_[self.outline, height(each, self.outline)] for each in self[1:3]]
        if np.array_equal(self.bottom, self.top):
            return rings[1], [list(range(count))]
        faces = [[i, (i + 1) % count, (i + 1) % count + count, i + count] for i in range(count)]
        caps = [list(range(count))[::-1], list(range(count, 2 * count))]
        return np.concatenate(rings), faces[:1] if count == 2 else faces + caps


def height(plane, points):
    return points @ plane[:2] + plane[2]


def level(z):
    return np.array([0.0, 0.0, z])


def box(x, y, z, is_ground=False):
    """Each is a pair of limits. Equal limits of `y` give a wall of one face."""
    corners = [(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])]
    outline = np.array(corners[:2] if y[0] == y[1] else corners, float)
    return Prism(outline, level(z[0]), level(z[1]), is_ground)


def add_joined(prisms, name="Level", matrix=None):
    """One object for them all. Whatever its matrix, they are where they say."""
    matrix = matrix or Matrix.Identity(4)
    inverse, order = np.linalg.inv(np.array(matrix, float)), -1 if matrix.is_negative else 1
    vertices, faces = [], []
    for corners, polygons in (each.mesh() for each in prisms):
        faces += [[len(vertices) + i for i in polygon[::order]] for polygon in polygons]
        vertices += (corners @ inverse[:3, :3].T + inverse[:3, 3]).tolist()
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    return build.add(name, mesh, matrix_basis=matrix)


def add_separate(prisms, chance):
    """An object for each, turned, scaled and sometimes mirrored."""
    for prism in prisms:
        centre = Vector(prism.mesh()[0].mean(0))
        turn = Matrix.Rotation(chance.uniform(-3, 3), 3, "Z")
        scale = chance.uniform(0.5, 2, 3) * (chance.choice([1, 1, -1]), 1, 1)
        add_joined([prism], "Part", Matrix.LocRotScale(centre, turn, Vector(scale)))
