"""Giving a body another object's collision shape, as a character needs to crouch."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from mathutils import Vector

from ...blend.convert.bodies import NOT_SOLID, rigid_body_of
from ...blend.convert.collision_shapes import ShapePart, shape_kind
from ...blend.convert.geometry import Geometry
from ...blend.settings import PhysicsSettings
from ...core.errors import InvalidValueError
from ...core.graph import links
from ..entities.table import Entity
from .body_record import BodyRecord
from .poses import compose, decompose
from .rapier import IDENTITY, Collider, Contact, Pose, bounds_of_colliders, triple

if TYPE_CHECKING:
    from .physics import Physics

_GAP = 0.01  # Metres left under a shape that is lifted, as a character keeps.
_SAME = 1e-3  # Heights that differ by less need no more room.


class _Model(NamedTuple):
    """What is taken from the other object."""

    kind: str
    radius: float
    geometry: Geometry
    parts: tuple[ShapePart, ...] = ()  # Of a compound.


class ShapeReplacer:
    """Replaces shapes, at once or as soon as there is room."""

    def __init__(self, physics: Physics) -> None:
        self._physics, self._builder = physics, physics.builder
        self.waiting: dict[BodyRecord, _Model] = {}  # Those that have no room to stand up.

    def replace(self, record: BodyRecord, model: Entity) -> bool:
        """Give it the model's shape. False if that is one which it cannot take."""
        own = self._settings(model)
        for entity, settings in (record.entity, record.settings), (model, own):
            if settings.type == "NO_COLLISION":
                raise InvalidValueError(
                    f'"{record.entity.definition.name}": its shape cannot be replaced, since '
                    f'"{entity.definition.name}" has no collision. Give that a physics type'
                )
        kind, parts = own.shape, self._parts(model)
        if record.settings.type == "CHARACTER" and (parts or kind == "MESH"):
            return False
        # A plain mesh has triangles only because it is static, so it is fitted as suits the body.
        if kind in ("AUTO", "COMPOUND"):
            usual = shape_kind(own, model.definition, own.type)
            kind = "AUTO" if usual == "MESH" else usual
        self.waiting.pop(record, None)
        if not self._apply(record, shape := _Model(kind, own.radius, self._geometry(model), parts)):
            self.waiting[record] = shape
        return True

    def retry(self) -> None:
        for record, shape in tuple(self.waiting.items()):
            if self._apply(record, shape):
                del self.waiting[record]

    def _settings(self, model: Entity) -> PhysicsSettings:
        return (self._physics.find(model) or self._physics.plan(model.definition)).settings

    def _geometry(self, model: Entity) -> Geometry:
        theirs = self._physics.find(model)
        return (theirs and theirs.geometry) or self._builder.current_geometry(model)

    def _parts(self, model: Entity) -> tuple[ShapePart, ...]:
        """The shapes of a model that is a compound, in its space. It may be hidden."""
        if (theirs := self._physics.find(model)) and theirs.borrowed_parts:
            return theirs.borrowed_parts
        own, context = self._settings(model), self._physics.context
        if not (own.is_compound or own.shape == "COMPOUND"):
            return ()
        context.graph.update()
        nodes, parts = context.graph.nodes, []
        below = (links.subtree if own.is_compound else links.children)(nodes, model.slot)
        back = np.linalg.pinv(nodes.world[model.slot])
        for slot in sorted({model.slot, *map(int, below)}):
            entity = context.table.by_slot[slot]
            its, definition = self._settings(entity), entity.definition
            is_part = its.is_compound if own.is_compound else its.type not in NOT_SOLID
            if entity is model and own.shape == "COMPOUND":
                is_part = definition.is_drawn and not rigid_body_of(definition)
            if is_part and its.type != "NO_COLLISION":
                kind, matrix = shape_kind(its, definition, "RIGID_BODY"), back @ nodes.world[slot]
                parts.append(ShapePart(kind, its.radius, self._geometry(entity), matrix))
        return tuple(parts) if len(parts) > 1 or own.shape == "COMPOUND" else ()

    def _apply(self, record: BodyRecord, shape: _Model) -> bool:
        """Give it that shape. False, with nothing changed, if there is no room for it."""
        settings = record.settings._replace(shape=shape.kind, radius=shape.radius)
        if record.mode in ("character", "dynamic") and not record.is_ghost:
            changed = dataclasses.replace(
                record, settings=settings, geometry=shape.geometry, borrowed_parts=shape.parts
            )
            if (lift := self._lift(record, changed)) is None:
                return False
            if lift.length:
                position = np.add(record.transform.world_position(), lift[:])
                record.transform.set_world_position(position.tolist())
        record.settings, record.geometry = settings, shape.geometry
        record.has_other_mesh, record.borrowed_parts = True, shape.parts
        self._physics.changed(record)
        record.body.wake()
        return True

    def _lift(self, record: BodyRecord, changed: BodyRecord) -> Vector | None:
        """The move that keeps its feet on the ground. None if it would hit its head."""
        pose, scale = decompose(record.transform)
        if not (colliders := self._builder.colliders(changed, pose, scale, changed)[0]):
            return Vector()
        up = -Vector(record.effective_gravity(record.body.simulation.gravity)).normalized()
        up = up if up.length else Vector((0.0, 0.0, 1.0))
        sole, top = _span(record.colliders, pose, up)
        new_sole, new_top = _span(colliders, pose, up)
        lift = sole - new_sole
        # A character that has just been teleported still knows its old ground.
        is_grounded = record.character and record.character.ground
        if not (is_grounded and _cast(record, pose, -up * 3 * _GAP)):
            found = _cast(record, pose, -up * lift) if lift > _SAME else None
            lift = lift * (1.0 - found[0]) + _GAP if found else 0.0  # As far as it would sink in.
        growth = new_top + lift - top
        stays_upright = record.settings.type != "RIGID_BODY"
        if stays_upright and growth > _SAME and (found := _cast(record, pose, up * growth)):
            can_lift = record.mode == self._physics.records[found[1].other].mode == "dynamic"
            return up * lift if can_lift else None
        return up * lift


def _cast(record: BodyRecord, pose: Pose, move: Vector) -> tuple[float, Contact] | None:
    """The fraction of `move` that its current shape can go, and what stops it."""
    hits = (record.caster(e).cast(compose(pose, at), triple(move)) for e, at in record.colliders)
    return min(filter(None, hits), key=lambda each: each[0], default=None)


def _span(colliders: list[Collider], pose: Pose, up: Vector) -> tuple[float, float]:
    """The heights of their lowest and highest point above the body's origin."""
    w, x, y, z = up.rotation_difference((0.0, 0.0, 1.0))[:]
    upright = compose((IDENTITY[0], (w, x, y, z)), (IDENTITY[0], pose[1]))
    low, high = bounds_of_colliders((shape, compose(upright, at)) for shape, at in colliders)[:, 2]
    return float(low), float(high)
