"""Blender's own answers, and a picture of the user's data to compare before and after play."""

import math
import re
from collections import defaultdict

import bpy
import numpy as np
from mathutils import Vector
from mathutils.kdtree import KDTree

TOLERANCE = 1e-4


def go_to(scene, game):
    """Put Blender's timeline at the game's time."""
    frame = scene.frame_start + game.time * scene.render.fps / scene.render.fps_base
    whole = math.floor(frame + 1e-6)
    scene.frame_set(whole, subframe=max(0.0, frame - whole))


def blender_worlds(scene):
    """By name, the matrix of each object that Blender shows, collection instances included."""
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    layer.update()
    worlds = defaultdict(list)
    for obj in scene.objects:
        if obj.visible_get(view_layer=layer):
            worlds[obj.name].append(np.array(obj.evaluated_get(layer.depsgraph).matrix_world))
    seen = set()
    for each in layer.depsgraph.object_instances:
        parent = each.parent and each.parent.original
        if each.is_instance and parent.instance_type == "COLLECTION":
            # A curve or text comes twice: as itself and as the mesh that it makes.
            matrix = np.array(each.matrix_world)
            if each.object.type == each.object.original.type and parent.visible_get(
                view_layer=layer
            ):
                identity = parent.name, each.object.name, tuple(each.persistent_id)
                if identity not in seen:
                    seen.add(identity)
                    worlds[each.object.name].append(matrix)
    return worlds


def error(actual, expected):
    expected = np.asarray(expected, float)
    return np.abs(np.asarray(actual, float) - expected).max() / max(1.0, np.abs(expected).max())


def assert_close(actual, expected, what=""):
    assert error(actual, expected) <= TOLERANCE, f"{what}\n{actual}\nis not\n{expected}"


def assert_matches_now(scene, game, skip=()):
    expected, actual = blender_worlds(scene), defaultdict(list)
    for obj, matrix in zip(game.objects, game.world_matrices(), strict=True):
        if obj.visible:
            actual[obj.name].append(matrix)
    counts = [{name: len(each) for name, each in side.items()} for side in (actual, expected)]
    assert counts[0] == counts[1]
    for name in expected.keys() - set(skip):
        left = actual[name]
        for matrix in expected[name]:
            nearest = left.pop(int(np.argmin([error(each, matrix) for each in left])))
            assert_close(nearest, matrix, f"{name} at tick {game.tick}")


def assert_plays_like_blender(scene, game, ticks, skip=()):
    for tick in range(ticks + 1):
        game.step(1 if tick else 0)
        go_to(scene, game)
        assert_matches_now(scene, game, skip)


def assert_rays_match(scene, game, origins, directions):
    """Returns how many hit. Normals are Blender 5's, since 4.2 skews them under uneven scale."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    many, objects = game.ray_cast_many(origins, directions), list(game.objects)
    for row, (origin, direction) in enumerate(zip(origins, directions, strict=True)):
        found, position, normal, face, obj, matrix = scene.ray_cast(
            depsgraph, Vector(origin), Vector(direction).normalized()
        )
        hit = game.ray_cast(origin, direction)
        assert found == (hit is not None) == many.hit[row], f"ray {row}: {obj} and {hit}"
        if found:
            assert (hit.object.name, hit.face_index) == (obj.name, face)
            assert hit.object is objects[many.object_index[row]]
            assert_close(hit.position, position)
            assert_close(
                [hit.distance, many.distance[row]], [(position - Vector(origin)).length] * 2
            )
            if bpy.app.version >= (5, 2) or matrix.to_3x3().is_orthogonal:
                assert np.allclose(hit.normal, normal, atol=1e-3)
    return int(many.hit.sum())


def user_data():
    """Every data-block's name and user count, and each value that animation or play could write."""
    from playgraph.runtime.blend.convert.parts import animated_parts
    from playgraph.runtime.blend.versions import action_curves

    state = {}
    for kind in bpy.data.bl_rna.properties:
        for block in getattr(bpy.data, kind.identifier) if kind.type == "COLLECTION" else ():
            # Blender 4.2 counts a user too many for the action of each node tree that it copies.
            is_miscounted = (
                kind.identifier == "actions"
                and bpy.app.version < (4, 4)
                and block.id_root == "NODETREE"
            )
            values = [is_miscounted or block.users, sorted(block.keys())]
            for part in animated_parts(block).values():
                data = part.animation_data
                curves = [*data.drivers, *(action_curves(data.action, data) if data.action else ())]
                values += [_resolved(part, curve.data_path) for curve in curves]
            state[kind.identifier, block.name_full] = values
    for obj in bpy.data.objects:
        matrices = obj.matrix_world, obj.matrix_basis, obj.matrix_parent_inverse
        state["transform", obj.name_full] = [np.array(matrices).tolist(), obj.parent, obj.mode]
    for block in bpy.data.collections:
        state["members", block.name_full] = [obj.name for obj in block.objects]
    for scene in bpy.data.scenes:
        state["frame", scene.name] = scene.frame_current, scene.frame_subframe, scene.camera
    return state


