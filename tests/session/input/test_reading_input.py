"""`game.input` as a game reads it, and the actions that a file stores."""

import json

import bpy
import pytest

import playgraph
from playgraph.runtime.blend import settings
from playgraph.runtime.game import session_of
from playgraph.runtime.session import level_changes


@pytest.fixture
def stored(scene):
    settings.ensure_registered()
    scene.playgraph.bind("jump", "SPACE", "PAD_A")
    scene.playgraph.bind("walk", "LEFT_STICK_Y", negative="S", positive=["W"])
    return scene


@pytest.fixture
def game(stored):
    with playgraph.Game(stored, kernels="numpy") as game:
        yield game


def after(game, name, *events, pad=None):
    """Whether it is held, pressed and released after "+KEY" and "-KEY" arrive in one tick."""
    for event in events:
        (game.input.press if event[0] == "+" else game.input.release)(event[1:])
    game.step()
    reads = game.input.held, game.input.pressed, game.input.released
    return "".join(read.__name__[0] for read in reads if read(name, pad))


@pytest.mark.parametrize(
    "name", ["W", "LEFTMOUSE", "PAD_B", "LEFT_STICK_UP", "PAD_LEFT_TRIGGER", "jump"]
)
def test_a_hold_a_tap_and_a_gap(game, name):
    down, up = f"+{name}", f"-{name}"
    steps = (), (down,), (down,), (up, down), (up,), (), (down, up), ()
    wanted = ["", "hp", "h", "hpr", "r", "", "hpr", ""]
    assert [after(game, name, *events) for events in steps] == wanted


def test_an_action_goes_down_with_its_first_event_and_up_with_its_last(game):
    events = "+SPACE", "+PAD_A", "-SPACE", "-PAD_A"
    assert [after(game, "jump", each) for each in events] == ["hp", "h", "h", "r"]


def test_two_players(game):
    given = game.input
    given.press("jump", pad=1)
    given.set_joystick(0, (0, -1, 0, 0, 0, 0))
    assert after(game, "jump", "+SPACE", pad=0) == ""
    assert given.pressed("jump", 1) and given.pressed("PAD_A")
    assert (given.axis("walk", 0), given.axis("walk", 1)) == (1, 0)
    assert given.pads == {0: "Joystick 0", 1: "Joystick 1"}
    given.unplug(1)
    assert after(game, "PAD_A") == "r"
    assert list(given.pads) == [0]


def test_axes(game):
    given = game.input

    def read(*axes):
        given.set_joystick(0, (*axes, *[0] * 6)[:6])
        game.step()
        return pytest.approx([given.axis("LEFT_STICK_X"), given.axis("walk")])

    assert read(0.14, -0.14) == [0, 0]
    assert read(0.36, -0.48) == [0.3, 0.4]  # 0.6 along, and so halfway from the dead zone.
    assert read(0.1, 0.99**0.5) == [0.1, -(0.99**0.5)]  # It does not snap to an axis.
    assert read(-1, 1) == [-(0.5**0.5)] * 2
    for push, is_held in (0.45, False), (0.5, True), (0.45, True), (0.3, False):
        read(0, -push)
        assert given.held("walk") == is_held
    read(0, 0, 0, 0, 0.6)
    assert given.axis("PAD_LEFT_TRIGGER") == pytest.approx(0.5)
    given.dead_zone = 0
    assert read(0.1) == [0.1, 0]
    assert [after(game, "W", key) and given.axis("walk") for key in ("+W", "+S", "-W")] == [
        1,
        0,
        -1,
    ]


def test_the_mouse_and_the_wheel(game):
    given = game.input
    given.bind("look", negative="MOUSE_LEFT", positive="MOUSE_RIGHT")
    given.bind("zoom", "WHEELUPMOUSE", negative="WHEELDOWNMOUSE")
    x, y = given.mouse_position
    given.captures_mouse = True
    given.move_mouse(x - 5000, y + 2)
    given.press("WHEELDOWNMOUSE")
    given.type_text("é")
    game.step()
    assert (given.mouse_motion, given.text, given.presses) == ((-5000, 2), "é", ("WHEELDOWNMOUSE",))
    assert (given.axis("look"), given.axis("zoom")) == (-300, -1)
    given.captures_mouse = False
    game.step()
    assert (given.mouse_position, given.mouse_motion, given.axis("zoom")) == ((x, y), (0, 0), 0)


