"""Bodies of an old engine's game that are spawned inside another, as shots often are.

Bullet moved them out and gave them no speed, whereas Rapier's push leaves some. So until it is out,
such a body is not turned, and gets back the velocity that it would have had. One that is wider
than the hollow mesh it is in would be held between two faces, so it is put out where it is heading.
"""

import math
from typing import Any

from mathutils import Quaternion, Vector

from .body_builder import BodyBuilder
from .body_record import BodyRecord, RecordSet
from .poses import compose
from .rapier import Contact, triple

_DEEP = 0.04  # Metres, as in Bullet.
# The steps in which it is put out. Before them, a shot in a thin wall has time to hit that.
_FREEING = range(5, 30)
_SLOWEST = 0.01  # Metres a second. Less is no heading.


class SpawnOverlaps:
    def __init__(self, builder: BodyBuilder) -> None:
        self._builder = builder
        self.spawned: RecordSet = {}  # Until they are first found to be clear.
        self._ages: dict[BodyRecord, int] = {}  # In steps, of those spawned in a static body.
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
            if other.mode != "dynamic":
                self._ages.setdefault(record, 0)
            velocity = Vector(record.body.free_velocity())
            if (velocity - Vector(other.velocity(False, False))).dot(contact.normal) >= 0.0:
                self._leaving.append((record, other, velocity))
        for record, age in tuple(self._ages.items()):
            self._ages[record] += 1
            if not record.entity.alive or (age >= _FREEING.stop and record not in self.spawned):
                del self._ages[record]
            elif age in _FREEING and record.mode == "dynamic":
                self._free_if_wedged(record)

    def _free_if_wedged(self, record: BodyRecord) -> None:
        heading = Vector(record.body.velocity(False)).xy.to_3d()
        if heading.length < _SLOWEST or len(record.colliders) != 1:
            return
        heading.normalize()
        (shape, at), (place, turn) = record.colliders[0], record.body.pose()
        middle, rotation = compose((place, turn), at)
        own = Quaternion(rotation).conjugated() @ heading
        reach = min(own.dot(shape.support(triple(own))), -own.dot(shape.support(triple(-own))))
        ray = record.caster(shape).ray
        ahead, behind = (ray(middle, triple(heading * side * (reach + _DEEP))) for side in (1, -1))
        if not (ahead and behind and ahead.other == behind.other):
            return
        if 0.0 < math.dist(ahead.point, behind.point) < 2.0 * reach - _DEEP:
            step = heading * (math.dist(ahead.point, middle) + reach + _DEEP)
            record.transform.move(triple(step), False)
            record.body.teleport((triple(Vector(place) + step), turn))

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
