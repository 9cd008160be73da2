"""IK chains that our kernels solve, against Blender's solver on seeded random chains.

A chain's `joints` has a word for each bone: the axes that it may turn about, in upper case if
they are limited. Where Blender's solver never settles, its own result is decided by rounding, so
a new seed can find a pose that has no answer to compare with.
"""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, go_to
from playgraph.runtime.blend.convert.rigs import Rigs
from playgraph.runtime.core.pose.poser import Poser
from playgraph.runtime.scene.objects import entity_of
from random_rig import assert_posed_like_blender, blender_pose, game_pose

pytestmark = pytest.mark.usefixtures("lone_ik")

FRAMES = 1, 5, 9, 13
NEAR, FAR = (0.5, 0.95), (1.05, 1.5)


def direction(dice):
    vector = dice.normal(size=3)
    return vector / np.linalg.norm(vector)


def chain_rig(dice, joints, bend=0.3, pole=False, **settings):
    """Bones "0", "1", ... from "Base" to "Hand", and an IK constraint with those settings."""
    names = ["Base", *map(str, range(len(joints.split()))), "Hand"]
    bones, tail, ahead = {}, dice.normal(size=3), direction(dice)
    for name, parent in zip(names, [None, *names], strict=False):
        head = tail + 0.2 * bend * dice.normal(size=3) * dice.integers(2)
        tail = head + (ahead + bend * dice.normal(size=3)) * dice.uniform(0.5, 1.0)
        bones[name] = head, tail, parent
    bones["Side"] = tail, tail + ahead, "0"
    bones["Target"] = bones["Pole"] = (0, 0, 0), (0, 1, 0), None
    rig = build.armature("Rig", bones)
    for name, free in zip(names[1:], joints.split(), strict=False):
        bone = rig.pose.bones[name]
        for axis in "xyz":
            setattr(bone, f"lock_ik_{axis}", axis not in free.lower())
            setattr(bone, f"use_ik_limit_{axis}", axis.upper() in free)
            setattr(bone, f"ik_min_{axis}", -dice.uniform(0.0, 0.4))
            setattr(bone, f"ik_max_{axis}", dice.uniform(0.5, 1.5))
    owner = rig.pose.bones[names[-2 if settings.get("use_tail", True) else -1]]
    values = {"target": rig, "subtarget": "Target", "chain_count": len(names) - 2}
    if pole:
        values |= {"pole_target": rig, "pole_subtarget": "Pole", "pole_angle": dice.normal()}
    return rig, build.constrain(owner, "IK", **values | settings)


def chain_of(rig):
    return [bone for bone in rig.pose.bones if bone.name.isdigit()]


def animate(dice, rig, reach=(0.5, 1.3), turn=0.2, scale=0.0):
    """Key the target at that share of the chain's length, the pole, and the pose before IK."""
    bones, chain = rig.pose.bones, chain_of(rig)
    root, length = np.array(chain[0].bone.head_local), sum(bone.length for bone in chain)

    def key(bone, name, value):
        build.key(bone, name, {frame: value() for frame in FRAMES})

    way = direction(dice)  # So that the target does not pass through the root.

    def target():
        aim = way + 0.5 * direction(dice)
        return root + aim / np.linalg.norm(aim) * length * dice.uniform(*reach)

    key(bones["Target"], "location", target)
    key(bones["Pole"], "location", lambda: root + 3 * np.cross(way, (1, 2, 3)) + direction(dice))
    for bone in bones["Base"], bones["Target"], *chain:
        key(bone, "rotation_quaternion", lambda: (1, *(turn * dice.normal(size=3))))
        key(bone, "scale", lambda: np.exp(scale * dice.normal(size=3)))
    return rig.animation_data.action


def obstacles(game, armature=None):
    return game._runtime.poses.obstacles(entity_of(armature or game.objects["Rig"]))


def take_over(game):
    """Have logic animate the rig, which goes on as it was, so that the kernels solve its chains."""
    game.objects["Rig"].set_value("pass_index", 1)
    assert obstacles(game) == []


def assert_solved_like_blender(scene, rig, kernels):
    with playgraph.Game(scene, rate=17, kernels=kernels.name) as game:
        take_over(game)
        assert_posed_like_blender(scene, game, rig, 8)


