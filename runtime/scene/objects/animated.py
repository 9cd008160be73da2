"""Playing actions on something, and reading and setting its animatable values."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ...blend.convert.actions import find_action
from ...blend.convert.animation import TRANSFORM_RULES
from ...blend.convert.channel import Channel, channels_at, resolve
from ...blend.convert.parts import all_parts, owned_parts
from ...core.animation.playback import Playback
from ...core.animation.playhead import MODES, Playhead
from ...core.checks import checked_choice, checked_number, checked_numbers
from ...core.errors import InvalidValueError, NotFoundError
from ...core.maths.channels import CHANNELS
from ..entities.table import Entity
from ..runtime_scene import RuntimeScene

_MATERIAL_SLOT = re.compile(r"material_slots\[(\d+)\]")


class Animated:
    __slots__ = ("_entity", "_runtime")

    def __init__(self, runtime: RuntimeScene, entity: Entity) -> None:
        self._runtime, self._entity = runtime, entity

    @property
    def name(self) -> str:
        """The name in Blender, which an object's instances and spawned copies share."""
        return self._entity.definition.name

    def play(
        self,
        action: Any = None,
        *,
        mode: str = "once",
        start: float | None = None,
        end: float | None = None,
        speed: float = 1.0,
        layer: int = 0,
        weight: float = 1.0,
        blend_in: float = 0.0,
        on_end: Callable[[Playback], Any] | None = None,
        slot: str | None = None,
    ) -> Playback:
        """Play an action, or with None its own animation, in place of what that layer plays.

        `start` and `end` are frames, `blend_in` is in seconds. The first frame shows at once.
        """
        self._check()
        name, animator, clock = self.name, self._runtime.animator, self._runtime.clock
        if action is not None:
            found = find_action(self._entity.definition, action, self._runtime.libraries)
            clip = animator.action_clip(self._entity.definition, found, slot)
        elif (own := animator.own_clip(self._entity.definition)) is None:
            raise NotFoundError(f'"{name}" has no animation of its own: name an action to play')
        else:
            clip = own
        checked_choice(name, "mode", mode, MODES)
        first = clip.frame_range[0] if start is None else checked_number(name, "start", start)
        last = clip.frame_range[1] if end is None else checked_number(name, "end", end)
        speed = checked_number(name, "speed", speed)
        weight = checked_number(name, "weight", weight, 0.0, 1.0)
        blend_ticks = checked_number(name, "blend_in", blend_in, 0.0) * clock.rate
        if not isinstance(layer, int):
            raise InvalidValueError(f'"{name}": layer must be a whole number, not {layer!r}')
        if on_end is not None and not callable(on_end):
            raise InvalidValueError(f'"{name}": on_end must be a function, not {on_end!r}')

        step = Playhead.on_timeline(clock, 0).step * (1 if first <= last else -1)
        origin, (low, high) = first if speed >= 0 else last, sorted((first, last))
        playhead = Playhead(origin, clock.tick, step, low, high, MODES[mode])
        player = animator.player(self._entity)
        playback = Playback(player, clip, playhead, layer, speed, weight, blend_ticks, on_end)
        player.play(playback)
        return playback

    def playback(self, layer: int = 0) -> Playback | None:
        """What that layer plays. Layer 0 starts with its own animation."""
        self._check()
        animator = self._runtime.animator
        if self._entity.player or animator.own_clip(self._entity.definition):
            return animator.player(self._entity).layers.get(layer)
        return None

    def stop(self) -> None:
        """Stop every layer."""
        self.playback()  # Takes its own animation off the timeline, so that it stops too.
        self._runtime.animator.stop(self._entity)

    def value(self, path: str) -> Any:
        """The present value of a property, by its path in bpy, such as "data.energy"."""
        holder, channels, is_own = self._find(path)
        values, entity, block = self._runtime.values, self._entity, holder.id_data
        if is_own:
            found = [values.value(entity, each, each.read(holder)) for each in channels]
        else:  # A node group or a texture, which everything shares.
            animation = self._runtime.converted.animations.read(block, owned_parts(block))
            found = [
                values.value_on_timeline(
                    block, animation, self._runtime.main, each, each.read(holder)
                )
                for each in channels
            ]
        return found[0] if channels[0].index < 0 else tuple(found)

    def set_value(self, path: str, value: Any) -> None:
        """Give a property that value, on this one alone and over any action, until `release`."""
        channels = self._settable(path)
        if (items := channels[0].items) is not None:
            numbers = [
                channels[0].number_of(checked_choice(self.name, path, value, items.values()))
            ]
        else:
            shape = () if channels[0].index < 0 else (len(channels),)
            numbers = checked_numbers(self.name, path, value, shape).ravel().tolist()
        self._runtime.animator.player(self._entity).override(
            dict(zip(channels, numbers, strict=True))
        )

    def release(self, path: str | None = None) -> None:
        """Give a value that was set, by default every one, back to animation."""
        self._check()
        channels = None if path is None else self._find(path)[1]
        if player := self._entity.player:
            player.release(channels or list(player.overrides))

    def _settable(self, path: str) -> list[Channel]:
        holder, channels, is_own = self._find(path)
        animation = self._runtime.values.whole_animation(self._entity.definition)
        if not is_own:
            cause = f'it belongs to "{holder.id_data.name}", which others share'
        elif animation and any(each in animation.driven for each in channels):
            cause = "it has a driver"
        else:
            return channels
        raise InvalidValueError(f'"{self.name}": {path} cannot be set, because {cause}')

    def _find(self, path: str) -> tuple[Any, list[Channel], bool]:
        """The struct that holds the property, its channels, and whether they are this one's own."""
        self._check()
        definition = self._entity.definition
        if isinstance(path, str) and path in definition.paths:
            return definition.paths[path]
        if isinstance(path, str) and (path in CHANNELS or path.startswith(TRANSFORM_RULES)):
            raise InvalidValueError(f'"{self.name}": {path} is part of its transform, not a value')
        # Merely resolving a path into our own settings would add them to the user's object.
        is_path = isinstance(path, str) and not path.startswith("playgraph")
        if is_path and (found := resolve(definition.object, path)):
            owner, slot = found[0].id_data, _MATERIAL_SLOT.match(path)
            ways = [way for way, part in all_parts(definition.object).items() if part == owner]
            wanted = (
                int(slot[1]) if slot else getattr(definition.object, "active_material_index", 0)
            )
            way = min(ways, key=lambda each: wanted not in each, default=())
            channels = channels_at(way, *found)
            if channels and channels[0].holder(owner) == found[0]:
                definition.paths[path] = found[0], channels, bool(ways)
                return definition.paths[path]
        raise NotFoundError(f'"{self.name}" has no animatable value at {path!r}')

    def _check(self) -> None:
        self._runtime.check_open()


class World(Animated):
    """The scene's world: its colour and its nodes."""

    __slots__ = ()
