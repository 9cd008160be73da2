"""A BVH of the invisible objects (scripts' walls and triggers), for which no other query pays."""

from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.kernels import Kernels
from ...core.kernels.spatial import Hit
from ...core.spatial import QueryFilter
from ...core.spatial.secondary_index import SecondaryIndex
from ..entities.table import EntityTable
from .bvh_sync import BvhSync


class InvisibleIndex:
    def __init__(self, kernels: Kernels, table: EntityTable, bvh: BvhSync) -> None:
        self._kernels, self._graph, self._table, self._bvh = kernels, table.graph, table, bvh
        self._index: SecondaryIndex | None = None
        self._invisible: Ints = np.empty(0, np.intp)
        self._slots: Ints = self._invisible  # This and the next two are what the tree has.
        self._meshes: Ints = self._invisible
        self._bounds: Floats = np.empty((0, 2, 3))
        self._listed_at, self._synced_at, self._refitted_at = -1, -1, 0

    def ray_cast(
        self, origin: Any, direction: Any, distance: float, query_filter: QueryFilter
    ) -> Hit | None:
        table = self._table
        if self._listed_at != table.serial:
            self._listed_at = table.serial
            self._invisible = np.flatnonzero(table.active & ~table.visible & ~table.keyed_hidden)
        if not len(self._invisible):
            return None
        first = self._bvh.index()
        self._index = self._index or SecondaryIndex(self._kernels, first)
        if self._synced_at != self._bvh.syncs:
            self._sync(self._index)
            self._synced_at = self._bvh.syncs
        return self._index.ray_cast(origin, direction, distance, query_filter)

    def _sync(self, index: SecondaryIndex) -> None:
        nodes, meshes = self._graph.nodes, self._bvh.meshes_of(self._invisible)
        slots, meshes = self._invisible[meshes >= 0], meshes[meshes >= 0]
        bounds = nodes.bounds[slots]
        if np.array_equal(slots, self._slots) and np.array_equal(meshes, self._meshes):
            is_resized = (bounds != self._bounds).any(axis=(1, 2))
            moved = slots[is_resized | (nodes.stamp[slots] > self._refitted_at)]
        else:
            index.remove(self._slots)
            index.insert(slots, meshes)
            moved = slots
        index.refit(moved, nodes.world, nodes.bounds)
        self._slots, self._meshes, self._bounds = slots, meshes, bounds
        self._refitted_at = nodes.serial
