"""Moving from triangle to triangle. Python runs this, and Numba compiles it."""

from math import inf, sqrt

from .paths import Surface, Vector

# A line that comes this near to a vertex goes through it. Paths touch the corners that they turn
# round, and reach users in 32 bits.
GRAZE = 2e-3
_MOST_HOPS = 3  # Among vertices that are nearer than that to each other.
_MOST_SLIDES = 64


def walk(
    surface: Surface, triangle: int, line: tuple[float, float, float, float], profile: Vector
) -> tuple[float, int, int]:
    xs, ys, zs, twins = surface.xs, surface.ys, surface.zs, surface.twins
    x, y, dx, dy = line[0], line[1], line[2] - line[0], line[3] - line[1]
    length, count, reached, grazed = sqrt(dx * dx + dy * dy), 0, 0.0, -inf
    if length <= GRAZE:
        return length, triangle, 0
    dx, dy = dx / length, dy / length
    px, py, ex, ey = x, y, dx, dy  # The line as it goes on from the last vertex that it grazed.
    hops = 0
    for _ in range(len(xs) + 8):
        following, height = -1, 0.0
        for a in range(3 * triangle, 3 * triangle + 3):
            b = a + 1 if a % 3 < 2 else a - 2
            side_a = ex * (ys[a] - py) - ey * (xs[a] - px)
            side_b = ex * (ys[b] - py) - ey * (xs[b] - px)
            if side_a <= 0.0 < side_b:
                share, following = side_a / (side_a - side_b), twins[a]
                reached = dx * (xs[a] + share * (xs[b] - xs[a]) - x)
                reached += dy * (ys[a] + share * (ys[b] - ys[a]) - y)
                height = zs[a] + share * (zs[b] - zs[a])
                if following >= 0:  # A step counts as its top.
                    other = following + 1 if following % 3 < 2 else following - 2
                    height = max(height, zs[other] + share * (zs[following] - zs[other]))
        # At the border it goes on from a vertex that it grazes, if there is one ahead.
        corner, furthest = -1, grazed - GRAZE
        for a in range(3 * triangle, 3 * triangle + 3 * (following < 0)):
            along = dx * (xs[a] - x) + dy * (ys[a] - y)
            is_other = grazed == -inf or xs[a] != px or ys[a] != py
            if along > furthest and is_other and abs(dx * (ys[a] - y) - dy * (xs[a] - x)) <= GRAZE:
                corner, furthest, reached = a, along, max(reached, along)
        if reached >= length - GRAZE:
            return length, triangle, count
        if corner >= 0 and hops < _MOST_HOPS:
            hops = 0 if furthest > grazed else hops + 1
            px, py, height, reached = xs[corner], ys[corner], zs[corner], furthest
            grazed = max(grazed, furthest)
            ex, ey = line[2] - px, line[3] - py
            following = way_on(surface, corner, ex, ey)
        if following < 0:
            break
        if 2 * count < len(profile):
            profile[2 * count], profile[2 * count + 1] = reached, height
            count += 1
        triangle = following // 3
    return max(reached, 0.0), triangle, count


def way_on(surface: Surface, start: int, dx: float, dy: float) -> int:
    """The corner at the same vertex that a direction lies in, or else is nearest to."""
    xs, ys, twins = surface.xs, surface.ys, surface.twins
    best, closest = start, -inf
    for is_left in (True, False):
        corner = start
        while True:
            after = corner + 1 if corner % 3 < 2 else corner - 2
            before = corner - 1 if corner % 3 else corner + 2
            ax, ay = xs[after] - xs[corner], ys[after] - ys[corner]
            bx, by = xs[before] - xs[corner], ys[before] - ys[corner]
            if dx * ay - dy * ax <= 0.0 < dx * by - dy * bx:
                return corner
            twin = twins[before if is_left else corner]
            if twin < 0:
                break
            corner = twin if is_left else twin + 1 if twin % 3 < 2 else twin - 2
            if corner == start:
                return start
        ax, ay = (bx, by) if is_left else (ax, ay)
        closeness = (dx * ax + dy * ay) / sqrt(ax * ax + ay * ay)
        if closeness > closest:
            best, closest = corner, closeness
    return best


def slide(surface: Surface, triangles: Vector, points: Vector) -> None:
    xs, ys, twins = surface.xs, surface.ys, surface.twins
    for row in range(len(triangles)):
        triangle, x, y, came = triangles[row], points[2 * row], points[2 * row + 1], -1
        best, found, near_x, near_y, first = (
            inf,
            triangle,
            xs[3 * triangle],
            ys[3 * triangle],
            triangle,
        )
        at, has_turned = -1, False  # The vertex that it has got to, if it is at one.
        for _ in range(_MOST_SLIDES):
            first_corner = 3 * triangle
            ax, ay = xs[first_corner] - x, ys[first_corner] - y
            bx, by = xs[first_corner + 1] - x, ys[first_corner + 1] - y
            cx, cy = xs[first_corner + 2] - x, ys[first_corner + 2] - y
            outside = (ax * by < ay * bx) + 2 * (bx * cy < by * cx) + 4 * (cx * ay < cy * ax)
            if not outside:
                found, near_x, near_y = triangle, x, y
                break
            following, ranking = -1, -inf
            if not outside & (outside - 1) and first_corner + outside // 2 != came:
                following = twins[first_corner + outside // 2]  # Beyond that edge alone.
            if following < 0:
                ranking = inf
                for side in range(3):
                    ex, ey = bx - ax, by - ay
                    share = -(ex * ax + ey * ay) / (ex * ex + ey * ey)
                    share = 0.0 if share < 0.0 else 1.0 if share > 1.0 else share
                    gap_x, gap_y = ax + share * ex, ay + share * ey
                    distance = sqrt(gap_x * gap_x + gap_y * gap_y)
                    if distance < best:
                        best, found, near_x, near_y = distance, triangle, x + gap_x, y + gap_y
                        at = -1 if 0.0 < share < 1.0 else first_corner + (side + int(share)) % 3
                    # An edge that is all but as near may lead round a corner, or past a notch.
                    distance -= GRAZE * (outside >> side & 1)
                    edge = first_corner + side
                    if distance < ranking and edge != came and twins[edge] >= 0:
                        following, ranking = twins[edge], distance
                    ax, ay, bx, by, cx, cy = bx, by, cx, cy, ax, ay
            triangle, came = following // 3, following
            if ranking > best + GRAZE or (triangle == first and best < inf):
                if at < 0 or has_turned:
                    break
                # It may have gone the wrong way round that vertex.
                triangle = way_on(surface, at, x - near_x, y - near_y) // 3
                came, first, has_turned = -1, -1, True
        triangles[row], points[2 * row], points[2 * row + 1] = found, near_x, near_y
