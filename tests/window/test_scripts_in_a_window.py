"""Components in a real window: consent, errors, input, scenes and what scripts draw."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import scripted_game
from driving import (
    NAMES,
    PLAY,
    click,
    file_state,
    open_sidebar,
    panel_pixel,
    play,
    screenshot,
    settle,
    stop,
)
from real_blender import HEIGHT, WIDTH

MIDDLE = 500, 360
# Of the dialog that opens there.
ANSWERS = {"run": (575, 513), "skip": (730, 513), "cancel": (885, 513)}
MIDDLE_OF_PLAY = """
left, top, width, height = game().ui["Play"].rect
x, y = playing().view.rect.to_window(left + width / 2, top + height / 2)
result = x, window().height - y
"""


@pytest.fixture(scope="module")
def shared_blender(window, tmp_path_factory):
    with window() as blender:
        blender.file = str(tmp_path_factory.mktemp("scripted") / "game.blend")
        blender.evaluate(NAMES + scripted_game.BUILD)
        blender.evaluate(f"bpy.ops.wm.save_as_mainfile(filepath={blender.file!r})")
        yield blender


@pytest.fixture
def blender(shared_blender):
    """With the file just opened, and its scripts allowed."""
    blender, start = shared_blender, len(shared_blender.output)
    reopen(blender, blender.file)
    blender.evaluate("consent.give('run')")
    yield blender
    print(output := blender.output[start:])
    assert output.count("Traceback") == output.count("Playgraph: ")
    assert output.count("Traceback") == blender.evaluate("result = len(last_play.errors)")


def reopen(blender, file):
    blender.evaluate(f"bpy.ops.wm.open_mainfile(filepath={str(file)!r})")
    blender.evaluate(scripted_game.NAMES)
    point_at(blender, *MIDDLE)


def point_at(blender, x, y):
    for offset in (3, 0):
        blender.move(x + offset, y)
        settle(blender)


def in_tick(blender, source):
    blender.evaluate(f"in_tick({source!r})")
    blender.wait_until("not shared['once']")


def ticked(blender):
    """Until the game has seen all that was sent."""
    settle(blender)
    blender.wait_until(f"game().tick > {blender.evaluate('result = game().tick')} + 1")


def test_consent(blender, tmp_path):
    def answer(name):
        point_at(blender, *MIDDLE)
        blender.key("p")
        settle(blender)
        assert not blender.evaluate("result = bool(playing())")
        screenshot(blender, "consent")
        click(blender, *ANSWERS[name])

    def has_run():
        blender.wait_until("playing() and game().tick > 5")
        stop(blender)
        return blender.evaluate("result = bool(shared.pop('bge', None))")

    blender.evaluate("bpy.ops.playgraph.forget_consent()")
    before = file_state(blender)
    blender.evaluate(PLAY)
    assert not has_run()
    assert "components do not run" in blender.output
    answer("cancel")
    for key in ("p", "Return"):
        blender.key(key)
        settle(blender)
    assert blender.evaluate("result = [bool(playing()), consent.answer]") == [False, None]
    answer("skip")
    assert not has_run()
    blender.evaluate("bpy.ops.playgraph.forget_consent()")
    answer("run")
    assert has_run()
    assert file_state(blender) == before

    mine, theirs = tmp_path / "mine.blend", tmp_path / "theirs.blend"
    blender.evaluate(f"bpy.ops.wm.save_as_mainfile(filepath={str(mine)!r})")
    blender.evaluate("bpy.ops.wm.save_mainfile()")
    theirs.write_bytes(mine.read_bytes())
    reopen(blender, theirs)
    assert blender.evaluate("result = consent.scripts()") is None
    reopen(blender, mine)
    blender.key("p")
    assert has_run()
    mine.write_bytes(theirs.read_bytes())
    reopen(blender, mine)
    assert blender.evaluate("result = consent.scripts()") is None


def test_errors_and_the_way_to_their_line(blender):
    open_sidebar(blender)
    play(blender)
    blender.evaluate("shared['fails'], shared['last'] = True, lambda: [][0]")
    blender.wait_until("playing()._overlay.errors")
    ticked(blender)
    assert blender.evaluate("result = playing()._overlay.errors") == [
        ['"Grey", game.Faulty, game.py, line 21', "ZeroDivisionError: division by zero"]
    ]
    screenshot(blender, "error")
    click(blender, *panel_pixel(blender, 120, 330))
    blender.wait_until("not playing()")
    assert blender.evaluate("result = bpy.data.texts['game.py'].current_line_index") == 20
    assert blender.evaluate("result = [each.location.line for each in last_play.errors]") == [
        21,
        13,
    ]
    blender.evaluate("""
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
            bpy.ops.wm.window_close()
    """)


def test_keys_and_buttons(blender):
    open_sidebar(blender)
    before = file_state(blender)
    blender.xdotool("keydown", "p")
    blender.wait_until("playing() and game().tick > 5")
    blender.evaluate("""
        seen, typed, tick_input = [], [], playing().session.tick_input
        each_tick('''
        seen.extend(key for key, changes in tick_input.changes.items() for each in changes if each)
        typed.append(bge.logic.keyboard.text)
        for key in bge.events.NKEY, bge.events.F5KEY: bge.logic.keyboard.inputs[key]
        for key in bge.events.LEFTMOUSE, bge.events.WHEELUPMOUSE: bge.logic.mouse.events[key]
        ''')
        def untouched():
            zoom = region().data.view_camera_zoom
            return region("UI").width, zoom, id(game()), playing().view.selected
    """)
    ticked(blender)
    assert not blender.evaluate("result = list(tick_input.held) or ''.join(typed)")
    blender.xdotool("keyup", "p")
    untouched = blender.evaluate("result = untouched()")
    point_at(blender, *blender.evaluate("result = pixel_of((-2, 0, 0))"))
    blender.xdotool(
        "key", "n", "F5", "shift+a", "click", "--repeat", 2, "--delay", 30, 1, "click", 4
    )
    ticked(blender)
    assert sorted(blender.evaluate("result = seen")) == [
        "A", "F5", "LEFTMOUSE", "LEFTMOUSE", "LEFT_SHIFT", "N", "WHEELUPMOUSE"
    ]  # fmt: skip
    assert blender.evaluate("result = ''.join(typed), untouched()") == ["nA", untouched]
    assert "F5" not in (status := blender.evaluate("result = playing().status.help"))
    assert "F6" in status

    blender.evaluate("seen.clear()")
    blender.xdotool("keydown", "w", "mousedown", 3)
    blender.wait_until("tick_input.held == {'W', 'RIGHTMOUSE'}")
    point_at(blender, *panel_pixel(blender, 148, 50))
    blender.xdotool("mouseup", 3)
    blender.wait_until("tick_input.held == {'W'}")
    blender.xdotool("click", 1)
    blender.wait_until("playing().loop.accumulator.is_paused")
    blender.xdotool("keyup", "w", "key", "x", "keydown", "y", "keydown", "F6")
    blender.wait_until("tick_input.held == {'Y'}")
    blender.xdotool("keyup", "y", "keyup", "F6")
    assert sorted(blender.evaluate("result = seen")) == ["RIGHTMOUSE", "W", "Y"]

    in_tick(blender, "bge.logic.setExitKey(bge.events.QKEY)")
    blender.key("Escape")
    blender.wait_until("'ESC' in seen and playing().status.help.startswith('Q or Shift+Esc')")
    for key in ("q", "shift+Escape"):
        blender.key(key)
        blender.wait_until("not playing()")
        assert file_state(blender) == before
        blender.evaluate("shared['each'] = lambda: None")
        point_at(blender, *MIDDLE)
        play(blender)
        in_tick(blender, "bge.logic.setExitKey(0)")


def test_the_pointer(blender):
    open_sidebar(blender)
    play(blender)
    blender.evaluate("""
        under = [None]
        each_tick('''under[0] = str(scene.active_camera.getScreenRay(*bge.logic.mouse.position))''')
    """)
    frame, visible = blender.evaluate(
        "result = playing().view.rect.box, playing().view.rect.visible"
    )
    assert frame[::2] == pytest.approx(visible[::2], abs=0.1)
    assert visible[2] == blender.evaluate("result = region('UI').x - region().x")
    blender.evaluate(
        "view = region().data; view.view_camera_zoom = 35; view.view_camera_offset = 0.1, 0.05"
    )
    settle(blender)
    x, y = blender.evaluate("result = pixel_of((2.75, -0.75, 1.75))")  # A corner of its outline.
    for right, down, name in ((-2, 2, "Grey"), (2, 2, "None"), (-2, -2, "None")):
        blender.move(x + right, y + down)
        ticked(blender)
        assert blender.evaluate("result = under[0]") == name

    in_tick(blender, "bge.logic.mouse.visible = False; bge.logic.mouse.position = 0.5, 0.5")
    blender.wait_until("not (live().capture_mouse or playing().input.needs_warp)")
    blender.xdotool("mousemove_relative", 20, 0)
    blender.wait_until("abs(game().input._pending.mouse[0] - game().input.size[0] / 2 - 20) < 1.5")
    assert blender.evaluate("result = playing().mouse.is_hidden")

    blender.evaluate("""
        turned = [0]
        each_tick('''
        width, height = bge.render.getWindowWidth(), bge.render.getWindowHeight()
        turned[0] += (bge.logic.mouse.position[0] - 0.5) * width
        bge.render.setMousePosition(width // 2, height // 2)
        ''')
    """)
    blender.wait_until("playing().mouse.is_captured")
    ticked(blender)
    blender.evaluate("turned[0] = 0")
    for _ in range(7):  # Farther than the screen is wide.
        blender.xdotool("mousemove_relative", 200, 0)
        settle(blender)
    ticked(blender)
    assert blender.evaluate("result = turned[0]") == pytest.approx(1400)
    blender.key("F8")
    blender.wait_until("not (playing().mouse.is_captured or playing().mouse.is_hidden)")
    point_at(blender, *MIDDLE)
    ticked(blender)
    assert blender.evaluate("result = turned[0], live().capture_mouse") == [
        pytest.approx(1400),
        False,
    ]
    blender.xdotool("click", 1)
    blender.wait_until("playing().mouse.is_captured")
    stop(blender)


def test_scripts_change_scenes_and_settings_and_end_the_game(blender, tmp_path):
    blender.evaluate("area().spaces[0].use_local_camera = True")
    before = file_state(blender)
    play(blender)
    in_tick(blender, "scene.active_camera = scene.objects['Side']")
    blender.wait_until("abs(eye().y + 6) < 1e-3")
    in_tick(blender, """
