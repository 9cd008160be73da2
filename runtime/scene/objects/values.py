"""An entity's animatable values, each named by its path in bpy."""

import re
from functools import partial
from typing import Any

from ...blend.convert.animation import TRANSFORM_RULES
from ...blend.convert.channel import Channel, channels_at, resolve
from ...blend.convert.parts import all_parts, owned_parts
from ...core.checks import checked_choice, checked_numbers
from ...core.errors import InvalidValueError, NotFoundError
from ...core.maths.channels import CHANNELS
from .handle import Handle

_MATERIAL_SLOT = re.compile(r"material_slots\[(\d+)\]")


class Values(Handle):
    """The part of a handle that reads and sets animatable values."""

    __slots__ = ()

    def value(self, path: str) -> Any:
        """The current value of a property, by its path in bpy, such as "data.energy"."""
        holder, channels, is_own = find_channels(self, path)
        runtime, block = self._runtime, holder.id_data
        if is_own:
            read = partial(runtime.values.value, self._entity)
        else:  # A node group or a texture, which everything shares.
            animation = runtime.converted.animations.read(block, owned_parts(block))
            read = partial(runtime.values.value_on_timeline, block, animation, runtime.main)
        found = [read(each, each.read(holder)) for each in channels]
        return found[0] if channels[0].index < 0 else tuple(found)

    def set_value(self, path: str, value: Any) -> None:
        """Give a property that value, on this one alone and over any action, until `release`."""
        channels, name = self._settable(path), self.name
        if (items := channels[0].items) is not None:
            numbers = [channels[0].number_of(checked_choice(name, path, value, items.values()))]
        else:
            shape = () if channels[0].index < 0 else (len(channels),)
            numbers = checked_numbers(name, path, value, shape).ravel().tolist()
        player = self._runtime.animator.player(self._entity)
        player.override(dict(zip(channels, numbers, strict=True)))

    def release(self, path: str | None = None) -> None:
        """Give a value that was set, by default every one, back to animation."""
        self._check()
        channels = None if path is None else find_channels(self, path)[1]
        if player := self._entity.player:
            player.release(channels or list(player.overrides))

    def _settable(self, path: str) -> list[Channel]:
        holder, channels, is_own = find_channels(self, path)
        animation = self._runtime.values.whole_animation(self._entity.definition)
        if not is_own:
            cause = f'it belongs to "{holder.id_data.name}", which others share'
        elif animation and any(each in animation.driven for each in channels):
            cause = "it has a driver"
        else:
            return channels
        raise InvalidValueError(f'"{self.name}": {path} cannot be set, because {cause}')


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
        routes = [route for route, part in all_parts(definition.object).items() if part == owner]
        wanted = int(slot[1]) if slot else getattr(definition.object, "active_material_index", 0)
        route = min(routes, key=lambda each: wanted not in each, default=())
        channels = channels_at(route, *found)
        if channels and channels[0].holder(owner) == found[0]:
            definition.paths[path] = found[0], channels, bool(routes)
            return definition.paths[path]
    raise NotFoundError(f'"{obj.name}" has no animatable value at {path!r}')
