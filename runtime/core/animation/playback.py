"""The handles through which logic controls a playing clip, or a blend of several."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..checks import checked_number
from .clip import Clip
from .layers import LAYER_WIDTH
from .playhead import MODES, ONCE, Playhead

if TYPE_CHECKING:
    from .player import AnimationPlayer


class Options(NamedTuple):
    """How a clip is played, apart from its frames."""

    layer: int = 0
    speed: float = 1.0
    weight: float = 1.0
    blend_ticks: float = 0.0
    on_end: Callable[[Playback], Any] | None = None
    on_marker: Callable[[Playback, str], Any] | None = None


class Playback:
    """An action that is playing on one layer of one object, as `obj.play` returns it.

    Once it has ended, been stopped or been replaced, it can be read but changes nothing.
    """

    def __init__(
        self, player: AnimationPlayer, clip: Clip, playhead: Playhead, options: Options
    ) -> None:
        """Wrap a clip. `playhead` is as it would be at speed 1."""
        self._player, self._clip, self._options = player, clip, options
        self._lead = clip  # The clip whose frames the playhead counts.
        self._natural_step, self._speed, self._weight = playhead.step, options.speed, options.weight
        self._playhead = playhead._replace(step=playhead.step * options.speed)
        self._start_tick, self._is_paused, self._position = playhead.origin_tick, False, 0.0
        # The playhead's position up to which markers were announced, or at which they will begin.
        self._marked, self._is_marked = playhead.origin, False
        self._step_from = player.root_step  # The root motion that it blends in from.
        self._numbers = np.empty(LAYER_WIDTH)  # For the mixers.
        self._publish()

    def __repr__(self) -> str:
        return f"<Playback of {self.action!r} on {self._player.name!r}, at frame {self.frame:g}>"

    @property
    def action(self) -> str:
        return self._lead.name

    @property
    def layer(self) -> int:
        return self._options.layer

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
        self._marked = frame = checked_number(self._player.name, "frame", frame)
        self._is_marked = False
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
        if self._is_marked and step * head.step <= 0.0:
            self._marked = position  # It passed no marker on the way here, and may now go back.
        self._playhead = Playhead(position, tick, step, *head[3:])
        self._publish()
        self._player.retime(self)

    def _publish(self) -> None:
        rest = self._weight, self._start_tick, self._options.blend_ticks, self._position
        self._numbers[:] = *self._playhead, *rest

    def _freeze(self) -> None:
        self._playhead = Playhead(self.frame, 0, 0.0, self.frame, self.frame, self._playhead.mode)

    def _end_tick(self) -> float:
        """When it ends: not before it has blended in, or a short action would miss its pose."""
        blended_in = self._start_tick + math.ceil(self._options.blend_ticks - 1e-9)
        return max(self._playhead.end_tick(), blended_in)

    def _due_tick(self) -> float:
        """The next tick in which it may have a callback to make, or end."""
        if not self._options.on_marker:
            return self._end_tick()
        if not self._is_marked:
            return self._playhead.origin_tick
        ticks = (self._playhead.tick_at(position) for position, _ in self._markers_ahead())
        return min((self._end_tick(), *ticks))

    def _markers_ahead(self) -> list[tuple[float, str]]:
        """The next position of each marker, the nearest first. At a loop's seam, its end leads."""
        head, markers = self._playhead, self._lead.markers
        ordered = markers[::-1] if head.step > 0 else markers
        ahead = [
            (at, name) for frame, name in ordered for at in head.next_positions(self._marked, frame)
        ]
        return sorted(ahead, key=lambda each: round(abs(each[0] - self._marked), 6))

    def _take_markers(self) -> list[str]:
        """The names of the markers that it has come to since the last call, in that order."""
        if not self._options.on_marker:
            return []
        head, start = self._playhead, self._marked
        first = () if self._is_marked else self._lead.markers
        now = head.position(self._player.clock.tick)
        names = [name for frame, name in first if math.isclose(frame, start, abs_tol=1e-7)]
        names += [name for at, name in self._markers_ahead() if (now - at) * head.step > 0.0]
        self._marked, self._is_marked = now, True
        return names

    def _blended_in(self) -> float:
        elapsed = max(0, self._player.clock.animated_tick - self._start_tick)
        ticks = self._options.blend_ticks
        return 1.0 if elapsed >= ticks - 1e-9 else elapsed / ticks

    def _parts(self) -> list[tuple[Clip, float]]:
        """The clips that it shows, each with its share."""
        return [(self._clip, 1.0)]


class BlendPlayback(Playback):
    """Looping actions that one number blends, as `obj.play_blend` returns them.

    They go through their ranges in step. `action` and `frame` are those of the strongest.
    """

    def __init__(
        self,
        player: AnimationPlayer,
        clip: Clip,
        playhead: Playhead,
        options: Options,
        thresholds: list[float],
        value: float,
    ) -> None:
        """`thresholds` are the values at which each part plays alone. `playhead` is from 0 to 1."""
        super().__init__(player, clip, playhead, options)
        self._thresholds, self._frames_a_tick = thresholds, playhead.step
        self._weigh(value)
        self._playhead = self._playhead._replace(step=self._natural_step * self._speed)
        self._publish()

    @property
    def value(self) -> float:
        return self._value

    @value.setter
    def value(self, value: float) -> None:
        value = checked_number(self._player.name, "value", value)
        if self.playing and value != self._value:
            self._weigh(value)
            self._rebase()

    def _weigh(self, value: float) -> None:
        """Work out the shares, the speed that keeps the parts in step, and which part leads."""
        self._value, head = value, self._playhead
        self._position = float(np.interp(value, self._thresholds, range(len(self._thresholds))))
        before, self._lead = self._lead, self._clip.parts[round(self._position)]
        if self._is_marked and self._lead is not before:  # Its markers up to here are past.
            self._marked = head.position(self._player.clock.animated_tick)
        low, high = cycle_of(self._lead)
        if (low, high) != (head.low, head.high):
            stretch = (high - low) / (head.high - head.low)
            origin, self._marked = (
                low + (at - head.low) * stretch for at in (head.origin, self._marked)
            )
            self._playhead = Playhead(
                origin, head.origin_tick, head.step * stretch, low, high, head.mode
            )
        # A single pose has no length of its own, so it leaves the pace to the other.
        lengths = [
            (part.frame_range[1] - part.frame_range[0], share) for part, share in self._parts()
        ]
        timed = sum(share for length, share in lengths if length)
        cycle = sum(length * share for length, share in lengths) / timed if timed else math.inf
        self._natural_step = self._frames_a_tick * (high - low) / cycle

    def _parts(self) -> list[tuple[Clip, float]]:
        first, share = divmod(self._position, 1.0)
        pairs = zip(self._clip.parts[int(first) :], (1.0 - share, share), strict=False)
        return [pair for pair in pairs if pair[1]]


def cycle_of(clip: Clip) -> tuple[float, float]:
    """The frames through which a part of a blend loops. They differ, even for a single pose."""
    low, high = clip.frame_range
    return low, high if high > low else low + 1.0


# The internal API. These are functions because every public member of a Playback is for users.


def clip_of(playback: Playback) -> Clip:
    return playback._clip


def player_of(playback: Playback) -> AnimationPlayer:
    return playback._player


def playhead_of(playback: Playback) -> Playhead:
    return playback._playhead


def start_tick_of(playback: Playback) -> int:
    return playback._start_tick
