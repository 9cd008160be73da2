"""Logic bricks in play. Each is the object that scripts see, and works through the same `bge`."""

from .constants import CONSTANTS
from .kinds import TYPES
from .scheduler import Bricks

__all__ = ["CONSTANTS", "TYPES", "Bricks"]
