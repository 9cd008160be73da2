"""Where keyframed objects were between two ticks."""

import numpy as np

from ...core.animation.timeline import Timeline
from ...core.arrays import Floats, Ints
from ...core.kernels.transforms import NONE
from ...core.maths.basis import basis_matrices


def keyed_depth(timeline: Timeline, slots: Ints) -> int:
    """How many generations, from these upwards, it takes to include all their keyed ancestors."""
    depth = generation = 0
    while len(slots):
        generation += 1
        depth = generation if timeline.is_playing(slots).any() else depth
        slots = timeline.graph.nodes.parent[slots]
        slots = slots[slots != NONE]
    return depth


def keyed_worlds(timeline: Timeline, slots: Ints, ticks: Floats, depth: int) -> Floats:
    """Their world matrices at those ticks, if only keys move them and their relations are plain."""
    nodes, worlds = timeline.graph.nodes, np.tile(np.eye(4), (len(slots), 1, 1))
    rows = np.arange(len(slots))
    for _ in range(depth):
        basis = basis_matrices(timeline.channels_at(slots, ticks[rows]), nodes.rotation_mode[slots])
        worlds[rows] = nodes.offset[slots] @ basis @ worlds[rows]
        parents = nodes.parent[slots]
        rows, slots = rows[parents != NONE], parents[parents != NONE]
        if not len(rows):
            return worlds
    worlds[rows] = nodes.world[slots] @ worlds[rows]
    return worlds
