"""Which objects a view layer shows, those of its scene's background scenes included."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class LayerVisibility(NamedTuple):
    """Visibility by collections and eye icons. The objects' own monitor icons are not counted."""

    homes: dict[Any, Any]  # By object: the view layer that decides about it.
    enabled: set[Any]  # In a collection that is neither disabled nor excluded.
    in_view: set[Any]  # Not hidden by an eye either.


def read_layers(view_layer: Any) -> LayerVisibility:
    """The visibility in a view layer. As in Blender, an object's nearest enabling scene decides."""
    found = LayerVisibility({}, set(), set())
    for layer in with_backgrounds(view_layer):
        enabled, in_view = _in_collections(layer)
        enabled -= found.enabled
        for obj in layer.id_data.objects:
            if obj in enabled or obj not in found.homes:
                found.homes[obj] = layer
        found.enabled.update(enabled)
        found.in_view.update(obj for obj in in_view & enabled if not obj.hide_get(view_layer=layer))
    return found


def with_backgrounds(view_layer: Any) -> Iterator[Any]:
    """The view layer, and then of each background scene the first that is used for rendering."""
    yield view_layer
    for scene in background_scenes(view_layer.id_data):
        yield next((each for each in scene.view_layers if each.use), scene.view_layers[0])


def background_scenes(scene: Any) -> list[Any]:
    """Its backgrounds, nearest first. Blender refuses a cycle, but a library can make one."""
    chain = [scene]
    while (scene := scene.background_set) and scene not in chain:
        chain.append(scene)
    return chain[1:]


def scene_objects(scene: Any) -> list[Any]:
    """A scene's own objects, and then those that only its background scenes have."""
    scenes = (scene, *background_scenes(scene))
    return list(dict.fromkeys(obj for each in scenes for obj in each.objects))


def _in_collections(view_layer: Any) -> tuple[set[Any], set[Any]]:
    """The objects in an enabled collection, and those in one whose eye is open too."""
    enabled: set[Any] = set()
    in_view: set[Any] = set()
    # Blender 5.2 leaves the layers of a scene that a script made stale until this is read.
    _ = view_layer.active_layer_collection
    waiting = [(view_layer.layer_collection, True)]
    while waiting:
        layer, is_open = waiting.pop()
        if not layer.collection.hide_viewport:
            is_open = is_open and not layer.hide_viewport
            objects = () if layer.exclude else set(layer.collection.objects)
            enabled.update(objects)
            in_view.update(objects if is_open else ())
            waiting += [(child, is_open) for child in layer.children]
    return enabled, in_view
