"""A game's audio: its one list of voices, and the rules by which they end."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

from ...core.graph import Rank, links
from ...scene.entities.table import Entity
from .clips import AudioClip, AudioClips
from .listener import Listener, SoundLevel
from .null_device import DEVICE_SETTINGS
from .output import Output
from .speakers import Speakers
from .voice import Voice

MOST_STARTED = 256  # Of the voices that scripts start. Speakers' and bricks' have an object each.


class SoundSession(Protocol):
    """A session, as its sounds see it."""

    tick: int
    real_time: float
    is_closed: bool

    @property
    def current(self) -> SoundLevel: ...

    @property
    def levels(self) -> Sequence[SoundLevel]: ...

    def full_path(self, path: Any) -> str: ...


class Audio:
    def __init__(self, session: SoundSession) -> None:
        self.session, self.clips = session, AudioClips()
        self.output = Output(self.clips)
        self.voices: list[Voice] = []  # The oldest first. Some may be over.
        self.has_played, self.volume = False, 1.0
        self.set_by_scripts: dict[str, Any] = {}  # On their `aud.Device`.
        self._listeners: dict[SoundLevel, Listener] = {}
        self._speakers: dict[SoundLevel, Speakers] = {}
        self._following: dict[Entity, list[Voice]] = {}
        self._limited: list[Voice] = []
        self._time = 0.0

    def listener_of(self, level: SoundLevel) -> Listener:
        if level not in self._listeners:
            self._listeners[level] = Listener(level, self.set_by_scripts)
            level.on_destroy.append(partial(self._before_destroy, level))
        return self._listeners[level]

    def speakers_of(self, level: SoundLevel) -> Speakers:
        if level not in self._speakers:
            self._speakers[level] = Speakers(self.listener_of(level), self.clips, self.start)
            if level.runtime.converted.engine.plays_speakers:
                level.runtime.graph.callbacks.add(self._speakers[level], Rank.COMPONENTS)
        return self._speakers[level]

    def admit(self, level: SoundLevel, entities: list[Entity]) -> None:
        """Take on the speakers among a level's new entities. Their copies are then seen to."""
        has_speakers = any(each.definition.type == "SPEAKER" for each in entities)
        if has_speakers and level.runtime.converted.engine.plays_speakers:
            self.speakers_of(level).enter(entities)

    def start(self, voice: Voice) -> None:
        if voice.is_over:
            return
        voice.first_tick, self.has_played = self.session.tick, True
        self.voices.append(voice)
        if voice.entity:
            voice.locate()
            others = (each for each in self._following.get(voice.entity, ()) if not each.is_over)
            self._following[voice.entity] = [*others, voice]
        if self.clips.aud is None:
            converted = voice.listener.runtime.converted
            problem = "it is silent, since this Blender was built without sound"
            converted.report.add(converted.scene, problem, "Use a Blender from blender.org")

    def start_limited(self, voice: Voice) -> None:
        """Start one for a script. At the limit, the clip that has the most voices gives one up."""
        if len(self._limited) >= MOST_STARTED:
            self._limited = [each for each in self._limited if not each.is_over]
        if len(self._limited) >= MOST_STARTED and not voice.is_over:
            counts = Counter(each.clip.origin for each in self._limited)
            max(self._limited, key=lambda each: (counts[each.clip.origin], *_spent(each))).stop()
        self._limited.append(voice)
        self.start(voice)

    def left_playing(self, clip: AudioClip) -> Voice | None:
        """The loop of that clip whose scene has ended, which another may take over."""
        for voice in self.voices:
            is_music = voice.loop_count and voice.place is None and voice.clip.origin is clip.origin
            if is_music and not (voice.is_over or voice.listener.level.is_open):
                return voice
        return None

    def stop_entity(self, level: SoundLevel, entity: Entity, only_speaker: bool = False) -> None:
        for voice in self._following.get(entity, ()):
            if voice.is_speakers or not only_speaker:
                voice.stop()
        if level in self._speakers:
            self._speakers[level].leave([entity])

    def device_settings(self) -> dict[str, Any]:
        """The device as scripts see it. What they have not set is the scene's and its camera's."""
        listener = self.listener_of(self.session.current)
        listener.update()
        return DEVICE_SETTINGS | dict(listener.settings)

    def update(self) -> None:
        """End a tick. Voices run in real time, whatever the time scale."""
        seconds, self._time = self.session.real_time - self._time, self.session.real_time
        if not self._listeners and not self.voices:
            return
        tick = self.session.tick
        self._drop_closed_levels()
        for voice in self.voices:
            if tick > voice.last_tick and not voice.outlasts_scene:
                voice.stop()
            elif voice.first_tick < tick and not (voice.is_over or voice.is_paused):
                voice.advance(seconds)
                if voice.is_over:
                    self.output.release(voice)
            if voice.outlasts_scene:  # It stays where it was last seen, with or without a device.
                voice.locate()
        for speakers in self._speakers.values():
            speakers.tick()
        self.voices = [each for each in self.voices if not each.is_over]
        for listener in self._listeners.values() if self.voices else ():
            listener.update()
        if self.has_played and (device := self.output.device):
            if any(each.is_scripts for each in self.voices):
                for name, value in self.device_settings().items():
                    self.output.set(device, name, value)
            self.output.set(device, "volume", self.volume * self.set_by_scripts.get("volume", 1.0))
            self.output.update(self.voices, tick)

    def pause(self, is_paused: bool) -> None:
        """Pause or resume the device with the editor, which also stops the ticks."""
        self.output.pause(is_paused)

    def stop_all(self) -> None:
        for voice in self.voices:
            voice.stop()
        self.output.stop()

    def stop(self) -> None:
        """Stop what scripts play through `aud`, as their modules go. At the close, stop all."""
        self._drop_closed_levels()
        for voice in self.voices:
            if voice.is_scripts or self.session.is_closed:
                voice.stop()
        self.output.stop(kept=[each.handle for each in self.voices])
        self.output.restore()
        self.set_by_scripts.clear()

    def _drop_closed_levels(self) -> None:
        for level in [each for each in self._listeners if not each.is_open]:
            listener = self._listeners.pop(level)
            self._speakers.pop(level, None)
            for voice in self.voices:
                if voice.listener is not listener or voice.outlasts_scene:
                    continue
                if voice.place is not None:
                    voice.stop()
                elif voice.loop_count:  # The next scene's scripts start in the next tick.
                    voice.last_tick = self.session.tick
            following = self._following.items()
            self._following = {e: own for e, own in following if own[0].listener is not listener}

    def _before_destroy(self, level: SoundLevel, root: Entity) -> None:
        """A speaker stops with its object. Any other voice stays there, and finishes its pass."""
        runtime = level.runtime
        if not (self._following and runtime.table.is_alive(root)):
            return
        for slot in links.subtree(runtime.graph.nodes, root.slot).tolist():
            for voice in self._following.pop(runtime.table.by_slot[slot], ()):
                voice.locate()
                voice.loop_count = 0
                if voice.is_speakers:
                    voice.stop()


def _spent(voice: Voice) -> tuple[bool, float]:
    """How little it would be missed: a loop most, and one that is near its end least."""
    return not voice.loop_count, 0.0 if voice.loop_count else voice.position - voice.clip.seconds
