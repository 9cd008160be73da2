"""Parenting and placing temporary objects."""

from typing import Any

import bpy

from ...blend.convert.object_def import Mount
from ...blend.convert.temporary_ids import TemporaryIds


def parent_deform_to_modifier(copy: Any, kind: str) -> None:
    """Turn the hidden modifier by which an armature or lattice parent deforms into a real one."""
    parent = copy.parent
    if parent and parent.type == kind and copy.parent_type in ("ARMATURE", "LATTICE"):
        inverse = copy.matrix_parent_inverse.copy()
        copy.parent_type, copy.matrix_parent_inverse = "OBJECT", inverse
        if copy.type in ("MESH", "CURVE", "SURFACE", "FONT", "LATTICE"):
            modifier = copy.modifiers.new("Playgraph Parent", kind)
            modifier.object = parent
            if kind == "ARMATURE":
                modifier.use_bone_envelopes = True
            copy.modifiers.move(len(copy.modifiers) - 1, 0)


def set_parent(child: Any, parent: Any) -> None:
    """Set the parent and keep the parent inverse, which a plain assignment resets."""
    inverse = child.matrix_parent_inverse.copy()
    child.parent = parent
    child.matrix_parent_inverse = inverse


def parent_to_root(child: Any, root: Any) -> None:
    """Parent to an empty at the origin, so that the parent inverse places it, shear included."""
    if child.parent != root:
        child.parent_type = "OBJECT"
        child.parent = root


def attached_probe(temp_ids: TemporaryIds, parent: Any, mount: Mount) -> Any:
    """An empty with those parent settings, whose world matrix says where a child would be."""
    probe = temp_ids.empty("Playgraph Probe")
    probe.parent = parent
    for name, value in mount.settings:
        try:
            setattr(probe, name, value)
        except TypeError:  # An old file's parent type that this parent no longer offers.
            break
    return probe


def dependant(temp_ids: TemporaryIds, parent: Any, on_geometry: bool) -> Any:
    """A child that needs its parent's transform, and its whole pose or its geometry."""
    mesh = temp_ids.own(bpy.data.meshes.new("Playgraph Dependant"))
    child = temp_ids.own(bpy.data.objects.new(mesh.name, mesh))
    child.parent = parent
    if parent.type == "ARMATURE":
        child.parent_type = "ARMATURE"
    elif on_geometry and parent.type in ("MESH", "CURVE", "SURFACE", "LATTICE"):
        child.parent_type = "VERTEX"
    return child


def name_metaballs(copies: list[Any], originals: list[Any]) -> None:
    """Name copies in their originals' order: the lowest number owns the family's surface."""
    pairs = [pair for pair in zip(originals, copies, strict=True) if pair[0].type == "META"]
    pairs.sort(key=lambda pair: pair[0].name)
    stem = f"Playgraph {pairs[0][1].session_uid}"
    for number, (_, copy) in enumerate(pairs):
        copy.name = f"{stem}.{number:03}" if number else stem


def reset_basis(obj: Any) -> None:
    obj.rotation_mode = "XYZ"
    obj.location = obj.rotation_euler = obj.delta_location = obj.delta_rotation_euler = (0, 0, 0)
    obj.scale = obj.delta_scale = (1, 1, 1)
