"""What a game shows at each frame, and what Blender makes of a baked scene, to compare."""

import math

import bpy
import numpy as np

import oracle
from playgraph.runtime.session.bake.baker import Baker


def source_name(obj):
    name, _, ending = obj.name.partition(".baked")
    return name + ending[-4:] if obj.type == "META" and "." in ending else name


def picture(scene):
    """The vertices of all that is drawn, and the camera's matrix."""
    layer = scene.view_layers[0]
    vertices = oracle.drawn_vertices(scene)
    camera = scene.camera and scene.camera.evaluated_get(layer.depsgraph)
    return vertices, camera and np.array(camera.matrix_world)


def matrices(scene):
    """By the name of its source, the matrix of each object that is not hidden."""
    found, layer = {}, scene.view_layers[0]
    layer.update()
    for obj in scene.objects:
        evaluated = obj.evaluated_get(layer.depsgraph)
        if not evaluated.hide_viewport and not obj.name.startswith("Carrier"):
            found.setdefault(source_name(obj), []).append(np.array(evaluated.matrix_world))
    return found


def game_matrices(game):
    found = {}
    for obj, matrix in zip(game.objects, game.world_matrices(), strict=True):
        if obj.visible:
            found.setdefault(obj.name, []).append(matrix)
    return found


def bake_and_watch(game, ticks, each_tick=lambda tick: None, shapes=True):
    """Returns the baker, and by the number of each frame that falls on a tick, what was shown."""
    baker, shown = Baker(game._session), {}
    for tick in range(ticks + 1):
        if tick:
            each_tick(tick)
            game.step()
        if game.ended:
            break
        frame = tick / baker._samples.ticks_per_frame
        if abs(frame - round(frame)) < 1e-6:
            shown[round(frame)] = game_matrices(game), shapes and picture(oracle.presented(game))
    return baker, shown


def go_to(scene, frames_in):
    whole = math.floor(frames_in)
    scene.frame_set(scene.frame_start + whole, subframe=frames_in - whole)


def assert_same_sets(actual, expected, what):
    assert len(actual) == len(expected), what
    for each in expected:
        errors = [oracle.error(one, each) for one in actual if one.shape == each.shape]
        assert min(errors, default=math.inf) <= oracle.TOLERANCE, (
            f"{what}: {min(errors, default=0)}"
        )


def assert_shows(scene, shown, has_crowd=False):
    assert shown
    for frame, (worlds, seen) in shown.items():
        go_to(scene, frame)
        found = matrices(scene)
        assert found.keys() == worlds.keys(), f"frame {frame}"
        for name, expected in worlds.items():
            assert_same_sets(found[name], expected, f"{name} at frame {frame}")
        if seen:
            vertices, camera = picture(scene)
            if has_crowd:  # The game shows its skins merged.
                oracle.assert_same_points(vertices, seen[0])
            else:
                assert_same_sets(vertices, seen[0], f"shapes at frame {frame}")
            if seen[1] is not None:
                oracle.assert_close(camera, seen[1], f"camera at frame {frame}")


def assert_plain(scene):
    """Nothing but keys moves it, and nothing of Playgraph's is in it."""
    assert scene.rigidbody_world is None
    for obj in scene.objects:
        assert not (obj.constraints or obj.rigid_body or obj.rigid_body_constraint), obj.name
        assert not (obj.animation_data and obj.animation_data.drivers), obj.name
        assert not (obj.animation_data and obj.animation_data.nla_tracks), obj.name
        assert not obj.is_property_set("playgraph", ghost=False), obj.name
        assert "playgraph" not in obj, obj.name
    assert not [each for each in bpy.data.user_map() if "playgraph_temporary" in each]


def baked(scene, name):
    """The objects that stand for that one, the oldest first."""
    return sorted((o for o in scene.objects if source_name(o) == name), key=lambda o: o.name)


def at(scene, frames_in, block):
    """That data-block as Blender evaluates it then."""
    go_to(scene, frames_in)
    return block.evaluated_get(scene.view_layers[0].depsgraph)


def logic_of(game):
    return game._session.runner().api.modules["bge.logic"]


def material(name, colour=(1, 1, 1, 1)):
    made = bpy.data.materials.new(name)
    if made.node_tree is None:
        made.use_nodes = True
    base_colour(made).default_value = colour
    return made


def base_colour(of):
    return of.node_tree.nodes["Principled BSDF"].inputs["Base Color"]


def world(name, colour):
    made = bpy.data.worlds.new(name)
    if made.node_tree is None:
        made.use_nodes = True
    sky(made).default_value = colour
    return made


def sky(of):
    return of.node_tree.nodes["Background"].inputs["Color"]
