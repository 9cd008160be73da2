"""rayCast and its relatives, and the meshes and polygons that scripts read."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

import build
import oracle
from oracle import assert_close
from playgraph import InvalidValueError
from random_scene import RandomScene
from wiring import controller, sensor, wire

AHEAD = (20, 0.1, 0.2)


@pytest.fixture
def row(play):
    """The caster, a wall and a target along X, and one more behind."""
    caster = build.cube("Caster")
    build.add("Muzzle", parent=caster)
    build.cube("Wall", location=(5, 0, 0))
    build.cube("Target", location=(10, 0, 0))["enemy"] = 0
    build.cube("Behind", location=(-5, 0, 0))
    game, bge = play()
    return game, bge.logic.getCurrentScene().objects


@pytest.mark.parametrize("are_visible", [True, False])
@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "Wall"), ({"dist": 3.9}, None), ({"dist": 4.1}, "Wall"), ({"dist": -9}, "Behind"),
        ({"dist": math.inf}, "Wall"), ({"objto": (3, 0, 0)}, None), ({"objto": (0, 0, 0)}, None),
        ({"objto": (1, 0, 0), "dist": 9}, "Wall"), ({"objto": "Target"}, "Wall"),
        ({"prop": "enemy"}, None), ({"prop": "enemy", "xray": 1}, "Target"), ({"xray": 1}, "Wall"),
        ({"prop": "nobody's", "xray": True}, None),
        ({"objfrom": (7, 0, 0), "prop": "enemy"}, "Target"),
        ({"objfrom": (-3, 0, 0)}, "Wall"), ({"objfrom": "Behind"}, "Behind"),
        ({"mask": 4}, None), ({"mask": 4, "xray": 1}, "Target"), ({"mask": 6}, "Wall"),
    ],
)  # fmt: skip
def test_what_a_ray_meets(row, options, name, are_visible):
    objects = row[1]
    objects["Wall"].collisionGroup, objects["Target"].collisionGroup = 2, 4
    for obj in objects:
        obj.visible = are_visible
    for caster in ("Caster", "Muzzle"):
        hit, position, normal = objects[caster].rayCast(**{"objto": AHEAD} | options)
        assert (hit and hit.name) == name
        assert (position is None) == (normal is None) == (name is None)


def in_the_way(kind):
    """Between the camera and the button."""
    if kind == "FONT":
        data = bpy.data.curves.new("Label", "FONT")
        data.body, data.align_x, data.align_y = "I", "CENTER", "CENTER"
    elif kind == "CURVE":
        pipe = build.path("Label", [(-1, 0, 0), (1, 0, 0)], location=(0, 0, 3))
        pipe.data.bevel_depth = 0.3
        return pipe
    elif kind == "META":
        data = bpy.data.metaballs.new("Blob")
        data.elements.new().radius = 1
    else:
        data = build.cube_mesh()
    return build.add("Label", data, location=(0, 0, 3))


@pytest.mark.parametrize("has_bodies", [False, True])
@pytest.mark.parametrize(
    ("kind", "body_type", "met"),
    [
        ("FONT", "AUTO", "Button"), ("CURVE", "AUTO", "Button"), ("META", "AUTO", "Button"),
        ("MESH", "NO_COLLISION", "Button"), ("FONT", "STATIC", "Label"), ("MESH", "AUTO", "Label"),
    ],
)  # fmt: skip
def test_rays_pass_through_what_does_not_collide(begin, kind, body_type, met, has_bodies):
    over = sensor("MOUSE", "Over", mode="OVER_ANY"), controller("AND")
    down = sensor("RAY", "Down", axis="NEGATIVE_Z", distance=20), controller("AND")
    wire(build.camera(location=(0, 0, 10)), over, down)
    build.cube("Button")
    in_the_way(kind).playgraph.physics.type = body_type
    if has_bodies:
        build.cube("Crate", location=(50, 0, 0)).playgraph.physics.type = "RIGID_BODY"
    game, _, objects = begin()
    camera, (width, height) = objects["Camera"], game.input.size
    game.input.move_mouse(width / 2, height / 2)
    game.step()
    seen = [camera.getScreenRay(0.5, 0.5), camera.rayCastTo("Button")]
    seen += [each.hitObject for each in camera.sensors]
    assert [each.name for each in seen] == [met] * 4
    camera.scene.addObject("Label")
    assert camera.rayCastTo("Button").name == met
    drawn = game.pick(width / 2, height / 2), game.ray_cast((0, 0, 10), (0, 0, -1))
    assert [each.object.name for each in drawn] == ["Label"] * 2


@pytest.mark.parametrize(("has_mesh", "met"), [(True, "Enemy"), (False, "Armour")])
def test_a_body_is_met_and_not_the_plain_meshes_on_it(begin, has_mesh, met):
    enemy = build.add("Enemy", build.cube_mesh() if has_mesh else None, location=(9, 0, 0))
    enemy.playgraph.physics.type = "CHARACTER"
    build.cube("Armour", enemy, scale=(1.5, 1.5, 1.5))
    build.add("Caster")
    _, _, objects = begin()
    assert objects["Caster"].rayCastTo("Enemy").name == met
    objects["Armour"].removeParent()
    assert objects["Caster"].rayCastTo("Enemy").name == "Armour"


def test_the_shapes_of_the_result(row):
    caster, wall = row[1]["Caster"], row[1]["Wall"]
    assert caster.rayCast(wall, None, 0, "", 0, 0, 0) == (
        wall,
        Vector((4, 0, 0)),
        Vector((-1, 0, 0)),
    )
    assert [len(caster.rayCast(wall, poly=poly)) for poly in range(3)] == [3, 4, 5]
    assert caster.rayCast(wall, poly=2)[4] is None
    assert [caster.rayCast((0, 9, 0), poly=poly) for poly in (1, 2)] == [(None,) * 4, (None,) * 5]
    inside = [caster.rayCast(AHEAD, wall, face=face)[2].x for face in (0, 1)]
    assert inside == [-1, 1] and caster.rayCast(AHEAD, wall, -9)[2].x == 1
    assert caster.rayCastTo("Target") is wall and caster.rayCastTo(AHEAD, 2) is None
    assert caster.rayCastTo(other=AHEAD, prop="enemy") is None


@pytest.mark.parametrize(
    "bad", [{"objto": (1, 2)}, {"dist": math.nan}, {"mask": 0}, {"poly": 3}, {"prop": 5}]
)
def test_bad_rays(row, bad):
    with pytest.raises(InvalidValueError, match=f'"Caster": {next(iter(bad))}'):
        row[1]["Caster"].rayCast(**{"objto": AHEAD} | bad)


@pytest.mark.parametrize("seed", range(2))
def test_invisible_objects_are_met_where_blender_has_them(scene, play, kernels, seed):
    dice, caster = RandomScene(seed), build.add("Caster")
    made = [build.add(f"{n}", build.sphere_mesh(1), location=dice.vector(3)) for n in range(12)]
    build.shape_key(made[0], lambda at: at * 2, {1: 0.0, 9: 1.0})
    game, bge = play(kernels=kernels.name)
    objects, count = bge.logic.getCurrentScene().objects, 0
    for turn in range(12):
        game.step(2)
        oracle.go_to(scene, game)
        for obj in dice.random.sample(made, 3 * (turn % 2)):
            objects[obj.name].visible ^= True
        moved = dice.random.choice(made)
        moved.location = objects[moved.name].worldPosition = dice.vector(3)
        objects["0"].visible = False
        for _ in range(20):
            origin, goal = Vector(dice.vector(8)), Vector(dice.vector(2))
            found, position, normal, _, obj, _ = scene.ray_cast(
                bpy.context.evaluated_depsgraph_get(), origin, (goal - origin).normalized()
            )
            hit = objects[caster.name].rayCast(goal, origin, 100, face=1)
            assert (hit[0] and hit[0].name) == (obj and obj.name)
            native = game.ray_cast(origin, goal - origin)
            assert native is None or native.object.visible
            if found:
                assert_close(hit[1:], (position, normal))
                count += not hit[0].visible
    assert count > 20


def test_invisible_objects_come_go_and_change_shape(row):
    game, objects = row
    caster, wall, sphere = objects["Caster"], objects["Wall"], build.sphere_mesh()
    sphere.transform(np.diag([3, 3, 3, 1]))
    wall.visible = False
    assert caster.rayCast(wall)[1].x == 4
    wall.replaceMesh(sphere.name)
    assert 2 <= caster.rayCast(wall)[1].x < 2.1
    for _ in range(40):
        copy = caster.scene.addObject(wall)
        copy.worldPosition.x -= 0.5
    assert 1.5 <= caster.rayCast(wall)[1].x < 1.6
    for each in objects.filter("Wall"):
        each.endObject()
    game.step()
    assert caster.rayCastTo(AHEAD).name == "Target"


@pytest.fixture
def monkey(play):
    build.add("Caster")
    obj = build.add("Monkey", build.monkey_mesh())
    for name in ("Fur", "Skin"):
        obj.data.materials.append(bpy.data.materials.new(name))
    for polygon in obj.data.polygons:
        polygon.material_index = polygon.center.z > 0
    for loop, uv in zip(obj.data.loops, obj.data.uv_layers.new().data, strict=True):
        uv.uv = obj.data.vertices[loop.vertex_index].co.xz
    return obj, play()[1].logic.getCurrentScene().objects


def corners_of(polygon):
    mesh, count = polygon.getMesh(), polygon.getNumVertex()
    return [mesh.getVertex(polygon.material_id, polygon.getVertexIndex(n)) for n in range(count)]


def test_the_polygon_and_uv_of_a_hit(monkey):
    (obj, objects), dice = monkey, RandomScene(0)
    bpy.context.view_layer.update()
    for _ in range(30):
        origin = Vector(dice.vector(1)).normalized() * 5
        face = obj.data.polygons[obj.ray_cast(origin, -origin)[3]]
        _, position, _, polygon, uv = objects["Caster"].rayCast("Monkey", origin, 9, poly=2)
        assert polygon.getMaterialName() == f"MA{obj.data.materials[face.material_index].name}"
        wanted = {obj.data.vertices[each].co[:] for each in face.vertices}
        assert {each.XYZ[:] for each in corners_of(polygon)} == wanted
        assert_close(uv, position.xz)


def test_a_mesh_reads_as_in_blender(monkey):
    data, (mesh,) = monkey[0].data, monkey[1]["Monkey"].meshes
    assert (mesh.name, mesh.numMaterials, mesh.numPolygons) == (data.name, 2, len(data.polygons))
    assert [str(each) for each in mesh.materials] == ["MAFur", "MASkin"]
    for ours, theirs in zip(mesh.polygons, data.polygons, strict=True):
        wanted = [data.vertices[each] for each in theirs.vertices]
        corners = corners_of(ours)
        start = [each.co for each in wanted].index(corners[0].XYZ)
        for corner, vertex in zip(corners, wanted[start:] + wanted[:start], strict=True):
            assert (corner.XYZ[:], corner.UV[:]) == (vertex.co[:], vertex.co.xz[:])
            assert (corner.x, corner.v) == vertex.co.xz[:]
        assert ours.material_id == theirs.material_index
        assert ours.v4 == (ours.getVertexIndex(3) if len(wanted) == 4 else 0)
    used = {each for face in data.polygons if face.material_index for each in face.vertices}
    assert mesh.getVertexArrayLength(1) == len(used)


def test_vertex_normals(play):
    data = build.add("Ball", build.sphere_mesh(2)).data
    for vertex, dice in zip(data.vertices, map(RandomScene, range(99)), strict=False):
        vertex.co += Vector(dice.vector(0.1))
    (mesh,) = play()[1].logic.getCurrentScene().objects["Ball"].meshes
    ours = [mesh.getVertex(0, each).normal for each in range(mesh.getVertexArrayLength(0))]
    assert_close(ours, [each.normal for each in data.vertices])
