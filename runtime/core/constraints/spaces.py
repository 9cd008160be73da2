"""The spaces in which a constraint takes its owner and its target."""

from typing import NamedTuple, Protocol

from ..arrays import Floats
from ..maths.matrices import affine_inverse


class Space(Protocol):
    """N spaces. Each method takes and gives (N, 4, 4), and leaves its argument as it is."""

    def from_world(self, matrices: Floats) -> Floats: ...

    def to_world(self, matrices: Floats) -> Floats: ...


class Frames(NamedTuple):
    """Spaces that are each one matrix."""

    worlds: Floats

    def from_world(self, matrices: Floats) -> Floats:
        return affine_inverse(self.worlds) @ matrices

    def to_world(self, matrices: Floats) -> Floats:
        return self.worlds @ matrices
