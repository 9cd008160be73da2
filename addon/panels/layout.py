"""What the panels have in common."""

import textwrap
from collections.abc import Callable
from typing import Any

from ...runtime.blend.convert.temporary_ids import is_temporary
from ..state.playing import last_play
from ..viewport.regions import SIDEBAR_TAB

_CHARACTER_WIDTH = 6.1  # Pixels at a scale of 1, a little above the average so that lines fit.
DIALOG_WIDTH, _DIALOG_COLUMNS = 440, 72  # In pixels, and in characters.


class Sidebar:
    """A panel in our tab of the 3D view's sidebar."""

    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = SIDEBAR_TAB


class ObjectPanel(Sidebar):
    """A panel of the active object. Play greys it out, as a sidebar that shrank would scroll."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if draw := cls.__dict__.get("draw"):
            cls.draw = _greyed_in_play(draw)  # type: ignore[attr-defined]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return users_object(context) is not None


def users_object(context: Any) -> Any:
    """The active object, or in a window that shows the game the one that was."""
    return _users_context(context).get("object", context.object)


def _users_context(context: Any) -> dict[str, Any]:
    play = last_play.running
    return play.saved.users_context() if play and is_temporary(context.scene) else {}


def _greyed_in_play(draw: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    def draw_panel(panel: Any, context: Any) -> None:
        panel.layout.enabled = last_play.running is None
        with context.temp_override(**_users_context(context)):
            draw(panel, context)

    return draw_panel


def split(layout: Any) -> Any:
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def labelled(layout: Any, label: str) -> Any:
    """The place for a value that is no property, in line with those of a `split` layout."""
    halves = layout.split(factor=0.4)
    name = halves.row()
    name.alignment = "RIGHT"
    name.label(text=label, translate=False)
    return halves


def draw_axes(layout: Any, holder: Any, name: str, heading: str) -> None:
    row = layout.row(heading=heading, align=True)
    for index, axis in enumerate("XYZ"):
        row.prop(holder, name, index=index, text=axis, toggle=True)


def paragraph(layout: Any, context: Any, text: str, indent: float = 0.0) -> None:
    """Draw wrapped text, which a label does not do by itself. `indent` is the pixels before it."""
    pixels = context.region.width / context.preferences.system.ui_scale - 60 - indent
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(10, int(pixels / _CHARACTER_WIDTH))):
        column.label(text=line, translate=False)


def dialog_paragraph(layout: Any, text: str) -> None:
    column = layout.column(align=True)
    for line in textwrap.wrap(text, _DIALOG_COLUMNS, break_on_hyphens=False):
        column.label(text=line, translate=False)


def alert(layout: Any, context: Any, text: str) -> None:
    column = layout.column()
    column.alert = True
    paragraph(column, context, text)


def open_areas(context: Any) -> list[Any]:
    return [area for window in context.window_manager.windows for area in window.screen.areas]


def redraw_sidebars(context: Any) -> None:
    """Redraw after a change of state that is not in the file, of which Blender hears nothing."""
    for area in open_areas(context):
        if area.type == "VIEW_3D":
            area.tag_redraw()
