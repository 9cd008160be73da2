"""A vertex of a mesh."""

from __future__ import annotations

import struct
from typing import Any, Protocol

import numpy as np
from mathutils import Vector

from ...blend.convert.vertex_arrays import VertexArrays
from ...core.checks import checked_number, checked_vector
from ...scene.edits.mesh_editor import MeshEditor

MOST_LAYERS = 8


class Owner(Protocol):
    """The mesh, as a vertex sees it."""

    name: str

    @property
    def _arrays(self) -> VertexArrays: ...

    @property
    def _editor(self) -> MeshEditor: ...


def _number(vector: str, index: int) -> property:
    def write(vertex: KX_VertexProxy, number: Any) -> None:
        numbers = getattr(vertex, f"get{vector}")()
        numbers[index] = checked_number(vertex._mesh.name, "a vertex's value", number)
        getattr(vertex, f"set{vector}")(numbers)

    return property(lambda vertex: getattr(vertex, f"get{vector}")()[index], write)


def _channel(index: int) -> property:
    def write(vertex: KX_VertexProxy, number: Any) -> None:
        color = vertex.color
        color[index] = checked_number(vertex._mesh.name, "a vertex's colour", number)
        vertex.color = color

    return property(lambda vertex: vertex.color[index], write)


class KX_VertexProxy:
    """A vertex. Each of its vectors is a copy, as in BGE: assign it to change the vertex."""

    __slots__ = ("_index", "_mesh")

    x, y, z = (_number("XYZ", index) for index in range(3))
    u, v = (_number("UV", index) for index in range(2))
    u2, v2 = (_number("UV2", index) for index in range(2))
    r, g, b, a = map(_channel, range(4))

    def __init__(self, mesh: Owner, index: int) -> None:
        self._mesh, self._index = mesh, index

    def getXYZ(self) -> Vector:
        return Vector(self._mesh._arrays.positions[self._index].tolist())

    def setXYZ(self, pos: Any) -> None:
        pos = checked_vector(self._mesh.name, "a vertex's position", pos, 3)
        self._mesh._editor.positions()[self._index] = pos

    def getNormal(self) -> Vector:
        return Vector(self._mesh._arrays.normals[self._index].tolist())

    def setNormal(self, normal: Any) -> None:
        normal = checked_vector(self._mesh.name, "a vertex's normal", normal, 3)
        self._mesh._editor.normals()[self._index] = normal

    def getUV(self) -> Vector:
        return self._read(self._mesh._arrays.uvs, 0, (0.0, 0.0))

    def setUV(self, uv: Any) -> None:
        self._set_uv(0, uv)

    def getUV2(self) -> Vector:
        return self._read(self._mesh._arrays.uvs, 1, (0.0, 0.0))

    def setUV2(self, uv: Any, unit: Any = None) -> None:
        """It takes a vector, a vector and a texture unit, or two numbers."""
        self._set_uv(1, uv if hasattr(uv, "__len__") else (uv, unit))

    def getRGBA(self) -> int:
        """Its colour, as four bytes of a signed number, with red the lowest."""
        return int(struct.unpack("<i", bytes(round(255 * each) for each in self.color))[0])

    def setRGBA(self, col: Any) -> None:
        if isinstance(col, int):
            col = [each / 255 for each in (col % 2**32).to_bytes(4, "little")]
        self._set_color(0, col)

    XYZ, normal = property(getXYZ, setXYZ), property(getNormal, setNormal)
    UV = property(getUV, setUV)
    color = property(lambda self: self.colors[0], setRGBA)

    @property
    def uvs(self) -> list[Vector]:
        layers = self._mesh._arrays.uvs
        return [self._read(layers, at, (0.0, 0.0)) for at in range(len(layers) or 1)]

    @uvs.setter
    def uvs(self, uvs: Any) -> None:
        for layer, uv in zip(range(MOST_LAYERS), uvs, strict=False):
            self._set_uv(layer, uv)

    @property
    def colors(self) -> list[Vector]:
        layers = self._mesh._arrays.colors
        return [self._read(layers, at, (1.0,) * 4) for at in range(len(layers) or 1)]

    @colors.setter
    def colors(self, colors: Any) -> None:
        for layer, color in zip(range(MOST_LAYERS), colors, strict=False):
            self._set_color(layer, color)

    def _read(self, layers: list[Any], layer: int, default: tuple[float, ...]) -> Vector:
        corners = self._mesh._arrays.corners(self._index)
        is_there = layer < len(layers) and len(corners)
        return Vector(layers[layer][corners[0]].tolist() if is_there else default)

    def _set_uv(self, layer: int, uv: Any) -> None:
        uv, editor = checked_vector(self._mesh.name, "a vertex's UV", uv, 2), self._mesh._editor
        editor.uvs(layer)[editor.arrays.corners(self._index)] = uv

    def _set_color(self, layer: int, color: Any) -> None:
        color, editor = checked_vector(self._mesh.name, "a colour", color, 4), self._mesh._editor
        editor.colors(layer)[editor.arrays.corners(self._index)] = np.clip(color, 0.0, 1.0)
