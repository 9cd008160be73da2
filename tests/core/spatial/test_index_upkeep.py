"""What the index costs as things move, appear and go, counted rather than timed."""

import itertools
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from naive_space import Space, cast_both_ways, cube, matrix, soup, sphere, unit

from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.core.kernels.spatial import WIDTH
from playgraph.runtime.core.spatial import SpatialIndex


@pytest.fixture
def watched(kernels):
    """The real kernels, with their calls recorded."""
    return SimpleNamespace(spatial=Mock(wraps=kernels.spatial))


def items_ordered(watched):
    calls = watched.spatial.slot_orders.call_args_list
    watched.spatial.reset_mock()
    return sum(len(boxes) for call in calls for boxes in call.args[0])


def boxes_tested(index, origin, direction):
    """Of nodes and of objects, by a walk along the whole ray with no hit to cut it short."""
    tree = index.objects
    tested, waiting = [1, 0], [0]
    while waiting:
        node = waiting.pop()
        boxes = tree.nodes[node].T
        used = np.isfinite(boxes[:, 0])
        with np.errstate(divide="ignore"):
            times = (boxes.reshape(WIDTH, 2, 3) - origin) / direction
        met = used & (times.min(1).max(1, initial=0) <= times.max(1).min(1))
        tested[node >= tree.first_leaf] += used.sum()
        if node < tree.first_leaf:
            waiting += (WIDTH * node + 1 + np.flatnonzero(met)).tolist()
    return tested


def scattered(kernels, positions):
    space = Space(kernels)
    space.add(-1, *map(matrix, positions))
    space.refit()
    return space


def cost_over_a_fresh_build(kernels, space, rng):
    rebuilt = Space(kernels)
    rebuilt.add(-1, *space.world[list(space.mesh_of)])
    origins = rng.choice(rebuilt.world[:, :3, 3], 40) + rng.normal(size=(40, 3))
    rays = list(zip(origins, unit(rng.normal(size=(40, 3))), strict=True))
    kept, fresh = (
        sum(sum(boxes_tested(index, *ray)) for ray in rays)
        for index in (space.refit(), rebuilt.refit())
    )
    return kept / fresh


def array_bytes(*owners):
    values = [value for owner in owners for value in vars(owner).values()]
    return sum(value.nbytes for value in values if isinstance(value, np.ndarray))


def test_a_ray_down_a_corner_row_of_512_spheres(kernels):
    space = Space(kernels)
    grid = 3.0 * np.array(list(itertools.product(range(8), repeat=3)))
    space.add(space.add_mesh(*sphere()), *map(matrix, grid))
    origin, direction = np.array([-10, 0.1, 0.2]), np.array([1.0, 0, 0])
    hits = cast_both_ways(space.refit(), origin, direction)
    ids, distances, _, _ = space.naive_rays(origin[None], direction[None])
    assert hits.id[0] == ids[0] == 0
    assert hits.distance[0] == pytest.approx(distances[0], abs=1e-12)
    # A binary median-split tree visits 39 nodes, and then tests the 4 objects in each of 8 leaves.
    nodes, objects = boxes_tested(space.index, origin, direction)
    assert nodes <= 39 and objects <= 8 * 4


@pytest.mark.parametrize("with_giant", [False, True])
def test_drifting_objects_keep_a_good_tree_seed1(kernels, watched, with_giant):
    rng = np.random.default_rng(1)
    space = scattered(watched, rng.uniform(-60, 60, (1500, 3)))
    if with_giant:
        space.add(-1, matrix(linear=(1e5, 1e5, 1)))
    velocities = rng.normal(0, 0.2, (1500, 3))
    for tick in range(1, 121):
        space.world[:1500, :3, 3] += velocities
        space.index.refit(np.arange(1500), space.world, space.bounds)
        if tick % 24 == 0:
            assert cost_over_a_fresh_build(kernels, space, rng) < 1.5
    assert items_ordered(watched) < 15 * 1500


def test_moving_everything_together_rebuilds_nothing_seed2(watched):
    space = scattered(watched, np.random.default_rng(2).uniform(-60, 60, (500, 3)))
    items_ordered(watched)
    for _ in range(20):
        space.world[:, :3, 3] += 50
        space.index.refit(np.arange(500), space.world, space.bounds)
    assert items_ordered(watched) == 0


