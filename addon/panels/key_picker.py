"""Choosing a key by pressing it."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ...runtime.blend.settings.input_events import MOUSE_DIRECTIONS
from ...runtime.logic.bge.keys import KEYBOARD

_KEYS = frozenset(KEYBOARD.values())


class PLAYGRAPH_OT_pick_key(bpy.types.Operator):
    bl_idname = "playgraph.pick_key"
    bl_label = "Choose Key"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    field: StringProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]
    clear: BoolProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]
    adds: BoolProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]

    waiting: tuple[int, str] | None = None  # The address of the brick or settings, and its field.

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Use no key" if properties.clear else "Click, and then press the key"

    @classmethod
    def poll(cls, context: Any) -> bool:
        holder = getattr(context, "key_holder", None)
        return holder is not None and holder.id_data.library is None

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self._holder, self._area = context.key_holder, context.area
        if self.clear:
            return self._finish("NONE")
        PLAYGRAPH_OT_pick_key.waiting = self._holder.as_pointer(), self.field
        context.window_manager.modal_handler_add(self)
        self._area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.value == "PRESS" and event.type in _KEYS:
            return self._finish(event.type)
        if event.value == "PRESS" and event.type.endswith("MOUSE"):
            return self._finish(None)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        PLAYGRAPH_OT_pick_key.waiting = None

    def _finish(self, key: str | None) -> set[Any]:
        PLAYGRAPH_OT_pick_key.waiting = None
        self._area.tag_redraw()
        if key is None:
            return {"CANCELLED"}
        (add_event if self.adds else setattr)(self._holder, self.field, key)
        return {"FINISHED"}


def draw_key(layout: Any, holder: Any, field: str) -> None:
    key, row = getattr(holder, field), layout.row(align=True)
    row.context_pointer_set("key_holder", holder)
    is_waiting = PLAYGRAPH_OT_pick_key.waiting == (holder.as_pointer(), field)
    text = "Press a key" if is_waiting else event_label(key)
    row.operator("playgraph.pick_key", text=text, depress=is_waiting).field = field
    if key != "NONE":
        clear = row.operator("playgraph.pick_key", text="", icon="X")
        clear.field, clear.clear = field, True


def draw_key_adder(layout: Any, holder: Any, field: str) -> None:
    """A picker for a field that holds several events."""
    layout.context_pointer_set("key_holder", holder)
    is_waiting = PLAYGRAPH_OT_pick_key.waiting == (holder.as_pointer(), field)
    text, icon = ("Press a key", "NONE") if is_waiting else ("Key", "ADD")
    pick = layout.operator("playgraph.pick_key", text=text, icon=icon, depress=is_waiting)
    pick.field, pick.adds = field, True


def add_event(holder: Any, field: str, event: str) -> None:
    setattr(holder, field, " ".join(dict.fromkeys((*getattr(holder, field).split(), event))))


def event_label(key: str) -> str:
    types: Any = bpy.types.Event.bl_rna.properties["type"]
    words = "Move " * (key in MOUSE_DIRECTIONS) + key.replace("_", " ").title()
    return getattr(types.enum_items.get(key), "name", words) or "None"
