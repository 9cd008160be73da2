"""Unsaved edits outlast a play that hangs, and autosaving them leaves the file as it was."""

import os
import shutil
import signal
from pathlib import Path

import scripted_game
from driving import NAMES, PLAY, file_state, play, screenshot, settle, stop

HANG = "\nprint('Hanging', flush=True)\nwhile True: pass\n"
AUTOSAVES = """
import pathlib
autosave = module("addon.play.autosave")

def autosaves():
    found = pathlib.Path(bpy.app.tempdir).parent.glob("*autosave*")
    return {each.name: each.stat().st_mtime_ns for each in found}

def untouched():
    last_save = bpy.context.window_manager.operator_properties_last("wm.save_as_mainfile")
    recent = pathlib.Path(bpy.utils.user_resource("CONFIG"), "recent-files.txt")
    return [
        bpy.data.filepath, consent.answer, last_save.filepath, last_save.relative_remap,
        bpy.context.preferences.is_dirty, recent.exists() and recent.read_text(),
    ]
"""


def build_game(blender, file):
    blender.evaluate(NAMES + scripted_game.BUILD + scripted_game.NAMES + AUTOSAVES)
    blender.evaluate(f"bpy.ops.wm.save_as_mainfile(filepath={str(file)!r}); consent.give('run')")
    settle(blender)


def hang_and_kill(blender, key, folder):
    """Gives a copy of the autosave that is left."""
    pid, temporary = blender.evaluate("import os; result = os.getpid(), bpy.app.tempdir")
    blender.key(key)
    blender._wait(lambda: "Hanging" in blender.output, 60, "the script to hang")
    os.kill(pid, signal.SIGKILL)
    (left,) = Path(temporary).parent.glob("*autosave*")
    assert left.name == f"game_{pid}_autosave.blend"
    return Path(shutil.copy(left, folder))


def test_edits_outlast_a_script_that_hangs_as_it_is_imported(window, tmp_path):
    (file := tmp_path / "project" / "game.blend").parent.mkdir()
    with window() as blender:
        build_game(blender, file)
        on_disk = file.read_bytes()
        blender.evaluate("autosave._SMALL = 0")  # So the file is a large one.
        play(blender)
        stop(blender)
        assert blender.evaluate("result = autosaves()") == {}

        blender.evaluate("""
            window().view_layer.objects.active = bpy.data.objects["Red"]
            bpy.data.objects["Red"].select_set(True)
        """)
        for keys in (["g"], ["x", "3", "Return"]):
            blender.xdotool("key", *keys)
            settle(blender)
        before = file_state(blender), blender.evaluate("result = untouched()")
        play(blender)
        stop(blender)
        assert (file_state(blender), blender.evaluate("result = untouched()")) == before
        assert before[0]["unsaved"] and blender.evaluate("result = autosaves()")

        blender.evaluate(f"""
            with in_3d_view():
                bpy.ops.object.mode_set(mode="EDIT")
                bpy.ops.mesh.select_all(action="SELECT")
                bpy.ops.mesh.subdivide()
            bpy.data.texts["game.py"].write({HANG!r})
            keymap = bpy.context.window_manager.keyconfigs.addon.keymaps.new(name="Window")
            keymap.keymap_items.new("playgraph.play", "F10", "PRESS")
        """)
        settle(blender)
        left = hang_and_kill(blender, "F10", tmp_path)
    assert file.read_bytes() == on_disk

    with window() as blender:
        blender.evaluate(f"bpy.ops.wm.recover_auto_save(filepath={str(left)!r})")
        blender.evaluate(NAMES + scripted_game.NAMES)
        screenshot(blender, "recovered")
        assert blender.evaluate("""
            red, text = bpy.data.objects["Red"], bpy.data.texts["game.py"].as_string()
            result = bpy.data.filepath, red.location.x, len(red.data.vertices), "Hanging" in text
        """) == [str(file), 1, 26, True]
        assert blender.evaluate("result = consent.scripts()") is None


def test_the_file_stays_dirty_where_a_copy_marks_it_as_saved(window, tmp_path):
    """As in Blender 4.2. In later ones, a true save sends the same notifier."""
    with window() as blender:
        build_game(blender, tmp_path / "game.blend")
        blender.evaluate("with in_3d_view(): bpy.ops.ed.undo_push(message='Edit')")
        steps = "result = bpy.context.preferences.edit.undo_steps, untouched()"
        before = file_state(blender), blender.evaluate(steps)
        blender.evaluate("""
            class SaveAndKeepDirty(bpy.types.Operator):
                bl_idname, bl_label = "wm.save_and_keep_dirty", "Save"

                def execute(self, context):
                    bpy.ops.wm.save_mainfile()
                    module("addon.play.autosave_file")._keep_dirty()
                    said.append("saved")
                    return {"FINISHED"}

            said = []
            bpy.utils.register_class(SaveAndKeepDirty)
            keymap = bpy.context.window_manager.keyconfigs.addon.keymaps.new(name="Window")
            keymap.keymap_items.new(SaveAndKeepDirty.bl_idname, "F10", "PRESS")
        """)
        settle(blender)
        blender.key("F10")
        blender.wait_until("said")
        assert (file_state(blender), blender.evaluate(steps)) == before and before[0]["unsaved"]


def test_edits_in_another_window_are_saved_during_play(window, tmp_path):
    with window() as blender:
        build_game(blender, tmp_path / "game.blend")
        blender.evaluate("bpy.data.orphans_purge(); shared['autosaves'] = autosaves")
        blender.evaluate("""
            with in_3d_view():
                bpy.ops.ed.undo_push(message="Edit")
                bpy.ops.wm.window_new()
            bpy.context.window_manager.windows[1].screen.areas[0].type = "TEXT_EDITOR"
        """)
        before = file_state(blender)
        blender.evaluate(PLAY)
        blender.wait_until("game().tick > 5")
        in_play = file_state(blender)
        blender.evaluate("first = autosaves(); last_play.running._autosave._last_time -= 3600")
        blender.wait_until("autosaves() != first")
        assert file_state(blender) == in_play

        blender.evaluate("""
            old, first = game(), autosaves()
            bpy.data.texts["game.py"].write("shared['at import'] = shared['autosaves']()")
            with in_3d_view(): bpy.ops.playgraph.restart()
        """)
        blender.wait_until("game() is not old and game().tick > 5")
        assert blender.evaluate("result = first != shared['at import'] == autosaves()")
        screenshot(blender, "restarted")
        after = file_state(blender)
        assert blender.evaluate("result = blocks()") == ["Grey", "Red"]
        assert after["scene"] == in_play["scene"]
        assert after["views"][0][1:] == in_play["views"][0][1:]  # But for the camera's name.
        blender.evaluate("last_play.running.stop()")

        blender.evaluate("""
            module("addon.cleanup").unregister()  # Or it would sweep.
            (left,) = pathlib.Path(bpy.app.tempdir).parent.glob("*autosave*")
            bpy.ops.wm.recover_auto_save(filepath=str(left))
        """)
        after = file_state(blender)
        assert blender.evaluate("result = 'at import' in bpy.data.texts[0].as_string()")
        for key in ("objects", "scene", "views"):
            assert after[key] == before[key]
        assert after["names"] | {"images": 0} == before["names"] | {"images": 0}
        assert "Traceback" not in blender.output
