"""A mesh as scripts index it: an array of vertices for each material, and polygons over those."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.arrays import Floats32, Ints
from ..settings import Engine
from .geometry import Geometry, mesh_geometry

# Vertices were the same if their UVs and normals were to within single precision.
_DECIMALS = 6


class VertexArrays:
    """UVs and colours are by corner, as in Blender. Positions and normals are by vertex."""

    positions: Floats32
    normals: Floats32
    vertex_of: Ints  # By corner.
    uvs: list[Floats32]  # By layer.
    colors: list[Floats32]  # By layer, as the old engine had them: in sRGB.
    slots: list[int]  # By material, its slot in Blender.
    members: list[Ints]  # By material, its vertices, in ascending order.
    polygon_count: int

    def polygon(self, index: int) -> tuple[int, list[int]]:
        """Its material and its vertices."""
        raise NotImplementedError

    def polygon_of(self, triangle: int) -> int:
        raise NotImplementedError

    def corners(self, vertex: int) -> Ints:
        """Those that have the vertex. The first has the UVs and colours that scripts read."""
        order, starts = self._by_vertex
        return order[starts[vertex] : starts[vertex + 1]]

    @cached_property
    def _by_vertex(self) -> tuple[Ints, list[int]]:
        order = np.argsort(self.vertex_of, kind="stable")
        starts = np.searchsorted(self.vertex_of[order], np.arange(len(self.positions) + 1))
        return order, starts.tolist()


class MeshArrays(VertexArrays):
    """The arrays of a data-block, split and ordered as that engine's converter did."""

    def __init__(self, mesh: Any, engine: Engine) -> None:
        geometry, corners = mesh_geometry(mesh), len(mesh.loops)
        sources = read(mesh.loops, "vertex_index", 1, np.int32)
        self._sizes = sizes = read(mesh.polygons, "loop_total", 1, np.int32)
        face_of = np.repeat(np.arange(len(sizes)), sizes)
        self.uv_names, self.color_names = _layer_names(mesh, engine)
        self.uvs = [read(mesh.attributes[name].data, "vector", 2) for name in self.uv_names]
        self.colors = []
        for layer in (mesh.attributes[name] for name in self.color_names):
            values = read(layer.data, "color_srgb", 4)
            self.colors.append(values[sources] if layer.domain == "POINT" else values)
        materials = self._read_materials(mesh, engine)
        self._read_polygons(mesh, geometry.faces, materials, engine)
        self.corner_materials = of_corner = materials[face_of]
        if engine.splits_vertices and corners:
            normals = _corner_normals(mesh, sources, face_of, engine)
            met = self._corners if engine.orders_by_first_use else np.arange(corners)
            arrays = self._array_numbers(of_corner, sizes[face_of], met, engine)
            firsts = self._split(mesh, sources, arrays, normals, met, engine)
            self.sources, self.normals = sources[firsts], normals[firsts]
        else:
            self.vertex_of, self.sources = sources, np.arange(len(geometry.vertices))
            self.normals = read(mesh.vertex_normals, "vector", 3)
        self.positions = geometry.vertices[self.sources]
        self.members = [np.unique(self.vertex_of[of_corner == at]) for at in range(len(self.slots))]
        if len(self.slots) == 1 and not engine.splits_vertices:
            self.members = [self.sources]

    def polygon(self, index: int) -> tuple[int, list[int]]:
        corners = self._corners[self._starts[index] : self._starts[index + 1]]
        return int(self.corner_materials[corners[0]]), self.vertex_of[corners].tolist()

    def polygon_of(self, triangle: int) -> int:
        return int(self._polygon_of[triangle])

    def _read_materials(self, mesh: Any, engine: Engine) -> Ints:
        """Set `slots`, and return each face's material."""
        listed = list(mesh.materials) or [None]
        slots = read(mesh.polygons, "material_index", 1, np.int32).clip(0, len(listed) - 1)
        self.slots = list(range(len(listed)))
        if not engine.orders_by_first_use:
            return np.asarray(slots)
        slots = np.array([listed.index(each) for each in listed])[slots]
        firsts, numbers = _in_order_met(slots)
        self.slots = slots[firsts].tolist()
        return numbers

    def _read_polygons(self, mesh: Any, faces: Ints, materials: Ints, engine: Engine) -> None:
        """A face with too many corners is as many polygons as it has triangles."""
        sizes, triangles = self._sizes, read(mesh.loop_triangles, "loops", 3, np.int32)
        is_whole = (sizes <= (engine.most_polygon_corners or np.inf))[faces]
        is_first = ~is_whole | (np.diff(faces, prepend=-1) != 0)
        firsts, self._polygon_of = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        if engine.most_polygon_corners == 3:  # Each material's triangles were together.
            firsts = np.argsort(materials[faces], kind="stable")
            self._polygon_of = np.argsort(firsts)
        counts = np.where(is_whole, sizes[faces], 3)[firsts]
        self._starts, self.polygon_count = np.cumsum([0, *counts.tolist()]), len(firsts)
        rows = np.repeat(firsts, counts)
        steps = np.arange(len(rows)) - np.repeat(self._starts[:-1], counts)
        face_starts = np.cumsum(sizes) - sizes
        whole, cut = face_starts[faces[rows]] + steps, triangles[rows, np.minimum(steps, 2)]
        self._corners = corners = np.where(is_whole[rows], whole, cut)
        if (
            engine.most_polygon_corners == 4
        ):  # A fourth vertex of 0 meant none, so those were turned.
            vertices = read(mesh.loops, "vertex_index", 1, np.int32)[corners]
            for at in np.flatnonzero((vertices == 0) & (steps >= 2)).tolist():
                index = np.searchsorted(self._starts, at, "right") - 1
                own = corners[self._starts[index] : self._starts[index + 1]]
                own[:] = np.roll(own, 2)

    def _array_numbers(self, materials: Ints, sizes: Ints, met: Ints, engine: Engine) -> Ints:
        """By corner, a number that sorts as its array did. Quads could have one of their own."""
        if not engine.orders_by_first_use:
            return materials
        kinds = 2 * materials + (sizes == 4)
        ranks = np.zeros(kinds.max() + 1, int)
        ranks[kinds[met]] = _in_order_met(kinds[met])[1]
        return np.asarray(materials * len(ranks) + ranks[kinds])

    def _split(
        self, mesh: Any, sources: Ints, arrays: Ints, normals: Floats32, met: Ints, engine: Engine
    ) -> Ints:
        """Set `vertex_of`, and return each vertex's first corner."""
        uvs, colors = self.uvs, self.colors
        if engine.orders_by_first_use:  # It converted only the layers that it drew.
            named = _named_uv_maps(mesh)
            uvs = uvs[:1] + [
                e for e, n in zip(uvs[1:], self.uv_names[1:], strict=True) if n in named
            ]
            colors = colors[:1]
        mirrored = [_is_mirrored(each, self._sizes) for each in uvs[:1]]  # So its tangents differ.
        columns = np.column_stack((arrays, sources, normals, *uvs, *colors, *mirrored))
        keys = np.nan_to_num(columns.astype(np.float64)).round(_DECIMALS) + 0.0
        met = met[np.argsort(arrays[met], kind="stable")]
        rows = np.ascontiguousarray(keys[met]).view(f"V{keys.shape[1] * 8}").ravel()
        firsts, numbers = _in_order_met(rows)
        self.vertex_of = np.empty(len(sources), np.intp)
        self.vertex_of[met] = numbers
        return met[firsts]