CHAINS = {
    "one bone": ("xyz", {}),
    "two bones": ("xyz xyz", {}),
    "five bones": ("xyz xyz xyz xyz xyz", {}),
    "up to the root": ("xyz xyz", {"chain_count": 0}),
    "without its tail": ("xyz xyz", {"use_tail": False}),
    "few iterations": ("xyz xz", {"iterations": 3}),
    "a knee": ("xyz x", {"pole": True}),
    "a hip that cannot twist": ("xz x", {"pole": True}),
    "a lone hinge": ("Z", {}),
    "elbows": ("xyz xy yz y", {}),
    "a locked bone": ("xyz - z", {}),
    "a limited knee": ("xyz X", {"pole": True}),
    "several limits": ("xyz XY Z", {}),
    "rotation": ("xyz xyz xyz", {"use_rotation": True, "weight": 0.8, "orient_weight": 0.3}),
    "rotation alone": ("xyz xyz", {"use_rotation": True, "use_location": False, "pole": True}),
}


@pytest.mark.parametrize("name", CHAINS)
def test_chains(scene, kernels, name):
    dice, (joints, settings) = np.random.default_rng(0), CHAINS[name]
    rig, _ = chain_rig(dice, joints, **settings)
    animate(dice, rig)
    assert_solved_like_blender(scene, rig, kernels)


@pytest.mark.parametrize("pole", [False, True])
@pytest.mark.parametrize("reach", [NEAR, FAR])
def test_straight_chains(scene, kernels, reach, pole):
    dice = np.random.default_rng(1)
    rig, _ = chain_rig(dice, "xyz xyz", bend=0.0, pole=pole)
    animate(dice, rig, reach, turn=0.0)
    assert_solved_like_blender(scene, rig, kernels)


@pytest.mark.parametrize("stretches", [False, True])
def test_stiffness_and_stretch(scene, kernels, stretches):
    dice = np.random.default_rng(2)
    rig, _ = chain_rig(dice, "xyz xyz xyz", pole=True, use_stretch=stretches)
    for bone, stretch in zip(chain_of(rig), (0.3, 0.05, 0.0), strict=True):
        bone.ik_stiffness_x, bone.ik_stiffness_y, bone.ik_stiffness_z = dice.uniform(0, 0.9, 3)
        bone.ik_stretch = stretch
    animate(dice, rig, FAR)
    assert_solved_like_blender(scene, rig, kernels)


@pytest.mark.parametrize("settings", [{"pole": True}, {"use_rotation": True}])
def test_keyed_influence_on_scaled_bones(scene, kernels, settings):
    dice = np.random.default_rng(3)
    rig, ik = chain_rig(dice, "xyz xyz", **settings)
    rig.pose.bones["0"].ik_stretch = 0.2 if ik.pole_target else 0.0
    animate(dice, rig, scale=0.15)
    build.key(ik, "influence", {1: 0.0, 3: 0.0, 11: 1.0})
    assert_solved_like_blender(scene, rig, kernels)


def test_half_an_influence_with_a_little_shear(scene, kernels):
    dice = np.random.default_rng(11)
    rig, _ = chain_rig(dice, "xyz xyz", pole=True, influence=0.5)
    animate(dice, rig, scale=0.02)
    assert_solved_like_blender(scene, rig, kernels)


def test_a_folded_chain_magnifies_no_error_of_sampling(scene, kernels):
    bones = {"0": ((0, 0, 0), (0, 0, 1), None), "1": ((0, 0, 1), (-0.78, 0.63, 2.09), "0")}
    rig = build.armature("Rig", bones | {"Target": ((-3.76, -0.05, 0.02), (-3.76, 1, 0.02), None)})
    build.constrain(rig.pose.bones["1"], "IK", target=rig, subtarget="Target")
    build.key(rig.pose.bones["Target"], "location", {1: (1.76, 0, 0), 20: (5.08, 0, 0)}, "BEZIER")
    for point, reach in zip(build.curves_of(rig)[0].keyframe_points, (7.4, -7.4), strict=True):
        point.handle_left_type = point.handle_right_type = "FREE"
        point.handle_left = point.handle_right = point.co.x + reach, point.co.y
    with playgraph.Game(scene, rate=24, kernels=kernels.name) as game:
        take_over(game)
        game.step(10)
        assert_posed_like_blender(scene, game, rig, 2)


