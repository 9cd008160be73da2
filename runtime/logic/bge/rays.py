"""Rays that a game object casts. They meet what is solid, even if it is invisible."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ...blend.settings import EVERY_GROUP
from ...core.checks import checked_number
from ...core.errors import InvalidValueError
from ...scene.entities.table import Entity
from ...scene.objects import entity_of, slot_of
from ...scene.queries.filters import filter_for
from ...scene.queries.hits import Hit, hit_from
from .arguments import as_whole_number
from .mesh import polygon_at
from .transforms import Transforms


class Rays(Transforms):
    __slots__ = ()

    def rayCast(
        self,
        objto: Any,
        objfrom: Any = None,
        dist: float = 0.0,
        prop: str = "",
        face: bool = False,
        xray: bool = False,
        poly: int = 0,
        mask: int = EVERY_GROUP,
    ) -> tuple[Any, ...]:
        """The object, the point and the normal; with `poly` 1 the polygon, and with 2 its UV."""
        name = self._obj.name
        poly = as_whole_number(name, "poly", poly, 0, 2)
        mask = as_whole_number(name, "mask", mask, 1, EVERY_GROUP)
        origin = self._point("objfrom", self if objfrom is None else objfrom)
        direction = [b - a for a, b in zip(origin, self._point("objto", objto), strict=True)]
        length = self._length(dist) or math.hypot(*direction)
        if (hit := self._cast(origin, direction, length, prop, xray, mask)) is None:
            return (None,) * (3 + poly)
        normal = hit.normal
        if not face and normal.dot(direction) * length > 0.0:
            normal.negate()
        found: tuple[Any, ...] = self._scene._wrap(hit.object), hit.position, normal
        if poly:
            found += (polygon_at(self._scene, hit),)
        return (*found, hit.uv) if poly == 2 else found

    def rayCastTo(self, other: Any, dist: float = 0.0, prop: str = "") -> Any:
        return self.rayCast(self._point("other", other), None, dist, prop)[0]

    def _length(self, dist: Any) -> float:
        is_endless = isinstance(dist, float) and math.isinf(dist)
        return float(dist) if is_endless else checked_number(self._obj.name, "dist", dist)

    def _cast(
        self,
        origin: Any,
        direction: Any,
        length: float,
        prop: Any,
        xray: bool = False,
        mask: int = EVERY_GROUP,
        stops_at: Callable[[Entity], bool] | None = None,
    ) -> Hit | None:
        """A negative length looks behind. Without `xray`, what does not qualify is in the way."""
        obj, level = self._obj, self._scene._level
        if not isinstance(prop, str | None):
            raise InvalidValueError(f'"{obj.name}": prop must be a property\'s name, not {prop!r}')
        # An empty or a camera casts for the body that it hangs from.
        ignored = (
            [obj] if entity_of(obj).definition.is_drawn or not obj.parent else [obj, obj.parent]
        )
        groups, key = None if mask == EVERY_GROUP else mask, prop or None
        query_filter = (
            filter_for(level.runtime, groups, key, ignored)
            if xray
            else filter_for(level.runtime, None, None, ignored)
        )
        slot_of(obj)
        if not any(direction):
            return None
        if length < 0.0:
            direction, length = [-each for each in direction], -length
        runtime, passes = level.runtime, self._scene._bodies.lets_rays_through
        while True:
            found = runtime.bvh.index().ray_cast(origin, direction, length, query_filter)
            invisible_index = runtime.invisible_index.ray_cast(
                origin, direction, found[1] if found else length, query_filter
            )
            if invisible_index and not (found and found[1] <= invisible_index[1]):
                found = invisible_index
            if not found:
                break
            met = runtime.table.by_slot[found[0]]
            if not passes(met) and (stops_at is None or stops_at(met)):
                break
            query_filter = query_filter._replace(ignored=(*query_filter.ignored, found[0]))
        if runtime.display:
            runtime.record_ray(origin, direction, length, found and found[3:5])
        hit = found and hit_from(runtime, found)
        if hit and ((key and key not in hit.object) or (groups and not groups & hit.object.groups)):
            return None
        return hit
