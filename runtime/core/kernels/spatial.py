"""The array layouts that the spatial kernels share, and what each back end provides.

Objects and triangles are held in the same kind of tree: four children to a node, stored as a heap.

- `nodes` is float32 (count, 6, 4). `nodes[n, :, lane]` is the box of a child of node n, as
  (min x, y, z, max x, y, z), so one coordinate of all four children is one SIMD vector.
- Below `first_leaf`, that child is node `4 * n + 1 + lane`. From there on it is the item in
  slot `4 * (n - first_leaf) + lane`.
- An unused lane holds EMPTY_BOX, which no query meets and which adds nothing to a union.

The shape follows from the number of slots alone. So there are no links to keep, no input can make
a tree deep, and NumPy can treat a whole level as one array.

Numba bakes these constants into its cache: clear it after changing one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from ..arrays import Bools, Floats, Floats32, Ints

# Eight would halve the levels, but a ray would test more boxes, and plain Python pays for each.
WIDTH = 4
# No walk of one tree can hold more nodes: fewer than WIDTH wait on each level, and 32 levels would
# have more slots than an int64 can number.
STACK_DEPTH = 32 * WIDTH
EMPTY_BOX = np.array([np.inf] * 3 + [-np.inf] * 3, np.float32)

# A box grows by this share of its largest coordinate, plus the floor. Four float32 roundings keep
# its contents strictly inside; more would only loosen boxes far from the origin.
BOX_MARGIN = 2.0**-22
BOX_MARGIN_FLOOR = 1e-30
# Anything that reaches past this gets EMPTY_BOX, so that sums of sides stay within float32.
LARGEST_COORDINATE = 1e37

# The slab test stretches each exit distance so that rounding cannot lose a box (Ize, "Robust BVH
# Ray Traversal", 2013). It is wider than he needs, so that equally near hits are all compared.
EXIT_STRETCH = 1.0 + 1e-12
# Stands in for a zero direction component, whose infinite reciprocal would give 0 * inf = NaN.
TINY_COMPONENT = 1e-150

# A matrix that leaves an object thinner than this share of its width is thickened to be inverted.
# Thicker would move the hit; thinner would lose digits in the inverse.
FLAT_RATIO = 1e-8
# Narrower than this share of its length, an object is a line or a point, and rays miss it.
COLLAPSED_RATIO = 1e-13

# Subtrees that the beam search for a free slot follows on each level. More would find one more
# often, at a cost in proportion.
BEAM_WIDTH = 6

# The planes that a subtree still straddles are the bits of one integer.
MAX_PLANES = 62

# Columns of RayScene.occupants. A free slot has NOTHING in both.
OBJECT, MESH = range(2)
# Columns of RayScene.mesh_table.
STATE, FIRST_NODE, FIRST_LEAF, FIRST_TRIANGLE = range(4)
# Values of STATE. A ray that reaches a STALE mesh marks it WANTED, and its answer is RETRY.
NO_TRIANGLES, READY, STALE, WANTED = range(4)
# Columns of RayScene.labels.
TRIANGLE, FACE = range(2)
# In place of an object's id.
NOTHING, RETRY = -1, -2
# Which hits a ray is after.
NEAREST, ANY, ALL = range(3)

Vector3: TypeAlias = tuple[float, float, float]
Rays: TypeAlias = tuple[Floats, Floats, Floats]  # Origins, unit directions, greatest distances.
Hit: TypeAlias = tuple[int, float, int, Vector3, Vector3, int, Vector3]
"""Object id, distance, face, world position, world normal, triangle, and local position."""
RayCaster: TypeAlias = Callable[
    [float, float, float, float, float, float, float, int, int, int], Hit
]
"""Takes an origin, a unit direction, the greatest distance, `any_of`, `all_of` and a goal.

