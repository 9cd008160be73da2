"""The state of every evaluator's proxies in arrays, so that all are compared in one go."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...blend.convert.animation import Animation
from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Bools, Floats, Ints, grown
from ...core.kernels.transforms import NONE
from ...core.maths.channels import CHANNEL_COUNT, CHANNELS
from ..entities.context import Context
from ..entities.table import Entity
from ..entities.value_writer import ValueWriter
from .evaluator import Evaluator

# A proxy's wiring: the changes to it in play that alter the depsgraph's relations.
ACTIONS_STOPPED, REPARENTED, UNLINKED = 1, 2, 4


@dataclass(eq=False, slots=True)
class Proxy:
    """One row's copy of an object, and the entity that it now stands for."""

    definition: ObjectDef
    evaluator: Evaluator
    copy: Any
    entity: Entity | None = None
    writer: ValueWriter | None = None

    def new_writer(self) -> ValueWriter:
        return ValueWriter(lambda part: self.evaluator.own_part(self.definition.object, part))


class ProxyTable:
    """A row for each proxy of an object that has a definition."""

    def __init__(self, context: Context) -> None:
        self._converted = context.converted
        self.proxies: list[Proxy] = []
        self._free: list[int] = []
        self.layout = 0  # Increment this when a set's rows, groups or scenes may have changed.
        # Of its entity. The slot is NONE if there is none, or if several groups share the proxy.
        self.slot: Ints = np.empty(0, np.intp)
        self.generation: Ints = np.empty(0, np.intp)
        self.is_borrowed: Bools = np.empty(0, bool)  # Animated on another group's clock.
        self.start_tick: Ints = np.empty(0, np.intp)
        self.is_inside: Bools = np.empty(0, bool)  # Its collection instance, when last seen.
        # Its group's, or NaN if the proxy is in the world's space rather than the collection's.
        self.offset: Floats = np.empty((0, 4, 4))
        # What has been written to it.
        self.channels: Floats = np.empty((0, CHANNEL_COUNT))
        self.mode: Ints = np.empty(0, np.intp)
        self.frame: Floats = np.empty((0, 4, 4))
        self.is_swapped: Bools = np.empty(0, bool)
        self.is_frozen: Bools = np.empty(0, bool)
        self.writes: Ints = np.empty(0, np.intp)  # How often, for any cause but the timeline.
        self.sampled_at: Ints = np.empty(0, np.intp)
        self.wiring: Ints = np.empty(0, np.intp)
        self.is_settled: Bools = np.empty(0, bool)  # Until then it can be wired in any way.
        # How it is animated.
        self.compared: Bools = np.empty((0, CHANNEL_COUNT), bool)  # The rest Blender animates.
        self.is_played: Bools = np.empty(0, bool)  # The game plays its timeline, not Blender.
        self.has_keyed_values: Bools = np.empty(0, bool)
        self.curves: Ints = np.empty((0, CHANNEL_COUNT), np.intp)  # Of played columns, or NONE.
        self.played: Floats = np.empty((0, CHANNEL_COUNT))  # Their values when last sampled.

    def add(self, definition: ObjectDef, evaluator: Evaluator, is_played: bool) -> int:
        proxy = Proxy(definition, evaluator, evaluator.proxies[definition.object])
        row, authored = self._new_row(proxy), self._converted.transforms
        self.channels[row] = authored.channels[definition.row]
        self.mode[row] = authored.rotation_modes[definition.row]
        self.compared[row], self.curves[row], self.is_played[row] = True, NONE, is_played
        self.wiring[row] = self.is_settled[row] = self.is_swapped[row] = self.is_frozen[row] = 0
        self.has_keyed_values[row] = False
        self.clear_writes(np.array([row]))
        if animation := definition.animation:
            self.compared[row, [*animation.columns, *animation.blender_columns]] = False
            # The user's object may have been edited since it was converted.
            self.write_channels(np.array([row]), self.compared[row, None])
            if is_played:
                self.curves[row, list(animation.columns)] = list(animation.columns.values())
                self.has_keyed_values[row] = len(animation.keyed) > len(animation.columns)
                self.stop_actions(row)
                self.channels[row] = authored.channels[definition.row]
                self.channels[row, list(animation.columns)] = np.nan
        return row

    def remove(self, rows: Ints) -> None:
        self._free += rows.tolist()

    def is_in_world(self, rows: Ints | int) -> Bools:
        """Whether each proxy is in the world's space, rather than its collection's."""
        return np.asarray(np.isnan(self.offset[rows, 0, 0]))

    def clear_writes(self, rows: Ints) -> None:
        self.frame[rows], self.writes[rows], self.sampled_at[rows] = np.nan, 0, NONE

    def stop_actions(self, row: int) -> None:
        proxy = self.proxies[row]
        proxy.evaluator.stop_actions(proxy.definition.object)
        self.layout += 1
        self.compared[row], self.channels[row] = True, np.nan
        self.compared[row, driven_columns(proxy.definition.animation)] = False

    def write_channels(self, rows: Ints, changed: Bools) -> None:
        """Give proxies their `channels`: each property that has a changed column."""
        touched = np.asarray(changed.any(axis=0)).tolist()
        for name, columns in CHANNELS.items():
            if any(touched[columns]):
                which = rows[changed[:, columns].any(axis=1)]
                values = self.channels[which, columns].tolist()
                for row, value in zip(which.tolist(), values, strict=True):
                    setattr(self.proxies[row].copy, name, value)

    def _new_row(self, proxy: Proxy) -> int:
        if self._free:
            self.proxies[row := self._free.pop()] = proxy
            return row
        self.proxies.append(proxy)
        if len(self.proxies) > len(self.slot):
            for name, array in list(vars(self).items()):
                if isinstance(array, np.ndarray):
                    setattr(self, name, grown(array, 2 * len(self.proxies)))
        return len(self.proxies) - 1


def driven_columns(animation: Animation | None) -> list[int]:
    return [key for key in animation.driven if isinstance(key, int)] if animation else []
