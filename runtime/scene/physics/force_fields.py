"""The old engine's force field: a spring above a surface, on which bodies hover."""

from typing import Any

from mathutils import Quaternion, Vector

from ...blend.settings import PhysicsSettings
from .body_record import BodyRecord, Records
from .rapier import triple

_DOWN = 0.0, 0.0, -10.0  # How far a body looks for a field.


def feels_fields(own: PhysicsSettings) -> bool:
    return own.hovers or own.aligns


def apply_field(record: BodyRecord, records: Records) -> None:
    """Give it one tick's push from the surface below. The numbers are speeds, not forces."""
    own, body = record.settings, record.body
    position, rotation = body.pose()
    hit = record.caster(record.colliders[0][0]).ray(position, _DOWN)
    if not (hit and (ground := records.get(hit.other)) and ground.settings.field_distance):
        return
    field, normal = ground.settings, Vector(hit.normal)
    depth = 1.0 - (position[2] - hit.point[2] - own.radius) / field.field_distance
    if depth <= 0.0:
        return
    if own.hovers:
        velocity: Any = Vector(body.velocity(False))
        slip = velocity - Vector(ground.velocity_at(hit.point))
        spring = depth * field.field_force
        push = Vector((normal.x, normal.y, 1.0) if field.field_follows_slope else (0.0, 0.0, 1.0))
        velocity += push * (spring - slip.z * field.field_damping)
        slip.z, axes = 0.0, Quaternion(rotation)
        slip = axes @ (axes.inverted() @ slip * Vector(own.friction_factors))
        grip = min(field.friction * spring / own.mass, slip.length)
        body.set_velocity(triple(velocity - slip.normalized() * grip), False)
    if own.aligns:
        spin: Any = Vector(body.velocity(True))
        upright = (Quaternion(rotation) @ Vector((0.0, 0.0, 1.0))).cross(normal)
        spin += upright * field.field_force - (spin - spin.project(normal)) * field.field_damping
        record.set_spin(triple(spin))
    body.wake()
