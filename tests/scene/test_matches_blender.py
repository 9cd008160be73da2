"""With no logic attached, every world matrix is Blender's."""

import math

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_plays_like_blender, assert_rays_match
from random_scene import INTERPOLATIONS, MODES, RandomScene


@pytest.mark.parametrize("seed", range(12))
def test_random_hierarchy(scene, kernels, seed):
    RandomScene(seed).fill(40)
    scene.frame_set(5)
    with playgraph.Game(scene, rate=60, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 28)


@pytest.mark.parametrize("seed", range(100, 106))
def test_random_nested_instances(scene, kernels, seed):
    maker, collections = RandomScene(seed), []
    for name in ("Inner", "Outer"):
        made = build.collection(name, linked=seed % 2)
        made.instance_offset = maker.vector(2)
        maker.fill(8, made, collections[:])
        collections.append(made)
    maker.fill(14, None, collections)
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 12)


@pytest.mark.parametrize("seed", range(200, 204))
def test_rays_into_a_moving_random_scene(scene, kernels, seed):
    maker, inner = RandomScene(seed), build.collection("Inner")
    maker.fill(5, inner)
    maker.fill(30, None, [inner])
    random, hits = np.random.default_rng(seed), 0
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        for _ in range(3):
            assert_plays_like_blender(scene, game, 3)
            meshes = [obj.matrix_world.translation for obj in game.objects if obj.type == "MESH"]
            targets = np.array(meshes)[random.integers(len(meshes), size=40)]
            origins = targets + random.normal(0, 6, (40, 3))
            aims = targets + random.normal(0, 0.5, (40, 3)) - origins
            hits += assert_rays_match(scene, game, origins, aims)
    assert hits > 40


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_each_interpolation(scene, kernels, interpolation):
    obj = build.add("Keyed")
    build.key(obj, "location", {2: (0, 1, 2), 7: (5, -3, 2), 12: (1, 1, 9)}, interpolation)
    with playgraph.Game(scene, rate=60, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 32)


@pytest.mark.parametrize("mode", MODES)
def test_rotations_of_length_zero(scene, kernels, mode):
    build.add(
        "Zero", rotation_mode=mode, rotation_quaternion=(0,) * 4, rotation_axis_angle=(1, 0, 0, 0)
    )
    with playgraph.Game(scene, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 1)


def test_time_follows_the_start_frame_frame_rate_and_stretching(scene):
    scene.frame_start, scene.render.fps, scene.render.fps_base = 10, 30, 1.001
    scene.render.frame_map_old, scene.render.frame_map_new = 50, 100
    build.key(build.add("Keyed"), "location", {1: (0, 0, 0), 30: (9, 0, 0)})
    build.on_bone(build.add("Hand", parent=build.waving_rig()), "Fore")
    with playgraph.Game(scene, rate=50) as game:
        assert_plays_like_blender(scene, game, 20)


def test_the_timeline_does_not_wrap(scene):
    scene.frame_end = 5
    build.key(build.add("Keyed"), "location", {1: (0, 0, 0), 21: (20, 0, 0)})
    with playgraph.Game(scene, rate=24) as game:
        game.step(15)
        assert game.objects["Keyed"].location.x == pytest.approx(15)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")
def test_each_object_plays_its_own_slot(scene):
    first, second, unassigned = build.add("First"), build.add("Second"), build.add("Unassigned")
    build.key(first, "location", {1: (0, 0, 0), 9: (8, 0, 0)})
    action = first.animation_data.action
    second.animation_data_create().action = action
    second.animation_data.action_slot = action.slots.new("OBJECT", "Other")
    build.key(second, "location", {1: (0, 0, 0), 9: (0, 0, -4)})
    unassigned.animation_data_create().action = action
    unassigned.animation_data.action_slot = None
    with playgraph.Game(scene, rate=24) as game:
        assert_plays_like_blender(scene, game, 8)
        assert tuple(game.objects["Second"].location) == (0, 0, -4)


def test_muted_curves_and_groups_and_curves_with_modifiers(scene):
    obj = build.add("Keyed")
    build.key(obj, "location", {1: (0, 0, 0), 5: (8, 3, 1)})
    build.key(obj, "scale", {1: (1, 1, 1), 5: (2, 3, 4)})
    curves = build.curves_of(obj)
    curves[0].mute = True
    curves[1].modifiers.new("NOISE")
    curves[2].modifiers.new("CYCLES")
    curves[3].extrapolation = "LINEAR"
    other = build.add("Grouped")
    for frame in (1, 5):
        other.location.x = frame
        other.keyframe_insert("location", frame=frame, group="Group")
    build.curves_of(other)[0].group.mute = True
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 25)


def test_vertex_parents_use_the_evaluated_mesh(scene):
    mirrored = build.cube("Mirrored", location=(1, 2, 3), rotation_euler=(0.3, 0.2, 0.1))
    mirrored.modifiers.new("Mirror", "MIRROR")
    build.on_vertices(build.add("On the plane", parent=mirrored), 2)
    build.on_vertices(build.add("Out of range", parent=mirrored), 99)
    build.on_vertices(build.add("No area", parent=mirrored), 1, 1, 1)
    hooked, hook = build.cube("Hooked"), build.add("Hook", location=(0, 0, 2))
    bpy.context.view_layer.update()
    modifier = hooked.modifiers.new("Hook", "HOOK")
    modifier.object = hook
    modifier.vertex_indices_set([0, 1])
    build.key(hook, "location", {1: (0, 0, 1), 9: (3, 0, 5)})
    build.on_vertices(build.add("On the hook", parent=hooked), 0, 1, 2)
    if hasattr(hooked, "use_parent_final_indices"):
        build.on_vertices(build.add("Final", parent=mirrored, use_parent_final_indices=True), 9)
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 20)


