"""The benchmark's own character: 40 bones, a skin of 2,000 vertices, a sword and two actions."""

from typing import Any, NamedTuple

import bpy
import bmesh
import numpy as np
from mathutils import Quaternion

from ...blend.versions import new_curves
from ...core.arrays import Floats
from .scenes import new_mesh

_RINGS, _RING_VERTICES = 5, 10  # Of the tube of skin around each bone.
_WEIGHTS_PER_VERTEX, _LEAST_WEIGHT = 4, 0.01
_ACTION_FRAMES = {"Walk": (1, 9, 17, 25, 33), "Run": (1, 6, 11, 16, 21)}


class _Bone(NamedTuple):
    """A bone at rest. With no `head` it is connected; with no `radius` it has no skin."""

    name: str
    parent: str | None
    tail: tuple[float, float, float]
    radius: float = 0.0
    head: tuple[float, float, float] | None = None


_TRUNK = (
    _Bone("Hips", None, (0, 0, 1.05), 0.16, head=(0, 0, 0.92)),
    _Bone("Waist", "Hips", (0, 0.01, 1.18), 0.14),
    _Bone("Spine", "Waist", (0, 0.01, 1.32), 0.15),
    _Bone("Chest", "Spine", (0, 0, 1.48), 0.17),
    _Bone("Neck", "Chest", (0, -0.01, 1.58), 0.05),
    _Bone("Head", "Neck", (0, -0.01, 1.8), 0.1),
)


def _limbs(side: str, x: int) -> list[_Bone]:
    bones = [
        _Bone(f"Shoulder{side}", "Chest", (0.2 * x, 0, 1.44), 0.06, head=(0.04 * x, 0, 1.44)),
        _Bone(f"Arm{side}", f"Shoulder{side}", (0.47 * x, 0.04, 1.42), 0.05),
        _Bone(f"Forearm{side}", f"Arm{side}", (0.72 * x, 0, 1.4), 0.04),
        _Bone(f"Hand{side}", f"Forearm{side}", (0.8 * x, 0, 1.4), 0.035),
        _Bone(f"Thigh{side}", "Hips", (0.1 * x, -0.03, 0.5), 0.08, head=(0.1 * x, 0, 0.92)),
        _Bone(f"Shin{side}", f"Thigh{side}", (0.1 * x, 0, 0.09), 0.055),
        _Bone(f"Foot{side}", f"Shin{side}", (0.1 * x, -0.13, 0.03), 0.04),
        _Bone(f"Toe{side}", f"Foot{side}", (0.1 * x, -0.2, 0.03), 0.03),
    ]
    for finger, y in ("Thumb", -0.03), ("Index", 0.0), ("Little", 0.03):
        parent = f"Hand{side}"
        for joint in 1, 2, 3:
            head = (0.8 * x, y, 1.4) if joint == 1 else None
            tail = ((0.8 + 0.03 * joint) * x, y, 1.4)
            bones.append(_Bone(f"{finger}{joint}{side}", parent, tail, 0.01, head))
            parent = bones[-1].name
    return bones


def _controls(side: str, x: int) -> list[_Bone]:
    return [
        _Bone(f"Target{side}", "Hips", (0.5 * x, -0.3, 1.3), head=(0.5 * x, -0.2, 1.3)),
        _Bone(f"Pole{side}", "Hips", (0.45 * x, 0.6, 1.3), head=(0.45 * x, 0.5, 1.3)),
    ]


def add_humanoid(scene: Any, with_controls: bool = False) -> tuple[list[Any], list[Any]]:
    """Add the armature and its children, and return them and the actions."""
    bones = [*_TRUNK, *_limbs(".L", 1), *_limbs(".R", -1)]
    if with_controls:
        bones += [*_controls(".L", 1), *_controls(".R", -1)]
    rig = _add_armature(scene, bones)
    skin = _new_skin(rig, [bone for bone in bones if bone.radius])
    sword = bpy.data.objects.new("Sword", new_mesh(bmesh.ops.create_cube, size=1.0))
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "Hand.R"
    sword.scale = 0.03, 0.03, 0.7
    for child in skin, sword:
        scene.collection.objects.link(child)
    actions = [_new_action(rig, name, frames) for name, frames in _ACTION_FRAMES.items()]
    rig.animation_data.action = None
    return [rig, skin, sword], actions


