"""The layout of a skin's weights, and what each back end provides for skinning.

N counts characters, V vertices and U the bones that a skin uses.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from ..arrays import Floats, Floats32, Ints


@dataclass(eq=False, frozen=True)
class Influences:
    """The bones that move each vertex, as a sparse matrix by rows. Each row adds up to 1."""

    starts: Ints  # uint32 (V + 1,), into the other two.
    bones: Ints  # uint32, from 0 to U.
    weights: Floats32


class SkinKernels(Protocol):
    """What each back end provides for skins. `points` is (N, V, 3), or (1, V, 3) for all."""

    def blend_linear(
        self, influences: Influences, matrices: Floats32, points: Floats32
    ) -> Floats32:
        """(N, V, 3): the weighted mean of where the bones' matrices (N, U, 3, 4) put each point."""

    def blend_dual(
        self, influences: Influences, matrices: Floats32, rotations: Floats32, points: Floats32
    ) -> Floats32:
        """The same by dual quaternions (Kavan et al., "Skinning with Dual Quaternions", 2007).

        As in Blender, each point is its own pivot. So if a bone with rotation q (N, U, 4) puts it
        at p, it goes to sum(w p q) / sum(w q). Each q takes the sign nearer to the sum before it.
        """

    def posed_bounds(self, poses: Floats, bones: Ints, boxes: Floats, to_mesh: Floats) -> Floats:
        """(N, 2, 3): the bounds of a box on each of those bones, after `to_mesh` (N, 4, 4).

        `poses` is (N, B, 4, 4). `boxes` is (N or 1, U, 4, 4): each takes the cube from -1 to 1
        into its bone's space.
        """
