"""Compiling the kernels ahead of play, one at a time, so that no first call freezes a game.

Numba compiles a function for the types of its arguments: each array's dtype, dimensions and layout.
These calls have the types of real play, and nothing to work on.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .kernels import Kernels
from .kernels.curves import CURVE, CYCLES, KEY, PIECE
from .kernels.ik import Chains, Joints
from .kernels.paths import Front, Surface
from .kernels.skins import Influences
from .kernels.spatial import NEAREST, WIDTH, RayHits, RayScene
from .kernels.transforms import NodeArrays
from .maths.channels import LOCATION
from .spatial.tree import empty_tree

_done: set[str] = set()


def pending_steps(kernels: Kernels) -> list[Callable[[], None]]:
    """A step for each kernel that none has yet compiled, or loaded from Numba's cache."""
    if kernels.name == "numpy":
        return []
    calls = _calls(kernels)
    return [functools.partial(_run, name, calls[name]) for name in calls if name not in _done]


def _run(name: str, call: Callable[[], object]) -> None:
    call()
    _done.add(name)


def _calls(kernels: Kernels) -> dict[str, Callable[[], object]]:
    """An empty call of each kernel, by name. The first of a family imports it, which is slow."""
    nodes, slots, scene = NodeArrays(), _none(dtype=np.intp), _empty_scene()
    numbers, rows, matrices, blocks = _none(), _none(3), _none(4, 4), _none(3, 3)
    tree, boxes = scene.object_nodes, _none(6, dtype=np.float32)
    ray, rays, step = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0), (rows, rows, numbers), (rows, rows, rows)
    curves, pieces, keys, cycles = (_none(dtype=each) for each in (CURVE, PIECE, KEY, CYCLES))
    influences = Influences(_none(dtype=np.uint32), _none(dtype=np.uint32), _none(dtype=np.float32))
    palettes, points = np.zeros((64, 0, 3, 4), np.float32), np.zeros((1, 0, 3), np.float32)
    return {
        "propagate": lambda: kernels.transforms.propagate(nodes, slots),
        "evaluate": lambda: kernels.curves.evaluate(curves, pieces, keys, cycles, slots, numbers),
        "sample": lambda: kernels.poses.sample(
            _none(4, 0, dtype=np.float32), slots, _none(dtype=np.float32)
        ),
        "blend": lambda: kernels.poses.blend(
            rows, slots, slots, rows, numbers, _none(4, dtype=np.intp)
        ),
        "compose": lambda: kernels.poses.compose(rows, slots, _none(dtype=bool), matrices),
        "chain": lambda: kernels.poses.chain(_none(0, 4, 4), slots, slots, slots),
        "solve_chains": lambda: kernels.ik.solve_chains(
            Joints(slots, slots, slots, numbers, _none(2), (1.0, 0.0), 0.5, 0),
            Chains(*(_none(0, 3, 3),) * 2, blocks, blocks, blocks),
        ),
        "goal_points": lambda: kernels.follow.goal_points(matrices, slots, blocks),
        "goal_rotations": lambda: kernels.follow.goal_rotations(matrices, slots, blocks, rows),
        "goal_scales": lambda: kernels.follow.goal_scales(matrices, slots, blocks),
        "smooth_vectors": lambda: kernels.follow.smooth_vectors(
            nodes, slots, LOCATION, rows, _none(3, dtype=bool), step
        ),
        "smooth_rotations": lambda: kernels.follow.smooth_rotations(nodes, slots, rows, step),
        "place_objects": lambda: kernels.spatial.place_objects(slots, matrices, blocks, blocks),
        "triangle_boxes": lambda: kernels.spatial.triangle_boxes(scene.corners),
        "slot_orders": lambda: kernels.spatial.slot_orders([boxes]),
        "refit_tree": lambda: kernels.spatial.refit_tree(tree, 0, slots, boxes),
        "copy_tree": lambda: kernels.spatial.copy_tree(
            tree, 0, np.zeros(WIDTH, np.int32), tree.copy(), 0
        ),
        "outliers": lambda: kernels.spatial.outliers(tree, 0, slots, boxes),
        "nearby_free_slots": lambda: kernels.spatial.nearby_free_slots(
            tree, 0, scene.occupants, 0, boxes
        ),
        "ray_caster": lambda: kernels.spatial.ray_caster(scene)(*ray, -1, 0, NEAREST),
        "cast_rays": lambda: kernels.spatial.cast_rays(scene, rays, -1, 0, RayHits.unset(0)),
        "crossings": lambda: kernels.spatial.crossings(scene, ray, -1, 0),
        "cull": lambda: kernels.spatial.cull(tree, 0, scene.occupants, matrices, blocks, _none(4)),
        "blend_linear": lambda: [
            kernels.skins.blend_linear(influences, palettes[:count], points) for count in (1, 64)
        ],
        "blend_dual": lambda: kernels.skins.blend_dual(influences, palettes[:1], points, points),
        "begin": lambda: kernels.paths.begin(*_one_triangle(kernels), 0, 0.2, 0.2),
        "advance": lambda: kernels.paths.advance(*_one_triangle(kernels), 0, 0),
        "routes": lambda: kernels.paths.routes(
            _one_triangle(kernels)[1], slots, numbers, slots, numbers
        ),
        "walk": lambda: kernels.paths.walk(_one_triangle(kernels)[0], 0, (0.0,) * 4, numbers),
        "slide": lambda: kernels.paths.slide(_one_triangle(kernels)[0], slots, numbers),
        "posed_bounds": lambda: kernels.skins.posed_bounds(
            _none(1, 4, 4), slots, _none(1, 4, 4), matrices
        ),
    }


def _none(*row_shape: int, dtype: Any = np.float64) -> Any:
    return np.zeros((0, *row_shape), dtype)


def _one_triangle(kernels: Kernels) -> tuple[Surface, Front]:
    xs, ys, zs = np.eye(3)
    surface = Surface(xs, ys, zs, np.full(3, -1), np.arange(3), np.zeros(3, bool))
    whole, heap = np.zeros(3, np.int64), kernels.paths.heap(np.zeros(6))
    by_number = zs, whole.copy(), whole.copy(), whole, np.zeros(4)
    return surface, Front(np.zeros(30), np.zeros(3, bool), heap, *by_number)


def _empty_scene() -> RayScene:
    tree = empty_tree(1)
    return RayScene(
        object_nodes=tree,
        first_leaf=0,
        occupants=_none(2, dtype=np.int32),
        frames=_none(4, 3),
        tags=_none(dtype=np.int64),
        mesh_table=_none(4, dtype=np.int64),
        mesh_nodes=tree,
        corners=_none(3, 3, dtype=np.float32),
        labels=_none(2, dtype=np.int32),
    )
