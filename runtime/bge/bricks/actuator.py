"""When an actuator works: in the tick of a signal, and then for as long as it asks to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .brick import SCA_ILogicBrick

if TYPE_CHECKING:
    from .controllers import SCA_IController


class SCA_IActuator(SCA_ILogicBrick):
    _controller_count = 0  # Of those whose state is on.

    def _link(self, controller: SCA_IController) -> None:
        self._controller_count += 1

    def _unlink(self, controller: SCA_IController) -> None:
        self._controller_count -= 1
        if not self._controller_count:
            self._bricks.orphans[self] = None

    def _signal(self, is_on: bool) -> None:
        """Of several in one tick, on wins."""
        working = self._bricks.working
        if self not in working:
            self._bricks.reorder()
        working[self] = is_on or bool(working.get(self))

    def _update(self, news: bool | None) -> bool:
        """`news` is this tick's signal, if any. Returns whether it goes on in the next tick."""
        if news:
            self._act()
        return False

    def _act(self) -> None:
        """For a kind that does one thing each time that it is turned on."""
        raise NotImplementedError

    def _on_orphaned(self) -> None:
        """No controller is left that could turn it off."""
        if self in self._bricks.working:
            self._bricks.working[self] = False
