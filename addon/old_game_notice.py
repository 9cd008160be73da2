"""The warning that saving loses an old file's game data, and its Import button."""

from functools import partial
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..runtime.blend.convert.file_scripts import components_in_file
from ..runtime.blend.legacy.importing import REPORT_TEXT, import_for_saving, is_imported
from .old_game import opened
from .panels.layout import DIALOG_WIDTH, Sidebar, dialog_paragraph, open_areas, paragraph
from .state.consent import consent
from .state.playing import last_play

_MAX_LINES = 5  # Of the report, in the panel.
_FOR_ONE_CALL: Any = {"options": {"HIDDEN", "SKIP_SAVE"}}


def _warning() -> list[str]:
    if opened.game is None:
        facts = [f"{opened.error}.", "Saving will lose whatever game data it has."]
    else:
        if opened.is_saved_over:
            risk = "It was saved without them. Before you close it, import them and save again."
        else:
            risk = "Blender does not save them. Import them to keep them, and to play."
        facts = [f"This BGE or UPBGE file has {opened.game.contents}.", risk]
    # Said in advance too, since no dialog follows a save that is made on quitting.
    promise = 'Before the first save, the original is copied to a ".original.blend" beside it.'
    return facts + [promise] * (not opened.is_saved_over)


def _play(**overrides: Any) -> None:
    operators: Any = bpy.ops
    with bpy.context.temp_override(**overrides):
        if operators.playgraph.play.poll():
            operators.playgraph.play("INVOKE_DEFAULT")


class PLAYGRAPH_OT_import_old_game(bpy.types.Operator):
    """Carry this file's logic bricks, game properties, components and physics over to Playgraph"""

    bl_idname = "playgraph.import_old_game"
    bl_label = "Import Old Game"
    bl_options = {"UNDO"}  # noqa: RUF012

    then_play: BoolProperty(**_FOR_ONE_CALL)  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("This file has no old game data to import, or is playing")
        return bool(opened.game or opened.error) and last_play.running is None

    def execute(self, context: Any) -> set[Any]:
        if opened.game is None:
            self.report({"ERROR"}, opened.error)
            return {"CANCELLED"}
        if is_imported():
            self.report({"INFO"}, "This file's game data has been imported already")
            return {"CANCELLED"}
        scripts = components_in_file()
        count = len(import_for_saving(opened.game).lines())
        if components_in_file() != scripts:  # An earlier answer was not about these.
            consent.give(None)
        message = f"Imported {opened.game.contents}"
        if count:
            self.report({"WARNING"}, f'{message}. Not carried over: {count}; see "{REPORT_TEXT}"')
        else:
            self.report({"INFO"}, message)
        for area in open_areas(context):
            area.tag_redraw()
        if self.then_play:  # After the undo step, which must not hold the game's scene.
            bpy.app.timers.register(partial(_play, window=context.window, area=context.area))
        return {"FINISHED"}


class PLAYGRAPH_OT_play_without_import(bpy.types.Operator):
    """Play the scene without its old logic and physics"""

    bl_idname = "playgraph.play_without_import"
    bl_label = "Play Without"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Any) -> set[Any]:
        opened.plays_without = True
        _play()
        return {"FINISHED"}


class PLAYGRAPH_OT_old_game_notice(bpy.types.Operator):
    """This file holds game data that Blender does not save"""

    bl_idname = "playgraph.old_game_notice"
    bl_label = "Old Game Data"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    before_play: BoolProperty(**_FOR_ONE_CALL)  # type: ignore[valid-type]

    def invoke(self, context: Any, event: Any) -> Any:
        if not opened.is_at_risk:
            return {"CANCELLED"}
        return context.window_manager.invoke_popup(self, width=DIALOG_WIDTH)

    def execute(self, context: Any) -> set[Any]:
        return {"CANCELLED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text="Saving will lose this file's game data", icon="ERROR")
        for sentence in _warning():
            dialog_paragraph(layout, sentence)
        layout.separator()
        row, plays = layout.split(), self.before_play
        if opened.game:
            text = "Import and Play" if plays else "Import"
            button = row.row().template_popup_confirm
            button("playgraph.import_old_game", text=text, cancel_text="").then_play = plays
        if plays:
            options = {"text": "Play Without", "cancel_text": "", "cancel_default": True}
            row.row().template_popup_confirm("playgraph.play_without_import", **options)
        row.row().template_popup_confirm("", text="", cancel_text="Cancel" if plays else "Not Now")


class PLAYGRAPH_PT_old_game(Sidebar, bpy.types.Panel):
    """The warning and its Import button, and afterwards what the import left out."""

    bl_label = "Old Game"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(opened.is_at_risk or (opened.game and REPORT_TEXT in bpy.data.texts))

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if opened.is_at_risk:
            for sentence in _warning():
                paragraph(layout, context, sentence)
            if opened.game:
                row = layout.row()
                row.alert, row.scale_y = True, 1.5
                row.operator("playgraph.import_old_game", text="Import", icon="IMPORT")
            return
        lines = bpy.data.texts[REPORT_TEXT].as_string().splitlines()
        paragraph(layout, context, f'Not carried over: {len(lines)}. See the text "{REPORT_TEXT}".')
        for line in lines[:_MAX_LINES]:
            paragraph(layout.box(), context, line)


def _draw_in_top_bar(menu: Any, context: Any) -> None:
    """Draw a lasting warning: the sidebar may be closed, and a dialog is soon dismissed."""
    if opened.is_at_risk and last_play.running is None:
        row = menu.layout.row()
        row.alert, row.emboss, row.operator_context = True, "NORMAL", "INVOKE_DEFAULT"
        row.operator("playgraph.old_game_notice", text="Game Data Not Imported", icon="ERROR")


def register() -> None:
    bpy.types.TOPBAR_MT_editor_menus.append(_draw_in_top_bar)


def unregister() -> None:
    bpy.types.TOPBAR_MT_editor_menus.remove(_draw_in_top_bar)
