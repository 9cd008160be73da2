"""Bricks that stand for kinds that Playgraph lacks. Scripts can use their members, in vain."""

from typing import Any

from ...blend.settings.bricks import Field
from ...blend.settings.bricks.sensors import SENSORS
from .actuator import SCA_IActuator
from .joystick_bricks import SCA_JoystickSensor
from .sensor import SCA_ISensor


class _Sensor(SCA_ISensor, kind="PLACEHOLDER"):
    """Never senses anything."""

    def _sense(self, tick: int) -> bool:
        return False


class _Actuator(SCA_IActuator, kind="PLACEHOLDER"):
    """Does nothing."""

    def _act(self) -> None:
        pass


class _Joystick(_Sensor, SCA_JoystickSensor, kind="PLACEHOLDER", modes="JOYSTICK"):
    """For a control that a pad lacks. Scripts still read the pad through it."""

    def _field(self, name: str) -> Field:
        return SENSORS["JOYSTICK"].fields[name]

    def _prepare(self) -> None:
        super()._prepare()
        for name, field in SENSORS["JOYSTICK"].fields.items():
            vars(self._settings).setdefault(name, field.default)


class SCA_2DFilterActuator(_Actuator, kind="PLACEHOLDER", modes="FILTER_2D"):
    """Warns, once, that it filters nothing."""

    shaderText, value = "", 0.0
    mode = passNumber = disableMotionBlur = 0

    def _act(self) -> None:
        why = "Blender draws the picture, so a Filter 2D actuator does nothing"
        self._bricks.level.session.warn("SCA_2DFilterActuator", why)


class SCA_SteeringActuator(_Actuator, kind="PLACEHOLDER", modes="STEERING"):
    """Leaves its object where it is."""

    target: Any = None
    navmesh: Any = None
    behavior, facingMode, pathUpdatePeriod = 1, 0, 0
    velocity = acceleration = turnspeed = distance = pathLerpFactor = 0.0
    selfterminated = enableVisualization = lockZVelocity = False
    path, steeringVec = (), (0.0, 0.0, 0.0)


class _Vibration(_Actuator, kind="PLACEHOLDER", modes="VIBRATION"):
    """As with a joystick that cannot vibrate."""

    joyindex = duration = 0
    strengthLeft = strengthRight = 0.0
    isVibrating = hasVibration = False
    startVibration = stopVibration = _Actuator._act
