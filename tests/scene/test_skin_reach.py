"""Skins that only Blender can deform still have boxes: never too small, and free of its meshes."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, go_to
from playgraph.runtime.blend.convert.geometry import own_geometry
from playgraph.runtime.scene.evaluation import scenes
from playgraph.runtime.scene.objects import slot_of
from playgraph.runtime.scene.systems import evaluated_shapes
from random_rig import random_action, random_rig
from random_skin import add_shape_keys, evaluated, random_skin

ENDS = {"start": "in", "end": "out"}


def bendy(dice, obj, rig):
    is_keyed = dice.random() < 0.5
    for posed in rig.pose.bones:
        bone = posed.bone
        bone.bbone_segments, bone.use_scale_easing = int(dice.integers(2, 9)), dice.random() < 0.5
        bone.bbone_mapping_mode = str(dice.choice(["STRAIGHT", "CURVED"]))
        for end, way in ENDS.items():
            kind = str(dice.choice(["AUTO", "ABSOLUTE", "RELATIVE", "TANGENT"]))
            setattr(bone, f"bbone_handle_type_{end}", kind)
            if others := [each for each in rig.data.bones if each != bone]:
                setattr(bone, f"bbone_custom_handle_{end}", others[dice.integers(len(others))])
            setattr(bone, f"bbone_handle_use_scale_{end}", (dice.random(3) < 0.2).tolist())
            setattr(bone, f"bbone_handle_use_ease_{end}", dice.random() < 0.2)
            for name, low, high, size in (
                (f"ease{way}", -5, 5, None),
                (f"curve{way}x", -9, 9, None),
                (f"curve{way}z", -9, 9, None),
                (f"roll{way}", -3, 3, None),
                (f"scale{way}", 0.1, 5, 3),
            ):
                for holder in (each for each in (bone, posed) if dice.random() < 0.1):
                    setattr(holder, f"bbone_{name}", dice.uniform(low, high, size))
                    if is_keyed:
                        keys = {frame: dice.uniform(low, high, size) for frame in (1, 11)}
                        build.key(holder, f"bbone_{name}", keys)


def envelopes(dice, obj, rig):
    modifier = obj.modifiers["Armature"]
    modifier.use_bone_envelopes, modifier.use_vertex_groups = True, dice.random() < 0.5
    for bone in rig.data.bones:
        bone.head_radius, bone.tail_radius, bone.envelope_distance = dice.uniform(0, 1.5, 3)
        bone.use_envelope_multiply = dice.random() < 0.3


def second_modifier(dice, obj, rig):
    if dice.random() < 0.5:
        random_action(dice, rig := random_rig(dice, bones=3, location=(1, 2, 0)), "Other")
    modifier = obj.modifiers.new("Second", "ARMATURE")
    modifier.object, modifier.vertex_group = rig, "Other"
    modifier.use_multi_modifier = dice.random() < 0.5
    modifier.use_deform_preserve_volume = dice.random() < 0.5


def keys_before_modifiers(dice, obj, rig):
    if not obj.data.shape_keys:
        add_shape_keys(dice, obj)
    for kind in dice.permutation(["MIRROR", "SOLIDIFY", "SUBSURF"])[: dice.integers(1, 3)].tolist():
        modifier = obj.modifiers.new(kind, kind)
        if kind == "MIRROR":
            modifier.use_mirror_merge = dice.random() < 0.3
        obj.modifiers.move(len(obj.modifiers) - 1, 0)


def later_modifiers(dice, obj, rig):
    obj.modifiers.new("Smooth", "CORRECTIVE_SMOOTH").scale = dice.choice([0.1, 1, 9])
    obj.modifiers.new("Later", "MIRROR").use_axis = (dice.random(3) < 0.5).tolist()


KINDS = bendy, envelopes, second_modifier, keys_before_modifiers, later_modifiers


def assert_holds(game, obj):
    """Blender must be in the same state as the game."""
    skins, slot = game._runtime.skins, slot_of(game.objects[obj.name])
    assert skins.is_bounded[slot]
    ((low, high),), exact = skins.bounds(np.array([slot])), own_geometry(evaluated(obj)).bounds
    assert (low <= exact[0]).all() and (high >= exact[1]).all()
    return (high - low).max()


@pytest.fixture
def evaluations(monkeypatch):
    """For each time that Blender is asked to evaluate, whether that is for geometry."""
    calls, evaluate = [], scenes.ScenePair.evaluate
    monkeypatch.setattr(
        scenes.ScenePair, "evaluate", lambda *args: calls.append(args[2]) or evaluate(*args)
    )
    return calls


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("change", KINDS)
def test_a_random_skin_stays_in_its_box(scene, evaluations, change, seed):
    dice = np.random.default_rng([seed, KINDS.index(change)])
    count = int(dice.choice([2, 3, 6]))
    rig = random_rig(
        dice, bones=count, location=dice.uniform(-3, 3, 3), scale=dice.uniform(0.5, 2, 3)
    )
    random_action(dice, rig, "Dance")
    obj = random_skin(dice, rig)
    if dice.random() < 0.3 and change not in (bendy, envelopes):
        KINDS[dice.integers(2)](dice, obj, rig)
    change(dice, obj, rig)
    with playgraph.Game(scene, kernels="numpy") as game:
        for ticks in (0, 7, 11):
            game.step(ticks)
            go_to(scene, game)
            assert game.ray_cast((1e9, 0, 0), (0, 0, 1)) is None
            assert_holds(game, obj)
        assert not any(evaluations)
        shape, world = own_geometry(evaluated(obj)), np.array(evaluated(obj).matrix_world)
        origin = (world @ (*shape.vertices.mean(axis=0), 1))[:3]
        for direction in dice.normal(size=(4, 3)):  # Mirrored faces can coincide, so not by face.
            found, position, *_ = scene.ray_cast(
                bpy.context.evaluated_depsgraph_get(), origin, direction
            )
            hit = game.ray_cast(origin, direction)
            assert bool(hit) == found
            assert_close(hit.position if hit else position, position)


@pytest.mark.parametrize("holder", ["pose.bones", "data.bones"])
def test_a_bendy_bone_needs_blender_only_once_logic_bends_it(scene, evaluations, holder):
    rig = build.waving_rig()
    obj = build.skin(build.add("Skin", build.monkey_mesh().copy(), rig), rig, "Fore")
    rig.data.bones["Fore"].bbone_segments = 4
    with playgraph.Game(scene) as game:
        game.step(5)
        go_to(scene, game)
        assert game.ray_cast((20, 0, 9), (0, 0, -1)) is None
        assert assert_holds(game, obj) < 12 and not evaluations
        game.objects["Rig"].set_value(f'{holder}["Fore"].bbone_curveinx', 90.0)
        rig.path_resolve(holder)["Fore"].bbone_curveinx = 90.0
        go_to(scene, game)
        assert_holds(game, obj)
        assert not any(evaluations)


@pytest.mark.parametrize("scale", [(0, 0, 0), (0, 1, 1), (1, 0, 2), (-3, 0.01, 1)])
def test_a_bendy_bone_that_is_flattened_stays_in_its_box(scene, scale):
    rig = build.armature("Rig", {"Far": ((9, 0, 0), (9, 0, 1), None)})
    obj = build.skin(build.add("Skin", build.cube_mesh().copy(), location=(9, 0, 0)), rig, "Far")
    posed = rig.pose.bones["Far"]
    posed.bone.bbone_segments, posed.bbone_curveinx, posed.scale = 4, 2.0, scale
    with playgraph.Game(scene) as game:
        go_to(scene, game)
        assert_holds(game, obj)


@pytest.mark.parametrize("seed", range(2))
def test_spawns_stay_in_their_boxes_and_only_one_that_a_ray_reaches_is_read(
    scene, monkeypatch, seed
):
    dice = np.random.default_rng(seed)
    random_action(dice, rig := random_rig(dice, bones=4), "Dance")
    obj = random_skin(dice, rig)
    obj.parent = rig
    bendy(dice, obj, rig)
    read, real = [], evaluated_shapes.evaluated_geometry
    monkeypatch.setattr(
        evaluated_shapes, "evaluated_geometry", lambda *args: read.extend(args[0]) or real(*args)
    )
    with playgraph.Game(scene) as game:
        skins = []
        for number in range(1, 4):
            (copy := game.spawn(rig.name)).location = 0, 1e4 * number, 0
            copy.play("Dance", speed=0.3 * number)
            skins += copy.children
        game.step(9)
        game.ray_cast(np.array(skins[1].node.world)[:3, 3], (0, 0, 1))
        assert len(read) == 1
        boxes = game._runtime.skins.bounds(np.array(list(map(slot_of, skins))))
        exact = np.array([each.node.bounding_box for each in skins])
        assert (boxes[:, 0] <= exact[:, 0]).all() and (boxes[:, 1] >= exact[:, 1]).all()


def test_a_skin_has_no_box_once_its_second_armature_is_destroyed(scene):
    rig, other = build.waving_rig(), build.waving_rig("Other")
    obj = build.skin(build.add("Skin", build.cube_mesh().copy()), rig, "Fore")
    obj.modifiers.new("Second", "ARMATURE").object = other
    with playgraph.Game(scene) as game:
        game.step(9)
        before = game.objects["Skin"].node.bounding_box
        game.objects["Other"].destroy()
        assert game.ray_cast((*before.mean(axis=0)[:2], 99), (0, 0, -1))
        assert not game._runtime.skins.is_bounded[slot_of(game.objects["Skin"])]
