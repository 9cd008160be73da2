"""The rays of an old engine's game, which hit collision shapes."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

import build
from playgraph.runtime.core.maths.convex import enter_primitive
from wiring import as_body, controller, sensor, wire

DOWN = Vector((0, 0, -20))


def from_above(caster, x, y=0.0, **options):
    return caster.rayCast(Vector((x, y, 10)) + DOWN, (x, y, 10), **options)


def plane(name, **values):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [], [(0, 1, 2, 3)])
    for loop, uv in zip(mesh.loops, mesh.uv_layers.new().data, strict=True):
        uv.uv = mesh.vertices[loop.vertex_index].co.xy
    return build.add(name, mesh, **values)


@pytest.mark.parametrize("shape", ["MESH", "BOX", "CONVEX_HULL"])
def test_a_menu_of_flat_ghosts_is_hovered_with_no_physics(begin_as, shape):
    over = sensor("MOUSE", "Over", mode="OVER_ANY"), controller("AND")
    down = sensor("RAY", "Down", axis="NEGATIVE_Z", distance=20), controller("AND")
    wire(build.camera(location=(0, 0, 10)), over, down)
    as_body(plane("Button"), "STATIC", is_ghost=True, shape=shape).playgraph.invisible = True
    as_body(plane("Label", location=(0, 0, 1)), "NO_COLLISION")
    game, _, objects = begin_as()
    camera, (width, height) = objects["Camera"], game.input.size

    def seen():
        game.step()
        found = [camera.getScreenRay(0.5, 0.5, 99), camera.rayCastTo((0, 0, -9))]
        return {each and each.name for each in (*found, *(e.hitObject for e in camera.sensors))}

    game.input.move_mouse(width / 2, height / 2)
    assert seen() == {"Button"}
    polygon, uv = from_above(camera, 0.5, 0.25, poly=2)[3:]
    assert (polygon and polygon.getNumVertex(), uv and uv[:]) == (
        (4, pytest.approx((0.5, 0.25))) if shape == "MESH" else (None, None)
    )
    assert from_above(camera, 1.01)[0] is None
    objects["Button"].worldScale = 0, 0, 0
    assert seen() == {None}
    objects["Button"].worldScale = 1, 1, 0
    assert seen() == {"Button"}
    assert game._runtime.physics.running is None


def test_the_mouse_is_over_an_overlay_collection_before_the_scene(begin_as, scene):
    hud = build.collection("HUD", linked=True)
    build.cube("Icon", into=hud, location=(50, 0, 0)), build.cube("Crate")
    over = sensor("MOUSE", "Over", mode="OVER_ANY"), controller("AND")
    build.camera("Flat", location=(50, 0, 10))
    scene.camera = wire(build.camera(location=(0, 0, 10)), over)
    game, _, objects = begin_as("UPBGE_03")
    game.input.move_mouse(game.input.size[0] / 2, game.input.size[1] / 2)
    objects["Icon"].scene.addOverlayCollection(objects["Flat"], hud)
    for name in ("Icon", "Crate"):
        game.step()
        assert objects["Camera"].sensors[0].hitObject.name == name
        objects["Icon"].worldPosition.y = 9


@pytest.mark.parametrize("has_physics", [False, True])
def test_rays_hit_bounds_about_the_origin_where_objects_are_now(begin_as, has_physics):
    build.add("Caster")
    as_body(build.add("Empty", scale=(1, 1, 2)), "STATIC", shape="BOX")
    as_body(
        build.cube("Ball", location=(5, 0, 0), scale=(2, 9, 9)),
        "STATIC",
        shape="SPHERE",
        radius=0.25,
    )
    lopsided = as_body(
        build.add("Lopsided", build.cube_mesh(), location=(10, 0, 0)), "STATIC", shape="BOX"
    )
    lopsided.data.transform(Matrix.Translation((0, 0, 5)))
    as_body(
        build.add("Hull", build.monkey_mesh(), location=(15, 0, 0)), "STATIC", shape="CONVEX_HULL"
    )
    as_body(build.cube("Template"), "STATIC", shape="CYLINDER").hide_viewport = True
    if has_physics:
        as_body(build.cube("Zone", location=(0, 0, 5)), "SENSOR")
    game, _, objects = begin_as()
    caster = objects["Caster"]
    heights = [from_above(caster, x)[1].z for x in (0.9, 5, 10)]
    assert heights == pytest.approx([2, 0.5, 1]) and from_above(caster, 5.6)[0] is None
    assert from_above(caster, 15.9, 0.2)[0].name == "Hull"
    assert game.ray_cast((15.9, 0.2, 0.8), (0, 0, -1), 0.1) is None
    objects["Empty"].worldPosition = 20, 0, 1
    copy = caster.scene.addObject("Template", caster)
    assert from_above(caster, 20)[1].z == 3 and from_above(caster, 0.9)[0] is copy
    assert from_above(caster, 0.9, 0.9)[0] is None
    copy.suspendPhysics()
    assert from_above(caster, 0)[0] is None
    copy.restorePhysics(), copy.endObject(), game.step()
    assert from_above(caster, 0)[0] is None


@pytest.mark.parametrize("engine", ["PLAYGRAPH", "BGE"])
def test_a_gun_or_a_camera_in_the_player_does_not_hit_the_player(begin_as, engine):
    player = as_body(build.cube("Player"), "DYNAMIC", shape="BOX")
    as_body(build.cube("Gun", player, location=(-3, 0, 0), scale=(0.1,) * 3), "NO_COLLISION")
    build.add("Eye", parent=build.add("Pivot", parent=player))
    as_body(build.cube("Drone", player, location=(-5, 0, 0)), "STATIC")
    as_body(build.cube("Room", scale=(9, 9, 9)), "STATIC")
    _, _, objects = begin_as(engine)
    hits = [objects[each].rayCastTo((20, 0, 0)).name for each in ("Gun", "Eye", "Drone")]
    assert hits == ["Room", "Room", "Player"]


@pytest.mark.parametrize(("engine", "passes"), [("BGE", True), ("UPBGE_03", False)])
def test_masks(begin_as, engine, passes):
    wire(build.add("Caster"), (sensor("RAY", axis="X", distance=20, mask=2), controller("AND")))
    build.cube("Wall", location=(5, 0, 0))
    build.cube("Target", location=(10, 0, 0)).playgraph.groups[1] = True
    game, _, objects = begin_as(engine)
    caster, target = objects["Caster"], objects["Target"]
    assert caster.rayCast(target, mask=2)[0] is (target if passes else None)
    assert caster.rayCast(target, mask=2, xray=True)[0] is target
    game.step()
    assert caster.sensors[0].hitObject is target
    caster.sensors[0].mask = 1
    game.step()
    assert caster.sensors[0].hitObject.name == "Wall"


@pytest.mark.parametrize("engine", ["PLAYGRAPH", "UPBGE_02"])
def test_faces_with_physics_off_stop_neither_rays_nor_bodies(begin_as, engine):
    pool = build.add("Pool", build.cube_mesh())
    for name in ("Tiles", "Water"):
        pool.data.materials.append(bpy.data.materials.new(name))
    pool.data.materials[1].playgraph.is_solid = False
    for face in pool.data.polygons:
        face.material_index = face.normal.z > 0.5
    as_body(build.add("Ball", location=(0, 0, 2)), "DYNAMIC", shape="SPHERE", radius=0.25)
    game, _, objects = begin_as(engine)
    _, point, _, polygon = from_above(objects["Ball"], 0.5, poly=1)
    assert (point.z, polygon.getMaterialName()) == (pytest.approx(-1), "MATiles")
    game.step(70)
    assert objects["Ball"].worldPosition.z == pytest.approx(-0.75, abs=0.01)


def is_inside(kind, points):
    """For a radius of 1, and a half height of 2."""
    out, z = np.hypot(points[:, 0], points[:, 1]), points[:, 2]
    return {
        "BOX": (abs(points) <= (1, 1, 2)).all(axis=1),
        "SPHERE": np.hypot(out, z) <= 1,
        "CYLINDER": (out <= 1) & (abs(z) <= 2),
        "CAPSULE": np.hypot(out, np.maximum(abs(z) - 1, 0)) <= 1,
        "CONE": (out <= (2 - z) / 4) & (z >= -2),
    }[kind]


@pytest.mark.parametrize("kind", ["BOX", "SPHERE", "CYLINDER", "CAPSULE", "CONE"])
def test_a_ray_enters_a_primitive_where_small_steps_do(kind):
    dice, steps, hits = np.random.default_rng(1), np.arange(0, 9, 0.005), 0
    for turn in range(200):
        origin = dice.uniform(-3, 3, 3) * (0.3, 0.3, 1) ** np.array(turn % 2)
        direction = dice.uniform(-1, 1, 3) - origin if turn % 5 else np.eye(3)[turn % 3] * -1
        direction /= math.hypot(*direction)
        inside = is_inside(kind, origin + steps[:, None] * direction)
        found = enter_primitive(kind, (1, 1, 2), origin.tolist(), direction.tolist())
        assert bool(found) == (inside.any() and not inside[0])
        if found:
            point, normal = origin + found[0] * direction, np.array(Vector(found[1]).normalized())
            assert found[0] == pytest.approx(steps[inside.argmax()], abs=0.005)
            assert is_inside(kind, point + np.outer((1e-5, -1e-5), normal)).tolist() == [
                False,
                True,
            ]
            hits += 1
    assert hits > 40
