"""The settings that belong to this Blender, not to a file."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from . import key_binding
from .panels.layout import split

PACKAGE = __name__.rsplit(".", 2)[0]


class PlaygraphPreferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    kernels: EnumProperty(  # type: ignore[valid-type]
        name="Kernels",
        description="What runs the game's hot loops in the viewport",
        items=(
            ("auto", "Automatic", "Numba if this Blender has it and it works, otherwise NumPy"),
            ("numba", "Numba", "Compiled loops. Needs the build of Playgraph that includes Numba"),
            ("numpy", "NumPy", "Slower, and works in every Blender"),
        ),
    )

    def draw(self, context: Any) -> None:
        split(self.layout.column()).prop(self, "kernels")
        key_binding.draw(self.layout, context)


def chosen_kernels(context: Any) -> str:
    addon = context.preferences.addons.get(PACKAGE)
    return str(addon.preferences.kernels) if addon else "auto"
