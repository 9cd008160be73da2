"""Callbacks at an action's pose markers."""

import pytest

import build
import playgraph


@pytest.fixture
def game(scene):
    """At one tick a frame. "Walk" and "Idle" are from frame 1 to 9, and "Run" from 1 to 5."""
    rig = build.armature("Rig")
    marks = {"Walk": {"start": 1, "left": 3, "right": 7, "end": 9}, "Run": {"step": 2, "past": 30}}
    for name, last in (("Walk", 9), ("Run", 5), ("Idle", 9)):
        build.key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), last: (1, 0, 0)})
        (action := rig.animation_data.action).name = name
        for marker, frame in marks.get(name, {}).items():
            action.pose_markers.new(marker).frame = frame
        rig.animation_data_clear()
    with playgraph.Game(scene, rate=24, kernels="numpy") as game:
        yield game


def listener(game):
    heard = []
    return heard, lambda playback, name: heard.append(f"{game.tick} {name}")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "1 start, 2 left, 6 right, 8 end"),
        ({"mode": "loop"}, "1 start, 2 left, 6 right, 8 end, 8 start, 10 left, 14 right"),
        ({"mode": "ping_pong"}, "1 start, 2 left, 6 right, 8 end, 10 right, 14 left"),
        ({"speed": -1}, "1 end, 2 right, 6 left, 8 start"),
        ({"speed": 0.3}, "1 start, 7 left"),
        ({"speed": 7}, "1 start, 1 left, 1 right, 2 end"),
        ({"start": 2, "end": 6, "mode": "loop"}, "1 left, 5 left, 9 left, 13 left"),
        ({"speed": 0}, "1 start"),
    ],
)
def test_each_pass_is_heard_once(game, options, expected):
    heard, on_marker = listener(game)
    game.objects["Rig"].play("Walk", on_marker=on_marker, **options)
    game.step(15)
    assert ", ".join(heard) == expected


@pytest.mark.parametrize("speed", [0.1, 1 / 3, 0.4, 1.7, -0.7])
def test_no_lap_is_missed_or_doubled(game, speed):
    heard, on_marker = listener(game)
    playback = game.objects["Rig"].play("Run", mode="loop", speed=speed, on_marker=on_marker)
    for _ in range(600):
        playback.weight = 0.9  # Any change restarts its playhead.
        game.step()
    first = 1 if speed > 0 else 3
    assert len(heard) == int((600 * abs(speed) - first) / 4 + 1e-6) + 1


def test_seeking_pausing_and_turning_round(game):
    heard, on_marker = listener(game)
    playback = game.objects["Rig"].play("Walk", start=2, on_marker=on_marker)
    playback.seek(6)
    game.step(1)
    playback.pause()
    game.step(3)
    playback.resume()
    playback.speed = -1
    game.step(4)
    playback.seek(9)
    game.step(1)
    assert heard == ["1 right", "8 left", "9 end"]


def test_a_callback_may_replace_its_action(game):
    rig, heard = game.objects["Rig"], []

    def on_marker(playback, name):
        heard.append((playback.action, name))
        if name == "left":
            rig.play("Run", on_marker=on_marker, on_end=lambda _: rig.destroy())

    rig.play("Walk", speed=7, on_marker=on_marker)
    game.step(9)
    assert heard == [("Walk", "start"), ("Walk", "left"), ("Run", "step")]
    assert not rig.alive


def test_a_blend_has_the_markers_of_its_strongest_action(game):
    heard, on_marker = listener(game)
    blend = game.objects["Rig"].play_blend({"Walk": 0, "Run": 1}, on_marker=on_marker)
    game.step(4)
    blend.value = 1
    game.step(7)
    assert heard == ["1 start", "2 left", "7 step", "11 step"]


def test_an_action_that_takes_the_lead_does_not_announce_the_markers_behind_it(game):
    heard, on_marker = listener(game)
    blend = game.objects["Rig"].play_blend({"Idle": 0, "Walk": 1}, on_marker=on_marker)
    for value in (0, 1, 0, 0, 0, 1):
        blend.value = value
        game.step(4)
    assert heard == ["6 right", "8 end", "8 start", "22 right", "24 end", "24 start"]
