"""Each kind of ray against trying every triangle, and what a hit tells."""

import threading

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.geometry import barycentric_transform

import build
import playgraph
from changing_scene import SPREAD, crossings, random_filters
from oracle import assert_close, go_to
from playgraph.runtime.core.spatial import rays

DOWN = (0, 0, -1)


def test_nearest_any_all_and_many_with_filters(changing):
    game, random, centre, rounds = changing
    total = 0
    for _ in rounds:
        filters, passing = random_filters(game, random)
        origins = centre + random.uniform(-SPREAD, SPREAD, (6, 3))
        aims = game.world_matrices()[random.integers(len(game.objects), size=6), :3, 3]
        directions, limit = (
            aims - origins + random.normal(0, 0.3, (6, 3)),
            random.choice([9, np.inf]),
        )
        many = game.ray_cast_many(origins, directions, limit, **filters)
        for row, ray in enumerate(zip(origins, directions, [limit] * 6, strict=True)):
            expected, hits = crossings(passing, *ray), game.ray_cast_all(*ray, **filters)
            assert [(hit.object, hit.face_index) for hit in hits] == [e[1:] for e in expected]
            assert [hit.distance for hit in hits] == pytest.approx(
                [e[0] for e in expected], abs=1e-8
            )
            assert game.ray_cast(*ray, **filters) == (hits[0] if hits else None)
            assert game.ray_cast_any(*ray, **filters) == many.hit[row] == bool(hits)
            if hits:
                assert game.objects[many.object_index[row]] is hits[0].object
                assert many.distance[row] == hits[0].distance
            total += len(hits)
    assert total > 40


def test_a_ray_through_edges_and_corners_crosses_each_surface_once(scene, kernels):
    build.add("Ball", build.sphere_mesh(2), scale=(1, 2, -3), rotation_euler=(1, 2, 3))
    build.add("Twin", scene.objects["Ball"].data, scale=(1, 2, -3), rotation_euler=(1, 2, 3))
    mesh = scene.objects["Ball"].data
    with playgraph.Game(scene, kernels=kernels.name) as game:
        world = game.objects["Ball"].node.world[:3, :3]
        corners = np.array([vertex.co[:] for vertex in mesh.vertices]) @ world.T
        for aim in (*corners, *corners[[edge.vertices[:] for edge in mesh.edges]].mean(axis=1)):
            hits = game.ray_cast_all(5 * aim, -aim)
            assert [hit.object.name for hit in hits] == ["Ball", "Twin"] * 2


def test_a_ray_through_a_thousand_objects(scene, kernels):
    build.cube("Crate")
    with playgraph.Game(scene, kernels=kernels.name) as game:
        for number in range(1, 1000):
            game.spawn("Crate").location.z = -3 * number
        distances = [hit.distance for hit in game.ray_cast_all((0.2, 0.1, 2), DOWN)]
        assert distances == pytest.approx([3 * n + side for n in range(1000) for side in (1, 3)])


def test_an_x_ray_for_a_property_skips_the_obstacle(scene, kernels):
    build.cube("Wall", location=(0, 0, 5))
    build.cube("Enemy")["enemy"] = True
    with playgraph.Game(scene, kernels=kernels.name) as game:

        def found(**filters):
            hit = game.ray_cast((0, 0, 9), DOWN, **filters)
            return hit and hit.object.name

        wall = game.objects["Wall"]
        assert [found(), found(prop="enemy"), found(prop="friend")] == ["Wall", "Enemy", None]
        assert [found(ignore=each) for each in (wall, "Wall", scene.objects["Wall"])] == [
            "Enemy"
        ] * 3
        assert [found(ignore={wall, "Enemy"}), found()] == [None, "Wall"]
        wall.groups = 0
        assert [found(mask=1), found(mask=0), found()] == ["Enemy", None, "Wall"]
        for number in range(100):  # More than there are bits for.
            wall[str(number)] = number
            assert [found(prop=str(number)), found(prop="enemy")] == ["Wall", "Enemy"]
        wall.destroy()
        assert found(ignore=wall) == "Enemy"


def textured(name, random, **values):
    obj = build.add(name, build.monkey_mesh(), **values)
    for layer in ("Unused", "Rendered"):
        obj.data.uv_layers.new(name=layer).uv.foreach_set(
            "vector", random.random(2 * len(obj.data.loops))
        )
    obj.data.uv_layers["Rendered"].active_render = True
    for paint in ("Red", None, "Blue"):
        obj.data.materials.append(paint and bpy.data.materials.new(paint))
    obj.data.polygons.foreach_set("material_index", random.integers(0, 3, len(obj.data.polygons)))
    return obj


