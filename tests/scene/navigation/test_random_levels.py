"""On random levels, paths are clear, exist whenever a grid search finds one, and are as short."""

import functools
import os

import numpy as np
import pytest
from grid_search import Grid
from path_faults import length, path_fault
from prisms import box
from random_level import SIZES, RandomLevel

import playgraph

SEEDS = range(3 * int(os.environ.get("PLAYGRAPH_HUNT", "1")))


@functools.cache
def journeys(seed):
    """Starts, goals and the grid's lengths. Floors and ramps are drawn as often as the ground."""
    level = RandomLevel(seed)
    grid, chance, found = Grid(level.prisms, level.size), level.chance, []
    _, layers, counts = np.unique(grid.points[:, 2].round(), False, True, True)
    odds = 1 / counts[layers] / len(counts)
    for start in *chance.choice(len(odds), 2), chance.choice(len(odds), p=odds):
        distances = grid.distances(start)
        goals = *chance.choice(len(odds), 3), *chance.choice(len(odds), 3, p=odds)
        furthest = np.where(np.isfinite(distances), distances, 0).argmax()
        found += [(*grid.points[[start, goal]], distances[goal]) for goal in (*goals, furthest)]
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_paths_are_clear_and_as_short_as_the_grids(scene, kernels, seed):
    level = RandomLevel(seed)
    level.add_to_scene()
    assert any(5 < shortest < np.inf for *_, shortest in journeys(seed))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        for start, goal, shortest in journeys(seed):
            path = game.find_path(start, goal, **level.size._asdict())
            if path is None:
                assert shortest == np.inf, (start, goal)
                continue
            assert np.allclose([path[0], path[-1]], [start, goal], atol=0.01)
            assert path_fault(level.prisms, level.size, path) is None
            assert length(path) <= 1.05 * shortest + 1e-4, (start, goal)


FLOOR = box((-4, 4), (-4, 4), (0, 0), is_ground=True)


def grid_length(prisms, start, goal):
    grid = Grid([FLOOR, *prisms], SIZES[0])
    ends = [np.linalg.norm(grid.points - each, axis=1).argmin() for each in (start, goal)]
    return grid.distances(ends[0])[ends[1]]


def test_the_grid_is_within_two_percent_of_the_way_round_the_end_of_a_wall():
    radius, far = SIZES[0].radius, np.hypot(3, 3)
    exact = 2 * np.sqrt(far**2 - radius**2) + radius * (np.pi / 2 + 2 * np.arcsin(radius / far))
    found = grid_length([box((-4, 1), (0, 0), (0, 2))], (-2, -3, 0), (-2, 3, 0))
    assert found == pytest.approx(exact, rel=0.02)


def doorway(width):
    return [box(x, (0, 0), (0, 2)) for x in ((-4, -width / 2), (width / 2, 4))]


def across(z, is_ground=False):
    return [box((-4, 4), (-0.5, 0.5), z, is_ground)]


@pytest.mark.parametrize(
    ("passable", "impassable"),
    [
        (doorway(0.86), doorway(0.76)),
        (across((1.85, 2)), across((1.75, 2))),
        (across((0, 0.28), is_ground=True), across((0, 0.32), is_ground=True)),
    ],
    ids=["doorway", "beam", "kerb"],
)
def test_the_grid_and_the_check_of_paths_know_what_stops_an_agent(passable, impassable):
    path = (0, -1.5, 0), (0, 1.5, 0)
    assert grid_length(passable, *path) == pytest.approx(3, abs=0.1)
    assert path_fault([FLOOR, *passable], SIZES[0], path) is None
    assert grid_length(impassable, *path) == np.inf
    assert path_fault([FLOOR, *impassable], SIZES[0], path) is not None


@pytest.mark.parametrize(("goal", "words"), [((3.7, 0, 0), "ledge"), ((1, 0, 1), "leaves")])
def test_the_check_of_paths_knows_where_the_ground_ends(goal, words):
    assert words in path_fault([FLOOR], SIZES[0], [(0, 0, 0), goal])
