"""The ends of a way, and the places on the surface that stand for them."""

import math
from typing import NamedTuple

from ...core.arrays import Floats
from ...core.navigation.mesh import NavMesh, Place
from ...core.navigation.size import AgentSize
from ..entities.table import Entity
from .extents import Extent

_LARGEST_FIGURE = 3.0  # Metres from its middle. What is larger is a part of the level.


class Destination(NamedTuple):
    point: Floats  # For an object, the bottom of it, under its origin.
    entity: Entity | None = None
    extent: Extent = Extent()

    @property
    def is_figure(self) -> bool:
        """Whether it is an object of a size to walk about."""
        return 0.0 < self.extent.reach < _LARGEST_FIGURE

    def place(self, mesh: NavMesh, within: float, island: int = -1) -> Place | None:
        return mesh.nearest(self.point, within + self.extent.reach, island)

    def is_on(self, place: Place, radius: float, step: float) -> bool:
        """Whether it is at that place, or only as far off as the surface keeps from a wall."""
        x, y, z = (place.point - self.point).tolist()
        return math.hypot(x, y) <= 1.45 * radius and z <= step


def joined_places(
    mesh: NavMesh, size: AgentSize, start: Destination, goal: Destination, within: float
) -> tuple[Place, Place] | None:
    """Places for the two that have a way between them."""
    if not ((here := start.place(mesh, within)) and (there := goal.place(mesh, within))):
        return None
    if place := reachable(mesh, size, goal, there, int(mesh.islands[here.triangle]), within):
        return here, place
    place = reachable(mesh, size, start, here, int(mesh.islands[there.triangle]), within)
    return place and (place, there)


def reachable(
    mesh: NavMesh, size: AgentSize, end: Destination, nearest: Place, island: int, within: float
) -> Place | None:
    """Its place on that island. What is inside a solid can be reached from any side of that."""
    if mesh.islands[nearest.triangle] == island:
        return nearest
    return None if end.is_on(nearest, size.radius, size.step) else end.place(mesh, within, island)
