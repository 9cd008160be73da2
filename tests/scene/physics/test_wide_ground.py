"""A character on one piece of ground that is kilometres wide."""

import math

import bpy
import numpy as np
import pytest
from bodies import block, crate, ours, place, rigid
from mathutils import Euler, Vector
from test_character import hero, started

from playgraph.runtime.scene.physics.rapier import IDENTITY, Shape, ShapeDesc, bounds_of_colliders

GAP = 0.01


def slab(shape, location, half, **values):
    return ours(block("Slab", location, half, **values), "STATIC", shape=shape)


@pytest.mark.parametrize("under", ["PLANE", "PASSIVE_PLANE", "BOX", "MESH", "CONVEX_HULL"])
@pytest.mark.parametrize(
    ("reach", "x", "tilt"), [(200, 0, 0), (500, 0, 0), (2500, 1500, 0), (2500, 30, 0.2)]
)
def test_it_neither_sinks_nor_leaves_the_ground(start, under, reach, x, tilt):
    turn = Euler((0, tilt, 3 * tilt))
    up = turn.to_matrix().col[2]
    if under.endswith("PLANE"):
        bpy.ops.mesh.primitive_plane_add(size=2 * reach, rotation=turn)
        if under == "PASSIVE_PLANE":
            rigid(bpy.context.object, "PASSIVE")
    else:
        slab(under, -up, (reach, reach, 1), rotation_euler=turn)
    hero(turn.to_matrix() @ Vector((x, -x / 3, 0.03)))
    game, obj, character = started(start)
    expected = pytest.approx(GAP * up.z + 0.3 * (1 - up.z), abs=0.004)
    for tick in range(150):
        character.walk = 4 * math.cos(tick // 25), 4 * math.sin(tick // 25), 0
        game.step()
        assert character.on_ground
        assert place(obj) @ up == expected
    character.jump()
    game.step(90)
    assert character.on_ground
    assert place(obj) @ up == expected


@pytest.mark.parametrize("shape", ["BOX", "MESH", "CONVEX_HULL"])
@pytest.mark.parametrize("reach", [500, 2500])
def test_it_slides_along_a_long_wall_and_over_a_step(start, shape, reach):
    slab(shape, (0, 0, -1), (reach, reach, 1))
    slab(shape, (4, 0, 5), (1, reach, 5))
    block("Step", (1, 3, 0.1), (3, 0.5, 0.1))
    crate("Crate", (-3, 0, 1))
    hero((0, 0, 0.02))
    game, obj, character = started(start)
    character.walk = 4, 2, 0
    for _ in range(300):
        game.step()
        assert place(obj)[0] < 2.705
    assert place(obj)[1] == pytest.approx(10, rel=0.06)
    assert place(game.objects["Crate"])[2] == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize(
    "part",
    [
        ShapeDesc("cuboid", (1, 2, 3)),
        ShapeDesc("ball", (2,)),
        ShapeDesc("capsule_z", (2, 0.5)),
        ShapeDesc("cylinder", (2, 0.5)),
        ShapeDesc("cone", (1, 2)),
        ShapeDesc("round_cylinder", (2, 0.5, 0.1)),
        ShapeDesc("round_cone", (1, 2, 0.1)),
        ShapeDesc("convex_hull", (np.random.default_rng(0).normal(size=(20, 3)).astype("f"),)),
    ],
    ids=lambda part: part.kind,
)
def test_the_farthest_point_is_as_far_as_rapier_has_the_solid_reach(part):
    solid = Shape(part)
    for way in np.random.default_rng(1).normal(size=(30, 3)):
        way = Vector(way).normalized()
        pose = IDENTITY[0], way.rotation_difference((0, 0, 1))[:]
        reach = bounds_of_colliders([(solid, pose)])[1, 2]
        assert way.dot(solid.support(way[:])) == pytest.approx(reach, abs=1e-4)
