"""The listener of a level: its active camera, and its scene's audio settings."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any, Protocol

from mathutils import Quaternion, Vector

from ...blend.convert.channel import Channel
from ...scene.entities.table import Entity
from ...scene.entities.transform import Transform
from ...scene.runtime_scene import RuntimeScene
from .acoustics import DISTANCE_MODELS, Motion

_VOLUME = Channel((), "", "audio_volume")


class SoundLevel(Protocol):
    """A level, as its sounds see it."""

    runtime: RuntimeScene
    is_suspended: bool
    on_destroy: list[Callable[[Entity], None]]

    @property
    def is_open(self) -> bool: ...


class Listener:
    def __init__(self, level: SoundLevel, set_by_scripts: dict[str, Any]) -> None:
        self.level, self.runtime = level, level.runtime
        converted = self.runtime.converted
        scene, self._governs = converted.scene, converted.engine.scene_governs_sounds
        self._own: dict[str, Any] = {
            "distance_model": DISTANCE_MODELS.index(scene.audio_distance_model),
            "doppler_factor": scene.audio_doppler_factor,
            "speed_of_sound": scene.audio_doppler_speed,
        }
        self.settings = ChainMap(set_by_scripts, self._own)  # Named as on `aud.Device`.
        self.volume = scene.audio_volume if self._governs else 1.0
        animation = converted.animations.read(scene, {(): scene}) if self._governs else None
        self._animation = animation if animation and _VOLUME in animation.keyed else None
        self.place: Vector | None = None  # With no camera, nothing is placed.
        self.rotation, self.motion, self.seconds = Quaternion(), Motion(), 0.0
        self._camera: Entity | None = None

    @property
    def is_paused(self) -> bool:
        return self._governs and self.level.is_suspended and self.level.is_open

    def update(self) -> None:
        """Move to the camera. In a scene that has ended it stays where it was."""
        if not self.level.is_open:
            return
        runtime, camera = self.runtime, self.runtime.cameras.current()
        if self._animation:
            keys = runtime.converted.scene, self._animation, runtime.main
            self.volume = runtime.values.value_on_timeline(*keys, _VOLUME, self.volume)
        if camera is not self._camera:  # A cut is not a move.
            self._camera, self.place, self.motion = camera, None, Motion()
        if camera:
            transform = Transform(runtime.table, camera)
            self.place = Vector(transform.world_position())
            self.rotation = Quaternion(transform.world_rotation())
            self.seconds = runtime.clock.tick / runtime.clock.rate
            self.motion.see(self.place, self.seconds)
            if self._governs:
                self._own["listener_location"] = self.place[:]
                self._own["listener_orientation"] = self.rotation[:]
                self._own["listener_velocity"] = (self.motion.velocity or Vector())[:]
