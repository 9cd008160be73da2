"""The spatial kernels in Numba; `SpatialKernels` says what each does."""

from .boxes import place_objects, triangle_boxes
from .free_leaves import nearby_holes, strays
from .frustum import cull
from .rays import cast_rays, crossings, ray_caster
from .tree_build import copy_tree, refit_tree, slot_orders

__all__ = [
    "cast_rays",
    "copy_tree",
    "crossings",
    "cull",
    "nearby_holes",
    "place_objects",
    "ray_caster",
    "refit_tree",
    "slot_orders",
    "strays",
    "triangle_boxes",
]
