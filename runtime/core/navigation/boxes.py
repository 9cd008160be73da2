"""Keeping agents out of the things that move, each of which counts as an upright box."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import planar
from .avoidance import CLOSING_RATE
from .crowd import FLEE, SEEK, Crowd
from .planar import Points

_TOUCHING = 0.1  # Metres.


class Boxes(NamedTuple):
    """Upright boxes."""

    centres: Points
    axes: Points  # Unit vectors.
    halves: Points  # Along the axis, and across it.
    bottoms: Floats
    tops: Floats

    @classmethod
    def round(cls, matrices: Floats, bounds: Floats, is_rigged: Bools) -> "Boxes":
        """Those that hold boxes (N, 2, 3) with those matrices, less a rig's spread arms."""
        linear = matrices[:, :3, :3]
        sides = linear * (bounds[:, None, 1] - bounds[:, None, 0]) / 2
        middles = (linear * (bounds[:, None, 1] + bounds[:, None, 0])).sum(axis=2) / 2
        middles += matrices[:, :3, 3]
        level = sides[:, 0] + 1j * sides[:, 1]
        axes = planar.unit(level[np.arange(len(level)), abs(level).argmax(axis=1)] + 1e-12)
        level *= axes.conj()[:, None]
        halves = abs(level.real).sum(axis=1) + 1j * abs(level.imag).sum(axis=1)
        rises = abs(sides[:, 2]).sum(axis=1)
        trunks = np.maximum(np.minimum(halves.real, halves.imag), rises / 3) * (1 + 1j)
        halves = np.where(is_rigged & (rises > 0.7 * halves.real), trunks, halves)
        return cls(planar.flat(middles), axes, halves, middles[:, 2] - rises, middles[:, 2] + rises)


def near_boxes(
    crowd: Crowd, boxes: Boxes, reaches: Floats, is_wall: Bools, seconds: float
) -> tuple[Ints, Ints]:
    """Each agent with each box that it may meet within so many seconds, if that moves so far."""
    margins = 2 * crowd.radius + crowd.top_speed * (seconds + 2 / CLOSING_RATE)
    rows, box = planar.overlapping(
        planar.boxes_of(crowd.position[:, None], margins),
        planar.boxes_of(boxes.centres[:, None], abs(boxes.halves) + reaches),
    )
    # What is smaller than an agent's radius, such as a bullet, is not worth going round.
    sizes = np.maximum(2 * abs(boxes.halves), boxes.tops - boxes.bottoms)
    is_kept: Bools = (crowd.avoids[rows] | is_wall[box] & (crowd.mode[rows] != SEEK)) & (
        sizes[box] > crowd.radius[rows]
    )
    return rows[is_kept], box[is_kept]


class Contacts(NamedTuple):
    """Agents, each with a box that it is near."""

    rows: Ints
    normals: Points  # Towards the box.
    gaps: Floats
    offsets: Points  # To its centre.
    speeds: Floats  # At which it goes away.
    holds_end: Bools  # The agent is going to a place that the box takes up.
    numbers: Ints  # Among the boxes that were given.

    @classmethod
    def of(cls, crowd: Crowd, rows: Ints, boxes: Boxes, velocities: Points) -> "Contacts":
        """For a box and its velocity for each of the rows."""
        offsets = boxes.centres - crowd.position[rows]
        local = offsets * boxes.axes.conj()
        along, across = abs(local.real) - boxes.halves.real, abs(local.imag) - boxes.halves.imag
        outside = np.maximum(along, 0.0) + 1j * np.maximum(across, 0.0)
        gaps = abs(outside) + np.minimum(np.maximum(along, across), 0.0) - crowd.radius[rows]
        towards = np.where(outside == 0, np.where(along > across, 1.0, 1j), outside)
        towards = np.copysign(towards.real, local.real) + 1j * np.copysign(towards.imag, local.imag)
        normals, feet = planar.unit(towards) * boxes.axes, crowd.feet[rows]
        is_met = (boxes.tops > feet + crowd.step[rows]) & (
            boxes.bottoms < feet + crowd.height[rows]
        )
        is_met &= gaps > -4 * crowd.radius[rows]  # Deep inside, it is in a hollow of that thing.
        speeds = planar.dot(velocities, normals)
        ends = (crowd.target[rows] - boxes.centres) * boxes.axes.conj()
        beyond = np.maximum(abs(ends.real) - boxes.halves.real, abs(ends.imag) - boxes.halves.imag)
        holds_end = (beyond < crowd.radius[rows]) & (crowd.mode[rows] != FLEE)
        holds_end &= crowd.remaining[rows] < 2 * abs(boxes.halves) + 3 * crowd.radius[rows]
        parts = rows, normals, gaps, offsets, speeds, holds_end, np.arange(len(rows))
        return cls(*(each[is_met] for each in parts))

    def deflect(self, crowd: Crowd, wanted: Points) -> None:
        """Turn those that would run into a box along its side, towards its nearer end."""
        velocity = wanted[self.rows]
        closing = planar.dot(velocity, self.normals) - np.maximum(self.speeds, 0.0)
        is_due = (closing > self.gaps * CLOSING_RATE / 2) & (closing > 0)
        is_due &= crowd.remaining[self.rows] > self.gaps + crowd.radius[self.rows]
        is_due &= ~self.holds_end
        crowd.is_beside_end[self.rows[self.holds_end & (self.gaps < _TOUCHING)]] = True
        sides = np.where(planar.cross(velocity, self.offsets) >= 0, -1j, 1j)
        wanted[self.rows[is_due]] = (self.normals * sides * abs(velocity))[is_due]

    def stop(self, velocities: Points) -> None:
        """Take out of the velocities what would lead into a box."""
        closing = planar.dot(velocities[self.rows], self.normals) - np.minimum(self.speeds, 0.0)
        excess = np.maximum(closing - 2 * CLOSING_RATE * self.gaps, 0.0)
        np.subtract.at(velocities, self.rows, self.normals * excess)
