"""The installed extension in a real Blender window, driven by key and mouse."""

import os
from pathlib import Path

import pytest

from real_blender import EXTENSION_MODULE

SETUP = f"""
import importlib
from bpy_extras.view3d_utils import location_3d_to_region_2d
last_play = importlib.import_module("{EXTENSION_MODULE}.addon.play").last_play

def window():
    return bpy.context.window_manager.windows[0]

def area():
    return next(each for each in window().screen.areas if each.type == "VIEW_3D")

def region(kind="WINDOW"):
    return next(each for each in area().regions if each.type == kind)

def shown(name):
    copy = next(each for each in window().scene.objects if each.name.startswith(name + "."))
    return copy.evaluated_get(window().view_layer.depsgraph).matrix_world.translation

def pixel_of(point):
    x, y = location_3d_to_region_2d(region(), region().data, point)
    return region().x + x, window().height - region().y - y

def in_view():
    return [o.name for o in window().scene.objects if o.visible_get(viewport=area().spaces[0])]

def file_state():
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    view = region().data
    return {{
        "names": {{kind: getattr(bpy.data, kind).keys() for kind in kinds}},
        "objects": [
            [obj.name, obj.mode, obj.select_get(), [list(row) for row in obj.matrix_world]]
            for obj in window().scene.objects
        ],
        "shape keys": [block.value for key in bpy.data.shape_keys for block in key.key_blocks],
        "scene": [window().scene.name, window().scene.frame_current, bpy.data.is_dirty],
        "view": [view.view_perspective, view.view_distance, view.view_camera_zoom],
        "camera": area().spaces[0].camera and area().spaces[0].camera.name,
    }}
"""
PLAY = """
with bpy.context.temp_override(window=window(), area=area(), region=region()):
    bpy.ops.playgraph.play()
"""


@pytest.fixture(scope="module")
def demo(installed_blender, tmp_path_factory):
    file = tmp_path_factory.mktemp("demo") / "demo.blend"
    installed_blender.run("-b", "--command", "playgraph", "demo", "-o", file, "--ticks", 1)
    return file


@pytest.fixture
def blender(window, demo):
    with window(demo) as blender:
        blender.evaluate(SETUP)
        yield blender
        assert "Traceback" not in blender.output


def play(blender):
    blender.key("p")
    blender.wait_until("last_play.running and last_play.running.game.tick > 5")


def stop(blender):
    blender.key("Escape")
    blender.wait_until("not last_play.running")


def screenshot(blender, name):
    """To look at: set PLAYGRAPH_SCREENSHOTS to a folder."""
    if folder := os.environ.get("PLAYGRAPH_SCREENSHOTS"):
        for _ in range(5):
            blender.evaluate("area().tag_redraw()")
        blender.screenshot(Path(folder) / f"{name}.png")


def open_sidebar(blender):
    blender.key("n")
    blender.wait_until(
        "region('UI').width > 1 and region('UI').active_panel_category != 'UNSUPPORTED'"
    )
    blender.evaluate("region('UI').active_panel_category = 'Playgraph'")


def test_press_p_click_and_press_escape(blender):
    open_sidebar(blender)
    blender.evaluate("window().view_layer.objects.active = bpy.data.objects['Follower']")
    screenshot(blender, "before")
    before = blender.evaluate("result = file_state()")
    play(blender)
    for name in ("Hand", "Buoy", "Lantern", "Follower"):
        blender.evaluate(f"first = shown({name!r}).copy()")
        blender.wait_until(f"(shown({name!r}) - first).length > 0.2")

    blender.click(*blender.evaluate("result = pixel_of((-7.5, -0.3, 0.3))"))
    blender.wait_until("last_play.running.picked")
    assert blender.evaluate("result = last_play.running.picked.object.name") in (
        "Turntable",
        "Arm",
        "Hand",
    )
    blender.click(*blender.evaluate("result = pixel_of((-1.2, -1.0, 0.8))"))
    blender.wait_until("last_play.running.picked.object.name == 'Sheet'")
    assert blender.evaluate("result = window().view_layer.objects.active.name").startswith("Sheet")
    screenshot(blender, "playing")

    for key in ("x", "Return", "ctrl+z", "ctrl+s", "Tab", "p"):  # None of them may get through.
        blender.key(key)
    blender.click(400, 300, button=4)
    blender.wait_until(f"region().data.view_camera_zoom != {before['view'][2]}")
    stop(blender)
    assert blender.evaluate("result = file_state()") == before
    screenshot(blender, "after")
    play(blender)
    stop(blender)


