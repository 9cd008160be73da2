"""Logic bricks in play. Each is the object that scripts see, and works through the same `bge`."""

from ...session.session import Session
from ..bge.api import Bge
from .constants import CONSTANTS
from .registry import TYPES
from .scheduler import Bricks

__all__ = ["Bricks", "bge_with_bricks"]


def bge_with_bricks(session: Session) -> Bge:
    """The `bge` modules of one play, with the bricks' classes and constants in them."""
    return Bge(session, TYPES, CONSTANTS)
