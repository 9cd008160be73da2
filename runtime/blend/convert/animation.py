"""Sorting animation into what our kernels evaluate and what is left to Blender."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...core.animation.curve_table import CurveTable
from ...core.errors import DestroyedError, InvalidValueError, LoadError
from ...core.maths.channels import CHANNELS
from ..versions import action_curves, slot_curves, slot_handle, stashed_curves
from .channel import Channel, keyed_channels
from .drivers import SkippedDrivers, is_python
from .keyframes import read_keyframes
from .parts import Part, animated, shaping_parts
from .temporary_ids import TemporaryIds, is_valid

Key = int | Channel  # An int is a column of the graph's channels.

COLUMNS = {
    (name, index): column
    for name, columns in CHANNELS.items()
    for index, column in enumerate(range(columns.start, columns.stop))
}
# Animating one of these changes how the transform is put together, which only Blender follows.
TRANSFORM_RULES = ("rotation_mode", "matrix_", "parent_", "track_axis", "up_axis", "use_parent_")


@dataclass
class Animation:
    """What animates an object. Each key is in one of `keyed`, `layered` and `driven`."""

    keyed: dict[Key, int] = field(default_factory=dict)  # To rows of the curve table.
    layered: list[Key] = field(default_factory=list)  # In NLA strips.
    driven: list[Key] = field(default_factory=list)
    changes_rules: bool = False
    name: str = ""  # Of its first action.
    frame_range: tuple[float, float] = (math.inf, -math.inf)
    markers: set[tuple[float, str]] = field(default_factory=set)  # Its actions' pose markers.

    # The same, split by where it goes; see `_finish`.
    columns: dict[int, int] = field(default_factory=dict)
    blender_columns: list[int] = field(default_factory=list)
    channels: list[Channel] = field(default_factory=list)  # The keyed ones first.
    undriven: list[Channel] = field(default_factory=list)  # The start of `channels`.

    def _finish(self) -> "Animation | None":
        left = (*self.layered, *self.driven)
        self.columns = {key: curve for key, curve in self.keyed.items() if isinstance(key, int)}
        self.blender_columns = [key for key in left if isinstance(key, int)]
        self.channels = [key for key in (*self.keyed, *left) if isinstance(key, Channel)]
        self.undriven = [key for key in (*self.keyed, *self.layered) if isinstance(key, Channel)]
        return self if self.keyed or left or self.changes_rules else None

    def _cover(self, low: float, high: float) -> None:
        self.frame_range = min(self.frame_range[0], low), max(self.frame_range[1], high)


class AnimationReader:
    """Reads actions, NLA strips and drivers, and adds each F-curve to the curve table once."""

    def __init__(self, curve_table: CurveTable, temp_ids: TemporaryIds) -> None:
        self._curve_table, self._temp_ids = curve_table, temp_ids
        self._curves: dict[Any, dict[tuple[int, bool], int]] = {}  # By action.
        self._copies: dict[Any, Any] = {}
        self.skips_python = SkippedDrivers.is_converting  # Then a Python driver counts as muted.

    def read(self, block: Any, parts: dict[Part, Any] | None = None) -> Animation | None:
        """The animation assigned to a data-block's parts, by default all but its materials."""
        parts = animated(shaping_parts(block) if parts is None else parts)
        if not parts:
            return None
        animation = Animation()
        for part_path, part in parts.items():
            data = part.animation_data
            keys = _KeyFinder(animation, part, part_path)
            driven = keys.of([curve for curve in data.drivers if self._drives(curve)])
            animation.driven += driven
            if _is_layered(data):
                layered = keys.of(list(_layered_curves(data, animation)))
                animation.layered += [key for key in layered if key not in driven]
            elif data.action:
                self._add(block, keys, data.action, slot_handle(data), driven)
        return animation._finish()

    def read_action(
        self, block: Any, action: Any, slots: list[tuple[Part, Any, int | None]]
    ) -> Animation | None:
        """An action as it would animate those parts of `block`, each by the slot of its handle."""
        animation = Animation()
        for part_path, part, handle in slots:
            self._add(block, _KeyFinder(animation, part, part_path), action, handle, None)
        return animation._finish()

    def forget(self, blocks: set[Any]) -> None:
        """Drop actions before they are removed, as other curves may then take their addresses."""
        for action in blocks.intersection(self._curves):
            del self._curves[action]
        self._temp_ids.remove(
            [self._copies.pop(each) for each in blocks.intersection(self._copies)]
        )

    def _drives(self, curve: Any) -> bool:
        return not (curve.mute or (self.skips_python and is_python(curve)))

    def _add(
        self, block: Any, keys: "_KeyFinder", action: Any, handle: int | None, driven: Any
    ) -> None:
        """Add an action's curves. `driven` has the driven keys; None if it is not assigned."""
        animation, is_assigned = keys.animation, driven is not None
        curves = slot_curves(action, handle)
        animation.markers.update((float(each.frame), each.name) for each in action.pose_markers)
        for key, place in keys.of(curves).items():
            curve = curves[place]
            if (is_assigned and key in driven) or curve.mute or curve.is_empty:
                continue
            if curve.group and curve.group.mute:
                # Whether muting a group silences its curves depends on Blender's version.
                animation.layered += [key] * is_assigned
                continue
            try:
                animation.keyed[key] = self._row_of(key, curve, action, handle, place)
            except InvalidValueError as error:
                raise InvalidValueError(f'"{block.name}" cannot be played: {error}') from None
            animation._cover(*(action.frame_range if action.use_frame_range else curve.range()))
            animation.name = animation.name or action.name

    def _row_of(self, key: Key, curve: Any, action: Any, handle: int | None, place: int) -> int:
        """A curve's row in the curve table, to which it is added if it is new."""
        known = self._curves.setdefault(action, {})
        # Whether a curve steps or rounds is a flag that Python cannot read.
        is_float = isinstance(key, int) or key.kind is float
        if (cached := (curve.as_pointer(), is_float)) not in known:
            keyframes = read_keyframes(curve) if is_float else None
            known[cached] = (
                self._curve_table.add_function(self._evaluator(action, handle, place))
                if keyframes is None
                else self._curve_table.add(keyframes)
            )
        return known[cached]

    def _evaluator(self, original: Any, handle: int | None, place: int) -> Callable[[float], float]:
        """A function that evaluates a copy of the curve: a removed one would be a wild pointer."""
        if original not in self._copies:
            self._copies[original] = self._temp_ids.copy(original)
        action, name = self._copies[original], original.name
        curve = slot_curves(action, handle)[place]

        def evaluate(frame: float) -> float:
            if not is_valid(action):
                raise DestroyedError(f'The game\'s copy of the action "{name}" was purged')
            return float(curve.evaluate(frame))

        return evaluate


