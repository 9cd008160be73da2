"""The inside of a brick's node. `logic_tree.arranging` counts on its number of rows."""

from typing import Any

from ...runtime.blend.settings.bricks import Field
from ...runtime.blend.settings.bricks.sensors import PULSES
from ...runtime.blend.settings.fields import STATE_COUNT
from ...runtime.blend.settings.logic_tree.node_types import attribute, shown_fields
from ..panels.key_picker import draw_key
from . import invalid_links
from .suggestions import brick_names

_STATES_IN_A_ROW = 10
_LABEL_SHARE = 0.45
_SELF_LABELLED = ("BOOL", "INT", "FLOAT", "ANGLE")


def draw_node(node: Any, layout: Any) -> None:
    if node.kind:
        _draw_brick(layout, node)
    else:
        _draw_other_objects_brick(layout, node)
    for error in invalid_links.errors_at(node):
        _alert(layout, error)


def draw_states(layout: Any, holder: Any, name: str) -> None:
    grid = layout.grid_flow(row_major=True, columns=_STATES_IN_A_ROW, even_columns=True, align=True)
    for bit in range(STATE_COUNT):
        grid.prop(holder, name, index=bit, text=str(bit + 1), toggle=True)


def _draw_brick(layout: Any, node: Any) -> None:
    _labelled(layout, "Name").prop(node, "brick_name", text="")
    fields = shown_fields(node)
    in_footer = {"SENSOR": tuple(PULSES), "CONTROLLER": ("state", "priority")}
    for name, field in fields.items():
        is_beside_vector = name.startswith("local_") and name.removeprefix("local_") in fields
        if not is_beside_vector and name not in in_footer.get(node.category, ()):
            _draw_field(layout, node, name, field)
    if node.category == "SENSOR":
        _draw_pulses(layout, node)
    elif node.category == "CONTROLLER":
        row = layout.row(align=True)
        row.prop(node, attribute("state"))
        row.prop(node, attribute("priority"), toggle=True)


def _draw_field(layout: Any, node: Any, name: str, field: Field) -> None:
    stored = attribute(name)
    if field.type in ("VECTOR", "EULER"):
        heading = layout.split(factor=0.7)
        heading.label(text=field.label)
        if hasattr(node, local := attribute(f"local_{name}")):
            heading.prop(node, local, toggle=True)
        layout.row(align=True).prop(node, stored, text="")
    elif field.type == "STATES":
        layout.label(text=field.label)
        draw_states(layout, node, stored)
    elif field.type == "GROUPS":
        layout.label(text=field.label)
        layout.prop(node, stored, text="")
    elif field.type == "KEY":
        row = _labelled(layout, field.label)
        row.active = not getattr(node, attribute("all_keys"), False)
        draw_key(row, node, stored)
    elif field.type in _SELF_LABELLED:
        layout.prop(node, stored)
    elif field.type == "Sound":  # Blender has no other handy place to open one.
        layout.template_ID(node, stored, open="sound.open")
    elif field.type == "Text":
        layout.template_ID(node, stored, new="text.new", open="text.open")
    elif name == "expression":  # It needs the whole width.
        layout.prop(node, stored, text="", placeholder=field.description)
    else:
        _labelled(layout, field.label).prop(node, stored, text="")


def _draw_pulses(layout: Any, node: Any) -> None:
    row = layout.row(align=True)
    row.prop(node, attribute("pulse_true"), text="Pulse True", toggle=True)
    row.prop(node, attribute("pulse_false"), text="Pulse False", toggle=True)
    skip = row.row(align=True)
    skip.active = node.field_pulse_true or node.field_pulse_false
    skip.prop(node, attribute("skip"))
    row = layout.row(align=True)
    for name in ("level", "tap", "invert"):
        row.prop(node, attribute(name), toggle=True)


def _draw_other_objects_brick(layout: Any, node: Any) -> None:
    _labelled(layout, "Object").prop(node, "object", text="")
    row = _labelled(layout, node.category.title())
    row.alert = node.brick_name not in brick_names(node.object, node.category)
    row.prop(node, "brick_name", text="")


def _labelled(layout: Any, label: str) -> Any:
    halves = layout.split(factor=_LABEL_SHARE)
    halves.label(text=label)
    return halves.row(align=True)


def _alert(layout: Any, text: str) -> None:
    row = layout.row()
    row.alert = True
    row.label(text=text, icon="ERROR")
