"""When an actuator works: in the tick of a signal, and then for as long as it asks to."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from .brick import SCA_ILogicBrick

if TYPE_CHECKING:
    from .controllers import SCA_IController


class SCA_IActuator(SCA_ILogicBrick):
    # Whether being turned on makes no difference while it is on.
    _IGNORES_REPEATS: ClassVar[bool] = False
    _row: tuple[float, ...] | None = ()  # For a convoy; empty if it can join none, None if unknown.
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
        """Of several in one tick, on wins."""
        signals = self._bricks.signals
        signals[self] = is_on or signals.get(self, False)

    def _update(self, news: bool | None) -> bool:
        """`news` is this tick's signal, if any. Returns whether it goes on in the next tick."""
        if news:
            self._act()
        return False

    def _act(self) -> None:
        """For a kind that does one thing each time that it is turned on."""
        raise NotImplementedError

    def _on_owner_altered(self) -> None:
        pass

    def _on_orphaned(self) -> None:
        """No controller is left that could turn it off."""
        if self in self._bricks.working:
            self._bricks.signals[self] = False
