import math

import bpy
import numpy as np
import pytest
from bodies import ball, block, crate, floor, ours, place, rigid
from mathutils import Matrix

import build

SHAPES = ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH"]


def off_centre_cube(name, **values):
    """From 2 to 4 in X and Y, and from 1 to 3 in Z."""
    obj = build.cube(name, **values)
    obj.data.transform(Matrix.Translation((3, 3, 2)))
    return obj


def middle_of(obj):
    return (obj.node.world @ (3, 3, 2, 1))[:3]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("scale", [(0.5, 0.5, 0.7), (-0.5, 0.5, 0.7), (0.5, -0.5, 0.7)])
def test_a_body_rests_on_its_underside_however_it_is_scaled_and_centred(start, shape, scale):
    floor()
    obj = rigid(off_centre_cube("Body", scale=scale, location=(0, 0, 0.5)), collision_shape=shape)
    obj.playgraph.physics.centre_of_mass = "SHAPE"
    game = start()
    before = middle_of(game.objects["Body"])
    game.step(45)
    *across, height = middle_of(game.objects["Body"])
    assert height == pytest.approx(0.7, abs=0.005)
    assert across == pytest.approx(before[:2], abs=0.03)  # It skids a little as it lands.
    assert game.objects["Body"].scale[:] == pytest.approx(scale)
    assert game.report == ()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("flip", [1, -1])
def test_a_static_shape_is_met_where_it_is_drawn(start, shape, flip):
    rigid(off_centre_cube("Base", scale=(-2, 2, 2 * flip)), "PASSIVE", collision_shape=shape)
    ours(block("Probe", (-6, 6, 9), (0.1,) * 3), "DYNAMIC", shape="BOX")
    game = start()
    game.step(110)
    top = 6 if flip == 1 else -2
    assert place(game.objects["Probe"]) == pytest.approx((-6, 6, top + 0.1), abs=0.01)


def test_a_sheared_box_is_met_where_it_is_drawn(start):
    parent = build.add("Parent", scale=(3, 1, 1))
    rigid(build.cube("Ramp", parent, rotation_euler=(0, 0.5, 0)), "PASSIVE", collision_shape="BOX")
    probe = ours(block("Probe", (1, 0, 5), (0.01,) * 3), "DYNAMIC")
    probe.playgraph.physics.lock_location = True, True, False
    game = start()
    hit = game.ray_cast((1, 0, 4), (0, 0, -1))
    game.step(90)
    assert place(game.objects["Probe"])[2] == pytest.approx(hit.position.z + 0.01, abs=0.01)


@pytest.mark.parametrize("shape", [None, *SHAPES, "COMPOUND"])
def test_a_flat_plane_holds_what_lands_on_it(start, shape):
    plane = build.add("Plane", build.grid_mesh(), scale=(10, 10, 1))
    if shape:
        rigid(plane, "PASSIVE", collision_shape=shape)
    crate("Crate", (8, 8, 30))
    ball("Ball", (-3, 1, 3), 0.1)
    rigid(build.add("Monkey", build.monkey_mesh(), location=(0, -4, 20)), collision_shape="MESH")
    game = start()
    game.step(240)
    assert place(game.objects["Crate"])[2] == pytest.approx(0.5, abs=0.02)
    assert 0.2 < place(game.objects["Monkey"])[2] < 1.1
    assert place(game.objects["Ball"]) == pytest.approx((-3, 1, 0.1), abs=0.02)


def test_a_compound_stands_on_its_children_until_one_goes(start):
    floor()
    table = rigid(build.cube("Table", location=(0, 0, 3)), collision_shape="COMPOUND")
    for x in (-2, 2):
        rigid(block(f"Leg {x}", (x, 0, -1), (0.2, 1, 1), table), collision_shape="BOX")
    rigid(block("Top", (0, 0, 0.1), (2.2, 1, 0.1), table), collision_shape="BOX")
    ball("Under", (0, 0, 0.5))
    game = start()
    game.step(120)
    assert place(game.objects["Table"]) == pytest.approx((0, 0, 2), abs=0.01)
    assert place(game.objects["Under"]) == pytest.approx((0, 0, 0.5), abs=0.01)
    assert game.report == ()
    game.objects["Leg 2"].destroy()
    game.step(60)
    assert place(game.objects["Table"])[2] < 1.7


def test_a_ball_rolls_over_the_seams_of_a_mesh(start):
    build.add("Plane", build.grid_mesh(40), scale=(20, 20, 1))
    crate("Puck", (-10, 0.3, 0.5), friction=0)
    game = start()
    game.objects["Puck"].body.linear_velocity = 8, 1, 0
    game.step(120)
    assert place(game.objects["Puck"]) == pytest.approx((6, 2.3, 0.5), abs=0.02)


def test_groups_masks_and_blenders_collections(start):
    floor()
    shelf = crate("Shelf", (0, 9, 2), type="PASSIVE", collision_collections=[False] * 19 + [True])
    shelf.scale.x = 9
    crate("Same", (0, 9, 4), collision_collections=[True] + [False] * 18 + [True])
    crate("Other", (3, 9, 4))
    crate("Masked", (3, 0, 1)).playgraph.physics.mask = [False] + [True] * 15
    crate("Later", (6, 0, 1))
    game = start()
    game.step(90)
    heights = [place(game.objects[name])[2] for name in ("Same", "Other", "Later")]
    assert heights == pytest.approx([3, 0.5, 0.5], abs=0.01)
    assert place(game.objects["Masked"])[2] < -5
    game.objects["Later"].groups = 2
    game.objects["Floor"].body.mask = 1
    game.step(90)
    assert place(game.objects["Later"])[2] < -5
    assert place(game.objects["Other"])[2] > 0


def test_what_cannot_be_a_body_is_reported_and_stays_finite(start):
    floor()
    ours(block("Massless", (0, 0, 5), (1, 1, 1)), "RIGID_BODY", mass=0)
    crate("Point", (4, 0, 5), half=0)
    crate("Squashed", (8, 0, 5)).scale.z = 0
    rigid(build.add("Sheet", build.grid_mesh(), location=(12, 0, 5)))
    rigid(build.add("Nothing", bpy.data.meshes.new("Nothing"), location=(16, 0, 5)))
    rigid(build.add("Open", build.grid_mesh(), location=(20, 0, 5)), collision_shape="MESH")
    crate("Huge", (0, 0, 1e30), half=1e20)
    game = start()
    game.step(200)
    problems = {line.object: line.problem for line in game.report}
    words = {
        "Massless": "zero mass", "Point": "zero scale", "Squashed": "zero scale", "Sheet": "flat",
        "Nothing": "empty", "Huge": "too large", "Open": "flat",
    }  # fmt: skip
    assert problems.keys() == words.keys()
    assert all(words[name] in problems[name] for name in words)
    assert np.isfinite(game.world_matrices()).all()
    heights = [place(game.objects[name])[2] for name in ("Massless", "Squashed", "Sheet", "Open")]
    assert heights == pytest.approx([5, 0, 0, 0], abs=0.02)


def test_extreme_forces_never_give_a_nan(start):
    floor()
    crate("Crate", (0, 0, 1), half=1e-3, mass=1e-3)
    game = start()
    for _ in range(50):
        if (body := game.objects["Crate"].body).dynamic:
            body.apply_impulse((1e11, 0, 1e11), (0, 1e11, 0))
        game.step()
    assert np.isfinite(game.world_matrices()).all()
    with pytest.raises(ValueError, match=r'"Crate".*NaN'):
        body.gravity = 0, 0, math.nan
