"""A joint, as `bge.constraints.createConstraint` gives it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from mathutils import Quaternion

from ...core.checks import checked_number
from ...session.session import Session
from .arguments import as_whole_number
from .values import forwarded, read_only

if TYPE_CHECKING:
    from ...scene.physics.joints import JointRecord

POINT, HINGE, ANGULAR, CONE_TWIST, VEHICLE, GENERIC = 1, 2, 3, 4, 11, 12
LOCKED_AXES = {
    POINT: (0, 1, 2), HINGE: (0, 1, 2, 4, 5), ANGULAR: (4, 5), CONE_TWIST: (0, 1, 2),
    GENERIC: (0, 1, 2),
}  # fmt: skip
_PARAMETERS = {POINT: (), HINGE: (3,), ANGULAR: (3,), CONE_TWIST: (3, 4, 5), GENERIC: range(18)}


class ConstraintHandle:
    """What joints and vehicles both have: an id and a type."""

    __slots__ = ("_id", "_kind")

    _id: int
    _kind: int
    constraint_id, constraint_type = read_only("_id"), read_only("_kind")

    def getConstraintId(self) -> int:
        return self._id


class KX_ConstraintWrapper(ConstraintHandle):
    """A joint. Distances are of its second object from the first; angles and motors, reversed."""

    __slots__ = ("_joint", "_record", "_session", "_sign")

    enabled = forwarded("_joint.enabled")

    def __init__(self, session: Session, record: JointRecord, number: int, kind: int) -> None:
        from ...scene.physics.joints import Joint  # It loads Rapier.

        self._session, self._id, self._kind = session, number, kind
        self._record, self._joint = record, Joint(record)
        # The world is a joint's first end, where it was BGE's second.
        self._sign = 1.0 if record.ends[0] else -1.0

    @property
    def breakingThreshold(self) -> float:
        """The impulse that breaks it."""
        return self._joint.breaking_force * self._dt()

    @breakingThreshold.setter
    def breakingThreshold(self, impulse: float) -> None:
        if impulse != math.inf:
            impulse = checked_number(self._record.name, "breakingThreshold", impulse, 0.0)
        self._joint.breaking_force = math.inf if impulse > 1e30 else impulse / self._dt()

    def setParam(self, axis: int, value0: float, value1: float) -> None:
        """Set a limit (0 to 5), a motor's speed and force (6 to 11), or a spring (12 to 17)."""
        from ...scene.physics.joints import AXES

        joint, name = self._joint, self._record.name
        axis = as_whole_number(name, "axis", axis, 0, 17)
        first = checked_number(name, "value0", value0)
        second = checked_number(name, "value1", value1)
        along = AXES[axis % 6]
        if axis not in _PARAMETERS[self._kind]:
            why = f'"{name}": its type of constraint has no parameter {axis}'
            self._session.warn("KX_ConstraintWrapper.setParam", why)
        elif self._kind == CONE_TWIST:
            joint.limit(along, -second, second)
        elif axis < 6:
            is_reversed = (self._sign < 0.0) == (axis < 3)
            joint.limit(along, *((-second, -first) if is_reversed else (first, second)))
        elif self._record.live_joint().is_locked(axis % 6):
            why = f'"{name}": axis {axis % 6} is locked, so free it first, with setParam'
            self._session.warn("KX_ConstraintWrapper.setParam", why)
        elif axis < 12:
            is_impulse = self._record.ends[1].engine.motor_limit_is_impulse
            force = max(second, 0.0) / (self._dt() if is_impulse else 1.0)
            joint.motor(along, -first * self._sign, force)
        else:
            joint.spring(along, first, second if first else 0.0)

    def getParam(self, axis: int) -> float:
        axis = as_whole_number(self._record.name, "axis", axis, 0, 5)
        position, quaternion = self._record.offset()
        if axis < 3:
            return position[axis] * self._sign
        rotation: Any = Quaternion(quaternion)
        return float((rotation.inverted() if self._sign > 0.0 else rotation).to_euler()[axis - 3])

    def _is_alive(self) -> bool:
        return self._joint.alive

    def _remove(self) -> None:
        self._joint.remove()

    def _impulse(self) -> float:
        return self._joint.force * self._dt() if self.enabled else 0.0

    def _dt(self) -> float:
        """The length of a substep, which impulses are for."""
        simulation = self._record.joints.simulation
        return simulation.dt / simulation.logic_substeps
