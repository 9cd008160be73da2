"""The base of actuators. One runs in the tick of a signal, and then for as long as it asks to."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from .brick import SCA_ILogicBrick

if TYPE_CHECKING:
    from .controllers import SCA_IController


class SCA_IActuator(SCA_ILogicBrick):
    _CATEGORY = "ACTUATOR"
    # Whether being turned on makes no difference while it is on.
    _IGNORES_REPEATS: ClassVar[bool] = False
    _batch_row: tuple[float, ...] | None = ()  # Empty if it can join no batch, None if unknown.
    _controllers: tuple[SCA_IController, ...] = ()  # Those whose state is on.

    def _link(self, controller: SCA_IController) -> None:
        if len(self._controllers) == 1:  # Its pulses may now have another's signal to outweigh.
            for sensor in self._controllers[0]._sensors:
                sensor._wake()
        self._controllers += (controller,)

    def _unlink(self, controller: SCA_IController) -> None:
        self._controllers = tuple(each for each in self._controllers if each is not controller)
        if not self._controllers:
            self._bricks.orphans[self] = None

    def _signal(self, is_on: bool) -> None:
        """Turn it on or off. Of several signals in one tick, on wins."""
        signals = self._bricks.signals
        signals[self] = is_on or signals.get(self, False)

    def _update(self, signal: bool | None) -> bool:
        """Run, with this tick's signal if it has one. Returns whether it runs in the next tick."""
        if signal:
            self._act()
        return False

    def _act(self) -> None:
        """Do its job, for a kind that does one thing each time that it is turned on."""
        raise NotImplementedError

    def _is_running(self) -> bool:
        """Whether an Actuator sensor finds it active."""
        return self in self._bricks.active

    def _on_owner_altered(self) -> None:
        """Called when its object's properties, shape or body have changed."""

    def _on_orphaned(self) -> None:
        """Called when no controller is left that could turn it off."""
        if self in self._bricks.active:
            self._bricks.signals[self] = False
