"""Adding, removing, reordering and reloading the active object's components."""

import keyword
import unicodedata
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ...runtime.blend import settings
from ...runtime.core.errors import InvalidValueError, NotFoundError
from ...runtime.session.scripts.fields import is_in_step, reload_fields, reset_field
from ...runtime.session.scripts.names import split_name
from .descriptions import descriptions
from .editing import INHERITED, ObjectOperator
from .template import new_script
from .text_editor import show

_HIDDEN: Any = {"HIDDEN", "SKIP_SAVE"}


def _add(obj: Any, name: str) -> str:
    """Add a component, and return the problem with its script, if it has one."""
    description = descriptions.fresh(name)
    reload_fields(settings.store_component(obj, name), description)
    return description.problem


class _AsksForName(ObjectOperator):
    """An operator that asks for its `name` in a dialog, unless it was given one."""

    layout: Any

    def invoke(self, context: Any, _event: Any) -> Any:
        operator: Any = self
        if operator.properties.is_property_set("name"):
            return operator.execute(context)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, _context: Any) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, "name")


class PLAYGRAPH_OT_add_component(_AsksForName, bpy.types.Operator):
    """Add a component to the active object"""

    bl_idname = "playgraph.add_component"
    bl_label = "Add Component"
    bl_options = {"UNDO"}  # Not internal, or searching the menu would skip it.  # noqa: RUF012

    name: StringProperty(  # type: ignore[valid-type]
        name="Name",
        description="A class in a text or in a file beside the .blend, as module.Class",
        options={"SKIP_SAVE"},
    )

    def execute(self, context: Any) -> set[Any]:
        try:
            problem = _add(context.object, ".".join(split_name(self.name)))
        except (NotFoundError, InvalidValueError) as error:
            return self.refuse(str(error))
        if problem:
            self.report({"WARNING"}, problem)
        return {"FINISHED"}


class PLAYGRAPH_OT_new_component(_AsksForName, bpy.types.Operator):
    """Write a new component into a text, from a template, and add it to the active object"""

    bl_idname = "playgraph.new_component"
    bl_label = "New Component"

    name: StringProperty(  # type: ignore[valid-type]
        name="Class", description="The name of the new class", default="Spin", options={"SKIP_SAVE"}
    )

    def execute(self, context: Any) -> set[Any]:
        name = unicodedata.normalize("NFKC", self.name.strip())  # As Python reads a name.
        if not name.isidentifier() or keyword.iskeyword(name) or name in ("bge", "py"):
            return self.refuse(f'"{name}" cannot name a class: use one word, such as Player')
        text = new_script(name)
        _add(context.object, f"{text.name.removesuffix('.py')}.{name}")
        show(context, text, 1)
        self.report({"INFO"}, f'Its script is the text "{text.name}"')
        return {"FINISHED"}


class _OnComponent(ObjectOperator):
    """An operator that changes the active object's component at `index`."""

    index: IntProperty(options=_HIDDEN)  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[Any]:
        components = context.object.playgraph.components
        if not 0 <= self.index < len(components):
            return self.refuse(f'"{context.object.name}" has no component {self.index}')
        try:
            return self.change(components, components[self.index]) or {"FINISHED"}
        except TypeError:  # How Blender refuses to take apart what an override inherits.
            if context.object.override_library is None:
                raise
            return self.refuse(INHERITED)

    def change(self, components: Any, component: Any) -> set[Any] | None:
        raise NotImplementedError


class PLAYGRAPH_OT_remove_component(_OnComponent, bpy.types.Operator):
    """Remove this component from the object. Its script stays"""

    bl_idname = "playgraph.remove_component"
    bl_label = "Remove Component"

    def change(self, components: Any, component: Any) -> None:
        components.remove(self.index)


class PLAYGRAPH_OT_move_component(_OnComponent, bpy.types.Operator):
    """Change the order in which the object's components run"""

    bl_idname = "playgraph.move_component"
    bl_label = "Move Component"

    direction: EnumProperty(  # type: ignore[valid-type]
        items=(("UP", "Up", "Run it earlier"), ("DOWN", "Down", "Run it later")), options=_HIDDEN
    )

    def change(self, components: Any, component: Any) -> set[Any] | None:
        to = self.index + (1 if self.direction == "DOWN" else -1)
        if not 0 <= to < len(components):
            return {"CANCELLED"}
        components.move(self.index, to)
        return None


class PLAYGRAPH_OT_reload_component(_OnComponent, bpy.types.Operator):
    """Read the script's args again, keeping the values that you have edited"""

    bl_idname = "playgraph.reload_component"
    bl_label = "Reload Component"

    def change(self, components: Any, component: Any) -> set[Any] | None:
        description = descriptions.fresh(component.name)
        if description.problem:
            return self.refuse(description.problem)
        is_current = is_in_step(component, description)
        if not is_current and (lost := reload_fields(component, description)):
            keys = ", ".join(f'"{key}"' for key in lost)
            self.report({"WARNING"}, f"No longer in the script, or of another type: {keys}")
        return None


class _OnArgument(_OnComponent):
    """An operator that changes that component's argument `key`."""

    key: StringProperty(options=_HIDDEN)  # type: ignore[valid-type]

    def change(self, components: Any, component: Any) -> set[Any] | None:
        if self.key not in component.args:
            return self.refuse(f'{component.name} has no argument "{self.key}"')
        self.change_argument(component, component.args[self.key])
        return None

    def change_argument(self, component: Any, argument: Any) -> None:
        raise NotImplementedError


class PLAYGRAPH_OT_reset_argument(_OnArgument, bpy.types.Operator):
    """Go back to the script's default, and follow it when it changes"""

    bl_idname = "playgraph.reset_argument"
    bl_label = "Reset Argument"

    def change_argument(self, component: Any, argument: Any) -> None:
        defaults = descriptions.fresh(component.name).args
        if self.key in defaults:
            reset_field(argument, defaults[self.key])
        else:
            component.args.remove(component.args.find(self.key))


class PLAYGRAPH_OT_choose_argument(_OnArgument, bpy.types.Operator):
    """Give the component this member of the set"""

    bl_idname = "playgraph.choose_argument"
    bl_label = "Choose Argument"

    choice: StringProperty(options=_HIDDEN)  # type: ignore[valid-type]

    def change_argument(self, component: Any, argument: Any) -> None:
        argument.text = self.choice
