"""A game object's logic bricks, and its state."""

from typing import Any

from ...scene.objects import entity_of, slot_of
from .dynamics import Dynamics
from .lists import EXP_ListValue


def _listed(category: str) -> Any:
    return property(lambda self: EXP_ListValue(self._board().of[category].values()))


class WithBricks(Dynamics):
    __slots__ = ()

    sensors, controllers, actuators = _listed("SENSOR"), _listed("CONTROLLER"), _listed("ACTUATOR")

    @property
    def state(self) -> int:
        return int(self._board().state)

    @state.setter
    def state(self, state: int) -> None:
        self._board().set_state(state)

    def _board(self) -> Any:
        slot_of(self._obj)
        return self._scene._level.ensure_bricks().board_of(entity_of(self._obj))
