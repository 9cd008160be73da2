"""Joints between bodies: their records, the handle that users hold, and those of a scene."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Quaternion

from ...blend.convert.bodies import SIMULATED
from ...core.checks import checked_choice, checked_number
from ...core.errors import DestroyedError, InvalidValueError
from ...core.graph import SceneGraph
from ...core.maths.scalar_rotation import rotation_rows
from ..entities.table import Entity
from .body_record import BodyRecord
from .pose_sync import PoseSync
from .poses import compose, relative, world_pose
from .rapier import IDENTITY, ImpulseJoint, Pose, Simulation

AXES = ("X", "Y", "Z", "ROTATION_X", "ROTATION_Y", "ROTATION_Z")
# The axes that each kind locks. A hinge rotates about X, and a slider slides along it.
KINDS = {
    "FIXED": (0, 1, 2, 3, 4, 5), "POINT": (0, 1, 2), "HINGE": (0, 1, 2, 4, 5),
    "SLIDER": (1, 2, 3, 4, 5), "PISTON": (1, 2, 4, 5), "GENERIC": (),
}  # fmt: skip
_STIFF, _STRONG = 1e9, 1e30


@dataclass(eq=False, slots=True)
class JointRecord:
    """What physics keeps for one joint."""

    joints: Joints
    ends: tuple[BodyRecord | None, BodyRecord]  # None is the world.
    joint: ImpulseJoint
    frames: list[Pose]  # In the space of each end.
    owner: Entity | None = None  # The object with the rigid body constraint.
    breaking_force: float = math.inf
    is_enabled: bool = True

    @property
    def name(self) -> str:
        return self.ends[1].entity.definition.name

    @property
    def alive(self) -> bool:
        return self in self.joints.all and not self.joints.graph.closed

    def live_joint(self) -> ImpulseJoint:
        if not self.alive:
            raise DestroyedError(f'The joint of "{self.name}" was removed, or has broken')
        return self.joint

    def enable(self, is_enabled: bool) -> None:
        if is_enabled != self.is_enabled:
            self.is_enabled = is_enabled
            self.joint.set_enabled(is_enabled)

    def offset(self) -> Pose:
        """The second end's frame, in the first's."""
        self.live_joint()
        first, second = (
            compose(world_pose(end.transform), frame) if end else frame
            for end, frame in zip(self.ends, self.frames, strict=True)
        )
        return relative(second, first)

    def fit_to_locks(self) -> None:
        """Leave to the bodies' own locks what those hold already, if they keep them in a plane."""
        free = [end for end in self.ends if end and end.settings.type in SIMULATED]
        moves, turns = np.zeros((2, 3), bool)
        for own in (end.settings for end in free):
            moves |= np.logical_not(own.lock_location)
            turns |= np.logical_not(own.lock_rotation) & (own.type == "RIGID_BODY")
        if turns.sum() > 1 or not any(any(_locks_of(end)) for end in free):
            self.joint.set_freedom(None)
            return
        moves |= np.roll(turns, 1) | np.roll(turns, 2)  # Turning moves the pivot across its axis.
        first = self.ends[0]
        _, rotation = compose(world_pose(first.transform) if first else IDENTITY, self.frames[0])
        axes = np.transpose(rotation_rows(rotation))
        self.joint.set_freedom(np.kron(np.eye(2), axes) * np.concatenate((moves, turns)))

    def remove(self) -> None:
        if self.alive:
            del self.joints.all[self]
            self.joint.remove()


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
    def enabled(self) -> bool:
        """Whether it holds. Unlike removing it, turning it off can be undone."""
        return self.alive and self._record.is_enabled

    @enabled.setter
    def enabled(self, is_enabled: bool) -> None:
        if bool(is_enabled) != self.enabled:
            self._record.live_joint()
            self._record.enable(bool(is_enabled))

    def position(self, axis: str) -> float:
        """The distance along that axis, or the XYZ Euler angle about it."""
        position, rotation = self._record.offset()
        return float((*position, *Quaternion(rotation).to_euler()[:])[self._axis(axis)])

    @property
    def force(self) -> float:
        """The greatest force or torque with which it held in the last tick."""
        return self._record.live_joint().force()

    @property
    def breaking_force(self) -> float:
        return self._record.breaking_force

    @breaking_force.setter
    def breaking_force(self, force: float) -> None:
        if not (isinstance(force, float) and force == math.inf):
            force = self._number("breaking_force", force, 0)
        self._record.breaking_force = force

    def limit(self, axis: str, low: float, high: float) -> None:
        """Limit an axis to a range. A `low` above `high` frees it."""
        ends = self._number("low", low), self._number("high", high)
        self._record.live_joint().set_limits(self._axis(axis), *ends)

    def motor(self, axis: str, speed: float, force: float) -> None:
        """Drive the axis at that speed, with at most that force."""
        speed, force = self._number("speed", speed), self._number("force", force, 0)
        self._record.live_joint().set_motor(self._free_axis(axis), speed, 0.0, _STIFF, force)

    def spring(self, axis: str, stiffness: float, damping: float = 0.0) -> None:
        numbers = self._number("stiffness", stiffness, 0), self._number("damping", damping, 0)
        joint = self._record.live_joint()
        joint.set_motor(self._free_axis(axis), 0.0, *numbers, _STRONG * any(numbers))

    def remove(self) -> None:
        self._record.remove()

    def _axis(self, axis: str) -> int:
        return AXES.index(checked_choice(self._record.name, "axis", axis, AXES))

    def _free_axis(self, axis: str) -> int:
        name, is_locked = self._record.name, self._record.joint.is_locked
        if is_locked(number := self._axis(axis)):
            free = ", ".join(each for n, each in enumerate(AXES) if not is_locked(n)) or "none"
            problem = f"its joint is locked on {axis}. Its free axes are: {free}"
            raise InvalidValueError(f'"{name}": {problem}')
        return number

    def _number(self, name: str, value: Any, low: float = -math.inf) -> float:
        return checked_number(self._record.name, name, value, low)


