"""The Sound actuator. Nothing in the game depends on what is heard, or whether anything is."""

import math
from typing import Any

from ...blend.settings import KINDS
from ...session.null_audio import is_null_device
from .actuator import SCA_IActuator
from .attributes import DEGREES, Numbered, Setting
from .constants import SOUND_MODES

_SEMITONES = 12
_STOPS_AT_ONCE = "PLAY_STOP", "LOOP_STOP", "PING_PONG_STOP"
_FALLOFF = KINDS["ACTUATOR"]["SOUND"].switches  # Named as they are in `aud.Handle`.


class SCA_SoundActuator(SCA_IActuator, kind="SOUND"):
    mode, is3D = Numbered("mode", SOUND_MODES), Setting("use_3d")
    preload = False  # Scripts may set it. A sound is read when it is first played.

    attenuation = Setting("attenuation")
    distance_reference = Setting("distance_reference")
    distance_maximum = Setting("distance_maximum")
    volume_minimum, volume_maximum = Setting("volume_minimum"), Setting("volume_maximum")
    cone_angle_inner = Setting("cone_angle_inner", DEGREES)
    cone_angle_outer = Setting("cone_angle_outer", DEGREES)
    cone_volume_outer = Setting("cone_volume_outer")

    def _prepare(self) -> None:
        self._handle: Any = None
        self._is_on = self._is_silent = False
        self._played_at: int | None = None  # The tick, until it is stopped.
        self._released_at = math.inf  # When a loop was told to finish.
        self._seconds = 0.0  # Its length, once that is needed: finding it opens the file.

    @property
    def volume(self) -> float:
        return float(self._settings.volume)

    @volume.setter
    def volume(self, volume: float) -> None:
        is_faded_out = isinstance(volume, int | float) and volume < 0.0
        Setting("volume").__set__(self, 0.0 if is_faded_out else volume)

    @property
    def sound(self) -> Any:
        """Its sound, as an `aud.Sound`."""
        given, audio = self._settings.sound, self._bricks.level.session.audio
        if not hasattr(given, "packed_file"):
            return given
        return audio.sound_of(given) if audio.aud else None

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
        self._handle = self._played_at = None

    def _update(self, signal: bool | None) -> bool:
        if signal is False:
            self._end_sound(self._settings.mode in _STOPS_AT_ONCE)
        elif signal and not (self._is_on and self._is_playing()):
            self._play()
        self._is_on = self._is_on if signal is None else signal
        return False  # If it stayed active, it would split a motion batch for as long as it plays.

    def _is_running(self) -> bool:
        """Go by the sound's length and not by the device, so that a replay is the same."""
        if self._played_at is None:
            return False
        mode = self._settings.mode
        self._seconds = self._seconds or self.sound.length / self.sound.specs[0]
        seconds = self._seconds / self.pitch * (1 + mode.startswith("PING_PONG"))
        ticks = max(seconds * self._bricks.level.runtime.clock.rate, 1.0)
        if not mode.startswith("PLAY"):
            if self._released_at == math.inf:
                return True
            ticks *= (self._released_at - self._played_at) // ticks + 1
        return bool(self._bricks.tick - self._played_at <= ticks)

    def _follow(self) -> bool:
        """Move the sound to its object. False once there is none left to move."""
        if goes_on := bool(self._settings.use_3d and self._is_playing() and not self.invalid):
            self._update_position()
        return goes_on

    def _on_changed(self) -> None:
        if self._handle is not None and (self._handle.status or self._is_silent):
            self._handle.volume, self._handle.pitch = self._settings.volume, self.pitch
            for name in _FALLOFF if self._settings.use_3d else ():
                setattr(self._handle, name, getattr(self, name))

    def _on_orphaned(self) -> None:
        self._update(False)

    def _on_removed(self) -> None:
        """End it. A sound that plays once may be heard out, so that a coin can end as it rings."""
        is_once = self._settings.mode.startswith("PLAY")
        self._end_sound(not (is_once and self._bricks.engine.sound_outlasts_object))

    def _end_sound(self, at_once: bool) -> None:
        self._released_at = min(self._released_at, self._bricks.tick)
        if at_once:
            self.stopSound()
        elif self._is_playing():
            self._handle.loop_count = 0

    def _is_playing(self) -> bool:
        return self._handle is not None and bool(self._handle.status)

    def _play(self) -> None:
        own, aud = self._settings, self._bricks.api.modules["aud"]
        is_mute = self._bricks.level.session.audio.aud is None
        if own.sound is None or is_mute:
            self._report(
                "is silent, since this Blender has no sound" if own.sound else "has no sound"
            )
            return
        self.stopSound()
        sound, device = self.sound, aud.Device()
        sound = sound.pingpong() if own.mode.startswith("PING_PONG") else sound
        # Only a sound of one channel can come from a place.
        self._handle = device.play(sound.rechannel(1) if own.use_3d else sound)
        self._is_silent = is_null_device(device)
        self._played_at, self._released_at, self._seconds = self._bricks.tick, math.inf, 0.0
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
            if self.cone_angle_inner < 360.0:
                seen = camera.worldOrientation.transposed() @ self.owner.worldOrientation
                self._handle.orientation = seen.to_quaternion()[:]
