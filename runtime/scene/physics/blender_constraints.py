"""Converting Blender's rigid body constraints into joints."""

import math
from collections.abc import Callable
from typing import Any

from ...blend.convert.channel import Channel
from ...core.maths.rotations import quaternion_product
from ..entities.table import Entity
from ..entities.transform import Transform
from .body_record import BodyRecord, Records
from .context import PhysicsContext
from .joints import AXES, KINDS, Joint, JointRecord, Joints
from .poses import decompose

_BLENDERS_AXES = ("lin_x", "lin_y", "lin_z", "ang_x", "ang_y", "ang_z")
_LIMITED = {"SLIDER": (0,), "PISTON": (0, 3), "GENERIC": range(6), "GENERIC_SPRING": range(6)}
_X_TO_Z = math.sqrt(0.5), 0.0, -math.sqrt(0.5), 0.0
_ENABLED = Channel((), "rigid_body_constraint", "enabled")


class BlenderConstraints:
    def __init__(
        self,
        context: PhysicsContext,
        records: Records,
        joints: Joints,
        new_anchor: Callable[[Entity], BodyRecord],
    ) -> None:
        self._context, self._records = context, records
        self._joints, self._new_anchor = joints, new_anchor
        self._queued: list[Entity] = []
        self._keyed: list[JointRecord] = []  # Those whose Enabled is animated.

    def queue(self, entities: list[Entity]) -> None:
        self._queued += [each for each in entities if each.definition.object.rigid_body_constraint]

    def convert_queued(self) -> None:
        """Make their joints, once the bodies are there."""
        queued, self._queued = self._queued, []
        for entity in queued:
            if entity.alive:
                self._convert(entity, entity.definition.object.rigid_body_constraint)

    def before_step(self) -> None:
        for joint in self._keyed:
            if joint.alive and joint.owner:
                joint.enable(self._context.values.value(joint.owner, _ENABLED))

    def _convert(self, entity: Entity, constraint: Any) -> None:
        context, kind = self._context, constraint.type
        ends = [context.find(entity, each) for each in (constraint.object1, constraint.object2)]
        is_needed = any(end and end.slot in self._records for end in ends)
        is_template = any(end and not self._can_hold(end) for end in ends) or not is_needed
        if is_template and not context.table.active[entity.slot]:
            return
        first, second = (self._record(end) if end and self._can_hold(end) else None for end in ends)
        if first is None or second is None or first is second:
            problem = "its rigid body constraint does not join two bodies that are in play"
            context.report(entity.definition, problem, "Choose both of its objects")
            return
        (position, rotation), _ = decompose(Transform(context.table, entity))
        frame = position, quaternion_product(rotation, _X_TO_Z) if kind == "HINGE" else rotation
        collides = not constraint.disable_collisions
        joint = self._joints.add(first, second, frame, KINDS.get(kind, ()), collides)
        joint.owner = entity
        # Blender's threshold is an impulse, for one of its own substeps.
        world = context.converted.scene.rigidbody_world
        rate = context.clock.fps * (world.substeps_per_frame if world else 10)
        if constraint.use_breaking and kind != "MOTOR":
            Joint(joint).breaking_force = constraint.breaking_threshold * rate
        _copy_axes(joint, constraint)
        joint.enable(constraint.enabled)
        if entity.definition.animation and _ENABLED in entity.definition.animation.channels:
            self._keyed = [*(each for each in self._keyed if each.alive), joint]

    def _can_hold(self, entity: Entity) -> bool:
        """Whether it can be an end. As in Blender, a passive rigid body can even if hidden."""
        rigid = entity.definition.object.rigid_body
        return entity.slot in self._records or bool(rigid and rigid.type == "PASSIVE")

    def _record(self, entity: Entity) -> BodyRecord:
        record = self._records.get(entity.slot) or self._new_anchor(entity)
        while record.compound:
            record = record.compound
        return record


def _copy_axes(record: JointRecord, constraint: Any) -> None:
    """Copy limits, springs and motors. Blender reverses motors, and angles but for a piston's."""
    joint, kind = Joint(record), constraint.type
    limited = {axis: _BLENDERS_AXES[axis] for axis in _LIMITED.get(kind, ())}
    for axis, name in ({3: "ang_z"} if kind == "HINGE" else limited).items():
        if getattr(constraint, f"use_limit_{name}"):
            low, high = (getattr(constraint, f"limit_{name}_{end}") for end in ("lower", "upper"))
            ends = (low, high) if axis < 3 or kind == "PISTON" else (-high, -low)
            joint.limit(AXES[axis], *ends)
        spring = name.removeprefix("lin_")
        has_spring = kind == "GENERIC_SPRING" and getattr(constraint, f"use_spring_{spring}")
        if has_spring and not record.joint.is_locked(axis):
            stiffness = getattr(constraint, f"spring_stiffness_{spring}")
            joint.spring(AXES[axis], stiffness, getattr(constraint, f"spring_damping_{spring}"))
    for name, driven in (("lin", "X"), ("ang", "ROTATION_X")) if kind == "MOTOR" else ():
        if getattr(constraint, f"use_motor_{name}"):  # Its "impulse" acts as a force.
            speed = getattr(constraint, f"motor_{name}_target_velocity")
            joint.motor(driven, -speed, getattr(constraint, f"motor_{name}_max_impulse"))
