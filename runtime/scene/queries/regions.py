"""What is in a region, near a point or in touch, going by each drawn object's bounding box."""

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
        query_filter, scene = (
            filter_for(self._runtime, mask, prop, ignore),
            self._runtime.converted.name,
        )
        sphere = self._point("centre", centre), checked_number(scene, "radius", radius, 0.0)
        return self._runtime.graph.clients(
            overlaps.in_sphere(self._runtime.bvh.index(), *sphere, query_filter)
        )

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
        """`low` and `high` are opposite corners, in the world or in the space of `matrix`."""
        query_filter, scene = (
            filter_for(self._runtime, mask, prop, ignore),
            self._runtime.converted.name,
        )
        bounds = np.sort([self._point("low", low), self._point("high", high)], axis=0)
        world = np.eye(4) if matrix is None else checked_numbers(scene, "matrix", matrix, (4, 4))
        return self._runtime.graph.clients(
            overlaps.in_box(self._runtime.bvh.index(), world, bounds, query_filter)
        )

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
        """As a spot light shines: `angle` is the whole opening, in radians up to pi."""
        query_filter, scene = (
            filter_for(self._runtime, mask, prop, ignore),
            self._runtime.converted.name,
        )
        axis = self._point("direction", direction)
        if not axis.any():
            raise InvalidValueError(f'"{scene}": direction must have a length')
        axis /= np.abs(axis).max()
        half_angle = checked_number(scene, "angle", angle, 0.0, math.pi) / 2
        length = checked_number(scene, "distance", distance, 0.0)
        cone = self._point("apex", apex), axis / np.linalg.norm(axis), half_angle, length
        return self._runtime.graph.clients(
            overlaps.in_cone(self._runtime.bvh.index(), *cone, query_filter)
        )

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
        query_filter, scene = (
            filter_for(self._runtime, mask, prop, ignore),
            self._runtime.converted.name,
        )
        if not isinstance(count, int | np.integer) or count < 0:
            raise InvalidValueError(f"count must be a whole number from 0, not {count!r}")
        search = self._point("point", point), int(count), checked_distance(scene, distance)
        slots, gaps = overlaps.nearest(self._runtime.bvh.index(), *search, query_filter)
        return list(zip(self._runtime.graph.clients(slots), gaps.tolist(), strict=True))

    def overlapping_pairs(
        self, *, mask: int | None = None, prop: str | None = None, ignore: Any = None
    ) -> list[tuple[GameObject, GameObject]]:
        """Each pair once. Both of its objects pass the filters."""
        query_filter = filter_for(self._runtime, mask, prop, ignore)
        pairs = overlaps.pairs(self._runtime.bvh.index(), query_filter)
        return list(zip(*map(self._runtime.graph.clients, pairs.T), strict=True))

    def _point(self, name: str, value: Any) -> Floats:
        return checked_numbers(self._runtime.converted.name, name, value, (3,))
