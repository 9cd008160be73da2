"""Editing the scene's input actions."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...runtime.blend.settings.input_events import (
    MOUSE_DIRECTIONS,
    PAD_BUTTONS,
    PAD_DIRECTIONS,
    WHEEL,
)
from ...runtime.blend.settings.logic_tree.callbacks import free_name
from .key_picker import add_event, event_label

_MOUSE = "LEFTMOUSE", "MIDDLEMOUSE", "RIGHTMOUSE", "BUTTON4MOUSE", "BUTTON5MOUSE", *WHEEL
_COLUMNS = {
    "Pad Buttons": PAD_BUTTONS,
    "Sticks and Triggers": (*PAD_DIRECTIONS,),
    "Mouse": (*_MOUSE, *MOUSE_DIRECTIONS),
}
_ITEMS = [
    item
    for heading, names in _COLUMNS.items()
    for item in (("", heading, ""), *((name, event_label(name), "") for name in names))
]


class _OnActions:
    """An operator that changes the scene's actions."""

    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.scene.library is None and context.scene.override_library is None


class _OnAction(_OnActions):
    """An operator on one action, and perhaps on one side of it."""

    index: IntProperty(min=0)  # type: ignore[valid-type]
    side: StringProperty(default="positive")  # type: ignore[valid-type]


class PLAYGRAPH_OT_add_input_action(_OnActions, bpy.types.Operator):  # type: ignore[misc]
    """Add a name by which scripts read keys, mouse buttons and a gamepad's controls"""

    bl_idname = "playgraph.add_input_action"
    bl_label = "Add Input Action"

    is_axis: BoolProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        actions = context.scene.playgraph.actions
        name = free_name("axis" if self.is_axis else "action", set(actions.keys()))
        action = actions.add()
        action.name, action.is_axis = name, self.is_axis
        return {"FINISHED"}


class PLAYGRAPH_OT_remove_input_action(_OnAction, bpy.types.Operator):  # type: ignore[misc]
    """Remove the action"""

    bl_idname = "playgraph.remove_input_action"
    bl_label = "Remove Input Action"

    def execute(self, context: Any) -> set[Any]:
        context.scene.playgraph.actions.remove(self.index)
        return {"FINISHED"}


class PLAYGRAPH_OT_bind_event(_OnAction, bpy.types.Operator):  # type: ignore[misc]
    """Bind a control of a gamepad or the mouse"""

    bl_idname = "playgraph.bind_event"
    bl_label = "Bind"

    event: EnumProperty(name="Control", items=_ITEMS)  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        add_event(context.scene.playgraph.actions[self.index], self.side, self.event)
        return {"FINISHED"}


class PLAYGRAPH_OT_unbind_event(_OnAction, bpy.types.Operator):  # type: ignore[misc]
    """Take this off the action"""

    bl_idname = "playgraph.unbind_event"
    bl_label = "Unbind"

    event: StringProperty()  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        action = context.scene.playgraph.actions[self.index]
        kept = [each for each in getattr(action, self.side).split() if each != self.event]
        setattr(action, self.side, " ".join(kept))
        return {"FINISHED"}
