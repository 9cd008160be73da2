"""The nearest hit of a ray, through the object tree and then the tree of each mesh that it meets.

No fast-math here: a fused multiply-add would open cracks between triangles. Hot indices are
unsigned, which spares Numba's check for counting from the end.
"""

import functools
import math

import numpy as np
from numba import njit

from ...arrays import Bools, Floats, Floats32, Ints
from ..spatial import (
    EXIT_STRETCH,
    FACE,
    FIRST_LEAF,
    FIRST_NODE,
    FIRST_TRIANGLE,
    MESH,
    NO_TRIANGLES,
    NOTHING,
    OBJECT,
    READY,
    RETRY,
    STACK_DEPTH,
    STATE,
    TINY_COMPONENT,
    TRIANGLE,
    WANTED,
    WIDTH,
    Hit,
    RayCaster,
    RayHits,
    RayScene,
    Vector3,
)


def ray_caster(scene: RayScene) -> RayCaster:
    return functools.partial(_cast_ray, *scene, *_stack())


def cast_rays(
    scene: RayScene, origins: Floats, directions: Floats, limits: Floats, hits: RayHits
) -> None:
    _cast_rays((*scene, *_stack()), origins, directions, limits, *hits)


def _stack() -> tuple[Ints, Floats]:
    """Room for the waiting nodes of both levels, and the distances at which the ray enters them."""
    return np.empty(2 * STACK_DEPTH, np.int64), np.empty(2 * STACK_DEPTH)


@njit(cache=True, error_model="numpy")
def _reciprocals(direction: Vector3) -> Vector3:
    x, y, z = direction
    return (
        1.0 / (x if abs(x) >= TINY_COMPONENT else TINY_COMPONENT),
        1.0 / (y if abs(y) >= TINY_COMPONENT else TINY_COMPONENT),
        1.0 / (z if abs(z) >= TINY_COMPONENT else TINY_COMPONENT),
    )


@njit(cache=True, error_model="numpy", forceinline=True)
def _next_item(
    nodes: Floats32,
    root: int,
    first_leaf: int,
    origin: Vector3,
    inverse: Vector3,
    limit: float,
    waiting: Ints,
    entries: Floats,
    bottom: int,
    size: int,
) -> tuple[int, int]:
    """Go on with a walk. Gives the next slot whose box is met, or NOTHING, and the stack's size."""
    first_item = WIDTH * first_leaf + 1
    x, y, z = 3 * (inverse[0] < 0.0), 3 * (inverse[1] < 0.0), 3 * (inverse[2] < 0.0)
    slot = NOTHING
    while size > bottom and slot == NOTHING:
        size -= 1
        if entries[np.uint64(size)] > limit * EXIT_STRETCH:
            continue
        node = waiting[np.uint64(size)]
        if node >= first_item:
            slot = node - first_item
            continue
        # Which boxes are met cannot be predicted, so nothing below branches on it.
        at, siblings = np.uint64(root + node), size
        for lane in range(WIDTH):
            near_x = (nodes[at, x, lane] - origin[0]) * inverse[0]
            near_y = (nodes[at, 1 + y, lane] - origin[1]) * inverse[1]
            near_z = (nodes[at, 2 + z, lane] - origin[2]) * inverse[2]
            far_x = (nodes[at, 3 - x, lane] - origin[0]) * inverse[0]
            far_y = (nodes[at, 4 - y, lane] - origin[1]) * inverse[1]
            far_z = (nodes[at, 5 - z, lane] - origin[2]) * inverse[2]
            entry = max(max(0.0, near_x), max(near_y, near_z))
            leaving = min(min(limit, far_x), min(far_y, far_z))
            waiting[np.uint64(size)], entries[np.uint64(size)] = WIDTH * node + 1 + lane, entry
            size += entry <= leaving * EXIT_STRETCH
        # The nearest goes on top; sorting the others too costs more than it saves.
        for sibling in range(siblings, size - 1):
            below, top = np.uint64(sibling), np.uint64(size - 1)
            p, q, m, n = entries[below], entries[top], waiting[below], waiting[top]
            entries[below], entries[top] = max(p, q), min(p, q)
            waiting[below], waiting[top] = (n if p < q else m), (m if p < q else n)
    return slot, size


@njit(cache=True, error_model="numpy", forceinline=True)
def _triangle_distance(corners: Floats32, row: int, origin: Vector3, direction: Vector3) -> float:
    """Negative for a miss. After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection"."""
    p, q, r = abs(direction[0]), abs(direction[1]), abs(direction[2])
    x, y, z = (1, 2, 0) if p >= q and p >= r else (2, 0, 1) if q >= r else (0, 1, 2)
    ox, oy, oz, dz = origin[x], origin[y], origin[z], direction[z]
    shear_x, shear_y = direction[x] / dz, direction[y] / dz
    az, bz, cz = corners[row, 0, z] - oz, corners[row, 1, z] - oz, corners[row, 2, z] - oz
    ax, ay = corners[row, 0, x] - ox - shear_x * az, corners[row, 0, y] - oy - shear_y * az
    bx, by = corners[row, 1, x] - ox - shear_x * bz, corners[row, 1, y] - oy - shear_y * bz
    cx, cy = corners[row, 2, x] - ox - shear_x * cz, corners[row, 2, y] - oy - shear_y * cz
    u, v, w = by * cx - cy * bx, cy * ax - ay * cx, ay * bx - by * ax
    divisor = (u + v + w) * dz
    if (min(u, v, w) < 0.0 and max(u, v, w) > 0.0) or divisor == 0.0:
        return -1.0
    distance: float = (u * az + v * bz + w * cz) / divisor
    return distance


