"""What a follower follows, and its place among parents, constraints, keys and copies."""

import math

import numpy as np
import pytest
from following import EVERYTHING, position, stored
from mathutils import Euler, Vector

import build
import playgraph
from oracle import assert_close, go_to
from random_scene import MODES


@pytest.mark.parametrize("mode", MODES)
def test_it_reaches_the_offset_goal_in_any_rotation_mode(pair, mode):
    game, follower, target = pair
    follower.rotation_mode, target.scale = mode, (2, 2, 2)
    offsets = {"offset": (1, 2, 3), "rotation_offset": (0.5, 0, 1), "scale_offset": (1, 2, 3)}
    follower.follow(target, **EVERYTHING, **offsets, half_life=0)
    offset = build.Matrix.LocRotScale((1, 2, 3), Euler((0.5, 0, 1)), (1, 2, 3))
    locked = (
        Euler((0.3, math.pi / 2, 0.2)).to_matrix() @ offset.to_3x3().normalized().inverted()
    ).to_euler()
    for angles in (*np.random.default_rng(0).uniform(-4, 4, (20, 3)), locked):
        target.rotation_euler = angles
        game.step()
        assert_close(follower.matrix_world, target.matrix_world @ offset)


def test_euler_angles_do_not_flip_as_it_goes_round(pair):
    game, follower, target = pair
    follower.follow(target, rotation=True, half_life=0)
    for step in range(40):
        target.rotation_euler = (0.1, 0.3 * step, 0)
        game.step()
        assert_close(follower.rotation_euler, target.rotation_euler)


def test_only_the_chosen_axes_follow(pair):
    game, follower, target = pair
    follower.location, follower.rotation_euler = (0, 0, 7), (0.1, 0.2, 0)
    follower.follow(
        target,
        position="xy",
        rotation="Z",
        scale="Y",
        offset=(1, 0, 0),
        offset_space="world",
        half_life=0.01,
    )
    game.step(30)
    assert_close(
        (*follower.location, *follower.rotation_euler, *follower.scale),
        (9, 4, 7, 0.1, 0.2, 2, 1, 5, 1),
    )


def test_look_at_from_where_it_has_just_moved_to(scene, kernels):
    build.camera(), build.add("Turret"), build.add("Target", location=(3, 4, 5))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        camera, turret, target = (game.objects[name] for name in ("Camera", "Turret", "Target"))
        camera.follow(target, look_at=True, offset=(0, -6, 2), half_life=0)
        turret.follow(target, position=False, look_at="Z", half_life=0)
        game.step()
        assert_close(
            camera.matrix_world.to_3x3(), Vector((0, 6, -2)).to_track_quat("-Z", "Y").to_matrix()
        )
        assert_close(turret.rotation_euler, (0, 0, -math.atan2(3, 4)))
        turret.follow(target, position=False, look_at=True, forward="X", half_life=0)
        for place in ((0, 0, 9), (0, 0, 0)):  # Straight up; then nowhere, which leaves it as it is.
            target.location = place
            game.step()
            assert_close(turret.matrix_world.col[0][:3], (0, 0, 1))


def test_it_follows_a_bone_in_the_same_tick_and_a_constraint_follows_it(scene, kernels):
    rig = build.waving_rig(location=(1, 0, 0))
    hat = stored(
        build.add("Hat"), rig, bone="Fore", rotation=(True,) * 3, half_life=0, offset=(0, 1, 0)
    )
    build.constrain(build.add("Shadow"), "COPY_TRANSFORMS", target=hat)
    stored(build.add("Fly"), scene.objects["Shadow"], half_life=0)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        for _ in range(6):
            game.step()
            go_to(scene, game)
            expected = rig.matrix_world @ rig.pose.bones["Fore"].matrix @ build.translation(0, 1, 0)
            assert_close(game.objects["Shadow"].matrix_world, expected)
            assert_close(position(game.objects["Fly"]), expected.translation)


def test_a_chain_settles_in_dependency_order(scene, kernels):
    for name in "ABCDE":
        build.add(name)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        a, b, c, d, e = game.objects
        a.follow(b, half_life=1 / 60)
        b.set_parent(c)
        c.follow(d, half_life=1 / 60)
        d.follow(e, half_life=1 / 60)
        e.location.x = 8
        game.step()
        assert [position(obj)[0] for obj in game.objects] == pytest.approx([1, 2, 2, 4, 8])


def test_a_follower_with_a_parent_reaches_its_goal_in_the_world(pair):
    game, follower, target = pair
    ship = game.spawn(follower)
    ship.location, ship.rotation_euler, ship.scale = (5, 5, 5), (1, 2, 3), (2, 2, 2)
    follower.set_parent(ship, keep_transform=False)
    follower.follow(target, **EVERYTHING, half_life=0.01)
    game.step(30)
    assert_close(follower.matrix_world, target.matrix_world)


