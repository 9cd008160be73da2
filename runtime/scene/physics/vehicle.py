"""Bodies that ride on sprung rays, with an object shown as each wheel."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ...blend.settings import EVERY_GROUP
from ...core.maths.scalar_rotation import from_axes, from_euler
from ..entities.table import Entity
from ..entities.transform import Transform
from .poses import compose
from .rapier import Pose, Suspension, Wheel, WheelSettings

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics


class Vehicle:
    def __init__(self, physics: Physics, chassis: BodyRecord) -> None:
        self._physics, self._chassis = physics, chassis
        self._suspension = Suspension(chassis.body)
        self._shown: list[tuple[Entity, Transform]] = []
        self.wheels: list[Wheel] = []
        self.mask = EVERY_GROUP  # The groups that it drives on.
        self.is_removed = False

    @property
    def alive(self) -> bool:
        is_open = not self._physics.context.graph.closed
        return is_open and self._chassis.entity.alive and not self.is_removed

    def has_chassis_under(self, entity: Entity) -> bool:
        """Whether the chassis is that object, or hangs from it."""
        return self._chassis in self._physics.records_under(entity.slot)

    def add_wheel(self, entity: Entity, mount: WheelSettings) -> None:
        """The object and what hangs from it stop colliding: they would throw the chassis off."""
        physics = self._physics
        physics.record_of(entity)
        for record in self._physics.records_under(entity.slot):
            record.settings = record.settings._replace(type="NO_COLLISION")
            record.is_implied = False
            physics.changed(record)
        self.wheels.append(Wheel(mount, mount.rest_length))
        self._shown.append((entity, Transform(physics.table, entity)))
        end = Vector(mount.point) + Vector(mount.down) * (mount.rest_length + mount.radius)
        self._chassis.wheel_reach += mount.point, (end.x, end.y, end.z)
        physics.instancers.on_reach_changed(self._chassis)

    def pose_of(self, wheel: Wheel) -> Pose:
        """Its X is the axle, and unless it has rolled its Z is up."""
        mount, transform = wheel.settings, self._chassis.transform
        up: Any = -Vector(mount.down)
        ahead = up.cross(mount.axle).normalized()
        x, y, z = (Vector(mount.point) - up * wheel.length)[:]
        rest = (x, y, z), from_axes(ahead.cross(up)[:], ahead[:], up[:])
        turned = (0.0, 0.0, 0.0), from_euler((-wheel.rotation % math.tau, 0.0, wheel.steering))
        return compose(
            (transform.world_position(), transform.world_rotation()), compose(rest, turned)
        )

    def push(self, dt: float) -> None:
        if self.wheels and self._chassis.mode == "dynamic":
            self._suspension.push(self.wheels, dt, self.mask, self._chassis.solid_riders())

    def show(self) -> None:
        for wheel, (entity, transform) in zip(self.wheels, self._shown, strict=True):
            if self._physics.table.is_alive(entity):
                position, turn = self.pose_of(wheel)
                transform.set_world_position(position)
                transform.set_world_rotation(turn)


class Vehicles:
    """The vehicles of a scene: their springs push before each step, and their wheels follow it."""

    def __init__(self, physics: Physics) -> None:
        self._physics, self._all = physics, list[Vehicle]()
        physics.before_step.append(self._push)

    def add(self, chassis: BodyRecord) -> Vehicle:
        self._all.append(vehicle := Vehicle(self._physics, chassis))
        return vehicle

    def place_wheels(self) -> None:
        for vehicle in self._living():
            vehicle.show()

    def _push(self, dt: float) -> None:
        for vehicle in self._living():
            vehicle.push(dt)

    def _living(self) -> list[Vehicle]:
        self._all = [each for each in self._all if each.alive]
        return self._all