@njit(cache=True)
def _to_local(frames: Floats, i: int, x: float, y: float, z: float) -> Vector3:
    return (
        frames[i, 0, 0] * x + frames[i, 0, 1] * y + frames[i, 0, 2] * z,
        frames[i, 1, 0] * x + frames[i, 1, 1] * y + frames[i, 1, 2] * z,
        frames[i, 2, 0] * x + frames[i, 2, 1] * y + frames[i, 2, 2] * z,
    )


@njit(cache=True, error_model="numpy", forceinline=True)
def _world_normal(corners: Floats32, row: int, frames: Floats, i: int) -> Vector3:
    ax = np.float64(corners[row, 0, 0])
    ay = np.float64(corners[row, 0, 1])
    az = np.float64(corners[row, 0, 2])
    bx, by, bz = corners[row, 1, 0] - ax, corners[row, 1, 1] - ay, corners[row, 1, 2] - az
    cx, cy, cz = corners[row, 2, 0] - ax, corners[row, 2, 1] - ay, corners[row, 2, 2] - az
    p, q, r = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
    x = frames[i, 0, 0] * p + frames[i, 1, 0] * q + frames[i, 2, 0] * r
    y = frames[i, 0, 1] * p + frames[i, 1, 1] * q + frames[i, 2, 1] * r
    z = frames[i, 0, 2] * p + frames[i, 1, 2] * q + frames[i, 2, 2] * r
    length = math.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


@njit(cache=True, error_model="numpy", forceinline=True)
def _cast_ray(
    object_nodes: Floats32,
    object_leaf: int,
    occupants: Ints,
    frames: Floats,
    mesh_table: Ints,
    mesh_nodes: Floats32,
    corners: Floats32,
    labels: Ints,
    waiting: Ints,
    entries: Floats,
    ox: float,
    oy: float,
    oz: float,
    dx: float,
    dy: float,
    dz: float,
    limit: float,
) -> Hit:
    start, inverse = (ox, oy, oz), _reciprocals((dx, dy, dz))
    best_id, best_row, retry = NOTHING, 0, False
    # Typed, as Numba would compile `_next_item` again for each literal argument.
    zero = np.int64(0).item()
    waiting[0], entries[0], size = 0, 0.0, zero + 1
    while True:
        slot, size = _next_item(
            object_nodes, zero, object_leaf, start, inverse, limit, waiting, entries, zero, size
        )
        if slot == NOTHING:
            break
        i, mesh = occupants[slot, OBJECT], occupants[slot, MESH]
        if mesh == NOTHING or mesh_table[mesh, STATE] == NO_TRIANGLES:
            continue
        if mesh_table[mesh, STATE] != READY:
            mesh_table[mesh, STATE] = WANTED
            retry = True
            continue
        # The direction keeps its new length, so distances along it stay in world units.
        direction = _to_local(frames, i, dx, dy, dz)
        origin = _to_local(
            frames, i, ox - frames[i, 3, 0], oy - frames[i, 3, 1], oz - frames[i, 3, 2]
        )
        collapsed = direction[0] == 0.0 and direction[1] == 0.0 and direction[2] == 0.0
        if collapsed or not math.isfinite(origin[0] + origin[1] + origin[2]):
            continue
        local_inverse = _reciprocals(direction)
        root, leaf = mesh_table[mesh, FIRST_NODE], mesh_table[mesh, FIRST_LEAF]
        waiting[size], entries[size], top = 0, 0.0, size + 1
        while True:
            slot, top = _next_item(
                mesh_nodes, root, leaf, origin, local_inverse, limit, waiting, entries, size, top
            )
            if slot == NOTHING:
                break
            row = mesh_table[mesh, FIRST_TRIANGLE] + slot
            distance = _triangle_distance(corners, row, origin, direction)
            if 0.0 <= distance <= limit and (
                distance < limit
                or best_id == NOTHING
                or i < best_id
                or (i == best_id and labels[row, TRIANGLE] < labels[best_row, TRIANGLE])
            ):
                limit, best_id, best_row = distance, i, row

    if retry or best_id == NOTHING:
        return (RETRY if retry else NOTHING), np.inf, NOTHING, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
    position = (ox + limit * dx, oy + limit * dy, oz + limit * dz)
    normal = _world_normal(corners, best_row, frames, best_id)
    return best_id, limit, labels[best_row, FACE], position, normal


@njit(cache=True)
def _cast_rays(
    arrays: tuple[Floats32, int, Ints, Floats, Ints, Floats32, Floats32, Ints, Ints, Floats],
    origins: Floats,
    directions: Floats,
    limits: Floats,
    hit: Bools,
    ids: Ints,
    distances: Floats,
    faces: Ints,
    positions: Floats,
    normals: Floats,
) -> None:
    for ray in range(len(origins)):
        origin = (origins[ray, 0], origins[ray, 1], origins[ray, 2])
        course = (directions[ray, 0], directions[ray, 1], directions[ray, 2], limits[ray])
        arguments = arrays + origin + course
        ids[ray], distances[ray], faces[ray], position, normal = _cast_ray(*arguments)
        hit[ray] = ids[ray] >= 0
        for axis in range(3):
            positions[ray, axis], normals[ray, axis] = position[axis], normal[axis]
