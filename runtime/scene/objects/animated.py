"""Playing actions on an object, or on the world."""

from collections.abc import Callable
from typing import Any

from ...blend.convert.actions import find_action
from ...core.animation.playback import Playback
from ...core.animation.playhead import MODES, Playhead
from ...core.checks import checked_choice, checked_number
from ...core.errors import InvalidValueError, NotFoundError
from .handle import Handle
from .values import Values


class Animated(Handle):
    """The part of a handle that plays actions."""

    __slots__ = ()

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


class World(Animated, Values):
    """The scene's world: its colour and its nodes."""

    __slots__ = ()

    def _check(self) -> None:
        self._runtime.check_open()
