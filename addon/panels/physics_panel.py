"""The Physics panel. Where Blender's rigid body has a setting, that is the one shown."""

from typing import Any

import bpy

from ...runtime.blend.convert.bodies import RIGID_BODY_SETTINGS, SIMULATED, BodyPlan
from ...runtime.blend.settings import PHYSICS_FIELDS
from .layout import ObjectPanel, alert, draw_axes, labelled, paragraph, split
from .physics_preview import caveat, plan_of, why_physics_is_off
from .tree_details import BODY_TYPE_LABELS

# The settings that few games need, which are in a panel of their own.
_SURFACE = (
    "is_compound", "friction_factors", "rolling_friction", "field_distance", "field_force",
    "field_damping", "field_follows_slope",
)  # fmt: skip
_ADVANCED = "can_sleep", "inertia_factor", "hovers", "aligns", *_SURFACE
# The settings that each type of body shows, in order.
_FREE = "shape", "mass", "friction", "bounce", "linear_damping", "gravity_factor"
_MOVING = "min_speed", "max_speed", "is_fast", "is_ghost", "is_actor", *_ADVANCED
_SETTINGS = {
    "NO_COLLISION": (),
    "STATIC": ("shape", "friction", "bounce", "is_ghost", "is_actor", *_SURFACE),
    "DYNAMIC": (*_FREE, "lock_location", *_MOVING),
    "RIGID_BODY": (
        *_FREE, "angular_damping", "centre_of_mass", "lock_location", "lock_rotation", "min_spin",
        "max_spin", *_MOVING,
    ),
    "SENSOR": ("shape", "senses_static", "detects_actors"),
    "CHARACTER": (
        "shape", "mass", "lock_location", "step_height", "max_slope", "jump_speed", "fall_speed",
        "max_jumps", "gravity_factor", "is_actor",
    ),
}  # fmt: skip


class PLAYGRAPH_PT_physics(ObjectPanel, bpy.types.Panel):
    """An object's physics settings."""

    bl_label = "Physics"
    bl_order = 33

    def draw(self, context: Any) -> None:
        layout, obj = split(self.layout), context.object
        own, plan = obj.playgraph.physics, plan_of(obj, context.scene)
        kind = plan.settings.type
        layout.prop(own, "type")
        if own.type == "AUTO":
            labelled(layout, "Plays As").label(text=BODY_TYPE_LABELS[kind])
        if kind in (*SIMULATED, "SENSOR") and (cause := why_physics_is_off()):
            alert(layout, context, f"Physics is off, as Rapier is missing ({cause})")
        if text := caveat(obj, context.scene):
            paragraph(layout, context, text)

        names = tuple(each for each in shown_settings(plan) if each not in _ADVANCED)
        if names[:1] == ("ignores_rigid_body",):
            if obj.rigid_body:
                layout.prop(own, names[0])
            names = names[1:]
        if obj.rigid_body and names and not own.ignores_rigid_body:
            column = layout.box().column()
            column.label(text="Blender's Rigid Body", icon="RIGID_BODY")
            for each in filter(RIGID_BODY_SETTINGS.__contains__, names):
                label = PHYSICS_FIELDS[each].label
                column.prop(obj.rigid_body, RIGID_BODY_SETTINGS[each], text=label)
            names = tuple(each for each in names if each not in RIGID_BODY_SETTINGS)
        column = layout.column()
        for each in names:
            if PHYSICS_FIELDS[each].type == "AXES":
                draw_axes(column, own, each, PHYSICS_FIELDS[each].label)
            else:
                column.prop(own, each)
        if kind != "NO_COLLISION":
            column = layout.column()
            column.use_property_split = False
            column.prop(obj.playgraph, "groups")
            column.prop(own, "mask")


class PLAYGRAPH_PT_physics_advanced(ObjectPanel, bpy.types.Panel):
    """The rarer settings of an object, those of its materials, and those of the scene."""

    bl_label = "Advanced"
    bl_parent_id = "PLAYGRAPH_PT_physics"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout, obj = split(self.layout), context.object
        for each in filter(_ADVANCED.__contains__, shown_settings(plan_of(obj, context.scene))):
            layout.prop(obj.playgraph.physics, each)
        column = layout.column(heading="Solid Materials")
        for material in dict.fromkeys(filter(None, (e.material for e in obj.material_slots))):
            column.prop(material.playgraph, "is_solid", text=material.name)
        column = layout.box().column()
        column.label(text="Whole Scene", icon="SCENE_DATA")
        for each in ("physics_substeps", "sleep_speed", "sleep_spin", "sleep_time"):
            column.prop(context.scene.playgraph, each)


def shown_settings(plan: BodyPlan) -> tuple[str, ...]:
    """The settings that the panel shows. A plain mesh has no friction or bounce of its own."""
    names = _SETTINGS[plan.settings.type]
    if names and (plan.settings.shape == "SPHERE" or plan.settings.hovers):
        names = names[0], "radius", *names[1:]
    return names[:1] if plan.is_implied else names and ("ignores_rigid_body", *names)
