"""Where the objects of a workload are and what their parents are, as plain arrays."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.kernels.transforms import NONE

SHAPES = ("wide", "deep", "flat")
SHAPES_METHOD = "Wide is a tree with four children to a node, deep one chain, flat all roots."
_FAN_OUT = 4


class Layout(NamedTuple):
    parents: Ints  # Each comes before its children.
    places: Floats  # In the world.
    reach: float  # Half the side of the cube that holds them.

    def locations(self, places: Floats) -> Floats:
        """The channels that put the objects at those places."""
        return places - np.where(self.parents[:, None] == NONE, 0.0, places[self.parents])

    def movers(self, percent: int) -> Ints:
        """That share of the objects, such that none is the parent of a still one."""
        count = len(self.parents)
        wanted = -(-count * percent // 100)
        leaves = np.setdiff1d(np.arange(count), self.parents)
        if len(leaves) < wanted:
            return np.arange(count - wanted, count)
        return np.sort(np.random.default_rng(1).choice(leaves, wanted, replace=False))


def scattered(count: int, shape: str = "flat") -> Layout:
    """A layout at random in a cube, always as densely as 10,000 in one of 200 m."""
    reach = 100 * (count / 10_000) ** (1 / 3)
    places = np.random.default_rng(0).uniform(-reach, reach, (count, 3))
    before = np.arange(count) - 1
    parents = {"wide": before // _FAN_OUT, "deep": before, "flat": np.full(count, NONE)}[shape]
    return Layout(parents, places, reach)


def random_rays(count: int, reach: float) -> tuple[Floats, Floats]:
    """Unit rays from within the cube. Exact in float32, which is all that the peers take."""
    random = np.random.default_rng(2)
    origins, directions = random.uniform(-reach, reach, (count, 3)), random.normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return origins.astype(np.float32).astype(float), directions.astype(np.float32).astype(float)


def translations(places: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    matrices[:, :3, 3] = places
    return matrices
