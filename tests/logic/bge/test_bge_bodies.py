"""Forces, velocities, suspension and collisions, as old scripts use them."""

import math

import pytest
from mathutils import Vector

import build
import playgraph
from scene.physics.bodies import G, ball, block, crate, floor, ours


def near(*numbers, within=1e-4):
    return pytest.approx(numbers, abs=within)


@pytest.fixture
def space(scene):
    scene.use_gravity = False


def test_forces_and_velocities_in_the_world_and_in_its_own_axes(begin, space):
    crate("Crate", (5, 0, 0), mass=2).rotation_euler.z = math.pi / 2
    game, _, objects = begin()
    box = objects["Crate"]
    box.applyForce((120, 0, 0), True)
    game.step(2)
    assert box.getLinearVelocity()[:] == box.worldLinearVelocity[:] == near(0, 1, 0)
    assert box.getLinearVelocity(True)[:] == box.linearVelocity[:] == near(1, 0, 0)
    kept = box.localLinearVelocity
    box.linearVelocity = 3, 0, 0  # Read in its own axes, but assigned in the world's.
    assert kept[:] == near(0, -3, 0)
    box.worldLinearVelocity.z = 2
    box.localLinearVelocity += Vector((1, 0, 0))
    assert box.getLinearVelocity()[:] == near(3, 1, 2)
    box.setLinearVelocity((0, 0, 0))
    box.applyTorque((20, 0, 0), True)
    game.step()
    assert box.worldAngularVelocity[:] == near(0, 1, 0, within=1e-3)  # Its inertia is 1/3.
    box.setAngularVelocity((0, 0, 2))
    assert box.getVelocity((1, 0, 0))[:] == near(0, 2, 0)
    box.disableRigidBody()
    box.applyImpulse((0, 0, 1), (2, 0, 0), True)
    assert (box.getLinearVelocity()[:], box.angularVelocity[:]) == (near(0, 1, 0), near(0, 0, 0))
    box.enableRigidBody()
    box.applyImpulse(box.worldPosition + Vector((0, 0, 1)), (0, 1, 0))
    assert box.getAngularVelocity()[:] == near(-3, 0, 0, within=1e-3)


@pytest.mark.parametrize("centre", ["SHAPE", "ORIGIN"])
def test_an_impulse_at_an_origin_that_is_off_centre_gives_no_spin(begin, space, centre):
    obj = crate("Crate", (100.1, 0, 0), collision_shape="CONVEX_HULL")
    obj.playgraph.physics.centre_of_mass = centre
    for vertex in obj.data.vertices:
        vertex.co.z += 1
    box = begin()[2]["Crate"]
    box.applyImpulse(box.worldPosition, (1, 0, 0))
    assert (box.linearVelocity[:], box.angularVelocity[:]) == (near(1, 0, 0), near(0, 0, 0))
    box.applyImpulse((0, 0, 0.5), (1, 0, 0), True)  # At the middle of its shape.
    assert box.angularVelocity[:] == near(0, 3 * (centre == "ORIGIN"), 0, within=1e-3)


def test_mass_damping_gravity_and_limits(begin):
    crate("Crate", (0, 0, 0), mass=3)
    game, bge, objects = begin()
    box = objects["Crate"]
    assert (box.mass, box.gravity[:], box.scene.gravity[:]) == (3, near(0, 0, -G), near(0, 0, -G))
    box.mass, box.friction = 4, 0.25
    box.applyImpulse(box.worldPosition, (8, 0, 0))
    bge.constraints.setGravity(0, 0, 0)
    box.setDamping(0.5, 7)
    game.step(60)
    assert box.linearVelocity[:] == near(1, 0, 0, within=1e-3)
    assert (box.friction, box.linearDamping, box.angularDamping) == (0.25, 0.5, 1)
    box.gravity.x, box.linVelocityMax = 50, 3
    bge.logic.setGravity((0, 0, -5))
    game.step(30)
    before = box.worldPosition.copy()
    game.step()
    assert (box.worldPosition - before)[:] == near(3.4 / 60, 0, 0, within=0.4 / 60)
    assert box.linearVelocity[:] == near(3, 0, 0)


