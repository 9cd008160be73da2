"""Working buttons and sliders, and what is left of the input for the game."""

import math

import bpy
import pytest

import build
import playgraph
from playgraph.runtime.apps.testing.relevance import Relevance
from playgraph.runtime.apps.testing.state import state_text
from playgraph.runtime.blend import settings
from playgraph.runtime.game import main_scene_of, session_of


def point(game, name, share=0.5):
    left, top, width, height = game.ui[name].rect
    game.input.move_mouse(left + width * share, top + height / 2)


def tap(game, *keys):
    """Press and release each within a tick. Returns those that reached the game."""
    seen = []
    for key in keys:
        game.input.press(key)
        game.input.release(key)
        game.step()
        seen += [key] * game.input.pressed(key)
    return seen


def add_menu(game, log, name="Menu", buttons="ABC", **options):
    menu = game.ui.column(name, **{"anchor": "center"} | options)
    for each in buttons:
        game.ui.button(each, parent=menu, on_click=lambda each=each: log.append(each))
    return menu


def test_a_click_is_a_press_and_a_release_inside_and_does_not_shoot(game):
    add_menu(game, log := [], color=(0, 0, 0))
    game.ui.label("Over", "Labels take nothing", anchor="center", size=(math.inf, math.inf))
    point(game, "A")
    assert (tap(game, "LEFTMOUSE", "RIGHTMOUSE"), log) == (["RIGHTMOUSE"], ["A"])
    for released_on, clicks in ("B", ["A"]), ("A", ["A", "A"]):
        point(game, "A")
        game.input.press("LEFTMOUSE")
        game.step(2)
        assert (game.input.held("LEFTMOUSE"), log) == (False, ["A"])
        point(game, released_on)
        game.input.release("LEFTMOUSE")
        game.step()
        assert (game.input.released("LEFTMOUSE"), log) == (False, clicks)
    game.ui["A"].enabled = False
    assert tap(game, "LEFTMOUSE") == []
    point(game, "Menu", 0.01)
    assert tap(game, "LEFTMOUSE") == []
    game.input.move_mouse(5, 5)
    game.input.press("LEFTMOUSE")
    game.step()
    point(game, "B")
    game.input.release("LEFTMOUSE")
    game.step()
    assert game.input.released("LEFTMOUSE")
    game.ui["Menu"].visible = False
    assert (tap(game, "LEFTMOUSE"), log) == (["LEFTMOUSE"], ["A", "A"])


def test_a_failing_click_is_raised_after_a_whole_tick(game):
    game.ui.button("Bad", anchor="center", on_click=lambda: 1 / 0)
    game.input.press("RET")
    with pytest.raises(ZeroDivisionError):
        game.step()
    assert main_scene_of(game).clock.tick == 1


def test_a_dispose_may_make_a_widget_as_the_game_closes(scene):
    class Farewell(playgraph.Component):
        def dispose(self):
            self.made = self.game.ui.label("Game Over")

    build.add("Hero")
    with playgraph.Game(scene) as game:
        farewell = game.objects["Hero"].add_component(Farewell)
        game.step()
    assert not farewell.made.alive


def test_a_slider(game):
    log = []
    slider = game.ui.slider("Volume", 5, maximum=10, anchor="center", on_change=log.append)
    point(game, "Volume", (16 + 52) / 240)
    game.input.press("LEFTMOUSE")
    game.step(2)
    game.input.move_mouse(5000, 0)
    game.step()
    game.input.release("LEFTMOUSE")
    assert tap(game, "RIGHT_ARROW", "PAD_LEFT") == []
    slider.step = 4
    tap(game, "LEFT_STICK_LEFT")
    game.input.press("RIGHT_ARROW")
    game.step(29)
    assert log == [2.5, 10, 9.5, 4, 8]
    game.step(5)
    slider.maximum = 3
    assert (log[5:], slider.value) == ([10], 3)


@pytest.mark.parametrize(
    ("down", "up", "accept"),
    [
        ("DOWN_ARROW", "UP_ARROW", "RET"),
        ("TAB", "UP_ARROW", "SPACE"),
        ("PAD_DOWN", "PAD_UP", "PAD_A"),
        ("LEFT_STICK_DOWN", "LEFT_STICK_UP", "PAD_A"),
    ],
)
def test_a_menu_is_worked_at_once_and_while_paused(game, down, up, accept):
    add_menu(game, log := [], buttons="ABCD")
    game.ui["B"].enabled, game.scene.paused = False, True
    assert tap(game, accept, down, accept, down, down, accept, up, accept, "W") == ["W"]
    assert log == ["A", "C", "A", "D"]
    assert {down, up, accept, "LEFTMOUSE"} <= session_of(game).tick_input.polled