def add_ik(rig: Any) -> None:
    """Give each arm an IK chain of two bones, with a pole."""
    for side in ".L", ".R":
        chain = rig.pose.bones[f"Forearm{side}"].constraints.new("IK")
        chain.target, chain.subtarget, chain.chain_count = rig, f"Target{side}", 2
        chain.pole_target, chain.pole_subtarget = rig, f"Pole{side}"


def add_driven_stretch(rig: Any) -> None:
    """Stretch a forearm to its target, with an influence that the pole's place drives."""
    bone = rig.pose.bones["Forearm.R"]
    stretch = bone.constraints.new("STRETCH_TO")
    stretch.target, stretch.subtarget, stretch.rest_length = rig, "Target.R", bone.length
    driver = stretch.driver_add("influence").driver
    driver.expression = "0.5 + 10 * var"
    source = driver.variables.new().targets[0]
    source.id, source.data_path = rig, 'pose.bones["Pole.R"].location[0]'


def _add_armature(scene: Any, bones: list[_Bone]) -> Any:
    rig: Any = bpy.data.objects.new("Character", bpy.data.armatures.new("Character"))
    scene.collection.objects.link(rig)
    scene.view_layers[0].objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in bones:
        new = rig.data.edit_bones.new(bone.name)
        new.parent = rig.data.edit_bones[bone.parent] if bone.parent else None
        new.head, new.tail = bone.head or new.parent.tail, bone.tail
        new.use_connect = bone.head is None
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _new_skin(rig: Any, bones: list[_Bone]) -> Any:
    rest = [rig.data.bones[bone.name] for bone in bones]
    vertices = np.concatenate([_tube(*pair) for pair in zip(rest, bones, strict=True)])
    rings = np.arange(len(vertices)).reshape(-1, _RINGS, _RING_VERTICES)
    beside = np.roll(rings, -1, axis=2)
    quads = np.stack((rings[:, :-1], rings[:, 1:], beside[:, 1:], beside[:, :-1]), axis=-1)
    caps = [*rings[:, 0].tolist(), *rings[:, -1, ::-1].tolist()]
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata(vertices.tolist(), [], quads.reshape(-1, 4).tolist() + caps, shade_flat=False)
    skin: Any = bpy.data.objects.new("Skin", mesh)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    for bone, weights in zip(bones, _weights(vertices, rest).T, strict=True):
        group = skin.vertex_groups.new(name=bone.name)
        for vertex in np.flatnonzero(weights).tolist():
            group.add([vertex], weights[vertex], "REPLACE")
    return skin


def _tube(rest: Any, bone: _Bone) -> Floats:
    along, angle = np.mgrid[0 : rest.length : _RINGS * 1j, 0:_RING_VERTICES].reshape(2, -1)
    angle *= 2 * np.pi / _RING_VERTICES
    local = bone.radius * np.cos(angle), along, bone.radius * np.sin(angle), np.ones_like(along)
    vertices: Floats = (np.array(rest.matrix_local) @ local)[:3].T
    return vertices


def _weights(vertices: Floats, rest: list[Any]) -> Floats:
    """(vertices, bones): each vertex is shared among the bones whose middles are nearest."""
    middles = np.array([(bone.head_local + bone.tail_local) / 2 for bone in rest])
    weights: Floats = np.linalg.norm(vertices[:, None] - middles, axis=2) ** -3.0
    np.put_along_axis(weights, weights.argsort(kind="stable")[:, :-_WEIGHTS_PER_VERTEX], 0.0, 1)
    weights[weights < _LEAST_WEIGHT * weights.sum(axis=1, keepdims=True)] = 0.0
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _new_action(rig: Any, name: str, frames: tuple[int, ...]) -> Any:
    """A cycle that keys every channel of every bone at those frames."""
    action, random = bpy.data.actions.new(name), np.random.default_rng(frames[-1])
    curves = new_curves(rig, action)
    for bone in rig.pose.bones:
        locations, rotations, scales = random.uniform(-1, 1, (3, len(frames) - 1, 3))
        channels = {
            "location": 0.02 * locations,
            "rotation_quaternion": np.array([Quaternion(0.3 * each) for each in rotations]),
            "scale": 1 + 0.04 * scales,
        }
        for channel, keys in channels.items():
            for index, values in enumerate(keys.T.tolist()):
                curve = curves.new(bone.path_from_id(channel), index=index)
                curve.keyframe_points.add(len(frames))
                points = np.array([frames, [*values, values[0]]], np.float32)
                curve.keyframe_points.foreach_set("co", points.T.ravel())
                curve.update()
    return action
