"""Finding agents their routes, a little in each tick, so that no tick stands out.

The allowance is counted in steps and not in time, so a replay finds each route in the same tick.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from . import planar
from .crowd import FLEE, NOWHERE, SEEK, TURNS, Crowd
from .ends import WITHIN, End
from .mesh import NavMesh, Place
from .search import Search
from .size import AgentSize

# In shares of work, one of which is the back end's `steps_per_tick`. A larger crowd makes every
# tick longer, and so may have more. Agents that have no route at all get that twice over.
_ALLOWANCE, _ALLOWANCE_EACH = 0.6, 1 / 800
_START, _DELIVERY, _FLIGHT = 0.35, 0.2, 0.5
_STEPS_A_ROUTE = 2
_FEW = (
    4  # Up to this many with one target search towards themselves. More share a search all round.
)
_REVIEW_TICKS, _SHORTEST_TICKS = 120, 6
_ESCAPES = np.exp(1j * np.radians([0, 25, -25, 55, -55, 90, -90, 130, -130]))


class Ground(NamedTuple):
    """A mesh that agents are on."""

    mesh: NavMesh
    size: AgentSize


@dataclass(slots=True)
class _Job:
    number: int
    ground: int
    search: Search
    end: Place
    target: End
    is_cut_off: bool
    aim: Place | None


class Router:
    """One search runs for each band of distance, so that a far agent never holds up a near one."""

    def __init__(self, crowd: Crowd, grounds: dict[int, Ground]) -> None:
        self._crowd, self._grounds = crowd, grounds
        self._jobs: dict[int, _Job] = {}
        self._count = self._turn = 0

    def update(self, moved: Floats, share: float) -> None:
        """`moved` is how far each target is from where it was when its route was found."""
        crowd = self._crowd
        crowd.age += 1
        is_stale = (moved > 0.25 + 0.1 * crowd.remaining) | (crowd.stalled > 0.25)
        is_stale &= crowd.age > _SHORTEST_TICKS + 60 * crowd.stalled
        is_stale |= (crowd.age > _REVIEW_TICKS) & (crowd.velocity != 0)
        is_due = (is_stale | crowd.is_outdated | ~crowd.has_route) & (crowd.job == NOWHERE)
        waiting = np.flatnonzero(is_due & (crowd.triangle != NOWHERE) & (crowd.mode != SEEK))
        if not (len(waiting) or self._jobs):
            return
        is_urgent = not crowd.has_route.all()
        allowance = share * (_ALLOWANCE + _ALLOWANCE_EACH * crowd.count) * (1 + is_urgent)
        waiting = waiting[np.lexsort((-crowd.age[waiting], crowd.has_route[waiting]))]
        bands = _bands(crowd, waiting)
        due = sorted({*self._jobs, *np.flatnonzero(np.bincount(bands)).tolist()})
        # In turn, as one tick has no room to start a search in each.
        first = self._turn = (self._turn + 1) % len(due)
        for band in due[first:] + due[:first]:
            queue = waiting[bands == band]
            while allowance > 0 and (band in self._jobs or len(queue)):
                if band in self._jobs:
                    allowance -= self._advance(band, allowance)
                    if band in self._jobs:
                        return
                elif crowd.mode[queue[0]] == FLEE:
                    self._flee(int(queue[0]))
                    allowance, queue = allowance - _FLIGHT, queue[1:]
                else:
                    self._start(band, int(queue[0]))
                    allowance, queue = allowance - _START, queue[crowd.job[queue] == NOWHERE]

    def _start(self, band: int, row: int) -> None:
        crowd = self._crowd
        mesh, size = self._grounds[ground := int(crowd.mesh[row])]
        island, at = int(mesh.islands[crowd.triangle[row]]), crowd.target[row]
        target = End(np.array((at.real, at.imag, crowd.target_z[row])), crowd.target_reach[row])
        end = target.place(mesh, WITHIN)
        end = end and target.on_island(mesh, size, end, island, WITHIN)
        is_cut_off = end is None
        end = end or target.place(mesh, math.inf, island)
        assert end
        is_alike = (crowd.target == at) & (crowd.target_z == crowd.target_z[row])
        is_alike &= (
            (crowd.mesh == ground) & (crowd.job == NOWHERE) & (crowd.mode == crowd.mode[row])
        )
        rows = np.flatnonzero(is_alike)
        if len(rows) > _FEW:
            rows = rows[
                (mesh.islands[crowd.triangle[rows]] == island) & (_bands(crowd, rows) <= band)
            ]
        aim = None if len(rows) > _FEW else self._place(row)
        if not aim:  # The nearer ones are free to ask again, without waiting for this.
            rows = rows[_bands(crowd, rows) == band]
        self._count += 1
        crowd.job[row if aim else rows] = self._count
        search = mesh.search(end, aim)
        self._jobs[band] = _Job(self._count, ground, search, end, target, is_cut_off, aim)

    def _place(self, row: int) -> Place:
        triangle, at = int(self._crowd.triangle[row]), self._crowd.position[row]
        mesh = self._grounds[self._crowd.mesh[row]].mesh
        triangles, (at,) = mesh.slide(np.array([triangle]), np.array([at]))
        return Place(int(triangles[0]), np.array((at.real, at.imag, 0.0)))

    def _advance(self, band: int, allowance: float) -> float:
        """Go on with a search, and serve the agents that it has reached. Returns the cost."""
        crowd, job = self._crowd, self._jobs[band]
        if not len(rows := np.flatnonzero(crowd.job == job.number)):
            del self._jobs[band]
            return 0.0
        mesh, search = self._grounds[job.ground].mesh, job.search
        steps = math.ceil(allowance * mesh.kernels.steps_per_tick)
        taken, ready = 0, rows[:0]
        if not job.aim:
            ready = self._reached(job, rows)
        if len(ready) < min(len(rows), steps // _STEPS_A_ROUTE):
            taken = search.advance(max(steps - _STEPS_A_ROUTE * len(ready), steps // 2))
            if search.reach == math.inf or not len(ready):
                ready = (
                    rows[:0] if job.aim and search.reach < math.inf else self._reached(job, rows)
                )
        ready = ready[: max(steps - taken, steps // 4, _STEPS_A_ROUTE) // _STEPS_A_ROUTE]
        if len(ready) and self._deliver(job, mesh, ready) == len(rows):
            del self._jobs[band]
        taken += _STEPS_A_ROUTE * len(ready)
        return taken / mesh.kernels.steps_per_tick + _DELIVERY * bool(len(ready))

    def _reached(self, job: _Job, rows: Ints) -> Ints:
        crowd, reach = self._crowd, job.search.reach
        if reach == math.inf:
            return rows
        is_near = abs(crowd.position[rows] - complex(*job.end.point[:2])) < reach
        return rows[is_near & job.search.has_entered(crowd.triangle[rows])]  # type: ignore[no-any-return]

    def _deliver(self, job: _Job, mesh: NavMesh, rows: Ints) -> int:
        """Give their routes to those that have one by now, and return how many that is."""
        crowd, search = self._crowd, job.search
        triangles, starts = mesh.slide(crowd.triangle[rows], crowd.position[rows])
        turns, lengths = search.routes(triangles, mesh.inside(triangles, starts), TURNS + 1)
        if job.aim and lengths[0] == math.inf:  # It has since left the ground that was searched.
            triangles, starts = np.array([job.aim.triangle]), planar.flat(job.aim.point[None])
            turns, lengths = search.routes(triangles, mesh.inside(triangles, starts), TURNS + 1)
        if not (is_final := lengths <= search.reach + 0.5).all():
            rows, turns, starts, lengths = (e[is_final] for e in (rows, turns, starts, lengths))
        point, target = job.end.point, job.target
        offset = math.hypot(*(point - target.point)[:2])
        self._assign(
            rows, complex(*point[:2]), point[2], complex(*target.point[:2]), target.point[2]
        )
        crowd.turns[rows], crowd.rests[rows] = turns, search.lengths_at(turns)
        crowd.is_cut_off[rows] = is_cut_off = job.is_cut_off | (lengths == math.inf)
        crowd.follows[rows] = offset < 1e-6 and not job.is_cut_off
        crowd.margin[rows] = np.maximum(crowd.distance[rows] - offset, 0.0) * ~is_cut_off
        make_for_turns(crowd, mesh, rows, starts)
        return len(rows)

    def _assign(self, rows: Any, end: complex, end_z: float, target: complex, z: float) -> None:
        crowd = self._crowd
        crowd.end[rows], crowd.end_z[rows] = end, end_z
        crowd.planned[rows], crowd.planned_z[rows] = target, z
        crowd.has_route[rows], crowd.is_outdated[rows] = True, False
        crowd.age[rows], crowd.cursor[rows], crowd.job[rows] = 0, 0, NOWHERE

    def _flee(self, row: int) -> None:
        """Send it along the straight walk that ends furthest from its target."""
        crowd, start = self._crowd, self._place(row)
        mesh, here, threat = (
            self._grounds[crowd.mesh[row]].mesh,
            crowd.position[row],
            crowd.target[row],
        )
        away = (here - threat) / abs(here - threat) if here != threat else 1.0
        best, furthest = start, abs(here - threat) + crowd.radius[row] / 4
        for towards in here + away * max(4.0, 1.5 * crowd.top_speed[row]) * _ESCAPES:
            share, place = mesh.walk(start, (towards.real, towards.imag))
            if (distance := abs(complex(*place.point[:2]) - threat)) > furthest:
                best, furthest = place, distance
                if share == 1.0:
                    break
        self._assign(row, complex(*best.point[:2]), crowd.feet[row], threat, crowd.target_z[row])
        crowd.has_turn[row], crowd.is_cut_off[row] = False, best is start
        crowd.follows[row] = crowd.margin[row] = crowd.rest[row] = 0.0


def make_for_turns(crowd: Crowd, mesh: NavMesh, rows: Ints, starts: Any) -> None:
    """Aim those agents, which come from `starts`, at the turns that their cursors are on."""
    cursors, points = crowd.cursor[rows], mesh.points.ravel()
    turns, afters = crowd.turns[rows, cursors], crowd.turns[rows, np.minimum(cursors + 1, TURNS)]
    crowd.has_turn[rows] = has_turn = turns >= 0
    crowd.turn[rows] = turn = points[turns]
    onward = np.where(afters >= 0, points[afters], crowd.end[rows]) - turn
    crowd.onward[rows] = np.where(planar.cross(turn - starts, onward) < 0, -onward, onward)
    crowd.rest[rows] = np.where(has_turn, crowd.rests[rows, cursors], 0.0)
    crowd.is_outdated[rows] |= (cursors > TURNS // 2) & (crowd.turns[rows, TURNS] >= 0)


def _bands(crowd: Crowd, rows: Ints) -> Ints:
    """0 for those within 8 m of their targets, and one more for each further factor of 4."""
    return np.maximum(np.frexp(abs(crowd.target[rows] - crowd.position[rows]) / 4)[1], 0) // 2  # type: ignore[no-any-return]
