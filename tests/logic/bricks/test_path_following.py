"""The Steering actuator's Path Following."""

import math

import numpy as np
import pytest

import build
import playgraph
from steered import HORSESHOE, as_obstacle, box, navmesh, steered
from wiring import as_body, series


def follower(obj, goal, mesh=None, **values):
    values = {"velocity": 6.0, "distance": 0.5, "update_period": 0, "navmesh": mesh} | values
    return steered(obj, build.add("Goal", location=goal), mode="PATH_FOLLOWING", **values)


def places(game, ticks, obj):
    return np.array(series(game, ticks, lambda: obj.worldPosition[:]))


@pytest.mark.parametrize("period", [0, 300, -1])
def test_it_goes_round_by_the_corners_and_its_origin_sinks_to_the_mesh(begin_as, period):
    own = build.add("Own", location=(1, 1, 1))
    follower(own, (5, 1, 0), navmesh(HORSESHOE), update_period=period, visualize=True)
    game, _, objects = begin_as()
    game.step(2)
    corners = (1, 1, 0), (2, 4, 0), (4, 4, 0), (5, 1, 0)
    np.testing.assert_allclose(objects["Own"].actuators[0].path, corners, atol=1e-4)
    starts = [start for start, _, _ in game._session.main.lines]
    np.testing.assert_allclose(starts, corners[:3], atol=1e-4)
    x, y, z = places(game, 82, objects["Own"]).T
    assert y[(x > 2.1) & (x < 3.9)].min() > 3.6
    assert math.dist((x[-1], y[-1], z[-1]), (5, 1, 0)) == pytest.approx(0.45, abs=0.051)


@pytest.mark.parametrize(("period", "ticks"), [(0, 1), (240, 15), (-1, None)])
def test_the_path_is_found_again_after_the_update_period(begin_as, period, ticks):
    follower(build.add("Own"), (5, 1, 0), navmesh(HORSESHOE), update_period=period, velocity=0.1)
    game, _, objects = begin_as()
    game.step(2)
    objects["Goal"].worldPosition = 1, 5, 0
    counts = series(game, 30, lambda: len(objects["Own"].actuators[0].path))
    assert (counts.index(2) + 1 if 2 in counts else None) == ticks


def test_it_rests_as_near_as_it_gets_to_a_target_that_is_cut_off(begin_as):
    follower(build.add("Own", location=(5, 5, 0)), (9, 1, 0), navmesh(HORSESHOE))
    game, _, objects = begin_as()
    np.testing.assert_allclose(places(game, 60, objects["Own"])[-5:], [(6, 1, 0)] * 5, atol=1e-3)


@pytest.mark.parametrize("period", [0, -1])
@pytest.mark.parametrize("kind", ["DYNAMIC", "CHARACTER"])
def test_a_body_whose_origin_is_high_above_the_mesh_passes_the_corners(begin_as, kind, period):
    pytest.importorskip("rapier3d")
    as_body(box("Floor", (-9, -9, -1), (20, 9, 0)), "STATIC")
    as_body(box("Wall", (2.6, -9, 0), (3.4, 3.4, 2)), "STATIC")
    own = build.cube("Own", location=(1, 1, 1.01), scale=(0.4, 0.4, 1))
    follower(as_body(own, kind), (5, 1, 1), navmesh(HORSESHOE), update_period=period)
    game, _, objects = begin_as()
    game.step(90)
    assert objects["Own"].getDistanceTo("Goal") < 0.7


@pytest.mark.parametrize("period", [0, -1])
def test_a_body_too_wide_to_touch_the_corners_still_gets_round(begin_as, period):
    pytest.importorskip("rapier3d")
    as_body(box("Floor", (-9, -9, -1), (20, 9, 0)), "STATIC")
    as_body(box("Wall", (2.2, -9, 0), (3.8, 3.8, 2)), "STATIC")
    own = build.add("Own", build.sphere_mesh(1), location=(1, 1, 0.6))
    as_body(own, "DYNAMIC", shape="SPHERE", radius=0.6)
    follower(own, (5, 1, 0.6), navmesh(HORSESHOE), update_period=period, self_terminated=True)
    game, _, objects = begin_as()
    assert min(series(game, 150, lambda: objects["Own"].getDistanceTo("Goal"))) < 0.6


def test_normal_up_tilts_it_with_the_slope(begin_as):
    tilted = {"navmesh": navmesh(("####",), lambda x, y: 0.75 * x), "normal_up": True}
    follower(build.add("Own", location=(1, 1, 0.75)), (7, 1, 5.25), facing="X", **tilted)
    north = build.add("North", location=(4, 9, 3))
    steered(build.add("Across", location=(4, 0, 3)), north, facing="NONE", **tilted)
    game, _, objects = begin_as()
    game.step(10)
    for name in ("Own", "Across"):
        axes = objects[name].worldOrientation.transposed()
        np.testing.assert_allclose(axes, [(0.8, 0, 0.6), (0, 1, 0), (-0.6, 0, 0.8)], atol=1e-4)


def test_a_new_game_needs_no_mesh_and_a_plain_object_keeps_its_height_and_its_distance(begin):
    box("Floor", (-7, -7, -1), (7, 7, 0))
    box("Wall", (-0.5, -7, 0), (0.5, 2, 3))
    own, goal = (build.cube(name, location=(x, -3, 1)) for name, x in (("Own", -4), ("Goal", 4)))
    steered(own, goal, mode="PATH_FOLLOWING", velocity=6.0, distance=0.5)
    game, _, objects = begin()
    x, y, z = places(game, 180, objects["Own"]).T
    assert y[abs(x) < 0.5].min() > 2.9 and z == pytest.approx(1, abs=1e-3)
    assert objects["Own"].getDistanceTo("Goal") <= 0.5 and not game.report


def test_a_level_with_no_floor_is_reported(begin):
    follower(build.add("Own"), (5, 0, 0))
    game, _, _ = begin()
    game.step(3)
    (line,) = game.report
    assert line.object == "Own" and "has no floor to walk on" in line.problem


def test_a_replay_of_a_crowd_holds(begin, scene, tmp_path):
    scene.playgraph.simulates_obstacles = True
    mesh, goal = navmesh(HORSESHOE), build.add("Goal", location=(5, 1, 0))
    for number in range(3):
        own = as_obstacle(build.add(f"Own {number}", location=(1, 1 + number, 0)), 0.3)
        steered(own, goal, mode="PATH_FOLLOWING", navmesh=mesh, velocity=6.0)
    file, recording, ends = build.save(tmp_path / "crowd.blend"), tmp_path / "crowd.replay", []
    for option in ("record", "replay"):
        with playgraph.load(file, kernels="numpy", **{option: recording}) as game:
            game.step(100)
            ends.append([game.objects[f"Own {number}"].location[:] for number in range(3)])
    assert ends[0] == ends[1] and min(x for x, _, _ in ends[0]) > 3.5
