"""The Action actuator, which plays an action on its object."""

from typing import Any

from ...core.animation.playback import Playback, playhead_of, start_tick_of
from ..bge.constants import KX_ACTION_MODE_LOOP, KX_ACTION_MODE_PING_PONG, KX_ACTION_MODE_PLAY
from .actuator import SCA_IActuator
from .attributes import Named, Numbered, Setting
from .constants import ACTION_MODES
from .keyed_motion import KeyedMotion
from .properties import as_number, assign

_LOOPS = {
    "LOOP_STOP": KX_ACTION_MODE_LOOP,
    "LOOP_END": KX_ACTION_MODE_LOOP,
    "PING_PONG_LOOP": KX_ACTION_MODE_PING_PONG,
}
_ENDLESS = *_LOOPS, "PROPERTY"


class _Mode(Numbered):
    """The playback. What the number of Ping Pong means depends on the engine."""

    def _shown(self, brick: Any, value: Any) -> Any:
        is_ping_pong = value == brick._bricks.engine.ping_pong_mode
        return super()._shown(brick, "PING_PONG" if is_ping_pong else value)

    def _stored(self, brick: Any, owner: str, label: str, value: Any) -> Any:
        mode = super()._stored(brick, owner, label, value)
        return brick._bricks.engine.ping_pong_mode if mode == "PING_PONG" else mode


class SCA_ActionActuator(SCA_IActuator, kind="ACTION"):
    action, mode = Named("action", "actions"), _Mode("mode", ACTION_MODES)
    frameStart, frameEnd, blendIn = Setting("start"), Setting("end"), Setting("blend_in")
    priority, layer, layerWeight = Setting("priority"), Setting("layer"), Setting("layer_weight")
    propName, framePropName = Setting("property"), Setting("frame_property")
    useContinue = Setting("resume")
    blendTime = 0.0  # Scripts may set it, to no effect in BGE either.

    _playback: Playback | None = None  # The last that it started.
    _is_on = False
    _is_finishing = False  # What plays is the way out, after it was turned off.
    _goes_back = False  # The next pass of a ping-pong.
    _left_at: float | None = None
    _motion: KeyedMotion | None = None  # While its keys are an offset or a force.

    @property
    def frame(self) -> float:
        return float(self.owner.getActionFrame(self._settings.layer))

    @frame.setter
    def frame(self, frame: float) -> None:
        self.owner.setActionFrame(frame, self._settings.layer)

    def _update(self, signal: bool | None) -> bool:
        own = self._settings
        if own.action is None:
            self._report("has no action")
            return False
        was_on, self._is_on = self._is_on, self._is_on if signal is None else signal
        repeats = own.mode == "PING_PONG" and self._bricks.engine.ping_pong_repeats
        if own.mode == "PROPERTY":
            self._show_property()
        elif signal:
            self._turn_on()
        elif was_on and signal is False:
            self._turn_off()
        elif self._is_on and (repeats or own.mode in _LOOPS) and not self._plays():
            if not self.owner.isPlayingAction(own.layer):
                self._turn_on()  # Its pass, or what took its place, has ended.
            elif not self._waits():
                self._is_on = False
        if own.frame_property and self._playback:
            assign(self._owner.obj, own.frame_property, self._frame_now())
        if own.children and self._plays():
            self._lead_children()
        if self._motion:
            self._move()
        return self._plays() or (self._is_on and (repeats or own.mode in _ENDLESS))

    def _is_running(self) -> bool:
        return super()._is_running() or (self._is_on and self._settings.mode == "FLIPPER")

    def _waits(self) -> bool:
        """Whether its loop is to play again after the action that has its layer now."""
        rule = self._bricks.engine.loop_resumes_after
        other = self._bricks.adapter.actions[self._owner.entity].get(self._settings.layer)
        is_equal = other is None or other.priority == self._settings.priority
        return rule == "ALL" or (rule == "EQUAL" and is_equal)

    def _lead_children(self) -> None:
        for child in self.owner.childrenRecursive:
            if child.isPlayingAction(self._settings.layer):
                child.setActionFrame(self._frame_now(), self._settings.layer)

    def _move(self) -> None:
        """Apply its keys as an offset or a force, or give them back to animation at its end."""
        own = self._settings
        if self._motion and self._playback and self._plays():
            apply = self._motion.push if own.transform == "FORCE" else self._motion.place
            apply(self._playback, self._frame_now(), own.local)
        elif self._motion:
            self._motion.release()

    def _on_orphaned(self) -> None:
        """Stop as its state is left, unless it has only just begun to play once."""
        self._is_on = False
        is_new = self._playback and start_tick_of(self._playback) == self._bricks.tick
        if self._plays() and (self._settings.mode in _ENDLESS or not is_new):
            self._stop()
            self._move()

    def _turn_on(self) -> None:
        own, (first, last) = self._settings, self._range()
        if self._plays() and not self._is_finishing:
            return
        resumed = self._frame_now() if self._plays() else self._left_at if own.resume else None
        if own.mode == "PING_PONG" and self._goes_back:
            first, last = last, first
        elif own.mode == "FLIPPER" and self._playback and own.resume:
            first = self._frame_now()
        if self._play(first, last, _LOOPS.get(own.mode, KX_ACTION_MODE_PLAY), own.blend_in):
            self._goes_back, self._is_finishing = not self._goes_back, False
            if own.mode in _LOOPS and resumed is not None:
                self.frame = resumed

    def _turn_off(self) -> None:
        mode, (first, last) = self._settings.mode, self._range()
        if mode == "LOOP_STOP" and self._plays():
            self._left_at = self._frame_now()
            self._stop()
        elif (mode == "LOOP_END" and self._plays()) or (mode == "FLIPPER" and self._playback):
            goal = last if mode == "LOOP_END" else first
            self._is_finishing = self._play(self._frame_now(), goal, KX_ACTION_MODE_PLAY, 0.0)

    def _show_property(self) -> None:
        """Show the property's frame, as a loop, so that it holds its layer while it is on."""
        own = self._settings
        if self._is_on:
            frame = float(as_number(self._owner.obj[own.property]))
            if frame != self._left_at or not self.owner.isPlayingAction(own.layer):
                self._play(frame, frame, KX_ACTION_MODE_LOOP, 0.0)
                self._left_at = frame
        elif self._plays():
            self._stop()

    def _range(self) -> tuple[float, float]:
        own = self._settings
        first, last = (own.start, own.end) if own.start or own.end else own.action.frame_range
        return first, last

    def _play(self, first: float, last: float, mode: int, blend_in: float) -> bool:
        """Play that range. False if something with a lower priority number plays."""
        own, owner = self._settings, self.owner
        if own.transform != "SET":
            if self._motion is None or first == self._range()[0]:
                self._move()
                self._motion = KeyedMotion(owner)
            self._motion.hold()
        owner.playAction(
            own.action, first, last, own.layer, own.priority, blend_in, mode,
            min(own.layer_weight, 1.0), blend_mode=int(own.additive),
        )  # fmt: skip
        played = self._bricks.adapter.actions[self._owner.entity][own.layer]
        if is_ours := played.request[:3] == (own.action, first, last):
            self._playback = played.playback
        return is_ours

    def _plays(self) -> bool:
        return self._playback is not None and self._playback.playing

    def _stop(self) -> None:
        assert self._playback
        self.owner.stopAction(self._playback.layer)

    def _frame_now(self) -> float:
        """The frame that this tick will show."""
        assert self._playback
        return playhead_of(self._playback).frame(self._bricks.tick)
