"""Imports every kind of brick, which registers its class, and names the classes for `bge.types`."""

from . import (  # noqa: F401
    action_actuator,
    actuator_sensor,
    armature_bricks,
    collection_actuator,
    collision_ray_sensors,
    constraint_actuator,
    controllers,
    data_actuators,
    data_sensors,
    input_sensors,
    joystick_bricks,
    motion_actuator,
    mouse_over_sensor,
    movement_sensor,
    near_radar_sensors,
    object_actuators,
    placeholders,
    scene_actuators,
    sound_actuator,
    steering_actuator,
    timing_sensors,
    tracking_actuators,
)
from .brick import CLASSES, SCA_ILogicBrick

_BASES: list[type] = [SCA_ILogicBrick, *SCA_ILogicBrick.__subclasses__()]
TYPES = {each.__name__: each for each in (*_BASES, *CLASSES.values()) if each.__name__[0] != "_"}
# In Blender 2.79 many began with KX_.
TYPES |= {
    f"KX_{name}": TYPES[f"SCA_{name}"]
    for name in (
        "CameraActuator", "GameActuator", "MouseActuator", "MouseFocusSensor", "NearSensor",
        "NetworkMessageActuator", "NetworkMessageSensor", "ObjectActuator", "ParentActuator",
        "RadarSensor", "RaySensor", "SceneActuator", "SoundActuator", "StateActuator",
        "TrackToActuator", "VisibilityActuator", "ArmatureSensor", "CollisionSensor",
        "ConstraintActuator", "MovementSensor", "SteeringActuator",
    )
}  # fmt: skip
TYPES |= {
    f"KX_SCA_{name}Actuator": TYPES[f"SCA_{name}Actuator"]
    for name in ("AddObject", "Dynamic", "EndObject", "ReplaceMesh")
}
TYPES["KX_TouchSensor"] = TYPES["SCA_CollisionSensor"]
TYPES["BL_ActionActuator"] = TYPES["BL_ShapeActionActuator"] = TYPES["SCA_ActionActuator"]
TYPES["BL_ArmatureActuator"] = TYPES["SCA_ArmatureActuator"]
