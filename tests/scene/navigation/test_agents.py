"""One agent: how it moves, turns, arrives and stops, from a script and from its panel."""

import math

import bpy
import numpy as np
import pytest
from levels import block, figure, floor, play_until, stairs_to_a_deck, two_doorways
from mathutils import Vector

import build
import playgraph
from playgraph.runtime.game import main_scene_of


def heading(obj, axis=(0, 1, 0)):
    x, y, _ = obj.matrix_world.to_3x3() @ Vector(axis)
    return math.degrees(math.atan2(y, x))


def test_speed_acceleration_and_turning_are_as_asked(scene, kernels):
    floor()
    figure("Guard", -8, 0)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        guard, arrivals = game.objects["Guard"], []
        agent = guard.navigate(
            (8, 0, 0), 4, acceleration=6, turn_speed=1, on_arrive=arrivals.append
        )
        game.step(30)
        assert agent.velocity[:] == pytest.approx((3, 0, 0))
        assert heading(guard) == pytest.approx(90 - math.degrees(0.5), abs=3)
        assert [e[:] for e in agent.path] == [pytest.approx((guard.location.x, 0, 0)), (8, 0, 0)]
        game.step(120)
        assert (agent.speed, heading(guard)) == pytest.approx((4, 0), abs=1e-3)
        assert agent.remaining == pytest.approx(8 - guard.location.x, abs=0.1)
        game.step(240)
        assert guard.location[:] == pytest.approx((8, 0, 0.9), abs=0.01)
        assert (agent.status, agent.speed, arrivals) == ("arrived", 0, [guard])


@pytest.mark.parametrize("kind", [None, "CHARACTER", "DYNAMIC"])
def test_it_climbs_to_a_player_who_is_over_it(scene, kind):
    stairs_to_a_deck()
    figure("Guard", 3, 3, kind)
    figure("Player", 3, 3, z=2.4)
    with playgraph.Game(scene, kernels="numpy") as game:
        guard, player = game.objects["Guard"], game.objects["Player"]
        agent = guard.navigate(player, 4)
        assert play_until(game, lambda: agent.status == "arrived") < 600
        game.step(30)
        gap = guard.world_position - player.world_position
        assert gap.z == pytest.approx(0, abs=0.03)
        assert 0.58 < gap.length < 0.75
        assert heading(guard) == pytest.approx(math.degrees(math.atan2(-gap.y, -gap.x)), abs=3)


def test_a_dynamic_box_gets_onto_stairs_from_their_side(scene):
    stairs_to_a_deck()
    block("Crawler", (-9.4, -8.6), (-0.4, 0.4), (0, 0.8), "DYNAMIC").playgraph.physics.shape = "BOX"
    with playgraph.Game(scene, kernels="numpy") as game:
        game.objects["Crawler"].navigate((3, -5, 2.4))
        play_until(game, lambda: game.objects["Crawler"].location.z > 2.7)


def test_it_stops_at_its_distance_and_sets_off_again(scene):
    floor()
    figure("Guard", -8, 0)
    build.add("Player")
    with playgraph.Game(scene, kernels="numpy") as game:
        guard, arrivals = game.objects["Guard"], []
        guard.navigate("Player", distance=2, on_arrive=arrivals.append)
        game.step(180)
        assert (guard.location.x, len(arrivals)) == pytest.approx((-2, 1), abs=0.02)
        for _ in range(60):
            game.objects["Player"].location.x += 0.1
            game.step()
        game.step(120)
        assert (guard.location.x, len(arrivals)) == pytest.approx((4, 2), abs=0.02)


def test_arrivals_can_lead_it_round_a_patrol(scene):
    two_doorways()
    figure("Guard", -1, 4)
    posts, visits = [(0.7, 4, 0), (0.1, 4.9, 0), (-0.7, 4, 0), (-5, -5, 0)], []
    with playgraph.Game(scene, kernels="numpy") as game:

        def go_on(guard):
            visits.append(guard.location.xy[:])
            guard.navigate(posts[len(visits)] if len(visits) < 4 else None, 6, on_arrive=go_on)

        agent = game.objects["Guard"].navigate(posts[0], 6, on_arrive=go_on)
        play_until(game, lambda: agent.status == "stopped")
        assert np.allclose(visits, [(0.7, 4), (0.5, 4.9), (-0.7, 4), (-5, -5)], atol=0.02)
        assert game.objects["Guard"].agent is None


