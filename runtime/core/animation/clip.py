"""Clips: an action, or an object's whole animation, bound to what it animates."""

from dataclasses import dataclass
from typing import Any

from .track import Sampler, Track


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    frame_range: tuple[float, float]
    values: Track | None  # All but the pose.
    pose: Track | None  # One for all the characters with that skeleton, so that they batch.
    keys: list[Any]  # Those of both.
    columns: dict[int, int]  # The curve of each transform column, or -1 if it is not just that.
    markers: tuple[tuple[float, str], ...] = ()  # The pose markers' frames and names, in order.
    # With root motion: for N frames, (N, 3) where the root bone has gone, in the armature's space.
    root_path: Sampler | None = None
    root_cell: int = -1  # A cell of the pose that holds its location.
    parts: tuple["Clip", ...] = ()  # Of a blend.