bge.logic.setTimeScale(0.3); bge.render.showProfile(True); bge.render.setFullScreen(True)
scene.objects["Red"]["score"] = 7; scene.objects["Red"].addDebugProperty("score")
""")  # fmt: skip
    blender.wait_until("abs(live().time_scale - 0.3) < 1e-6 and playing().session.frame_rate")
    blender.wait_until("dict(playing()._overlay.tables[1])['Red: score'] == '7'")
    blender.wait_until("any('setFullScreen' in line.object for line in last_play.report)")
    blender.key("Prior")
    blender.wait_until("abs(shared['bge'].logic.getTimeScale() - 0.6) < 1e-6")

    for source, shown in (
        ("scene.replace('Second')", ["Green"]),
        ("scene.restart()", ["Green"]),
        ("bge.logic.addScene('Hud'); scene.end()", ["Blue"]),
    ):
        in_tick(blender, source)
        blender.wait_until(f"blocks() == {shown}")
    blender.key("F5")
    blender.wait_until("blocks() == ['Grey', 'Red'] and game().tick > 5")

    saved = str(tmp_path / "saved.blend")
    save = f"bpy.ops.wm.save_as_mainfile(filepath={saved!r}, copy=True)"
    for ending in (
        "bge.logic.endGame()",
        "scene.end(); bge.logic.getSceneList()[1].end()",
        f"shared['last'] = lambda: {save}; bge.logic.endGame()",
        save,
        f"bpy.ops.wm.open_mainfile(filepath={saved!r})",
        f"bpy.ops.wm.open_mainfile(filepath={saved!r}, load_ui=False)",
    ):
        in_tick(blender, "scene.replace('Second'); bge.logic.addScene('Hud')")
        blender.wait_until("game().scene_name == 'Second' and shared['scene'].name == 'Second'")
        in_tick(blender, ending)
        blender.wait_until("not (playing() or window().modal_operators)")
        after = file_state(blender)
        for key in before.keys() - ({"undo"} if "open" in ending else set()):
            assert after[key] == before[key], ending
        blender.evaluate(scripted_game.NAMES)
        point_at(blender, *MIDDLE)
        play(blender)
    stop(blender)


def pixels(blender, file):
    for _ in range(2):
        settle(blender)
    blender.screenshot(file)
    raw = subprocess.run(["convert", file, "-depth", "8", "rgb:-"], capture_output=True, check=True)
    return np.frombuffer(raw.stdout, np.uint8).reshape(HEIGHT, WIDTH, 3).astype(int)


def test_what_scripts_draw(blender, tmp_path):
    def look(name, *places):
        """The colour at each place of the picture, by its strong channels."""
        picture = pixels(blender, tmp_path / "shown.png")
        screenshot(blender, name)
        at = blender.evaluate(f"""
            width, height = game().input.size
            result = [playing().view.rect.to_window(x * width, y * height) for x, y in {places}]
        """)
        found = [picture[HEIGHT - 1 - y, x] for x, y in at]
        return ["".join(np.array([*"RGB"])[each > each.min() + 50]) for each in found], picture

    both, red, blue, middle = (0.31, 0.39), (0.22, 0.55), (0.39, 0.25), (0.5, 0.55)
    play(blender)
    colours, plain = look("game", both, red, blue)
    assert colours == ["R", "R", ""]
    in_tick(blender, "bge.logic.addScene('Hud', 0)")
    colours, behind = look("background", both, red, blue)
    assert colours == ["R", "R", "B"]
    is_main = plain[..., 0] > plain[..., 2] + 50
    assert np.median(np.abs(behind - plain)[is_main].max(axis=1)) <= 2
    in_tick(blender, "bge.logic.getSceneList()[0].end(); bge.logic.addScene('Hud')")
    blender.evaluate("""
        import gpu
        from gpu_extras.presets import draw_circle_2d
        def paint():
            for radius in range(1, 40):
                draw_circle_2d((30, 30), (1, 0, 1, 1), radius / 2, segments=24)
        in_tick("scene.post_draw.append(paint)")
        each_tick('''
        for z in range(-27, -20): bge.render.drawLine((0, 0, z / 100), (1, 0, z / 100), (1, 1, 0))
        ''')
    """)
    ticked(blender)
    corner = blender.evaluate("w, h = game().input.size; result = 35 / w, 1 - 35 / h")
    colours, _ = look("overlay", both, red, blue, (0.55, 0.55), corner)
    assert colours == ["B", "R", "B", "RG", "RB"]

    in_tick(blender, """
