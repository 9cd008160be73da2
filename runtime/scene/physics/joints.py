"""Joints between bodies: those of Blender's rigid body constraints, and those that logic makes."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...blend.convert.channel import Channel
from ...core.checks import checked_choice, checked_number
from ...core.errors import DestroyedError, InvalidValueError
from ...core.maths.rotations import quaternion_product
from ..entities.table import Entity
from ..entities.transform import Transform
from .poses import compose, decompose, relative
from .rapier import IDENTITY, ImpulseJoint, Pose

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics

AXES = ("X", "Y", "Z", "ROTATION_X", "ROTATION_Y", "ROTATION_Z")
# The axes that each kind locks. A hinge turns about X, and a slider slides along it.
KINDS = {
    "FIXED": (0, 1, 2, 3, 4, 5), "POINT": (0, 1, 2), "HINGE": (0, 1, 2, 4, 5),
    "SLIDER": (1, 2, 3, 4, 5), "PISTON": (1, 2, 4, 5), "GENERIC": (),
}  # fmt: skip
_BLENDERS_AXES = ("lin_x", "lin_y", "lin_z", "ang_x", "ang_y", "ang_z")
_LIMITED = {"SLIDER": (0,), "PISTON": (0, 3), "GENERIC": range(6), "GENERIC_SPRING": range(6)}
_X_TO_Z = math.sqrt(0.5), 0.0, -math.sqrt(0.5), 0.0
_ENABLED = Channel((), "rigid_body_constraint", "enabled")
_STIFF, _STRONG = 1e9, 1e30


@dataclass(eq=False, slots=True)
class JointRecord:
    """What physics keeps for one joint."""

    joints: Joints
    ends: tuple[BodyRecord | None, BodyRecord]  # None is the world.
    link: ImpulseJoint
    frames: list[Pose]  # In the space of each end.
    owner: Entity | None = None  # The object with the rigid body constraint.
    breaking_force: float = math.inf
    is_enabled: bool = True

    @property
    def name(self) -> str:
        return self.ends[1].entity.definition.name

    @property
    def alive(self) -> bool:
        return self in self.joints.all and not self.joints.physics.context.graph.closed

    def live_joint(self) -> ImpulseJoint:
        if not self.alive:
            raise DestroyedError(f'The joint of "{self.name}" was removed, or has broken')
        return self.link

    def enable(self, is_enabled: bool) -> None:
        if is_enabled != self.is_enabled:
            self.is_enabled = is_enabled
            self.link.set_enabled(is_enabled)

    def offset(self) -> Pose:
        """The second end's frame, in the first's."""
        self.live_joint()
        first, second = (
            compose(decompose(end.transform)[0], frame) if end else frame
            for end, frame in zip(self.ends, self.frames, strict=True)
        )
        return relative(second, first)

    def remove(self) -> None:
        if self.alive:
            del self.joints.all[self]
            self.link.remove()


class Joint:
    """A user's handle to a joint.

    Distances and angles are the second body's, in the joint's axes, from where it was made.
    """

    __slots__ = ("_record",)

    def __init__(self, record: JointRecord) -> None:
        self._record = record

    @property
    def alive(self) -> bool:
        return self._record.alive

    @property
    def force(self) -> float:
        """The greatest force or torque with which it held in the last tick."""
        return self._record.live_joint().force()

    @property
    def breaking_force(self) -> float:
        return self._record.breaking_force

    @breaking_force.setter
    def breaking_force(self, force: float) -> None:
        is_endless = isinstance(force, float) and force == math.inf
        self._record.breaking_force = (
            force if is_endless else self._number("breaking_force", force, 0)
        )

    def limit(self, axis: str, low: float, high: float) -> None:
        """A `low` above `high` frees the axis."""
        ends = self._number("low", low), self._number("high", high)
        self._record.live_joint().set_range(self._axis(axis), *ends)

    def motor(self, axis: str, speed: float, force: float) -> None:
        """Drive the axis at that speed, with at most that force."""
        speed, force = self._number("speed", speed), self._number("force", force, 0)
        self._record.live_joint().set_drive(self._free_axis(axis), speed, 0.0, _STIFF, force)

    def spring(self, axis: str, stiffness: float, damping: float = 0.0) -> None:
        numbers = self._number("stiffness", stiffness, 0), self._number("damping", damping, 0)
        self._record.live_joint().set_drive(
            self._free_axis(axis), 0.0, *numbers, _STRONG * any(numbers)
        )

    def remove(self) -> None:
        self._record.remove()

    def _axis(self, axis: str) -> int:
        return AXES.index(checked_choice(self._record.name, "axis", axis, AXES))

    def _free_axis(self, axis: str) -> int:
        if self._is_locked(axis):
            free = ", ".join(each for each in AXES if not self._is_locked(each)) or "none"
            raise InvalidValueError(
                f'"{self._record.name}": its joint is locked on {axis}. Its free axes are: {free}'
            )
        return self._axis(axis)

    def _is_locked(self, axis: str) -> bool:
        return self._record.live_joint().is_locked(self._axis(axis))

    def _number(self, name: str, value: Any, low: float = -math.inf) -> float:
        return checked_number(self._record.name, name, value, low)


class Joints:
    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        self.all: dict[JointRecord, None] = {}
        self._keyed: list[JointRecord] = []
        self._expected: list[Entity] = []

    def add(
        self,
        first: BodyRecord | None,
        second: BodyRecord,
        frame: Pose,
        locked: Collection[int],
        collides: bool,
    ) -> JointRecord:
        """`frame` is in the world. With no `first`, the joint holds to the world."""
        frames = []
        for end in (first, second):
            pose = decompose(end.transform)[0] if end else IDENTITY
            frames.append(relative(frame, pose))
            if end:
                end.body.teleport(pose)
                self.physics.follow(end)
        base = first.body if first else self.physics.simulation.ground
        link = ImpulseJoint(base, second.body, (frames[0], frames[1]), locked)
        link.set_collides(collides)
        self.all[joint := JointRecord(self, (first, second), link, frames)] = None
        return joint

    def holds(self, record: BodyRecord) -> bool:
        return any(record in joint.ends for joint in self.all)

    def expect(self, entities: list[Entity]) -> None:
        self._expected += [
            each for each in entities if each.definition.object.rigid_body_constraint
        ]

    def enter(self) -> None:
        """Make the constraints of those, now that the bodies are there."""
        expected, self._expected = self._expected, []
        for entity in expected:
            if entity.alive:
                self._convert(entity, entity.definition.object.rigid_body_constraint)

    def leave(self, entities: list[Entity]) -> None:
        gone = set(entities)
        for joint in list(self.all):
            if joint.owner in gone or any(end and end.entity in gone for end in joint.ends):
                joint.remove()

    def before_step(self) -> None:
        for joint in self._keyed:
            if joint.alive and joint.owner:
                joint.enable(self.physics.context.values.value(joint.owner, _ENABLED))

    def after_step(self) -> None:
        for joint in [each for each in self.all if each.breaking_force < math.inf]:
            if joint.link.force() > joint.breaking_force:
                joint.remove()

    def _convert(self, entity: Entity, constraint: Any) -> None:
        context, kind = self.physics.context, constraint.type
        ends = [self._end(entity, each) for each in (constraint.object1, constraint.object2)]
        is_needed = any(end and end.slot in self.physics.records for end in ends)
        is_template = any(end and not self._can_hold(end) for end in ends) or not is_needed
        if is_template and not self.physics.table.active[entity.slot]:
            return
        first, second = (self._record(end) if end and self._can_hold(end) else None for end in ends)
        if first is None or second is None or first is second:
            problem = "its rigid body constraint does not join two bodies that are in play"
            context.converted.report.add(
                entity.definition.object, problem, "Choose both of its objects"
            )
            return
        (position, turn), _ = decompose(Transform(context.table, entity))
        turn = quaternion_product(turn, _X_TO_Z) if kind == "HINGE" else turn
        collides = not constraint.disable_collisions
        joint = self.add(first, second, (position, turn), KINDS.get(kind, ()), collides)
        joint.owner = entity
        # Blender's threshold is an impulse, for one of its own substeps.
        world = context.converted.scene.rigidbody_world
        rate = context.clock.fps * (world.substeps_per_frame if world else 10)
        if constraint.use_breaking and kind != "MOTOR":
            Joint(joint).breaking_force = constraint.breaking_threshold * rate
        _copy_axes(Joint(joint), constraint)
        joint.enable(constraint.enabled)
        if entity.definition.animation and _ENABLED in entity.definition.animation.channels:
            self._keyed = [*(each for each in self._keyed if each.alive), joint]

    def _end(self, owner: Entity, obj: Any) -> Entity | None:
        """A copy of the constraint joins the copies that came with it."""
        context = self.physics.context
        entity = owner.group.find(context.converted.definitions.get(obj), context.main)
        return entity if entity and entity.alive else None

    def _can_hold(self, entity: Entity) -> bool:
        """As in Blender, a passive rigid body is an anchor even if it is hidden."""
        rigid = entity.definition.object.rigid_body
        return entity.slot in self.physics.records or bool(rigid and rigid.type == "PASSIVE")

    def _record(self, entity: Entity) -> BodyRecord:
        record = self.physics.records.get(entity.slot) or self.physics.anchor(entity)
        while record.compound:
            record = record.compound
        return record


def _copy_axes(joint: Joint, constraint: Any) -> None:
    """Blender counts angles and motors the other way round, except a piston's."""
    kind = constraint.type
    limited = (
        {3: "ang_z"} if kind == "HINGE" else {n: _BLENDERS_AXES[n] for n in _LIMITED.get(kind, ())}
    )
    for axis, name in limited.items():
        if getattr(constraint, f"use_limit_{name}"):
            low, high = (getattr(constraint, f"limit_{name}_{end}") for end in ("lower", "upper"))
            joint.limit(
                AXES[axis], *((low, high) if axis < 3 or kind == "PISTON" else (-high, -low))
            )
        spring = name.removeprefix("lin_")
        has_spring = kind == "GENERIC_SPRING" and getattr(constraint, f"use_spring_{spring}")
        if has_spring and not joint._is_locked(AXES[axis]):
            numbers = (
                getattr(constraint, f"spring_{n}_{spring}") for n in ("stiffness", "damping")
            )
            joint.spring(AXES[axis], *numbers)
    for name, driven in (("lin", "X"), ("ang", "ROTATION_X")) if kind == "MOTOR" else ():
        if getattr(constraint, f"use_motor_{name}"):  # Its "impulse" acts as a force.
            speed = getattr(constraint, f"motor_{name}_target_velocity")
            joint.motor(driven, -speed, getattr(constraint, f"motor_{name}_max_impulse"))
