"""What a camera sees, and where. Pixels count from the top left of its image."""

import math
import operator
import warnings
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.checks import checked_distance, checked_numbers
from ...core.errors import InvalidValueError, PlaygraphError
from ...core.spatial import View, oriented_boxes, overlaps
from ..objects import GameObject, find_entity
from ..runtime_scene import RuntimeScene
from .filters import filter_for


class ScreenQueries:
    """The part of `Game` that finds what a camera sees."""

    _runtime: RuntimeScene

    def visible_objects(
        self,
        camera: Any = None,
        size: tuple[int, int] | None = None,
        *,
        distance: float = math.inf,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[GameObject]:
        """Those whose box reaches into the frustum, and to within `distance` of the eye.

        With a list of cameras, those that any of them sees.
        """
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        index, distance = runtime.bvh.index(), checked_distance(runtime.converted.name, distance)
        found = []
        for each in camera if isinstance(camera, list | tuple) else [camera]:
            if view := view_of(runtime, each, size):
                slots = overlaps.not_culled(index, view.clipped(distance).planes(), query_filter)
                if distance < math.inf:
                    gaps = oriented_boxes.distances(index.boxes(slots, view.eye))
                    slots = slots[gaps <= distance]
                found.append(slots)
        if len(found) != 1:
            found = [np.unique(np.concatenate([np.empty(0, np.int64), *found]))]
        return runtime.graph.clients(found[0])

    def objects_in_rectangle(
        self,
        corner: Any,
        opposite: Any,
        camera: Any = None,
        size: tuple[int, int] | None = None,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[GameObject]:
        """Those whose box shows between the two pixels, whether or not others hide it."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        name = runtime.converted.name
        corners = [checked_numbers(name, "a corner", each, (2,)) for each in (corner, opposite)]
        if (view := view_of(runtime, camera, size)) is None:
            return []
        part = view.cropped(*np.sort(corners, axis=0).ravel().tolist())
        return runtime.graph.clients(overlaps.in_view(runtime.bvh.index(), part, query_filter))

    def world_to_screen(
        self, points: Any, camera: Any = None, size: tuple[int, int] | None = None
    ) -> Floats:
        """For a point or (N, 3) of them: the x and y at which `pick` finds it, and its depth.

        Behind the camera the depth is negative, and in perspective x and y are then NaN.
        """
        runtime = self._runtime
        runtime.check_open()
        if camera is None and runtime.cameras.current() is None:
            raise PlaygraphError(f'The scene "{runtime.converted.name}" has no camera')
        try:
            given = np.array(points, np.float64)
        except (TypeError, ValueError, OverflowError):
            given = np.empty(1)
        given = given.reshape(0, 3) if given.shape == (0,) else given
        if given.ndim > 2 or given.shape[-1:] != (3,) or not np.isfinite(given).all():
            raise InvalidValueError("points must be 3 finite numbers, or rows of them")
        view = view_of(runtime, camera, size)
        assert view
        return view.pixels_of(given)


def view_of(runtime: RuntimeScene, camera: Any, size: tuple[int, int] | None) -> View | None:
    runtime.check_open()
    entity = runtime.cameras.current() if camera is None else find_entity(runtime, camera)
    if entity is None:
        name = runtime.converted.name
        warnings.warn(f'The scene "{name}" has no camera, so nothing is in view', stacklevel=3)
        return None
    try:
        if size is not None:
            width, height = map(operator.index, size)
            size = width, height
    except (TypeError, ValueError):
        message = f"size must be a width and a height in pixels, not {size!r}"
        raise InvalidValueError(message) from None
    try:
        return runtime.cameras.view(entity, size)
    except InvalidValueError as error:
        raise InvalidValueError(f'"{entity.definition.name}": {error}') from None
