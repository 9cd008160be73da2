"""Matrices, rotations and boxes: in arrays, and one at a time in plain floats."""
