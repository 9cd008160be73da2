"""`Widget`: one label, image, bar, button, slider, row or column."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.checks import checked_number
from ...core.errors import DestroyedError, InvalidValueError, NotFoundError
from ...scene.objects import GameObject
from . import fields
from .binding import Binding
from .fields import Color, Field, FontSource, ImageSource, Size, TextField

if TYPE_CHECKING:
    from .canvas import Canvas

CONTROLS, CONTAINERS = ("button", "slider"), ("row", "column")


class Rect(NamedTuple):
    """In the pixels of `game.input`, from the top left."""

    left: int
    top: int
    width: int
    height: int


class Widget:
    """A part of the HUD or of a menu. Lengths are in units of the theme's `design_size`."""

    __slots__ = (
        "_binding", "_canvas", "_children", "_hash", "_kind", "_level", "_name", "_paragraph",
        "_parent", "_rect", "_resolved", "_root", "_size", "_values",
    )  # fmt: skip

    anchor = Field[str | None](None, fields.anchor, resizes=True)
    offset = Field[tuple[float, float]]((0.0, 0.0), fields.offset, resizes=True)
    size = Field[Size]((None, None), fields.size, resizes=True)
    visible = Field[bool](True, fields.flag, resizes=True)
    enabled = Field[bool](True, fields.flag)
    color = Field[Color | None](None, fields.color)
    menu = Field[bool | None](None, fields.flag, "button slider row column")
    text = TextField("", fields.string, "label button", resizes=True)
    font = Field[FontSource | None](None, fields.unchecked, "label button", resizes=True)
    font_size = Field[float | None](None, fields.font_size, "label button", resizes=True)
    image = Field[ImageSource]("", fields.unchecked, "image", resizes=True)
    value = Field[float](0.0, checked_number, "bar slider")
    minimum = Field[float](0.0, checked_number, "bar slider")
    maximum = Field[float](1.0, checked_number, "bar slider")
    step = Field[float | None](None, fields.length, "slider")
    spacing = Field[float](10.0, fields.length, "row column", resizes=True)
    padding = Field[float | None](None, fields.length, "row column", resizes=True)
    on_click = Field[Callable[[], object] | None](None, fields.function, "button")
    on_change = Field[Callable[[float], object] | None](None, fields.function, "slider")

    def __init__(self, canvas: Canvas, kind: str, name: str, parent: Widget | None) -> None:
        self._canvas, self._kind, self._name, self._parent = canvas, kind, name, parent
        self._hash = zlib.crc32(name.encode(errors="replace"))
        self._root: Widget = parent._root if parent else self
        self._children: list[Widget] = []
        self._values = {
            name: each.default for name, each in FIELDS.items() if kind in (each.kinds or (kind,))
        }
        self._resolved: dict[str, Any] = {}  # Loaded fonts and images, and wrapped callbacks.
        self._level: object = None  # That it ends with.
        self._binding: Binding | None = None
        self._paragraph: Any = None  # What was last wrapped, and the result.
        self._size, self._rect = (0, 0), Rect(0, 0, 0, 0)

    def __repr__(self) -> str:
        return f"<{self._kind} {self._name!r}>"

    def __hash__(self) -> int:
        return self._hash  # No address, so that a set has the same order in a replay.

    @property
    def name(self) -> str:
        return self._name

    @property
    def kind(self) -> str:
        """The name of the method that made it, such as "label"."""
        return self._kind

    @property
    def alive(self) -> bool:
        return self._canvas.widgets.get(self._name) is self

    @property
    def parent(self) -> Widget | None:
        return self._parent

    @property
    def children(self) -> tuple[Widget, ...]:
        return tuple(self._children)

    @property
    def rect(self) -> Rect:
        """Its left, top, width and height, in the pixels of `game.input`."""
        self._check()
        self._canvas.refresh()
        self._canvas.lay_out(self._root)
        return self._rect

    def bind(self, obj: GameObject | None, key: str = "", text: str = "{}") -> None:
        """Have a label or a bar show a game property, or with None stop. `{}` is the value."""
        self._check()
        if self._kind not in ("label", "bar"):
            raise InvalidValueError(f'"{self._name}" is a {self._kind}: bind a label or a bar')
        if not (obj is None or isinstance(obj, GameObject)):
            raise InvalidValueError(f'"{self._name}": bind takes a game object, not {obj!r:.80}')
        if obj is not None and not (isinstance(key, str) and key in obj):
            raise NotFoundError(f'"{self._name}": "{obj.name}" has no property {key!r:.80}')
        self._canvas.bind(self, None if obj is None else Binding(lambda: obj, key, str(text)))

    def remove(self) -> None:
        """Remove it with all that it holds. A second call does nothing."""
        if self.alive:
            self._canvas.remove(self)

    def _check(self) -> None:
        if not self.alive:
            raise DestroyedError(f'The widget "{self._name}" was removed, or its scene has ended')

    def _get(self, field: Field[Any]) -> Any:
        if self._binding and self.alive:
            self._refresh()
        self._check_has(field.name)
        return self._values[field.name]

    def _set(self, field: Field[Any], value: Any) -> None:
        self._check()
        if self._binding and field.name in ("text", "value"):
            self._check_has(field.name)
            raise InvalidValueError(f'"{self._name}" shows a property: call bind(None) first')
        self._change(field.name, value)

    def _check_has(self, name: str) -> None:
        if name not in self._values:
            known = ", ".join(self._values)
            raise InvalidValueError(f'The {self._kind} "{self._name}" has no {name}, only {known}')

    def _change(self, name: str, value: Any) -> None:
        self._check_has(name)
        field, canvas, values = FIELDS[name], self._canvas, self._values
        value = field.checked(self._name, value)
        if self._kind == "slider" and name == "value":
            value = max(values["minimum"], min(value, values["maximum"]))
        if value == values[name] and (name != "image" or name in self._resolved):
            return
        if name == "image":
            self._resolved[name] = canvas.assets.picture(value)
        elif name == "font":
            self._resolved[name] = None if value is None else canvas.assets.font(value)
        elif name in ("on_click", "on_change"):
            self._resolved[name] = value and canvas.session.script_callback(self._name, name, value)
        values[name] = value
        if self._kind == "slider" and name in ("minimum", "maximum"):
            self._change("value", values["value"])
        # A container with a colour has padding.
        resizes = field.resizes or (name == "color" and self._kind in CONTAINERS)
        canvas.invalidate(self, name, resizes)

    def _refresh(self) -> None:
        """Take the value of the property that it is bound to."""
        if self._binding and self._kind == "bar":
            self._change("value", self._binding.number())
        elif self._binding:
            self._change("text", self._binding.text())

    def _share(self) -> float:
        """How full a bar or a slider is, from 0 to 1."""
        value, low, high = (self._values[name] for name in ("value", "minimum", "maximum"))
        return float(max(0.0, min((value - low) / (high - low), 1.0))) if high > low else 0.0

    def _ancestry(self) -> Iterator[Widget]:
        """Itself, its parent, and so on."""
        widget: Widget | None = self
        while widget:
            yield widget
            widget = widget._parent

    def _inherited(self, name: str) -> Any:
        found = (each._values.get(name) for each in self._ancestry())
        return next((value for value in found if value is not None), None)

    def _is_enabled(self) -> bool:
        return all(each._values["enabled"] for each in self._ancestry())

    def _shown(self) -> Iterator[Widget]:
        """Itself and what it holds, as far as they are visible, in the order of drawing."""
        if self._values["visible"]:
            yield self
            for child in self._children:
                yield from child._shown()


FIELDS = fields.fields_of(Widget)