class HitArrays(VertexArrays):
    """The arrays of a shape with its modifiers and its pose, as a ray has met it."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, surface = geometry, geometry.surface
        self.positions, self.vertex_of = geometry.vertices, geometry.triangles.ravel()
        self.uvs = [] if surface.uvs is None else [np.nan_to_num(surface.uvs.reshape(-1, 2))]
        self.colors, self.slots = [], list(range(len(surface.materials)))
        self._slot_of = (
            np.zeros(len(geometry.faces), int) if surface.slots is None else surface.slots
        )
        self.members = [np.unique(geometry.triangles[self._slot_of == at]) for at in self.slots]
        self._starts = np.flatnonzero(np.diff(geometry.faces, prepend=-1, append=-2))
        self.polygon_count = len(self._starts) - 1

    @cached_property
    def normals(self) -> Floats32:  # type: ignore[override]
        """From its faces, weighted by their angles there, as in Blender."""
        vertices, triangles = self._geometry[:2]
        corners = vertices[triangles].astype(np.float64)
        ahead, behind = corners[:, [1, 2, 0]] - corners, corners[:, [2, 0, 1]] - corners
        crossed = np.cross(ahead, behind)
        areas = np.linalg.norm(crossed, axis=2)
        weights = np.arctan2(areas, (ahead * behind).sum(axis=2)) / np.where(areas, areas, 1.0)
        normals = np.zeros(vertices.shape)
        np.add.at(normals, triangles, crossed * weights[..., None])
        return unit(normals)

    def polygon(self, index: int) -> tuple[int, list[int]]:
        """Its vertices go along the edges that its triangles do not share."""
        own = self._geometry.triangles[self._starts[index] : self._starts[index + 1]].tolist()
        edges = [edge for each in own for edge in pairwise((*each, each[0]))]
        inner = {(b, a) for a, b in edges}
        after = {a: b for a, b in edges if (a, b) not in inner}
        outline = [own[0][0]]
        while (vertex := after.pop(outline[-1], outline[0])) != outline[0]:
            outline.append(vertex)
        return int(self._slot_of[self._starts[index]]), outline

    def polygon_of(self, triangle: int) -> int:
        return int(np.searchsorted(self._starts, triangle, "right")) - 1


def read(items: Any, name: str, width: int, dtype: Any = np.float32) -> Any:
    values = np.empty((len(items), width) if width > 1 else len(items), dtype)
    items.foreach_get(name, values.ravel())
    return values


def unit(vectors: Any) -> Floats32:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1.0), np.float32)


def _in_order_met(keys: Any) -> tuple[Ints, Ints]:
    """Number the distinct keys as they first appear: where each does, and each key's number."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.sort(firsts), np.argsort(np.argsort(firsts))[inverse]


