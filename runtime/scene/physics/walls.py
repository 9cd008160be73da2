"""The walls that stop a follower's spring arm: the triangles of what is solid. No Rapier."""

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...blend.convert.bodies import FORCE_DRIVEN, SIMULATED
from ...blend.convert.collision_shapes import SolidFaces, bare_geometry
from ...blend.convert.geometry import Geometry
from ...core.arrays import Bools, Floats, Ints, grown
from ...core.follow.spring_arm import Placement
from ...core.follow.triangles import TriangleChunks, box_triangles, meet
from ...core.graph import links
from ...core.maths.matrices import affine_inverse, transformed_boxes
from ..entities.table import Entity
from ..systems.cameras import Cameras
from .context import PhysicsContext
from .lazy_physics import LazyPhysics
from .solidity import body_of, carriers, is_solid, leaders

_FEW_TRIANGLES = 200  # Up to this many, taking them all is quicker than choosing.


class Walls:
    """A box for each object, all tested at once. It costs nothing until an arm first asks."""

    def __init__(self, context: PhysicsContext, physics: LazyPhysics, cameras: Cameras) -> None:
        self._context, self._physics, self._cameras = context, physics, cameras
        self._graph, self._table, self._solid_faces = context.graph, context.table, SolidFaces()
        self._chunks: dict[int, tuple[TriangleChunks, Any]] = {}  # By the id of the vertices.
        self._bare: dict[int, Floats] = {}  # The bounds of solid objects that draw nothing.
        # By slot. World boxes are by column: now, and at the end of the last tick.
        self._generations: Ints = np.empty(0, np.int64)
        self._bounds: Floats = np.empty((0, 2, 3))
        self._boxes = self._earlier = np.empty((2, 3, 0))
        self._serial = self._population = self._tick = -1

    def begin(self, slot: int) -> float:
        self._context.bvh.flush_edits()
        self._context.bvh.refresh_rigid("MESH")
        if self._tick != (tick := self._context.clock.tick):
            self._tick, self._earlier = tick, self._boxes.copy()
        entity = self._table.by_slot[slot]
        return self._cameras.near_radius(entity) if entity.definition.type == "CAMERA" else 0.0

    def triangles(self, slot: int, box: Floats, drawn: Placement | None = None) -> Floats:
        context, world = self._context, self._graph.nodes.world
        follow = context.following.followers.follows[slot]
        own = {slot, self._player(follow.target, slot)}
        near = self._near(box, is_between_ticks=drawn is not None)
        entities = [self._table.by_slot[each] for each in near.tolist()]
        entities += self._without_far_skins([*context.bvh.deforming], box)
        walls = [e for e in entities if self._is_wall(e, follow.wall_mask, own, slot)]
        if not (walls := [each for each in walls if not self._holds(each, follow.target)]):
            return np.empty((0, 3, 3))
        slots = np.array([each.slot for each in walls])
        matrices = drawn(slots).astype(np.float64) if drawn else world[slots]
        found = [np.empty((0, 3, 3))]
        for entity, shape, matrix in zip(
            walls, context.bvh.geometries_of(walls), matrices, strict=True
        ):
            if entity.slot in self._bare:
                found.append(_placed(box_triangles(self._bare[entity.slot]), matrix))
            else:
                found += self._triangles_of(shape, entity.definition.object, matrix, box)
        return np.concatenate(found)

    def _near(self, box: Floats, is_between_ticks: bool) -> Ints:
        """The rigid objects whose boxes meet that one."""
        self._refresh()
        low, high = self._boxes
        if is_between_ticks and self._earlier.shape == self._boxes.shape:
            low, high = np.fmin(low, self._earlier[0]), np.fmax(high, self._earlier[1])
        is_near = ((low <= box[1, :, None]) & (high >= box[0, :, None])).all(axis=0)
        return np.flatnonzero(is_near & self._table.active & ~self._context.bvh.is_deforming)

    def _refresh(self) -> None:
        nodes, count = self._graph.nodes, len(self._graph.nodes.alive)
        if len(self._bounds) < count:
            self._bounds = grown(self._bounds, count)
            self._generations = grown(self._generations, count, -1)
            self._boxes = grown(self._boxes.T, count, np.nan).T.copy()
        if self._population != self._graph.population_serial:
            self._population = self._graph.population_serial
            generations = np.where(nodes.alive, nodes.generation, -1)
            for slot in np.flatnonzero(generations != self._generations).tolist():
                self._read_bare(slot)
            self._generations = generations
        is_stale: Bools = nodes.stamp > self._serial
        is_stale[np.flatnonzero(self._bounds != nodes.bounds) // 6] = True
        if len(slots := np.flatnonzero(is_stale)):
            self._bounds[slots] = bounds = nodes.bounds[slots]
            for slot in self._bare.keys() & slots.tolist() if self._bare else ():
                bounds[slots.searchsorted(slot)] = self._bare[slot]
            boxes = transformed_boxes(nodes.world[slots], bounds)
            self._boxes[:, :, slots] = boxes.transpose(1, 2, 0)
        self._serial = nodes.serial

    def _read_bare(self, slot: int) -> None:
        self._bare.pop(slot, None)
        if self._graph.nodes.alive[slot]:
            definition = self._table.by_slot[slot].definition
            if definition.type == "EMPTY" and definition.settings.physics:
                self._bare[slot] = bare_geometry(definition, self._context.converted.engine).bounds

    def _body(self, entity: Entity) -> Any:
        return body_of(self._context, self._physics, entity)

    def _player(self, target: int, follower: int) -> int:
        """The top of what the target is a part of. An empty above that only groups a level."""
        chain = leaders(self._context, self._table.by_slot[target])
        for entity in reversed(chain):
            if self._body(entity).settings.type in SIMULATED:
                return entity.slot
        for entity in reversed(chain):
            if entity.definition.is_drawn or entity.definition.type == "ARMATURE":
                return entity.slot
        nodes, by_slot = self._graph.nodes, self._table.by_slot
        carried = set(links.subtree(nodes, follower).tolist())
        for entity in chain:
            below = set(links.subtree(nodes, entity.slot).tolist()) - carried
            if any(by_slot[each].definition.is_drawn for each in below):
                return entity.slot
        return target

    def _is_wall(self, entity: Entity, mask: int, own: set[int], follower: int) -> bool:
        definition, body = entity.definition, self._body(entity)
        has_shape = definition.is_drawn or entity.slot in self._bare
        if not (has_shape and is_solid(body) and self._context.masks.groups_of(entity) & mask):
            return False
        for each in carriers(self._context, entity):
            # What turns to face the follower would move it, and be turned again, without end.
            if each.slot in own or follower in self._graph.solver_inputs(each.slot):
                return False
            # A plain mesh only shows the body that carries it.
            if each is not entity and (above := self._body(each)).settings.type in SIMULATED:
                is_shown = body.is_implied or above.settings.type == "CHARACTER"
                if is_shown and not is_solid(above):
                    return False
        return True

    def _holds(self, entity: Entity, target: int) -> bool:
        """Whether it is a loose body round the target, such as a ball that a script tracks."""
        if self._body(entity).settings.type not in FORCE_DRIVEN:
            return False
        nodes = self._graph.nodes
        point = affine_inverse(nodes.world[[entity.slot]])[0, :3] @ nodes.world[target, :, 3]
        return bool(meet(self._bare.get(entity.slot, nodes.bounds[entity.slot]), (point, point)))

    def _without_far_skins(self, walls: list[Entity], box: Floats) -> list[Entity]:
        skins = self._context.skins
        if not len(slots := np.array([e.slot for e in walls if skins.is_bounded[e.slot]], np.intp)):
            return walls
        boxes = transformed_boxes(self._graph.nodes.world[slots], skins.bounds(slots))
        far = set(slots[~meet(boxes, box)].tolist())
        return [each for each in walls if each.slot not in far]

    def _triangles_of(
        self, shape: Geometry, obj: Any, matrix: Floats, box: Floats
    ) -> Iterator[Floats]:
        solid, instances = self._solid_faces.of(shape, obj), shape.unmerged
        triangles = solid.triangles
        if instances or len(triangles) > _FEW_TRIANGLES:
            inside = transformed_boxes(affine_inverse(matrix[None])[0], box)
            if len(triangles) > _FEW_TRIANGLES:
                triangles = self._chunks_of(solid).near(inside)
            for row in np.flatnonzero(meet(instances.boxes(), inside)) if instances else ():
                assert instances
                part, placed = instances.shapes[instances.which[row]], instances.matrices[row]
                yield from self._triangles_of(part, obj, matrix @ placed, box)
        yield _placed(solid.vertices[triangles], matrix)

    def _chunks_of(self, shape: Geometry) -> TriangleChunks:
        chunks, key = self._chunks, id(shape.vertices)
        if key not in chunks:
            watch = weakref.ref(shape.vertices, lambda _: chunks.pop(key, None))
            chunks[key] = TriangleChunks(shape.vertices, shape.triangles), watch
        return chunks[key][0]


def _placed(corners: Any, matrix: Floats) -> Floats:
    return np.asarray(corners @ matrix[:3, :3].T + matrix[:3, 3])
