"""Logic bricks as data. The names of kinds, fields and choices are the stored format."""

from ..fields import Field
from .actuators import ACTUATORS
from .controllers import CONTROLLERS
from .model import Brick, End, Kind, Logic
from .sensors import SENSORS

KINDS = {"SENSOR": SENSORS, "CONTROLLER": CONTROLLERS, "ACTUATOR": ACTUATORS}

__all__ = ["KINDS", "Brick", "End", "Field", "Kind", "Logic"]
