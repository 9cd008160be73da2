"""Moving from triangle to triangle. Python runs this, and Numba compiles it."""

from math import inf, sqrt

from .paths import Surface, Vector

# A line that comes this near to a vertex goes through it. Paths touch the corners that they turn
# round, and reach users in 32 bits.
GRAZE = 2e-3
_MOST_SLIDES = 64


def walk(
    surface: Surface, triangle: int, line: tuple[float, float, float, float], profile: Vector
) -> tuple[float, int, int]:
    xs, ys, zs, twins = surface.xs, surface.ys, surface.zs, surface.twins
    x, y, dx, dy = line[0], line[1], line[2] - line[0], line[3] - line[1]
    length, count, reached = sqrt(dx * dx + dy * dy), 0, 0.0
    if length <= GRAZE:
        return length, triangle, 0
    dx, dy = dx / length, dy / length
    for _ in range(len(xs)):
        # The line leaves through an edge that runs from its right to its left, or at a vertex.
        edge, corner, reached, height = -1, -1, -inf, 0.0
        for a in range(3 * triangle, 3 * triangle + 3):
            b = a + 1 if a % 3 < 2 else a - 2
            side_a = dx * (ys[a] - y) - dy * (xs[a] - x)
            side_b = dx * (ys[b] - y) - dy * (xs[b] - x)
            along = dx * (xs[a] - x) + dy * (ys[a] - y)
            if side_a < -GRAZE and side_b > GRAZE:
                share = side_a / (side_a - side_b)
                reached = along + share * (dx * (xs[b] - x) + dy * (ys[b] - y) - along)
                edge, height = a, zs[a] + share * (zs[b] - zs[a])
                twin = twins[a]
                if twin >= 0:
                    other = twin + 1 if twin % 3 < 2 else twin - 2
                    height = max(height, zs[other] + share * (zs[twin] - zs[other]))
                break
            if -GRAZE <= side_a <= GRAZE and along > reached:
                corner, reached, height = a, along, zs[a]
        if reached >= length - GRAZE:
            return length, triangle, count
        following = -1
        if edge >= 0:
            following = twins[edge]
        elif corner >= 0:
            following = way_on(surface, corner, x, y, dx, dy)
            height = max(height, zs[following])
        if following < 0:
            break
        if 2 * count < len(profile):
            profile[2 * count], profile[2 * count + 1] = reached, height
            count += 1
        triangle = following // 3
    return max(reached, 0.0), triangle, count


def way_on(surface: Surface, start: int, x: float, y: float, dx: float, dy: float) -> int:
    """The corner at the same vertex in whose triangle a line goes furthest, or -1."""
    xs, ys, twins = surface.xs, surface.ys, surface.twins
    best, furthest = -1, dx * (xs[start] - x) + dy * (ys[start] - y)
    for is_left in (True, False):
        corner = start
        while True:
            after = corner + 1 if corner % 3 < 2 else corner - 2
            before = corner - 1 if corner % 3 else corner + 2
            right = dx * (ys[after] - y) - dy * (xs[after] - x)
            left = dx * (ys[before] - y) - dy * (xs[before] - x)
            if right < -GRAZE and left > GRAZE:
                return corner
            for other, side in ((after, right), (before, left)):
                along = dx * (xs[other] - x) + dy * (ys[other] - y)
                if abs(side) <= GRAZE and along > furthest:
                    best, furthest = corner, along
            twin = twins[before if is_left else corner]
            if twin < 0:
                break
            corner = twin if is_left else twin + 1 if twin % 3 < 2 else twin - 2
            if corner == start:
                return best
    return best


def slide(surface: Surface, triangles: Vector, points: Vector) -> None:
    xs, ys, twins = surface.xs, surface.ys, surface.twins
    for row in range(len(triangles)):
        triangle, x, y, came = triangles[row], points[2 * row], points[2 * row + 1], -1
        near_x, near_y = x, y
        for step in range(_MOST_SLIDES):
            least, following, is_inside = inf, -1, True
            for a in range(3 * triangle, 3 * triangle + 3):
                b = a + 1 if a % 3 < 2 else a - 2
                ex, ey, dx, dy = xs[b] - xs[a], ys[b] - ys[a], x - xs[a], y - ys[a]
                is_outside = ex * dy < ey * dx
                is_inside = is_inside and not is_outside
                share = (ex * dx + ey * dy) / (ex * ex + ey * ey)
                share = 0.0 if share < 0.0 else 1.0 if share > 1.0 else share
                dx, dy = dx - share * ex, dy - share * ey
                distance, twin = sqrt(dx * dx + dy * dy), -1 if a == came else twins[a]
                if distance < least - 1e-9:
                    least, following, near_x, near_y = distance, twin, x - dx, y - dy
                # Two edges tie at a vertex, round which there may be a way on.
                elif distance < least + 1e-9 and twin >= 0 and (is_outside or following < 0):
                    following = twin
            if is_inside:
                near_x, near_y = x, y
            if is_inside or following < 0 or step == _MOST_SLIDES - 1:
                break
            triangle, came = following // 3, following
        triangles[row], points[2 * row], points[2 * row + 1] = triangle, near_x, near_y
