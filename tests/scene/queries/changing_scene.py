"""A seeded game whose objects move, appear and go, and the definitions of its queries."""

import itertools

import bpy
import numpy as np
from mathutils import Matrix

import build
from playgraph.runtime.blend import settings

SPREAD = 9
SIGNS = np.array(list(itertools.product((0, 1), repeat=3)))
EDGES = [(a, b) for a in range(8) for b in range(a) if np.abs(SIGNS[a] - SIGNS[b]).sum() == 1]


def random_matrix(random, centre):
    """Sheared or not, unevenly scaled, and mirrored half the time."""
    turn, shear = (np.linalg.qr(random.normal(size=(3, 3)))[0] for _ in range(2))
    matrix = np.eye(4)
    matrix[:3, :3] = (
        turn * random.uniform(0.3, 2, 3) @ (shear if random.random() < 0.6 else np.eye(3))
    )
    matrix[:3, 3] = centre + random.uniform(-SPREAD, SPREAD, 3)
    return matrix


def fill(random):
    settings.ensure_registered()
    off_centre = build.cube_mesh()
    off_centre.transform(Matrix.Translation((1, 0.5, 0)))
    meshes = off_centre, build.sphere_mesh(1), build.grid_mesh(2), build.monkey_mesh()
    for number in range(40):
        obj = build.add(f"Thing {number}", meshes[number % 4])
        obj.playgraph.groups = [bool(each) for each in random.random(16) < 0.3]
        if number % 3 == 0:
            obj["enemy"] = 0
    build.add("Empty")
    build.camera()


def changes(game, random, centre, rounds):
    """Yields after each round of them."""
    for obj in game.objects:
        obj.matrix_world = random_matrix(random, centre)
    for _ in range(rounds):
        for _ in range(6):
            things = [obj for obj in game.objects if obj.type == "MESH"]
            obj = things[random.integers(len(things))]
            match random.integers(8):
                case 0 | 1:
                    game.spawn(obj).matrix_world = random_matrix(random, centre)
                case 2:
                    obj.destroy()
                case 3:
                    obj.visible = not obj.visible
                case 4:
                    obj.groups = int(random.integers(1 << 16))
                case 5 if "enemy" in obj:
                    del obj["enemy"]
                case 5:
                    obj["enemy"] = None
                case _:
                    obj.matrix_world = random_matrix(random, centre)
        game.step(random.integers(2))
        yield


def random_filters(game, random):
    """The keyword arguments, and the objects that they let through."""
    things = [obj for obj in game.objects if obj.type == "MESH" and obj.visible]
    mask, ignored = int(random.integers(1, 1 << 16)) & 0xF0F, things[:: random.integers(2, 9)]
    tests = {
        "mask": (mask, lambda obj: obj.groups & mask),
        "prop": ("enemy", lambda obj: "enemy" in obj),
        "ignore": (ignored, lambda obj: obj not in ignored),
    }
    chosen = {name: test for name, test in tests.items() if random.random() < 0.3}
    passing = [obj for obj in things if all(passes(obj) for _, passes in chosen.values())]
    return {name: value for name, (value, _) in chosen.items()}, passing


def in_world(obj, points):
    world = obj.node.world
    return points @ world[:3, :3].T + world[:3, 3]


def corners_of(obj):
    return in_world(obj, obj.node.bounding_box[SIGNS, range(3)])


def crossings(objects, origin, direction, limit=np.inf):
    """Distance, object and face for each triangle that the ray meets, nearest first."""
    found, direction = [], direction / np.linalg.norm(direction)
    for obj in objects:
        mesh = bpy.data.objects[obj.name].data
        points = in_world(obj, np.array([vertex.co[:] for vertex in mesh.vertices])) - origin
        a, b, c = points[[each.vertices[:] for each in mesh.loop_triangles]].transpose(1, 0, 2)
        sides = np.array([np.cross(p, q) @ direction for p, q in ((a, b), (b, c), (c, a))])
        normals = np.cross(b - a, c - a)
        distances = (a * normals).sum(axis=1) / (normals @ direction)
        met = ((sides > 0).all(0) | (sides < 0).all(0)) & (distances >= 0) & (distances <= limit)
        found += [
            (distances[n], obj, mesh.loop_triangles[n].polygon_index)
            for n in np.flatnonzero(met).tolist()
        ]
    return sorted(found, key=lambda each: each[0])


def distances_to(objects, point):
    """To each box, by walking downhill along one of its axes after another."""
    if not objects:
        return np.empty(0)
    corners = np.array([corners_of(obj) for obj in objects]) - point
    edges, nearest = corners[:, [4, 2, 1]] - corners[:, :1], corners[:, 0].copy()
    shares = np.zeros((len(objects), 3))
    for axis in [0, 1, 2] * 400:
        edge = edges[:, axis]
        step = -(nearest * edge).sum(axis=1) / ((edge * edge).sum(axis=1) + 1e-300)
        step = (shares[:, axis] + step).clip(0, 1) - shares[:, axis]
        shares[:, axis] += step
        nearest += step[:, None] * edge
    return np.linalg.norm(nearest, axis=1)


def hexahedra_overlap(one, other):
    """Two convex solids, as 8 corners in the order of SIGNS: an edge of one is in the other."""
    if (one.min(0) > other.max(0) + 1).any() or (other.min(0) > one.max(0) + 1).any():
        return False  # A metre apart along an axis, as most pairs are.
    return _has_edge_in(one, other) or _has_edge_in(other, one)


def _has_edge_in(one, other):
    one, other = one - other[0], other - other[0]
    lengths = np.linalg.norm(other[[4, 2, 1]], axis=1)
    if lengths[2] < 1e-9:  # A flat one, given just enough thickness to have sides.
        other = other + SIGNS[:, 2:] * np.cross(other[4], other[2]) * 1e-7
    starts, ends = one[np.array(EDGES).T]
    low, high = np.zeros(12), np.ones(12)
    for axis, side in itertools.product(range(3), (0, 1)):
        a, b, c, _ = other[SIGNS[:, axis] == side]
        inward = np.cross(b - a, c - a)
        inward *= np.sign(inward @ (other.mean(axis=0) - a))
        start, end = (starts - a) @ inward, (ends - a) @ inward
        with np.errstate(all="ignore"):
            crossing = start / (start - end)
        low = np.maximum(low, np.where(start < 0, np.where(end < 0, np.inf, crossing), 0))
        high = np.minimum(high, np.where((end < 0) & (start >= 0), crossing, 1))
    return bool((low <= high).any())
