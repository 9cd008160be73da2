"""What an agent is told to do, and the size that it takes for that."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.bodies import SIMULATED
from ...blend.settings import NavigationSettings
from ...core.animation.playback import BlendPlayback
from ...core.arrays import Floats
from ...core.navigation.size import AgentSize
from .extents import Extent

# A body is given this much more room than it takes, so that physics need not part it from walls.
_CLEARANCE = 1.08
_AXES = {"X": (1, 0, 0), "-X": (-1, 0, 0), "Y": (0, 1, 0), "-Y": (0, -1, 0), "NONE": (0, 0, 0)}


class Order(NamedTuple):
    settings: NavigationSettings  # Its role, target and actions count for nothing here.
    step: float | None = None
    slope: float | None = None
    on_arrive: Callable[[], None] | None = None
    blend: BlendPlayback | None = None


def size_for(order: Order, extent: Extent, body: Any, default: AgentSize) -> AgentSize:
    """What the order leaves out is fitted to the object, or else is the scene's."""
    own, (radius, height, step, slope) = body.settings, default
    if extent.radius and extent.height:
        radius = _rounded_up(extent.radius * (_CLEARANCE if own.type in SIMULATED else 1.0))
        height = _rounded_up(extent.height)
    if own.type == "CHARACTER":
        step, slope = own.step_height, own.max_slope
    return AgentSize(
        order.settings.radius or radius,
        order.settings.height or height,
        step if order.step is None else order.step,
        min(slope if order.slope is None else order.slope, math.radians(85.0)),
    ).usable()


def _rounded_up(length: float) -> float:
    """To within a tenth or so, so that agents of about one size share a surface."""
    unit = 0.05 * 2.0 ** math.floor(math.log2(length / (0.4 if length < 1 else 0.8)) + 1e-4)
    unit = min(unit, 0.1) if length < 4 else unit
    return round(math.ceil(length / unit - 1e-3) * unit, 9)


def forward_axis(name: str, matrix: Floats, body: Any) -> Floats:
    """The axis of its own that it turns to face where it goes."""
    own, axis = body.settings, np.array(_AXES[name], float)
    if own.type == "RIGID_BODY" and not all(own.lock_rotation[:2]):  # It rolls as it will.
        return np.zeros(3)
    x, y, z = matrix[:3, 1]
    if axis[1] and abs(z) > math.hypot(x, y):  # Y is up, as in an imported rig.
        return np.array((0.0, 0.0, -axis[1] * np.sign(z)))
    return axis
