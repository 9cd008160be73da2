"""The hits of a ray, through the object tree and then the tree of each mesh that it meets.

No fast-math here: a fused multiply-add would open cracks between triangles. Hot indices are
unsigned, which spares Numba's check for counting from the end.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from ...arrays import Bools, Floats, Floats32, Ints
from ..spatial import (
    ALL,
    ANY,
    EXIT_STRETCH,
    FACE,
    FIRST_LEAF,
    FIRST_NODE,
    FIRST_TRIANGLE,
    MESH,
    NEAREST,
    NO_TRIANGLES,
    NOTHING,
    OBJECT,
    READY,
    RETRY,
    STATE,
    TINY_COMPONENT,
    TRIANGLE,
    WANTED,
    WIDTH,
    Hit,
    RayCaster,
    RayHits,
    Rays,
    RayScene,
    Vector3,
)
from .addresses import scene_at, stack_at, workspace_for
from .simd import boxes_met

_Ray = tuple[float, ...]  # Origin, unit direction and greatest distance.
_USUAL_CROSSINGS = 256  # A ray with more is traced twice.


def ray_caster(scene: RayScene) -> RayCaster:
    workspace = workspace_for(scene)
    caster: Any = functools.partial(_cast_ray, workspace.address)
    caster.workspace = workspace
    return caster  # type: ignore[no-any-return]


def cast_rays(scene: RayScene, rays: Rays, any_of: int, all_of: int, hits: RayHits) -> None:
    workspace = workspace_for(scene)
    origins, directions, limits = rays
    _cast_rays(workspace.address, origins, directions, limits, any_of, all_of, *hits)


def crossings(scene: RayScene, ray: Sequence[float], any_of: int, all_of: int) -> list[Hit] | None:
    workspace, met = workspace_for(scene), np.empty((_USUAL_CROSSINGS, 3))
    while (count := _collect(workspace.address, tuple(ray), any_of, all_of, met)) > len(met):
        met = np.empty((count, 3))
    return None if count == RETRY else _hit_records(workspace.address, tuple(ray), met[:count])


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
    stack: tuple[Ints, Floats, Floats],
    bottom: int,
    size: int,
) -> tuple[int, int]:
    """Go on with a walk. Gives the next slot whose box is met, or NOTHING, and the stack's size."""
    (waiting, entries, lanes), first_item = stack, WIDTH * first_leaf + 1
    x, y, z = 3 * (inverse[0] < 0.0), 3 * (inverse[1] < 0.0), 3 * (inverse[2] < 0.0)
    sides, slot = (x, 1 + y, 2 + z, 3 - x, 4 - y, 5 - z), NOTHING
    while size > bottom and slot == NOTHING:
        size -= 1
        if entries[np.uint64(size)] > limit * EXIT_STRETCH:
            continue
        node = waiting[np.uint64(size)]
        if node >= first_item:
            slot = node - first_item
            continue
        # Which boxes are met cannot be predicted, so nothing below branches on it.
        met, siblings = boxes_met(nodes, root + node, sides, origin, inverse, limit, lanes), size
        for lane in range(WIDTH):
            waiting[np.uint64(size)], entries[np.uint64(size)] = (
                WIDTH * node + 1 + lane,
                lanes[lane],
            )
            size += met >> lane & 1
        # The nearest goes on top; sorting the others too costs more than it saves.
        for sibling in range(siblings, size - 1):
            below, top = np.uint64(sibling), np.uint64(size - 1)
            p, q, m, n = entries[below], entries[top], waiting[below], waiting[top]
            entries[below], entries[top] = max(p, q), min(p, q)
            waiting[below], waiting[top] = (n if p < q else m), (m if p < q else n)
    return slot, size


