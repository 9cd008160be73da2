"""Propagation as one depth-first walk from each topmost scheduled node."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import intp, njit, void
from numba.extending import intrinsic

from ...arrays import Floats, Ints
from ...maths.channels import DELTA_LOCATION, LOCATION
from ..transforms import POINT, SLOW, SOLVED, NodeArrays
from .basis import basis_axes

# Composed together, so that the second pass over them finds them in the nearest cache.
_ROWS_IN_CACHE = 32

_LANE = ir.IntType(32)
_MATRIX = ir.ArrayType(ir.VectorType(ir.DoubleType(), 4), 4)


def propagate(nodes: NodeArrays, scheduled: Ints) -> None:
    _compose(
        scheduled, nodes.recompose, nodes.channels, nodes.rotation_mode, nodes.flags,
        nodes.parent, nodes.offset, nodes.slow_row, nodes.slow_frames, nodes.local,
    )  # fmt: skip
    _descend(
        scheduled, nodes.scheduled, nodes.parent, nodes.first_child, nodes.next_sibling,
        nodes.flags, nodes.space, nodes.vertex, nodes.local, nodes.world,
        nodes.stamp, nodes.searched, nodes.serial,
    )  # fmt: skip


def _define_multiply(_typing: Any, left: Any, i: Any, right: Any, j: Any, out: Any, k: Any) -> Any:
    """out[k] = left[i] @ right[j], for affine matrices: the last row of `out` is left alone.

    `out` may be `right`. Numba does not use four-wide instructions for this by itself.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def rows(place: int) -> list[Any]:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            index = context.cast(builder, arguments[place + 1], signature.args[place + 1], intp)
            matrix = builder.gep(builder.bitcast(array.data, _MATRIX.as_pointer()), [index])
            return [builder.gep(matrix, [_LANE(0), _LANE(row)]) for row in range(4)]

        right_rows = [builder.load(row, align=8) for row in rows(2)]
        for source, target in zip(rows(0)[:3], rows(4), strict=False):
            row, total = builder.load(source, align=8), None
            for lane, right_row in enumerate(right_rows):
                weight = builder.shuffle_vector(row, row, ir.VectorType(_LANE, 4)([lane] * 4))
                term = builder.fmul(weight, right_row, flags=["contract"])
                total = term if total is None else builder.fadd(total, term, flags=["contract"])
            builder.store(total, target, align=8)

    return void(left, i, right, j, out, k), generate


_multiply: Any = intrinsic(_define_multiply)


@njit(cache=True, forceinline=True)
def _copy(source: Floats, out: Floats, slot: Any) -> None:
    for row in range(3):
        for column in range(4):
            out[slot, row, column] = source[slot, row, column]


@njit(cache=True, error_model="numpy", fastmath={"contract"})
def _compose(
    slots: Ints, recompose: Any, channels: Floats, modes: Ints, flags: Ints, parent: Ints,
    offset: Floats, slow_row: Ints, slow_frames: Floats, local: Floats,
) -> None:  # fmt: skip
    for first in range(0, len(slots), _ROWS_IN_CACHE):
        last = min(first + _ROWS_IN_CACHE, len(slots))
        for place in range(first, last):
            slot = np.uint32(slots[place])
            if flags[slot] & SOLVED or not recompose[slot]:
                continue
            x, y, z = basis_axes(channels, slot, modes[slot])
            for row in range(3):
                local[slot, row, 0], local[slot, row, 1] = x[row], y[row]
                local[slot, row, 2] = z[row]
                local[slot, row, 3] = (
                    channels[slot, LOCATION + row] + channels[slot, DELTA_LOCATION + row]
                )
        # Apart, because a wide load stalls on narrow stores that have only just been made.
        for place in range(first, last):
            slot = np.uint32(slots[place])
            is_stale, recompose[slot] = recompose[slot], False
            if flags[slot] & SOLVED or not is_stale:
                continue
            if flags[slot] & SLOW:
                _multiply(slow_frames, slow_row[slot], local, slot, local, slot)
            elif flags[slot] or parent[slot] >= 0:  # Else it has no parent inverse.
                _multiply(offset, slot, local, slot, local, slot)


@njit(cache=True)
def _place_flagged(
    slot: int, parent: Ints, flags: Ints, space: Ints, vertex: Floats, local: Floats, world: Floats
) -> None:
    is_slow = flags[slot] & (SLOW | SOLVED) == SLOW
    if is_slow or space[slot] < 0:
        _copy(local, world, slot)
    else:
        _multiply(world, space[slot], local, slot, world, slot)
    if flags[slot] == POINT:
        above = parent[slot]
        for row in range(3):
            position = world[above, row, 3]
            for axis in range(3):
                position += world[above, row, axis] * vertex[slot, axis]
            if space[slot] >= 0:
                position -= world[space[slot], row, 3]
            world[slot, row, 3] += position


@njit(cache=True)
def _descend(
    slots: Ints, scheduled: Any, parent: Ints, first_child: Ints, next_sibling: Ints,
    flags: Ints, space: Ints, vertex: Floats, local: Floats, world: Floats,
    stamp: Ints, searched: Ints, serial: int,
) -> None:  # fmt: skip
    for start in slots:
        if not scheduled[start]:
            continue
        # Climb to the topmost scheduled ancestor. Marking the path keeps all climbs linear in sum.
        top = node = start
        while len(slots) > 1 and flags[node] & (SLOW | SOLVED) != SLOW:
            node = parent[node]
            if node < 0 or searched[node] == serial:
                break
            searched[node] = serial
            if scheduled[node]:
                top = node

        node = top
        while True:
            at = np.uint32(node)
            below = -1
            if flags[at] == 0 and parent[at] >= 0:
                _multiply(world, np.uint32(parent[at]), local, at, world, at)
            elif flags[at] == 0:
                _copy(local, world, at)
            elif node == top or flags[at] & (SLOW | SOLVED) != SLOW:
                _place_flagged(node, parent, flags, space, vertex, local, world)
            else:
                below = -2  # A slow child does not move with its parent.
            if below == -1:
                stamp[at] = serial
                scheduled[at] = False
                below = first_child[at]
            if below >= 0:
                node = below
                continue
            while node != top and next_sibling[np.uint32(node)] < 0:
                node = parent[np.uint32(node)]
            if node == top:
                break
            node = next_sibling[np.uint32(node)]
