"""Pose steps: what changes a bone's pose once it has followed its parent, as a constraint does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from ..arrays import Floats
from ..kernels import Kernels

if TYPE_CHECKING:
    from .skeleton import Skeleton


class Poses(NamedTuple):
    """N characters with one skeleton, while they are being posed."""

    kernels: Kernels
    skeleton: Skeleton
    matrices: Floats  # (N, B, 4, 4), in the armature's space. A bone's is unset until its stage.
    channels: Floats  # (N, B, BONE_WIDTH).
    parameters: Floats  # (N, P).
    # These two are empty unless the skeleton reads the world. In a collection instance, the world
    # is the collection's own space.
    world: Floats  # (N, 4, 4), of the armature.
    targets: Floats  # (N, T, 4, 4): the world matrices of other objects, or of their bones.


Stage = Callable[[Poses], None]


class PoseStep:
    """A step is a hashable value, so that equal rigs can share a skeleton."""

    @property
    def writes(self) -> tuple[int, ...]:
        """The bones that it changes. Before it, each has followed its parent."""
        raise NotImplementedError

    @property
    def reads(self) -> tuple[int, ...]:
        """The other bones whose final pose it needs, ancestors aside."""
        return ()

    @property
    def reads_world(self) -> bool:
        """Whether it needs `Poses.world`."""
        return False

    @property
    def reads_placement(self) -> bool:
        """Whether it matters how the armature is moved, turned and evenly scaled."""
        return self.reads_world

    @property
    def only_rotates(self) -> bool:
        """Whether it leaves each bone as far from its parent, and as large, as it was."""
        return False

    def apply(self, poses: Poses) -> None:
        """Change `poses.matrices` in place."""
        raise NotImplementedError

    @classmethod
    def stages(cls, steps: Sequence[Self], skeleton: Skeleton) -> list[Stage]:
        """What applies steps of this class that do not depend on each other."""
        return [step.apply for step in steps]