def test_asking_again_in_every_tick_changes_nothing(scene):
    two_doorways()
    figure("Guard", -5, 4)
    ends = []
    for is_repeated in False, True:
        with playgraph.Game(scene, kernels="numpy") as game:
            for tick in range(150):
                if is_repeated or not tick:
                    game.objects["Guard"].navigate((5, 4, 0))
                game.step()
            ends.append(game.objects["Guard"].location[:])
    assert ends[0] == ends[1] and ends[0][0] > 0


def test_seek_and_flee_need_no_floor(scene):
    build.add("Moth", location=(0, 0, 5))
    build.add("Lamp", location=(3, 4, 1))
    with playgraph.Game(scene, kernels="numpy") as game:
        moth = game.objects["Moth"]
        with pytest.raises(playgraph.PlaygraphError, match=r'"Moth": .* no floor'):
            moth.navigate("Lamp")
        moth.navigate("Lamp", mode="seek", distance=1)
        game.step(120)
        assert moth.location[:] == pytest.approx((2.4, 3.2, 5), abs=0.02)
        agent = moth.navigate("Lamp", mode="flee", distance=5)
        game.step(120)
        assert (moth.location[:], agent.status) == (pytest.approx((0, 0, 5), abs=0.02), "arrived")
        assert not game.report


