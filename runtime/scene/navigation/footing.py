"""Keeping each agent on its surface, as it walks, is pushed about, or has the ground change."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints, indices
from ...core.navigation import planar
from ...core.navigation.crowd import NOWHERE, PATH, TURNS
from ...core.navigation.ends import End, Ground
from ...core.navigation.mesh import NavMesh
from ...core.navigation.planar import Points
from .rows import Rows
from .surfaces import Surface

_JUMP = 1.0  # Metres. What has gone further in a tick than it meant to was put there.
_MOST_LOCATED, _MOST_SOUGHT = 32, 4  # In a tick: of those over the mesh, and of those off it.
_FEELERS = np.exp(1j * np.radians([0, 45, -45, 90, -90]))
_LOOK_TICKS = 10  # How often one that is off its mesh looks for a nearer place.


class Footing:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self.grounds: dict[int, Ground] = {}  # By number: the meshes that agents are on, or want.
        self._numbers: dict[Surface, int] = {}
        self._count = 0
        self.is_changing = False  # Some agent is still on a mesh that has been replaced.
        self._groups: list[tuple[NavMesh, Ints | slice]] = []
        self._serial = -1

    def number_of(self, surface: Surface) -> int:
        """The number of its newest mesh. Agents on the one before start to move over."""
        before = self._numbers.get(surface, NOWHERE)
        if before in self.grounds and self.grounds[before] is surface.ground:
            return before
        assert surface.ground
        self._numbers[surface] = self._count = self._count + 1
        self.grounds[self._count] = surface.ground
        if before != NOWHERE:
            self._rows.wanted_mesh[self._rows.wanted_mesh == before] = self._count
        return self._count

    def track(self, tick: int) -> None:
        """Follow those that something else has moved, and find places for those that need one."""
        rows = self._rows
        if len(moved := indices(rows.position != rows.expected)):
            jumped = moved[abs(rows.position[moved] - rows.expected[moved]) > _JUMP]
            if len(jumped):
                self.take_off(jumped)
        due = indices(rows.mesh != rows.wanted_mesh)
        self.is_changing = bool(len(due))
        if len(due):
            due = due[np.argsort(rows.looked_at[due], kind="stable")]
            # Those that have no mesh at all stand still until they do.
            self._place(
                due[: _MOST_LOCATED * (4 if (rows.mesh[due] == NOWHERE).any() else 1)], tick
            )
        elif tick % (3 * _LOOK_TICKS) == 0:  # One that was stranded may have been moved since.
            lost = indices((rows.triangle == NOWHERE) & (rows.mesh != NOWHERE) & rows.is_cut_off)
            if len(lost):
                self._place(lost[np.argsort(rows.looked_at[lost], kind="stable")], tick)
        if self._serial != rows.serial:
            self._regroup()

    def take_off(self, some: Ints | int) -> None:
        """Have those agents start afresh from where they are."""
        rows, self._serial = self._rows, -1
        rows.forget_routes(some)
        rows.mesh[some] = rows.triangle[some] = NOWHERE
        rows.is_placed[some] = rows.has_arrived[some] = False
        rows.actual[some] = 0

    def move(self, goals: Points, tick: int) -> tuple[Points, Floats]:
        """Where they get to on the way to their goals, and the height of the ground there."""
        rows, reached, heights = self._rows, goals.copy(), self._rows.feet.copy()
        for mesh, some in self._groups:
            rows.triangle[some], reached[some] = triangles, points = mesh.slide(
                rows.triangle[some], goals[some]
            )
            heights[some] = planar.heights_on(mesh.planes.take(triangles, 0), points)
        # A body can fall or be thrown to another storey, or be carried past a wall.
        gaps = abs(pushes := reached - goals)
        rows.wall[:] = pushes * (1.0 / (gaps + 1e-9))
        is_off = (gaps > rows.radius) | (abs(heights - rows.feet) > rows.height / 2)
        if is_off.any():
            off = indices(is_off & (tick - rows.looked_at > _LOOK_TICKS))
            self._place(off[np.argsort(rows.looked_at[off], kind="stable")][:_MOST_SOUGHT], tick)
        return reached, heights

    def steps_ahead(self) -> Floats:
        """For each body, the height of a step up that it is about to meet, or else NaN."""
        rows, tops = self._rows, np.full(self._rows.count, np.nan)
        is_due = rows.is_body & (rows.velocity != 0)
        for mesh, group in self._groups:
            some = np.arange(rows.count)[group][is_due[group]]
            for turn in _FEELERS:
                ahead = planar.unit(rows.velocity[some]) * (rows.radius[some] * 1.2 * turn)
                triangles, points = mesh.slide(rows.triangle[some], rows.position[some] + ahead)
                heights = planar.heights_on(mesh.planes[triangles], points)
                rises = heights - planar.heights_on(mesh.planes[rows.triangle[some]], points)
                is_step = (rises > 0.02) & (heights > rows.feet[some] - 0.1)
                tops[some] = np.fmax(tops[some], np.where(is_step, heights, np.nan))
                # One that is held up may have caught its side on a step.
                if not len(some := some[rows.stalled[some] > 0]):
                    break
        return tops

    def _place(self, some: Ints, tick: int) -> None:
        rows, sought, self._serial = self._rows, 0, -1
        for number in np.unique(rows.wanted_mesh[some]).tolist():
            group = some[rows.wanted_mesh[some] == number]
            if number == NOWHERE or not len((mesh := self.grounds[number].mesh).corners):
                self._strand(group, number, tick)
                continue
            points = planar.lifted(rows.position[group], rows.feet[group])
            # Nothing makes a plain object fall, so one whose floor has gone stays where it is.
            is_bound = rows.is_placed[group] & ~rows.is_body[group]
            drops = np.where(is_bound, rows.height[group] / 2, math.inf)
            triangles = mesh.under(points, rows.step[group], np.minimum(drops, rows.height[group]))
            for index in indices(triangles == NOWHERE)[: _MOST_SOUGHT - sought].tolist():
                place, sought = self.grounds[number].way_out(End(points[index])), sought + 1
                if place and abs(points[index, 2] - place.point[2]) < drops[index]:
                    triangles[index] = place.triangle
                else:
                    self._strand(group[index], number, tick)
            self._stand(group[triangles >= 0], number, triangles[triangles >= 0], tick)

    def _strand(self, some: Any, number: int, tick: int) -> None:
        rows = self._rows
        rows.forget_routes(some)
        rows.looked_at[some] = tick
        rows.mesh[some], rows.triangle[some] = number, NOWHERE
        rows.is_cut_off[some] = rows.mode[some] == PATH

    def _stand(self, some: Ints, number: int, triangles: Ints, tick: int) -> None:
        rows, mesh = self._rows, self.grounds[number].mesh
        is_new = rows.mesh[some] != number
        rows.is_cut_off[some] &= rows.has_route[some]
        has_changed = is_new | (rows.triangle[some] != triangles)
        # Its turns are vertices of the old mesh. It keeps going to the first until it has new ones.
        moved = some[is_new]
        rows.turns[moved], rows.cursor[moved], rows.job[moved] = NOWHERE, TURNS, NOWHERE
        rows.is_outdated[some[has_changed]], rows.further[moved] = True, None
        rows.mesh[some], rows.triangle[some], rows.looked_at[some] = number, triangles, tick
        # A plain object keeps the height that it was put down at.
        is_first = ~rows.is_placed[some] & ~rows.is_body[some]
        first, points = some[is_first], mesh.slide(triangles, rows.position[some])[1]
        ground = planar.heights_on(mesh.planes[triangles], points)[is_first]
        rows.lift[first] += rows.feet[first] - ground
        rows.feet[first], rows.is_placed[some] = ground, True

    def _regroup(self) -> None:
        rows, self._serial = self._rows, self._rows.serial
        used = {*np.unique(rows.mesh).tolist(), *np.unique(rows.wanted_mesh).tolist()}
        for number in self.grounds.keys() - used:
            del self.grounds[number]
        self._numbers = {each: number for each, number in self._numbers.items() if number in used}
        self._groups = []
        for number, ground in self.grounds.items():
            if len(some := indices((rows.mesh == number) & (rows.triangle != NOWHERE))):
                self._groups.append((ground.mesh, slice(None) if len(some) == rows.count else some))
