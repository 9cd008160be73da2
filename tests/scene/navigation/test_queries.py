"""Paths, walkable points and straight walks, on levels whose answers are known."""

import itertools
import math

import bpy
import numpy as np
import pytest
from levels import block, figure, floor, stairs_to_a_deck, two_doorways
from path_faults import length

import build
import playgraph
from playgraph.runtime.core.navigation.search import Search
from playgraph.runtime.game import main_scene_of


def test_a_path_is_taut_round_a_wall(scene, kernels):
    floor()
    block("Wall", (-0.5, 0.5), (-10, 3), (0, 3))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        assert [e[:] for e in game.find_path((-5, 5, 0), (5, 6, 0))] == [(-5, 5, 0), (5, 6, 0)]
        path = game.find_path((-4, 0, 0), (4, 0, 0), radius=0.5)
        # A tangent to each corner's circle, an arc, and the wall's end.
        to_corner = math.hypot(3.5, 3)
        arc = 0.5 * (math.atan2(3, 3.5) + math.asin(0.5 / to_corner))
        exact = 2 * (math.sqrt(to_corner**2 - 0.25) + arc) + 1
        assert length(path) == pytest.approx(exact, rel=0.003)
        assert all(game.can_walk(a, b, radius=0.5) for a, b in itertools.pairwise(path))
        assert not game.can_walk((-4, 0, 0), (4, 0, 0))
        assert not game.can_walk((-4, 0, 0), (0, 0, 0))


@pytest.mark.parametrize(
    ("sizes", "is_open"),
    [
        ({}, True),
        ({"radius": 0.0}, True),
        ({"radius": 0.55}, False),
        ({"height": 2.1}, False),
        ({"step": 0.2}, False),
    ],
)
def test_a_doorway_lets_through_what_fits(scene, sizes, is_open):
    floor()
    for y in (-10, -0.5), (0.5, 10):
        block("Wall", (-0.2, 0.2), y, (0, 3))
    block("Lintel", (-0.2, 0.2), (-0.5, 0.5), (2.25, 3))
    block("Sill", (-0.2, 0.2), (-0.5, 0.5), (0, 0.25))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert (game.find_path((-5, 3, 0), (5, 3, 0), **sizes) is not None) == is_open


def test_slope_decides_whether_a_ramp_leads_up(scene):
    floor()
    build.add("Ramp", build.grid_mesh(1), scale=(4, 1, 1), rotation_euler=(0, -math.pi / 6, 0))
    block("Deck", (4 * math.cos(math.pi / 6), 8), (-2, 2), (0, 2))
    with playgraph.Game(scene, kernels="numpy") as game:
        path = game.find_path((-5, 0, 0), (6, 0, 2), slope=math.radians(31))
        assert np.allclose(path, [(-5, 0, 0), (0, 0, 0), (3.4641, 0, 2), (6, 0, 2)], atol=1e-3)
        assert game.find_path((-5, 0, 0), (6, 0, 2), slope=math.radians(29)) is None


def test_a_floor_over_a_floor_is_reached_by_its_stairs(scene, kernels):
    stairs_to_a_deck()
    with playgraph.Game(scene, kernels=kernels.name) as game:
        path = game.find_path((3, 3, 0), (3, 3, 2.4))
        assert min(each.x for each in path) < -5.5
        assert (path[0].z, path[-1].z) == pytest.approx((0, 2.4))
        assert not game.can_walk((3, 3, 0), (3, 4, 2.4))
        assert game.can_walk((-8, -5, 0), (3, -5, 2.4))
        assert game.nearest_walkable((3, 3, 1.5)).z == pytest.approx(0)
        assert game.nearest_walkable((6.2, 0, 3.3))[:] == pytest.approx((5.6, 0, 2.4), abs=1e-3)


def test_cracks_between_planks_are_crossed_but_not_a_wall_in_one(scene):
    for plank in range(12):
        block("Plank", (plank * 0.5, plank * 0.5 + 0.44), (-1, 1), (-0.1, 0))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert len(game.find_path((0.6, 0, 0), (5.2, 0, 0))) == 2
    turned = {"rotation_euler": (0, math.pi / 2, 0), "scale": (2, 2, 1)}
    build.add("Wall", build.grid_mesh(1), location=(2.97, 0, 0), **turned)
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.find_path((0.6, 0, 0), (5.2, 0, 0)) is None


