"""The kernels as Numba loops.

Numba's cache notices a change only in the file that defines a function. After changing a shared
helper, one of `maths` too, or a layout constant, delete `__pycache__` here.
"""
