"""One ray in plain Python: for so little work, calls into NumPy would cost more than they save."""

import functools
import math
import struct
from collections.abc import Iterator, Sequence
from typing import Any

from ..spatial import (
    ANY,
    EXIT_STRETCH,
    FACE,
    NO_TRIANGLES,
    NOTHING,
    READY,
    RETRY,
    STATE,
    TINY_COMPONENT,
    TRIANGLE,
    WANTED,
    WIDTH,
    Hit,
    RayCaster,
    RayScene,
    Vector3,
)

_NODE = struct.Struct(f"{6 * WIDTH}f")
_CORNERS = struct.Struct("9f")
_FRAME = struct.Struct("12d")
_ZERO = (0.0, 0.0, 0.0)
# Distance, id, triangle and row, so that tuple order breaks ties; then the ray in the object.
_Met = tuple[float, int, int, int, Vector3, Vector3]


def _lane_offsets(*backwards: int) -> list[tuple[int, ...]]:
    """Per lane: itself, then where a node holds the near and the far side on each axis."""
    rows = [axis + 3 * (back ^ far) for axis, back in enumerate(backwards) for far in (0, 1)]
    return [(lane, *(WIDTH * row + lane for row in rows)) for lane in range(WIDTH)]


_OCTANTS = [[[_lane_offsets(x, y, z) for z in (0, 1)] for y in (0, 1)] for x in (0, 1)]


def ray_caster(scene: RayScene) -> RayCaster:
    return functools.partial(_cast_ray, scene)


def crossings(scene: RayScene, ray: Sequence[float], any_of: int, all_of: int) -> list[Hit] | None:
    found = list(_triangles_met(scene, ray, [ray[6]], any_of, all_of))
    return None if None in found else [_hit_record(scene, ray, each) for each in found if each]


def _cast_ray(scene: RayScene, *arguments: Any) -> Hit:
    *ray, any_of, all_of, goal = arguments
    reach, nearest, retry = [ray[6]], None, False
    for met in _triangles_met(scene, ray, reach, any_of, all_of):
        if met is None:
            retry = True
        elif goal == ANY:
            return _hit_record(scene, ray, met)
        elif nearest is None or met < nearest:
            nearest, reach[0] = met, met[0]
    if retry or nearest is None:
        return (RETRY if retry else NOTHING), math.inf, NOTHING, _ZERO, _ZERO, NOTHING, _ZERO
    return _hit_record(scene, ray, nearest)


def _triangles_met(
    scene: RayScene, ray: Sequence[float], reach: list[float], any_of: int, all_of: int
) -> Iterator[_Met | None]:
    """Each triangle hit, or None for a mesh that is not ready. `reach[0]` may shrink meanwhile."""
    nodes, object_leaf, occupants, frames, tags, mesh_table, mesh_nodes, corners, labels = scene
    ox, oy, oz, dx, dy, dz, _ = ray
    for slot in _items_met(nodes.data, 0, object_leaf, (ox, oy, oz), (dx, dy, dz), reach):
        object_id, mesh = occupants[slot].tolist()
        own = tags.item(object_id)
        if mesh == NOTHING or not own & any_of or own & all_of != all_of:
            continue
        state, root, first_leaf, first_row = mesh_table[mesh].tolist()
        if state != READY:
            if state != NO_TRIANGLES:
                mesh_table[mesh, STATE] = WANTED
                yield None
            continue
        a, b, c, d, e, f, g, h, i, x, y, z = _FRAME.unpack_from(
            frames.data, _FRAME.size * object_id
        )
        x, y, z = ox - x, oy - y, oz - z
        origin = (a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)
        # The direction keeps its new length, so distances along it stay in world units.
        direction = (a * dx + b * dy + c * dz, d * dx + e * dy + f * dz, g * dx + h * dy + i * dz)
        if direction == _ZERO:
            continue
        for mesh_slot in _items_met(mesh_nodes.data, root, first_leaf, origin, direction, reach):
            row = first_row + mesh_slot
            points = _CORNERS.unpack_from(corners.data, _CORNERS.size * row)
            distance = _triangle_distance(points, origin, direction)
            if 0.0 <= distance <= reach[0]:
                yield distance, object_id, labels.item(row, TRIANGLE), row, origin, direction


