"""The Steering actuator's Seek and Flee, and what it does to each kind of object."""

import itertools
import math

import pytest
from mathutils import Vector

import build
import playgraph
from steered import box, steered
from wiring import actuator, as_body, key, problems, sensor, series, wire


def near(*values, abs=1e-4):
    return pytest.approx(values, abs=abs)


def test_seek_waits_a_tick_then_goes_straight_until_it_is_near_on_the_level(begin_as):
    steered(build.add("Own"), build.add("Goal", location=(4, 0, 3)), velocity=6.0, distance=1.0)
    game, _, objects = begin_as()
    own = objects["Own"]
    assert series(game, 3, lambda: own.worldPosition.x) == near(0, 0.08, 0.16)
    assert own.actuators[0].steeringVec[:] == near(0.8, 0, 0.6)
    game.step(60)
    assert own.worldPosition[:] == near(3.04, 0, 2.28)
    assert own.actuators[0].steeringVec.length == 0
    objects["Goal"].worldPosition = 3.04, 9, 2.28
    game.step(10)
    assert own.worldPosition.y == pytest.approx(1.0, abs=1e-4)


def test_flee_ends_at_the_distance_and_self_terminated_stays_off(begin_as):
    goal = build.add("Goal", location=(1, 0, 0))
    for name, ends in (("Once", True), ("Ever", False)):
        steered(build.add(name), goal, mode="FLEE", distance=2.02, self_terminated=ends)
    game, _, objects = begin_as()
    for x, wanted in ((1, (-1.05, -1.05)), (0, (-1.05, -2.05))):
        objects["Goal"].worldPosition.x = x
        game.step(40)
        assert (objects["Once"].worldPosition.x, objects["Ever"].worldPosition.x) == near(*wanted)


def test_it_stops_when_it_is_turned_off_or_its_target_ends(begin_as):
    steered(build.add("Own"), build.add("Goal", location=(9, 0, 0)), on=key("W"))
    game, _, objects = begin_as()
    own = objects["Own"]
    game.input.press("W")
    game.step(11)
    game.input.release("W")
    game.step(5)
    assert own.worldPosition.x == pytest.approx(0.5) and own.actuators[0].steeringVec.length == 0
    game.input.press("W")
    objects["Goal"].endObject()
    game.step(5)
    assert own.worldPosition.x == pytest.approx(0.5) and own.actuators[0].target is None
    assert not game.report


def test_each_axis_faces_ahead(begin_as):
    goal, ahead, up = build.add("Goal", location=(30, 40, 0)), (0.6, 0.8, 0), (0, 0, 1)
    axes = "X", "Y", "Z", "NEGATIVE_X", "NEGATIVE_Y", "NEGATIVE_Z"
    for name in (*axes, "NONE"):
        steered(build.add(name, rotation_euler=(0.3, 0, 0)), goal, facing=name)
    steered(build.add("Still", rotation_euler=(0.3, 0, 0)), goal, velocity=0.0)
    steered(build.add("Rising", location=(30, 40, -9)), goal, mode="FLEE", distance=1.0)
    game, _, objects = begin_as()
    game.step(2)
    for number, name in enumerate(axes):
        turn = objects[name].worldOrientation
        assert (turn.col[number % 3] * (1 if number < 3 else -1))[:] == near(*ahead)
        assert turn.col[1 if name[-1] == "Z" else 2][:] == near(*up)
        assert objects[name].actuators[0].facingMode == number + 1
    for name in ("NONE", "Still"):
        assert objects[name].worldOrientation.to_euler()[:] == near(0.3, 0, 0)
    assert objects["Rising"].worldOrientation.col[1][:] == near(0, 0, -1)


@pytest.mark.parametrize(
    ("engine", "steps", "turn"), [("BGE", (3, 3, 3), 90), ("PLAYGRAPH", (1.25, 2.5, 3), 6)]
)
def test_only_a_new_game_gains_speed_and_turns_by_degrees(begin_as, engine, steps, turn):
    goal = build.add("Goal", location=(-9, 0, 0))
    steered(build.add("Own"), goal, acceleration=75, turn_speed=120)
    game, _, objects = begin_as(engine)
    xs = series(game, 4, lambda: objects["Own"].worldPosition.x)
    assert [60 * (a - b) for a, b in itertools.pairwise(xs)] == near(*steps)
    assert math.degrees(objects["Own"].worldOrientation.to_euler().z) == pytest.approx(turn, 1e-3)


def test_a_dynamic_body_gets_a_level_velocity_and_falls_unless_z_is_locked(begin_as):
    pytest.importorskip("rapier3d")
    for y, name in enumerate(("Free", "Locked")):
        body = as_body(build.cube(name, location=(0, 5 * y, 0)), "DYNAMIC", linear_damping=0)
        steered(body, build.add(f"To {name}", location=(9, 5 * y, 9)), lock_z_velocity=bool(y))
    game, _, objects = begin_as()
    game.step(30)
    assert objects["Free"].worldLinearVelocity[:] == near(3, 0, -9.81 / 2, abs=0.01)
    assert objects["Locked"].worldLinearVelocity[:] == near(3, 0, -9.81 / 60, abs=0.01)
    assert objects["Free"].actuators[0].steeringVec[:] == near(1, 0, 0)


