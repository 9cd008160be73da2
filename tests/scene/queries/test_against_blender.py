"""Rays, picking and culling in a game."""

import itertools
import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import build
import playgraph
from oracle import assert_close, assert_rays_match, assert_same_meshes, go_to, presented
from random_scene import RandomScene

DOWN = (0, 0, -1)


def pixel_of(scene, point):
    x, y, _ = world_to_camera_view(scene, scene.camera, Vector(point))
    share = scene.render.resolution_percentage / 100
    return x * scene.render.resolution_x * share - 0.5, (
        1 - y
    ) * scene.render.resolution_y * share - 0.5


@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_picking_off_centre_with_lens_shift(scene, kernels, kind, fit):
    render = scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = 600, 800, 50
    lens = build.camera(location=(0, 0, 20), rotation_euler=(0.05, 0, 0.4)).data
    lens.type, lens.sensor_fit, lens.ortho_scale, lens.clip_start = kind, fit, 14, 2
    lens.shift_x, lens.shift_y = 0.1, -0.05
    build.cube("Crate", location=(2, -1, 0))
    build.cube("Too near", location=(0, 0, 19), scale=(30, 30, 0.1))
    go_to(scene, game := playgraph.Game(scene, kernels=kernels.name))
    with game:
        hit = game.pick(*pixel_of(scene, (2.5, -0.5, 1)))
        assert hit.object.name == "Crate"
        assert_close(hit.position, (2.5, -0.5, 1))
        if kind == "ORTHO":  # The ray starts on the near plane.
            depth = -(scene.camera.matrix_world.inverted() @ hit.position).z
            assert hit.distance == pytest.approx(depth - 2, rel=1e-5)
        assert game.pick(*pixel_of(scene, (-3, 0, 0))) is None


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("seed", range(3))
def test_culling_never_drops_anything_in_view(scene, kernels, seed, kind):
    RandomScene(seed).fill(50)
    camera = build.camera(location=(0, 0, 9))
    camera.data.type, camera.data.shift_x, camera.data.clip_end = kind, 0.2, 14
    build.key(camera.data, "lens", {1: 60, 9: 25})
    build.key(camera, "rotation_euler", {1: (0, 0, 0), 9: (0.3, 0.3, 1)})
    kept = dropped = 0
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        for _ in range(4):
            game.step(2)
            go_to(scene, game)
            visible = {obj.name for obj in game.visible_objects()}
            depsgraph = bpy.context.evaluated_depsgraph_get()
            for obj in (
                each.evaluated_get(depsgraph) for each in scene.objects if each.type == "MESH"
            ):
                points = (obj.matrix_world @ vertex.co for vertex in obj.data.vertices)
                seen = (world_to_camera_view(scene, camera, point) for point in points)
                if any(0 < x < 1 and 0 < y < 1 and 0.1 < z < 14 for x, y, z in seen):
                    assert obj.name in visible
                kept, dropped = kept + (obj.name in visible), dropped + (obj.name not in visible)
    assert kept and dropped


def test_a_skinned_mesh_out_of_its_rest_bounds(scene, kernels):
    rig = build.armature("Rig")
    build.key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 5: (30, 0, 0)})
    build.skin(build.cube("Skin", rig), rig, "Fore")
    build.camera(location=(30, 0, 12))
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        skin = game.objects["Skin"]
        assert (game.visible_objects(), game.ray_cast((30, 0, 9), DOWN)) == ([], None)
        game.step(4)
        assert (game.visible_objects(), game.ray_cast((30, 0, 9), DOWN).object) == ([skin], skin)
        assert_close(skin.node.bounding_box[:, 0], (29, 31))
        copy = game.spawn("Rig").children[0]
        assert game.ray_cast((0, 0, 9), DOWN).object is copy
        game.objects["Rig"].destroy()
        assert game.ray_cast((30, 0, 9), DOWN) is None


def test_a_mesh_whose_topology_changes(scene, kernels):
    row = build.cube("Row")
    build.key(row.modifiers.new("Array", "ARRAY"), "count", {1: 1, 4: 4})
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        for count in range(1, 5):
            go_to(scene, game)
            origins = [(2 * n + 0.1, 0.3, 9) for n in range(5)]
            assert assert_rays_match(scene, game, origins, [DOWN] * 5) == count
            game.step()


def test_a_modifier_sees_its_object_move(scene):
    build.cube("Half", location=(3, 0, 0)).modifiers.new(
        "Mirror", "MIRROR"
    ).mirror_object = build.add("Plane")
    with playgraph.Game(scene) as game:
        assert game.ray_cast((-3, 0, 9), DOWN)
        game.objects["Plane"].location.x = -5
        assert game.ray_cast((-13, 0, 9), DOWN) and not game.ray_cast((-3, 0, 9), DOWN)