class _KeyFinder:
    """Resolves the paths of F-curves to the keys of one part."""

    def __init__(self, animation: Animation, part: Any, part_path: Part) -> None:
        self.animation, self._part, self._part_path = animation, part, part_path
        self._has_transform = not part_path and isinstance(part, bpy.types.Object)
        self._channels: dict[str, list[Channel]] = {}

    def of(self, curves: list[Any]) -> dict[Key, int]:
        """What the curves animate, each with the place of its curve."""
        keys = (self._key(curve.data_path, curve.array_index) for curve in curves)
        try:
            return {key: place for place, key in enumerate(keys) if key is not None}
        except UnicodeDecodeError:
            holder = curves[0].id_data.name
            raise LoadError(f'"{holder}" is damaged: the path of an F-curve is not text') from None

    def _key(self, path: str, index: int) -> Key | None:
        if self._has_transform and path in CHANNELS:
            return COLUMNS.get((path, index))
        if self._has_transform and path.startswith(TRANSFORM_RULES):
            self.animation.changes_rules = True
            return None
        if path.startswith("playgraph."):  # A follower's response curve.
            return None
        if path not in self._channels:
            self._channels[path] = keyed_channels(self._part, self._part_path, path)
        return next((each for each in self._channels[path] if each.index in (-1, index)), None)


def _is_layered(data: Any) -> bool:
    """Whether Blender's result is anything but the active action as it stands."""
    plain = (1.0, "REPLACE", "HOLD")
    blending = (data.action_influence, data.action_blend_type, data.action_extrapolation)
    return bool(
        data.use_tweak_mode
        or blending != plain
        or any(track.is_solo or (track.strips and not track.mute) for track in data.nla_tracks)
    )


def _layered_curves(data: Any, animation: Animation) -> Iterator[Any]:
    """Every F-curve that the NLA might play. Their frame range is noted in `animation`."""
    if data.action:
        animation._cover(*data.action.frame_range)
        animation.name = animation.name or data.action.name
        yield from action_curves(data.action, data)
    for track in data.nla_tracks:
        strips = list(track.strips)
        for strip in strips if track.is_solo or not track.mute else ():
            animation._cover(strip.frame_start, strip.frame_end)
        while strips:
            strip = strips.pop()
            strips += strip.strips
            if strip.action:
                animation.name = animation.name or strip.action.name
                yield from action_curves(strip.action, strip)
    yield from stashed_curves(data)
