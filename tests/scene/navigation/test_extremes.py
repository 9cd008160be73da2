"""Ends off the surface, levels with no floor and levels 10 km wide."""

import numpy as np
import pytest
from path_faults import length, path_fault
from prisms import add_joined, box
from random_level import SIZES

import build
import playgraph

SIZE = SIZES[0]  # The scene's.
FLOOR = box((-5, 5), (-5, 5), (0, 0), is_ground=True)


@pytest.mark.parametrize(
    ("off", "on"),
    [
        ((3, 3, 1.5), (3, 3, 0)),
        ((3, 3, -1), (3, 3, 0)),
        ((6, 3, 0), (4.6, 3, 0)),
        ((0.3, 0, 0.5), (0.9, 0, 0)),
    ],
    ids=["above", "below", "past the edge", "in a wall"],
)
def test_an_end_near_the_surface_is_moved_onto_it(start, off, on):
    add_joined([FLOOR, box((-0.5, 0.5), (-2, 2), (0, 4))])
    game, other = start(), (-3, 0, 0)
    ends = game.find_path(off, other)[0], game.find_path(other, off)[-1], game.nearest_walkable(off)
    assert np.allclose(ends, on, atol=0.02)


@pytest.mark.parametrize("far", [(0, 0, 7), (0, 0, -3), (8, 0, 0), (1e9, -1e9, 1e9)])
def test_an_end_far_from_the_surface_has_a_path_only_within_a_longer_reach(start, far):
    add_joined([FLOOR])
    game, on = start(), (1, 1, 0)
    assert game.find_path(far, on) is game.find_path(on, far) is None
    assert not game.can_walk(on, far)
    path = game.find_path(on, far, within=np.inf)
    assert np.allclose(path[-1], np.clip(far, (-4.6, -4.6, 0), (4.6, 4.6, 0)), atol=0.02)


@pytest.mark.parametrize("point", [(np.nan, 0, 0), (0, np.inf, 0)])
def test_an_end_that_is_nowhere_is_refused_in_one_line(start, point):
    add_joined([FLOOR])
    with pytest.raises(playgraph.PlaygraphError, match=r"^.*finite.*$"):
        start().find_path((0, 0, 0), point)


NO_FLOOR = {
    "nothing": [],
    "a wall": [box((-5, 5), (0, 0), (0, 3))],
    "a cliff": [FLOOR._replace(bottom=np.array([2.0, 0, 0]), top=np.array([2.0, 0, 0]))],
    "a narrow ledge": [box((-5, 5), (0, 0.5), (-1, 0))],
}


@pytest.mark.parametrize("level", NO_FLOOR)
def test_a_level_with_no_floor_says_so_in_one_line(start, level):
    add_joined(NO_FLOOR[level])
    game = start()
    with pytest.raises(playgraph.PlaygraphError, match=r"^.*no floor.*$"):
        game.find_path((0, 0, 0), (1, 0, 0))


def test_an_agent_with_no_floor_is_named_and_the_game_goes_on(start):
    build.add("Enemy", location=(1, 2, 3))
    game = start()
    enemy = game.objects["Enemy"]
    with pytest.raises(playgraph.PlaygraphError, match=r"^.*Enemy.*no floor.*$"):
        enemy.navigate((9, 9, 3))
    game.step(10)
    assert (enemy.agent, tuple(enemy.location)) == (None, (1, 2, 3))


def test_a_plane_10_km_wide_keeps_its_walls_and_a_doorway_in_its_far_corner(start, kernels):
    chance, wall = np.random.default_rng(0), box((-150, 150), (-0.2, 0.2), (0, 3))
    walls = [
        wall.moved(chance.uniform(0, 7), (*chance.uniform(-4500, 4500, 2), 0)) for _ in range(60)
    ]
    side, door = box((-3, 3), (2.9, 3), (0, 3)), box((-3, 2), (2.9, 3), (0, 3))
    room = [
        each.moved(turn * np.pi / 2, (4900, 4900, 0))
        for turn, each in enumerate([door, side, side, side])
    ]
    prisms = [box((-5000, 5000), (-5000, 5000), (0, 0), is_ground=True), *walls, *room]
    add_joined(prisms)
    game, ends = start(kernels=kernels.name), np.array([(-4900, -4900, 0), (4900, 4900, 0)])
    path = np.array(game.find_path(*ends))
    assert np.allclose(path[[0, -1]], ends, atol=0.01)
    assert length(path) < 1.05 * length(ends)
    assert path_fault(prisms, SIZE, path[np.abs(path - ends[1]).max(1) < 10]) is None
    samples = np.concatenate([np.linspace(*path[i : i + 2], 20_000) for i in range(len(path) - 1)])
    assert not any(len(each.near(samples[:, :2], 0.38)) for each in (*walls, *room))
    assert game.find_path(*ends, radius=0.5) is None


def test_a_terrain_10_km_wide_is_crossed_on_the_ground_round_a_mountain(start):
    terrain = build.add("Terrain", build.grid_mesh(40))
    for vertex in terrain.data.vertices:
        x, y, _ = vertex.co * 5000
        z = 40 * np.sin(x / 400) * np.cos(y / 500) + 3000 * (np.hypot(x, y) < 1000)
        vertex.co = x, y, z
    game = start()
    ends = [game.ray_cast((at, at, 500), (0, 0, -1)).position for at in (-4800, 4800)]
    path = np.array(game.find_path(*ends))
    assert np.allclose(path[[0, -1]], ends, atol=0.01)
    assert 1.01 * length(ends) < length(path) < 1.08 * length(ends)
    for middle in (path[1:] + path[:-1]) / 2:
        hit = game.ray_cast(middle + np.array([0, 0, 5000]), (0, 0, -1))
        assert abs(hit.position.z - middle[2]) < SIZE.step
