"""Bodies, characters and the sensors of contact, as each old engine had them."""

import pytest

import build
from wiring import as_body, controller, count, key, problems, sensor, series, wire, with_properties


def floor(**values):
    return as_body(build.cube("Floor", location=(0, 0, -1), scale=(40, 40, 1)), "STATIC", **values)


def box(name, kind, x=0.0, z=1.0, parent=None, **values):
    still = {"linear_damping": 0.0, "angular_damping": 0.0, "shape": "BOX"}
    return as_body(build.cube(name, parent, location=(x, 0, z)), kind, **still | values)


def feeling(obj, kind="COLLISION", **values):
    return wire(obj, (sensor(kind, **values), controller("AND")))


def felt(obj):
    return sorted(each.name for each in obj.sensors[0].hitObjectList)


@pytest.mark.parametrize("engine", ["BGE", "UPBGE_03"])
def test_who_feels_whom(begin_as, engine):
    weightless = {"gravity_factor": 0.0}
    for obj in (
        box("Wall", "STATIC"),
        box("Coin", "STATIC", 0.1, is_ghost=True),
        box("Gem", "STATIC", 0.2, is_ghost=True),
        box("Wisp", "DYNAMIC", 0.3, is_ghost=True, is_actor=True, **weightless),
        box("Zone", "SENSOR", 0.4),
        box("Picky", "SENSOR", 0.5, detects_actors=True),
        box("Hero", "CHARACTER", 9, **weightless),
        box("Dart", "DYNAMIC", 9.1, is_ghost=True, **weightless),
        box("Heart", "STATIC", 7.1, is_ghost=True),
        box("Child", "SENSOR", parent=box("Parent", "STATIC", 20), z=0),
    ):
        feeling(obj)
    game, _, objects = begin_as(engine)
    game.step(3)
    assert {each.name: felt(each) for each in objects if each.sensors} == {
        "Wall": ["Wisp"], "Coin": ["Wisp"], "Gem": ["Wisp"], "Wisp": ["Coin", "Gem", "Wall"],
        "Zone": ["Coin", "Gem", "Wall", "Wisp"], "Picky": ["Wisp"], "Child": [],
        "Hero": ["Dart", "Heart"], "Dart": ["Hero"], "Heart": ["Hero"],
    }  # fmt: skip


@pytest.mark.parametrize(("engine", "presses"), [("PLAYGRAPH", 0), ("BGE", 1)])
def test_a_collision_sensor_with_no_body_does_not_block_its_and(begin_as, engine, presses):
    wire(with_properties(build.add("Empty"), n=0), (sensor("COLLISION"), key("A"), count()))
    game, _, objects = begin_as(engine)
    game.input.press("A")
    game.step(3)
    assert objects["Empty"]["n"] == presses


def test_near_and_radar_find_actors_by_their_shapes(begin_as):
    feeling(build.add("Near"), "NEAR", distance=4, reset_distance=4)
    feeling(build.add("Radar"), "RADAR", distance=9, axis="X", angle=0.2, property="prey")
    with_properties(box("Extra", "DYNAMIC", 3, 0, gravity_factor=0.0), prey=1)
    with_properties(
        as_body(build.add("Bare", location=(9.5, 0, 0)), "STATIC", shape="BOX", is_actor=True),
        prey=1,
    )
    as_body(build.cube("Ball", location=(0, 4, 4)), "STATIC", shape="SPHERE", is_actor=True)
    as_body(build.cube("Room", scale=(30, 30, 30)), "STATIC", is_actor=True)
    game, _, objects = begin_as()
    game.step()
    assert (felt(objects["Near"]), felt(objects["Radar"])) == ([], ["Bare"])
    objects["Ball"].worldPosition = 0, 3.4, 3.4
    game.step()
    assert felt(objects["Near"]) == ["Ball"]
    objects["Room"].worldScale, objects["Room"].worldPosition = (3, 90, 30), (0, 60, 0)
    game.step()
    assert felt(objects["Near"]) == ["Ball", "Room"]


