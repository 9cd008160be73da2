"""Skins in play: rays and bounds are Blender's, and only skins that a ray reaches are deformed."""

import itertools

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_rays_match, go_to, user_data
from playgraph.runtime.blend.convert.geometry import own_geometry
from playgraph.runtime.core.pose.skin import Skin
from playgraph.runtime.core.spatial import EVERYTHING
from playgraph.runtime.scene.library import Library
from playgraph.runtime.scene.objects import entity_of, slot_of
from playgraph.runtime.scene.queries.hits import hit_from
from playgraph.runtime.scene.systems import evaluated_shapes, skin_shapes
from random_rig import random_action, random_rig
from random_skin import evaluated, random_skin

DOWN = (0, 0, -1)


def assert_shaped_like_blender(game, ours, obj):
    """Blender must be in the same state as the game."""
    theirs, runtime = own_geometry(evaluated(obj)), game._runtime
    (geometry,) = runtime.bvh.geometries_of([entity_of(ours)])
    assert_close(geometry.vertices, theirs.vertices)
    assert_close(ours.node.bounding_box, theirs.bounds)
    low, high = runtime.graph.nodes.bounds[slot_of(ours)]
    assert (low <= theirs.bounds[0] + 1e-5).all() and (high >= theirs.bounds[1] - 1e-5).all()


def rays_at(dice, obj, count=12):
    """Rays that meet some of its triangles squarely."""
    geometry, world = own_geometry(evaluated(obj)), np.array(evaluated(obj).matrix_world)
    corners = geometry.vertices[dice.choice(geometry.triangles, count)]
    corners = corners @ world[:3, :3].T + world[:3, 3]
    points = np.einsum("nc,nci->ni", dice.dirichlet((3, 3, 3), count), corners)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    directions = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return points - 3 * directions, directions


def character(name="Skin", **values):
    """A cube that the forearm carries from about x = 0 to x = 3 in ten frames."""
    rig = build.waving_rig(f"{name}Rig", **values)
    return build.skin(build.add(name, build.cube_mesh().copy(), rig), rig, "Fore")


@pytest.fixture
def work(monkeypatch):
    """Counts the skins that our kernels deform, and those that Blender does."""
    counts, deform, read = (
        {"ours": 0, "blender": 0},
        Skin.deform,
        evaluated_shapes.evaluated_geometry,
    )

    def counted_deform(skin, kernels, poses, *rest):
        counts["ours"] += len(poses)
        return deform(skin, kernels, poses, *rest)

    def counted_read(objects, depsgraph):
        counts["blender"] += len(objects)
        return read(objects, depsgraph)

    monkeypatch.setattr(Skin, "deform", counted_deform)
    monkeypatch.setattr(evaluated_shapes, "evaluated_geometry", counted_read)
    return counts


LATER = None, "SUBSURF", None, "WEIGHTED_NORMAL", "SOLIDIFY", None, "TRIANGULATE", "SMOOTH", "WAVE"


@pytest.mark.parametrize("seed", range(9))
def test_a_random_character_is_hit_and_bounded_as_in_blender(scene, kernels, seed):
    dice = np.random.default_rng(seed)
    rig = random_rig(dice, bones=7, location=dice.uniform(-3, 3, 3), scale=dice.uniform(0.5, 2, 3))
    random_action(dice, rig, "Dance")
    if seed % 4 == 2:  # Which Blender must pose.
        build.drive(rig.pose.bones["1"], "scale", 1, "1 + frame / 20")
    obj, later = random_skin(dice, rig), LATER[seed % len(LATER)]
    if later:
        obj.modifiers.new(later, later)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        skins, ours = game._runtime.skins, game.objects["Skin"]
        assert not skins.obstacles(entity_of(ours))
        assert skins.is_bounded[slot_of(ours)] == (later != "WAVE")
        for ticks in (0, 7, 11):
            game.step(ticks)
            go_to(scene, game)
            assert assert_rays_match(scene, game, *rays_at(dice, obj)) == 12
            assert_shaped_like_blender(game, ours, obj)
            game._runtime.bvh.index().validate()


