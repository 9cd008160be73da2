"""Turning the computed walkable surface into a mesh to edit."""

from typing import Any

import bpy

from ...runtime.core.arrays import Floats
from ...runtime.core.errors import PlaygraphError
from ...runtime.game import Game, main_scene_of
from ..state.playing import last_play
from .editable_mesh import editable_mesh
from .selection import Outcome, select

_NAME = "Navigation Mesh"


class PLAYGRAPH_OT_add_navigation_mesh(bpy.types.Operator):
    """Add the computed walkable surface as a mesh to edit. Agents then walk on that in its place"""

    bl_idname = "playgraph.add_navigation_mesh"
    bl_label = "Add Navigation Mesh"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        if last_play.running:
            cls.poll_message_set("Stop play first")
        elif context.mode != "OBJECT":
            cls.poll_message_set("The mesh is added in object mode")
        elif not context.scene.is_editable:
            cls.poll_message_set("Nothing can be added to a linked scene")
        else:
            return True
        return False

    def execute(self, context: Any) -> set[Any]:
        try:
            corners = _computed_corners(context.scene)
        except PlaygraphError as error:
            return Outcome(False, str(error)).reported_by(self)
        # A vertex has single precision, which far from the origin would open the seams.
        centre = ((corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2).round() * (1, 1, 0)
        obj: Any = bpy.data.objects.new(_NAME, editable_mesh(_NAME, corners - centre))
        obj.location, obj.display_type, obj.hide_render = centre, "WIRE", True
        obj.show_in_front = True  # Or in edit mode it would flicker with the floor.
        stored = obj.playgraph
        stored.navigation.role, stored.physics.type, stored.invisible = "MESH", "NO_COLLISION", True
        context.scene.collection.objects.link(obj)
        context.view_layer.update()
        select(context, obj)
        return Outcome(True, f'Agents now walk on "{obj.name}"').reported_by(self)


def _computed_corners(scene: Any) -> Floats:
    """The triangles of the surface as play starts. NumPy needs no compiling first."""
    with Game(scene, kernels="numpy", scripts="skip") as game:
        runtime = main_scene_of(game)
        for each in runtime.converted.definitions.values():
            # A second would lie over the first, and to replace the first could lose edits.
            if each.is_drawn and (stored := each.settings.navigation) and stored.role == "MESH":
                raise PlaygraphError(
                    f'"{each.name}" is already the navigation mesh: delete it or change its Role'
                )
        corners = runtime.navigation.computed_mesh().corners
    if not len(corners):
        raise PlaygraphError(
            f'The scene "{scene.name}" has no floor: nothing that collides is wide and level '
            "enough for an agent of this size"
        )
    return corners
