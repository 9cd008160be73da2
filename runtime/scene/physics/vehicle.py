"""Ray-cast vehicles, with an object shown as each wheel."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from mathutils import Vector

from ...blend.convert.bodies import FORCE_DRIVEN
from ...blend.settings import EVERY_GROUP
from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import from_axes, from_euler
from ..entities.table import Entity
from ..entities.transform import Transform
from .poses import compose
from .rapier import Pose, RaycastVehicle, Wheel, WheelSettings, triple

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics


class Vehicle:
    """A chassis and its wheels."""

    def __init__(self, physics: Physics, chassis: BodyRecord) -> None:
        self._physics, self._chassis = physics, chassis
        self._native = RaycastVehicle(chassis.body)
        self._objects: list[tuple[Entity, Transform]] = []
        self.wheels: list[Wheel] = []
        self.mask = EVERY_GROUP  # The groups that it drives on.
        self.is_removed = False

    @property
    def alive(self) -> bool:
        is_open = not self._physics.context.graph.closed
        return is_open and self._chassis.entity.alive and not self.is_removed

    def has_chassis_under(self, entity: Entity) -> bool:
        """Whether the chassis is that object, or a descendant of it."""
        return self._chassis in self._physics.records_under(entity.slot)

    def add_wheel(self, entity: Entity, settings: WheelSettings) -> None:
        """Add a wheel. Its object and its children stop colliding, or would throw the chassis."""
        physics = self._physics
        physics.record_of(entity)
        for record in physics.records_under(entity.slot):
            record.settings = record.settings._replace(type="NO_COLLISION")
            record.is_implied = False
            physics.changed(record)
        self.wheels.append(Wheel(settings, settings.rest_length))
        self._objects.append((entity, Transform(physics.table, entity)))
        length = settings.rest_length + settings.radius
        end = Vector(settings.point) + Vector(settings.down) * length
        self._chassis.wheel_rays += settings.point, triple(end)
        physics.builder.on_altered(self._chassis)

    def pose_of(self, wheel: Wheel) -> Pose:
        """A wheel's pose in the world. X is the axle, and unless it has rolled Z is up."""
        settings, transform = wheel.settings, self._chassis.transform
        up: Any = -Vector(settings.down)
        ahead = up.cross(settings.axle).normalized()
        centre = triple(Vector(settings.point) - up * wheel.length)
        rest = centre, from_axes(ahead.cross(up)[:], ahead[:], up[:])
        spin = (0.0, 0.0, 0.0), from_euler((-wheel.rotation % math.tau, 0.0, wheel.steering))
        chassis = transform.world_position(), transform.world_rotation()
        return compose(chassis, compose(rest, spin))

    def push(self, dt: float) -> None:
        if self.wheels and self._chassis.mode == "dynamic":
            self._native.update(self.wheels, dt, self.mask, self._chassis.attached_slots())

    def place_wheels(self) -> None:
        for wheel, (entity, transform) in zip(self.wheels, self._objects, strict=True):
            if self._physics.table.is_alive(entity):
                position, rotation = self.pose_of(wheel)
                transform.set_world_position(position)
                transform.set_world_rotation(rotation)


class Vehicles:
    """The vehicles of a scene: their springs push before each step, and their wheels follow it."""

    def __init__(self, physics: Physics) -> None:
        self._physics, self.all = physics, list[Vehicle]()

    def add(self, chassis: BodyRecord) -> Vehicle:
        if (kind := chassis.settings.type) not in FORCE_DRIVEN:
            name = chassis.entity.definition.name
            raise InvalidValueError(f'"{name}" cannot be a vehicle: its body is {kind}')
        if self._push not in self._physics.before_step:
            self._physics.before_step.append(self._push)
        self.all.append(vehicle := Vehicle(self._physics, chassis))
        return vehicle

    def living(self) -> list[Vehicle]:
        self.all = [each for each in self.all if each.alive]
        return self.all

    def _push(self, dt: float) -> None:
        for vehicle in self.living():
            vehicle.push(dt)
