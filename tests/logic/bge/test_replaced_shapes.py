"""`replacePhysicsShape`, above all for a character that crouches."""

import math

import pytest
from mathutils import Matrix

import build
import playgraph
from node_trees import Nodes, lattice, points
from scene.physics.bodies import ball, block, crate, floor, ours

GAP = 0.01  # That a character keeps.


def figure(name, height, kind="CHARACTER", at_feet=False, **settings):
    """0.6 m wide, and standing at 0."""
    obj = build.cube(name, location=(0, 0, GAP + height / 2 * (not at_feet)))
    scale = Matrix.Diagonal((0.3, 0.3, height / 2, 1))
    obj.data.transform(scale @ Matrix.Translation((0, 0, at_feet)))
    return ours(obj, kind, **settings)


def hero_and_models(kind="CHARACTER", **options):
    figure("Hero", 2, kind, **options)
    for name, height in ("Low", 0.8), ("Tall", 2):
        figure(name, height, kind, **options).hide_viewport = True


def beam(shape="MESH", thickness=0.2):
    """From 2 to 4 along X, and 1 m above the floor."""
    ours(block("Beam", (3, 0, 1 + thickness), (1, 3, thickness)), "STATIC", shape=shape)


@pytest.mark.parametrize("at_feet", [False, True])
@pytest.mark.parametrize("shape", ["AUTO", "BOX", "CYLINDER", "CONVEX_HULL"])
@pytest.mark.parametrize(("roof", "thickness"), [("MESH", 0.001), ("BOX", 0.2)])
def test_a_character_crouches_under_a_beam_and_stands_when_it_is_clear(
    begin, at_feet, shape, roof, thickness
):
    build.add("Floor", build.grid_mesh(), scale=(20, 20, 1)), beam(roof, thickness)
    hero_and_models(at_feet=at_feet, shape=shape)
    game, bge, objects = begin()
    hero = objects["Hero"]
    character, low, tall = bge.constraints.getCharacter(hero), 0.4 * (not at_feet), 1 - at_feet

    def heights(ticks):
        for _ in range(ticks):
            game.step()
            assert character.onGround
            yield hero.worldPosition.z - GAP

    character.walkDirection = 0.05, 0, 0
    game.step(60)
    assert hero.worldPosition.x == pytest.approx(1.7, abs=0.02)
    assert hero.replacePhysicsShape("Low") is True
    assert list(heights(26)) == pytest.approx([low] * 26, abs=0.006)
    character.walkDirection = 0, 0, 0
    assert hero.replacePhysicsShape("Tall") is True
    assert list(heights(30)) == pytest.approx([low] * 30, abs=0.006)
    assert hero.worldPosition.x == pytest.approx(3, abs=0.03)
    character.walkDirection = 0.05, 0, 0
    assert all(min(abs(each - low), abs(each - tall)) < 0.006 for each in heights(40))
    assert hero.worldPosition[:] == pytest.approx((5, 0, tall + GAP), abs=0.03)
    character.walkDirection = -0.05, 0, 0
    game.step(40)
    assert hero.worldPosition.x == pytest.approx(4.3, abs=0.02)


def test_a_dynamic_body_waits_under_a_beam_but_lifts_a_crate(begin):
    floor(), beam(), hero_and_models("DYNAMIC"), crate("Hat", (9, 0, 1.2), 0.2)
    game, _, objects = begin()
    hero = objects["Hero"]
    hero.replacePhysicsShape("Low")
    hero.worldPosition = 3, 0, 0.4
    game.step(), hero.replacePhysicsShape("Tall"), game.step(9)
    assert hero.worldPosition[:] == pytest.approx((3, 0, 0.4), abs=0.01)
    hero.worldPosition.x = 9
    game.step(2)
    assert hero.worldPosition.z == pytest.approx(1, abs=0.05)


def test_it_waits_under_one_of_very_many_instances(begin):
    nodes = Nodes(points("Lamps", lattice(200, 3), location=(3, 0, 1.5)))
    nodes.output(nodes.on_points(nodes.add("MeshIcoSphere", {"Radius": 0.5, "Subdivisions": 2})))
    floor(), hero_and_models()
    game, _, objects = begin()
    hero = objects["Hero"]
    hero.worldPosition.x = 1.5
    game.step(2), hero.replacePhysicsShape("Low")
    hero.worldPosition.x = 3
    game.step(2), hero.replacePhysicsShape("Tall"), game.step(9)
    assert hero.worldPosition[:] == pytest.approx((3, 0, 0.4 + GAP), abs=0.006)
    objects["Lamps"].suspendDynamics(True)
    game.step(3)
    assert hero.worldPosition[:] == pytest.approx((3, 0, 1 + GAP), abs=0.006)
    assert hero.collide("Lamps")[0]


def test_crouching_again_ends_the_wait(begin):
    floor(), beam(), hero_and_models()
    game, _, objects = begin()
    hero = objects["Hero"]
    game.step()
    hero.replacePhysicsShape("Low")
    hero.worldPosition.x = 3
    hero.replacePhysicsShape("Tall"), hero.replacePhysicsShape("Low")
    hero.worldPosition.x = 9
    game.step(5)
    assert hero.worldPosition.z == pytest.approx(0.4 + GAP, abs=0.006)