def blenders_surface(origin):
    """The UV and the material's name where Blender's own ray lands."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    _, position, _, face, obj, matrix = bpy.context.scene.ray_cast(depsgraph, origin, DOWN)
    obj, point = obj.evaluated_get(depsgraph), matrix.inverted() @ position
    mesh, material = obj.data, obj.material_slots[obj.data.polygons[face].material_index].material
    found = []
    for triangle in (each for each in mesh.loop_triangles if each.polygon_index == face):
        corners = [mesh.vertices[index].co for index in triangle.vertices]
        uvs = [mesh.uv_layers["Rendered"].uv[loop].vector.to_3d() for loop in triangle.loops]
        weights = barycentric_transform(point, *corners, *map(Vector, np.eye(3)))
        on_it = sum(
            (weight * corner for weight, corner in zip(weights, corners, strict=True)), Vector()
        )
        miss = (on_it - point).length - min(0, *weights)
        found.append((miss, barycentric_transform(point, *corners, *uvs).xy[:]))
    return min(found)[1], material and material.name


def test_the_uv_and_material_of_a_hit_seed3(scene, kernels):
    random = np.random.default_rng(3)
    plain = textured("Plain", random, scale=(-1, 0.7, 1.2), rotation_euler=(0.4, 0.3, 0))
    linked = build.add("Linked", plain.data, location=(4, 0, 0))
    linked.material_slots[2].link = "OBJECT"
    linked.material_slots[2].material = bpy.data.materials.new("Green")
    for x in (8, 12):  # Alike but for their UVs and materials.
        textured("Smooth", random, location=(x, 0, 0)).modifiers.new("Smooth", "SUBSURF")
    build.shape_key(
        textured("Swelling", random, location=(16, 0, 0)), lambda p: p / 2, {1: 0, 9: 1}
    )
    build.cube("Bare", location=(20, 0, 0))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        game.step(5)
        go_to(scene, game)
        origins = [
            (x + u, v, 9) for x in range(0, 20, 4) for u, v in random.uniform(-0.3, 0.3, (12, 2))
        ]
        hits = [game.ray_cast(origin, DOWN) for origin in origins]
        game.objects["Plain"].destroy()
        game.step(5)  # What a hit says does not change with the game.
        game.ray_cast((16, 0, 9), DOWN)
        for origin, hit in zip(origins, hits, strict=True):
            uv, material = blenders_surface(origin)
            assert (hit.uv[:], hit.material) == (pytest.approx(uv, abs=2e-3), material)
        assert {"Green", "Red", None} < {hit.material for hit in hits}
        bare = game.ray_cast((20, 0, 9), DOWN)
        assert (bare.uv, bare.material) == (None, None)


def test_the_uv_and_material_of_what_geometry_nodes_instance(scene):
    leaf = textured("Leaf", np.random.default_rng(4), location=(50, 0, 0), scale=(-1, 1, 1))
    tree = bpy.data.node_groups.new("Tree", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info = tree.nodes.new("GeometryNodeObjectInfo")
    info.transform_space = "RELATIVE"
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = leaf, True
    tree.links.new(info.outputs["Geometry"], tree.nodes.new("NodeGroupOutput").inputs[0])
    build.cube("Bush").modifiers.new("Leaves", "NODES").node_group = tree
    with playgraph.Game(scene) as game:
        for x in np.linspace(49.7, 50.3, 8):
            own, instanced = game.ray_cast_all((x, 0.1, 9), DOWN)[:2]
            assert {own.object.name, instanced.object.name} == {"Leaf", "Bush"}
            assert (own.uv[:], own.material) == (
                pytest.approx(instanced.uv[:], abs=2e-3),
                instanced.material,
            )


def test_curves_and_text_are_picked_with_their_material(scene, kernels):
    build.camera(location=(0, 0, 10)).data.type = "ORTHO"
    build.path("Pipe", [(-2, -1, 0), (2, -1, 0)]).data.bevel_depth = 0.2
    build.add("Sign", bpy.data.curves.new("Sign", "FONT")).data.body = "I"
    for name in ("Pipe", "Sign"):
        scene.objects[name].data.materials.append(bpy.data.materials.new(f"{name} paint"))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        for name in ("Pipe", "Sign"):
            obj = game.objects[name]
            hit = game.pick(*game.world_to_screen(obj.node.bounding_box.mean(axis=0))[:2])
            assert (hit.object, hit.material) == (obj, f"{name} paint")


def test_a_large_batch_gives_the_same_on_any_number_of_threads(scene, kernels):
    random = np.random.default_rng(5)
    for place in random.uniform(-9, 9, (30, 3)):
        build.cube("Crate", location=place)
    origins, directions = random.uniform(-9, 9, (2, 40_000, 3))
    running = threading.active_count()
    with playgraph.Game(scene, kernels=kernels.name) as game:
        shared = game.ray_cast_many(origins, directions, threads=3)  # While meshes are not built.
        for columns in zip(shared, game.ray_cast_many(origins, directions, threads=1), strict=True):
            assert np.array_equal(*columns)
        assert_close(
            shared.position[-9:], game.ray_cast_many(origins[-9:], directions[-9:]).position
        )
        assert (shared.hit.mean() > 0.1, threading.active_count()) == (True, running)


def test_too_large_a_batch_is_refused_before_it_takes_memory(scene):
    endless = np.broadcast_to(np.zeros(3), (rays.MOST_RAYS * 1000, 3))
    refused = pytest.raises(playgraph.InvalidValueError, match="over the limit of 20,000,000")
    with playgraph.Game(scene) as game, refused:
        game.ray_cast_many(endless, DOWN)
