"""Writes keys to the data-blocks of a bake, a whole F-curve at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.parts import Part, part_of
from ...blend.versions import new_curves
from ...core.arrays import Bools, Floats
from ...core.kernels.curves import CONSTANT, LINEAR
from .timing import Keys, Timing, find_jumps
from .transform_keys import continuous

_NOISE = 1e-6  # Of numbers that were worked out from float32 matrices.

Columns = dict[Channel, Floats]  # A number for each tick; NaN where it is as authored.


class CurveWriter:
    """Writes F-curves. A value that never changes is just set, and gets none."""

    def __init__(self, own: Callable[[Any], Any], timing: Timing) -> None:
        self._own, self._timing = own, timing
        self._curves: dict[Any, Any] = {}

    def write(self, block: Any, path: str, index: int, keys: Keys) -> None:
        """Write one F-curve, without the keys in the middle of a constant stretch."""
        values = keys.values.astype(np.float32)
        changes = values[1:] != values[:-1]
        if not changes.any():
            return
        is_kept = np.append(changes, False) | np.append(False, changes)
        if keys.holds.all():
            is_kept = np.append(True, changes)
        if block not in self._curves:
            action = self._own(bpy.data.actions.new(f"{block.name} Action"))
            self._curves[block] = new_curves(block, action)
        curve = self._curves[block].new(path, index=max(0, index))
        points = np.column_stack((keys.frames[is_kept], values[is_kept])).astype(np.float32)
        curve.keyframe_points.add(len(points))
        curve.keyframe_points.foreach_set("co", points.ravel())
        kinds = np.where(keys.holds[is_kept], CONSTANT, LINEAR).astype(np.int32)
        curve.keyframe_points.foreach_set("interpolation", kinds)
        curve.update()

    def write_vector(self, holder: Any, name: str, keys: Keys) -> None:
        setattr(holder, name, keys.values[0].tolist())
        self.write_columns(holder.id_data, holder.path_from_id(name), keys)

    def write_columns(self, block: Any, path: str, keys: Keys) -> None:
        if len(keys.values) > 1:
            scale = min(1.0, np.abs(keys.values).max())
            for index in np.flatnonzero(np.ptp(keys.values, axis=0) > _NOISE * scale).tolist():
                self.write(block, path, index, keys._replace(values=keys.values[:, index]))

    def write_boolean(self, block: Any, name: str, states: Bools) -> None:
        """Key a boolean property, given its state for each frame."""
        if getattr(block, name) != states[0]:
            setattr(block, name, bool(states[0]))
        if states.any() and not states.all():
            keys = Keys(self._timing.frames, states.astype(np.float64), np.ones_like(states))
            self.write(block, name, 0, keys)

    def write_values(self, block: Any, first_tick: int, columns: Columns) -> None:
        """Key animated values, whose channels are parts of `block`."""
        found: dict[Channel, tuple[Any, Floats]] = {}
        for channel, numbers in columns.items():
            if (holder := _holder(block, channel)) is not None:
                authored = channel.number_of(channel.read(holder))
                found[channel] = holder, np.where(np.isfinite(numbers), numbers, authored)
        _unflip({channel: numbers for channel, (_, numbers) in found.items()})
        for channel, (holder, numbers) in found.items():
            keys = self._keys(channel, first_tick, numbers)
            if channel.read(holder) != (value := channel.value_of(float(keys.values[0]))):
                channel.write(holder, value)
            self.write(part_of(block, channel.part), _path(channel), channel.index, keys)

    def _keys(self, channel: Channel, first_tick: int, numbers: Floats) -> Keys:
        numbers = np.clip(numbers, *channel.limits)
        if channel.kind is float:
            jumps = find_jumps(np.abs(np.diff(numbers)))
            return self._timing.blend(first_tick, jumps).keys(numbers)
        numbers = as_booleans(channel, numbers) if channel.kind is bool else np.trunc(numbers)
        keys = self._timing.blend(first_tick, np.ones(len(numbers) - 1, bool)).keys(numbers)
        return keys._replace(holds=np.ones_like(keys.holds))


def as_booleans(channel: Channel, numbers: Floats) -> Floats:
    """The values of a boolean channel, as ones and zeros."""
    return np.asarray(channel.value_of(numbers), np.float64)  # type: ignore[arg-type]


def columns_under(columns: Columns, part: Part) -> Columns:
    """The columns of that part, as channels of the part itself."""
    return {
        replace(channel, part=channel.part[len(part) :]): numbers
        for channel, numbers in columns.items()
        if channel.part[: len(part)] == part
    }


def _holder(block: Any, channel: Channel) -> Any:
    """The struct that holds a channel, or None if the copy lacks it, as it does constraints."""
    try:
        holder = channel.holder(part_of(block, channel.part))
        channel.read(holder)
    except (AttributeError, LookupError, TypeError):
        return None
    return holder


def _path(channel: Channel) -> str:
    if channel.is_custom:
        return f'{channel.path}["{bpy.utils.escape_identifier(channel.key)}"]'
    return f"{channel.path}.{channel.key}" if channel.path else channel.key


def _unflip(columns: Columns) -> None:
    """Make bones' rotations continuous, in place: a script may flip a sign or add 360 degrees."""
    for channel, numbers in columns.items():
        if channel.is_custom or not channel.path.startswith("pose.bones"):
            continue
        if channel.key == "rotation_euler":
            steps = np.diff(numbers)
            wraps = np.round(steps / (2.0 * np.pi)) * find_jumps(np.abs(steps))
            numbers[1:] -= 2.0 * np.pi * np.cumsum(wraps)
        elif (channel.key, channel.index) == ("rotation_quaternion", 0):
            parts = [replace(channel, index=index) for index in range(4)]
            if all(each in columns for each in parts):
                whole = continuous(np.column_stack([columns[each] for each in parts]))
                for each, column in zip(parts, whole.T, strict=True):
                    columns[each][:] = column
