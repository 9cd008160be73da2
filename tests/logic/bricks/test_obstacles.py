"""The obstacle simulation, in which Steering actuators keep their objects apart."""

import itertools
import math

import pytest

import build
from steered import as_obstacle, box, navmesh, steered
from wiring import as_body, series


@pytest.fixture(autouse=True)
def simulating(begin, scene):
    scene.playgraph.simulates_obstacles = True


def walker(name, start, goal, data=None, **values):
    obj = as_obstacle(build.add(name, data, location=start))
    values = {"distance": 0.3, "acceleration": 3.0} | values  # BGE's acceleration, which is low.
    return steered(obj, build.add(f"To {name}", location=goal), **values)


def least_gap(game, ticks, objects):
    pairs = list(itertools.combinations(objects, 2))
    return min(series(game, ticks, lambda: min(a.getDistanceTo(b) for a, b in pairs)))


def has_arrived(obj):
    return (obj.worldPosition - obj.actuators[0].target.worldPosition).xy.length < 0.5


@pytest.mark.parametrize(
    ("is_on", "z", "is_avoided"), [(True, 1.5, True), (True, 2.5, False), (False, 0, False)]
)
def test_it_goes_round_one_on_its_own_level(begin_as, scene, is_on, z, is_avoided):
    scene.playgraph.simulates_obstacles = is_on
    walker("Own", (-5, 0, 0), (5, 0, 0))
    as_obstacle(build.add("Post", location=(0, 0, z)), 1.0)
    as_obstacle(build.add("Hidden", location=(3, 0, 0), hide_viewport=True))
    game, _, objects = begin_as()
    gap = min(series(game, 330, lambda: objects["Own"].worldPosition.xy.length))
    assert 1.45 < gap < 1.8 if is_avoided else gap < 0.05
    assert has_arrived(objects["Own"])


def test_one_that_is_no_obstacle_avoids_none_and_has_its_speed_at_once(begin_as):
    walker("Own", (-2, 0, 0), (5, 0, 0)).playgraph.navigation.is_obstacle = False
    walker("Slow", (-2, 20, 0), (5, 20, 0))
    as_obstacle(build.add("Post"))
    game, _, objects = begin_as()
    game.step(41)
    assert objects["Own"].worldPosition[:] == pytest.approx((0, 0, 0), abs=1e-4)
    assert objects["Slow"].worldPosition.x == pytest.approx(-2 + 3 * 40 * 41 / 2 / 60**2, abs=1e-4)


def test_twelve_cross_a_circle_without_locking(begin_as, scene):
    scene.playgraph.tick_rate = 30
    for number in range(12):
        x, y = 6 * math.cos(number * math.tau / 12), 6 * math.sin(number * math.tau / 12)
        walker(f"W{number}", (x, y, 0), (-x, -y, 0))
    game, _, objects = begin_as()
    walkers = [objects[f"W{number}"] for number in range(12)]
    assert least_gap(game, 200, walkers) > 0.9
    assert all(map(has_arrived, walkers))


def test_a_body_and_a_character_pass_each_other(begin_as):
    pytest.importorskip("rapier3d")
    as_body(box("Floor", (-20, -20, -1), (20, 20, 0)), "STATIC")
    for kind, x in (("DYNAMIC", 4), ("CHARACTER", -4)):
        own = walker(kind, (x, 0, 0.31), (-x, 0, 0), build.cube_mesh(), acceleration=10.0)
        as_body(own, kind, shape="BOX").scale = 0.3, 0.3, 0.3
    game, _, objects = begin_as()
    pair = objects["DYNAMIC"], objects["CHARACTER"]
    assert least_gap(game, 240, pair) > 0.95
    assert all(each.worldPosition.x * sign > 3 for each, sign in zip(pair, (-1, 1), strict=True))


def test_a_spawned_one_counts_until_it_ends(begin_as):
    walker("Own", (-4, 0, 0), (40, 0, 0), acceleration=100.0)
    as_obstacle(build.add("Post", hide_viewport=True))
    game, bge, objects = begin_as()
    own, post = objects["Own"], bge.logic.getCurrentScene().addObject("Post")
    assert least_gap(game, 120, (own, post)) > 0.95
    post.worldPosition = own.worldPosition + own.actuators[0].steeringVec * 3
    place = post.worldPosition.copy()
    post.endObject()
    assert min(series(game, 80, lambda: own.getDistanceTo(place))) < 0.1


def test_the_walls_of_its_navigation_mesh_keep_one_that_flees_in(begin_as):
    room = navmesh(("###", "###"))
    walker("Own", (3, 2, 0), (2, 1.5, 0), mode="FLEE", distance=50.0, navmesh=room)
    game, _, objects = begin_as()
    places = series(game, 240, lambda: objects["Own"].worldPosition.copy())
    assert all(0 < x < 6 and 0 < y < 4 for x, y, _ in places)
    assert places[-1].x > 5 and places[-1].y > 3


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_script_draws_them_if_the_scene_allows(begin_as, scene, is_shown):
    scene.playgraph.shows_obstacles = is_shown
    navmesh(("#",), location=(10, 0, 0))
    as_obstacle(build.add("Post"), 2.0)
    game, bge, _ = begin_as()
    bge.logic.getCurrentScene().drawObstacleSimulation()
    starts = [start for start, _, _ in game._session.main.lines]
    assert sum(math.hypot(*each) == pytest.approx(2) for each in starts) == 32 * is_shown
    assert sum(each[0] >= 10 for each in starts) == 4 * is_shown
