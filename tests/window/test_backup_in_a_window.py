"""Saving over an old game with Ctrl+S."""

import build
from blend.legacy.old_files import game_property, save_old
from driving import NAMES, screenshot, settle


def test_saving_over_an_old_game_says_where_the_original_is(window, scene, tmp_path):
    fields = {"prop": [game_property("hp", 1, 3)]}
    file = save_old(tmp_path / "old.blend", {build.add("Hero"): fields})
    original, copy = file.read_bytes(), tmp_path / "old.original.blend"
    with window(file) as blender:
        blender.evaluate(
            NAMES
            + """
notice, said = module("addon.old_game_backup"), []
notice.dialog_paragraph = lambda layout, text, draw=notice.dialog_paragraph: (
    said.append(text), draw(layout, text)
)
"""
        )
        screenshot(blender, "old_game")
        for key in ("Escape", "ctrl+s"):
            settle(blender)
            blender.key(key)
        blender.wait_until("said")
        screenshot(blender, "original_kept")
        assert str(copy) in blender.evaluate("result = said[0]")
        first = file.stat().st_mtime_ns
        for key in ("Return", "ctrl+s"):
            blender.key(key)
            settle(blender)
        assert file.stat().st_mtime_ns > first and "Traceback" not in blender.output
    assert {each.name for each in tmp_path.iterdir()} == {"old.blend", "old.blend1", copy.name}
    assert copy.read_bytes() == original
