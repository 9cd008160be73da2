"""A game object that is a text."""

from typing import Any

import numpy as np
from mathutils import Vector

from ...blend.legacy.looks.texts import EM_SCALE
from ...core.checks import checked_number
from .game_object import KX_GameObject
from .values import kept


class KX_FontObject(KX_GameObject):
    __slots__ = ()

    resolution, dpi = kept(1.0), kept(72)  # Its letters are outlines, which are always sharp.

    @property
    def size(self) -> float:
        return float(self._obj.value("data.size")) / _size_scale(self)

    @size.setter
    def size(self, size: float) -> None:
        self._obj.set_value(
            "data.size", checked_number(self.name, "size", size) * _size_scale(self)
        )

    @property
    def text(self) -> str:
        return str(self["Text"])

    @text.setter
    def text(self, text: Any) -> None:
        self._obj["Text"] = text

    @property
    def dimensions(self) -> Vector:
        """The width and height of its letters, in world units."""
        low, high = self._obj.node.bounding_box
        return Vector(((high - low) * np.abs(self.worldScale))[:2].tolist())


def _size_scale(text: KX_FontObject) -> float:
    """The old engines drew a text of the same size with other letters than Blender does."""
    return float(text._bge_entity.definition.object.data.get(EM_SCALE, 1.0))
