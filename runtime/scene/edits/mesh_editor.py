"""Edits a mesh as arrays, which are written to its play copy once for all of a tick's edits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bmesh
import numpy as np

from ...blend.convert.vertex_arrays import MeshArrays, read, unit
from ...core.arrays import Floats, Floats32
from ..copies.play_copies import plain

if TYPE_CHECKING:
    from .edits import Edits

_POSITIONS, _NORMALS = ("positions", 0), ("normals", 0)


class MeshEditor:
    """Each method that gives an array notes that the caller is about to write to it."""

    def __init__(self, edits: Edits, mesh: Any) -> None:
        """`mesh` is one of the file, or one that was made in play."""
        self._edits, self.mesh = edits, mesh
        self._arrays: MeshArrays | None = None
        self._changed: set[tuple[str, int]] = set()
        self._has_own_normals = self._is_torn = False

    @property
    def arrays(self) -> MeshArrays:
        if self._arrays is None:
            self._arrays = MeshArrays(self.current(), self._edits.engine)
        return self._arrays

    def current(self) -> Any:
        """The data-block as it is now, only to be read."""
        if copy := self._edits.find_mesh(self.mesh):
            copy.flush()
            copy.poll()
        return plain(copy.block if copy else self.mesh)

    def materials(self) -> Any:
        copy = self._edits.find_mesh(self.mesh)
        return plain(copy.block if copy else self.mesh).materials

    def outdate(self) -> None:
        """Drop the arrays, since the data-block has been changed in another way."""
        self._arrays, self._changed = None, set()
        self._has_own_normals = self._is_torn = False

    def positions(self) -> Floats32:
        return self._edit(_POSITIONS).positions

    def normals(self) -> Floats32:
        arrays, self._has_own_normals = self._edit(_NORMALS), True
        return arrays.normals

    def uvs(self, layer: int) -> Floats32:
        arrays = self.arrays
        while len(arrays.uvs) <= layer:
            arrays.uvs.append(np.zeros((len(arrays.vertex_of), 2), np.float32))
        return self._edit(("uvs", layer)).uvs[layer]

    def colors(self, layer: int) -> Floats32:
        arrays = self.arrays
        while len(arrays.colors) <= layer:
            arrays.colors.append(np.ones((len(arrays.vertex_of), 4), np.float32))
        return self._edit(("colors", layer)).colors[layer]

    def transform(self, material: int, matrix: Floats) -> None:
        """Move the vertices of a material, or with -1 all."""
        positions, normals = self.positions(), self.arrays.normals
        some: Any = slice(None) if material < 0 else self.arrays.members[material]
        positions[some] = positions[some] @ matrix[:3, :3].T + matrix[:3, 3]
        normals[some] = unit(normals[some] @ np.linalg.pinv(matrix[:3, :3]))

    def transform_uvs(self, material: int, matrix: Floats, layer: int, source: int) -> None:
        arrays, uvs = self.arrays, self.uvs(layer)
        is_all = material < 0 or len(arrays.slots) == 1
        some: Any = slice(None) if is_all else arrays.corner_materials == material
        before = arrays.uvs[source][some] if source < len(arrays.uvs) else uvs[some] * 0.0
        uvs[some] = before @ matrix[:2, :2].T + matrix[:2, 3]

    def set_material(self, slot: int, material: Any) -> None:
        copy = self._edits.mesh(self.mesh)
        if len(materials := plain(copy.block).materials):
            materials[slot] = material
        else:
            materials.append(material)
        copy.values.poll()

    def _edit(self, what: tuple[str, int]) -> MeshArrays:
        arrays = self.arrays
        if not self._changed:
            copy = self._edits.mesh(self.mesh)
            copy.write_pending, self._edits.unwritten[copy] = self._write, None
        self._changed.add(what)
        return arrays

    def _write(self) -> None:
        copy, changed, self._changed = self._edits.mesh(self.mesh), self._changed, set()
        mesh, arrays = plain(copy.block), self._arrays
        if not (arrays and len(mesh.loops) == len(arrays.vertex_of)):  # As after `to_mesh`.
            return
        if is_reshaped := _POSITIONS in changed:
            self._write_positions(mesh, arrays)
        for kind, layer in sorted(changed):
            if kind == "uvs":
                while len(arrays.uv_names) <= layer:
                    arrays.uv_names.append(mesh.uv_layers.new(do_init=False).name)
                values = arrays.uvs[layer].ravel()
                mesh.attributes[arrays.uv_names[layer]].data.foreach_set("vector", values)
            elif kind == "colors":
                _write_colors(mesh, arrays, layer)
        if is_reshaped:
            mesh.update()
        if self._has_own_normals and (is_reshaped or _NORMALS in changed):
            mesh.shade_smooth()  # Before 4.5, a flat face has no custom normals.
            mesh.normals_split_custom_set(unit(arrays.normals)[arrays.vertex_of])
        mesh.update_tag()
        self._edits.on_mesh_edited(copy, is_reshaped)

    def _write_positions(self, mesh: Any, arrays: MeshArrays) -> None:
        if not self._is_torn:
            before = read(mesh.vertices, "co", 3)
            (positions := before.copy())[arrays.sources] = arrays.positions
            if (positions[arrays.sources] != arrays.positions).any():  # Split vertices have parted.
                _separate_faces(mesh)
                self._has_own_normals = self._is_torn = True
        if self._is_torn:
            positions = (before := read(mesh.vertices, "co", 3)).copy()
            own = read(mesh.loops, "vertex_index", 1, np.int32)
            positions[own] = arrays.positions[arrays.vertex_of]
        mesh.attributes["position"].data.foreach_set("vector", positions.ravel())
        for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
            key.data.foreach_set("co", (read(key.data, "co", 3) + positions - before).ravel())


def _write_colors(mesh: Any, arrays: MeshArrays, layer: int) -> None:
    layers = mesh.color_attributes
    while len(arrays.color_names) <= layer:
        arrays.color_names.append(layers.new("Col", "BYTE_COLOR", "CORNER").name)
        layers.default_color_name = layers.active_color_name = arrays.color_names[0]
    attribute, values = mesh.attributes[arrays.color_names[layer]], arrays.colors[layer]
    if attribute.domain == "POINT":
        by_point = read(attribute.data, "color_srgb", 4)
        by_point[read(mesh.loops, "vertex_index", 1, np.int32)], values = values, by_point
    attribute.data.foreach_set("color_srgb", values.ravel())


def _separate_faces(mesh: Any) -> None:
    """Give each corner a vertex of its own. Corners keep their order."""
    parts = bmesh.new()
    parts.from_mesh(mesh)
    for face in parts.faces:
        for loop in face.loops:
            bmesh.utils.loop_separate(loop)
    parts.to_mesh(mesh)
    parts.free()
