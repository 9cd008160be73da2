"""Overlap and proximity queries, which go by each drawn object's bounding box."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.checks import checked_distance, checked_number, checked_numbers
from ...core.errors import InvalidValueError
from ...core.spatial import overlaps
from ..objects import GameObject
from ..runtime_scene import RuntimeScene
from .filters import filter_for


class RegionQueries:
    """The part of `Game` that finds what is in a region, near a point, or overlapping."""

    _runtime: RuntimeScene

    def objects_in_sphere(
        self,
        centre: Any,
        radius: float,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[GameObject]:
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        sphere = self._point("centre", centre), self._number("radius", radius)
        return runtime.graph.clients(overlaps.in_sphere(runtime.bvh.index(), *sphere, query_filter))

    def objects_in_box(
        self,
        low: Any,
        high: Any,
        matrix: Any = None,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[GameObject]:
        """Those in a box with opposite corners `low` and `high`, in the world or in `matrix`."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        bounds = np.sort([self._point("low", low), self._point("high", high)], axis=0)
        name = runtime.converted.name
        world = np.eye(4) if matrix is None else checked_numbers(name, "matrix", matrix, (4, 4))
        slots = overlaps.in_box(runtime.bvh.index(), world, bounds, query_filter)
        return runtime.graph.clients(slots)

    def objects_in_cone(
        self,
        apex: Any,
        direction: Any,
        angle: float,
        distance: float,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[GameObject]:
        """Those in a cone. As for a spot light, `angle` is the whole opening, up to pi radians."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        axis = self._point("direction", direction)
        if not axis.any():
            raise InvalidValueError(f'"{runtime.converted.name}": direction must have a length')
        axis /= np.abs(axis).max()
        half_angle = self._number("angle", angle, math.pi) / 2
        length = self._number("distance", distance)
        cone = self._point("apex", apex), axis / np.linalg.norm(axis), half_angle, length
        return runtime.graph.clients(overlaps.in_cone(runtime.bvh.index(), *cone, query_filter))

    def nearest_objects(
        self,
        point: Any,
        count: int = 1,
        distance: float = math.inf,
        *,
        mask: int | None = None,
        prop: str | None = None,
        ignore: Any = None,
    ) -> list[tuple[GameObject, float]]:
        """Up to `count` within `distance`, each with its own distance, nearest first."""
        runtime, query_filter = self._runtime, filter_for(self._runtime, mask, prop, ignore)
        if not isinstance(count, int | np.integer) or count < 0:
            raise InvalidValueError(f"count must be a whole number from 0, not {count!r}")
        point = self._point("point", point)
        search = point, int(count), checked_distance(runtime.converted.name, distance)
        slots, gaps = overlaps.nearest(runtime.bvh.index(), *search, query_filter)
        return list(zip(runtime.graph.clients(slots), gaps.tolist(), strict=True))

    def overlapping_pairs(
        self, *, mask: int | None = None, prop: str | None = None, ignore: Any = None
    ) -> list[tuple[GameObject, GameObject]]:
        """Each overlapping pair once. Both of its objects pass the filters."""
        query_filter = filter_for(self._runtime, mask, prop, ignore)
        pairs = overlaps.pairs(self._runtime.bvh.index(), query_filter)
        return list(zip(*map(self._runtime.graph.clients, pairs.T), strict=True))

    def _point(self, name: str, value: Any) -> Floats:
        return checked_numbers(self._runtime.converted.name, name, value, (3,))

    def _number(self, name: str, value: Any, high: float = math.inf) -> float:
        return checked_number(self._runtime.converted.name, name, value, 0.0, high)
