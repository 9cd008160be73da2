"""The wrapper round Rapier, whose Python interface is still changing.

Quaternions are W first. A body's key is the slot of its entity.
"""

from .joint import ImpulseJoint
from .library import IDENTITY, MISSING, Contact, Pose, triple
from .pose_reader import PoseReader
from .raycast_vehicle import Controls, RaycastVehicle, WheelSettings, WheelState
from .shape import Collider, Shape, ShapeDesc, bounds_of_colliders
from .shape_casts import PathCaster, ShapeCaster
from .world import RigidBody, Simulation

__all__ = [
    "IDENTITY", "MISSING", "Collider", "Contact", "Controls", "ImpulseJoint", "PathCaster", "Pose",
    "PoseReader", "RaycastVehicle", "RigidBody", "Shape", "ShapeCaster", "ShapeDesc", "Simulation",
    "WheelSettings", "WheelState", "bounds_of_colliders", "triple",
]  # fmt: skip
