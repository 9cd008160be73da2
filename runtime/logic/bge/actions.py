"""The part of a game object that plays actions.

An object's own animation, while it just follows the timeline, is no action in this sense.
"""

from typing import Any

from ...blend.convert.actions import find_action
from ...core.animation.playback import Playback, clip_of, player_of, playhead_of
from ...core.animation.track import Blending
from ...core.checks import checked_number
from ...core.errors import NotFoundError
from ...scene.objects import slot_of
from .arguments import as_whole_number
from .constants import KX_ACTION_BLEND_ADD, KX_ACTION_BLEND_BLEND, KX_ACTION_MODE_PLAY
from .proxy import ObjectProxy, carry_on, warn
from .scene_adapter import PlayedAction

_MODES = ("once", "loop", "ping_pong")
_LAST_LAYER = _LOWEST_PRIORITY = 32767


class Actions(ObjectProxy):
    __slots__ = ()

    def playAction(
        self,
        name: str,
        start_frame: float,
        end_frame: float,
        layer: int = 0,
        priority: int = 0,
        blendin: float = 0.0,
        play_mode: int = KX_ACTION_MODE_PLAY,
        layer_weight: float = 0.0,
        ipo_flags: int = 0,
        speed: float = 1.0,
        blend_mode: int = KX_ACTION_BLEND_BLEND,
    ) -> None:
        """Play it, unless the layer plays just that already, or one with a lower `priority`."""
        obj, owner, layer = self._obj, self._obj.name, self._checked_layer(layer)
        runtime = self._adapter.runtime
        if runtime.converted.engine.carries_on:
            play_mode = play_mode if play_mode in range(len(_MODES)) else KX_ACTION_MODE_PLAY
            blend_mode = blend_mode if blend_mode in (0, 1) else KX_ACTION_BLEND_BLEND
            layer_weight, blendin = layer_weight * (0 <= layer_weight <= 1), max(blendin, 0.0)
        priority = as_whole_number(owner, "priority", priority, -_LOWEST_PRIORITY, _LOWEST_PRIORITY)
        played = self._adapter.actions[self._bge_entity]
        request = (name, start_frame, end_frame, speed)
        last = played.get(layer)
        if last and last.playback.playing and (priority > last.priority or request == last.request):
            played[layer] = last._replace(priority=min(priority, last.priority))
            return
        try:
            action = find_action(self._bge_entity.definition, name, runtime.libraries)
        except NotFoundError as error:
            carry_on(self, "playAction", error)
            self.stopAction(layer)
            return
        mode = _MODES[as_whole_number(owner, "play_mode", play_mode, 0, len(_MODES) - 1)]
        seconds = checked_number(owner, "blendin", blendin, 0.0) / self._adapter.runtime.clock.fps
        kept = checked_number(owner, "layer_weight", layer_weight, 0.0, 1.0)
        adds = as_whole_number(owner, "blend_mode", blend_mode, 0, 1) == KX_ACTION_BLEND_ADD
        if ipo_flags:
            warn(self, "playAction", "ipo_flags are not offered; the keys are played as they are")
        player = self._bge_entity.player
        weight, blending = 1.0, Blending.MIX
        if player and min(player.layers, default=layer) < layer:
            weight, blending = (kept, Blending.ADD_BELOW) if adds else (1.0 - kept, blending)
        playback = obj.play(
            action, mode=mode, start=start_frame, end=end_frame, speed=speed, layer=layer,
            weight=weight, blend_in=seconds, additive=blending,
        )  # fmt: skip
        # It takes over from what scripts have set.
        player_of(playback).release(clip_of(playback).keys)
        played[layer] = PlayedAction(playback, priority, request)
        is_empty = not clip_of(playback).keys
        if not self._adapter.shape_actions.play(self._bge_entity, action, playback) and is_empty:
            warn(self, "playAction", f'"{action.name}" plays, but animates nothing that this has')

    def stopAction(self, layer: int = 0) -> None:
        if playback := self._obj.playback(self._checked_layer(layer)):
            playback.stop()
        self._adapter.actions[self._bge_entity].pop(layer, None)

    def isPlayingAction(self, layer: int = 0) -> bool:
        playback = self._playback(layer)
        return bool(playback and playback.playing)

    def getActionName(self, layer: int = 0) -> str:
        playback = self._playback(layer)
        return playback.action if playback else ""

    def getActionFrame(self, layer: int = 0) -> float:
        playback = self._playback(layer)
        return playback.frame if playback else 0.0

    def setActionFrame(self, frame: float, layer: int = 0) -> None:
        """Go to that frame, or to the nearest within the range that is played."""
        frame = checked_number(self._obj.name, "frame", frame)
        playback = self._playback(layer)
        if playback and playback.playing:
            head = playhead_of(playback)
            playback.seek(min(max(frame, head.low), head.high))
        else:
            warn(self, "setActionFrame", f"no action is playing on layer {layer}")

    def _checked_layer(self, layer: Any) -> int:
        slot_of(self._obj)
        if (
            isinstance(layer, int)
            and layer < 0
            and self._adapter.runtime.converted.engine.carries_on
        ):
            return 0
        return as_whole_number(self._obj.name, "layer", layer, 0, _LAST_LAYER)

    def _playback(self, layer: Any) -> Playback | None:
        layer, player = self._checked_layer(layer), self._bge_entity.player
        playing = player.layers.get(layer) if player else None
        if playing and playing.mode != "timeline":
            return playing
        last = self._adapter.actions[self._bge_entity].get(layer)
        return last.playback if last else None
