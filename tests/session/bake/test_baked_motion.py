"""Where baked objects are: on frames, between ticks and between frames."""

import math

import bpy
import numpy as np
import pytest
from baked_scenes import assert_plain, assert_shows, at, bake_and_watch, baked, go_to, matrices

import build
import playgraph
from oracle import assert_close, user_data
from playgraph.runtime.apps.demo import build_demo
from playgraph.runtime.session.bake.baker import Baker
from random_scene import RandomScene


def keys_of(obj, path):
    return [curve for curve in build.curves_of(obj) if curve.data_path == path]


@pytest.mark.parametrize("name", ["relations", "game", "physics", "bricks"])
def test_a_demo_is_baked_as_it_was_shown(scene, play, name):
    build_demo(scene, name)
    with play() as game:
        game.global_dict["has_begun"] = True  # Past the main menu.
        game.input.press("W")
        baker, shown = bake_and_watch(game, 20)
    made = baker.finish()
    assert (made.frame_start, made.frame_end) == (1, 9)
    left_out = ["the sounds that it plays are left out"] * (name == "game")
    assert [each.problem for each in baker.report] == left_out
    assert_plain(made)
    assert_shows(made, shown)


@pytest.mark.parametrize(
    ("rate", "fps", "base"), [(60, 24, 1), (60, 25, 1), (60, 30, 1.001), (10, 24, 1)]
)
def test_frames_between_ticks_are_at_their_own_time(scene, play, rate, fps, base):
    scene.render.fps, scene.render.fps_base, scene.frame_start = fps, base, 5
    mover = build.cube("Mover")
    build.key(mover, "location", {1: (0, 0, 0), 101: (50, 20, 0)})
    build.key(mover, "rotation_euler", {1: (0.3, 0, 0), 101: (0.3, 0, 25)})
    build.key(mover, "scale", {1: (1, -1, 1), 101: (2, -1, 3)})
    made = play(rate=rate).bake(rate)
    assert (made.frame_start, made.frame_end) == (5, 5 + int(fps / base))
    (copy,) = baked(made, "Mover")
    for frame in range(made.frame_end - 4):
        assert_close(at(made, frame, copy).matrix_world, at(scene, frame, mover).matrix_world)
    assert copy.scale.y == pytest.approx(-1)
    assert all(key.co.x % 1 == 0 for each in build.curves_of(copy) for key in each.keyframe_points)


def test_a_switch_that_is_keyed_on_a_frame_stays_on_that_frame(scene, play):
    blinker, first = build.cube("Blinker"), build.camera("First")
    build.key(blinker, "hide_viewport", {1: False, 2: True, 4: False})
    build.key(blinker, "location", {1: (0, 0, 0), 6: (0.1, 0, 0)}, "CONSTANT")
    scene.timeline_markers.new("", frame=1).camera = first
    scene.timeline_markers.new("", frame=4).camera = build.camera("Second", hide_viewport=True)
    made = play().bake(20)
    (copy,) = baked(made, "Blinker")
    assert [at(made, each, copy).hide_render for each in range(5)] == [0, 1, 1, 0, 0]
    assert [at(made, each, copy).location.x > 0 for each in (4, 4.9, 5)] == [False, False, True]
    cameras = [go_to(made, each) or made.camera.name for each in (0, 2, 3)]
    assert cameras == ["First.baked", "First.baked", "Second.baked"]


@pytest.mark.parametrize("turn", [0.5, 2.5, 4.5, 6.5])
def test_a_spinner_turns_the_same_way_between_frames(scene, play, turn):
    spinner = build.cube("Spinner")
    build.key(spinner, "rotation_euler", {1: (1, 0.5, 0), 41: (1, 0.5, 40 * turn)})
    made = play().bake(30)
    (copy,) = baked(made, "Spinner")
    for frame in np.arange(0, 12, 0.15):
        ours, theirs = (at(s, frame, o).matrix_world for s, o in ((made, copy), (scene, spinner)))
        gap = ours.to_quaternion().rotation_difference(theirs.to_quaternion()).angle
        assert min(gap, math.tau - gap) < math.radians(1), frame
    curves = keys_of(copy, "rotation_quaternion")
    keys = np.array([[key.co.y for key in curve.keyframe_points] for curve in curves])
    assert ((keys[:, 1:] * keys[:, :-1]).sum(axis=0) > 0).all()


