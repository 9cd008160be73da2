"""Blender's rigid body constraints, beside Blender's own simulation of them."""

import numpy as np
import pytest
from bodies import G, constraint, crate, place

import build
import playgraph

DAMPED = {"linear_damping": 0.9, "angular_damping": 0.9}


def limits(axis, low, high):
    return {f"use_limit_{axis}": True, f"limit_{axis}_lower": low, f"limit_{axis}_upper": high}


LOCKED = {k: v for axis in ("lin_x", "lin_y", "lin_z") for k, v in limits(axis, 0, 0).items()}
SIDEWAYS, DOWNHILL = (np.pi / 2, 0, 0), (0, 1, 0)
CASES = {
    "fixed": ("FIXED", (0.3, 0.2, 0.1), {}),
    "hinge": ("HINGE", SIDEWAYS, limits("ang_z", -0.2, 0.6)),
    "slider": ("SLIDER", DOWNHILL, limits("lin_x", -0.3, 0.8)),
    "piston": ("PISTON", (0, 0.5, 1), limits("lin_x", -0.3, 0.8) | limits("ang_x", -0.2, 0.5)),
    "generic": (
        "GENERIC",
        (0, 0, 0),
        LOCKED | limits("ang_x", 0, 0) | limits("ang_y", -0.2, 0.6) | limits("ang_z", 0, 0),
    ),
    "spring": (
        "GENERIC_SPRING",
        (0, 0, 0),
        {k: v for a in ("ang_x", "ang_y", "ang_z") for k, v in limits(a, 0, 0).items()}
        | {"use_spring_z": True, "spring_stiffness_z": 20, "spring_damping_z": 4},
    ),
    "disabled": ("FIXED", (0, 0, 0), {"enabled": False}),
}


def blenders_pose(scene, obj, seconds):
    for frame in range(1, round(seconds * 24) + 2):
        scene.frame_set(frame)
    return np.array(obj.matrix_world)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("order", [1, -1])
def test_it_comes_to_rest_where_it_does_in_blender(scene, start, case, order):
    kind, rotation, settings = CASES[case]
    load = crate("Load", (1, 0, 0), **DAMPED)
    ends = [crate("Post", (0, 3, 0), type="PASSIVE"), load][::order]
    constraint(kind, *ends, rotation=rotation, **settings)
    game = start()
    game.step(240)
    wanted = blenders_pose(scene, load, 4)
    assert game.objects["Load"].node.world == pytest.approx(wanted, abs=0.03, rel=0.02)


@pytest.mark.parametrize(("kind", "motor"), [("HINGE", "ang"), ("SLIDER", "lin")])
def test_a_motor_drives_as_in_blender(scene, start, kind, motor):
    post, wheel = crate("Post", (0, 3, 0), type="PASSIVE"), crate("Wheel", (0, 0, 0), half=1)
    constraint(kind, post, wheel, rotation=(0, np.pi / 2 * (kind == "HINGE"), 0))
    constraint("MOTOR", post, wheel, **{f"use_motor_{motor}": True})
    game = start()
    game.step(60)
    assert game.objects["Wheel"].node.world == pytest.approx(
        blenders_pose(scene, wheel, 1), abs=0.02
    )


@pytest.mark.parametrize("mass", [100, 400])
def test_it_breaks_under_the_load_that_breaks_it_in_blender(scene, start, mass):
    load = crate("Load", (0, 0, -2), mass=mass)
    constraint("POINT", crate("Post", (0, 3, 0), type="PASSIVE"), load, use_breaking=True)
    game = start()
    game.step(60)
    has_fallen = place(game.objects["Load"])[2] < -3
    assert has_fallen == (blenders_pose(scene, load, 1)[2, 3] < -3) == (mass == 400)


def test_keys_switch_a_constraint_and_instances_have_their_own(scene, start):
    kit = build.collection("Kit")
    post, load = crate("Post", (0, 3, 0), type="PASSIVE"), crate("Load", (0, 0, -2))
    joint = constraint("POINT", post, load)
    build.key(joint.rigid_body_constraint, "enabled", {1: True, 25: False})
    for obj in (post, load, joint):
        kit.objects.link(obj)
        scene.collection.objects.unlink(obj)
    build.instance("Swing", kit, hide_viewport=True)
    game = start()
    swings = [game.spawn("Swing"), game.spawn("Swing")]
    swings[1].location.x = 10
    loads = [next(each for each in swing.children if each.name == "Load") for swing in swings]
    game.step(58)
    assert np.array(list(map(place, loads))) == pytest.approx(
        np.array([(0, 0, -2), (10, 0, -2)]), abs=0.01
    )
    game.step(60)
    assert [place(each)[2] < -6 for each in loads] == [True, True]
    assert game.report == ()


def test_a_joint_that_logic_makes(start):
    crate("Load", (0, 0, 0), mass=2)
    constraint("FIXED", None, None)
    game = start()
    assert "does not join two bodies" in game.report[0].problem
    joint = game.add_joint("POINT", "Load", pivot=(0, 0, 2))
    game.step(20)
    assert joint.force == pytest.approx(2 * G, rel=0.02)
    joint.remove()
    lift = game.add_joint("SLIDER", "Load", axis=(0, 0, 1))
    lift.motor("X", 1, 100)
    lift.limit("X", 0, 1.5)
    game.step(60)
    assert place(game.objects["Load"])[2] == pytest.approx(1, abs=0.02)
    game.step(60)
    assert place(game.objects["Load"])[2] == pytest.approx(1.5, abs=0.02)
    game.objects["Load"].destroy()
    with pytest.raises(playgraph.DestroyedError, match='"Load"'):
        lift.motor("X", 0, 0)


@pytest.mark.parametrize("hidden", [["Joint"], ["Post"], ["Joint", "Post"]])
def test_a_hidden_constraint_and_a_hidden_anchor_hold_as_in_blender(scene, start, hidden):
    load = crate("Load", (1, 0, 0), **DAMPED)
    constraint("POINT", crate("Post", (0, 3, 0), type="PASSIVE"), load)
    for name in hidden:
        scene.objects[name].hide_set(True)
    game = start()
    game.step(240)
    assert place(game.objects["Load"]) == pytest.approx(
        blenders_pose(scene, load, 4)[:3, 3], abs=0.03
    )
    assert place(game.objects["Load"])[2] > -1.1


def test_driving_a_locked_axis_names_the_free_ones(start):
    crate("Door", (0, 0, 0))
    hinge = start().add_joint("HINGE", "Door", axis=(0, 0, 1))
    with pytest.raises(playgraph.InvalidValueError, match=r'"Door".*free axes are: ROTATION_X$'):
        hinge.motor("ROTATION_Z", 1, 100)


def test_a_copy_of_a_hidden_anchor_collides(start):
    post = crate("Post", (5, 0, 0), type="PASSIVE")
    constraint("POINT", post, crate("Load", (0, 0, -2)))
    crate("Dropped", (5, 0, 2))
    post.hide_set(True)
    game = start()
    game.spawn("Post")
    game.step(60)
    assert place(game.objects["Dropped"])[2] == pytest.approx(1, abs=0.01)
