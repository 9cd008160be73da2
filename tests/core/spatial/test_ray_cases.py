"""Rays with known answers, and the awkward ones."""

import itertools

import numpy as np
import pytest
from naive_space import (
    Space,
    assert_rays_agree,
    cast_both_ways,
    cube,
    matrix,
    mesh_of_quads,
    random_matrix,
    rotation,
    soup,
    sphere,
    unit,
)

from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.core.spatial import SpatialIndex

ORIGIN, AHEAD = (0, 0, 0), (0, 0, -1)


def index_of(kernels, shape, *matrices):
    space = Space(kernels)
    space.add(space.add_mesh(*shape), *matrices)
    return space.refit()


@pytest.mark.parametrize(("z", "distance"), [(-10, 9), (10, np.inf), (0, 1)])
def test_a_sphere_ahead_behind_and_around_the_eye(kernels, z, distance):
    index = index_of(kernels, sphere(), matrix((0, 0, z)))
    assert cast_both_ways(index, ORIGIN, AHEAD).distance[0] == distance


def test_the_range_of_a_ray_includes_both_ends(kernels):
    index = index_of(kernels, cube(), matrix((0, 0, -10)))
    assert cast_both_ways(index, ORIGIN, AHEAD, 9).hit[0]
    assert not cast_both_ways(index, ORIGIN, AHEAD, np.nextafter(9, 0)).hit[0]
    assert cast_both_ways(index, (0, 0, -9), AHEAD, 0).distance[0] == 0
    assert index.ray_cast_many(ORIGIN, AHEAD, [8, 10]).hit.tolist() == [False, True]


@pytest.mark.parametrize("length", [1e-300, 1e-3, 7, 1e300])
def test_a_direction_may_have_any_length(kernels, length):
    index = index_of(kernels, cube(), matrix((0, 0, -10)))
    assert cast_both_ways(index, ORIGIN, (0, 0, -length)).distance[0] == 9


@pytest.mark.parametrize("kind", [tuple, list, np.array, np.float32])
def test_a_ray_is_any_pair_of_sequences(kernels, kind):
    index = index_of(kernels, cube(), matrix((0, 0, -10)))
    hit = index.ray_cast(kind(ORIGIN), kind(AHEAD))
    assert hit[:5] == (0, 9.0, 5, (0, 0, -9), (0, 0, 1))
    assert [type(value) for value in (*hit[:3], *hit[3])] == [int, float, int, *[float] * 3]


@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_axis_rays_along_the_faces_and_edges_of_a_box(kernels, zero):
    index = index_of(kernels, cube(), matrix())
    for axis, sign in itertools.product(range(3), (-1, 1)):
        across = np.array(list(itertools.product((-1.5, -1, 0, 1, 1.5), repeat=2)))
        direction = np.insert([zero, zero], axis, -sign)
        for start in (1, 5):
            hits = cast_both_ways(index, np.insert(across, axis, sign * start, 1), direction)
            expected = np.where(np.abs(across).max(1) <= 1, start - 1, np.inf)
            np.testing.assert_array_equal(hits.distance, expected)


@pytest.mark.parametrize("centre", [0, 100_000])
def test_no_ray_escapes_through_an_edge_or_a_vertex_seed1(kernels, centre):
    rng = np.random.default_rng(1)
    vertices, triangles, faces = sphere(3)
    world = random_matrix(rng, 5, centre)
    index = index_of(kernels, (vertices, triangles, faces), world)
    share = rng.random((len(triangles), 1))
    on_edges = share * vertices[triangles[:, 0]] + (1 - share) * vertices[triangles[:, 1]]
    directions = np.vstack([vertices, on_edges]) @ world[:3, :3].T
    assert cast_both_ways(index, world[:3, 3], directions).hit.all()


def test_ties_go_to_the_lowest_id_and_then_the_first_triangle_seed2(kernels):
    points = [(x, y, 0) for x in range(9) for y in range(9)]
    cells = [9 * x + y for x in range(8) for y in range(8)]
    quads = np.random.default_rng(2).permutation([(i, i + 9, i + 10, i + 1) for i in cells])
    space = Space(kernels)
    space.add(space.add_mesh(*mesh_of_quads(points, quads)), *[matrix()] * 20)
    space.remove([0, 1, 2])
    hits = cast_both_ways(space.refit(), np.add(points, (0, 0, 4)), AHEAD)
    assert (hits.id == 3).all()
    assert hits.face_index.tolist() == [(quads == i).any(1).argmax() for i in range(81)]


def test_normals_point_outward_under_mirroring_and_shear_seed3(kernels):
    rng = np.random.default_rng(3)
    for world in [matrix(linear=(-1, 1, 1)), *[random_matrix(rng, 0) for _ in range(6)]]:
        outward = unit(rng.normal(size=(20, 3)))
        hits = cast_both_ways(index_of(kernels, cube(), world), 9 * outward, -outward)
        assert ((hits.normal * outward).sum(1) > 0).all()


