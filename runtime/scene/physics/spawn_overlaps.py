"""Bodies of an old engine's game that are spawned inside another, as shots often are.

Bullet moved them out and gave them no speed, whereas Rapier's push leaves some. So until it is out,
such a body is not turned, and gets back the velocity that it would have had.
"""

from typing import Any

from mathutils import Vector

from .body_builder import BodyBuilder
from .body_record import BodyRecord, RecordSet
from .poses import compose
from .rapier import Contact, triple

_DEEP = 0.04  # Metres, as in Bullet.


class SpawnOverlaps:
    def __init__(self, builder: BodyBuilder) -> None:
        self._builder = builder
        self.spawned: RecordSet = {}  # Until they are first found to be clear.
        self._leaving: list[tuple[BodyRecord, BodyRecord, Any]] = []  # With a velocity to keep.

    def before_step(self) -> None:
        for record in tuple(self.spawned):
            contact = _deep_contact(record) if record.mode == "dynamic" else None
            if record.is_emerging != (is_held := bool(contact) and not record.body.has_torque):
                record.is_emerging = is_held
                self._builder.apply_settings(record)
            if not (contact and (other := self._builder.records.get(contact.other))):
                del self.spawned[record]
                continue
            velocity = Vector(record.body.free_velocity())
            if (velocity - Vector(other.velocity(False, False))).dot(contact.normal) >= 0.0:
                self._leaving.append((record, other, velocity))

    def after_step(self) -> None:
        kept = {record for record, _, _ in self._leaving}
        for record, other, velocity in self._leaving:
            push: Any = (Vector(record.body.velocity(False)) - velocity) * record.settings.mass
            record.body.set_velocity(triple(velocity), False)
            if other.mode == "dynamic" and other not in kept:
                other.body.add_impulse(triple(push), None)
        self._leaving.clear()


def _deep_contact(record: BodyRecord) -> Contact | None:
    pose, colliders = record.body.pose(), () if record.is_ghost else record.colliders
    found = (record.caster(shape).overlap(compose(pose, at)) for shape, at in colliders)
    return next((each[1] for each in found if each and each[0] > _DEEP), None)