def test_an_actor_made_here_is_found_beside_the_bodies(begin):
    feeling(build.add("Near"), "NEAR", distance=9)
    box("Statue", "STATIC", 3, is_actor=True), box("Wall", "STATIC"), box("Crate", "DYNAMIC", -3)
    game, _, objects = begin()
    game.step()
    assert felt(objects["Near"]) == ["Crate", "Statue"]


@pytest.mark.parametrize(("engine", "first_move"), [("PLAYGRAPH", 2), ("BGE", 60)])
def test_stored_speed_limits_hold_for_copies(begin_as, engine, first_move):
    limits = {"min_speed": 1, "max_speed": 2, "min_spin": 3, "max_spin": 4}
    box("Puck", "RIGID_BODY", gravity_factor=0.0, **limits).hide_viewport = True
    game, bge, _ = begin_as(engine)
    puck = bge.logic.getCurrentScene().addObject("Puck")
    start, puck.worldLinearVelocity, puck.worldAngularVelocity = (
        puck.position.x,
        (60, 0, 0),
        (0, 0, 1),
    )
    game.step()
    assert (puck.position.x - start) * 60 == pytest.approx(first_move, rel=1e-3)
    assert (puck.worldLinearVelocity.x, puck.worldAngularVelocity.z) == pytest.approx((2, 3))
    puck.worldLinearVelocity, puck.worldAngularVelocity = (0, 0.1, 0), (0, 0, -9)
    game.step()
    assert (puck.worldLinearVelocity.y, puck.worldAngularVelocity.z) == pytest.approx((1, -4))


def test_a_character_walks_in_each_substep_and_jumps_after_a_ledge(begin_as, scene):
    box("Ledge", "STATIC", z=-1), box("Hero", "CHARACTER", z=1.01, gravity_factor=3, jump_speed=10)
    scene.playgraph.physics_substeps, scene.gravity = 3, (0, 0, 0)
    game, bge, objects = begin_as()
    hero, walker = objects["Hero"], bge.constraints.getCharacter(objects["Hero"])
    walker.walkDirection = 0.1, 0, 0
    game.step(10)
    assert (hero.position.x, walker.walkDirection.x) == pytest.approx((3, 0.1), abs=1e-3)
    assert not walker.onGround and walker.gravity == pytest.approx(29.4)
    start = hero.position.z
    walker.jump()
    apex = max(series(game, 25, lambda: hero.position.z)) - start
    assert apex == pytest.approx(10**2 / (2 * 29.4) - 10 / 180 / 2, abs=0.003)
    walker.jump()
    assert walker.jumpCount == 1


@pytest.mark.parametrize(("engine", "speed"), [("BGE", 0.5 * 2 * 30), ("UPBGE_03", 0.5 / 2)])
def test_a_motors_limit_is_an_impulse_for_each_substep(begin_as, scene, engine, speed):
    box("Slider", "RIGID_BODY", gravity_factor=0.0)
    scene.playgraph.physics_substeps = 2
    game, bge, objects = begin_as(engine)
    joint = bge.constraints.createConstraint(objects["Slider"].getPhysicsId(), 0, 12)
    joint.setParam(0, 1, -1), joint.setParam(6, 99, 0.5)
    game.step(30)
    assert abs(objects["Slider"].worldLinearVelocity.x) == pytest.approx(speed, rel=0.01)


def test_logic_turns_a_dynamic_body_and_moves_a_locked_one(begin_as):
    box("Top", "DYNAMIC", gravity_factor=0.0, inertia_factor=3, lock_location=(True,) * 3)
    game, _, objects = begin_as()
    top = objects["Top"]
    assert top.localInertia[:] == pytest.approx((2, 2, 2)) and not top.getReactionForce().length
    top.applyTorque((0, 0, 120)), top.applyForce((0, 99, 0))
    top.worldLinearVelocity = 1, 0, 0
    game.step(30)
    assert top.worldOrientation.to_euler()[:] == pytest.approx((0, 0, 0.5), abs=1e-3)
    assert top.worldPosition[:] == pytest.approx((0.5, 0, 1), abs=1e-3)


