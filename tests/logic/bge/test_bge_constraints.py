"""`bge.constraints`: characters, joints and vehicles."""

import math

import pytest
from mathutils import Vector

import playgraph
from scene.physics.bodies import G, block, crate, floor, ours

CORNERS = (1, -1.5, 0), (-1, -1.5, 0), (1, 1.5, 0), (-1, 1.5, 0)


def near(*numbers, within=0.02):
    return pytest.approx(numbers, abs=within)


def test_a_character(begin):
    floor()
    ours(block("Player", (0, 0, 1), (0.5, 0.5, 1), rotation_euler=(0, 0, math.pi)), "CHARACTER")
    game, bge, objects = begin()
    player = objects["Player"]
    character = bge.constraints.getCharacter(player)
    character.walkDirection = 0.1, 0, 0
    game.step(20)
    assert (player.worldPosition[:], character.onGround) == (near(2, 0, 1), True)
    assert character.walkDirection[:] == near(0.1, 0, 0, within=1e-7)
    character.setVelocity((0, 6, 0), 0.5, True)
    game.step(40)
    assert player.worldPosition[:] == near(2, -3, 1)
    character.maxJumps, character.jumpSpeed, character.gravity = 2, 10, 20
    for _ in range(3):
        character.jump()
    game.step(30)
    assert (character.jumpCount, character.onGround) == (2, False)
    assert (player.worldPosition.z, *character.gravity) == near(3.5, 0, 0, -20)
    game.step(10)
    character.reset()
    character.fallSpeed, height = 0.3, player.worldPosition.z
    game.step(60)
    assert player.worldPosition.z == pytest.approx(height - 0.3, abs=0.01)


@pytest.fixture(params=["world", "post"])
def join(request, begin):
    """`join(kind, ...)` holds a crate, whose X is the world's Y, to one or the other."""

    def join(kind, *numbers, **more):
        crate("Crate", (0, 0, 0), mass=2).rotation_euler.z = math.pi / 2
        block("Post", (0, 0, 9), (1, 1, 1))
        game, bge, objects = begin()
        box, constraints = objects["Crate"], bge.constraints
        other = objects["Post"].getPhysicsId() if request.param == "post" else 0
        kind = getattr(constraints, f"{kind}_CONSTRAINT")
        made = constraints.createConstraint(box.getPhysicsId(), other, kind, *numbers, **more)
        return game, constraints, box, made

    return join


def test_a_ball_joint_holds_lets_go_and_breaks(join):
    game, constraints, box, joint = join("POINTTOPOINT", pivot_z=2)
    game.step(30)
    assert box.worldPosition[:] == near(0, 0, 0)
    assert constraints.getAppliedImpulse(joint.getConstraintId()) == pytest.approx(G / 30, 0.02)
    joint.breakingThreshold = G / 25
    game.step(5)
    assert joint.enabled
    joint.breakingThreshold = G / 35
    box.applyForce((0, 0, -0.01))
    game.step(30)
    assert (joint.enabled, box.worldPosition.z < -1) == (False, True)
    constraints.removeConstraint(joint.constraint_id)


@pytest.mark.parametrize("how", ["disable", "remove", "free"])
def test_letting_go(join, how):
    game, constraints, box, joint = join("GENERIC_6DOF")
    game.step(5)
    if how == "disable":
        joint.enabled = False
    elif how == "remove":
        constraints.removeConstraint(joint.constraint_id)
    else:
        box.suspendPhysics(True)
        box.restorePhysics()
    game.step(30)
    assert box.worldPosition.z == pytest.approx(-G / 8, abs=0.05)


@pytest.mark.parametrize(("kind", "parameter"), [("LINEHINGE", 3), ("CONETWIST", 3)])
def test_it_swings_about_its_axis_to_its_limit(join, kind, parameter):
    # The pivot is at (0, 1, 0) in the world and the axis is -X, so falling is a negative turn.
    game, _, box, joint = join(kind, 1, 0, 0, 0, 0, 90)
    joint.setParam(parameter, -0.5, 0.1 if kind == "LINEHINGE" else 0.5)
    game.step(120)
    assert box.worldPosition[:] == near(0, 1 - math.cos(0.5), -math.sin(0.5))
    assert joint.getParam(3) == pytest.approx(-0.5, abs=0.02)


def test_an_angular_constraint_holds_no_place(join):
    game, _, box, _ = join("ANGULAR")
    box.setAngularVelocity((1, 1, 1))
    game.step(30)
    assert box.worldPosition.z < -1
    assert box.worldAngularVelocity[:] == near(0, 1, 0)


