"""Meshes and their polygons. An edit lasts for this play, and shows on all that have the mesh."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...blend.convert.geometry import Geometry, mesh_geometry
from ...blend.convert.linked_library import find_block
from ...blend.convert.vertex_arrays import HitArrays, VertexArrays
from ...blend.settings.pointers import pointed_to
from ...core.arrays import Floats
from ...core.checks import checked_number
from ...core.errors import InvalidValueError, NotFoundError
from ...scene.copies.play_copies import original_of, plain
from ...scene.edits.mesh_editor import MeshEditor
from ...scene.evaluation.static_geometry import is_bare_mesh
from ...scene.objects import entity_of
from ...scene.queries.hits import Hit, triangle_of
from .arguments import as_transform, as_whole_number
from .lists import EXP_ListValue
from .material import KX_BlenderMaterial, block_of
from .scene_adapter import SceneAdapter
from .vertex import MOST_LAYERS, KX_VertexProxy


class KX_Mesh:
    """A mesh. Each material has an array of the vertices that it uses."""

    name: str

    def __init__(self, adapter: SceneAdapter, mesh: Any, user: Any = None) -> None:
        """`mesh` is a data-block or its name. `user` is an object, whose own materials count."""
        self._adapter, self._user = adapter, user
        self._data = original_of(find_mesh(adapter, mesh) if isinstance(mesh, str) else mesh)
        self.name = str(self._data.name)

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KX_Mesh) and other._data == self._data

    def __hash__(self) -> int:
        return zlib.crc32(self.name.encode())  # The same in every process, for replays.

    @property
    def materials(self) -> EXP_ListValue:
        return EXP_ListValue(map(self._material_in, self._arrays.slots))

    @property
    def numMaterials(self) -> int:
        return len(self._arrays.slots)

    @property
    def numPolygons(self) -> int:
        return self._arrays.polygon_count

    @property
    def polygons(self) -> Sequence[KX_PolyProxy]:
        return _Polygons(self)

    def getMaterialName(self, matid: int) -> str:
        return "" if self._is_spare(matid) else str(self.materials[self._matid(matid)].name)

    def getTextureName(self, matid: int) -> str:
        textures = [] if self._is_spare(matid) else self.materials[self._matid(matid)].textures
        return str(textures[0].name) if textures else ""

    def getPolygon(self, index: int) -> KX_PolyProxy:
        index = as_whole_number(self.name, "index", index, 0, self.numPolygons - 1)
        return KX_PolyProxy(self, lambda: index)

    def getVertexArrayLength(self, matid: int) -> int:
        return 0 if self._is_spare(matid) else len(self._arrays.members[self._matid(matid)])

    def getVertex(self, matid: int, index: int) -> KX_VertexProxy:
        array = self._arrays.members[self._matid(matid)]
        index = as_whole_number(self.name, "index", index, 0, len(array) - 1)
        return KX_VertexProxy(self, array.item(index))

    def transform(self, matid: int, matrix: Any) -> None:
        self._editor.transform(self._matid(matid, -1), self._matrix(matrix))

    def transformUV(
        self, matid: int, matrix: Any, uv_index: int = -1, uv_index_from: int = -1
    ) -> None:
        """Transform one UV layer, or with -1 all. It starts as a copy of `uv_index_from`."""
        editor, matid, matrix = self._editor, self._matid(matid, -1), self._matrix(matrix)
        layer = as_whole_number(self.name, "uv_index", uv_index, -1, MOST_LAYERS - 1)
        source = as_whole_number(self.name, "uv_index_from", uv_index_from, -1, MOST_LAYERS - 1)
        layers = [layer] if layer >= 0 else range(len(editor.arrays.uvs) or 1)
        for each in sorted(layers, key=lambda each: each == source):
            editor.transform_uvs(matid, matrix, each, each if source < 0 else source)

    def replaceMaterial(self, matid: int, material: Any) -> None:
        if isinstance(material, KX_BlenderMaterial):
            block = block_of(material)
        elif not (block := isinstance(material, str) and _named_material(material)):
            raise InvalidValueError(f'"{self.name}": {material!r} is not a material, or its name')
        self._editor.set_material(self._arrays.slots[self._matid(matid)], block)

    def copy(self) -> KX_Mesh:
        """A new mesh, as this one is now. It lasts until the scene ends."""
        edits = self._adapter.open_runtime().edits
        self._editor.current()  # With the edits of this tick.
        copy = edits.find_mesh(self._data)
        return KX_Mesh(
            self._adapter, edits.new_mesh(copy.block if copy else self._data), self._user
        )

    def constructBvh(self, transform: Any = None, epsilon: float = 0.0) -> Any:
        """A tree whose indices are those of its polygons."""
        arrays, matrix = self._arrays, np.eye(4) if transform is None else self._matrix(transform)
        points = arrays.positions @ matrix[:3, :3].T + matrix[:3, 3]
        polygons = [arrays.polygon(index)[1] for index in range(arrays.polygon_count)]
        epsilon = checked_number(self.name, "epsilon", epsilon, 0.0)
        trees: Any = BVHTree  # Its stub returns nothing.
        return trees.FromPolygons(points.tolist(), polygons, epsilon=epsilon)

    @property
    def _editor(self) -> MeshEditor:
        return self._adapter.open_runtime().edits.editor(self._data)

    @property
    def _arrays(self) -> VertexArrays:
        return self._editor.arrays

    @property
    def _geometry(self) -> Geometry:
        return mesh_geometry(self._editor.current())

    def _material_in(self, slot: int) -> KX_BlenderMaterial:
        own = self._user.material_slots if self._user else ()
        if slot < len(own) and own[slot].link == "OBJECT":
            return KX_BlenderMaterial(self._adapter, own[slot].material)
        listed = self._editor.materials()
        return KX_BlenderMaterial(self._adapter, listed[slot] if slot < len(listed) else None)

    def _matid(self, matid: Any, least: int = 0) -> int:
        return as_whole_number(self.name, "matid", matid, least, self.numMaterials - 1)

    def _is_spare(self, matid: Any) -> bool:
        """Whether it is a material that the mesh lacks, which the old engines let pass."""
        is_lacking = isinstance(matid, int) and not 0 <= matid < self.numMaterials
        return is_lacking and self._adapter.runtime.converted.engine.is_old

    def _matrix(self, matrix: Any) -> Floats:
        return np.reshape(as_transform(self.name, "matrix", matrix), (3, 4))


class _HitMesh(KX_Mesh):
    """A shape with its modifiers and its pose, which has no data-block to edit."""

    def __init__(self, adapter: SceneAdapter, name: str, geometry: Geometry, user: Any) -> None:
        self._adapter, self._user, self._data, self.name = adapter, user, user.data, name
        self._shape = geometry

    @property
    def _editor(self) -> MeshEditor:
        raise InvalidValueError(
            f'"{self.name}": the mesh that a ray hit has modifiers or shape keys applied, and '
            "cannot be edited; edit the object's `meshes[0]`"
        )

    @cached_property
    def _arrays(self) -> VertexArrays:
        return HitArrays(self._shape)

    @property
    def _geometry(self) -> Geometry:
        return self._shape

    def _material_in(self, slot: int) -> KX_BlenderMaterial:
        surface, own = self._shape.surface, self._user.material_slots
        if slot < min(surface.own_slots, len(own)) and own[slot].link == "OBJECT":
            return KX_BlenderMaterial(self._adapter, own[slot].material)
        return KX_BlenderMaterial(self._adapter, _named_material(surface.materials[slot] or ""))


class _Polygons(Sequence[Any]):
    """The polygons of a mesh, each made as it is read."""

    def __init__(self, mesh: KX_Mesh) -> None:
        self._mesh = mesh

    def __len__(self) -> int:
        return self._mesh.numPolygons

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        get = self._mesh.getPolygon
        return list(map(get, chosen)) if isinstance(index, slice) else get(chosen)


def _corner(index: int) -> property:
    return property(lambda self: self.getVertexIndex(index) if index < self.getNumVertex() else 0)


class KX_PolyProxy:
    """A polygon. Of one that a ray hit, the material is known without reading the mesh."""

    v1, v2, v3, v4 = map(_corner, range(4))

    def __init__(self, mesh: KX_Mesh, index: Callable[[], int], slot: int | None = None) -> None:
        self._mesh, self._index, self._slot = mesh, index, slot

    @property
    def vertices(self) -> list[KX_VertexProxy]:
        return [KX_VertexProxy(self._mesh, each) for each in self._polygon[1]]

    def getMaterialIndex(self) -> int:
        return self._polygon[0]

    def getMaterial(self) -> KX_BlenderMaterial:
        mesh, slot = self._mesh, self._slot
        return mesh._material_in(mesh._arrays.slots[self.material_id] if slot is None else slot)

    def getMaterialName(self) -> str:
        return self.getMaterial().name

    def getTextureName(self) -> str:
        return str(next((each.name for each in self.getMaterial().textures), ""))

    def isVisible(self) -> bool:
        material = block_of(self.getMaterial())
        return not (material and material.diffuse_color[3] == 0.0)

    def isCollider(self) -> bool:
        stored = pointed_to(block_of(self.getMaterial()), "playgraph")
        return not stored or bool(stored.is_solid)

    material_id, material = property(getMaterialIndex), property(getMaterial)
    material_name, texture_name = property(getMaterialName), property(getTextureName)
    visible, collide = property(isVisible), property(isCollider)

    def getMesh(self) -> KX_Mesh:
        return self._mesh

    def getNumVertex(self) -> int:
        return len(self._polygon[1])

    def getVertexIndex(self, vertex: int) -> int:
        """That corner's index in its material's array of vertices. A triangle's fourth is 0."""
        matid, vertices = self._polygon
        at = as_whole_number(self._mesh.name, "vertex", vertex, 0, max(len(vertices) - 1, 3))
        array = self._mesh._arrays.members[matid]
        return int(array.searchsorted(vertices[at])) if at < len(vertices) else 0

    @cached_property
    def _polygon(self) -> tuple[int, list[int]]:
        return self._mesh._arrays.polygon(self._index())


