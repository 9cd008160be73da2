"""The objects of a game, as scripts see them."""

import bpy  # noqa: F401  (as a module, it is what brings mathutils)

from .animated import World
from .game_object import GameObject, object_at
from .listing import Objects, missing

__all__ = ["GameObject", "Objects", "World", "missing", "object_at"]
