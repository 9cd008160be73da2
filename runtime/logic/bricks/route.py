"""The path that a Steering actuator follows, and how far along it the object is."""

from collections.abc import Callable

from mathutils import Vector


class Route:
    def __init__(self) -> None:
        self.points: list[Vector] = []
        self._next = 0
        self._found_at: float | None = None
        self._height: float | None = None  # Of the object above the path.

    @property
    def is_finished(self) -> bool:
        return self._next >= len(self.points)

    def restart(self) -> None:
        """Have a new path found at the next need. Scripts can read the old one until then."""
        self._found_at = self._height = None

    def is_due(self, now: float, period: float) -> bool:
        """Whether to search again. With a negative period the first path is kept."""
        return self._found_at is None or 0.0 <= period < now - self._found_at

    def replace(self, points: list[Vector], now: float, above: Vector | None) -> None:
        """Take a new path. It is followed at the height that `above` has over the first one."""
        self.points, self._next, self._found_at = points, 1, now
        if points and above is not None and self._height is None:
            self._height = above.z - points[0].z

    def advance(
        self, position: Vector, radius: float, step: float, flattened: Callable[[Vector], Vector]
    ) -> Vector:
        """Pass the points that are reached, and give the offset to the next, or to the last.

        One is reached within `radius`, as in BGE. A body's origin may be further above it than
        that, so it is also reached within a `step` of what steering can make up.
        """
        origin = position - Vector((0.0, 0.0, self._height or 0.0))
        for point in self.points[self._next :]:
            offset = flattened(point - origin)
            if (point - origin).length >= radius and offset.length > step:
                break
            self._next += 1
        return offset
