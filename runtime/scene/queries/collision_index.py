"""The collision shapes of an old engine's game, for its rays and its Near and Radar sensors.

It needs no simulation. An object is where it is now, even if it has just been moved or spawned.
"""

import contextlib
import math
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from mathutils import Vector

from ...blend.convert.bodies import NOT_SOLID, read_body
from ...blend.convert.collision_shapes import (
    PRIMITIVES,
    ShapePart,
    SolidFaces,
    bare_geometry,
    shape_kind,
)
from ...blend.convert.geometry import Geometry
from ...blend.convert.instanced import merged
from ...core.arrays import Floats, Ints, grown
from ...core.maths.matrices import transformed_boxes
from ...core.spatial.oriented_boxes import Boxes, distances
from ..entities.table import Entity
from ..objects import entity_of, object_at
from ..runtime_scene import RuntimeScene
from .hits import Hit
from .placed_shapes import PlacedShape, ShapeMesh

_SLACK = np.array([[-1e-4], [1e-4]])  # Round each box, since some are flat.


class BoundsHit(Hit):
    """A hit on a shape that has no faces."""

    @property
    def uv(self) -> None:
        return None

    @property
    def material(self) -> str | None:
        return self._on[0].surface.material_in(0, entity_of(self.object).definition.object)


class CollisionIndex:
    """A box for each solid object, all tested at once, and behind it the object's shapes."""

    def __init__(self, runtime: RuntimeScene, solid_faces: SolidFaces) -> None:
        self._runtime, self._solid_faces = runtime, solid_faces
        self._meshes = WeakValueDictionary[int, ShapeMesh]()  # By the id of the geometry's bounds.
        # By slot.
        self._parts: dict[int, list[tuple[ShapePart, ShapeMesh]]] = {}
        self._placed: dict[int, list[PlacedShape]] = {}
        self._generations: Ints = np.empty(0, np.int64)  # Of the node that was read; -1 for none.
        self._bounds: Floats = np.empty((0, 2, 3))  # In its own space.
        self._radii: Floats = np.empty(
            0
        )  # In place of those, if it is round and so keeps its form.
        self._boxes: Floats = np.empty((2, 3, 0))  # In the world, by column. NaN for no shape.
        self._altered: dict[int, None] = {}
        self._physics: Any = None
        self._population = self._serial = -1

    def ray_cast(
        self, origin: Any, direction: Any, length: float, accepts: Callable[[Entity], bool]
    ) -> Hit | None:
        """The nearest hit on a body that it accepts. A compound's part counts as its root."""
        self._refresh()
        start, ahead = np.array(origin, float), np.divide(direction, math.hypot(*direction))
        times = (self._boxes - start[:, None]) / np.where(abs(ahead) > 1e-99, ahead, 1e-99)[:, None]
        enters = np.maximum(np.minimum(*times).max(axis=0), 0.0)
        slots = np.flatnonzero(enters <= np.minimum(np.maximum(*times).min(axis=0), length))
        best = None
        for slot in slots[enters[slots].argsort(kind="stable")].tolist():
            if enters[slot] > length:
                break
            if accepts(entity := self.root_of(self._runtime.table.by_slot[slot])):
                for shape in self._shapes(slot):
                    if (found := shape.ray_cast(start, ahead)) and found[0] <= length:
                        length, best = found[0], (entity, slot, shape, *found[1:])
        if best is None:
            return None
        entity, slot, shape, normal, triangle = best
        position, geometry = start + ahead * length, shape.mesh.geometry
        face = geometry.faces.item(triangle) if triangle >= 0 and slot == entity.slot else -1
        place = Vector(position.tolist()), Vector((normal / math.hypot(*normal)).tolist())
        obj = object_at(self._runtime, entity.slot)
        hit = (BoundsHit if face < 0 else Hit)(obj, *place, length, face)
        hit._on = geometry, triangle, shape.local(position)
        return hit

    def spheres(self, slots: Ints) -> tuple[Floats, Floats]:
        """The centres and radii of spheres round their shapes. NaN for one that has none."""
        self._refresh()
        lows, highs = self._boxes[:, :, slots]
        return (lows + highs).T / 2, np.linalg.norm(highs - lows, axis=0) / 2

    def measure(self, slots: Ints, points: Floats) -> tuple[Ints, Boxes, Floats]:
        """For each shape of those: its row in `slots`, and its box and distance from that point."""
        found = [(row, e) for row, slot in enumerate(slots.tolist()) for e in self._shapes(slot)]
        rows = np.array([row for row, _ in found], np.intp)
        worlds = np.reshape([each.matrix for _, each in found], (-1, 4, 4))
        bounds = np.reshape([each.bounds for _, each in found], (-1, 2, 3))
        boxes = Boxes.placed(worlds, bounds, points[rows])
        exact = [each.distance(points[row]) for row, each in found]
        return rows, boxes, np.maximum(distances(boxes), exact)

    def _shapes(self, slot: int) -> list[PlacedShape]:
        if slot not in self._placed:
            world, engine = self._runtime.graph.nodes.world[slot], self._runtime.converted.engine
            placed = self._placed[slot] = []
            for part, mesh in self._parts.get(slot, ()):
                with contextlib.suppress(np.linalg.LinAlgError):
                    placed.append(PlacedShape(part, mesh, world, engine))
        return self._placed[slot]

    def root_of(self, entity: Entity) -> Entity:
        """The compound that it is a part of, or else itself."""
        record = self._physics and self._physics.records.get(entity.slot)
        while record and record.compound:
            record = record.compound
        return record.entity if record else entity

    def _refresh(self) -> None:
        """Catch up with what has come, gone, moved or changed its shape."""
        graph, active = self._runtime.graph, self._runtime.table.active
        if (physics := self._runtime.physics.running) and physics is not self._physics:
            self._physics = physics
            physics.builder.altered.append(self._altered)
            self._altered.update(dict.fromkeys(physics.records))
        if physics:
            physics.admit_changes()
        graph.update()
        if self._population != graph.population_serial:
            self._population = graph.population_serial
            if len(self._radii) < (count := len(active)):
                self._bounds, self._radii = grown(self._bounds, count), grown(self._radii, count)
                self._boxes = grown(self._boxes.T, count, np.nan).T.copy()
            before = grown(self._generations, count, -1)
            self._generations = np.where(active, graph.nodes.generation, -1)
            self._altered.update(
                dict.fromkeys(np.flatnonzero(before != self._generations).tolist())
            )
        if self._altered or self._serial != graph.nodes.serial:
            is_stale = graph.nodes.stamp > self._serial
            while self._altered:
                self._read(slot := self._altered.popitem()[0])
                is_stale[slot] = True
            self._serial = graph.nodes.serial
            self._fit([slot for slot in np.flatnonzero(is_stale).tolist() if slot in self._parts])

    def _read(self, slot: int) -> None:
        table = self._runtime.table
        self._parts.pop(slot, None)
        self._placed.pop(slot, None)
        self._boxes[:, :, slot] = np.nan
        if not (parts := self._parts_of(table.by_slot[slot]) if table.active[slot] else []):
            return
        mesh_of = self._meshes.setdefault
        self._parts[slot] = [
            (e, mesh_of(id(e.geometry.bounds), ShapeMesh(e.geometry))) for e in parts
        ]
        kind, _, geometry, matrix = parts[0]
        half = np.ptp(geometry.bounds, axis=0) / 2
        self._bounds[slot] = (-half, half) if kind == "BOX" else geometry.bounds
        is_round = matrix is not None or kind not in ("BOX", "MESH", "CONVEX_HULL")
        self._radii[slot] = max(map(_reach, parts)) if is_round else 0.0

    def _parts_of(self, entity: Entity) -> list[ShapePart]:
        definition, record = (
            entity.definition,
            self._physics and self._physics.records.get(entity.slot),
        )
        own = (record or read_body(definition, self._runtime.converted.scene)).settings
        is_only_shown = record and record.is_implied and record.root_body and not record.compound
        if own.type in NOT_SOLID or is_only_shown:
            return []
        if record and record.borrowed_parts:
            return list(record.borrowed_parts)
        kind = shape_kind(own, definition, own.type)
        geometry = merged((record and record.geometry) or self._geometry(entity))
        if kind not in PRIMITIVES:
            geometry = self._solid_faces.of(geometry, definition.object)
            if not len(geometry.triangles):
                return []
        return [ShapePart(kind, own.radius, geometry)]

    def _geometry(self, entity: Entity) -> Geometry:
        """As the file has it: a mesh that logic has replaced is only drawn."""
        bvh, definition = self._runtime.bvh, entity.definition
        if not definition.is_drawn:
            return bare_geometry(definition, self._runtime.converted.engine)
        authored = bvh.mesh_cache.geometries.get(bvh.mesh_cache.authored(definition).mesh)
        return authored or bvh.geometries_of([entity])[0]

    def _fit(self, slots: list[int]) -> None:
        if not slots:
            return
        for slot in slots:
            self._placed.pop(slot, None)
        worlds, radii = self._runtime.graph.nodes.world[slots], self._radii[slots]
        boxes = transformed_boxes(worlds, self._bounds[slots])
        if len(rows := np.flatnonzero(radii)):
            reach = radii[rows] * np.linalg.norm(worlds[rows, :3, :3], axis=1).max(axis=1)
            boxes[rows] = worlds[rows, None, :3, 3] + reach[:, None, None] * np.sign(_SLACK)
        self._boxes[:, :, slots] = (boxes + _SLACK).transpose(1, 2, 0)


def _reach(part: ShapePart) -> float:
    """A distance from the body's origin that it stays within."""
    reach = math.hypot(*np.abs(part.geometry.bounds).max(axis=0))
    if part.kind in PRIMITIVES:
        reach = (part.kind == "SPHERE" and part.radius) or reach * math.sqrt(2.0)
    if part.matrix is None:
        return reach
    return float(reach * np.linalg.norm(part.matrix[:3, :3]) + math.hypot(*part.matrix[:3, 3]))
