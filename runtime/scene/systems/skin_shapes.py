"""Skins in the BVH. Each has a box from its bones, and triangles only once a ray has reached it."""

import weakref
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...blend.convert.geometry import Geometry, bounds_of
from ...blend.convert.instanced import reusing
from ...blend.convert.skin_mesh import SkinMesh
from ...blend.convert.triangulation import Triangulator
from ...core.arrays import Floats, Floats32, Ints
from ...core.spatial import SpatialIndex
from ..entities.table import Entity
from .evaluated_shapes import EvaluatedShapes
from .mesh_cache import BOX_ONLY, MeshCache
from .skins import Skins

# The poses that rays have reached are kept up to this many triangles, which take about 75 MB.
_MOST_TRIANGLES = 500_000


class SkinShapes:
    """The deferred shapes of the spatial index. Skins in one pose share a mesh."""

    def __init__(
        self,
        skins: Skins,
        evaluated: EvaluatedShapes,
        index: SpatialIndex,
        mesh_cache: MeshCache,
    ) -> None:
        self._skins, self._evaluated = skins, evaluated
        self._index, self._mesh_cache, self._table = index, mesh_cache, skins.table
        self.triangulator = Triangulator()
        self._deferred: dict[int, int] = {}  # By slot, its mesh in the index.
        self._slots: Ints | None = None  # The same, as an array.
        self._meshes: OrderedDict[Any, int] = OrderedDict()  # By pose, the longest unused first.
        self._triangle_count = 0
        self._in_use: set[Any] = set()  # The poses that the index has been given.
        self._last_pose: dict[int, Any] = {}  # This and the next two are by slot.
        self._bounds: dict[int, tuple[int, Floats]] = {}  # With the version that they are of.
        self._given: dict[int, tuple[int, Geometry]] = {}
        self._orders = weakref.WeakKeyDictionary[SkinMesh, Ints]()

    def add(self, slot: int) -> int:
        """Take a skin on, and return its deferred mesh."""
        if slot not in self._deferred:
            self._deferred[slot], self._slots = self._index.add_deferred_mesh(slot), None
        return self._deferred[slot]

    def remove(self, slot: int) -> None:
        self._bounds.pop(slot, None)
        self._given.pop(slot, None)
        if (pose := self._last_pose.pop(slot, None)) in self._meshes:
            self._mesh_cache.retire(self._take(pose))
        if slot in self._deferred:
            self._mesh_cache.retire(self._deferred.pop(slot))
            self._slots = None

    def slots(self) -> Ints:
        if self._slots is None:
            self._slots = np.fromiter(self._deferred, np.intp, len(self._deferred))
        return self._slots

    @property
    def is_full(self) -> bool:
        return self._triangle_count > _MOST_TRIANGLES and len(self._meshes) > 1

    def outdate(self) -> None:
        """Hear that any pose may have changed. No query may be under way."""
        self._index.forget_deferred()
        self._in_use.clear()
        while self.is_full:
            self._mesh_cache.retire(self._take(next(iter(self._meshes))))

    def geometry_hit(self, slot: int) -> Geometry:
        if self._last_pose.get(slot) not in self._in_use:  # A query since has made room.
            self.meshes([slot])
        return self._mesh_cache.geometries[self._meshes[self._last_pose[slot]]]

    def meshes(self, ids: list[int]) -> list[int]:
        with self._table.graph.profiler.section("bvh"):
            ours, theirs = self._split(np.array(ids))
            for slot, geometry in zip(theirs, self._from_blender(theirs), strict=True):
                self._use(slot, id(geometry), geometry)
            for slot, state in self._states(ours):
                self._use(slot, self._pose_of(slot, state), state)
        return [self._meshes[self._last_pose[slot]] for slot in ids]

    def tighten(self, ids: Ints, bounds: Floats) -> None:
        rows = np.flatnonzero(self._skins.is_bounded[ids] & self._table.active[ids])
        if not len(rows):
            return
        ours, theirs = self._split(np.unique(ids[rows]))
        versions = self._outdated(ours, self._bounds)
        for slot, state in self._states(list(versions)):
            self._bounds[slot] = versions[slot], bounds_of(self._vertices(slot, state))
        exact = {slot: self._bounds[slot][1] for slot in ours}
        exact |= zip(theirs, (each.bounds for each in self._from_blender(theirs)), strict=True)
        bounds[rows] = [exact[slot] for slot in ids[rows].tolist()]

    def geometries(self, entities: Sequence[Entity]) -> dict[Entity, Geometry]:
        """The geometry of those that our kernels can give: the same object while unchanged."""
        slots = np.array([entity.slot for entity in entities], np.intp)
        ours, _ = self._split(slots[self._skins.is_bounded[slots]])
        versions, made = self._outdated(ours, self._given), dict[Any, Geometry]()
        for slot, state in self._states(list(versions)):
            if (pose := self._pose_of(slot, state)) not in made:
                made[pose] = self._geometry(slot, state)
            before = self._given[slot][1] if slot in self._given else None
            self._given[slot] = versions[slot], reusing(made[pose], before)
        return {self._table.by_slot[slot]: self._given[slot][1] for slot in ours}

    def _split(self, slots: Ints) -> tuple[list[int], list[int]]:
        """Those whose triangles our kernels give, and those that need Blender."""
        ours, theirs = list[int](), list[int]()
        for slot in slots.tolist():
            skin = self._table.by_slot[slot].definition.skin
            (ours if skin and skin.mesh and skin.keeps_surface else theirs).append(slot)
        return ours, theirs

    def _from_blender(self, slots: list[int]) -> list[Geometry]:
        return self._evaluated.of([self._table.by_slot[slot] for slot in slots])

    def _outdated(self, slots: list[int], known: dict[int, tuple[int, Any]]) -> dict[int, int]:
        """The version of each slot of which `known` has another."""
        versions = zip(slots, self._skins.versions(np.array(slots, np.intp)).tolist(), strict=True)
        return {slot: now for slot, now in versions if slot not in known or known[slot][0] != now}

    def _states(self, slots: list[int]) -> list[tuple[int, list[Floats]]]:
        """Each slot with its own rows of `Skins.state`.

        Skins are deformed one by one, as the rounding in a batch depends on what else is in it.
        """
        found, array = [], np.array(slots, np.intp)
        for batch in self._skins.batches(array):
            columns = self._skins.state(array[batch])
            for row, slot in enumerate(array[batch].tolist()):
                found.append((slot, [column[row : row + 1] for column in columns]))
        return found

    def _pose_of(self, slot: int, state: list[Floats]) -> tuple[SkinMesh, bytes]:
        return self._skins.mesh_of(slot), b"".join(column.tobytes() for column in state)

    def _vertices(self, slot: int, state: list[Floats]) -> Floats32:
        return np.asarray(self._skins.mesh_of(slot).skin.deform(self._skins.kernels, *state)[0])

    def _geometry(self, slot: int, state: list[Floats]) -> Geometry:
        faces = self._skins.mesh_of(slot).faces
        return self.triangulator.geometry(faces, self._vertices(slot, state))

    def _use(self, slot: int, pose: Any, source: Geometry | list[Floats]) -> None:
        """Have a mesh in that pose. The slot's last one is refitted, if nothing else needs it."""
        if pose not in self._meshes:
            last, order = self._last_pose.get(slot), None
            is_spare = last in self._meshes and last not in self._in_use
            if not isinstance(source, Geometry):
                source, order = self._geometry(slot, source), self._order(pose[0])
            mesh = self._take(last) if is_spare else BOX_ONLY
            self._meshes[pose] = self._mesh_cache.put(mesh, source, order)
            self._triangle_count += len(source.triangles)
        self._meshes.move_to_end(pose)
        self._in_use.add(pose)
        self._last_pose[slot] = pose

    def _take(self, pose: Any) -> int:
        mesh = self._meshes.pop(pose)
        self._triangle_count -= len(self._mesh_cache.geometries[mesh].triangles)
        return mesh

    def _order(self, mesh: SkinMesh) -> Ints:
        """The tree's layout at rest, which serves any pose, since neighbours stay together."""
        if mesh not in self._orders:
            self._orders[mesh] = self._index.triangle_order(mesh.skin.vertices, mesh.rest.triangles)
        return self._orders[mesh]
