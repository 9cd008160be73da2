"""Game properties, which are the object's custom properties."""

import itertools
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ...runtime.blend import settings
from ...runtime.blend.convert.object_def import custom_properties
from ...runtime.blend.convert.temporary_ids import TAG
from ...runtime.blend.settings.hud import stored_hud
from ...runtime.blend.versions import action_curves
from .editing import INHERITED, ObjectOperator

_TYPES = (
    ("BOOLEAN", "Boolean", "True or false"),
    ("INTEGER", "Integer", "A whole number"),
    ("FLOAT", "Float", "A number with a fraction"),
    ("STRING", "String", "Text"),
    ("TIMER", "Timer", "A number that counts the seconds of play"),
)
_PYTHON = {"BOOLEAN": bool, "INTEGER": int, "FLOAT": float, "STRING": str, "TIMER": float}
_FIXED = "An override cannot add, remove or rename a property, nor store another type in it"
_MAX_KEY = 63  # Bytes.
_MAX_INTEGER = 2**31 - 1


def path_of(key: str) -> str:
    return f'["{bpy.utils.escape_identifier(key)}"]'


def type_of(obj: Any, key: str) -> str | None:
    """The name of a property's type, or None for an array, a group or a data-block."""
    kind = next((name for name, each in _PYTHON.items() if type(obj[key]) is each), None)
    is_timer = kind in ("INTEGER", "FLOAT") and key in settings.read_without_bricks(obj).timers
    return "TIMER" if is_timer else kind


class _OnProperties(ObjectOperator):
    """An operator that changes the active object's properties."""

    works_on_overrides = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set(_FIXED)
        return cls.works_on_overrides or context.object.override_library is None

    def refuse_name(self, obj: Any, name: str) -> set[Any] | None:
        if not name or len(name.encode()) > _MAX_KEY:
            return self.refuse(f"A property's name must have 1 to {_MAX_KEY} bytes")
        if _is_taken(obj, name):
            return self.refuse(f'"{obj.name}" already has a property "{name}"')
        return None


class PLAYGRAPH_OT_add_property(_OnProperties, bpy.types.Operator):
    """Add a property to the active object, which scripts use as obj["name"]"""

    bl_idname = "playgraph.add_property"
    bl_label = "Add Game Property"

    type: EnumProperty(name="Type", items=_TYPES, default="FLOAT")  # type: ignore[valid-type]
    name: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        obj, stem = context.object, "timer" if self.type == "TIMER" else "prop"
        names = itertools.chain([stem], (f"{stem}{number}" for number in itertools.count(1)))
        name = self.name or next(each for each in names if not _is_taken(obj, each))
        if refusal := self.refuse_name(obj, name):
            return refusal
        obj[name] = _PYTHON[self.type]()
        obj.property_overridable_library_set(path_of(name), True)
        settings.set_listed(obj, "timers", name, self.type == "TIMER")
        return {"FINISHED"}


class _OnProperty(_OnProperties):
    """An operator that changes the property `key`."""

    key: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        if self.key not in custom_properties(context.object):
            return self.refuse(f'"{context.object.name}" has no property "{self.key}"')
        try:
            result = self.change(context.object) or {"FINISHED"}
        except TypeError:  # How Blender refuses to take apart what an override inherits.
            if context.object.override_library is None:
                raise
            return self.refuse(INHERITED)
        context.object.update_tag()
        return result

    def change(self, obj: Any) -> set[Any] | None:
        raise NotImplementedError


