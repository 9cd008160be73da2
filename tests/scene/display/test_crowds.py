"""Skins are drawn from our own vertices, many to a mesh, and only while they are in view."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import (
    assert_close,
    assert_same_meshes,
    assert_same_points,
    drawn_vertices,
    go_to,
    presented,
    user_data,
)
from playgraph.runtime.core.animation.pose_buffer import PoseBuffer
from random_skin import limbs, random_skin
from rebuilds import counted_rebuilds


def character(**values):
    rig = build.waving_rig(**values)
    return rig, build.skin(build.cube("Body", rig), rig, "Fore")


def spawn_row(game, count, y=0):
    copies = [game.spawn("Rig") for _ in range(count)]
    for number, copy in enumerate(copies):
        copy.location = 3 * (number + 1), y, 0
    return copies


def in_a_row(scene, numbers):
    """Blender's own vertices, repeated at those places of a row."""
    return [np.add(mesh, (3 * each, 0, 0)) for mesh in drawn_vertices(scene) for each in numbers]


def camera_view(game):
    cameras = game._runtime.cameras
    return [cameras.view(cameras.current())]


def armatures_in(shown):
    shown.view_layers[0].update()
    return [each for each in shown.view_layers[0].depsgraph.ids if each.id_type == "ARMATURE"]


@pytest.mark.parametrize("seed", range(6))
def test_a_crowd_has_blenders_vertices_in_a_few_meshes(scene, kernels, seed):
    random = np.random.default_rng(seed)
    rig = limbs(random)
    skin = random_skin(random, rig)
    skin.parent = rig
    skin.animation_data_clear()
    skin.scale = [1.5] * 3
    with playgraph.Game(scene, kernels=kernels.name) as game:
        spawn_row(game, 18)
        for _ in range(2):
            game.step(7)
            go_to(scene, game)
            drawn = drawn_vertices(shown := presented(game))
            assert_same_points(drawn, in_a_row(scene, range(19)))
        assert (len(drawn), armatures_in(shown)) == (3, [])


@pytest.mark.parametrize("seed", range(6))
def test_a_skin_anywhere_near_its_armature_is_where_blender_has_it(scene, seed):
    random = np.random.default_rng(seed)
    rig = limbs(random)
    build.key(rig, "rotation_euler", {1: (0, 0, 0), 11: (1, 2, 0)})
    for skin in (random_skin(random, rig), random_skin(random, rig)):
        for _ in range(2):
            scene.collection.objects.link(skin.copy())
    scene.frame_set(1)
    before = user_data()
    with playgraph.Game(scene) as game:
        for _ in range(3):
            go_to(scene, game)
            assert_same_meshes(presented(game), scene)
            assert armatures_in(presented(game)) == []
            game.step(7)
    scene.frame_set(1)
    assert user_data() == before


def test_a_crowd_is_blended_between_ticks_with_what_rides_its_bones(scene):
    rig = build.armature("Rig")
    bone = rig.pose.bones["Fore"]
    bone.rotation_mode = "XYZ"
    build.key(bone, "rotation_euler", {1: (0, 0, 0), 5: (0, 0, 3)})
    body = build.skin(build.cube("Body", rig), rig, "Fore")
    build.shape_key(body, lambda co: co, {1: 0, 5: 1})
    build.on_bone(build.cube("Sword", rig, location=(0, -1, 0)), "Fore")
    with playgraph.Game(scene, rate=24) as game:
        spawn_row(game, 16)
        display = game._runtime.show()
        for tick in range(3):
            display.store_previous()
            game.step()
            for blend in (0.0, 0.5):
                scene.frame_set(1 + tick, subframe=blend)
                drawn = drawn_vertices(presented(game, blend))
                assert_same_points(drawn, in_a_row(scene, range(17)))


def test_a_crowd_shows_shape_keys_that_are_mirrored(scene):
    _, body = character()
    build.shape_key(body, lambda co: (0, co.x, co.z), {1: 0, 11: 1})
    body.modifiers.new("Mirror", "MIRROR")
    body.modifiers.move(1, 0)
    with playgraph.Game(scene) as game:
        spawn_row(game, 16)
        game.step(9)
        go_to(scene, game)
        assert_same_points(drawn_vertices(shown := presented(game)), in_a_row(scene, range(17)))
        assert armatures_in(shown) == []


def test_a_pose_that_jumps_is_not_seen_on_its_way(scene):
    rig = build.armature("Rig")
    build.key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 3: (9, 0, 0)}, "CONSTANT")
    build.skin(build.cube("Body", rig), rig, "Fore")
    with playgraph.Game(scene, rate=24) as game:
        spawn_row(game, 2)
        for _ in range(3):
            game._runtime.show().store_previous()
            game.step()
            go_to(scene, game)
            assert_same_points(drawn_vertices(presented(game, 0.5)), in_a_row(scene, range(3)))


