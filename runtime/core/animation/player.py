"""Animation players, for objects that logic animates: layers, blending and overridden values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..graph import Controller
from .playback import Playback
from .timeline import Timeline


class AnimationPlayers(Controller):
    """Updates all players. A solo layer at full weight stays in the timeline's batch."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.graph = timeline, timeline.graph
        self.curve_table, self.clock = timeline.curve_table, timeline.clock
        self.mixing: dict[AnimationPlayer, None] = {}
        self.serial = 0  # Incremented by any change other than the passing of time.
        self._end_ticks: dict[Playback, int] = {}
        self._next_end: float = math.inf

    def expect_end(self, playback: Playback, tick: int | None) -> None:
        if tick is None:
            self._end_ticks.pop(playback, None)
        else:
            self._end_ticks[playback], self._next_end = tick, min(self._next_end, tick)

    def update(self, dt: float) -> None:
        for player in list(self.mixing):
            player.advance()
        if self._next_end > self.clock.tick:
            return
        ended = [each for each, tick in self._end_ticks.items() if tick <= self.clock.tick]
        for playback in ended:
            # An earlier callback may have stopped or rewound it.
            if self._end_ticks.get(playback, math.inf) <= self.clock.tick:
                playback.stop()
                if playback._on_end:
                    playback._on_end(playback)
        self._next_end = min(self._end_ticks.values(), default=math.inf)


