"""Where a body's mass is, compared with Blender's timeline and with closed forms."""

import math

import numpy as np
import pytest
from bodies import floor, ours, place, rigid
from mathutils import Matrix, Vector

import build
import playgraph


def tall(name="Buoy", above=1.4, **values):
    """1 by 1 by 3, with its middle that far above its origin."""
    obj = build.cube(name, **values)
    obj.data = obj.data.copy()
    obj.data.transform(Matrix.Translation((0, 0, above)) @ Matrix.Diagonal((0.5, 0.5, 1.5, 1)))
    return obj


def tilt(matrix):
    return math.degrees(Vector(np.array(matrix)[:3, 2]).angle((0, 0, 1)))


@pytest.mark.parametrize("scale", [1, 2.5])
def test_a_weighted_buoy_rights_itself_as_on_the_timeline(scene, start, scale):
    rigid(floor(), "PASSIVE", collision_shape="BOX", friction=1)
    buoy = tall(location=(0, 0, 0.39 * scale), rotation_euler=(0.6, 0, 0))
    buoy.data.transform(Matrix.Scale(scale, 4))  # The timeline's inertia ignores an object's scale.
    rigid(buoy, use_margin=True, collision_margin=0.001)
    game = start()
    for frame in range(1, 74):
        scene.frame_set(frame)
        if frame in (5, 7, 73):  # As it swings up, which takes the right inertia, and at rest.
            game.step(round((frame - 1) * 2.5) - game.tick)
            got = tilt(game.objects["Buoy"].matrix_world)
            assert got == pytest.approx(tilt(buoy.matrix_world), abs=2)
    assert got < 1


@pytest.mark.parametrize("is_blenders", [False, True])
@pytest.mark.parametrize("choice", ["AUTO", "SHAPE", "ORIGIN"])
def test_a_spawned_body_spins_about_its_centre_of_mass(scene, start, choice, is_blenders):
    scene.use_gravity = False
    obj = tall(scale=(2, 2, 2))
    rigid(obj) if is_blenders else ours(obj, "RIGID_BODY", angular_damping=0)
    obj.playgraph.physics.centre_of_mass, obj.hide_viewport = choice, True
    game = start()
    copy = game.spawn("Buoy")
    height = 0 if choice == "ORIGIN" or (choice == "AUTO" and is_blenders) else 2.8
    copy.body.apply_impulse((1, 0, 0), (0, 0, 4))
    inertia = (2**2 + 6**2) / 12
    assert copy.body.angular_velocity[:] == pytest.approx((0, (4 - height) / inertia, 0), abs=1e-4)
    assert copy.body.velocity_at((0, 0, height))[:] == pytest.approx((1, 0, 0), abs=1e-4)
    game.step(60)
    centre = copy.matrix_world @ Vector((0, 0, height / 2))
    assert centre[:] == pytest.approx((1, 0, height), abs=1e-3)


def test_a_script_moves_the_centre_of_a_compound_and_copies_inherit_it(start):
    floor()
    whole = ours(build.add("Whole", location=(0, 0, 0.39)), "RIGID_BODY", shape="COMPOUND")
    whole.rotation_euler.x = 0.6
    ours(tall("Part"), "STATIC", shape="BOX").parent = whole
    game = start()
    first, plain = game.objects["Whole"], game.spawn("Whole")
    plain.location.x = -5
    assert plain.body.centre_of_mass == "AUTO"
    first.body.centre_of_mass = "ORIGIN"
    (heir := game.spawn(first)).location.x = 5
    game.step(240)
    assert [round(tilt(each.matrix_world)) for each in (plain, first, heir)] == [90, 0, 0]
    with pytest.raises(playgraph.InvalidValueError, match=r'"Whole".*centre_of_mass.*ORIGIN'):
        first.body.centre_of_mass = "middle"


def test_a_box_with_its_origin_on_its_base_rests(start):
    floor()
    rigid(tall(above=1.5, location=(0, 0, 1)), collision_shape="BOX")
    game = start()
    game.step(120)
    assert place(game.objects["Buoy"]) == pytest.approx((0, 0, 0), abs=0.01)
    assert game.objects["Buoy"].body.sleeping
