"""What `playgraph run` keeps of a play besides its trace: a bake and a screenshot."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import bpy

from ...blend.settings.viewport import shading_of
from ...core.outputs import OutputError
from ...game import Game, session_of
from ...session.bake.baker import Baker
from ...session.bake.scene import remove_new_blocks
from ...session.ui.canvas import Canvas
from .console import blender_silenced, say, say_list
from .default_camera_light import light_as_preview
from .output import check_distinct, new_blend_path, save_copy
from .screenshot import check_screenshot_path, write_screenshot


class RunOutputs:
    """A run's bake and screenshot. The paths are checked at once, so that no run is wasted."""

    def __init__(self, arguments: Namespace) -> None:
        self._bake: Path | None = arguments.bake and new_blend_path(arguments.bake, "--bake")
        self._screenshot: Path | None = arguments.screenshot
        self._whole: Baker | None = None
        self._layers: list[Baker] = []  # Of the screenshot, from the back to the front.
        self._main, self._is_preview = 0, False
        self._notes: list[str] | OutputError = []  # Of the screenshot.
        if self._screenshot:
            check_screenshot_path(self._screenshot)
        check_distinct({"trace": arguments.trace, "screenshot": self._screenshot})

    def at_first_tick(self, game: Game) -> None:
        self._whole = Baker(session_of(game)) if self._bake else None

    def at_last_tick(self, game: Game) -> None:
        session = session_of(game)
        if self._screenshot:
            levels = session.levels or [session.main]
            shown = [
                each for each in levels if each is session.main or each.runtime.cameras.current()
            ]
            self._layers = [Baker(session, each) for each in shown]
            self._main = shown.index(session.main)
            self._is_preview = shading_of(session.main.runtime.converted.scene) == "MATERIAL"
            self._render(self._screenshot, session.canvas)

    def write(self) -> None:
        """Write the files, once the game is closed."""
        if self._whole and self._bake:
            with blender_silenced():
                scene = self._whole.finish()
            _save_showing(scene, new_blend_path(self._bake, "--bake"))
            say_list("Not baked:", self._whole.report)
            frames = f"frames {scene.frame_start} to {scene.frame_end}"
            say(f'Saved the bake to {self._bake}: "{scene.name}", {frames}')
        if self._layers and self._screenshot:
            if isinstance(self._notes, OutputError):
                raise self._notes
            say_list(
                "Not in the screenshot:", [line for each in self._layers for line in each.report]
            )
            say(f"Wrote the screenshot to {self._screenshot}: {'; '.join(self._notes)}")

    def _render(self, path: Path, canvas: Canvas) -> None:
        """Call this before the game closes, since the picture has what its scripts have edited."""
        before = set(bpy.data.user_map())
        try:
            check_screenshot_path(path)  # The game may have written there.
            with blender_silenced():
                scenes = [each.finish() for each in self._layers]
            for each in scenes if self._is_preview else ():
                light_as_preview(each)
            self._notes = write_screenshot(scenes, scenes[self._main], path, canvas.draw_list)
        except OutputError as error:  # It waits until the rest has been written.
            self._notes = error
        finally:
            remove_new_blocks(before)


def _save_showing(scene: Any, path: Path) -> None:
    windows = [window for manager in bpy.data.window_managers for window in manager.windows]
    shown = [window.scene for window in windows]
    try:
        with blender_silenced():
            for window in windows:
                window.scene = scene
        with bpy.context.temp_override(scene=scene):
            save_copy(path)
    finally:
        with blender_silenced():
            for window, before in zip(windows, shown, strict=True):
                window.scene = before
