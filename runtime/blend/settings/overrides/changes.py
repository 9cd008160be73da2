"""How an override's settings differ from its reference's, in a form that a custom property holds.

Values are read and written as stored, `group[key]`, so that no update callback runs.
"""

from collections import Counter
from typing import Any

import bpy

from ..pointers import pointed_to
from .targets import is_remapped

Changes = dict[str, Any]
_NO_SETTINGS = ("name", "format_version", "progress")


def changes_of(own: Any, inherited: Any) -> Changes:
    """The differences of two groups or collection items. `inherited` is None if there is none."""
    changes: Changes = {}
    change: Any
    for key in {*own.keys(), *(() if inherited is None else inherited.keys())}:
        field = own.bl_rna.properties.get(key)
        if field is None or key in _NO_SETTINGS:
            continue
        if field.type == "COLLECTION":
            items = _item_changes(_items(own, key), _items(inherited, key))
            change = items and {"items": items}
        elif _is_group(field):
            group = pointed_to(own, key)
            inner = group is not None and changes_of(group, pointed_to(inherited, key))
            change = inner and {"group": inner}
        elif _differs(own, inherited, field):
            change = {"value": own[key] if _is_set(own, field) else None}
        else:
            continue
        if change:
            changes[key] = change
    return changes


def apply_changes(changes: Changes, own: Any, inherited: Any) -> None:
    """Apply the changes that are missing. A value that differs from the library's is left."""
    for key, change in changes.items():
        if (field := own.bl_rna.properties.get(key)) is None:
            continue
        if "items" in change:
            _apply_to_items(change["items"], own, inherited, key)
        elif "group" in change:
            apply_changes(change["group"], getattr(own, key), pointed_to(inherited, key))
        elif not _differs(own, inherited, field):
            own.property_unset(key)
            if change["value"] is not None:
                own[key] = change["value"]


def _is_group(field: Any) -> bool:
    return field.type == "POINTER" and isinstance(field.fixed_type, bpy.types.PropertyGroup)


def _is_set(holder: Any, field: Any) -> bool:
    if field.type == "POINTER":
        return pointed_to(holder, field.identifier) is not None
    return bool(holder.is_property_set(field.identifier, ghost=False))


def _differs(own: Any, inherited: Any, field: Any) -> bool:
    ours, theirs = _value(own, field), _value(inherited, field)
    return bool(ours != theirs) and not is_remapped(own.id_data, ours, theirs)


def _value(holder: Any, field: Any) -> Any:
    if field.type == "POINTER":
        return pointed_to(holder, field.identifier)
    if getattr(field, "is_array", False):
        return tuple(field.default_array if holder is None else getattr(holder, field.identifier))
    return field.default if holder is None else getattr(holder, field.identifier)


def _items(holder: Any, key: str) -> dict[tuple[str, int], Any]:
    return _by_name(pointed_to(holder, key) or ())


def _by_name(collection: Any) -> dict[tuple[str, int], Any]:
    """A collection's items by name, and by how many of that name come before."""
    items, seen = {}, Counter[str]()
    for item in collection:
        items[item.name, seen[item.name]] = item
        seen[item.name] += 1
    return items


def _item_changes(own: dict[Any, Any], inherited: dict[Any, Any]) -> list[Changes]:
    """Every item in order, or none if the collection is as the library's."""
    entries = [
        {
            "name": name,
            "repeat": repeat,
            "is_added": (name, repeat) not in inherited,
            "is_in_use": getattr(item, "is_edited", True),  # An argument may only show a default.
            "changes": changes_of(item, inherited.get((name, repeat))),
        }
        for (name, repeat), item in own.items()
    ]
    return entries if any(each["is_added"] or each["changes"] for each in entries) else []


def _apply_to_items(entries: list[Changes], own: Any, inherited: Any, key: str) -> None:
    theirs = _items(inherited, key)
    if _has_wrong_items(entries, _items(own, key), theirs):
        own.property_unset(key)  # Blender would refuse to remove them one by one.
        if theirs:
            own[key] = inherited[key]
    collection, place = getattr(own, key), 0
    for entry in entries:
        name = entry["name"], entry["repeat"]
        if entry["is_added"] and name not in _by_name(collection):
            collection.add()["name"] = entry["name"]
            collection.move(len(collection) - 1, place)
        if name in (items := _by_name(collection)):
            place = list(items).index(name) + 1
            is_now_inherited = entry["is_added"] and name in theirs
            if entry["is_in_use"] or not is_now_inherited:
                apply_changes(entry["changes"], items[name], theirs.get(name))


def _has_wrong_items(entries: list[Changes], ours: dict[Any, Any], theirs: dict[Any, Any]) -> bool:
    """Whether Blender rebuilt a collection with a wrong item.

    It adds an item after the one that it followed, and finds both by name. That fails if the
    library has removed that one or now has the added name, or the override added one name twice.
    """
    added = {(each["name"], 0) for each in entries if each["is_added"]}
    known = {each["name"] for each in entries}
    return any(name in known for name, _ in ours.keys() - theirs.keys() - added)
