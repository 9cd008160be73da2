"""Poses part of the way through a tick, blended as the objects on their bones are."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Floats32, Ints
from .interpolation import FLIPPING, ROTATING, blend_axes
from .value_interpolation import SHORTEST_VALUE_JUMP


class SkinState(NamedTuple):
    """What deforms some skins of one crowd at the end of a tick."""

    slots: Ints  # In ascending order.
    versions: Ints
    # (4, 3, N, U): their bones' axes and positions, by component, which keeps NumPy's loops long.
    bones: Floats32
    to_mesh: Floats
    shape_weights: Floats

    def take(self, slots: Ints) -> "SkinState":
        """The state of those slots. Where one is missing, that of some other."""
        if np.array_equal(slots, self.slots):
            return self
        rows = np.minimum(self.slots.searchsorted(slots), len(self.slots) - 1)
        own, versions, to_mesh = self.slots[rows], self.versions[rows], self.to_mesh[rows]
        return SkinState(own, versions, self.bones.take(rows, 2), to_mesh, self.shape_weights[rows])


def by_component(matrices: Floats) -> Floats32:
    """(N, U, 4, 4) as (4, 3, N, U)."""
    return matrices[:, :, :3].transpose(3, 2, 0, 1).astype(np.float32, order="C")


def as_matrices(components: Floats32) -> Floats:
    matrices = np.empty((*components.shape[2:], 4, 4))
    matrices[:, :, :3], matrices[:, :, 3] = components.transpose(2, 3, 1, 0), (0.0, 0.0, 0.0, 1.0)
    return matrices


def farthest_steps(before: SkinState, after: SkinState) -> Floats32:
    """For each skin, how far the bone goes that goes farthest."""
    squares = np.square(after.bones[3] - before.bones[3]).sum(axis=0)
    return np.asarray(np.sqrt(squares.max(axis=1, initial=0.0)))


def blended(before: SkinState, after: SkinState, blend: float, is_smooth: Bools) -> SkinState:
    """The state part of the way. A skin that is not smooth, or has a bone flip, is at the end."""
    changes = after.shape_weights - before.shape_weights
    changes[(np.abs(changes) > SHORTEST_VALUE_JUMP) | ~is_smooth[:, None]] = 0.0
    to_mesh = after.to_mesh
    if len(moved := np.flatnonzero((to_mesh != before.to_mesh).any(axis=(1, 2)) & is_smooth)):
        first, last = (by_component(each.to_mesh[moved, None]) for each in (before, after))
        to_mesh = to_mesh.copy()
        to_mesh[moved] = as_matrices(_between(first, last, blend, is_smooth[moved]))[:, 0]
    bones = _between(before.bones, after.bones, blend, is_smooth)
    weights = after.shape_weights - (1.0 - blend) * changes
    return after._replace(bones=bones, to_mesh=to_mesh, shape_weights=weights)


def _between(before: Floats32, after: Floats32, blend: float, is_smooth: Bools) -> Floats32:
    steps = after - before
    squares, sizes = (np.square(each[:3]).sum(axis=1) for each in (steps, after))
    is_smooth = is_smooth & (squares <= FLIPPING * sizes).all(axis=(0, 2))
    steps[:, :, ~is_smooth] = 0.0
    between = after - np.float32(1.0 - blend) * steps
    if len(rows := np.flatnonzero((squares > ROTATING * sizes).any(axis=0) & is_smooth[:, None])):
        ends = [each[:3].reshape(3, 3, -1).take(rows, 2) for each in (after, steps)]
        between[:3].reshape(3, 3, -1)[:, :, rows] = blend_axes(ends[0], ends[1], blend)
    return between
