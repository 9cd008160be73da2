"""What widgets look like, as a list of shapes that the window and screenshots both draw."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .assets import Font, Picture
from .layout import Layout, anchor_of, knob_travel
from .theme import Theme
from .widget import CONTAINERS, Rect, Widget

Rgba = tuple[float, ...]  # sRGB, with straight alpha.

_RADIUS, _RING, _TRACK = 8, 3, 8  # In units.
_DISABLED_ALPHA = 0.4
_SHADOW_ALPHA = 0.6  # Under a label, so that it can be read against a bright sky.
_HOVERED, _PRESSED = 0.4, 0.8  # How much of the accent is mixed into a button.
_WHITE = 1.0, 1.0, 1.0, 1.0


class Box(NamedTuple):
    """A rounded rectangle, or with a `border` only its outline. A `picture` multiplies `color`."""

    rect: Rect
    color: Rgba
    radius: float = 0.0
    border: float = 0.0
    picture: Picture | None = None


class Text(NamedTuple):
    """One line, from the left end of its baseline."""

    x: int
    y: int
    color: Rgba
    text: str
    font: Font
    size: int


class Highlights(NamedTuple):
    """The controls that look different for the moment."""

    focused: Widget | None = None
    hovered: Widget | None = None
    pressed: Widget | None = None


Shape = Box | Text


def paint(root: Widget, theme: Theme, layout: Layout, highlights: Highlights) -> list[Shape]:
    shapes: list[Shape] = []
    for widget in root._shown():
        alpha = 1.0 if widget._is_enabled() or widget._kind in CONTAINERS else _DISABLED_ALPHA
        for shape in _shapes(widget, theme, layout, highlights):
            if isinstance(shape, Text) or min(shape.rect[2:]) > 0:
                shapes.append(shape._replace(color=(*shape.color[:3], shape.color[3] * alpha)))
    return shapes


def _shapes(widget: Widget, theme: Theme, layout: Layout, marks: Highlights) -> Iterator[Shape]:
    kind, rect, own = widget._kind, widget._rect, widget._values["color"]
    colors = theme._values
    ink, base, accent = colors["text_color"], colors["control_color"], colors["accent_color"]
    radius = min(layout.pixels(_RADIUS), min(rect[2:]) / 2)
    if kind == "label":
        ink = own or ink
        if max(ink[:3]) > 0.5:
            drop, shadow = max(1, widget._paragraph[1].size // 20), _SHADOW_ALPHA * ink[3]
            yield from _lines(widget, (0.0, 0.0, 0.0, shadow), layout, drop)
        yield from _lines(widget, ink, layout)
    elif kind == "image":
        yield Box(rect, own or _WHITE, picture=widget._resolved["image"])
    elif kind == "button":
        is_lit = widget is marks.hovered or widget is marks.focused
        share = _PRESSED if widget is marks.pressed is marks.hovered else _HOVERED * is_lit
        yield Box(rect, _mixed(own or base, accent, share), radius)
        yield from _lines(widget, ink, layout)
    elif kind == "bar":
        yield Box(rect, base, radius / 2)
        filled = rect._replace(width=round(rect.width * widget._share()))
        yield Box(filled, own or accent, min(radius, filled.width) / 2)
    elif kind == "slider":
        (left, length), middle = knob_travel(widget), rect.top + rect.height // 2
        half, at = max(1, layout.pixels(_TRACK / 2)), round(length * widget._share())
        yield Box(Rect(left, middle - half, length, 2 * half), _mixed(base, ink, 0.2), half)
        yield Box(Rect(left, middle - half, at, 2 * half), own or accent, min(half, at / 2))
        knob = round(rect.height * (0.36 if widget in (marks.hovered, marks.pressed) else 0.3))
        yield Box(Rect(left + at - knob, middle - knob, 2 * knob, 2 * knob), ink, knob)
    elif own:
        fills = rect.width >= layout.window[0] or rect.height >= layout.window[1]
        yield Box(rect, own, 0 if fills else radius)
    if widget is marks.focused:
        yield Box(rect, accent, radius, max(1, layout.pixels(_RING)))


def _lines(widget: Widget, color: Rgba, layout: Layout, drop: int = 0) -> Iterator[Text]:
    paragraph, (left, top, width, height) = widget._paragraph[1], widget._rect
    halves = 1 if widget._kind == "button" else anchor_of(widget)[0]
    y, size = top + (height - paragraph.height) // 2 + paragraph.baseline + drop, paragraph.size
    for text, used in paragraph.lines:
        if text and -size < y < layout.window[1] + size:
            x = left + (width - used) * halves // 2 + drop
            yield Text(x, y, color, text, paragraph.font, size)
        y += paragraph.line_height


def _mixed(first: Any, second: Any, share: float) -> Rgba:
    return tuple(a + (b - a) * share for a, b in zip(first, second, strict=True))
