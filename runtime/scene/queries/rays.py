"""Ray casts. Rays hit drawn surfaces from either side, and pass through what is filtered out."""

import math
from typing import Any

import numpy as np

from ...core.errors import InvalidValueError
from ...core.kernels import spatial
from ..runtime_scene import RuntimeScene
from .filters import filter_for
from .hits import Hit, Hits, hit_from
from .screen import view_of


class RayQueries:
    """The part of `Game` that casts rays."""

    _runtime: RuntimeScene

    def ray_cast(
        self,
        origin: Any,
        direction: Any,
        distance: float = math.inf,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> Hit | None:
        """The nearest hit within `distance`."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        found = runtime.bvh.index().ray_cast(origin, direction, distance, query_filter)
        if runtime.display:
            runtime.record_ray(origin, direction, distance, found and found[3:5])
        return found and hit_from(runtime, found)

    def ray_cast_any(
        self,
        origin: Any,
        direction: Any,
        distance: float = math.inf,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> bool:
        """Whether anything is in the way. It stops at the first hit that it comes across."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        found = runtime.bvh.index().ray_cast(origin, direction, distance, query_filter, spatial.ANY)
        if runtime.display:
            runtime.record_ray(origin, direction, distance, found and found[3:5])
        return found is not None

    def ray_cast_all(
        self,
        origin: Any,
        direction: Any,
        distance: float = math.inf,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[Hit]:
        """Every surface that it crosses, nearest first."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        found = runtime.bvh.index().ray_cast_all(origin, direction, distance, query_filter)
        if runtime.display:
            runtime.record_ray(origin, direction, distance, found[-1][3:5] if found else None)
        return [hit_from(runtime, each) for each in found]

    def ray_cast_many(
        self,
        origins: Any,
        directions: Any,
        distance: float = math.inf,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
        threads: int | None = None,
    ) -> Hits:
        """Origins and directions are (N, 3), or either is a single one for all the rays.

        A large batch is shared among `threads`, by default one for each core.
        """
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        if not (threads is None or (isinstance(threads, int | np.integer) and threads > 0)):
            raise InvalidValueError(f"threads must be a whole number from 1, not {threads!r}")
        index = runtime.bvh.index()
        found = index.ray_cast_many(origins, directions, distance, query_filter, threads)
        if runtime.display and len(found.hit):
            ray = (np.reshape(each, (-1, 3))[-1] for each in (origins, directions))
            place = (found.position[-1], found.normal[-1]) if found.hit[-1] else None
            runtime.record_ray(*ray, np.ravel(distance)[-1], place)
        slots, rows = runtime.table.active_slots(), found.id
        if len(slots) and slots[-1] != len(slots) - 1:
            rows = np.where(found.hit, np.searchsorted(slots, found.id), -1)
        return Hits(found.hit, found.distance, found.position, found.normal, found.face_index, rows)

    def pick(
        self,
        x: float,
        y: float,
        camera: Any = None,
        size: tuple[int, int] | None = None,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> Hit | None:
        """What shows at a pixel. Its distance is from the near plane, up to the far one."""
        if (view := view_of(self._runtime, camera, size)) is None:
            return None
        return self.ray_cast(*view.pixel_ray(x, y), mask=mask, prop=prop, ignore=ignore)