width, height = bge.render.getWindowWidth(), bge.render.getWindowHeight()
for left, camera in (0, scene.active_camera), (width // 2, scene.objects["Side"]):
    camera.setViewport(left, 0, left + width // 2, height)
    camera.useViewport = True
""")  # fmt: skip
    colours, _ = look("split", red, (0.12, 0.5), (0.75, 0.5), blue, middle)
    assert colours == ["", "R", "R", "B", ""]

    blender.evaluate("""
        each_tick("scene.objects['Red'].worldPosition.z += 0.01")
        in_tick("scene.suspend()")
    """)
    blender.wait_until("shared['scene'].suspended")
    ticked(blender)
    assert len({blender.evaluate("result = drawn()['Red'].z") for _ in range(8)}) == 1
    stop(blender)


def test_the_demo_game(blender):
    blender.evaluate("with in_3d_view(): bpy.ops.playgraph.add_demo(demo='game')")
    play(blender)
    screenshot(blender, "demo menu")
    click(blender, *blender.evaluate(MIDDLE_OF_PLAY))
    blender.wait_until("not game().scene.paused")
    blender.xdotool("keydown", "d")
    blender.wait_until("game().objects['Player'].location.x > 1")
    blender.xdotool("keyup", "d", "keydown", "space")
    blender.wait_until("'Shot' in game().objects")
    screenshot(blender, "demo game")
    blender.xdotool("keyup", "space", "key", "r")
    blender.wait_until("game().objects['Player'].location.x == 0")

    blender.evaluate((Path(__file__).parent.parent / "virtual_pad.py").read_text("utf-8"))
    blender.evaluate("pad = VirtualPad(); pad.move(leftx=-1)")
    blender.wait_until("game().objects['Player'].location.x < -1")
    blender.evaluate("pad.move(leftx=0); pad.press('start')")
    blender.wait_until("game().ui['Pause'].visible and game().scene.paused")
    blender.evaluate("pad.press('a')")
    blender.wait_until("not game().scene.paused")
    blender.evaluate("pad.unplug()")
    blender.wait_until("not game().input.pads")
    stop(blender)
    errors, report = blender.evaluate("result = last_play.errors, last_play.report")
    assert (errors, [each for each in report if "without sound" not in str(each)]) == ([], [])
