"""A skin: a mesh's vertices, and how shape keys and then an armature's bones move them.

N counts characters. `poses` (N, B, 4, 4) are their bones in the armature's space, and `to_mesh`
(N, 4, 4) takes that space to the mesh's.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Floats32, Ints, grouped
from ..kernels import Kernels
from ..kernels.skins import Influences
from ..maths.matrices import affine_inverse
from ..maths.rotations import quaternions_of
from ..maths.vectors import lengths

# Blender leaves a vertex where it is if its weights add up to no more than this.
LEAST_TOTAL = 1e-4
# Of the largest coordinate, since vertices are float32, and Blender's agree with ours only so far.
BOUNDS_SLACK = 1e-4
OUTWARD = np.array([[-1.0], [1.0]])  # For a box's lowest and highest corner.
_IDENTITY = np.eye(4)


class Weights(NamedTuple):
    """A row for each bone of each vertex, by vertex and then in Blender's order."""

    vertices: Ints
    bones: Ints
    weights: Floats


class ShapeKeys(NamedTuple):
    """Relative shape keys, K of them, and the R vertices that any of them moves."""

    rows: Ints
    offsets: Floats32  # (K, R, 3), at a weight of 1.
    ranges: Floats  # (K, 2): the least and the greatest weight.

    @classmethod
    def of(cls, offsets: Floats32, ranges: Floats) -> "ShapeKeys":
        """From the offsets of all the vertices."""
        rows = np.flatnonzero(offsets.any(axis=(0, 2)))
        return cls(rows, offsets.take(rows, 1), ranges)


class Skin:
    """What all characters with one mesh and one armature share."""

    def __init__(
        self,
        vertices: Floats32,
        weights: Weights,
        inverse_rest: Floats,
        shape_keys: ShapeKeys,
        mask: Floats,
        preserves_volume: bool,
    ) -> None:
        """`mask` (V,) is how much of the bones' effect each vertex takes."""
        self.vertices, self.shape_keys = vertices, shape_keys
        self._preserves_volume = preserves_volume
        rows, bones, shares = weights
        totals = np.bincount(rows, shares, len(vertices))
        mask = np.where(totals > LEAST_TOTAL, mask, 0.0)
        kept = (shares > 0.0) & (mask[rows] > 0.0)
        rows, bones, shares = rows[kept], bones[kept], shares[kept] / totals[rows[kept]]
        self.bones, bones = np.unique(bones.astype(np.intp), return_inverse=True)
        self._inverse_rest = inverse_rest[self.bones]

        # A vertex that no bone moves has one more bone, which stays at rest.
        unmoved = np.flatnonzero(mask == 0.0)
        order = np.argsort(owners := np.concatenate((rows, unmoved)), kind="stable")
        self.influences = Influences(
            np.searchsorted(owners[order], np.arange(len(vertices) + 1)).astype(np.uint32),
            np.append(bones, np.full(len(unmoved), len(self.bones)))[order].astype(np.uint32),
            np.append(shares, np.ones(len(unmoved)))[order].astype(np.float32),
        )
        self._masked = np.flatnonzero((mask > 0.0) & (mask < 1.0))
        self.mask: Floats32 = mask.astype(np.float32)

        extents = extents_of(vertices, shape_keys)
        # Of the vertices at rest, whatever the shape keys' weights.
        self.radius = float(np.linalg.norm(np.abs(extents).max(axis=1), axis=1).max(initial=0.0))
        self._boxes = _boxes(extents, rows, bones)
        held = extents[mask < 1.0].reshape(-1, 3)
        self._unmoved_box = np.array([held.min(0, initial=np.inf), held.max(0, initial=-np.inf)])
        self._pairs = _BonePairs.of(extents, rows, bones, shares) if preserves_volume else None

    def deform(
        self,
        kernels: Kernels,
        poses: Floats,
        to_mesh: Floats,
        shape_weights: Floats,
        world: Floats | None = None,
    ) -> Floats32:
        """(N, V, 3): the vertices, with the shape keys at those weights (N, K).

        They are in the mesh's space, unless `world` (N, 4, 4) takes that to another.
        """
        points = self._shaped(shape_weights)
        # In the armature's space, since dual quaternions do not commute with a stretch.
        matrices = np.empty((len(poses), len(self.bones) + 1, 4, 4))
        matrices[:, -1] = from_mesh = _inverses(to_mesh)
        to_bones = self._inverse_rest @ from_mesh[:, None]
        np.matmul(poses[:, self.bones], to_bones, out=matrices[:, :-1])
        onwards = (to_mesh if world is None else world @ to_mesh)[:, :3]
        if self._preserves_volume:
            bones = matrices[:, :, :3].astype(np.float32), self._rotations(poses)
            posed = _transformed(onwards, kernels.skins.blend_dual(self.influences, *bones, points))
        else:
            palette = (onwards[:, None] @ matrices).astype(np.float32)
            posed = kernels.skins.blend_linear(self.influences, palette, points)
        if len(rows := self._masked):
            before = points[:, rows] if world is None else _transformed(world, points[:, rows])
            posed[:, rows] = before + self.mask[rows, None] * (posed[:, rows] - before)
        return posed

    def bounds(self, kernels: Kernels, poses: Floats, to_mesh: Floats) -> Floats:
        """(N, 2, 3): boxes that hold the vertices, whatever the shape keys' weights.

        A vertex is a mean of where its bones put it, so it lies among their boxes.
        """
        to_bones = self._inverse_rest @ _inverses(to_mesh)[:, None]
        bounds = kernels.skins.posed_bounds(poses, self.bones, to_bones @ self._boxes, to_mesh)
        margins = BOUNDS_SLACK * np.abs(bounds).reshape(-1, 6).max(axis=1, keepdims=True)
        if self._pairs:
            bulges = self._pairs.bulges(poses[:, self.bones] @ to_bones)
            margins = margins + bulges[:, None] * np.linalg.norm(to_mesh[:, :3, :3], axis=2)
        bounds[:, 0] = np.minimum(bounds[:, 0], self._unmoved_box[0]) - margins
        bounds[:, 1] = np.maximum(bounds[:, 1], self._unmoved_box[1]) + margins
        return bounds

    def _shaped(self, weights: Floats) -> Floats32:
        """(N or 1, V, 3): the vertices after the shape keys."""
        rows, offsets, _ = self.shape_keys
        if not weights.any():
            return self.vertices[None]
        distinct = weights[:1] if (weights == weights[0]).all() else weights
        points = np.tile(self.vertices, (len(distinct), 1, 1))
        points[:, rows] += np.tensordot(distinct.astype(np.float32), offsets, 1)
        return points

    def _rotations(self, poses: Floats) -> Floats32:
        """(N, U + 1, 4): each bone's rotation from rest. As in Blender, it keeps its Y axis."""
        x, y, z = poses[:, self.bones, :3, :3].reshape(-1, 3, 3).transpose(2, 0, 1)
        y = _unit(y)
        # Blender takes axes to be parallel if their dot product reaches 1, whatever their lengths.
        other = np.where((x * z).sum(axis=1, keepdims=True) < 1.0, z, np.roll(y, -1, axis=1))
        x = np.where((x * y).sum(axis=1, keepdims=True) < 1.0, x, np.cross(y, other))
        z = _unit(np.cross(x, y))
        frames = np.stack((np.cross(y, z), y, z), axis=2)
        frames[~z.any(axis=1)] = np.eye(3)
        turns = frames.reshape(len(poses), -1, 3, 3) @ self._inverse_rest[:, :3, :3]
        rotations = np.empty((len(poses), len(self.bones) + 1, 4), np.float32)
        rotations[:, :-1] = quaternions_of(turns.reshape(-1, 3, 3)).reshape(len(poses), -1, 4)
        rotations[:, -1] = 1.0, 0.0, 0.0, 0.0
        return rotations


