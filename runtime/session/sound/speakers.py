"""Blender's speakers: when each starts, and the settings that it gives its voices."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...blend.convert.channel import Channel
from ...core.errors import InvalidValueError, NotFoundError
from ...scene.entities.table import Entity, EntityController
from .acoustics import Falloff
from .clips import AudioClips
from .listener import Listener
from .voice import FOREVER, Voice

_ANIMATED = Channel(("data",), "", "volume"), Channel(("data",), "", "pitch")
_FALLOFF = (
    "attenuation", "distance_reference", "distance_max", "volume_min", "volume_max",
    "cone_angle_inner", "cone_angle_outer", "cone_volume_outer",
)  # fmt: skip
_ROUNDING = 1e-6  # In ticks.


class _Tuning(NamedTuple):
    authored: tuple[float, float]  # The speaker's volume and pitch.
    factors: tuple[float, float]  # That a script has asked for.
    last: list[float]


class Speakers(EntityController):
    """The speakers of one level. `start` is given each new voice."""

    def __init__(self, listener: Listener, clips: AudioClips, start: Callable[[Voice], None]):
        super().__init__(listener.runtime.table)
        self._listener, self._runtime = listener, listener.runtime
        self._clips, self._start = clips, start
        self._due: dict[int, list[tuple[Entity, float]]] = {}  # By tick, with the seconds missed.
        self._waiting: set[Entity] = set()  # Those whose strips still count.
        self._tunings: dict[Voice, _Tuning] = {}

    def enter(self, entities: list[Entity]) -> None:
        clock = self._runtime.clock
        for entity in entities:
            if entity.definition.type != "SPEAKER":
                continue
            for frame in self._start_frames(entity) if self._is_playable(entity) else ():
                ticks = (frame - clock.frame_start) / clock.fps * clock.rate
                ticks += entity.group.start_tick
                tick = max(math.ceil(ticks - _ROUNDING), clock.tick)
                self._due.setdefault(tick, []).append((entity, (tick - ticks) / clock.rate))
                self._waiting.add(entity)
        self._start_due()

    def leave(self, entities: list[Entity]) -> None:
        """Forget the strips that they have yet to play."""
        self._waiting.difference_update(entities)

    def tick(self) -> None:
        self._start_due()
        for voice in tuple(self._tunings):
            if voice.is_over or not ((entity := voice.entity) and entity.alive):
                del self._tunings[voice]
            elif entity.player or entity.definition.animation:
                self._tune(voice, entity)

    def voice_of(self, entity: Entity, volume: float, pitch: float, loop: bool) -> Voice:
        """A new voice with the speaker's settings. That of a muted one is over already."""
        name, data = entity.definition.name, entity.definition.object.data
        if entity.definition.type != "SPEAKER" or not data.sound:
            raise InvalidValueError(f'"{name}" is not a speaker that has a sound')
        if not self.table.active[entity.slot]:
            raise InvalidValueError(f'"{name}" is hidden, so only its spawned copies can play')
        voice = Voice(self._clips.of_block(data.sound), self._listener, loop_count=FOREVER * loop)
        voice.entity, voice.is_speakers, voice.is_over = entity, True, data.muted
        if voice.clip.channels == 1:  # As in Blender, stereo is heard as it was recorded.
            voice.falloff = Falloff._make(getattr(data, each) for each in _FALLOFF)
        self._tunings[voice] = _Tuning((data.volume, data.pitch), (volume, pitch), [math.nan] * 2)
        self._tune(voice, entity)
        return voice

    def _is_playable(self, entity: Entity) -> bool:
        """Read its sound now, so that a missing one is in the report from the start."""
        obj = entity.definition.object
        if not obj.data.sound or obj.data.muted:
            return False
        try:
            self._clips.of_block(obj.data.sound)
        except NotFoundError as error:
            self._report(obj, f"t{str(error)[1:]}", "Use File > External Data > Find Missing Files")
            return False
        return bool(self.table.active[entity.slot])

    def _start_frames(self, entity: Entity) -> list[float]:
        """Blender plays the whole sound from each strip's start, even in a muted track."""
        obj, start = entity.definition.object, entity.definition.settings.animation_start
        tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
        strips = [each for track in tracks for each in track.strips if each.type == "SOUND"]
        frames = sorted(each.frame_start for each in strips if not each.mute)
        if start != "TIMELINE":
            first = frames[:1] if strips else [self._runtime.clock.frame_start]
            return [] if start == "STOPPED" else first
        if not strips:
            advice = "Add one in the NLA editor, or set its Animation to Loop or Stopped"
            self._report(obj, "it has no sound strip, so it is silent, as in Blender", advice)
        return frames

    def _start_due(self) -> None:
        for entity, missed in self._due.pop(self._runtime.clock.tick, ()):
            if entity in self._waiting:
                loop = entity.definition.settings.animation_start != "TIMELINE"
                voice = self.voice_of(entity, 1.0, 1.0, loop)
                if missed > 0.0:
                    voice.advance(missed)
                self._start(voice)

    def _tune(self, voice: Voice, entity: Entity) -> None:
        """Take over a value only when it changes, so that one that a script has set stays."""
        authored, factors, last = self._tunings[voice]
        for index, channel in enumerate(_ANIMATED):
            value = self._runtime.values.value(entity, channel, authored[index])
            if value != last[index]:
                last[index] = value
                setattr(voice, channel.key, value * factors[index])

    def _report(self, obj: Any, problem: str, advice: str) -> None:
        self._runtime.converted.report.add(obj, problem, advice)
