"""Where things are: rays and culling over a two-level BVH, and the camera views that ask them."""

from ..kernels.spatial import Hit, RayHits
from .index import SpatialIndex
from .view import Lens, View

__all__ = ["Hit", "Lens", "RayHits", "SpatialIndex", "View"]
