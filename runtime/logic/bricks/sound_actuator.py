"""The Sound actuator. Nothing in the game depends on what is heard, or whether anything is."""

import math
from typing import Any

from ...session.null_audio import is_null_device
from .actuator import SCA_IActuator
from .attributes import Numbered, Setting
from .constants import SOUND_MODES

_SEMITONES = 12
_STOPS_AT_ONCE = "PLAY_STOP", "LOOP_STOP", "PING_PONG_STOP"


def _spatial(name: str, default: float) -> Any:
    """A setting of the playing sound's 3D handle, which only scripts set."""

    def write(self: "SCA_SoundActuator", value: float) -> None:
        self._falloff = self._falloff | {name: float(value)}
        self._on_changed()

    return property(lambda self: self._falloff.get(name, default), write)


class SCA_SoundActuator(SCA_IActuator, kind="SOUND"):
    mode, volume, is3D = Numbered("mode", SOUND_MODES), Setting("volume"), Setting("use_3d")

    attenuation = _spatial("attenuation", 1.0)
    distance_reference = _spatial("distance_reference", 1.0)
    distance_maximum = _spatial("distance_maximum", math.inf)
    volume_minimum = _spatial("volume_minimum", 0.0)
    volume_maximum = _spatial("volume_maximum", 1.0)

    def _prepare(self) -> None:
        self._handle: Any = None
        self._falloff: dict[str, float] = {}
        self._is_on = self._is_silent = False

    @property
    def sound(self) -> Any:
        """Its sound, as an `aud.Sound`."""
        given, audio = self._settings.sound, self._bricks.level.session.audio
        return audio.sound_of(given) if hasattr(given, "packed_file") else given

    @sound.setter
    def sound(self, sound: Any) -> None:
        self._settings.sound = sound

    @property
    def pitch(self) -> float:
        """Its pitch, as a factor."""
        return float(2.0 ** (min(self._settings.pitch, 240.0) / _SEMITONES))

    @pitch.setter
    def pitch(self, factor: float) -> None:
        Setting("pitch").__set__(self, _SEMITONES * math.log2(max(factor, 1e-6)))

    @property
    def time(self) -> float:
        return float(self._handle.position) if self._is_playing() else 0.0

    @time.setter
    def time(self, seconds: float) -> None:
        if self._is_playing():
            self._handle.position = seconds

    def startSound(self) -> None:
        if self._is_playing():
            self._handle.resume()
        else:
            self._play()

    def pauseSound(self) -> None:
        if self._is_playing():
            self._handle.pause()

    def stopSound(self) -> None:
        if self._handle is not None:
            self._handle.stop()
        self._handle = None

    def _update(self, signal: bool | None) -> bool:
        if signal is False:
            self._end_sound(self._settings.mode in _STOPS_AT_ONCE)
        elif signal and not (self._is_on and self._is_playing()):
            self._play()
        self._is_on = self._is_on if signal is None else signal
        return False  # If it stayed active, it would split a motion batch for as long as it plays.

    def _follow(self) -> bool:
        """Move the sound to its object. False once there is none left to move."""
        if goes_on := bool(self._settings.use_3d and self._is_playing() and not self.invalid):
            self._update_position()
        return goes_on

    def _on_changed(self) -> None:
        if self._handle is not None and (self._handle.status or self._is_silent):
            self._handle.volume, self._handle.pitch = self._settings.volume, self.pitch
            for name, value in self._falloff.items() if self._settings.use_3d else ():
                setattr(self._handle, name, value)

    def _on_orphaned(self) -> None:
        self._update(False)

    def _on_removed(self) -> None:
        """End it. A sound that plays once is heard out, so that a coin may end as it rings."""
        self._end_sound(not self._settings.mode.startswith("PLAY"))

    def _end_sound(self, at_once: bool) -> None:
        if at_once:
            self.stopSound()
        elif self._is_playing():
            self._handle.loop_count = 0

    def _is_playing(self) -> bool:
        return self._handle is not None and bool(self._handle.status)

    def _play(self) -> None:
        own, aud = self._settings, self._bricks.api.modules.get("aud")
        if own.sound is None or aud is None:
            self._report("has no sound" if aud else "is silent, since this Blender has no sound")
            return
        self.stopSound()
        sound, device = self.sound, aud.Device()
        sound = sound.pingpong() if own.mode.startswith("PING_PONG") else sound
        # Only a sound of one channel can come from a place.
        self._handle = device.play(sound.rechannel(1) if own.use_3d else sound)
        self._is_silent = is_null_device(device)
        if not own.mode.startswith("PLAY"):
            self._handle.loop_count = -1
        self._on_changed()
        if own.use_3d:
            self._bricks.spatial_sounds[self] = None
            self._update_position()

    def _update_position(self) -> None:
        """Place it relative to the camera, which leaves the device's listener to scripts."""
        if (camera := self._bricks.scene.active_camera) is not None:
            distance, _, direction = camera.getVectTo(self.owner)
            self._handle.relative, self._handle.location = True, (direction * distance)[:]