@pytest.mark.parametrize("thickness", [0, 1e-30, -1e-12])
@pytest.mark.parametrize("turned", [False, True], ids=["own axis", "parent's axis"])
def test_an_object_flattened_on_one_axis_is_hit_seed4(kernels, thickness, turned):
    rng = np.random.default_rng(4)
    axes, inner = rotation(rng), rotation(rng) if turned else np.eye(3)
    world = matrix((3, 4, 5), axes @ np.diag([2, 3, thickness]) @ inner)
    index = index_of(kernels, sphere(), world)
    angles, radii = rng.uniform(0, 7, 60), np.append(rng.uniform(0, 0.9, 40), [1.01] * 20)
    targets = (radii * [2 * np.cos(angles), 3 * np.sin(angles)]).T @ axes.T[:2] + (3, 4, 5)
    sides = rng.choice([-1, 1], (60, 1))
    away = unit(sides * axes[:, 2] + rng.uniform(-0.4, 0.4, (60, 3)))
    hits = cast_both_ways(index, targets + 10 * away, -away)
    np.testing.assert_array_equal(hits.hit, radii < 1)
    np.testing.assert_allclose(hits.distance[:40], 10, rtol=0, atol=1e-6)
    np.testing.assert_allclose(hits.normal[:40], sides[:40] * axes[:, 2], rtol=0, atol=1e-5)


@pytest.mark.parametrize("scale", [(1, 0, 0), (0, 0, 2), (0, 0, 0)])
def test_a_line_or_a_point_is_missed_but_still_seen(kernels, scale):
    index = index_of(kernels, cube(), matrix((0, 0, -5), scale), matrix((0, 0, -10)))
    assert cast_both_ways(index, ORIGIN, AHEAD).id[0] == 1
    assert index.cull([(0, 0, -1, 0)]).tolist() == [0, 1]


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
@pytest.mark.parametrize("cell", [(0, 0), (1, 3), (2, 1)])
def test_a_matrix_that_is_not_finite_harms_no_other_object(kernels, value, cell):
    broken = matrix()
    broken[cell] = value
    index = index_of(kernels, cube(), *[broken] * 20, matrix((0, 0, -10)))
    assert cast_both_ways(index, ORIGIN, AHEAD).id[0] == 20
    assert index.cull(np.zeros((0, 4))).tolist() == [20]


def test_an_origin_that_overflows_in_local_space_misses(kernels):
    index = index_of(kernels, soup(np.random.default_rng(0), 70), matrix(linear=(1e-9,) * 3))
    assert not cast_both_ways(index, (1e305,) * 3, (-1, -1, -1)).hit[0]


def test_degenerate_triangles_are_never_hit_seed5(kernels):
    rng = np.random.default_rng(5)
    vertices, triangles, faces = soup(rng, 60)
    vertices[0:30:3] = vertices[1:30:3]
    vertices[30:33] = (0, 0, 0), (0.25, 0.25, 0.25), (1, 1, 1)
    vertices[[33, 37, 41], [0, 1, 2]] = np.nan, np.inf, -np.inf
    space = Space(kernels)
    space.add(space.add_mesh(vertices, triangles, faces), matrix())
    origins = rng.uniform(-3, 3, (100, 3))
    hits = assert_rays_agree(space, origins, rng.uniform(-1, 1, (100, 3)) - origins)
    assert hits.hit.any() and not np.isin(hits.face_index, faces[:14]).any()
    space.update_mesh(0, np.zeros_like(vertices))
    assert not cast_both_ways(space.refit(), origins, -origins).hit.any()


def test_thousands_of_objects_in_one_place(kernels):
    index = index_of(kernels, cube(), *[matrix((0, 0, -10))] * 3000)
    assert (cast_both_ways(index, [(0.1, 0.2, 0)] * 4, AHEAD).id == 0).all()
    assert len(index.cull([(0, 0, -1, -10)])) == 3000


def test_an_empty_index_and_an_empty_batch(kernels):
    index = SpatialIndex(kernels)
    index.insert(np.zeros(0, int), np.zeros(0, int))
    index.refit(np.array([3]), np.zeros((0, 4, 4)), np.zeros((0, 2, 3)))
    index.validate()
    hits = cast_both_ways(index, ORIGIN, AHEAD)
    assert (hits.id[0], hits.face_index[0], hits.distance[0]) == (-1, -1, np.inf)
    assert len(index.cull([(0, 0, 1, 0)])) == 0
    for nothing in ([], np.zeros((0, 3))):
        assert index.ray_cast_many(nothing, AHEAD).normal.shape == (0, 3)


@pytest.mark.parametrize(
    ("ray", "message"),
    [
        ((ORIGIN, ORIGIN), "direction must have a length"),
        ((ORIGIN, (0, np.nan, 1)), "direction must be finite"),
        (((np.inf, 0, 0), AHEAD), "origin must be finite"),
        (((0, 0), AHEAD), r"origin.*\(2,\)"),
        ((ORIGIN, (0, 0, 1, 0)), r"direction.*\(4,\)"),
        ((None, AHEAD), "origin"),
        ((ORIGIN, "down"), "direction must be made of numbers"),
        ((ORIGIN, AHEAD, -1), "ray's distance must be zero or more"),
        ((ORIGIN, AHEAD, np.nan), "ray's distance must be zero or more"),
    ],
)
def test_a_bad_ray_gets_one_line(kernels, ray, message):
    index = SpatialIndex(kernels)
    for cast in (index.ray_cast, index.ray_cast_many):
        with pytest.raises(InvalidValueError, match=message) as caught:
            cast(*ray)
        assert "\n" not in str(caught.value)


def test_a_bad_batch_names_the_row(kernels):
    index = SpatialIndex(kernels)
    with pytest.raises(InvalidValueError, match="row 2: its direction must have a length"):
        index.ray_cast_many(ORIGIN, [AHEAD, AHEAD, ORIGIN])
    with pytest.raises(InvalidValueError, match="row 1: its origin must be finite"):
        index.ray_cast_many([ORIGIN, (0, np.nan, 0)], AHEAD)
    with pytest.raises(InvalidValueError, match="as many origins"):
        index.ray_cast_many([ORIGIN] * 2, [AHEAD] * 3)
