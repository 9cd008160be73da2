"""Compiling the kernels a step at a time, each under a message, before play starts."""

from collections.abc import Callable
from typing import Any

from ...runtime.core.kernels import load_kernels, numba_untried
from ...runtime.core.warm_up import pending_steps
from ...runtime.session import file_handlers
from ..state.playing import last_play
from ..viewport.regions import areas_showing, window_manager

# Long enough for Blender to draw the message between two steps.
_PAUSE = 0.05


def needs_warm_up(choice: str) -> bool:
    return numba_untried(choice) or bool(pending_steps(load_kernels(choice)))


class WarmUp:
    def __init__(self, window: Any, choice: str) -> None:
        self._window, self._choice, self._scene = window, choice, window.scene
        self._steps: list[Callable[[], None]] | None = None
        self._total = 0
        self._manager = window_manager()
        self._timer = self._manager.event_timer_add(_PAUSE, window=window)
        file_handlers.watch(self)
        self._show_status("Loading Numba")

    @property
    def is_over(self) -> bool:
        return self._timer is None

    def advance(self) -> bool:
        """Take one step. Returns whether all is ready."""
        if self._steps is None:
            self._steps = pending_steps(load_kernels(self._choice))
            self._total = len(self._steps)
        else:
            self._steps.pop(0)()
        if self._steps:
            number = self._total - len(self._steps) + 1
            self._show_status(f"Compiling kernels, {number} of {self._total}")
        return not self._steps

    def close(self) -> None:
        if self._timer:
            self._manager.event_timer_remove(self._timer)
            self._timer = None
            self._show_status("")
            file_handlers.release(self)

    def before_save(self) -> None:
        pass

    def _show_status(self, text: str) -> None:
        last_play.warming_up = text
        header = f"{text}. Only the first time is slow. Esc: cancel" if text else None
        for area in areas_showing(self._scene):
            area.header_text_set(header)
            area.tag_redraw()