def test_scripts_tune_the_simulation(begin_as):
    floor(), box("Hull", "DYNAMIC", shape="CONVEX_HULL"), box("Hero", "CHARACTER", 9, 1.01)
    box("Cart", "DYNAMIC", -9, is_compound=True), box("Load", "STATIC", -9, 5)
    build.add("Eye", location=(0, 0, 5))
    game, bge, objects = begin_as()
    objects["Hull"].setCollisionMargin(0.25)
    objects["Cart"].linVelocityMax = 4
    objects["Load"].setParent("Cart")
    bge.constraints.setNumTimeSubSteps(2), bge.constraints.setDeactivationTime(0)
    bge.constraints.getCharacter(objects["Hero"]).walkDirection = 0, 0.01, 0
    game.step(60)
    assert objects["Hull"].position.z == pytest.approx(1.25, abs=0.01)
    assert objects["Hero"].position.y == pytest.approx(1.2, abs=1e-3)
    cart = game.objects["Cart"].body
    assert cart.max_speed == 4 and not cart.sleeping
    assert objects["Eye"].rayCastTo("Load").name == "Cart"


def test_a_slow_body_sleeps_by_the_scenes_rules_unless_it_may_not(begin_as, scene):
    for name, x in (("Sleepy", 0), ("Awake", 9)):
        box(name, "DYNAMIC", x, gravity_factor=0.0, can_sleep=not x)
    scene.playgraph.sleep_speed, scene.playgraph.sleep_time = 0.8, 1.0
    game, _, objects = begin_as()
    for each in objects:
        each.worldLinearVelocity = 0, 0.5, 0
    game.step(120)
    moved = [objects[name].position.y for name in ("Sleepy", "Awake")]
    assert moved == pytest.approx([0.5, 1], abs=0.03)


def test_what_logic_or_a_platform_moves_slowly_stays_awake(begin_as, scene):
    weightless = {"gravity_factor": 0.0}
    box("Pushed", "DYNAMIC", 9, **weightless), box("Turned", "DYNAMIC", 19, **weightless)
    box("Rider", "DYNAMIC", friction=1), box("Lift", "STATIC", z=-1, friction=1)
    scene.playgraph.sleep_speed, scene.playgraph.sleep_time = 0.8, 0.25
    game, _, objects = begin_as()
    objects["Turned"].worldLinearVelocity = 0, 0.5, 0
    for _ in range(60):
        objects["Pushed"].applyForce((0, 0.5, 0)), objects["Turned"].applyRotation((0, 0, 0.01))
        objects["Lift"].applyMovement((0, 0.5 / 60, 0))
        game.step()
    speeds = [objects[name].worldLinearVelocity.y for name in ("Pushed", "Turned", "Rider")]
    assert speeds == pytest.approx([0.5] * 3, abs=0.01)


def test_a_body_falls_while_an_action_turns_it(begin_as):
    coin = box("Coin", "DYNAMIC")
    build.key(coin, "rotation_euler", {1: (0, 0, 0), 61: (0, 0, 2)})
    coin.playgraph.animation_start, action = "STOPPED", coin.animation_data.action.name
    game, _, objects = begin_as()
    objects["Coin"].playAction(action, 1, 61)
    game.step(30)
    assert objects["Coin"].position.z == pytest.approx(1 - 9.81 / 8, abs=0.02)
    assert objects["Coin"].worldOrientation.to_euler().z == pytest.approx(0.4, abs=0.02)


def test_a_shot_from_inside_the_ship_flies_straight_and_a_wall_stops_the_ship(begin_as):
    weightless = {"gravity_factor": 0.0, "lock_rotation": (True,) * 3}
    box("Ship", "RIGID_BODY", mass=20, lock_location=(False, True, True), **weightless)
    shot = box("Shot", "RIGID_BODY", gravity_factor=0.0, lock_location=(True, False, True))
    shot.scale, shot.hide_viewport = (0.25,) * 3, True
    feeling(box("Wall", "STATIC", 6)), box("Door", "STATIC", 6, 4)
    game, _, objects = begin_as()
    game.step()
    ship = objects["Ship"]
    shot = ship.scene.addObject("Shot", ship)
    game.step()
    for _ in range(5):
        shot.applyMovement((0, 1, 0), True), game.step()
    assert shot.position[:] == pytest.approx((0, 5, 1), abs=0.06)
    assert shot.worldAngularVelocity.length == 0
    for _ in range(8):
        ship.applyMovement((1, 0, 0)), objects["Door"].applyMovement((0, 0, -0.2)), game.step()
    assert ship.position.x == pytest.approx(4, abs=0.01) and felt(objects["Wall"]) == ["Ship"]


