"""Finding the objects that would stretch the tree, and free slots near them."""

import numpy as np

from ...arrays import Floats, Floats32, Ints
from ...maths.boxes import areas
from ..spatial import BEAM_WIDTH, NOTHING, OBJECT, WIDTH

# Boxes that want the same free slot try again this often before they give up.
_ROUNDS = 4
# Boxes per pass: enough to hide the cost of a NumPy call, few enough to stay in cache.
_CHUNK = 256
_LANES = np.arange(WIDTH)


def outliers(nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32) -> Ints:
    above, lanes = np.divmod(first_leaf // WIDTH - 1 + slots // WIDTH**2, WIDTH)
    homes, own = nodes[above, :, lanes].T.copy(), boxes.T
    gaps = np.maximum(own[:3] - homes[3:], homes[:3] - own[3:], order="C").max(0)
    return np.flatnonzero((gaps > (homes[3:] - homes[:3]).max(0)) & (gaps < np.inf))


def nearby_free_slots(
    nodes: Floats32, first_leaf: int, occupants: Ints, end: int, boxes: Floats32
) -> Ints:
    leaf_count = end // WIDTH
    if not (first_leaf and leaf_count and len(boxes)):
        return np.full(len(boxes), NOTHING, np.int64)
    chunks = (boxes[start : start + _CHUNK] for start in range(0, len(boxes), _CHUNK))
    found = [_nearby_leaves(nodes, first_leaf, leaf_count, chunk) for chunk in chunks]
    leaves, costs = map(np.concatenate, zip(*found, strict=True))
    slots = (WIDTH * leaves[..., None] + _LANES).reshape(len(boxes), -1)
    free = occupants.reshape(-1).take(occupants.shape[1] * slots + OBJECT) == NOTHING
    return _assign(slots, np.where(free, costs.repeat(WIDTH, 1), np.inf))


def _nearby_leaves(
    nodes: Floats32, first_leaf: int, leaf_count: int, boxes: Floats32
) -> tuple[Ints, Floats]:
    """For each box some leaves, and the area that it would add there: infinite if too much."""
    rows = np.arange(len(boxes))[:, None]
    own = boxes.T[:, :, None]
    beam, costs = np.zeros((len(boxes), 1), np.int64), np.zeros((len(boxes), 1))
    first, span = 0, ((WIDTH - 1) * first_leaf + 1)  # A level's first node, and leaves to a node.
    while first < first_leaf:
        if beam.shape[1] > BEAM_WIDTH:
            best = np.argpartition(costs, BEAM_WIDTH, axis=1)[:, :BEAM_WIDTH]
            beam, costs = beam[rows, best], costs[rows, best]
        sides = nodes.take(beam, 0).transpose(2, 0, 1, 3).reshape(6, len(boxes), -1)
        before = areas(sides)
        np.minimum(sides[:3], own[:3], out=sides[:3])
        np.maximum(sides[3:], own[3:], out=sides[3:])
        costs = costs.repeat(WIDTH, 1) + (areas(sides) - before)
        beam = (WIDTH * beam[..., None] + 1 + _LANES).reshape(len(boxes), -1)
        first, span = WIDTH * first + 1, span // WIDTH
        costs[(beam - first) * span >= leaf_count] = np.inf

    costs[costs > before.sum(1, keepdims=True)] = np.inf
    return np.minimum(beam - first_leaf, leaf_count - 1), costs


def _assign(slots: Ints, costs: Floats) -> Ints:
    """The cheapest slot of each row that no other row takes."""
    found = np.full(len(slots), NOTHING, np.int64)
    seeking = np.arange(len(slots))
    for _ in range(_ROUNDS):
        hopeful = (found[seeking] == NOTHING) & (costs.min(1) < np.inf)
        seeking, slots, costs = seeking[hopeful], slots[hopeful], costs[hopeful]
        best = slots[np.arange(len(slots)), costs.argmin(1)]
        wanted, winners = np.unique(best, return_index=True)
        found[seeking[winners]] = wanted
        if len(wanted) == len(seeking):
            break
        costs[np.isin(slots, wanted)] = np.inf
    return found
