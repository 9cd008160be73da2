"""Starts each actor's own animation, and hands it over to a player when logic takes charge."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Floats
from ..controllers.clip import Clip
from ..controllers.playback import Playback
from ..controllers.player import Player, Players
from ..controllers.playhead import MODES, Playhead
from ..convert.actions import bind_action
from ..convert.animation import COLUMNS, Animation, Key
from ..convert.parts import part_of, split_material
from ..convert.source import Source
from ..graph import Nodes
from ..kernels.transforms import NONE
from .context import Context
from .evaluator import Evaluator
from .roster import Actor, RosterController
from .values import Values

_QUATERNIONS = ("rotation_quaternion", "delta_rotation_quaternion")
_COLUMN_NAMES = {column: name for name, column in COLUMNS.items()}


class Animator(RosterController):
    def __init__(
        self,
        context: Context,
        players: Players,
        values: Values,
        on_new_keys: Callable[[Actor, list[Key]], None],
    ) -> None:
        super().__init__(context.roster)
        self._context, self._players, self._values = context, players, values
        self._on_new_keys = on_new_keys
        self._clips: dict[tuple[Source, Any, str | None], Clip | None] = {}
        self._samplers: dict[Source, Evaluator] = {}
        self.directed: dict[Actor, None] = {}

    def enter(self, actors: list[Actor]) -> None:
        """Most objects play the timeline, in one batch and with no player."""
        tracks = [
            (actor.slot, actor.source.animation.columns)
            for actor in actors
            if actor.source.animation and actor.source.settings.animation_start == "TIMELINE"
        ]
        if tracks:
            playhead = Playhead.on_timeline(self._context.clock, actors[0].group.start_tick)
            self._players.timeline.add(tracks, playhead)
        for actor in actors:
            if actor.source.settings.animation_start != "TIMELINE" and self.own_clip(actor.source):
                self.player(actor)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        channels = self._context.graph.nodes.channels
        pairs = list(zip(self.roster.of(originals), self.roster.of(copies), strict=True))
        placed = {copy: channels[copy.slot].copy() for original, copy in pairs if original.followed}
        super().on_replicated(originals, copies)
        for original, copy in pairs:
            if original.followed:
                self.leave_alone(copy, original.followed)
                columns = list(original.followed)  # Its own animation has just written them too.
                channels[copy.slot, columns] = placed[copy][columns]
            if original.player and original.player.overrides:
                self.player(copy).override(original.player.overrides)

    def leave(self, actors: list[Actor]) -> None:
        for actor in actors:
            self.directed.pop(actor, None)
            if actor.player:
                actor.player.close()
                self.roster.directed[actor.slot] = False

    def stop(self, actor: Actor) -> None:
        if actor.player:
            actor.player.stop_all()

    def leave_alone(self, actor: Actor, columns: frozenset[int]) -> None:
        """Keep every action, its own and any played later, off those columns."""
        actor.followed, animation = columns, actor.source.animation
        keyed = {*animation.keyed, *animation.layered} if animation else set()
        if actor.player or not keyed.isdisjoint(columns):
            self.player(actor).leave_alone(columns)

    def player(self, actor: Actor) -> Player:
        """Its own animation goes on as it was, on layer 0."""
        if actor.player is None:
            actor.player = Player(
                self._players,
                actor.source.name,
                actor.slot,
                lambda key: self._authored(actor, key),
                lambda keys: self._on_new_keys(actor, keys),
            )
            self.directed[actor] = None
            if actor.slot != NONE:
                self.roster.directed[actor.slot] = True
                self._players.timeline.remove(np.array([actor.slot]))
            if actor.followed:
                actor.player.leave_alone(actor.followed)
            if clip := self.own_clip(actor.source):
                self._start_own(actor, actor.player, clip)
        return actor.player

    def own_clip(self, source: Source) -> Clip | None:
        if (source, None, None) not in self._clips:
            animation = self._values.whole_animation(source)
            has_keys = animation and (animation.keyed or animation.layered)
            clip = self._clip(source, animation) if animation and has_keys else None
            self._clips[source, None, None] = clip
        return self._clips[source, None, None]

    def action_clip(self, source: Source, action: Any, slot: str | None) -> Clip:
        if (clip := self._clips.get((source, action, slot))) is None:
            animation = bind_action(self._context.converted.animations, source.object, action, slot)
            own = self._values.whole_animation(source)
            for key in own.driven if own else ():  # As in Blender, a driver has the last word.
                animation.keyed.pop(key, None)
            clip = self._clips[source, action, slot] = self._clip(source, animation)
        return clip

    def forget(self, blocks: set[Any]) -> None:
        """What plays one of those actions stops where it is."""
        keys = [key for key in self._clips if key[0].object in blocks or key[1] in blocks]
        clips = {id(clip): clip for clip in map(self._clips.pop, keys)}
        for player in [actor.player for actor in self.directed if actor.player]:
            for playback in [each for each in player.layers.values() if id(each._clip) in clips]:
                playback.stop()

    def strike(self) -> None:
        while self._samplers:
            self._samplers.popitem()[1].close()

    def _start_own(self, actor: Actor, player: Player, clip: Clip) -> None:
        clock, start = self._context.clock, actor.source.settings.animation_start.lower()
        playhead = Playhead.on_timeline(clock, actor.group.start_tick)
        if start in ("loop", "ping_pong"):
            low, high = clip.frame_range
            playhead = playhead._replace(origin=low, low=low, high=high, mode=MODES[start])
        playback = Playback(player, clip, playhead)
        # The timeline has shown this frame already, and what logic wrote since then stays.
        animation, channels = actor.source.animation, self._context.graph.nodes.channels
        shown = list(animation.columns) if animation and start == "timeline" else []
        kept = channels[actor.slot, shown]
        player.play(playback, is_own=True)
        channels[actor.slot, shown] = kept
        if start == "stopped":
            playback.stop()

    def _authored(self, actor: Actor, key: Key) -> float:
        if isinstance(key, int):
            return float(self._context.graph.nodes.channels[actor.slot, key])
        return key.number_of(key.read(key.holder(part_of(actor.source.object, key.part))))

    def _clip(self, source: Source, animation: Animation) -> Clip:
        keys, layered = [*animation.keyed, *animation.layered], animation.layered
        quaternions: dict[Any, dict[int, int]] = {}
        for place, key in enumerate(keys):
            name, index = _COLUMN_NAMES[key] if isinstance(key, int) else (key.key, key.index)
            if name in _QUATERNIONS:
                holder = None if isinstance(key, int) else (key.part, key.path)
                quaternions.setdefault((holder, name), {})[index] = place
        whole = [list(each.values()) for each in quaternions.values() if len(each) == 4]
        low, high = animation.frame_range
        return Clip(
            animation.name,
            keys,
            np.array(list(animation.keyed.values()), np.intp),
            (lambda frame: self._sample(source, layered, frame)) if layered else None,
            (low, high) if low <= high else (0.0, 0.0),
            {key: animation.keyed.get(key, -1) for key in keys if isinstance(key, int)},
            np.array(whole, np.intp).reshape(-1, 4),
            np.array([not isinstance(key, int) and key.kind in (bool, str) for key in keys], bool),
        )

    def _sample(self, source: Source, keys: list[Key], frame: float) -> Floats:
        """NLA at a frame of the player's choosing, in a scene that evaluates nothing else."""
        if source not in self._samplers:
            evaluator = self._samplers[source] = Evaluator(self._context.converted)
            for key in keys:
                evaluator.require(split_material(source.object, getattr(key, "part", ()))[0])
        self._samplers[source].evaluate(frame / self._context.clock.remap)
        return self._samplers[source].read(source.object, keys)
