"""Random scenes that move, spawn, destroy and deform between queries."""

import numpy as np
import pytest
from naive_space import (
    Space,
    assert_rays_agree,
    cube,
    matrix,
    random_matrix,
    rotation,
    soup,
    sphere,
)

from playgraph.runtime.core.spatial import Lens, View

SPREAD = 8


def change_something(space, rng, centre):
    ids, meshes = list(space.mesh_of), list(space.meshes)
    some = rng.permutation(ids)[: rng.choice([1, 3, 20, len(ids) * 2 // 3])].tolist()
    match rng.integers(8):
        case 0 | 1:
            for i in some:
                space.move(i, random_matrix(rng, SPREAD, centre))
        case 2:
            space.remove([*some, *some[:1], 10**6])
            space.moved.update(some)
        case 3 | 4:
            matrices = [random_matrix(rng, SPREAD, centre) for _ in range(rng.choice([1, 5, 40]))]
            space.add(rng.choice([-1, *meshes]), *matrices)
        case 5:
            mesh = rng.choice(meshes)
            vertices = space.meshes[mesh][0]
            shift = rng.normal(0, rng.choice([0.02, 0.5]), vertices.shape)
            space.update_mesh(mesh, (vertices + shift).astype(np.float32))
        case 6:
            space.update_mesh(rng.choice(meshes), *soup(rng, rng.choice([0, 1, 5, 70])))
        case 7:
            space.remove_mesh(rng.choice(meshes))
            mesh = space.add_mesh(*soup(rng, rng.integers(1, 40)))
            space.add(mesh, *[random_matrix(rng, SPREAD, centre) for _ in range(10)])


@pytest.mark.parametrize("centre", [0.0, 100_000.0], ids=["near", "100km"])
@pytest.mark.parametrize("seed", range(3), ids="seed{}".format)
def test_rays_and_culling_follow_a_changing_scene(kernels, seed, centre):
    rng = np.random.default_rng(seed)
    space = Space(kernels)
    for shape in (cube(), sphere(), soup(rng, 17), soup(rng, 0)):
        space.add(space.add_mesh(*shape), *[random_matrix(rng, SPREAD, centre) for _ in range(25)])
    hit_count = seen_count = 0
    for _ in range(12):
        origins = centre + rng.uniform(-SPREAD, SPREAD, (40, 3))
        limit = rng.choice([np.inf, 6.0])
        hit_count += assert_rays_agree(space, origins, rng.normal(size=(40, 3)), limit).hit.sum()

        lens = Lens(orthographic=rng.random() < 0.3, lens=rng.uniform(10, 50), clip_end=12)
        planes = View.from_camera(lens, matrix(origins[0], rotation(rng)), 64, 48).planes()
        seen = space.index.cull(planes).tolist()
        assert seen == space.naive_cull(planes)
        seen_count += len(seen)
        for _ in range(rng.integers(1, 6)):
            change_something(space, rng, centre)
    assert hit_count > 40 and seen_count > 40


@pytest.mark.parametrize("plane_count", [0, 1, 6, 62])
def test_culling_a_large_scene_seed7(kernels, plane_count):
    rng = np.random.default_rng(7)
    space = Space(kernels)
    space.add(-1, *[random_matrix(rng, 50) for _ in range(1500)])
    planes = np.column_stack([rng.normal(size=(plane_count, 3)), np.full(plane_count, 40)])
    assert space.refit().cull(planes).tolist() == space.naive_cull(planes)


def test_many_different_meshes_are_built_by_one_batch_seed8(kernels):
    rng = np.random.default_rng(8)
    space = Space(kernels)
    for count in [*range(1, 70), 255, 256, 257, 1030]:
        space.add(space.add_mesh(*soup(rng, count)), random_matrix(rng, SPREAD))
    origins = rng.uniform(-SPREAD, SPREAD, (len(space.world), 3))
    assert assert_rays_agree(space, origins, space.world[:, :3, 3] - origins).hit.mean() > 0.5


def test_a_batch_of_several_passes_seed9(kernels):
    rng = np.random.default_rng(9)
    space = Space(kernels)
    space.add(space.add_mesh(*cube()), *[random_matrix(rng, 3) for _ in range(40)])
    origins, directions = rng.uniform(-6, 6, (2, 5000, 3))
    hits = space.refit().ray_cast_many(origins, directions)
    ids, distances, _, _ = space.naive_rays(origins, directions)
    np.testing.assert_array_equal(hits.id, ids)
    np.testing.assert_allclose(hits.distance, distances, rtol=0, atol=1e-9)
