"""Small moves that logic gives a body, which would take it into a wall faster than it comes out."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from mathutils import Vector

from ...core.maths.scalar_rotation import Triple
from .poses import compose, decompose
from .rapier import Sweeper

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics

_LONGEST = 1.0  # Metres. A longer move is meant as a jump.
_CLEARANCE = 0.02  # The sweep starts this far up and back, clear of what the body rests on.
_GAP = 0.005  # That a sweep leaves.
_SUNK = 0.002  # It ends this far in, so that the two are found to touch.


class Nudges:
    def __init__(self, physics: Physics) -> None:
        self._physics = physics
        self._moved: dict[BodyRecord, None] = {}
        physics.before_step.append(self._forget_contacts)

    def allowed(self, record: BodyRecord, step: Triple) -> Triple:
        record = self._physics.record_of(record.entity)  # It may just have been given a parent.
        if record.mode == "dynamic":
            self._moved[record] = None
        is_free = record.mode in ("dynamic", "character") and not record.is_ghost
        return _along_walls(self._physics, record, step) if is_free else step

    def _forget_contacts(self, _dt: float) -> None:
        """Rapier would keep one with the side of the next floor tile, and push back from it."""
        for record in self._moved:
            if record.entity.alive:
                record.body.set_solids(record.colliders)
                self._physics.builder.apply_settings(record)
        self._moved.clear()


def _along_walls(physics: Physics, record: BodyRecord, step: Triple) -> Triple:
    """What is left of a step in the world, once it has slid along what is in the way."""
    way = Vector(step)
    if not 0.0 < way.length < _LONGEST:
        return step
    up = -Vector(physics.gravity if record.gravity is None else record.gravity).normalized()
    back, turn = way.normalized() * _CLEARANCE, decompose(record.transform)[0][1]
    start = Vector(record.transform.world_position()) + up * _CLEARANCE - back
    groups, wanted = physics.builder.groups(record), way / physics.simulation.dt
    up = up if up.length else Vector((0.0, 0.0, 1.0))
    for solid, offset in record.colliders:
        sweeper = Sweeper(record.body, solid, groups, record.solid_riders())
        pose = compose((_plain(start), turn), offset)
        moved, met = sweeper.slide(pose, _plain(way + back), _plain(up), _GAP, math.pi / 2)
        for touch in met:
            _push(record, physics.records.get(touch.other), -Vector(touch.normal), wanted)
        if met:
            way = Vector(moved) - back - Vector(met[-1].normal) * (_GAP + _SUNK)
            step = _plain(way)
    return step


def _push(record: BodyRecord, other: BodyRecord | None, inward: Vector, velocity: Vector) -> None:
    """As a body of its mass would, that met the other at that velocity and did not bounce."""
    if other and other.mode == "dynamic":
        closing = (velocity - Vector(other.body.velocity(False))).dot(inward)
        own, theirs = record.settings.mass, other.settings.mass
        if closing > 0.0:
            other.body.add_impulse(_plain(inward * closing * own * theirs / (own + theirs)), None)


def _plain(vector: Vector) -> Triple:
    return vector.x, vector.y, vector.z
