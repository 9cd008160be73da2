"""A character of 80 kg walks along X into crates of 1 m. A wall has its face at X = 3."""

import math

import pytest
from bodies import block, floor, ours, place

KINDS = "RIGID_BODY", "DYNAMIC"


def box(name, x, y=0, kind="RIGID_BODY", mass=20, half=0.5, **settings):
    obj = block(name, (x, y, half), (half,) * 3)
    return ours(obj, kind, shape="BOX", mass=mass, **settings)


def wall():
    block("Wall", (3.1, 0, 1.5), (0.1, 20, 1.5))


def pushing(start, x, speed, degrees=0, y=0, shape="CAPSULE", reach=50):
    floor().scale.xy = reach, reach
    ours(block("Player", (x, y, 0.91), (0.3, 0.3, 0.9)), "CHARACTER", shape=shape, mass=80)
    game, turn = start(), math.radians(degrees)
    game.objects["Player"].body.character.walk = speed * math.cos(turn), speed * math.sin(turn), 0
    return game


def assert_they_come_to_rest(game, places):
    """They never leave the floor, and after a while they read as still."""
    crates, speeds = [game.objects[name] for name in places], []
    for _ in range(240):
        game.step()
        assert max(place(each)[2] for each in crates) < 0.52
        speeds.append(max(each.body.linear_velocity.length for each in crates))
    assert sum(speeds[120:]) / 120 < 0.01
    for obj in crates:
        assert place(obj) == pytest.approx((*places[obj.name], 0.5), abs=0.03)
        assert obj.body.angular_velocity.length < 0.05


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mass", [0.1, 20, 200])
@pytest.mark.parametrize(("speed", "gap"), [(1, 0), (6, 0), (6, 1), (15, 0)])
def test_a_crate_against_a_wall_neither_climbs_nor_reads_as_moving(start, kind, mass, speed, gap):
    wall()
    box("Crate", 2.5 - gap, kind=kind, mass=mass)
    assert_they_come_to_rest(pushing(start, 1 - gap, speed), {"Crate": (2.5, 0)})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("masses", [(20,) * 5, (40, 1), (1, 20, 5)])
@pytest.mark.parametrize("gap", [0, 0.1])
@pytest.mark.parametrize("reach", [30, 50, 100])
def test_nor_does_a_row_of_them(start, kind, masses, gap, reach):
    wall()
    for number, mass in enumerate(masses):
        box(f"Crate {number}", 2.5 - gap - number * (1 + gap), kind=kind, mass=mass)
    game = pushing(start, 2 - len(masses) * (1 + gap), 6, reach=reach)
    assert_they_come_to_rest(game, {f"Crate {n}": (2.5 - n, 0) for n in range(len(masses))})


@pytest.mark.parametrize("shape", ["CAPSULE", "BOX"])
@pytest.mark.parametrize("degrees", [5, 35])
def test_nor_does_one_in_a_corner(start, shape, degrees):
    wall()
    block("Side", (0, 0.6, 1.5), (3, 0.1, 1.5))
    box("Crate", 2.5)
    assert_they_come_to_rest(pushing(start, 1.5, 6, degrees, shape=shape), {"Crate": (2.5, 0)})


def test_one_that_meets_the_wall_askew_is_turned_flat_against_it(start):
    wall()
    box("Crate", 2.2).rotation_euler.z = 0.3
    game = pushing(start, 1, 3)
    game.step(120)
    assert place(game.objects["Crate"])[0] == pytest.approx(2.5, abs=2e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mass", [1, 20, 200])
def test_a_free_crate_slides_upright_at_the_speed_that_the_masses_give(start, kind, mass):
    box("Crate", 1, kind=kind, mass=mass, angular_damping=0)
    game = pushing(start, 0, 4)
    crate = game.objects["Crate"]
    for _ in range(120):
        game.step()
        assert place(crate)[2] == pytest.approx(0.5, abs=2e-3)
    before = place(crate)[0]
    game.step(30)
    # In each tick, the push gives it the momentum that friction takes.
    speed = 4 - 0.5 * 9.81 / 60 * (80 + mass) / 80
    assert (place(crate)[0] - before) * 2 == pytest.approx(speed, abs=0.01)
    assert crate.body.linear_velocity[:] == pytest.approx((speed, 0, 0), abs=0.01)


def test_it_moves_on_when_the_wall_has_gone(start):
    wall()
    box("Crate", 2.5, mass=200)
    game = pushing(start, 1, 4)
    game.step(120)
    game.objects["Wall"].destroy()
    game.step(60)
    assert game.objects["Crate"].body.linear_velocity.x > 3.5


@pytest.mark.parametrize("degrees", [10, 30, 45])
@pytest.mark.parametrize("count", [1, 3])
def test_what_is_pushed_into_a_wall_at_an_angle_slides_along_it(start, degrees, count):
    """The wall leads away to the left from the front corner of the first crate."""
    turn = math.radians(degrees)
    middle = 1 + 0.1 * math.sin(turn), -1 - 0.1 * math.cos(turn), 1.5
    block("Wall", middle, (20, 0.1, 1.5), rotation_euler=(0, 0, turn))
    for number in range(count):
        box(f"Crate {number}", -2 * number, kind="DYNAMIC", half=1, friction=0.3)
    game = pushing(start, 0.6 - 2 * count, 2, y=0.5)
    game.step(45)
    x, y, z = place(game.objects["Crate 0"])
    assert x > 0.9
    assert (y, z) == pytest.approx((x * math.tan(turn), 1), abs=0.02)
