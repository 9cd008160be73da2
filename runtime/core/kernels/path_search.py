"""Shortest paths over triangles, at any angle. Python runs this, and Numba compiles it.

Cones of straight ways spread from the source, and from each corner that they turn round: Cui,
Harabor and Grastien, "Compromise-free Pathfinding on a Navigation Mesh", 2017. A cone is dropped
when a vertex beside it offers a shorter way: Xin and Wang, "Improving Chen and Han's Algorithm on
the Discrete Geodesic Problem", 2009. Lengths are measured from above.
"""

import heapq
import struct
from math import hypot, inf, sqrt

from .paths import (
    AIM_TRIANGLE,
    AIM_X,
    AIM_Y,
    FOUND,
    QUEUED,
    REACH,
    SOURCE,
    USED,
    Front,
    Heap,
    Surface,
    Vector,
    Window,
)

# A path may be this much longer than the shortest, which spares trying every near tie.
_GREED = 1.02
_ROUNDING, _NO_ANGLE = 1e-9, 1e-14


_WINDOW = struct.Struct("7d3q")
_pack, _unpack = _WINDOW.pack_into, _WINDOW.unpack_from


def store(windows: Vector, row: int, window: Window) -> None:
    _pack(windows, 80 * row, *window)


def load(windows: Vector, row: int) -> Window:
    return _unpack(windows, 80 * row)


def push(heap: Heap, size: int, key: float, window: int) -> None:
    heapq.heappush(heap, (key, window))


def pop(heap: Heap, size: int) -> tuple[float, int]:
    return heapq.heappop(heap)  # type: ignore[no-any-return]


def begin(surface: Surface, front: Front, triangle: int, x: float, y: float) -> None:
    for side in range(3):
        right, left = 3 * triangle + side, 3 * triangle + (side + 1) % 3
        ux, uy = direction(surface, right, x, y)
        vx, vy = direction(surface, left, x, y)
        entry = 3 * triangle + (side + 2) % 3
        open_window(front, 0.0, entry, SOURCE, (x, y, 0.0, ux, uy, vx, vy))


def direction(surface: Surface, corner: int, x: float, y: float) -> tuple[float, float]:
    dx, dy = surface.xs[corner] - x, surface.ys[corner] - y
    length = sqrt(dx * dx + dy * dy) or 1.0
    return dx / length, dy / length


def open_window(front: Front, key: float, entry: int, root: int, cone: tuple[float, ...]) -> None:
    counts, triangle = front.counts, entry // 3
    window = counts[USED]
    x, y, length, ux, uy, vx, vy = cone
    store(
        front.windows, window, (x, y, length, ux, uy, vx, vy, entry, root, front.latest[triangle])
    )
    front.latest[triangle] = window
    push(front.heap, counts[QUEUED], key, window)
    counts[USED] += 1
    counts[QUEUED] += 1


def turn_round(surface: Surface, front: Front, key: float, seen: int, ux: float, uy: float) -> None:
    """Open the windows that lie behind a corner, for a way that reaches it along (ux, uy)."""
    xs, ys, twins = surface.xs, surface.ys, surface.twins
    root, x, y = surface.vertices[seen], xs[seen], ys[seen]
    length = front.lengths[root]
    for is_left in (True, False):
        corner, is_behind, ax, ay = seen, False, ux, uy
        while True:
            after = corner + 1 if corner % 3 < 2 else corner - 2
            before = corner - 1 if corner % 3 else corner + 2
            bx, by = direction(surface, before if is_left else after, x, y)
            side = ux * by - uy * bx if is_left else uy * bx - ux * by
            is_ahead = corner != seen or ux * bx + uy * by > 0.0
            if is_behind or (side > 0.0 and is_ahead):
                if is_left:
                    open_window(front, key, corner, root, (x, y, length, ax, ay, bx, by))
                else:
                    open_window(front, key, before, root, (x, y, length, bx, by, ax, ay))
                is_behind, ax, ay = True, bx, by
            twin = twins[before if is_left else corner]
            if twin < 0:
                break
            corner = twin if is_left else twin + 1 if twin % 3 < 2 else twin - 2