class AnimationPlayer:
    """Mixes one object's layers. Transforms go to the graph; other values are mixed on demand."""

    def __init__(
        self,
        players: AnimationPlayers,
        name: str,
        slot: int,
        authored: Callable[[Any], float],
        on_new_keys: Callable[[list[Any]], None],
    ) -> None:
        self._players, self.clock, self.name, self._slot = players, players.clock, name, slot
        self._authored, self._on_new_keys = authored, on_new_keys
        self.layers: dict[int, Playback] = {}
        self.keys: list[Any] = []  # Only ever grows.
        self.overrides: dict[Any, float] = {}
        self.played: set[Any] = set()  # The keys that any clip has had.
        self._excluded: frozenset[int] = frozenset()
        self._indices: dict[Any, int] = {}
        self._columns: Ints = np.empty(0, np.intp)  # Each key's transform column, or -1.
        self._rest = np.empty(0)  # What a layer of less than full weight is blended with.
        self._retained = np.empty(0)  # What a key that no layer animates keeps.
        self._batched: Playback | None = None
        self._cache: tuple[int, Floats] | None = None

    def play(self, playback: Playback, is_own: bool = False) -> None:
        """Start a playback. An own clip rests at its first frame, as the file may hold any."""
        clip = playback._clip
        first = clip.sample(self._players.curve_table, clip.frame_range[0]) if is_own else None
        playback._indices = indices = self._indices_of(clip.keys, first)
        self.played.update(clip.keys)
        if playback._blend_ticks:
            playback._blend_from = self._neutral_values(playback.layer)[indices]
        if replaced := self.layers.get(playback.layer):
            self._remove_layer(replaced)
        self.layers = dict(sorted((self.layers | {playback.layer: playback}).items()))
        self.refresh()

    def plays(self, playback: Playback) -> bool:
        return self.layers.get(playback.layer) is playback and not self._players.graph.closed

    def stop(self, playback: Playback) -> None:
        self._remove_layer(playback)
        self.refresh()

    def stop_all(self) -> None:
        retained = self._mix()[0]
        self.close()
        self._retained = retained
        self.refresh()

    def exclude_columns(self, columns: frozenset[int]) -> None:
        """Stop writing those transform columns, because a follower moves them."""
        self._excluded, self._batched = columns, None
        self._players.timeline.remove(np.array([self._slot]))
        self.refresh()

    def override(self, values: dict[Any, float]) -> None:
        self._indices_of(list(values))
        self.overrides |= values
        self._invalidate()

    def release(self, keys: list[Any]) -> None:
        for key in keys:
            self.overrides.pop(key, None)
        self._invalidate()

    def close(self) -> None:
        for playback in self.layers.values():
            playback._freeze()
            self._players.expect_end(playback, None)
        self.layers = {}
        self._players.mixing.pop(self, None)

    def values(self) -> Floats:
        """The current value of each of `keys`."""
        if self._cache is None or self._cache[0] != self.clock.animated_tick:
            values = self._mix()[0]
            values[[self._indices[key] for key in self.overrides]] = list(self.overrides.values())
            self._cache = self.clock.animated_tick, values
        return self._cache[1]

    def value(self, key: Any) -> float | None:
        return float(self.values()[self._indices[key]]) if key in self._indices else None

    def refresh(self) -> None:
        """Apply a change to any layer."""
        self._invalidate()
        for playback in self.layers.values():
            self._players.expect_end(playback, playback._end_tick())
        self.advance()

    def advance(self) -> None:
        players, excluded = self._players, self._excluded
        moving = [each for each in self.layers.values() if each._clip.columns.keys() - excluded]
        solo = moving[0] if len(moving) == 1 and _can_batch(moving[0]) else None
        if solo is not self._batched:
            self._batched = solo
            players.timeline.remove(np.array([self._slot]))
            if solo:
                columns = solo._clip.columns
                curves = {column: columns[column] for column in columns if column not in excluded}
                players.timeline.add([(self._slot, curves)], solo._playhead)
        elif solo:
            players.timeline.set_playhead(self._slot, solo._playhead)
        if moving:
            self._write_columns()
        if moving and not solo:
            players.mixing[self] = None
        else:
            players.mixing.pop(self, None)

    def _write_columns(self) -> None:
        values, covered = self._mix()
        covered &= self._columns >= 0
        covered[[self._indices[each] for each in self._excluded if each in self._indices]] = False
        graph, columns = self._players.graph, self._columns[covered]
        if (graph.nodes.channels[self._slot, columns] != values[covered]).any():
            graph.nodes.channels[self._slot, columns] = values[covered]
            graph.schedule(self._slot)

    def _mix(self, up_to: float = math.inf) -> tuple[Floats, Bools]:
        """The keys' values, and which of them a layer animates."""
        result, covered = self._retained.copy(), np.zeros(len(self._retained), bool)
        for layer, playback in self.layers.items():
            if layer > up_to:
                break
            clip, indices = playback._clip, playback._indices
            values = clip.sample(self._players.curve_table, playback.frame)
            if playback.weight < 1.0:
                under = np.where(covered[indices], result[indices], self._rest[indices])
                values = clip.blend(under, values, playback.weight)
            if (share := playback._blended_in()) < 1.0:
                values = clip.blend(playback._blend_from, values, share)
            result[indices], covered[indices] = values, True
        return result, covered

    def _neutral_values(self, layer: int) -> Floats:
        """The values that this layer would have to give for nothing to change."""
        (values, below), anywhere = self._mix(up_to=layer), self._mix()[1]
        values[anywhere & ~below] = self._rest[anywhere & ~below]
        free = ~anywhere & (self._columns >= 0)
        if free.any():
            values[free] = self._players.graph.nodes.channels[self._slot, self._columns[free]]
        values[[self._indices[key] for key in self.overrides]] = list(self.overrides.values())
        return values

    def _remove_layer(self, playback: Playback) -> None:
        self._retained[playback._indices] = self._mix()[0][playback._indices]
        playback._freeze()
        self._players.expect_end(playback, None)
        del self.layers[playback.layer]

    def _indices_of(self, keys: list[Any], starts: Floats | None = None) -> Ints:
        new = [(index, key) for index, key in enumerate(keys) if key not in self._indices]
        if new:
            rest = [self._authored(key) if starts is None else starts[at] for at, key in new]
            added = [key for _, key in new]
            self._indices |= {key: index for index, key in enumerate(added, len(self.keys))}
            self.keys += added
            columns = [key if isinstance(key, int) else -1 for key in added]
            self._columns = np.append(self._columns, columns)
            self._rest = np.append(self._rest, rest)
            self._retained = np.append(self._retained, rest)
            self._on_new_keys(added)
        return np.array([self._indices[key] for key in keys], np.intp)

    def _invalidate(self) -> None:
        self._cache = None
        self._players.serial += 1
        self._players.graph.request_solve()


def _can_batch(playback: Playback) -> bool:
    is_whole = playback.weight == 1.0 and playback._blended_in() == 1.0
    return is_whole and min(playback._clip.columns.values()) >= 0