def test_a_scene_with_nothing_to_simulate_is_read_without_starting_physics(begin):
    floor()
    game, bge, objects = begin()
    ground = objects["Floor"]
    assert (ground.mass, ground.worldLinearVelocity[:], ground.getVelocity().length) == (
        0, (0, 0, 0), 0,
    )  # fmt: skip
    assert bge.constraints.getCharacter(ground) is None
    with pytest.warns(UserWarning, match='applyForce: "Floor": it is not a dynamic body'):
        ground.applyForce((1, 0, 0))
    ground.collisionCallbacks.append(print)
    ground.suspendPhysics()
    game.step()
    assert game._session.main.runtime.physics.running is None
    assert game.objects["Floor"].body.type == "STATIC"
    game.step()
    assert game.objects["Floor"].body.suspended


def test_suspending_and_masks(begin):
    floor(), crate("Low", (0, 0, 2)), crate("High", (0, 0, 3.1))
    game, _, objects = begin()
    low, high = objects["Low"], objects["High"]
    low.suspendDynamics()
    with pytest.warns(UserWarning, match='setLinearVelocity: "Low"'):
        low.setLinearVelocity((1, 0, 0))
    game.step(40)
    assert (low.isSuspendDynamics, low.mass) == (True, 0)
    assert (low.worldPosition.z, high.worldPosition.z) == near(2, 3, within=0.02)
    low.suspendPhysics()
    low.restoreDynamics()
    game.step(60)
    assert (low.worldPosition.z, high.worldPosition.z) == near(2, 0.5, within=0.02)
    low.restorePhysics()
    high.collisionMask = 2
    game.step(90)
    assert (low.worldPosition.z, high.worldPosition.z < -5) == (pytest.approx(0.5, abs=0.02), True)


@pytest.mark.parametrize("ghost", [True, False])
def test_a_child_is_a_ghost_and_leaves_with_its_carriers_velocity(begin, space, ghost):
    crate("Hand", (0, 0, 0)), crate("Held", (3, 0, 0)), crate("Pin", (3, 1.5, 0))
    game, _, objects = begin()
    hand, held = objects["Hand"], objects["Held"]
    held.setParent(hand, True, ghost)
    hand.setLinearVelocity((0, 2, 0))
    game.step(30)
    assert (held.isSuspendDynamics, objects["Pin"].worldPosition.y == 1.5) == (True, ghost)
    hand.setAngularVelocity((0, 0, 1))
    held.removeParent()
    assert held.getLinearVelocity()[:] == near(0, 5, 0, within=1e-3)
    assert (held.getAngularVelocity()[:], held.isSuspendDynamics) == (near(0, 0, 1), False)


@pytest.mark.parametrize("physics", [True, False])
def test_a_new_mesh_collides_only_if_asked_to(begin, physics):
    build.cube("Table"), crate("Crate", (0, 0, 4))
    tall = build.cube_mesh()
    for vertex in tall.vertices:
        vertex.co.z *= 2
    game, _, objects = begin()
    objects["Table"].replaceMesh(tall.name, True, physics)
    game.step(90)
    assert objects["Crate"].worldPosition.z == pytest.approx(1.5 + physics, abs=0.02)


def test_collision_callbacks(begin):
    floor(), ball("Ball", (2, 0, 0.6))
    game, bge, objects = begin()
    sphere, heard = objects["Ball"], {}

    def four(other, point, normal, points):
        heard["four"] = other, point[:], normal[:], points[0].localPointA[:]
        heard["scene"] = bge.logic.getCurrentScene()

    def failing(other):
        heard["again"] = heard["one"] is other  # The first time, that is not there yet.

    sphere.collisionCallbacks = [failing, lambda other: heard.update(one=other)]
    sphere.collisionCallbacks.append(four)
    objects["Floor"].collisionCallbacks.append(lambda _, point, normal: heard.update(up=normal[:]))
    assert sphere.collide("Floor") == (False, None)
    with pytest.raises(playgraph.ScriptError, match='"Ball", collisionCallbacks: KeyError'):
        game.step(30)
    game.step(30)
    assert heard == {
        "again": True,
        "one": objects["Floor"],
        "four": (
            objects["Floor"],
            near(2, 0, 0, within=0.02),
            near(0, 0, -1),
            near(0, 0, -0.5, within=0.02),
        ),
        "scene": sphere.scene,
        "up": near(0, 0, 1),
    }
    assert sphere.collide("Floor")[0]
    assert failing in sphere.collisionCallbacks
    with pytest.raises(playgraph.PlaygraphError, match="must be a list"):
        sphere.collisionCallbacks = four


