"""`game.ui`."""

from collections.abc import Callable, Iterator
from typing import Any, TypedDict, Unpack

from ...core.errors import DestroyedError, NotFoundError
from ...core.wording import suggestion
from .canvas import Canvas
from .fields import Color, FontSource, ImageSource, Size
from .theme import Theme
from .widget import Widget


class Options(TypedDict, total=False):
    """What every widget takes."""

    parent: Widget | str | None
    anchor: str | None
    offset: tuple[float, float]
    size: Size
    visible: bool
    enabled: bool
    color: Color | None


class TextOptions(Options, total=False):
    font: FontSource | None
    font_size: float | None


class ButtonOptions(TextOptions, total=False):
    on_click: Callable[[], object] | None
    menu: bool | None


class BarOptions(Options, total=False):
    minimum: float
    maximum: float


class SliderOptions(BarOptions, total=False):
    step: float | None
    on_change: Callable[[float], object] | None
    menu: bool | None


class ContainerOptions(Options, total=False):
    spacing: float
    padding: float | None
    menu: bool | None


class UI:
    """The HUD and menus: makes widgets, and finds them by name."""

    __slots__ = ("_canvas",)

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas

    def label(self, name: str, text: object = "", **options: Unpack[TextOptions]) -> Widget:
        return self._add("label", name, options, text=text)

    def image(self, name: str, image: ImageSource, **options: Unpack[Options]) -> Widget:
        """Show an image data-block, which may be given by name, or a file."""
        return self._add("image", name, options, image=image)

    def bar(self, name: str, value: float = 0.0, **options: Unpack[BarOptions]) -> Widget:
        return self._add("bar", name, options, value=value)

    def button(self, name: str, text: object = None, **options: Unpack[ButtonOptions]) -> Widget:
        """Add a button, which with no `text` shows its name. `on_click` gets no arguments."""
        return self._add("button", name, options, text=name if text is None else text)

    def slider(self, name: str, value: float = 0.0, **options: Unpack[SliderOptions]) -> Widget:
        """Add a slider. `on_change` gets each value that the player gives it."""
        return self._add("slider", name, options, value=value)

    def row(self, name: str, **options: Unpack[ContainerOptions]) -> Widget:
        """Add a row, which places the widgets whose `parent` it is from left to right."""
        return self._add("row", name, options)

    def column(self, name: str, **options: Unpack[ContainerOptions]) -> Widget:
        """Add a column, which places the widgets whose `parent` it is from top to bottom."""
        return self._add("column", name, options)

    def __getitem__(self, name: str) -> Widget:
        if found := self.get(name):
            return found
        hint = suggestion(name, self._canvas.widgets)
        raise NotFoundError(f"There is no widget {name!r:.80}{hint}")

    def get(self, name: str) -> Widget | None:
        if self._canvas.session.is_closed and not self._canvas.widgets:
            raise DestroyedError(f"The game is closed, so it has no widget {name!r:.80}")
        return self._canvas.widgets.get(name) if isinstance(name, str) else None

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._canvas.widgets

    def __iter__(self) -> Iterator[Widget]:
        return iter([*self._canvas.widgets.values()])

    def __len__(self) -> int:
        return len(self._canvas.widgets)

    @property
    def theme(self) -> Theme:
        return self._canvas.theme

    @property
    def focus(self) -> Widget | None:
        """The control that the keys and the pad work. With None, they are all the game's."""
        return self._canvas.focused()

    @focus.setter
    def focus(self, control: Widget | str | None) -> None:
        self._canvas.set_focus(self._found(control))

    def _add(self, kind: str, name: str, options: Any, **last: Any) -> Widget:
        parent = self._found(options.pop("parent", None))
        return self._canvas.add(kind, name, parent, options | last)  # A value after its limits.

    def _found(self, given: Widget | str | None) -> Widget | None:
        if not isinstance(given, Widget):
            return None if given is None else self[given]
        given._check()
        if given._canvas is not self._canvas:
            raise NotFoundError(f'The widget "{given.name}" belongs to another game')
        return given
