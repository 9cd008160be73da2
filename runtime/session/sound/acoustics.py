"""How a place changes a sound: OpenAL's models, as Blender's own mixer applies them.

They are worked out here, and not left to the device, so that the loudest voices can be chosen, each
scene can have its own listener, and a test with no device can tell how loud something is.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

# Blender's names, in the order of aud's numbers.
DISTANCE_MODELS = (
    "NONE", "INVERSE", "INVERSE_CLAMPED", "LINEAR", "LINEAR_CLAMPED", "EXPONENT",
    "EXPONENT_CLAMPED",
)  # fmt: skip
_NEAREST = 1e-6  # Keeps the unclamped models finite.


class Falloff(NamedTuple):
    """How a voice fades. The names are those of `aud.Handle`, and the angles are in degrees."""

    attenuation: float = 1.0
    distance_reference: float = 1.0
    distance_maximum: float = 3.4e38
    volume_minimum: float = 0.0
    volume_maximum: float = 1.0
    cone_angle_inner: float = 360.0
    cone_angle_outer: float = 360.0
    cone_volume_outer: float = 1.0

    def gain(self, model: int, distance: float, angle: float) -> float:
        """At that distance, and `angle` degrees off the axis of its cone."""
        name = DISTANCE_MODELS[model] if 0 <= model < len(DISTANCE_MODELS) else "NONE"
        gain = self._by_distance(name, distance) * self._by_angle(2.0 * angle)
        return self.volume_maximum if gain > self.volume_maximum else max(gain, self.volume_minimum)

    def _by_distance(self, model: str, distance: float) -> float:
        rolloff, near, far = self.attenuation, self.distance_reference, self.distance_maximum
        if model == "NONE" or not (rolloff and distance):
            return 1.0
        if model.endswith("CLAMPED"):
            distance = max(min(distance, far), near)
        if model.startswith("INVERSE"):
            return near / (near + rolloff * (distance - near) or _NEAREST)
        if model.startswith("LINEAR"):
            return 1.0 - rolloff * (distance - near) / (far - near or _NEAREST)
        return math.exp(min(rolloff * math.log(near / distance), 80.0)) if near else 0.0

    def _by_angle(self, opening: float) -> float:
        inner, outer = self.cone_angle_inner, self.cone_angle_outer
        share = (opening - inner) / (outer - inner or _NEAREST)
        return 1.0 + min(max(share, 0.0), 1.0) * (self.cone_volume_outer - 1.0)


class Motion:
    """Finds a velocity from the places at which something is seen."""

    def __init__(self) -> None:
        self.velocity: Vector | None = None  # Until it has been seen twice.
        self._before: tuple[Vector, float] | None = None
        self._seen: tuple[Vector, float] | None = None

    def see(self, place: Vector, seconds: float) -> None:
        """Of several places in one tick, the last counts."""
        if self._seen and seconds > self._seen[1]:
            self._before = self._seen
        self._seen = place, seconds
        if self._before:
            self.velocity = (place - self._before[0]) / (seconds - self._before[1])


def doppler(
    to_listener: Vector, velocities: Sequence[Vector | None], speed: float, factor: float
) -> float:
    """The factor on pitch, from the velocities of the listener and the source."""
    listener, source = velocities
    if listener is None or source is None:
        return 1.0
    # So fast a move is a teleport, which should not squeak.
    if max(listener.length, source.length) * abs(factor) >= 0.5 * speed:
        return 1.0
    along = to_listener.normalized() * factor
    return float((speed - along.dot(listener)) / (speed - along.dot(source)))
