"""Reading a skin's weights and shape keys, and making the geometry of a pose."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Floats32, Ints
from ...core.maths.matrices import affine_inverse
from ...core.pose.skin import ShapeKeys, Skin, Weights
from .channel import Channel, channels_at
from .geometry import Geometry, bounds_of, mesh_geometry

SHAPE_KEYS = ("data", "shape_keys")
_UNBOUND = "no vertex group binds it to a bone"
# The corners of a quad's two triangles: as a rule, and where those two would face apart.
_SPLITS = np.array([[[0, 1, 2], [0, 2, 3]], [[0, 1, 3], [1, 2, 3]]])


class Binding(NamedTuple):
    """The settings of an Armature modifier. The defaults are those of an armature parent."""

    uses_groups: bool = True
    uses_envelopes: bool = True
    preserves_volume: bool = False
    mask: str = ""
    inverts_mask: bool = False

    @classmethod
    def of(cls, modifier: Any) -> Binding:
        return cls(
            modifier.use_vertex_groups,
            modifier.use_bone_envelopes,
            modifier.use_deform_preserve_volume,
            modifier.vertex_group,
            modifier.invert_vertex_group,
        )


class SkinMesh:
    """A skin with its faces. Equal meshes on equal armatures have the same `fingerprint`."""

    def __init__(self, obj: Any, mesh: Any, armature: Any, binding: Binding) -> None:
        """`mesh` is that of `obj` as it reaches the Armature modifier, but for shape keys."""
        self.rest = mesh_geometry(mesh)
        groups, bones = _VertexGroups(obj, mesh), [each.bone for each in armature.pose.bones]
        weights = groups.of_bones(bones)
        blocks = _movable_keys(obj.data.shape_keys)
        self.shape_channels: list[Channel] = [
            channels_at(SHAPE_KEYS, each, "value", False)[0] for each in blocks
        ]
        self.shape_weights: Floats = np.array([each.value for each in blocks], np.float64)
        keys = obj.data.shape_keys
        vertices = _points(keys.reference_key) if keys else self.rest.vertices
        shape_keys = _shape_keys(blocks, groups, len(vertices))
        mask = groups.weights(binding.mask, binding.inverts_mask)
        rests = np.array([each.matrix_local for each in bones], np.float64).reshape(-1, 4, 4)
        self.obstacles = list(_obstacles(binding, bones, weights, vertices))
        if not np.isfinite(shape_keys.offsets).all():
            self.obstacles.append("one of its shape keys is not finite")
        if self.obstacles:
            return
        options = shape_keys, mask, binding.preserves_volume
        self.skin = Skin(vertices, weights, affine_inverse(rests), *options)
        self.obstacles += [_UNBOUND] * (not len(self.skin.bones))
        self._read_faces(mesh)

        arrays = vertices, *weights, rests, *shape_keys, mask, self.shape_weights
        digest = hashlib.blake2b(b"".join(each.tobytes() for each in arrays)).digest()
        self.fingerprint = digest, binding, *self.shape_channels, *self.rest.fingerprint()

    def geometry(self, vertices: Floats32) -> Geometry:
        """The mesh with those vertices. Its quads are split as Blender then splits them."""
        rest = self.rest
        triangles, surface = rest.triangles, rest.surface
        if len(quads := np.flatnonzero((folded := self._folded(vertices)) != self._was_folded)):
            rows, splits = self._quad_triangles[quads], _SPLITS[folded[quads].astype(np.intp)]
            triangles = triangles.copy()
            triangles[rows] = self._quads[splits, quads[:, None, None]]
            if surface.uvs is not None:
                uvs = surface.uvs.copy()
                before = _SPLITS[self._was_folded[quads].astype(np.intp)]
                corners, each = np.empty((len(quads), 4, 2)), np.arange(len(quads))[:, None, None]
                corners[each, before] = uvs[rows]
                uvs[rows] = corners[each, splits]
                surface = surface._replace(uvs=uvs)
        return Geometry(vertices, triangles, rest.faces, bounds_of(vertices), surface)

    def _read_faces(self, mesh: Any) -> None:
        sizes, triangles = np.empty(len(mesh.polygons), np.int32), self.rest.triangles
        mesh.polygons.foreach_get("loop_total", sizes)
        sizes = sizes[self.rest.faces]
        self._quad_triangles = np.flatnonzero(sizes == 4).reshape(-1, 2)
        first, second = triangles[self._quad_triangles].transpose(1, 2, 0)
        self._was_folded = first[0] != second[0]
        self._quads: Ints = np.array([first[0], first[1], second[1], second[2]], np.intp)
        # Blender splits a larger face anew in each pose, which matters only if it can bend.
        self.has_bending_ngons = _can_bend(self.skin, triangles[sizes > 4])

    def _folded(self, vertices: Floats32) -> Any:
        """Which quads have their second and fourth corners on one side of the diagonal."""
        first, *others = np.ascontiguousarray(vertices.T).take(self._quads, 1).transpose(1, 0, 2)
        (ax, ay, az), (x, y, z), (bx, by, bz) = (each - first for each in others)
        along = (ay * z - az * y) * (by * z - bz * y) + (az * x - ax * z) * (bz * x - bx * z)
        return along + (ax * y - ay * x) * (bx * y - by * x) > 0.0


class _VertexGroups:
    """A mesh's vertex groups, as a row for each group of each vertex."""

    def __init__(self, obj: Any, mesh: Any) -> None:
        self._indices = {each.name: each.index for each in reversed(obj.vertex_groups)}
        self._count = len(mesh.vertices)
        found = [(v.index, each.group, each.weight) for v in mesh.vertices for each in v.groups]
        rows, groups, self._weights = np.array(found, np.float64).reshape(-1, 3).T
        self._rows, self._groups = rows.astype(np.intp), groups.astype(np.intp)

    def weights(self, name: str, inverts: bool = False) -> Floats:
        """Each vertex's weight in a group, or 1 if there is no such group."""
        if name not in self._indices:
            return np.ones(self._count)
        weights, is_in = np.zeros(self._count), self._groups == self._indices[name]
        weights[self._rows[is_in]] = self._weights[is_in]
        return 1.0 - weights if inverts else weights

    def of_bones(self, bones: list[Any]) -> Weights:
        by_group = np.full(max([self._groups.max(initial=0), *self._indices.values()]) + 1, -1)
        for index, bone in enumerate(bones):
            if bone.use_deform and bone.name in self._indices:
                by_group[self._indices[bone.name]] = index
        has_bone = (found := by_group[self._groups]) >= 0
        return Weights(self._rows[has_bone], found[has_bone], self._weights[has_bone])


