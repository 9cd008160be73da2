"""A node's *frame*, the space that its channels are in, from just the ancestors that changed."""

from struct import Struct

import numpy as np

from ...core.graph import links
from ...core.graph.relations import frames
from ...core.kernels.transforms import NONE, POINT, SLOW, SOLVED
from ...core.maths import scalar_matrix
from ...core.maths.channels import CHANNEL_COUNT, DELTA_LOCATION, DELTA_SCALE, SCALE, SHEAR
from ...core.maths.scalar_matrix import IDENTITY, Affine, affine_of, affine_product, transform_point
from ...core.maths.scalar_rotation import Triple, read_rotation, rotation_rows
from .table import Entity, EntityTable

read_location_and_delta = Struct(f"3d{8 * (DELTA_LOCATION - 3)}x3d").unpack_from
_read_scale_and_delta = Struct(f"3d{8 * (DELTA_SCALE - SCALE - 3)}x3d").unpack_from
_read_three, _read_matrix = Struct("3d").unpack_from, Struct("12d").unpack_from
_MATRIX_BYTES = 128
# Deeper than this, one update of the graph costs less than every member of a chain climbing it.
_MOST_ANCESTORS = 24


class ParentSpace:
    __slots__ = ("_cells", "_entity", "_graph", "_slot", "_table")

    def __init__(self, table: EntityTable, entity: Entity) -> None:
        self._table, self._entity, self._slot = table, entity, table.slot_of(entity)
        self._graph, self._cells = table.graph, table.graph.nodes.cells

    def _solved_world(self) -> Affine:
        self._graph.update()
        return _read_matrix(self._cells.world, _MATRIX_BYTES * self._slot)

    def _has_driver(self, slot: int) -> bool:
        """Whether Blender supplies some of its channels."""
        animation = self._table.by_slot[slot].definition.animation
        return bool(animation and animation.blender_columns)

    def _scale_of(self, slot: int) -> Triple:
        at = 8 * (slot * CHANNEL_COUNT + SCALE)
        x, y, z, dx, dy, dz = _read_scale_and_delta(self._cells.channels, at)
        return x * dx, y * dy, z * dz

    def _basis(self, slot: int, scale: Triple | None = None) -> Affine:
        channels, at = self._cells.channels, slot * CHANNEL_COUNT
        rotation = read_rotation(channels, at, self._cells.rotation_mode[slot])
        (a, b, c), (e, f, g), (i, j, k) = rotation_rows(rotation)
        xy, xz, yz = _read_three(channels, 8 * (at + SHEAR))
        if xy or xz or yz:
            yy, zz = max(0.0, 1.0 - xy * xy) ** 0.5, max(0.0, 1.0 - xz * xz - yz * yz) ** 0.5
            c, g, k = transform_point((a, b, c, 0.0, e, f, g, 0.0, i, j, k, 0.0), xz, yz, zz)
            b, f, j = a * xy + b * yy, e * xy + f * yy, i * xy + j * yy
        u, v, w = scale or self._scale_of(slot)
        x, y, z, dx, dy, dz = read_location_and_delta(channels, 8 * at)
        return a * u, b * v, c * w, x + dx, e * u, f * v, g * w, y + dy, i * u, j * v, k * w, z + dz

    def _frame(self, slot: int) -> Affine:
        cells, graph = self._cells, self._graph
        flags, parent = cells.flags[slot], cells.parent[slot]
        if flags & SLOW:
            return affine_of(graph.nodes.slow_frames[graph.nodes.slow_row[slot]])
        if parent == NONE and not flags:
            return IDENTITY
        if flags & (POINT | SOLVED) or slot in graph.anchors:
            graph.update()
            return affine_of(frames(graph.nodes, np.array([slot]))[0])
        offset = _read_matrix(cells.offset, _MATRIX_BYTES * slot)
        if parent == NONE:
            return offset
        return affine_product(self._world_of(parent), offset)

    def _world_of(self, slot: int) -> Affine:
        """A node's world matrix, multiplied down from the highest ancestor that was written to."""
        cells = self._cells
        stale = [] if self._graph.is_current else self._stale_path(slot)
        if not stale:
            return _read_matrix(cells.world, _MATRIX_BYTES * slot)
        top = stale.pop()
        above = cells.parent[top]
        if above == NONE or cells.flags[top]:
            frame, basis = self._frame(top), self._basis(top)
            world = basis if frame is IDENTITY else affine_product(frame, basis)
        else:
            world = _read_matrix(cells.world, _MATRIX_BYTES * above)
            stale.append(top)
        for node in reversed(stale):
            offset = _read_matrix(cells.offset, _MATRIX_BYTES * node)
            world = affine_product(affine_product(world, offset), self._basis(node))
        return world

    def _stale_path(self, slot: int) -> list[int]:
        """It and its ancestors, up to the last whose world matrix is out of date."""
        cells, graph = self._cells, self._graph
        path: list[int] = []
        stale = 0
        while slot != NONE:
            flags = cells.flags[slot]
            is_solved = flags & (POINT | SOLVED) or slot in graph.anchors or self._has_driver(slot)
            if is_solved or len(path) == _MOST_ANCESTORS:
                graph.update()
                return []
            path.append(slot)
            if cells.scheduled[slot]:
                stale = len(path)
            slot = NONE if flags & SLOW else cells.parent[slot]
        return path[:stale]

    def _mirror_signs(self, frame: Affine) -> Triple:
        """The signs of a frame's axes. Only the ancestor that mirrored it says which is flipped."""
        if scalar_matrix.determinant(frame) >= 0.0:
            return 1.0, 1.0, 1.0
        scales = map(self._scale_of, links.ancestors(self._graph.nodes, self._slot))
        mirrored = next((s for s in scales if s[0] * s[1] * s[2] < 0.0), (1, 1, 1))
        return scalar_matrix.scale_signs(frame, mirrored)
