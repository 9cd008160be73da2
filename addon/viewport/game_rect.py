"""Where the game is drawn in its region, and conversion between their pixels."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...runtime.core.errors import InvalidValueError
from ...runtime.scene.systems.cameras import Cameras
from .regions import camera_frame_scale, camera_zoom_for

_OVERLAPPING_REGIONS = ("TOOLS", "UI", "HEADER", "TOOL_HEADER")


class Box(NamedTuple):
    """A rectangle, in pixels from the region's bottom left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.bottom <= y < self.top


class GameRect:
    """The game's `box` (the camera's frame, or the whole `region`), and what is `visible`."""

    def __init__(self) -> None:
        self.region = self.visible = self.box = Box(0, 0, 1, 1)
        self.is_framed = False
        self._origin = 0, 0  # Of the region, in the window.
        self._wants_fit = False
        self._fitted: tuple[float, ...] = ()

    @property
    def size(self) -> tuple[int, int]:
        """The size in pixels. It is even, or a mouse put at `width // 2` would move for ever."""
        return 2 * max(1, round(self.box.width / 2)), 2 * max(1, round(self.box.height / 2))

    def fit(self) -> None:
        """Keep the frame as large as the visible part allows, until the user zooms or pans."""
        self._wants_fit = True

    def update(self, area: Any, region: Any, cameras: Cameras) -> None:
        width, height, view = max(1, region.width), max(1, region.height), region.data
        self._origin, self.region = (region.x, region.y), Box(0, 0, width, height)
        self.box, self.visible = self.region, _visible_part(area, region)
        frame = _frame_size(cameras, width, height) if view.view_perspective == "CAMERA" else None
        self.is_framed = frame is not None
        if frame is None:
            return
        if self._wants_fit or self._fitted == _framing(view):
            self._fit(view, *frame)
        scale, (across, up) = camera_frame_scale(view), view.view_camera_offset
        x, y = width * (0.5 - 2 * across * scale), height * (0.5 - 2 * up * scale)
        half_x, half_y = frame[0] * scale / 2, frame[1] * scale / 2
        self.box = Box(x - half_x, y - half_y, x + half_x, y + half_y)

    def in_region(self, x: float, y: float) -> tuple[float, float]:
        """The centre of a pixel of the window, in the region's coordinates."""
        return x + 0.5 - self._origin[0], y + 0.5 - self._origin[1]

    def from_window(self, x: float, y: float) -> tuple[float, float]:
        """The centre of a pixel of the window, from the top left of the game as it counts."""
        (x, y), (width, height), box = self.in_region(x, y), self.size, self.box
        return (x - box.left) / box.width * width, (box.top - y) / box.height * height

    def to_window(self, x: float, y: float) -> tuple[int, int]:
        """The window's pixel nearest to a point of the game that is not under a panel."""
        (width, height), box, visible = self.size, self.box, self.visible
        x = min(max(box.left + x / width * box.width, visible.left), visible.right - 1)
        y = min(max(box.top - y / height * box.height, visible.bottom), visible.top - 1)
        return self._origin[0] + int(x), self._origin[1] + int(y)

    def centre_in_window(self) -> tuple[int, int]:
        return self.to_window(self.size[0] / 2, self.size[1] / 2)

    def _fit(self, view: Any, width: float, height: float) -> None:
        region, visible = self.region, self.visible
        scale = min(visible.width / width, visible.height / height)
        zoom = min(max(camera_zoom_for(scale), -30.0), 600.0)
        if abs(view.view_camera_zoom - zoom) > 1e-3:  # Each write redraws the sidebar too.
            view.view_camera_zoom = zoom
        shares = np.divide(visible.centre, (region.width, region.height))
        offset = (0.5 - shares) / (2 * camera_frame_scale(view))
        if math.dist(view.view_camera_offset, offset) > 1e-6:
            view.view_camera_offset = offset.tolist()
        self._wants_fit, self._fitted = False, _framing(view)


def _framing(view: Any) -> tuple[float, ...]:
    return view.view_camera_zoom, *view.view_camera_offset


def _frame_size(cameras: Cameras, width: int, height: int) -> tuple[float, float] | None:
    """The size of the camera's frame in pixels, before the view's zoom."""
    if (camera := cameras.current()) is None:
        return None
    try:
        frame = cameras.view(camera, None, np.eye(4)).window
        whole = cameras.view(camera, (width, height), np.eye(4), square_pixels=True).window
    except InvalidValueError:
        return None
    pixels = width / (whole[1] - whole[0])
    return (frame[1] - frame[0]) * pixels, (frame[3] - frame[2]) * pixels


def _visible_part(area: Any, region: Any) -> Box:
    left, bottom, right, top = whole = Box(0, 0, max(1, region.width), max(1, region.height))
    for each in area.regions:
        if each.type in _OVERLAPPING_REGIONS and min(each.width, each.height) > 1:
            x, y = each.x - region.x, each.y - region.y
            match each.alignment:
                case "LEFT":
                    left = max(left, x + each.width)
                case "RIGHT":
                    right = min(right, x)
                case "BOTTOM":
                    bottom = max(bottom, y + each.height)
                case "TOP":
                    top = min(top, y)
    return Box(left, bottom, right, top) if left < right and bottom < top else whole
