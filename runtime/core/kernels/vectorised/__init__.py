"""The kernels in plain NumPy, which every Blender has."""
