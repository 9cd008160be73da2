"""The Actuator sensor."""

from collections.abc import Hashable, Iterable
from typing import Any

from ...core.errors import NotFoundError
from .attributes import Setting
from .sensor import SCA_ISensor


class SCA_ActuatorSensor(SCA_ISensor, kind="ACTUATOR"):
    """True while an actuator of its object runs. One that acts just once fires it as false."""

    @property
    def actuator(self) -> str:
        return str(self._settings.actuator)

    @actuator.setter
    def actuator(self, name: str) -> None:
        if name not in ("", *self._owner.of["ACTUATOR"]):
            raise NotFoundError(f'"{self._owner.obj.name}" has no actuator {name!r}')
        Setting("actuator").__set__(self, name)

    def _watched(self) -> Any:
        return self._owner.of["ACTUATOR"].get(self._settings.actuator)

    def _topics(self) -> Iterable[Hashable]:
        if self._bricks.last_signals is None:
            self._bricks.last_signals = {}
        return filter(None, [self._watched()])

    def _sense(self, tick: int) -> bool:
        if (actuator := self._watched()) is None:
            if self._settings.actuator:
                self._report(f'needs the actuator "{self.actuator}", which the object lacks')
            self._was = False
            return False
        if is_running := bool(actuator._is_running()):
            self._wake()
        signal = (self._bricks.last_signals or {}).get(actuator, is_running)
        self._has_event = signal != is_running and tick != self._begun_at
        return is_running