class PLAYGRAPH_OT_edit_property(_OnProperty, bpy.types.Operator):
    """Rename this property, or change its type"""

    bl_idname = "playgraph.edit_property"
    bl_label = "Edit Game Property"
    works_on_overrides = True  # To make a number a timer.

    name: StringProperty(  # type: ignore[valid-type]
        name="Name", description="What scripts call it", options={"SKIP_SAVE"}
    )
    type: EnumProperty(  # type: ignore[valid-type]
        name="Type", description="What it holds", items=_TYPES, options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, _event: Any) -> Any:
        self.name = self.key
        if self.key in context.object and (kind := type_of(context.object, self.key)):
            self.type = kind
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        row = layout.row()
        row.activate_init = True
        row.prop(self, "name")
        if self._is_given("type"):
            layout.prop(self, "type")

    def change(self, obj: Any) -> set[Any] | None:
        name, old = self.name if self._is_given("name") else self.key, type_of(obj, self.key)
        kind = self.type if self._is_given("type") else old
        if old is None and kind is not None:
            return self.refuse(f'"{self.key}" is not a single value, so it keeps its type')
        is_number = type(obj[self.key]) in (int, float)
        is_retyped = kind and kind != old and type(obj[self.key]) is not _PYTHON[kind]
        if obj.override_library and is_number and kind == "TIMER":
            is_retyped = False  # A timer can start from an integer.
        if obj.override_library and (name != self.key or is_retyped):
            return self.refuse(_FIXED)
        if name != self.key:
            if refusal := self.refuse_name(obj, name):
                return refusal
            _rename(obj, self.key, name)
        if kind and is_retyped:
            is_overridable = obj.is_property_overridable_library(path_of(name))
            obj[name] = _converted(obj.pop(name), _PYTHON[kind])
            obj.property_overridable_library_set(path_of(name), is_overridable)
        settings.set_listed(obj, "timers", name, kind == "TIMER")
        return None

    def _is_given(self, name: str) -> bool:
        return bool(self.properties.is_property_set(name))


class PLAYGRAPH_OT_remove_property(_OnProperty, bpy.types.Operator):
    """Remove this property from the object"""

    bl_idname = "playgraph.remove_property"
    bl_label = "Remove Game Property"

    def change(self, obj: Any) -> None:
        del obj[self.key]
        for names in ("timers", "watched"):
            settings.set_listed(obj, names, self.key, False)


class PLAYGRAPH_OT_watch(_OnProperty, bpy.types.Operator):
    """List this property over the game while it plays, or stop doing so"""

    bl_idname = "playgraph.watch"
    bl_label = "Watch Property"
    works_on_overrides = True

    def change(self, obj: Any) -> None:
        is_watched = self.key in settings.read_without_bricks(obj).watched
        settings.set_listed(obj, "watched", self.key, not is_watched)


def _is_taken(obj: Any, name: str) -> bool:
    """Whether a name is in use. Up to 4.5, add-ons' settings are among the custom properties."""
    is_setting = getattr(obj.bl_rna.properties.get(name), "is_runtime", False)
    return name in obj or name == TAG or is_setting


def _rename(obj: Any, old: str, new: str) -> None:
    obj[new] = obj[old]
    if type_of(obj, old) or hasattr(obj[old], "to_list"):
        obj.id_properties_ui(new).update_from(obj.id_properties_ui(old))
        is_overridable = obj.is_property_overridable_library(path_of(old))
        obj.property_overridable_library_set(path_of(new), is_overridable)
    del obj[old]
    settings.set_listed(obj, "watched", new, old in settings.read_without_bricks(obj).watched)
    for names in ("timers", "watched"):
        settings.set_listed(obj, names, old, False)
    for item in (each for scene in bpy.data.scenes for each in stored_hud(scene)):
        if (item.object, item.property) == (obj, old):
            item.property = new
    if data := obj.animation_data:
        is_own = data.action and data.action.users - data.action.use_fake_user == 1
        for curve in (*data.drivers, *(action_curves(data.action, data) if is_own else ())):
            if curve.data_path == path_of(old):
                curve.data_path = path_of(new)


def _converted(value: Any, kind: Any) -> Any:
    if kind is str:
        return f"{value:.7g}" if isinstance(value, float) else str(value)
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            value = value.strip().lower() == "true"
    if kind is int:
        return round(max(-_MAX_INTEGER, min(value, _MAX_INTEGER))) if value == value else 0
    return kind(value)
