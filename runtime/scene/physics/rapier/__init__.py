"""All that touches Rapier, whose Python interface is still changing. Quaternions are W first."""

from .casts import Caster
from .library import MISSING, STILL, Part, Pose, Solid, Touch, bounds_of_solids
from .link import Link
from .poses import PoseReader
from .sweeper import Sweeper
from .wheels import Mount, Suspension, Wheel
from .world import Rigid, Simulation

__all__ = [
    "MISSING", "STILL", "Caster", "Link", "Mount", "Part", "Pose", "PoseReader", "Rigid",
    "Simulation", "Solid", "Suspension", "Sweeper", "Touch", "Wheel", "bounds_of_solids",
]  # fmt: skip