def test_a_lattice_parent_deforms(scene):
    lattice = build.add("Lattice", bpy.data.lattices.new("Lattice"), scale=(4, 4, 4))
    lattice.data.points[0].co_deform = (-1, -2, -1)
    by_parent = build.cube("By parent", lattice, parent_type="LATTICE")
    by_modifier = build.cube("By modifier", lattice)
    by_modifier.modifiers.new("Lattice", "LATTICE").object = lattice
    for obj in (by_parent, by_modifier):
        build.key(obj, "location", {1: (0, 0, 0), 9: (0.7, 0.2, 0)})
        build.on_vertices(build.add(f"{obj.name} rider", parent=obj), 0)
    with playgraph.Game(scene) as game:
        for _ in range(10):
            assert_plays_like_blender(scene, game, 1, skip=["By parent rider"])
            expected = scene.objects["By modifier rider"].matrix_world
            assert_close(game.objects["By parent rider"].matrix_world, expected)


def test_constraints_drivers_and_nla(scene, kernels):
    target = build.add("Target")
    build.key(target, "location", {1: (4, 0, 0), 11: (0, 5, 3)})
    turret = build.add("Turret", parent=build.add("Base", location=(1, 1, 0), scale=(1, 2, 1)))
    build.constrain(turret, "TRACK_TO", target=target)
    build.add("Barrel", parent=turret, location=(0, 0, -1))
    build.drive(build.add("Driven"), "location", 2, "2 * x + frame", x=(target, "location.y"))
    build.key(scene, '["speed"]', {1: 0.0, 11: 5.0})
    build.drive(build.add("By scene"), "scale", 0, "1 + s", s=(scene, '["speed"]'))
    layered = build.add("Layered")
    build.key(layered, "location", {1: (0, 0, 0), 4: (3, 0, 0)})
    build.push_down(layered, 2, repeat=2.5)
    rig = build.armature("Rig")
    build.constrain(rig.pose.bones["Fore"], "IK", target=target)
    build.on_bone(build.add("Hand", parent=rig), "Fore")
    build.key(build.add("Modes", rotation_euler=(1, 2, 3)), "rotation_mode", {1: "XYZ", 5: "ZYX"})
    with playgraph.Game(scene, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 28)


def test_drivers_that_read_the_scene_a_collection_or_visibility(scene):
    build.key(build.camera(), "location", {1: (0, 0, 0), 9: (4, 0, 0)})
    (
        scene["wind"],
        scene.render.resolution_x,
        (props := build.collection("Props", linked=True))["size"],
    ) = 0.0, 500, 1.5
    build.drive(scene, '["wind"]', -1, "frame / 4")
    read = [
        (scene, '["wind"]'), (scene, "render.resolution_x"), (scene, "camera.location.x"),
        (scene, "frame_current"), (props, '["size"]'),
        (build.add("Hidden", hide_viewport=True), "hide_viewport"),
    ]  # fmt: skip
    for number, (block, path) in enumerate(read):
        build.drive(build.add(f"Driven {number}"), "location", 0, "x", x=(block, path))
        if block == scene:
            build.drive(
                obj := build.add(f"By context {number}"), "location", 0, "x", x=(block, path)
            )
            variable = obj.animation_data.drivers[0].driver.variables[0]
            variable.type, variable.targets[0].data_path = "CONTEXT_PROP", path
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 10)


def test_blender_evaluates_only_the_objects_that_need_it(scene):
    for name in ("Target", "Plain"):
        build.key(build.cube(name), "location", {1: (0, 0, 0), 9: (4, 0, 0)}, "BEZIER")
    for obj in build.left_to_blender(build.add("Shadow")), build.add("Batched"):
        build.constrain(obj, "COPY_LOCATION", target=scene.objects["Target"])
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 3)
        copied = {obj.name.partition(".")[0] for obj in bpy.data.objects if "." in obj.name}
        assert copied == {"Target", "Shadow"}


def test_zero_scale(scene, kernels):
    rig = build.waving_rig()
    build.key(rig, "scale", {1: (0, 0, 0), 3: (1, 0, 1), 6: (1, 2, 1)})
    flat = build.on_bone(build.cube("Flat", rig, scale=(1, 1, 0)), "Fore")
    build.on_vertices(build.cube("Rider", flat), 3)
    build.on_vertices(build.cube("Raft", flat), 0, 2, 4)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 15)
        assert np.isfinite(game.ray_cast_many((0, 0, 9), [(0, 0, -1)]).position).all()


def test_a_chain_ten_thousand_deep(scene, kernels):
    links = [bpy.data.objects.new(f"Link {n:05}", None) for n in range(10_000)]
    for link, parent in zip(links, [*links[1:], None], strict=True):
        link.parent, link.location.x = parent, 0.5  # Leaf first: Blender climbs to check for loops.
        scene.collection.objects.link(link)
    with playgraph.Game(scene, kernels=kernels.name) as game:
        root, leaf = game.objects["Link 09999"], game.objects["Link 00000"]
        root.rotation_euler.z = math.pi / 2
        game.step()
        assert_close(leaf.matrix_world.translation, (0.5, 4999.5, 0))
        assert len(game.spawn(root).children) == 1
        assert len(game.objects) == 20_000
        with pytest.raises(playgraph.InvalidValueError, match=r"cycle.*\.\.\."):
            root.set_parent(leaf)
        root.destroy()
        assert (leaf.alive, len(game.objects)) == (False, 10_000)
