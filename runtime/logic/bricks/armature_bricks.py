"""The Armature sensor and actuator, which read and change a constraint of a bone."""

import math
from typing import Any

from .actuator import SCA_IActuator
from .attributes import Numbered, Setting, Target
from .brick import SCA_ILogicBrick
from .constants import ARMATURE_MODES, ARMATURE_TESTS
from .sensor import SCA_ISensor


def _constraint_of(brick: SCA_ILogicBrick) -> Any:
    own, constraints = brick._settings, getattr(brick.owner, "constraints", None)
    return constraints.get(f"{own.bone}:{own.constraint}") if constraints else None


def _needed_constraint(brick: SCA_ILogicBrick) -> Any:
    if (found := _constraint_of(brick)) is None:
        own = brick._settings
        brick._report(f'finds no constraint "{own.constraint}" on a bone "{own.bone}"')
    return found


class SCA_ArmatureSensor(SCA_ISensor, kind="ARMATURE"):
    """True while the constraint is enabled, or by how far its IK chain is from the target."""

    type, value = Numbered("mode", ARMATURE_TESTS), Setting("value")
    constraint = property(_constraint_of)

    def _sense(self, tick: int) -> bool:
        own = self._settings
        if not own.constraint or (constraint := _needed_constraint(self)) is None:
            self._was = False
            return False
        self._wake()
        if own.mode == "ENABLED":
            return bool(constraint.active)
        error = self._error(constraint, own.mode.startswith("ANGLE"))
        return bool(error < own.value if own.mode.endswith("BELOW") else error > own.value)

    def _error(self, constraint: Any, is_angle: bool) -> float:
        """How far the chain's tip is from its target. It is 0 for what IK does not solve for."""
        authored, target = constraint._authored(), constraint.target
        if authored.type != "IK" or target is None or (is_angle and not authored.use_rotation):
            return 0.0
        goal, world = target.worldTransform, self.owner.worldTransform
        if bone := getattr(target, "channels", {}).get(authored.subtarget):
            goal = goal @ bone.pose_matrix
        tip = self.owner.channels[self._settings.bone]
        if is_angle:
            turn = (
                (world @ tip.pose_matrix).to_quaternion().rotation_difference(goal.to_quaternion())
            )
            return float(min(turn.angle, math.tau - turn.angle))
        end = world @ (tip.pose_tail if authored.use_tail else tip.pose_head)
        return float((end - goal.translation).length)


class SCA_ArmatureActuator(SCA_IActuator, kind="ARMATURE"):
    """Enables or disables the constraint, or sets its target, weight or influence."""

    type, constraint = Numbered("mode", ARMATURE_MODES), property(_constraint_of)
    target, subtarget = Target(), Target(field="pole")
    weight, influence = Setting("weight"), Setting("influence")

    def _update(self, signal: bool | None) -> bool:
        if self._settings.mode == "RUN":  # Constraints always run, so it only stays on.
            return signal is not False
        return super()._update(signal)

    def _act(self) -> None:
        own = self._settings
        if (constraint := _needed_constraint(self)) is None:
            return
        if own.mode in ("ENABLE", "DISABLE"):
            if constraint.active != (
                own.mode == "ENABLE"
            ):  # Setting it leaves the pose to Blender.
                constraint.active = own.mode == "ENABLE"
        elif own.mode == "SET_INFLUENCE":
            constraint.enforce = own.influence
        elif own.mode == "SET_TARGET":
            constraint.target = self.target
            if getattr(constraint._authored(), "pole_target", None):
                constraint.subtarget = self.subtarget
        elif constraint._authored().type == "IK":
            constraint.ik_weight = own.weight
