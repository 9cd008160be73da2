"""The pose buffer of one skeleton: a row for each character, computed when it is read."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, grouped, grown
from ..kernels import Kernels
from ..kernels.transforms import NONE
from ..pose.poser import Poser
from ..pose.radius import radius_terms
from ..pose.skeleton import Skeleton
from ..time.clock import Clock
from .layers import LAYER_WIDTH, apply_layer
from .mixer import Mixer
from .track import Track

_NEVER, _FOR_EVER = -1, np.iinfo(np.intp).max
# So many bones are posed at a time: their matrices, half a megabyte, stay in the L2 cache.
_BLOCK_BONES = 4096
_MOST_ROWS = 2**22  # More than a game has objects.
_BY_ROW = (
    "channels matrices versions _base _inputs _tracks _layers _valid_until _read_at _posed _terms"
)


class PoseBuffer:
    """A row holds a copy of its mixer's state, so that all rows are mixed and posed in batches."""

    def __init__(
        self, skeleton: Skeleton, kernels: Kernels, clock: Clock, serials: Iterator[int]
    ) -> None:
        """`serials` counts up, for all the buffers of a scene."""
        self.skeleton, self._kernels, self._clock, self._serials = skeleton, kernels, clock, serials
        self._poser = Poser(skeleton, kernels)
        self._free: list[int] = []
        self._mixers: dict[int, Mixer] = {}
        self._overridden: dict[int, Mixer] = {}
        self._track_numbers: dict[Track, int] = {}
        self._known_tracks: list[Track] = []
        # By row. Call `mix` or `pose` before reading these three.
        self.channels = np.empty((0, skeleton.width))
        self.matrices = np.empty((0, len(skeleton), 4, 4))
        self.versions: Ints = np.empty(0, np.int64)  # No two different poses have the same.
        self._base = self.channels.copy()
        self._inputs = np.empty((0, (1 + skeleton.target_count) * skeleton.reads_world, 4, 4))
        self._tracks: Ints = np.empty((0, 0), np.intp)  # By layer, the lowest first.
        self._layers = np.empty((0, 0, LAYER_WIDTH))
        self._valid_until: Ints = np.empty(0, np.intp)  # The last tick that `channels` is good for.
        self._read_at = self._valid_until
        self._posed = np.empty(0, bool)  # Whether `matrices` is of `channels` and `_inputs`.
        self._terms = np.empty((0, 2))  # NaN until it is asked for.

    def add(self) -> int:
        """A new row, for `load` or `store` to fill."""
        if not self._free:
            had = len(self.versions)
            for name in _BY_ROW.split():
                setattr(self, name, grown(getattr(self, name), 2 * had or 1))
            self._read_at[had:] = _NEVER - 1
            self._free = list(range(len(self.versions) - 1, had - 1, -1))
        row = self._free.pop()
        self.channels[row] = self.matrices[row] = np.nan
        return row

    def remove(self, row: int) -> None:
        self._mixers.pop(row, None)
        self._overridden.pop(row, None)
        self._read_at[row] = _NEVER - 1
        self._free.append(row)

    def load(self, row: int, mixer: Mixer) -> None:
        """Take over a mixer's state, after a change to which layers it has."""
        if (more := len(mixer.layers) - self._tracks.shape[1]) > 0:
            self._tracks = np.pad(self._tracks, ((0, 0), (0, more)), constant_values=NONE)
            self._layers = np.pad(self._layers, ((0, 0), (0, more), (0, 0)))
        self._mixers[row], self._base[row], self._tracks[row] = mixer, mixer.base(), NONE
        self._terms[row] = np.nan
        for depth, layer in enumerate(mixer.layers.values()):
            if layer.track not in self._track_numbers:
                self._track_numbers[layer.track] = len(self._known_tracks)
                self._known_tracks.append(layer.track)
            self._tracks[row, depth] = self._track_numbers[layer.track]
        self.reload(row)

    def forget_tracks(self) -> None:
        """Let go of the tracks that no row plays."""
        self._track_numbers, self._known_tracks = {}, []
        for row, mixer in self._mixers.items():
            self.load(row, mixer)

    def reload(self, row: int) -> None:
        """Take over a change to the numbers of the row's layers, or to its overrides."""
        mixer, self._valid_until[row] = self._mixers[row], _NEVER
        for depth, layer in enumerate(mixer.layers.values()):
            self._layers[row, depth] = layer.numbers
        if mixer.overrides:
            self._overridden[row] = mixer
        else:
            self._overridden.pop(row, None)

    def channels_of(self, row: int) -> Floats:
        """One row's channels. Those that were asked for in this way a tick ago are mixed too."""
        tick = self._clock.animated_tick
        if self._valid_until[row] < tick:
            self.mix(np.append(np.flatnonzero(self._read_at == tick - 1), row))
        self._read_at[row] = tick
        return np.asarray(self.channels[row])

    def mix(self, rows: Ints) -> None:
        """Bring the channels of those rows up to date."""
        tick = self._clock.animated_tick
        for block in self._blocks(rows[self._valid_until[rows] < tick]):
            values, tracks, places = self._base[block], self._tracks[block], np.arange(len(block))
            for depth, numbers in enumerate(tracks.T):
                for group in grouped(places, numbers):
                    if (number := numbers[group[0]]) != NONE:
                        self._apply(self._known_tracks[number], depth, values, group, block[group])
            for place, row in enumerate(block.tolist()) if self._overridden else ():
                if row in self._overridden:
                    self._overridden[row].overridden(values[place])
            self._outdate(block[(values != self.channels[block]).any(axis=1)])
            self.channels[block] = values
            self._valid_until[block] = np.where((tracks != NONE).any(axis=1), tick, _FOR_EVER)

    def radius_terms(self, rows: Ints) -> Floats:
        """Their `radius_terms`, which hold while they have these layers. It mixes nothing."""
        if len(new := np.unique(rows[np.isnan(self._terms[rows, 0])])):
            magnitudes = np.array([self._mixers[row].magnitudes() for row in new.tolist()])
            self._terms[new] = radius_terms(self.skeleton, magnitudes)
        return np.where(np.isin(rows, list(self._overridden))[:, None], np.inf, self._terms[rows])

    def set_inputs(self, rows: Ints, inputs: Floats) -> None:
        """Give rows the world matrices of their armature and then of its targets."""
        self._outdate(rows[(inputs != self._inputs[rows]).any(axis=(1, 2, 3))])
        self._inputs[rows] = inputs

    def pose(self, rows: Ints) -> None:
        """Bring the matrices of those rows up to date, once they are mixed."""
        for block in self._blocks(rows[~self._posed[rows]]):
            inputs = self._inputs[block]
            world = inputs[:, :1].reshape(-1, 4, 4)
            self.matrices[block] = self._poser.pose(self.channels[block], world, inputs[:, 1:])
            self._posed[block] = True

    def store(self, rows: Ints, matrices: Floats) -> None:
        """Give rows the matrices that something else has worked out."""
        self._outdate(rows[(matrices != self.matrices[rows]).any(axis=(1, 2, 3))])
        self.matrices[rows] = matrices

    def _outdate(self, rows: Ints) -> None:
        self.versions[rows] = next(self._serials) * _MOST_ROWS + rows
        self._posed[rows] = False

    def _blocks(self, rows: Ints) -> list[Ints]:
        if len(rows) > 1 and (rows[1:] <= rows[:-1]).any():
            rows = np.flatnonzero(np.bincount(rows))
        # Steps have a high cost for each call, which outweighs the cache.
        size = _MOST_ROWS if self.skeleton.steps else _BLOCK_BONES // (len(self.skeleton) + 1) + 1
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _apply(self, track: Track, depth: int, values: Floats, places: Ints, rows: Ints) -> None:
        def blend_from(fading: Ints) -> Floats:
            stacks = (list(self._mixers[row].layers.values()) for row in rows[fading].tolist())
            return np.array([stack[depth].blend_from for stack in stacks])

        layers, tick = self._layers[rows, depth], self._clock.animated_tick
        apply_layer(self._kernels, track, values, places, track.cells, layers, tick, blend_from)
