"""A raycast vehicle, as `bge.constraints.createVehicle` gives it."""

from typing import Any

from mathutils import Matrix, Quaternion, Vector

from ...core.checks import checked_number
from ...core.errors import InvalidValueError
from ...scene.objects import entity_of
from ...scene.objects.vehicle import Vehicle, Wheel, vehicle_record_of
from .arguments import as_triple, as_whole_number
from .joint import VEHICLE, ConstraintHandle
from .proxy import find_proxy
from .scene_adapter import SceneAdapter
from .values import forwarded


class KX_VehicleWrapper(ConstraintHandle):
    """Bullet's units: a spring is for each kilogram, and a brake an impulse for each substep."""

    __slots__ = ("_adapter", "_record", "_vehicle")

    rayMask = forwarded("_vehicle.mask")

    def __init__(self, adapter: SceneAdapter, vehicle: Vehicle, number: int) -> None:
        self._adapter, self._vehicle, self._record = adapter, vehicle, vehicle_record_of(vehicle)
        self._id, self._kind = number, VEHICLE

    def getConstraintType(self) -> int:
        return VEHICLE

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

        name, obj = self._record.living().name, find_proxy(self._adapter, wheel)._obj
        x, y, z = map(float, as_triple(name, "attachPos", attachPos))
        down: Any = Vector(as_triple(name, "downDir", downDir)).normalized()
        axle: Any = -Vector(as_triple(name, "axleDir", axleDir)).normalized()
        if down.cross(axle).length < 1e-3:
            raise InvalidValueError(f'"{name}": downDir and axleDir must be two different ways')
        length = checked_number(name, "suspensionRestLength", suspensionRestLength, 0.0, 1e12)
        radius = checked_number(name, "wheelRadius", wheelRadius, 1e-6, 1e12)
        settings = WheelSettings((x, y, z), down[:], axle[:], length, radius)
        self._record.add_wheel(entity_of(obj), settings)

    def getNumWheels(self) -> int:
        return len(self._vehicle.wheels)

    def getWheelPosition(self, wheelIndex: int) -> Vector:
        return Vector(self._pose(wheelIndex)[0])

    def getWheelOrientationQuaternion(self, wheelIndex: int) -> Matrix:
        """The wheel's rotation: a matrix, as in BGE."""
        return Quaternion(self._pose(wheelIndex)[1]).to_matrix()

    def getWheelRotation(self, wheelIndex: int) -> float:
        return self._wheel(wheelIndex).rotation

    def applyEngineForce(self, force: float, wheelIndex: int) -> None:
        """Drive the wheel: towards -Y, with the usual `axleDir` of -X."""
        self._wheel(wheelIndex).engine_force = -self._number("force", force)

    def applyBraking(self, force: float, wheelIndex: int) -> None:
        simulation = self._record.chassis.body.simulation
        rate = simulation.logic_substeps / simulation.dt
        self._wheel(wheelIndex).brake = abs(self._number("force", force)) * rate

    def setSteeringValue(self, steering: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).steering = steering

    def setRollInfluence(self, rollInfluece: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).roll_influence = rollInfluece

    def setSuspensionCompression(self, compression: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).bump_damping = self._for_chassis("compression", compression)

    def setSuspensionDamping(self, damping: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).rebound_damping = self._for_chassis("damping", damping)

    def setSuspensionStiffness(self, stiffness: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).stiffness = self._for_chassis("stiffness", stiffness)

    def setTyreFriction(self, friction: float, wheelIndex: int) -> None:
        self._wheel(wheelIndex).grip = friction

    def _for_chassis(self, name: str, value: Any) -> float:
        return self._number(name, value) * self._record.mass

    def _number(self, name: str, value: Any) -> float:
        return checked_number(self._record.name, name, value)

    def _index(self, index: int) -> int:
        last = len(self._record.living().wheels) - 1
        return as_whole_number(self._record.name, "wheelIndex", index, 0, last)

    def _wheel(self, index: int) -> Wheel:
        return Wheel(self._adapter.runtime, self._record, self._index(index))

    def _pose(self, index: int) -> Any:
        return self._record.pose_of(self._record.wheels[self._index(index)])

    def _is_alive(self) -> bool:
        return self._vehicle.alive

    def _remove(self) -> None:
        self._vehicle.remove()

    def _impulse(self) -> float:
        return 0.0
