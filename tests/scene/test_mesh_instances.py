"""Instancing on vertices and faces, against the instances of Blender's own depsgraph."""

import itertools
from collections import defaultdict

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import build
import playgraph
from oracle import (
    assert_close,
    assert_rays_match,
    assert_same_meshes,
    error,
    go_to,
    presented,
    user_data,
)
from playgraph.runtime.apps.inspection.document import inspect_file
from playgraph.runtime.core.graph.validation import validate
from wiring import actuator, as_body, sensor, wire

WAYS = {
    "vertices": {"instance_type": "VERTS"},
    "normals": {"instance_type": "VERTS", "use_instance_vertices_rotation": True},
    "faces": {"instance_type": "FACES"},
    "sized faces": {
        "instance_type": "FACES", "use_instance_faces_scale": True, "instance_faces_scale": 0.7,
    },
}  # fmt: skip
TILTED = {"location": (1, -2, 0.5), "rotation_euler": (0.3, -0.5, 0.8), "scale": (3, 2, 2.5)}
SMALL = {"location": (0.1, 0.2, 0.3), "rotation_euler": (0.9, 0.2, -0.4), "scale": (0.1, 0.2, 0.15)}
SPIN = {1: (0, 0, 0), 9: (0.5, 1, 2)}


def lumpy_mesh():
    """A triangle, a quad and a pentagon, none of them level."""
    points = [(0, 0, 0), (1, 0, 0.3), (1, 1, 0.1), (0, 1, -0.4), (2, 0.5, 0.9), (-1, 1.2, 0.2)]
    points += [(-1.5, 0.5, 0.6), (-1, -0.2, 0.1)]
    mesh = bpy.data.meshes.new("Lumpy")
    mesh.from_pydata(points, [], [(0, 1, 2, 3), (1, 4, 2), (0, 3, 5, 6, 7)])
    return mesh


def field(way, name="Field", **values):
    return build.add(name, lumpy_mesh(), **TILTED | WAYS[way] | values)


def rock(parent, name="Rock", **values):
    inverse = Matrix.LocRotScale((0.2, 0, 0.1), Matrix.Rotation(0.4, 3, "Y"), (1, 0.8, 1.2))
    obj = build.cube(name, parent, **SMALL | values)
    obj.matrix_parent_inverse = inverse
    return obj


def lawn(side=1, **values):
    """Level, 8 across."""
    mesh = build.grid_mesh(side)
    mesh.transform(Matrix.Scale(4, 4))
    return build.add("Lawn", mesh, **{"instance_type": "VERTS"} | values)


def named(game, name):
    return [each for each in game.objects if each.name == name]


def places(game, name):
    return sorted(each.matrix_world.translation.to_tuple(2) for each in named(game, name))


def assert_matches(game):
    expected, actual = defaultdict(list), defaultdict(list)
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.type == each.object.original.type:  # Not a curve's mesh.
            expected[each.object.name].append(np.array(each.matrix_world))
    for obj, matrix in zip(game.objects, game.world_matrices(), strict=True):
        if obj.visible:
            actual[obj.name].append(matrix)
    assert {k: len(v) for k, v in actual.items()} == {k: len(v) for k, v in expected.items()}
    for name, matrices in expected.items():
        left = actual[name]
        for matrix in matrices:
            nearest = left.pop(int(np.argmin([error(each, matrix) for each in left])))
            assert_close(nearest, matrix, f"{name} at tick {game.tick}")


def assert_plays(scene, game, steps=(0, 3, 10)):
    for ticks in steps:
        game.step(ticks)
        go_to(scene, game)
        assert_matches(game)


def family(way):
    top = field(way)
    rock(rock(top), "Moss", scale=(0.5, 0.4, 0.6), location=(2, 0, 0))
    build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), top, location=(0, 0, 1))


def keys_everywhere(way):
    top = field(way)
    build.key(top, "rotation_euler", SPIN)
    build.key(top, "instance_faces_scale", {1: 0.5, 9: 2})
    build.key(top, "use_instance_vertices_rotation", {1: True, 4: False}, "CONSTANT")
    build.key(child := rock(top), "rotation_euler", SPIN)
    build.key(child, "scale", {1: (0.1, 0.1, 0.1), 3: (0, 0, 0), 9: (0.3, 0.1, 0.2)})
    build.key(rock(child, "Moss"), "location", {1: (0, 0, 0), 9: (4, 0, 1)})


