"""A crowd of boxes in an ObjectTree, the ways it changes, and counts of what that costs."""

from collections import Counter

import numpy as np

from playgraph.runtime.core.kernels.spatial import WIDTH
from playgraph.runtime.core.spatial.object_tree import ObjectTree

SPACING = 10.0
NOBODY = np.zeros(0, np.int64)


class CountingKernels:
    """The real kernels, with a tally of the items given to each."""

    def __init__(self, kernels):
        self._kernels, self.work = kernels, Counter()
        self.outliers = kernels.outliers

    def place_objects(self, ids, *rest):
        self.work["placed"] += len(ids)
        return self._kernels.place_objects(ids, *rest)

    def slot_orders(self, box_lists):
        self.work["ordered"] += sum(map(len, box_lists))
        return self._kernels.slot_orders(box_lists)

    def refit_tree(self, nodes, first_leaf, slots, boxes):
        self.work["fitted"] += len(slots)
        self._kernels.refit_tree(nodes, first_leaf, slots, boxes)

    def nearby_free_slots(self, *arguments):
        self.work["searched"] += len(arguments[-1])
        return self._kernels.nearby_free_slots(*arguments)

    def copy_tree(self, old, old_first_leaf, sources, *rest):
        self.work["copied"] += len(sources)
        self._kernels.copy_tree(old, old_first_leaf, sources, *rest)


class Crowd:
    """Boxes 2 wide and about SPACING apart, in a cube whose walls turn them back."""

    def __init__(self, kernels, count, seed, room=None):
        self.rng, self._kernels = np.random.default_rng(seed), kernels.spatial
        self.count, room = count, room or count
        self.reach = SPACING * count ** (1 / 3) / 2
        self.world = np.tile(np.eye(4), (room, 1, 1))
        self.bounds = np.tile([[-1.0] * 3, [1.0] * 3], (room, 1, 1))
        self.positions = self.world[:, :3, 3]
        self.velocities = self.rng.normal(0, 0.2, (room, 3))
        self.alive = np.zeros(room, bool)
        self._counting = CountingKernels(kernels.spatial)
        self.tree = ObjectTree(self._counting)
        self.spawn(np.arange(count))
        self.refit()

    def scatter(self, ids):
        self.positions[ids] = self.rng.uniform(-self.reach, self.reach, (len(ids), 3))

    def spawn(self, ids):
        self.scatter(ids)
        self.alive[ids] = True
        self.tree.insert(ids, ids % 7)  # Any mesh, to see that it stays with its id.

    def destroy(self, ids):
        self.alive[ids] = False
        self.tree.remove(ids)

    def replace(self, count):
        ids = self.rng.choice(len(self.alive), count, replace=False)
        self.destroy(ids)
        self.spawn(ids)

    def drift(self, count):
        """Move the first `count`, and give their ids."""
        positions, velocities = self.positions[:count], self.velocities[:count]
        positions += velocities
        velocities[np.abs(positions) > self.reach] *= -1
        return np.arange(count)

    def refit(self, moved=NOBODY):
        """Gives the work that it took."""
        self._counting.work = Counter()
        self.tree.refit(moved, self.world, self.bounds)
        return self._counting.work

    def validate(self):
        work, self._counting.work = self._counting.work, Counter()
        self.tree.validate(self.world, self.bounds)
        self._counting.work = work
        ids, meshes = self.tree.occupants.T
        assert np.array_equal(meshes, np.where(ids >= 0, ids % 7, -1))
        assert np.array_equal(np.sort(ids[ids >= 0]), np.flatnonzero(self.alive))

    def cost_over_a_fresh_build(self, rays=200):
        ids = np.flatnonzero(self.alive)
        fresh = ObjectTree(self._kernels)
        fresh.insert(ids, np.full(len(ids), -1))
        fresh.refit(NOBODY, self.world, self.bounds)
        rng = np.random.default_rng(0)
        origins = self.positions[rng.choice(ids, rays)] + rng.normal(size=(rays, 3))
        directions = rng.normal(size=(rays, 3))
        kept, best = (nodes_opened(tree, origins, directions) for tree in (self.tree, fresh))
        return kept / best


def nodes_opened(tree, origins, directions):
    """By walks along the whole of each ray, with no hit to cut them short."""
    rays, nodes = np.arange(len(origins)), np.zeros(len(origins), int)
    opened = len(nodes)
    while len(nodes) and nodes[0] < tree.first_leaf:
        boxes = tree.nodes[nodes].reshape(-1, 2, 3, WIDTH)
        times = (boxes - origins[rays, None, :, None]) / directions[rays, None, :, None]
        met = times.min(1).max(1, initial=0) <= times.max(1).min(1)
        rows, lanes = np.nonzero(met & np.isfinite(boxes[:, 0, 0]))
        rays, nodes = rays[rows], WIDTH * nodes[rows] + 1 + lanes
        opened += len(nodes)
    return opened
