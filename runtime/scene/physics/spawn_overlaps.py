"""Bodies of an old engine's game that are spawned inside another, as shots often are.

Bullet moved them out and gave them no speed. Rapier's push would leave them spinning, so it may not
turn them until they are out.
"""

from .body_builder import BodyBuilder
from .body_record import RecordSet
from .poses import compose

_DEEP = 0.04  # Metres, as in Bullet.


def update_overlaps(spawned: RecordSet, builder: BodyBuilder) -> None:
    """Set which of them are inside something, and forget the others."""
    for record in tuple(spawned):
        is_inside = False
        if record.mode == "dynamic" and not (record.is_ghost or record.body.has_torque):
            pose = record.body.pose()
            found = (record.caster(e).overlap(compose(pose, at)) for e, at in record.colliders)
            is_inside = any(each and each[0] > _DEEP for each in found)
        if is_inside != record.is_emerging:
            record.is_emerging = is_inside
            builder.apply_settings(record)
        if not is_inside:
            del spawned[record]