def children_that_blender_places(way):
    top, target = field(way), build.add("Target")
    build.key(target, "location", {1: (9, 0, 0), 9: (0, 9, 4)})
    build.constrain(watcher := rock(top, "Watcher"), "TRACK_TO", target=target)
    watcher.hide_set(True)
    build.on_vertices(rock(watcher, "On a vertex"), 3)
    build.drive(rock(top, "Driven"), "location", 2, "frame / 9")
    build.key(layered := rock(top, "Layered"), "rotation_euler", SPIN)
    build.push_down(layered)


def modifiers(way):
    top = field(way)
    top.modifiers.new("Array", "ARRAY")
    top.modifiers.new("Triangles", "TRIANGULATE")
    rock(top).modifiers.new("Bevel", "BEVEL")


def deforming_instancer(way):
    top = field(way)
    build.shape_key(top, lambda co: (0, co.x * 0.2, co.y * co.x), {1: 0, 9: 1})
    rock(rock(top), "Moss")


def changing_count(way):
    top = field(way)
    build.key(top.modifiers.new("Array", "ARRAY"), "count", {1: 2, 2: 3, 5: 1}, "CONSTANT")
    build.key(child := rock(top), "rotation_euler", SPIN)
    rock(child, "Moss")


def deforming_children(way):
    rig = build.waving_rig()
    rig.parent, rig.scale = field(way), (0.2, 0.2, 0.2)
    build.skin(rock(rig, "Body", scale=(1, 1, 1)), rig, "Fore")
    build.on_bone(rock(rig, "Hat"), "Upper")
    build.shape_key(blob := rock(rig.parent, "Blob"), lambda co: (co.z, 0, 0), {1: 0, 9: 3})
    blob.hide_set(True)


def nested(way):
    inner = field("sized faces", "Inner", parent=field(way), **SMALL)
    build.key(rock(inner), "rotation_euler", SPIN)
    kit = build.collection("Kit")
    kit.instance_offset = 1, 0, 0
    build.on_vertices(rock(rock(None, "Member", into=kit), "Rider", into=kit), 2)
    build.instance("Holder", kit, inner.parent, **SMALL)


def inside_collections(way):
    kit = build.collection("Kit")
    top = field(way, into=kit)
    top.modifiers.new("Wave", "WAVE")
    build.key(child := rock(top, into=kit), "hide_viewport", {1: False, 5: True}, "CONSTANT")
    rock(child, "Moss", into=kit)
    rock(field("faces", "Inner", parent=top, into=kit, **SMALL), "Pebble", into=kit)
    rock(top, "Outsider")
    build.instance("One", kit, **TILTED)
    build.instance("Other", kit, scale=(-1, 1, 1))
    build.instance("Hidden", kit).hide_set(True)


def hidden_parts(way):
    top = field(way, show_instancer_for_viewport=False)
    rock(top, "Eye").hide_set(True)
    rock(rock(top, "Monitor", hide_viewport=True), "Moss")
    build.key(rock(top, "Keyed"), "hide_viewport", {1: False, 5: True}, "CONSTANT")
    rock(top, "Excluded", into=build.collection("Out", linked=True))
    bpy.context.view_layer.layer_collection.children["Out"].exclude = True
    rock(blinking := field(way, "Blinking"), "Pebble")
    build.key(blinking, "hide_viewport", {1: False, 5: True}, "CONSTANT")
    rock(hidden := field(way, "Hidden"), "Left")
    hidden.hide_set(True)


def in_a_background_scene(way):
    stage = bpy.context.scene.background_set = bpy.data.scenes.new("Set")
    top = field(way, into=stage.collection)
    rock(top, into=stage.collection)
    rock(top, "In front")


SCENES = (
    family, keys_everywhere, children_that_blender_places, modifiers, deforming_instancer,
    changing_count, deforming_children, nested, inside_collections, hidden_parts,
    in_a_background_scene,
)  # fmt: skip
each_scene = pytest.mark.parametrize("fill", SCENES, ids=lambda fill: fill.__name__)


