import pytest
from mathutils import Vector

import playgraph
from playgraph.runtime.blend import settings


def states(bge, code):
    event = bge.logic.keyboard.inputs[code]
    flags = "".join(
        name[0] if getattr(event, name) else "-"
        for name in ("active", "inactive", "activated", "released")
    )
    return flags, bge.logic.keyboard.events[code]


def test_a_held_key_in_both_styles(play):
    game, bge = play()
    logic, key, seen = bge.logic, bge.events.WKEY, []
    for action in (None, game.input.press, game.input.press, game.input.release, None):
        if action:
            action("W")
        game.step()
        seen.append((*states(bge, key), key in logic.keyboard.activeInputs))
    assert seen == [
        ("-i--", logic.KX_INPUT_NONE, False),
        ("aia-", logic.KX_INPUT_JUST_ACTIVATED, True),
        ("a---", logic.KX_INPUT_ACTIVE, True),
        ("ai-r", logic.KX_INPUT_JUST_RELEASED, True),
        ("-i--", logic.KX_INPUT_NONE, False),
    ]


def test_a_press_and_release_within_one_tick_is_seen(play):
    game, bge = play()
    logic, key = bge.logic, bge.events.SPACEKEY
    game.input.press("SPACE")
    game.input.release("SPACE")
    game.step()
    assert states(bge, key) == ("aiar", logic.KX_INPUT_JUST_ACTIVATED)
    assert logic.keyboard.inputs[key].queue == [1, 3]
    assert logic.keyboard.inputs[key].values == [0, 1, 0]
    assert logic.keyboard.active_events == {key: logic.KX_INPUT_JUST_ACTIVATED}
    game.step()
    assert states(bge, key) == ("-i--", logic.KX_INPUT_JUST_RELEASED)
    game.step()
    assert not logic.keyboard.active_events


def test_every_key_of_the_old_engine_can_be_pressed_by_its_blender_name(play):
    from playgraph.runtime.logic.bge.keys import EVENTS

    game, bge = play()
    for code, name in EVENTS.items():
        if name not in ("CAPS_LOCK", "MOUSEX", "MOUSEY"):  # Blender has no such events.
            game.input.press(name)
            game.input.release(name)
            game.step()
            assert [*bge.logic.keyboard.activeInputs, *bge.logic.mouse.activeInputs] == [code]
    events = bge.events
    numbers = events.ENTERKEY, events.AKEY, events.ESCKEY, events.F1KEY, events.LEFTMOUSE
    assert numbers == (7, 23, 56, 88, 116)
    assert events.EventToString(events.LEFTARROWKEY) == "LEFTARROWKEY"
    assert [events.EventToCharacter(events.TWOKEY, shift) for shift in (0, 1)] == ["2", "@"]
    assert events.EventToCharacter(events.F1KEY, False) == ""


def test_the_mouse_is_recentred_only_from_the_next_tick(play):
    game, bge = play()
    mouse = bge.logic.mouse
    assert mouse.position == (0.5, 0.5)
    game.input.move_mouse(480, 810)
    game.input.press("WHEELUPMOUSE")
    game.step()
    bge.render.setMousePosition(bge.render.getWindowWidth() // 2, bge.render.getWindowHeight() // 2)
    assert mouse.position == (0.25, 0.75)
    assert mouse.inputs[bge.events.MOUSEX].values == [960, 480]
    assert mouse.inputs[bge.events.WHEELUPMOUSE].activated
    game.step(2)
    assert mouse.position == (0.5, 0.5)
    assert not mouse.activeInputs


def test_text_and_joysticks(play):
    game, bge = play()
    assert bge.logic.joysticks == [None] * 8
    game.input.type_text("é")
    game.input.set_joystick(1, (0.5, -2, 0, 0, 0, 0), {3})
    game.step()
    pad = bge.logic.joysticks[1]
    assert (bge.logic.keyboard.text, pad.axisValues[:2], pad.activeButtons) == ("é", [0.5, -1], [3])
    game.step()
    assert bge.logic.keyboard.text == ""


@pytest.mark.parametrize("key", ["w", "WKEY", 45, None])
def test_an_unknown_key_is_refused(play, key):
    with pytest.raises(playgraph.InvalidValueError, match="Blender event"):
        play()[0].input.press(key)


def test_a_resting_mouse_reads_as_its_own_pixel_at_any_window_size(play):
    game, bge = play()
    for size in range(640, 2600, 7):
        game.input.size = size, size + 1
        pixel = [size // 2, size // 3]
        bge.render.setMousePosition(*pixel)
        game.step()
        for x, y in (bge.logic.mouse.position, Vector(bge.logic.mouse.position)):
            assert [int(x * size), int(y * (size + 1))] == pixel


def test_the_scenes_exit_key_is_the_first_and_comes_back_with_a_restart(scene, play):
    settings.ensure_registered()
    scene.playgraph.exit_key = "Q"
    game, bge = play()
    assert bge.logic.getExitKey() == bge.events.QKEY
    bge.logic.setExitKey(bge.events.F12KEY)
    bge.logic.restartGame()
    game.step()
    assert bge.logic.getExitKey() == bge.events.QKEY


def test_a_keys_name_does_not_take_the_exit_key_away(play):
    _, bge = play()
    with pytest.raises(ValueError, match="setExitKey takes a key"):
        bge.logic.setExitKey("Q")
    assert bge.logic.getExitKey() == bge.events.ESCKEY


@pytest.mark.parametrize("size", [(0, 480), (640,), "big", (640, float("nan"))])
def test_a_window_must_have_a_size(play, size):
    game, _ = play()
    with pytest.raises(playgraph.InvalidValueError, match='"Window": '):
        game.input.size = size
    assert game.input.size == (1920, 1080)