@pytest.mark.parametrize("tilt", [0, 25])
def test_changing_in_every_tick_on_a_rising_slope_leaves_it_in_place(begin, scene, tilt):
    scene.render.fps = 60
    lift = build.add("Lift", build.grid_mesh(), scale=(9, 9, 1))
    lift.rotation_euler.y = math.radians(tilt)
    build.key(lift, "location", {1: (0, 0, 0), 201: (0, 0, 2)})
    hero_and_models()
    game, _, objects = begin()
    hero = objects["Hero"]
    game.step(20)
    before = hero.worldPosition - objects["Lift"].worldPosition
    for name in ["Low", "Tall"] * 30:
        hero.replacePhysicsShape(name)
        game.step()
    after = hero.worldPosition - objects["Lift"].worldPosition
    assert after[:] == pytest.approx(before[:], abs=0.01)


@pytest.mark.parametrize("kind", ["CHARACTER", "DYNAMIC"])
@pytest.mark.parametrize("height", [0, 0.2, 3])
def test_standing_up_on_or_above_a_plane_neither_sinks_nor_throws_it(begin, kind, height):
    build.add("Floor", build.grid_mesh(), scale=(20, 20, 1)), hero_and_models(kind)
    game, _, objects = begin()
    hero = objects["Hero"]
    hero.replacePhysicsShape("Low")
    game.step(200)
    assert hero.worldPosition.z == pytest.approx(0.4, abs=0.02)
    hero.worldPosition.z += height
    game.step()
    hero.replacePhysicsShape("Tall")
    for _ in range(90):
        game.step()
        assert 0.9 < hero.worldPosition.z < max(1.03, 0.42 + height)
    assert hero.worldPosition.z == pytest.approx(1, abs=0.02)


def test_up_is_against_gravity(begin, scene):
    scene.gravity = 0, 0, 9.81
    block("Ceiling", (0, 0, 3.02), (9, 9, 1)), hero_and_models()
    game, _, objects = begin()
    game.step(5)
    objects["Hero"].replacePhysicsShape("Low")
    assert objects["Hero"].worldPosition.z == pytest.approx(1.61, abs=0.006)


def test_it_takes_the_kind_and_size_at_its_own_scale_and_copies_inherit_them(begin):
    floor(), crate("Crate", (0, 0, 2), 0.25, mass=3), crate("Rider", (9, 0, 2.5), 0.2)
    ball("Ball", (40, 0, 9), 4).data.transform(Matrix.Scale(3, 4))
    block("Table", (9, 0, 0), (1, 1, 0.5))
    figure("Tall", 6, "AUTO").hide_viewport = True
    game, bge, objects = begin()
    box = objects["Crate"]
    assert box.replacePhysicsShape(objects["Ball"]) and objects["Table"].replacePhysicsShape("Tall")
    copy = bge.logic.getCurrentScene().addObject(box)
    copy.worldPosition.y = 5
    game.step(90)
    assert (game.objects["Ball"].body.shape, box._obj.body.shape, box.mass) == (
        "SPHERE",
        "SPHERE",
        3,
    )
    assert [each.worldPosition.z for each in (box, copy)] == pytest.approx([0.75] * 2, abs=0.01)
    assert objects["Rider"].worldPosition.z == pytest.approx(1.7, abs=0.01)


def test_what_cannot_be_taken_is_refused_by_name_and_changes_nothing(begin):
    floor(), figure("Hero", 2), build.add("Empty")
    figure("Triangles", 1, "STATIC", shape="MESH").hide_viewport = True
    figure("Parts", 1, "RIGID_BODY", shape="COMPOUND").hide_viewport = True
    game, _, objects = begin()
    hero = objects["Hero"]
    with pytest.warns(UserWarning, match='"Hero": it cannot take the shape of "Triangles"'):
        assert not hero.replacePhysicsShape("Triangles")
    assert not game.objects["Hero"].body.replace_shape("Parts")
    for one, other in (hero, "Empty"), (objects["Empty"], hero):
        with pytest.raises(playgraph.PlaygraphError, match='"Empty" has no collision'):
            one.replacePhysicsShape(other)
    with pytest.raises(playgraph.PlaygraphError, match='no object "Nothing"'):
        hero.replacePhysicsShape("Nothing")
    with pytest.raises(playgraph.PlaygraphError, match="an object of this game or a name, not 3"):
        game.objects["Hero"].body.replace_shape(3)
    assert hero.replacePhysicsShape(hero)
    game.step(30)
    assert hero.worldPosition.z == pytest.approx(1 + GAP, abs=0.006)


def test_standing_up_just_after_a_teleport_does_not_lift_it(begin):
    floor(), hero_and_models()
    game, _, objects = begin()
    hero = objects["Hero"]
    hero.replacePhysicsShape("Low")
    game.step(5)
    hero.worldPosition = 5, 0, 1 + GAP
    hero.replacePhysicsShape("Tall")
    assert hero.worldPosition.z == pytest.approx(1 + GAP, abs=1e-3)