def _hit_record(scene: RayScene, ray: Sequence[float], met: _Met) -> Hit:
    distance, object_id, triangle, row, (x, y, z), (u, v, w) = met
    normal = _world_normal(
        _CORNERS.unpack_from(scene.corners.data, _CORNERS.size * row),
        _FRAME.unpack_from(scene.frames.data, _FRAME.size * object_id),
    )
    ox, oy, oz, dx, dy, dz, _ = ray
    position = (ox + distance * dx, oy + distance * dy, oz + distance * dz)
    local = (x + distance * u, y + distance * v, z + distance * w)
    return object_id, distance, scene.labels.item(row, FACE), position, normal, triangle, local


def _items_met(
    nodes: memoryview,
    root: int,
    first_leaf: int,
    origin: Vector3,
    direction: Vector3,
    reach: list[float],
) -> Iterator[int]:
    """The slots whose box the ray meets, nearer subtrees first. `reach[0]` may shrink meanwhile."""
    ox, oy, oz = origin
    dx, dy, dz = direction
    ix = 1.0 / (dx if abs(dx) >= TINY_COMPONENT else TINY_COMPONENT)
    iy = 1.0 / (dy if abs(dy) >= TINY_COMPONENT else TINY_COMPONENT)
    iz = 1.0 / (dz if abs(dz) >= TINY_COMPONENT else TINY_COMPONENT)
    sx, sy, sz = ix * EXIT_STRETCH, iy * EXIT_STRETCH, iz * EXIT_STRETCH
    lanes = _OCTANTS[ix < 0.0][iy < 0.0][iz < 0.0]
    unpack, node_size = _NODE.unpack_from, _NODE.size
    first_item = WIDTH * first_leaf + 1
    limit = reach[0] * EXIT_STRETCH

    stack = [(0.0, 0)]
    while stack:
        entry, node = stack.pop()
        if entry > limit:
            continue
        if node >= first_item:
            yield node - first_item
            limit = reach[0] * EXIT_STRETCH
            continue
        sides = unpack(nodes, node_size * (root + node))
        first_child = WIDTH * node + 1
        met = []
        for lane, near_x, far_x, near_y, far_y, near_z, far_z in lanes:
            # Comparisons stand in for min and max, whose calls would double the time.
            entry = (sides[near_x] - ox) * ix
            leaving = (sides[far_y] - oy) * sy
            if entry > leaving:
                continue
            if (time := (sides[far_x] - ox) * sx) < leaving:
                leaving = time
            if (time := (sides[near_y] - oy) * iy) > entry:
                entry = time
            if entry > leaving:
                continue
            if (time := (sides[far_z] - oz) * sz) < leaving:
                leaving = time
            if (time := (sides[near_z] - oz) * iz) > entry:
                entry = time
            if entry <= leaving and leaving >= 0.0:
                met.append((entry, first_child + lane))
        if len(met) > 1:
            met.sort()
            met.reverse()
        stack += met


def _triangle_distance(points: tuple[float, ...], origin: Vector3, direction: Vector3) -> float:
    """The distance, negative for a miss (Woop et al., "Watertight Ray/Triangle Intersection")."""
    x, y, z = abs(direction[0]), abs(direction[1]), abs(direction[2])
    if x >= y and x >= z:
        (oz, ox, oy), (dz, dx, dy) = origin, direction
        az, ax, ay, bz, bx, by, cz, cx, cy = points
    elif y >= z:
        (oy, oz, ox), (dy, dz, dx) = origin, direction
        ay, az, ax, by, bz, bx, cy, cz, cx = points
    else:
        (ox, oy, oz), (dx, dy, dz) = origin, direction
        ax, ay, az, bx, by, bz, cx, cy, cz = points
    shear_x, shear_y = dx / dz, dy / dz
    az, bz, cz = az - oz, bz - oz, cz - oz
    ax, bx, cx = ax - ox - shear_x * az, bx - ox - shear_x * bz, cx - ox - shear_x * cz
    ay, by, cy = ay - oy - shear_y * az, by - oy - shear_y * bz, cy - oy - shear_y * cz
    u, v, w = by * cx - cy * bx, cy * ax - ay * cx, ay * bx - by * ax
    if (u < 0.0 or v < 0.0 or w < 0.0) and (u > 0.0 or v > 0.0 or w > 0.0):
        return -1.0
    divisor = (u + v + w) * dz
    return (u * az + v * bz + w * cz) / divisor if divisor else -1.0


def _world_normal(points: tuple[float, ...], frame: tuple[float, ...]) -> Vector3:
    ax, ay, az, bx, by, bz, cx, cy, cz = points
    bx, by, bz, cx, cy, cz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
    x, y, z = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
    a, b, c, d, e, f, g, h, i = frame[:9]
    x, y, z = a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length
