"""An object's bounds, and the settings by which the old engines skipped work."""

import itertools
from typing import Any

import numpy as np
from mathutils import Vector

from .proxy import ObjectProxy
from .values import kept

_ALWAYS_ACTIVE = "it is kept, but distant objects stay active"


class KX_BoundingBox:
    """The bounds of an object's shape, in its own space."""

    __slots__ = ("_bge_kept", "_obj")

    autoUpdate = kept(True)
    min = property(lambda self: Vector(self._obj.node.bounding_box[0].tolist()))
    max = property(lambda self: Vector(self._obj.node.bounding_box[1].tolist()))
    center = property(lambda self: (self.min + self.max) / 2)
    radius = property(lambda self: (self.max - self.min).length / 2)

    def __init__(self, proxy: ObjectProxy) -> None:
        self._obj = proxy._obj


class Culling(ObjectProxy):
    __slots__ = ()

    # Playgraph culls and batches by itself, and the picture is the same.
    occlusion, batchGroup, currentLodLevel = kept(False), kept(None), kept(0)
    physicsCulling, logicCulling = kept(False, _ALWAYS_ACTIVE), kept(False, _ALWAYS_ACTIVE)
    physicsCullingRadius, logicCullingRadius = kept(0.0), kept(0.0)
    cullingBox = property(KX_BoundingBox)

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
