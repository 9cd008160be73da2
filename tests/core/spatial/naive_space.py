"""A scene kept beside a SpatialIndex, which answers the same queries by trying everything."""

import itertools

import numpy as np

from playgraph.runtime.core.spatial import SpatialIndex

CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


def mesh_of_quads(vertices, quads):
    quads = np.array(quads)
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return np.array(vertices, np.float32), triangles, np.repeat(np.arange(len(quads)), 2)


def cube():
    """From -1 to 1. Faces 0 to 5 look along -X, +X, -Y, +Y, -Z, +Z."""
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return mesh_of_quads(2 * CORNERS - 1, quads)


def sphere(splits=2):
    """A unit sphere of 8 * 4**splits triangles, with a vertex on each axis."""
    signs = 2.0 * CORNERS - 1
    corners = np.array([np.diag(sign)[:: int(sign.prod())] for sign in signs])
    for _ in range(splits):
        middles = corners + np.roll(corners, -1, axis=1)
        points = np.hstack([corners, middles / np.linalg.norm(middles, axis=2, keepdims=True)])
        corners = points[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3, 3)
    vertices, triangles = np.unique(corners.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return vertices.astype(np.float32), triangles.reshape(-1, 3), np.arange(len(corners))


def soup(rng, count):
    vertices = rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, 0.3, (count, 3, 3))
    triangles = np.arange(3 * count).reshape(-1, 3)
    return vertices.reshape(-1, 3).astype(np.float32), triangles, rng.permutation(count)


def matrix(location=(0, 0, 0), linear=(1, 1, 1)):
    """`linear` is a scale or a 3 by 3 matrix."""
    result = np.eye(4)
    result[:3, :3] = np.diag(linear) if np.ndim(linear) == 1 else linear
    result[:3, 3] = location
    return result


def rotation(rng):
    axes = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return axes * np.sign(np.linalg.det(axes))


