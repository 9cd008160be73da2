"""A raycast vehicle, as `bge.constraints.createVehicle` gives it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from mathutils import Matrix, Quaternion, Vector

from ...blend.settings import EVERY_GROUP
from ...core.checks import checked_number
from ...core.errors import DestroyedError, InvalidValueError
from ...scene.objects import entity_of
from .arguments import as_triple, as_whole_number
from .joint import VEHICLE, ConstraintHandle
from .proxy import find_proxy
from .scene_adapter import SceneAdapter

if TYPE_CHECKING:
    from ...scene.physics.rapier import Wheel
    from ...scene.physics.vehicle import Vehicle

_LARGEST = 1e12


class KX_VehicleWrapper(ConstraintHandle):
    __slots__ = ("_adapter", "_name", "_vehicle")

    def __init__(self, adapter: SceneAdapter, name: str, vehicle: Vehicle, number: int) -> None:
        self._adapter, self._name, self._vehicle = adapter, name, vehicle
        self._id, self._kind = number, VEHICLE

    def getConstraintType(self) -> int:
        return VEHICLE

    @property
    def rayMask(self) -> int:
        return self._vehicle.mask

    @rayMask.setter
    def rayMask(self, mask: int) -> None:
        self._vehicle.mask = as_whole_number(self._name, "rayMask", mask, 1, EVERY_GROUP)

    def addWheel(
        self,
        wheel: Any,
        attachPos: Any,
        downDir: Any,
        axleDir: Any,
        suspensionRestLength: float,
        wheelRadius: float,
        hasSteering: bool,
    ) -> None:
        """Add a wheel. Any wheel can be steered, as in BGE."""
        from ...scene.physics.rapier import WheelSettings

        vehicle, name, obj = self._living(), self._name, find_proxy(self._adapter, wheel)._obj
        x, y, z = map(float, as_triple(name, "attachPos", attachPos))
        down: Any = Vector(as_triple(name, "downDir", downDir)).normalized()
        axle: Any = -Vector(as_triple(name, "axleDir", axleDir)).normalized()
        if down.cross(axle).length < 1e-3:
            raise InvalidValueError(f'"{name}": downDir and axleDir must be two different ways')
        if not self._adapter.bodies.is_simulated(obj) or vehicle.has_chassis_under(entity_of(obj)):
            raise InvalidValueError(
                f'"{obj.name}" cannot be a wheel of "{name}": it is hidden, or holds the chassis'
            )
        length = self._number("suspensionRestLength", suspensionRestLength, 0.0)
        radius = self._number("wheelRadius", wheelRadius, 1e-6)
        settings = WheelSettings((x, y, z), down[:], axle[:], length, radius)
        vehicle.add_wheel(entity_of(obj), settings)

    def getNumWheels(self) -> int:
        return len(self._living().wheels)

    def getWheelPosition(self, wheelIndex: int) -> Vector:
        return Vector(self._vehicle.pose_of(self._wheel(wheelIndex))[0])

    def getWheelOrientationQuaternion(self, wheelIndex: int) -> Matrix:
        """The wheel's rotation: a matrix, as in BGE."""
        return Quaternion(self._vehicle.pose_of(self._wheel(wheelIndex))[1]).to_matrix()

    def getWheelRotation(self, wheelIndex: int) -> float:
        return self._wheel(wheelIndex).rotation

    def applyEngineForce(self, force: float, wheelIndex: int) -> None:
        """Drive the wheel: towards -Y, with the usual `axleDir` of -X."""
        self._wheel(wheelIndex).force = -self._number("force", force)

    def applyBraking(self, force: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).brake = abs(self._number("force", force))

    def setSteeringValue(self, steering: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).steering = math.fmod(self._number("steering", steering), math.tau)

    def setRollInfluence(self, rollInfluece: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).roll = self._number("the influence", rollInfluece)

    def setSuspensionCompression(self, compression: float, wheelIndex: int) -> None:
        self._set_wheel(wheelIndex, "compression", compression)

    def setSuspensionDamping(self, damping: float, wheelIndex: int) -> None:
        self._set_wheel(wheelIndex, "damping", damping)

    def setSuspensionStiffness(self, stiffness: float, wheelIndex: int) -> None:
        self._set_wheel(wheelIndex, "stiffness", stiffness)

    def setTyreFriction(self, friction: float, wheelIndex: int) -> None:
        self._set_wheel(wheelIndex, "friction", friction)

    def _set_wheel(self, index: int, name: str, value: Any) -> None:
        wheel, number = self._wheel(index), self._number(name, value, 0.0)
        wheel.settings = wheel.settings._replace(**{name: number})

    def _number(self, name: str, value: Any, low: float = -_LARGEST) -> Any:
        return checked_number(self._name, name, value, low, _LARGEST)

    def _wheel(self, index: int) -> Wheel:
        wheels = self._living().wheels
        return wheels[as_whole_number(self._name, "wheelIndex", index, 0, len(wheels) - 1)]

    def _living(self) -> Vehicle:
        if not self._vehicle.alive:
            raise DestroyedError(f'The vehicle of "{self._name}" was removed, or has ended')
        return self._vehicle

    def _is_alive(self) -> bool:
        return self._vehicle.alive

    def _remove(self) -> None:
        self._vehicle.is_removed = True

    def _impulse(self) -> float:
        return 0.0
