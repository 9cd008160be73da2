"""Keeping the BVH in step with the graph. The work waits for the first query after a change."""

from collections.abc import Callable, Collection, KeysView
from dataclasses import dataclass

import numpy as np

from ...blend.convert.geometry import Geometry, box_geometry
from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Ints, grown
from ...core.spatial import InstancingIndex
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.batch import EvaluationBatch
from ..evaluation.solver import DepsgraphSolver
from .evaluated_shapes import EvaluatedShapes
from .mesh_cache import ABSENT, BOX_ONLY, MeshCache, Shape
from .skin_shapes import SkinShapes
from .skins import Skins
from .visibility import Visibility


@dataclass
class _Pose:
    """The entities of a deforming object in one batch, and the mesh that they share."""

    slots: Ints
    mesh: int = BOX_ONLY
    indexed: Geometry | None = None  # What `mesh` was made from.


class BvhSync(EntityController):
    """Gives the spatial index each drawn entity's mesh and bounds, and refits it on request."""

    def __init__(
        self,
        context: Context,
        solver: DepsgraphSolver,
        visibility: Visibility,
        index: InstancingIndex,
        skins: Skins,
    ) -> None:
        super().__init__(context.table)
        self._graph, self._evaluated = context.graph, EvaluatedShapes(context, solver)
        self._dependencies, self._solver = context.converted.dependencies, solver
        self._index, self._visibility = index, visibility
        self.mesh_cache = MeshCache(context.converted, index)
        self._geometries = self.mesh_cache.geometries
        self.skin_shapes = SkinShapes(skins, self._evaluated, index, self.mesh_cache)
        self._skins, skins.on_rerouted, index.deferred = skins, self._reroute, self.skin_shapes
        self._outdated: dict[str, dict[Entity, None]] = {"MESH": {}, "FONT": {}}  # Rigid ones.
        self._meshes: Ints = np.empty(0, np.intp)  # By slot: what it has, and what the index has.
        self._indexed: Ints = np.empty(0, np.intp)
        self._stale = np.empty(0, bool)  # Its bounds have changed, though its mesh may not have.
        self._deforming: dict[Entity, bool] = {}  # True if only for as long as it has this mesh.
        self.is_deforming = np.empty(0, bool)  # The same, by slot.
        self._unbounded: dict[Entity, None] = {}  # Those of them whose bounds need Blender.
        self._new_skins: dict[Entity, None] = {}  # Those that `skin_shapes` has yet to take on.
        self._poses: dict[tuple[EvaluationBatch, ObjectDef], _Pose] = {}
        self._new_bounds: list[Ints] = []
        self._planned_for: int | None = None
        self._synced_at: tuple[int, ...] | None = None
        self.syncs = 0  # Incremented whenever `index` has found something to do.
        self._listed_at, self._refitted_at = -1, 0
        self.flush_edits: Callable[[], None] = lambda: None  # Those that scripts make to meshes.

    def enter(self, entities: list[Entity]) -> None:
        if len(self._meshes) < (capacity := len(self.table.active)):
            self._meshes = grown(self._meshes, capacity, ABSENT)
            self._indexed = grown(self._indexed, capacity, ABSENT)
            self._stale = grown(self._stale, capacity)
            self.is_deforming = grown(self.is_deforming, capacity)
        if entities:
            self._set_shapes(entities, [self.mesh_cache.authored(e.definition) for e in entities])
        for entity in entities:
            if entity.definition.deforms:
                self.mark_deforming(entity)
            elif entity.swapped_data is not None:
                self.on_swapped(entity)

    def on_swapped(self, entity: Entity) -> None:
        self._evaluated.swaps += 1
        if entity.definition.deforms or self._deforming.get(entity) is False:
            return  # Its proxy is given the new mesh.
        if self._dependencies.is_moving_mesh(entity.swapped_data):
            self.mark_deforming(entity, until_swap=True)
        else:
            self._drop_deforming(entity)
            self._outdated[entity.definition.type][entity] = None

    def mark_deforming(self, entity: Entity, until_swap: bool = False) -> None:
        if entity.definition.is_drawn and self.table.active[entity.slot]:
            self._deforming[entity], self.is_deforming[entity.slot] = until_swap, True
            if self._skins.is_bounded[entity.slot]:
                self._new_skins[entity] = None
            else:
                self._unbounded[entity], self._planned_for = None, None

    def _reroute(self, skin: Entity) -> None:
        if skin in self._deforming:
            self._drop_deforming(skin)
            self.mark_deforming(skin)
            self._synced_at = None

    def _drop_deforming(self, entity: Entity) -> None:
        if self._deforming.pop(entity, None) is None:
            return
        if entity in self._unbounded:
            del self._unbounded[entity]
            self._planned_for = None
        self.is_deforming[entity.slot] = False
        self._new_skins.pop(entity, None)
        self.skin_shapes.remove(entity.slot)
        self._meshes[entity.slot], self._listed_at = BOX_ONLY, -1

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            if entity.definition.type in self._outdated:
                self._outdated[entity.definition.type].pop(entity, None)
                self.mesh_cache.release(entity)
            self._drop_deforming(entity)

    def index(self) -> InstancingIndex:
        """The spatial index, brought up to date."""
        graph = self._graph
        self.flush_edits()
        graph.update()
        self._visibility.refresh()
        if self._synced_at != self._state() or self.skin_shapes.is_full:
            with graph.profiler.section("bvh"):
                self.refresh_rigid("MESH")
                self.refresh_rigid("FONT")
                self.skin_shapes.outdate()
                if self._deforming or self._poses:
                    self._refresh_poses()
                    self._refresh_skins()
                    graph.update()
                self._refit()
            self._synced_at, self.syncs = self._state(), self.syncs + 1
        return self._index

    def geometry_of(self, slot: int) -> Geometry:
        """The geometry of an object that a ray has just hit."""
        return self._geometries.get(self._meshes.item(slot)) or self.skin_shapes.geometry_hit(slot)

    @property
    def deforming(self) -> KeysView[Entity]:
        return self._deforming.keys()

    def geometries_of(self, entities: Collection[Entity]) -> list[Geometry]:
        """Their current geometry. Each is the same object for as long as it is unchanged.

        Unlike `index`, this has Blender evaluate no others.
        """
        self.flush_edits()
        deforming = [entity for entity in entities if entity in self._deforming]
        evaluated, found = self.skin_shapes.geometries(deforming), []
        others = [entity for entity in deforming if entity not in evaluated]
        evaluated |= zip(others, self._evaluated.of(others), strict=True)
        for entity in entities:
            if not (geometry := evaluated.get(entity)):
                if entity.definition.type in self._outdated:
                    self.refresh_rigid(entity.definition.type)
                geometry = self._geometries.get(self._meshes.item(entity.slot))
            bounds = self._graph.nodes.bounds[entity.slot]
            found.append(geometry or box_geometry(bounds.astype(np.float32)))
        return found

    def meshes_of(self, slots: Ints) -> Ints:
        """Their meshes' numbers in the index, drawn or not; negative for no triangles."""
        return self._meshes[slots]

    def rigid_index(self) -> InstancingIndex:
        """The index with deforming objects and texts as they last were, which spares Blender."""
        self.refresh_rigid("MESH")
        self._graph.update()
        self._visibility.refresh()
        self._refit()
        return self._index

    def refresh_rigid(self, kind: str) -> None:
        """Give the rigid objects of that type the bounds and triangles of their new shapes."""
        if outdated := self._outdated[kind]:
            if entities := [entity for entity in outdated if entity not in self._deforming]:
                self._set_shapes(entities, [self.mesh_cache.current(entity) for entity in entities])
                slots = np.array([entity.slot for entity in entities])
                self._stale[slots], self._listed_at = True, -1
            outdated.clear()

    def _set_shapes(self, entities: list[Entity], shapes: list[Shape]) -> None:
        slots = [entity.slot for entity in entities]
        self._meshes[slots] = [shape.mesh for shape in shapes]
        self._graph.nodes.bounds[slots] = [shape.bounds for shape in shapes]

    def _refit(self) -> None:
        nodes = self._graph.nodes
        self._refresh_members()
        moved = self._graph.moved_since(self._refitted_at)
        if self._new_bounds:
            moved = np.unique(np.concatenate((moved, *self._new_bounds)))
        self._index.refit(moved, nodes.world, nodes.bounds)
        self._new_bounds, self._refitted_at = [], nodes.serial

    def _state(self) -> tuple[int, ...]:
        return self._evaluated.state(with_time=bool(self._deforming))

    def _refresh_members(self) -> None:
        if self._listed_at != self.table.serial + self._graph.population_serial:
            self._listed_at = self.table.serial + self._graph.population_serial
            wanted = np.where(self.table.drawn(), self._meshes, ABSENT)
            changed = np.flatnonzero((wanted != self._indexed) | self._stale)
            if len(changed):
                self._index.remove(changed)
                added = changed[wanted[changed] != ABSENT]
                self._index.insert(added, wanted[added])
                self._indexed, self._stale[changed] = wanted, False
        self.mesh_cache.remove_retired()

    def _refresh_skins(self) -> None:
        shapes, bounds = self.skin_shapes, self._graph.nodes.bounds
        for entity in self._new_skins:
            self._meshes[entity.slot], self._listed_at = shapes.add(entity.slot), -1
        self._new_skins.clear()
        if len(slots := shapes.slots()):
            boxes = self._skins.bounds(slots)
            self._new_bounds.append(slots[(boxes != bounds[slots]).any(axis=(1, 2))])
            bounds[slots] = boxes

    def _refresh_poses(self) -> None:
        while True:
            if self._planned_for != self._solver.serial:
                self._plan()
            poses = self._poses.values()
            found = self._evaluated.of([self.table.by_slot[pose.slots[0]] for pose in poses])
            if self._planned_for == self._solver.serial:  # No instance has left its batch.
                break
        for pose, geometry in zip(poses, found, strict=True):
            if pose.indexed is not geometry:
                if pose.indexed is None:
                    self._listed_at = -1
                pose.mesh, pose.indexed = self.mesh_cache.put(pose.mesh, geometry), geometry
                self._assign(pose)

    def _plan(self) -> None:
        slots: dict[tuple[EvaluationBatch, ObjectDef], list[int]] = {}
        for entity in self._unbounded:
            batch = self._solver.batch_of(entity.group)
            slots.setdefault((batch, entity.definition), []).append(entity.slot)
        before, self._poses = self._poses, {}
        for key, users in slots.items():
            self._poses[key] = pose = before.pop(key, _Pose(np.array(users)))
            pose.slots = np.array(users)
            self._assign(pose)
        for pose in before.values():
            self.mesh_cache.retire(pose.mesh)
        self._listed_at, self._planned_for = -1, self._solver.serial

    def _assign(self, pose: _Pose) -> None:
        self._meshes[pose.slots] = pose.mesh
        if pose.indexed:
            self._graph.nodes.bounds[pose.slots] = pose.indexed.bounds
            self._new_bounds.append(pose.slots)
