"""Working buttons and sliders with a tick's input. What is used is taken from the game."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from ..input import TickInput
from .focus import Direction, neighbour
from .layout import knob_travel
from .widget import CONTAINERS, CONTROLS, Widget

if TYPE_CHECKING:
    from .canvas import Canvas

_MOUSE = "LEFTMOUSE"
_ACCEPT = "RET", "NUMPAD_ENTER", "SPACE", "PAD_A"
_DIRECTIONS: dict[str, Direction] = {
    key: direction
    for name, direction in {"LEFT": (0, -1), "RIGHT": (0, 1), "UP": (1, -1), "DOWN": (1, 1)}.items()
    for key in (f"{name}_ARROW", f"PAD_{name}", f"LEFT_STICK_{name}")
}
_KEYS = frozenset({*_ACCEPT, *_DIRECTIONS, "TAB"})
_SHIFTS = "LEFT_SHIFT", "RIGHT_SHIFT"
_REPEAT_DELAY, _REPEAT_INTERVAL = 0.5, 0.1  # In seconds, for a direction that is held.
_STEPS = 20  # Key presses from one end of a slider to the other, unless it has a `step`.


class Interaction:
    """Turns presses into clicks, moves of the focus, and sliders' values."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.hovered: Widget | None = None
        self.pressed: Widget | None = None  # By the mouse, whose button is still down.
        self._repeating: tuple[str, float] | None = None  # A key, and when it next acts.

    def update(self, tick: TickInput, now: float) -> None:
        canvas = self._canvas
        tick.polled.add(_MOUSE)
        self._point(tick)
        if self._repeating and self._repeating[0] not in tick.taken:
            self._repeating = None
        is_shifted = not tick.held.isdisjoint(_SHIFTS)
        for key, is_down in [*tick.events]:  # A copy, which keeps the releases that are taken.
            if key in _SHIFTS:
                is_shifted = is_down
            elif key == _MOUSE and is_down:
                self._press_mouse(tick)
            elif key == _MOUSE:
                self._release(tick)
            elif is_down and key in _KEYS and canvas.focused():
                tick.take(key)
                is_held = key in _DIRECTIONS and key in tick.taken
                self._repeating = (key, now + _REPEAT_DELAY) if is_held else None
                self._press_key(key, is_shifted)
        if self._repeating and now >= self._repeating[1]:
            self._repeating = self._repeating[0], now + _REPEAT_INTERVAL
            self._press_key(self._repeating[0])
        if canvas.focused():
            tick.polled |= _KEYS

    def rest(self) -> None:
        self.hovered = self.pressed = self._repeating = None

    def _point(self, tick: TickInput) -> None:
        """Follow the mouse, and finish a press of an earlier tick."""
        focus, found = self._canvas.focus, self._under_mouse(tick)
        self.hovered = found if found and found._kind in CONTROLS and found._is_enabled() else None
        has_moved = tick.mouse != tick.mouse_from
        if self.pressed and has_moved:
            self._drag(self.pressed, tick)
        elif has_moved and focus.widget and self.hovered in focus.candidates:
            focus.widget = self.hovered
        if _MOUSE not in tick.taken:
            self._release(tick)

    def _press_mouse(self, tick: TickInput) -> None:
        if found := self._under_mouse(tick):
            tick.take(_MOUSE)
            if self._canvas.focused() and found in self._canvas.focus.candidates:
                self._canvas.focus.widget = found
            self.pressed = found
            self._drag(found, tick)

    def _release(self, tick: TickInput) -> None:
        widget, self.pressed = self.pressed, None
        if widget and widget is self._under_mouse(tick):
            _call(widget, "on_click")

    def _drag(self, widget: Widget, tick: TickInput) -> None:
        if widget._kind == "slider" and widget.alive:
            self._canvas.lay_out(widget._root)
            (left, length), low = knob_travel(widget), widget.minimum
            _slide(widget, low + (tick.mouse[0] - left) / length * (widget.maximum - low))

    def _press_key(self, key: str, is_shifted: bool = False) -> None:
        focus = self._canvas.focus
        if (widget := self._canvas.focused()) is None:
            return
        if key in _ACCEPT:
            _call(widget, "on_click")
        elif key == "TAB":
            order = self._reachable(widget)
            step = -1 if is_shifted else 1
            focus.widget = order[(order.index(widget) + step) % len(order)]
        elif widget._kind == "slider" and _DIRECTIONS[key][0] == 0:
            step_size = widget.step or (widget.maximum - widget.minimum) / _STEPS
            _slide(widget, widget.value + _DIRECTIONS[key][1] * step_size)
        else:
            focus.widget = neighbour(widget, self._reachable(widget), _DIRECTIONS[key])

    def _reachable(self, start: Widget) -> list[Widget]:
        """The controls that the focus can go to: not those that another menu covers."""

        self._canvas.refresh()
        surfaces = self._surfaces()

        def is_covered(widget: Widget) -> bool:
            left, top, width, height = widget._rect
            x, y = left + width / 2, top + height / 2
            in_front = itertools.takewhile(lambda each: each[0] is not widget._root, surfaces)
            return any(_hit(own, x, y) for _, own in in_front)

        return [e for e in self._canvas.focus.candidates if not is_covered(e) or e is start]

    def _under_mouse(self, tick: TickInput) -> Widget | None:
        """A captured mouse has no cursor, and so points at nothing."""
        return None if tick.captured_at else self._at(*tick.mouse)

    def _at(self, x: float, y: float) -> Widget | None:
        """The control in front at a pixel, or the coloured panel of one."""
        return next(filter(None, (_hit(own, x, y) for _, own in self._surfaces())), None)

    def _surfaces(self) -> list[tuple[Widget, list[Widget]]]:
        """Each root that has controls, with those and its coloured panels. The front is first."""
        canvas, found = self._canvas, []
        for root in reversed(canvas.interactive) if canvas.has_controls() else ():
            canvas.lay_out(root)
            own = [
                each
                for each in root._shown()
                if each._kind in CONTROLS or (each._kind in CONTAINERS and each._values["color"])
            ]
            found.append((root, own[::-1]))
        return found


def _hit(widgets: list[Widget], x: float, y: float) -> Widget | None:
    for each in widgets:
        left, top, width, height = each._rect
        if left <= x < left + width and top <= y < top + height:
            return each
    return None


def _slide(slider: Widget, value: float) -> None:
    if _is_usable(slider):
        before, low, step = slider.value, slider.minimum, slider.step
        if step and value < slider.maximum:
            value = low + round(min((value - low) / step, 1e15)) * step if value > low else low
        # Or twenty steps of 0.05 would not end at 1.
        slider.value = max(low, min(round(value, 12), slider.maximum))
        if slider.value != before:
            _call(slider, "on_change", slider.value)


def _call(widget: Widget, name: str, *arguments: float) -> None:
    if (function := widget._resolved.get(name)) and _is_usable(widget):
        try:
            function(*arguments)
        except Exception as error:  # Of one that no script gave. The tick must still be run.
            widget._canvas.session.errors.raise_later(error)


def _is_usable(widget: Widget) -> bool:
    return widget.alive and widget._is_enabled() and all(e.visible for e in widget._ancestry())
