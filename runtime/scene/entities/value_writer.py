"""Writing animated values to a temporary copy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.animation import Key
from ...blend.convert.channel import Channel
from ...blend.convert.object_def import HIDE
from ...blend.convert.parts import Part
from ...core.arrays import Floats


class Sample(NamedTuple):
    """Animated values at one moment. `keys` is the same list in every tick, though it may grow."""

    keys: list[Key] | list[Channel]
    numbers: Floats


class ValueWriter:
    """Writes the values that changed. `own_part` gives a part that is ours to write to, or None."""

    def __init__(self, own_part: Callable[[Part], Any]) -> None:
        self._own_part = own_part
        self._keys: list[Key] | list[Channel] = []
        self._channels: list[Channel | None] = []
        self._holders: list[Any] = []
        self._written = np.empty(0)
        self._originals: dict[Channel, tuple[Any, Any]] = {}  # Each one's holder and first value.

    def write(self, sample: Sample) -> bool:
        if sample.keys is not self._keys or len(sample.keys) != len(self._holders):
            self._bind(sample.keys)
        (changed,) = np.nonzero(sample.numbers != self._written)
        self._written, wrote = sample.numbers, False
        for index, number in zip(changed.tolist(), sample.numbers[changed].tolist(), strict=True):
            if (holder := self._holders[index]) is not None and (channel := self._channels[index]):
                channel.write(holder, channel.value_of(number))
                wrote = True
        return wrote

    def restore(self) -> None:
        """Put back the original values, so that the copy can serve another entity."""
        for channel, (holder, value) in self._originals.items():
            if channel.read(holder) != value:
                channel.write(holder, value)
        self._keys, self._holders = [], []

    def _bind(self, keys: list[Key] | list[Channel]) -> None:
        channels = [key if isinstance(key, Channel) and key != HIDE else None for key in keys]
        parts = {key: self._own_part(key) for key in dict.fromkeys(c.part for c in channels if c)}
        self._holders = [
            each.holder(parts[each.part]) if each and parts[each.part] is not None else None
            for each in channels
        ]
        self._keys, self._channels, self._written = keys, channels, np.full(len(keys), np.nan)
        for index, (channel, holder) in enumerate(zip(channels, self._holders, strict=True)):
            if channel and holder is not None:
                value = channel.read(holder)
                self._originals.setdefault(channel, (holder, value))
                if channel.kind is bool:  # Writing some has Blender rebuild its relations.
                    self._written[index] = value