def test_limits_motors_and_springs(join):
    game, _, box, joint = join("GENERIC_6DOF")
    joint.setParam(2, -0.1, 0.5)
    joint.setParam(11, 2, 100)
    game.step(60)
    assert (box.worldPosition.z, joint.getParam(2)) == near(-0.5, 0.5)
    assert box.worldAngularVelocity[:] == near(0, 0, 2)
    joint.setParam(14, 100, 20)
    game.step(120)
    assert box.worldPosition.z == pytest.approx(-2 * G / 100, abs=0.01)


@pytest.mark.parametrize(("flag", "height"), [(0, 0.5), (128, -1)])
def test_joined_objects_collide_unless_flagged(begin, flag, height):
    floor(), crate("Crate", (0, 0, 1))
    game, bge, objects = begin()
    ids = [objects[name].getPhysicsId() for name in ("Floor", "Crate")]
    bge.constraints.createConstraint(*ids, 12, flag=flag).setParam(2, -2, 0)
    game.step(90)
    assert objects["Crate"].worldPosition.z == pytest.approx(height, abs=0.02)
    for bad in ((0, ids[0], 1), (ids[0], 999, 1), (ids[0], ids[0], 1), (*ids, 7)):
        with pytest.raises(playgraph.PlaygraphError):
            bge.constraints.createConstraint(*bad)


@pytest.fixture
def drive(begin):
    floor()
    ours(block("Car", (0, 0, 1), (1, 2, 0.2)), "RIGID_BODY", mass=100)
    for index in range(4):
        block(f"Wheel{index}", (0, 0, 1), (0.1, 0.4, 0.4))
    game, bge, objects = begin()
    made = bge.constraints.createConstraint(objects["Car"].getPhysicsId(), 0, 11)
    vehicle = bge.constraints.getVehicleConstraint(made.getConstraintId())
    for index, corner in enumerate(CORNERS):
        vehicle.addWheel(f"Wheel{index}", corner, (0, 0, -1), (-1, 0, 0), 0.5, 0.4, index < 2)
        vehicle.setSuspensionStiffness(25, index)
        vehicle.setSuspensionDamping(3, index)
        vehicle.setSuspensionCompression(3, index)
    game.step(90)
    return game, objects, vehicle


def test_a_vehicle_rests_drives_steers_and_brakes(drive):
    game, objects, vehicle = drive
    car, wheel = objects["Car"], objects["Wheel0"]
    assert car.worldPosition[:] == near(0, 0, 0.9 - G / 100)
    assert wheel.worldPosition[:] == near(1, -1.5, 0.4)
    for index in (2, 3):
        vehicle.applyEngineForce(200, index)
    game.step(60)
    assert car.worldLinearVelocity[:] == near(0, -4, 0, within=0.1)
    assert vehicle.getWheelRotation(0) == pytest.approx(car.worldPosition.y / 0.4, 0.05)
    for index in (0, 1):
        vehicle.setSteeringValue(0.3, index)
        vehicle.applyEngineForce(0, index + 2)
    game.step(30)
    assert car.worldOrientation.to_euler().z > 0.15
    offset = car.worldOrientation.transposed() @ (wheel.worldPosition - car.worldPosition)
    assert offset.xy[:] == near(1, -1.5, within=1e-4)  # No tick behind.
    axle = car.worldOrientation.transposed() @ wheel.getAxisVect((1, 0, 0))
    assert axle[:] == near(math.cos(0.3), math.sin(0.3), 0, within=1e-4)
    for index in range(4):
        vehicle.applyBraking(5, index)
    game.step(120)
    assert car.worldLinearVelocity.xy.length < 0.01
    with pytest.raises(ValueError, match='"Car": wheelIndex'):
        vehicle.applyBraking(1, 4)
    car.endObject()
    game.step(2)
    with pytest.raises(ReferenceError, match="Car"):
        vehicle.applyBraking(1, 0)


def test_a_vehicle_leans_in_proportion_to_its_roll_influence(drive):
    game, objects, vehicle = drive
    car, rolls = objects["Car"], []
    for influence in (0.1, 0.5):
        car.worldOrientation = 0, 0, 0
        car.worldAngularVelocity, car.worldLinearVelocity = Vector(), (1, 0, 0)
        for index in range(4):
            vehicle.setRollInfluence(influence, index)
        game.step()
        rolls.append(car.worldAngularVelocity.y)
        game.step(120)
    assert rolls[0] > 0.01
    assert rolls[1] == pytest.approx(5 * rolls[0], 0.05)
