"""Recording, replaying and baking with P."""

from pathlib import Path

import pytest

from driving import NAMES, file_state, open_sidebar, play, screenshot, settle, stop

SET_UP = """
import time

deck = bpy.context.window_manager.playgraph_deck

def last_place(name):
    scene = bpy.data.scenes[name]
    scene.frame_set(scene.frame_end)
    return scene.camera.evaluated_get(scene.view_layers[0].depsgraph).matrix_world.translation[:]

def lag():
    time.sleep(0.05 * bool(last_play.running))
    return 0.01
"""


def test_a_play_is_recorded_and_then_replayed_and_baked(installed_blender, window, tmp_path):
    blend, command = tmp_path / "game.blend", ("-b", "--command", "playgraph")
    installed_blender.run(*command, "demo", "physics", "-o", blend, "--ticks", 1)
    with window(blend) as blender:
        blender.evaluate(NAMES + SET_UP)
        blender.evaluate("module('addon.state.consent').consent.give('run'); deck.mode = 'RECORD'")
        blender.evaluate("window().scene.render.fps = 60; bpy.ops.wm.save_mainfile()")
        blender.move(500, 360)
        open_sidebar(blender)
        before = file_state(blender)
        play(blender)
        blender.xdotool("keydown", "w")
        for step in range(4):
            blender.xdotool("mousemove_relative", 12, step)
            blender.key("space")
            settle(blender)
        blender.xdotool("keyup", "w")
        blender.key("F6")
        blender.wait_until("last_play.running.loop.accumulator.is_paused")
        ticks, place = blender.evaluate(
            "result = game().tick, game().camera.matrix_world.translation[:]"
        )
        stop(blender)
        assert file_state(blender) == before
        tape = Path(blender.evaluate("result = deck.filepath"))
        assert tape == tmp_path / "game.replay" and '["W",true]' in tape.read_text()

        blender.evaluate("deck.mode, deck.bake = 'REPLAY', True; bpy.app.timers.register(lag)")
        play(blender)
        blender.key("s")
        blender.wait_until("not last_play.running and len(last_play.outcomes) == 2")
        same, baked = blender.evaluate("result = last_play.outcomes")
        assert same == f"The same as game.replay in all {ticks} ticks"
        name = baked.split('"')[1]
        after = file_state(blender)
        assert after["undo"][-1][1] == "Bake Play" and after["objects"] == before["objects"]
        assert name in after["names"]["scenes"]
        assert blender.evaluate(f"result = last_place({name!r})") == pytest.approx(place, abs=1e-4)

        lines = tape.read_text().splitlines(keepends=True)
        lines[9] = f'["{"0" * 24}{lines[9][26:]}'
        (other := tmp_path / "other.replay").write_text("".join(lines))
        blender.evaluate(f"deck.filepath, deck.bake = {str(other)!r}, False")
        play(blender)
        blender.wait_until("last_play.running.loop.accumulator.is_paused and game().tick == 9")
        screenshot(blender, "divergence")
        stop(blender)
        assert "diverges at tick 9" in blender.evaluate("result = last_play.outcomes[0]")
        assert "Traceback" not in blender.output
    told = installed_blender.run(*command, "run", blend, "--scripts", "run", "--replay", tape)
    assert f"in all {ticks} ticks" in told.stdout