def test_the_inside_of_a_block_is_no_floor_but_that_of_a_room_is(scene):
    floor(20)
    block("Block", (-9, -3), (-3, 3), (0, 9))
    block("Room", (3, 13), (-5, 5), (0, 4))
    block("Table", (7, 9), (-1, 1), (0, 1))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.nearest_walkable((-4, 0, 0))[:] == pytest.approx((-2.6, 0, 0), abs=1e-3)
        assert len(game.find_path((4, 0, 0), (12, 0, 0))) > 2
        assert game.find_path((4, 0, 0), (0, 0, 0)) is None


@pytest.mark.parametrize(
    ("group", "name", "value", "is_wall"),
    [
        ("physics", "type", "NO_COLLISION", False),
        ("physics", "type", "SENSOR", False),
        ("physics", "type", "CHARACTER", False),
        ("physics", "type", "DYNAMIC", True),
        ("navigation", "role", "IGNORE", False),
        ("navigation", "role", "OBSTACLE", True),
    ],
)
def test_what_collides_is_in_the_way(scene, group, name, value, is_wall):
    floor()
    wall = block("Wall", (-1, 1), (-1, 1), (0, 2), "NO_COLLISION" if value == "OBSTACLE" else None)
    setattr(getattr(wall.playgraph, group), name, value)
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.can_walk((-5, 0, 0), (5, 0, 0)) != is_wall


@pytest.mark.parametrize(
    ("shape", "is_clear"), [("BOX", False), ("CYLINDER", True), ("MESH", True)]
)
def test_the_collision_shape_counts_and_not_what_is_drawn(scene, shape, is_clear):
    floor()
    ball = build.add("Ball", build.sphere_mesh(5), location=(0, 0, 1), scale=(-2, 2, 2))
    ball.playgraph.physics.type, ball.playgraph.physics.shape = "STATIC", shape
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.can_walk((0, 3.6, 0), (3.6, 0, 0)) == is_clear
        assert not game.can_walk((0, 3.2, 0), (3.2, 0, 0))


def test_objects_as_ends_are_not_in_their_own_way(scene):
    two_doorways()
    figure("Guard", 0, 0)
    block("Crate", (4, 6), (-1, 1), (0, 1))
    with playgraph.Game(scene, kernels="numpy") as game:
        path = game.find_path("Guard", game.objects["Crate"])
        assert path[0][:] == (0, 0, 0)
        assert max(abs(path[-1].x - 5), abs(path[-1].y)) == pytest.approx(1.4, abs=1e-3)
        assert not game.can_walk((2, 0, 0), (8, 0, 0))


def test_a_marked_mesh_is_used_as_drawn_even_if_hidden(scene):
    floor()
    block("Wall", (-0.2, 0.2), (-10, 10), (0, 3))
    drawn = build.add("Drawn", build.grid_mesh(30), scale=(4, 4, 1), hide_viewport=True)
    drawn.playgraph.navigation.role = "MESH"
    crate = block("Crate", (-1, 1), (5, 7), (0, 1))
    crate.playgraph.navigation.role = "OBSTACLE"
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.nearest_walkable((9, 9, 0))[:] == pytest.approx((4, 4, 0), abs=1e-3)
        assert len(game.find_path((-3, 0, 0), (3, 0, 0))) == 2
        game.objects["Crate"].location.y = 0
        assert max(abs(e.y) for e in game.find_path((-3, 0, 0), (3, 0, 0))) == pytest.approx(1.4)
        assert game.nearest_walkable((9, 9, 0))[:] == pytest.approx((4, 4, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (((0, 0), (1, 1, 1)), {}, "start"),
        (((0, 0, 0), (1, math.nan, 1)), {}, "goal"),
        (((0, 0, 0), "Nobody"), {}, "Nobody"),
        (((0, 0, 0), (1, 1, 0)), {"radius": -1}, "radius"),
        (((0, 0, 0), (1, 1, 0)), {"slope": 45}, "slope"),
        (((0, 0, 0), (1, 1, 0)), {"within": "far"}, "within"),
    ],
)
def test_bad_arguments_are_named(scene, arguments, options, words):
    floor()
    with playgraph.Game(scene) as game, pytest.raises(playgraph.PlaygraphError, match=words):
        game.find_path(*arguments, **options)