def test_a_hud_leaves_the_keys_to_the_game(game):
    ui, keys, log = game.ui, ["SPACE", "UP_ARROW", "TAB", "RET", "PAD_A", "LEFT_STICK_UP"], []
    menu = add_menu(game, log, visible=False)
    add_menu(game, log, "Corner", "XY", anchor="bottom_left")
    ui.button("Mouse only", anchor="center", offset=(0, 300), menu=False)
    pause = ui.button("Pause", anchor="top_right", on_click=lambda: setattr(menu, "visible", True))
    assert (tap(game, *keys), ui.focus) == (keys, None)
    assert session_of(game).tick_input.polled == {"LEFTMOUSE"}
    game.input.press("SPACE")
    point(game, "Pause")
    tap(game, "LEFTMOUSE")
    game.step()
    assert (ui.focus.name, log) == ("A", [])  # A key that was down already clicks nothing.
    game.input.release("SPACE")
    ui.focus = "B"
    tap(game, "RIGHT_ARROW")
    assert ui.focus is pause
    menu.visible = False
    assert (tap(game, *keys), ui.focus) == (keys, None)
    ui.focus = "X"
    assert (tap(game, "RET"), log) == ([], ["X"])
    ui.focus, game.scene.paused = None, True
    assert ui.focus.name == "X"
    game.scene.paused = False
    assert ui.focus is None


def test_a_menu_over_another_blocks_it_and_frees_the_mouse(game):
    ui, tick, log = game.ui, session_of(game).tick_input, []
    game.input.captures_mouse = True
    first = add_menu(game, log, anchor="left")
    game.step()
    assert (tick.captured_at, tick.needs_cursor, game.input.captures_mouse) == (None, True, True)
    second = add_menu(game, log, "Sure?", "YN", color="#00000080", size=(math.inf, math.inf))
    point(game, "A")
    tap(game, "LEFTMOUSE", "LEFT_ARROW", "TAB", "TAB", "RET")
    game.input.press("LEFT_SHIFT")
    tap(game, "TAB", "RET")
    ui["N"].on_click = second.remove
    tap(game, "RET", "RET")
    assert log == ["Y", "N", "A"]
    first.menu = False
    game.step()
    assert (tap(game, "LEFTMOUSE"), tick.needs_cursor) == (["LEFTMOUSE"], False)
    assert tick.captured_at


SCRIPT = """
import playgraph

class Menu(playgraph.Component):
    def start(self, args):
        self.game.ui.button("Go", anchor="center", on_click=self.go)
        self.game.ui.button("Again", anchor="bottom", on_click=self.object.scene.restart)
        self.game.ui.button("Broken", anchor="top", on_click=lambda: 1 / 0)

    def go(self):
        import random

        self.object["roll"] = random.random()
        self.game.ui.label("Rolled")

    def dispose(self):
        self.game.ui["Go"].text = "Gone"
"""


def test_a_scripts_widgets_end_with_its_scene_and_its_clicks_replay(project):
    project.text("menu.py", SCRIPT)
    settings.ensure_registered()
    settings.store_component(build.add("Host"), "menu.Menu")
    scene, tape = bpy.context.scene, project.folder / "menu.replay"
    with playgraph.Game(scene, kernels="numpy", scripts="run", record=tape) as game:
        game.step()
        game.input.size = 500, 300
        mine, first = game.ui.label("Mine"), game.ui["Go"]
        for name in "Go", "Again":
            point(game, name)
            tap(game, "LEFTMOUSE")
        assert ([*game.ui], first.text) == ([mine], "Gone")
        game.step()
        tap(game, "PAD_A")
        roll = game.objects["Host"]["roll"]
    with playgraph.Game(scene, scripts="run", replay=tape) as game:
        game.step(99)
        assert (game.objects["Host"]["roll"], "Rolled" in game.ui) == (roll, True)
    with playgraph.Game(scene, kernels="numpy", scripts="run") as game:
        game.step()
        point(game, "Broken")
        with pytest.raises(playgraph.ScriptError, match=r"Broken.*menu\.py"):
            tap(game, "LEFTMOUSE")


def test_a_failed_test_lists_the_visible_widgets(game):
    add_menu(game, [], buttons="AB", size=(100, 200))
    game.ui.bar("Health", 0.5)
    game.ui["B"].visible = False
    assert (
        "Visible widgets:\n"
        '  column "Menu" at (590, 260, 100, 200)\n'
        "  button \"A\" at (590, 336, 100, 47), focused: 'A'\n"
        '  bar "Health" at (20, 20, 240, 20): 0.5\n'
    ) in state_text(game, Relevance(main_scene_of(game)))
