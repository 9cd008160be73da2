"""Scripts edit meshes for one play, and index their vertices as their engine did."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import build
import reshaped
from oracle import assert_close, drawn_meshes, presented, user_data
from playgraph.runtime.core.errors import PlaygraphError
from rebuilds import counted_rebuilds

SHIFT = Matrix.Translation((0.25, 0.5, 0))


def mesh_of(name, vertices, faces):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    for loop, uv in zip(mesh.loops, mesh.uv_layers.new(name="First").data, strict=True):
        uv.uv = mesh.vertices[loop.vertex_index].co.xy
    return mesh


def square(name="Square"):
    return mesh_of(name, [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], [(0, 1, 3, 2)])


def vertices(mesh, matid=0):
    return [mesh.getVertex(matid, at) for at in range(mesh.getVertexArrayLength(matid))]


def shown(game, read):
    """What `read` gives of each drawn mesh, as plain numbers."""
    found = drawn_meshes(presented(game), lambda each: read(each.object.data))
    return sorted(np.round(each, 2).tolist() for each in found)


def uvs(layer):
    return lambda data: [each.uv[:] for each in data.uv_layers[layer].data]


def corners(data):
    return [data.vertices[each.vertex_index].co[:] for each in data.loops]


@pytest.mark.parametrize(
    ("engine", "names", "arrays", "polygons"),
    [
        # The quad that ends in vertex 0 is turned. Triangles and quads share no vertices.
        ("BGE", "BA", [[3, 0, 1, 4, 2, 5, 5, 6, 4], [2, 7, 5]], [4, 3, 4, 3]),
        ("UPBGE_02", "ABC", [[2, 7, 5], [1, 4, 3, 0, 5, 6, 2], []], [3] * 6),
        ("UPBGE_03", "ABC", [[2, 7, 5], [1, 4, 3, 0, 5, 6, 2], []], [4, 3, 4, 3]),
        ("PLAYGRAPH", "ABC", [[2, 5, 7], [0, 1, 2, 3, 4, 5, 6], []], [4, 3, 4, 3]),
    ],
)
def test_vertices_are_in_their_engines_order(scene, begin, engine, names, arrays, polygons):
    points = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (1, 2), (3, 0)]
    faces = [(1, 4, 3, 0), (5, 6, 4), (1, 2, 5, 4), (2, 7, 5)]
    data = mesh_of("Tiles", [(*each, 0) for each in points], faces)
    for name in "ABC":
        data.materials.append(bpy.data.materials.new(name))
    data.polygons.foreach_set("material_index", [1, 1, 1, 0])
    build.add("Tiles", data), build.cube("Cube"), build.add("Caster", location=(0, 0, 9))
    scene.playgraph.engine = engine
    _, _, objects = begin()
    (mesh,) = objects["Tiles"].meshes
    assert "".join(each.name[2:] for each in mesh.materials) == names
    found = [[points.index(v.XYZ.xy[:]) for v in vertices(mesh, at)] for at in range(len(names))]
    assert found == arrays
    assert [each.getNumVertex() for each in mesh.polygons] == polygons
    assert len(vertices(objects["Cube"].meshes[0])) == (8 if engine == "PLAYGRAPH" else 24)
    index = mesh.constructBvh(Matrix.Translation((0, 0, 2))).ray_cast((2.2, 0.2, 9), (0, 0, -1))[2]
    assert mesh.getPolygon(index).material_name == "MAA"
    hit = objects["Caster"].rayCast((2.2, 0.2, -1), (2.2, 0.2, 0.5), poly=1)[3]
    assert (hit.getMesh(), hit.v2) == (mesh, mesh.getPolygon(index).v2)


def test_vertices_are_split_by_uv_and_colour_and_can_part(scene, begin):
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
    data = mesh_of("Two", points, [(0, 1, 2), (1, 3, 2)])
    data.uv_layers[0].data[3].uv.x += 0.01
    data.color_attributes.new("Col", "BYTE_COLOR", "CORNER").data[5].color = (1, 0, 0, 1)
    build.add("Two", data)
    scene.playgraph.engine = "BGE"
    game, _, objects = begin()
    split = vertices(objects["Two"].meshes[0])
    assert [points.index(each.XYZ[:]) for each in split] == [0, 1, 2, 1, 3, 2]
    assert split[5].getRGBA() == -(2**24) + 255
    split[3].z = 2
    game.step()
    assert shown(game, corners) == [
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 2], [1, 1, 0], [0, 1, 0]]
    ]
    assert shown(game, uvs(0))[0][3] == [1.01, 0]


def test_an_edit_shows_on_every_user_and_leaves_the_file_alone(scene, begin):
    data = square()
    build.add("A", data), build.add("Template", data, hide_viewport=True)
    build.add("Twice", data).modifiers.new("Wave", "WAVE").height = 0
    before = user_data(), corners(data), uvs(0)(data)
    game, bge, objects = begin()
    presented(game)
    (mesh,) = objects["A"].meshes
    first, *_, last = vertices(mesh)
    first.x, first.v, first.color, last.uvs = -1, 0.5, (1, 0, 0.2, 1), [(2, 2), (3, 4)]
    first.normal, last.a = (0.6, 0, 0.8), 0.4
    mesh.transform(-1, Matrix.Translation((0, 0, 3)))
    mesh.transformUV(0, SHIFT, 0)
    game.step()
    bge.logic.getCurrentScene().addObject("Template")
    assert shown(game, corners) == [[[-1, 0, 3], [1, 0, 3], [1, 1, 3], [0, 1, 3]]] * 3
    assert shown(game, uvs(0)) == [[[0.25, 1], [1.25, 0.5], [2.25, 2.5], [0.25, 1.5]]] * 3
    assert shown(game, uvs(1)) == [[[0, 0], [0, 0], [3, 4], [0, 0]]] * 3
    colours = shown(game, lambda data: [e.color_srgb[:] for e in data.color_attributes[0].data])
    assert colours[0] == [[1, 0, 0.2, 1], [1, 1, 1, 1], [1, 1, 1, 0.4], [1, 1, 1, 1]]
    assert shown(game, lambda data: data.corner_normals[0].vector[:])[0] == [0.6, 0, 0.8]
    mesh.transformUV(-1, Matrix.Scale(2, 4), 1, 0)
    assert (first.u2, last.getUV2()[:]) == (0.5, (4.5, 5))
    mesh.transform(0, Matrix.Translation((0, 0, 1)))
    hits = game.ray_cast_all((0.5, 0.5, 9), (0, 0, -1))
    assert_close([each.position.z for each in hits], [4] * 3)
    assert (
        objects["Twice"].meshes[0] == mesh and objects["A"].blenderObject.data.vertices[0].co.z == 4
    )
    game.close()
    assert (user_data(), corners(data), uvs(0)(data)) == before


def test_physics_takes_an_edit_only_when_asked(scene, begin):
    build.add("Floor", square(), location=(-5, -5, 0), scale=(10, 10, 1))
    build.cube("Box", location=(0, 0, 1)).playgraph.physics.type = "DYNAMIC"
    game, _, objects = begin()
    game.step(2)
    for depth in (1, 2):
        objects["Floor"].meshes[0].transform(-1, Matrix.Translation((0, 0, -1)))
        game.step(20)
        assert objects["Box"].worldPosition.z == pytest.approx(2 - depth, abs=0.05)
        objects["Floor"].reinstancePhysicsMesh()
        game.step(45)
        assert objects["Box"].worldPosition.z == pytest.approx(1 - depth, abs=0.05)


def test_sprites_and_new_meshes_make_nothing_in_each_tick(scene, begin):
    build.add("Sprite", square()), build.add("Other", bpy.data.meshes["Square"])
    before = user_data()
    game, bge, objects = begin()
    sprite, logic = objects["Sprite"], bge.logic
    sprite.meshes[0].transformUV(0, SHIFT)

    def renew():
        (own,) = logic.LibNew("Own", "Mesh", ["Square"])
        assert (own.name, logic.LibList()) == ("Square.001", ["Own"])
        sprite.replaceMesh(own)
        sprite.meshes[0].transformUV(0, Matrix.Scale(3, 4))
        game.step()
        assert [each[2] for each in shown(game, uvs(0))] == [[3, 3], [1.25, 1.5]]
        with pytest.raises(KeyError, match="already"):
            logic.LibNew("Own", "Mesh", ["Square"])
        assert logic.LibFree("Own") and not logic.LibList()
        assert [each[2] for each in shown(game, uvs(0))] == [[1.25, 1.5]] * 2

    renew()
    counts = len(bpy.data.meshes), len(bpy.data.objects)
    renew()
    with counted_rebuilds() as rebuilds:
        for _ in range(4):
            sprite.meshes[0].transformUV(0, SHIFT)
            game.step()
            drawn = shown(game, uvs(0))
    assert (drawn[0][0], rebuilds.count) == ([1.25, 2.5], 0)
    assert counts == (len(bpy.data.meshes), len(bpy.data.objects))
    copy = sprite.meshes[0].copy()
    copy.getVertex(0, 0).u = 9
    sprite.replaceMesh(copy)
    game.step()
    assert [each[0] for each in shown(game, uvs(0))] == [[1.25, 2.5], [9, 2.5]]
    game.close()
    assert user_data() == before


def test_materials(scene, begin):
    for name, colour in (("A", (1, 0, 0)), ("B", (0, 0, 1))):
        material = build.add(name, reshaped.painted(name, square(), colour)).active_material
    material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.new("Bark", 1, 1)
    game, _, objects = begin()
    (mesh,), (blue,) = objects["A"].meshes, objects["B"].meshes[0].materials
    assert (blue.diffuseColor[:], mesh.getTextureName(0)) == ((0, 0, 1), "")
    mesh.replaceMaterial(0, blue)
    blue.diffuseColor = (0, 1, 0)
    assert (mesh.materials, mesh.polygons[0].texture_name) == ([blue], "IMBark")
    colours = drawn_meshes(
        presented(game),
        lambda each: reshaped.base_colour(each.object.material_slots[0].material).default_value[:3],
    )
    assert colours == [(0, 1, 0)] * 2 and reshaped.base_colour(material).default_value[2] == 1
    with pytest.warns(UserWarning, match="getShader") as warned:
        for _ in range(2):
            mesh.materials[0].getShader().setSource("", "", True)
    assert len(warned) == 1


def test_a_bake_has_the_files_meshes_and_says_so(scene, begin):
    build.add("Edited", square()), build.cube("Replaced")
    game, bge, objects = begin()
    objects["Edited"].meshes[0].getVertex(0, 0).z = 5
    objects["Replaced"].replaceMesh(bge.logic.LibNew("New", "Mesh", ["Square"])[0])
    baked = game.bake(2)
    assert "what scripts changed" in str(game.report)
    game.close()
    assert [each.data.name for each in baked.objects] == ["Square"] * 2


def test_bad_arguments(scene, begin):
    build.add("Square", square())
    _, bge, objects = begin()
    (mesh,) = objects["Square"].meshes
    for cause, call in {
        "index must be": lambda: mesh.getVertex(0, 4),
        "matid must be": lambda: mesh.transform(1, SHIFT),
        "matrix must be 4 by 4": lambda: mesh.transformUV(0, None),
        "uv_index must be": lambda: mesh.transformUV(0, SHIFT, 8),
        "must not be NaN": lambda: mesh.getVertex(0, 0).setXYZ((0, 0, float("nan"))),
        "is not a material": lambda: mesh.replaceMaterial(0, "Missing"),
        "LibNew takes": lambda: bge.logic.LibNew("New", "Scene", []),
    }.items():
        with pytest.raises(PlaygraphError, match=cause):
            call()