def test_a_taken_press_is_hidden_until_it_ends(game):
    tick = session_of(game).tick_input
    after(game, "W", "+PAD_A", "+LEFT_STICK_UP", "+E")
    tick.take("PAD_A")
    tick.take("LEFT_STICK_UP")
    assert game.input.presses == ("E",) and {"PAD_A", "LEFT_STICK_UP"} <= tick.taken
    assert not game.input.held("jump", 0) and game.input.axis("walk") == 0
    assert tick.joysticks[0].buttons == ()
    assert [after(game, "jump", *each) for each in ((), ("-PAD_A",), ("+PAD_A",))] == ["", "", "hp"]


def test_rebinding_lasts_and_is_plain_data(stored, game):
    given, before = game.input, game.input.bindings
    assert before["walk"] == {
        "negative": ["S", "LEFT_STICK_DOWN"],
        "positive": ["W", "LEFT_STICK_UP"],
    }
    after(game, "J", "+J", "+PAD_X")
    given.bind("jump", given.presses)
    given.bind("fire", "F")
    saved = json.loads(json.dumps(given.bindings))
    level_changes.restart_game(session_of(game))
    assert after(game, "jump", "-J", "-PAD_X") == "r" and after(game, "jump", "+SPACE") == ""
    assert {"J", "F", "W"} <= session_of(game).tick_input.claimed
    given.reset_bindings()
    assert given.bindings == before | {"fire": ["F"]}
    given.bindings = saved
    assert given.bindings["jump"] == ["J", "PAD_X"]
    assert stored.playgraph.actions["jump"].positive == "SPACE PAD_A"


def test_all_scenes_and_another_file_give_actions(stored, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"), copy=True)
    stored.playgraph.actions.clear()
    stored.playgraph.bind("jump", "J")
    level = bpy.data.scenes.new("A Level").playgraph
    level.bind("jump", "K")
    level.bind("duck", "C")
    with playgraph.Game(stored, kernels="numpy") as game:
        assert game.input.bindings == {"jump": ["J"], "duck": ["C"]}
        level_changes.start_file(session_of(game), tmp_path / "other.blend")
        game.step()
        assert game.input.bindings["jump"] == ["SPACE", "PAD_A"]
        assert set(game.input.bindings) == {"jump", "duck", "walk"}


def test_a_file_without_actions_gains_none(scene):
    with playgraph.Game(scene, kernels="numpy") as game:
        game.input.bind("jump", "SPACE")
    assert not scene.is_property_set("playgraph", ghost=False)


def test_a_wrong_action_in_the_file_is_reported(stored):
    for name, events in ("jump", "J"), ("W", "W"), ("", ""), ("fire", "SPAEC"):
        action = stored.playgraph.actions.add()
        action.name, action.positive = name, events
    with playgraph.Game(stored, kernels="numpy") as game:
        assert list(game.input.bindings) == ["jump", "walk"]
        for line, word in zip(game.report, ('"jump"', '"W"', "''", "SPAEC"), strict=True):
            assert word in line.problem


def test_bad_input_is_one_line_and_changes_nothing(game):
    given, before = game.input, game.input.bindings
    refused = {
        r"'jmup' is not an input action \(jump, walk\).*mean \"jump\"": lambda: given.held("jmup"),
        "'w' is not.*mean \"W\"": lambda: given.axis("w"),
        r"\['W'\] is not": lambda: given.pressed(["W"]),
        "A pad is from 0 to 7, not 8": lambda: given.held("jump", 8),
        '"W" has no control of a pad': lambda: given.press("W", pad=0),
        '"jump": \'SPAEC\'.*mean "SPACE"': lambda: given.bind("jump", "J", "SPAEC"),
        'cannot be named "SPACE"': lambda: given.bind("SPACE", "J"),
        '"walk": 3 is not': lambda: setattr(given, "bindings", {"jump": ["J"], "walk": 3}),
        "'up' is neither": lambda: setattr(given, "bindings", {"walk": {"up": ["W"]}}),
        "must be a dictionary": lambda: setattr(given, "bindings", None),
        "dead_zone": lambda: setattr(given, "dead_zone", 1),
        "strength": lambda: given.rumble((0, 2)),
        "seconds": lambda: given.rumble(1, float("nan")),
    }
    for message, call in refused.items():
        with pytest.raises(playgraph.PlaygraphError, match=message) as raised:
            call()
        assert "\n" not in str(raised.value)
    assert given.bindings == before
