"""Giving a body another object's collision shape, as a character needs to crouch."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from mathutils import Vector

from ...blend.convert.geometry import Geometry
from ...blend.settings import PhysicsSettings
from ...core.errors import InvalidValueError
from ..entities.table import Entity
from .body_record import BodyRecord
from .builder import Placed, usual_shape
from .poses import compose, decompose
from .rapier import IDENTITY, Contact, Pose, Sweeper, bounds_of_colliders

if TYPE_CHECKING:
    from .physics import Physics

_GAP = 0.01  # Metres left under a shape that is lifted, as a character keeps.
_SAME = 1e-3  # Heights that differ by less need no more room.


class _Shape(NamedTuple):
    kind: str
    radius: float
    geometry: Geometry

    def within(self, settings: PhysicsSettings) -> PhysicsSettings:
        return settings._replace(shape=self.kind, radius=self.radius)


class Replacements:
    def __init__(self, physics: Physics) -> None:
        self._physics, self._builder = physics, physics.builder
        self._waiting: dict[BodyRecord, _Shape] = {}  # Those that have no room to stand up.

    def replace(self, record: BodyRecord, model: Entity) -> bool:
        """False if that is a shape which it cannot take."""
        theirs = self._physics.find(model)
        own = theirs.settings if theirs else self._physics.plan(model.definition).settings
        for entity, settings in (record.entity, record.settings), (model, own):
            if settings.type == "NO_COLLISION":
                raise InvalidValueError(
                    f'"{record.entity.definition.name}": its shape cannot be replaced, since '
                    f'"{entity.definition.name}" has no collision. Give that a physics type'
                )
        kind = own.shape
        if kind == "COMPOUND" or (kind == "MESH" and record.settings.type == "CHARACTER"):
            return False
        # A plain mesh has triangles only because it is static, so it is fitted as suits the body.
        if kind == "AUTO" and (usual := usual_shape(model.definition, own.type)) != "MESH":
            kind = usual
        geometry = (theirs and theirs.geometry) or self._builder.current_geometry(model)
        self._waiting.pop(record, None)
        if not self._apply(record, shape := _Shape(kind, own.radius, geometry)):
            self._waiting[record] = shape
        return True

    def forget(self, record: BodyRecord) -> None:
        self._waiting.pop(record, None)

    def retry(self) -> None:
        for record, shape in tuple(self._waiting.items()):
            if self._apply(record, shape):
                del self._waiting[record]

    def _apply(self, record: BodyRecord, shape: _Shape) -> bool:
        """False, with nothing changed, if there is no room for it."""
        if record.mode in ("character", "dynamic") and not record.is_ghost:
            if (lift := self._lift(record, shape)) is None:
                return False
            if lift.length:
                x, y, z = np.add(record.transform.world_position(), lift[:]).tolist()
                record.transform.set_world_position((x, y, z))
        record.settings, record.geometry = shape.within(record.settings), shape.geometry
        record.has_other_mesh = True
        self._physics.changed(record)
        record.body.wake()
        return True

    def _lift(self, record: BodyRecord, shape: _Shape) -> Vector | None:
        """The move that keeps its sole on the ground. None if it would hit its head."""
        pose, stretch = decompose(record.transform)
        changed = dataclasses.replace(
            record, settings=shape.within(record.settings), geometry=shape.geometry
        )
        if not (colliders := self._builder.solids_of(changed, pose, stretch)):
            return Vector()
        up = -Vector(record.effective_gravity(self._physics.gravity)).normalized()
        up = up if up.length else Vector((0.0, 0.0, 1.0))
        (sole, top), (new_sole, new_top) = (
            _span(e, pose, up) for e in (record.colliders, colliders)
        )
        lift = sole - new_sole
        # A character that has just been teleported still knows its old ground.
        stands = (
            record.character
            and record.character.ground
            and self._cast(record, pose, -up * 3 * _GAP)
        )
        if not stands:  # Then only as far as it would sink in.
            found = self._cast(record, pose, -up * lift) if lift > _SAME else None
            lift = lift * (1.0 - found[0]) + _GAP if found else 0.0
        growth = new_top + lift - top
        stays_upright = record.settings.type != "RIGID_BODY"
        if stays_upright and growth > _SAME and (found := self._cast(record, pose, up * growth)):
            can_lift = record.mode == self._physics.records[found[1].other].mode == "dynamic"
            return up * lift if can_lift else None
        return up * lift

    def _cast(self, record: BodyRecord, pose: Pose, way: Vector) -> tuple[float, Contact] | None:
        """The share of `way` that its present shape can go, and what stops it."""
        groups, riders = self._builder.groups(record), record.solid_riders()
        x, y, z = way[:]
        found = (
            Sweeper(record.body, solid, groups, riders).cast(compose(pose, at), (x, y, z))
            for solid, at in record.colliders
        )
        return min(filter(None, found), key=lambda each: each[0], default=None)


def _span(colliders: Placed, pose: Pose, up: Vector) -> tuple[float, float]:
    """The heights of their lowest and highest point above the body's origin."""
    w, x, y, z = up.rotation_difference((0.0, 0.0, 1.0))[:]
    upright = compose((IDENTITY[0], (w, x, y, z)), (IDENTITY[0], pose[1]))
    low, high = bounds_of_colliders((solid, compose(upright, at)) for solid, at in colliders)[:, 2]
    return float(low), float(high)
