"""Bricks that stand for kinds that Playgraph lacks. Scripts can use their members."""

from ...blend.settings.bricks import Field
from ...blend.settings.bricks.actuators import ACTUATORS
from ...blend.settings.bricks.sensors import SENSORS
from .actuator import SCA_IActuator
from .joystick_bricks import SCA_JoystickSensor
from .sensor import SCA_ISensor
from .steering_actuator import SCA_SteeringActuator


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


class _Steering(SCA_SteeringActuator, kind="PLACEHOLDER", modes="STEERING"):
    """In a file that was imported before there was Steering. It has only what scripts give it."""

    def _field(self, name: str) -> Field:
        return ACTUATORS["STEERING"].fields[name]

    def _prepare(self) -> None:
        super()._prepare()
        own = vars(self._settings)
        if "object" not in own:  # A spawned copy has its template's.
            own |= {name: each.default for name, each in ACTUATORS["STEERING"].fields.items()}
            own |= {"facing": "X", "update_period": 0, "lock_z_velocity": True}  # BGE's defaults.
        self._report("was imported without its settings", "Import the original file again")


class _Vibration(_Actuator, kind="PLACEHOLDER", modes="VIBRATION"):
    """As with a joystick that cannot vibrate."""

    joyindex = duration = 0
    strengthLeft = strengthRight = 0.0
    isVibrating = hasVibration = False
    startVibration = stopVibration = _Actuator._act
