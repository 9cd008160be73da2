"""Paths beside pynavmesh's, and how they and the walkable surface grow with a level's area."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ....blend.settings import ensure_registered
from ....core.arrays import Floats
from ....game import Game
from .. import pynavmesh
from ..agreement import check
from ..levels import WALLS_METHOD, WalledLevel, add_marked_mesh, connected_squares
from ..rows import NO_SLOWER, Row, faster, within
from ..run import Run, beside
from ..scenes import new_file
from ..timing import Timed

_TARGETS = {"numba": faster(10), "numpy": NO_SLOWER}
_METHOD = (
    "A marked mesh of unit quads with straight gaps at random, and the mean of the same random "
    "pairs of points. Ours: game.find_path. The peer: PathFinder.search_path."
)
_AREA_METHOD = (
    f"{WALLS_METHOD} The surface is a new game's first game.nearest_walkable. A path is the mean "
    "of game.find_path between random points, which are further apart on the larger level."
)
_CLEARANCE = 0.38  # The default radius, less what its rounding allows.


def measure(run: Run) -> Iterator[Row]:
    ensure_registered()
    yield from _marked_mesh(run)
    yield from _areas(run)


def _marked_mesh(run: Run) -> Iterator[Row]:
    squares = connected_squares(run.sizes.polygons)
    mesh = add_marked_mesh(scene := new_file(), squares)
    random, shape = np.random.default_rng(9), (run.sizes.paths, 2)
    ends = np.array(squares)[random.integers(len(squares), size=shape)]
    pairs = np.dstack([ends + random.uniform(0.1, 0.9, ends.shape), np.zeros(shape)]).tolist()
    with run.games(scene) as games:
        contenders = {name: _finding(game.find_path, pairs) for name, game in games.items()}
        if pynavmesh.is_installed():
            vertices = [tuple(vertex.co) for vertex in mesh.vertices]
            peer = pynavmesh.Pynavmesh(vertices, [list(face.vertices) for face in mesh.polygons])
            turned = [[pynavmesh.y_up(point) for point in pair] for pair in pairs]
            contenders[pynavmesh.NAME] = _finding(peer.search, turned)
        times = run.medians(contenders)
        paths = {name: contender.call() for name, contender in contenders.items()}
    for name in games:
        check(_stay_on(paths[name], squares), name, "the mesh", "where a path can go")
        for ours, theirs in zip(paths[name], paths.get(pynavmesh.NAME, ()), strict=False):
            check(_length(ours) <= 1.05 * _length(theirs), name, pynavmesh.NAME, "a path's length")
        title = f"A path on a mesh of {len(squares):,} polygons"
        row = Row(title, _METHOD, name, ours=times[name], target=_TARGETS[name])
        yield beside(row, pynavmesh.NAME, times)


def _areas(run: Run) -> Iterator[Row]:
    new_file()
    counts = run.sizes.walls, 10 * run.sizes.walls
    levels = {count: WalledLevel(count) for count in counts}
    for name in run.back_ends:
        run.note(f"{name}, areas")
        surfaces = {count: _Surface(level, name) for count, level in levels.items()}
        try:
            builds = {count: Timed(each.build, each.restart) for count, each in surfaces.items()}
            found = {"surface": run.medians(builds, slow=True, once_a_round=True)}
            finders = {count: each.paths(run.sizes.paths) for count, each in surfaces.items()}
            found["path"] = run.medians(finders)
            for count, finder in finders.items():
                points = _samples([path for path in finder.call() if path])
                is_clear = levels[count].clearances(points).min() > _CLEARANCE
                check(is_clear, name, "the walls", "where a path can go")
        finally:
            for each in surfaces.values():
                each.game.close()
        for case, times in found.items():
            yield Row(
                "Ten times the area, by number of walls", _AREA_METHOD, name, case,
                times[counts[1]], "a tenth", times[counts[0]], within(15), style="factor",
                by_size=times,
            )  # fmt: skip


class _Surface:
    """A game that can be started again, so that its surface is not yet built."""

    def __init__(self, level: WalledLevel, kernels: str) -> None:
        self._level = level
        self.game = Game(level.scene, kernels=kernels)

    def restart(self) -> None:
        kernels = self.game.kernels
        self.game.close()
        self.game = Game(self._level.scene, kernels=kernels)

    def build(self) -> None:
        self.game.nearest_walkable((0, 0, 0))

    def paths(self, count: int) -> Timed:
        pairs = self._level.open_places(2 * count, seed=10).reshape(-1, 2, 3).tolist()
        return _finding(self.game.find_path, pairs)


def _finding(find: Callable[[Any, Any], Any], pairs: Sequence[Any]) -> Timed:
    return Timed(functools.partial(_each, find, pairs), items=len(pairs))


def _each(find: Callable[[Any, Any], Any], pairs: Sequence[Any]) -> list[Any]:
    return [find(start, goal) for start, goal in pairs]


def _length(path: Sequence[Sequence[float]]) -> float:
    return sum(itertools.starmap(math.dist, itertools.pairwise(path)))


def _samples(paths: Sequence[Any]) -> Floats:
    """Points along the paths, at most half a metre apart."""
    legs = (leg for path in paths for leg in itertools.pairwise(np.array(path)))
    return np.concatenate([np.linspace(a, b, 2 + int(2 * math.dist(a, b))) for a, b in legs])


def _stay_on(paths: Sequence[Any], squares: list[tuple[int, int]]) -> bool:
    if not all(paths):
        return False
    # A point on an edge or a corner is in any of the squares that meet there.
    nudged = _samples(paths)[:, None, :2] + 1e-3 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    key = np.array([1 << 20, 1])
    return bool(np.isin(np.floor(nudged) @ key, np.array(squares) @ key).any(1).all())
