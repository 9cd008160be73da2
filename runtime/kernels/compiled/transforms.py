"""Propagation as one depth-first walk from each topmost scheduled node."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import intp, njit, void
from numba.extending import intrinsic

from ...arrays import Floats, Ints
from ..transforms import (
    AXIS_ANGLE,
    AXIS_ANGLE_MODE,
    DELTA_EULER,
    DELTA_LOCATION,
    DELTA_QUATERNION,
    DELTA_SCALE,
    EULER,
    EULER_AXES,
    HELD,
    LOCATION,
    PINNED,
    POINT,
    QUATERNION,
    QUATERNION_MODE,
    SCALE,
    SHEAR,
    NodeArrays,
)

_LANE = ir.IntType(32)
_MATRIX = ir.ArrayType(ir.VectorType(ir.DoubleType(), 4), 4)


def propagate(nodes: NodeArrays, scheduled: Ints) -> None:
    _compose(
        scheduled, nodes.recompose, nodes.channels, nodes.rotation_mode, nodes.flags,
        nodes.offset, nodes.held_row, nodes.held, nodes.local,
    )  # fmt: skip
    _descend(
        scheduled, nodes.scheduled, nodes.parent, nodes.first_child, nodes.next_sibling,
        nodes.flags, nodes.space, nodes.vertex, nodes.local, nodes.world,
        nodes.stamp, nodes.searched, nodes.serial,
    )  # fmt: skip


@njit(cache=True, forceinline=True)
def _from_euler(channels: Floats, slot: int, column: int, mode: int, out: Floats) -> None:
    i, j, k = EULER_AXES[mode, 0], EULER_AXES[mode, 1], EULER_AXES[mode, 2]
    parity = EULER_AXES[mode, 3]
    a = parity * channels[slot, column + i]
    b = parity * channels[slot, column + j]
    c = parity * channels[slot, column + k]
    sa, ca = math.sin(a), math.cos(a)
    sb, cb = math.sin(b), math.cos(b)
    sc, cc = math.sin(c), math.cos(c)
    out[i, i], out[i, j], out[i, k] = cb * cc, sa * sb * cc - ca * sc, ca * sb * cc + sa * sc
    out[j, i], out[j, j], out[j, k] = cb * sc, sa * sb * sc + ca * cc, ca * sb * sc - sa * cc
    out[k, i], out[k, j], out[k, k] = -sb, sa * cb, ca * cb


@njit(cache=True, forceinline=True)
def _from_quaternion(w: float, x: float, y: float, z: float, out: Floats) -> None:
    norm = w * w + x * x + y * y + z * z
    if norm == 0.0:  # Blender normalises a zero quaternion to half a turn about X.
        x = norm = 1.0
    s = 2.0 / norm
    out[0, 0], out[1, 1] = 1.0 - s * (y * y + z * z), 1.0 - s * (x * x + z * z)
    out[2, 2] = 1.0 - s * (x * x + y * y)
    out[0, 1], out[1, 0] = s * (x * y - w * z), s * (x * y + w * z)
    out[0, 2], out[2, 0] = s * (x * z + w * y), s * (x * z - w * y)
    out[1, 2], out[2, 1] = s * (y * z - w * x), s * (y * z + w * x)


@njit(cache=True, forceinline=True)
def _read_quaternion(channels: Floats, slot: int, column: int, out: Floats) -> None:
    w, x = channels[slot, column], channels[slot, column + 1]
    _from_quaternion(w, x, channels[slot, column + 2], channels[slot, column + 3], out)


@njit(cache=True, forceinline=True)
def _rotation(channels: Floats, slot: int, mode: int, out: Floats, delta: Floats) -> None:
    if mode == AXIS_ANGLE_MODE:
        x, y = channels[slot, AXIS_ANGLE + 1], channels[slot, AXIS_ANGLE + 2]
        z = channels[slot, AXIS_ANGLE + 3]
        length = math.sqrt(x * x + y * y + z * z)
        half = 0.5 * channels[slot, AXIS_ANGLE] if length > 0.0 else 0.0
        s = math.sin(half) / length if length > 0.0 else 0.0
        _from_quaternion(math.cos(half), x * s, y * s, z * s, out)
        return
    if mode == QUATERNION_MODE:
        _read_quaternion(channels, slot, QUATERNION, out)
        _read_quaternion(channels, slot, DELTA_QUATERNION, delta)
    else:
        _from_euler(channels, slot, EULER, mode, out)
        x, y = channels[slot, DELTA_EULER], channels[slot, DELTA_EULER + 1]
        if x == 0.0 and y == 0.0 and channels[slot, DELTA_EULER + 2] == 0.0:
            return
        _from_euler(channels, slot, DELTA_EULER, mode, delta)
    for column in range(3):
        x, y, z = out[0, column], out[1, column], out[2, column]
        for row in range(3):
            out[row, column] = delta[row, 0] * x + delta[row, 1] * y + delta[row, 2] * z


def _define_multiply(_typing: Any, left: Any, i: Any, right: Any, j: Any, out: Any, k: Any) -> Any:
    """out[k] = left[i] @ right[j], for affine matrices: the last row of `out` is left alone.

    Numba does not turn this into four-wide instructions by itself, and they are 3 times faster.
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


@njit(cache=True, error_model="numpy")
def _compose(
    slots: Ints, recompose: Any, channels: Floats, modes: Ints, flags: Ints,
    offset: Floats, held_row: Ints, held: Floats, local: Floats,
) -> None:  # fmt: skip
    rotation, delta, basis = np.empty((3, 3)), np.empty((3, 3)), np.zeros((1, 4, 4))
    basis[0, 3, 3] = 1.0
    for slot in slots:
        is_stale, recompose[slot] = recompose[slot], False
        if flags[slot] & PINNED or not is_stale:
            continue
        _rotation(channels, slot, modes[slot], rotation, delta)
        xy, xz, yz = channels[slot, SHEAR], channels[slot, SHEAR + 1], channels[slot, SHEAR + 2]
        yy = math.sqrt(max(0.0, 1.0 - xy * xy))
        zz = math.sqrt(max(0.0, 1.0 - xz * xz - yz * yz))
        sx = channels[slot, SCALE] * channels[slot, DELTA_SCALE]
        sy = channels[slot, SCALE + 1] * channels[slot, DELTA_SCALE + 1]
        sz = channels[slot, SCALE + 2] * channels[slot, DELTA_SCALE + 2]
        for row in range(3):
            x, y, z = rotation[row, 0], rotation[row, 1], rotation[row, 2]
            basis[0, row, 0] = x * sx
            basis[0, row, 1] = (x * xy + y * yy) * sy
            basis[0, row, 2] = (x * xz + y * yz + z * zz) * sz
            basis[0, row, 3] = channels[slot, LOCATION + row] + channels[slot, DELTA_LOCATION + row]
        if flags[slot] & HELD:
            _multiply(held, held_row[slot], basis, 0, local, slot)
        else:
            _multiply(offset, slot, basis, 0, local, slot)


@njit(cache=True)
def _place_flagged(
    slot: int, parent: Ints, flags: Ints, space: Ints, vertex: Floats, local: Floats, world: Floats
) -> None:
    is_held = flags[slot] & (HELD | PINNED) == HELD
    if is_held or space[slot] < 0:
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
        while len(slots) > 1 and flags[node] & (HELD | PINNED) != HELD:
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
            elif node == top or flags[at] & (HELD | PINNED) != HELD:
                _place_flagged(node, parent, flags, space, vertex, local, world)
            else:
                below = -2  # A held node does not move with its parent.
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
