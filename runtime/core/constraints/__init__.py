"""The common constraints, as Blender evaluates them, for many objects or bones at a time."""
