"""A voice: one playing of a clip. It goes by ticks, so it is the same with any device or none."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mathutils import Quaternion, Vector

from ...scene.entities.table import Entity
from ...scene.entities.transform import Transform
from .acoustics import Falloff, Motion, doppler
from .clips import AudioClip
from .listener import Listener

FOREVER = -1  # As `loop_count`.
_ROUNDING = 1e-9  # Of a sum of ticks, in seconds.


class Heard(NamedTuple):
    """A voice as it reaches the listener."""

    gain: float = 1.0  # Which its own volume is not part of.
    pitch: float = 1.0  # By the Doppler effect.
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)  # In the listener's space: X right, Y up, -Z ahead.


@dataclass(eq=False)
class Voice:
    clip: AudioClip
    listener: Listener  # Of the scene that it belongs to.
    volume: float = 1.0
    pitch: float = 1.0
    loop_count: int = 0  # The passes after this one.
    position: float = 0.0  # In seconds of the clip.
    falloff: Falloff | None = None  # Without one it is heard alike from everywhere.
    entity: Entity | None = None  # That it follows.
    place: Vector | None = None  # Where it was last seen.
    outlasts_scene: bool = False
    is_speakers: bool = False
    is_scripts: bool = False  # A script has its `aud.Handle`, and places that itself.
    is_held: bool = False  # Paused on its own.
    is_over: bool = False
    first_tick: int = 0
    last_tick: float = math.inf  # Of music whose scene has ended.
    # The rest is the output's, and nothing in the game may depend on it.
    handle: Any = None
    has_paused_handle: bool = False
    heard: Heard | None = None
    motion: Motion = field(default_factory=Motion)

    @property
    def is_paused(self) -> bool:
        return self.is_held or (self.place is not None and self.listener.is_paused)

    def advance(self, seconds: float) -> None:
        self.position += seconds * self.pitch
        length = self.clip.seconds
        if self.position >= length - _ROUNDING:
            passes = int((self.position + _ROUNDING) // length) if length else 1
            self.position = max(self.position - passes * length, 0.0)
            if self.loop_count >= passes:
                self.loop_count -= passes
            elif self.loop_count >= 0:
                self.is_over, self.position, self.loop_count = True, length, 0

    def stop(self) -> None:
        self.is_over = True
        self.silence()

    def silence(self) -> None:
        """Give up its handle. Unless it is over, it gets another when it is next heard."""
        if self.handle is not None:
            self.handle.stop()
        self.handle = None

    def seek(self, seconds: float) -> None:
        self.position = min(max(seconds, 0.0), self.clip.seconds)
        self.silence()

    def locate(self) -> Vector | None:
        """Where it is now: at its object, for as long as that lives."""
        if transform := self._transform():
            self.place = Vector(transform.world_position())
        return self.place

    def hear(self) -> Heard:
        listener, place = self.listener, self.locate()
        if place is None or self.falloff is None or listener.place is None:
            return Heard(listener.volume)
        to_listener, angle = listener.place - place, 0.0
        if self.falloff.cone_angle_inner < 360.0 and (transform := self._transform()):
            axis = Quaternion(transform.world_rotation()) @ Vector((0.0, 0.0, -1.0))
            angle = math.degrees(to_listener.angle(axis, 0.0))
        settings = listener.settings
        gain = self.falloff.gain(settings["distance_model"], to_listener.length, angle)
        self.motion.see(place, listener.seconds)
        velocities = listener.motion.velocity, self.motion.velocity
        air = settings["speed_of_sound"], settings["doppler_factor"]
        offset = listener.rotation.conjugated() @ -to_listener
        return Heard(gain * listener.volume, doppler(to_listener, velocities, *air), offset[:])

    def _transform(self) -> Transform | None:
        table, entity = self.listener.runtime.table, self.entity
        return Transform(table, entity) if entity and table.is_alive(entity) else None
