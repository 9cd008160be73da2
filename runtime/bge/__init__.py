"""The old engine's API, as an adapter. Its names are the old engine's, so not in our style."""

from .api import Bge
from .bricks import Bricks

__all__ = ["Bge", "Bricks"]