def advance(surface: Surface, front: Front, steps: int, room: int) -> int:
    xs, ys, _, twins, vertices, is_turn = surface
    windows, is_done, heap, lengths, parents, latest, counts, measures = front
    aim, aim_x, aim_y = counts[AIM_TRIANGLE], measures[AIM_X], measures[AIM_Y]
    used, queued, found, key = counts[USED], counts[QUEUED], measures[FOUND], measures[REACH]
    taken = 0
    while taken < steps and used < room:
        if queued:
            key, window = pop(heap, queued)
            queued -= 1
        else:
            key = inf
        if key >= found:
            key, queued = inf, 0
            break
        if is_done[window]:
            continue
        is_done[window] = True
        x, y, length, ux, uy, vx, vy, entry, root, _ = load(windows, window)
        if root != SOURCE and length > lengths[root]:
            continue
        taken += 1
        if entry < 0:  # No window, but a corner to turn round.
            counts[USED], counts[QUEUED] = used, queued
            turn_round(surface, front, key, -1 - entry, ux, uy)
            used, queued = counts[USED], counts[QUEUED]
            continue
        # The same for all of a root's windows, or those that miss the aim would outrun the one that
        # has it, and split at every vertex on the way.
        excess = (_GREED - 1.0) * hypot(aim_x - x, aim_y - y) if aim >= 0 else 0.0
        if entry // 3 == aim:
            dx, dy = aim_x - x, aim_y - y
            if ux * dy - uy * dx >= -_ROUNDING and dx * vy - dy * vx >= -_ROUNDING:
                found = min(found, length + sqrt(dx * dx + dy * dy))

        # The triangle's third corner splits the cone, or lies to one side of it.
        right = entry + 1 if entry % 3 < 2 else entry - 2
        apex = entry - 1 if entry % 3 else entry + 2
        dx, dy = xs[apex] - x, ys[apex] - y
        past_right, past_left = ux * dy - uy * dx, dx * vy - dy * vx
        has_right = has_left = True
        if past_right >= -_ROUNDING and past_left >= -_ROUNDING:
            distance = sqrt(dx * dx + dy * dy) or 1.0
            dx, dy = dx / distance, dy / distance
            has_right = past_right > _NO_ANGLE * distance or ux * dx + uy * dy < 0.0
            has_left = past_left > _NO_ANGLE * distance or vx * dx + vy * dy < 0.0
            vertex, through = vertices[apex], length + distance
            if through < lengths[vertex] - _ROUNDING:
                lengths[vertex], parents[vertex] = through, root
                if is_turn[vertex]:
                    store(
                        windows, used, (0.0, 0.0, through, dx, dy, 0.0, 0.0, -1 - apex, vertex, -1)
                    )
                    if aim >= 0:
                        ex, ey = aim_x - xs[apex], aim_y - ys[apex]
                        through += _GREED * sqrt(ex * ex + ey * ey)
                    push(heap, queued, through, used)
                    used, queued = used + 1, queued + 1
        elif past_right < past_left:
            has_right, dx, dy = False, ux, uy
        else:
            has_left, dx, dy = False, vx, vy

        for is_right in (True, False):
            if is_right and has_right:
                a, b, rx, ry, lx, ly = right, apex, ux, uy, dx, dy
            elif has_left and not is_right:
                a, b, rx, ry, lx, ly = apex, entry, dx, dy, vx, vy
            else:
                continue
            twin = twins[a]
            if twin < 0:
                continue
            # Cones that a vertex in the open has split join again, or there would be ever more.
            previous = latest[twin // 3]
            if previous >= 0 and not is_done[previous]:
                _, _, its_length, px, py, qx, qy, its_entry, its_root, _ = load(windows, previous)
                if its_entry == twin and its_root == root and its_length == length:
                    if qx == rx and qy == ry:
                        is_done[previous], rx, ry = True, px, py
                    elif px == lx and py == ly:
                        is_done[previous], lx, ly = True, qx, qy

            # Along the edge from a to b: where the root is, and where the cone starts and ends.
            ax, ay = xs[a], ys[a]
            ex, ey = xs[b] - ax, ys[b] - ay
            size = sqrt(ex * ex + ey * ey)
            ex, ey = ex / size, ey / size
            foot, depth = (x - ax) * ex + (y - ay) * ey, (y - ay) * ex - (x - ax) * ey
            rate = rx * ey - ry * ex
            low = foot + depth * (rx * ex + ry * ey) / rate if rate > _ROUNDING else 0.0
            rate = lx * ey - ly * ex
            high = foot + depth * (lx * ex + ly * ey) / rate if rate > _ROUNDING else size
            low = 0.0 if low < 0.0 else size if low > size else low
            high = low if high < low else size if high > size else high
            square = depth * depth
            to_low = length + sqrt((low - foot) * (low - foot) + square)
            to_high = length + sqrt((high - foot) * (high - foot) + square)
            if (
                lengths[vertices[a]] + high < to_high - 1e3 * _ROUNDING
                or lengths[vertices[b]] + size - low < to_low - 1e3 * _ROUNDING
            ):
                continue
            if aim < 0:
                estimate = to_low if foot < low else to_high if foot > high else length + abs(depth)
            else:
                along = (aim_x - ax) * ex + (aim_y - ay) * ey
                across = abs((aim_y - ay) * ex - (aim_x - ax) * ey)
                at = foot + (along - foot) * abs(depth) / (abs(depth) + across + _ROUNDING)
                at = low if at < low else high if at > high else at
                estimate = length + sqrt((at - foot) * (at - foot) + square)
                estimate += sqrt((at - along) * (at - along) + across * across) + excess
            store(windows, used, (x, y, length, rx, ry, lx, ly, twin, root, previous))
            latest[twin // 3] = used
            push(heap, queued, estimate, used)
            used, queued = used + 1, queued + 1
    counts[USED], counts[QUEUED], measures[FOUND], measures[REACH] = used, queued, found, key
    return taken


def routes(front: Front, triangles: Vector, points: Vector, turns: Vector, lengths: Vector) -> None:
    windows, parents, most = front.windows, front.parents, len(turns)
    most //= max(len(triangles), 1)
    for row in range(len(triangles)):
        shortest, vertex, window = inf, SOURCE, front.latest[triangles[row]]
        x, y = points[2 * row], points[2 * row + 1]
        while window >= 0:
            root_x, root_y, length, ux, uy, vx, vy, _, root, window = load(windows, window)
            dx, dy = x - root_x, y - root_y
            if ux * dy - uy * dx >= -_ROUNDING and dx * vy - dy * vx >= -_ROUNDING:
                length += sqrt(dx * dx + dy * dy)
                if length < shortest:
                    shortest, vertex = length, root
        lengths[row] = shortest
        for place in range(row * most, (row + 1) * most):
            if vertex == SOURCE:
                break
            turns[place], vertex = vertex, parents[vertex]
