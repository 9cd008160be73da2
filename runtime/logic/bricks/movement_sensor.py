"""The Movement sensor."""

import numpy as np
from mathutils import Vector

from ...core.arrays import Ints
from ...core.graph import SceneGraph
from .attributes import Numbered, Setting
from .constants import DIRECTIONS, MOVEMENT_AXES
from .sensor import SCA_ISensor


class Movers:
    """Wakes each Movement sensor whose object's transform has changed."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph, self._serial = graph, -1
        self._sensors: dict[SCA_ISensor, None] = {}
        self._rows: tuple[list[SCA_ISensor], Ints] | None = None

    def keep(self, sensor: SCA_ISensor, is_on: bool) -> None:
        self._rows = None
        if is_on:
            self._sensors[sensor] = None
        else:
            self._sensors.pop(sensor, None)

    def wake_sensors(self) -> None:
        if not self._sensors:
            return
        self._graph.update()
        if (nodes := self._graph.nodes).serial != self._serial:
            if self._rows is None:
                owners = [each._owner.entity.slot for each in self._sensors]
                self._rows = list(self._sensors), np.array(owners, np.intp)
            sensors, slots = self._rows
            for row in np.flatnonzero(nodes.stamp[slots] > self._serial).tolist():
                sensors[row]._wake()
            self._serial = nodes.serial


class SCA_MovementSensor(SCA_ISensor, kind="MOVEMENT"):
    """True if its object has moved by more than the threshold since the last tick."""

    axis, threshold = Numbered("axis", MOVEMENT_AXES), Setting("threshold")

    def _on_changed(self) -> None:
        super()._on_changed()
        self._bricks.movers.keep(self, bool(self._controllers))

    def _begin(self, tick: int) -> None:
        self._last = self._position()

    def _sense(self, tick: int) -> bool:
        own, before, self._last = self._settings, self._last, self._position()
        step = self._last - before
        far = max(map(abs, step[:])) if own.axis == "ALL" else step.dot(DIRECTIONS[own.axis])
        if has_moved := bool(far > own.threshold):
            self._wake()
        return has_moved

    def _position(self) -> Vector:
        """As in UPBGE, a local one is along its own axes, so it changes as the object turns."""
        owner = self.owner
        if self._settings.local:
            return Vector(owner.localPosition @ owner.localOrientation)
        return Vector(owner.worldPosition)
