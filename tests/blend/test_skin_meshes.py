"""Skins, as they are read and deformed by the kernels, against Blender's Armature modifier."""

import bpy
import numpy as np
import pytest

import build
from oracle import assert_close, user_data
from playgraph.runtime.blend.convert.geometry import own_geometry
from playgraph.runtime.blend.convert.scene import ConvertedScene
from playgraph.runtime.blend.convert.temporary_ids import TemporaryIds
from playgraph.runtime.blend.convert.triangulation import Triangulator
from playgraph.runtime.core.animation.curve_table import CurveTable
from playgraph.runtime.core.kernels import load_kernels
from playgraph.runtime.scene.evaluation.skin_meshes import SkinMeshes
from random_skin import add_shape_keys, evaluated, limbs, random_skin, weigh


def read(scene):
    converted = ConvertedScene(scene, CurveTable(load_kernels("numpy")), TemporaryIds())
    SkinMeshes(scene).read(converted.definitions.values())
    return {obj: each.skin for obj, each in converted.definitions.items()}


def assert_deforms_like_blender(scene, kernels, obj, rig):
    mesh, rows, expected = read(scene)[obj].mesh, [], []
    for frame in (1, 4, 8):
        scene.frame_set(frame, subframe=0.4)
        world, keys = np.array(evaluated(obj).matrix_world), obj.data.shape_keys
        poses = [np.array(bone.matrix) for bone in evaluated(rig).pose.bones]
        weights = [each.read(each.holder(keys)) for each in mesh.shape_channels]
        rows.append((poses, np.linalg.inv(world) @ evaluated(rig).matrix_world, weights, world))
        expected.append(own_geometry(evaluated(obj)))
    *state, worlds = (np.array(column, float) for column in zip(*rows, strict=True))
    crowd = mesh.skin.deform(kernels, *(np.concatenate([column] * 24) for column in state))
    in_world = mesh.skin.deform(kernels, *state, worlds)
    bounds = mesh.skin.bounds(kernels, *state[:2])
    triangulator = Triangulator()
    for row, theirs in enumerate(expected):
        (alone,) = mesh.skin.deform(kernels, *(column[row : row + 1] for column in state))
        assert_close(alone, theirs.vertices)
        assert_close(crowd[row::3], [theirs.vertices] * 24)
        assert_close(in_world[row], theirs.vertices @ worlds[row, :3, :3].T + worlds[row, :3, 3])
        assert (bounds[row, 0] <= theirs.bounds[0]).all()
        assert (bounds[row, 1] >= theirs.bounds[1]).all()
        ours = triangulator.geometry(mesh.faces, theirs.vertices)
        assert np.array_equal(ours.triangles, theirs.triangles)
        assert ours.surface.fingerprint() == theirs.surface.fingerprint()


@pytest.mark.parametrize("seed", range(12))
def test_a_random_skin_has_blenders_vertices_and_triangles(scene, kernels, seed):
    rng = np.random.default_rng(seed)
    rig = limbs(rng, scales=[None, (0.6, 1.5), (-2.0, 2.5)][seed % 3])
    rig.location, rig.rotation_euler, rig.scale = rng.uniform(0.5, 2, (3, 3))
    assert_deforms_like_blender(scene, kernels, random_skin(rng, rig), rig)


@pytest.mark.parametrize("kinds", [["MIRROR"], ["SUBSURF"], ["MIRROR", "SUBSURF"]])
def test_shape_keys_go_through_linear_modifiers(scene, kernels, kinds):
    rig = limbs(rng := np.random.default_rng(len(kinds)))
    obj = build.add("Skin", build.monkey_mesh().copy())
    for old, new in (("B0", "B.L"), ("B1", "B.R")):
        rig.data.bones[old].name = new
    weigh(rng, obj, [*rig.data.bones.keys(), "Other"])
    add_shape_keys(rng, obj)
    for block in obj.data.shape_keys.key_blocks:  # Away from the seam, which stays on the plane.
        for point, vertex in zip(block.data, obj.data.vertices, strict=True):
            point.co.x = point.co.x + 9 if abs(vertex.co.x) > 1e-4 else 0.0
    for kind in (*kinds, "ARMATURE"):
        obj.modifiers.new(kind, kind)
    obj.modifiers["ARMATURE"].object, before = rig, user_data()
    assert len(read(scene)[obj].mesh.skin.vertices) not in (507, 2 * 507)
    assert user_data() == before
    assert_deforms_like_blender(scene, kernels, obj, rig)


