"""The settings of one follower."""

from collections.abc import Callable
from dataclasses import dataclass

from ..arrays import Floats
from .response import Response

Axes = tuple[bool, bool, bool]


@dataclass(frozen=True, eq=False)
class Follow:
    """How a node follows. The goal is `target @ bone @ offset`, in the space of its location."""

    target: int
    response: Response
    position: Axes
    rotation: Axes
    scale: Axes
    offset: Floats  # (4, 4)
    shift: Floats  # Added to the goal's position, whatever the target's rotation.
    # To look at the target, in place of copying its rotation: from the follower's axes to a
    # frame that looks down -Z with Y up.
    aim: Floats | None = None
    bone: Callable[[int], Floats] | None = None  # Its matrix in a target's space.
    snaps: bool = False  # Starts at the goal.
    clearance: float = 0.0  # From walls. With 0 it passes through them.
    wall_mask: int = -1
