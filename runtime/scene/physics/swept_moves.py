"""Sweeping the small moves that logic gives a body, or they would push it into a wall."""

import math
from collections.abc import Callable

from mathutils import Vector

from ...core.maths.scalar_rotation import Triple
from ..entities.table import Entity
from .body_builder import BodyBuilder
from .body_record import BodyRecord, RecordSet
from .poses import compose, world_pose
from .rapier import triple

_LONGEST = 1.0  # Metres. A longer move is meant as a teleport.
_CLEARANCE = 0.02  # The sweep starts this far up and back, clear of what the body rests on.
_GAP = 0.005  # That a sweep leaves.
_PENETRATION = 0.002  # It ends this far in, so that the two are found to touch.
_WALL = 0.3  # The most that a wall's normal rises. What leans more is a ramp.
_LEAN = 0.02  # The share of its push that keeps a sliding body in touch with the wall.


class SweptMoves:
    def __init__(self, builder: BodyBuilder, record_of: Callable[[Entity], BodyRecord]) -> None:
        self._builder, self._record_of = builder, record_of
        self._moved: RecordSet = {}

    def allowed(self, entity: Entity, step: Triple) -> Triple:
        """What is left of a step in the world, once it has slid along what is in the way."""
        record, move = self._record_of(entity), Vector(step)  # It may just have got a parent.
        if record.mode == "dynamic":
            self._moved[record] = None
        is_free = record.mode in ("dynamic", "character") and not record.is_ghost
        if not (is_free and 0.0 < move.length < _longest(record)):
            return step
        simulation = record.body.simulation
        up = -Vector(simulation.gravity if record.gravity is None else record.gravity).normalized()
        back, rotation = move.normalized() * _CLEARANCE, world_pose(record.transform)[1]
        start = Vector(record.transform.world_position()) + up * _CLEARANCE - back
        velocity, axis = move / simulation.dt, triple(up) if up.length else (0.0, 0.0, 1.0)
        for shape, offset in record.colliders:
            pose, caster = compose((triple(start), rotation), offset), record.caster(shape)
            moved, hits = caster.slide(pose, triple(move + back), axis, _GAP, math.pi / 2)
            for hit in hits:
                _push(record, self._builder.records.get(hit.other), -Vector(hit.normal), velocity)
            if hits:
                move = Vector(moved) - back - Vector(hits[-1].normal) * (_GAP + _PENETRATION)
                step = triple(move)
        return step

    def along_walls(self, record: BodyRecord, velocity: Vector) -> Vector:
        """A level velocity, less what would press a body to a wall until friction held it there."""
        if record.is_ghost:
            return velocity
        position, rotation = world_pose(record.transform)
        step = velocity * record.body.simulation.dt
        start = triple(Vector(position) + Vector((0.0, 0.0, _CLEARANCE)))
        for shape, offset in record.colliders:
            hit = record.caster(shape).cast(compose((start, rotation), offset), triple(step))
            other = hit and self._builder.records.get(hit[1].other)
            if hit and other and other.mode != "dynamic" and abs(hit[1].normal[2]) < _WALL:
                inward = velocity.project(Vector((*hit[1].normal[:2], 0.0)))
                return velocity - inward * (1.0 - max(hit[0], _LEAN))
        return velocity

    def clear_contacts(self, _dt: float) -> None:
        """Drop the moved bodies' contacts: Rapier would keep one with the next tile's side."""
        for record in self._moved:
            if record.entity.alive:
                record.body.set_colliders(record.colliders, record.margin)
                self._builder.apply_settings(record)
        self._moved.clear()


def _longest(record: BodyRecord) -> float:
    """The move that is a teleport. Bullet pushed a body back out until its middle was through."""
    if not record.engine.has_bullet_contacts:
        return _LONGEST
    return max(_LONGEST, *(shape.half_extents[2] for shape, _ in record.colliders)) + _GAP


def _push(record: BodyRecord, other: BodyRecord | None, inward: Vector, velocity: Vector) -> None:
    """Give the other the impulse of an inelastic collision at that velocity."""
    if other and other.mode == "dynamic":
        closing = (velocity - Vector(other.body.velocity(False))).dot(inward)
        own, theirs = record.settings.mass, other.settings.mass
        if closing > 0.0:
            other.body.add_impulse(triple(inward * closing * own * theirs / (own + theirs)), None)
