"""Rays meet what Geometry Nodes instance, however many there are and however they move."""

import tracemalloc

import bpy
import numpy as np
import pytest
from mathutils import Vector

import build
import playgraph
from node_trees import Nodes, lattice, points
from oracle import assert_close, go_to

DOWN = 0, 0, -1
FEW, MANY = 6, 48  # A side of the lattice. Many monkeys have over 2,000,000 triangles.


def monkeys(side, drift=None, **values):
    """Turned and scaled at random, 3 m apart, round a floor of their object's own."""
    monkey = build.add("Monkey", build.monkey_mesh(), hide_viewport=True)
    nodes = Nodes(obj := points("Monkeys", lattice(side, 3), **values))
    turn = nodes.random_vector((-3, -3, -3), (3, 3, 3))
    scale = nodes.random_vector((0.5, -1.2, 0.5), (1.2, 1.2, 1.2), 1)
    made = nodes.on_points(nodes.object(monkey), Rotation=turn, Scale=scale)
    if drift:
        made = nodes.add("TranslateInstances", {0: made, "Translation": nodes.per_second(drift)})
    joined = nodes.add("JoinGeometry", {0: made})
    own = nodes.add("MeshGrid", {"Size X": 6, "Size Y": 6})
    nodes.tree.links.new(own.outputs[0], joined.inputs[0])
    nodes.output(joined)
    return obj


def assert_as_in_blender(scene, game, obj, seed):
    """Blender names the prototype where it is hit; here that is a part of `obj`."""
    random, depsgraph = np.random.default_rng(seed), bpy.context.evaluated_depsgraph_get()
    aims = [obj.matrix_world @ Vector((*random.uniform(-8, 8, 2), 0)) for _ in range(60)]
    directions = random.normal(size=(60, 3)) * (1, 1, 0.3)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    origins = np.array(aims) - 6 * directions
    many, count = game.ray_cast_many(origins, directions, 12), 0
    for row, ray in enumerate(zip(origins, directions, strict=True)):
        found, position, normal, face, _, _ = scene.ray_cast(depsgraph, *ray, distance=12)
        hit, crossings = game.ray_cast(*ray, 12), game.ray_cast_all(*ray, 12)
        assert found == bool(hit) == many.hit[row] == bool(crossings) == game.ray_cast_any(*ray, 12)
        if found:
            count += 1
            assert (hit.object.name, hit.face_index, many.face_index[row]) == (obj.name, face, face)
            for ours in hit.position, many.position[row], crossings[0].position:
                assert_close(ours, position)
            assert np.allclose(many.normal[row], hit.normal, atol=1e-5)
            if bpy.app.version >= (5, 2):  # Before that, Blender skews it under uneven scale.
                assert abs(hit.normal.dot(normal)) == pytest.approx(1, abs=1e-4)
    assert 10 < count < 60


@pytest.mark.parametrize("side", [FEW, MANY])
def test_rays_meet_instances_as_in_blender(scene, kernels, side):
    obj = monkeys(side, location=(5, 0, 2), rotation_euler=(0.1, 0, 0.7), scale=(1, 1.3, 0.8))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        assert not game.report
        assert_as_in_blender(scene, game, obj, 0)
        game.objects["Monkeys"].location.z = obj.location.z = -4
        bpy.context.view_layer.update()
        assert_as_in_blender(scene, game, obj, 1)


@pytest.mark.parametrize("side", [FEW, MANY])
def test_rays_follow_instances_that_move(scene, kernels, side):
    obj = monkeys(side, drift=(1, 0, 0.5))
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        for seed in range(3):
            go_to(scene, game)
            assert_as_in_blender(scene, game, obj, seed)
            game.step(7)


