"""A spring arm: a sphere swept from a target towards its follower, which stops at a wall."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..arrays import Floats, Floats32, Ints
from .triangles import Triangles, near_segment

# The sweep starts this many radii from any surface. With none to spare, an arm that sloped ever so
# slightly towards the floor would have no length at all.
_ROOM = 1.25
_FARTHEST_START = 2.0  # From the target, in such rooms. The corner of a box needs the root of 3.
_SUNK = 0.05  # How far feet may be below the floor that they stand on, in metres.
_SKIN, _RAY = 1e-3, 1e-6
_PUSHES, _HALVINGS = 8, 7
_SHORT_OF_SHADOW = 0.9

Placement = Callable[[Ints], Floats32]  # The (N, 4, 4) matrices with which slots are drawn.


class Walls(Protocol):
    """What the arms of a scene must keep out of."""

    def begin(self, slot: int) -> float:
        """Prepare for a tick. Returns the radius that holds that follower's near plane, or 0."""

    def triangles(self, slot: int, box: Floats, drawn: Placement | None = None) -> Floats:
        """(T, 3, 3): at least those in a box (2, 3) that stop that follower, in the world."""


@dataclass(eq=False)
class SpringArm:
    """The state of one arm between ticks. Vectors are in the space of the follower's location."""

    share: float = 1.0  # Of its full length.
    speed: float = 0.0  # Of that share.
    pull: Floats = field(default_factory=lambda: np.zeros(3))  # From where it would be.
    location: Floats = field(default_factory=lambda: np.zeros(3))  # As the arm left it.
    setback: Floats = field(default_factory=lambda: np.zeros(3))  # To the point that it aims from.
    radius: float = 0.0
    origin: Floats | None = None  # Of the arm, in the target's space.


class SpringArms:
    """The arms of a scene, by the follower's slot."""

    walls: Walls  # Given by the scene, which makes them later.

    def __init__(self) -> None:
        self.kept: dict[int, SpringArm] = {}  # As the last tick left them.
        self.solved: dict[int, SpringArm] = {}  # By the last pass of this tick.

    def cast(
        self, slot: int, target: Floats, goal: Floats, drawn: Placement | None = None
    ) -> tuple[Floats, float]:
        """Where an arm starts, and the share of the way from there to `goal` that is clear.

        Every point of that part can see `target`, and has the arm's radius if the target has room.
        """
        radius = self.kept[slot].radius
        margin = (_FARTHEST_START + 1.0) * _ROOM * radius + _SUNK
        box = np.array((np.minimum(target, goal) - margin, np.maximum(target, goal) + margin))
        if len(corners := self.walls.triangles(slot, box, drawn)):
            corners = near_segment(corners, target, goal, margin)
        return _cast(corners, target, goal, radius) if len(corners) else (target, 1.0)


def _cast(corners: Floats, target: Floats, goal: Floats, radius: float) -> tuple[Floats, float]:
    walls = Triangles(corners)
    if math.hypot(*walls.offset_from_nearest(target)) >= _ROOM * radius:
        return target, walls.sweep(target, goal, radius)
    eye = _above_floor(walls, target)
    start, room = _roomiest(walls, eye, _ROOM * radius)
    share = walls.sweep(start, goal, room / _ROOM)
    if room < _ROOM * radius:
        share = _backed_off(walls, start, goal, share, radius)
    return start, min(share, _SHORT_OF_SHADOW * walls.first_shadow(eye, start, goal))


def _backed_off(
    walls: Triangles, start: Floats, goal: Floats, share: float, radius: float
) -> float:
    """Where the whole sphere would have stopped, if the arm ends outside the gap that shrank it."""
    step = radius / (math.dist(start, goal) or 1.0)
    for at in np.arange(share, 0.0, -step)[:_PUSHES].tolist():
        if math.hypot(*walls.offset_from_nearest(place := start + at * (goal - start))) > radius:
            return min(share, float(at + (1.0 - at) * walls.sweep(place, goal, radius)))
    return share


def _above_floor(walls: Triangles, point: Floats) -> Floats:
    """The point, lifted if it is on a floor or just in it, where its side cannot be told."""
    top, bottom = point + np.array([(0.0, 0.0, _SUNK), (0.0, 0.0, -_SKIN)])
    share = walls.sweep(top, bottom, _RAY)
    return point if share == 1.0 else top + share * (bottom - top) + (0.0, 0.0, _SKIN)


def _roomiest(walls: Triangles, point: Floats, room: float) -> tuple[Floats, float]:
    """A place near `point` with that much room, or in a narrow gap with the most that there is."""
    if (found := _pushed_out(walls, point, room)) is not None:
        return found, room
    best, low, high = point, math.hypot(*walls.offset_from_nearest(point)), room
    for _ in range(_HALVINGS):
        if (found := _pushed_out(walls, point, middle := (low + high) / 2)) is None:
            high = middle
        else:
            best, low = found, middle
    return best, low


def _pushed_out(walls: Triangles, point: Floats, room: float) -> Floats | None:
    """The point, pushed from each nearest surface in turn. None if that finds no such room."""
    place = point
    for _ in range(_PUSHES):
        offset = walls.offset_from_nearest(place)
        if (gap := math.hypot(*offset)) >= 0.99 * room:
            moved = math.dist(point, place)
            is_near = moved <= _FARTHEST_START * room
            is_seen = moved < gap or walls.sweep(point, place, _RAY) == 1.0
            return place if is_near and is_seen else None
        if not gap:
            break
        place = place + offset * (room / gap - 1.0)
    return None
