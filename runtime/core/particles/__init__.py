"""Particles as rows of arrays, born and moved as Blender's emitter particle systems do it."""
