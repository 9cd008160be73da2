"""Round bodies on their sides: they stay when left alone, and roll as closed forms say."""

import math
import random

import bpy
import bmesh
import pytest
from bodies import G, block, crate, floor, ours, place, rigid

import build
from playgraph.runtime.scene.physics.rapier.rolling import Rolling

# By shape, for a radius of 1 and a length of 3: the inertia about the axis, over the mass.
INERTIAS = {"CYLINDER": 1 / 2, "CAPSULE": (1 / 2 + 4 / 3 * 2 / 5) / (1 + 4 / 3)}


def barrel(name, x, y, radius=0.3, length=0.9, yaw=0.0, above=0.0, is_cone=False):
    """It lies on its side at that height. With no yaw, it rolls along X."""
    editable, mesh = bmesh.new(), bpy.data.meshes.new(name)
    top = radius * (not is_cone)
    bmesh.ops.create_cone(
        editable, cap_ends=True, segments=32, radius1=radius, radius2=top, depth=length
    )
    editable.to_mesh(mesh)
    lean = math.atan(radius / length) * is_cone
    height = length / 2 * math.sin(lean) if is_cone else radius
    turn = math.pi / 2 + lean, 0, yaw
    return build.add(name, mesh, location=(x, y, height + above), rotation_euler=turn)


def ground(shape, reach, x=0, degrees=0):
    """Its top goes through (x, 0, 0), and falls along X."""
    tilt = math.radians(degrees)
    middle = x - math.sin(tilt), 0, -math.cos(tilt)
    obj = block("Ground", middle, (reach, reach, 1), rotation_euler=(0, tilt, 0))
    return ours(obj, "STATIC", shape=shape, friction=1)


@pytest.mark.parametrize("shape", ["CYLINDER", "CONE", "CAPSULE", "CONVEX_HULL", "MESH"])
@pytest.mark.parametrize(
    ("under", "reach", "x"),
    [("BOX", 200, 0), ("MESH", 200, 0), ("CONVEX_HULL", 20, 0), ("CYLINDER", 30, 1000)],
)
def test_a_lying_barrel_stays_where_it_is_put(start, shape, under, reach, x):
    ground(under, reach, x)
    chance, places = random.Random(reach), {}
    for number in range(16):
        radius = chance.choice((0.15, 0.3, 1))
        length = radius * chance.choice((2.5, 3, 4) if shape in ("CONE", "CAPSULE") else (1, 2, 3))
        at = x + number % 4 * 7 - 10, number // 4 * 7 - 10
        turn, above = chance.uniform(0, math.tau), chance.choice((0, 0.01))
        obj = barrel("Barrel", *at, radius, length, turn, above, is_cone=shape == "CONE")
        rigid(obj, collision_shape=shape) if number % 2 else ours(obj, "RIGID_BODY", shape=shape)
        places[obj.name] = obj.location.x, obj.location.y, obj.location.z - above
    game = start()
    game.step(180)
    for name, expected in places.items():
        assert place(game.objects[name]) == pytest.approx(expected, abs=0.02)
        assert game.objects[name].body.sleeping


@pytest.mark.parametrize("shape", INERTIAS)
@pytest.mark.parametrize("under", ["BOX", "MESH"])
def test_one_that_rolls_keeps_its_speed(start, shape, under):
    ground(under, 100)
    speeds = 0.05, 0.2, 1, 3
    for number in range(len(speeds)):
        rigid(barrel(f"Barrel {number}", 0, 3 * number), collision_shape=shape)
    game = start()
    barrels = [game.objects[f"Barrel {number}"] for number in range(len(speeds))]
    for obj, speed in zip(barrels, speeds, strict=True):
        obj.body.linear_velocity, obj.body.angular_velocity = (speed, 0, 0), (0, speed / 0.3, 0)
    game.step(180)
    assert [place(obj)[0] / 3 for obj in barrels] == pytest.approx(speeds, rel=0.01)


@pytest.mark.parametrize("shape", INERTIAS)
def test_one_that_is_struck_slides_and_then_rolls(start, shape):
    floor()
    rigid(barrel("Barrel", 0, 0), collision_shape=shape)
    game = start()
    game.step(60)
    game.objects["Barrel"].body.apply_impulse((2, 0, 0))
    game.step(60)
    expected = 2 / (1 + INERTIAS[shape]), 0
    assert game.objects["Barrel"].body.linear_velocity[:2] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("shape", INERTIAS)
@pytest.mark.parametrize("under", ["BOX", "MESH"])
@pytest.mark.parametrize("degrees", [0.5, 3, 20])
def test_it_rolls_down_a_slope(start, shape, under, degrees):
    ground(under, 50, degrees=degrees)
    tilt = math.radians(degrees)
    rigid(barrel("Barrel", 0, 0, above=0.3 / math.cos(tilt) - 0.3), collision_shape=shape)
    game = start()
    game.step(120)
    along = G * math.sin(tilt) / (1 + INERTIAS[shape]) * 2**2 / 2
    assert place(game.objects["Barrel"])[0] == pytest.approx(along * math.cos(tilt), rel=0.02)


