"""The meshes of the BVH: which rigid geometry each one is, and when it can be removed."""

from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.geometry import Geometry
from ...blend.convert.instanced import MOST_MERGED, merged
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.scene import ConvertedScene
from ...core.arrays import Floats, Ints
from ...core.spatial import InstancingIndex
from ..entities.table import Entity
from ..evaluation.mesh_evaluator import MeshEvaluator
from ..evaluation.static_geometry import shape_key

BOX_ONLY, ABSENT = -1, -2
# Instances that keep moving are merged only up to this many triangles, which take a millisecond.
_MOST_MERGED_AGAIN = 5000


class Shape(NamedTuple):
    """A mesh's number in the spatial index, and its local bounds."""

    mesh: int
    bounds: Floats


_NO_SHAPE = Shape(ABSENT, np.zeros((2, 3)))


class MeshCache:
    """Caches swapped meshes, which a flip-book comes back to, but not texts, which seldom recur."""

    def __init__(self, converted: ConvertedScene, index: InstancingIndex) -> None:
        self._index = index
        self.mesh_evaluator = MeshEvaluator(converted)
        self.geometries: dict[int, Geometry] = {}  # By mesh.
        self._authored: dict[ObjectDef, Shape] = {}
        self._swapped: dict[tuple[ObjectDef, Any], Any] = {}  # The shape key of each.
        self._alike: dict[Any, Shape] = {}  # By shape key.
        self._texts: dict[Entity, int] = {}
        self._keys: dict[Any, set[Any]] = {}  # By swapped mesh: its shape keys.
        self._outdated: set[Any] = set()  # The shape keys of meshes that have been edited since.
        self._retired: list[int] = []

    def add_static(self, static_geometry: dict[ObjectDef, Geometry]) -> None:
        shapes: dict[int, Shape] = {}
        for definition, geometry in static_geometry.items():
            if definition in self._authored:  # Two libraries can share an object.
                continue
            if id(geometry) not in shapes:
                shapes[id(geometry)] = self._add(geometry)
            self._authored[definition] = shapes[id(geometry)]

    def authored(self, definition: ObjectDef) -> Shape:
        return self._authored.get(definition, _NO_SHAPE)

    def current(self, entity: Entity) -> Shape:
        """The shape of a rigid entity, with the mesh or text that it has now."""
        self.release(entity)
        definition, data = entity.definition, entity.swapped_data
        if data is None:
            return self.authored(definition)
        if definition.type == "FONT":
            shape = self._add(self.mesh_evaluator.geometry(definition, data, entity.edited))
            self._texts[entity] = shape.mesh
            return shape
        if (key := self._swapped.get((definition, data))) is None:
            key = self._swapped[definition, data] = shape_key(definition, data)
            self._keys.setdefault(data, set()).add(key)
        if key in self._outdated or key not in self._alike:
            self._outdated.discard(key)
            geometry, had = self.mesh_evaluator.geometry(definition, data), self._alike.get(key)
            self._alike[key] = self._add(geometry, had.mesh if had else BOX_ONLY)
        return self._alike[key]

    def outdate(self, mesh: Any) -> None:
        """Note that a mesh has been edited."""
        self._outdated.update(self._keys.get(mesh, ()))

    def release(self, entity: Entity) -> None:
        if entity in self._texts:
            self.retire(self._texts.pop(entity))

    def forget(self, blocks: set[Any]) -> None:
        """Retire the meshes of objects and data-blocks that no entity has any longer."""
        before = self._rigid_meshes()
        self._authored = {s: each for s, each in self._authored.items() if s.object not in blocks}
        self._swapped = {
            (definition, mesh): key
            for (definition, mesh), key in self._swapped.items()
            if definition.object not in blocks and mesh not in blocks
        }
        self._alike = {key: self._alike[key] for key in self._swapped.values()}
        self._keys = {mesh: keys for mesh, keys in self._keys.items() if mesh not in blocks}
        self._outdated &= self._alike.keys()
        for mesh in before - self._rigid_meshes():
            self.retire(mesh)

    def retire(self, mesh: int) -> None:
        if mesh != BOX_ONLY:
            self._retired.append(mesh)

    def remove_retired(self) -> None:
        """Remove the retired meshes. The index must be up to date, so that nothing uses them."""
        while self._retired:
            self._index.remove_mesh(mesh := self._retired.pop())
            self.geometries.pop(mesh, None)  # A deferred mesh has none.

    def put(self, mesh: int, geometry: Geometry, order: Ints | None = None) -> int:
        """Give that mesh new geometry, or make a mesh if it is BOX_ONLY. Returns its number."""
        had, index = self.geometries.get(mesh) if mesh != BOX_ONLY else None, self._index
        geometry = merged(geometry, _MOST_MERGED_AGAIN if had else MOST_MERGED)
        vertices, triangles = geometry.vertices, geometry.triangles
        if had is None:
            mesh = index.add_mesh(*geometry[:3], order)
        elif len(had.vertices) != len(vertices) or not np.array_equal(had.triangles, triangles):
            index.update_mesh(mesh, *geometry[:3])
        elif not np.array_equal(had.vertices, vertices):
            index.update_mesh(mesh, vertices)
        index.set_instances(mesh, *(geometry.unmerged or ())[1:])
        self.geometries[mesh] = geometry
        return mesh

    def _rigid_meshes(self) -> set[int]:
        return {shape.mesh for shape in (*self._authored.values(), *self._alike.values())}

    def _add(self, geometry: Geometry, mesh: int = BOX_ONLY) -> Shape:
        """A shape for the geometry, which takes over `mesh`."""
        if len(geometry.triangles) or geometry.instances:
            return Shape(self.put(mesh, geometry), geometry.bounds)
        self.retire(mesh)
        return Shape(BOX_ONLY, geometry.bounds)