def scatter(name, prototype):
    """An object whose Geometry Nodes put `prototype`, an input, on each of its vertices."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", socket_type="NodeSocketGeometry")
    socket = tree.interface.new_socket("Prototype", socket_type="NodeSocketObject")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = (
        "NodeGroupInput",
        "GeometryNodeObjectInfo",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    inputs, info, instancer, outputs = map(tree.nodes.new, kinds)
    tree.links.new(inputs.outputs[0], instancer.inputs["Points"])
    tree.links.new(inputs.outputs[1], info.inputs[0])
    tree.links.new(info.outputs["Geometry"], instancer.inputs["Instance"])
    tree.links.new(info.outputs["Scale"], instancer.inputs["Scale"])
    tree.links.new(instancer.outputs[0], outputs.inputs[0])
    obj = build.add(name, build.grid_mesh(1))
    modifier = obj.modifiers.new("Nodes", "NODES")
    modifier.node_group = tree
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, socket.identifier).value = prototype
    else:
        modifier[socket.identifier] = prototype
    return obj


def test_geometry_nodes_instances_are_hit(scene):
    scatter("Forest", build.cube("Tree", location=(50, 0, 0), scale=(0.2, 0.2, 1))).location.z = 1
    with playgraph.Game(scene) as game:
        hit = game.ray_cast((1.1, 1.1, 9), DOWN)
        assert (hit.object.name, hit.distance, game.ray_cast((0, 0, 9), DOWN)) == (
            "Forest",
            7,
            None,
        )
        game.objects["Tree"].scale.z = 3
        assert game.ray_cast((1.1, 1.1, 9), DOWN).distance == 5


def test_geometry_nodes_see_what_an_empty_instances(scene):
    grove = build.collection("Grove")
    build.key(build.cube("Tree", into=grove), "location", {1: (0, 0, 0), 5: (0, 0, 4)})
    scatter("Forest", build.instance("Grove", grove, location=(50, 0, 0)))
    with playgraph.Game(scene, rate=24) as game:
        for height in (1, 2, 3):
            assert game.ray_cast((1.1, 1.1, 9), DOWN).position.z == pytest.approx(height)
            go_to(scene, game)
            assert_same_meshes(presented(game), scene)
            game.step()


def test_objects_with_the_same_mesh_and_different_modifiers(scene):
    mesh, parent = build.cube_mesh(), build.add("Parent", scale=(1, 1, 2))
    for number, count in enumerate((1, 2, 2, 3)):
        row = build.add(str(number), mesh, parent, location=(0, 3 * number, 0))
        row.modifiers.new("Array", "ARRAY").count = count
    with playgraph.Game(scene) as game:
        origins = [(2 * x + 0.1, 3 * y + 0.3, 9) for x in range(3) for y in range(4)]
        assert assert_rays_match(scene, game, origins, [DOWN] * 12) == 8


def test_a_mesh_in_edit_mode_is_played_as_edited(scene):
    bpy.context.view_layer.objects.active = build.cube("Edited")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.extrude_region_move(TRANSFORM_OT_translate={"value": (0, 0, 3)})
    with playgraph.Game(scene) as game:
        assert game.ray_cast((0, 0, 9), DOWN).distance == 5
    assert bpy.context.mode == "EDIT_MESH"


def test_the_bvh_keeps_up_as_things_move_appear_and_go(scene, kernels):
    build.add("Ball", build.sphere_mesh(), hide_viewport=True)
    random, balls = np.random.default_rng(0), {}
    with playgraph.Game(scene, kernels=kernels.name) as game:
        for cell in random.integers(40, size=300).tolist():
            ball, place = balls.pop(cell, None), (cell + int(random.integers(2))) % 40
            if place in balls or (ball and random.random() < 0.5):
                ball and ball.destroy()
            else:
                balls[place] = ball or game.spawn("Ball")
                balls[place].location = (3 * place, 0, 0)
            game.step(int(random.integers(2)))
            hits = game.ray_cast_many([(3 * n, 0, 9) for n in range(40)], DOWN)
            found = {n: game.objects[row] for n, row in enumerate(hits.object_index) if row >= 0}
            assert found == balls


def test_a_ray_has_a_length_and_any_direction_vector(scene):
    build.add("Ball", build.sphere_mesh(), location=(0, 0, -10))
    with playgraph.Game(scene) as game:
        assert game.ray_cast((0, 0, 0), Vector((0, 0, -7))).distance == pytest.approx(9)
        assert game.ray_cast((0, 0, 0), DOWN, distance=8.9) is None
        assert game.ray_cast((0, 0, 0), (0, 0, 1)) is None


def test_other_cameras_and_marker_cuts(scene):
    for name, x in itertools.zip_longest("AB", (0, 100)):
        build.cube(f"Crate {name}", location=(x, 0, 0))
        marker = scene.timeline_markers.new(name, frame=1 + x // 50)
        marker.camera = build.camera(name, location=(x, 0, 10), hide_viewport=True)
    with playgraph.Game(scene, rate=24) as game:
        for _ in range(4):
            go_to(scene, game)
            assert game.camera.name == scene.camera.name
            assert [obj.name for obj in game.visible_objects()] == [f"Crate {scene.camera.name}"]
            game.step()
        assert game.pick(5, 5, camera="A", size=(11, 11)).object.name == "Crate A"
        game.camera = scene.objects["A"]
        game.camera.rotation_euler.x = math.pi
        assert game.visible_objects() == []
