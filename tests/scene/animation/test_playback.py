"""Playing, pausing, layering and blending actions from code."""

import math

import bpy
import pytest
from mathutils import Quaternion

import build
import playgraph
from oracle import assert_close, assert_plays_like_blender, presented


def action(name, holder, path, keys):
    """An action that nothing is assigned."""
    build.key(holder, path, keys)
    data = holder.id_data.animation_data
    data.action.name, data.action.use_fake_user = name, True
    holder.id_data.animation_data_clear()


@pytest.fixture
def game(scene, kernels):
    """At one tick a frame. "Move" takes X from 0 to 4 over frames 1 to 5."""
    donor = build.add("Donor")
    action("Move", donor, "location", {1: (0, 0, 0), 5: (4, 0, 0)})
    action("Stay", donor, "location", {1: (10, 0, 0), 9: (10, 0, 0)})
    action("Grow", donor, "scale", {1: (1, 1, 1), 9: (9, 1, 1)})
    build.cube("Box")
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        yield game


def path_of(game, obj, ticks):
    """X now, and after each of so many ticks."""
    xs = []
    for tick in range(ticks + 1):
        game.step(1 if tick else 0)
        xs.append(round(obj.matrix_world.translation.x, 5))
    return xs


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 1, 2, 3, 4, 4, 4]),
        ({"mode": "loop"}, [0, 1, 2, 3, 0, 1, 2]),
        ({"mode": "ping_pong", "speed": 2}, [0, 2, 4, 2, 0, 2, 4]),
        ({"speed": -1}, [4, 3, 2, 1, 0, 0, 0]),
        ({"start": 4, "end": 2, "mode": "ping_pong"}, [3, 2, 1, 2, 3, 2, 1]),
        ({"start": 2, "end": 2, "mode": "loop"}, [1] * 7),
        ({"speed": 0.5, "weight": 0.5}, [0, 0.25, 0.5, 0.75, 1, 1.25, 1.5]),
    ],
)
def test_modes_speeds_and_ranges(game, options, expected):
    game.step(3)
    game.objects["Box"].play("Move", **options)
    assert path_of(game, game.objects["Box"], 6) == expected


def test_pause_resume_seek_speed_and_stop(game):
    box = game.objects["Box"]
    playback = box.play("Move", mode="ping_pong")
    game.step(5)
    playback.pause()
    assert (path_of(game, box, 2), playback.frame, playback.paused) == ([3, 3, 3], 4, True)
    playback.resume()
    assert path_of(game, box, 1) == [3, 2]  # Still on its way back.
    playback.seek(1.5)
    playback.speed = 0.5
    assert path_of(game, box, 2) == [0.5, 1, 1.5]
    playback.stop()
    box.location.x += 10
    playback.resume()
    assert (path_of(game, box, 2), playback.playing, box.playback()) == ([11.5] * 3, False, None)


def test_an_action_started_by_logic_shows_its_first_frame_in_that_tick(game):
    class Spawner(playgraph.Controller):
        def update(self, dt):
            if game.tick == 3:
                game.spawn("Box").play("Move", start=2)

    game.add_controller(Spawner())
    game.step(3)
    assert path_of(game, game.objects[2], 2) == [1, 2, 3]


def test_each_layer_keeps_its_own_clock(game):
    box = game.objects["Box"]
    box.play("Move")
    game.step(2)
    box.play("Grow", layer=1)
    for x, size in ((3, 2), (4, 3), (4, 4)):
        game.step()
        assert_close((box.location.x, box.scale.x), (x, size))


def test_weights_mix_layers_from_the_bottom_up(game):
    box = game.objects["Box"]
    upper = box.play("Stay", layer=5, weight=0.5, mode="loop")
    box.play("Move", mode="loop")
    assert path_of(game, box, 2) == [5, 5.5, 6]
    upper.weight = 1
    assert path_of(game, box, 1) == [10, 10]
    upper.stop()
    assert path_of(game, box, 1) == [3, 0]


def test_blend_in_starts_from_the_pose_as_it_is(game):
    box = game.objects["Box"]
    box.location.x = 2
    box.play("Stay", blend_in=4 / 24)
    assert path_of(game, box, 2) == [2, 4, 6]
    box.play("Move", blend_in=2 / 24)
    assert path_of(game, box, 4) == [6, 3.5, 2, 3, 4]


def test_quaternions_blend_the_shorter_way(scene):
    rig = build.armature("Rig")
    build.on_bone(build.add("Tip", parent=rig), "Upper")
    turn = Quaternion((0, 1, 0), math.pi / 2)
    action("Turn", rig.pose.bones["Upper"], "rotation_quaternion", {1: -turn, 9: -turn})
    rig.pose.bones["Upper"].rotation_quaternion = (1, 0, 0, 0)
    with playgraph.Game(scene) as game:
        rest = game.objects["Tip"].matrix_world.to_quaternion()
        game.objects["Rig"].play("Turn", weight=0.5)
        turned = game.objects["Tip"].matrix_world.to_quaternion()
        assert abs(rest.dot(turned)) == pytest.approx(math.cos(math.pi / 8))


