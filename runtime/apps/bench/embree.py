"""Embree, through embreex, which has no instances: every triangle is in one flat mesh."""

import functools
import importlib

import numpy as np

from ...core.arrays import Floats, Floats32, Ints
from .machine import can_import

NAME = "Embree"
is_installed = functools.partial(can_import, "embreex.mesh_construction")


class Embree:
    """An Embree scene and its rays. The tree is built by the first cast."""

    def __init__(self, flat: tuple[Floats32, Ints], rays: tuple[Floats, Floats]) -> None:
        self._scene = importlib.import_module("embreex.rtcore_scene").EmbreeScene(robust=False)
        importlib.import_module("embreex.mesh_construction").TriangleMesh(self._scene, *flat)
        self._triangle_count = len(flat[1])
        self._rays = [each.astype(np.float32) for each in rays]

    def cast(self) -> None:
        """Run its fastest query, which gives only the triangles."""
        self._scene.run(*self._rays)

    def answers(self, object_count: int) -> tuple[Ints, Floats]:
        found = self._scene.run(*self._rays, output=1)
        hit, each = found["primID"] >= 0, self._triangle_count // object_count
        return np.where(hit, found["primID"] // each, -1), np.where(hit, found["tfar"], np.inf)
