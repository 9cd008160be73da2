"""A second copy of the overrides' own settings, which a scene holds in the saved file.

A Blender without Playgraph drops operations on settings that it does not know, but keeps a custom
property. The copy also mends the collections that Blender rebuilds wrongly. It is there only from
just before a save or a reload of a library until just after, so it is never out of date.
"""

from typing import Any

import bpy

from ..pointers import pointed_to
from .changes import apply_changes, changes_of
from .groups import reference_of, share_groups

KEY = "playgraph_overrides"


def back_up(overrides: list[Any]) -> None:
    changed = {}
    for obj in overrides:
        own, inherited = (pointed_to(each, "playgraph") for each in (obj, reference_of(obj)))
        if own is not None and (changes := changes_of(own, inherited)):
            changed[obj] = changes
    # Each goes to a scene that has it, since linking a scene brings whatever that points to.
    scenes = _own_scenes() if changed else []
    for scene in scenes:
        objects = list(changed) if scene == scenes[-1] else scene.objects
        entries = [
            {"object": obj, "changes": changed.pop(obj)} for obj in objects if obj in changed
        ]
        _store(scene, _entries(scene) + entries)


def restore() -> None:
    """Give each override what it lacks of its copy, and discard the copies."""
    for scene in bpy.data.scenes:
        for entry in _entries(scene):
            if (obj := entry["object"]) and (reference := reference_of(obj)):
                apply_changes(entry["changes"], obj.playgraph, pointed_to(reference, "playgraph"))
                share_groups(obj, reference)
                if not obj.library:
                    obj.override_library.operations_update()
    discard()


def discard() -> None:
    """Remove the copies, but for those of overrides whose library is missing, which wait for it."""
    for scene in _own_scenes():
        _store(scene, [each for each in _entries(scene) if _is_waiting(each["object"])])


def _is_waiting(obj: Any) -> bool:
    return bool(obj and obj.override_library and reference_of(obj) is None)


def _own_scenes() -> list[Any]:
    return [each for each in bpy.data.scenes if not each.library]


def _entries(scene: Any) -> list[Any]:
    return [each.to_dict() for each in scene.get(KEY, ())]


def _store(scene: Any, entries: list[Any]) -> None:
    if KEY in scene:
        del scene[KEY]
    if entries:
        scene[KEY] = entries