def test_the_end_callback_comes_once_with_the_last_frame_in_place(game):
    box, ends = game.objects["Box"], []

    def ended(playback):
        ends.append((game.tick, playback.action, playback.frame, box.location.x))
        if playback.action == "Move":
            box.play("Stay", end=3, on_end=ended)

    box.play("Move", speed=1.5, on_end=ended)
    game.spawn(box).play("Move", on_end=ended).stop()
    doomed = game.spawn(box)
    doomed.play("Move", on_end=ended)
    doomed.destroy()
    game.step(9)
    assert ends == [(3, "Move", 5, 4), (5, "Stay", 3, 10)]


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("TIMELINE", [0, 0, 0, 1, 2, 2]),
        ("LOOP", [0, 1, 0, 1, 0, 1]),
        ("PING_PONG", [0, 1, 2, 1, 0, 1]),
        ("STOPPED", [0] * 6),
    ],
)
@pytest.mark.parametrize("in_nla", [False, True])
def test_the_setting_says_how_its_own_action_starts(scene, start, expected, in_nla):
    coin = build.slow(build.add("Coin"), 0)
    build.key(coin, "location", {3: (0, 0, 0), 5: (2, 0, 0)})
    if in_nla:
        build.push_down(coin, 3)
    coin.playgraph.animation_start = start
    scene.frame_set(4)
    with playgraph.Game(scene, rate=24) as game:
        assert path_of(game, game.objects["Coin"], 5) == expected
        copy = game.spawn("Coin")
        assert path_of(game, copy, 5) == expected
        copy.play()
        assert path_of(game, copy, 3) == [0, 1, 2, 2]


def test_pausing_one_rig_pauses_what_hangs_from_it_and_nothing_else(scene):
    for name in "AB":
        rig = build.waving_rig(name)
        build.push_down(rig) if name == "B" else None
        build.on_bone(build.add(f"Hand {name}", parent=rig), "Fore")
    with playgraph.Game(scene) as game:
        for paused in "AB":
            playback, hand = game.objects[paused].playback(), game.objects[f"Hand {paused}"]
            assert_plays_like_blender(scene, game, 2)
            playback.pause()
            held = hand.matrix_world.copy()
            assert_plays_like_blender(scene, game, 3, skip=[hand.name])
            assert_close(hand.matrix_world, held)
            playback.seek(1 + game.time * 24)
            playback.resume()
        assert_plays_like_blender(scene, game, 3)


def test_actions_for_lights_materials_shape_keys_and_the_world(scene):
    lamp, crate = build.add("Lamp", bpy.data.lights.new("Lamp", "POINT")), build.cube("Crate")
    crate.data.materials.append(bpy.data.materials.new("Paint"))
    scene.world = bpy.data.worlds.new("Sky")
    action("Flash", lamp.data, "energy", {1: 0, 5: 40})
    action("Rust", crate.active_material, "metallic", {1: 0, 5: 1})
    action("Dawn", scene.world, "color", {1: (0, 0, 0), 5: (1, 1, 1)})
    action("Swell", build.shape_key(crate, lambda point: point, {1: 0}), "value", {1: 0, 5: 1})
    with playgraph.Game(scene, rate=24) as game:
        game.objects["Lamp"].play("Flash")
        game.objects["Crate"].play("Rust")
        game.objects["Crate"].play(bpy.data.actions["Swell"], layer=1)
        game.world.play("Dawn")
        for share in (0.5, 1, 1):
            game.step(2)
            shown = {obj.type: obj for obj in presented(game).objects if not obj.modifiers}
            actual = shown["LIGHT"].data.energy / 40, shown["MESH"].active_material.metallic
            assert_close((*actual, presented(game).world.color.r), (share,) * 3)
            assert game.ray_cast((0, 0, 9), (0, 0, -1)).distance == pytest.approx(8 - share)
        with pytest.raises(playgraph.InvalidValueError, match='"Crate" cannot play "Flash"'):
            game.objects["Crate"].play("Flash")


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")
def test_an_action_with_several_slots(scene):
    first, second = build.add("First"), build.add("Second")
    build.add("Third")
    build.key(first, "location", {1: (1, 0, 0)})
    shared = second.animation_data_create().action = first.animation_data.action
    second.animation_data.action_slot = shared.slots.new("OBJECT", "Second")
    build.key(second, "location", {1: (2, 0, 0)})
    second.animation_data_clear()
    with playgraph.Game(scene) as game:
        game.objects["Second"].location.x = 0
        game.objects["Second"].play(shared)
        with pytest.raises(playgraph.InvalidValueError, match='slots, "First", "Second"'):
            game.objects["Third"].play(shared)
        game.objects["Third"].play(shared, slot="First")
        assert [obj.location.x for obj in game.objects] == [1, 2, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"action": "Fly"}, "cannot play 'Fly': the file has no such action"),
        ({"action": None}, "no animation of its own"),
        ({"slot": "Wing"}, 'no slot "Wing"'),
        ({"mode": "twice"}, "mode must be one of"),
        ({"speed": math.nan}, "speed must be a finite number"),
        ({"weight": 2}, "weight must be a finite number from 0 to 1"),
        ({"layer": "top"}, "layer must be"),
        ({"on_end": 3}, "on_end must be"),
    ],
)
def test_a_bad_request_names_the_object_and_leaves_what_plays(game, arguments, message):
    box = game.objects["Box"]
    box.play("Move")
    with pytest.raises(playgraph.PlaygraphError, match=f'"Box".*{message}'):
        box.play(**{"action": "Stay", **arguments})
    assert path_of(game, box, 1) == [0, 1]


def test_an_action_shorter_than_its_blend_reaches_its_pose(game):
    game.objects["Box"].play("Stay", end=1, blend_in=4 / 24)
    assert path_of(game, game.objects["Box"], 5) == [0, 2.5, 5, 7.5, 10, 10]


def test_nothing_jumps_under_a_layer_of_half_weight(game):
    box = game.objects["Box"]
    box.play("Stay", layer=1, weight=0.5, mode="loop")
    box.play("Move", start=5, end=5, mode="loop", blend_in=2 / 24)
    assert path_of(game, box, 2) == [5, 6, 7]
    box.stop()
    assert path_of(game, box, 1) == [7, 7]
