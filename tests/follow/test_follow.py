"""Followers."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector

import build
import playgraph
from oracle import assert_close, go_to
from playgraph.runtime import settings
from random_scene import MODES

EVERYTHING = {"position": True, "rotation": True, "scale": True}


def position(obj):
    return obj.node.world[:3, 3]


def stored(obj, target, **values):
    settings.ensure_registered()
    for name, value in {"target": target, **values}.items():
        setattr(obj.playgraph.follow, name, value)
    return obj


@pytest.fixture
def add_on(scene):
    playgraph.register()
    yield
    playgraph.unregister()


@pytest.fixture
def pair(scene, kernels):
    """A game, a follower at the origin, and a target that differs in every channel."""
    build.add("Follower")
    build.add("Target", location=(8, 4, 2), rotation_euler=(0.4, 0.8, 2), scale=(3, 5, 2))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        yield game, game.objects["Follower"], game.objects["Target"]


def spring_left(frequency, damping):
    def left(t):
        system = np.array(
            [[0, 1], [-((math.tau * frequency) ** 2), -2 * damping * math.tau * frequency]]
        )
        return np.linalg.matrix_power(np.eye(2) + system * t / 2**24, 2**24)[0, 0]

    return left


RESPONSES = {
    "lag": ({"half_life": 0.1}, lambda t: 0.5 ** (t / 0.1)),
    "bouncy": ({"spring": (2, 0.3)}, spring_left(2, 0.3)),
    "critical": ({"spring": (1, 1)}, spring_left(1, 1)),
    "creeping": ({"spring": (3, 4)}, spring_left(3, 4)),
    "written": (
        {"expression": "sin(pi * t)", "duration": 0.5},
        lambda t: 1 - math.sin(math.pi * min(t, 0.5)),
    ),
}


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("response", RESPONSES)
def test_the_path_to_a_still_target_is_the_same_at_any_rate(scene, kernels, response, rate):
    options, left = RESPONSES[response]
    build.add("Follower")
    build.add("Target", location=(8, 4, 2), rotation_euler=(0, 0, 2), scale=(3, 3, 3))
    with playgraph.Game(scene, rate=rate, kernels=kernels.name) as game:
        follower = game.objects["Follower"]
        follower.follow(game.objects["Target"], **EVERYTHING, **options)
        for _ in range(8):
            closed = 1 - left(game.time)
            for _ in range(2):  # Reading does not advance it.
                assert_close(position(follower), np.array((8, 4, 2)) * closed)
            assert_close(
                (*follower.rotation_euler, follower.scale.x), (0, 0, 2 * closed, 1 + 2 * closed)
            )
            game.step(rate // 10)


@pytest.mark.parametrize(
    "options",
    [
        *({"half_life": half_life} for half_life in (0, 1e-300, 1e30)),
        *({"spring": (f, d)} for f in (0, 1e-30, 29.99, 1e30) for d in (0, 1 + 1e-15, 1e30)),
        {"expression": "t", "duration": 0},
    ],
    ids=str,
)
def test_extreme_settings_stay_finite(pair, options):
    game, follower, target = pair
    follower.follow(target, **EVERYTHING, **options)
    game.step(40)
    assert np.abs(follower.node.world).max() <= 16.0001


def test_a_written_response_to_a_moving_target_is_the_sum_of_its_steps(pair):
    game, follower, target = pair
    target.location = (0, 0, 0)
    follower.follow(target, expression="(t / 0.1) ** 2", duration=0.1)
    steps = np.random.default_rng(0).normal(size=20)
    for tick, step in enumerate(steps):
        target.location.x += step
        game.step()
        closed = np.minimum(1, (np.arange(tick + 1, 0, -1) / 6) ** 2)
        assert_close(position(follower)[0], closed @ steps[: tick + 1])


def test_a_curve_that_the_user_edits(scene, add_on, tmp_path):
    follower = stored(
        build.add("Follower"),
        build.add("Target", location=(10, 0, 0)),
        response="CURVE",
        duration=0.5,
    )
    with pytest.raises(playgraph.InvalidValueError, match=r'"Follower" .* curve: it needs'):
        playgraph.Game(scene)
    bpy.context.view_layer.objects.active = follower
    bpy.ops.playgraph.edit_follow_curve()
    settings.response_curve(follower).keyframe_points.insert(0.4, 1.3)
    with playgraph.load(build.save(tmp_path / "curve.blend")) as game:
        curve = settings.response_curve(bpy.data.objects["Follower"])
        for _ in range(40):
            game.step()
            assert_close(
                position(game.objects["Follower"])[0], 10 * curve.evaluate(game.time / 0.5)
            )
        assert len(bpy.data.scenes) == 1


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


def test_ticking_look_at_is_enough(scene):
    stored(
        build.add("Eye"),
        build.add("Target", location=(-3, 0, 0)),
        position=(False,) * 3,
        look_at=True,
        snap=True,
    )
    with playgraph.Game(scene) as game:
        assert_close(game.objects["Eye"].rotation_euler, (0, 0, math.pi / 2))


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
    serial = game._engine.graph.nodes.serial
    game.step(3)
    assert game._engine.graph.nodes.serial == serial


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


@pytest.mark.parametrize("on_bone", [False, True])
def test_one_click_turns_a_slow_parent_into_a_follower_that_moves_alike(
    scene, add_on, kernels, on_bone
):
    rig = build.waving_rig(location=(30, 0, 0), scale=(2, 2, 2))
    build.key(rig, "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 2)})
    child = build.slow(
        build.add(
            "Child", parent=rig, location=(1, 2, 0), rotation_euler=(1, 0, 1), scale=(1, -2, 1)
        ),
        6,
    )
    if on_bone:
        build.on_bone(child, "Fore")
    build.constrain(
        child, "COPY_LOCATION", target=build.add("Lift", location=(0, 0, 3)), use_offset=True
    )
    scene.frame_set(5)

    def path():
        with playgraph.Game(scene, kernels=kernels.name) as game:
            return [(game.objects["Child"].node.world, game.step())[0] for _ in range(30)]

    as_slow_child, placed = path(), child.matrix_world.copy()
    bpy.context.view_layer.objects.active = child
    assert bpy.ops.playgraph.slow_parent_to_follower() == {"FINISHED"}
    assert (child.parent, child.playgraph.follow.target) == (None, rig)
    bpy.context.view_layer.update()
    assert_close(child.matrix_world, placed)
    assert_close(path(), as_slow_child)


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


def test_a_stored_bad_expression_is_refused_before_play(scene):
    stored(build.add("Cämera"), build.add("Target"), response="EXPRESSION", expression="t^2")
    with pytest.raises(playgraph.InvalidValueError, match=r"\"Cämera\" .* 't\^2': a power is"):
        playgraph.Game(scene)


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


def test_a_deleted_target_and_a_missing_bone_are_reported(scene):
    stored(build.add("Stray"), bpy.data.objects.new("Deleted", None), half_life=0, offset=(1, 0, 0))
    stored(build.add("Hat"), build.armature("Rig", location=(3, 0, 0)), half_life=0, bone="Head")
    with playgraph.Game(scene) as game:
        game.step()
        problems = {line.object: line.problem for line in game.report}
        assert "not in the scene" in problems["Stray"] and 'no bone "Head"' in problems["Hat"]
        assert [position(game.objects[name])[0] for name in ("Stray", "Hat")] == [0, 3]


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
