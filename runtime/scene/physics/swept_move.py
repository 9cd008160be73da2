"""Small moves that logic gives a body, which would take it into a wall faster than it comes out."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from mathutils import Vector

from ...core.maths.scalar_rotation import Triple
from .poses import chained, split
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

    def allowed(self, entry: BodyRecord, step: Triple) -> Triple:
        entry = self._physics.entry_of(entry.entity)  # It may just have been given a parent.
        if entry.mode == "dynamic":
            self._moved[entry] = None
        is_free = entry.mode in ("dynamic", "walking") and not entry.is_ghost
        return _along_walls(self._physics, entry, step) if is_free else step

    def _forget_contacts(self, _dt: float) -> None:
        """Rapier would keep one with the side of the next floor tile, and push back from it."""
        for entry in self._moved:
            if entry.entity.alive:
                entry.rigid.set_solids(entry.solids)
                self._physics.builder.tune(entry)
        self._moved.clear()


def _along_walls(physics: Physics, entry: BodyRecord, step: Triple) -> Triple:
    """What is left of a step in the world, once it has slid along what is in the way."""
    way = Vector(step)
    if not 0.0 < way.length < _LONGEST:
        return step
    up = -Vector(physics.gravity if entry.gravity is None else entry.gravity).normalized()
    back, turn = way.normalized() * _CLEARANCE, split(entry.transform)[0][1]
    start = Vector(entry.transform.world_position()) + up * _CLEARANCE - back
    groups, wanted = physics.builder.groups(entry), way / physics.simulation.dt
    up = up if up.length else Vector((0.0, 0.0, 1.0))
    for solid, offset in entry.solids:
        sweeper = Sweeper(entry.rigid, solid, groups, entry.solid_riders())
        pose = chained((_plain(start), turn), offset)
        moved, met = sweeper.slide(pose, _plain(way + back), _plain(up), _GAP, math.pi / 2)
        for touch in met:
            _push(entry, physics.entries.get(touch.other), -Vector(touch.normal), wanted)
        if met:
            way = Vector(moved) - back - Vector(met[-1].normal) * (_GAP + _SUNK)
            step = _plain(way)
    return step


def _push(entry: BodyRecord, other: BodyRecord | None, inward: Vector, velocity: Vector) -> None:
    """As a body of its mass would, that met the other at that velocity and did not bounce."""
    if other and other.mode == "dynamic":
        closing = (velocity - Vector(other.rigid.velocity(False))).dot(inward)
        own, theirs = entry.settings.mass, other.settings.mass
        if closing > 0.0:
            other.rigid.add_impulse(_plain(inward * closing * own * theirs / (own + theirs)), None)


def _plain(vector: Vector) -> Triple:
    return vector.x, vector.y, vector.z