@njit(cache=True, error_model="numpy", forceinline=True)
def _triangle_distance(corners: Floats32, row: int, origin: Vector3, direction: Vector3) -> float:
    """The distance, negative for a miss (Woop et al., "Watertight Ray/Triangle Intersection")."""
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
def _trace(
    address: int, ray: _Ray, any_of: int, all_of: int, goal: int, met: Floats
) -> tuple[int, int, float]:
    """The id, row and distance of a hit. For ALL, `met` gets each, and the id is a count."""
    nodes, object_leaf, occupants, frames, tags, table, mesh_nodes, corners, labels = scene_at(
        address
    )
    stack = waiting, entries, _ = stack_at(address)
    ox, oy, oz, dx, dy, dz, limit = ray
    start, inverse = (ox, oy, oz), _reciprocals((dx, dy, dz))
    best_id, best_row, count, retry = NOTHING, 0, 0, False
    # Typed, as Numba would compile `_next_item` again for each literal argument.
    zero = np.int64(0).item()
    waiting[0], entries[0], size = 0, 0.0, zero + 1
    while True:
        slot, size = _next_item(nodes, zero, object_leaf, start, inverse, limit, stack, zero, size)
        if slot == NOTHING:
            break
        i, mesh = occupants[slot, OBJECT], occupants[slot, MESH]
        if mesh == NOTHING or table[mesh, STATE] == NO_TRIANGLES:
            continue
        if not tags[i] & any_of or tags[i] & all_of != all_of:
            continue
        if table[mesh, STATE] != READY:
            table[mesh, STATE] = WANTED
            retry = True
            continue
        origin, direction = _in_object(frames, i, ray)
        collapsed = direction[0] == 0.0 and direction[1] == 0.0 and direction[2] == 0.0
        if collapsed or not math.isfinite(origin[0] + origin[1] + origin[2]):
            continue
        local_inverse = _reciprocals(direction)
        root, leaf = table[mesh, FIRST_NODE], table[mesh, FIRST_LEAF]
        waiting[size], entries[size], top = 0, 0.0, size + 1
        while True:
            slot, top = _next_item(
                mesh_nodes, root, leaf, origin, local_inverse, limit, stack, size, top
            )
            if slot == NOTHING:
                break
            row = table[mesh, FIRST_TRIANGLE] + slot
            distance = _triangle_distance(corners, row, origin, direction)
            if not 0.0 <= distance <= limit:
                continue
            if goal == ANY:
                return i, row, distance
            if goal == ALL:
                if count < len(met):
                    met[count, 0], met[count, 1], met[count, 2] = i, row, distance
                count += 1
            elif (
                distance < limit
                or best_id == NOTHING
                or i < best_id
                or (i == best_id and labels[row, TRIANGLE] < labels[best_row, TRIANGLE])
            ):
                limit, best_id, best_row = distance, i, row
    return (RETRY if retry else count if goal == ALL else best_id), best_row, limit


@njit(cache=True, forceinline=True)
def _in_object(frames: Floats, i: int, ray: _Ray) -> tuple[Vector3, Vector3]:
    """A ray in an object's space. It is not normalised, so distances stay in world units."""
    x, y, z = ray[0] - frames[i, 3, 0], ray[1] - frames[i, 3, 1], ray[2] - frames[i, 3, 2]
    return _to_local(frames, i, x, y, z), _to_local(frames, i, ray[3], ray[4], ray[5])


@njit(cache=True, error_model="numpy", forceinline=True)
def _hit_record(address: int, ray: _Ray, i: int, row: int, t: float) -> Hit:
    zero = 0.0, 0.0, 0.0
    if i < 0:
        return i, np.inf, np.int64(NOTHING).item(), zero, zero, np.int64(NOTHING).item(), zero
    _, _, _, frames, _, _, _, corners, labels = scene_at(address)
    origin, direction = _in_object(frames, i, ray)
    position = ray[0] + t * ray[3], ray[1] + t * ray[4], ray[2] + t * ray[5]
    local = origin[0] + t * direction[0], origin[1] + t * direction[1], origin[2] + t * direction[2]
    face, triangle = np.int64(labels[row, FACE]).item(), np.int64(labels[row, TRIANGLE]).item()
    return i, t, face, position, _world_normal(corners, row, frames, i), triangle, local


@njit(cache=True, error_model="numpy", forceinline=True)
def _cast_ray(
    address: int, ox: float, oy: float, oz: float, dx: float, dy: float, dz: float, limit: float,
    any_of: int, all_of: int, goal: int,
) -> Hit:  # fmt: skip
    ray, no_room = (ox, oy, oz, dx, dy, dz, limit), stack_at(address)[2][:0].reshape(0, 3)
    i, row, distance = _trace(address, ray, any_of, all_of, goal, no_room)
    return _hit_record(address, ray, i, row, distance)


@njit(cache=True, nogil=True)
def _cast_rays(
    address: int, origins: Floats, directions: Floats, limits: Floats, any_of: int, all_of: int,
    hit: Bools, ids: Ints, distances: Floats, faces: Ints, positions: Floats, normals: Floats,
) -> None:  # fmt: skip
    for n in range(len(origins)):
        ids[n], distances[n], faces[n], position, normal, _, _ = _cast_ray(
            address, origins[n, 0], origins[n, 1], origins[n, 2],
            directions[n, 0], directions[n, 1], directions[n, 2],
            limits[n], any_of, all_of, np.int64(NEAREST).item(),
        )  # fmt: skip
        hit[n] = ids[n] >= 0
        for axis in range(3):
            positions[n, axis], normals[n, axis] = position[axis], normal[axis]


@njit(cache=True)
def _collect(address: int, ray: _Ray, any_of: int, all_of: int, met: Floats) -> int:
    return _trace(address, ray, any_of, all_of, np.int64(ALL).item(), met)[0]


@njit(cache=True)
def _hit_records(address: int, ray: _Ray, met: Floats) -> list[Hit]:
    return [_hit_record(address, ray, int(each[0]), int(each[1]), each[2]) for each in met]