def test_cycles_are_refused_by_name(scene):
    a, b, c = (build.add(name) for name in "ABC")
    stored(a, b), stored(b, c)
    with playgraph.Game(scene) as game:
        for close_the_loop in (game.objects["C"].follow, game.objects["C"].set_parent):
            with pytest.raises(playgraph.InvalidValueError, match='"C" -> "A" -> "B" -> "C"'):
                close_the_loop(game.objects["A"])
        game.step()
    for close_the_loop in (
        lambda: setattr(c, "parent", a),
        lambda: build.constrain(c, "COPY_LOCATION", target=a),
    ):
        c.parent = None
        close_the_loop()
        with pytest.raises(playgraph.InvalidValueError, match='"A" -> "B" -> "C" -> "A"'):
            playgraph.Game(scene)


def test_a_destroyed_target_leaves_its_follower_where_it_is(pair):
    game, follower, target = pair
    follower.follow(target, **EVERYTHING, spring=(2, 0.2))
    game.step(5)
    before = follower.node.world
    target.destroy()
    for _ in range(3):
        game.step()
        game.spawn(follower).location.x = 50  # One of them takes the target's slot.
    assert np.array_equal(follower.node.world, before)


def test_it_goes_on_from_where_logic_puts_it_but_overrules_its_own_keys(scene, kernels):
    follower = stored(
        build.add("Follower"), build.add("Target"), half_life=1 / 60, position=(True, False, False)
    )
    build.key(follower, "location", {1: (8, 0, 0), 25: (8, 60, 0)})
    with playgraph.Game(scene, kernels=kernels.name) as game:
        follower = game.objects["Follower"]
        game.step(2)
        assert_close(position(follower), (2, 2, 0))
        follower.location.x = 20
        game.step()
        assert_close(position(follower), (10, 3, 0))
        follower.follow(None)
        game.step()
        assert_close(position(follower), (8, 4, 0))


def test_a_follower_at_rest_schedules_nothing(pair):
    game, follower, target = pair
    follower.follow(target, **EVERYTHING, half_life=0.005)
    game.step(30)
    serial = game._runtime.graph.nodes.serial
    game.step(3)
    assert game._runtime.graph.nodes.serial == serial


def test_copies_and_instances_follow_their_own_target_or_the_scenes(scene):
    player, pets = build.add("Player", location=(0, 9, 0)), build.collection("Pets")
    owner = build.add("Owner", into=pets, location=(1, 0, 0))
    stored(build.add("Dog", into=pets), owner, half_life=0, snap=True)
    stored(build.add("Cat", into=pets), player, half_life=1 / 60)
    build.instance("Home", pets, location=(100, 0, 0)).hide_set(True)
    with playgraph.Game(scene) as game:
        game.step(3)
        game.spawn("Home").location.x = 50
        game.step()
        assert_close(
            [position(game.objects[name]) for name in ("Dog", "Cat")], [(51, 0, 0), (25, 4.5, 0)]
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"half_life": -1}, "half_life must be"),
        ({"spring": 3}, "spring must be 2 numbers"),
        ({"spring": (1, 1), "half_life": 1}, "only one of"),
        ({"rotation": True, "look_at": True}, "only one of"),
        ({"position": "XW"}, "position must be"),
        ({"offset": (0, math.nan, 0)}, "offset must not be NaN"),
        ({"bone": "Head"}, 'no bone "Head"'),
        ({"curve": "ease"}, "needs an F-curve"),
        ({"expression": "t", "duration": 1e6}, "duration must be"),
        ({"expression": "1 / (t - 0.5)"}, "no finite value at t = 0.5"),
    ],
)
def test_bad_settings_name_the_follower_and_leave_it_following(pair, options, message):
    game, follower, target = pair
    follower.follow(target, half_life=0)
    with pytest.raises(playgraph.PlaygraphError, match=f'"Follower".*{message}'):
        follower.follow(target, **options)
    game.step()
    assert_close(position(follower), position(target))


@pytest.mark.parametrize("in_nla", [False, True])
def test_a_follower_with_keys_of_its_own_is_seen_by_constraints_and_never_reset(scene, in_nla):
    follower = stored(
        build.add("Follower"), build.add("Target", location=(16, 0, 0)), half_life=1 / 60
    )
    build.key(follower, "location", {1: (0, 0, 0), 25: (0, 60, 0)})
    build.key(follower, "scale", {1: (1, 1, 1), 25: (61, 1, 1)})
    if in_nla:
        build.push_down(follower)
    build.drive(follower, "location", 2, "7")
    build.constrain(follower, "LIMIT_LOCATION")
    build.constrain(build.add("Shadow"), "COPY_LOCATION", target=follower)
    with playgraph.Game(scene) as game:
        follower, shadow = game.objects["Follower"], game.objects["Shadow"]
        for x in (8, 12, 14):
            follower.playback().speed = 1
            game.step()
            assert_close([position(follower), position(shadow)], [(x, 0, 7)] * 2)
            assert follower.scale.x == pytest.approx(1 + game.tick)
        game.objects["Target"].destroy()
        game.step()
        assert_close(position(shadow), (14, 0, 7))


def test_a_new_follower_waits_for_its_stage_after_the_last_one_has_gone(pair):
    game, follower, target = pair

    class Reader(playgraph.Controller):
        def update(self, dt):
            target.location.x = 8
            seen.append(position(follower)[0])

    follower.follow(target)
    follower.follow(None)
    game.step()
    seen = []
    game.add_controller(Reader())
    follower.follow(target, half_life=1 / 60)
    follower.location.x = 4
    game.step(2)
    assert seen == pytest.approx([4, 6])
