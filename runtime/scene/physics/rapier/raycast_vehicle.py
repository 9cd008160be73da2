"""Rapier's ray-cast vehicle."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....core.maths.scalar_rotation import Triple
from .library import interaction, rapier, solid_filter, triple
from .world import RigidBody

_ANY_GROUP = 0xFFFFFFFF
_RAPIERS_ROLL = 0.1  # It has no setting for this.


class WheelSettings(NamedTuple):
    """A wheel's place in the chassis' space, and its spring for each kilogram of the chassis."""

    point: Triple
    down: Triple
    axle: Triple  # A force drives it along `axle` crossed with `down`.
    rest_length: float
    radius: float
    stiffness: float = 5.88
    compression: float = 0.83
    damping: float = 0.88
    friction: float = 10.5


@dataclass(eq=False, slots=True)
class Wheel:
    """The state and the controls of one wheel."""

    settings: WheelSettings
    length: float  # Of its spring, now.
    rotation: float = 0.0
    steering: float = 0.0
    force: float = 0.0
    brake: float = 0.0  # An impulse for each substep.
    roll: float = _RAPIERS_ROLL  # The fraction of its sideways grip that tips the chassis.


class RaycastVehicle:
    """A chassis on sprung rays. Z is up, and Y is along it."""

    def __init__(self, chassis: RigidBody) -> None:
        self._chassis, self._world = chassis, chassis.world
        self._settings: list[WheelSettings] = []
        self._controller: Any = None

    def update(self, wheels: list[Wheel], dt: float, mask: int, ignored: Collection[int]) -> None:
        """Give the chassis one step's impulses, and bring the wheels up to date."""
        settings = [wheel.settings for wheel in wheels]
        if settings != self._settings or not self._controller:
            self._settings, self._controller = settings, self._new_controller(settings)
        controller, world = self._controller, self._world
        for index, wheel in enumerate(wheels):
            controller.set_steering(index, wheel.steering)
            controller.apply_engine_force(index, wheel.force)
            controller.set_brake(index, wheel.brake * self._chassis.simulation.logic_substeps)
        before, solid = controller.wheels(), solid_filter(interaction((_ANY_GROUP, mask)), ignored)
        self._chassis.wake()  # Asleep, it would gather the springs' impulses and not gravity's.
        controller.update_vehicle(
            dt, world.rigid_bodies, world.colliders, world.query_pipeline, solid
        )
        for wheel, old, new in zip(wheels, before, controller.wheels(), strict=True):
            wheel.length = new.raycast_info.suspension_length
            wheel.rotation += new.rotation - old.rotation
            if wheel.roll != _RAPIERS_ROLL and new.raycast_info.is_in_contact:
                self._add_roll(new, wheel.roll - _RAPIERS_ROLL)

    def _new_controller(self, settings: list[WheelSettings]) -> Any:
        """A controller with those wheels, which Rapier cannot tune once they are added."""
        controller = rapier.DynamicRayCastVehicleController(self._chassis.handle)
        controller.index_up_axis, controller.index_forward_axis = 2, 1
        for each in settings:
            tuning = rapier.WheelTuning(
                each.stiffness, each.compression, each.damping, friction_slip=each.friction
            )
            controller.add_wheel(
                each.point, each.down, each.axle, each.rest_length, each.radius, tuning
            )
        return controller

    def _add_roll(self, wheel: Any, fraction: float) -> None:
        body = self._chassis.native
        up = body.position.transform_vector((0.0, 0.0, 1.0))
        height = up.dot(wheel.raycast_info.contact_point_ws) - up.dot(triple(body.center_of_mass))
        body.apply_torque_impulse(up.cross(wheel.axle) * (height * fraction * wheel.side_impulse))
