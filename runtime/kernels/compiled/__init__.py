"""The kernels as Numba loops.

Numba notices a change only in the file that defines a cached function, so a compiled function calls
no compiled function of another file.
"""