def test_friction_does_not_hold_a_body_to_a_wall_short_of_its_end(begin_as, scene):
    pytest.importorskip("rapier3d")
    scene.use_gravity = False
    as_body(box("Wall", (1, -9, -2), (3, 0.5, 2)), "STATIC", friction=1.0)
    ball = as_body(build.add("Ball", build.sphere_mesh(1)), "DYNAMIC", shape="SPHERE")
    steered(ball, build.add("Goal", location=(9, 2, 0)), velocity=10.0)
    game, _, objects = begin_as()
    game.step(90)
    assert objects["Ball"].worldPosition.x > 7


def test_a_body_spawned_in_a_narrower_mesh_comes_out_of_it(begin_as):
    pytest.importorskip("rapier3d")
    as_body(box("Floor", (-20, -20, -1), (20, 20, 0)), "STATIC")
    as_body(build.cube("Crate", location=(9, 9, 1)), "DYNAMIC")  # Physics runs before the spawn.
    as_body(box("Spawner", (-1, -0.5, 0.1), (1, 0.5, 3)), "STATIC", shape="MESH")
    enemy = as_body(box("Enemy", (-0.9, -0.9, -1), (0.9, 0.9, 3)), "DYNAMIC", shape="BOX")
    steered(enemy, build.add("Goal", location=(0, -9, 0))).hide_viewport = True
    game, bge, _ = begin_as()
    game.step(2)
    enemy = bge.logic.getCurrentScene().addObject("Enemy")
    game.step(90)
    assert enemy.worldPosition.y < -4


def test_a_character_walks_upright_at_full_speed_up_a_step_and_then_stands(begin_as):
    pytest.importorskip("rapier3d")
    box("Floor", (-9, -9, -1), (20, 9, 0))
    box("Step", (3, -9, 0), (20, 9, 0.2))
    hero = as_body(build.cube("Hero", location=(0, 0, 1.01)), "CHARACTER", step_height=0.3)
    steered(hero, build.add("Goal", location=(7, 0, -4)), velocity=6.0)
    game, _, objects = begin_as()
    game.step(11)
    assert objects["Hero"].worldPosition.x == pytest.approx(1.0, abs=0.01)
    game.step(70)
    assert objects["Hero"].worldPosition[:] == near(6.05, 0, 1.2, abs=0.07)
    assert objects["Hero"].worldOrientation.col[2][:] == near(0, 0, 1)


def test_scripts_set_it_and_a_spawned_copy_has_its_own(begin_as):
    steered(build.add("Missile", hide_viewport=True), None, distance=0.0)
    build.add("West", location=(-9, 0, 0))
    build.add("North", location=(0, 9, 0))
    game, bge, objects = begin_as()
    first, second = (bge.logic.getCurrentScene().addObject("Missile") for _ in range(2))
    seeker, coward = first.actuators[0], second.actuators[0]
    assert isinstance(seeker, bge.types.KX_SteeringActuator)
    assert (seeker.behavior, seeker.navmesh, seeker.path) == (bge.logic.KX_STEERING_SEEK, None, [])
    seeker.target, seeker.velocity, seeker.facingMode = "West", 6, 1
    coward.target, coward.distance = objects["North"], 99
    coward.behavior = bge.logic.KX_STEERING_FLEE
    game.step(11)
    assert (*first.worldPosition, *second.worldPosition) == near(-1, 0, 0, 0, -0.5, 0)
    assert first.getAxisVect((1, 0, 0))[:] == near(-1, 0, 0)
    for name, value in ("behavior", 4), ("velocity", -1), ("navmesh", "West"), ("facingMode", 7):
        with pytest.raises(playgraph.InvalidValueError, match=f'"Missile": {name} of Steering'):
            setattr(seeker, name, value)


def test_it_says_what_it_lacks(begin_as):
    goal = build.add("Goal", location=(9, 0, 0))
    steered(build.add("Aimless"), None)
    steered(build.add("Lost"), goal, mode="PATH_FOLLOWING")
    steered(build.add("Wrong"), goal, mode="PATH_FOLLOWING", navmesh=goal)
    box("Floor", (-20, -20, -1), (20, 20, 0))
    game, _, objects = begin_as()
    game.step(5)
    assert problems(game) == [
        'Aimless: its actuator "Steering" has no object',
        'Lost: its actuator "Steering" has no navigation mesh to find a path on',
        'Wrong: its actuator "Steering" did nothing: its navigation mesh "Goal" is no mesh',
    ]
    assert objects["Lost"].worldPosition == Vector()


def test_a_placeholder_of_an_earlier_import_steers_where_a_script_sends_it(begin_as):
    old = actuator("PLACEHOLDER", "Chase", mode="STEERING")
    wire(build.add("Own", hide_viewport=True), (sensor("ALWAYS"), old))
    build.add("Goal", location=(0, 9, 0))
    game, bge, _ = begin_as()
    scene = bge.logic.getCurrentScene()
    brick = scene.objectsInactive["Own"].actuators[0]
    brick.target, brick.velocity = "Goal", 6
    own = scene.addObject("Own")
    game.step(11)
    assert own.worldPosition[:] == near(0, 1, 0)
    assert problems(game) == ['Own: its actuator "Chase" was imported without its settings']
