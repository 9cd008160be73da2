"""A scene's navigation. It costs nothing until something asks for a way."""

import contextlib

from ...blend.convert.bodies import SIMULATED
from ...core.arrays import Floats
from ...core.errors import PlaygraphError
from ...core.kernels import Kernels
from ...core.navigation.ends import Ground
from ...core.navigation.mesh import NavMesh
from ...core.navigation.size import AgentSize
from ...core.navigation.stitching import stitched
from ...core.navigation.tiles import has_floor
from ..entities.table import Entity
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from .agents import AgentRecord, Agents
from .extents import Extents
from .orders import Order, size_for
from .solids import Solids
from .stored_agents import StoredAgents
from .surfaces import Surface

# The microseconds of a tick that go into mending a surface: some, and more for each agent.
_ALLOWANCE, _ALLOWANCE_EACH = 350.0, 0.5
_SHARED = 1.2  # An agent takes a surface whose size is within this factor of its own.
_FEW_WOKEN = 3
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
        self._woken, self._is_first = 0, False  # Of the agents that have started in this tick.
        self.extents = Extents(context, physics)
        self.stored = StoredAgents(context, self.start)
        self.agents = Agents(
            context, physics, self.solids, self.extents, self.stored.on_target_lost
        )

    def admit(self, entities: list[Entity]) -> None:
        """Take on new entities. The surfaces that they or their copies need are made at once."""
        self.solids.first_serial = self.solids.first_serial or self.context.graph.nodes.serial
        self.stored.enter(entities)
        self.start_stored()
        for entity in entities:
            own = entity.definition.settings.navigation
            if own and own.target and own.mode != "SEEK":
                with contextlib.suppress(PlaygraphError):  # It is reported when one starts.
                    self.mesh(self._size_of(entity, Order(own)))

    def start_stored(self) -> None:
        if not (self.stored.waiting and (due := self.stored.start_due())):
            return
        # All are known to be no part of the level before the first has a surface made.
        for entity, target in due:
            self.solids.count(self.solids.walkers, entity, 1)
            self.solids.count(self.solids.figures, target, self.extents.of(target).is_figure)
        for entity, target in due:
            self.stored.start(entity, target)
        for entity, target in due:
            self.solids.count(self.solids.walkers, entity, -1)
            self.solids.count(self.solids.figures, target, -self.extents.of(target).is_figure)

    def start(self, entity: Entity, target: Entity | Floats, order: Order) -> AgentRecord:
        size, mode, surface = self._size_of(entity, order), order.settings.mode, None
        if mode != "SEEK":
            surface = self.surface(size)
        # The surface is made in the next tick, by when all who start with it are known.
        is_known = not surface or surface.agents or (surface.mesh and len(surface.mesh.corners))
        if not (is_known or self._has_floor(size)):
            self.take_for_figure(entity)
            if isinstance(target, Entity):
                self.take_for_figure(target)
            if mode == "PATH":
                self.walkable_mesh(size, f'"{entity.definition.name}": ')
        if entity not in self.agents.records:
            self.solids.look_round(entity)
        self._woken += self.solids.is_resting(entity)
        self._is_first |= not self.agents.records
        record = self.agents.command(entity, order, size, surface)
        self.agents.aim(record, target)
        return record

    def _has_floor(self, size: AgentSize) -> bool:
        self.solids.refresh(is_asked=True)
        solids = self.solids.marked() or self.solids.at_rest(True, True).values()
        return any(has_floor(each, size) for each in solids)

    def stop(self, entity: Entity) -> None:
        self.stored.release(entity)
        self.agents.stop(entity)

    def take_for_figure(self, entity: Entity) -> None:
        """Leave it out of the surface from now on, unless it is too large to be walking about."""
        if entity not in self.solids.figures and self.extents.of(entity).is_figure:
            self.solids.count(self.solids.figures, entity, 1)

    def _size_of(self, entity: Entity, order: Order) -> AgentSize:
        body, own = self.solids.body(entity), order.settings
        size = size_for(order, self.extents.of(entity), body, self.size)
        # Copies of many scales share a few surfaces. Only a body must have all the room it takes.
        least = 1.0 if body.settings.type in SIMULATED else 1 / _SHARED
        for known in () if size in self._surfaces else self._surfaces:
            pairs = zip(known[:2], size[:2], (own.radius, own.height), strict=True)
            if known[2:] == size[2:] and all(
                ours == its if given else least <= ours / its <= _SHARED
                for ours, its, given in pairs
            ):
                return known
        return size

    def update(self, dt: float) -> None:
        self.start_stored()
        if not (self.solids.is_started or self.agents.records):
            return
        self.solids.refresh(is_asked=False)
        if self.agents.records:
            used = [each for each in self._surfaces.values() if each.agents]
            self.agents.step(used, self._mend(used), dt)

    def _mend(self, surfaces: list[Surface]) -> bool:
        """Bring the surfaces nearer to the scene as it is. Returns whether there was any need."""
        # A crowd that was a part of the level would stand in holes until those were mended.
        is_urgent, self._woken, self._is_first = (
            self._is_first or self._woken > _FEW_WOKEN,
            0,
            False,
        )
        allowance = (_ALLOWANCE + _ALLOWANCE_EACH * len(self.agents.records)) * self.agents.leeway()
        try:
            for surface in (each for each in surfaces if is_urgent or not each.mesh):
                if not len(self.mesh(surface.size).corners) and self.agents.follows_paths():
                    self.walkable_mesh(surface.size)
            return any(each.advance(allowance) for each in surfaces)
        except PlaygraphError as error:
            name = self.context.converted.name
            self.context.converted.report.add(name, "its agents cannot find their way", str(error))
            return False

    def surface(self, size: AgentSize) -> Surface:
        surfaces = self._surfaces
        known = surfaces.pop(size, None)
        if (
            not known
            and len(unused := [s for s, e in surfaces.items() if not e.agents]) >= _MOST_SURFACES
        ):
            del surfaces[unused[0]]
        surfaces[size] = known or Surface(size, self.solids, self._kernels, True)
        return surfaces[size]

    def mesh(self, size: AgentSize | None = None) -> NavMesh:
        """The surface as the scene is now. It may have no triangles."""
        self.solids.refresh(is_asked=True)
        return self.surface(size or self.size).current().mesh

    def walkable_mesh(self, size: AgentSize, owner: str = "") -> NavMesh:
        if not len((mesh := self.mesh(size)).corners):
            name = f'"{self.context.converted.name}"'
            raise PlaygraphError(
                f"{owner}The scene {name} has no floor to walk on for an agent of radius "
                f"{size.radius:.3g} and height {size.height:.3g}: nothing that collides is wide "
                "and level enough"
            )
        return mesh

    def ground(self, size: AgentSize) -> Ground:
        self.walkable_mesh(size)
        return self.surface(size).current()

    def computed_mesh(self, size: AgentSize | None = None) -> NavMesh:
        """The surface to draw a marked mesh from: without any such, and without what can move."""
        self.solids.refresh(is_asked=True)
        return Surface(size or self.size, self.solids, self._kernels, False).current().mesh

    def mesh_of(self, entity: Entity, rebuild: bool = False) -> NavMesh:
        """One object's faces, where it is now."""
        self.context.graph.update()
        matrix, known = self.context.graph.nodes.world[entity.slot], self._own_meshes
        if rebuild or entity not in known or known[entity][0] != matrix.tobytes():
            mesh = stitched(self.solids.shapes.faces(entity, matrix), self.size.step, self._kernels)
            self._own_meshes = {each: its for each, its in known.items() if each.alive}
            self._own_meshes[entity] = matrix.tobytes(), mesh
        return self._own_meshes[entity][1]

    def meshes(self) -> list[NavMesh]:
        """Those that have been made. Looking at them changes nothing in the game."""
        return [each.mesh for each in self._surfaces.values() if each.mesh]
