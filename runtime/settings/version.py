"""The version of the stored format.

This must not import bpy. Blender never frees an update callback, and one that kept bpy alive
would make the bpy 4.2 module crash as Python exits.
"""

from typing import Any

FORMAT_VERSION = 1


def stamp(settings: Any, _context: Any) -> None:
    settings = settings.id_data.playgraph
    settings.format_version = max(settings.format_version, FORMAT_VERSION)
