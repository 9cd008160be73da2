"""Sorting a data-block's animation into what our kernels evaluate and what is left to Blender."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..controllers.curve_bank import CurveBank
from ..errors import DestroyedError, InvalidValueError
from ..kernels.transforms import CHANNELS
from .channel import Channel, find_channel
from .keyframes import read_keyframes
from .references import animated_parts
from .scratch import Scratch, is_valid
from .versions import action_curves, slot_curves

_COLUMNS = {
    (name, index): column
    for name, columns in CHANNELS.items()
    for index, column in enumerate(range(columns.start, columns.stop))
}
# Animating one of these changes how the transform is put together, which only Blender follows.
_TRANSFORM_RULES = ("rotation_mode", "matrix_", "parent_", "track_axis", "up_axis", "use_parent_")


@dataclass
class Animation:
    """Columns are those of the graph's channels, and the numbers are curves in the bank."""

    columns: dict[int, int] = field(default_factory=dict)
    channels: dict[Channel, int] = field(default_factory=dict)
    blender_columns: list[int] = field(default_factory=list)
    blender_channels: list[Channel] = field(default_factory=list)
    changes_rules: bool = False

    def all_channels(self) -> list[Channel]:
        return [*self.channels, *self.blender_channels]


class AnimationReader:
    def __init__(self, bank: CurveBank, scratch: Scratch) -> None:
        self._bank, self._scratch = bank, scratch
        self._curves: dict[tuple[int, bool], int] = {}
        self._copies: dict[Any, Any] = {}

    def read(self, block: Any) -> Animation | None:
        """Of a data-block and its parts; of an object, its data's too. None if there is none."""
        parts = animated_parts(block)
        is_object = isinstance(block, bpy.types.Object)
        if is_object and block.data:
            parts |= {("data", *path): part for path, part in animated_parts(block.data).items()}
        if not parts:
            return None
        animation = Animation()
        for path, part in parts.items():
            try:
                self._read_part(animation, part, path, has_transform=is_object and not path)
            except InvalidValueError as error:
                raise InvalidValueError(f'"{block.name}" cannot be played: {error}') from None
        return animation if animation != Animation() else None

    def _read_part(
        self, animation: Animation, part: Any, part_path: tuple[str, ...], has_transform: bool
    ) -> None:
        data = part.animation_data
        keyed = action_curves(data.action, data) if data.action else []
        left = [curve for curve in data.drivers if not curve.mute]
        if _is_layered(data):
            left += [*keyed, *_strip_curves(data)]
            keyed = []
        # Whether muting a group silences its curves depends on Blender's version.
        left += [curve for curve in keyed if curve.group and curve.group.mute]
        # By property: the F-curve's place in the action, or None if Blender must supply the value.
        places: dict[tuple[str, int], int | None] = {
            (curve.data_path, curve.array_index): place
            for place, curve in enumerate(keyed)
            if not curve.mute and not curve.is_empty
        }
        places |= {(curve.data_path, curve.array_index): None for curve in left}

        for (path, index), place in places.items():
            if has_transform and (column := _COLUMNS.get((path, index))) is not None:
                if place is None:
                    animation.blender_columns.append(column)
                else:
                    animation.columns[column] = self._curve(data, keyed, place, True)
            elif has_transform and path.startswith(_TRANSFORM_RULES):
                animation.changes_rules = True
            elif channel := find_channel(part, part_path, path, index):
                if place is None:
                    animation.blender_channels.append(channel)
                else:
                    is_float = channel.kind is float
                    animation.channels[channel] = self._curve(data, keyed, place, is_float)

    def _curve(self, data: Any, curves: list[Any], place: int, is_float: bool) -> int:
        key = curves[place].as_pointer(), is_float
        if key not in self._curves:
            # Whether a curve steps or rounds is a flag that Python cannot read.
            keyframes = read_keyframes(curves[place]) if is_float else None
            self._curves[key] = (
                self._bank.add_function(self._evaluator(data, place))
                if keyframes is None
                else self._bank.add(keyframes)
            )
        return self._curves[key]

    def _evaluator(self, data: Any, place: int) -> Callable[[float], float]:
        """From a copy of the action: an F-curve that the user removed would be a wild pointer."""
        if data.action not in self._copies:
            self._copies[data.action] = self._scratch.copy(data.action)
        action, name = self._copies[data.action], data.action.name
        curve = action_curves(action, data)[place]

        def evaluate(frame: float) -> float:
            if not is_valid(action):
                raise DestroyedError(f'The game\'s copy of the action "{name}" was purged')
            return float(curve.evaluate(frame))

        return evaluate


def _is_layered(data: Any) -> bool:
    """Whether Blender's result is anything but the active action as it stands."""
    plain = (1.0, "REPLACE", "HOLD")
    blending = (data.action_influence, data.action_blend_type, data.action_extrapolation)
    return bool(
        data.use_tweak_mode
        or blending != plain
        or any(track.is_solo or (track.strips and not track.mute) for track in data.nla_tracks)
    )


def _strip_curves(data: Any) -> Iterator[Any]:
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    while strips:
        strip = strips.pop()
        strips += strip.strips
        if strip.action:
            yield from action_curves(strip.action, strip)
    stashed = getattr(data, "action_tweak_storage", None)
    if stashed and hasattr(data, "action_slot_handle_tweak_storage"):
        yield from slot_curves(stashed, data.action_slot_handle_tweak_storage)
    elif stashed:
        yield from stashed.fcurves
