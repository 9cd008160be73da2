"""The Components panel."""

from typing import Any

import bpy

from ...runtime.blend.settings.component_properties import FIELDS
from ...runtime.session.scripts.arguments import choices_of, is_block_type
from ...runtime.session.scripts.evaluation import Unreadable
from ...runtime.session.scripts.fields import is_in_step
from ...runtime.session.scripts.reading import Description, Reader
from ..panels.layout import ObjectPanel, alert, labelled, paragraph
from .descriptions import descriptions


class PLAYGRAPH_PT_components(ObjectPanel, bpy.types.Panel):
    """The active object's components, each with its arguments."""

    bl_label = "Components"
    bl_order = 31

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        row = layout.row(align=True)
        row.operator("wm.call_menu", text="Add", icon="ADD").name = "PLAYGRAPH_MT_add_component"
        row.operator("playgraph.new_component", text="New", icon="FILE_NEW")
        for index, component in enumerate(context.object.playgraph.components):
            box, description = layout.box(), descriptions.recent(component.name)
            box.context_pointer_set("playgraph_component", component)
            _draw_header(box, index, component, description)
            if component.show_expanded:
                _draw_notes(box, context, index, component, description)
                column = box.column()
                for argument in component.args:
                    _draw_argument(column, index, argument, description.args.get(argument.name))


def _draw_header(layout: Any, index: int, component: Any, description: Description) -> None:
    row = layout.row(align=True)
    arrow = "DOWNARROW_HLT" if component.show_expanded else "RIGHTARROW"
    row.prop(component, "show_expanded", text="", icon=arrow, emboss=False)
    name = row.row(align=True)
    name.alert = bool(description.problem)
    name.prop(component, "name", text="")
    if location := description.location:
        show = row.operator("playgraph.show_script", text="", icon="TEXT")
        show.file, show.line, show.is_text = location
    row.menu("PLAYGRAPH_MT_component", text="", icon="DOWNARROW_HLT")
    row.operator("playgraph.remove_component", text="", icon="X", emboss=False).index = index


def _draw_notes(layout: Any, context: Any, index: int, component: Any, script: Description) -> None:
    if script.problem:
        alert(layout, context, script.problem)
        return
    if not is_in_step(component, script):
        text = "Reload Changed Args"
        layout.operator("playgraph.reload_component", text=text, icon="FILE_REFRESH").index = index
    if not script.is_complete:
        paragraph(layout, context, "It may have more args, known only when it runs")


def _draw_argument(layout: Any, index: int, argument: Any, default: Any) -> None:
    row = labelled(layout, argument.name).row(align=True)
    field = row.column(align=True)
    if argument.kind == "CHOICE":
        field.context_pointer_set("playgraph_argument", argument)
        field.menu("PLAYGRAPH_MT_argument_choices", text=argument.text or " ", translate=False)
    elif argument.kind == "DATA_BLOCK" and (blocks := _collection_of(default)):
        field.prop_search(argument, "block", bpy.data, blocks, text="")
    else:
        field.prop(argument, FIELDS[argument.kind], text="")
    if argument.is_edited:
        reset = row.operator("playgraph.reset_argument", text="", icon="LOOP_BACK", emboss=False)
        reset.index, reset.key = index, argument.name
    else:
        row.label(icon="BLANK1")
        if isinstance(default, Unreadable):
            field.active = False
            field.label(text="Set when it runs")


def _collection_of(default: Any) -> str | None:
    """Where `bpy.data` keeps that type of data-block."""
    each: Any
    for each in bpy.data.bl_rna.properties if is_block_type(default) else ():
        kind = each.type == "COLLECTION" and getattr(bpy.types, each.fixed_type.identifier, None)
        if kind and kind is not bpy.types.ID and issubclass(default, kind):
            return str(each.identifier)
    return None


def _index_of(context: Any) -> int:
    return list(context.object.playgraph.components).index(context.playgraph_component)


class PLAYGRAPH_MT_add_component(bpy.types.Menu):
    """Add one of the components in the file's scripts. Type to search"""

    bl_label = "Add Component"
    bl_options = {"SEARCH_ON_KEY_PRESS"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("playgraph.add_component", text="By Name...", icon="SYNTAX_OFF")
        layout.separator()
        names = Reader().offered()
        for name in names:
            layout.operator("playgraph.add_component", text=name, translate=False).name = name
        if not names:
            layout.label(text="No script has a component yet")


class PLAYGRAPH_MT_component(bpy.types.Menu):
    """Reload or move this component"""

    bl_label = "Component"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        index, last = _index_of(context), len(context.object.playgraph.components) - 1
        reload = layout.operator("playgraph.reload_component", text="Reload", icon="FILE_REFRESH")
        reload.index = index
        layout.separator()
        for direction, end in (("UP", 0), ("DOWN", last)):
            row, text = layout.row(), f"Move {direction.title()}"
            row.enabled = index != end
            move = row.operator("playgraph.move_component", text=text, icon=f"TRIA_{direction}")
            move.index, move.direction = index, direction


class PLAYGRAPH_MT_argument_choices(bpy.types.Menu):
    """Which member of the script's set the component gets"""

    bl_label = "Choices"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        index, key = _index_of(context), context.playgraph_argument.name
        members = descriptions.recent(context.playgraph_component.name).args.get(key)
        for member in map(str, choices_of(members) if isinstance(members, set | frozenset) else ()):
            choose = layout.operator("playgraph.choose_argument", text=member, translate=False)
            choose.index, choose.key, choose.choice = index, key, member
