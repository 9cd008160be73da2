"""`playgraph bench`: Playgraph and its peers doing the same work in one process."""

# Each is a module of `works`. They are listed here so that --help need not start Blender.
WORKS = (
    "tick", "propagation", "moving", "rays", "cull", "convert",
    "animation", "followers", "components", "bricks", "spawning", "physics", "memory", "drift",
    "scaling",
)  # fmt: skip
BACK_ENDS = ("numba", "numpy")
