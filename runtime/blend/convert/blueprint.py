"""The objects of a scene or of an instanced collection, in the order in which nodes are made."""

import itertools
from collections.abc import Container
from typing import Any, NamedTuple

from ...core.errors import InvalidValueError
from ...core.kernels.transforms import NONE
from .layers import read_layers
from .object_def import ObjectDef, ObjectDefs, with_inputs


class Blueprint(NamedTuple):
    """A hierarchy of definitions, from which entities are instantiated."""

    definitions: list[ObjectDef]  # Depth first, so that propagation runs through memory in order.
    parents: list[int]
    members: set[ObjectDef]  # The rest are only their ancestors, or are read by them.
    shown: set[ObjectDef]
    enabled: set[ObjectDef]  # Shown, or hidden only by an eye. Their parents instance these.
    only_instanced: set[ObjectDef]  # Those of `shown` that appear only on vertices or faces.
    children: dict[tuple[ObjectDef, bool], "Blueprint"]  # A cache of `instanced_children`.


def scene_blueprint(view_layer: Any, scene: Any, definitions: ObjectDefs) -> Blueprint:
    visibility = read_layers(view_layer)
    members = definitions.read(list(visibility.homes))
    for definition, layer in zip(members, visibility.homes.values(), strict=True):
        definition.scene = None if layer is view_layer else layer.id_data
    everything = with_inputs(members + definitions.read(scene_cameras(scene)))
    enabled = {each for each in members if each.object in visibility.enabled and _is_enabled(each)}
    shown = {each for each in enabled if each.object in visibility.in_view}
    return _arranged(everything, set(members), shown, enabled)


def merged_blueprint(
    objects: list[Any], in_view: set[Any], definitions: ObjectDefs, shared: Container[ObjectDef]
) -> Blueprint:
    """The blueprint of a library's objects. It leaves out the `shared`, which the game has."""
    members = definitions.read(objects)
    shown = {each for each in members if each.object in in_view and _is_enabled(each)}
    enabled = shown | {each for each in members if each not in shown and _is_evaluated(each)}
    return _arranged(with_inputs(members, shared), set(members), shown, enabled)


def collection_blueprint(collection: Any, definitions: ObjectDefs) -> Blueprint:
    members = definitions.read(instanced_objects(collection))
    shown = [definition for definition in members if _is_enabled(definition)]
    blueprint = _arranged(with_inputs(shown), set(shown), set(shown), set(shown))
    blueprint.only_instanced.update(each for each in shown if each.is_instanced)
    return blueprint


def instanced_children(around: Blueprint, instancer: ObjectDef, whole: bool) -> Blueprint:
    """What an instancer puts on each vertex or face. With `whole`, hidden parts too."""
    if (instancer, whole) not in around.children:
        below = {instancer: None}
        start = around.definitions.index(instancer) + 1
        for definition in itertools.islice(around.definitions, start, None):
            if definition.parent not in below:
                break
            below[definition] = None
        del below[instancer]
        members = below.keys() & (around.members if whole else around.enabled)
        needed = set(members)
        for definition in reversed(below):
            if definition in needed and definition.parent:
                needed.add(definition.parent)
            definition.is_read |= definition.deforms  # Its instances take their shape from it.
        places = {each: at for at, each in enumerate(filter(needed.__contains__, below))}
        parents = [places.get(each.parent, NONE) for each in places]  # type: ignore[arg-type]
        around.children[instancer, whole] = Blueprint(
            list(places), parents, members, members, members, set(), {}
        )
    return around.children[instancer, whole]


def instanced_objects(collection: Any) -> list[Any]:
    """The objects that an instance of a collection shows. Only the monitor icon hides there."""
    objects: dict[Any, None] = {}
    waiting, seen = [collection], set()
    while waiting:
        each = waiting.pop()
        if not each.hide_viewport and each not in seen:
            seen.add(each)
            objects.update(dict.fromkeys(each.objects))
            waiting += each.children
    return list(objects)


def scene_cameras(scene: Any) -> list[Any]:
    """The cameras of a scene and its markers. They need not be visible, nor in the scene."""
    cameras = (scene.camera, *(marker.camera for marker in scene.timeline_markers))
    return [camera for camera in cameras if camera]


def _is_enabled(definition: ObjectDef) -> bool:
    """Whether its monitor icon is on. With keyed visibility it is, whatever frame was saved."""
    return definition.keys_visibility or not definition.object.hide_viewport


def _is_evaluated(definition: ObjectDef) -> bool:
    """Whether a library's hidden object is instanced by an ancestor. Its view layers are gone."""
    ancestor = definition.parent
    while ancestor and not ancestor.instancing:
        ancestor = ancestor.parent
    if ancestor is None or not _is_enabled(definition):
        return False
    collections = definition.object.users_collection
    return not collections or not all(each.hide_viewport for each in collections)


def _arranged(
    everything: list[ObjectDef],
    members: set[ObjectDef],
    shown: set[ObjectDef],
    enabled: set[ObjectDef],
) -> Blueprint:
    children: dict[ObjectDef | None, list[ObjectDef]] = {}
    for definition in everything:
        children.setdefault(definition.parent, []).append(definition)
    places: dict[ObjectDef | None, int] = {None: NONE}
    ordered: list[ObjectDef] = []
    waiting = children.get(None, [])[::-1]
    while waiting:
        definition = waiting.pop()
        places[definition] = len(ordered)
        ordered.append(definition)
        waiting += reversed(children.get(definition, ()))
    if len(ordered) < len(everything):
        names = ", ".join(f'"{each.name}"' for each in everything if each not in places)
        raise InvalidValueError(f"A parent cycle holds {names}: clear one of their parents")
    parents = [places[definition.parent] for definition in ordered]
    return Blueprint(ordered, parents, members, shown, enabled, set(), {})
