"""Keeping agents out of each other, and out of what moves.

Of two agents, the one with further to go gives way. So the first in any jam is free to leave it.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, ranges
from . import planar
from .crowd import Crowd
from .planar import Points

_CLOSING_RATE = 6.0  # A gap closes by at most this many times itself in a second.
_SIDESTEP = 0.8  # The share of the speed that it loses to another which goes into passing that one.
_SLACK = 0.12  # Of two radii: how far the one with the right of way presses in.
_MOST_NEIGHBOURS = 16  # In three cells. More are a heap, which comes apart whichever are taken.
_GOLDEN = 2.399963j


class Neighbours(NamedTuple):
    """Each agent with each that it must look out for."""

    ours: Ints
    theirs: Ints
    spacing: Floats
    slack: Floats  # 0 for the one that gives way.


class Boxes(NamedTuple):
    """Upright boxes."""

    centres: Points
    axes: Points  # Unit vectors.
    halves: Points  # Along the axis, and across it.
    bottoms: Floats
    tops: Floats

    @classmethod
    def round(cls, matrices: Floats, bounds: Floats) -> "Boxes":
        """Those that hold boxes (N, 2, 3) with those matrices."""
        linear = matrices[:, :3, :3]
        sides = linear * (bounds[:, None, 1] - bounds[:, None, 0]) / 2
        middles = (linear * (bounds[:, None, 1] + bounds[:, None, 0])).sum(axis=2) / 2
        middles += matrices[:, :3, 3]
        level = sides[:, 0] + 1j * sides[:, 1]
        axes = planar.unit(level[np.arange(len(level)), abs(level).argmax(axis=1)] + 1e-12)
        level *= axes.conj()[:, None]
        halves = abs(level.real).sum(axis=1) + 1j * abs(level.imag).sum(axis=1)
        rises = abs(sides[:, 2]).sum(axis=1)
        return cls(planar.flat(middles), axes, halves, middles[:, 2] - rises, middles[:, 2] + rises)


def find_neighbours(crowd: Crowd, seconds: float) -> Neighbours:
    """The pairs that may meet within so many seconds."""
    rows = np.flatnonzero(crowd.avoids)
    points, radii = crowd.position[rows], crowd.radius[rows]
    reach = radii.max(initial=0.0) * 0.75 + crowd.top_speed[rows].max(initial=0.0) * seconds
    cells = np.floor(points.view(np.float64) / (2 * radii.max(initial=1e-3) + reach)).astype(
        np.int64
    )
    keys = cells[0::2] + (cells[1::2] << 32)
    order = np.argsort(keys, kind="stable")
    keys, rows, places = keys[order], rows[order], np.arange(len(rows))
    # The rest of its own cell with the next, and three cells of the next row.
    starts = np.concatenate((places + 1, keys.searchsorted(keys + (1 << 32) - 1)))
    ends = keys.searchsorted(np.concatenate((keys + 1, keys + (1 << 32) + 1)), "right")
    runs, steps = ranges(np.minimum(ends - starts, 2 * _MOST_NEIGHBOURS))
    a, b = np.concatenate((rows, rows))[runs], rows[starts[runs] + steps]
    offsets, spacing = crowd.position[a] - crowd.position[b], crowd.radius[a] + crowd.radius[b]
    near = np.flatnonzero(planar.dot(offsets, offsets) < (spacing + reach) ** 2)
    a, b, spacing = a[near], b[near], spacing[near]
    rises = crowd.feet[a] - crowd.feet[b]
    near = np.flatnonzero((rises < crowd.height[b]) & (-rises < crowd.height[a]))
    a, b, spacing = a[near], b[near], spacing[near]
    ranks = np.where(crowd.has_arrived, np.where(crowd.holds_ground, -1.0, 1e30), crowd.remaining)
    gives_way = ranks[a] > ranks[b]
    slack = np.concatenate((~gives_way, gives_way)) * _SLACK
    spacing = np.concatenate((spacing, spacing))
    return Neighbours(np.concatenate((a, b)), np.concatenate((b, a)), spacing, slack * spacing)


def avoid_agents(crowd: Crowd, pairs: Neighbours, velocities: Points, headings: Points) -> None:
    """Change the velocities, and note who stands in a queue. `headings` are unit vectors or 0."""
    ours, theirs = pairs.ours, pairs.theirs
    offsets = crowd.position[theirs] - crowd.position[ours]
    distances = np.sqrt(planar.dot(offsets, offsets))
    if not distances.all():  # Spawned in one place.
        same = np.flatnonzero(distances == 0)
        signs = np.sign(ours[same] - theirs[same])
        offsets[same], distances[same] = (
            1e-9 * signs * np.exp(_GOLDEN * (ours + theirs)[same]),
            1e-9,
        )
    gaps = distances - pairs.spacing
    relative = (velocities[ours] - crowd.actual[theirs]) * offsets.conj()
    excess = relative.real / distances - _CLOSING_RATE * (gaps + pairs.slack)
    if (is_late := crowd.stalled > 1.0).any():  # It squeezes past what cannot give way.
        excess -= _CLOSING_RATE * pairs.slack * ((crowd.stalled - 1.0) * is_late * 4)[ours]
    if crowd.holds_ground.any():
        _note_queues(crowd, pairs, offsets, gaps, headings)
    if not len(rows := np.flatnonzero(excess > 0)):
        return
    ours, normals = ours[rows], offsets[rows] / distances[rows]
    heading = headings[ours]
    ahead = heading * normals.conj()
    # Only round one that is ahead and not going the same way. When in doubt, keep to the right.
    is_passing = (ahead.real > 0.5) & (planar.dot(heading, crowd.actual[theirs[rows]]) < 0.1)
    sides = np.where(ahead.imag > 0.05, _SIDESTEP * 1j, -_SIDESTEP * 1j) * is_passing
    changes = normals * (sides - 1.0) * excess[rows]
    shares = 1.0 / np.sqrt(np.maximum(np.bincount(ours, minlength=crowd.count), 1))
    velocities.real += np.bincount(ours, changes.real, crowd.count) * shares
    velocities.imag += np.bincount(ours, changes.imag, crowd.count) * shares


def _note_queues(
    crowd: Crowd, pairs: Neighbours, offsets: Points, gaps: Floats, headings: Points
) -> None:
    """An agent that is held up behind one at rest by their target waits, and stops pushing."""
    is_settled = crowd.holds_ground & (
        crowd.has_arrived | crowd.is_queuing | crowd.is_cut_off & (crowd.velocity == 0)
    )
    is_held = crowd.holds_ground & (crowd.is_queuing | (crowd.stalled > 0.3))
    crowd.is_queuing[:] = False
    if is_settled.any() and is_held.any():
        rows = np.flatnonzero(is_held[pairs.ours] & is_settled[pairs.theirs] & (pairs.slack == 0))
        ours, theirs = pairs.ours[rows], pairs.theirs[rows]
        is_behind = (gaps[rows] < 0.25) & (planar.dot(headings[ours], offsets[rows]) > 0)
        crowd.is_queuing[ours[is_behind & (crowd.target[ours] == crowd.target[theirs])]] = True


def near_boxes(crowd: Crowd, boxes: Boxes, reaches: Floats, seconds: float) -> tuple[Ints, Ints]:
    """Each agent with each box that it may meet within so many seconds, if that moves so far."""
    margins = 2 * crowd.radius + crowd.top_speed * (seconds + 2 / _CLOSING_RATE)
    rows, box = planar.overlapping(
        planar.boxes_of(crowd.position[:, None], margins),
        planar.boxes_of(boxes.centres[:, None], abs(boxes.halves) + reaches),
    )
    # What is smaller than an agent's radius, such as a bullet, is not worth going round.
    sizes = np.maximum(2 * abs(boxes.halves), boxes.tops - boxes.bottoms)
    is_kept: Bools = crowd.avoids[rows] & (sizes[box] > crowd.radius[rows])
    return rows[is_kept], box[is_kept]


class Contacts(NamedTuple):
    """Agents, each with a box that it is near."""

    rows: Ints
    normals: Points  # Towards the box.
    gaps: Floats
    offsets: Points  # To its centre.
    speeds: Floats  # At which it goes away.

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
        return cls(*(each[is_met] for each in (rows, normals, gaps, offsets, speeds)))

    def deflect(self, crowd: Crowd, wanted: Points) -> None:
        """Turn those that would run into a box along its side, towards its nearer end."""
        velocity = wanted[self.rows]
        closing = planar.dot(velocity, self.normals) - np.maximum(self.speeds, 0.0)
        is_due = (closing > self.gaps * _CLOSING_RATE / 2) & (closing > 0)
        is_due &= crowd.remaining[self.rows] > self.gaps + crowd.radius[self.rows]
        sides = np.where(planar.cross(velocity, self.offsets) >= 0, -1j, 1j)
        wanted[self.rows[is_due]] = (self.normals * sides * abs(velocity))[is_due]

    def stop(self, velocities: Points) -> None:
        """Take out of the velocities what would lead into a box."""
        closing = planar.dot(velocities[self.rows], self.normals) - np.minimum(self.speeds, 0.0)
        excess = np.maximum(closing - 2 * _CLOSING_RATE * self.gaps, 0.0)
        np.subtract.at(velocities, self.rows, self.normals * excess)