def test_hidden_and_destroyed_characters_leave_their_crowd(scene):
    character()
    with playgraph.Game(scene) as game:
        copies, left = spawn_row(game, 20), set(range(21))
        for number in (3, 20, 7, 11, 1, 12, 2):
            if number % 2:
                copies[number - 1].destroy()
            else:
                copies[number - 1].children[0].visible = False
            left.remove(number)
            game.step()
            go_to(scene, game)
            assert_same_points(drawn_vertices(presented(game)), in_a_row(scene, left))


@pytest.mark.parametrize("change", ["mesh", "modifier", "colour"])
def test_a_character_that_logic_changes_is_still_drawn_as_blender_would(scene, change):
    _, body = character()
    other = body.data.copy()
    other.vertices[0].co.z += 1
    with playgraph.Game(scene) as game:
        spawn_row(game, 17)
        game.step(6)
        go_to(scene, game)
        others = in_a_row(scene, range(1, 18))
        presented(game)
        if change == "mesh":
            game.objects["Body"].replace_mesh(other)
            body.data = other
        elif change == "modifier":
            game.objects["Body"].set_value('modifiers["Armature"].show_viewport', False)
            body.modifiers["Armature"].show_viewport = False
        else:
            game.objects["Body"].set_value("color", (1, 0, 0, 1))
        assert_same_points(drawn_vertices(presented(game)), others + drawn_vertices(scene))


def test_a_lone_skin_follows_a_constraint_that_reads_an_objects_local_space(scene):
    rig, _ = character()
    target = build.add("Target", location=(1, 2, 3))
    build.constrain(rig.pose.bones["Upper"], "COPY_LOCATION", target=target, target_space="LOCAL")
    with playgraph.Game(scene) as game:
        assert_same_meshes(presented(game), scene)


def test_what_points_at_a_skin_or_its_armature_follows_the_pose(scene):
    _, body = character()
    build.cube("Wrap", scale=[3] * 3).modifiers.new("Wrap", "SHRINKWRAP").target = body
    other = build.waving_rig("Other", location=(0, 9, 0))
    second = build.skin(build.cube("Second", other), other, "Fore")
    for each in (body, body, second, second):
        scene.collection.objects.link(each.copy())
    hook = build.cube("Hooked").modifiers.new("Hook", "HOOK")
    hook.object, hook.subtarget = other, "Fore"
    hook.vertex_indices_set([0, 1])
    with playgraph.Game(scene) as game:
        presented(game)
        game.step(9)
        go_to(scene, game)
        assert_same_meshes(presented(game), scene)


@pytest.mark.parametrize(("is_real", "segments"), [(False, 1), (True, 1), (False, 4)])
def test_a_character_is_culled_by_where_its_pose_puts_it(scene, is_real, segments):
    build.camera(rotation_euler=(np.pi / 2, 0, 0))
    rig = build.armature("Rig", location=(0, -20, 0))
    rig.data.bones["Fore"].bbone_segments = segments
    away = {1: (0, 0, 0), 4: (1, 0, 0), 5: (0, 0, -40), 6: (1, 0, -40), 7: (0, 0, 0), 9: (1, 0, 0)}
    build.key(rig.pose.bones["Fore"], "location", away)
    build.key(rig, "location", {1: (0, -20, 0), 9: (1, -20, 0)})
    body = build.skin(build.cube("Body", rig, show_axis=is_real), rig, "Fore")
    if segments > 1:
        body.data = body.data.copy()
        build.shape_key(body, lambda co: (0.1, 0, 0), {1: 0, 9: 1})
    for _ in range(2):
        scene.collection.objects.link(body.copy())
    with playgraph.Game(scene, rate=24) as game:
        display, layer = game._runtime.show(), game._runtime.show().scene.view_layers[0]
        for frame in range(2, 10):
            game.step()
            go_to(scene, game)
            drawn = drawn_vertices(presented(game, 1, camera_view(game)))
            assert_same_points(drawn, drawn_vertices(scene) if frame in (5, 6) else [])
        updates = []
        bpy.app.handlers.depsgraph_update_post.append(lambda shown, _: updates.append(shown))
        try:
            game.objects["Rig"].play(rig.animation_data.action.name)
            game.step()
            display.present(1, camera_view(game))
            layer.update()
        finally:
            bpy.app.handlers.depsgraph_update_post.pop()
        assert display.scene not in updates
        assert len(drawn_vertices(presented(game))) == 3  # As when shadows are shown.


def test_a_character_far_from_the_view_is_not_posed(scene, monkeypatch):
    build.camera(rotation_euler=(np.pi / 2, 0, 0))
    character(location=(0, -60, 0))
    mixed, mix = [], PoseBuffer.mix
    monkeypatch.setattr(PoseBuffer, "mix", lambda own, rows: mixed.extend(rows) or mix(own, rows))
    with playgraph.Game(scene) as game:
        display, counts = game._runtime.show(), []
        spawn_row(game, 5, y=-60)
        for y in (0, 0, 0, -120):
            mixed.clear()
            game.objects["Camera"].location.y = y
            display.store_previous()
            game.step()
            display.present(0.5, camera_view(game))
            counts.append((display.counts.visible, bool(mixed)))
        assert counts[1:] == [(0, False), (0, False), (6, True)]


