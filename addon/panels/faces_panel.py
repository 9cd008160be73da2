"""The panel of a material's settings, in the Material tab."""

from typing import Any

import bpy

from ...runtime.blend.settings.faces import FACE_FIELDS


class PLAYGRAPH_PT_faces(bpy.types.Panel):
    bl_label = "Playgraph"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "material"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.material is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in FACE_FIELDS:
            layout.prop(context.material.playgraph, name)
