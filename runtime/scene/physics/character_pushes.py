"""The forces with which a character pushes the dynamic bodies that it walks into."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.maths.scalar_rotation import Triple
from .body_record import BodyRecord, Records
from .character_shape import CharacterShape, plain
from .rapier import Contact

# An acceleration: enough to slide a crate along a wall, and too little to squeeze it out of place.
_MAX_BLOCKED_PUSH = 30.0
_UPRIGHT = 0.02  # The sine of the lean up to which a side is upright.
# Sines of the angle between a push and a wall: below the first it only steers what is pushed, and
# above the second ordinary friction holds that fast.
_GLANCING, _HEAD_ON = 0.25, 0.9


def push_bodies(
    record: BodyRecord, records: Records, shape: CharacterShape, hits: list[Contact], move: Floats
) -> None:
    """Push as a body of its mass would, in an inelastic collision.

    It is a force in the next step, so that a velocity is only ever what the solver has allowed.
    """
    dt = record.body.simulation.dt
    for hit in {each.other: each for each in hits}.values():
        other, outward = records.get(hit.other), shape.outward(hit.normal)
        if not (other and other.mode == "dynamic" and outward is not None):
            continue
        point = _point_of_push(shape, other, hit)
        if (closing := (other.body.velocity_at(point) - move / dt) @ outward) <= 0.0:
            continue
        own, theirs = record.settings.mass, other.settings.mass
        force = float(closing) / dt * own * theirs / (own + theirs)
        force = min(force, _blocked_mass(records, shape, other, outward) * _MAX_BLOCKED_PUSH)
        other.body.add_force(plain(-outward * force), point)


def _point_of_push(shape: CharacterShape, other: BodyRecord, hit: Contact) -> Triple:
    """Where to push. Two upright sides touch along a line, of which a sweep gives either end.

    A push at the top would tip a crate, which the rest of the line does not allow.
    """
    if abs((up := shape.up) @ hit.normal) > _UPRIGHT:
        return hit.point
    middle, half = shape.caster.extent(shape.pose, plain(up))
    height = np.clip(up @ other.body.centre_of_mass(), up @ middle - half, up @ middle + half)
    return plain(hit.point + up * (height - up @ hit.point))


def _blocked_mass(records: Records, shape: CharacterShape, first: BodyRecord, out: Floats) -> float:
    """The mass of the row of bodies from the first to a wall; infinite if the row is free.

    A row that meets the wall head on cannot slide along it, so only its first body counts.
    """
    masses = {first: first.settings.mass}
    for record in (row := [first]):
        for contact in record.body.contacts():
            other, facing = records.get(contact.other), out @ contact.normal
            if other and other not in masses and facing > _GLANCING:
                if other.mode == "dynamic":
                    masses[other] = masses[record] + other.settings.mass
                    row.append(other)
                elif not shape.is_walkable(contact.normal):
                    return masses[first if facing > _HEAD_ON else record]
    return math.inf
