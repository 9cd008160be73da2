"""What the header and the status bar say in play, and when each region is redrawn."""

import time

from ...runtime.game import recorder_of, replayer_of
from ..state.playing import last_play
from ..viewport.game_view import GameView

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
    def __init__(self, view: GameView) -> None:
        self._view = view
        self.header = self.help = ""
        self._areas, self._sidebar_drawn = 0, 0.0

    def redraw(self, has_changed: bool) -> None:
        view, areas = self._view, self._view.areas
        before, now = (self.header, self.help, self._areas), time.perf_counter()
        self.header, self.help, self._areas = _header(view), _help(view), len(areas)
        is_new = before != (self.header, self.help, self._areas)
        if is_new:
            for area in areas:
                area.header_text_set(self.header)
            view.window.workspace.status_text_set(self.help)
        kinds = ["WINDOW"] * (has_changed or not view.loop.accumulator.is_paused)
        if is_new or now - self._sidebar_drawn > _SIDEBAR_INTERVAL:
            last_play.summarise(view.game)
            self._sidebar_drawn, kinds = now, [*kinds, "UI"]
        for region in (region for area in areas for region in area.regions):
            if region.type in kinds:
                region.tag_redraw()


def _header(view: GameView) -> str:
    scale, is_paused = view.settings.time_scale, view.loop.accumulator.is_paused
    game = view.game
    doing = "Recording" if recorder_of(game) else "Replaying" if replayer_of(game) else "Playing"
    state = f"Paused at tick {game.tick}" if is_paused else doing
    state += f" at {scale:.3g} times the speed" * (scale != 1 and not is_paused)
    return state + (f"    Picked: {view.selected.name}" if view.selected else "")


def _help(view: GameView) -> str:
    """The status bar's list of keys, without those that the game has taken."""
    exit_key, given = view.loop.session.exit_key, view.loop.session.tick_input
    taken = {exit_key, *given.polled, *given.claimed}
    exit_key = exit_key if given.ends_game(exit_key) else "NONE"
    stops = [exit_key.replace("_", " ").title()] if exit_key != "NONE" else []
    stops += ["Shift+Esc"] * (exit_key != "ESC")
    parts = [f"{' or '.join(stops)}: stop"]
    for text, keys in (_HELP | _RIG_HELP.get(view.viewpoint.mode, {})).items():
        if keys == ("F8",) and view.settings.capture_mouse and exit_key != "F8":
            parts.append("F8: free mouse")
        elif taken.isdisjoint(keys):
            parts.append(text)
    return "    ".join(parts)
