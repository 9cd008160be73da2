"""The public face of sound: the `Sound` handle, and the members that `Game` has for it."""

import math
import os
import zlib
from collections.abc import Sequence

import bpy
from mathutils import Vector

from ...blend.convert.linked_library import find_block
from ...blend.convert.temporary_ids import is_valid
from ...core.checks import checked_number, checked_numbers
from ...core.errors import InvalidValueError, NotFoundError
from ...core.wording import suggestion
from ...scene.copies.play_copies import original_of
from ...scene.entities.table import Entity
from ...scene.objects import GameObject, find_entity, object_at, runtime_of
from .acoustics import Falloff
from .audio import Audio
from .clips import AudioClip, as_mono
from .listener import SoundLevel
from .voice import FOREVER, Heard, Voice

_VOLUMES, _PITCHES = (0.0, 100.0), (0.01, 100.0)


class Sound:
    """One playing of a sound. It can still be read when it is over."""

    __slots__ = ("_voice",)

    def __init__(self, voice: Voice) -> None:
        self._voice = voice

    def __repr__(self) -> str:
        return f'<Sound "{self.name}">'

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sound) and other._voice is self._voice

    def __hash__(self) -> int:
        return zlib.crc32(
            self.name.encode()
        )  # No address, so a set's order is the same in a replay.

    @property
    def name(self) -> str:
        """The name of the sound data-block, or of the file."""
        return self._voice.clip.name

    @property
    def playing(self) -> bool:
        """True, even while it is paused, until it has run out or been stopped."""
        return not self._voice.is_over

    @property
    def paused(self) -> bool:
        """Whether it waits, because its scene is paused or because this was set."""
        return self._voice.is_paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._voice.is_held = bool(paused)

    @property
    def volume(self) -> float:
        return self._voice.volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._voice.volume = checked_number(self.name, "volume", volume, *_VOLUMES)

    @property
    def pitch(self) -> float:
        """A factor on its speed: 2 is an octave higher, and lasts half as long."""
        return self._voice.pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._voice.pitch = checked_number(self.name, "pitch", pitch, *_PITCHES)

    @property
    def loop(self) -> bool:
        """Whether it repeats. Set it to False, and the sound ends after this pass."""
        return bool(self._voice.loop_count)

    @loop.setter
    def loop(self, loop: bool) -> None:
        self._voice.loop_count = FOREVER * bool(loop)

    @property
    def persistent(self) -> bool:
        """Whether it goes on when its scene ends."""
        return self._voice.outlasts_scene

    @persistent.setter
    def persistent(self, persistent: bool) -> None:
        self._voice.outlasts_scene = bool(persistent)

    @property
    def time(self) -> float:
        """How far into the recording it is, in seconds."""
        return self._voice.position

    @property
    def object(self) -> GameObject | None:
        """The speaker or the object that it follows, while that lives."""
        entity, runtime = self._voice.entity, self._voice.listener.runtime
        is_alive = entity and runtime.table.is_alive(entity)
        return object_at(runtime, entity.slot) if entity and is_alive else None

    @property
    def location(self) -> Vector | None:
        """Where it is in the world, or None if it has no place."""
        place = self._voice.locate()
        return None if place is None else place.copy().freeze()

    @property
    def gain(self) -> float:
        """Its volume where the camera is, before the game's own `volume`."""
        return self._voice.volume * self._heard().gain

    @property
    def pan(self) -> float:
        """The side that it is heard from: -1 is left, and 1 is right."""
        right, _, behind = self._heard().offset
        return right / (math.hypot(right, behind) or 1.0)

    def stop(self) -> None:
        self._voice.stop()

    def _heard(self) -> Heard:
        self._voice.listener.update()
        return self._voice.hear()


