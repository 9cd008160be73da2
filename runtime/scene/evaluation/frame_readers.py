"""What makes a proxy depend on its scene's frame."""

from collections.abc import Iterable
from typing import Any

import bpy

from ...blend.convert.dependencies import FOR_EVALUATION, Dependencies
from ...blend.convert.drivers import python_drivers
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import animated_parts
from ...blend.convert.references import Role, driver_targets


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
    variables = (each for block in (obj, obj.data, *others) for each, _ in driver_targets(block))
    return not (
        any(each.type == "CONTEXT_PROP" for each in variables)  # It may be the scene's frame.
        or any(always_reads_frame(dependencies, each) for each in (obj, *others))
        or any(plays_actions(each) for each in others if not (is_alone and _is_data(each, obj)))
    )


def _is_data(block: Any, obj: Any) -> bool:
    return block in (obj.data, getattr(obj.data, "shape_keys", None))
