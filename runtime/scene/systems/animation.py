"""Starts each entity's own animation, and hands it over to a player when logic takes charge."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.actions import bind_action
from ...blend.convert.animation import COLUMNS, Animation, Key
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.parts import part_of, split_material
from ...core.animation.clip import Clip
from ...core.animation.playback import Playback, clip_of
from ...core.animation.player import AnimationPlayer
from ...core.animation.playhead import MODES, Playhead
from ...core.arrays import Floats
from ...core.graph import Nodes
from ...core.kernels.transforms import NONE
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.evaluator import Evaluator
from .animated_values import AnimatedValues

_QUATERNIONS = ("rotation_quaternion", "delta_rotation_quaternion")
_COLUMN_NAMES = {column: name for name, column in COLUMNS.items()}


class AnimationSystem(EntityController):
    def __init__(
        self, context: Context, values: AnimatedValues, on_keys: Callable[[Entity, list[Key]], None]
    ) -> None:
        super().__init__(context.table)
        self._context, self._players, self._values = context, context.players, values
        self._on_new_keys = on_keys
        self._clips: dict[tuple[ObjectDef, Any, str | None], Clip | None] = {}
        self._samplers: dict[ObjectDef, Evaluator] = {}
        self.with_player: dict[Entity, None] = {}

    def enter(self, entities: list[Entity]) -> None:
        """Start their animation. Most play the timeline, in one batch and with no player."""
        tracks, others = [], []
        for entity in entities:
            if entity.definition.settings.animation_start != "TIMELINE":
                others.append(entity)
            elif animation := entity.definition.animation:
                tracks.append((entity.slot, animation.columns))
        if tracks:
            playhead = Playhead.on_timeline(self._context.clock, entities[0].group.start_tick)
            self._players.timeline.add(tracks, playhead)
        for entity in others:
            if self.own_clip(entity.definition):
                self.player(entity)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        channels = self._context.graph.nodes.channels
        pairs = list(zip(self.table.of(originals), self.table.of(copies), strict=True))
        placed = {copy: channels[copy.slot].copy() for of, copy in pairs if of.masked_columns}
        super().on_replicated(originals, copies)
        for original, copy in pairs:
            if original.masked_columns:
                self.exclude_columns(copy, original.masked_columns)
                columns = list(original.masked_columns)  # Its animation has just written them.
                channels[copy.slot, columns] = placed[copy][columns]
            if original.player and original.player.overrides:
                self.player(copy).override(original.player.overrides)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.with_player.pop(entity, None)
            if entity.player:
                entity.player.close()
                self.table.has_player[entity.slot] = False

    def stop(self, entity: Entity) -> None:
        if entity.player:
            entity.player.stop_all()

    def exclude_columns(self, entity: Entity, columns: frozenset[int]) -> None:
        """Keep every action, its own and any played later, off those columns."""
        entity.masked_columns, animation = columns, entity.definition.animation
        keyed = {*animation.keyed, *animation.layered} if animation else set()
        if entity.player or not keyed.isdisjoint(columns):
            self.player(entity).exclude_columns(columns)

    def player(self, entity: Entity) -> AnimationPlayer:
        """The entity's player, made if need be. Its own animation goes on as it was, on layer 0."""
        if entity.player is None:
            entity.player = AnimationPlayer(
                self._players,
                entity.definition.name,
                entity.slot,
                lambda key: self._authored(entity, key),
                lambda keys: self._on_new_keys(entity, keys),
            )
            self.with_player[entity] = None
            if entity.slot != NONE:
                self.table.has_player[entity.slot] = True
                self._players.timeline.remove(np.array([entity.slot]))
            if entity.masked_columns:
                entity.player.exclude_columns(entity.masked_columns)
            if clip := self.own_clip(entity.definition):
                self._start_own(entity, entity.player, clip)
        return entity.player

    def own_clip(self, definition: ObjectDef) -> Clip | None:
        if (definition, None, None) not in self._clips:
            animation = self._values.whole_animation(definition)
            has_keys = animation and (animation.keyed or animation.layered)
            clip = self._clip(definition, animation) if animation and has_keys else None
            self._clips[definition, None, None] = clip
        return self._clips[definition, None, None]

    def action_clip(self, definition: ObjectDef, action: Any, slot: str | None) -> Clip:
        if (clip := self._clips.get((definition, action, slot))) is None:
            reader = self._context.converted.animations
            animation = bind_action(reader, definition.object, action, slot)
            own = self._values.whole_animation(definition)
            for key in own.driven if own else ():  # As in Blender, a driver has the last word.
                animation.keyed.pop(key, None)
            clip = self._clips[definition, action, slot] = self._clip(definition, animation)
        return clip

    def forget(self, blocks: set[Any]) -> None:
        """Drop the clips of those data-blocks. What plays one of them stops where it is."""
        keys = [key for key in self._clips if key[0].object in blocks or key[1] in blocks]
        clips = {id(clip): clip for clip in map(self._clips.pop, keys)}
        for player in [entity.player for entity in self.with_player if entity.player]:
            for playback in [each for each in player.layers.values() if id(clip_of(each)) in clips]:
                playback.stop()

    def free_proxies(self) -> None:
        while self._samplers:
            self._samplers.popitem()[1].close()

    def _start_own(self, entity: Entity, player: AnimationPlayer, clip: Clip) -> None:
        clock, start = self._context.clock, entity.definition.settings.animation_start.lower()
        playhead = Playhead.on_timeline(clock, entity.group.start_tick)
        if start in ("loop", "ping_pong"):
            low, high = clip.frame_range
            playhead = playhead._replace(origin=low, low=low, high=high, mode=MODES[start])
        playback = Playback(player, clip, playhead)
        # The timeline has shown this frame already, and what logic wrote since then stays.
        animation, channels = entity.definition.animation, self._context.graph.nodes.channels
        shown = list(animation.columns) if animation and start == "timeline" else []
        kept = channels[entity.slot, shown]
        player.play(playback, is_own=True)
        channels[entity.slot, shown] = kept
        if start == "stopped":
            playback.stop()

    def _authored(self, entity: Entity, key: Key) -> float:
        if isinstance(key, int):
            return float(self._context.graph.nodes.channels[entity.slot, key])
        return key.number_of(key.read(key.holder(part_of(entity.definition.object, key.part))))

    def _clip(self, definition: ObjectDef, animation: Animation) -> Clip:
        keys, layered = [*animation.keyed, *animation.layered], animation.layered
        quaternions: dict[Any, dict[int, int]] = {}
        for position, key in enumerate(keys):
            name, index = _COLUMN_NAMES[key] if isinstance(key, int) else (key.key, key.index)
            if name in _QUATERNIONS:
                holder = None if isinstance(key, int) else (key.part, key.path)
                quaternions.setdefault((holder, name), {})[index] = position
        whole = [list(each.values()) for each in quaternions.values() if len(each) == 4]
        low, high = animation.frame_range
        return Clip(
            animation.name,
            keys,
            np.array(list(animation.keyed.values()), np.intp),
            (lambda frame: self._sample(definition, layered, frame)) if layered else None,
            (low, high) if low <= high else (0.0, 0.0),
            {key: animation.keyed.get(key, -1) for key in keys if isinstance(key, int)},
            np.array(whole, np.intp).reshape(-1, 4),
            np.array([not isinstance(key, int) and key.kind in (bool, str) for key in keys], bool),
        )

    def _sample(self, definition: ObjectDef, keys: list[Key], frame: float) -> Floats:
        """Evaluate NLA at a frame of the player's choosing, in a scene that holds nothing else."""
        if definition not in self._samplers:
            evaluator = self._samplers[definition] = Evaluator(self._context.converted)
            for key in keys:
                evaluator.require(split_material(definition.object, getattr(key, "part", ()))[0])
        self._samplers[definition].evaluate(frame / self._context.clock.remap)
        return self._samplers[definition].read(definition.object, keys)
