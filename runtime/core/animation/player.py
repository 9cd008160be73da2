"""Animation players, for objects that logic animates: layers, blending and overridden values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..graph import Controller
from .mixer import Layer, Mixer
from .playback import Playback
from .pose_buffer import PoseBuffer
from .timeline import Timeline

_NOTHING = np.empty(0)
_STILL = np.zeros(3)


class PoseRow(NamedTuple):
    """Where an armature's player keeps its pose."""

    buffer: PoseBuffer
    row: int
    keys: list[Any]  # By cell.
    cells: dict[Any, int]  # By key.
    authored: Floats


class AnimationPlayers(Controller):
    """Updates all players. A solo layer at full weight stays in the timeline's batch."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.graph = timeline, timeline.graph
        self.curve_table, self.clock = timeline.curve_table, timeline.clock
        self.mixing: dict[AnimationPlayer, None] = {}
        self.with_root_motion: dict[AnimationPlayer, None] = {}
        self.serial = 0  # Incremented by any change other than the passing of time.
        self._due_ticks: dict[Playback, float] = {}
        self._next_due = math.inf

    def expect(self, playback: Playback, tick: float) -> None:
        """Look at a playback in that tick, for its markers or its end."""
        if tick == math.inf:
            self._due_ticks.pop(playback, None)
        else:
            self._due_ticks[playback], self._next_due = tick, min(self._next_due, tick)

    def update(self, dt: float) -> None:
        for player in list(self.mixing):
            player.advance()
        if self._next_due > (tick := self.clock.tick):
            return
        due = {each: each._take_markers() for each, at in self._due_ticks.items() if at <= tick}
        for playback in due:
            self.expect(playback, playback._due_tick())
        errors: list[Exception] = []  # One callback's must not cost the others their call.
        for playback, markers in due.items():
            options = playback._options
            # An earlier callback may have stopped or rewound it.
            for name in markers:
                if options.on_marker and playback.playing:
                    _call(errors, options.on_marker, playback, name)
            if playback.playing and playback._end_tick() <= tick:
                playback.stop()
                if options.on_end:
                    _call(errors, options.on_end, playback)
        self._next_due = min(self._due_ticks.values(), default=math.inf)
        if errors:
            raise errors[0]


def _call(errors: list[Exception], callback: Callable[..., Any], *args: Any) -> None:
    try:
        callback(*args)
    except Exception as error:
        errors.append(error)


class AnimationPlayer:
    """Plays one object's layers. Transforms go to the graph; other values are mixed on demand."""

    def __init__(
        self,
        players: AnimationPlayers,
        name: str,
        slot: int,
        authored: Callable[[Any], float],
        on_new_keys: Callable[[list[Any]], None],
        pose: PoseRow | None,
    ) -> None:
        self.players, self.clock, self.name, self.slot = players, players.clock, name, slot
        self._authored, self._on_new_keys, self._pose = authored, on_new_keys, pose
        self.layers: dict[int, Playback] = {}
        self.keys: list[Any] = []  # Only ever grows.
        self.overrides: dict[Any, float] = {}
        self.played: set[Any] = set()  # The keys that any clip has had, but for the pose's.
        self.root_step: Floats = _STILL  # How far root motion took it in the last tick.
        self._excluded: frozenset[int] = frozenset()
        self._batched: Playback | None = None
        self._cache: tuple[int, Floats] | None = None
        kernels = players.curve_table.kernels
        self._mixer = Mixer(kernels, self.clock, _NOTHING)
        self._cells: dict[Any, int] = {}  # By key.
        self._columns: Ints = np.empty(0, np.intp)  # By cell: its transform column, or -1.
        self._places = self._columns  # By cell: where it is among `keys`.
        self._pose_mixer = Mixer(kernels, self.clock, pose.authored if pose else _NOTHING)
        self._pose_places: Ints = np.full(len(pose.keys) if pose else 0, -1)
        self._load_pose()

    def play(self, playback: Playback, is_own: bool = False) -> None:
        """Start a playback. An own clip rests at its first frame, as the file may hold any."""
        clip, number, added = playback._clip, playback.layer, []
        for mixer, track in ((self._mixer, clip.values), (self._pose_mixer, clip.pose)):
            if track is None:
                continue
            is_pose = mixer is self._pose_mixer
            cells = self._add_pose_cells(track.cells) if is_pose else self._add_keys(track.keys)
            if is_own and track.sample:
                mixer.set_rest(cells, track.sample(np.array(clip.frame_range[:1]))[0])
            if not is_pose:  # It blends in from, or adds to, where logic has put the object.
                free, channels = self._free_columns(), self.players.graph.nodes.channels
                mixer.retain(free, channels[self.slot, self._columns[free]])
            start = (
                mixer.neutral_values(number)[cells] if playback._options.blend_ticks else _NOTHING
            )
            added.append((mixer, Layer(track, cells, playback._numbers, start)))
        self.played.update(clip.values.keys if clip.values else ())
        self._remove([number])
        self.layers = dict(sorted((self.layers | {number: playback}).items()))
        for mixer, layer in added:
            mixer.put(number, layer)
        if clip.root_cell >= 0:
            self.players.with_root_motion[self] = None
        self._load_pose()
        self.retime(playback)

    def plays(self, playback: Playback) -> bool:
        return self.layers.get(playback.layer) is playback and not self.players.graph.closed

    def stop(self, playback: Playback) -> None:
        self._stop([playback.layer])

    def stop_all(self) -> None:
        self._stop(list(self.layers))

    def exclude_columns(self, columns: frozenset[int]) -> None:
        """Stop writing those transform columns, because a follower moves them."""
        self._excluded, self._batched = columns, None
        self.players.timeline.remove(np.array([self.slot]))
        self._invalidate()
        self.advance()

    def override(self, values: dict[Any, float]) -> None:
        pose_cells = self._pose.cells if self._pose else {}
        self._add_keys([key for key in values if key not in pose_cells])
        self._add_pose_cells(np.array([pose_cells[k] for k in values if k in pose_cells], np.intp))
        self.overrides |= values
        for key, value in values.items():
            mixer, cell = self._cell_of(key)
            mixer.overrides[cell] = value
        self._invalidate()

    def release(self, keys: list[Any]) -> None:
        for key in self.overrides.keys() & keys if self.overrides else ():
            mixer, cell = self._cell_of(key)
            del self.overrides[key], mixer.overrides[cell]
        self._invalidate()

    def close(self) -> None:
        self._end_playbacks(list(self.layers))
        self.players.mixing.pop(self, None)
        self.players.with_root_motion.pop(self, None)

    def values(self) -> Floats:
        """The current value of each of `keys`."""
        if self._cache is None or self._cache[0] != self.clock.animated_tick:
            values = np.empty(len(self.keys) + 1)  # The last takes the cells that have no key.
            if self._cells:
                values[self._places] = self._mixer.neutral_values()
            if self._pose and len(self.keys) > len(self._cells):
                values[self._pose_places] = self._pose.buffer.channels_of(self._pose.row)
            self._cache = self.clock.animated_tick, values[:-1]
        return self._cache[1]

    def value(self, key: Any) -> float | None:
        """The current value of a key, or None if it was never animated or set."""
        if self._pose and (cell := self._pose.cells.get(key)) is not None:
            place = self._pose_places[cell]
        else:
            place = self._places[self._cells[key]] if key in self._cells else -1
        return float(self.values()[place]) if place >= 0 else None

    def retime(self, playback: Playback) -> None:
        """Apply a change to the numbers of a layer."""
        self._invalidate()
        self.players.expect(playback, playback._due_tick())
        self.advance()

    def advance(self) -> None:
        players, excluded = self.players, self._excluded
        moving = [each for each in self.layers.values() if each._clip.columns.keys() - excluded]
        solo = moving[0] if len(moving) == 1 and _can_batch(moving[0]) else None
        if solo is not self._batched:
            self._batched = solo
            players.timeline.remove(np.array([self.slot]))
            if solo:
                columns = solo._clip.columns
                curves = {column: columns[column] for column in columns if column not in excluded}
                players.timeline.add([(self.slot, curves)], solo._playhead)
        elif solo:
            players.timeline.set_playhead(self.slot, solo._playhead)
        if moving:
            self._write_columns()
        if moving and not solo:
            players.mixing[self] = None
        else:
            players.mixing.pop(self, None)

    def _write_columns(self) -> None:
        covered = self._mixer.covered(self._mixer.layers.values(), with_additive=True)
        self._write(np.flatnonzero(covered), self._mixer.mix())

    def _write(self, cells: Ints, values: Floats) -> None:
        """Write those of the cells that are transform columns."""
        cells = cells[self._columns[cells] >= 0]
        if self._excluded:
            cells = cells[[each not in self._excluded for each in self._columns[cells].tolist()]]
        graph, columns = self.players.graph, self._columns[cells]
        if (graph.nodes.channels[self.slot, columns] != values[cells]).any():
            graph.nodes.channels[self.slot, columns] = values[cells]
            graph.schedule(self.slot)

    def _free_columns(self) -> Ints:
        """The cells of the transform columns that no layer animates, and that logic may move."""
        covered = self._mixer.covered(self._mixer.layers.values(), with_additive=True)
        return np.flatnonzero(~covered & (self._columns >= 0))

    def _stop(self, numbers: list[int]) -> None:
        self._remove(numbers)
        self._load_pose()
        self._invalidate()
        self.advance()

    def _remove(self, numbers: list[int]) -> None:
        added_to = self._mixer.remove(numbers)
        if len(added_to):
            self._write(added_to, self._mixer.mix())
        self._pose_mixer.remove(numbers)
        self._end_playbacks(numbers)

    def _end_playbacks(self, numbers: list[int]) -> None:
        for playback in [self.layers.pop(each) for each in numbers if each in self.layers]:
            playback._freeze()
            self.players.expect(playback, math.inf)

    def _cell_of(self, key: Any) -> tuple[Mixer, int]:
        if self._pose and key in self._pose.cells:
            return self._pose_mixer, self._pose.cells[key]
        return self._mixer, self._cells[key]

    def _add_keys(self, keys: list[Any]) -> Ints:
        """The cells of those keys, none of which is the pose's."""
        if added := [key for key in keys if key not in self._cells]:
            self._cells |= {key: cell for cell, key in enumerate(added, len(self._cells))}
            columns = [key if isinstance(key, int) else -1 for key in added]
            self._columns = np.append(self._columns, columns)
            self._places = np.append(self._places, np.arange(len(added)) + len(self.keys))
            self._mixer.extend([self._authored(key) for key in added])
            self.keys += added
            self._on_new_keys(added)
        return np.array([self._cells[key] for key in keys], np.intp)

    def _add_pose_cells(self, cells: Ints) -> Ints:
        if self._pose and len(new := cells[self._pose_places[cells] < 0]):
            self._pose_places[new] = np.arange(len(new)) + len(self.keys)
            self.keys += (added := list(map(self._pose.keys.__getitem__, new.tolist())))
            self._on_new_keys(added)
        return cells

    def _load_pose(self) -> None:
        if self._pose:
            self._pose.buffer.load(self._pose.row, self._pose_mixer)

    def _invalidate(self) -> None:
        if self._pose:
            self._pose.buffer.reload(self._pose.row)
        self._cache = None
        self.players.serial += 1
        self.players.graph.request_solve()


def _can_batch(playback: Playback) -> bool:
    is_whole = playback.weight == 1.0 and playback._blended_in() == 1.0
    return is_whole and min(playback._clip.columns.values()) >= 0
