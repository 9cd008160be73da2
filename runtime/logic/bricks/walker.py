"""A steered object's part in the scene's own walkable surface."""

from ...scene.entities.table import Entity
from ...scene.runtime_scene import RuntimeScene
from ..bge.navmesh import Surface


class Walker:
    """Keeps an object and its target out of the surface, where they would be holes."""

    def __init__(self, runtime: RuntimeScene, entity: Entity) -> None:
        self._navigation = navigation = runtime.navigation
        self._figure: Entity | None = None
        navigation.solids.count(navigation.solids.walkers, entity, 1)
        extent, size = navigation.destination(entity).extent, navigation.size
        fitted = size._replace(
            radius=extent.radius or size.radius, height=extent.height or size.height
        )
        self._size = fitted.usable()

    def surface(self, target: Entity) -> Surface:
        """The surface for its size."""
        navigation, solids = self._navigation, self._navigation.solids
        if target is not self._figure:
            if self._figure and self._figure.alive:
                solids.count(solids.figures, self._figure, -1)
            self._figure = target if navigation.destination(target).is_figure else None
            if self._figure:
                solids.count(solids.figures, target, 1)
        return Surface(navigation.walkable_mesh(self._size))
