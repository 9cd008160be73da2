"""Meshes, their polygons and their vertices, for reading."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...blend.convert.geometry import Geometry, mesh_geometry
from ...core.arrays import Floats, Ints
from ...core.errors import NotFoundError
from ...scene.objects import entity_of
from ...scene.queries.hits import Hit, triangle_of
from .arguments import as_whole_number
from .lists import EXP_ListValue
from .scene_adapter import SceneAdapter
from .unsupported import Unsupported, refusal

_READ_ONLY = Unsupported("meshes can be read and replaced, but not edited", {})


class _ReadOnly:
    """Refuses every edit, and says why."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise refusal(type(self).__name__, name, _READ_ONLY)

    def __getattr__(self, name: str) -> Any:
        is_edit = name.startswith(("set", "transform", "replace"))
        raise refusal(type(self).__name__, name, _READ_ONLY if is_edit else None)


class KX_BlenderMaterial(_ReadOnly):
    """A material. Its name starts with "MA", as in BGE."""

    name: str

    def __init__(self, name: str | None) -> None:
        vars(self).update(name=f"MA{name or ''}")

    def __repr__(self) -> str:
        return self.name


class KX_Mesh(_ReadOnly):
    """A mesh. Each material has an array of the vertices that it uses, in Blender's order."""

    name: str

    def __init__(self, adapter: SceneAdapter, name: str) -> None:
        vars(self).update(_adapter=adapter, name=name, _user=None, _arrays={})

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KX_Mesh) and other.name == self.name

    def __hash__(self) -> int:
        return zlib.crc32(self.name.encode())  # The same in every process, for replays.

    @cached_property
    def materials(self) -> EXP_ListValue:
        surface, names = self._geometry.surface, list(self._geometry.surface.materials)
        slots = self._user.material_slots if self._user else ()
        for index, slot in zip(range(surface.own_slots), slots, strict=False):
            if slot.link == "OBJECT":
                names[index] = slot.material and slot.material.name
        return EXP_ListValue(map(KX_BlenderMaterial, names))

    @property
    def numMaterials(self) -> int:
        return len(self._geometry.surface.materials)

    @property
    def numPolygons(self) -> int:
        return len(self._first_triangles)

    @property
    def polygons(self) -> Sequence[KX_PolyProxy]:
        return _Polygons(self)

    def getMaterialName(self, matid: int) -> str:
        return str(self.materials[self._material(matid)].name)

    def getPolygon(self, index: int) -> KX_PolyProxy:
        index = as_whole_number(self.name, "index", index, 0, self.numPolygons - 1)
        return KX_PolyProxy(self, int(self._first_triangles[index]))

    def getVertexArrayLength(self, matid: int) -> int:
        return len(self._array(matid))

    def getVertex(self, matid: int, index: int) -> KX_VertexProxy:
        array = self._array(matid)
        index = as_whole_number(self.name, "index", index, 0, len(array) - 1)
        return KX_VertexProxy(self, int(array[index]))

    @cached_property
    def _geometry(self) -> Geometry:
        self._adapter.open_runtime()
        known: dict[str, Geometry] = self._adapter.geometries
        if self.name not in known:
            if (mesh := bpy.data.meshes.get(self.name)) is None:
                raise NotFoundError(f'The file has no mesh "{self.name}"')
            known[self.name] = mesh_geometry(mesh)
        return known[self.name]

    @cached_property
    def _first_triangles(self) -> Ints:
        return np.flatnonzero(np.diff(self._geometry.faces, prepend=-1))

    @cached_property
    def _normals(self) -> Floats:
        """Each vertex's normal, from its faces weighted by their angles there, as in Blender."""
        vertices, triangles = self._geometry[:2]
        corners = vertices[triangles].astype(np.float64)
        ahead, behind = corners[:, [1, 2, 0]] - corners, corners[:, [2, 0, 1]] - corners
        crossed = np.cross(ahead, behind)
        areas = np.linalg.norm(crossed, axis=2)
        weights = np.arctan2(areas, (ahead * behind).sum(axis=2)) / np.where(areas, areas, 1.0)
        normals = np.zeros(vertices.shape)
        np.add.at(normals, triangles, crossed * weights[..., None])
        return normals

    @cached_property
    def _uvs(self) -> Floats:
        """Each vertex's UV: on a seam, that of its first corner."""
        geometry = self._geometry
        uvs = np.zeros((len(geometry.vertices), 2))
        if geometry.surface.uvs is not None:
            used, firsts = np.unique(geometry.triangles, return_index=True)
            uvs[used] = np.nan_to_num(geometry.surface.uvs.reshape(-1, 2)[firsts])
        return uvs

    def _material(self, matid: Any) -> int:
        return as_whole_number(self.name, "matid", matid, 0, self.numMaterials - 1)

    def _array(self, matid: Any) -> Any:
        matid, geometry = self._material(matid), self._geometry
        if (slots := geometry.surface.slots) is None:
            return range(0 if matid else len(geometry.vertices))
        if matid not in self._arrays:
            self._arrays[matid] = np.unique(geometry.triangles[slots == matid]).tolist()
        return self._arrays[matid]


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


