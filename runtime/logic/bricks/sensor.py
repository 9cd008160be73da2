"""The base of sensors. One is evaluated only in the ticks for which something has woken it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, ClassVar, cast

from ..bge.values import read_only
from .attributes import Setting
from .brick import SCA_ILogicBrick

if TYPE_CHECKING:
    from .controllers import SCA_IController


class SCA_ISensor(SCA_ILogicBrick):
    usePosPulseMode, useNegPulseMode = Setting("pulse_true"), Setting("pulse_false")
    skippedTicks, frequency = Setting("skip"), Setting("skip")
    level, tap, invert = Setting("level"), Setting("tap"), Setting("invert")
    positive = read_only("_is_true")

    _CATEGORY = "SENSOR"
    # Most that are inverted fire as they start, since they then turn true. Some never did.
    _STARTS_INVERTED: ClassVar[bool] = True

    def _prepare(self) -> None:
        self._controllers: list[SCA_IController] = []  # Those whose state is on.
        self._is_true = self._was = self._is_fresh = False
        self._has_event = False  # `_sense` sets it to fire without a change.
        self._changed_at = self._begun_at = self._epoch = -1  # Pulses count from the epoch.
        self._subscribed: tuple[Hashable, ...] = ()

    @property
    def triggered(self) -> bool:
        running = cast("SCA_IController | None", self._bricks.api.adapter.controller)
        return running is not None and self in running._fired_by

    @property
    def status(self) -> int:
        is_new = self._changed_at == self._bricks.tick
        return (1 if is_new else 2) if self._is_true else 3 * is_new

    @property
    def pos_ticks(self) -> int:
        return self._ticks_into_pulse() * bool(self._settings.pulse_true)

    @property
    def neg_ticks(self) -> int:
        return self._ticks_into_pulse() * bool(self._settings.pulse_false)

    def reset(self) -> None:
        """Start again, as if its state had just been entered."""
        if self._controllers:
            self._is_fresh = True
            self._on_changed()

    def _sense(self, tick: int) -> bool:
        """Its result, before `invert`. One that will change by itself asks to be woken then."""
        raise NotImplementedError

    def _begin(self, tick: int) -> None:
        """Called before its first `_sense`, and its first after a reset."""

    def _topics(self) -> Iterable[Hashable]:
        """The topics of the `WakeQueue` that wake it."""
        return ()

    def _link(self, controller: SCA_IController) -> None:
        self._controllers.append(controller)
        if len(self._controllers) == 1:
            self._is_true = False
            self.reset()
        else:
            self._wake()

    def _unlink(self, controller: SCA_IController) -> None:
        """Lose a controller. It keeps its result: the script that changed the state may read it."""
        self._controllers.remove(controller)
        if not self._controllers:
            self._on_changed()

    def _on_changed(self) -> None:
        wake_queue = self._bricks.wake_queue
        wake_queue.unsubscribe(self, self._subscribed)
        self._subscribed = tuple(self._topics()) if self._controllers else ()
        wake_queue.subscribe(self, self._subscribed)
        self._wake()

    def _wake(self) -> None:
        """Have it evaluated the next time that sensors are."""
        self._bricks.wake_queue.woken[self] = None

    def _wake_at(self, tick: int) -> None:
        self._bricks.wake_queue.set(self, tick)

    def _evaluate(self, tick: int) -> None:
        own, was_true = self._settings, self._is_true
        if is_fresh := self._is_fresh:
            self._is_fresh, self._was = False, own.invert and self._STARTS_INVERTED
            self._epoch, self._is_true, was_true = tick - 1, False, False
            self._begun_at = tick
            self._begin(tick)
        sensed = self._sense(tick)
        is_true = sensed != own.invert
        pulses = own.pulse_true if is_true else own.pulse_false and not own.tap
        if sensed != self._was or self._has_event or (is_fresh and own.level):
            self._was, self._has_event = sensed, False
            if fires := is_true or not own.tap:
                self._epoch = tick
        else:
            fires = pulses and (tick - self._epoch) % (own.skip + 1) == 0
        if pulses and not (fires and self._is_pulse_redundant()):
            if own.skip:
                self._wake_at(tick + own.skip + 1 - (tick - self._epoch) % (own.skip + 1))
            else:
                self._bricks.wake_queue.woken[self] = None
        if own.tap:
            fires, is_true = fires or was_true, fires
            if is_true:
                self._wake()
        if is_true != was_true:
            self._changed_at, self._is_true = tick, is_true
        if fires or own.level:
            due = self._bricks.due_controllers
            for controller in self._controllers:
                if fires or controller._is_new:
                    due[controller] = None
                    controller._fired_by.append(self)

    def _is_pulse_redundant(self) -> bool:
        """Whether another pulse, after one that has gone out, would change nothing."""
        return not self._settings.tap and all(each._is_idempotent() for each in self._controllers)

    def _ticks_into_pulse(self) -> int:
        return int((self._bricks.tick - self._epoch) % (self._settings.skip + 1))