def _layer_names(mesh: Any, engine: Engine) -> tuple[list[str], list[str]]:
    """Its UV maps and its colours. Where layers were not in their order, the one drawn is first."""
    uvs, colors = list(mesh.uv_layers), list(mesh.color_attributes)
    if engine.orders_by_first_use or not engine.splits_vertices:
        uvs.sort(key=lambda each: not each.active_render)
        colors.sort(key=lambda each: each.name != mesh.color_attributes.default_color_name)
    return [each.name for each in uvs], [each.name for each in colors]


def _named_uv_maps(mesh: Any) -> set[str]:
    trees = (each.node_tree for each in mesh.materials if each and each.node_tree)
    return {node.uv_map for tree in trees for node in tree.nodes if node.type == "UVMAP"}


def _corner_normals(mesh: Any, sources: Ints, face_of: Ints, engine: Engine) -> Floats32:
    if not engine.orders_by_first_use:
        return np.asarray(read(mesh.corner_normals, "vector", 3))
    is_smooth = read(mesh.polygons, "use_smooth", 1, bool)[face_of, None]  # No edge was sharp.
    smooth, flat = (read(each, "vector", 3) for each in (mesh.vertex_normals, mesh.polygon_normals))
    return np.asarray(np.where(is_smooth, smooth[sources], flat[face_of]))


def _is_mirrored(uvs: Floats32, sizes: Ints) -> Any:
    """By corner, whether its face goes clockwise in the UV map."""
    starts, following = np.cumsum(sizes) - sizes, np.arange(1, len(uvs) + 1)
    following[starts + sizes - 1] = starts
    twice_areas = uvs[:, 0] * uvs[following, 1] - uvs[:, 1] * uvs[following, 0]
    return np.repeat(np.add.reduceat(twice_areas, starts) < -1e-7, sizes)
