"""A crowd: skins that look alike, drawn from the vertices that our kernels give."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import bmesh
import numpy as np

from ...core.arrays import Bools, Floats, Floats32, Ints
from .attributes import write_attribute
from .context import DisplayContext
from .real_object import ZERO_SCALE

# Blender takes as long to update an object as to copy 10,000 vertices, so skins are merged into
# meshes of up to this many. Filling a larger one would stall a frame.
_MOST_VERTICES = 1 << 15
# Deformed in one call. The vertices of many more would leave the cache before they are written.
_MESHES_AT_ONCE = 16
# Fewer skins than this are not worth merging.
_SMALLEST_MERGED = 16
# About how much a merged skin's scales may differ. Blending a rotation gives nearly this.
_UNEVEN = 0.004

# Given slots, and a matrix from each one's own space to another: their vertices in that space.
Deform = Callable[[Ints, Floats], Floats32]


class CrowdMesh:
    """One object that draws a fixed number of skins, in the space of the first."""

    def __init__(self, obj: Any) -> None:
        self.object = obj
        self.slots: Ints | None = None  # None while it is spare.

    def fill(self, source: Any, count: int) -> None:
        """BMesh keeps every attribute and the custom normals, and rebuilds no relations."""
        editable = bmesh.new()
        for _ in range(count):
            editable.from_mesh(source)
        editable.to_mesh(self.object.data)
        editable.free()

    def write(self, matrix: Floats, vertices: Floats32) -> None:
        mesh = self.object.data
        write_attribute(mesh, "position", vertices.reshape(-1, 3))
        mesh.vertices[0].co = vertices[0, 0].tolist()  # Tags it, and drops its normals and bounds.
        self.object.matrix_parent_inverse = matrix.T.tolist()

    def shrink(self) -> None:
        if self.slots is not None:
            self.object.matrix_parent_inverse, self.slots = ZERO_SCALE, None


class Crowd:
    """Its meshes hold powers of two of its skins, so that any number can be drawn without waste."""

    def __init__(self, context: DisplayContext, obj: Any, can_merge: bool) -> None:
        """`obj` has the mesh at rest, and only the modifiers that come after the armature's."""
        self._context, self._model, self._source = context, obj, obj.data
        fitting = _MOST_VERTICES // len(obj.data.vertices) if can_merge else 1
        self._largest = 1 << max(fitting.bit_length() - 1, 0)
        self._meshes: dict[int, list[CrowdMesh]] = defaultdict(list)  # By their number of skins.
        self._unfilled: list[CrowdMesh] = []
        self._mesh_count = 0
        obj.matrix_parent_inverse = ZERO_SCALE

    def reserve(self, members: int) -> None:
        """Link enough objects to draw any number of skins up to that."""
        merged = members // self._largest + self._largest.bit_length()
        self._link(min(members, _SMALLEST_MERGED + merged))

    def write(self, slots: Ints, stale: Bools, deform: Deform) -> int:
        """Draw just those skins, and count the ones that are written. `stale` is by slot."""
        worlds = self._context.interpolator.matrices(slots).transpose(0, 2, 1).astype(np.float64)
        written: list[tuple[CrowdMesh, Ints]] = []
        used: dict[int, int] = defaultdict(int)
        for rows in self._divide(worlds):
            mesh, own = self._mesh(len(rows), used[len(rows)]), slots[rows]
            used[len(rows)] += 1
            if mesh.slots is None or stale[own].any() or (mesh.slots != own).any():
                mesh.slots = own
                written.append((mesh, rows))
        for size, meshes in self._meshes.items():
            for mesh in meshes[used[size] :]:
                mesh.shrink()
        for first in range(0, len(written), _MESHES_AT_ONCE):
            _write(written[first : first + _MESHES_AT_ONCE], worlds, slots, deform)
        return sum(len(rows) for _, rows in written)

    def clear(self) -> None:
        for mesh in (mesh for meshes in self._meshes.values() for mesh in meshes):
            mesh.shrink()

    def _divide(self, worlds: Floats) -> list[Ints]:
        """The rows for each mesh. A skin that is mirrored or stretched needs one to itself."""
        if len(worlds) < _SMALLEST_MERGED or self._largest == 1:
            return list(np.arange(len(worlds))[:, None])
        can_merge = _keeps_angles(worlds[:, :3, :3])
        parts, left = list(np.flatnonzero(~can_merge)[:, None]), np.flatnonzero(can_merge)
        while len(left):
            size = min(self._largest, 1 << len(left).bit_length() - 1)
            parts.append(left[:size])
            left = left[size:]
        return parts

    def _mesh(self, size: int, number: int) -> CrowdMesh:
        meshes = self._meshes[size]
        if number == len(meshes):
            self._link(self._mesh_count + (not self._unfilled))
            meshes.append(self._unfilled.pop())
            meshes[-1].fill(self._source, size)
        return meshes[number]

    def _link(self, needed: int) -> None:
        """Have that many objects. A link rebuilds the relations, so their number doubles."""
        if needed > self._mesh_count:
            temp_ids = self._context.temp_ids
            for _ in range(max(needed - self._mesh_count, self._mesh_count)):
                obj = temp_ids.copy(self._model)
                obj.data = temp_ids.copy(self._source)
                bmesh.new().to_mesh(obj.data)  # Unlike `clear_geometry`, it keeps names and groups.
                self._context.link(obj)
                self._unfilled.append(CrowdMesh(obj))
                self._mesh_count += 1


def _write(
    meshes: list[tuple[CrowdMesh, Ints]], worlds: Floats, slots: Ints, deform: Deform
) -> None:
    """Write meshes, each of which has those rows of `worlds` and `slots`."""
    spaces = np.concatenate([_relative(worlds[rows]) for _, rows in meshes])
    vertices = deform(np.concatenate([slots[rows] for _, rows in meshes]), spaces)
    for mesh, rows in meshes:
        mesh.write(worlds[rows[0]], vertices[: len(rows)])
        vertices = vertices[len(rows) :]


def _relative(worlds: Floats) -> Floats:
    """The matrices in the space of the first."""
    return np.eye(4)[None] if len(worlds) == 1 else np.linalg.inv(worlds[0]) @ worlds


def _keeps_angles(axes: Floats) -> Bools:
    """Which are a rotation with an even, positive scale. Any other would alter smooth normals."""
    # Of all matrices with a volume, these have the shortest axes.
    with np.errstate(all="ignore"):
        squares = np.square(axes).sum(axis=(1, 2)) / 3
        return np.asarray(np.linalg.det(axes) > (1.0 - _UNEVEN**2) * squares**1.5)
