"""Seeded random armatures and actions, and Blender's own poses to compare with."""

import bpy
import numpy as np

import build
from oracle import assert_close, go_to

MODES = "QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"
SCALES = "FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"


def random_rig(dice, name="Rig", bones=12, plain=False, **values):
    """An armature of bones named "0", "1", ... Unless `plain`, with every way of inheriting."""
    rig = build.armature(name, {"0": ((0, 0, 0), (0, 0, 1), None)}, **values)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    made = rig.data.edit_bones
    for number in range(1, bones):
        bone = made.new(str(number))
        if dice.random() < 0.9:
            bone.parent = made[str(dice.integers(max(0, number - 4), number))]
        is_connected = bool(bone.parent) and dice.random() < 0.4
        start = np.array(bone.parent.tail) if bone.parent else np.zeros(3)
        bone.head = start + (0 if is_connected else dice.uniform(-0.3, 0.3, 3))
        direction = dice.normal(size=3)
        bone.tail = np.array(bone.head) + direction / np.linalg.norm(direction) * dice.uniform(
            0.2, 0.8
        )
        bone.roll, bone.use_connect = dice.uniform(-3, 3), is_connected
    bpy.ops.object.mode_set(mode="OBJECT")
    for posed in rig.pose.bones:
        posed.rotation_mode, bone = dice.choice(MODES), posed.bone
        for key, value in random_channels(dice).items():
            setattr(posed, key, value)
        if not plain:
            bone.inherit_scale = dice.choice(SCALES) if dice.random() < 0.5 else "FULL"
            bone.use_inherit_rotation = bool(dice.random() < 0.7)
            bone.use_local_location = bool(dice.random() < 0.7)
            bone.use_relative_parent = bool(dice.random() < 0.3)
    return rig


def random_channels(dice):
    return {
        "location": dice.uniform(-0.3, 0.3, 3),
        "rotation_quaternion": dice.uniform(-0.6, 0.6, 4) + np.array((1, 0, 0, 0)),
        "rotation_euler": dice.uniform(-1.5, 1.5, 3),
        "rotation_axis_angle": dice.uniform(-0.8, 0.8, 4) + np.array((0, 0, 1.2, 0)),
        "scale": dice.uniform(0.7, 1.3, 3),
    }


def rotation_name(bone):
    return f"rotation_{'euler' if len(bone.rotation_mode) == 3 else bone.rotation_mode.lower()}"


def random_action(dice, rig, name, frames=(1, 5, 12, 17, 25), share=1.0):
    """Key that share of the bones' channels in a new action, which the rig is left playing."""
    rig.animation_data_create().action = None
    for bone in rig.pose.bones:
        for key in ("location", rotation_name(bone), "scale"):
            if dice.random() < share or not rig.animation_data.action:
                for frame in frames:
                    setattr(bone, key, random_channels(dice)[key])
                    bone.keyframe_insert(key, frame=frame)
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    return action


def blender_pose(rig):
    evaluated = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([bone.matrix for bone in evaluated.pose.bones])


def game_pose(armature):
    return np.array([bone.matrix for bone in armature.bones.values()])


def assert_posed_like_blender(scene, game, rig, ticks, every=1, armature=None):
    """Step on, and compare the rig's bones with those on Blender's timeline."""
    for tick in range(0, ticks + 1, every):
        game.step(every if tick else 0)
        go_to(scene, game)
        poses = game_pose(armature or game.objects[rig.name]), blender_pose(rig)
        for bone, ours, theirs in zip(rig.pose.bones, *poses, strict=True):
            assert_close(ours, theirs, f"{bone.name} at tick {game.tick}")