class SoundCalls:
    """The part of `Game` that plays sounds."""

    _audio: Audio

    def play_sound(
        self,
        sound: "bpy.types.Sound | str | os.PathLike[str] | GameObject",
        at: GameObject | str | Sequence[float] | Vector | None = None,
        *,
        volume: float = 1.0,
        pitch: float = 1.0,
        loop: bool = False,
        distance: float = 1.0,
    ) -> Sound:
        """Play a sound data-block, one by name, a file, or a speaker.

        `at` is a point, an object to follow, or None for music and menus. The sound has its full
        volume within `distance` of that place.
        """
        audio, (level, source) = self._audio, self._source_of(sound)
        name = source.definition.name if isinstance(source, Entity) else source.name
        volume = checked_number(name, "volume", volume, *_VOLUMES)
        pitch = checked_number(name, "pitch", pitch, *_PITCHES)
        falloff = Falloff(distance_reference=checked_number(name, "distance", distance, 1e-3))
        if isinstance(source, Entity):
            if at is not None:
                raise InvalidValueError(f'"{name}": at must be None for a speaker')
            voice = audio.speakers_of(level).voice_of(source, volume, pitch, bool(loop))
            if loop:
                audio.stop_entity(level, source, only_speaker=True)
        elif at is None and loop and (music := audio.left_playing(source)):
            music.listener, music.last_tick = audio.listener_of(level), math.inf
            music.volume, music.pitch, music.is_held = volume, pitch, False
            return Sound(music)
        else:
            entity = place = None
            if isinstance(at, GameObject | str | bpy.types.Object):
                level, entity = self._entity_of(at)
            elif at is not None:
                place = Vector(checked_numbers(name, "at", at, (3,)).tolist())
            voice = Voice(source, audio.listener_of(level), volume, pitch, FOREVER * bool(loop))
            if at is not None:
                voice.clip, voice.falloff = as_mono(source), falloff
                voice.entity, voice.place = entity, place
        audio.start_limited(voice)
        return Sound(voice)

    def stop_sounds(
        self, of: "bpy.types.Sound | str | os.PathLike[str] | GameObject | None" = None
    ) -> None:
        """Stop every playing of a sound, all that a speaker or an object plays, or everything."""
        if of is None:
            self._audio.stop_all()
            return
        level, source = self._source_of(of)
        if isinstance(source, Entity):
            self._audio.stop_entity(level, source)
            return
        for voice in self._audio.voices:
            if (voice.clip.origin, voice.clip.name) == (source.origin, source.name):
                voice.stop()

    @property
    def sounds(self) -> tuple[Sound, ...]:
        """The sounds that are playing, the oldest first. They are the same with no device."""
        return tuple(Sound(each) for each in self._audio.voices if not each.is_over)

    @property
    def volume(self) -> float:
        """The master volume, from 0 to 1."""
        return self._audio.volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._audio.volume = checked_number("The game", "volume", volume, 0.0, 1.0)

    def _entity_of(self, given: "GameObject | str | bpy.types.Object") -> tuple[SoundLevel, Entity]:
        session = self._audio.session
        runtime = runtime_of(given) if isinstance(given, GameObject) else None
        level = next((e for e in session.levels if e.runtime is runtime), session.current)
        return level, find_entity(level.runtime, given)

    def _source_of(self, given: object) -> tuple[SoundLevel, AudioClip | Entity]:
        level, clips = self._audio.session.current, self._audio.clips
        runtime = level.runtime
        runtime.check_open()
        if isinstance(given, GameObject | bpy.types.Object):
            return self._entity_of(given)
        if isinstance(given, bpy.types.Sound) and is_valid(given):
            return level, clips.of_block(original_of(given))
        if not isinstance(given, str | os.PathLike):
            kinds = "a sound data-block, its name, a path or a speaker"
            raise InvalidValueError(f"A sound must be {kinds}, not {given!r:.80}")
        name = os.fsdecode(given).encode(errors="replace").decode()  # bpy fails on a surrogate.
        block = find_block(runtime.libraries, "sounds", name, runtime.converted.scene)
        if block := block or bpy.data.sounds.get(name):
            return level, clips.of_block(block)
        for entity in runtime.table.named(name):
            if entity.definition.type == "SPEAKER":
                return level, entity
        path = self._audio.session.full_path(name)
        if os.path.isfile(path) or "/" in name or "\\" in name:  # noqa: PTH113
            return level, clips.of_file(path)
        hint = suggestion(name, bpy.data.sounds.keys())
        raise NotFoundError(f"There is no sound or sound file {name!r:.80}{hint}")
