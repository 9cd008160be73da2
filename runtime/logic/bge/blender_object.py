"""`blenderObject`, and the way back from it."""

from typing import Any

import bpy

from ...core.errors import InvalidValueError, NotFoundError
from ...scene.copies.play_copies import original_of
from ...scene.objects import find_entity, slot_of
from .proxy import ObjectProxy
from .scene_adapter import SceneAdapter


class BlenderObject(ObjectProxy):
    __slots__ = ()

    @property
    def blenderObject(self) -> Any:
        """A copy of its object that belongs to this play, as do the copy's data and materials."""
        slot_of(self._obj)
        return self._adapter.runtime.edits.object_of(self._bge_entity)


class BlenderObjectLookup:
    """The part of `KX_Scene` that finds the game object for a Blender object."""

    __slots__ = ()

    _adapter: SceneAdapter

    def getGameObjectFromObject(self, blenderObject: Any) -> Any:
        """The game object for a `blenderObject` or one of the file's, or None if there is none."""
        runtime = self._adapter.open_runtime()
        if not isinstance(blenderObject, bpy.types.Object):
            raise InvalidValueError(
                f"getGameObjectFromObject takes a bpy.types.Object, not {blenderObject!r:.80}"
            )
        try:
            entity = find_entity(runtime, blenderObject)
        except NotFoundError:
            return None
        is_same = entity.definition.object == original_of(blenderObject)  # Not just in its name.
        return self._adapter.wrap(entity) if is_same else None
