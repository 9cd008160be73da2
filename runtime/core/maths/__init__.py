"""Vectors, matrices, rotations, boxes and tree order, in arrays or in plain floats."""
