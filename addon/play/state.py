"""What the panels know of play. None of it is stored in the file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import bpy

from . import session_values

if TYPE_CHECKING:
    from ...runtime.blend.convert.report import ReportLine
    from ...runtime.game import Game
    from ...runtime.session.bake.baker import Baker
    from ...runtime.session.scripts.errors import ErrorRecord
    from .play import Play


@dataclass
class LastPlay:
    running: Play | None = None
    preparing: str = ""  # What is being done, while the kernels compile.
    scene: str = ""
    summary: str = ""
    report: tuple[ReportLine, ...] = ()
    errors: list[ErrorRecord] = field(default_factory=list)
    error_page: int = 1
    baker: Baker | None = None
    outcomes: list[str] = field(default_factory=list)  # Of its recording, replay and bake.

    def record(self, game: Game) -> None:
        self.summary, self.report = f"{game.rate:g} Hz, {game.kernels} kernels", game.report

    def clear(self) -> None:
        self.scene, self.summary, self.report, self.errors = "", "", (), []
        self.baker, self.outcomes = None, []
        session_values.values.clear()


last_play = LastPlay()


def window_manager() -> Any:
    return bpy.context.window_manager


def live_settings() -> Any:
    """The scene's viewport settings, copied to where editing them is no change to the file."""
    return window_manager().playgraph_live
