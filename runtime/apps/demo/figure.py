"""A small rigged figure that faces +Y: eleven bones, one skin, and the actions Idle and Run."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
import bmesh
from mathutils import Matrix

from ...blend.versions import new_curves
from .builder import Builder

_SIDES = 8  # Of a limb.
_KEYS = 8  # In a cycle.


class _Limb(NamedTuple):
    """A chain of bones, and the tube of skin round it."""

    bones: tuple[str, ...]
    parent: str | None
    joints: tuple[tuple[float, float, float], ...]  # Each one's X, Z and radius.


class _Swing(NamedTuple):
    """A bone's turn about its X axis in a cycle, in radians."""

    middle: float
    reach: float
    delay: float = 0.0  # As a share of the cycle.


_LIMBS = (
    _Limb(("Hips", "Chest"), None, ((0, 0.78, 0.17), (0, 1.02, 0.16), (0, 1.36, 0.23))),
    _Limb(("Head",), "Chest", ((0, 1.39, 0.13), (0, 1.7, 0.17))),
    *(
        limb
        for side, x in (("L", -1), ("R", 1))
        for limb in (
            _Limb(
                (f"Arm.{side}", f"Forearm.{side}"),
                "Chest",
                ((0.27 * x, 1.34, 0.07), (0.27 * x, 1.05, 0.06), (0.27 * x, 0.76, 0.055)),
            ),
            _Limb(
                (f"Thigh.{side}", f"Shin.{side}"),
                "Hips",
                ((0.1 * x, 0.84, 0.095), (0.1 * x, 0.44, 0.075), (0.1 * x, 0, 0.065)),
            ),
        )
    ),
)
# Each action's frames, and the swings of its left side. The right side is half a cycle behind.
_ACTIONS = {
    "Idle": (48, {"Chest": _Swing(0, 0.04), "Arm": _Swing(0, 0.08), "Forearm": _Swing(0.25, 0.08)}),
    "Run": (16, {
        "Chest": _Swing(-0.2, 0), "Arm": _Swing(0.2, 0.7, 0.5), "Forearm": _Swing(1.3, 0.2, 0.5),
        "Thigh": _Swing(0.15, 0.6), "Shin": _Swing(-0.6, 0.55, 0.25),
    }),
}  # fmt: skip


def add_figure(builder: Builder, name: str, colour: str) -> tuple[Any, Any, dict[str, Any]]:
    """Add the armature and its skin. Returns those, and the actions by name."""
    rig = _armature(builder, name)
    skin = builder.mesh(f"{name} Skin", colour, (0, 0, 0), rig, _fill_skin)
    skin.data.materials.append(builder.materials["white"])
    for bone in _bone_names():
        skin.vertex_groups.new(name=bone)
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    actions = {title: _action(rig, title, *each) for title, each in _ACTIONS.items()}
    rig.animation_data_clear()
    return rig, skin, actions


def _bone_names() -> list[str]:
    return [bone for limb in _LIMBS for bone in limb.bones]


def _armature(builder: Builder, name: str) -> Any:
    rig = builder.add(name, bpy.data.armatures.new(name), (0, 0, 0))
    builder.scene.view_layers[0].objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for limb in _LIMBS:
        parent = limb.parent and bones[limb.parent]
        for title, ends in zip(limb.bones, pairwise(limb.joints), strict=True):
            bone = bones.new(title)
            bone.head, bone.tail = ((x, 0, z) for x, z, _ in ends)
            bone.parent = parent
            parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.data.display_type = "STICK"  # So that the bones stay inside the skin.
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return rig


def _fill_skin(mesh: Any) -> None:
    weights, groups = mesh.verts.layers.deform.new(), _bone_names()
    for limb in _LIMBS:
        rings = [[mesh.verts.new(each) for each in _ring(*joint)] for joint in limb.joints]
        for number, ring in enumerate(rings):
            bones = limb.bones[max(number - 1, 0) : number + 1]  # Those that meet at the joint.
            for vertex in ring:
                for bone in bones:
                    vertex[weights][groups.index(bone)] = 1 / len(bones)
        for one, other in pairwise(rings):
            for side in range(_SIDES):
                mesh.faces.new((one[side - 1], one[side], other[side], other[side - 1]))
        mesh.faces.new(rings[0])
        mesh.faces.new(rings[-1])
    visor = Matrix.LocRotScale((0, 0.12, 1.6), None, (0.22, 0.12, 0.08))
    for vertex in bmesh.ops.create_cube(mesh, size=1, matrix=visor)["verts"]:
        vertex[weights][groups.index("Head")] = 1.0
        for face in vertex.link_faces:
            face.material_index = 1
    bmesh.ops.recalc_face_normals(mesh, faces=mesh.faces)


def _ring(x: float, z: float, radius: float) -> Iterator[tuple[float, float, float]]:
    for side in range(_SIDES):
        angle = math.tau * (side + 0.5) / _SIDES
        yield x + radius * math.cos(angle), radius * math.sin(angle), z


def _action(rig: Any, name: str, frames: int, swings: dict[str, _Swing]) -> Any:
    curves = new_curves(rig, action := bpy.data.actions.new(name))
    for bone in rig.pose.bones:
        middle, reach, delay = swings.get(bone.name.partition(".")[0], _Swing(0, 0))
        delay += 0.5 * bone.name.endswith(".R")
        curve = curves.new(bone.path_from_id("rotation_euler"), index=0)
        curve.modifiers.new("CYCLES")  # Or the first and last keys would ease to a stop.
        for key in range(_KEYS + 1):
            angle = middle + reach * math.sin(math.tau * (key / _KEYS - delay))
            curve.keyframe_points.insert(1 + frames * key / _KEYS, angle)
    return action
