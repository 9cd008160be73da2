"""The friction that Rapier lacks: along an object's own axes, and against rolling.

Rapier is given a surface's least friction. The rest is an impulse before each step, which goes by
how hard the last step pressed the two together.
"""

from typing import Any

from mathutils import Quaternion, Vector

from ...blend.settings import PhysicsSettings
from .body_record import BodyRecord
from .rapier import Contact, triple


def has_extra_friction(own: PhysicsSettings) -> bool:
    return bool(own.rolling_friction or max(own.friction_factors) > min(own.friction_factors))


def apply_friction(record: BodyRecord, contacts: dict[BodyRecord, Contact]) -> None:
    """Apply that of its surface, to itself and to the bodies that touch it."""
    for other, contact in contacts.items():
        pair = [each for each in (record, other) if each.mode == "dynamic"]
        if contact.impulse and pair and not pair[0].body.is_asleep:
            _resist_sliding(record, other, contact, pair)
            most = record.settings.rolling_friction * other.settings.friction * contact.impulse
            for each in pair if most else ():
                each.body.resist_spin(most)


def _resist_sliding(
    record: BodyRecord, other: BodyRecord, contact: Contact, pair: list[BodyRecord]
) -> None:
    own, simulation, normal = record.settings, record.body.simulation, Vector(contact.normal)
    slip: Any = Vector()
    for each, sign in ((record, 1.0), (other, -1.0)):
        slip += Vector(each.velocity_at(contact.point)) * sign
        if each in pair:  # At the middle of the step, or it would creep down a slope.
            slip += Vector(each.effective_gravity(simulation.gravity)) * (sign * simulation.dt / 2)
    axes = Quaternion(record.transform.world_rotation())
    slip = axes.inverted() @ (slip - slip.project(normal))
    mass = 1.0 / sum(1.0 / each.settings.mass for each in pair)
    most, least = (
        own.friction * other.settings.friction * contact.impulse,
        min(own.friction_factors),
    )
    limits = (most * (each - least) for each in own.friction_factors)
    stops = [max(-top, min(speed * mass, top)) for speed, top in zip(slip, limits, strict=True)]
    impulse: Any = axes @ Vector(stops)
    for each in pair:
        each.body.add_impulse(triple(-impulse if each is record else impulse), None, wakes=False)
