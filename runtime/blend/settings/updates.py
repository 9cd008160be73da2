"""What runs when a setting changes, and the format version that this stamps on it.

This must not import bpy. Blender never frees an update callback, and one that kept bpy alive
would make the bpy 4.2 module crash as Python exits.
"""

from typing import Any

from .overrides.groups import reference_of, share_groups

FORMAT_VERSION = 1


def stamp(settings: Any, _context: Any) -> None:
    if settings := getattr(settings.id_data, "playgraph", None):  # Not the copy used in play.
        settings.format_version = max(settings.format_version, FORMAT_VERSION)
        if reference := reference_of(settings.id_data):  # Blender compares them at the undo step.
            share_groups(settings.id_data, reference)


def mark_edited(argument: Any, context: Any) -> None:
    argument.is_edited = True
    stamp(argument, context)


def turn_on_rotation(follow: Any, context: Any) -> None:
    """Turn the rotation axes on with Look At, which would do nothing without any."""
    if follow.look_at and not any(follow.rotation):
        follow.rotation = True, True, True
    stamp(follow, context)


def property_names(widget: Any, _context: Any, _typed: str) -> list[str]:
    """The single values of a HUD widget's object, which its Property field offers."""
    pairs = widget.object.items() if widget.object else ()
    return sorted(key for key, value in pairs if isinstance(value, int | float | str))
