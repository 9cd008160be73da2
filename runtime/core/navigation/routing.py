"""Finding agents their routes, a little in each tick, so that no tick stands out.

The allowance is counted in steps and not in time, so a replay finds each route in the same tick.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Ints, indices
from . import planar
from .crowd import FLEE, NOWHERE, PATH, SEEK, TURNS, Crowd
from .ends import WITHIN, End, Ground
from .mesh import NavMesh, Place
from .routes import assign, flee, make_for_turns, take_turns
from .search import Search

# In shares of work, one of which is the back end's `steps_per_tick`. There is more while some have
# no route at all, and more again for a large crowd, which makes every tick longer anyway.
_ALLOWANCE, _URGENT_ALLOWANCE, _URGENT_EACH = 0.37, 0.9, 1 / 450
# What things cost: for a search, each triangle that it prepares; for a delivery, each route.
_START, _START_EACH, _DELIVERY, _DELIVERY_EACH = 0.3, 2e-5, 0.3, 1 / 200
_REVIEW, _JOINING, _FLIGHT = 0.1, 1.0, 0.5
_STEPS_A_ROUTE = 2
# The steps of a flood for each triangle in its reach, and of an aimed search for the root of that.
_FLOOD_STEPS, _AIMED_STEPS = 6, 4
_MANY = 200
_MOST_FLOODS = 6  # That are kept, for those who ask later.
_TICKS = 6  # How often agents are looked over, while all have routes.
_LONGEST_TICKS = 300  # For which a route serves although its target has moved.


@dataclass(slots=True, eq=False)
class _Job:
    """A search from a target. Without an aim it is a flood, which serves all that it reaches."""

    number: int
    ground: int
    goal: int
    band: int
    search: Search
    end: Place
    target: End
    is_cut_off: bool
    aim: Place | None
    started: int
    turn: int = 0  # So that those whom it cannot yet serve do not hold up the rest.


class Router:
    """One search runs for each band of distance, so that a far agent never holds up a near one."""

    def __init__(self, crowd: Crowd, grounds: dict[int, Ground]) -> None:
        self._crowd, self._grounds = crowd, grounds
        self._running: list[_Job] = []
        self._floods: list[_Job] = []  # The newest first.
        self._searches: list[Search] = []
        self._queues: dict[int, list[int]] = {}
        self._count = self._tick = 0
        self._lacking = 0  # Those with no route in the last tick.

    def update(self, share: float) -> None:
        crowd, self._tick = self._crowd, self._tick + 1
        crowd.age += 1
        # While some have no route at all, the others make do with theirs, unless they are near.
        is_lacking = ~crowd.has_route & (crowd.triangle != NOWHERE)
        before, self._lacking = self._lacking, int(np.count_nonzero(is_lacking))
        if self._lacking > before + _MANY:  # Sending so many elsewhere has filled this tick.
            self._queues = {}
            return
        is_urgent = self._lacking > 0
        allowance = _ALLOWANCE
        if is_urgent:
            allowance = _URGENT_ALLOWANCE + _URGENT_EACH * crowd.count
        allowance *= share
        has_work = bool(self._running) or any(self._queues.values())
        is_idle = not (before and has_work)
        if self._tick % _TICKS == 0 or (is_urgent and is_idle):
            self._queues = self._due(is_urgent)
            waiting = sum(map(len, self._queues.values()))
            allowance -= _REVIEW * (len(self._floods) + waiting / 18) * bool(waiting)
        queues = self._queues
        while allowance > 0:
            # A flood is not worth starting while one that goes only twice as far is running.
            busy = {e.band - under for e in self._running for under in range(1 if e.aim else 2)}
            band = next((b for b, rows in queues.items() if rows and b not in busy), None)
            # Searches that are running come first in every other tick, so that they do end.
            if band is not None and not (self._running and self._tick % 2):
                row = min(queues[band].pop(), crowd.count - 1)  # Rows may have gone since.
                if crowd.job[row] == NOWHERE and crowd.triangle[row] != NOWHERE and crowd.age[row]:
                    allowance -= self._start(band, row)
            elif self._running:
                job = self._running.pop(0)
                allowance -= self._advance(job, max(allowance, share * _ALLOWANCE))
            else:
                return

    def _due(self, is_urgent: bool) -> dict[int, list[int]]:
        """By band, those that need a search of their own, the most pressing last."""
        crowd = self._crowd
        is_due = (crowd.moved > _tolerance(crowd.remaining, crowd.age)) | crowd.is_outdated
        is_due |= (crowd.stalled > 0.25) & (crowd.age > 30) & ~crowd.is_queuing | ~crowd.has_route
        is_due &= (crowd.job == NOWHERE) & (crowd.triangle != NOWHERE) & (crowd.mode != SEEK)
        if not len(rows := indices(is_due)):
            return {}
        bands = _bands(crowd, rows)
        self._floods = [each for each in self._floods if self._is_of_use(each)]
        for flood in self._floods:
            if len(rows) and (is_served := self._join(flood, rows, bands)).any():
                rows, bands = rows[~is_served], bands[~is_served]
        order = np.lexsort((crowd.age[rows], ~crowd.has_route[rows]))
        if is_urgent:
            order = order[(~crowd.has_route[rows] | (bands < 2))[order]]
        rows, bands = rows[order], bands[order]
        return {band: rows[bands == band].tolist() for band in np.unique(bands)[::-1].tolist()}

    def _is_of_use(self, flood: _Job) -> bool:
        crowd, point = self._crowd, complex(*flood.target.point[:2])
        is_after = crowd.target == point if flood.goal == NOWHERE else crowd.goal == flood.goal
        return flood.ground in self._grounds and bool(np.count_nonzero(is_after))

    def _join(self, flood: _Job, rows: Ints, bands: Ints) -> Bools:
        """Have those wait for a flood whose target is near enough to where it was."""
        crowd, (x, y, z) = self._crowd, flood.target.point.tolist()
        moved = abs(crowd.target[rows] - complex(x, y)) + abs(crowd.target_z[rows] - z)
        distances = abs(crowd.target[rows] - crowd.position[rows])
        limits = 0.6 * _tolerance(distances, self._tick - flood.started)
        is_near = (bands <= flood.band) & (moved <= limits)
        if flood in self._running:  # An old route is better than none.
            is_near |= ~crowd.has_route[rows] & (bands <= flood.band + 1) & (moved <= distances / 2)
        is_served: Bools = is_near & (crowd.goal[rows] == flood.goal)
        is_served &= (crowd.mesh[rows] == flood.ground) & ((moved == 0) | (flood.goal != NOWHERE))
        if is_served.any():
            islands, some = self._grounds[flood.ground].mesh.islands, rows[is_served]
            is_alike = islands[crowd.triangle[some]] == islands[flood.end.triangle]
            is_served[is_served] = is_alike & (crowd.mode[some] == PATH)
            crowd.job[rows[is_served]] = flood.number
            if flood not in self._running and is_served.any():
                self._running.append(flood)
        return is_served

    def _start(self, band: int, row: int) -> float:
        """Start a search for an agent, and for those like it. Returns the cost."""
        crowd = self._crowd
        if crowd.mode[row] == FLEE:
            flee(crowd, self._grounds[crowd.mesh[row]].mesh, row, self._place(row))
            return _FLIGHT
        mesh = self._grounds[ground := int(crowd.mesh[row])].mesh
        island, at = int(mesh.islands[crowd.triangle[row]]), crowd.target[row]
        target = End(np.array((at.real, at.imag, crowd.target_z[row])), crowd.target_reach[row])
        end, here = target.place(mesh, WITHIN), crowd.position[row]
        end = end and self._grounds[ground].near_side(target, end, (here.real, here.imag), island)
        end = end and self._grounds[ground].place_on(island, target, end, WITHIN)
        is_cut_off = end is None
        end = end or target.place(mesh, math.inf, island)
        assert end
        is_alike = (crowd.target == at) & (crowd.mesh == ground) & (crowd.triangle != NOWHERE)
        is_due = (crowd.moved > 0.5 * _tolerance(crowd.remaining, crowd.age)) | ~crowd.has_route
        rows = indices(is_alike & (is_due | crowd.is_outdated) & (crowd.job == NOWHERE))
        bands, aim = _bands(crowd, rows), None
        near = mesh.count_near(at, max(1.3 * abs(at - crowd.position[row]), crowd.remaining[row]))
        each = _AIMED_STEPS * math.sqrt(near) + (_START + _DELIVERY) * mesh.kernels.steps_per_tick
        if (count := np.count_nonzero(bands <= band)) < 2 or count * each < _FLOOD_STEPS * near:
            aim = self._place(row)
        self._count = crowd.job[row] = self._count + 1
        search = mesh.begin(self._spare_search(mesh), end, aim)
        job = _Job(
            self._count, ground, int(crowd.goal[row]), band, search, end, target,
            is_cut_off, aim, self._tick,
        )  # fmt: skip
        self._running.insert(0, job)
        if not aim:
            others = [e for e in self._floods if (e.goal, e.band) != (job.goal, band) or e.goal < 0]
            self._floods = [job, *others][:_MOST_FLOODS]
            self._join(job, rows, bands)
        is_off = bool(abs(end.point - target.point)[:2].any())
        return (_START + len(mesh.corners) * _START_EACH) * (1 + is_off) + _JOINING * (not aim)

    def _spare_search(self, mesh: NavMesh) -> Search:
        used = [each.search for each in (*self._floods, *self._running)]
        if not (spare := next((each for each in self._searches if each not in used), None)):
            self._searches.append(spare := Search(mesh.kernels))
        return spare

    def _place(self, row: int) -> Place:
        triangle, at = int(self._crowd.triangle[row]), self._crowd.position[row]
        mesh = self._grounds[self._crowd.mesh[row]].mesh
        triangles, (at,) = mesh.slide(np.array([triangle]), np.array([at]))
        return Place(int(triangles[0]), np.array((at.real, at.imag, 0.0)))

    def _advance(self, job: _Job, allowance: float) -> float:
        """Go on with a search, and serve the agents that it has reached. Returns the cost."""
        crowd, search = self._crowd, job.search
        if not len(rows := indices(crowd.job == job.number)):
            return 0.0
        mesh = self._grounds[job.ground].mesh
        steps = math.ceil(allowance * mesh.kernels.steps_per_tick)
        job.turn += 1
        # A flood searches and serves in turn, as serving has a cost of its own however few.
        is_serving = job.turn % 4 == 0 or search.reach == math.inf
        taken = 0 if is_serving and not job.aim else search.advance(steps)
        ready = rows
        if search.reach < math.inf:
            job.band = max(job.band, int(_band_of(search.reach / 1.5)))  # The way may be far round.
            ready = self._reached(job, rows) if is_serving and not job.aim else rows[:0]
        most = max(min(steps // _STEPS_A_ROUTE, int(allowance / _DELIVERY_EACH) // 2), 24)
        if len(ready) > most:
            ready = np.roll(ready, job.turn * most)[:most]
        served = self._deliver(job, mesh, ready) if len(ready) else 0
        if served < len(rows):
            self._running.append(job)
        taken += _STEPS_A_ROUTE * len(ready)
        return taken / mesh.kernels.steps_per_tick + (
            _DELIVERY + _DELIVERY_EACH * len(ready) if len(ready) else 0.05
        )

    def _reached(self, job: _Job, rows: Ints) -> Ints:
        crowd, search = self._crowd, job.search
        is_near = abs(crowd.position[rows] - complex(*job.end.point[:2])) < search.reach
        return rows.compress(is_near & search.has_entered(crowd.triangle[rows]))

    def _deliver(self, job: _Job, mesh: NavMesh, rows: Ints) -> int:
        """Give their routes to those that have one by now, and return how many that is."""
        crowd, search = self._crowd, job.search
        triangles, starts = mesh.slide(crowd.triangle[rows], crowd.position[rows])
        turns, lengths = search.routes(triangles, mesh.inside(triangles, starts), TURNS + 1)
        if job.aim and lengths[0] == math.inf:  # It has since left the ground that was searched.
            triangles, starts = np.array([job.aim.triangle]), planar.flat(job.aim.point[None])
            turns, lengths = search.routes(triangles, mesh.inside(triangles, starts), TURNS + 1)
        if not (is_final := lengths <= search.reach + 0.5).all():
            rows, turns = rows[is_final], turns[is_final]
            triangles, starts, lengths = triangles[is_final], starts[is_final], lengths[is_final]
        point, target = job.end.point, job.target
        offset = math.hypot(*(point - target.point)[:2])
        assign(
            crowd, rows, complex(*point[:2]), point[2], complex(*target.point[:2]), target.point[2]
        )
        crowd.turns[rows], crowd.rests[rows] = turns, search.lengths_at(turns)
        for index in indices(turns[:, TURNS - 1] >= 0).tolist():
            spot = triangles[[index]], mesh.inside(triangles[[index]], starts[[index]])
            (whole,), _ = search.routes(*spot, len(mesh.corners) + TURNS)
            whole = whole[: np.count_nonzero(whole >= 0)]
            take_turns(crowd, rows[index], whole, search.lengths_at(whole))
        crowd.is_cut_off[rows] = is_cut_off = job.is_cut_off | (lengths == math.inf)
        crowd.follows[rows] = offset < 1e-6 and not job.is_cut_off
        crowd.margin[rows] = np.maximum(crowd.distance[rows] - offset, 0.0) * ~is_cut_off
        make_for_turns(crowd, mesh, rows, starts)
        return len(rows)


def _tolerance(distances: Any, ticks: Any) -> Any:
    """How far a target can move before a route to it is outdated: more from far away."""
    return 0.25 + 0.1 * distances * np.maximum(1.0 - ticks / _LONGEST_TICKS, 0.0)


def _bands(crowd: Crowd, rows: Ints) -> Ints:
    straight = abs(crowd.target[rows] - crowd.position[rows])
    return _band_of(np.maximum(straight, crowd.remaining[rows] * crowd.has_route[rows] / 1.3))


def _band_of(distances: Any) -> Ints:
    """0 within 6 m, and one more each time that that doubles."""
    return np.maximum(np.frexp(distances / 6)[1], 0)  # type: ignore[no-any-return]