def test_play_gives_way_to_scripts_and_errors(blender, tmp_path):
    before = blender.evaluate("result = file_state()")
    saved = str(tmp_path / "saved.blend")
    interruptions = {
        "save": f"bpy.ops.wm.save_as_mainfile(filepath={saved!r}, copy=True)",
        "error": f"""
            class Failing(importlib.import_module("{EXTENSION_MODULE}").Controller):
                def update(self, dt):
                    last_play.running.game.objects["Hand"].location.x = float("nan")
            last_play.running.game.add_controller(Failing())
        """,
        "disable": f"""
            bpy.ops.preferences.addon_disable(module="{EXTENSION_MODULE}")
            bpy.ops.preferences.addon_enable(module="{EXTENSION_MODULE}")
        """,
    }
    for name, source in interruptions.items():
        play(blender)
        blender.evaluate(source)
        blender.wait_until("not last_play.running")
        assert blender.evaluate("result = file_state()") == before, name
        for x in (100, 640):  # Dismisses an error's pop-up.
            blender.move(x, 600 if x == 100 else 360)
            blender.evaluate("")
    play(blender)
    blender.evaluate(f"bpy.ops.wm.open_mainfile(filepath={saved!r})")
    assert blender.evaluate("result = file_state()['names']") == before["names"]


def test_the_panel_reports_and_the_button_plays_from_edit_mode_and_local_view(blender):
    open_sidebar(blender)
    blender.evaluate("""
        bpy.data.objects["Lantern"].parent_bone = "Gone"
        window().view_layer.objects.active = bpy.data.objects["Leader"]
        bpy.data.objects["Leader"].select_set(True)
        with bpy.context.temp_override(window=window(), area=area(), region=region()):
            bpy.ops.view3d.localview(frame_selected=False)
            bpy.ops.object.mode_set(mode="EDIT")
    """)
    before = blender.evaluate("result = file_state()")
    button = blender.evaluate(
        "ui = region('UI'); result = ui.x + 100, window().height - ui.y - ui.height + 50"
    )
    blender.move(button[0] - 5, button[1])
    blender.evaluate("")
    blender.click(*button)
    blender.wait_until("last_play.running and last_play.running.game.tick > 5")
    assert len(blender.evaluate("result = in_view()")) == 20
    stop(blender)
    assert blender.evaluate("result = [line.object for line in last_play.report]") == ["Lantern"]
    assert blender.evaluate("result = file_state()") == before
    assert blender.evaluate("result = in_view()") == ["Leader"]
    screenshot(blender, "report")


def test_the_follow_panel_and_its_operators(blender):
    open_sidebar(blender)
    blender.evaluate("""
        follower = window().view_layer.objects.active = bpy.data.objects["Follower"]
        with bpy.context.temp_override(window=window(), area=area(), region=region()):
            bpy.ops.playgraph.slow_parent_to_follower()
        follower.playgraph.follow.response = "EXPRESSION"
        follower.playgraph.follow.expression = "t^2"
    """)
    screenshot(blender, "follow")
    with pytest.raises(AssertionError, match=r'"Follower" cannot follow .* a power is written'):
        blender.evaluate(PLAY)
    assert blender.evaluate("result = [len(bpy.data.scenes), bool(last_play.running)]") == [
        1,
        False,
    ]

    blender.evaluate("""
        follower.playgraph.follow.response = "CURVE"
        with bpy.context.temp_override(window=window(), area=area(), region=region()):
            bpy.ops.playgraph.edit_follow_curve()
    """)
    blender.wait_until(
        "bpy.context.window_manager.windows[-1].screen.areas[0].ui_type == 'DRIVERS'"
    )
    screenshot(blender, "curve")
    blender.evaluate(PLAY)
    blender.evaluate('first = shown("Follower").copy()')
    blender.wait_until("(shown('Follower') - first).length > 1")