def crowd(game, count):
    """Spawn them in a row along Y, each at its own speed."""
    skins = []
    for number in range(count):
        rig = game.spawn("SkinRig")
        rig.location = 0, 20 * number, 0
        rig.play(speed=0.01 * (number + 1))
        skins += rig.children
    game.step()
    return skins


@pytest.mark.parametrize("later", [None, "SUBSURF"])
def test_a_ray_deforms_only_the_nearest_skin_that_it_hits(scene, kernels, work, later):
    obj = character()
    obj.hide_viewport = obj.parent.hide_viewport = True
    if later:
        obj.modifiers.new(later, later)
    side, other = ("blender", "ours") if later else ("ours", "blender")
    with playgraph.Game(scene, kernels=kernels.name) as game:
        skins = crowd(game, 8)
        assert game.ray_cast((50, 0, 0), DOWN) is None
        assert work == {side: 0, other: 0}
        for _ in range(2):
            assert game.ray_cast((0, 500, 0), (0, -1, 0)).object is skins[-1]
            assert work == {side: 1, other: 0}
        hits = game.ray_cast_many([(0, 20, 9), (0, 40, 9), (9, 0, 9)], DOWN)
        assert hits.hit.tolist() == [True, True, False]
        assert game.objects_in_sphere((0, 60, 0), 1.0) == [skins[3]]
        assert game.objects_in_sphere((0, 0, 0), 500.0) == skins
        assert work == {side: 4, other: 0}
        crossed = [hit.object for hit in game.ray_cast_all((0.1, -9, 0.2), (0, 1, 0))]
        assert crossed == [skin for skin in skins for _ in range(2)]


def test_copies_in_one_pose_share_their_triangles(scene, work):
    group, obj = build.collection("Character"), character()
    for each in (obj, obj.parent):
        group.objects.link(each)
        scene.collection.objects.unlink(each)
    for number in range(5):
        build.instance(
            f"Copy{number}", group, location=(0, 9 * number, 0), rotation_euler=(0, 0, number)
        )
    with playgraph.Game(scene) as game:
        game.step(2)
        assert game.ray_cast_many([(0, 9 * number, 9) for number in range(5)], DOWN).hit.all()
        assert work == {"ours": 1, "blender": 0}


def test_the_triangles_that_are_kept_are_bounded(scene, monkeypatch):
    monkeypatch.setattr(skin_shapes, "_MOST_TRIANGLES", 3 * 12)
    obj = character()
    obj.hide_viewport = obj.parent.hide_viewport = True
    with playgraph.Game(scene) as game:
        skins, bvh = crowd(game, 8), game._runtime.bvh
        for number in (*range(8), *range(8)):
            assert game.ray_cast((0, 20 * number, 9), DOWN).object is skins[number]
            assert len(bvh.mesh_cache.geometries) <= 4
        assert len(game.ray_cast_all((0.1, -9, 0.2), (0, 1, 0))) == 16
        for skin in skins:
            skin.parent.destroy()
        assert game.ray_cast((0, 0, 9), DOWN) is None
        assert not bvh.mesh_cache.geometries
        bvh.index().validate()


def test_regions_and_views_go_by_exact_bounds(scene):
    obj = character()
    key = build.shape_key(obj, lambda point: (0, 5, 0), {1: 0.0})
    scene.camera = build.camera(location=(0, 4, 9))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2
    build.cube("Box", location=(0, 4, 0))
    with playgraph.Game(scene) as game:
        skin, box = game.objects["Skin"], game.objects["Box"]
        for value, found in ((0.0, [box]), (0.8, [skin, box]), (0.1, [box])):
            skin.set_value(f'data.shape_keys.key_blocks["{key.name}"].value', value)
            assert set(game.objects_in_sphere((0, 4, 0), 0.5)) == set(found)
            assert set(game.objects_in_box((-1, 3.5, -1), (1, 4.5, 1))) == set(found)
            assert set(game.visible_objects()) == set(found)
            assert len(game.overlapping_pairs()) == len(found) - 1
            assert (game.ray_cast((0, 4, 9), DOWN, ignore=box) is not None) == (skin in found)


