"""Where each agent wants to go in a tick, by its route or straight, and whether it has arrived."""

import numpy as np

from ..arrays import Bools, Floats, Ints, indices
from . import planar
from .crowd import FLEE, NOWHERE, PATH, SEEK, Crowd
from .planar import Points

_THERE = 0.005  # Metres.
_LEEWAY = 0.25  # Metres that a target gets away before an agent that has arrived goes after it.
_JUMP = 2.0  # Metres in a tick.
_PATIENCE = 15  # The ticks that an agent waits for a route before it sets off straight.
_BRAKING = 0.8  # The share of its acceleration that it plans to stop with.


def note_target_moves(crowd: Crowd) -> None:
    """A route is dropped if its target has jumped to nowhere near its end."""
    moved = abs(crowd.target - crowd.planned) + abs(crowd.target_z - crowd.planned_z)
    if np.count_nonzero(has_jumped := moved > crowd.moved + _JUMP):
        crowd.forget_routes(has_jumped & crowd.has_route & (moved > crowd.remaining / 4))
    crowd.moved[:] = moved


def steer(crowd: Crowd, dt: float) -> tuple[Points, Ints]:
    """The velocity that each agent wants, and those that have just arrived."""
    ends = crowd.end + crowd.follows * (crowd.target - crowd.planned)
    margins, is_there = crowd.margin, (crowd.moved < 0.3 + crowd.follows * 1.5) & ~crowd.is_outdated
    is_there &= ~crowd.has_turn | (margins > 0)
    if is_straight := not crowd.has_route.all():
        ends = np.where(crowd.has_route, ends, crowd.target)
        margins = np.where(crowd.has_route, margins, crowd.distance)
    offsets = np.where(crowd.has_turn, crowd.turn, ends) - crowd.position
    distances = abs(offsets)
    headings = offsets * (1.0 / (distances + 1e-30))
    crowd.remaining[:] = remaining = distances + crowd.rest
    left = remaining - margins
    # It brakes to the speed at which its target is going away, and keeps up once it is there.
    pace = planar.dot(crowd.target - crowd.last_target, headings) * (1.0 / dt)
    pace *= (pace > 0.05) & (crowd.mode != FLEE) & ~(crowd.is_queuing | crowd.is_cut_off)
    crowd.last_target[:] = crowd.target
    # Its end may be on the storey above.
    is_there &= abs(crowd.end_z - crowd.feet) < remaining + crowd.height
    if is_straight:
        is_there = np.where(crowd.has_route, is_there, crowd.mode == SEEK)
    is_there &= left <= _THERE + 1.1 * dt * pace + crowd.radius * np.minimum(crowd.stalled, 1.0)
    is_there |= crowd.is_beside_end & ~crowd.is_outdated
    crowd.is_beside_end[:] = False
    # A crowd cannot all stand on one point.
    is_there |= crowd.is_queuing & ~(crowd.holds_ground | crowd.is_outdated)
    is_idle = crowd.is_queuing | is_there
    if (is_fleeing := crowd.mode == FLEE).any():
        _flee(crowd, is_fleeing, headings, left, is_there, is_idle)
    if is_straight:
        is_lost = (crowd.triangle == NOWHERE) | (crowd.age < _PATIENCE)
        is_lost |= abs(crowd.target_z - crowd.feet) > crowd.height  # Straight would be no use.
        is_idle |= ~crowd.has_route & (crowd.mode == PATH) & is_lost
    crowd.is_settled[:] = is_there
    arrivals = _arrive(crowd, is_there & ~crowd.is_cut_off, left)
    is_idle |= crowd.has_arrived & ~crowd.keeps_spot
    is_idle &= ~(crowd.has_arrived & (pace > 0))
    left = np.maximum(left, 0.0)
    speeds = np.sqrt(2 * _BRAKING * crowd.acceleration * left) + pace
    speeds = np.minimum(speeds, left * (1.0 / dt)) * ~is_idle
    speeds, crowd.heading[:] = np.minimum(speeds, crowd.top_speed), headings
    _note_progress(crowd, speeds, dt)
    if crowd.is_crowded.any():
        headings = _spread(crowd, distances)
    return headings * speeds, arrivals


def _spread(crowd: Crowd, distances: Floats) -> Points:
    """Headings for a crowd, whose agents would otherwise all make for one line."""
    lanes = crowd.lane
    # Each takes a corner at its own distance, as long as that gets it on.
    widths = lanes * crowd.radius * (crowd.is_crowded & crowd.has_turn & (crowd.stalled < 0.1))
    sines = np.minimum(widths / (distances + 1e-9), 0.6) * crowd.outward
    if crowd.is_skirting.any():
        leans = planar.cross(crowd.heading, crowd.actual) + 0.01 * (lanes - 1.5)
        sines = np.where(crowd.is_skirting & ~crowd.has_turn, np.copysign(0.9, leans), sines)
    return crowd.heading * (np.sqrt(1.0 - sines * sines) + 1j * sines)  # type: ignore[no-any-return]


def _flee(
    crowd: Crowd, is_fleeing: Bools, headings: Points, left: Floats, is_there: Bools, is_idle: Bools
) -> None:
    rows = indices(is_fleeing)
    away, has_route = crowd.position[rows] - crowd.target[rows], crowd.has_route[rows]
    headings[rows] = np.where(has_route, headings[rows], planar.unit(away + 1e-12))
    crowd.is_outdated[rows] |= (left[rows] < crowd.top_speed[rows] / 2) & (crowd.age[rows] > 10)
    to_safety = np.where(crowd.distance[rows] > 0, crowd.distance[rows] - abs(away), 1e9)
    left[rows] = np.where(has_route, np.minimum(left[rows], to_safety), to_safety)
    is_there[rows] = is_idle[rows] = to_safety <= _THERE
    crowd.is_cut_off[rows] &= to_safety > _THERE


def _arrive(crowd: Crowd, is_there: Bools, left: Floats) -> Ints:
    has_arrived = crowd.has_arrived
    crowd.keeps_spot &= has_arrived
    if np.count_nonzero(has_arrived):
        # One that others have pushed off a point has arrived all the same.
        has_gone = crowd.holds_ground | (abs(crowd.target - crowd.arrived_at) > 0.05)
        has_gone &= (left > _LEEWAY) | crowd.is_cut_off
        has_arrived &= is_there | ~(has_gone | ~crowd.has_route & (crowd.mode == PATH))
    arrivals = indices(is_there & ~has_arrived)
    if len(arrivals):
        has_arrived[arrivals], crowd.arrived_at[arrivals] = True, crowd.target[arrivals]
        for row in arrivals[~crowd.holds_ground[arrivals]].tolist():
            is_alike = crowd.target == crowd.target[row]
            crowd.keeps_spot[is_alike] = np.count_nonzero(is_alike) == 1
    crowd.is_settled |= has_arrived
    return arrivals


def accelerated(crowd: Crowd, wanted: Points, dt: float) -> Points:
    return crowd.velocity + planar.limited(wanted - crowd.velocity, crowd.acceleration * dt)  # type: ignore[no-any-return]


def _note_progress(crowd: Crowd, speeds: Floats, dt: float) -> None:
    # One that is setting off is not held up.
    least = np.minimum(0.25 * speeds, 0.05 * crowd.acceleration)
    is_stalled = planar.dot(crowd.actual, crowd.heading) < least - 1e-6
    stalled = crowd.stalled + ((is_stalled & (speeds > 0)) * (5 * dt) - 4 * dt)
    np.minimum(np.maximum(stalled, 0.0), 2.0, out=crowd.stalled)
