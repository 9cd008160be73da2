"""The things in a scene that play leaves out, each with what the user can do about it."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..settings import FORMAT_VERSION, SceneSettings
from ..settings.logic_tree.omissions import tree_omissions
from ..settings.logic_tree.reading import logic_tree
from ..versions import is_newer
from .dependencies import Dependencies, hair_of
from .drivers import driver_omissions
from .geometry import is_emitter
from .layers import background_scenes
from .object_def import SIMULATIONS, ObjectDef
from .parts import all_parts, animated

Omission = tuple[str, str]

_RELINK = "Use File > External Data > Find Missing Files"
_UPDATE = "Update Playgraph; until then the defaults are used"
_BAKE = "Bake it to keyframes or shape keys"


def of_scene(scene: Any, settings: SceneSettings) -> Iterator[Omission]:
    if settings.format_version > FORMAT_VERSION:
        yield f"its settings are of the newer format {settings.format_version}", _UPDATE
    tracks = scene.animation_data.nla_tracks if scene.animation_data else ()
    if any(track.strips and not track.mute for track in tracks):
        yield "the scene's own NLA strips are not played", "Make it the scene's active action"
    for each in (scene, *background_scenes(scene)):
        for block in (each, *each.collection.children_recursive):
            if block.is_missing:
                yield _missing(block)
    if bpy.data.filepath and is_newer(tuple(bpy.data.version)):
        saved = ".".join(map(str, bpy.data.version[:2]))
        yield f"it was saved by Blender {saved}, and this one may miss parts", "Use that version"


def of_object(definition: ObjectDef, dependencies: Dependencies) -> Iterator[Omission]:
    obj = definition.object
    if bpy.data.libraries:
        yield from _of_links(definition)
    if definition.settings.format_version > FORMAT_VERSION:
        yield f"its settings are of the newer format {definition.settings.format_version}", _UPDATE
    elif (tree := logic_tree(obj)) is not None:
        yield from [_missing(tree)] if tree.is_missing else tree_omissions(tree, obj)
    if definition.mount and obj.parent_type == "BONE":
        yield from _of_parent_bone(obj)
    if definition.type == "FONT" and obj.instance_type == "VERTS" and obj.data.family:
        yield "its letters are not replaced by objects", "Apply > Make Instances Real"
    if definition.type == "META" and definition.parent and definition.parent.instancing:
        yield "its instances do not merge into one surface", "Apply > Make Instances Real"
    if definition.type == "CAMERA" and obj.data.type not in ("PERSP", "ORTHO"):
        yield "it culls and picks as a perspective camera", "Make it perspective or orthographic"
    if definition.deforms:
        yield from _of_modifiers(obj, dependencies)
    if definition.animation:
        yield from driver_omissions(obj)


def is_simulation(modifier: Any) -> bool:
    return modifier.type in SIMULATIONS or is_emitter(modifier)


def _of_links(definition: ObjectDef) -> Iterator[Omission]:
    parts = all_parts(definition.object)
    actions = (part.animation_data.action for part in animated(parts).values())
    for block in (*parts.values(), *actions, definition.collection):
        if block is not None and block.is_missing:
            yield _missing(block)


def _missing(block: Any) -> Omission:
    library = block.library.filepath if block.library else "its library"
    return f'the linked {block.bl_rna.name.lower()} "{block.name}" is not in {library}', _RELINK


def _of_parent_bone(obj: Any) -> Iterator[Omission]:
    if obj.parent.type != "ARMATURE" or obj.parent_bone not in obj.parent.data.bones:
        advice = "Choose a bone under Relations; until then it follows the object, as in Blender"
        yield f'its parent "{obj.parent.name}" has no bone "{obj.parent_bone}"', advice


def _of_modifiers(obj: Any, dependencies: Dependencies) -> Iterator[Omission]:
    for modifier in obj.modifiers:
        if modifier.show_viewport and modifier.type in SIMULATIONS:
            yield f'its simulation "{modifier.name}" is switched off', _BAKE
        read = modifier.show_viewport and modifier.type == "PARTICLE_INSTANCE" and modifier.object
        if read and any(map(is_emitter, read.modifiers)):
            yield f'its modifier "{modifier.name}" does not follow emitted particles', _BAKE
    for hair in hair_of(obj):
        if hair.use_hair_dynamics:
            yield f'the dynamics of its hair "{hair.name}" may not match the timeline', _BAKE
    for modifier in dependencies.simulation_zones(obj):
        yield f'the simulation zone of "{modifier.name}" may not match the timeline', _BAKE