class Joints:
    """The joints of a scene."""

    def __init__(self, graph: SceneGraph, simulation: Simulation, pose_sync: PoseSync) -> None:
        self.graph, self.simulation, self._pose_sync = graph, simulation, pose_sync
        self.all: dict[JointRecord, None] = {}
        self._locks: dict[
            Entity, tuple[bool, ...]
        ] = {}  # Of the ends, as the joints last saw them.

    def add(
        self,
        first: BodyRecord | None,
        second: BodyRecord,
        frame: Pose,
        locked: Collection[int],
        collides: bool,
    ) -> JointRecord:
        """Add a joint at `frame`, which is in the world. With no `first`, it holds to the world."""
        frames = []
        for end in (first, second):
            pose = world_pose(end.transform) if end else IDENTITY
            frames.append(relative(frame, pose))
            if end:
                end.body.teleport(pose)
                self._locks[end.entity] = _locks_of(end)
                self._pose_sync.is_synced[end.entity.slot] = True
        base = first.body if first else self.simulation.ground
        joint = ImpulseJoint(base, second.body, collides, frames, locked)
        self.all[record := JointRecord(self, (first, second), joint, frames)] = None
        record.fit_to_locks()
        return record

    def on_settings(self, record: BodyRecord) -> None:
        if record.entity in self._locks and self._locks[record.entity] != _locks_of(record):
            self._locks[record.entity] = _locks_of(record)
            for joint in self.all:
                if record in joint.ends:
                    joint.fit_to_locks()

    def holds(self, record: BodyRecord) -> bool:
        return any(record in joint.ends for joint in self.all)

    def leave(self, entities: list[Entity]) -> None:
        gone = set(entities)
        for entity in gone & self._locks.keys():
            del self._locks[entity]
        for joint in list(self.all):
            if joint.owner in gone or any(end and end.entity in gone for end in joint.ends):
                joint.remove()

    def after_step(self) -> None:
        for record in [each for each in self.all if each.breaking_force < math.inf]:
            if record.joint.force() > record.breaking_force:
                record.remove()


def _locks_of(record: BodyRecord) -> tuple[bool, ...]:
    return (*record.settings.lock_location, *record.settings.lock_rotation)
