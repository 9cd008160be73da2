"""The kernels as Numba loops.

Numba's cache notices a change only in the file that defines a function. After changing a shared
helper or a layout constant, delete `__pycache__` here.
"""
