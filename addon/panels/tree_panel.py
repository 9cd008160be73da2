"""The Scene Graph panel."""

from typing import Any

import bpy

from ...runtime.apps.inspection.parenting import INSTANCED
from ...runtime.core.graph import Relation
from ..state.playing import last_play
from .game_tree import GameTree
from .layout import Sidebar, paragraph
from .paging import draw_pager
from .tree_operators import shown_tree
from .tree_rows import (
    MAX_ROWS,
    ControllerRow,
    Detail,
    EvaluationRow,
    Link,
    LinkRow,
    ObjectRow,
    PagerRow,
    Row,
)

_OBJECT_ICONS = {"GPENCIL": "GREASEPENCIL", "LIGHT_PROBE": "LIGHTPROBE"}
_ICON_WIDTH = 20  # Pixels at a scale of 1.
_RELATIONS = {
    Relation.NORMAL: ("LINKED", "It moves, turns and scales with its parent"),
    Relation.VERTEX: ("VERTEXSEL", "It moves with one vertex of its parent"),
    Relation.TRIANGLE: ("FACESEL", "It moves and turns with three vertices of its parent"),
    Relation.BONE: ("BONE_DATA", "It moves, turns and scales with a bone of its parent"),
    Relation.PATH: ("CURVE_PATH", "It moves along its parent's path"),
    INSTANCED: ("OUTLINER_COLLECTION", "It is in the collection that its parent instances"),
}


class PLAYGRAPH_PT_tree(Sidebar, bpy.types.Panel):
    bl_label = "Scene Graph"
    bl_order = 20
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        tree, outline = shown_tree(context)
        buttons = layout.row(align=True)
        buttons.operator("playgraph.tree_show_active")
        buttons.operator("playgraph.tree_collapse")
        if outline.top_node(tree) is not None:
            buttons = layout.row(align=True)
            buttons.operator("playgraph.tree_up", icon="FILE_PARENT")
            buttons.operator("playgraph.tree_up", text="Roots", icon="HOME").to_roots = True

        column, rows = layout.box().column(align=True), outline.rows(tree)
        for row in rows:
            _draw_row(column, context, row)
        if not rows:
            column.label(text="No objects")
        if len(rows) >= MAX_ROWS:
            paragraph(layout, context, "Collapse some objects to see the rest")
        if isinstance(tree, GameTree) and (added := tree.added_controllers()):
            _draw_added(layout.box().column(align=True), added)


def object_icon(object_type: str) -> str:
    return "OUTLINER_OB_" + _OBJECT_ICONS.get(object_type, object_type)


def _draw_row(column: Any, context: Any, row: Row) -> None:
    match row:
        case PagerRow():
            draw_pager(_indented(column, row.depth), row.page, "playgraph.tree_page", key=row.key)
        case ObjectRow():
            _draw_object(_indented(column, row.depth), row)
        case LinkRow():
            column.separator(factor=0.6)
            for detail in _link_details(row.link):
                _draw_detail(column, row, detail)
        case ControllerRow():
            _draw_detail(column, row, row.controller)
        case EvaluationRow():
            _draw_detail(column, row, row.detail)
            for note in row.detail.notes:
                (line := _indented(column, row.depth + 1)).active = False
                paragraph(line, context, note, (row.depth + 1) * _ICON_WIDTH)


def _draw_object(line: Any, row: ObjectRow) -> None:
    entry = row.entry
    if row.is_expanded is None:
        line.label(icon="BLANK1")
    else:
        icon = "DOWNARROW_HLT" if row.is_expanded else "RIGHTARROW"
        toggle = line.operator("playgraph.tree_toggle", text="", icon=icon, emboss=False)
        toggle.key, toggle.depth = row.key, row.depth
    state = ", hidden and so not active in play" if entry.is_hidden else ""
    detail = Detail(object_icon(entry.type), entry.name, f'Select "{entry.name}"{state}')
    _draw_button(line, row.key, detail, entry.is_hidden, depress=entry.is_selected)


def _draw_detail(column: Any, row: LinkRow | ControllerRow | EvaluationRow, detail: Detail) -> None:
    line = _indented(column, row.depth)
    line.scale_y = 0.85
    line.label(icon="BLANK1")
    _draw_button(line, row.key, detail, row.is_hidden, emboss=False)


def _draw_button(line: Any, key: str, detail: Detail, is_hidden: bool, **look: bool) -> None:
    cell = line.row(align=True)
    cell.alignment, cell.active = "LEFT", not is_hidden
    select = "playgraph.tree_select" + ("_in_game" if last_play.running else "")
    button = cell.operator(select, text=detail.text, icon=detail.icon, translate=False, **look)
    button.key, button.tooltip = key, detail.tooltip


def _draw_added(column: Any, controllers: list[str]) -> None:
    column.label(text="Game Controllers")
    for text in controllers:
        column.label(text=text, icon="SCRIPT", translate=False)


def _link_details(link: Link) -> tuple[Detail, Detail]:
    """The relation, then the parent-inverse node: the order in which they apply."""
    icon, meaning = _RELATIONS[link.relation]
    text = f"Bone {link.bone}" if link.relation == Relation.BONE else link.relation.title()
    if link.slow_offset:
        text += f", Slow {link.slow_offset:.4g}"
        meaning += f", and lags with a slow offset of {link.slow_offset:.4g}"
    effect = "It is the identity, and changes nothing" if link.is_identity else "It adds an offset"
    inverse = "Inverse: Identity" if link.is_identity else "Inverse: Offset"
    tooltip = f"The parent-inverse node, which joins the object below to its parent.\n{effect}"
    relation = Detail(icon, text, f"Relation: {text}.\n{meaning}")
    return relation, Detail("ORIENTATION_PARENT", inverse, tooltip)


def _indented(column: Any, depth: int) -> Any:
    line = column.row(align=True)
    for _ in range(depth):
        line.label(icon="BLANK1")
    return line
