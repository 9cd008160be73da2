"""An agent's route, as its row holds it: taking one, and getting along it."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints, indices
from . import planar
from .crowd import NOWHERE, TURNS, Crowd
from .ends import Ground
from .mesh import NavMesh, Place

_ESCAPES = np.exp(1j * np.radians([0, 25, -25, 55, -55, 90, -90, 130, -130]))


def assign(crowd: Crowd, rows: Any, end: complex, end_z: float, target: complex, z: float) -> None:
    """Note that those agents have a new route, and where their target was."""
    crowd.end[rows], crowd.end_z[rows] = end, end_z
    crowd.planned[rows], crowd.planned_z[rows] = target, z
    crowd.has_route[rows], crowd.is_outdated[rows] = True, False
    crowd.moved[rows] = abs(crowd.target[rows] - target) + abs(crowd.target_z[rows] - z)
    crowd.age[rows], crowd.cursor[rows], crowd.job[rows] = 0, 0, NOWHERE


def flee(crowd: Crowd, mesh: NavMesh, row: int, start: Place) -> None:
    """Send it along the straight walk that ends furthest from its target."""
    here, threat = crowd.position[row], crowd.target[row]
    away = (here - threat) / abs(here - threat) if here != threat else 1.0
    best, furthest = start, abs(here - threat) + crowd.radius[row] / 4
    for towards in here + away * max(4.0, 1.5 * crowd.top_speed[row]) * _ESCAPES:
        share, place = mesh.walk(start, (towards.real, towards.imag))
        if (distance := abs(complex(*place.point[:2]) - threat)) > furthest:
            best, furthest = place, distance
            if share == 1.0:
                break
    assign(crowd, row, complex(*best.point[:2]), crowd.feet[row], threat, crowd.target_z[row])
    crowd.has_turn[row], crowd.is_cut_off[row] = False, best is start
    crowd.follows[row] = crowd.margin[row] = crowd.rest[row] = 0.0


def take_turns(crowd: Crowd, row: int, turns: Ints, rests: Floats) -> None:
    """Fill an agent's row from a long route, whose first turn it is making for."""
    count = min(len(turns), TURNS + 1)
    crowd.turns[row], crowd.cursor[row] = NOWHERE, 0
    crowd.turns[row, :count], crowd.rests[row, :count] = turns[:count], rests[:count]
    crowd.further[row] = turns[TURNS - 1 :], rests[TURNS - 1 :]


def make_for_turns(crowd: Crowd, mesh: NavMesh, rows: Ints, starts: Any) -> None:
    """Aim those agents, which come from `starts`, at the turns that their cursors are on."""
    cursors, points = crowd.cursor[rows], mesh.points.ravel()
    turns, afters = crowd.turns[rows, cursors], crowd.turns[rows, cursors + 1]
    crowd.has_turn[rows] = has_turn = turns >= 0
    crowd.turn[rows] = turn = points[turns]
    onward = np.where(afters >= 0, points[afters], crowd.end[rows]) - turn
    crowd.outward[rows] = outward = np.where(planar.cross(turn - starts, onward) < 0, 1.0, -1.0)
    crowd.onward[rows] = -outward * onward
    crowd.rest[rows] = np.where(has_turn, crowd.rests[rows, cursors], 0.0)


def pass_turns(crowd: Crowd, grounds: dict[int, Ground]) -> None:
    """Move on from each turn as soon as the next is in sight."""
    is_past = (planar.cross(crowd.turn - crowd.position, crowd.onward) <= 1e-9) & crowd.has_turn
    if not len(passed := indices(is_past)):
        return
    for number, ground in grounds.items():
        rows = passed[crowd.mesh[passed] == number] if len(grounds) > 1 else passed
        while len(rows):
            if (is_spent := crowd.cursor[rows] >= TURNS - 1).any():
                rows = rows[
                    [
                        not spent or _refill(crowd, row)
                        for row, spent in zip(rows.tolist(), is_spent, strict=True)
                    ]
                ]
            crowd.cursor[rows] += 1
            make_for_turns(crowd, ground.mesh, rows, crowd.turn[rows])
            ahead = crowd.turn[rows] - crowd.position[rows]
            rows = rows[(planar.cross(ahead, crowd.onward[rows]) <= 1e-9) & crowd.has_turn[rows]]


def _refill(crowd: Crowd, row: int) -> bool:
    """Take the next turns of a long route. One that is from a replaced mesh has none."""
    if crowd.further[row] is None:
        crowd.forget_routes(row)
        return False
    take_turns(crowd, row, *crowd.further[row])
    return True
