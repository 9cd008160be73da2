"""The output: makes Blender's audio device play what the voices say."""

import contextlib
import heapq
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from .clips import AudioClips
from .null_device import is_null_device
from .voice import Voice

MOST_HEARD = 64  # OpenAL has 256 sources, and scripts' `aud` and the sequencer need some.
_LOYALTY = 1.25  # Keeps two voices that are about as loud from taking turns.
_UNNOTICED = 0.05  # Seconds. To start a sound so late is better than to cut off its attack.


class Output:
    """Owns the game's handles and its changes to the device, which the sequencer shares."""

    def __init__(self, clips: AudioClips) -> None:
        self._clips = clips
        self._handles: list[Any] = []
        self._paused: list[Any] = []  # By the editor.
        self._tails: deque[Any] = deque()  # The handles of voices that have just run out.
        self._saved: dict[str, tuple[Any, Any]] = {}  # By name: a device, and its value before.
        self.music: list[Any] = []  # Scripts' `aud.DynamicMusic`.

    @cached_property
    def device(self) -> Any:
        """Blender's device, or None if it has none that plays."""
        device = self._clips.aud and self._clips.aud.Device()
        return None if device is None or is_null_device(device) else device

    def set(self, device: Any, name: str, value: Any) -> None:
        """Change a setting of a device, until the game closes."""
        before = getattr(device, name)
        setattr(device, name, value)
        self._saved.setdefault(name, (device, before))

    def keep(self, handle: Any) -> None:
        """Have a handle pause and stop with the game."""
        self._handles = [each for each in (*self._handles, handle) if each.status]

    def release(self, voice: Voice) -> None:
        """Let the device finish a voice that is over, as it runs a little behind the ticks."""
        if voice.handle is not None and not voice.is_scripts:
            self._tails.append(voice.handle)
            self._write(voice)
            if len(self._tails) > MOST_HEARD:  # Ticks may run much faster than time.
                self._tails.popleft().stop()

    def update(self, voices: list[Voice], tick: int) -> None:
        """Play the loudest voices. The others run on unheard, and are looked at in turn."""
        own = [each for each in voices if not each.is_scripts]
        turn = len(own) // MOST_HEARD + 1
        for index, voice in enumerate(own, tick):
            if voice.handle is not None or voice.heard is None or index % turn == 0:
                voice.heard = voice.hear()
        heard = own if len(own) <= MOST_HEARD else heapq.nlargest(MOST_HEARD, own, _rank)
        for voice in set(own).difference(heard):
            voice.silence()
        for voice in heard:
            if voice.handle is None and not voice.is_paused:
                self._start(voice)
        for voice in voices:
            if voice.handle is not None:
                self._write(voice)

    def pause(self, is_paused: bool) -> None:
        if is_paused:
            self._paused += [each for each in self._handles if each.pause()]
        else:
            while self._paused:
                self._paused.pop().resume()

    def stop(self, kept: Sequence[Any] = ()) -> None:
        for each in (*self._handles, *self.music):
            if each not in kept:
                each.stop()
        self._handles = [each for each in self._handles if each in kept]
        self._paused, self.music = [each for each in self._paused if each in kept], []
        self._tails.clear()

    def restore(self) -> None:
        while self._saved:
            name, (device, value) = self._saved.popitem()
            with contextlib.suppress(self._clips.aud.error):
                setattr(device, name, value)

    def _start(self, voice: Voice) -> None:
        self.device.lock()  # Or its first samples could be mixed before it has its volume.
        try:
            with contextlib.suppress(self._clips.aud.error):  # It is out of sources.
                voice.handle = handle = self.device.play(voice.clip.sound)
                self.keep(handle)
                if voice.position > _UNNOTICED:
                    handle.position = voice.position
                if voice.falloff:  # It has faded already. The device only gives it a direction.
                    handle.relative, handle.attenuation = True, 0.0
                self._write(voice)
        finally:
            self.device.unlock()

    def _write(self, voice: Voice) -> None:
        handle, heard = voice.handle, voice.heard
        # The device's thread may end the handle at any moment, and it then refuses everything.
        with contextlib.suppress(self._clips.aud.error):
            handle.volume = voice.volume * (heard.gain if heard else 1.0)
            handle.pitch = voice.pitch * (heard.pitch if heard else 1.0)
            if heard:
                handle.loop_count = voice.loop_count
                if voice.falloff:
                    handle.location = heard.offset
            if voice.is_paused:
                handle.pause()
            elif voice.has_paused_handle:
                handle.resume()
        voice.has_paused_handle = voice.is_paused


def _rank(voice: Voice) -> tuple[bool, bool, float]:
    """Music and menus come first, and then the loudest."""
    gain = voice.volume * (voice.heard.gain if voice.heard else 0.0)
    return not voice.is_paused, voice.place is None, gain * (_LOYALTY if voice.handle else 1.0)
