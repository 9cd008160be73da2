"""The least and the greatest speed and spin of a body."""

import math

from ...blend.settings import PhysicsSettings
from .body_record import BodyRecord

_STILL = 1e-6  # It has no direction in which to be sped up.


def has_speed_limits(own: PhysicsSettings) -> bool:
    return bool(own.min_speed or own.max_speed or own.min_spin or own.max_spin)


def limit_speeds(record: BodyRecord) -> None:
    own, body = record.settings, record.body
    limits = (False, own.min_speed, own.max_speed), (True, own.min_spin, own.max_spin)
    for is_angular, least, most in limits:
        speed = math.hypot(*(velocity := body.velocity(is_angular)))
        wanted = most if 0.0 < most < speed else max(speed, least)
        if speed > _STILL and wanted != speed:
            x, y, z = (each * wanted / speed for each in velocity)
            body.set_velocity((x, y, z), is_angular)