def find_mesh(adapter: SceneAdapter, name: str) -> Any:
    runtime = adapter.open_runtime()
    found = runtime.edits.made.get(name) or find_block(runtime.libraries, "meshes", name, None)
    # An object of a library brings its mesh along.
    if (found := found or bpy.data.meshes.get(name)) is None:
        raise NotFoundError(f'The file has no mesh "{name}"')
    return found


def data_of(mesh: Any) -> Any:
    """The data-block of a `KX_Mesh`. Anything else is returned as it is."""
    return mesh._data if isinstance(mesh, KX_Mesh) else mesh


def polygon_at(adapter: SceneAdapter, hit: Hit) -> KX_PolyProxy:
    """The polygon that a ray hit. With modifiers or a pose, it is of the mesh that those give."""
    (geometry, triangle), entity = triangle_of(hit), entity_of(hit.object)
    definition, slots = entity.definition, geometry.surface.slots
    data = entity.swapped_data or definition.object.data
    is_own = definition.type == "MESH" and is_bare_mesh(definition, data)
    if is_own and len(geometry.faces) == len(plain(data).loop_triangles):
        mesh = KX_Mesh(adapter, data, definition.object)
    else:
        mesh = _HitMesh(adapter, hit.object.mesh or hit.object.name, geometry, definition.object)
    slot = 0 if slots is None else int(slots[triangle])
    return KX_PolyProxy(mesh, lambda: mesh._arrays.polygon_of(triangle), slot)


def _named_material(name: str) -> Any:
    return bpy.data.materials.get(name) or bpy.data.materials.get(name.removeprefix("MA"))