def test_a_spawn_is_moved_out_of_a_body_and_neither_gains_speed(begin_as, scene):
    box("Ship", "DYNAMIC", shape="CONVEX_HULL")
    box("Shot", "RIGID_BODY", min_speed=10).hide_viewport = True
    scene.gravity = 0, 0, 0
    game, _, objects = begin_as()
    game.step()
    ship = objects["Ship"]
    shot = ship.scene.addObject("Shot", ship)
    shot.worldPosition = 0.5, 0.2, 1.1
    game.step(40)
    assert shot.getDistanceTo(ship) > 1.95
    assert shot.worldLinearVelocity.length + ship.worldLinearVelocity.length < 1e-3


def test_a_character_with_no_slope_limit_climbs_a_step_and_is_never_suspended(begin_as):
    floor(), box("Step", "STATIC", 3, -0.9)
    box("Hero", "CHARACTER", z=1.01, max_slope=1.5708, step_height=0.15)
    box("Drone", "CHARACTER", -9, 5, fall_speed=0)
    game, bge, objects = begin_as("UPBGE_03")
    objects["Hero"].suspendDynamics()
    bge.constraints.getCharacter(objects["Hero"]).walkDirection = 0.1, 0, 0
    game.step(30)
    assert objects["Hero"].position[:] == pytest.approx((3, 0, 1.11), abs=0.02)
    assert bge.constraints.getCharacter(objects["Drone"]).onGround


def test_a_compound_keeps_its_own_shape_and_joins_only_its_parts(begin_as):
    floor()
    root = box("Root", "DYNAMIC", z=5, shape="SPHERE", is_compound=True)
    box("Foot", "STATIC", z=-3, parent=build.add("Joint", parent=root), is_compound=True)
    box("Flag", "STATIC", 4, 0, root)
    box("Other", "DYNAMIC", 20, 5), build.add("Caster")
    game, _, objects = begin_as()
    assert objects["Other"].replacePhysicsShape("Root")
    game.step(60)
    heights = [objects[name].position.z for name in ("Root", "Other")]
    assert heights == pytest.approx([4, 4], abs=0.01)
    for x, name in ((0.9, "Root"), (20.9, "Other")):
        hit, point, _ = objects["Caster"].rayCast((x, 0.9, 0), (x, 0.9, 9))
        assert (hit.name, point.z) == (name, pytest.approx(2, abs=0.01))
    assert objects["Caster"].rayCast((4, 0, 0), (4, 0, 9))[0].name == "Flag"


def test_a_force_field_friction_by_axis_and_rolling_friction(begin_as):
    floor(friction=1, field_distance=2, field_force=0.5, field_damping=0.2)
    box("Craft", "DYNAMIC", -9, 3, hovers=True, radius=1)
    box("Sled", "DYNAMIC", 0, friction=1, friction_factors=(1, 0, 1))
    box("Ball", "RIGID_BODY", 9, shape="SPHERE", rolling_friction=0.2)
    box("Marble", "RIGID_BODY", 19, shape="SPHERE")
    game, _, objects = begin_as()
    objects["Sled"].worldLinearVelocity = 3, 3, 0
    for name in ("Ball", "Marble"):
        objects[name].worldLinearVelocity = 0, 2.8, 0
    game.step(150)
    assert objects["Craft"].position.z == pytest.approx(1 + 2 * (1 - 9.81 / 60 / 0.5), abs=0.1)
    assert objects["Sled"].worldLinearVelocity[:] == pytest.approx((0, 3, 0), abs=0.01)
    speeds = [objects[name].worldLinearVelocity.y for name in ("Ball", "Marble")]
    assert speeds == pytest.approx([0, 2], abs=0.02) and not problems(game)
