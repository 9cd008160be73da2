"""`game.ui.theme`."""

from collections.abc import Callable
from typing import Any

from . import fields
from .assets import Assets
from .fields import Color, Field, FontSource


class Theme:
    """The font, colours and scale of all widgets. Colours are as they show on the screen."""

    __slots__ = ("_assets", "_font", "_on_change", "_values")

    font = Field[FontSource | None](None, fields.unchecked)
    font_size = Field[float](24.0, fields.font_size)
    text_color = Field[Color]((1.0, 1.0, 1.0, 1.0), fields.color)
    control_color = Field[Color]((0.24, 0.27, 0.33, 0.95), fields.color)
    accent_color = Field[Color]((0.2, 0.5, 0.95, 1.0), fields.color)
    # The window in which a unit is a pixel. In another, all is scaled so that this much fits.
    design_size = Field[tuple[float, float]]((1280.0, 720.0), fields.extent)

    def __init__(self, assets: Assets, on_change: Callable[[], None]) -> None:
        self._assets, self._on_change = assets, on_change
        self._values = {name: each.default for name, each in fields.fields_of(Theme).items()}
        self._font: Any = None  # Loaded when it is set, or else for the first text.

    def _get(self, field: Field[Any]) -> Any:
        return self._values[field.name]

    def _set(self, field: Field[Any], value: Any) -> None:
        if (value := field.checked("Theme", value)) != self._values[field.name]:
            if field.name == "font":
                self._font = self._assets.font(value)
            self._values[field.name] = value
            self._on_change()