def test_too_many_triangles_are_refused_by_name(scene):
    floor()
    mesh = build.grid_mesh(200)
    points = np.array([each.co for each in mesh.vertices])
    points[:, 2] = np.random.default_rng(0).random(len(points))
    mesh.vertices.foreach_set("co", points.ravel())
    for number in range(7):
        build.add("Dunes", mesh, scale=(500, 500, 1), location=(0, 0, number * 5))
    with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
        for _ in range(2):
            with pytest.raises(playgraph.PlaygraphError, match=r'500,000 triangles.*"Dunes"'):
                game.find_path((0, 0, 0), (1, 1, 0))


@pytest.mark.parametrize("gap", [0.001, 0.05])
def test_a_gangway_that_falls_short_of_a_wider_quay_leads_onto_it(scene, gap):
    block("Quay", (0, 5), (-9, 9), (-1, 0))
    block("Gangway", (-5, -gap), (5, 7), (-0.1, 0))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.can_walk((-4, 6, 0), (4, 6, 0))


def test_a_path_over_planks_stays_on_top_of_them(scene):
    floor()
    for plank in range(12):
        block("Plank", (plank * 0.5, plank * 0.5 + 0.49), (-1, 1), (0.2, 0.25))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert [each.z for each in game.find_path((0.6, 0, 0.25), (5.2, 0, 0.25))] == [0.25, 0.25]


def test_bevels_and_subdivisions_add_nothing_to_the_surface(scene):
    stairs_to_a_deck()
    counts = []
    for modifier in None, "BEVEL", "SUBSURF":
        for obj in scene.objects if modifier else ():
            obj.modifiers.clear()
            added = obj.modifiers.new("Detail", modifier)
            if modifier == "BEVEL":
                added.width, added.segments = 0.002, 3
            else:
                added.subdivision_type, added.levels = "SIMPLE", 3
        with playgraph.Game(scene, kernels="numpy") as game:
            solids = main_scene_of(game).navigation.solids
            path = game.find_path((3, 3, 0), (3, 3, 2.4))
            triangles = sum(len(each.corners) for each in solids.at_rest(True, True).values())
            counts.append((triangles, length(path)))
    assert counts[1:] == [pytest.approx(counts[0], abs=1e-3)] * 2


def test_nobody_reaches_into_a_closet_that_is_too_small_to_stand_in(scene):
    floor()
    for x, y in ((-0.4, -0.3), (-0.4, 0.4)), ((0.3, 0.4), (-0.4, 0.4)):
        block("Side", x, y, (0, 2))
        block("Side", y, x, (0, 2))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.find_path((5, 0, 0), (0, 0, 0)) is None


def test_a_straight_walk_to_an_object_ends_at_its_side(scene):
    floor()
    figure("Player", 3, 0)
    block("Screen", (2.3, 2.35), (1, 3), (0, 2))
    block("Coin", (2.9, 3.1), (1.9, 2.1), (0, 1))
    with playgraph.Game(scene, kernels="numpy") as game:
        assert game.can_walk((-3, 0, 0), "Player")
        assert not game.can_walk((-3, 2, 0), "Coin")
        assert [each[:] for each in game.find_path((-3, 0, 0), "Player")] == [
            (-3, 0, 0), pytest.approx((2.3, 0, 0), abs=1e-3),
        ]  # fmt: skip


def test_a_search_over_open_hills_keeps_to_its_line(scene):
    mesh = build.grid_mesh(30)
    for vertex in mesh.vertices:
        vertex.co.z = math.sin(7 * vertex.co.x) * math.cos(5 * vertex.co.y + vertex.co.x)
    build.add("Hills", mesh, scale=(20, 20, 1))
    with playgraph.Game(scene, kernels="numpy") as game:
        surface = main_scene_of(game).navigation.mesh()
        ends = surface.nearest((-18, -17, 0)), surface.nearest((18, 15, 0))
        assert len(surface.corners) < 2 * 1800
        assert surface.begin(Search(surface.kernels), *ends).advance() < 200
