"""Writing animated values to a temporary copy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.animation import Key
from ...blend.convert.channel import Channel
from ...blend.convert.object_def import HIDE
from ...blend.convert.parts import Part
from ...blend.convert.rigs import BONE_CHANNELS, bone_path
from ...core.arrays import Bools, Floats, Floats32, Ints

_WIDTHS = {name: columns.stop - columns.start for name, columns in BONE_CHANNELS.items()}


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
        self._is_single = np.empty(0, bool)  # The others are written in bulk, as a pose.
        self._pose: _PoseWriter | None = None
        self._modes: list[int] = []  # The indices of bones' rotation modes.
        self._originals: dict[Channel, tuple[Any, Any]] = {}  # Each one's holder and first value.

    def write(self, sample: Sample) -> bool:
        if sample.keys is not self._keys or len(sample.keys) != len(self._holders):
            self._bind(sample.keys)
        if sample.numbers is self._written:
            return False
        if self._modes and (sample.numbers[self._modes] != self._written[self._modes]).any():
            # A new mode converts the rotation, which must not depend on what was written before.
            self.restore()
            self._bind(sample.keys)
        differs, self._written, wrote = sample.numbers != self._written, sample.numbers, False
        (changed,) = np.nonzero(differs & self._is_single)
        for index, number in zip(changed.tolist(), sample.numbers[changed].tolist(), strict=True):
            if (holder := self._holders[index]) is not None and (channel := self._channels[index]):
                channel.write(holder, channel.value_of(number))
                wrote = True
        # Last, since setting a bone's rotation mode converts its rotation.
        return bool(self._pose and self._pose.write(sample.numbers, differs)) or wrote

    def restore(self) -> None:
        """Put back the original values, so that the copy can serve another entity."""
        for channel, (holder, value) in self._originals.items():
            if channel.read(holder) != value:
                channel.write(holder, value)
        if self._pose:
            self._pose.restore()
        self._keys, self._holders = [], []

    def _bind(self, keys: list[Key] | list[Channel]) -> None:
        channels = [key if isinstance(key, Channel) and key != HIDE else None for key in keys]
        parts = {key: self._own_part(key) for key in dict.fromkeys(c.part for c in channels if c)}
        self._is_single = np.ones(len(keys), bool)
        if self._pose is None and getattr(parts.get(()), "pose", None):
            self._pose = _PoseWriter(parts[()])
        for index in self._pose.bind(channels) if self._pose else ():
            channels[index], self._is_single[index] = None, False
        self._modes = [at for at, each in enumerate(channels) if each and _is_bone_mode(each)]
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


class _PoseWriter:
    """Writes the locations, rotations and scales of an armature's bones, all bones at a time."""

    def __init__(self, armature: Any) -> None:
        self._armature = armature
        self._bones = {bone_path(name): at for at, name in enumerate(armature.pose.bones.keys())}
        self._places: dict[
            str, Ints
        ] = {}  # By property: indices into the keys, and into its array.
        self._originals: dict[str, Floats32] = {}

    def bind(self, channels: list[Channel | None]) -> list[int]:
        """Take over those of the channels that it can write, and return their indices."""
        pairs: dict[str, list[tuple[int, int]]] = {}
        for index, each in enumerate(channels):
            if each and each.path in self._bones and each.key in _WIDTHS and not each.is_custom:
                place = self._bones[each.path] * _WIDTHS[each.key] + each.index
                pairs.setdefault(each.key, []).append((index, place))
        self._places = {name: np.array(each).T for name, each in pairs.items()}
        names = _WIDTHS if any(map(_is_bone_mode, filter(None, channels))) else pairs
        self._originals |= {name: self._read(name) for name in names.keys() - self._originals}
        return [index for each in pairs.values() for index, _ in each]

    def write(self, numbers: Floats, differs: Bools) -> bool:
        names = [name for name, (indices, _) in self._places.items() if differs[indices].any()]
        for name in names:
            indices, places = self._places[name]
            is_whole = len(places) == len(self._originals[name])
            values = np.empty(len(places), np.float32) if is_whole else self._read(name)
            values[places] = numbers[indices]
            self._armature.pose.bones.foreach_set(name, values)
        return self._tag(bool(names))

    def restore(self) -> None:
        for name, values in self._originals.items():
            self._armature.pose.bones.foreach_set(name, values)
        self._tag(bool(self._originals))

    def _read(self, name: str) -> Floats32:
        values = np.empty(len(self._bones) * _WIDTHS[name], np.float32)
        self._armature.pose.bones.foreach_get(name, values)
        return values

    def _tag(self, has_changed: bool) -> bool:
        """Tell the depsgraph, which `foreach_set` does not."""
        if has_changed:
            # Setting a bone's value would tag the armature's data too, and so all that share it.
            self._armature.update_tag(refresh={"OBJECT"})
        return has_changed


def _is_bone_mode(channel: Channel) -> bool:
    return channel.key == "rotation_mode" and channel.path.startswith("pose.bones")
