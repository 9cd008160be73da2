"""The two-level BVH: a tree of objects, over one tree of triangles for each mesh."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Floats32, Ints, grown
from ..errors import InvalidValueError
from ..kernels import Kernels
from ..kernels.spatial import MAX_PLANES, MESH, NEAREST, RETRY, Hit, RayCaster, RayHits, RayScene
from .mesh_trees import MeshTrees
from .object_tree import ObjectTree
from .oriented_boxes import Boxes
from .query_filter import EVERYTHING, QueryFilter
from .rays import LARGEST_SQUARE, SMALLEST_SQUARE, checked_ray, checked_rays
from .threads import in_parts
from .tree import level_boxes

# Triangles that share an edge agree on a distance to about this ratio.
_SAME_PLACE = 1.0 + 1e-9


class DeferredShapes(Protocol):
    """Works out the shapes of objects that an index knows only by a box that is large enough."""

    def meshes(self, ids: list[int]) -> list[int]:
        """The mesh that each has now, in that index."""

    def tighten(self, ids: Ints, bounds: Floats) -> None:
        """Make `bounds` (N, 2, 3) exact, for those of the ids that are deferred."""


class SpatialIndex:
    """Answers rays and culling for objects known by small integer ids.

    Call `refit` between any change to the objects and the next query.
    """

    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels.spatial
        self.objects = ObjectTree(self._kernels)
        self._meshes = MeshTrees(self._kernels)
        self._world: Floats = np.zeros((0, 4, 4))
        self._bounds: Floats = np.zeros((0, 2, 3))
        self._tags: Ints = np.zeros(0, np.int64)
        self._caster: RayCaster | None = None  # Dropped whenever an array may have been replaced.
        self.deferred: DeferredShapes | None = None
        self._last_caster: tuple[RayScene, RayCaster] | None = None

    def add_mesh(
        self, vertices: ArrayLike, triangles: ArrayLike, faces: ArrayLike, order: Ints | None = None
    ) -> int:
        """Keep a copy of vertices (V, 3) as float32, triangles (T, 3) and their faces (T,).

        With an `order` from `triangle_order`, its tree is only ever refitted.
        """
        self._caster = None
        return self._meshes.add(vertices, triangles, faces, order)

    def triangle_order(self, vertices: Floats32, triangles: Ints) -> Ints:
        """The layout of a mesh's tree, which other poses of that mesh can share."""
        return self._kernels.slot_orders([self._kernels.triangle_boxes(vertices[triangles])])[0]

    def add_deferred_mesh(self, owner: int) -> int:
        """A mesh for that id, whose triangles `deferred` gives when a ray reaches its box."""
        self._caster = None
        return self._meshes.add_link(owner)

    def forget_deferred(self) -> None:
        """Have rays ask `deferred` again. Until then, the meshes that it gave must not change."""
        self._meshes.unlink()

    def update_mesh(
        self,
        mesh: int,
        vertices: ArrayLike,
        triangles: ArrayLike | None = None,
        faces: ArrayLike | None = None,
    ) -> None:
        """Deform a mesh, or give it new triangles and faces. New bounds go through `refit`."""
        self._caster = None
        self._meshes.update(mesh, vertices, triangles, faces)

    def remove_mesh(self, mesh: int) -> None:
        """Free a mesh. Its number will be reused, so its objects must be removed too."""
        self._caster = None
        self._meshes.remove(mesh)

    def insert(self, ids: Ints, meshes: Ints) -> None:
        """Add objects, or change their mesh. With mesh -1 an object is culled but never hit."""
        ids, meshes = np.asarray(ids, np.int64), np.asarray(meshes, np.int64)
        if ids.ndim != 1 or meshes.shape != ids.shape:
            raise InvalidValueError(
                f"Each id needs one mesh, but the shapes are {ids.shape} and {meshes.shape}"
            )
        if (np.diff(np.sort(ids), prepend=-1) <= 0).any():
            raise InvalidValueError("The ids to insert must be distinct, and zero or more")
        self._meshes.require(meshes)
        self._caster = None
        self.objects.insert(ids, meshes)
        self._reserve_tags(self.objects.id_limit)

    def set_tags(self, ids: Ints, tags: Ints) -> None:
        """Set the bits that a `QueryFilter` goes by. All start as set, and no tag may be zero."""
        self._reserve_tags(int(ids.max()) + 1)
        self._tags[ids] = tags

    def remove(self, ids: Ints) -> None:
        """Take objects out. Ids that are not in the index are ignored."""
        self.objects.remove(np.asarray(ids, np.int64))

    def refit(self, moved: Ints, world: Floats, bounds: Floats) -> None:
        """Place the new objects, and those in `moved` whose matrix or bounds changed.

        `world` (N, 4, 4) and the local minima and maxima `bounds` (N, 2, 3) are indexed by id.
        They are not copied, and must stay as they are while queries are made.
        """
        # The compiled kernels do not check their indices.
        shaped = world.shape[1:] == (4, 4) and bounds.shape[1:] == (2, 3)
        if not shaped or min(len(world), len(bounds)) < self.objects.id_limit:
            raise InvalidValueError(
                f"Matrices {world.shape} and bounds {bounds.shape} must have shapes (N, 4, 4) and "
                f"(N, 2, 3), with N at least {self.objects.id_limit}"
            )
        self._world = np.ascontiguousarray(world, np.float64)
        self._bounds = np.ascontiguousarray(bounds, np.float64)
        self._caster = None
        self.objects.refit(np.asarray(moved, np.int64), self._world, self._bounds)

    def ray_cast(
        self,
        origin: Any,
        direction: Any,
        max_distance: float = math.inf,
        query_filter: QueryFilter = EVERYTHING,
        goal: int = NEAREST,
    ) -> Hit | None:
        """The NEAREST hit, or ANY, on either side of a triangle.

        Of equally near hits the lowest id wins, then the first triangle.
        """
        any_of, all_of, ignored = query_filter
        if ignored:
            with self._without(ignored):
                rest = QueryFilter(any_of, all_of)
                return SpatialIndex.ray_cast(self, origin, direction, max_distance, rest, goal)
        try:
            ox, oy, oz = origin
            dx, dy, dz = direction
            ox, oy, oz = float(ox), float(oy), float(oz)
            dx, dy, dz = float(dx), float(dy), float(dz)
            limit = float(max_distance)
            square = dx * dx + dy * dy + dz * dz
            ordinary = SMALLEST_SQUARE < square < LARGEST_SQUARE and limit >= 0.0
        except (TypeError, ValueError, OverflowError):
            ordinary = False
        if ordinary and math.isfinite(ox + oy + oz):
            length = math.sqrt(square)
            dx, dy, dz = dx / length, dy / length, dz / length
        else:
            ox, oy, oz, dx, dy, dz, limit = checked_ray(origin, direction, max_distance)

        # The nearest deferred objects go first, as a hit on one spares those behind it.
        most = 1
        while True:
            caster = self._caster or self._new_caster()
            hit = caster(ox, oy, oz, dx, dy, dz, limit, any_of, all_of, goal)
            if hit[0] != RETRY:
                return hit if hit[0] >= 0 else None
            self._prepare_meshes((ox, oy, oz), most)
            most *= 2

    def ray_cast_all(
        self,
        origin: Any,
        direction: Any,
        max_distance: float = math.inf,
        query_filter: QueryFilter = EVERYTHING,
    ) -> list[Hit]:
        """A hit for each surface that it crosses, nearest first."""
        ray = checked_ray(origin, direction, max_distance)
        with self._without(query_filter.ignored):
            while (found := self._kernels.crossings(self._scene(), ray, *query_filter[:2])) is None:
                self._prepare_meshes()
        return distinct_crossings(found)

    def ray_cast_many(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = math.inf,
        query_filter: QueryFilter = EVERYTHING,
        threads: int | None = None,
    ) -> RayHits:
        """`ray_cast` for each row. One origin, direction or distance serves every ray."""
        rays = checked_rays(origins, directions, max_distance)
        with self._without(query_filter.ignored):
            return self._cast(rays, query_filter, threads)

    def cull(self, planes: ArrayLike, query_filter: QueryFilter = EVERYTHING) -> Ints:
        """The sorted ids whose oriented box is wholly outside none of the planes (K, 4).

        A point is inside plane (a, b, c, d) where a * x + b * y + c * z + d >= 0. A deferred
        object is judged by the box that it was given.
        """
        rows = np.array(planes, np.float64, order="C")
        if rows.shape[1:] != (4,) or len(rows) > MAX_PLANES:
            raise InvalidValueError(
                f"Planes must have shape (K, 4) with K up to {MAX_PLANES}, not {rows.shape}"
            )
        if not np.isfinite(rows).all():
            raise InvalidValueError("Planes must be finite")
        tree = self.objects
        ids = self._kernels.cull(
            tree.nodes, tree.first_leaf, tree.occupants, self._world, self._bounds, rows
        )
        return ids if query_filter is EVERYTHING else ids[self.passes(ids, query_filter)]

    def passes(self, ids: Ints, query_filter: QueryFilter) -> Bools:
        with self._without(query_filter.ignored):
            tags = self._tags[ids]
        return np.asarray(
            (tags & query_filter.any_of != 0) & (tags & query_filter.all_of == query_filter.all_of)
        )

    def boxes(self, ids: Ints, origin: Any = 0.0) -> Boxes:
        return Boxes.placed(self._world.take(ids, 0), self.bounds(ids), origin)

    def bounds(self, ids: Ints) -> Floats:
        """Their local minima and maxima (N, 2, 3), which are exact for deferred objects too."""
        bounds = self._bounds.take(ids, 0)
        if self.deferred and self.has_deferred:
            self.deferred.tighten(ids, bounds)
        return bounds

    def loose_boxes(self, ids: Ints, origin: Any = 0.0) -> Boxes:
        """Boxes that hold their `boxes`, for which nothing is asked of `deferred`."""
        return Boxes.placed(self._world.take(ids, 0), self._bounds.take(ids, 0), origin)

    @property
    def has_deferred(self) -> bool:
        return bool(self._meshes.owners)

    def extent(self) -> tuple[Floats, Floats]:
        """The corners of a box round everything. With nothing in it, the first is the higher."""
        root = self.objects.nodes[0].astype(np.float64)
        return root[:3].min(axis=1), root[3:].max(axis=1)

    def levels(self) -> list[Floats32]:
        """The boxes of the tree of objects, without the top levels that do not branch."""
        return [boxes for boxes in level_boxes(self.objects.nodes) if len(boxes) > 1]

    def validate(self) -> None:
        """Assert every invariant of an index that has just been refitted. Slow: for tests."""
        self.objects.validate(self._world, self._bounds)
        self._meshes.validate()
        self._meshes.require(self.objects.occupants[:, MESH])

    def _scene(self) -> RayScene:
        objects, meshes = self.objects, self._meshes
        return RayScene(
            objects.nodes,
            objects.first_leaf,
            objects.occupants,
            objects.frames,
            self._tags,
            meshes.table,
            meshes.nodes,
            meshes.corners,
            meshes.labels,
        )

    def _prepare_meshes(self, origin: Any = None, most: int | None = None) -> None:
        """Make the trees that rays want; of deferred objects, the `most` nearest to `origin`."""
        meshes = self._meshes
        if self.deferred and (links := meshes.wanted_links()):
            ids = [meshes.owners[link] for link in links]
            if most and len(ids) > most:
                centres = self.loose_boxes(np.array(ids), origin).centres
                rows = (centres * centres).sum(axis=1).argsort()[:most].tolist()
                links, ids = [links[row] for row in rows], [ids[row] for row in rows]
            for link, mesh in zip(links, self.deferred.meshes(ids), strict=True):
                meshes.link(link, mesh)
        self._caster = None
        meshes.prepare_wanted()

    def _new_caster(self) -> RayCaster:
        """The caster for the present arrays. Most changes replace none, and the last one serves."""
        scene, last = self._scene(), self._last_caster
        if not (last and all(map(_is_same, scene, last[0]))):
            last = self._last_caster = scene, self._kernels.ray_caster(scene)
        self._caster = last[1]
        return self._caster

    def _reserve_tags(self, count: int) -> None:
        if count > len(self._tags):
            self._tags, self._caster = grown(self._tags, count + count // 16 + 64, -1), None

    @contextlib.contextmanager
    def _without(self, ignored: tuple[int, ...]) -> Iterator[None]:
        ids = [each for each in ignored if each < len(self._tags)]
        tags, self._tags[ids] = self._tags[ids], 0
        try:
            yield
        finally:
            self._tags[ids] = tags

    def _cast(
        self, rays: tuple[Floats, ...], query_filter: QueryFilter, threads: int | None
    ) -> RayHits:
        scene, hits = self._scene(), RayHits.unset(len(rays[0]))

        def cast(some: slice) -> None:
            part = rays[0][some], rays[1][some], rays[2][some]
            self._kernels.cast_rays(scene, part, *query_filter[:2], hits.rows(some))

        in_parts(cast, len(hits.id), threads)
        if len(again := np.flatnonzero(hits.id == RETRY)):
            self._prepare_meshes()
            answers = self._cast(tuple(column[again] for column in rays), query_filter, threads)
            for column, answer in zip(hits, answers, strict=True):
                column[again] = answer
        return hits


def distinct_crossings(found: list[Hit]) -> list[Hit]:
    """Sort hits, nearest first. Where triangles of one object meet, only one of them counts."""
    found.sort(key=lambda hit: (hit[1], hit[0], hit[5]))
    hits: list[Hit] = []
    last: dict[int, float] = {}
    for hit in found:
        if hit[1] > last.get(hit[0], -1.0):
            last[hit[0]] = hit[1] * _SAME_PLACE
            hits.append(hit)
    return hits


def _is_same(one: Any, other: Any) -> bool:
    return bool(one == other) if isinstance(one, int) else one is other