@each_scene
@pytest.mark.parametrize("way", WAYS)
def test_every_matrix_is_blenders(scene, fill, way):
    fill(way)
    with playgraph.Game(scene) as game:
        assert game.report == ()
        assert_plays(scene, game)
        validate(game._runtime.graph)


@each_scene
def test_they_are_drawn_and_baked_and_nothing_is_left(scene, fill):
    fill("sized faces")
    scene.frame_set(1)  # Blender draws the instances of a child that keys hide as it last was.
    before = user_data()
    with playgraph.Game(scene) as game:
        presented(game)
        game.step(5)
        presented(game)
    assert user_data() == before
    with playgraph.Game(scene) as game:
        presented(game)
        baked = game.bake(10)
        go_to(scene, game)
        baked.frame_set(scene.frame_current)
        assert_same_meshes(presented(game), scene)
        assert_same_meshes(baked, scene)


@pytest.mark.parametrize("fill", [family, deforming_instancer, deforming_children, nested])
def test_rays_hit_what_blenders_do(scene, fill, kernels):
    fill("sized faces")
    with playgraph.Game(scene, kernels=kernels.name) as game:
        game.step(10)
        go_to(scene, game)
        targets = game.world_matrices()[:, :3, 3] + (0.003, 0.002, 0.001)
        origins = targets + np.random.default_rng(0).normal(size=targets.shape) * 9
        assert assert_rays_match(scene, game, origins, targets - origins) > len(targets) / 2


@pytest.mark.parametrize("mesh", [lambda: build.grid_mesh(1), build.cube_mesh])
def test_every_tracking_axis_on_upright_and_slanted_normals(scene, mesh):
    top = build.add("Field", mesh(), **WAYS["normals"])
    for sign, axis, up in itertools.product(("POS", "NEG"), "XYZ", "XYZ"):
        rock(top, f"{sign}{axis}{up}", track_axis=f"{sign}_{axis}", up_axis=up)
    with playgraph.Game(scene) as game:
        assert_matches(game)


def test_faces_with_no_area_or_no_first_edge_and_meshes_with_nothing(scene):
    mesh = bpy.data.meshes.new("Odd")
    points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 0, 0), (1, 2, 1), (0, 1, 0)]
    mesh.from_pydata(points, [], [(0, 1, 2), (0, 3, 1, 4), (0, 5, 1), (3, 0, 5, 1)])
    rock(build.add("Odd", mesh, **WAYS["faces"]))
    rock(build.add("Bare", bpy.data.meshes.new("Bare"), **WAYS["normals"]), "Alone")
    field("faces", "Childless")
    with playgraph.Game(scene) as game:
        assert_matches(game)
    mesh.vertices[0].co.x = float("nan")
    with pytest.raises(playgraph.InvalidValueError, match=r'"Odd" cannot be played.*NaN'):
        playgraph.Game(scene)


@pytest.mark.parametrize("fill", [keys_everywhere, deforming_instancer, deforming_children, nested])
@pytest.mark.parametrize("is_template", [False, True])
def test_a_spawned_instancer_plays_from_the_start(scene, fill, is_template):
    fill("sized faces")
    for obj in scene.objects:
        obj.hide_set(is_template)
    with playgraph.Game(scene) as game:
        presented(game)
        game.step(7)
        game.spawn("Field").destroy()
        presented(game)
        copy = game.spawn("Field")
        if not is_template:
            game.objects["Field"].destroy()
        for obj in scene.objects:
            obj.hide_set(False)
        game.step(10)
        scene.frame_set(5)
        assert_matches(game)
        assert_same_meshes(presented(game), scene)
        copy.destroy()
        assert len(game.objects) == 0


def test_they_move_with_their_instancer_and_follow_its_new_mesh(scene):
    rock(top := field("sized faces"))
    other = build.sphere_mesh(1)
    with playgraph.Game(scene) as game:
        presented(game)
        for mesh in (other, top.data):
            game.objects["Field"].location.x += 3
            game.objects["Field"].replace_mesh(mesh)
            top.location.x += 3
            top.data = mesh
            assert_matches(game)
            assert_same_meshes(presented(game), scene)


