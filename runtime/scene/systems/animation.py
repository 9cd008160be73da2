"""Starts each entity's own animation, and hands it over to a player when logic takes charge."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.animation import Key
from ...blend.convert.parts import part_of
from ...core.animation.clip import Clip
from ...core.animation.playback import Options, Playback, clip_of
from ...core.animation.player import AnimationPlayer
from ...core.animation.playhead import MODES, Playhead
from ...core.graph import Nodes
from ...core.kernels.transforms import NONE
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from .clips import Clips
from .poses import PoseSystem


class AnimationSystem(EntityController):
    def __init__(
        self,
        context: Context,
        clips: Clips,
        poses: PoseSystem,
        on_keys: Callable[[Entity, list[Key]], None],
    ) -> None:
        super().__init__(context.table)
        self._context, self._players, self._poses = context, context.players, poses
        self.clips, self._on_new_keys = clips, on_keys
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
            if self.clips.of(entity.definition):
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
                self._poses.row_for_player(entity),
            )
            self.with_player[entity] = None
            if entity.slot != NONE:
                self.table.has_player[entity.slot] = True
                self._players.timeline.remove(np.array([entity.slot]))
            if entity.masked_columns:
                entity.player.exclude_columns(entity.masked_columns)
            if clip := self.clips.of(entity.definition):
                self._start_own(entity, entity.player, clip)
            elif entity.definition.rig:  # Having a player can change who poses it.
                self._on_new_keys(entity, [])
        return entity.player

    def forget(self, blocks: set[Any]) -> None:
        """Drop the clips of those data-blocks. What plays one of them stops where it is."""
        clips = self.clips.forget(blocks)
        for player in [entity.player for entity in self.with_player if entity.player]:
            for playback in [each for each in player.layers.values() if clip_of(each) in clips]:
                playback.stop()
        self._poses.forget()

    def _start_own(self, entity: Entity, player: AnimationPlayer, clip: Clip) -> None:
        clock, start = self._context.clock, entity.definition.settings.animation_start.lower()
        playhead = Playhead.on_timeline(clock, entity.group.start_tick)
        if start in ("loop", "ping_pong"):
            low, high = clip.frame_range
            playhead = playhead._replace(origin=low, low=low, high=high, mode=MODES[start])
        playback = Playback(player, clip, playhead, Options())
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
