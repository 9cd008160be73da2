"""What moves each vertex of a mesh, its bones and its shape keys, and how far they can.

`swapped` is the mesh that logic has given the object, or None.
"""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, grouped
from ...core.pose.skin import Weights
from .geometry import bounds_of
from .object_def import ObjectDef

_DIGITS = 5  # Of the weights and offsets of vertices that move alike.


class VertexMotion(NamedTuple):
    """Numbers for each vertex, which are only to be compared with each other."""

    kinds: Ints  # The same for those with the same weights and offsets.
    movers: Ints  # The bone that moves it most, or else the shape key, or else -1.


def vertex_motion(definition: ObjectDef, swapped: Any) -> VertexMotion | None:
    """None if it has neither bones nor shape keys."""
    mesh = swapped or definition.object.data
    if definition.type != "MESH" or not (definition.skin or mesh.shape_keys):
        return None
    points, (rows, bones, shares) = _weights(definition, swapped)
    # Equal weights give equal sums, and with such factors hardly any others do.
    sums, movers = np.zeros((len(points), 4)), np.full(len(points), -1)
    np.add.at(sums[:, 3], rows, shares * np.sin(1.0 + bones))
    offsets = _key_offsets(mesh)
    if definition.skin and definition.skin.mesh and not swapped:  # After its earlier modifiers.
        keys = definition.skin.mesh.skin.shape_keys
        offsets = np.zeros((len(keys.offsets), len(points), 3))
        offsets[:, keys.rows] = keys.offsets
    if offsets.shape[1] == len(points) and len(offsets):
        sums[:, :3] = np.tensordot(np.sin(1.0 + np.arange(len(offsets))), offsets, 1)
        sizes = np.abs(offsets).sum(axis=2)
        movers = np.where(sizes.any(axis=0), bones.max(initial=0) + 1 + sizes.argmax(axis=0), -1)
    order = np.argsort(shares, kind="stable")
    movers[rows[order]] = bones[order]
    kinds = np.unique(sums.round(_DIGITS) + 0.0, axis=0, return_inverse=True)[1]
    return VertexMotion(kinds.ravel(), movers)


def shape_key_reach(definition: ObjectDef, swapped: Any) -> Floats:
    """How far its shape keys can move a vertex along each axis."""
    mesh = swapped or definition.object.data
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    spans = [max(each.slider_max, 1.0) - min(each.slider_min, 0.0) for each in blocks]
    reach = np.tensordot(spans, np.abs(_key_offsets(mesh)), 1).max(axis=0, initial=0.0)
    return np.asarray(np.full(3, np.linalg.norm(reach)) if definition.object.modifiers else reach)


def bone_boxes(definition: ObjectDef, swapped: Any) -> tuple[Ints, Floats]:
    """The bones that can move a skin, and the bounds of the vertices that each can, at rest."""
    assert definition.skin
    points, (rows, bones, _) = _weights(definition, swapped)
    if definition.skin.binding.uses_envelopes or not len(rows):
        bones = np.flatnonzero(
            [e.bone.use_deform for e in definition.skin.armature.object.pose.bones]
        )
        return bones, np.tile(bounds_of(points), (len(bones), 1, 1))
    return np.unique(bones), np.array([bounds_of(points[each]) for each in grouped(rows, bones)])


def _weights(definition: ObjectDef, swapped: Any) -> tuple[Any, Weights]:
    """The vertices at rest, and their bones' shares in them."""
    obj, skin = definition.object, definition.skin
    if skin and skin.mesh and not swapped:
        own = skin.mesh.skin
        counts, bones = np.diff(own.influences.starts).astype(np.intp), own.influences.bones
        rows, has_bone = np.arange(len(counts)).repeat(counts), bones < len(own.bones)
        shares = (own.influences.weights * own.mask[rows]).astype(np.float64)
        return own.vertices, Weights(rows[has_bone], own.bones[bones[has_bone]], shares[has_bone])
    vertices, found = (swapped or obj.data).vertices, []
    vertices.foreach_get("co", (points := np.empty((len(vertices), 3), np.float32)).ravel())
    if skin:
        posed = enumerate(skin.armature.object.pose.bones)
        by_name = {each.name: index for index, each in posed if each.bone.use_deform}
        by_group = {e.index: by_name[e.name] for e in obj.vertex_groups if e.name in by_name}
        found = [
            (vertex.index, by_group[each.group], each.weight)
            for vertex in vertices
            for each in vertex.groups
            if each.weight > 0.0 and each.group in by_group
        ]
    table = np.array(found, np.float64).reshape(-1, 3)
    (owners, indices), weights = table[:, :2].astype(np.intp).T, table[:, 2]
    return points, Weights(owners, indices, weights / np.bincount(owners, weights)[owners])


def _key_offsets(mesh: Any) -> Floats:
    """(K, V, 3): how far each shape key is from the one that it is relative to."""
    keys, count = mesh.shape_keys, len(mesh.vertices)
    points = {each: np.zeros((count, 3), np.float32) for each in (keys.key_blocks if keys else ())}
    for block, into in points.items():
        if len(block.data) == count:
            block.data.foreach_get("co", into.ravel())
    offsets = [own - points[block.relative_key] for block, own in points.items()]
    return np.nan_to_num(np.array(offsets, np.float64).reshape(len(points), count, 3))