def test_each_is_an_object_of_its_own_with_the_childs_logic(scene):
    coin = build.cube("Coin", lawn())
    build.add("Glow", None, coin, location=(0, 0, 1))
    wire(coin, (sensor("ALWAYS"), actuator("MOTION", location=(0, 0, 0.1))))
    with playgraph.Game(scene) as game:
        game.step(10)
        original, first, *_ = named(game, "Coin")
        assert original is game.objects["Coin"]
        assert first.parent is game.objects["Lawn"]
        copy = game.spawn(first)
        assert_close(copy.children[0].matrix_world, first.children[0].matrix_world)
        for obj in (original, first, copy):
            obj.destroy()
        game.step(10)
        assert places(game, "Glow") == [(-4, 4, 3), (4, -4, 3), (4, 4, 3)]


def test_each_has_the_childs_physics(scene):
    build.cube("Pillar", lawn(show_instancer_for_viewport=False)).hide_set(True)
    rack = lawn(location=(0, 0, 4), show_instancer_for_viewport=False, instance_type="VERTS")
    rack.use_instance_vertices_rotation = True
    as_body(build.cube("Crate", rack), "RIGID_BODY", shape="BOX").hide_set(True)
    as_body(build.cube("Stray", location=(0, 0, 6)), "RIGID_BODY", shape="BOX")
    with playgraph.Game(scene) as game:
        game.step(90)
        expected = [(x, y, 2) for x in (-4, 4) for y in (-4, 4)]
        found = sorted((round(x), round(y), z) for x, y, z in places(game, "Crate"))
        assert np.allclose(found, expected, atol=0.02)
        assert game.objects["Stray"].location.z < -3  # Through both unseen instancers.


def test_a_body_that_has_fallen_off_a_deforming_instancer_is_left_alone(scene):
    top = lawn(show_instancer_for_viewport=False)
    build.shape_key(top, lambda co: (9, 0, 0), {10: 0, 20: 1})
    as_body(build.cube("Crate", top), "RIGID_BODY", shape="BOX").hide_set(True)
    with playgraph.Game(scene) as game:
        game.step(60)
        assert sorted(x for x, _, _ in places(game, "Crate")) == [-4, -4, 4, 4]


def test_modifiers_that_make_instances_take_the_place_of_the_children(scene):
    tree = bpy.data.node_groups.new("Pack", "GeometryNodeTree")
    for side in ("OUTPUT", "INPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput"
    for one, other in itertools.pairwise(map(tree.nodes.new, kinds)):
        tree.links.new(one.outputs[0], other.inputs[0])
    rock(top := field("vertices"))
    top.modifiers.new("Pack", "NODES").node_group = tree
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    assert sum(each.object.name == "Rock" for each in instances) == 1
    with playgraph.Game(scene) as game:
        assert len(named(game, "Rock")) == 1


def test_in_a_loaded_library_and_in_a_hidden_member(scene, tmp_path):
    rock(field("faces")).hide_set(True)
    kit = build.collection("Kit")
    hidden = {"into": kit, "hide_viewport": True}
    rock(field("faces", "Patch", **hidden), "Pebble", **hidden)
    build.instance("Holder", kit)
    library = build.save(tmp_path / "field.blend")
    listed = inspect_file(library, None)["objects"]
    relations = [each["parent_inverse"]["relation"] for each in listed if each["name"] == "Rock"]
    assert sorted(relations) == ["instanced"] * 3 + ["normal"]
    bpy.ops.wm.read_homefile(use_empty=True)
    with playgraph.Game(bpy.context.scene, scripts="run") as game:
        logic = game._session.runner().api.modules["bge.logic"]
        logic.LibLoad(str(library), "Scene")
        game.spawn("Patch")
        assert (len(named(game, "Rock")), len(named(game, "Pebble"))) == (3, 4)
        logic.LibFree(str(library))
        game.step()
        assert game._runtime.graph.count == 0


def test_too_many_are_refused_before_any_is_made(scene):
    parent = None
    for _ in range(3):
        parent = lawn(20, parent=parent)
    build.add("Leaf", None, parent)
    with pytest.raises(playgraph.InvalidValueError, match=r'on "Lawn".*the limit is 2,000,000'):
        playgraph.Game(scene)