def test_spawning_and_destroying_costs_little_and_keeps_memory_flat_seed3(kernels, watched):
    rng = np.random.default_rng(3)
    space = scattered(watched, rng.uniform(-60, 60, (1500, 3)))
    items_ordered(watched)
    for tick in range(1, 601):
        ids = rng.choice(1500, 5, replace=False)
        space.index.remove(ids)
        space.world[ids, :3, 3] = rng.uniform(-60, 60, (5, 3))
        space.index.insert(ids, np.full(5, -1))
        space.index.refit(ids[:0], space.world, space.bounds)
        assert array_bytes(space.index.objects) < 250 * 1500
        if tick % 55 == 0:
            assert cost_over_a_fresh_build(kernels, space, rng) < 1.5
    assert items_ordered(watched) < 12 * 3000


def test_memory_is_flat_when_nothing_ever_asks_for_a_refit(kernels):
    space = scattered(kernels, np.zeros((10, 3)))
    for _ in range(500):
        space.remove(space.add(-1, *[matrix()] * 10))
    assert array_bytes(space.index.objects) < 20_000
    assert len(space.refit().cull([(0, 0, 1, 0)])) == 10


def test_mesh_storage_is_reclaimed_seed4(kernels):
    rng = np.random.default_rng(4)
    space = Space(kernels)
    space.add(space.add_mesh(*cube()), matrix((0, 0, -10)))
    for _ in range(30):
        mesh = space.add_mesh(*soup(rng, 500))
        space.add(mesh, matrix())
        assert space.refit().ray_cast((0, 0, 0), (0, 0, -1))[0] == 1
        space.remove_mesh(mesh)
        assert space.refit().ray_cast((0, 0, 0), (0, 0, -1))[:2] == (0, 9)
        assert array_bytes(space.index._meshes) < 5000


def test_a_mesh_is_built_and_refitted_only_when_a_ray_reaches_it(watched):
    space = Space(watched)
    vertices, triangles, faces = sphere()
    mesh = space.add_mesh(vertices, triangles, faces)
    space.add(mesh, matrix((0, 0, -10)))
    for radius in (1, 2):
        space.update_mesh(mesh, radius * vertices)
        index = space.refit()
        watched.spatial.reset_mock()
        assert index.ray_cast((0, 0, 0), (0, 0, 1)) is None
        watched.spatial.triangle_boxes.assert_not_called()
        assert index.ray_cast((0, 0, 0), (0, 0, -1))[1] == 10 - radius
        assert items_ordered(watched) == (len(triangles) if radius == 1 else 0)


def test_a_scrambled_mesh_is_built_afresh_seed5(watched):
    rng = np.random.default_rng(5)
    space = Space(watched)
    space.add(space.add_mesh(*soup(rng, 300)), matrix())
    space.refit().ray_cast((0, 0, 0), (0, 0, 1))
    space.update_mesh(0, soup(rng, 300)[0])
    items_ordered(watched)
    space.refit().ray_cast((0, 0, 0), (0, 0, 1))
    assert items_ordered(watched) == 300


def test_inserting_an_id_again_changes_its_mesh(kernels):
    space = Space(kernels)
    space.add(-1, matrix((0, 0, -10)))
    assert space.refit().ray_cast((0, 0, 0), (0, 0, -1)) is None
    space.index.insert([0], [space.add_mesh(*cube())])
    assert space.refit().ray_cast((0, 0, 0), (0, 0, -1))[:2] == (0, 9)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("add_mesh", (np.zeros((3, 2)), [(0, 1, 2)], [0]), "vertices must have shape"),
        ("add_mesh", (np.zeros((3, 3)), [(0, 1, 3)], [0]), "vertex outside"),
        ("add_mesh", (np.zeros((3, 3)), [(0, 1, 2)], [0, 1]), "faces must have shape"),
        ("update_mesh", (0, np.zeros((3, 3))), "has 8 vertices, not 3"),
        ("remove_mesh", (4,), "no mesh 4"),
        ("insert", ([1], [4]), "no mesh 4"),
        ("insert", ([1, 1], [0, 0]), "distinct"),
        ("insert", ([-1], [0]), "zero or more"),
        ("refit", ([], np.zeros((0, 4, 4)), np.zeros((0, 2, 3))), "at least 1"),
        ("cull", (np.zeros((63, 4)),), "up to 62"),
        ("cull", ([(0, 0, np.nan, 0)],), "finite"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(kernels, method, arguments, message):
    space = Space(kernels)
    space.add(space.add_mesh(*cube()), matrix((0, 0, -10)))
    with pytest.raises(InvalidValueError, match=message):
        getattr(SpatialIndex, method)(space.index, *arguments)
    assert space.refit().ray_cast((0, 0, 0), (0, 0, -1))[:2] == (0, 9)