class KX_PolyProxy(_ReadOnly):
    """A polygon, known by one of its triangles."""

    v1, v2, v3, v4 = map(_corner, range(4))
    visible = collide = True
    material_id: int

    def __init__(self, mesh: KX_Mesh, triangle: int) -> None:
        slots = mesh._geometry.surface.slots
        material_id = 0 if slots is None else int(slots[triangle])
        vars(self).update(_mesh=mesh, _triangle=triangle, material_id=material_id)

    @property
    def vertices(self) -> list[KX_VertexProxy]:
        return [KX_VertexProxy(self._mesh, each) for each in self._outline]

    def getMaterial(self) -> Any:
        return self._mesh.materials[self.material_id]

    def getMaterialName(self) -> str:
        return str(self.material.name)

    material, material_name = property(getMaterial), property(getMaterialName)

    def getMaterialIndex(self) -> int:
        return self.material_id

    def getMesh(self) -> Any:
        return self._mesh

    def getNumVertex(self) -> int:
        return len(self._outline)

    def getVertexIndex(self, vertex: int) -> int:
        """The index of that corner in the vertex array of its material."""
        at = as_whole_number(self._mesh.name, "vertex", vertex, 0, len(self._outline) - 1)
        return bisect_left(self._mesh._array(self.material_id), self._outline[at])

    @cached_property
    def _outline(self) -> list[int]:
        """Its vertices in order, along the edges that its triangles do not share."""
        triangles, faces = self._mesh._geometry[1:3]
        first = last = self._triangle
        while first and faces[first - 1] == faces[first]:
            first -= 1
        while last + 1 < len(faces) and faces[last + 1] == faces[last]:
            last += 1
        own = triangles[first : last + 1].tolist()
        edges = [edge for a, b, c in own for edge in ((a, b), (b, c), (c, a))]
        inner = {(b, a) for a, b in edges}
        after = {a: b for a, b in edges if (a, b) not in inner}
        outline = [own[0][0]]
        while (vertex := after.pop(outline[-1], outline[0])) != outline[0]:
            outline.append(vertex)
        return outline


def _number(vector: str, index: int) -> property:
    return property(lambda self: getattr(self, vector)[index])


class KX_VertexProxy(_ReadOnly):
    """A vertex. Its vectors are frozen, so that changing one in place fails too."""

    x, y, z = (_number("XYZ", index) for index in range(3))
    u, v = (_number("UV", index) for index in range(2))

    def __init__(self, mesh: KX_Mesh, index: int) -> None:
        vars(self).update(_mesh=mesh, _index=index)

    def getXYZ(self) -> Vector:
        return Vector(self._mesh._geometry.vertices[self._index].tolist())

    def getUV(self) -> Vector:
        return Vector(self._mesh._uvs[self._index].tolist())

    def getNormal(self) -> Any:
        return Vector(self._mesh._normals[self._index].tolist()).normalized()

    XYZ = property(lambda self: self.getXYZ().freeze())
    UV = property(lambda self: self.getUV().freeze())
    normal = property(lambda self: self.getNormal().freeze())


def polygon_at(adapter: SceneAdapter, hit: Hit) -> KX_PolyProxy:
    """The polygon that a ray hit, of the mesh with its modifiers and its pose."""
    geometry, triangle = triangle_of(hit)
    mesh = KX_Mesh(adapter, hit.object.mesh or hit.object.name)
    vars(mesh).update(_geometry=geometry, _user=entity_of(hit.object).definition.object)
    return KX_PolyProxy(mesh, triangle)
