"""A scene, built in code, that shows every relation."""

import math
from typing import Any

import bpy
import bmesh

from .builder import Builder, loop

_COLOURS = {
    "normal": (0.9, 0.45, 0.1), "vertex": (0.15, 0.65, 0.3), "bone": (0.15, 0.4, 0.9),
    "slow": (0.8, 0.15, 0.45), "parent": (0.6, 0.6, 0.62), "floor": (0.12, 0.13, 0.15),
}  # fmt: skip


def build_relations(scene: Any) -> None:
    """Fill an empty scene. It must be the context's, since bones are made in edit mode."""
    builder = Builder(scene, _COLOURS)
    for x, exhibit in zip((-7.5, -2.5, 2.5, 7.5), (_normal, _vertex, _bone, _slow), strict=True):
        exhibit(builder, x)
        name = exhibit.__name__.strip("_")
        builder.text(f"{name.title()} Label", name, name, (x, -4.3, 0.02)).data.size = 1.1
    builder.box("Floor", (11.0, 5.0, 0.05), "floor", (0, 0, -0.05))
    builder.camera((0, -25, 15), 60, 42)
    builder.finish()


def _normal(builder: Builder, x: float) -> None:
    table = builder.box("Turntable", (0.8, 0.8, 0.15), "parent", (x, 0, 0.15))
    arm = builder.box("Arm", (0.9, 0.12, 0.12), "parent", (1.0, 0, 0.4), table)
    builder.ball("Hand", "normal", (0.8, 0, 1.0), arm)
    loop(table, "rotation_euler", 2, (0.0, math.tau), "LINEAR")


def _vertex(builder: Builder, x: float) -> None:
    side = 12
    sheet = builder.mesh("Sheet", "parent", (x, 0, 0.8), None, _grid(side))
    sheet.shape_key_add(name="Basis")
    ripple = sheet.shape_key_add(name="Ripple")
    for point in ripple.data:
        point.co.z = 0.6 * math.sin(1.8 * point.co.x + point.co.y)
    ripple.slider_min = -1.0
    loop(ripple, "value", -1, (-1.0, 1.0, -1.0, 1.0, -1.0))
    buoy = builder.ball("Buoy", "vertex", (0, 0, 0.35), sheet)
    buoy.parent_type, buoy.parent_vertices[0] = "VERTEX", 3 * (side + 1) + 4
    raft = builder.box("Raft", (0.5, 0.35, 0.08), "vertex", (0, 0, 0.15), sheet)
    corner = 6 * (side + 1) + 7
    raft.parent_type, raft.parent_vertices = "VERTEX_3", (corner, corner + 2, corner + 2 * side + 2)


def _bone(builder: Builder, x: float) -> None:
    rig = builder.add("Rig", bpy.data.armatures.new("Rig"), (x, 0, 0))
    builder.scene.view_layers[0].objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    upper, fore = rig.data.edit_bones.new("Upper"), rig.data.edit_bones.new("Fore")
    upper.tail, fore.head, fore.tail = (0, 0, 1.6), (0, 0, 1.6), (0, 0, 3.0)
    fore.parent = upper
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone, swing in zip(rig.pose.bones, (0.35, 0.8), strict=True):
        bone.rotation_mode = "XYZ"
        loop(bone, "rotation_euler", 2, (-swing, swing, -swing))
        half = bone.length / 2
        limb = builder.box(bone.name, (0.14, half, 0.14), "parent", (0, -half, 0), rig)
        limb.parent_type, limb.parent_bone = "BONE", bone.name
    lantern = builder.ball("Lantern", "bone", (0, 0.3, 0), rig)
    lantern.parent_type, lantern.parent_bone = "BONE", "Fore"


def _slow(builder: Builder, x: float) -> None:
    leader = builder.box("Leader", (0.4, 0.4, 0.4), "parent", (x, -2.5, 0.4))
    loop(leader, "location", 1, (-2.5, 3.0, -2.5))
    loop(leader, "rotation_euler", 2, (-0.6, 0.6, -0.6))
    for name, height, offset in (("Follower", 1.0, 12.0), ("Straggler", 1.9, 35.0)):
        builder.ball(name, "slow", (0, 0, height), leader).playgraph.slow_offset = offset


def _grid(side: int) -> Any:
    return lambda mesh: bmesh.ops.create_grid(mesh, x_segments=side, y_segments=side, size=1.9)
