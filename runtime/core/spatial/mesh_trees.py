"""The lower level: a tree of triangles for each mesh, built or refitted when a ray reaches it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Floats32, Ints, grown
from ..errors import InvalidValueError
from ..kernels.spatial import (
    FACE,
    FIRST_LEAF,
    FIRST_NODE,
    FIRST_TRIANGLE,
    NO_TRIANGLES,
    NOTHING,
    READY,
    STALE,
    STATE,
    TRIANGLE,
    WANTED,
    WIDTH,
    SpatialKernels,
)
from .tree import crowding, crowding_rise, empty_tree, slot_boxes, tree_shape, validate_tree

# The pools are repacked into this many times what they hold, when they are full or mostly free.
# More wastes memory; less repacks more often.
_POOL_GROWTH = 1.5
_SPARSEST_POOL = 3
# How far a deformation may raise crowding before a rebuild. It is generous because a rebuild costs
# several refits, and a pose seldom lasts for enough rays to repay it.
_CROWDING_ALLOWANCE = 0.2


@dataclass
class _Mesh:
    """A mesh as it was given, from which its tree is built."""

    vertices: Floats32
    triangles: Ints
    faces: Ints
    order: Ints | None = None  # Of the triangles in its slots, if it was given one to keep.
    node_count: int = 0  # Zero until it has room in the pools.
    built_crowding: Floats | None = None  # Measured when it first deforms.


_NO_MESH = _Mesh(np.empty((0, 3), np.float32), np.empty((0, 3), np.int32), np.empty(0, np.int32))


class MeshTrees:
    """The meshes' trees, in three pools, so that a kernel reaches any through one table.

    A row of the table can also be a link, which has no tree but stands for another row. It is
    stale until it is given that target.
    """

    def __init__(self, kernels: SpatialKernels) -> None:
        self._kernels = kernels
        self._meshes: dict[int, _Mesh] = {}
        self._free_rows: list[int] = []
        self.owners: dict[int, int] = {}  # By link, the id of its object.
        self.table: Ints = np.zeros((1, 4), np.int64)
        self._targets: dict[int, int] = {}  # By link.
        self.nodes: Floats32 = np.empty((0, 6, WIDTH), np.float32)
        self.corners: Floats32 = np.empty((0, 3, 3), np.float32)
        self.labels: Ints = np.empty((0, 2), np.int32)
        self._nodes_end = self._triangles_end = self._triangles_held = 0

    def add(
        self, vertices: ArrayLike, triangles: ArrayLike, faces: ArrayLike, order: Ints | None = None
    ) -> int:
        mesh = _checked_mesh(vertices, triangles, faces)
        if order is not None and len(order) != len(mesh.triangles):
            raise InvalidValueError(f"The order must have all {len(mesh.triangles)} triangles")
        mesh.order = order
        return self._add(mesh)

    def add_link(self, owner: int) -> int:
        self.owners[row := self._add(_NO_MESH)] = owner
        self.table[row, STATE] = STALE
        return row

    def wanted_links(self) -> list[int]:
        """The links that a ray has asked for, which are stale again afterwards."""
        wanted = np.flatnonzero(self.table[:, STATE] == WANTED).tolist() if self.owners else []
        links = [row for row in wanted if row in self.owners]
        self.table[links, STATE] = STALE
        return links

    def link(self, row: int, target: int) -> None:
        """Give a link its target, which must stay as it is until `unlink`. Prepare it next."""
        self._targets[row] = target
        if self.table[target, STATE] == STALE:
            self.table[target, STATE] = WANTED

    def unlink(self) -> None:
        if self._targets:
            self.table[list(self._targets), STATE], self._targets = STALE, {}

    def _add(self, mesh: _Mesh) -> int:
        row = self._free_rows.pop() if self._free_rows else len(self._meshes)
        if row == len(self.table):
            self.table = grown(self.table, 2 * row)
        self._meshes[row] = mesh
        self._mark_stale(row)
        return row

    def update(
        self, row: int, vertices: ArrayLike, triangles: ArrayLike | None, faces: ArrayLike | None
    ) -> None:
        mesh = self._mesh(row)
        if triangles is None or faces is None:
            points = _checked_vertices(vertices)
            if len(points) != len(mesh.vertices):
                raise InvalidValueError(
                    f"Mesh {row} has {len(mesh.vertices)} vertices, not {len(points)}"
                )
            mesh.vertices = points
        else:
            replacement = _checked_mesh(vertices, triangles, faces)
            keeps_order = mesh.order is not None and len(mesh.order) == len(replacement.faces)
            if keeps_order or np.array_equal(replacement.triangles, mesh.triangles):
                mesh.vertices, mesh.faces = replacement.vertices, replacement.faces
                mesh.triangles = replacement.triangles
            else:
                self._meshes[row] = replacement
                self._release(mesh)
        self._mark_stale(row)

    def remove(self, row: int) -> None:
        mesh = self._mesh(row)
        del self._meshes[row]
        self._free_rows.append(row)
        self.owners.pop(row, None)
        self._targets.pop(row, None)
        self.table[row, STATE] = NO_TRIANGLES
        self._release(mesh)

    def require(self, rows: Ints) -> None:
        """Raise unless each row is a mesh, or NOTHING."""
        for row in set(rows.tolist()) - {NOTHING}:
            self._mesh(row)

    def prepare_wanted(self) -> None:
        """Bring every mesh that a ray has asked for up to date."""
        wanted: list[int] = np.flatnonzero(self.table[:, STATE] == WANTED).tolist()
        new = [row for row in wanted if not self._meshes[row].node_count]
        degraded = [row for row in wanted if self._meshes[row].node_count and not self._refit(row)]
        self._allocate(new)
        for row in new:
            if (order := self._meshes[row].order) is not None:
                nodes, _, span = self._storage(row)
                nodes[:], self.labels[span, TRIANGLE] = empty_tree(1), order
                self._refit(row)
        self._build([row for row in new if self._meshes[row].order is None] + degraded)
        self.table[wanted, STATE] = READY
        self._follow_links()

    def _follow_links(self) -> None:
        if self._targets:
            self.table[list(self._targets)] = self.table[list(self._targets.values())]

    def validate(self) -> None:
        node_users = np.zeros(len(self.nodes), np.int64)
        triangle_users = np.zeros(len(self.corners), np.int64)
        assert (self.table[self._free_rows, STATE] == NO_TRIANGLES).all(), "a removed mesh is live"
        for row, mesh in self._meshes.items():
            if row in self._targets:
                assert (self.table[row] == self.table[self._targets[row]]).all(), "a stale link"
                continue
            if not mesh.node_count:
                assert self.table[row, STATE] != READY, "a mesh is ready but has no tree"
                continue
            nodes, first_leaf, rows = self._storage(row)
            node_users[self.table[row, FIRST_NODE] :][: len(nodes)] += 1
            triangle_users[rows] += 1
            validate_tree(nodes, first_leaf)
            order, slots = self.labels[rows, TRIANGLE], np.arange(len(mesh.triangles))
            assert np.array_equal(np.sort(order), slots), "a triangle is lost"
            boxes = self._kernels.triangle_boxes(self.corners[rows])
            assert (slot_boxes(nodes, first_leaf, slots) == boxes).all(), "a stale box"
            if self.table[row, STATE] == READY:
                corners = mesh.vertices[mesh.triangles[order]]
                assert np.array_equal(self.corners[rows], corners, equal_nan=True), "stale corners"
                assert (self.labels[rows, FACE] == mesh.faces[order]).all(), "stale faces"
        assert (node_users <= 1).all() and (triangle_users <= 1).all(), "meshes share storage"
        assert triangle_users.sum() == self._triangles_held, "the count is wrong"

    def _mesh(self, row: int) -> _Mesh:
        if row not in self._meshes:
            raise InvalidValueError(f"The spatial index has no mesh {row}")
        return self._meshes[row]

    def _mark_stale(self, row: int) -> None:
        self.table[row, STATE] = STALE if len(self._meshes[row].triangles) else NO_TRIANGLES

    def _storage(self, row: int) -> tuple[Floats32, int, slice]:
        """A mesh's nodes, its first leaf, and its rows of `corners` and `labels`."""
        mesh = self._meshes[row]
        _, root, first_leaf, start = self.table[row].tolist()
        nodes = self.nodes[root : root + mesh.node_count]
        return nodes, first_leaf, slice(start, start + len(mesh.triangles))

    def _build(self, rows: list[int]) -> None:
        if not rows:
            return
        meshes = [self._meshes[row] for row in rows]
        corners = np.concatenate([mesh.vertices.take(mesh.triangles, 0) for mesh in meshes])
        ends = np.cumsum([len(mesh.triangles) for mesh in meshes])[:-1]
        box_lists = np.split(self._kernels.triangle_boxes(corners), ends)
        orders = self._kernels.slot_orders(box_lists)
        for row, mesh, points, boxes, order in zip(
            rows, meshes, np.split(corners, ends), box_lists, orders, strict=True
        ):
            nodes, first_leaf, span = self._storage(row)
            self.corners[span] = points.take(order, 0)
            self.labels[span, TRIANGLE], self.labels[span, FACE] = order, mesh.faces[order]
            nodes[:] = empty_tree(1)
            self._kernels.refit_tree(nodes, first_leaf, np.arange(len(order)), boxes.take(order, 0))
            mesh.built_crowding = None

    def _refit(self, row: int) -> bool:
        """Move the triangles within their slots. Says whether the tree is still good."""
        mesh = self._meshes[row]
        nodes, first_leaf, span = self._storage(row)
        if mesh.order is None and mesh.built_crowding is None:
            mesh.built_crowding = crowding(nodes, first_leaf)
        order = self.labels[span, TRIANGLE]
        self.corners[span] = mesh.vertices.take(mesh.triangles.take(order, 0), 0)
        self.labels[span, FACE] = mesh.faces[order]
        boxes = self._kernels.triangle_boxes(self.corners[span])
        self._kernels.refit_tree(nodes, first_leaf, np.arange(len(order)), boxes)
        if mesh.built_crowding is None:
            return True
        return crowding_rise(nodes, first_leaf, mesh.built_crowding) <= _CROWDING_ALLOWANCE

    def _allocate(self, rows: list[int]) -> None:
        counts = [len(self._meshes[row].triangles) for row in rows]
        shapes = [tree_shape(count) for count in counts]
        node_total = sum(node_count for _, node_count in shapes)
        nodes_fit = self._nodes_end + node_total <= len(self.nodes)
        if not nodes_fit or self._triangles_end + sum(counts) > len(self.corners):
            self._repack(node_total, sum(counts))
        for row, (first_leaf, node_count) in zip(rows, shapes, strict=True):
            self.table[row, FIRST_LEAF] = first_leaf
            self._meshes[row].node_count = node_count
            self._take_room(row)
        self._triangles_held += sum(counts)

    def _take_room(self, row: int) -> None:
        self.table[row, FIRST_NODE] = self._nodes_end
        self.table[row, FIRST_TRIANGLE] = self._triangles_end
        self._nodes_end += self._meshes[row].node_count
        self._triangles_end += len(self._meshes[row].triangles)

    def _release(self, mesh: _Mesh) -> None:
        if mesh.node_count:
            self._triangles_held -= len(mesh.triangles)
            if self._triangles_held * _SPARSEST_POOL < len(self.corners):
                self._repack(0, 0)

    def _repack(self, more_nodes: int, more_triangles: int) -> None:
        held = {row: self._storage(row) for row, mesh in self._meshes.items() if mesh.node_count}
        nodes_held = sum(len(nodes) for nodes, _, _ in held.values())
        triangle_room = int(_POOL_GROWTH * self._triangles_held) + more_triangles
        corners, labels = self.corners, self.labels
        self.nodes = np.empty((int(_POOL_GROWTH * nodes_held) + more_nodes, 6, WIDTH), np.float32)
        self.corners = np.empty((triangle_room, 3, 3), np.float32)
        self.labels = np.empty((triangle_room, 2), np.int32)
        self._nodes_end = self._triangles_end = 0
        for row, (old_nodes, _, old_span) in held.items():
            self._take_room(row)
            nodes, _, span = self._storage(row)
            nodes[:] = old_nodes
            self.corners[span], self.labels[span] = corners[old_span], labels[old_span]
        self._follow_links()


def _checked_vertices(vertices: ArrayLike) -> Floats32:
    with np.errstate(over="ignore"):
        points = np.array(vertices, np.float32, order="C")
    if points.size and points.shape[1:] != (3,):
        raise InvalidValueError(f"Mesh vertices must have shape (V, 3), not {points.shape}")
    return points.reshape(-1, 3)


def _checked_mesh(vertices: ArrayLike, triangles: ArrayLike, faces: ArrayLike) -> _Mesh:
    """A checked copy, as the caller may reuse its arrays long before the tree is built."""
    points = _checked_vertices(vertices)
    indices, labels = np.array(triangles, np.int32, order="C"), np.array(faces, np.int32)
    if indices.size and indices.shape[1:] != (3,):
        raise InvalidValueError(f"Mesh triangles must have shape (T, 3), not {indices.shape}")
    indices = indices.reshape(-1, 3)
    if labels.shape != (len(indices),):
        raise InvalidValueError(f"Mesh faces must have shape ({len(indices)},), not {labels.shape}")
    if indices.size and not 0 <= indices.min() <= indices.max() < len(points):
        raise InvalidValueError(f"A triangle uses a vertex outside the mesh's {len(points)}")
    return _Mesh(points, indices, labels)
