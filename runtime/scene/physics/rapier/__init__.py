"""All that touches Rapier, whose Python interface is still changing. Quaternions are W first."""

from .casts import Caster
from .library import IDENTITY, MISSING, Contact, Pose, Shape, ShapeDesc, bounds_of_colliders
from .link import ImpulseJoint
from .poses import PoseReader
from .sweeper import Sweeper
from .wheels import Suspension, Wheel, WheelSettings
from .world import RigidBody, Simulation

__all__ = [
    "IDENTITY",
    "MISSING",
    "Caster",
    "Contact",
    "ImpulseJoint",
    "Pose",
    "PoseReader",
    "RigidBody",
    "Shape",
    "ShapeDesc",
    "Simulation",
    "Suspension",
    "Sweeper",
    "Wheel",
    "WheelSettings",
    "bounds_of_colliders",
]  # fmt: skip