def _resolved(block, path):
    try:
        value = block.path_resolve(path)
    except ValueError:
        return None
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else value


def animated_paths(block):
    """The path from an object or a world to each property with keys, strips or a driver."""
    from playgraph.runtime.blend.versions import action_curves

    ways = ["", "node_tree.", "data.", "data.shape_keys.", "data.node_tree."]
    for index in range(len(getattr(block, "material_slots", ()))):
        ways += [f"material_slots[{index}].material.{tail}" for tail in ("", "node_tree.")]
    paths = set()
    for way in ways:
        part = _resolved_struct(block, way)
        if data := getattr(part, "animation_data", None):
            users = [data, *(strip for track in data.nla_tracks for strip in track.strips)]
            keyed = [c for user in users if user.action for c in action_curves(user.action, user)]
            for curve in (*keyed, *data.drivers):
                is_transform = not way and re.match(r"(delta_)?(loc|rot|scale)", curve.data_path)
                if not is_transform and _resolved(part, curve.data_path) is not None:
                    paths.add(f"{way}{curve.data_path}".replace(".[", "["))
    return sorted(paths)


def _resolved_struct(block, way):
    try:
        return block.path_resolve(way[:-1]) if way else block
    except ValueError:
        return None


def assert_values_match(block, animated, paths):
    """Blender's timeline writes its values to the originals, where this reads them."""
    for path in paths:
        actual, expected = animated.value(path), _resolved(block, path)
        if isinstance(expected, str):
            assert actual == expected
        else:
            assert_close(actual, expected, f"{block.name}: {path}")


def drawn_meshes(scene, read):
    """What `read` makes of each instance that has a mesh. They do not outlast the loop."""
    scene.view_layers[0].update()
    return [
        read(each)
        for each in scene.view_layers[0].depsgraph.object_instances
        if each.object.type == "MESH"
        and len(each.object.data.vertices)
        and any(each.matrix_world.to_scale())  # A spare object is shrunk to nothing.
    ]


def drawn_vertices(scene):
    """Each drawn mesh's vertices in world space, instances included."""

    def read(each):
        points = np.empty((len(each.object.data.vertices), 3), np.float32)
        each.object.data.vertices.foreach_get("co", points.ravel())
        matrix = np.array(each.matrix_world)
        return points @ matrix[:3, :3].T + matrix[:3, 3]

    return drawn_meshes(scene, read)


def assert_same_meshes(shown, scene):
    actual, expected = drawn_vertices(shown), drawn_vertices(scene)
    assert len(actual) == len(expected)
    for mesh in expected:
        assert min(error(each, mesh) for each in actual if each.shape == mesh.shape) <= TOLERANCE


def assert_same_points(actual, expected):
    """However they are divided among meshes."""
    actual, expected = (np.concatenate([np.empty((0, 3)), *each]) for each in (actual, expected))
    assert len(actual) == len(expected)
    tree = KDTree(len(actual))
    for index, point in enumerate(actual.tolist()):
        tree.insert(point, index)
    tree.balance()
    farthest = max((tree.find(point)[2] for point in expected.tolist()), default=0.0)
    assert farthest <= TOLERANCE * np.abs(expected).max(initial=1.0)


def presented(game, *frame, **options):
    display = game._runtime.show()
    display.present(*frame, **options)
    return display.scene
