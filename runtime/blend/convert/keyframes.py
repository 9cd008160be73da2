"""An F-curve's keys, read into arrays."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...core.animation.curve_table import Cycles, Easings, Keyframes
from ...core.arrays import Floats32
from ...core.errors import InvalidValueError
from ...core.kernels.curves import BEZIER, MIRROR, NO_CYCLES, REPEAT, REPEAT_OFFSET, SNAP_DISTANCE

_CYCLE_MODES = {
    "NONE": NO_CYCLES,
    "REPEAT": REPEAT,
    "REPEAT_OFFSET": REPEAT_OFFSET,
    "MIRROR": MIRROR,
}
# A frame can snap to both of two keys this close, and the path of Blender's search then decides.
_CROWDED_GAP = 2 * float(SNAP_DISTANCE)


def read_keyframes(fcurve: bpy.types.FCurve) -> Keyframes | None:
    """The curve of a float property, or None if only Blender can evaluate it.

    That is a curve of samples or no keys, one with keys out of order or all but on one frame, and
    one with any active modifier other than a lone, plain Cycles.
    """
    keys: Any = fcurve.keyframe_points
    count = len(keys)
    if not count:
        return None
    coordinates = np.empty((3, count, 2), np.float32)
    flat = coordinates.reshape(3, -1)
    keys.foreach_get("co", flat[0])
    keys.foreach_get("handle_left", flat[1])
    keys.foreach_get("handle_right", flat[2])
    _require_finite(coordinates, "A key or handle", fcurve)

    gaps = flat[0, 2::2] - flat[0, :-2:2]
    if np.count_nonzero(gaps[gaps <= _CROWDED_GAP]):
        return None
    cycles = None
    modifiers: Any = fcurve.modifiers
    if len(modifiers) and (active := [each for each in modifiers if not _is_muted(each)]):
        # Blender disables a Cycles modifier that is not the first, even after muted ones.
        if active != [modifiers[0]] or not _is_plain_cycles(active[0]):
            return None
        cycles = _read_cycles(active[0])

    interpolation = np.empty(count, np.int32)
    keys.foreach_get("interpolation", interpolation)
    easings = _read_easings(fcurve) if max(interpolation.tolist()) > BEZIER else None
    extrapolates = fcurve.extrapolation == "LINEAR"
    return Keyframes(
        coordinates[0], coordinates[1], coordinates[2], interpolation, easings, extrapolates, cycles
    )


def _read_easings(fcurve: bpy.types.FCurve) -> Easings:
    keys: Any = fcurve.keyframe_points
    easing, settings = np.empty(len(keys), np.int32), np.empty((3, len(keys)), np.float32)
    keys.foreach_get("easing", easing)
    for name, row in zip(("back", "amplitude", "period"), settings, strict=True):
        keys.foreach_get(name, row)
    _require_finite(settings, "An easing setting", fcurve)
    return Easings(easing, *settings)


def _is_muted(modifier: bpy.types.FModifier) -> bool:
    return getattr(modifier, "mute", False)  # One of a type that Blender lacks has no properties.


def _is_plain_cycles(modifier: Any) -> bool:
    return (
        isinstance(modifier, bpy.types.FModifierCycles)
        and {modifier.mode_before, modifier.mode_after} <= _CYCLE_MODES.keys()
        and modifier.is_valid
        and not modifier.use_restricted_range
        and not modifier.use_influence
    )


def _read_cycles(modifier: bpy.types.FModifierCycles) -> Cycles:
    return Cycles(
        _CYCLE_MODES[modifier.mode_before],
        modifier.cycles_before,
        _CYCLE_MODES[modifier.mode_after],
        modifier.cycles_after,
    )


def _require_finite(numbers: Floats32, what: str, fcurve: bpy.types.FCurve) -> None:
    if np.count_nonzero(np.isfinite(numbers)) != numbers.size:
        raise InvalidValueError(
            f"{what} of the F-curve {fcurve.data_path}[{fcurve.array_index}] is not finite"
        )
