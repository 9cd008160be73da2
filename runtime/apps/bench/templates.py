"""What a crowd is made of. Each function replaces the open file, and returns its template."""

from pathlib import Path
from typing import Any, NamedTuple

import bpy
import bmesh
from mathutils import Matrix

from ...blend.convert.blend_file import open_blend
from ...blend.versions import action_slots, slot_curves
from ...core.errors import NotFoundError
from .humanoid import add_driven_stretch, add_humanoid, add_ik
from .scenes import new_file, new_mesh

_PREFERRED_ACTIONS = ("walk", "run")


class Template(NamedTuple):
    """Objects that are copied together, in a hidden collection of their scene."""

    scene: Any
    objects: list[Any]  # The root, and then its descendants.
    actions: list[Any]  # One for each layer.
    spacing: float = 2.5  # Between copies.
    # Whether NLA blends the actions as layers do. Only layers take a quaternion's shorter arc.
    blends_alike: bool = True


def character() -> Template:
    scene = new_file()
    return _hidden(Template(scene, *add_humanoid(scene)))


def character_with_ik() -> Template:
    scene = new_file()
    template = Template(scene, *add_humanoid(scene, with_controls=True))
    add_ik(template.objects[0])
    return _hidden(template)


def character_with_driver() -> Template:
    scene = new_file()
    template = Template(scene, *add_humanoid(scene, with_controls=True))
    add_driven_stretch(template.objects[0])
    return _hidden(template)


def cube(constraint: str = "TRACK_TO") -> Template:
    """A cube with a constraint of that type, whose target is an empty that keeps moving."""
    scene, target = new_file(), bpy.data.objects.new("Target", None)
    scene.collection.objects.link(target)
    for frame, x in (1, -10), (10_000, 90):
        target.location = x, 1, 10
        target.keyframe_insert("location", frame=frame)
    obj: Any = bpy.data.objects.new("Cube", new_mesh(bmesh.ops.create_cube, size=1.0))
    added = obj.constraints.new(constraint)
    added.target = target
    if constraint == "STRETCH_TO":
        added.rest_length = 10.0  # Or each copy would take its own from where it first stands.
    return _hidden(Template(scene, [obj], []))


def character_of(path: Path) -> Template:
    """A file's first armature, with its descendants and two actions. None of its Python runs."""
    open_blend(path, run_scripts=False)
    rig: Any = next((obj for obj in bpy.data.objects if obj.pose and not obj.library), None)
    if rig is None:
        raise NotFoundError(f"{path} has no armature to use as a character")
    actions = [action for action in bpy.data.actions if _poses(action, rig)]
    if len(actions) < 2:
        raise NotFoundError(
            f'{path} needs two actions for the bones of "{rig.name}", and has {len(actions)}'
        )
    chosen = []
    for word in _PREFERRED_ACTIONS:
        chosen.append(min(actions, key=lambda each: word not in each.name.lower()))
        actions.remove(chosen[-1])

    rig.parent, data = None, rig.animation_data_create()
    data.use_tweak_mode, data.use_nla = False, True
    data.action = None
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    for bone in rig.pose.bones:  # NLA blends over the rest pose, and a layer over the saved one.
        bone.matrix_basis = Matrix()
    objects, scene = [rig, *rig.children_recursive], bpy.data.scenes.new("Crowd")
    spacing = 1.5 * max(max(obj.dimensions) for obj in objects) or 1.0
    return _hidden(Template(scene, objects, chosen, spacing, blends_alike=False))


def _poses(action: Any, rig: Any) -> bool:
    """Whether an action is for one object, and keys some of that armature's bones."""
    slots = [slot for slot in action_slots(action) if slot.id_type in ("OBJECT", "UNSPECIFIED")]
    paths = tuple(bone.path_from_id() for bone in rig.pose.bones)
    curves = slot_curves(action, slots[0].handle) if len(slots) == 1 else []
    return any(curve.data_path.startswith(paths) for curve in curves)


def _hidden(template: Template) -> Template:
    collection = bpy.data.collections.new("Template")
    collection.hide_viewport = True
    template.scene.collection.children.link(collection)
    for obj in template.objects:
        for other in obj.users_collection:
            other.objects.unlink(obj)
        collection.objects.link(obj)
        obj.hide_viewport = False
    return template