def test_a_driven_shape_key_follows_its_driver(scene):
    obj = character()
    key = build.shape_key(obj, lambda point: (0, 2 * point.x, 0), {1: 0.0})
    build.drive(key, "value", -1, "frame / 10")
    with playgraph.Game(scene) as game:
        for _ in range(2):
            game.step(7)
            go_to(scene, game)
            assert_shaped_like_blender(game, game.objects["Skin"], obj)
            game.objects["Skin"].set_value("color", (1, 0, 0, 1))


def _move_mesh(game, obj):
    game.objects["Skin"].location = obj.location = (1, 2, 3)


def _set_bone(game, obj):
    game.objects["SkinRig"].bones["Fore"].scale = obj.parent.pose.bones["Fore"].scale = (1, 3, 2)


def _mute_modifier(game, obj):
    game.objects["Skin"].set_value('modifiers["Armature"].show_viewport', False)
    obj.modifiers[0].show_viewport = False


def _stop_deforming(game, obj):
    game.objects["SkinRig"].set_value('data.bones["Fore"].use_deform', False)
    obj.parent.data.bones["Fore"].use_deform = False


def _swap_mesh(game, obj):
    game.objects["Skin"].replace_mesh(build.sphere_mesh(1))
    obj.data = bpy.data.meshes[game.objects["Skin"].mesh]


@pytest.mark.parametrize(
    ("change", "obstacle"),
    [
        (_move_mesh, None),
        (_set_bone, None),
        (_mute_modifier, "modifiers"),
        (_stop_deforming, "use_deform"),
        (_swap_mesh, "another mesh"),
    ],
)
def test_a_skin_follows_what_logic_changes(scene, change, obstacle):
    obj, dice = character(), np.random.default_rng(0)
    with playgraph.Game(scene) as game:
        game.step(9)
        go_to(scene, game)
        assert_rays_match(scene, game, *rays_at(dice, obj))
        change(game, obj)
        go_to(scene, game)
        assert assert_rays_match(scene, game, *rays_at(dice, obj)) == 12
        assert_shaped_like_blender(game, game.objects["Skin"], obj)
        obstacles = game._runtime.skins.obstacles(entity_of(game.objects["Skin"]))
        assert [obstacle in each for each in obstacles] == [True] * bool(obstacle)


def test_a_skin_with_its_own_mesh_back_returns_to_the_kernels(scene, work):
    obj = character()
    with playgraph.Game(scene) as game:
        skin = game.objects["Skin"]
        for mesh in (build.sphere_mesh(1), obj.data):
            skin.replace_mesh(mesh)
            assert game.ray_cast((0.1, 0.1, 9), DOWN).object is skin
        assert work == {"ours": 1, "blender": 1}


def test_a_skin_keeps_its_last_pose_when_its_armature_is_destroyed(scene):
    obj = character()
    obj.parent = None
    with playgraph.Game(scene) as game:
        game.step(9)
        before = game.objects["Skin"].node.bounding_box
        game.objects["SkinRig"].destroy()
        game.step(9)
        assert_close(game.objects["Skin"].node.bounding_box, before)
        assert game.ray_cast((*before.mean(axis=0)[:2], 9), DOWN)


def test_a_ray_between_ticks_sees_a_bone_follow_its_moved_target(scene):
    obj, target, dice = character(), build.add("Target"), np.random.default_rng(0)
    build.constrain(obj.parent.pose.bones["Fore"], "COPY_LOCATION", target=target)
    with playgraph.Game(scene) as game:
        for x in (0, 7, -7):
            game.objects["Target"].location = target.location = x, 0, 0
            go_to(scene, game)
            assert assert_rays_match(scene, game, *rays_at(dice, obj)) == 12


def test_an_invisible_skin_is_found_only_in_the_invisible_index(scene, kernels):
    obj = character()
    with playgraph.Game(scene, kernels=kernels.name) as game:
        skin, runtime = game.objects["Skin"], game._runtime
        skin.visible = False
        for _ in range(3):
            game.step(8)
            go_to(scene, game)
            (origin,), (direction,) = rays_at(np.random.default_rng(0), obj, 1)
            expected = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), origin, direction)
            assert game.ray_cast(origin, direction) is None
            found = runtime.invisible_index.ray_cast(origin, direction, 99.0, EVERYTHING)
            assert_close(hit_from(runtime, found).position, expected[1])


