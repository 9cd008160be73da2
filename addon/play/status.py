"""What the header and the status bar say in play, and when each region is redrawn."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from ...runtime.game import recorder_of, replayer_of
from .state import last_play

if TYPE_CHECKING:
    from .play import Play

# Seconds between redraws of the sidebar, which takes longer than a small game's frame.
_SIDEBAR_INTERVAL = 0.5
_WHEEL = "WHEELUPMOUSE", "WHEELDOWNMOUSE"
# Each with the keys that it needs.
_HELP = {
    "F5: restart": ("F5",),
    "F6: pause": ("F6",),
    "F7: step": ("F7",),
    "F8: capture mouse": ("F8",),
    "Click: pick": ("LEFTMOUSE",),
}
_RIG_HELP: dict[str, dict[str, tuple[str, ...]]] = {
    "ORBIT": {"Right drag: orbit    Shift: slide": ("RIGHTMOUSE",), "Wheel: zoom": _WHEEL},
    "FLY": {
        "WASDQE: move": (*"WASDQE",),
        "Right drag: look": ("RIGHTMOUSE",),
        "Wheel: speed": _WHEEL,
    },
}


class Status:
    def __init__(self, window: Any) -> None:
        self._window = window
        self.header = self.help = ""
        self._areas, self._sidebar_drawn = 0, 0.0

    def redraw(self, play: Play, areas: list[Any], has_changed: bool) -> None:
        said, now = (self.header, self.help, self._areas), time.perf_counter()
        self.header, self.help, self._areas = _header(play), _help(play), len(areas)
        is_news = said != (self.header, self.help, self._areas)
        if is_news:
            for area in areas:
                area.header_text_set(self.header)
            self._window.workspace.status_text_set(self.help)
        kinds = ["WINDOW"] * (has_changed or not play.accumulator.is_paused)
        if is_news or now - self._sidebar_drawn > _SIDEBAR_INTERVAL:
            last_play.record(play.game)
            self._sidebar_drawn, kinds = now, [*kinds, "UI"]
        for region in (region for area in areas for region in area.regions):
            if region.type in kinds:
                region.tag_redraw()


def _header(play: Play) -> str:
    scale, is_paused = play.settings.time_scale, play.accumulator.is_paused
    game = play.game
    doing = "Recording" if recorder_of(game) else "Replaying" if replayer_of(game) else "Playing"
    state = f"Paused at tick {game.tick}" if is_paused else doing
    state += f" at {scale:.3g} times the speed" * (scale != 1 and not is_paused)
    return state + (f"    Picked: {play.selected.name}" if play.selected else "")


def _help(play: Play) -> str:
    """It leaves out the keys that the game has taken."""
    exit_key = play.session.exit_key
    taken = {exit_key, *play.session.tick_input.polled}
    stops = [exit_key.replace("_", " ").title()] if exit_key else []
    stops += ["Shift+Esc"] * (exit_key != "ESC")
    parts = [f"{' or '.join(stops)}: stop"]
    for text, keys in (_HELP | _RIG_HELP.get(play.viewpoint.mode, {})).items():
        if keys == ("F8",) and play.settings.capture_mouse and exit_key != "F8":
            parts.append("F8: free mouse")
        elif taken.isdisjoint(keys):
            parts.append(text)
    return "    ".join(parts)
