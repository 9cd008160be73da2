"""The 3D viewports that look through objects of the display."""

from collections.abc import Collection
from typing import Any

import bpy


def looking_through(objects: Collection[Any]) -> list[Any]:
    """The 3D views, shown or not, that look through one of them. Removal would end that view."""
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    spaces: Any = (space for area in areas for space in area.spaces if space.type == "VIEW_3D")
    return [space for space in spaces if space.camera in objects]


def look_through(space: Any, camera: Any) -> None:
    """Set a view's camera as a local one, or Blender would give it to the context's scene too."""
    is_local, space.use_local_camera = space.use_local_camera, True
    space.camera = camera
    space.use_local_camera = is_local
