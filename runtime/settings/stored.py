"""Reading the settings without writing: merely touching `.playgraph` would add it to the file."""

from typing import Any, NamedTuple

from .properties import DEFAULT_RATE
from .version import FORMAT_VERSION


class SceneSettings(NamedTuple):
    format_version: int = FORMAT_VERSION
    tick_rate: int = DEFAULT_RATE


class ObjectSettings(NamedTuple):
    format_version: int = FORMAT_VERSION
    slow_offset: float = 0.0
    invisible: bool = False


def read_scene(scene: Any) -> SceneSettings:
    return SceneSettings(*_values(scene, SceneSettings._fields))


def read_object(obj: Any) -> ObjectSettings:
    return ObjectSettings(*_values(obj, ObjectSettings._fields))


def _values(owner: Any, fields: tuple[str, ...]) -> list[Any]:
    """Of a newer format, only the version: its other values may mean something else."""
    if not owner.is_property_set("playgraph", ghost=False):
        return []
    stored = owner.playgraph
    if stored.format_version > FORMAT_VERSION:
        return [stored.format_version]
    return [getattr(stored, field) for field in fields]
