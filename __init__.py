"""Playgraph: a game runtime for stock Blender."""
