"""An entity's animatable values, each named by its path in bpy."""

from __future__ import annotations

import re
from typing import Any

from ...blend.convert.animation import TRANSFORM_RULES
from ...blend.convert.channel import Channel, channels_at, resolve
from ...blend.convert.parts import all_parts, owned_parts
from ...core.checks import checked_choice, checked_numbers
from ...core.errors import InvalidValueError, NotFoundError
from ...core.maths.channels import CHANNELS
from .handle import Handle

_MATERIAL_SLOT = re.compile(r"material_slots\[(\d+)\]")


def get_value(obj: Handle, path: str) -> Any:
    holder, channels, is_own = find_channels(obj, path)
    values, entity, block = obj._runtime.values, obj._entity, holder.id_data
    if is_own:
        found = [values.value(entity, each, each.read(holder)) for each in channels]
    else:  # A node group or a texture, which everything shares.
        animation = obj._runtime.converted.animations.read(block, owned_parts(block))
        found = [
            values.value_on_timeline(block, animation, obj._runtime.main, each, each.read(holder))
            for each in channels
        ]
    return found[0] if channels[0].index < 0 else tuple(found)


def set_value(obj: Handle, path: str, value: Any) -> None:
    channels = _settable(obj, path)
    if (items := channels[0].items) is not None:
        numbers = [channels[0].number_of(checked_choice(obj.name, path, value, items.values()))]
    else:
        shape = () if channels[0].index < 0 else (len(channels),)
        numbers = checked_numbers(obj.name, path, value, shape).ravel().tolist()
    obj._runtime.animator.player(obj._entity).override(dict(zip(channels, numbers, strict=True)))


def release(obj: Handle, path: str | None) -> None:
    obj._check()
    channels = None if path is None else find_channels(obj, path)[1]
    if player := obj._entity.player:
        player.release(channels or list(player.overrides))


def _settable(obj: Handle, path: str) -> list[Channel]:
    holder, channels, is_own = find_channels(obj, path)
    animation = obj._runtime.values.whole_animation(obj._entity.definition)
    if not is_own:
        cause = f'it belongs to "{holder.id_data.name}", which others share'
    elif animation and any(each in animation.driven for each in channels):
        cause = "it has a driver"
    else:
        return channels
    raise InvalidValueError(f'"{obj.name}": {path} cannot be set, because {cause}')


def find_channels(obj: Handle, path: str) -> tuple[Any, list[Channel], bool]:
    """The struct that holds the property, its channels, and whether they are this one's own."""
    obj._check()
    definition = obj._entity.definition
    if isinstance(path, str) and path in definition.paths:
        return definition.paths[path]
    if isinstance(path, str) and (path in CHANNELS or path.startswith(TRANSFORM_RULES)):
        raise InvalidValueError(f'"{obj.name}": {path} is part of its transform, not a value')
    # Merely resolving a path into our own settings would add them to the user's object.
    is_path = isinstance(path, str) and not path.startswith("playgraph")
    if is_path and (found := resolve(definition.object, path)):
        owner, slot = found[0].id_data, _MATERIAL_SLOT.match(path)
        ways = [way for way, part in all_parts(definition.object).items() if part == owner]
        wanted = int(slot[1]) if slot else getattr(definition.object, "active_material_index", 0)
        way = min(ways, key=lambda each: wanted not in each, default=())
        channels = channels_at(way, *found)
        if channels and channels[0].holder(owner) == found[0]:
            definition.paths[path] = found[0], channels, bool(ways)
            return definition.paths[path]
    raise NotFoundError(f'"{obj.name}" has no animatable value at {path!r}')
