"""The handle that every part of `KX_GameObject` stands on, and the functions that they share."""

from typing import Any

import bpy

from ...core.errors import InvalidValueError, NotFoundError, PlaygraphError
from ...scene.entities.table import Entity
from ...scene.objects import GameObject, find_entity, slot_of
from .arguments import as_triple
from .live_math import ObjectLinks
from .scene_adapter import SceneAdapter


class ObjectProxy:
    """A script's reference to an entity. Its parts add no slots, so that they can be combined."""

    __slots__ = ("__weakref__", "_adapter", "_bge_entity", "_bge_kept", "_links", "_obj")

    _adapter: SceneAdapter
    _bge_entity: Entity  # Not `_entity`, which a script's subclass may well use.
    _obj: GameObject
    _links: ObjectLinks  # Not set until `links_of` is called.


def entity_behind(proxy: ObjectProxy) -> Entity:
    return proxy._bge_entity


def links_of(proxy: ObjectProxy) -> ObjectLinks:
    try:
        return proxy._links
    except AttributeError:
        proxy._links = ObjectLinks(proxy._obj, proxy._adapter.links)
        return proxy._links


def find_proxy(adapter: SceneAdapter, given: Any, prefers_active: bool = True) -> ObjectProxy:
    """The living game object that is given as itself, by its name, or as a Blender object."""
    scene = adapter.level.name
    if isinstance(given, bpy.types.Object):
        given = adapter.wrap(find_entity(adapter.runtime, given))
    elif isinstance(given, str):
        entity = adapter.named(given, prefers_active) or adapter.named(given, not prefers_active)
        if entity is None:
            raise NotFoundError(f'The scene "{scene}" has no object "{given}"')
        given = adapter.wrap(entity)
    if not isinstance(given, ObjectProxy):
        raise InvalidValueError(f"Expected a game object or its name, not {given!r}")
    slot_of(given._obj)
    if given._adapter is not adapter:
        name, other = given._obj.name, given._adapter.level.name
        raise InvalidValueError(f'"{name}" is in the scene "{other}", not in "{scene}"')
    return given


def as_point(proxy: ObjectProxy, name: str, given: Any) -> Any:
    """The world position that is given as a game object, its name or three numbers."""
    if isinstance(given, str):
        given = find_proxy(proxy._adapter, given)
    if isinstance(given, ObjectProxy):
        return links_of(given).transform.world_position()
    return as_triple(proxy._obj.name, name, given)


def warn(proxy: ObjectProxy, member: str, why: str) -> None:
    proxy._adapter.level.session.warn(f"KX_GameObject.{member}", f'"{proxy._obj.name}": {why}')


def carry_on(proxy: ObjectProxy, member: str, error: PlaygraphError) -> None:
    """Raise the error, or only warn of it if the game's engine went on after such a call."""
    if not proxy._adapter.runtime.converted.engine.carries_on:
        raise error
    warn(proxy, member, str(error).removeprefix(f'"{proxy._obj.name}"').lstrip(": "))
