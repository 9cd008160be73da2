"""Checks that Playgraph and a peer agree: a time counts only if the answer is right."""

from typing import Any

import numpy as np

from ...core.errors import DisagreementError
from ...game import Game
from .scenes import blender_matrices, numbers_by_row

# The peers work in float32, so a ray that grazes a sphere may fall on its other side.
_GRAZING_SHARE = 2e-4
_RAY_TOLERANCE = 0.01


def check(agrees: Any, kernels: str, peer: str, what: str) -> None:
    if not agrees:
        raise DisagreementError(f"The {kernels} kernels and {peer} disagree on {what}")


def check_matrices(ours: Any, theirs: Any, kernels: str, peer: str, error: float = 1e-3) -> None:
    agrees = np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=0, atol=error)
    check(agrees, kernels, peer, "the world matrices")


def check_against_blender(game: Game, peer: str, error: float = 1e-3) -> None:
    theirs = blender_matrices()[numbers_by_row(game)]
    check_matrices(game.world_matrices(), theirs, game.kernels, peer, error)


def check_hits(ours: Any, theirs: Any, kernels: str, peer: str) -> None:
    """Compare two pairs of object numbers and distances, which are -1 and infinite for a miss."""
    same = np.equal(ours[0], theirs[0]) & np.isclose(ours[1], theirs[1], 0, _RAY_TOLERANCE)
    wrong = len(same) - np.count_nonzero(same)
    check(wrong <= _GRAZING_SHARE * len(same), kernels, peer, f"{wrong:,} of {len(same):,} rays")
