"""Conversion of Blender data to runtime data. It only reads what belongs to the user."""
