"""The display of each scene in play. The window shows the main one's."""

from ...runtime.scene.display import Display
from ...runtime.session.level import Level
from ...runtime.session.session import Session


class Displays:
    def __init__(self, session: Session, all_real: bool) -> None:
        self._session, self._all_real = session, all_real
        self.of: dict[Level, Display] = {}
        self._held_at: dict[Level, int] = {}
        self.open()

    def open(self) -> None:
        """For the scenes that are in play now."""
        levels = self._session.levels
        self.of = {level: level.runtime.show(self._all_real) for level in levels}

    def hold(self) -> None:
        """Before the last tick of a frame."""
        self._held_at = {level: level.runtime.clock.tick for level in self.of}
        for display in self.of.values():
            display.store_previous()

    def blend(self, level: Level, blend: float) -> float:
        """One that took no part in the last tick, being new or suspended, stands still."""
        tick = level.runtime.clock.tick
        return 1.0 if self._held_at.get(level, tick) == tick else blend

    def present_others(self, blend: float) -> None:
        for level, display in self.of.items():
            if level is not self._session.main and level.is_open:
                display.present(self.blend(level, blend))
                display.newly_linked.clear()

    def evaluate(self) -> None:
        for level, display in self.of.items():
            if level.is_open:  # One of the user's depsgraph handlers may have saved.
                display.scene.view_layers[0].update()

    def tidy_names(self) -> None:
        """One that was made while its forerunner was still there got a number."""
        for level, display in self.of.items():
            display.scene.name = f"{level.name} (playing)"
