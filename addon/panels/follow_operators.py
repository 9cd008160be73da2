"""Setting a follower up: from a slow parent, and its response curve."""

from typing import Any

import bpy
from mathutils import Matrix

from ...runtime.blend import settings
from ...runtime.blend.settings.overrides.handlers import keep
from ...runtime.core.graph import Relation
from ...runtime.core.graph.slow import half_life_of
from .conversion_preview import relation_of


class PLAYGRAPH_OT_slow_parent_to_follower(bpy.types.Operator):
    """Clear the parent, and follow it in play with the same offset and the same lag"""

    bl_idname = "playgraph.slow_parent_to_follower"
    bl_label = "Turn into Follower"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = context.object
        if not (obj and obj.parent and settings.read_without_bricks(obj).slow_offset):
            cls.poll_message_set("The active object has no slow parent")
        elif obj.library or obj.override_library:
            cls.poll_message_set("The parent of a linked object cannot be cleared")
        elif relation_of(obj) not in (Relation.NORMAL, Relation.BONE):
            why = "A follower can follow an object or a bone, not a vertex or a path"
            cls.poll_message_set(why)
        else:
            return True
        return False

    def execute(self, context: Any) -> set[Any]:
        obj, parent = context.object, context.object.parent
        constraints = [each for each in obj.constraints if each.enabled]
        for each in constraints:  # They go on applying afterwards, so must stay out of the offset.
            each.enabled = False
        context.view_layer.update()
        is_on_bone = obj.parent_type == "BONE" and parent.pose
        bone = parent.pose.bones.get(obj.parent_bone) if is_on_bone else None
        world = obj.matrix_world.copy()
        for each in constraints:
            each.enabled = True
        offset = (parent.matrix_world @ (bone.matrix if bone else Matrix())).inverted_safe() @ world

        obj.parent = None
        obj.delta_location = obj.delta_rotation_euler = (0, 0, 0)  # They are in `offset` now.
        obj.delta_rotation_quaternion, obj.delta_scale = (1, 0, 0, 0), (1, 1, 1)
        obj.matrix_world = world
        follow = obj.playgraph.follow
        follow.target, follow.bone = parent, bone.name if bone else ""
        follow.position = follow.rotation = follow.scale = (True, True, True)
        follow.offset, rotation, follow.scale_offset = offset.decompose()
        follow.rotation_offset, follow.offset_space = rotation.to_euler(), "TARGET"
        follow.response, follow.half_life = "LAG", half_life_of(obj.playgraph.slow_offset)
        follow.look_at, follow.snap = False, True
        obj.playgraph.slow_offset = 0.0
        if obj.animation_data and (obj.animation_data.action or obj.animation_data.nla_tracks):
            warning = "Following overrules this object's own location, rotation and scale keys"
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


class PLAYGRAPH_OT_edit_follow_curve(bpy.types.Operator):
    """Open the response curve in the Drivers editor, adding one if there is none"""

    bl_idname = "playgraph.edit_follow_curve"
    bl_label = "Edit Curve"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None and not context.object.library

    def execute(self, context: Any) -> set[Any]:
        obj = context.object
        curve = settings.response_curve(obj) or settings.add_response_curve(obj)
        keep([obj])  # An override that is disabled in viewports has had no update.
        for other in obj.animation_data.drivers:
            other.select = other == curve
        curve.hide = False
        obj.select_set(True)
        if not bpy.app.background:
            bpy.ops.screen.drivers_editor_show("INVOKE_DEFAULT")
            window = context.window_manager.windows[-1]
            if (area := window.screen.areas[0]).ui_type == "DRIVERS":
                area.spaces.active.show_region_ui = False  # Its driver settings do not apply.
                region = next(each for each in area.regions if each.type == "WINDOW")
                with context.temp_override(window=window, area=area, region=region):
                    bpy.ops.graph.view_all()
        return {"FINISHED"}
