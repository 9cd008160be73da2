"""A camera for off-screen views, as some EEVEE versions use that and not the given projection."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from ...runtime.blend.convert.temporary_ids import TemporaryIds
from ...runtime.core.spatial import View


class ProxyCamera:
    def __init__(self) -> None:
        self._temp_ids = TemporaryIds()
        self._object: Any = None

    def prepare(self, space: Any) -> None:
        """Make the camera ahead of drawing, which must not add data-blocks."""
        if self._object is None and _is_needed(space):
            lens = self._temp_ids.own(bpy.data.cameras.new("~Playgraph Layer"))
            lens.sensor_fit = "HORIZONTAL"
            self._object = self._temp_ids.own(bpy.data.objects.new(lens.name, lens))

    @contextlib.contextmanager
    def matching(self, view: View | None, space: Any, region: Any) -> Iterator[None]:
        if view is None or self._object is None or not _is_needed(space):
            yield
            return
        lens, (left, right, bottom, top) = self._object.data, view.window
        lens.type, span = "ORTHO" if view.orthographic else "PERSP", right - left
        lens.ortho_scale, lens.lens = span, lens.sensor_width / span
        lens.shift_x, lens.shift_y = (left + right) / 2 / span, (bottom + top) / 2 / span
        lens.clip_start, lens.clip_end = view.near, view.far
        before = space.camera, region.data.view_perspective
        space.camera, region.data.view_perspective = self._object, "CAMERA"
        try:
            yield
        finally:
            space.camera, region.data.view_perspective = before

    def close(self) -> None:
        self._object = None
        self._temp_ids.clear()


def _is_needed(space: Any) -> bool:
    return space.shading.type in ("MATERIAL", "RENDERED")
