"""A second tree of objects, for those that the queries of an index must not find."""

from typing import Any

from ..kernels import Kernels
from ..kernels.spatial import Hit
from .instancing import InstancingIndex


class SecondaryIndex(InstancingIndex):
    """An index that shares the meshes and tags of another, and answers only `ray_cast`."""

    def __init__(self, kernels: Kernels, first: InstancingIndex) -> None:
        super().__init__(kernels)
        self._first, self._meshes, self._trees = first, first._meshes, first._trees

    def ray_cast(self, *ray: Any, **options: Any) -> Hit | None:
        self._tags, self._caster = self._first._tags, None  # It may have replaced their arrays.
        return super().ray_cast(*ray, **options)

    def _prepare_meshes(self, origin: Any = None, most: int | None = None) -> None:
        self._first._prepare_meshes(origin, most)
        self._caster = None

    def _reserve_tags(self, count: int) -> None:
        self._first._reserve_tags(count)
