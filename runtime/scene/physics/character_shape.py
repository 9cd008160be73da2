"""A character's collider during one tick: the casts and slope tests that its moves are made of."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.maths.vectors import dot
from .body_record import BodyRecord
from .poses import compose
from .rapier import Contact, Pose

# Metres kept from every surface: a sweep that starts in contact cannot tell along from into.
GAP = 0.01
UNMOVED = 1e-5
_SLOPE_SLACK = 1e-3  # So that a slope of just the limit counts as within it.
_WALL = math.radians(85.0)  # With UPBGE's default Max Slope of 90°, a wall was still a wall.


class CharacterShape:
    def __init__(self, record: BodyRecord, pose: Pose, up: Floats) -> None:
        shape, offset = record.colliders[0]
        self.caster, self.pose, self.up = record.caster(shape), compose(pose, offset), up
        self._max_slope, self._plain_up = record.settings.max_slope, plain(up)
        if record.engine.has_bullet_character:
            self._max_slope = min(self._max_slope, _WALL)

    def at(self, here: Floats) -> Pose:
        return plain(here), self.pose[1]

    def sweep(self, here: Floats, move: Floats, ignored: int | None = None) -> tuple[Floats, Any]:
        """Go straight on until a gap from something. Returns the place, and the contact or None."""
        length = math.hypot(*(step := plain(move)))
        if not (length and (found := self.caster.cast(self.at(here), step, ignored))):
            return here + move, None
        return here + move * (found[0] - GAP / length), found[1]

    def slide(self, here: Floats, move: Floats) -> tuple[Floats, list[Contact]]:
        slope = self._max_slope + _SLOPE_SLACK
        moved, hits = self.caster.slide(self.at(here), plain(move), self._plain_up, GAP / 2, slope)
        return here + moved, hits

    def is_walkable(self, normal: Any) -> bool:
        return bool(dot(self._plain_up, normal) >= math.cos(self._max_slope) - _SLOPE_SLACK)

    def can_stand(self, contact: Contact) -> bool:
        """Whether that is ground. A round foot on an edge gets a steep normal, so a ray decides."""
        if self.is_walkable(contact.normal):
            return True
        outward = self.outward(contact.normal)
        if outward is None or np.dot(contact.normal, self.up) < _SLOPE_SLACK:
            return False
        above = contact.point + (self.up - outward) * GAP
        below = self.caster.ray(plain(above), plain(-self.up * 2 * GAP))
        return below is not None and self.is_walkable(below.normal)

    def outward(self, normal: Any) -> Floats | None:
        """The horizontal direction away from a face."""
        flat = np.array(normal) - np.dot(normal, self.up) * self.up
        length = np.linalg.norm(flat)
        return flat / length if length > UNMOVED else None


def reach(step: Floats) -> float:
    """Its greatest length along an axis."""
    x, y, z = step.tolist()
    return max(abs(x), abs(y), abs(z))  # type: ignore[no-any-return]


def plain(vector: Floats) -> tuple[float, float, float]:
    x, y, z = vector.tolist()
    return x, y, z
