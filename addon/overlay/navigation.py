"""The Navigation overlay: the walkable surfaces, and the way ahead of each agent."""

import time
from collections.abc import Iterator

import numpy as np

from ...runtime.core.navigation.mesh import NavMesh
from ...runtime.scene.navigation.navigation import Navigation
from .lines import Lines

# One for each size of agent.
_TINTS = (0.1, 0.75, 1.0), (0.3, 1.0, 0.4), (0.85, 0.45, 1.0), (1.0, 0.55, 0.2)
_FILL_ALPHA = 0.16
_PATH = 1.0, 0.9, 0.2, 0.9
# Of the time, the most that goes to laying paths on the ground. A crowd's are renewed less often.
_PATHS_SHARE = 0.2


class NavigationLines:
    """What is drawn of a scene's navigation. A surface stays on the GPU until it is replaced."""

    def __init__(self) -> None:
        self._surfaces: dict[NavMesh, tuple[Lines, Lines]] = {}
        self._paths: list[Lines] = []
        self._paths_due = 0.0

    def lines(self, navigation: Navigation) -> Iterator[Lines]:
        # Only the surfaces that the game has made: to make one here could change how it plays.
        meshes = [each for each in navigation.meshes() if len(each.corners)]
        self._surfaces = {
            mesh: self._surfaces.get(mesh) or _surface(mesh, _TINTS[number % len(_TINTS)])
            for number, mesh in enumerate(meshes)
        }
        for surface in self._surfaces.values():
            yield from surface
        if (start := time.perf_counter()) >= self._paths_due:
            self._paths = _paths(navigation)
            self._paths_due = start + (time.perf_counter() - start) / _PATHS_SHARE
        yield from self._paths


def _paths(navigation: Navigation) -> list[Lines]:
    legs = [each.repeat(2, axis=0)[1:-1] for each in navigation.agents.paths()]
    return [Lines(np.concatenate(legs), _PATH, 1.5, is_on_surface=True)] if legs else []


def _surface(mesh: NavMesh, tint: tuple[float, float, float]) -> tuple[Lines, Lines]:
    """Its faces, and the edges that cannot be crossed."""
    return (
        Lines(mesh.corners, (*tint, _FILL_ALPHA), is_filled=True, batch=[]),
        Lines(mesh.walls(), (*tint, 1.0), 1.5, is_on_surface=True, batch=[]),
    )
