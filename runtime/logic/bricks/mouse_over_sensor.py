"""The Mouse sensor's Mouse Over modes."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from mathutils import Vector

from ...scene.entities.table import Entity
from ...session.level import Level
from ..bge.camera import view_of
from .attributes import Setting
from .input_sensors import SCA_MouseSensor
from .sensor_filter import CastingSensor, ObjectFilter, RayResult, cast_filtered
from .wake_queue import WakeQueue


class MousePicker:
    """Finds what the mouse is over. One ray a tick serves all the sensors with the same filter."""

    def __init__(self, level: Level, wake_queue: WakeQueue, camera: Callable[[], Any]) -> None:
        self._level, self._wake_queue, self._camera = level, wake_queue, camera
        self._results: dict[ObjectFilter, RayResult] = {}

    def ray(self, wanted: ObjectFilter) -> RayResult:
        if wanted not in self._results:
            self._results[wanted] = self._cast(wanted)
        return self._results[wanted]

    def wake_sensors(self) -> None:
        for wanted, before in list(self._results.items()):
            if not self._wake_queue.has_subscribers(wanted):
                del self._results[wanted]
                continue
            self._results[wanted] = now = self._cast(wanted)
            if now.entity is not before.entity:
                for entity in (before.entity, now.entity, None):
                    self._wake_queue.announce((wanted, entity))

    def _cast(self, wanted: ObjectFilter) -> RayResult:
        if (camera := self._camera()) is None:
            return RayResult()
        cameras = self._level.runtime.cameras
        if overlay := cameras.overlay:  # What it draws is in front.
            result = self._cast_from(camera._adapter.wrap(overlay), wanted)
            if result.entity and result.entity.definition in cameras.overlaid:
                return result
        return self._cast_from(camera, wanted)

    def _cast_from(self, camera: Any, wanted: ObjectFilter) -> RayResult:
        x, y = self._level.session.tick_input.mouse
        start, direction, length = view_of(camera).pixel_ray(x, y)
        return cast_filtered(
            camera, start.tolist(), direction.tolist(), length, wanted, is_mouse=True
        )


class SCA_MouseFocusSensor(CastingSensor, SCA_MouseSensor, kind="MOUSE", modes="OVER OVER_ANY"):
    """True while the mouse is over its object, or over any."""

    usePulseFocus = Setting("each_object")

    mode: Any = property(lambda self: 0)  # BGE had no number for these two.

    _over: Entity | None = None

    @property
    def hitUV(self) -> Any:
        hit = self._ray().hit
        return (hit and hit.uv) or Vector((0.0, 0.0))

    @property
    def raySource(self) -> Vector:
        return Vector(self._ray().origin)

    @property
    def rayTarget(self) -> Vector:
        return self.raySource + self.rayDirection * self._ray().length

    def _topics(self) -> Iterable[Hashable]:
        """One topic that only keeps the ray being cast, and one for its object, or for any."""
        wanted = self._filter()
        return wanted, (wanted, self._owner.entity if self._settings.mode == "OVER" else None)

    def _ray(self) -> RayResult:
        if not self._controllers:
            return RayResult()
        result = self._bricks.picker.ray(self._filter())
        is_other = self._settings.mode == "OVER" and result.entity is not self._owner.entity
        return result._replace(hit=None) if is_other else result

    def _sense(self, tick: int) -> bool:
        before, self._over = self._over, self._ray().entity
        self._has_event = self._settings.each_object and self._over is not before
        return self._over is not None
