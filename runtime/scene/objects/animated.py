"""Playing actions on an object, or on the world."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...blend.convert.actions import find_action
from ...core.animation.clip import Clip
from ...core.animation.playback import BlendPlayback, Options, Playback
from ...core.animation.playhead import LOOP, MODES, Playhead
from ...core.animation.track import Blending
from ...core.checks import checked_choice, checked_number
from ...core.errors import InvalidValueError, NotFoundError
from ...core.maths.scalar_rotation import conjugate, rotated
from ..entities.transform import Transform
from ..systems.clips import Binding, RootBone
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
        additive: bool | Blending = False,
        bone: str | None = None,
        root_motion: bool | str = False,
        on_marker: Callable[[Playback, str], Any] | None = None,
        on_end: Callable[[Playback], Any] | None = None,
        slot: str | None = None,
    ) -> Playback:
        """Play an action, or with None its own animation, in place of what that layer plays.

        `start` and `end` are frames, `blend_in` is in seconds. The first frame shows at once.
        """
        self._check()
        name, clock = self.name, self._runtime.clock
        found = None if action is None else self._action(action)
        clip = self._clip(found, self._binding(slot, bone, additive, root_motion))
        checked_choice(name, "mode", mode, MODES)
        first = clip.frame_range[0] if start is None else checked_number(name, "start", start)
        last = clip.frame_range[1] if end is None else checked_number(name, "end", end)
        options = self._options(layer, speed, weight, blend_in, on_end, on_marker)

        step = Playhead.on_timeline(clock, 0).step * (1 if first <= last else -1)
        origin, (low, high) = first if options.speed >= 0 else last, sorted((first, last))
        playhead = Playhead(origin, clock.tick, step, low, high, MODES[mode])
        player = self._runtime.animator.player(self._entity)
        player.play(playback := Playback(player, clip, playhead, options))
        return playback

    def play_blend(
        self,
        actions: Mapping[Any, float],
        value: float = 0.0,
        *,
        speed: float = 1.0,
        layer: int = 0,
        weight: float = 1.0,
        blend_in: float = 0.0,
        additive: bool = False,
        bone: str | None = None,
        root_motion: bool | str = False,
        on_marker: Callable[[Playback, str], Any] | None = None,
        slot: str | None = None,
    ) -> BlendPlayback:
        """Loop several actions in step, blended by `value`. Each plays alone at its own number."""
        self._check()
        name, clock, animator = self.name, self._runtime.clock, self._runtime.animator
        if not (isinstance(actions, Mapping) and actions):
            wanted = "a dictionary that gives each action a number"
            raise InvalidValueError(f'"{name}": actions must be {wanted}, not {actions!r:.80}')
        by_number = {
            checked_number(name, f"the number of {action!r}", number): self._action(action)
            for action, number in actions.items()
        }
        if len(by_number) < len(actions):
            raise InvalidValueError(f'"{name}": each action of a blend needs a different number')
        value, thresholds = checked_number(name, "value", value), sorted(by_number)
        binding = self._binding(slot, bone, additive, root_motion)
        options = self._options(layer, speed, weight, blend_in, None, on_marker)
        found = tuple(by_number[number] for number in thresholds)
        parts = [self._clip(action, binding) for action in found]
        clip = animator.clips.blend(self._entity.definition, found, parts)

        playhead = Playhead(0.0, clock.tick, Playhead.on_timeline(clock, 0).step, 0.0, 1.0, LOOP)
        player = animator.player(self._entity)
        player.play(playback := BlendPlayback(player, clip, playhead, options, thresholds, value))
        return playback

    def playback(self, layer: int = 0) -> Playback | None:
        """What that layer plays. Layer 0 starts with its own animation."""
        self._check()
        animator = self._runtime.animator
        if self._entity.player or animator.clips.of(self._entity.definition):
            return animator.player(self._entity).layers.get(layer)
        return None

    def stop(self) -> None:
        """Stop every layer."""
        self.playback()  # Takes its own animation off the timeline, so that it stops too.
        self._runtime.animator.stop(self._entity)

    def _action(self, action: Any) -> Any:
        return find_action(self._entity.definition, action, self._runtime.libraries)

    def _clip(self, action: Any, binding: Binding) -> Clip:
        clip = self._runtime.animator.clips.of(self._entity.definition, action, binding)
        if clip is None:
            raise NotFoundError(
                f'"{self.name}" has no animation of its own: name an action to play'
            )
        if binding.bone is not None and not clip.keys:
            cause = "it animates neither that bone nor its children"
            raise InvalidValueError(f'"{self.name}" cannot play "{clip.name}": {cause}')
        return clip

    def _binding(self, slot: Any, bone: Any, additive: Any, root_motion: Any) -> Binding:
        if not (slot is None or isinstance(slot, str)):
            raise InvalidValueError(f'"{self.name}": give a slot by its name, not as {slot!r:.80}')
        if not isinstance(additive, Blending):  # As `bge` passes it.
            additive = Blending.ADD if additive else Blending.MIX
        index = None if bone is None else self._bone_index(bone)
        return Binding(slot, index, additive, self._root_bone(root_motion) if root_motion else None)

    def _bone_index(self, bone: Any) -> int:
        rig = self._entity.definition.rig
        if not isinstance(bone, str):
            raise InvalidValueError(f'"{self.name}": give a bone by its name, not as {bone!r:.80}')
        if not (rig and bone in rig.skeleton.indices):
            raise NotFoundError(f'"{self.name}" has no bone "{bone}"')
        return rig.skeleton.indices[bone]

    def _root_bone(self, wanted: Any) -> RootBone:
        rig = self._entity.definition.rig
        if not (rig and len(rig.skeleton)):
            raise InvalidValueError(f'"{self.name}" cannot have root motion: it has no bones')
        is_true = isinstance(wanted, int | np.bool_) and wanted == 1
        bone = rig.skeleton.main_root if is_true else self._bone_index(wanted)
        # Its matrix would not do: a character that grows into view starts with no axes.
        rotation = Transform(self._runtime.table, self._entity).world_rotation()
        up = rotated(conjugate(rotation), (0.0, 0.0, 1.0))
        # The nearest axis, so that leaning changes nothing. An imported rig's is often Y.
        return RootBone(bone, int(np.abs(up).argmax()))

    def _options(
        self, layer: Any, speed: Any, weight: Any, blend_in: Any, on_end: Any, on_marker: Any
    ) -> Options:
        name = self.name
        speed = checked_number(name, "speed", speed)
        weight = checked_number(name, "weight", weight, 0.0, 1.0)
        blend_ticks = checked_number(name, "blend_in", blend_in, 0.0) * self._runtime.clock.rate
        if not isinstance(layer, int):
            raise InvalidValueError(f'"{name}": layer must be a whole number, not {layer!r}')
        for argument, callback in (("on_end", on_end), ("on_marker", on_marker)):
            if callback is not None and not callable(callback):
                raise InvalidValueError(
                    f'"{name}": {argument} must be a function, not {callback!r}'
                )
        wrap = self._runtime.owner.script_callback
        on_end, on_marker = wrap(name, "on_end", on_end), wrap(name, "on_marker", on_marker)
        return Options(layer, speed, weight, blend_ticks, on_end, on_marker)


class World(Animated, Values):
    """The scene's world: its colour and its nodes."""

    __slots__ = ()

    def _check(self) -> None:
        self._runtime.check_open()
