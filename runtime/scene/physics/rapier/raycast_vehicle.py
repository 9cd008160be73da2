"""Rapier's ray-cast vehicle."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ....core.maths.scalar_rotation import Triple
from .library import interaction, rapier, solid_filter, triple
from .world import RigidBody

_ANY_GROUP = 0xFFFFFFFF
_RAPIERS_ROLL = 0.1  # It has no setting for this.
_BULLETS_STRONGEST_SPRING, _ANY_FORCE = 6000.0, 1e30  # In newtons.


class WheelSettings(NamedTuple):
    """A wheel's place in the chassis' space, and its spring for each kilogram of the chassis."""

    point: Triple
    down: Triple
    axle: Triple  # A force drives it along `axle` crossed with `down`.
    rest_length: float
    radius: float
    stiffness: float = 5.88
    bump_damping: float = 0.83
    rebound_damping: float = 0.88
    grip: float = 10.5
    # As in Bullet, its spring gives way, and its engine has no limit and overrides its brake.
    is_bullets: bool = True


class Controls(NamedTuple):
    """What a wheel is told in one step, in radians and newtons."""

    steering: float
    engine_force: float
    brake: float


@dataclass(eq=False, slots=True)
class WheelState:
    """The state and the controls of one wheel."""

    settings: WheelSettings
    length: float  # Of its spring, now.
    rotation: float = 0.0
    steering: float = 0.0
    engine_force: float = 0.0
    brake: float = 0.0
    roll_influence: float = _RAPIERS_ROLL  # The share of its sideways grip that tips the chassis.
    steers: bool = False
    drives: bool = True
    on_ground: bool = False
    load: float = 0.0  # With which it last pressed on the ground.


class RaycastVehicle:
    """A chassis on sprung rays. Z is up, and Y is along it."""

    def __init__(self, chassis: RigidBody) -> None:
        self._chassis, self._world = chassis, chassis.world
        self._settings: list[WheelSettings] = []
        self._controller: Any = None

    def update(
        self,
        wheels: list[WheelState],
        controls: list[Controls],
        dt: float,
        mask: int,
        ignored: Collection[int],
    ) -> None:
        """Give the chassis one step's impulses, and bring the wheels up to date."""
        settings = [wheel.settings for wheel in wheels]
        if settings != self._settings or not self._controller:
            self._settings, self._controller = settings, self._new_controller(settings)
        controller, world = self._controller, self._world
        for index, (wheel, (steering, force, brake)) in enumerate(
            zip(wheels, controls, strict=True)
        ):
            if not wheel.settings.is_bullets:
                force, brake = _within_grip(force, brake, wheel.settings.grip * wheel.load)
            controller.set_steering(index, steering)
            controller.apply_engine_force(index, force)
            controller.set_brake(index, brake * dt)
        before, solid = controller.wheels(), solid_filter(interaction((_ANY_GROUP, mask)), ignored)
        self._chassis.wake()  # Asleep, it would gather the springs' impulses and not gravity's.
        controller.update_vehicle(
            dt, world.rigid_bodies, world.colliders, world.query_pipeline, solid
        )
        for wheel, old, new in zip(wheels, before, controller.wheels(), strict=True):
            wheel.length = new.raycast_info.suspension_length
            wheel.rotation += new.rotation - old.rotation
            wheel.on_ground = new.raycast_info.is_in_contact
            wheel.load = new.wheel_suspension_force if wheel.on_ground else wheel.load
            if wheel.roll_influence != _RAPIERS_ROLL and wheel.on_ground:
                self._add_roll(new, wheel.roll_influence - _RAPIERS_ROLL)

    def _new_controller(self, settings: list[WheelSettings]) -> Any:
        """A controller with those wheels, which Rapier cannot tune once they are added."""
        controller = rapier.DynamicRayCastVehicleController(self._chassis.handle)
        controller.index_up_axis, controller.index_forward_axis = 2, 1
        for each in settings:
            tuning = rapier.WheelTuning(
                each.stiffness,
                each.bump_damping,
                each.rebound_damping,
                friction_slip=each.grip,
                max_suspension_force=_BULLETS_STRONGEST_SPRING if each.is_bullets else _ANY_FORCE,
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


def _within_grip(force: float, brake: float, most: float) -> tuple[float, float]:
    """What the stronger of engine and brake has left over. Rapier limits those only in a skid."""
    left = min(max(abs(force) - brake, -most), most)
    return math.copysign(max(left, 0.0), force), max(-left, 0.0)