def tiles(side):
    """Squares of 2 m and 512 triangles, 3 m apart, with a UV map and a material."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=16, y_subdivisions=16)
    tile = bpy.context.object
    tile.data.materials.append(bpy.data.materials.new("Slate"))
    tile.hide_viewport = True
    nodes = Nodes(obj := points("Tiles", lattice(side, 3)))
    nodes.output(nodes.on_points(nodes.object(tile, as_instance=True)))
    return obj


@pytest.mark.parametrize("side", [FEW, 70])
def test_a_hit_has_the_instances_uv_and_material_and_heeds_filters(scene, side):
    tiles(side)
    build.cube("Above", location=(-3, 0, 2))
    build.cube("Below", location=(3, 6, -2))
    with playgraph.Game(scene) as game:
        hit = game.ray_cast((3.5, 5.2, 4), DOWN)
        assert (hit.object.name, hit.material, hit.distance) == ("Tiles", "Slate", 4)
        assert_close(hit.uv, (0.75, 0.1))
        crossed = [each.object.name for each in game.ray_cast_all((3.5, 5.2, 4), DOWN)]
        assert crossed == ["Tiles", "Below", "Below"]
        assert game.ray_cast((3.5, 5.2, 4), DOWN, ignore=hit.object).object.name == "Below"
        assert game.ray_cast((-3.1, 0.2, 9), DOWN).object.name == "Above"
        assert game.ray_cast((4.5, 0, 4), DOWN) is None
        copy = game.spawn("Tiles")
        copy.location = 1.5, 0, 1
        assert game.ray_cast((4.6, 0.1, 4), DOWN).object is copy
        copy.destroy()
        hit.object.visible = False
        assert game.ray_cast((3.5, 5.2, 4), DOWN).object.name == "Below"


@pytest.mark.parametrize("is_visible", [True, False])
def test_bges_rays_meet_many_instances(scene, is_visible):
    tiles(70)
    build.add("Eye", location=(3.5, 5.2, 4))
    with playgraph.Game(scene, scripts="run") as game:
        objects = game._session.runner().api.modules["bge"].logic.getCurrentScene().objects
        objects["Tiles"].visible = is_visible
        hit, point, normal, polygon, uv = objects["Eye"].rayCast((3.5, 5.2, -4), poly=2)
        assert hit is objects["Tiles"] and polygon.material_name == "MASlate"
        assert_close([*point, *normal, *uv], (3.5, 5.2, 0, 0, 0, 1, 0.75, 0.1))


def hairy_ground(count):
    """Cubes scattered by hair. Returns the particle settings."""
    ground = build.add("Ground", build.grid_mesh(4), scale=(5, 5, 5))
    hair = ground.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    hair.type, hair.count, hair.render_type = "HAIR", count, "OBJECT"
    hair.instance_object = build.cube("Rock", location=(0, 0, -50))
    return hair


@pytest.mark.parametrize("keyed", ["size", "rock", "in a collection"])
def test_rays_follow_hair_whose_inputs_are_keyed(scene, keyed):
    hair = hairy_ground(5)
    rock = hair.instance_object
    if keyed == "size":
        build.key(hair, "particle_size", {1: 0.05, 13: 0.1})
    else:
        build.key(rock, "scale", {1: (1, 1, 1), 13: (2, 2, 2)})
    if keyed == "in a collection":
        hair.render_type, hair.instance_collection = "COLLECTION", build.collection("Rocks")
        hair.instance_collection.objects.link(rock)
        hair.instance_object = None
    depsgraph, heights = bpy.context.evaluated_depsgraph_get(), []
    instances = (each for each in depsgraph.object_instances if each.is_instance)
    above = next(instances).matrix_world.translation + Vector((0.01, 0.02, 20))
    with playgraph.Game(scene) as game:
        for _ in range(2):
            heights.append(game.ray_cast(above, DOWN).position.z)
            go_to(scene, game)
            assert heights[-1] == pytest.approx(
                scene.ray_cast(depsgraph, above, DOWN)[1].z, abs=1e-4
            )
            scene.frame_set(1)
            game.step(30)
    assert abs(heights[1] - heights[0]) > 0.01


def test_still_hair_is_read_once(scene, monkeypatch):
    from playgraph.runtime.scene.systems import evaluated_shapes

    hairy_ground(5)
    with playgraph.Game(scene) as game:
        first = game.ray_cast((0, 0, 20), DOWN).distance
        monkeypatch.delattr(evaluated_shapes, "evaluated_geometry")
        game.step(5)
        assert game.ray_cast((0, 0, 20), DOWN).distance == first


def test_reading_instances_one_by_one_leaves_nothing_in_memory(scene):
    from playgraph.runtime.blend.convert.instanced import evaluated_geometry

    hairy_ground(count := 5000)
    ground, depsgraph = bpy.data.objects["Ground"], bpy.context.evaluated_depsgraph_get()
    assert len(evaluated_geometry([ground], depsgraph)[ground].instances.which) == count
    tracemalloc.start()
    try:
        evaluated_geometry([ground], depsgraph)
        assert tracemalloc.get_traced_memory()[0] < 10 * count
    finally:
        tracemalloc.stop()
