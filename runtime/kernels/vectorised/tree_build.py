"""Ordering items into a tree and fitting its boxes, a whole level at a time."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats32, Ints
from ..spatial import WIDTH

# Once the changed nodes fill 1 / this of their span, fitting it all beats picking them out.
_DENSE_SPAN = 3
# Runs up to this long are turned on their side, as NumPy reduces short rows slowly.
_SHORT_RUN = 32


def slot_orders(box_lists: Sequence[Floats32]) -> list[Ints]:
    # Padded to powers of two and laid out longest first, the lists all start on a run boundary.
    # So one pass per run length splits the runs of every list.
    counts = np.array([len(boxes) for boxes in box_lists], np.int64)
    spans = np.array([1 << max(len(boxes) - 1, 0).bit_length() for boxes in box_lists], np.int64)
    longest_first = np.argsort(-spans)
    starts = np.empty_like(spans)
    starts[longest_first] = np.cumsum(spans[longest_first]) - spans[longest_first]

    # Padding and empty boxes have NaN centres, which NumPy orders last.
    centres = np.full((3, int(spans.sum())), np.nan, np.float32)
    with np.errstate(invalid="ignore"):
        for boxes, start in zip(box_lists, starts, strict=True):
            centres[:, start : start + len(boxes)] = (boxes[:, :3] + boxes[:, 3:]).T
    order = np.arange(centres.shape[1])
    run = int(spans.max(initial=0))
    while run > WIDTH:
        end = -(-int((starts + counts)[spans >= run].max()) // run) * run
        moves = _halving_moves(centres[:, :end].reshape(3, -1, run))
        order[:end] = order.take(moves)
        for coordinate in centres:
            coordinate[:end] = coordinate.take(moves)
        run //= 2

    padded = (
        order[start : start + span] - start for start, span in zip(starts, spans, strict=True)
    )
    return [items[items < count] for items, count in zip(padded, counts, strict=True)]


def _halving_moves(runs: Floats32) -> Ints:
    _, count, run = runs.shape
    points, axis = (runs.transpose(2, 0, 1).copy(), 0) if run <= _SHORT_RUN else (runs, 2)
    spread = np.fmax.reduce(points, axis) - np.fmin.reduce(points, axis)
    rows = np.arange(count)
    moves: Ints = np.argpartition(runs[spread.argmax(0), rows], run // 2, axis=1)
    moves += (rows * run)[:, None]
    return moves.ravel()


def refit_tree(nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32) -> None:
    if not len(slots):
        return
    changed = first_leaf + slots // WIDTH
    nodes[changed, :, slots % WIDTH] = boxes
    first, last = int(changed.min()), int(changed.max())
    if last - first >= _DENSE_SPAN * len(changed):
        changed.sort()
    while first > 0:
        if last - first < _DENSE_SPAN * len(changed):
            changed = np.arange(first, last + 1)
            children = nodes[first : last + 1]
        else:
            changed = changed[np.append(True, changed[1:] != changed[:-1])]
            children = nodes.take(changed, 0)
        lanes = children.transpose(2, 1, 0).copy()
        union = np.concatenate([lanes[:, :3].min(0), lanes[:, 3:].max(0)])
        changed, lane = np.divmod(changed - 1, WIDTH)
        nodes[changed, :, lane] = union.T
        first, last = (first - 1) // WIDTH, (last - 1) // WIDTH
