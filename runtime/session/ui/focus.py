"""The focus: which control the keys and the pad work, if any."""

from __future__ import annotations

from collections.abc import Iterable

from .fields import ANCHORS
from .widget import CONTROLS, Rect, Widget

Direction = tuple[int, int]  # The axis, and -1 or 1 along it.


class Focus:
    """A control has the focus while a menu shows, or if code gave it. Else no key is taken."""

    def __init__(self) -> None:
        self.widget: Widget | None = None
        self.candidates: list[Widget] = []  # In the order of Tab.
        self._menus: set[Widget] = set()
        self._is_open = False  # Whether any control can have it, as a menu shows.
        self._was_given = False  # By code, while none could.

    def give(self, widget: Widget | None) -> None:
        self.widget, self._was_given = widget, bool(widget) and not self._is_open

    def settle(self, roots: Iterable[Widget], is_paused: bool) -> None:
        """Follow a change of the widgets. A menu that has just appeared takes the focus."""
        self.candidates = []
        menus: dict[Widget, Widget] = {}  # Each with its first control.
        for root in roots:
            controls = [each for each in root._shown() if each._kind in CONTROLS]
            for each in controls:
                menu = each._inherited("menu")
                if menu is not False and each._is_enabled():
                    self.candidates.append(each)
                    if menu or _looks_like_menu(root, len(controls)):
                        menus.setdefault(root, each)
        fresh = [first for root, first in menus.items() if root not in self._menus]
        self._menus = set(menus)
        self._is_open = is_open = bool(menus) or is_paused
        if fresh or not (self.widget in self.candidates and (is_open or self._was_given)):
            choices = [*fresh, *reversed(menus.values()), *self.candidates] if is_open else []
            self.widget, self._was_given = next(iter(choices), None), False


def _looks_like_menu(root: Widget, controls: int) -> bool:
    across, down = ANCHORS[root._values["anchor"] or "top_left"]
    is_list = root._kind == "column" and controls > 1
    return across == down == 1 or (is_list and 1 in (across, down))


def neighbour(start: Widget, others: list[Widget], direction: Direction) -> Widget:
    """The nearest control in a direction, those in line first. Past the last, it wraps round."""
    axis, sign = direction

    def span(rect: Rect, axis: int) -> tuple[int, int]:
        return rect[axis], rect[axis] + rect[axis + 2]

    def rank(other: Widget) -> tuple[int, float]:
        (low, high), (other_low, other_high) = (span(e._rect, 1 - axis) for e in (start, other))
        aside = max(other_low - high, low - other_high)
        ahead = sign * (sum(span(other._rect, axis)) - sum(span(start._rect, axis))) / 2
        is_ahead, is_in_line = ahead > start._rect[axis + 2] / 2, aside < 0
        if is_ahead:
            return 0 if is_in_line else 1, ahead + max(aside, 0)
        return 2 if is_in_line and ahead < -start._rect[axis + 2] / 2 else 4, ahead

    return min([start, *others], key=lambda each: (3, 0.0) if each is start else rank(each))
