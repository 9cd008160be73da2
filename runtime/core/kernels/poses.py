"""The kernels that pose a crowd: sampling clips, blending layers, and the bone chain."""

from typing import Protocol

from ..arrays import Bools, Floats, Floats32, Ints
from ..maths.channels import DELTA_LOCATION

# A bone's channels are laid out as an object's are, but it has no deltas and no shear.
BONE_WIDTH = DELTA_LOCATION


class PoseKernels(Protocol):
    """What each back end provides for poses."""

    def sample(self, cubics: Floats32, segments: Ints, times: Floats32) -> Floats:
        """(N, K): the K cubics of each segment, at its time. `cubics` is (S, 4, K), by power."""

    def blend(
        self, values: Floats, rows: Ints, cells: Ints, over: Floats, amounts: Floats, quats: Ints
    ) -> None:
        """Move those cells of those rows towards `over` (N, K), each row by its amount.

        `quats` (Q, 4) are columns of `over`, which take the shorter arc unless the amount is 1.
        `over` may be changed.
        """

    def compose(self, rows: Floats, modes: Ints, is_connected: Bools, offsets: Floats) -> Floats:
        """(N, B, 4, 4): each bone's offset times the basis that its channels give."""

    def chain(self, matrices: Floats, bones: Ints, parents: Ints, ends: Ints) -> None:
        """Multiply each of those bones by its parent, in place. `ends` cuts them into levels."""