def test_mirrored_bones_that_do_not_inherit(scene, kernels):
    dice = np.random.default_rng(4)
    rig, _ = chain_rig(dice, "xyz xyz xyz", pole=True)
    animate(dice, rig)
    build.key(rig.pose.bones["Base"], "scale", dict.fromkeys(FRAMES, (-1.2, 1, 0.9)))
    rig.data.bones["1"].inherit_scale, rig.data.bones["2"].use_inherit_rotation = "NONE", False
    assert_solved_like_blender(scene, rig, kernels)


def test_other_constraints_of_a_chain_come_before_it(scene, kernels):
    dice = np.random.default_rng(10)
    rig, _ = chain_rig(dice, "xyz xyz", pole=True)
    animate(dice, rig)
    first, second = chain_of(rig)
    build.constrain(first, "COPY_LOCATION", target=rig, subtarget="Pole", influence=0.1)
    build.constrain(
        second, "LIMIT_ROTATION", owner_space="LOCAL", use_limit_x=True, min_x=0.4, max_x=1
    )
    build.constrain(rig.pose.bones["Hand"], "COPY_ROTATION", target=rig, subtarget="Target")
    build.constrain(rig.pose.bones["Side"], "DAMPED_TRACK", target=rig, subtarget="1")
    assert_solved_like_blender(scene, rig, kernels)


def test_empties_as_the_target_and_pole_of_a_scaled_armature(scene, kernels):
    dice = np.random.default_rng(5)
    target, pole = build.add("Goal"), build.add("Knee", location=(0, 9, 0))
    rig, _ = chain_rig(dice, "xyz x", target=target, subtarget="", pole_target=pole)
    rig.scale, rig.rotation_euler = (2, 1, -1.5), (1, 2, 3)
    build.key(rig, "location", {1: (0, 0, 0), 13: (1, 0, 1)})
    build.key(target, "location", {1: (1, 1, 2), 13: (-1, 0, 3)})
    assert_solved_like_blender(scene, rig, kernels)


def test_a_chain_whose_target_and_root_hang_from_other_chains(scene, kernels):
    bones = {"Goal": ((1, 0.5, 1), (1, 1, 1), None)}
    for side, x, parent in ("A", 0, None), ("B", 1, None), ("C", 0.2, "A1"):
        bones[f"{side}0"] = (x, 0, 0), (x, 0.3, 1), parent
        bones[f"{side}1"] = (x, 0.3, 1), (x, 0, 2), f"{side}0"
    rig = build.armature("Rig", bones)
    for owner, target in ("A1", "Goal"), ("B1", "A1"), ("C1", "Goal"):
        build.constrain(rig.pose.bones[owner], "IK", target=rig, subtarget=target, chain_count=2)
    build.key(rig.pose.bones["Goal"], "location", {1: (0, 0, 0), 13: (-0.5, 0.3, 0.4)})
    assert_solved_like_blender(scene, rig, kernels)


@pytest.mark.parametrize(
    "settings", [{"mute": True}, {"target": None}, {"subtarget": ""}, {"subtarget": "Missing"}]
)
def test_a_constraint_that_is_not_in_effect(scene, kernels, settings):
    dice = np.random.default_rng(6)
    rig, _ = chain_rig(dice, "xyz x", **settings)
    animate(dice, rig)
    assert_solved_like_blender(scene, rig, kernels)


def test_with_no_logic_even_a_chain_that_never_settles_is_blenders(scene):
    dice = np.random.default_rng(12)
    rig, _ = chain_rig(dice, "xz x", pole=True)
    animate(dice, rig, reach=(0.02, 0.3), turn=1.0)
    with playgraph.Game(scene, kernels="numpy") as game:
        assert "goes through IK" in obstacles(game)[0]
        assert_posed_like_blender(scene, game, rig, 30)
        assert obstacles(game, game.spawn("Rig")) == []


