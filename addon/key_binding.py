"""The key that starts play, and its place in the preferences."""

from typing import Any

import bpy
import rna_keymap_ui

# Only in object mode: P separates meshes in edit mode, and has other uses in other modes.
_KEYMAP = "Object Mode"
_BINDING = "playgraph.play", "P", "PRESS"
_registered: list[tuple[Any, Any]] = []


def register() -> None:
    manager: Any = bpy.context.window_manager
    if key_config := manager.keyconfigs.addon:
        keymap = key_config.keymaps.new(name=_KEYMAP)
        _registered.append((keymap, keymap.keymap_items.new(*_BINDING)))


def unregister() -> None:
    while _registered:
        keymap, item = _registered.pop()
        keymap.keymap_items.remove(item)


def draw(layout: Any, context: Any) -> None:
    if (keymap := _user_keymap(context)) is None:
        return
    header = layout.row()
    header.label(text="Shortcut in Object Mode")
    header.operator(PLAYGRAPH_OT_restore_key.bl_idname, icon="LOOP_BACK")
    column = layout.column()
    column.context_pointer_set("keymap", keymap)  # For Blender's own Restore and Remove buttons.
    for item in (items := _play_items(keymap)):
        rna_keymap_ui.draw_kmi([], context.window_manager.keyconfigs.user, keymap, item, column, 0)
    if not items:
        column.label(text="No key starts play", icon="INFO")


class PLAYGRAPH_OT_restore_key(bpy.types.Operator):
    """Make P the key that starts play again. Other shortcuts stay as they are"""

    bl_idname = "playgraph.restore_key"
    bl_label = "Restore Default"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        keymap = _user_keymap(context)
        cls.poll_message_set("P already starts play")
        return keymap is not None and not any(map(_is_default, _play_items(keymap)))

    def execute(self, context: Any) -> set[Any]:
        keymap = _user_keymap(context)
        items = _play_items(keymap)
        if ours := [item for item in items if not item.is_user_defined]:
            keymap.restore_item_to_default(ours[0])
        else:  # Blender brings a removed item back only by resetting the whole keymap.
            for item in items:
                keymap.keymap_items.remove(item)
            keymap.keymap_items.new(*_BINDING)
        context.preferences.is_dirty = True
        return {"FINISHED"}


def _user_keymap(context: Any) -> Any:
    """The keymap to edit: changes to the add-on's own would not be saved with the preferences."""
    key_config = context.window_manager.keyconfigs.user
    return key_config.keymaps.get(_KEYMAP) if key_config else None


def _play_items(keymap: Any) -> list[Any]:
    return [item for item in keymap.keymap_items if item.idname == _BINDING[0]]


def _is_default(item: Any) -> bool:
    has_modifier = any((item.any, item.shift, item.ctrl, item.alt, item.oskey))
    is_plain = item.active and not has_modifier and item.key_modifier == "NONE"
    return bool(is_plain and (item.idname, item.type, item.value) == _BINDING)
