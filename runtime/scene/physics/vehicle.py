"""Ray-cast vehicles, with an object shown as each wheel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mathutils import Vector

from ...blend.convert.bodies import FORCE_DRIVEN
from ...blend.settings import EVERY_GROUP
from ...core.errors import DestroyedError, InvalidValueError
from ...core.graph import links
from ...core.maths.scalar_rotation import from_axes, from_euler
from ..entities.table import Entity
from ..entities.transform import Transform
from .poses import compose, relative
from .rapier import IDENTITY, Controls, Pose, RaycastVehicle, WheelSettings, WheelState, triple
from .wheel_fitting import fit_wheels, measure_wheel

if TYPE_CHECKING:
    from .body_record import BodyRecord
    from .physics import Physics


class _Shown(NamedTuple):
    """The object that shows a wheel."""

    entity: Entity
    transform: Transform
    offset: Pose  # From the wheel's own pose.


class VehicleRecord:
    """A chassis and its wheels."""

    def __init__(self, physics: Physics, chassis: BodyRecord) -> None:
        self._physics, self.chassis, self.name = physics, chassis, chassis.entity.definition.name
        if (kind := chassis.settings.type) not in FORCE_DRIVEN:
            raise InvalidValueError(f'"{self.name}" cannot be a vehicle: its body is {kind}')
        self._native = RaycastVehicle(chassis.body)
        self.shown: list[_Shown] = []
        self.wheels: list[WheelState] = []
        self.engine_force = self.brake = self.steering = 0.0  # For the wheels to share.
        self.mask = EVERY_GROUP  # The groups that it drives on.
        self.is_removed = False

    @property
    def alive(self) -> bool:
        is_open = not self._physics.context.graph.closed
        return is_open and self.chassis.entity.alive and not self.is_removed

    @property
    def mass(self) -> float:
        return self.chassis.settings.mass or 1.0  # With none it is static, and has no use for one.

    def living(self) -> VehicleRecord:
        if not self.alive:
            raise DestroyedError(f'The vehicle of "{self.name}" was removed, or has ended')
        return self

    def add_wheel(self, entity: Entity, settings: WheelSettings) -> None:
        """Add a wheel as it is described. Its object is turned so that X is its axle."""
        self._check_wheel(entity)
        self._stop_colliding(entity)
        self._mount(entity, WheelState(settings, settings.rest_length), IDENTITY)

    def fit_wheels(self, entities: list[Entity], radius: float | None) -> None:
        """Add wheels where those objects are. The ones in the front half steer."""
        physics, chassis = self._physics, self.chassis
        if not chassis.settings.mass:
            raise InvalidValueError(f'"{self.name}" cannot be a vehicle: it has no mass')
        for entity in entities:
            self._check_wheel(entity)
        sizes = [measure_wheel(physics.context, chassis, each, radius) for each in entities]
        for entity in entities:
            self._stop_colliding(entity)
        physics.changed(chassis)  # Logic may have just moved it, or a wheel have been a part of it.
        gravity = math.hypot(*chassis.effective_gravity(physics.simulation.gravity))
        fitted = fit_wheels(chassis, sizes, gravity, physics.simulation.dt)
        along = [centre[1] for centre, _ in sizes]
        for entity, settings, (centre, _) in zip(entities, fitted, sizes, strict=True):
            is_front = bool(centre[1] - min(along) > max(along) - centre[1] + 1e-3)
            wheel = WheelState(settings, settings.point[2] - float(centre[2]), steers=is_front)
            wheel.load = self.mass * gravity / len(entities)
            shown = Transform(physics.table, entity)
            pose = shown.world_position(), shown.world_rotation()
            self._mount(entity, wheel, relative(pose, self.pose_of(wheel)))

    def pose_of(self, wheel: WheelState) -> Pose:
        """A wheel's pose in the world. X is the axle, and unless it has rolled Z is up."""
        settings, transform = wheel.settings, self.chassis.transform
        up: Any = -Vector(settings.down)
        ahead = up.cross(settings.axle).normalized()
        centre = triple(Vector(settings.point) - up * wheel.length)
        rest = centre, from_axes(ahead.cross(up)[:], ahead[:], up[:])
        spin = (0.0, 0.0, 0.0), from_euler((-wheel.rotation % math.tau, 0.0, self._angle(wheel)))
        chassis = transform.world_position(), transform.world_rotation()
        return compose(chassis, compose(rest, spin))

    def push(self, dt: float) -> None:
        if (wheels := self.wheels) and self.chassis.mode == "dynamic":
            force = self.engine_force / max(1, sum(each.drives for each in wheels))
            brake = self.brake / len(wheels)
            controls = [
                Controls(self._angle(e), e.engine_force + force * e.drives, e.brake + brake)
                for e in wheels
            ]
            self._native.update(wheels, controls, dt, self.mask, self.chassis.attached_slots())

    def place_wheels(self) -> None:
        for wheel, (entity, transform, offset) in zip(self.wheels, self.shown, strict=True):
            if self._physics.table.is_alive(entity):
                position, rotation = compose(self.pose_of(wheel), offset)
                transform.set_world_position(position)
                transform.set_world_rotation(rotation)

    def _angle(self, wheel: WheelState) -> float:
        return math.fmod(wheel.steering + self.steering * wheel.steers, math.tau)

    def _check_wheel(self, entity: Entity) -> None:
        table, slot = self._physics.table, self.chassis.entity.slot
        holds_chassis = entity.slot in (slot, *links.ancestors(table.graph.nodes, slot))
        if holds_chassis or not table.active[entity.slot]:
            cause = "holds the chassis" if holds_chassis else "is hidden"
            name = entity.definition.name
            raise InvalidValueError(f'"{name}" cannot be a wheel of "{self.name}": it {cause}')

    def _stop_colliding(self, entity: Entity) -> None:
        """Or a wheel's object and its children would throw the chassis."""
        physics = self._physics
        physics.record_of(entity)
        for record in physics.records_under(entity.slot):
            record.settings = record.settings._replace(type="NO_COLLISION")
            record.is_implied = False
            physics.changed(record)

    def _mount(self, entity: Entity, wheel: WheelState, offset: Pose) -> None:
        settings = wheel.settings
        self.wheels.append(wheel)
        self.shown.append(_Shown(entity, Transform(self._physics.table, entity), offset))
        length = settings.rest_length + settings.radius
        end = Vector(settings.point) + Vector(settings.down) * length
        self.chassis.wheel_rays += settings.point, triple(end)
        self._physics.builder.on_altered(self.chassis)


class Vehicles:
    """The vehicles of a scene: their springs push before each step, and their wheels follow it."""

    def __init__(self, physics: Physics) -> None:
        self._physics, self.all = physics, list[VehicleRecord]()

    def add(
        self, chassis: BodyRecord, wheels: Sequence[Entity] = (), radius: float | None = None
    ) -> VehicleRecord:
        vehicle = VehicleRecord(self._physics, chassis)
        if wheels:
            vehicle.fit_wheels(list(wheels), radius)
        if self._push not in self._physics.before_step:
            self._physics.before_step.append(self._push)
        self.all.append(vehicle)
        chassis.vehicle = vehicle
        return vehicle

    def living(self) -> list[VehicleRecord]:
        self.all = [each for each in self.all if each.alive]
        return self.all

    def _push(self, dt: float) -> None:
        for vehicle in self.living():
            vehicle.push(dt)
