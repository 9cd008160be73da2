"""The canvas: a game's widgets, and what has been worked out from them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.errors import DestroyedError, InvalidValueError
from .assets import Assets
from .binding import Binding
from .draw_list import Highlights, Shape, paint
from .focus import Focus
from .interaction import Interaction
from .layout import Layout
from .theme import Theme
from .widget import CONTAINERS, CONTROLS, Widget

if TYPE_CHECKING:
    from ..session import Session

_DEEPEST = 32  # Rows and columns inside each other.


class Canvas:
    """Owns the widgets. Each one with no parent is a root, which is laid out and painted alone."""

    def __init__(self, session: Session) -> None:
        self.session, self.assets = session, Assets(session)
        self.theme = Theme(self.assets, self._invalidate_all)
        self.widgets: dict[str, Widget] = {}
        self.focus, self._interaction = Focus(), Interaction(self)
        self.interactive: list[Widget] = []  # The roots that show a control.
        self.layouts = 0  # How often a root has been laid out.
        self._roots: dict[Widget, None] = {}  # From the back to the front.
        self._bound: dict[Widget, None] = {}
        self._layout: Layout | None = None
        self._placed: set[Widget] = set()
        self._painted: dict[Widget, list[Shape]] = {}
        self._shapes: list[Shape] | None = None
        self._highlights, self._is_closed = Highlights(), False
        self._settled_for: bool | None = None  # Whether it was paused. None once widgets change.

    def add(self, kind: str, name: str, parent: Widget | None, values: dict[str, Any]) -> Widget:
        if self._is_closed:
            raise DestroyedError(f"The game is closed, so it cannot get the {kind} {name!r:.80}")
        if not (isinstance(name, str) and name):
            raise InvalidValueError(f"A {kind} needs a name, not {name!r:.80}")
        if name in self.widgets:
            raise InvalidValueError(f"There is a widget {name!r:.80} already: remove it first")
        if parent and parent.kind not in CONTAINERS:
            message = f"its parent must be a row or a column, not the {parent.kind}"
            raise InvalidValueError(f'"{name}": {message} "{parent.name}"')
        if parent and len([*parent._ancestry()]) >= _DEEPEST:
            raise InvalidValueError(f'"{name}": widgets can be nested only {_DEEPEST} deep')
        widget = Widget(self, kind, name, parent)
        for key, value in values.items():
            widget._change(key, value)
        if kind == "slider" and widget.minimum > widget.maximum:
            raise InvalidValueError(f'"{name}": minimum must not be above maximum')
        widget._level = self.session.current if self.session.is_in_script else None
        self.widgets[name] = widget
        if parent:
            parent._children.append(widget)
        else:
            self._roots[widget] = None
        self.invalidate(widget, "visible")
        return widget

    def remove(self, widget: Widget) -> None:
        for child in widget.children:
            self.remove(child)
        if widget._parent:
            widget._parent._children.remove(widget)
        del self.widgets[widget.name]
        self._roots.pop(widget, None)
        self._bound.pop(widget, None)
        self.invalidate(widget, "visible")

    def bind(self, widget: Widget, binding: Binding | None) -> None:
        widget._binding = binding
        self._bound.pop(widget, None)
        if binding:
            self._bound[widget] = None
            widget._refresh()

    def invalidate(self, widget: Widget, field: str, resizes: bool = True) -> None:
        """Forget what followed from a widget's field."""
        self._painted.pop(widget._root, None)
        self._shapes = None
        if resizes:
            self._placed.discard(widget._root)
        if field in ("visible", "enabled", "menu", "anchor"):
            self._settled_for = None

    def update(self) -> None:
        """Give the controls this tick's input, before any scene gets it."""
        tick = self.session.tick_input
        if self.has_controls():
            if tick.captured_at and self.focused():  # Shown between ticks: a test points at it.
                tick.captured_at = tick.mouse
                tick.free_cursor(True)
            self._interaction.update(tick, self.session.real_time)
        else:
            self._interaction.rest()

    def finish_tick(self) -> None:
        """Take in what the scripts did. This is done in every tick, so drawing changes nothing."""
        self.refresh()
        self.session.tick_input.free_cursor(self.focused() is not None)

    def refresh(self) -> None:
        """Have bound widgets read their properties."""
        for widget in self._bound:
            widget._refresh()

    def focused(self) -> Widget | None:
        """The control that has the focus. While there is one, the player needs the cursor."""
        if (is_paused := self.session.main.is_suspended) != self._settled_for:
            self._settled_for = is_paused
            self.interactive = [
                root for root in self._roots if any(e._kind in CONTROLS for e in root._shown())
            ]
            self.focus.settle(self.interactive, is_paused)
        return self.focus.widget

    def has_controls(self) -> bool:
        self.focused()
        return bool(self.interactive)

    def set_focus(self, widget: Widget | None) -> None:
        self.focused()
        if widget and widget not in self.focus.candidates:
            wanted = "a button or a slider that is visible and enabled, and whose menu is not False"
            raise InvalidValueError(f'"{widget.name}" cannot have the focus, which needs {wanted}')
        self.focus.give(widget)
        self._settled_for = None

    def shown(self) -> list[Widget]:
        return [each for root in self._roots for each in root._shown()]

    def lay_out(self, root: Widget, size: tuple[int, int] | None = None) -> None:
        layout = self._layout_for(size)
        if root not in self._placed:
            layout.run(root)
            self._placed.add(root)
            self.layouts += 1

    def draw_list(self, size: tuple[int, int] | None = None) -> list[Shape]:
        """The shapes from back to front. It is the same list for as long as nothing changes."""
        self.refresh()
        layout, mouse = self._layout_for(size), self._interaction
        focused, hovered = self.focused(), mouse.hovered
        if focused and hovered is not focused and hovered in self.focus.candidates:
            hovered = None  # The keys have left it, and two that are lit would confuse.
        highlights = Highlights(focused, hovered, mouse.pressed)
        if highlights != self._highlights:
            for each in filter(None, (*highlights, *self._highlights)):
                self.invalidate(each, "color", resizes=False)
            self._highlights = highlights
        if self._shapes is None:
            for root in self._roots:
                if root not in self._painted and root.visible:
                    self.lay_out(root, size)
                    self._painted[root] = paint(root, self.theme, layout, highlights)
            self._shapes = [each for root in self._roots for each in self._painted.get(root, ())]
        return self._shapes

    def left_corners(self, size: tuple[int, int]) -> tuple[int, int]:
        """How far what was drawn reaches down from the top left, and up from the bottom left."""
        (width, height), rects = size, (root._rect for root in self._painted)
        spans = [(e.top, e.top + e.height) for e in rects if e.left < width / 4]
        upper = max((bottom for _, bottom in spans if bottom < height * 0.4), default=0)
        return upper, max((height - top for top, _ in spans if top > height * 0.6), default=0)

    def close(self) -> None:
        self._is_closed = True
        for root in [*self._roots]:
            self.remove(root)
        self._layout, self.interactive = None, []
        self.focus, self._interaction, self._highlights = Focus(), Interaction(self), Highlights()
        self.assets.close()

    def _layout_for(self, size: tuple[int, int] | None) -> Layout:
        size = size or self.session.input.size
        if self._layout is None or self._layout.window != size:
            self._invalidate_all()
            self._layout = Layout(self.theme, size)
        return self._layout

    def _invalidate_all(self) -> None:
        self._layout, self._placed, self._painted, self._shapes = None, set(), {}, None
