"""Overlaps, the nearest and pairs, against trying every object."""

import itertools
import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import build
import playgraph
from changing_scene import (
    SIGNS,
    SPREAD,
    corners_of,
    distances_to,
    hexahedra_overlap,
    in_world,
    random_filters,
    random_matrix,
)
from playgraph.runtime.core.spatial import overlaps

# Points all through a box, as shares of its sides.
GRID = np.array(list(itertools.product(np.linspace(0, 1, 21), repeat=3)))


def test_spheres_and_the_nearest(changing):
    game, random, centre, rounds = changing
    total = 0
    for _ in rounds:
        filters, passing = random_filters(game, random)
        point = centre + random.uniform(-SPREAD, SPREAD, 3) * random.choice([1, 1, 5])
        gaps, radius = distances_to(passing, point), random.uniform(0, 12)
        inside = [obj for obj, gap in zip(passing, gaps, strict=True) if gap <= radius]
        assert game.objects_in_sphere(point, radius, **filters) == inside
        total += len(inside)
        for count, limit in itertools.product((0, 1, 5, 1000), (radius, math.inf)):
            nearest = game.nearest_objects(point, count, limit, **filters)
            expected = np.sort(gaps[gaps <= limit])[:count]
            assert [gap for _, gap in nearest] == pytest.approx(expected, abs=1e-6)
            assert [gaps[passing.index(obj)] for obj, _ in nearest] == pytest.approx(
                expected, abs=1e-6
            )
            assert len(dict(nearest)) == len(nearest)
    assert total > 5


def test_boxes(changing):
    game, random, centre, rounds = changing
    total = 0
    for _ in rounds:
        filters, passing = random_filters(game, random)
        bounds, matrix = random.uniform(-6, 6, (2, 3)), random_matrix(random, centre)
        local = np.sort(bounds, axis=0)[SIGNS, range(3)]
        for arguments, corners in (
            ((*bounds, matrix), local @ matrix[:3, :3].T + matrix[:3, 3]),
            (centre + bounds, centre + local),
        ):
            expected = [obj for obj in passing if hexahedra_overlap(corners_of(obj), corners)]
            assert game.objects_in_box(*arguments, **filters) == expected
            total += len(expected)
    assert total > 10


def test_cones(changing):
    game, random, centre, rounds = changing
    total = 0
    for _ in rounds:
        filters, passing = random_filters(game, random)
        apex = centre + random.uniform(-SPREAD, SPREAD, 3)
        axis = centre - apex + random.normal(0, 3, 3)
        angle, length = random.choice([0.1, 0.6, 1.5, math.pi]), random.uniform(3, 20)
        found = game.objects_in_cone(apex, axis, angle, length, **filters)
        assert set(found) <= set(passing)
        for obj in passing:
            low, high = obj.node.bounding_box
            points = in_world(obj, low + GRID * (high - low)) - apex
            lengths = np.linalg.norm(points, axis=1)
            beyond = np.arccos(points @ axis / lengths / np.linalg.norm(axis)) - angle / 2
            along = (lengths * np.cos(beyond.clip(0))).clip(0, length)
            gap = np.hypot(
                lengths * np.cos(beyond.clip(0)) - along, lengths * np.sin(beyond.clip(0))
            )
            spacing = np.ptp(corners_of(obj), axis=0).sum() / 40
            assert gap.min() <= spacing if obj in found else gap.min() > 0
        total += len(found)
    assert total > 20


def test_pairs(changing):
    game, random, _, rounds = changing
    total = 0
    for _ in itertools.islice(rounds, 0, None, 4):
        filters, passing = random_filters(game, random)
        corners = {obj: corners_of(obj) for obj in passing}
        every = itertools.combinations(passing, 2)
        expected = [(a, b) for a, b in every if hexahedra_overlap(corners[a], corners[b])]
        assert game.overlapping_pairs(**filters) == expected
        total += len(expected)
    assert total > 3


@pytest.mark.parametrize(
    ("apex", "direction", "angle", "reach"),
    [
        ((0, 0, 5), (0, 0, -1), 0, 4),  # Straight at a face.
        ((0, 0, 2), (1, 0, -1), 0.5, 1 / math.cos(math.pi / 4 - 0.25)),  # Its side meets the face.
        ((-5, 0, 1.5), (1, 0, 0), 0.2, 0.5 / math.sin(0.1)),  # It grazes the top.
        ((-5, 2, 2), (1, 0, 0), 0.5, math.sqrt(2) / math.sin(0.25)),  # An edge dips into it.
        ((0, 0, 1.1), (0, 0, 1), 3, math.inf),
        ((0.5, 0, 0), (0, 0, 1), 0.1, 0),
    ],
)
def test_how_far_a_cone_must_reach(scene, apex, direction, angle, reach):
    build.cube("Crate")
    with playgraph.Game(scene) as game:
        if reach < math.inf:
            assert game.objects_in_cone(apex, direction, angle, reach * (1 + 1e-6))
        if reach:
            assert not game.objects_in_cone(apex, direction, angle, min(reach, 1e9) * (1 - 1e-6))