@pytest.mark.parametrize("preserves_volume", [False, True])
def test_a_bone_that_is_scaled_to_nothing(scene, kernels, preserves_volume):
    rig = limbs(rng := np.random.default_rng(1), scales=None)
    rig.pose.bones["B2"].scale = 0, 0, 0
    obj = build.add("Skin", build.monkey_mesh().copy())
    weigh(rng, obj, ["B0", "B1", "B2"])
    modifier = obj.modifiers.new("Armature", "ARMATURE")
    modifier.object, modifier.use_deform_preserve_volume = rig, preserves_volume
    assert_deforms_like_blender(scene, kernels, obj, rig)


def test_an_armature_parent_deforms_like_the_modifier(scene, kernels):
    rig = limbs(rng := np.random.default_rng(0))
    obj = build.cube("Skin", rig, parent_type="ARMATURE", location=(1, 0, 0))
    weigh(rng, obj, ["B1", "B2"])
    obj.vertex_groups.new(name="B3").add(range(8), 0.3, "REPLACE")
    assert_deforms_like_blender(scene, kernels, obj, rig)


def test_equal_meshes_on_equal_armatures_share_a_skin(scene):
    objects = []
    for name, bone in (("A", "Fore"), ("B", "Fore"), ("C", "Upper")):
        obj = build.add(name, build.cube_mesh().copy())
        objects.append(build.skin(obj, build.waving_rig(f"Rig{name}"), bone))
    first, second, third = map(read(scene).get, objects)
    assert first.mesh is second.mesh is not third.mesh


def _second_armature(obj, rig):
    obj.modifiers.new("Second", "ARMATURE").object = rig


def _wave_first(obj, rig):
    obj.modifiers.new("Wave", "WAVE")
    obj.modifiers.move(1, 0)


def _keys_before(kind):
    def change(obj, rig):
        build.shape_key(obj, lambda point: (-point.x, 0, 0), {1: 0.5})
        obj.modifiers.new(kind, kind)
        obj.modifiers.move(1, 0)

    return change


def _envelopes(obj, rig):
    obj.modifiers[0].use_bone_envelopes = True
    obj.vertex_groups[0].remove([0])


def _absolute_keys(obj, rig):
    obj.shape_key_add().id_data.use_relative = False


OBSTACLES = {
    "several armatures": _second_armature,
    '"Wave" comes before': _wave_first,
    "between its shape keys": _keys_before("SOLIDIFY"),
    'what "MIRROR" merges': _keys_before("MIRROR"),
    "envelopes": _envelopes,
    "absolute": _absolute_keys,
    "bendy": lambda obj, rig: setattr(rig.data.bones["Fore"], "bbone_segments", 3),
    "by its envelope": lambda _, rig: setattr(rig.data.bones["Fore"], "use_envelope_multiply", 1),
    "no vertex group": lambda obj, rig: obj.vertex_groups.clear(),
    "modifiers changes": lambda obj, _: build.key(obj.modifiers[0], "show_viewport", {1: 0, 5: 1}),
    "use_deform": lambda obj, rig: build.key(rig.data.bones["Fore"], "use_deform", {1: 1, 5: 0}),
}


@pytest.mark.parametrize("words", OBSTACLES)
def test_what_the_kernels_cannot_do_is_an_obstacle(scene, words):
    rig = build.waving_rig()
    obj = build.skin(build.add("Skin", build.cube_mesh().copy()), rig, "Fore")
    OBSTACLES[words](obj, rig)
    skin = read(scene)[obj]
    assert skin.mesh is None
    assert [words in each for each in skin.obstacles] == [True]
    assert not any(each.name.startswith("~") for each in bpy.data.scenes)
