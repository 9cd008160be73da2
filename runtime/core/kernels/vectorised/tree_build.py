"""Ordering items into a tree and fitting its boxes, a whole level at a time."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats32, Ints
from ..spatial import EMPTY_BOX, NOTHING, WIDTH

# Once the changed nodes fill 1 / this of their span, fitting it all beats picking them out.
_DENSE_SPAN = 3
# Runs up to this long are transposed, as NumPy reduces short rows slowly.
_SHORT_RUN = 32
# Up to this many changed nodes, plain Python climbs from each sooner than NumPy fits a level.
_FEW_NODES = 6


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
    changed = first_leaf + slots // WIDTH
    nodes[changed, :, slots % WIDTH] = boxes
    if len(changed) > _FEW_NODES:
        first, last = int(changed.min()), int(changed.max())
        if last - first < _DENSE_SPAN * len(changed):
            _fit_span(nodes, first, last + 1)
            return
        changed.sort()
    while len(changed) > _FEW_NODES and changed[0] > 0:
        if changed[-1] - changed[0] < _DENSE_SPAN * len(changed):
            _fit_span(nodes, int(changed[0]), int(changed[-1]) + 1)
            return
        changed = changed[np.append(True, changed[1:] != changed[:-1])]
        unions = _unions(nodes.take(changed, 0))
        parents, lanes = np.divmod(changed - 1, WIDTH)
        differs = (nodes[parents, :, lanes] != unions).any(1)
        nodes[parents, :, lanes] = unions
        changed = parents[differs]
    for node in changed.tolist():
        _climb(nodes, node)


def copy_tree(
    old: Floats32, old_first_leaf: int, sources: Ints, nodes: Floats32, first_leaf: int
) -> None:
    nodes[:first_leaf] = np.repeat(EMPTY_BOX[:, None], WIDTH, 1)
    starts = (sources // WIDTH * (5 * WIDTH) + sources).astype(np.intp)
    unused = np.flatnonzero(sources == NOTHING)
    old_sides = old[old_first_leaf:].reshape(-1)
    # Seen as one item, the four lanes of a side are written together.
    rows = nodes[first_leaf:].view(f"V{WIDTH * nodes.itemsize}")[..., 0]
    for side, empty in enumerate(EMPTY_BOX):
        values = old_sides[WIDTH * side :].take(starts, mode="clip")
        values[unused] = empty
        rows[:, side] = values.view(rows.dtype)
    _fit_span(nodes, first_leaf, len(nodes))


def _fit_span(nodes: Floats32, first: int, end: int) -> None:
    """Fit all that is above a run of nodes on one level."""
    while first > 0:
        first, last = (first - 1) // WIDTH, (end - 2) // WIDTH
        children = nodes[WIDTH * first + 1 : WIDTH * (last + 1) + 1]
        unions = _unions(children)
        whole, rest = divmod(len(children), WIDTH)
        for lane in range(WIDTH):
            nodes[first : first + whole + (lane < rest), :, lane] = unions[lane::WIDTH]
        end = last + 1


def _unions(nodes: Floats32) -> Floats32:
    lanes = nodes.transpose(2, 1, 0).copy()
    return np.concatenate([lanes[:, :3].min(0), lanes[:, 3:].max(0)]).T


def _climb(nodes: Floats32, node: int) -> None:
    while node > 0:
        x0, y0, z0, x1, y1, z1 = nodes[node].tolist()
        union = [min(x0), min(y0), min(z0), max(x1), max(y1), max(z1)]
        node, lane = divmod(node - 1, WIDTH)
        held = nodes[node, :, lane]
        if held.tolist() == union:
            return
        held[:] = union
