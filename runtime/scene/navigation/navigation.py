"""A scene's navigation. It costs nothing until something asks for a way."""

from ...core.errors import PlaygraphError
from ...core.kernels import Kernels
from ...core.navigation.mesh import NavMesh
from ...core.navigation.size import AgentSize
from ...core.navigation.stitching import stitched
from ..entities.table import Entity
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from .destinations import Destination
from .extents import extent_of
from .solids import Solids
from .surfaces import Surface

_MOST_SURFACES = 8  # Kept for sizes that no agent has.


class Navigation:
    def __init__(self, context: PhysicsContext, physics: LazyPhysics, kernels: Kernels) -> None:
        self.context, self._kernels = context, kernels
        self.solids = Solids(context, physics)
        own = context.converted.settings
        sizes = own.agent_radius, own.agent_height, own.agent_step, own.agent_slope
        self.size = AgentSize(*sizes).usable()
        self._surfaces: dict[AgentSize, Surface] = {}  # The last that was asked for is last.
        self._own_meshes: dict[Entity, tuple[bytes, NavMesh]] = {}

    def admit(self, entities: list[Entity]) -> None:
        self.solids.first_serial = self.solids.first_serial or self.context.graph.nodes.serial

    def update(self, dt: float) -> None:
        if self.solids.is_started:
            self.solids.refresh(is_asked=False)

    def surface(self, size: AgentSize) -> Surface:
        surfaces = self._surfaces
        known = surfaces.pop(size, None)
        surfaces[size] = known or Surface(size, self.solids, self._kernels, True)
        if len(surfaces) > _MOST_SURFACES:
            del surfaces[next(iter(surfaces))]
        return surfaces[size]

    def mesh(self, size: AgentSize | None = None) -> NavMesh:
        """The surface as the scene is now. It may have no triangles."""
        self.solids.refresh(is_asked=True)
        return self.surface(size or self.size).current()

    def walkable_mesh(self, size: AgentSize) -> NavMesh:
        if not len((mesh := self.mesh(size)).corners):
            raise PlaygraphError(
                f'The scene "{self.context.converted.name}" has no floor to walk on for an agent '
                f"of radius {size.radius:.3g} and height {size.height:.3g}: nothing that collides "
                "is that wide and level enough"
            )
        return mesh

    def computed_mesh(self, size: AgentSize | None = None) -> NavMesh:
        """The surface that there would be if no mesh were marked."""
        self.solids.refresh(is_asked=True)
        return Surface(size or self.size, self.solids, self._kernels, False).current()

    def mesh_of(self, entity: Entity, rebuild: bool = False) -> NavMesh:
        """One object's faces, where it is now."""
        self.context.graph.update()
        matrix, known = self.context.graph.nodes.world[entity.slot], self._own_meshes
        if rebuild or entity not in known or known[entity][0] != matrix.tobytes():
            mesh = stitched(self.solids.shapes.faces(entity, matrix), self.size.step, self._kernels)
            self._own_meshes = {each: its for each, its in known.items() if each.alive}
            self._own_meshes[entity] = matrix.tobytes(), mesh
        return self._own_meshes[entity][1]

    def destination(self, entity: Entity) -> Destination:
        self.context.graph.update()
        extent = extent_of(self.context, entity, self.solids.body(entity))
        point = self.context.graph.nodes.world[entity.slot, :3, 3] - (0.0, 0.0, extent.foot)
        return Destination(point, entity, extent)

    def meshes(self) -> list[NavMesh]:
        """Those that have been made. Looking at them changes nothing in the game."""
        return [each.mesh for each in self._surfaces.values() if each.mesh]