def test_it_flees_along_a_wall_and_not_off_the_floor(scene):
    floor(5)
    figure("Hare", 4, 0.5)
    figure("Fox", 2, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Hare"].navigate("Fox", mode="flee")
        game.step(400)
        x, y, _ = game.objects["Hare"].location
        assert math.hypot(x - 2, y) > 5 and max(abs(x), abs(y)) < 4.71
        assert agent.status == "blocked"


@pytest.mark.parametrize("mode", ["XYZ", "ZYX", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("tilt", [0, 0.4])
def test_it_walks_and_turns_in_the_world_whatever_its_parent(scene, mode, tilt):
    floor()
    group = build.add("Group", rotation_euler=(tilt, 0, 1), scale=(2, 2, 2), location=(1, 2, 0))
    bpy.context.view_layer.update()
    guard = figure("Guard", -5, -5, parent=group, rotation_mode=mode)
    guard.matrix_parent_inverse = group.matrix_world.inverted()
    with playgraph.Game(scene, kernels="numpy") as game:
        game.objects["Group"].rotation_euler.z += 0.2
        guard = game.objects["Guard"]
        height = guard.world_position.z
        guard.navigate((5, guard.world_position.y, 0), 8, forward="-X")
        game.step(150)
        assert (guard.world_position.x, guard.world_position.z) == pytest.approx(
            (5, height), abs=0.03
        )
        assert heading(guard, (-1, 0, 0)) == pytest.approx(0, abs=0.5)


def test_a_rig_that_was_imported_with_y_up_faces_where_it_goes(scene):
    floor()
    build.add("Rig", rotation_euler=(math.pi / 2, 0, 0))
    with playgraph.Game(scene, kernels="numpy") as game:
        game.objects["Rig"].navigate((9, 0, 0), forward="-Y")
        game.step(60)
        assert heading(game.objects["Rig"], (0, 0, 1)) == pytest.approx(0, abs=0.01)


def test_one_that_is_put_elsewhere_goes_on_from_there(scene):
    stairs_to_a_deck()
    figure("Guard", -8, 8)
    with playgraph.Game(scene, kernels="numpy") as game:
        guard = game.objects["Guard"]
        agent = guard.navigate((8, 8, 0), 6)
        game.step(10)
        guard.location = 3, 3, 3.3
        play_until(game, lambda: agent.status == "arrived")
        assert guard.location[:] == pytest.approx((8, 8, 0.9), abs=0.05)


def keyed_action(name, height):
    obj = build.add(name)
    for frame in 1, 10:
        obj.delta_scale.z = height
        obj.keyframe_insert("delta_scale", index=2, frame=frame)
    action = obj.animation_data.action
    action.name, action.use_fake_user = name, True
    bpy.data.objects.remove(obj)
    return action


def test_its_speed_drives_a_blend(scene):
    floor()
    build.add("Guard")
    actions = {keyed_action("Idle", 1): 0, keyed_action("Run", 2): 4}
    with playgraph.Game(scene, kernels="numpy") as game:
        guard = game.objects["Guard"]
        blend = guard.play_blend(actions)
        agent = guard.navigate((9, 0, 0), 2, blend=blend)
        game.step(30)
        assert guard.matrix_world.to_scale().z == pytest.approx(1.5, abs=0.011)
        agent.stop()
        assert (blend.value, agent.status, agent.target, agent.path) == (0, "stopped", None, [])


def test_the_panel_makes_spawned_copies_chase_a_player_who_comes_and_goes(scene):
    two_doorways()
    player = figure("Player", 5, 4, hide_viewport=True)
    enemy = figure("Enemy", -5, 4, hide_viewport=True).playgraph.navigation
    enemy.target, enemy.speed, enemy.distance = player, 8, 1
    with playgraph.Game(scene, kernels="numpy") as game:
        enemy = game.spawn("Enemy")
        game.step(5)
        assert enemy.agent is None
        for place in (5, 4, 0.9), (-5, -5, 0.9):
            player = game.spawn("Player")
            player.location = place
            assert enemy.agent.target is player
            play_until(game, lambda: enemy.agent.status == "arrived")
            assert (enemy.location - player.location).length == pytest.approx(1, abs=0.1)
            player.destroy()
            game.step()
            assert enemy.agent is None
        enemy.destroy()
        game.step()


def test_a_panel_agent_with_no_floor_is_reported(scene):
    figure("Enemy", 0, 0).playgraph.navigation.target = figure("Player", 5, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        game.step(3)
        (line,) = game.report
        assert "Enemy" in str(line) and "no floor" in str(line)


def test_agents_that_start_in_one_place_come_apart(scene):
    floor()
    figure("Enemy", 0, 0, hide_viewport=True)
    with playgraph.Game(scene, kernels="numpy") as game:
        enemies = [game.spawn("Enemy") for _ in range(12)]
        for each in enemies:
            each.navigate((9, 9, 0))
        game.step(90)
        places = np.array([complex(*each.location.xy) for each in enemies])
        assert (abs(places[:, None] - places) + np.eye(12)).min() > 0.5


def test_an_error_in_a_callback_costs_no_other_agent_its_own(scene):
    block("Floor", (-9, 9), (-9, 9), (-1, 0))
    figure("First", 0, 0), figure("Second", 0, 3)
    with playgraph.Game(scene, kernels="numpy") as game:
        arrivals = []
        game.objects["First"].navigate((0, 0, 0), on_arrive=lambda _: 1 / 0)
        game.objects["Second"].navigate((0, 3, 0), on_arrive=arrivals.append)
        with pytest.raises(ZeroDivisionError):
            game.step(10)
        game.step(10)
        assert len(arrivals) == 1


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        ("Guard", {}, "its own target"),
        ((1, 2), {}, "target"),
        ((0, 0, 0), {"speed": -1}, "speed"),
        ((0, 0, 0), {"mode": "run"}, "mode"),
        ((0, 0, 0), {"forward": "Z"}, "forward"),
        ((0, 0, 0), {"step": math.nan}, "step"),
        ((0, 0, 0), {"on_arrive": 3}, "on_arrive"),
        ((0, 0, 0), {"blend": "Run"}, "blend"),
    ],
)
def test_bad_arguments_name_the_object_and_change_nothing(scene, target, options, words):
    floor()
    figure("Guard", 0, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate((5, 0, 0))
        with pytest.raises(playgraph.InvalidValueError, match=f'"Guard".*{words}'):
            game.objects["Guard"].navigate(target, **options)
        assert agent.target[:] == (5, 0, 0)


@pytest.mark.parametrize("mode", ["path", "seek"])
def test_it_catches_a_player_who_walks_away_and_keeps_up(scene, mode):
    floor(20)
    figure("Guard", -14, 0)
    figure("Player", -10, 0, "CHARACTER")
    with playgraph.Game(scene, kernels="numpy") as game:
        guard, player, arrivals = game.objects["Guard"], game.objects["Player"], []
        guard.navigate(player, 8, mode=mode, on_arrive=arrivals.append)
        player.body.character.walk = 2, 0, 0
        game.step(180)
        assert (len(arrivals), player.location.x) == pytest.approx((1, -4), abs=0.05)
        assert player.location.x - guard.location.x == pytest.approx(0.66, abs=0.02)


def test_it_arrives_beside_somebody_who_stands_on_its_point(scene):
    floor()
    figure("Guard", -3, 0)
    figure("Player", 0, 0, "CHARACTER")
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate(game.objects["Player"].location.copy())
        game.step(120)
        assert (agent.status, agent.speed) == ("arrived", 0)
        assert game.objects["Guard"].location.x == pytest.approx(-0.65, abs=0.06)


def test_two_that_chase_each_other_meet(scene):
    floor()
    figure("First", -3, 0, "CHARACTER"), figure("Second", 3, 0, "CHARACTER")
    with playgraph.Game(scene, kernels="numpy") as game:
        first, second = game.objects["First"], game.objects["Second"]
        agents = first.navigate(second), second.navigate(first)
        game.step(120)
        assert [(each.status, each.speed) for each in agents] == [("arrived", 0)] * 2
        assert (first.location.y, second.location.y) == pytest.approx((0, 0), abs=0.01)


def test_it_follows_a_way_of_very_many_turns_without_a_stop(scene):
    floor(20)
    for number in range(12):
        block(
            "Baffle",
            (3 * number - 17, 3 * number - 16.8),
            (-20, 1) if number % 2 else (-1, 20),
            (0, 2),
        )
    figure("Guard", -19, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate((19, 0, 0), 10, acceleration=0)
        play_until(game, lambda: len(agent.path) > 1)
        assert len(agent.path) > 40 and agent.path[-1][:] == (19, 0, 0)
        expected = agent.remaining / 10 * game.rate
        assert play_until(game, lambda: agent.status == "arrived") == pytest.approx(
            expected, rel=0.1
        )


def test_one_with_keyed_location_stays_where_it_stops(scene):
    floor()
    build.key(figure("Guard", -3, 0), "location", {1: (-3, 0, 0.9), 10: (-3, 0, 1.0)})
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate((3, 0, 0), 8)
        play_until(game, lambda: agent.status == "arrived")
        agent.stop()
        game.step(5)
        assert game.objects["Guard"].location.x == pytest.approx(3, abs=0.02)


def test_a_script_that_takes_over_keeps_what_the_panel_says_of_the_object(scene):
    floor()
    own = figure("Guard", 0, 0).playgraph.navigation
    own.target, own.speed, own.forward = build.add("Post"), 5, "-Y"
    with playgraph.Game(scene, kernels="numpy") as game:
        agent = game.objects["Guard"].navigate((9, 0, 0))
        game.step(60)
        assert (agent.speed, heading(game.objects["Guard"], (0, -1, 0))) == pytest.approx(
            (5, 0), abs=1e-3
        )


def test_copies_of_many_scales_share_a_few_surfaces(scene):
    floor()
    figure("Enemy", 0, 0, hide_viewport=True)
    with playgraph.Game(scene, kernels="numpy") as game:
        for scale in np.linspace(0.7, 1.3, 30):
            enemy = game.spawn("Enemy")
            enemy.scale *= scale
            enemy.navigate((9, 9, 0))
        game.step()
        assert len(main_scene_of(game).navigation.meshes()) <= 5


def test_one_that_starts_in_a_slit_does_not_come_out_through_a_wall(scene):
    floor()
    block("Wall", (0, 0.1), (-10, 10), (0, 3))
    block("Cupboard", (-2, -0.55), (-4, 4), (0, 3))
    figure("Guard", -0.22, 0)
    with playgraph.Game(scene, kernels="numpy") as game:
        guard = game.objects["Guard"]
        agent = guard.navigate((-5, 8, 0), 8)
        game.step(40)
        assert (agent.status, guard.location.x) == ("blocked", pytest.approx(-0.22))
        game.objects["Cupboard"].destroy()
        play_until(game, lambda: agent.status == "arrived")
