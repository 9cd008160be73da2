"""What each key and button does in play. Blender gets few of them, so nothing can be edited."""

from typing import Any

import bpy

from ...runtime.game import replayer_of
from ..viewport.regions import main_regions
from ..viewport.viewpoint import FLY_KEYS
from .game_input import BUTTONS
from .play import Play

_NAVIGATION = {
    "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "MOUSEROTATE",
    "NDOF_MOTION", "NUMPAD_PLUS", "NUMPAD_MINUS", *(f"NUMPAD_{digit}" for digit in range(10)),
}  # fmt: skip
_FOR_PANELS = {"LEFTMOUSE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN"}
_WHEEL_STEPS = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}
_PACING = {"F6", "PAUSE", "F7"}
_TIME_FACTORS = {"PAGE_UP": 2.0, "PAGE_DOWN": 0.5}


class Controls:
    def __init__(self, play: Play) -> None:
        self._play, self._view, self._mouse = play, play.view, play.mouse
        self._dragging: set[str] = set()
        self._last: tuple[int, int] | None = None

    def handle(self, context: Any, event: Any) -> bool:
        """Act on an event. Returns whether Blender may have it too."""
        play, kind = self._play, event.type
        play.view.viewpoint.is_fast = event.shift
        if kind.startswith("TIMER"):
            self._make_frame(context, event.mouse_x, event.mouse_y)
            return True
        if kind == "WINDOW_DEACTIVATE":  # The releases will go to another window.
            self._release_all()
            return True
        if kind == "MOUSEMOVE":
            return self._move(event)
        is_press = event.value in ("PRESS", "DOUBLE_CLICK")
        if event.value == "RELEASE":
            play.view.viewpoint.held_keys.discard(kind)
            play.input.release(kind)
            self._dragging.discard(kind)
        if is_press and self._is_exit(event):
            play.stop()
            return False
        is_passed = self._dispatch(context, event, is_press)
        if is_passed and is_press and kind in ("LEFTMOUSE", "MIDDLEMOUSE"):
            self._release_all()  # A menu or a drag takes all events until it ends.
        return is_passed

    def _dispatch(self, context: Any, event: Any, is_press: bool) -> bool:
        """Offer an event to the panels, the game, our own keys and Blender, in that order."""
        play, kind = self._play, event.type
        if kind in _FOR_PANELS and play.mouse.is_over_controls(context, event):
            return True
        frees_mouse = kind == "F8" and play.settings.capture_mouse  # Even if the game reads F8.
        # Or a game that waits for any key would get the one that resumes it.
        paces = kind in _PACING and not play.input.claims(kind)
        if is_press and (frees_mouse or paces):
            self._press(event)
            return False
        if is_press and (kind not in BUTTONS or self._is_over_game(event.mouse_x, event.mouse_y)):
            play.input.press(event, play.loop.accumulator.is_paused)
        if play.input.claims(kind) or (is_press and self._press(event)):
            return False
        return self._is_for_blender(context, event)

    def _make_frame(self, context: Any, x: int, y: int) -> None:
        play, mouse = self._play, self._mouse
        if not mouse.is_captured:
            play.input.point_at(x, y)
        play.advance()
        if play.is_over:  # If a script has loaded a file, the event and the window are gone.
            return
        if play.settings.capture_mouse and not mouse.is_captured:
            self._capture(context, x, y)
        elif play.input.needs_warp and not mouse.is_captured:
            play.input.warp(context.window)
        given = play.session.tick_input
        is_shown = given.shows_mouse or given.needs_cursor or play.loop.accumulator.is_paused
        is_users = play.input.user_took_mouse or replayer_of(play.game)
        is_hidden = not (is_shown or is_users) and self._is_over_game(x, y)
        mouse.hide(mouse.is_captured or is_hidden)

    def _is_exit(self, event: Any) -> bool:
        session = self._play.session
        is_exit = event.type == session.exit_key and session.tick_input.ends_game(event.type)
        is_exit |= event.type == "ESC" and event.shift
        return bool(is_exit and not event.is_repeat)

    def _is_over_game(self, x: int, y: int) -> bool:
        """Whether a pixel is on the game, which shows through below the sidebar's panels."""
        rect, mouse = self._view.rect, self._mouse
        below_headers = rect.visible._replace(left=0, right=rect.region.right)
        is_inside = below_headers.contains(*rect.in_region(x, y))
        return mouse.is_captured or (is_inside and mouse.sidebar is None)

    def _release_all(self) -> None:
        self._view.viewpoint.held_keys.clear()
        self._play.input.release_all()
        self._dragging.clear()

    def _press(self, event: Any) -> bool:
        """Act on one of our own keys. Returns whether it was one."""
        play, kind, settings = self._play, event.type, self._play.settings
        if kind == "F7":
            play.loop.accumulator.step()
        elif event.is_repeat:
            return False
        elif kind == "F5":
            play.wants_restart = True
        elif kind in ("F6", "PAUSE"):
            play.loop.accumulator.pause(not play.loop.accumulator.is_paused)
        elif kind == "F8":
            settings.capture_mouse = not settings.capture_mouse
        elif kind in _TIME_FACTORS:
            settings.time_scale *= _TIME_FACTORS[kind]
        elif kind == "LEFTMOUSE":
            at = event.mouse_x, event.mouse_y
            play.view.pick(*(play.view.rect.centre_in_window() if play.mouse.is_captured else at))
        else:
            return play.view.viewpoint.rig is not None and self._steer(kind)
        return True

    def _steer(self, kind: str) -> bool:
        if kind in FLY_KEYS:
            self._view.viewpoint.held_keys.add(kind)
        elif kind in ("RIGHTMOUSE", "MIDDLEMOUSE"):
            self._dragging.add(kind)
        elif kind in _WHEEL_STEPS:
            self._view.viewpoint.scroll(_WHEEL_STEPS[kind])
        else:
            return False
        return True

    def _move(self, event: Any) -> bool:
        play, mouse = self._play, self._mouse
        last, self._last = self._last, (event.mouse_x, event.mouse_y)
        mouse.sidebar = None  # Until Blender says otherwise, as it handles this event.
        if not (mouse.is_captured or self._dragging):
            return True
        if last:
            right, up = event.mouse_x - last[0], event.mouse_y - last[1]
            if mouse.is_captured:
                play.input.move_by(right, up)
            if self._dragging or not play.input.has_captured:
                play.view.viewpoint.drag(right, up, event.shift and bool(self._dragging))
        return False

    def _capture(self, context: Any, x: int, y: int) -> None:
        play, rect = self._play, self._view.rect
        play.mouse.sidebar, self._last = None, (x, y)
        if not rect.visible.contains(*rect.in_region(x, y)):  # The grab keeps it where it is.
            context.window.cursor_warp(*rect.centre_in_window())
            self._last = None
        if play.input.has_captured and not context.preferences.inputs.use_mouse_continuous:
            is_native = play.session.input.captures_mouse
            why = "the pointer stops at the edge of the screen, since Continuous Grab is off"
            play.session.warn("captures_mouse" if is_native else "bge.render.setMousePosition", why)
        with context.temp_override(area=play.view.area, region=play.view.viewpoint.region):
            operators: Any = bpy.ops
            operators.playgraph.capture_mouse("INVOKE_DEFAULT")

    def _is_for_blender(self, context: Any, event: Any) -> bool:
        """Whether an event moves the view or toggles the sidebar, which Blender is left to do."""
        under = [
            (area, region)
            for area in context.window.screen.areas
            for region in (area.regions if area.type == "VIEW_3D" else ())
            if 0 <= event.mouse_x - region.x < region.width
            and 0 <= event.mouse_y - region.y < region.height
        ]
        if self._mouse.is_captured or not under:
            return False
        if event.type == "N":
            self._mouse.sidebar = None
            return not (event.ctrl or event.alt or event.shift or event.oskey)
        # With Ctrl, the number pad sets the scene's camera.
        is_navigation = event.type in _NAVIGATION and not (event.ctrl and event.type == "NUMPAD_0")
        area, region = under[-1]
        is_free = region in main_regions(area) and not self._view.viewpoint.steers(region)
        if is_navigation and is_free and all(each.type in ("WINDOW", "UI") for _, each in under):
            self._view.frusta.suspend_culling()
            return True
        return False
