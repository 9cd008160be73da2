"""The ends of a way, and the places on a mesh that stand for them."""

import math
from typing import Any, NamedTuple

from .mesh import NavMesh, Place
from .size import AgentSize

WITHIN = 2.0  # Metres. What is further from the surface is out of reach, unless a user says so.


class End(NamedTuple):
    point: Any  # For an object, the bottom of it, under its origin.
    reach: float = 0.0  # From there to its furthest side.

    def place(self, mesh: NavMesh, within: float, island: int = -1) -> Place | None:
        return mesh.nearest(self.point, within + self.reach, island)

    def is_on(self, place: Place, size: AgentSize) -> bool:
        """Whether it is at that place, or only as far off as the surface keeps from a corner."""
        x, y, z = (place.point - self.point).tolist()
        return math.hypot(x, y) <= 1.45 * size.radius and z <= size.step

    def on_island(
        self, mesh: NavMesh, size: AgentSize, nearest: Place, island: int, within: float
    ) -> Place | None:
        """Its place there. What is inside a solid can be reached from any side of that."""
        if mesh.islands[nearest.triangle] == island:
            return nearest
        return None if self.is_on(nearest, size) else self.place(mesh, within, island)


def joined_places(
    mesh: NavMesh, size: AgentSize, start: End, goal: End, within: float
) -> tuple[Place, Place] | None:
    """Places for the two that have a way between them."""
    if not ((here := start.place(mesh, within)) and (there := goal.place(mesh, within))):
        return None
    if place := goal.on_island(mesh, size, there, int(mesh.islands[here.triangle]), within):
        return here, place
    place = start.on_island(mesh, size, here, int(mesh.islands[there.triangle]), within)
    return place and (place, there)
