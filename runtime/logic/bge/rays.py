"""The part of a game object that casts rays. They hit what is solid, even if it is invisible."""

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
from .proxy import ObjectProxy, as_point


class Rays(ObjectProxy):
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
        origin = as_point(self, "objfrom", self if objfrom is None else objfrom)
        direction = [b - a for a, b in zip(origin, as_point(self, "objto", objto), strict=True)]
        length = ray_length(self, dist) or math.hypot(*direction)
        if (hit := cast_ray(self, origin, direction, length, prop, xray, mask)) is None:
            return (None,) * (3 + poly)
        normal = hit.normal
        if not face and normal.dot(direction) * length > 0.0:
            normal.negate()
        found: tuple[Any, ...] = self._adapter.wrap(entity_of(hit.object)), hit.position, normal
        if poly:
            found += (polygon_at(self._adapter, hit),)
        return (*found, hit.uv) if poly == 2 else found

    def rayCastTo(self, other: Any, dist: float = 0.0, prop: str = "") -> Any:
        return self.rayCast(as_point(self, "other", other), None, dist, prop)[0]


def ray_length(proxy: ObjectProxy, dist: Any) -> float:
    is_endless = isinstance(dist, float) and math.isinf(dist)
    return float(dist) if is_endless else checked_number(proxy._obj.name, "dist", dist)


def cast_ray(
    proxy: ObjectProxy,
    origin: Any,
    direction: Any,
    length: float,
    prop: Any,
    xray: bool = False,
    mask: int = EVERY_GROUP,
    stops_at: Callable[[Entity], bool] | None = None,
) -> Hit | None:
    """The nearest hit of a ray that the object casts. A negative length looks behind.

    Without `xray`, what does not qualify is in the way.
    """
    obj, runtime = proxy._obj, proxy._adapter.runtime
    if not isinstance(prop, str | None):
        raise InvalidValueError(f'"{obj.name}": prop must be a property\'s name, not {prop!r}')
    # An empty or a camera casts for the body that it is a child of.
    ignored = (
        [obj] if proxy._bge_entity.definition.is_drawn or not obj.parent else [obj, obj.parent]
    )
    groups, key = None if mask == EVERY_GROUP else mask, prop or None
    query_filter = filter_for(runtime, groups if xray else None, key if xray else None, ignored)
    slot_of(obj)
    if not any(direction):
        return None
    if length < 0.0:
        direction, length = [-each for each in direction], -length
    passes = proxy._adapter.bodies.lets_rays_through
    while True:
        found = runtime.bvh.index().ray_cast(origin, direction, length, query_filter)
        invisible = runtime.invisible_index.ray_cast(
            origin, direction, found[1] if found else length, query_filter
        )
        if invisible and not (found and found[1] <= invisible[1]):
            found = invisible
        if not found:
            break
        entity = runtime.table.by_slot[found[0]]
        if not passes(entity) and (stops_at is None or stops_at(entity)):
            break
        query_filter = query_filter._replace(ignored=(*query_filter.ignored, found[0]))
    if runtime.display:
        runtime.record_ray(origin, direction, length, found and found[3:5])
    hit = found and hit_from(runtime, found)
    if hit and ((key and key not in hit.object) or (groups and not groups & hit.object.groups)):
        return None
    return hit
