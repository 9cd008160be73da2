"""Entities: which Blender object each node of the scene graph stands for."""
