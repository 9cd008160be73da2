"""`bge.constraints`: each public member of this class is one of the module."""

import math
from typing import Any

from ...core.checks import checked_number
from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import from_euler
from ...scene.objects import runtime_of
from ...scene.objects.body import physics_of, record_of
from ...scene.objects.vehicle import Vehicle
from . import joint
from .arguments import as_triple, as_whole_number
from .bodies import body_settings
from .character import KX_CharacterWrapper
from .joint import KX_ConstraintWrapper
from .proxy import ObjectProxy, find_proxy
from .session_adapter import SessionAdapter
from .vehicle import KX_VehicleWrapper

_NO_COLLISION_BETWEEN = 128


class Constraints:
    POINTTOPOINT_CONSTRAINT, LINEHINGE_CONSTRAINT = joint.POINT, joint.HINGE
    ANGULAR_CONSTRAINT, CONETWIST_CONSTRAINT = joint.ANGULAR, joint.CONE_TWIST
    VEHICLE_CONSTRAINT, GENERIC_6DOF_CONSTRAINT = joint.VEHICLE, joint.GENERIC

    # For `setDebugMode`, which only warns.
    DBG_NODEBUG, DBG_DRAWWIREFRAME, DBG_DRAWAABB, DBG_DRAWFREATURESTEXT = 0, 1, 2, 4
    DBG_DRAWCONTACTPOINTS, DBG_NOHELPTEXT, DBG_DRAWTEXT, DBG_PROFILETIMINGS = 8, 32, 64, 128
    DBG_ENABLESATCOMPARISION, DBG_DISABLEBULLETLCP, DBG_ENABLECCD = 256, 512, 1024
    DBG_DRAWCONSTRAINTS, DBG_DRAWCONSTRAINTLIMITS, DBG_FASTWIREFRAME = 2048, 4096, 8192

    error = "bge.constraints.error"  # A string, in the old engine too.

    def __init__(self, adapter: SessionAdapter) -> None:
        self._adapter, self._session, self._ids = adapter, adapter.session, adapter.physics_ids
        self._made: dict[int, KX_ConstraintWrapper | KX_VehicleWrapper] = {}

    def setGravity(self, x: float, y: float, z: float) -> None:
        self._adapter.scene_of(self._session.current).gravity = x, y, z

    def setNumTimeSubSteps(self, numsubstep: int) -> None:
        count = as_whole_number("bge.constraints", "numsubstep", numsubstep, 1, 1000)
        if physics := self._session.current.runtime.physics.running:
            physics.simulation.set_substeps(count)

    def setDeactivationLinearTreshold(self, linearTreshold: float) -> None:
        self._set_rest(0, "linearTreshold", linearTreshold)

    def setDeactivationAngularTreshold(self, angularTreshold: float) -> None:
        self._set_rest(1, "angularTreshold", angularTreshold)

    def setDeactivationTime(self, time: float) -> None:
        self._set_rest(2, "time", time)

    def getCharacter(self, gameobj: Any) -> KX_CharacterWrapper | None:
        if isinstance(gameobj, ObjectProxy):
            owner = find_proxy(gameobj._adapter, gameobj)
        else:
            owner = find_proxy(self._adapter.adapter_of(self._session.current), gameobj)
        character = body_settings(owner).type == "CHARACTER" and owner._obj.body.character
        return KX_CharacterWrapper(owner, character) if character else None

    def createConstraint(
        self,
        physicsid_1: int,
        physicsid_2: int,
        constraint_type: int,
        pivot_x: float = 0.0,
        pivot_y: float = 0.0,
        pivot_z: float = 0.0,
        axis_x: float = 0.0,
        axis_y: float = 0.0,
        axis_z: float = 0.0,
        flag: int = 0,
    ) -> KX_ConstraintWrapper | KX_VehicleWrapper:
        """Add a joint. Its pivot and Euler degrees are in the first's axes. Id 0 is the world."""
        from ...scene.physics.poses import compose, decompose

        if constraint_type == joint.VEHICLE:
            return self.createVehicle(physicsid_1)
        first = self._ids.body(physicsid_1).obj
        second = None if physicsid_2 == 0 else self._ids.body(physicsid_2).obj
        if not (isinstance(constraint_type, int) and constraint_type in joint.LOCKED_AXES):
            raise InvalidValueError(f'"{first.name}": {constraint_type!r} is no type of constraint')
        if second is first or (second is not None and runtime_of(second) is not runtime_of(first)):
            raise InvalidValueError(f'"{first.name}" can only be joined to another of its scene')
        if not isinstance(flag, int):
            raise InvalidValueError(f'"{first.name}": flag must be 0 or 128, not {flag!r}')
        pivot = as_triple(first.name, "the pivot", (pivot_x, pivot_y, pivot_z))
        angles = map(math.radians, as_triple(first.name, "the axis", (axis_x, axis_y, axis_z)))
        record = record_of(first.body)
        frame = compose(decompose(record.transform)[0], (pivot, from_euler(list(angles))))
        base, held = (None, record) if second is None else (record, record_of(second.body))
        made = physics_of(first.body).joints.add(
            base, held, frame, joint.LOCKED_AXES[constraint_type], not flag & _NO_COLLISION_BETWEEN
        )
        wrapper = KX_ConstraintWrapper(self._session, made, self._new_id(), constraint_type)
        self._made[wrapper.constraint_id] = wrapper
        return wrapper

    def createVehicle(self, physicsid: int) -> KX_VehicleWrapper:
        chassis = self._ids.body(physicsid)
        record = physics_of(chassis.obj.body).vehicles.add(record_of(chassis.obj.body))
        adapter = self._adapter.adapter_of(chassis.level)
        wrapper = KX_VehicleWrapper(adapter, Vehicle(adapter.runtime, record), self._new_id())
        self._made[wrapper.constraint_id] = wrapper
        return wrapper

    def getVehicleConstraint(self, constraintId: int) -> KX_VehicleWrapper | None:
        made = self._constraint(constraintId)
        return made if isinstance(made, KX_VehicleWrapper) else None

    def removeConstraint(self, constraintId: int) -> None:
        """Remove a joint or a vehicle. Removing it again does nothing."""
        if made := self._constraint(constraintId):
            made._remove()

    def getAppliedImpulse(self, constraintId: int) -> float:
        made = self._constraint(constraintId)
        return made._impulse() if made else 0.0

    def _set_rest(self, index: int, name: str, value: Any) -> None:
        number = checked_number("bge.constraints", name, value, 0.0, 1e9)
        if physics := self._session.current.runtime.physics.running:
            physics.builder.rest[index] = number
            for record in physics.records.values():
                physics.builder.apply_settings(record)

    def _new_id(self) -> int:
        self._made = {number: each for number, each in self._made.items() if each._is_alive()}
        return next(self._ids.numbers)

    def _constraint(self, number: Any) -> KX_ConstraintWrapper | KX_VehicleWrapper | None:
        if not isinstance(number, int):
            raise InvalidValueError(f"Expected a constraint's getConstraintId(), not {number!r}")
        made = self._made.get(number)
        return made if made and made._is_alive() else None