def test_smooth_by_angle_leaves_a_skin_to_the_kernels(scene, work):
    tree = bpy.data.node_groups.new("Smooth", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [
        *map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeSetShadeSmooth", "NodeGroupOutput"))
    ]
    for before, after in itertools.pairwise(nodes):
        tree.links.new(before.outputs[0], after.inputs[0])
    character().modifiers.new("Smooth", "NODES").node_group = tree
    with playgraph.Game(scene) as game:
        assert game.ray_cast((0, 0, 9), DOWN)
        assert work == {"ours": 1, "blender": 0}


def test_a_library_brings_skins_and_takes_them_away(scene, tmp_path, work):
    character().modifiers.new("Mirror", "MIRROR")
    bpy.data.objects["Skin"].modifiers.move(1, 0)
    file = build.save(tmp_path / "cast.blend")
    scene.frame_set(3, subframe=0.4)
    expected = own_geometry(evaluated(bpy.data.objects["Skin"])).bounds
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    before = user_data()
    with playgraph.Game(bpy.context.scene) as game:
        for _ in range(2):
            library = Library(game._runtime, file, "Scene")
            game.step(6)
            assert_close(game.objects["Skin"].node.bounding_box, expected)
            assert game.ray_cast((*expected.mean(axis=0)[:2], 9), DOWN)
            library.free()
            assert game.ray_cast((*expected.mean(axis=0)[:2], 9), DOWN) is None
            assert not bpy.data.meshes
    assert work["blender"] == 0 and user_data() == before


@pytest.mark.parametrize("seed", range(3))
def test_the_kernels_agree_with_the_proxies_whatever_logic_does(scene, seed):
    dice, group = np.random.default_rng(seed), build.collection("Character", linked=True)
    rig = random_rig(dice, bones=5)
    for name in ("Run", "Walk"):
        random_action(dice, rig, name)
    for each in (rig, random_skin(dice, rig)):
        group.objects.link(each)
        scene.collection.objects.unlink(each)
    build.instance("Copy", group, location=(9, 0, 0), scale=(1, 2, 1))
    with playgraph.Game(scene) as game:
        bvh = game._runtime.bvh
        for _ in range(16):
            obj, other = (
                game.objects[int(each)] for each in dice.integers(len(game.objects), size=2)
            )
            match dice.integers(6):
                case 0 | 1:
                    game.spawn(obj).location = dice.uniform(-9, 9, 3)
                case 2 if len(game.objects) > 8:
                    obj.destroy()
                case 3 if obj.type == "ARMATURE":
                    obj.play("Run", speed=dice.random(), layer=1, weight=0.5)
                case 4 if other.parent is None and other is not obj and not obj.children:
                    obj.set_parent(other)
                case _:
                    obj.scale = dice.uniform(0.7, 1.4, 3)
            game.step(int(dice.integers(3)))
            skins = [each for each in game.objects if each.name == "Skin"]
            entities = list(map(entity_of, skins))
            expected = bvh._evaluated.of(entities)
            for skin, ours, theirs in zip(
                skins, bvh.geometries_of(entities), expected, strict=True
            ):
                assert_close(ours.vertices, theirs.vertices)
                assert_close(skin.node.bounding_box, theirs.bounds)
                point = skin.node.world @ (*theirs.vertices[theirs.triangles[0]].mean(axis=0), 1)
                hits = game.ray_cast_all(point[:3] + np.array((0, 0, 1)), DOWN)
                assert any(hit.object is skin for hit in hits)
            bvh.index().validate()


@pytest.mark.parametrize("modifier", ["TRIANGULATE", "BEVEL"])
def test_a_skin_that_leaves_its_instance_stays_on_its_armature(scene, modifier):
    group, obj = build.collection("Character"), character()
    obj.modifiers.new("Later", modifier)
    for each in (obj, obj.parent):
        group.objects.link(each)
        scene.collection.objects.unlink(each)
    build.instance("Copy", group, location=(9, 0, 0), rotation_euler=(0, 0, 1))
    with playgraph.Game(scene) as game:
        game.step(9)
        before = (skin := game.objects["Skin"]).node.bounding_box
        skin.set_parent(None)
        assert_close(skin.node.bounding_box, before)
