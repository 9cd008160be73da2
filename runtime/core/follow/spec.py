"""What it means for one node to follow another."""

from collections.abc import Callable
from dataclasses import dataclass

from ..arrays import Floats
from .response import Response

Axes = tuple[bool, bool, bool]


@dataclass(frozen=True, eq=False)
class Follow:
    """The goal is `target @ bone @ offset`, in the space of the follower's own location."""

    target: int
    response: Response
    position: Axes
    rotation: Axes
    scale: Axes
    offset: Floats  # (4, 4)
    shift: Floats  # Added to the goal's position, whichever way the target is turned.
    # To look at the target, in place of turning as it does: from the follower's axes to a frame
    # that looks down -Z with Y up.
    aim: Floats | None = None
    bone: Callable[[int], Floats] | None = None  # Its matrix in a target's space.
    snaps: bool = False  # Starts at the goal.
