"""An object's bounds, and the settings by which the old engines skipped work."""

import itertools
from typing import Any

import numpy as np
from mathutils import Vector

from .arguments import as_triple
from .proxy import ObjectProxy
from .values import kept

_ALWAYS_ACTIVE = "it is kept, but distant objects stay active"


def _corner(row: int) -> Any:
    def read(box: "KX_BoundingBox") -> Vector:
        return Vector(box._given.get(row) or box._obj.node.bounding_box[row].tolist())

    def write(box: "KX_BoundingBox", corner: Any) -> None:
        box._given[row] = as_triple(box._obj.name, "a corner of cullingBox", corner)

    return property(read, write)


class KX_BoundingBox:
    """The bounds of an object's shape, in its own space. Those that a script sets cull nothing."""

    __slots__ = ("_bge_kept", "_given", "_obj")

    autoUpdate = kept(True)
    min, max = _corner(0), _corner(1)
    center = property(lambda self: (self.min + self.max) / 2)
    radius = property(lambda self: (self.max - self.min).length / 2)

    def __init__(self, proxy: ObjectProxy) -> None:
        self._obj, self._given = proxy._obj, dict[int, Any]()


class Culling(ObjectProxy):
    __slots__ = ("_box",)

    _box: KX_BoundingBox

    # Playgraph culls and batches by itself, and the picture is the same.
    occlusion, batchGroup, currentLodLevel = kept(False), kept(None), kept(0)
    physicsCulling, logicCulling = kept(False, _ALWAYS_ACTIVE), kept(False, _ALWAYS_ACTIVE)
    physicsCullingRadius, logicCullingRadius = kept(0.0), kept(0.0)

    @property
    def cullingBox(self) -> KX_BoundingBox:
        if not hasattr(self, "_box"):
            self._box = KX_BoundingBox(self)
        return self._box

    @property
    def culled(self) -> bool:
        """Whether its bounds are outside the active camera's view."""
        if (camera := self._adapter.active_camera()) is None:
            return False
        node = self._obj.node
        corners = np.array(list(itertools.product(*np.transpose(node.bounding_box))))
        corners = corners @ node.world[:3, :3].T + node.world[:3, 3]
        return bool(camera.boxInsideFrustum(corners) == camera.OUTSIDE)

    def setOcclusion(self: Any, occlusion: bool, recursive: bool = False) -> None:
        for each in (self, *(self.childrenRecursive if recursive else ())):
            each.occlusion = bool(occlusion)