def test_what_touches_overlaps_even_if_it_is_flat(scene, kernels):
    build.add("Floor", build.grid_mesh(), scale=(9, 9, 0))
    build.add(
        "Mat", build.grid_mesh(), location=(10.5, 10.5, 0), rotation_euler=(0, 0, math.pi / 4)
    )
    for z in (1, 3, 5.001):
        build.cube(f"Crate {z}", location=(0, 0, z))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        pairs = {frozenset(obj.name for obj in pair) for pair in game.overlapping_pairs()}
        assert pairs == {frozenset(("Floor", "Crate 1")), frozenset(("Crate 1", "Crate 3"))}
        assert [obj.name for obj in game.objects_in_sphere((5, 5, 2), 2)] == ["Floor"]
        assert [obj.name for obj in game.objects_in_box((5, 5, 0), (5, 5, 0))] == ["Floor"]
        assert game.nearest_objects((0, 0, 3)) == [(game.objects["Crate 3"], 0)]


def test_pairs_in_a_large_crowd_and_in_too_large_a_one(scene, kernels, monkeypatch):
    build.cube("Crate")
    places = np.random.default_rng(6).uniform(-20, 20, (3000, 3))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        assert game.overlapping_pairs() == []
        for place in places:
            game.spawn("Crate").location = place
        places = game.world_matrices()[:, :3, 3]
        expected = np.argwhere(np.triu((np.abs(places[:, None] - places) <= 2).all(axis=2), 1))
        assert [[a.id, b.id] for a, b in game.overlapping_pairs()] == expected.tolist()
        monkeypatch.setattr(overlaps, "MOST_PAIRS", len(expected) - 1)
        with pytest.raises(playgraph.InvalidValueError, match="narrow them down"):
            game.overlapping_pairs()


def test_an_empty_scene_has_nothing_anywhere(scene, kernels):
    with playgraph.Game(scene, kernels=kernels.name) as game:
        origin, up = (0, 0, 0), (0, 0, 1)
        assert not any((
            game.objects_in_sphere(origin, 1, prop="a"), game.objects_in_box(origin, up),
            game.objects_in_cone(origin, up, 1, 1), game.nearest_objects(origin, 3),
            game.overlapping_pairs(mask=1), game.ray_cast_all(origin, up),
            game.ray_cast_any(origin, up),
        ))  # fmt: skip


O = (0, 0, 0)  # noqa: E741
BAD_CALLS = {
    "radius must be": lambda game: game.objects_in_sphere(O, -1),
    "centre must not be NaN": lambda game: game.objects_in_sphere((0, math.nan, 0), 1),
    "matrix must be 4 by 4": lambda game: game.objects_in_box(O, O, np.eye(3)),
    "direction must have a length": lambda game: game.objects_in_cone(O, O, 1, 1),
    "angle must be .* to 3.14": lambda game: game.objects_in_cone(O, (1, 0, 0), 45, 1),
    "count must be": lambda game: game.nearest_objects(O, 1.5),
    "distance must be": lambda game: game.nearest_objects(O, 1, math.nan),
    "mask must be .* 16 bits": lambda game: game.overlapping_pairs(mask=1 << 16),
    "prop must be": lambda game: game.overlapping_pairs(prop=3),
    'has no object "Nobody"': lambda game: game.overlapping_pairs(ignore=["Nobody"]),
    '"Crate": groups must be': lambda game: setattr(game.objects["Crate"], "groups", -1),
    "threads must be": lambda game: game.ray_cast_many(O, (1, 0, 0), threads=0),
    "has no camera": lambda game: game.world_to_screen(O),
    "points must be": lambda game: game.world_to_screen((1, 2), "Crate"),
    "a corner must be": lambda game: game.objects_in_rectangle(0, (1, 1), "Crate"),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_query_says_why(scene, message):
    build.cube("Crate")
    with playgraph.Game(scene) as game, pytest.raises(playgraph.PlaygraphError, match=message):
        BAD_CALLS[message](game)


def test_a_box_takes_a_frozen_matrix(scene):
    bpy.ops.mesh.primitive_cube_add(location=(9, 0, 0))
    there = Matrix.Translation((9, 0, 0)).freeze()
    with playgraph.Game(scene) as game:
        assert game.objects_in_box((0, 0, 0), (1, 1, 1), there) == list(game.objects)