def test_shear_mirrors_and_scales_of_nothing(scene, play):
    scene.render.fps = 30
    squashed = build.add("Squashed", scale=(0.5, 1, -1.3))
    sheared = build.cube("Sheared", squashed)
    build.key(sheared, "rotation_euler", {1: (0, 0, 0), 21: (0, 5, 2)})
    build.cube("Leaning", squashed, rotation_euler=(0, 1, 0))
    for name, end in (("Flipping", (1, -1, 1)), ("Line", (-1, -1, 1)), ("Point", (-1, -1, -1))):
        obj = build.cube(name)
        build.key(obj, "scale", {1: (1, 1, 1), 9: end})
        build.key(obj, "rotation_euler", {1: (0, 0, 0), 21: (1, 2, 0)})
    build.cube("Flat", scale=(1, 0, 2), rotation_euler=(1, 2, 3))
    build.cube("Nothing", scale=(0, 0, 0))
    baker, shown = bake_and_watch(play(), 20, shapes=False)
    made = baker.finish()
    assert_shows(made, shown)
    assert [baked(made, name)[0].parent for name in ("Flipping", "Point", "Flat")] == [None] * 3
    for name in ("Sheared", "Flipping"):
        for frame in np.arange(0.5, 10):
            ours = at(made, frame, baked(made, name)[0]).matrix_world
            assert np.allclose(ours, at(scene, frame, scene.objects[name]).matrix_world, atol=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_scene(scene, play, seed):
    RandomScene(seed).fill(12)
    baker, shown = bake_and_watch(play(), 15, shapes=False)
    assert_shows(baker.finish(), shown)


def test_spawns_come_and_go_in_place(scene, play):
    build.cube("Barrel", build.cube("Bullet", hide_viewport=True), hide_viewport=True)
    build.cube("Target")
    game, bullets = play(), []

    def each_tick(tick):
        for bullet in bullets:
            bullet.location.x += 1
        if tick % 7 == 0:
            bullets.append(game.spawn("Bullet"))
            bullets[-1].location = 100, tick, 0
        if tick in (17, 20):  # The next spawn takes its slot.
            bullets.pop(0).destroy()
        game.objects["Target"].visible = not 9 < tick < 21

    baker, shown = bake_and_watch(game, 35, each_tick)
    made = baker.finish()
    assert_shows(made, shown)
    first = baked(made, "Bullet")[0]
    seen = [each for each in range(15) if not at(made, each, first).hide_render]
    assert seen == [3, 4, 5, 6]
    assert min(at(made, each, first).location.x for each in (0, 2.5, 2.9)) >= 100


def test_a_teleport_is_not_blended(scene, play):
    build.cube("Runner")
    game = play()

    def each_tick(tick):
        game.objects["Runner"].location.x += 50 if tick == 8 else 0.1

    made = bake_and_watch(game, 20, each_tick, shapes=False)[0].finish()
    places = [at(made, each, made.objects[0]).location.x for each in np.arange(0, 8, 0.25)]
    assert not [each for each in places if 1 < each < 50]


def test_what_is_still_gets_no_keys_and_is_shared(scene, play):
    still, late = build.cube("Still", rotation_euler=(1, 2, 3)), build.cube("Late")
    build.key(late, "location", {10: (0, 0, 0), 12: (0, 0, 1)})
    made = play().bake(60)
    assert baked(made, "Still")[0].animation_data is None
    assert baked(made, "Still")[0].data == still.data
    (curve,) = build.curves_of(baked(made, "Late")[0])
    assert (curve.data_path, curve.array_index) == ("location", 2)
    assert len(curve.keyframe_points) <= 5


def test_a_bake_may_start_late_and_have_one_frame(scene, play):
    build.key(build.cube("Mover"), "location", {1: (0, 0, 0), 101: (100, 0, 0)})
    game = play()
    game.step(60)
    made, last = game.bake(5, name="Take 2"), game.bake(0)
    assert (made.name, made.frame_start, made.frame_end, game.tick) == ("Take 2", 25, 27, 65)
    assert_close(at(made, 1, made.objects[0]).location, (25, 0, 0))
    assert (last.frame_start, last.frame_end) == (27, 27)
    assert_close(matrices(last)["Mover"][0][:3, 3], (26, 0, 0))


def test_baking_changes_neither_the_game_nor_the_users_data(scene, play):
    build_demo(scene, "physics")
    before = user_data()
    with play() as game:
        game.step(15)
        unwatched = game.world_matrices()
    with play() as game:
        count = len(bpy.data.user_map())
        baker = Baker(game._session)
        game.step(15)
        assert np.array_equal(game.world_matrices(), unwatched)
        assert len(bpy.data.user_map()) == count
    assert user_data() == before
    baker.finish()
    assert not game._session.after_tick
    after = user_data()
    for key, state in before.items():
        is_counted = key[0] not in ("transform", "members", "frame")  # Shared data gains users.
        assert after[key][is_counted:] == state[is_counted:], key


def test_bad_arguments_take_no_step_and_leave_nothing(scene, play):
    build.cube("Cube")
    game, before = play(), user_data()
    for ticks, name in ((-1, None), (1.5, None), (1, 3), (1, ""), (1, "a\0")):
        with pytest.raises(playgraph.InvalidValueError):
            game.bake(ticks, name=name)
    assert (game.tick, user_data(), game._session.after_tick) == (0, before, [])
    game.close()
    with pytest.raises(playgraph.DestroyedError):
        game.bake(1)


def test_what_was_deleted_since_is_reported(scene, play):
    gone, _ = build.cube("Gone"), build.cube("Kept")
    with play() as game:
        baker = Baker(game._session)
    bpy.data.objects.remove(gone)
    assert list(baker.finish().objects.keys()) == ["Kept.baked"]
    assert [line.object for line in baker.report] == ["Gone"]
