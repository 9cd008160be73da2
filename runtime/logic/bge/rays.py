"""The part of a game object that casts rays. They hit what is solid, even if it is invisible."""

import math
from collections.abc import Callable
from typing import Any

from ...blend.convert.collision_shapes import shape_kind
from ...blend.settings import EVERY_GROUP
from ...core.checks import checked_number
from ...core.errors import InvalidValueError
from ...core.spatial import QueryFilter
from ...scene.entities.table import Entity
from ...scene.objects import entity_of, slot_of
from ...scene.queries.hits import Hit, hit_from
from ...scene.runtime_scene import RuntimeScene
from .arguments import as_whole_number
from .body_overrides import BodyOverrides
from .mesh import polygon_at
from .proxy import ObjectProxy, as_point

_PAST = 1e-4  # Metres beyond a face that is not solid, from which a ray goes on.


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
        passes = xray or self._adapter.runtime.converted.engine.rays_pass_masked
        hit = cast_ray(self, origin, direction, length, prop, xray, mask if passes else EVERY_GROUP)
        if hit is None or not (mask == EVERY_GROUP or mask & hit.object.groups):
            return (None,) * (3 + poly)
        normal = hit.normal
        if not face and normal.dot(direction) * length > 0.0:
            normal.negate()
        found: tuple[Any, ...] = self._adapter.wrap(entity_of(hit.object)), hit.position, normal
        if poly:
            found += (None if hit.face_index < 0 else polygon_at(self._adapter, hit),)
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
    is_mouse: bool = False,
) -> Hit | None:
    """The nearest hit of a ray that the object casts. A negative length looks behind.

    It passes what is outside the mask. Without `xray`, what lacks the property is in the way.
    """
    obj, runtime, bodies = proxy._obj, proxy._adapter.runtime, proxy._adapter.bodies
    if not isinstance(prop, str | None):
        raise InvalidValueError(f'"{obj.name}": prop must be a property\'s name, not {prop!r}')
    slot_of(obj)
    if not any(direction):
        return None
    if length < 0.0:
        direction, length = [-each for each in direction], -length
    hits_shapes, ignored = runtime.converted.engine.rays_hit_shapes, [proxy._bge_entity]
    if obj.parent and not (bodies.has_body(ignored[0]) or (is_mouse and hits_shapes)):
        ignored.append(entity_of(obj.parent))

    def accepts(entity: Entity) -> bool:
        return (
            entity not in ignored
            and (mask == EVERY_GROUP or bool(mask & runtime.masks.groups_of(entity)))
            and not (xray and prop and not has_property(entity, prop))
            and not bodies.lets_rays_through(entity)
            and (stops_at is None or stops_at(entity))
        )

    if hits_shapes:
        hit = bodies.shapes.ray_cast(origin, direction, length, accepts)
    else:
        groups, key = None if mask == EVERY_GROUP else mask, (prop or None) if xray else None
        wanted = runtime.masks.query_filter(groups, key, tuple(each.slot for each in ignored))
        hit = _cast_at_drawn(runtime, bodies, (origin, direction, length), wanted, accepts)
    if runtime.display:
        runtime.record_ray(origin, direction, length, hit and (hit.position[:], hit.normal[:]))
    return None if hit and prop and prop not in hit.object else hit


def has_property(entity: Entity, key: str) -> bool:
    own = entity.own_properties
    return key in (entity.definition.properties if own is None else own)


def _cast_at_drawn(
    runtime: RuntimeScene,
    bodies: BodyOverrides,
    ray: tuple[Any, Any, float],
    wanted: QueryFilter,
    accepts: Callable[[Entity], bool],
) -> Hit | None:
    origin, direction, length = ray
    has_passed_faces = False
    while length >= 0.0:
        found = runtime.bvh.index().ray_cast(origin, direction, length, wanted)
        invisible = runtime.invisible_index.ray_cast(
            origin, direction, found[1] if found else length, wanted
        )
        if invisible and not (found and found[1] <= invisible[1]):
            found = invisible
        if not found:
            break
        entity, hit = runtime.table.by_slot[found[0]], hit_from(runtime, found)
        is_leaving = hit.normal.dot(direction) > 0.0 and not has_passed_faces
        if not accepts(entity) or (is_leaving and _is_convex(bodies, entity)):
            wanted = wanted._replace(ignored=(*wanted.ignored, entity.slot))
        elif (passable := bodies.solid_faces.passable()) and hit.material in passable:
            step, has_passed_faces = hit.distance + _PAST, True
            scale = step / math.hypot(*direction)
            origin = [at + way * scale for at, way in zip(origin, direction, strict=True)]
            length -= step
        else:
            return hit
    return None


def _is_convex(bodies: BodyOverrides, entity: Entity) -> bool:
    """Whether it has a convex shape, which a ray can start inside. A flat one has no inside."""
    own, (low, high) = bodies.settings_of(entity), bodies.runtime.bounds_of(entity.slot)
    return bool((high > low).all()) and shape_kind(own, entity.definition, own.type) != "MESH"