def test_rays_pass_through_what_is_not_solid(begin):
    build.add("Eye")
    ours(build.cube("Leaves", location=(3, 0, 0)), "NO_COLLISION")
    ours(build.cube("Trigger", location=(6, 0, 0)), "SENSOR").playgraph.invisible = True
    build.cube("Door", location=(9, 0, 0)), build.cube("Wall", location=(12, 0, 0))
    objects = begin()[2]
    assert objects["Eye"].rayCastTo((20, 0, 0)) == objects["Door"]
    objects["Door"].suspendPhysics()
    assert objects["Eye"].rayCastTo((20, 0, 0)) == objects["Wall"]


@pytest.mark.parametrize("kind", ["CHARACTER", "DYNAMIC"])
@pytest.mark.parametrize("step", [0.05, 0.2, 0.4])
@pytest.mark.parametrize("thickness", [0.0001, 0.5])
def test_moving_it_every_tick_does_not_take_it_through_a_wall(begin, kind, step, thickness):
    floor(), block("Wall", (2 + thickness, 0, 2), (thickness, 5, 2))
    ours(block("Player", (0, 0, 1), (0.5, 0.5, 1)), kind)
    game, _, objects = begin()
    player, met = objects["Player"], set()
    player.collisionCallbacks.append(lambda other: met.add(other.name))
    for _ in range(120):
        player.applyMovement((step, 0.02, 0), True)
        game.step()
    assert player.worldPosition[:] == near(1.5, 2.4, 1, within=0.1)
    assert met == {"Floor", "Wall"}


@pytest.mark.parametrize("shape", ["AUTO", "BOX"])
def test_moving_a_body_every_tick_crosses_seams_and_pushes_crates(begin, shape):
    for tile in block("Near", (0, 0, -1), (2, 5, 1)), block("Far", (12, 0, -1), (10, 5, 1)):
        tile.playgraph.physics.shape = shape
    ours(block("Player", (0, 0, 1), (0.5, 0.5, 1)), "DYNAMIC", mass=50), crate("Crate", (4, 0, 0.5))
    game, _, objects = begin()
    for _ in range(100):
        objects["Player"].applyMovement((0.05, 0, 0))
        game.step()
    player = objects["Player"].worldPosition
    assert (4.7 < player.x < 5, player.yz[:]) == (True, near(0, 1, within=0.02))  # It is slowed.
    assert objects["Crate"].worldPosition.x == pytest.approx(player.x + 1, abs=0.06)


@pytest.mark.parametrize("step", [0.03, 0.15])
def test_moving_a_character_every_tick_takes_it_up_stairs(begin, step):
    floor()
    for stair in range(1, 4):
        block("Stair", (10.5 + stair / 2, 0, stair / 10), (10, 2, stair / 10))
    ours(block("Player", (0, 0, 1), (0.4, 0.4, 1)), "CHARACTER")
    game, _, objects = begin()
    for _ in range(round(4.5 / step)):
        objects["Player"].applyMovement((step, 0, 0))
        game.step()
    assert objects["Player"].worldPosition.z == pytest.approx(1.6, abs=0.02)


def test_without_rapier_tuning_a_body_warns_and_asking_for_a_character_raises(begin, monkeypatch):
    monkeypatch.setattr("playgraph.runtime.scene.physics.rapier.MISSING", "no wheel")
    crate("Crate", (0, 0, 5))
    ours(block("Hero", (3, 0, 1), (1, 1, 1)), "CHARACTER")
    game, bge, objects = begin()
    with pytest.warns(UserWarning, match='"Crate": physics is off') as warned:
        objects["Crate"].mass = 3
        objects["Crate"].applyForce((0, 0, 1))
    assert len(warned) == 2
    with pytest.raises(playgraph.PlaygraphError, match=r"Physics is off \(no wheel\)"):
        bge.constraints.getCharacter(objects["Hero"])
    game.step()