def random_matrix(rng, spread, centre=0.0):
    """Sheared and unevenly scaled; mirrored half the time."""
    scale = rng.uniform(0.4, 2, 3) * rng.choice([-1, 1], 3)
    linear = rotation(rng) @ np.diag(scale) @ rotation(rng)
    return matrix(centre + rng.uniform(-spread, spread, 3), linear)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Space:
    def __init__(self, kernels):
        self.index = SpatialIndex(kernels)
        self.meshes, self.mesh_of, self.moved = {}, {}, set()
        self.world, self.bounds = np.zeros((0, 4, 4)), np.zeros((0, 2, 3))

    def add_mesh(self, vertices, triangles, faces):
        mesh = self.index.add_mesh(vertices, triangles, faces)
        self.meshes[mesh] = (vertices, triangles, faces)
        return mesh

    def update_mesh(self, mesh, vertices, *topology):
        self.index.update_mesh(mesh, vertices, *topology)
        self.meshes[mesh] = (vertices, *(topology or self.meshes[mesh][1:]))
        for user in self.users(mesh):
            self.bounds[user] = self._mesh_bounds(mesh)
            self.moved.add(user)

    def remove_mesh(self, mesh):
        self.remove(self.users(mesh))
        self.index.remove_mesh(mesh)
        del self.meshes[mesh]

    def users(self, mesh):
        return [i for i, used in self.mesh_of.items() if used == mesh]

    def add(self, mesh, *matrices):
        free = (i for i in itertools.count() if i not in self.mesh_of)
        ids = list(itertools.islice(free, len(matrices)))
        if (missing := ids[-1] + 1 - len(self.world)) > 0:
            self.world = np.concatenate([self.world, np.zeros((missing, 4, 4))])
            self.bounds = np.concatenate([self.bounds, np.zeros((missing, 2, 3))])
        self.world[ids], self.bounds[ids] = matrices, self._mesh_bounds(mesh)
        self.mesh_of.update(dict.fromkeys(ids, mesh))
        self.index.insert(np.array(ids), np.full(len(ids), mesh))
        return ids

    def move(self, i, world):
        self.world[i] = world
        self.moved.add(i)

    def remove(self, ids):
        self.index.remove(np.array(ids, int))
        for i in ids:
            self.mesh_of.pop(i, None)

    def refit(self):
        self.index.refit(np.array(list(self.moved), int), self.world, self.bounds)
        self.moved.clear()
        self.index.validate()
        return self.index

    def naive_rays(self, origins, directions, max_distance=np.inf):
        """Id, distance, face and normal of each ray, from every triangle in world space."""
        directions, count = unit(directions), len(origins)
        ids, faces = np.full(count, -1), np.full(count, -1)
        distances, normals = np.full(count, np.inf), np.zeros((count, 3))
        for i, mesh in sorted(self.mesh_of.items()):
            if mesh < 0 or not len(self.meshes[mesh][1]):
                continue
            vertices, triangles, labels = self.meshes[mesh]
            linear, starts = self.world[i, :3, :3], origins - self.world[i, :3, 3]
            with np.errstate(all="ignore"):
                a, b, c = (vertices @ linear.T)[triangles].transpose(1, 0, 2)
                normal = np.cross(b - a, c - a)
                t = ((a * normal).sum(1) - starts @ normal.T) / (directions @ normal.T)
                points = starts[:, None] + t[..., None] * directions[:, None]
                within = (t >= 0) & (t <= max_distance)
                for p, q in ((a, b), (b, c), (c, a)):
                    within &= np.einsum("rtk,tk->rt", points - p, np.cross(normal, q - p)) >= 0
            t = np.where(within, t, np.inf)
            nearer = t.min(1) < distances
            best = t.argmin(1)[nearer]
            ids[nearer], distances[nearer], faces[nearer] = i, t.min(1)[nearer], labels[best]
            normals[nearer] = unit(normal[best]) * np.sign(np.linalg.det(linear))
        return ids, distances, faces, normals

    def naive_cull(self, planes):
        def reaches_in(i):
            corners = self.bounds[i][CORNERS, range(3)]
            points = np.column_stack([corners, np.ones(8)]) @ self.world[i].T
            return (points @ planes.T >= 0).any(0).all()

        return [i for i in sorted(self.mesh_of) if reaches_in(i)]

    def _mesh_bounds(self, mesh):
        if mesh < 0 or not len(self.meshes[mesh][0]):
            return [(-1, -1, -1), (1, 1, 1)]
        vertices = self.meshes[mesh][0]
        vertices = vertices[np.isfinite(vertices).all(1)]
        return [vertices.min(0), vertices.max(0)]


def cast_both_ways(index, origins, directions, max_distance=np.inf):
    """The hits of a batch, having checked that single rays give the very same."""
    origins, directions = np.broadcast_arrays(np.atleast_2d(origins), directions)
    # Whichever goes first meets the meshes that are not yet built, so they take turns.
    early = [index.ray_cast(origins[0], directions[0], max_distance)]
    hits = index.ray_cast_many(origins, directions, max_distance)
    rest = zip(origins[1:], directions[1:], strict=True)
    for row, hit in enumerate(early + [index.ray_cast(*ray, max_distance) for ray in rest]):
        assert hits.hit[row] == (hit is not None)
        if hit:
            assert hit[:3] == (hits.id[row], hits.distance[row], hits.face_index[row])
            assert hit[3] == tuple(hits.position[row])
            assert np.abs(hit[4] - hits.normal[row]).max() < 1e-15
    assert np.isfinite(hits.position).all() and np.isfinite(hits.normal).all()
    return hits


def assert_rays_agree(space, origins, directions, max_distance=np.inf):
    hits = cast_both_ways(space.refit(), origins, directions, max_distance)
    ids, distances, faces, normals = space.naive_rays(origins, directions, max_distance)
    np.testing.assert_array_equal(hits.id, ids)
    np.testing.assert_array_equal(hits.face_index, faces)
    np.testing.assert_allclose(hits.distance, distances, rtol=0, atol=1e-9)
    np.testing.assert_allclose(hits.normal, normals, rtol=0, atol=1e-9)
    met = hits.hit
    positions = origins[met] + distances[met, None] * unit(directions[met])
    np.testing.assert_allclose(hits.position[met], positions, rtol=0, atol=1e-9)
    space.index.validate()
    return hits
