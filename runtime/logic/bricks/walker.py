"""A steered object's part in the scene's own walkable surface."""

from ...blend.settings import NavigationSettings
from ...scene.entities.table import Entity
from ...scene.navigation.orders import Order, size_for
from ...scene.runtime_scene import RuntimeScene
from ..bge.navmesh import Surface


class Walker:
    """Keeps an object and its targets out of the surface, where they would be holes."""

    def __init__(self, runtime: RuntimeScene, entity: Entity) -> None:
        self._navigation = navigation = runtime.navigation
        solids, own = navigation.solids, entity.definition.settings.navigation
        solids.count(solids.walkers, entity, 1)
        extent, body = navigation.extents.of(entity), solids.body(entity)
        self._size = size_for(Order(own or NavigationSettings()), extent, body, navigation.size)

    def aim(self, target: Entity) -> None:
        self._navigation.take_for_figure(target)

    def surface(self) -> Surface:
        """The surface for its size."""
        return Surface(self._navigation.walkable_mesh(self._size))
