"""The settings of wheels, from their objects: the vehicle is to rest just as it was modelled."""

import math

import numpy as np

from ...blend.convert.instanced import merged
from ...core.arrays import Floats
from ...core.errors import InvalidValueError
from ...core.graph import links
from ...core.maths.scalar_rotation import rotation_rows
from ..entities.table import Entity
from .body_record import BodyRecord
from .context import PhysicsContext
from .poses import world_pose
from .rapier import WheelSettings

_SAG, _BUMP_TRAVEL = 0.3, 0.5  # Of the radius. A car's wheel then bounces at about 1.5 Hz.
_DAMPING_RATIO = 0.5
_GRIP = 1.2  # A good tyre on a dry road.
_LEAST_LOAD = 0.2  # Of an even share.
_EARTH = 9.81
# At rest, a damper finds the chassis falling with this share of the speed that a tick adds.
_SINKING = 0.4


def measure_wheel(
    context: PhysicsContext, chassis: BodyRecord, wheel: Entity, radius: float | None
) -> tuple[Floats, float]:
    """Its centre in the chassis' space, and its radius: those of all that it draws."""
    context.graph.update()
    world = context.graph.nodes.world
    parts = map(context.table.by_slot.__getitem__, links.subtree(context.graph.nodes, wheel.slot))
    drawn = [each for each in parts if each.definition.is_drawn]
    pieces = [np.empty((0, 3))] + [
        merged(shape).vertices @ world[each.slot, :3, :3].T + world[each.slot, :3, 3]
        for each, shape in zip(drawn, context.bvh.geometries_of(drawn), strict=True)
    ]
    points = np.concatenate(pieces)
    local = _in_chassis(chassis, points if len(points) else world[[wheel.slot], :3, 3])
    low, high = local.min(axis=0), local.max(axis=0)
    if not (radius := radius or float(high[2] - low[2]) / 2) > 1e-6:
        name = wheel.definition.name
        raise InvalidValueError(f'"{name}" has no mesh to take its size from, so give a radius')
    return (low + high) / 2, radius


def fit_wheels(
    chassis: BodyRecord, wheels: list[tuple[Floats, float]], gravity: float, dt: float
) -> list[WheelSettings]:
    """Springs that hold the chassis level, with each wheel's centre where it is now."""
    gravity, count = gravity or _EARTH, len(wheels)
    middle = _in_chassis(chassis, np.array(chassis.body.centre_of_mass()))
    arms = np.array([centre for centre, _ in wheels]) - middle
    # Each one's share of the weight: the most even that tips it neither way.
    balance = np.vstack((np.ones(count), arms[:, :2].T))
    loads = np.linalg.lstsq(balance, (1.0, 0.0, 0.0), rcond=1e-3)[0].clip(_LEAST_LOAD / count)
    loads /= loads.sum()
    # A spring that is stiff for the length of a tick would shake the chassis ever harder.
    levers, yields = np.cross(arms, (0.0, 0.0, 1.0)), np.linalg.pinv(chassis.body.inertia())
    lightness = 1.0 + chassis.settings.mass * loads @ ((levers @ yields) * levers).sum(axis=1)
    fastest, found = 1.0 / (dt * float(lightness)), []
    for (centre, radius), load in zip(wheels, loads.tolist(), strict=True):
        rate = min(math.sqrt(gravity / (_SAG * radius)), fastest)
        travel, damping = _BUMP_TRAVEL * radius, 2.0 * _DAMPING_RATIO * rate * load
        x, y, z = centre.tolist()
        mount = (x, y, z + travel), (0.0, 0.0, -1.0), (1.0, 0.0, 0.0)
        spring = load * rate * rate, damping, damping
        length = travel + gravity * (1.0 / rate - 2.0 * _DAMPING_RATIO * _SINKING * dt) / rate
        found.append(WheelSettings(*mount, length, radius, *spring, _GRIP, is_bullets=False))
    return found


def _in_chassis(chassis: BodyRecord, points: Floats) -> Floats:
    position, rotation = world_pose(chassis.transform)
    return np.asarray((points - position) @ np.array(rotation_rows(rotation)))
