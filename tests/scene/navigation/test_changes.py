"""The surface follows what opens, closes, comes and goes."""

import numpy as np
import pytest
from levels import block, figure, floor, play_until, two_doorways
from path_faults import length

import playgraph
from playgraph.runtime.core.navigation import planar
from playgraph.runtime.game import main_scene_of

ENDS = (-5, 0, 0), (5, 0, 0)


def test_a_query_sees_at_once_what_has_been_moved_spawned_or_ended(scene):
    two_doorways()
    with playgraph.Game(scene, kernels="numpy") as game:
        door = game.objects["Door"]
        assert length(game.find_path(*ENDS)) == 10
        door.location.y = 0
        assert length(game.find_path(*ENDS)) > 18
        other = game.spawn(door)
        other.location.y = 8
        assert game.find_path(*ENDS) is None
        game.step(10)
        door.destroy()
        game.step()
        assert length(game.find_path(*ENDS)) == 10


def test_a_door_that_stops_colliding_is_open(scene):
    door = two_doorways()
    door.location.y, door.playgraph.physics.type = 0, "STATIC"
    with playgraph.Game(scene, kernels="numpy") as game:
        assert not game.can_walk(*ENDS)
        game.objects["Door"].body.suspend(ghost=True)
        assert game.can_walk(*ENDS)


@pytest.mark.parametrize("kind", [None, "CHARACTER"])
def test_an_agent_takes_the_other_doorway_when_a_door_slides_shut(scene, kernels, kind):
    door = two_doorways()
    door.keyframe_insert("location", frame=1)
    door.location.y = 0
    door.keyframe_insert("location", frame=20)
    figure("Guard", -4, 0, kind)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        guard, crossings = game.objects["Guard"], []
        agent = guard.navigate((5, 0, 0))

        def has_arrived():
            if abs(guard.location.x) < 0.3:
                crossings.append(guard.location.y)
            return agent.status == "arrived"

        play_until(game, has_arrived)
        assert 7.25 < min(crossings) <= max(crossings) < 8.75


def test_an_agent_that_is_shut_out_waits_at_the_door_until_it_opens(scene):
    two_doorways().location.y = 0
    block("Bricks", (-0.2, 0.2), (7, 9), (0, 3))
    figure("Guard", -5, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        guard, arrivals = game.objects["Guard"], []
        agent = guard.navigate((0.6, 0, 0), distance=1.5, on_arrive=arrivals.append)
        game.step(180)
        assert (agent.status, agent.speed, arrivals) == ("blocked", 0, [])
        assert guard.location.x == pytest.approx(-0.4, abs=0.02)
        game.objects["Door"].location.y = -2
        assert play_until(game, lambda: arrivals) < 45


def test_an_agent_goes_round_what_keeps_moving(scene):
    floor()
    block("Cart", (-0.5, 0.5), (-1.5, 1.5), (0, 1))
    figure("Guard", -5, 0.2)
    with playgraph.Game(scene, kernels="numpy") as game:
        guard, cart, gaps = game.objects["Guard"], game.objects["Cart"], []
        agent = guard.navigate((5, 0, 0))

        def has_arrived():
            cart.location.x -= 0.01
            x, y, _ = guard.location - cart.location
            gaps.append(np.hypot(max(abs(x) - 0.5, 0), max(abs(y) - 1.5, 0)))
            return agent.status == "arrived"

        assert play_until(game, has_arrived) < 300
        assert min(gaps) > 0.25


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_mended_surface_is_the_one_that_would_be_made_afresh(scene, seed):
    floor(12)
    chance = np.random.default_rng(seed)
    for number in range(30):
        wall = block(f"Wall {number}", (-1.5, 1.5), (-0.2, 0.2), (0, 3))
        wall.location.xy, wall.rotation_euler.z = chance.uniform(-11, 11, 2), chance.uniform(0, 3)
    moves = [(f"Wall {number}", chance.uniform(-11, 11, 2)) for number in range(6)]
    found = []
    for is_asked_early in True, False:
        with playgraph.Game(scene, kernels="numpy") as game:
            for name, place in moves:
                if is_asked_early:
                    game.nearest_walkable((0, 0, 0))
                game.objects[name].location.xy = place
            mesh = main_scene_of(game).navigation.mesh()
            borders = abs(mesh.points[:, planar.NEXT] - mesh.points)[mesh.neighbours < 0]
            found.append((planar.doubled_areas(mesh.points).sum(), borders.sum()))
    assert found[0] == pytest.approx(found[1], abs=0.02)


def test_an_agent_takes_the_other_doorway_when_somebody_stands_in_one(scene):
    two_doorways().location.y = -1
    figure("Porter", 0, 0.5, "CHARACTER")
    figure("Guard", -3, 0.5)
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate((3, 0.5, 0), 6)
        play_until(game, lambda: game.objects["Guard"].location.y > 7)
        play_until(game, lambda: agent.status == "arrived")


def test_a_door_that_is_a_target_is_still_a_door(scene):
    two_doorways().location.y = 0
    figure("Guard", -3, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate("Door")
        play_until(game, lambda: agent.status == "arrived")
        assert game.objects["Guard"].location.x == pytest.approx(-0.4, abs=0.02)
        assert not game.can_walk(*ENDS)


def test_a_plain_agent_whose_floor_sails_off_does_not_sink(scene):
    floor()
    block("Raft", (-5, 5), (-5, 5), (4, 5))
    figure("Guard", 0, 0, z=5)
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate((4, 0, 5), 1)
        for _ in range(90):
            game.objects["Raft"].location.y += 0.01
            game.step()
        assert (agent.status, game.objects["Guard"].location.z) == ("blocked", pytest.approx(5.9))
        play_until(game, lambda: agent.status == "arrived")


def test_an_empty_closed_mesh_becomes_a_room_when_an_agent_is_spawned_in_it(scene):
    block("Arena", (-8, 8), (-8, 8), (0, 5))
    figure("Enemy", -5, 0, hide_viewport=True)
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.nearest_walkable((0, 0, 0)).z == 5
        agent = game.spawn("Enemy").navigate((5, 0, 0), 8)
        play_until(game, lambda: agent.status == "arrived")