class _BonePairs(NamedTuple):
    """Pairs of a vertex's main bone and another of its bones, which bound dual quaternions.

    If its bones put a vertex at p, it ends within sum(w |p - m|) / |w| of where the main one
    does, m. That is since the sum of its quaternions is at least as long as its weights, w.
    """

    mains: Ints
    others: Ints
    boxes: Floats  # (P, 4, 4), of their vertices.
    factors: Floats  # The greatest w / |w| of the other bone.

    @classmethod
    def of(cls, extents: Floats, rows: Ints, bones: Ints, shares: Floats) -> "_BonePairs | None":
        main, order = np.zeros(len(extents), np.intp), np.argsort(shares, kind="stable")
        main[rows[order]] = bones[order]
        factors = shares / np.sqrt(np.bincount(rows, shares * shares)[rows])
        if not (is_other := bones != main[rows]).any():
            return None
        rows, bones, factors = rows[is_other], bones[is_other], factors[is_other]
        count = int(bones.max()) + 1
        pairs, which = np.unique(main[rows] * count + bones, return_inverse=True)
        greatest = np.array([each.max() for each in grouped(factors, which)])
        return cls(pairs // count, pairs % count, _boxes(extents, rows, which), greatest)

    def bulges(self, matrices: Floats) -> Floats:
        """(N,): how far a vertex can be from where its main bone puts it."""
        gaps = (matrices[:, self.others, :3] - matrices[:, self.mains, :3]) @ self.boxes
        reach = np.linalg.norm(np.abs(gaps) @ np.ones(4), axis=2) * self.factors
        firsts = np.flatnonzero(np.diff(self.mains, prepend=-1))
        return np.asarray(np.add.reduceat(reach, firsts, axis=1).max(axis=1))


def extents_of(vertices: Floats32, shape_keys: ShapeKeys) -> Floats:
    """(V, 2, 3): the box within which the shape keys can move each vertex."""
    extents = np.stack((vertices, vertices), axis=1).astype(np.float64)
    for offsets, limits in zip(shape_keys.offsets, shape_keys.ranges, strict=True):
        extents[shape_keys.rows] += np.sort(offsets[:, None] * limits[:, None], axis=1)
    return extents


def _boxes(extents: Floats, rows: Ints, keys: Ints) -> Floats:
    """For each key, a matrix that takes the cube from -1 to 1 to the box round those vertices."""
    groups = grouped(rows, keys) if len(rows) else []
    boxes = np.tile(_IDENTITY, (len(groups), 1, 1))
    for box, some in zip(boxes, groups, strict=True):
        low, high = extents[some, 0].min(axis=0), extents[some, 1].max(axis=0)
        box[:3, :3], box[:3, 3] = np.diag(high - low) / 2, (low + high) / 2
    return boxes


def _inverses(matrices: Floats) -> Floats:
    """(N or 1, 4, 4). As a rule, characters' meshes all sit in one way on their armatures."""
    if not (matrices == matrices[0]).all():
        return affine_inverse(matrices)
    return matrices[:1] if (matrices[0] == _IDENTITY).all() else affine_inverse(matrices[:1])


def _transformed(matrices: Floats, points: Floats32) -> Floats32:
    columns = matrices[:, :3].transpose(0, 2, 1).astype(np.float32)
    return np.asarray(points @ columns[:, :3] + columns[:, 3:])


def _unit(vectors: Floats) -> Floats:
    size = lengths(vectors)[:, None]
    return np.asarray(vectors / np.where(size > 0.0, size, 1.0))
