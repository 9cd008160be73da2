"""The Sound actuator. Nothing in the game depends on what is heard, or whether anything is."""

import math
from typing import Any

import bpy

from ...core.checks import checked_number
from ...session.sound.acoustics import Falloff
from ...session.sound.clips import AudioClip, as_mono
from ...session.sound.voice import FOREVER, Voice
from .actuator import SCA_IActuator
from .attributes import DEGREES, Numbered, Setting
from .constants import SOUND_MODES

_SEMITONES = 12
_STOPS_AT_ONCE = "PLAY_STOP", "LOOP_STOP", "PING_PONG_STOP"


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
        self._voice: Voice | None = None
        self._is_on = False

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
        given = self._settings.sound
        return self._clip().sound if isinstance(given, bpy.types.Sound) else given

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
        return self._voice.position if self._voice and self._is_running() else 0.0

    @time.setter
    def time(self, seconds: float) -> None:
        if self._voice and self._is_running():
            self._voice.seek(checked_number(self.name, "time", seconds))

    def startSound(self) -> None:
        if self._voice and self._is_running():
            self._voice.is_held = False
        else:
            self._play()

    def pauseSound(self) -> None:
        if self._voice:
            self._voice.is_held = True

    def stopSound(self) -> None:
        if self._voice:
            self._voice.stop()

    def _update(self, signal: bool | None) -> bool:
        if signal is False:
            self._end_sound(self._settings.mode in _STOPS_AT_ONCE)
        elif signal and not (self._is_on and self._is_running()):
            self._play()
        self._is_on = self._is_on if signal is None else signal
        return False  # If it stayed active, it would split a motion batch for as long as it plays.

    def _is_running(self) -> bool:
        return self._voice is not None and not self._voice.is_over

    def _on_changed(self) -> None:
        if voice := self._voice:
            voice.volume, voice.pitch = self._settings.volume, self.pitch
            if voice.entity:
                voice.falloff = Falloff._make(getattr(self, name) for name in Falloff._fields)

    def _on_orphaned(self) -> None:
        self._update(False)

    def _on_removed(self) -> None:
        """End it. A sound that plays once may be heard out, so that a coin can end as it rings."""
        is_held = self._voice is not None and self._voice.is_held
        is_once = self._settings.mode.startswith("PLAY") and not is_held
        self._end_sound(not (is_once and self._bricks.engine.sound_outlasts_object))

    def _end_sound(self, at_once: bool) -> None:
        if at_once:
            self.stopSound()
        elif self._voice:
            self._voice.loop_count = 0

    def _clip(self) -> AudioClip:
        given, clips = self._settings.sound, self._bricks.level.session.audio.clips
        is_block = isinstance(given, bpy.types.Sound)
        return clips.of_block(given) if is_block else clips.of_sound(self.name, given)

    def _play(self) -> None:
        own, level = self._settings, self._bricks.level
        if own.sound is None:
            self._report("has no sound")
            return
        self.stopSound()
        audio, clip = level.session.audio, self._clip()
        if own.mode.startswith("PING_PONG"):
            there_and_back = clip.sound and clip.sound.pingpong()
            clip = clip._replace(sound=there_and_back, seconds=2.0 * clip.seconds)
        self._voice = voice = Voice(as_mono(clip) if own.use_3d else clip, audio.listener_of(level))
        voice.loop_count = 0 if own.mode.startswith("PLAY") else FOREVER
        voice.entity = self._owner.entity if own.use_3d else None
        voice.outlasts_scene = True  # `_on_removed` decides.
        self._on_changed()
        audio.start(voice)
