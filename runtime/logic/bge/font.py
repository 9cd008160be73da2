"""A game object that is a text."""

from typing import Any

import numpy as np
from mathutils import Vector

from .game_object import KX_GameObject
from .values import Value, kept


class KX_FontObject(KX_GameObject):
    __slots__ = ()

    size = Value("data.size")
    resolution, dpi = kept(1.0), kept(72)  # Its letters are outlines, which are always sharp.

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
