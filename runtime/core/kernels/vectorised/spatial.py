"""The spatial kernels in NumPy; `SpatialKernels` says what each does."""

from .boxes import place_objects, triangle_boxes
from .free_slots import nearby_free_slots, outliers
from .frustum import cull
from .ray_batch import cast_rays
from .single_ray import crossings, ray_caster
from .tree_build import copy_tree, refit_tree, slot_orders
