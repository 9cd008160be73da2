"""Reading the settings without writing: merely touching `.playgraph` would add it to the file."""

from typing import Any

from .bricks import Logic
from .components import read_components
from .fields import Field, read_fields
from .follow import FOLLOW_FIELDS, FollowSettings, response_curve
from .logic_tree.counterparts import counterparts_of
from .logic_tree.reading import logic_tree, read_tree
from .navigation import NAVIGATION_FIELDS, NavigationSettings
from .physics import PHYSICS_FIELDS, PhysicsSettings
from .pointers import pointed_to
from .properties import OBJECT_FIELDS, SCENE_FIELDS, ObjectSettings, SceneSettings
from .updates import FORMAT_VERSION

_DEFAULTS = ObjectSettings()


def read_scene(scene: Any) -> SceneSettings:
    if (stored := pointed_to(scene, "playgraph")) is None:
        return SceneSettings()
    is_readable = (version := stored.format_version) <= FORMAT_VERSION
    return SceneSettings(version, **read_fields(stored, SCENE_FIELDS) if is_readable else {})


def read_object(obj: Any, logics: dict[Any, Logic | None] | None = None) -> ObjectSettings:
    """An object's settings. `logics` caches each node tree, for the objects that share it."""
    stored = read_without_bricks(obj)
    is_readable = stored is not _DEFAULTS and stored.format_version <= FORMAT_VERSION
    if not is_readable or (tree := logic_tree(obj)) is None:
        return stored
    logics = {} if logics is None else logics
    counterparts = counterparts_of(obj)
    if (key := (tree, *counterparts.items())) not in logics:
        logics[key] = read_tree(tree, counterparts)
    return stored._replace(logic=logics[key])


def read_without_bricks(obj: Any) -> ObjectSettings:
    """An object's settings but for its bricks, which is quick enough for every redraw."""
    if (stored := pointed_to(obj, "playgraph")) is None:
        return _DEFAULTS
    if (version := stored.format_version) > FORMAT_VERSION:
        return ObjectSettings(version)  # Its other values may mean something else.
    is_set, components = stored.is_property_set, stored.components
    return ObjectSettings(
        version,
        **read_fields(stored, OBJECT_FIELDS),
        watched=tuple(stored.watched.keys()),
        timers=tuple(stored.timers.keys()),
        components=read_components(components) if components else (),
        follow=_read_follow(obj, stored.follow) if is_set("follow", ghost=False) else None,
        navigation=_read_group(stored, "navigation", NavigationSettings, NAVIGATION_FIELDS),
        physics=_read_group(stored, "physics", PhysicsSettings, PHYSICS_FIELDS),
    )


def _read_group(stored: Any, name: str, settings: Any, table: dict[str, Field]) -> Any:
    """A group of settings, or None if it is unused or its panel has only been shown."""
    if (group := pointed_to(stored, name)) is None:
        return None
    fields = {key: each for key, each in table.items() if group.is_property_set(key, ghost=False)}
    return settings(**read_fields(group, fields)) if fields else None


def _read_follow(obj: Any, stored: Any) -> FollowSettings | None:
    if pointed_to(stored, "target") is None:
        return None
    values = read_fields(stored, FOLLOW_FIELDS)
    for name in ("position", "rotation", "scale"):
        values[name] = "".join(axis for axis, on in zip("XYZ", values[name], strict=True) if on)
    values["offset_space"] = values["offset_space"].lower()
    # The panel shows a bone only for an armature, so one left from another target is not meant.
    values["bone"] = values["bone"] if stored.target.type == "ARMATURE" else None
    return FollowSettings(**values, curve=response_curve(obj))
