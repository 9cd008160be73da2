"""The handle through which logic controls a playing clip."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Ints
from ..checks import checked_number
from .clip import Clip
from .playhead import MODES, ONCE, Playhead

if TYPE_CHECKING:
    from .player import AnimationPlayer


class Playback:
    """An action that is playing on one layer of one object, as `obj.play` returns it.

    Once it has ended, been stopped or been replaced, it can be read but changes nothing.
    """

    def __init__(
        self,
        player: AnimationPlayer,
        clip: Clip,
        playhead: Playhead,
        layer: int = 0,
        speed: float = 1.0,
        weight: float = 1.0,
        blend_ticks: float = 0.0,
        on_end: Callable[[Playback], Any] | None = None,
    ) -> None:
        """Wrap a clip. `playhead` is as it would be at speed 1."""
        self._player, self._clip, self._layer = player, clip, layer
        self._natural_step, self._speed, self._weight = playhead.step, speed, weight
        self._playhead = playhead._replace(step=playhead.step * speed)
        self._start_tick, self._blend_ticks = playhead.origin_tick, blend_ticks
        self._on_end, self._is_paused = on_end, False
        # Set by the player: the clip's keys as indices into its own, and their starting values.
        self._indices: Ints = np.empty(0, np.intp)
        self._blend_from = np.empty(0)

    def __repr__(self) -> str:
        return f"<Playback of {self.action!r} on {self._player.name!r}, at frame {self.frame:g}>"

    @property
    def action(self) -> str:
        return self._clip.name

    @property
    def layer(self) -> int:
        return self._layer

    @property
    def mode(self) -> str:
        return list(MODES)[self._playhead.mode]

    @property
    def playing(self) -> bool:
        """True until it ends or is stopped, also while it is paused."""
        return self._player.plays(self)

    @property
    def paused(self) -> bool:
        return self._is_paused

    @property
    def frame(self) -> float:
        return self._playhead.frame(self._player.clock.animated_tick)

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = checked_number(self._player.name, "speed", speed)
        self._rebase()

    @property
    def weight(self) -> float:
        return self._weight

    @weight.setter
    def weight(self, weight: float) -> None:
        self._weight = checked_number(self._player.name, "weight", weight, 0.0, 1.0)
        self._rebase()

    def pause(self) -> None:
        self._is_paused = True
        self._rebase()

    def resume(self) -> None:
        self._is_paused = False
        self._rebase()

    def seek(self, frame: float) -> None:
        """Show that frame in this tick, and play on from there."""
        frame = checked_number(self._player.name, "frame", frame)
        self._move(frame, self._player.clock.tick)

    def stop(self) -> None:
        """Stop it. What it animated keeps its values, unless another layer animates that too."""
        if self.playing:
            self._player.stop(self)

    def _rebase(self) -> None:
        tick = max(self._player.clock.animated_tick, self._playhead.origin_tick)
        self._move(self._playhead.position(tick), tick)

    def _move(self, position: float, tick: int) -> None:
        if not self.playing:
            return
        head = self._playhead
        if head.mode == ONCE:
            position = min(max(position, head.low), head.high)
        step = 0.0 if self._is_paused else self._natural_step * self._speed
        self._playhead = head._replace(origin=position, origin_tick=tick, step=step)
        self._player.refresh()

    def _freeze(self) -> None:
        self._playhead = Playhead(self.frame, 0, 0.0, self.frame, self.frame, self._playhead.mode)

    def _end_tick(self) -> int | None:
        """When it ends: not before it has blended in, or a short action would miss its pose."""
        if (end := self._playhead.end_tick()) is None:
            return None
        return max(end, self._start_tick + math.ceil(self._blend_ticks - 1e-9))

    def _blended_in(self) -> float:
        elapsed = max(0, self._player.clock.animated_tick - self._start_tick)
        return 1.0 if elapsed >= self._blend_ticks - 1e-9 else elapsed / self._blend_ticks


# The internal API. These are functions because every public member of a Playback is for users.


def clip_of(playback: Playback) -> Clip:
    return playback._clip


def player_of(playback: Playback) -> AnimationPlayer:
    return playback._player


def playhead_of(playback: Playback) -> Playhead:
    return playback._playhead


def start_tick_of(playback: Playback) -> int:
    return playback._start_tick