@pytest.mark.parametrize("under", ["BOX", "CONVEX_HULL", "MESH"])
def test_it_falls_off_an_edge_only_if_its_middle_is_beyond(start, under):
    ground(under, 10)
    rigid(barrel("Within", 9.99, 0), collision_shape="CYLINDER")
    rigid(barrel("Beyond", 10.02, 3), collision_shape="CYLINDER")
    game = start()
    game.step(120)
    assert place(game.objects["Within"]) == pytest.approx((9.99, 0, 0.3), abs=2e-3)
    assert place(game.objects["Beyond"])[2] < -1


def test_it_stays_on_a_loose_pallet_and_across_two_rails(start):
    floor()
    rigid(block("Pallet", (0, 0, 0.1), (1, 1, 0.1)), collision_shape="BOX", mass=10)
    for y in (4.7, 5.3):
        rigid(block("Rail", (0, y, 0.1), (5, 0.05, 0.1)), "PASSIVE", collision_shape="BOX")
    for y in (0, 5):
        rigid(barrel(f"Barrel {y}", 0, y, yaw=0.2, above=0.21), collision_shape="CYLINDER")
    game = start()
    game.step(300)
    for y in (0, 5):
        assert place(game.objects[f"Barrel {y}"]) == pytest.approx((0, y, 0.5), abs=0.01)


def open_top(obj):
    editable = bmesh.new()
    editable.from_mesh(obj.data)
    editable.faces.remove(max(editable.faces, key=lambda face: face.calc_center_median().z))
    editable.to_mesh(obj.data)
    return obj


def test_open_barrels_stay_on_a_large_mesh(start):
    ground("MESH", 200)
    places = {f"Barrel {n}": (n % 4 * 3 - 5, n // 4 * 3 - 5) for n in range(16)}
    for yaw, (name, at) in enumerate(places.items()):
        ours(open_top(barrel(name, *at, yaw=yaw, above=0.01)), "RIGID_BODY", shape="MESH")
    game = start()
    game.step(300)
    for name, at in places.items():
        assert place(game.objects[name]) == pytest.approx((*at, 0.3), abs=0.04)


def test_a_mesh_with_an_opening_is_not_taken_for_its_hull(start):
    floor()
    rigid(open_top(block("Tub", (0, 0, 1), (1, 1, 1))), collision_shape="MESH", mass=10)
    crate("Crate", (0, 0, 2.5), half=0.25)
    game = start()
    game.step(120)
    assert place(game.objects["Crate"])[2] == pytest.approx(0.25, abs=0.02)


def test_only_round_bodies_that_are_awake_and_can_turn_call_back(start, monkeypatch):
    calls, correct = [], Rolling.correct
    monkeypatch.setattr(Rolling, "correct", lambda *given: calls.append(correct(*given)))
    floor()
    crate("Crate", (0, 0, 0.5))
    ours(barrel("Sledge", 3, 0), "DYNAMIC", shape="CYLINDER")
    rigid(barrel("Barrel", 6, 0, above=2), collision_shape="CYLINDER")
    game = start()
    game.step(20)
    assert not calls
    game.step(120)
    assert calls
    calls.clear()
    game.step(20)
    assert not calls
    assert place(game.objects["Barrel"])[2] == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize(
    ("shape", "tilt", "spin"), [("CYLINDER", 0, 0), ("CAPSULE", 0, 0), ("CAPSULE", 90, 10)]
)
def test_what_stands_and_a_capsule_that_rolls_fast_seldom_call_back(
    start, monkeypatch, shape, tilt, spin
):
    calls, correct = [], Rolling.correct
    monkeypatch.setattr(Rolling, "correct", lambda *given: calls.append(correct(*given)))
    ground("BOX", 50)
    obj = rigid(
        barrel("Barrel", 0, 0, above=0 if tilt else 0.15), collision_shape=shape, friction=0
    )
    obj.rotation_euler.x = math.radians(tilt)
    game = start()
    body = game.objects["Barrel"].body
    body.linear_velocity, body.angular_velocity = (3, 0, 0), (0, spin, 0)
    game.step(60)
    assert place(game.objects["Barrel"])[0] == pytest.approx(3, abs=0.01)
    assert len(calls) < 10


@pytest.mark.parametrize("shape", INERTIAS)
def test_one_that_has_fallen_over_or_been_laid_down_comes_to_rest(start, shape):
    ground("BOX", 200)
    for number in range(12):
        obj = rigid(barrel(f"Barrel {number}", 0, 5 * number, above=0.15), collision_shape=shape)
        obj.rotation_euler.x = 0
    game = start()
    barrels = [game.objects[f"Barrel {number}"] for number in range(12)]
    for number, obj in enumerate(barrels):  # Each in another step of its pause.
        game.step()
        if number % 2:
            obj.location.z, obj.rotation_euler = 0.3, (math.pi / 2, 0, number)
        else:
            obj.body.angular_velocity, obj.body.linear_velocity = (5, 0, 0), (0, -2, 0)
        obj.body.angular_damping = 0.5
    game.step(900)
    assert [place(obj)[2] for obj in barrels] == pytest.approx([0.3] * 12, abs=2e-3)
    assert all(obj.body.sleeping for obj in barrels)
    assert [place(obj)[0] for obj in barrels[1::2]] == pytest.approx([0] * 6, abs=0.02)
