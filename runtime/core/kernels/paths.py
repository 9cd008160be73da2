"""The kernels that search and walk a navigation mesh.

Each step of a search depends on the last, so there is nothing to vectorise. Both back ends run the
same loops, those of `path_search` and `surface_walk`, on the containers that suit them.

Triangle `t` has the corners `3 * t` to `3 * t + 2`, anticlockwise from above. An edge has the
number of the corner that it starts at, and a vertex that of one of its corners.
"""

from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

Vector = Any  # From `PathKernels.vector`.
Heap = Any  # From `PathKernels.heap`.
# A cone of straight ways from a root into a triangle: the root's x, y and path length, the right
# and left directions, the edge entered, the root's vertex, and the triangle's previous window.
Window = tuple[float, float, float, float, float, float, float, int, int, int]

SOURCE = -1  # In place of a vertex: the point that a search spreads from.
# `Front.counts`.
USED, QUEUED, AIM_TRIANGLE = range(3)
# `Front.measures`. REACH is the length up to which every shortest path is known.
AIM_X, AIM_Y, FOUND, REACH = range(4)


class Surface(NamedTuple):
    """A navigation mesh, by corner."""

    xs: Vector
    ys: Vector
    zs: Vector
    twins: Vector  # The same edge in the next triangle, or -1 at the border.
    vertices: Vector
    is_turn: Vector  # Whether the border bends away here, so that a shortest path can too.


class Front(NamedTuple):
    """The state of a search."""

    windows: Vector  # Ten numbers each.
    is_done: Vector  # By window.
    heap: Heap
    lengths: Vector  # By vertex: of the shortest path to it so far.
    parents: Vector  # By vertex: the one before it on that path.
    latest: Vector  # By triangle: its newest window, or -1.
    counts: Vector
    measures: Vector


class PathKernels(Protocol):
    steps_per_tick: int  # The steps of a search that take about a third of a millisecond.

    def vector(self, array: NDArray[Any]) -> Vector:
        """A view of a flat array that the loops index quickly."""

    def heap(self, room: NDArray[Any], old: Heap = None) -> Heap:
        """A priority queue with the items of `old`. It may use `room`, two numbers an item."""

    def begin(self, surface: Surface, front: Front, triangle: int, x: float, y: float) -> None:
        """Start a search from a point strictly inside a triangle."""

    def advance(self, surface: Surface, front: Front, steps: int, room: int) -> int:
        """Search until the aim is found, or `room` windows are used. Returns the steps taken."""

    def routes(
        self, front: Front, triangles: Vector, points: Vector, turns: Vector, lengths: Vector
    ) -> None:
        """For each (x, y): the vertices on the way to the source, and the length or infinity.

        Each point has an equal share of `turns`. What is left of that is not written.
        """

    def walk(self, surface: Surface, triangle: int, line: Any, profile: Vector) -> Any:
        """Follow a line, (x, y, x, y). Returns the distance, the last triangle and a count.

        `profile` gets that many pairs, as far as it has room: a distance, and the ground's height.
        """

    def slide(self, surface: Surface, triangles: Vector, points: Vector) -> None:
        """Move each (x, y) to the nearest place that it reaches from its triangle, in place."""
