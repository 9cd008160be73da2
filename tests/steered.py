"""Steered objects, and small levels for them."""

import bpy
from mathutils import Vector

import build
from playgraph.runtime.blend import settings
from wiring import actuator, sensor, wire


def steered(obj, target, on=None, **values):
    """Give it a Steering actuator that is on from the start, or while the sensor `on` is true."""
    return wire(obj, (on or sensor("ALWAYS"), actuator("STEERING", object=target, **values)))


def box(name, low, high):
    low, high = Vector(low), Vector(high)
    return build.cube(name, location=(low + high) / 2, scale=(high - low) / 2)


def tiles(name, rows, height=lambda x, y: 0.0, **values):
    """A mesh of 2 m squares, one for each "#". The last row begins at the origin."""
    cells = [(x, y) for y, row in enumerate(rows[::-1]) for x, c in enumerate(row) if c == "#"]
    quads = [
        [(2 * (x + a), 2 * (y + b)) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))] for x, y in cells
    ]
    points = sorted({point for quad in quads for point in quad})
    mesh = bpy.data.meshes.new(name)
    faces = [[points.index(point) for point in quad] for quad in quads]
    mesh.from_pydata([(x, y, height(x, y)) for x, y in points], [], faces)
    return build.add(name, mesh, **values)


def navmesh(rows, *args, **values):
    settings.ensure_registered()
    obj = tiles("Navmesh", rows, *args, **values)
    obj.playgraph.navigation.role, obj.playgraph.physics.type = "MESH", "NO_COLLISION"
    return obj


# From (1, 1) to (5, 1), the way turns at (2, 4) and (4, 4). The tile at (9, 1) is cut off.
HORSESHOE = "###..", "#.#..", "#.#.#"


def as_obstacle(obj, radius=0.5):
    settings.ensure_registered()
    obj.playgraph.navigation.is_obstacle, obj.playgraph.navigation.obstacle_radius = True, radius
    return obj
