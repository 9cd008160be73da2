"""Joints as Rapier holds them."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from ....core.arrays import Floats
from .library import IDENTITY, Pose, isometry, rapier
from .world import RigidBody

_AXES = ("LIN_X", "LIN_Y", "LIN_Z", "ANG_X", "ANG_Y", "ANG_Z")
_LEAST_PART = 0.02  # An axis within about a degree of a body's locked one counts as that one.


class ImpulseJoint:
    """A joint. Its axes are numbered: along X, Y and Z of its frames, then about them."""

    def __init__(
        self,
        first: RigidBody,
        second: RigidBody,
        collides: bool,
        frames: Sequence[Pose] = (IDENTITY, IDENTITY),
        locked: Collection[int] = (),
    ) -> None:
        self.simulation, self._ends = first.simulation, (first, second)
        self._joints = first.world.impulse_joints
        self._locked = set(locked)
        self._freedom: Floats | None = None
        joint = rapier.GenericJoint(self._mask())
        joint.local_frame1, joint.local_frame2 = map(isometry, frames)
        self._handle = self._joints.insert(first.handle, second.handle, joint)
        self._edit(lambda joint: setattr(joint, "contacts_enabled", collides))

    def remove(self) -> None:
        self._joints.remove(self._handle)

    def set_enabled(self, is_enabled: bool) -> None:
        self._edit(lambda joint: joint.set_enabled(is_enabled))

    def is_locked(self, axis: int) -> bool:
        return axis in self._locked

    def set_freedom(self, freedom: Floats | None) -> None:
        """Give each axis's part in the ways that the ends can move, (6, n). None is every way."""
        if freedom is not None or self._freedom is not None:
            self._freedom = freedom
            self._edit(lambda joint: setattr(joint, "locked_axes", self._mask()))

    def set_limits(self, axis: int, low: float, high: float) -> None:
        """Limit an axis. It is locked if both are 0, and free if `low` is the greater."""
        self._locked = self._locked | {axis} if low == high == 0 else self._locked - {axis}

        def change(joint: Any) -> None:
            joint.locked_axes = self._mask()
            if low <= high or joint.limits(_axis(axis)):
                joint.set_limits(_axis(axis), *((low, high) if low <= high else (-1e30, 1e30)))

        self._edit(change)

    def set_motor(
        self, axis: int, speed: float, stiffness: float, damping: float, max_force: float
    ) -> None:
        def change(joint: Any) -> None:
            joint.set_motor_model(_axis(axis), rapier.MotorModel.FORCE_BASED)
            joint.set_motor(_axis(axis), 0.0, speed, stiffness, damping)
            joint.set_motor_max_force(_axis(axis), max_force)

        self._edit(change)

    def force(self) -> float:
        """The greatest force on any one axis, in the last step."""
        impulse = max(map(abs, self._joints[self._handle].impulses))
        return float(impulse * self.simulation.substeps / self.simulation.dt)

    def _mask(self) -> Any:
        axes = sorted(self._locked)
        if self._freedom is not None:
            axes = [axes[row] for row in _independent(self._freedom[axes])]
        return rapier.JointAxesMask(sum(1 << axis for axis in axes))

    def _edit(self, change: Callable[[Any], None]) -> None:
        joint = self._joints[self._handle]
        change(data := joint.data)
        joint.data = data
        for end in self._ends:
            end.wake()


def _independent(rows: Floats) -> list[int]:
    """The rows that say something new. Any other would have Rapier divide by almost zero."""
    kept = []
    while len(rows) and (lengths := np.linalg.norm(rows, axis=1)).max() > _LEAST_PART:
        kept.append(row := int(lengths.argmax()))
        unit = rows[row] / lengths[row]
        rows = rows - np.outer(rows @ unit, unit)
    return kept


def _axis(number: int) -> Any:
    return getattr(rapier.JointAxis, _AXES[number])
