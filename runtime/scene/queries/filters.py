"""From the `mask`, `prop` and `ignore` of a query to the filter that the BVH takes."""

from typing import Any

import bpy

from ...blend.settings import GROUP_COUNT
from ...core.checks import checked_bits
from ...core.errors import InvalidValueError
from ...core.spatial import EVERYTHING, QueryFilter
from ..objects import GameObject, find_entity
from ..runtime_scene import RuntimeScene


def filter_for(runtime: RuntimeScene, mask: Any, prop: Any, ignore: Any) -> QueryFilter:
    runtime.check_open()
    if mask is None and prop is None and ignore is None:
        return EVERYTHING
    if not isinstance(prop, str | None):
        raise InvalidValueError(f"prop must be the name of a custom property, not {prop!r}")
    if mask is not None:
        mask = checked_bits(runtime.converted.name, "mask", mask, GROUP_COUNT)
    is_many = hasattr(ignore, "__iter__") and not isinstance(ignore, str | bpy.types.Object)
    given = ignore if is_many else [] if ignore is None else [ignore]
    # A bullet may well outlive the gun that it is to ignore.
    living = (each for each in given if not isinstance(each, GameObject) or each.alive)
    slots = tuple(find_entity(runtime, each).slot for each in living)
    return runtime.masks.query_filter(mask, prop, slots)