An object can be hit if its tags have one of the bits of `any_of`, and all those of `all_of`.
"""


class RayScene(NamedTuple):
    """All that a ray reads."""

    object_nodes: Floats32
    first_leaf: int
    occupants: Ints  # int32 (slots, 2)
    frames: Floats  # (ids, 4, 3): the inverse of the linear part, or zeros; then the translation
    tags: Ints  # int64, by id
    mesh_table: Ints  # int64 (meshes, 4)
    mesh_nodes: Floats32  # every mesh's tree, each numbered from its own FIRST_NODE
    corners: Floats32  # (triangles, 3, 3), each mesh in slot order from its FIRST_TRIANGLE
    labels: Ints  # int32 (triangles, 2), in the same order


class RayHits(NamedTuple):
    """The hits of many rays. A miss has id and face -1, an infinite distance and zero vectors."""

    hit: Bools
    id: Ints
    distance: Floats
    face_index: Ints
    position: Floats
    normal: Floats

    @classmethod
    def unset(cls, count: int) -> RayHits:
        ids, faces = np.empty((2, count), np.int64)
        return cls(np.empty(count, bool), ids, np.empty(count), faces, *np.empty((2, count, 3)))

    def rows(self, some: slice) -> RayHits:
        return RayHits._make(column[some] for column in self)


class SpatialKernels(Protocol):
    """What each back end provides for the BVH. Indices are int64, and boxes float32 (N, 6)."""

    def place_objects(self, ids: Ints, world: Floats, bounds: Floats, frames: Floats) -> Floats32:
        """Write `frames[ids]` and return the world boxes, empty where they are not finite."""

    def triangle_boxes(self, corners: Floats32) -> Floats32:
        """The box of each triangle, empty where it has no area or is not finite."""

    def slot_orders(self, box_lists: Sequence[Floats32]) -> list[Ints]:
        """For each list, an order that keeps neighbours in one subtree, with empty boxes last.

        Every aligned run of 2**k slots is split in half along its longest spread of centres.
        """

    def refit_tree(self, nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32) -> None:
        """Put the boxes in the (distinct) slots, and fit the nodes above them."""

    def copy_tree(
        self, old: Floats32, old_first_leaf: int, sources: Ints, nodes: Floats32, first_leaf: int
    ) -> None:
        """Write all of `nodes`, giving each slot the box of a slot of `old`, or none for NOTHING.

        `sources` is int32, with an entry for every slot.
        """

    def outliers(self, nodes: Floats32, first_leaf: int, slots: Ints, boxes: Floats32) -> Ints:
        """The rows whose box has moved far from its slot, in a tree of three levels or more.

        Such a box is not empty, and its gap to the leaf's parent is over that node's longest side.
        """

    def nearby_free_slots(
        self, nodes: Floats32, first_leaf: int, occupants: Ints, end: int, boxes: Floats32
    ) -> Ints:
        """For each box a different free slot in a leaf before slot `end`, or NOTHING.

        The best adds least area to the boxes above it (Goldsmith and Salmon, "Automatic Creation
        of Object Hierarchies for Ray Tracing", 1987), and less than the leaves searched have.
        """

    def ray_caster(self, scene: RayScene) -> RayCaster:
        """A function for a hit of one ray, good until an array of `scene` is replaced.

        Of equally near hits the lowest object id wins, then the lowest triangle index.
        """

    def cast_rays(
        self, scene: RayScene, rays: Rays, any_of: int, all_of: int, hits: RayHits
    ) -> None:
        """The nearest hits of many rays, written over `hits`. Threads may call it side by side."""

    def crossings(
        self, scene: RayScene, ray: Sequence[float], any_of: int, all_of: int
    ) -> list[Hit] | None:
        """Every hit of a ray, which is given as to a caster, in any order. None means RETRY."""

    def cull(
        self,
        nodes: Floats32,
        first_leaf: int,
        occupants: Ints,
        world: Floats,
        bounds: Floats,
        planes: Floats,
    ) -> Ints:
        """The sorted ids whose oriented box is wholly behind none of the planes."""
