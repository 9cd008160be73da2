"""The handles through which users see the objects of a game."""

import bpy  # noqa: F401  (as a module, it is what brings mathutils)

from .animated import World
from .game_object import GameObject
from .handle import entity_of, find_entity, object_at, runtime_of, slot_of, transform_of
from .listing import Objects

__all__ = [
    "GameObject", "Objects", "World", "entity_of", "find_entity", "object_at", "runtime_of",
    "slot_of", "transform_of",
]  # fmt: skip
