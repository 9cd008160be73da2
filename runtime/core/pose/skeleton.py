"""A skeleton: the bones of a rig as arrays, which every character with that rig shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..kernels.poses import BONE_WIDTH
from ..kernels.transforms import NONE
from .inheritance import Inheritance
from .steps import PoseStep


@dataclass(frozen=True, eq=False)
class Skeleton:
    """B bones. A character's *row* has BONE_WIDTH channels for each, then the steps' parameters."""

    names: tuple[str, ...]
    parents: Ints
    rest: Floats  # (B, 4, 4), in the armature's space.
    lengths: Floats
    rotation_modes: Ints
    is_connected: Bools  # Then its location channels have no effect.
    has_relative_children: Bools  # Relative Parenting: objects on it follow only its change.
    inheritance: tuple[Inheritance, ...]
    is_at_rest: bool = False  # The armature is set to Rest Position.
    steps: tuple[PoseStep, ...] = ()  # Those that write the same bone are applied in this order.
    parameter_count: int = 0
    target_count: int = 0

    def __len__(self) -> int:
        return len(self.names)

    @property
    def width(self) -> int:
        return len(self) * BONE_WIDTH + self.parameter_count

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def inverse_rest(self) -> Floats:
        return np.linalg.inv(self.rest).astype(np.float64)

    @cached_property
    def offsets(self) -> Floats:
        """Each bone's rest matrix in its parent's space."""
        is_root = (self.parents == NONE)[:, None, None]
        return np.where(is_root, self.rest, self.inverse_rest[self.parents] @ self.rest)

    @cached_property
    def reads_world(self) -> bool:
        """Whether a pose depends on where the armature, or any other object, is."""
        return bool(self.target_count) or any(step.reads_world for step in self.steps)

    @cached_property
    def reads_placement(self) -> bool:
        """If not, it reads the world only for an armature's uneven, mirrored or zero scale."""
        return bool(self.target_count) or any(step.reads_placement for step in self.steps)

    @cached_property
    def main_root(self) -> int:
        """Of the bones with no parent, the one with the most descendants."""
        roots: list[int] = np.flatnonzero(self.parents == NONE).tolist()
        return max(roots, key=lambda root: len(self.subtree(root)))

    def location_axes(self, bone: int) -> Floats:
        """The axes along which its location moves it, while its ancestors are at rest."""
        owner = bone if self.inheritance[bone].local_location else self.parents.item(bone)
        return np.eye(3) if owner == NONE else np.asarray(self.rest[owner, :3, :3])

    def subtree(self, bone: int) -> list[int]:
        """A bone and its descendants."""
        found = [bone]
        for parent in found:
            found += np.flatnonzero(self.parents == parent).tolist()
        return found
