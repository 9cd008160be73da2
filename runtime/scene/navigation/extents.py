"""How much room an object takes up, with all that it carries."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.bodies import NOT_SOLID, SIMULATED, read_body
from ...blend.convert.collision_shapes import bare_geometry, shape_kind
from ...core.graph import links
from ...core.maths.matrices import transformed_boxes
from ..entities.table import Entity
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from ..physics.solidity import body_of

_LARGEST_FIGURE = 1.5  # Metres from its middle.
_FEW_BONES = 4
_MOST_PARTS = 200  # More than this is a level, and no figure.


class Extent(NamedTuple):
    """An upright cylinder about an object's origin. All are 0 for one that has no shape."""

    radius: float = 0.0  # As it stands, with arms that are spread left out.
    reach: float = 0.0  # To its furthest corner.
    height: float = 0.0
    foot: float = 0.0  # How far its lowest point is under the origin.
    is_figure: bool = False  # It looks like what walks about, and not like a door or a platform.


class Extents:
    """Each is worked out again only once its object has been scaled, tilted or given children."""

    def __init__(self, context: PhysicsContext, physics: LazyPhysics) -> None:
        self._context, self._physics = context, physics
        self._known = dict[tuple[int, str], tuple[Any, Extent]]()  # Copies share one.

    def of(self, entity: Entity) -> Extent:
        graph = self._context.graph
        graph.update()
        (a, b, c, _), (d, e, f, _), (g, h, i, _) = graph.nodes.world[entity.slot, :3].tolist()
        pose = math.hypot(a, d), math.hypot(b, e), math.hypot(c, f), g, h, i
        key = [round(each, 3) for each in pose], graph.link_serial, entity.swapped_data
        known = self._known.get(name := (entity.definition.row, entity.definition.name))
        if not known or known[0] != key:
            body = body_of(self._context, self._physics, entity)
            known = self._known[name] = key, _measured(self._context, entity, body)
        return known[1]


def is_creature(entity: Entity) -> bool:
    """Whether it is deformed by more bones than a door or a drawbridge has."""
    skin = entity.definition.skin
    return bool(skin and skin.armature.rig and len(skin.armature.rig.skeleton) > _FEW_BONES)


def _measured(context: PhysicsContext, entity: Entity, body: Any) -> Extent:
    """That of its collision shape if physics moves it, or of what it and its children draw."""
    nodes, definition = context.graph.nodes, entity.definition
    context.bvh.refresh_rigid("MESH")
    is_body = body.settings.type in SIMULATED
    slots = [entity.slot] if is_body else links.subtree(nodes, entity.slot, _MOST_PARTS).tolist()
    drawn = [each for each in slots if context.table.by_slot[each].definition.is_drawn]
    # A shadow or a cone of light that does not collide takes up no room.
    plans = [read_body(context.table.by_slot[e].definition, context.converted.scene) for e in drawn]
    solid = [e for e, plan in zip(drawn, plans, strict=True) if plan.settings.type not in NOT_SOLID]
    bounds = nodes.bounds[drawn := solid or drawn]
    if is_body and not drawn:
        drawn, bounds = slots, bare_geometry(definition, context.converted.engine).bounds[None]
    if not drawn:
        return Extent()
    own = nodes.world[entity.slot]
    yaw = math.atan2(own[1, 0], own[0, 0])  # So that it is the same whichever way it faces.
    back = np.eye(4)
    back[:2, :2] = (math.cos(yaw), math.sin(yaw)), (-math.sin(yaw), math.cos(yaw))
    back[:3, 3] = -back[:3, :3] @ own[:3, 3]
    boxes = np.nan_to_num(transformed_boxes(back @ nodes.world[drawn], bounds))
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    (narrow, wide), height = sorted((high - low)[:2] / 2), high[2] - low[2]
    radius = max(narrow, min(wide, height / 6))
    if is_body:
        kind = shape_kind(body.settings, definition, body.settings.type)
        radius = max(wide, height / 2) if kind == "SPHERE" else wide
        if kind in ("BOX", "MESH", "CONVEX_HULL") and definition.is_drawn:
            points = context.bvh.geometries_of([entity])[0].vertices @ own[:3, :3].T
            is_box = kind == "BOX" or not len(points)
            radius = math.hypot(narrow, wide) if is_box else np.hypot(*points[:, :2].T).max()
    reach = math.hypot(*np.maximum(abs(low), abs(high))[:2])
    is_compact = reach < _LARGEST_FIGURE and narrow > 0.4 * wide and height > wide
    is_rigged = any(is_creature(context.table.by_slot[each]) for each in slots)
    is_figure = is_compact or (
        (is_rigged or body.settings.type == "CHARACTER") and height > wide / 2
    )
    return Extent(float(radius), reach, float(height), -float(low[2]), bool(is_figure))
