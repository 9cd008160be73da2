"""The old engine's Rigid Body Joint, which becomes an empty with Blender's own constraint."""

import math
from typing import Any

import bpy
from mathutils import Euler, Matrix

from .model import Joint, OldObject
from .records import Record

_RIGID_BODY_JOINT, _MUTED, _NO_COLLISION = 17, 1 << 9, 0x80
_BALL, _HINGE, _CONE_TWIST, _SIX_AXES = 1, 2, 4, 12
_AXES = ("lin_x", "lin_y", "lin_z", "ang_x", "ang_y", "ang_z")


def read_joints(record: Record, old: OldObject) -> None:
    for constraint in record.listed("constraints"):
        is_on = constraint.whole("type") == _RIGID_BODY_JOINT and not constraint.bit("flag", _MUTED)
        if not (is_on and (data := constraint.follow("data"))):
            continue
        name, target, values = constraint.text("name"), data.ref("tar"), _values(data)
        if target is None or values is None or data.follow("child"):
            problem = f'its joint "{name}" is not carried over'
            old.notes.append((problem, "Add a rigid body constraint between two bodies"))
            continue
        pivot, rotation = ([data.number(each + axis) for axis in "XYZ"] for each in ("piv", "ax"))
        rotation = list(map(math.radians, rotation)) if record.version < (250, 0) else rotation
        values["disable_collisions"] = data.bit("flag", _NO_COLLISION)
        old.joints.append(Joint(name, target, tuple(pivot), tuple(rotation), values))


def add_joint(obj: Any, target: Any, joint: Joint) -> None:
    """Add the joint as a child of the object, so that a copy of the object brings it along."""
    empty = bpy.data.objects.new(f"{obj.name} {joint.name}", None)
    frame = Euler(joint.rotation).to_matrix().to_4x4()
    if joint.values["type"] == "HINGE":  # The old one rotated about X, and Blender's does about Z.
        frame @= Matrix.Rotation(math.pi / 2, 4, "Y")
    empty.parent, empty.empty_display_size = obj, 0.25
    empty.matrix_basis = Matrix.Translation(joint.pivot) @ frame
    scene: Any = next(iter(obj.users_scene), bpy.context.scene)
    for collection in obj.users_collection:
        if collection != getattr(scene.rigidbody_world, "collection", None):
            collection.objects.link(empty)
    _constraints_of(scene).objects.link(empty)
    # Blender gives each member its settings when the collection is assigned.
    scene.rigidbody_world.constraints = scene.rigidbody_world.constraints
    for name, value in (joint.values | {"object1": obj, "object2": target}).items():
        setattr(empty.rigid_body_constraint, name, value)
    for layer in scene.view_layers if obj.users_scene else ():
        if obj.name in layer.objects and obj.hide_get(view_layer=layer):
            layer.update()
            empty.hide_set(True, view_layer=layer)


def _constraints_of(scene: Any) -> Any:
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
    if scene.rigidbody_world.constraints is None:
        scene.rigidbody_world.constraints = bpy.data.collections.new("RigidBodyConstraints")
    return scene.rigidbody_world.constraints


def _values(data: Record) -> dict[str, Any] | None:
    kind, lows, highs = data.whole("type"), data.numbers("minLimit", 6), data.numbers("maxLimit", 6)
    limits = {_AXES[n]: (lows[n], highs[n]) for n in range(6) if data.bit("flag", 1 << n)}
    if kind == _BALL:
        return {"type": "POINT"}
    if kind == _HINGE:
        limits = {"ang_z": limits["ang_x"]} if "ang_x" in limits else {}
    elif kind == _CONE_TWIST:
        limits = {axis: (-high, high) for axis, (_, high) in limits.items()}
        limits |= dict.fromkeys(_AXES[:3], (0.0, 0.0))
    elif kind != _SIX_AXES:
        return None
    values: dict[str, Any] = {"type": "HINGE" if kind == _HINGE else "GENERIC"}
    for axis, (low, high) in limits.items():
        values[f"use_limit_{axis}"] = True
        values[f"limit_{axis}_lower"], values[f"limit_{axis}_upper"] = low, high
    return values
