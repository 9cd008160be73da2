"""Points what an override inherits at the overrides beside it, not at the library's data-blocks.

Blender does so when it makes the overrides. For an add-on's pointer that the library sets later, it
does not, and a follower would then follow an object that is in no scene.
"""

from collections.abc import Iterator
from typing import Any

import bpy

from ..pointers import pointed_to
from .groups import reference_of, share_groups


def remap_targets(overrides: list[Any]) -> None:
    beside = {
        (each.override_library.hierarchy_root, each.override_library.reference): each
        for each in (*overrides, *bpy.data.collections)
        if each.override_library
    }
    for obj in overrides:
        root, is_changed = obj.override_library.hierarchy_root, False
        inherited = {getattr(holder, key) for holder, key in _pointers(reference_of(obj))}
        for holder, key in _pointers(obj):
            if (target := getattr(holder, key)) in inherited and (root, target) in beside:
                holder[key], is_changed = beside[root, target], True
        if is_changed and not obj.library:
            share_groups(obj, reference_of(obj))
            obj.override_library.operations_update()


def is_remapped(obj: Any, ours: Any, theirs: Any) -> bool:
    """Whether `ours` is the override of `theirs` that was made together with the override `obj`."""
    override = getattr(ours, "override_library", None)
    root = obj.override_library.hierarchy_root
    return override is not None and (override.hierarchy_root, override.reference) == (root, theirs)


def _pointers(obj: Any) -> Iterator[tuple[Any, str]]:
    """The object's pointers that are set, each as its holder and its key."""
    settings = pointed_to(obj, "playgraph")
    found = [(pointed_to(settings, group), "target") for group in ("follow", "navigation")]
    found += [(each, "object") for each in pointed_to(settings, "counterparts") or ()]
    for component in pointed_to(settings, "components") or ():
        found += [(each, "block") for each in pointed_to(component, "args") or ()]
    yield from ((each, key) for each, key in found if pointed_to(each, key))
