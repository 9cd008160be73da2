"""The spaces in which a constraint takes its owner and its target."""

from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Floats
from ..maths.matrices import affine_inverse, safe_inverse
from .decomposition import are_flat


class Space(Protocol):
    """N spaces. Each method takes and gives (N, 4, 4), and leaves its argument as it is."""

    def from_world(self, matrices: Floats) -> Floats: ...

    def to_world(self, matrices: Floats) -> Floats: ...


class Frames(NamedTuple):
    """Spaces that are each one matrix."""

    worlds: Floats
    is_for_bones: bool = False

    def from_world(self, matrices: Floats) -> Floats:
        return (bone_inverse if self.is_for_bones else _object_inverse)(self.worlds) @ matrices

    def to_world(self, matrices: Floats) -> Floats:
        return self.worlds @ matrices


def bone_inverse(spaces: Floats) -> Floats:
    """For a bone, Blender takes all that is in a flat space to be at its origin, with no size."""
    return affine_inverse(spaces, _inverse_or_zero)


def _object_inverse(spaces: Floats) -> Floats:
    """For an object, Blender adds a little to the diagonal of a flat space, or else ignores it."""
    return affine_inverse(spaces, _thickened_inverse)


def _inverse_or_zero(spaces: Floats) -> Floats:
    inverses = safe_inverse(spaces)
    inverses[are_flat(spaces), :3] = 0.0
    return inverses


def _thickened_inverse(spaces: Floats) -> Floats:
    thickened = spaces.astype(np.float32) + np.diag(np.array((1e-8, 1e-8, 1e-8, 0), np.float32))
    spaces = np.where(are_flat(spaces)[:, None, None], thickened, spaces)
    spaces[are_flat(spaces)] = np.eye(4)
    return np.linalg.inv(spaces).astype(np.float64)
