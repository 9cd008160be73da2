"""Layout: a widget is measured from its content up, and then placed from its anchor down."""

import math

from .fields import ANCHORS
from .text import wrap
from .theme import Theme
from .widget import CONTAINERS, Rect, Widget

# In units.
_MARGIN = 20  # Between an anchor and the window's edge.
_PANEL_PADDING = 20  # Of a row or a column that has a colour.
_BUTTON_PADDING = 24, 8
_SIZES = {"bar": (240, 20), "slider": (240, 32)}
_LARGEST_FONT = 1000  # In pixels.
_STRETCHED = ("button", "slider", "bar")  # To the width of their column.


class Layout:
    """Lays widgets out for one size of window, in whole pixels."""

    def __init__(self, theme: Theme, window: tuple[int, int]) -> None:
        self._theme, self.window = theme, window
        self.scale = min(has / wants for has, wants in zip(window, theme.design_size, strict=True))

    def pixels(self, units: float) -> int:
        return round(units * self.scale)

    def run(self, root: Widget) -> None:
        margin = self.pixels(_MARGIN)
        self._measure(root, self.window[0] - 2 * margin, self.window)
        corner = []
        for whole, size, halves in zip(self.window, root._size, anchor_of(root), strict=True):
            inset = max(0, min(margin, (whole - size) // 2))
            corner.append(inset + (whole - size - 2 * inset) * halves // 2)
        self._place(root, corner, root._size)

    def _measure(self, widget: Widget, room: int, whole: tuple[int, int]) -> None:
        """Set `_size`. Text wraps at the width `room`, and an infinite size means `whole`."""
        values, kind = widget._values, widget._kind
        width, height = (
            None if units is None else most if units == math.inf else self.pixels(units)
            for units, most in zip(values["size"], whole, strict=True)
        )
        room = room if width is None else width
        if kind in CONTAINERS:
            natural = self._measure_children(widget, room, whole[1] if height is None else height)
        elif kind == "image":
            picture = widget._resolved["image"]
            zoom = self.scale if height is None else height / picture.height
            zoom = zoom if width is None else width / picture.width
            natural = round(picture.width * zoom), round(picture.height * zoom)
        elif kind in _SIZES:
            natural = self.pixels(_SIZES[kind][0]), self.pixels(_SIZES[kind][1])
        else:
            natural = self._measure_text(widget, room)
        widget._size = (
            max(1, natural[0]) if width is None else width,
            max(1, natural[1]) if height is None else height,
        )

    def _measure_text(self, widget: Widget, room: int) -> tuple[int, int]:
        theme, values = self._theme, widget._values
        across, down = (2 * self.pixels(e) * (widget._kind == "button") for e in _BUTTON_PADDING)
        if not (font := widget._resolved.get("font") or theme._font):
            font = theme._font = theme._assets.font(None)
        size = max(1, min(self.pixels(values["font_size"] or theme.font_size), _LARGEST_FONT))
        # A button of a given width gives up its padding before it wraps.
        asked = values["text"], font, size, room - across * (values["size"][0] is None)
        if not widget._paragraph or widget._paragraph[0] != asked:
            widget._paragraph = asked, wrap(*asked)
        return widget._paragraph[1].width + across, widget._paragraph[1].height + down

    def _measure_children(self, widget: Widget, width: int, height: int) -> tuple[int, int]:
        padding, spacing = self._gaps(widget)
        inner = max(0, width - 2 * padding), max(0, height - 2 * padding)
        for child in widget._children:
            self._measure(child, inner[0], inner)
        sizes = [each._size for each in widget._children if each._values["visible"]]
        axis = int(widget._kind == "column")
        along = sum(size[axis] for size in sizes) + spacing * max(0, len(sizes) - 1) + 2 * padding
        across = max((size[1 - axis] for size in sizes), default=0) + 2 * padding
        return (across, along) if axis else (along, across)

    def _place(self, widget: Widget, corner: list[int], size: tuple[int, int]) -> None:
        right, down = map(self.pixels, widget._values["offset"])
        rect = widget._rect = Rect(corner[0] + right, corner[1] + down, *size)
        if not widget._children:
            return
        (padding, spacing), axis = self._gaps(widget), int(widget._kind == "column")
        inner = [each - 2 * padding for each in size]
        used = sum(e._size[axis] + spacing for e in widget._children if e._values["visible"])
        along = (inner[axis] - used + spacing) * anchor_of(widget)[axis] // 2
        for child in widget._children:
            width, height = child._size
            if axis and child._kind in _STRETCHED and child._values["size"][0] is None:
                width = max(1, inner[0])
            if axis:
                x, y = (inner[0] - width) * anchor_of(child)[0] // 2, along
            else:
                halves = anchor_of(child)[1] if child._values["anchor"] else 1
                x, y = along, (inner[1] - height) * halves // 2
            self._place(child, [rect.left + padding + x, rect.top + padding + y], (width, height))
            along += (child._size[axis] + spacing) * child._values["visible"]

    def _gaps(self, widget: Widget) -> tuple[int, int]:
        values = widget._values
        if (padding := values["padding"]) is None:
            padding = _PANEL_PADDING * bool(values["color"])
        return self.pixels(padding), self.pixels(values["spacing"])


def anchor_of(widget: Widget) -> tuple[int, int]:
    """Its anchor, or else its parent's, in halves of the way across and down."""
    return ANCHORS[widget._inherited("anchor") or "top_left"]


def knob_travel(slider: Widget) -> tuple[int, int]:
    """The left end of the path of a slider's knob, and the path's length."""
    left, _, width, height = slider._rect
    return left + height // 2, max(1, width - height)
