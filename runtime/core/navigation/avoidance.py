"""Keeping agents out of each other.

Of any two, one has the right of way. The other keeps clear of where that one means to go, and backs
off if it must, which makes those behind it back off too. So the first in a jam can always leave it.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, indices, ranges
from . import planar
from .crowd import Crowd
from .planar import Points

CLOSING_RATE = 6.0  # A gap closes by at most this many times itself in a second.
_SIDESTEP = 0.8  # The share of the speed that it loses to another which goes into passing that one.
_SLACK = 0.07  # Of two radii: how far agents can press into each other.
_YIELDED = 0.65  # The share of a push that goes to the one which gives way.
_ROUNDS = 4
_MOST_NEIGHBOURS = 32  # In three cells. More are a heap, which comes apart whichever are taken.
_PRIORITY = np.exp(0.3j)  # Of two that meet head on, the one going more this way goes first.
_GOLDEN = 2.399963j


class Neighbours(NamedTuple):
    """The pairs that are near each other."""

    yielders: Ints
    leaders: Ints  # Those with the right of way.
    spacing: Floats
    are_strangers: Bools  # Neither is the other's target, which it would be wrong to step round.


def find_neighbours(crowd: Crowd, seconds: float) -> Neighbours:
    """The pairs that may meet within so many seconds."""
    rows = indices(crowd.avoids)
    widest = crowd.radius[rows].max(initial=1e-3)
    reach = widest / 3 + 2 * crowd.top_speed[rows].max(initial=0.0) * seconds
    cells = np.floor(crowd.position[rows].view(np.float64) / (2 * widest + reach)).astype(np.int64)
    keys = cells[0::2] + (cells[1::2] << 32)
    order = np.argsort(keys, kind="stable")
    keys, rows = keys[order], rows[order]
    # The rest of its own cell with the next, and three cells of the next row.
    starts = np.concatenate((np.arange(1, len(rows) + 1), keys.searchsorted(keys + (1 << 32) - 1)))
    ends = keys.searchsorted(np.concatenate((keys + 1, keys + (1 << 32) + 1)), "right")
    runs, steps = ranges(np.minimum(ends - starts, _MOST_NEIGHBOURS))
    a, b = np.concatenate((rows, rows))[runs], rows[starts[runs] + steps]
    offsets, spacing = crowd.position[b] - crowd.position[a], crowd.radius[a] + crowd.radius[b]
    near = indices(planar.dot(offsets, offsets) < (spacing + reach) ** 2)
    rises = crowd.feet[a[near]] - crowd.feet[b[near]]
    near = near[(rises < crowd.height[b[near]]) & (-rises < crowd.height[a[near]])]
    a, b = a[near], b[near]
    is_yielding = _yields(crowd, a, b, offsets[near])
    crowd.is_crowded[:] = np.bincount(np.concatenate((a, b)), minlength=crowd.count) > 0
    are_strangers = (crowd.goal[a] != crowd.slot[b]) & (crowd.goal[b] != crowd.slot[a])
    yielders, leaders = np.where(is_yielding, a, b), np.where(is_yielding, b, a)
    return Neighbours(yielders, leaders, spacing[near], are_strangers)


def _yields(crowd: Crowd, a: Ints, b: Ints, offsets: Points) -> Bools:
    """Whether `a` gives way to `b`."""
    ranks = crowd.remaining - 1e6 * crowd.has_arrived
    ranks[crowd.top_speed == 0] = -1e9
    is_yielding: Bools = ranks[a] > ranks[b]
    if len(rows := indices(crowd.target[a] != crowd.target[b])):
        # With different targets, one at rest gives way. Else it is the one that is behind.
        a, b = a[rows], b[rows]
        is_away = crowd.keeps_spot & (crowd.remaining > crowd.margin + crowd.radius)
        rests = (crowd.has_arrived & ~is_away | crowd.is_queuing) - 2.0 * (crowd.top_speed == 0)
        ours, theirs = crowd.heading[a], crowd.heading[b]
        is_head_on = planar.dot(ours, theirs) < -0.5
        lead = planar.dot(ours + theirs, offsets[rows])
        lead = np.where(is_head_on, planar.dot(theirs - ours, _PRIORITY), lead)
        is_yielding[rows] = np.where(rests[a] == rests[b], lead > 0, rests[a] > rests[b])
    return is_yielding


def avoid_agents(crowd: Crowd, pairs: Neighbours, velocities: Points, dt: float) -> Points:
    """The velocities with which they keep apart. It also notes who stands in a queue."""
    yielders, leaders, spacing, are_strangers = pairs
    offsets = crowd.position[leaders] - crowd.position[yielders]
    distances = np.sqrt(planar.dot(offsets, offsets))
    if not distances.all():  # Spawned in one place.
        same = indices(distances == 0)
        offsets[same], distances[same] = 1e-9 * np.exp(_GOLDEN * (yielders + leaders)[same]), 1e-9
    backs, gaps = offsets.conj() * (1.0 / distances), distances - spacing  # To turn onto the line.
    room = np.minimum((crowd.actual[leaders] * backs).real, (crowd.intent[leaders] * backs).real)
    excess = (velocities[yielders] * backs).real - room - CLOSING_RATE * gaps
    if len(rows := indices((excess > 0) & are_strangers)):
        ours, turned = yielders[rows], backs[rows]
        # It passes on the side that it is making for. When in doubt, that is the right.
        drift = crowd.heading[ours] * crowd.top_speed[ours] - crowd.actual[leaders[rows]] * 2.0
        drift *= turned
        sides = np.where(drift.imag > 0.05 * drift.real, _SIDESTEP * 1j, -_SIDESTEP * 1j)
        changes = sides * ((drift.real > abs(drift.imag)) & ~crowd.is_queuing[ours]) - 1.0
        changes *= turned.conj() * (excess[rows] * _shares(ours, crowd.count))
        velocities = velocities + _summed(ours, changes, crowd.count)
    crowd.intent[:] = velocities = planar.limited(velocities, crowd.top_speed)
    _note_queues(crowd, pairs, backs, gaps)
    return _held_apart(crowd, pairs, backs, gaps, velocities, dt)


def _summed(rows: Ints, changes: Points, count: int) -> Points:
    """For each agent, the sum of its changes."""
    return np.bincount(rows, changes.real, count) + 1j * np.bincount(rows, changes.imag, count)


def _shares(rows: Ints, count: int) -> Floats:
    """For each change, a weight that makes an agent's between their sum and their mean."""
    return 1.0 / np.sqrt(np.bincount(rows, minlength=count)[rows])


