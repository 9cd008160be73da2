"""`blenderObject`, and the way back from it."""

from .proxy import ObjectProxy


class BlenderObject(ObjectProxy):
    __slots__ = ()


class BlenderObjectLookup:
    """The part of `KX_Scene` that finds the game object for a Blender object."""

    __slots__ = ()
