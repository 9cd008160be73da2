"""The state of a window's 3D views, which showing another scene or looking around changes."""

from typing import Any

from ..runtime.convert.scratch import is_valid

_VIEWPOINT = (
    "view_location", "view_rotation", "view_distance", "view_camera_zoom", "view_camera_offset",
    "view_perspective",
)  # fmt: skip


def spaces_3d(window: Any) -> list[Any]:
    return [area.spaces.active for area in window.screen.areas if area.type == "VIEW_3D"]


def regions_at(window: Any, x: int, y: int) -> list[Any]:
    """The regions of 3D views at that pixel. Headers and the sidebar lie over the main one."""
    return [
        region
        for area in window.screen.areas
        for region in (area.regions if area.type == "VIEW_3D" else ())
        if 0 <= x - region.x < region.width and 0 <= y - region.y < region.height
    ]


class SavedViews:
    def __init__(self, window: Any) -> None:
        self._saved = {
            space.as_pointer(): (
                space.camera,
                space.lock_camera,
                [[_frozen(getattr(view, name)) for name in _VIEWPOINT] for view in _views(space)],
            )
            for space in spaces_3d(window)
        }

    def restore(self, window: Any) -> None:
        """Areas are looked up again, since one that has been closed must not be touched."""
        for space in spaces_3d(window):
            if space.as_pointer() not in self._saved:
                continue
            camera, space.lock_camera, viewpoints = self._saved[space.as_pointer()]
            if space.use_local_camera and (camera is None or is_valid(camera)):
                space.camera = camera
            for view, values in zip(_views(space), viewpoints, strict=False):
                for name, value in zip(_VIEWPOINT, values, strict=True):
                    if _frozen(getattr(view, name)) != value:
                        setattr(view, name, value)


def _views(space: Any) -> list[Any]:
    return list(space.region_quadviews) or [space.region_3d]


def _frozen(value: Any) -> Any:
    return value if isinstance(value, str | float) else tuple(value)
