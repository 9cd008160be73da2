"""What makes a proxy depend on its scene's frame, and how a driver is freed from it."""

import re
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...blend.convert.dependencies import FOR_EVALUATION, Dependencies
from ...blend.convert.drivers import python_drivers
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import animated_parts
from ...blend.convert.references import Role
from ...blend.convert.temporary_ids import TemporaryIds
from ..copies.temporary_scenes import split_frame

_FRAME = re.compile(r"\bframe\b")


class DriverClock:
    """An empty whose X location drivers read as `frame`: a variable of that name hides Blender's.

    Only for simple expressions, since Python has other ways to the scene's frame.
    """

    def __init__(self, temp_ids: TemporaryIds, remap: float) -> None:
        self._temp_ids, self._remap = temp_ids, np.float32(remap)
        self._frame: float | None = None
        self.empty: Any = None  # Until a driver needs it.

    def connect(self, copy: Any) -> None:
        for part in animated_parts(copy).values():
            for driver in (curve.driver for curve in part.animation_data.drivers):
                is_simple = driver.type == "SCRIPTED" and driver.is_simple_expression
                if is_simple and _FRAME.search(driver.expression):
                    self._add_variable(driver)

    def set(self, frame: float) -> bool:
        """Returns whether that is a change."""
        if frame == self._frame:
            return False
        self._frame = frame
        # Rounded as a scene rounds it.
        self.empty.location.x = np.float32(sum(split_frame(frame))) * self._remap
        return True

    def _add_variable(self, driver: Any) -> None:
        if "frame" not in driver.variables:
            self.empty = self.empty or self._temp_ids.empty("Playgraph Clock")
            variable = driver.variables.new()
            variable.name = "frame"
            variable.targets[0].id, variable.targets[0].data_path = self.empty, "location[0]"


def has_plain_keys(definition: ObjectDef) -> bool:
    """Whether it is keyed, and writing the keyed values has just the effect of its actions."""
    animation = definition.animation
    if not (animation and animation.keyed) or animation.layered or animation.changes_rules:
        return False
    keyed = (each for each in animation.channels if each in animation.keyed)
    return all(each.kind is float or each.is_custom for each in keyed)


def plays_actions(block: Any) -> bool:
    return any(
        data.action
        or any(track.is_solo or (track.strips and not track.mute) for track in data.nla_tracks)
        for data in (part.animation_data for part in animated_parts(block).values())
    )


def blocks_read(dependencies: Dependencies, blocks: Iterable[Any]) -> list[Any]:
    """What evaluating those reads besides objects, and besides an object's own data as such."""
    starts = []
    for block in blocks:
        if isinstance(block, bpy.types.Object):
            starts += dependencies.targets(block, FOR_EVALUATION - {Role.DATA})
            starts += dependencies.targets(block.data, FOR_EVALUATION) if block.data else ()
        else:
            starts.append(block)
    reached = dependencies.reach(starts, FOR_EVALUATION)
    return [each for each in reached if not isinstance(each, bpy.types.Object)]


def always_reads_frame(dependencies: Dependencies, block: Any) -> bool:
    """Whether a data-block reads its scene's frame even with its actions stopped."""
    owned = filter(None, (block, getattr(block, "data", None)))
    has_python = any(any(python_drivers(each)) for each in owned)
    return has_python or dependencies.reads_frame_unanimated(block)


def can_be_lent(dependencies: Dependencies, obj: Any) -> bool:
    """Whether its proxy gives the same result at any frame, once its actions are stopped."""
    others = blocks_read(dependencies, [obj])
    is_alone = obj.data and dependencies.owner_of(obj.data)  # Then its data's actions stop too.
    return not (
        any(always_reads_frame(dependencies, each) for each in (obj, *others))
        or any(plays_actions(each) for each in others if not (is_alone and _is_data(each, obj)))
    )


def _is_data(block: Any, obj: Any) -> bool:
    return block in (obj.data, getattr(obj.data, "shape_keys", None))