def _held_apart(
    crowd: Crowd, pairs: Neighbours, backs: Points, gaps: Floats, velocities: Points, dt: float
) -> Points:
    """Those that would press into each other push back, and slide past: Jacobi's method."""
    (yielders, leaders, spacing, _), walls = pairs, crowd.wall
    limits, along_walls = (gaps + _SLACK * spacing) * (0.5 / dt), walls.conj()
    for done in range(_ROUNDS):
        free = velocities - walls * np.minimum((velocities * along_walls).real, 0.0)
        excess = ((free[yielders] - free[leaders]) * backs).real - limits
        over = indices(excess > 0.02 + 0.3 * done)
        if not len(over):
            break
        pushes, both = (
            backs[over].conj() * excess[over],
            np.concatenate((yielders[over], leaders[over])),
        )
        changes = np.concatenate((pushes * -_YIELDED, pushes * (1.0 - _YIELDED)))
        velocities = velocities + _summed(both, changes * _shares(both, crowd.count), crowd.count)
    return velocities


def _note_queues(crowd: Crowd, pairs: Neighbours, backs: Points, gaps: Floats) -> None:
    """An agent that is held up behind one at rest by their target waits, and stops pushing."""
    was_queuing = crowd.is_queuing.copy()
    crowd.is_queuing[:] = crowd.is_skirting[:] = False
    is_settled = was_queuing | crowd.is_settled
    if not (settled := np.count_nonzero(is_settled)):
        return
    # Until it is as near as so many could be, it goes on looking for a way round for a while.
    packed = crowd.margin + crowd.radius * (1.0 + 1.2 * np.sqrt(settled))
    is_held = was_queuing | (crowd.stalled > np.where(crowd.remaining < packed, 0.3, 1.5))
    rows = indices(is_settled[pairs.leaders])
    rows = rows[crowd.target[pairs.yielders[rows]] == crowd.target[pairs.leaders[rows]]]
    ours = pairs.yielders[rows]
    crowd.is_skirting[ours] = (crowd.remaining > packed)[ours]
    is_touching = gaps[rows] < crowd.radius[ours] * (0.2 + 0.4 * was_queuing[ours])
    is_behind = is_touching & ((crowd.heading[ours] * backs[rows]).real > 0)
    crowd.is_queuing[ours[is_behind & is_held[ours]]] = True
