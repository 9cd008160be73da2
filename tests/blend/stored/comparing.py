"""A scene's settings by value and by how they play. Objects go by their property "role"."""

import subprocess
import sys

import bpy
import numpy as np

import playgraph
from playgraph.runtime.blend import settings
from real_blender import ENVIRONMENT

TICKS = 30
RESAVE = """
import bpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
assert not hasattr(bpy.types.Object, "playgraph")
bpy.data.objects["Door"].name = "Gate"
bpy.data.orphans_purge(do_recursive=True)
bpy.ops.wm.save_mainfile()
"""


def resave_without_playgraph():
    subprocess.run([sys.executable, "-c", RESAVE, bpy.data.filepath], env=ENVIRONMENT, check=True)
    bpy.ops.wm.revert_mainfile()
    assert "Gate" in bpy.data.objects


def values_of(scene):
    """What Blender holds of the scene's objects, by role. What is at its default is left out."""
    return {obj["role"]: _of_object(obj) for obj in scene.objects}


def _of_object(obj):
    values = fields_of(obj.playgraph)
    if curve := settings.response_curve(obj):
        values["curve"] = [list(point.co) for point in curve.keyframe_points]
    if tree := obj.playgraph.logic:
        values["tree"] = fields_of(tree)
        values["nodes"] = {node.name: [node.bl_idname, fields_of(node)] for node in tree.nodes}
        values["links"] = [f"{link.from_node.name} > {link.to_node.name}" for link in tree.links]
    return values


def stored_fields(struct):
    return [each for each in struct.bl_rna.properties if each.is_runtime or _is_key(struct, each)]


def _is_key(struct, field):
    is_item = (
        isinstance(struct, bpy.types.PropertyGroup) and "Settings" not in type(struct).__name__
    )
    return is_item and field.identifier == "name"


def fields_of(struct):
    values = {}
    for field in stored_fields(struct):
        value = getattr(struct, field.identifier)
        default = getattr(field, "default", None)
        if isinstance(value, bpy.types.ID):
            value = value["role"]
        elif field.type == "COLLECTION":
            value = list(map(fields_of, value)) or None
        elif field.type == "POINTER":
            value = (value and fields_of(value)) or None
        elif getattr(field, "is_array", False):
            value, default = list(value[:]), list(field.default_array)
            if field.type == "BOOLEAN":
                value, default = ("".join("01"[on] for on in each) for each in (value, default))
        if value != default:
            values[field.identifier] = value
    return values


def play_of(scene):
    """By role, each object's matrix at each tick; and its properties and mesh at the last."""
    paths, last = {}, {}
    with playgraph.Game(scene, 50, kernels="numpy", scripts="run") as game:
        for _ in range(TICKS):
            game.step()
            for obj in game.objects:
                paths.setdefault(obj.get("role"), []).append(obj.node.world[:3].ravel())
        for obj in game.objects:
            mesh = obj.mesh and bpy.data.meshes[obj.mesh]["role"]
            properties = {key: obj[key] for key in obj.keys()}  # noqa: SIM118
            last[obj.get("role")] = properties | {"mesh": mesh, "visible": obj.visible}
        assert not game.report, list(map(str, game.report))
    return {role: (np.array(paths[role]), last[role]) for role in last if role}


def assert_same_play(got, expected):
    assert got.keys() == expected.keys()
    for role, (path, last) in expected.items():
        np.testing.assert_allclose(got[role][0], path, atol=1e-5, err_msg=role)
        assert got[role][1] == last, role
