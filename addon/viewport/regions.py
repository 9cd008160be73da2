"""The 3D views that show a scene, and what each of them sees."""

import math
from dataclasses import replace
from typing import Any

import bpy

from ...runtime.core.spatial import View

SIDEBAR_TAB = "Playgraph"


def window_manager() -> Any:
    return bpy.context.window_manager


def areas_showing(scene: Any) -> list[Any]:
    """The 3D views of a scene, in any window: one that was opened from another shares its scene."""
    windows = (window for window in window_manager().windows if window.scene == scene)
    return [area for window in windows for area in window.screen.areas if area.type == "VIEW_3D"]


def main_regions(area: Any) -> list[Any]:
    """An area's one main region, or the four of a quad view, of which the last can be rotated."""
    return [region for region in area.regions if region.type == "WINDOW"]


def needs_all_objects(space: Any, scene: Any) -> bool:
    """Whether an object out of view can show, as a shadow, a reflection or bounced light."""
    shading = space.shading
    if shading.type == "RENDERED" and scene.render.engine == "BLENDER_WORKBENCH":
        return bool(scene.display.shading.show_shadows)
    return bool(shading.show_shadows if shading.type == "SOLID" else shading.type != "WIREFRAME")


def colours_by_name(space: Any) -> bool:
    shading = space.shading
    is_solid = shading.type == "SOLID"
    return bool((shading.color_type if is_solid else shading.wireframe_color_type) == "RANDOM")


def as_drawn(region: Any) -> View:
    matrices = region.data.view_matrix, region.data.window_matrix
    return View.from_matrices(*matrices, max(1, region.width), max(1, region.height))


def camera_frame_scale(view_3d: Any) -> float:
    """How large Blender draws the camera's frame, 1 being the size of the region."""
    return float((math.sqrt(2) + view_3d.view_camera_zoom / 50) ** 2 / 4)


def camera_zoom_for(scale: float) -> float:
    """The inverse of `camera_frame_scale`."""
    return 50 * (2 * math.sqrt(scale) - math.sqrt(2))


def camera_view(camera: View, view_3d: Any) -> View:
    """All that a region in camera view shows. `camera` is at the region's size."""
    left, right, bottom, top = camera.window
    zoom, (across, up) = camera_frame_scale(view_3d), view_3d.view_camera_offset
    width, height = right - left, top - bottom
    x, y = (left + right) / 2 + 2 * across * width, (bottom + top) / 2 + 2 * up * height
    width, height = width / zoom / 2, height / zoom / 2
    return replace(camera, window=(x - width, x + width, y - height, y + height))
