"""Reading a skin's weights and shape keys."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Floats32
from ...core.maths.matrices import affine_inverse
from ...core.pose.skin import ShapeKeys, Skin, Weights, extents_of
from .channel import Channel, channels_at
from .geometry import mesh_geometry
from .triangulation import Faces

SHAPE_KEYS = ("data", "shape_keys")
_UNBOUND = "no vertex group binds it to a bone"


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

    def __init__(
        self, obj: Any, mesh: Any, bones: list[Any], binding: Binding, keys: ShapeKeys | None = None
    ) -> None:
        """`mesh` is that of `obj` as it reaches the Armature modifier, but for shape keys.

        If it has been through other modifiers, `keys` are the shape keys after those.
        """
        self.rest = mesh_geometry(mesh)
        groups = VertexGroups(obj, mesh)
        weights = groups.of_bones(bones)
        blocks = _movable_keys(obj.data.shape_keys)
        channels = [channels_at(SHAPE_KEYS, each, "value", False)[0] for each in blocks]
        self.shape_channels: dict[Channel, int] = {each: row for row, each in enumerate(channels)}
        self.shape_weights: Floats = np.array([each.value for each in blocks], np.float64)
        vertices, shape_keys = read_shape_keys(obj, mesh, groups, keys)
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
        self.faces = Faces(mesh, self.rest)

        arrays = (
            vertices,
            *weights,
            rests,
            *shape_keys,
            mask,
            self.shape_weights,
            self.faces.corners,
        )
        digest = hashlib.blake2b(b"".join(each.tobytes() for each in arrays)).digest()
        self.fingerprint = digest, binding, *self.shape_channels, *self.rest.fingerprint()


class VertexGroups:
    """A mesh's vertex groups, as a row for each group of each vertex."""

    def __init__(self, obj: Any, mesh: Any) -> None:
        self._indices = {each.name: each.index for each in reversed(obj.vertex_groups)}
        self._count = len(mesh.vertices)
        found = [(v.index, each.group, each.weight) for v in mesh.vertices for each in v.groups]
        rows, groups, self._weights = np.array(found, np.float64).reshape(-1, 3).T
        self._rows, self._groups = rows.astype(np.intp), groups.astype(np.intp)

    def __contains__(self, name: str) -> bool:
        return name in self._indices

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


def read_shape_keys(
    obj: Any, mesh: Any, groups: VertexGroups, known: ShapeKeys | None = None
) -> tuple[Floats32, ShapeKeys]:
    """The vertices with no shape key, and how the keys move them unless that is `known`."""
    if known:
        return read_points(mesh.vertices), known
    blocks = _movable_keys(keys := obj.data.shape_keys)
    vertices = read_points(keys.reference_key.data if keys else mesh.vertices)
    offsets = np.empty((len(blocks), *vertices.shape), np.float32)
    for row, block in enumerate(blocks):
        weights = groups.weights(block.vertex_group)[:, None]
        offsets[row] = (read_points(block.data) - read_points(block.relative_key.data)) * weights
    ranges = [(min(k.slider_min, k.value), max(k.slider_max, k.value)) for k in blocks]
    return vertices, ShapeKeys.of(offsets, np.reshape(ranges, (-1, 2)))


def changes_seam(modifier: Any, vertices: Floats32, keys: ShapeKeys) -> bool:
    """Whether it is a Mirror that merges some vertex at only some weights of the shape keys."""
    if modifier.type != "MIRROR" or not modifier.use_mirror_merge:
        return False
    ranges = keys.ranges.clip((-np.inf, 0.0), (0.0, np.inf))
    extents = extents_of(vertices, keys._replace(ranges=ranges))[..., np.array(modifier.use_axis)]
    sides = np.sign(extents) * (2 * np.abs(extents) >= modifier.merge_threshold)
    return bool((sides[:, 0] != sides[:, 1]).any())


def read_points(elements: Any) -> Floats32:
    points = np.empty((len(elements), 3), np.float32)
    elements.foreach_get("co", points.ravel())
    return points
