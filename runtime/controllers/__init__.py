"""The controllers that need nothing from Blender."""