@pytest.mark.parametrize("seed", range(5))
def test_no_pose_takes_a_skin_beyond_its_radius(scene, seed):
    random = np.random.default_rng(seed)
    rig = limbs(random, scales=(0.3, 3))
    build.key(rig.pose.bones["B0"], "location", {6: random.uniform(-40, 40, 3)}, "BEZIER")
    random_skin(random, rig)
    action = rig.animation_data.action.name
    with playgraph.Game(scene, rate=24) as game:
        skins, slots = game._runtime.skins, np.array([game.objects["Skin"]._slot()])
        armature = game.objects["Rig"]
        for change in (
            lambda: None,
            lambda: armature.play(action, mode="loop", layer=1, additive=True),
            lambda: armature.play(action, mode="loop", layer=1, weight=0.5, blend_in=0.2),
        ):
            change()
            for _ in range(12):
                game.step()
                state, skin = skins.state(slots), skins.mesh_of(slots[0]).skin
                (points,) = skin.deform(skins.kernels, *state, np.linalg.inv(state[1]))
                assert np.linalg.norm(points, axis=1).max() <= skins.radii(slots)[0] < np.inf
        armature.bones["B0"].location = 1e6, 0, 0
        assert skins.radii(slots)[0] > 1e6


def test_a_bone_that_logic_sets_is_shown_without_a_tick(scene):
    rig, _ = character()
    with playgraph.Game(scene) as game:
        copies = spawn_row(game, 3)
        presented(game)
        for armature in (game.objects["Rig"], *copies):
            armature.bones["Fore"].scale = rig.pose.bones["Fore"].scale = 1, 2, 3
        go_to(scene, game)
        assert_same_points(drawn_vertices(presented(game)), in_a_row(scene, range(4)))


def test_instances_and_rigs_that_blender_poses_join_crowds(scene):
    rig = build.waving_rig(into=(kit := build.collection("Kit")))
    build.skin(build.add("Body", build.cube_mesh(), rig, into=kit), rig, "Fore")
    for number in range(17):
        build.instance("Kit", kit, location=(3 * number, 5, 0), rotation_euler=(0, number, 0))
    driven, _ = character()
    build.drive(driven.pose.bones["Upper"], "scale", 0, "1 + frame / 9")
    with playgraph.Game(scene) as game:
        for _ in range(2):
            game.step(7)
            go_to(scene, game)
            drawn = drawn_vertices(shown := presented(game))
            assert_same_points(drawn, drawn_vertices(scene))
        assert (len(drawn), armatures_in(shown)) == (3, [])


def test_skins_outlive_their_armature_in_its_last_pose(scene):
    rig = build.waving_rig()
    body = build.skin(build.cube("Body"), rig, "Fore")
    for _ in range(2):
        scene.collection.objects.link(body.copy())
    with playgraph.Game(scene) as game:
        game.step(9)
        go_to(scene, game)
        presented(game)
        game.objects["Rig"].destroy()
        game.step(3)
        assert_same_meshes(presented(game), scene)


@pytest.mark.parametrize("start", ["TIMELINE", "LOOP"])
def test_a_destroyed_armature_keeps_what_its_drivers_last_gave(scene, start):
    rig = build.waving_rig()
    build.drive(rig.pose.bones["Upper"], "scale", 0, "1 + frame / 9")
    build.skin(build.cube("Body"), rig, "Fore")
    rig.playgraph.animation_start = start
    with playgraph.Game(scene) as game:
        game.step(9)
        go_to(scene, game)
        box = game.objects["Body"].node.bounding_box.copy()
        game.objects["Rig"].destroy()
        game.step(30)
        assert_same_meshes(presented(game), scene)
        assert_close(game.objects["Body"].node.bounding_box, box)


def test_a_crowd_at_rest_is_not_written(scene):
    character()
    with playgraph.Game(scene, rate=24) as game:
        spawn_row(game, 20)
        display, written = game._runtime.show(), []
        for _ in range(14):
            display.store_previous()
            game.step()
            display.present(0.5)
            written.append(display.counts.written)
        assert (written[5], written[-1]) == (21, 0)


def test_a_crowd_rebuilds_relations_a_few_times_as_it_grows_and_then_never(scene):
    character()
    build.camera(location=(0, -30, 0), rotation_euler=(np.pi / 2, 0, 0))
    with playgraph.Game(scene) as game:
        shown, living = presented(game), []

        def frame():
            game.step()
            presented(game, 1, camera_view(game)).view_layers[0].update()

        with counted_rebuilds(shown) as growing:
            for number in range(100):
                living.append(game.spawn("Rig"))
                living[-1].location.x = number
                frame()
        with counted_rebuilds(shown) as steady:
            for _ in range(40):
                game.objects["Camera"].location.y -= 8
                living.pop(0).destroy()
                living.append(game.spawn("Rig"))
                frame()
        assert growing.count <= 8
        assert steady.count == 0
