"""An action's keys for its object's transform, taken as an offset or as a force."""

from typing import Any

import numpy as np
from mathutils import Euler, Vector

from ...core.animation.playback import Playback, clip_of
from ...core.maths.channels import CHANNEL_COUNT, CHANNELS, REST_CHANNELS
from ..bge.proxy import entity_behind

_EVERY_COLUMN = frozenset(range(CHANNEL_COUNT))


class KeyedMotion:
    """Moves an object by its keys, from where it is now, while animation is kept off it."""

    def __init__(self, owner: Any) -> None:
        self._owner, self._entity = owner, entity_behind(owner)
        self._start = Vector(owner.localPosition), owner.localOrientation.to_quaternion()
        self._scale = Vector(owner.localScale)
        self._masked_before: frozenset[int] | None = None

    def hold(self) -> None:
        if self._masked_before is None:
            self._masked_before = self._entity.masked_columns
            self._owner._adapter.runtime.animator.exclude_columns(self._entity, _EVERY_COLUMN)

    def release(self) -> None:
        if self._masked_before is not None:
            self._owner._adapter.runtime.animator.exclude_columns(self._entity, self._masked_before)
            self._masked_before = None

    def place(self, playback: Playback, frame: float, is_local: bool) -> None:
        keyed, (position, rotation) = _keyed(playback, frame), self._start
        if (offset := keyed.get("location")) is not None:
            offset = self._scale * (rotation @ offset) if is_local else offset
            self._owner.localPosition = position + offset
        if "rotation_euler" in keyed:
            turn = Euler(keyed["rotation_euler"][:]).to_quaternion()
            self._owner.localOrientation = rotation @ turn if is_local else turn @ rotation
        if "scale" in keyed:
            self._owner.localScale = self._scale * keyed["scale"]

    def push(self, playback: Playback, frame: float, is_local: bool) -> None:
        keyed = _keyed(playback, frame)
        self._owner.applyForce(keyed.get("location", Vector()), is_local)
        self._owner.applyTorque(keyed.get("rotation_euler", Vector()), is_local)
        if "scale" in keyed:
            self._owner.localScale = keyed["scale"]


def _keyed(playback: Playback, frame: float) -> dict[str, Any]:
    """The location, rotation and scale that have keys, each with its delta."""
    track, channels, found = clip_of(playback).values, REST_CHANNELS.copy(), {}
    if not (track and track.sample):
        return {}
    values = zip(track.keys, track.sample(np.array([frame]))[0], strict=True)
    columns = {key: value for key, value in values if isinstance(key, int)}
    channels[list(columns)] = list(columns.values())
    for name in ("location", "rotation_euler", "scale"):
        own, delta = CHANNELS[name], CHANNELS[f"delta_{name}"]
        if not columns.keys().isdisjoint(np.r_[own, delta].tolist()):
            join = np.multiply if name == "scale" else np.add
            found[name] = Vector(join(channels[own], channels[delta]).tolist())
    return found
