"""Rays. They meet drawn surfaces from either side, and pass through what a filter leaves out."""

import math
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.errors import InvalidValueError
from ...core.kernels import spatial
from ...core.spatial.instancing import TRIANGLES_PER_INSTANCE
from .arguments import WithRuntime
from .hits import Hit, Hits


class RayQueries(WithRuntime):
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
        runtime, query_filter = self._runtime, self._query_filter(mask, prop, ignore)
        found = runtime.shapes.index().ray_cast(origin, direction, distance, query_filter)
        if runtime.display:
            runtime.note_ray(origin, direction, distance, found and found[3:5])
        return found and self._hit(found)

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
        runtime, query_filter = self._runtime, self._query_filter(mask, prop, ignore)
        found = runtime.shapes.index().ray_cast(
            origin, direction, distance, query_filter, spatial.ANY
        )
        if runtime.display:
            runtime.note_ray(origin, direction, distance, found and found[3:5])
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
        runtime, query_filter = self._runtime, self._query_filter(mask, prop, ignore)
        found = runtime.shapes.index().ray_cast_all(origin, direction, distance, query_filter)
        if runtime.display:
            runtime.note_ray(origin, direction, distance, found[-1][3:5] if found else None)
        return [self._hit(each) for each in found]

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
        runtime, query_filter = self._runtime, self._query_filter(mask, prop, ignore)
        if not (threads is None or (isinstance(threads, int | np.integer) and threads > 0)):
            raise InvalidValueError(f"threads must be a whole number from 1, not {threads!r}")
        found = runtime.shapes.index().ray_cast_many(
            origins, directions, distance, query_filter, threads
        )
        if runtime.display and len(found.hit):
            ray = (np.reshape(each, (-1, 3))[-1] for each in (origins, directions))
            place = (found.position[-1], found.normal[-1]) if found.hit[-1] else None
            runtime.note_ray(*ray, np.ravel(distance)[-1], place)
        slots, rows = runtime.table.active_slots(), found.id
        if len(slots) and slots[-1] != len(slots) - 1:
            rows = np.where(found.hit, np.searchsorted(slots, found.id), -1)
        return Hits(found.hit, found.distance, found.position, found.normal, found.face_index, rows)

    def _hit(self, found: spatial.Hit) -> Hit:
        slot, distance, face, position, normal, triangle, point = found
        runtime = self._runtime
        fields = runtime.graph.client(slot), Vector(position), Vector(normal), distance, face
        hit = tuple.__new__(Hit, fields)  # A named tuple's own constructor is a Python function.
        geometry = runtime.shapes.geometry_of(slot)
        if triangle >= TRIANGLES_PER_INSTANCE and (instances := geometry.instances):
            row, triangle = divmod(triangle - TRIANGLES_PER_INSTANCE, TRIANGLES_PER_INSTANCE)
            geometry = instances.shapes[instances.which[row]]
        hit._on = geometry, triangle, point
        return hit
