"""The BVH, its queries, and camera views."""

from .index import SpatialIndex
from .instancing import InstancingIndex
from .query_filter import EVERYTHING, QueryFilter
from .view import Lens, View

__all__ = ["EVERYTHING", "InstancingIndex", "Lens", "QueryFilter", "SpatialIndex", "View"]
