"""Gives an override and its reference the same groups of settings, so that Blender compares them.

A group, such as `playgraph.physics`, exists once it has been used. If only one of the two has it,
Blender 5 notes an operation that replaces the whole group, and cannot apply that. An empty group on
the reference changes no value, and stays in memory: linked data is never saved.

Like `updates`, this must not import bpy.
"""

from typing import Any

_GROUPS = ("follow", "navigation", "physics")
_PATHS = {"playgraph", *(f"playgraph.{name}" for name in _GROUPS)}


def reference_of(obj: Any) -> Any:
    """An override's reference. None if it is no override, or its library is missing."""
    reference = obj.override_library and obj.override_library.reference
    return None if not reference or reference.is_missing else reference


def share_groups(source: Any, target: Any) -> None:
    """Add to `target`, empty, the groups that only `source` has. Reading a group adds it."""
    if source.is_property_set("playgraph", ghost=False):
        settings = target.playgraph
        for name in _GROUPS:
            if source.playgraph.is_property_set(name, ghost=False):
                getattr(settings, name)


def match_groups(overrides: list[Any]) -> None:
    """Share groups both ways, and replace the operations noted while they did not match."""
    for obj in overrides:
        share_groups(obj, reference_of(obj))
    for obj in overrides:  # Several can have one reference.
        share_groups(reference_of(obj), obj)
        noted = obj.override_library.properties
        if whole_groups := [each for each in noted if each.rna_path in _PATHS]:
            for each in whole_groups:
                noted.remove(each)
            obj.override_library.operations_update()