def _obstacles(
    binding: Binding, bones: list[Any], weights: Weights, vertices: Floats32
) -> Iterator[str]:
    used = [bones[each] for each in np.unique(weights.bones[weights.weights > 0.0]).tolist()]
    if not (used and binding.uses_groups):
        yield _UNBOUND
    elif binding.uses_envelopes and len(np.unique(weights.vertices)) < len(vertices):
        yield "envelopes move its vertices that are in no bone's group"
    if bone := next((each for each in used if each.use_envelope_multiply), None):
        yield f'the bone "{bone.name}" multiplies its weights by its envelope'
    if bone := next((each for each in used if each.bbone_segments > 1), None):
        yield f'"{bone.name}" is a bendy bone'
    if not (np.isfinite(vertices).all() and (weights.weights >= 0.0).all()):
        yield "some of its vertices or weights are not valid"


def _movable_keys(keys: Any) -> list[Any]:
    blocks = keys.key_blocks if keys else ()
    return [each for each in blocks if not (each.mute or each == keys.reference_key)]


def _shape_keys(blocks: list[Any], groups: _VertexGroups, count: int) -> ShapeKeys:
    offsets = np.empty((len(blocks), count, 3), np.float32)
    for row, block in enumerate(blocks):
        weights = groups.weights(block.vertex_group)[:, None]
        offsets[row] = (_points(block) - _points(block.relative_key)) * weights
    rows = np.flatnonzero(offsets.any(axis=(0, 2)))
    ranges = [(min(k.slider_min, k.value), max(k.slider_max, k.value)) for k in blocks]
    return ShapeKeys(rows, offsets.take(rows, 1), np.array(ranges, np.float64).reshape(-1, 2))


def _points(block: Any) -> Floats32:
    points = np.empty((len(block.data), 3), np.float32)
    block.data.foreach_get("co", points.ravel())
    return points


def _can_bend(skin: Skin, triangles: Ints) -> bool:
    """Whether the corners of any of these triangles can move in different ways."""
    rows, offsets, _ = skin.shape_keys
    starts, bones, weights = skin.influences.starts, skin.influences.bones, skin.influences.weights
    # Equal weights give equal sums, and with such factors hardly any others do.
    sums = np.add.reduceat(weights * np.sin(1.0 + bones), starts[:-1].astype(np.intp)) * skin.mask
    sums[rows] += np.sin(1.0 + np.arange(len(offsets))) @ (offsets @ np.sin([1.0, 2.0, 3.0]))
    return bool((np.ptp(sums[triangles], axis=1) > 1e-6).any())
