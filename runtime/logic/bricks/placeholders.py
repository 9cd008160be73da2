"""Bricks that stand for kinds that Playgraph lacks. Scripts can use their members, in vain."""

from typing import Any

from .actuator import SCA_IActuator
from .sensor import SCA_ISensor


class _Sensor(SCA_ISensor, kind="PLACEHOLDER"):
    """Never senses anything."""

    def _sense(self, tick: int) -> bool:
        return False


class _Actuator(SCA_IActuator, kind="PLACEHOLDER"):
    """Does nothing."""

    def _act(self) -> None:
        pass


class SCA_JoystickSensor(_Sensor, kind="PLACEHOLDER", modes="JOYSTICK"):
    """As with no joystick plugged in."""

    connected = False
    index = threshold = button = axisSingle = hatSingle = numAxis = numButtons = numHats = 0
    axis, hat, axisValues, hatValues = (1, 0), (1, 0), (0,) * 6, (0,)

    def getButtonActiveList(self) -> list[int]:
        return []

    def getButtonStatus(self, buttonIndex: int) -> bool:
        return False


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


class SCA_VibrationActuator(_Actuator, kind="PLACEHOLDER", modes="VIBRATION"):
    """As with a joystick that cannot vibrate."""

    joyindex = duration = 0
    strengthLeft = strengthRight = 0.0
    isVibrating = hasVibration = False
    startVibration = stopVibration = _Actuator._act
