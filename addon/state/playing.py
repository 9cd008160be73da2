"""What the panels and operators know of the play that is running, or of the last one."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from ...runtime.blend.convert.report import ReportLine
from ...runtime.game import Game
from ...runtime.session.bake.baker import Baker
from ...runtime.session.frame_loop import FrameLoop
from ...runtime.session.scripts.errors import ErrorRecord
from ..viewport.game_view import GameView
from ..viewport.mouse import Mouse
from ..viewport.regions import window_manager
from ..viewport.saved_windows import SavedWindows
from . import session_values


class RunningPlay(Protocol):
    """A `Play`, as the panels and operators see it."""

    game: Game
    loop: FrameLoop
    view: GameView
    mouse: Mouse
    saved: SavedWindows
    wants_restart: bool

    def stop(self) -> None: ...


@dataclass
class LastPlay:
    """The latest play: the play itself while it runs, and its results afterwards."""

    running: RunningPlay | None = None
    warming_up: str = ""  # What is being done, while the kernels compile.
    scene: str = ""
    summary: str = ""
    report: tuple[ReportLine, ...] = ()
    errors: list[ErrorRecord] = field(default_factory=list)
    error_page: int = 1
    baker: Baker | None = None
    outcomes: list[str] = field(default_factory=list)  # Of its recording, replay and bake.

    def summarise(self, game: Game) -> None:
        self.summary, self.report = f"{game.rate:g} Hz, {game.kernels} kernels", game.report

    def clear(self) -> None:
        self.scene, self.summary, self.report, self.errors = "", "", (), []
        self.baker, self.outcomes = None, []
        session_values.values.clear()


last_play = LastPlay()


def live_settings() -> Any:
    """The scene's viewport settings, copied to where editing them is no change to the file."""
    return window_manager().playgraph_live
