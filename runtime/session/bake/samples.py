"""The samples of a play. They hold none of Blender's data, and so outlast the game.

Ticks count from the start of the bake. Each list has an entry only for a tick with a change.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.report import Report
from ...core.arrays import Floats, Floats32, Ints
from ...core.time.clock import Clock
from ...scene.display.draw_settings import affects_drawing
from ...scene.entities.value_writer import Sample


class Ref(NamedTuple):
    """A reference to a data-block: the user's by `session_uid`, a loaded library's by its file."""

    kind: str  # A name in `bpy.data`.
    name: str
    uid: int
    library: str


class ValueTrack:
    """The animated values of one data-block and its parts."""

    def __init__(self) -> None:
        self._runs: list[tuple[list[Any], list[int], list[Floats]]] = []  # Keys, ticks and rows.
        self._lists: list[tuple[list[Any], int]] = []

    def add(self, tick: int, samples: Sequence[Sample]) -> None:
        lists = [(each.keys, len(each.keys)) for each in samples]
        if not self._runs or lists != self._lists:
            self._lists = lists
            self._runs.append(([key for each in samples for key in each.keys], [], []))
        _, ticks, rows = self._runs[-1]
        row = np.concatenate([np.empty(0), *(each.numbers for each in samples)])
        if not rows or (row != rows[-1]).any():
            ticks.append(tick)
            rows.append(row)

    def columns(self, first: int, last: int) -> dict[Channel, Floats]:
        """For each channel that affects drawing, a value per tick: NaN where not animated."""
        columns: dict[Channel, Floats] = {}
        ends = [ticks[0] for _, ticks, _ in self._runs[1:]] + [last + 1]
        for (keys, ticks, rows), end in zip(self._runs, ends, strict=False):
            span = np.arange(max(first, ticks[0]), min(last + 1, end))
            if not len(span):
                continue
            dense = np.array(rows)[np.searchsorted(ticks, span, "right") - 1]
            for key, numbers in zip(keys, dense.T, strict=True):
                if affects_drawing(key):
                    if key not in columns:
                        columns[key] = np.full(last + 1 - first, np.nan)
                    columns[key][span - first] = numbers
        return columns


@dataclass(eq=False)
class Segment:
    """A stretch of ticks during which one scene was the main one."""

    scene: Ref
    view_layer: str
    world: Ref | None
    first_tick: int
    group: TrackGroup = field(default_factory=dict)  # The scene's own objects.
    keeps_time: bool = True  # Whether the frame of the bake is the one that the game gave it.


@dataclass(eq=False, slots=True)
class Track:
    """The samples of one entity, from its start to its end."""

    original: Ref
    segment: Segment
    first_tick: int
    is_active: bool
    signs: tuple[float, ...]  # Of its scale, which a matrix does not tell.
    keeps_collection: bool
    group: TrackGroup = field(default_factory=dict)  # Resolves its pointers to other objects.
    instancer: Track | None = None  # The outermost.
    is_unrendered: bool = False  # Because of instancing.
    shape_source: Track | None = None
    end_tick: int | None = None  # The first tick without it.
    drawn: list[tuple[int, bool]] = field(default_factory=list)
    shapes: list[tuple[int, Ref | str | None]] = field(default_factory=list)
    values: ValueTrack = field(default_factory=ValueTrack)
    mesh_values: dict[Ref, ValueTrack] = field(default_factory=dict)  # Of swapped-in meshes.
    poses: list[tuple[int, Floats32]] = field(default_factory=list)  # If constraints shape them.
    # Only in a screenshot: what to copy in place of the original, and what to do to the copy.
    edited: Any = None
    dress: Callable[[Any], None] | None = None


TrackGroup = dict[Ref, Track]


class Samples:
    """All that a bake is built from."""

    def __init__(self, clock: Clock) -> None:
        self.ticks_per_frame = clock.rate / clock.fps
        # Near the game's own, since a Wave or an image sequence reads the frame without keys.
        self.first_frame = round(clock.frame())
        self.exact_frame = clock.frame() * clock.remap
        self.last_tick = 0
        self.segments: list[Segment] = []
        self.tracks: list[Track] = []
        self.moves: list[tuple[int, Ints, Floats32]] = []  # Indices into `tracks`, and (N, 3, 4).
        self.shared: dict[Ref, ValueTrack] = {}  # Materials and the like, on the game's own clock.
        self.cameras: list[tuple[int, Track]] = []
        self.add_particles: Callable[..., None] | None = None  # Only in a screenshot.
        self.refs: set[Ref] = set()
        self.report = Report()

    def span(self, track: Track) -> tuple[int, int]:
        """The first and the last tick of a track."""
        end = self.last_tick if track.end_tick is None else track.end_tick - 1
        return track.first_tick, max(track.first_tick, end)

    def moves_by_track(self) -> dict[Track, tuple[Ints, Floats32]]:
        """For each track, the ticks in which it moved and its matrices then."""
        indices = np.concatenate([each[1] for each in self.moves] or [np.empty(0, np.intp)])
        if not len(indices):
            return {}
        order = np.argsort(indices, kind="stable")
        cuts = np.searchsorted(indices[order], np.arange(1, len(self.tracks)))
        ticks = np.repeat([each[0] for each in self.moves], [len(each[1]) for each in self.moves])
        matrices = np.concatenate([each[2] for each in self.moves])[order]
        pairs = zip(np.split(ticks[order], cuts), np.split(matrices, cuts), strict=True)
        return dict(zip(self.tracks, pairs, strict=True))
