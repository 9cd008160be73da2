"""The state of the 3D views, which showing another scene or looking around changes."""

import contextlib
from typing import Any

import bpy

from ...runtime.blend.convert.temporary_ids import is_valid

_VIEWPOINT = (
    "view_location", "view_rotation", "view_distance", "view_camera_zoom", "view_camera_offset",
    "view_perspective",
)  # fmt: skip
_SHADING = "type", "use_scene_lights_render", "use_scene_world_render", "render_pass"
# One by one: with `show_overlays` off, Blender 4.2 keeps no depth for the lines that we draw.
_EDITOR = (
    "show_floor", "show_ortho_grid", "show_axis_x", "show_axis_y", "show_axis_z", "show_cursor",
    "show_text", "show_stats", "show_extras", "show_relationship_lines", "show_annotation",
    "show_object_origins", "show_bones",
)  # fmt: skip


class SavedViews:
    def __init__(self, spaces: list[Any]) -> None:
        self._saved = {
            space.as_pointer(): (
                space.camera,
                space.lock_camera,
                [[_frozen(getattr(view, name)) for name in _VIEWPOINT] for view in _views(space)],
            )
            for space in spaces
        }
        self._editor_of: dict[int, list[bool]] = {}  # Of the spaces where it is hidden.
        self._shading_of: dict[int, tuple[Any, ...]] = {}  # Of those where it is the game's.

    def shade(self, space: Any, kind: str) -> None:
        """Give a view that type of shading, or with "CURRENT", the one that it had."""
        key, shading = space.as_pointer(), space.shading
        if kind == "CURRENT":
            values = self._shading_of.pop(key, ())
        else:
            self._shading_of.setdefault(key, tuple(getattr(shading, name) for name in _SHADING))
            values = kind, True, True, "COMBINED"
        for name, value in zip(_SHADING, values, strict=False):
            with contextlib.suppress(TypeError):  # Workbench has no Material Preview.
                setattr(shading, name, value)

    def hide_editor(self, space: Any, is_hidden: bool) -> None:
        """Hide or show Blender's grid, gizmos and the like, which it would draw in every layer."""
        key = space.as_pointer()
        if is_hidden != (key in self._editor_of):
            switches = [(space, "show_gizmo"), *((space.overlay, name) for name in _EDITOR)]
            values = self._editor_of.pop(key, [False] * len(switches))
            if is_hidden:
                self._editor_of[key] = [getattr(*each) for each in switches]
            for (owner, name), value in zip(switches, values, strict=True):
                setattr(owner, name, value)

    def local_camera(self, space: Any) -> Any:
        camera = self._saved.get(space.as_pointer(), [None])[0]
        return camera if space.use_local_camera and camera and is_valid(camera) else None

    def restore(self) -> None:
        """Put the views back. They are looked up again, as a closed one must not be touched."""
        areas: Any = (area for screen in bpy.data.screens for area in screen.areas)
        for space in (space for area in areas for space in area.spaces):
            if space.type != "VIEW_3D" or space.as_pointer() not in self._saved:
                continue
            self.hide_editor(space, False)
            self.shade(space, "CURRENT")
            camera, space.lock_camera, viewpoints = self._saved[space.as_pointer()]
            if space.camera != camera and (camera is None or is_valid(camera)):
                space.camera = camera
            for view, values in zip(_views(space), viewpoints, strict=False):
                for name, value in zip(_VIEWPOINT, values, strict=True):
                    if _frozen(getattr(view, name)) != value:
                        setattr(view, name, value)


def _views(space: Any) -> list[Any]:
    return [view for view in list(space.region_quadviews) or [space.region_3d] if view]


def _frozen(value: Any) -> Any:
    return value if isinstance(value, str | float) else tuple(value)
