"""Checks that Playgraph and a peer agree: a time counts only if the answer is right."""

from typing import Any

import numpy as np

from ...core.errors import DisagreementError
from ...game import Game
from .crowds import Answer
from .scenes import blender_matrices, numbers_by_row

# The peers work in float32, so a ray that grazes a sphere may fall on its other side.
_GRAZING_SHARE = 2e-4
_RAY_TOLERANCE = 0.01
_ERROR = 1e-3


def check(agrees: Any, kernels: str, peer: str, what: str) -> None:
    if not agrees:
        raise DisagreementError(f"The {kernels} kernels and {peer} disagree on {what}")


def check_matrices(ours: Any, theirs: Any, kernels: str, peer: str, error: float = _ERROR) -> None:
    check(_are_close(ours, theirs, error), kernels, peer, "the world matrices")


def check_against_blender(game: Game, peer: str, error: float = _ERROR) -> None:
    theirs = blender_matrices()[numbers_by_row(game)]
    check_matrices(game.world_matrices(), theirs, game.kernels, peer, error)


def check_crowds(ours: Answer, theirs: Answer, kernels: str) -> None:
    check_matrices(ours.matrices, theirs.matrices, kernels, "Blender")
    for what, our, their in (
        ("the bones' matrices", ours.bones, theirs.bones),
        ("where the ray hits", ours.distance, theirs.distance),
        ("the vertices to draw", ours.drawn, theirs.drawn),
    ):
        check(our is None or _are_close(our, their, _ERROR), kernels, "Blender", what)


def _are_close(ours: Any, theirs: Any, error: float) -> bool:
    return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=0, atol=error)


def check_hits(ours: Any, theirs: Any, kernels: str, peer: str) -> None:
    """Compare two pairs of object numbers and distances, which are -1 and infinite for a miss."""
    same = np.equal(ours[0], theirs[0]) & np.isclose(ours[1], theirs[1], 0, _RAY_TOLERANCE)
    wrong = len(same) - np.count_nonzero(same)
    check(wrong <= _GRAZING_SHARE * len(same), kernels, peer, f"{wrong:,} of {len(same):,} rays")
