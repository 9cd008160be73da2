"""The class of each kind of brick, and their names in `bge.types`."""

from typing import Any

from ...blend.settings.bricks import Brick
from . import (
    controllers,
    data_actuators,
    data_sensors,
    object_actuators,
    timing_sensors,
    tracking_actuators,
)
from .action_actuator import SCA_ActionActuator
from .actuator import SCA_IActuator
from .brick import SCA_ILogicBrick
from .collision_ray_sensors import SCA_CollisionSensor, SCA_RaySensor
from .input_sensors import SCA_KeyboardSensor, SCA_MouseSensor
from .motion_actuator import SCA_ObjectActuator
from .mouse_over_sensor import SCA_MouseFocusSensor
from .near_radar_sensors import SCA_NearSensor, SCA_RadarSensor
from .scene_actuators import SCA_GameActuator, SCA_SceneActuator
from .sensor import SCA_ISensor
from .sound_actuator import SCA_SoundActuator

# By kind, or by kind and mode.
_CLASSES: dict[str, dict[Any, type[SCA_ILogicBrick]]] = {
    "SENSOR": {
        "ALWAYS": timing_sensors.SCA_AlwaysSensor,
        "KEYBOARD": SCA_KeyboardSensor,
        "MOUSE": SCA_MouseSensor,
        ("MOUSE", "OVER"): SCA_MouseFocusSensor,
        ("MOUSE", "OVER_ANY"): SCA_MouseFocusSensor,
        "COLLISION": SCA_CollisionSensor,
        "NEAR": SCA_NearSensor,
        "RADAR": SCA_RadarSensor,
        "RAY": SCA_RaySensor,
        "DELAY": timing_sensors.SCA_DelaySensor,
        "MESSAGE": data_sensors.SCA_NetworkMessageSensor,
        "PROPERTY": data_sensors.SCA_PropertySensor,
        "RANDOM": timing_sensors.SCA_RandomSensor,
    },
    "CONTROLLER": {
        **controllers.GATES,
        "EXPRESSION": controllers.SCA_ExpressionController,
        "PYTHON": controllers.SCA_PythonController,
    },
    "ACTUATOR": {
        "MOTION": SCA_ObjectActuator,
        "EDIT_OBJECT": object_actuators.SCA_AddObjectActuator,
        ("EDIT_OBJECT", "END"): object_actuators.SCA_EndObjectActuator,
        ("EDIT_OBJECT", "REPLACE_MESH"): object_actuators.SCA_ReplaceMeshActuator,
        ("EDIT_OBJECT", "TRACK_TO"): tracking_actuators.SCA_TrackToActuator,
        ("EDIT_OBJECT", "DYNAMICS"): object_actuators.SCA_DynamicActuator,
        "ACTION": SCA_ActionActuator,
        "PROPERTY": data_actuators.SCA_PropertyActuator,
        "MESSAGE": data_actuators.SCA_NetworkMessageActuator,
        "MOUSE": tracking_actuators.SCA_MouseActuator,
        "CAMERA": tracking_actuators.SCA_CameraActuator,
        "PARENT": object_actuators.SCA_ParentActuator,
        "STATE": object_actuators.SCA_StateActuator,
        "VISIBILITY": object_actuators.SCA_VisibilityActuator,
        "SOUND": SCA_SoundActuator,
        "RANDOM": data_actuators.SCA_RandomActuator,
        "SCENE": SCA_SceneActuator,
        "GAME": SCA_GameActuator,
    },
}

_ALL = [SCA_ILogicBrick, SCA_ISensor, controllers.SCA_IController, SCA_IActuator]
_ALL += [each for classes in _CLASSES.values() for each in classes.values()]
TYPES = {each.__name__: each for each in _ALL}
# In Blender 2.79 many began with KX_.
TYPES |= {
    f"KX_{name}": TYPES[f"SCA_{name}"]
    for name in (
        "CameraActuator", "GameActuator", "MouseActuator", "MouseFocusSensor", "NearSensor",
        "NetworkMessageActuator", "NetworkMessageSensor", "ObjectActuator", "ParentActuator",
        "RadarSensor", "RaySensor", "SceneActuator", "SoundActuator", "StateActuator",
        "TrackToActuator", "VisibilityActuator",
    )
}  # fmt: skip
TYPES |= {
    f"KX_SCA_{name}Actuator": TYPES[f"SCA_{name}Actuator"]
    for name in ("AddObject", "Dynamic", "EndObject", "ReplaceMesh")
}
TYPES |= {"KX_TouchSensor": TYPES["SCA_CollisionSensor"], "BL_ActionActuator": SCA_ActionActuator}


def class_of(brick: Brick) -> type[SCA_ILogicBrick]:
    classes = _CLASSES[brick.category]
    return classes.get((brick.kind, brick.values.get("mode")), classes[brick.kind])
