"""The Report panel's buttons: selecting a line's object, and paging."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ...runtime.blend.convert.report import ReportLine, uid_of
from ...runtime.game import main_scene_of
from ...runtime.scene.objects import object_at
from ..state.playing import last_play
from .layout import redraw_sidebars
from .paging import Page, PageOperator
from .selection import Outcome, select

_PAGE_SIZE = 8  # A line takes about five rows.
_page_numbers: dict[str, int] = {}  # By scene.


def report_page() -> Page:
    return Page.nearest(_page_numbers.get(last_play.scene, 1), _PAGE_SIZE, len(last_play.report))


def subject_of(line: ReportLine) -> Any:
    """The data-block that the line is about, or None."""
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    for kind in ("objects", "scenes", *kinds):
        blocks = getattr(bpy.data, kind)
        if uid_of(line):
            found = [each for each in blocks if each.session_uid == uid_of(line)]
        else:
            found = [each for each in blocks if each.name == line.object]
        if found:
            return found[0]
    return None


class _FromLine:
    """An operator that selects the object of the report's `line`."""

    bl_label = "Select Object"

    line: IntProperty(min=0, options={"HIDDEN"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        if self.line >= len(last_play.report):
            return Outcome(False, "That line is no longer in the report").reported_by(self)
        line = last_play.report[self.line]
        subject = subject_of(line)
        if isinstance(subject, bpy.types.Object):
            return self.select(context, subject).reported_by(self)
        if subject is not None:
            what = f'the {subject.bl_rna.name.lower()} "{subject.name}"'
            message = f"This is about {what}, so there is no object to select"
        elif uid_of(line):
            message = f'"{line.object}" has been deleted since the last play'
        else:
            message = f'No object is named "{line.object}": it is a file, or was renamed or deleted'
        return Outcome(False, message).reported_by(self)

    def select(self, context: Any, obj: Any) -> Outcome:
        raise NotImplementedError


class PLAYGRAPH_OT_report_select(_FromLine, bpy.types.Operator):
    """Select the object that this is about, and make it active"""

    bl_idname = "playgraph.report_select"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is None

    def select(self, context: Any, obj: Any) -> Outcome:
        return select(context, obj)


class PLAYGRAPH_OT_report_select_in_game(_FromLine, bpy.types.Operator):
    """Highlight the object that this is about in the game"""

    bl_idname = "playgraph.report_select_in_game"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.running is not None

    def select(self, context: Any, obj: Any) -> Outcome:
        assert last_play.running
        runtime = main_scene_of(last_play.running.game)
        definition = runtime.converted.definitions.get(obj)
        named = runtime.table.named(definition.name) if definition else ()
        slots = [entity.slot for entity in named if entity.definition is definition]
        if not slots:
            return Outcome(False, f'"{obj.name}" is no longer in the game')
        active = [slot for slot in slots if runtime.table.active[slot]]
        last_play.running.view.selected = object_at(runtime, (active or slots)[0])
        redraw_sidebars(context)
        return Outcome(True, "" if active else f'"{obj.name}" is hidden')


class PLAYGRAPH_OT_report_page(PageOperator, bpy.types.Operator):
    """Show another page of the report"""

    bl_idname = "playgraph.report_page"
    bl_property = "page"  # Ready for typing. Blender does not look for this in a base class.

    def go_to(self, page: int) -> None:
        _page_numbers[last_play.scene] = page