def test_a_character_is_solved_the_same_alone_and_in_a_crowd(scene, kernels):
    dice = np.random.default_rng(7)
    rig, _ = chain_rig(dice, "xyz X xz", pole=True)
    action = animate(dice, rig)
    rig.hide_set(True)
    poses = []
    for count in 1, 9:
        with playgraph.Game(scene, rate=17, kernels=kernels.name) as game:
            crowd = [game.spawn("Rig") for _ in range(count)][::-1]
            for number, character in enumerate(crowd):
                character.play(action.name, speed=1 + number / 3, mode="loop")
            game.step(5)
            slots = np.array([entity_of(character).slot for character in crowd[::-1]])
            poses.append(game._runtime.poses.matrices(slots)[-1])
            assert obstacles(game, crowd[0]) == []
            go_to(scene, game)
    rig.hide_set(False)
    assert_close(poses[0], blender_pose(rig))
    assert (poses[0] == poses[1]).all()


def test_a_bone_that_is_scaled_to_nothing(scene, kernels):
    rig, _ = chain_rig(np.random.default_rng(8), "xyz x", pole=True)
    rig.pose.bones["Base"].scale = 0, 0, 0
    with playgraph.Game(scene, kernels=kernels.name) as game:
        take_over(game)
        assert_close(game_pose(game.objects["Rig"])[:, :3], blender_pose(rig)[:, :3])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_pose_with_nan_spoils_no_other(scene, kernels):
    obj, _ = chain_rig(np.random.default_rng(12), "xyz X", pole=True)
    rig = Rigs().read(obj, None)
    rows, nothing = np.tile(rig.authored, (2, 1)), np.empty(0)
    rows[0, 0] = np.nan
    spoiled, sound = Poser(rig.skeleton, kernels).pose(rows, nothing, nothing)
    assert np.isnan(spoiled[rig.skeleton.indices["1"]]).any()
    assert_close(sound, blender_pose(obj))


def _vertex_group(rig, ik):
    ik.target = build.cube("Cube", location=(1, 1, 1))
    ik.target.vertex_groups.new(name="Top").add([1], 1.0, "REPLACE")
    ik.subtarget = "Top"


def _stretch_without_pole(rig, ik):
    ik.pole_target, rig.pose.bones["1"].ik_stretch = None, 0.1


OBSTACLES = {
    "is solved by iTaSC": lambda rig, ik: setattr(rig.pose, "ik_solver", "ITASC"),
    "neither a position": lambda rig, ik: setattr(ik, "use_location", False),
    "a space other than": lambda rig, ik: setattr(ik, "target_space", "LOCAL"),
    "a vertex group": _vertex_group,
    'limits "0"': lambda rig, ik: setattr(rig.pose.bones["0"], "use_ik_limit_x", True),
    'stretches "1"': _stretch_without_pole,
    "locks an axis": lambda rig, ik: setattr(rig.pose.bones["0"], "lock_ik_x", True),
    'shares "0"': lambda rig, ik: build.constrain(
        rig.pose.bones["Side"], "IK", target=rig, subtarget="Pole", chain_count=2
    ),
    "depend on each other": lambda rig, ik: setattr(ik, "subtarget", "Side"),
    "the pole angle of the constraint": lambda rig, ik: build.key(ik, "pole_angle", {1: 0, 9: 1}),
    "the ik stretch of the bone": lambda rig, ik: build.key(
        rig.pose.bones["0"], "ik_stretch", {1: 0, 9: 1}
    ),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_other_chains_are_left_to_blender(scene, obstacle):
    dice = np.random.default_rng(9)
    rig, ik = chain_rig(dice, "xyz xyz", pole=True)
    animate(dice, rig)
    OBSTACLES[obstacle](rig, ik)
    bpy.context.view_layer.update()
    with playgraph.Game(scene, rate=17, kernels="numpy") as game:
        game.objects["Rig"].playback()
        assert any(obstacle in each for each in obstacles(game))
        # Blender's own pose can vary from run to run with iTaSC, or with a dependency cycle.
        if obstacle not in ("is solved by iTaSC", "depend on each other"):
            assert_posed_like_blender(scene, game, rig, 0)
