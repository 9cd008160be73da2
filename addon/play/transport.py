"""The panel's buttons for a game in play. None changes the file, so none has an undo step."""

from typing import Any

import bpy

from ..state.playing import RunningPlay, last_play


class _InPlay:
    """An operator that acts on the running play."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is not None

    def execute(self, context: Any) -> set[Any]:
        assert last_play.running
        self.press(last_play.running)
        return {"FINISHED"}

    def press(self, play: RunningPlay) -> None:
        raise NotImplementedError


class PLAYGRAPH_OT_stop(_InPlay, bpy.types.Operator):
    """End the game and show your own scene again (Esc)"""

    bl_idname = "playgraph.stop"
    bl_label = "Stop"

    def press(self, play: RunningPlay) -> None:
        play.stop()


class PLAYGRAPH_OT_pause(_InPlay, bpy.types.Operator):
    """Pause the game, or go on (F6)"""

    bl_idname = "playgraph.pause"
    bl_label = "Pause"

    def press(self, play: RunningPlay) -> None:
        play.loop.accumulator.pause(not play.loop.accumulator.is_paused)


class PLAYGRAPH_OT_step(_InPlay, bpy.types.Operator):
    """Pause the game and run one tick (F7)"""

    bl_idname = "playgraph.step"
    bl_label = "Step"

    def press(self, play: RunningPlay) -> None:
        play.loop.accumulator.step()


class PLAYGRAPH_OT_restart(_InPlay, bpy.types.Operator):
    """Start again from the scene as you made it (F5)"""

    bl_idname = "playgraph.restart"
    bl_label = "Restart"

    def press(self, play: RunningPlay) -> None:
        play.wants_restart = True
