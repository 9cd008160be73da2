"""Culling with no tree, and a camera that has a given share of the objects in view."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.spatial import Lens, View
from .agreement import check
from .layouts import Layout
from .scenes import triangles_of

NAME, PLAIN = "every box", "plain NumPy"
PERCENT_IN_VIEW = 5
# Boxes in one matrix product: few enough that BLAS stays on one thread, as our culling does.
_BLOCK = 5000
_ROUNDING = 1e-3  # Metres: a box this near to a plane may fall on either side in float32.


class Boxes:
    """World boxes in the form that NumPy tests fastest: float32, a row for each coordinate."""

    def __init__(self, places: Floats, mesh: Any) -> None:
        vertices, _ = triangles_of(mesh)
        low, high = vertices.min(0), vertices.max(0)
        halves = np.broadcast_to((high - low) / 2, places.shape)
        boxes = np.full((-(-len(places) // _BLOCK) * _BLOCK, 6), np.nan)  # NaN is never in view.
        self._centres, self._halves = places + (high + low) / 2, halves.astype(np.float64)
        boxes[: len(places)] = np.hstack([self._centres, self._halves])
        self._blocks = boxes.reshape(-1, _BLOCK, 6).transpose(0, 2, 1).astype(np.float32, order="C")

    def cull(self, planes: Floats, margin: float = 0.0) -> Ints:
        weights = np.hstack([planes[:, :3], np.abs(planes[:, :3])]).astype(np.float32)
        least = (-planes[:, 3:] - margin).astype(np.float32)
        return np.flatnonzero((weights @ self._blocks >= least).all(1))

    def cull_plainly(self, planes: Floats) -> Ints:
        normals = planes[:, :3].T
        heights = self._centres @ normals + self._halves @ np.abs(normals) + planes[:, 3]
        return np.flatnonzero((heights >= 0).all(1))

    def check(self, numbers: Any, planes: Floats, kernels: str) -> None:
        surely, possibly = (set(self.cull(planes, side * _ROUNDING).tolist()) for side in (-1, 1))
        check(surely <= set(numbers) <= possibly, kernels, f"a test of {NAME}", "what is in view")


def add_camera(scene: Any, layout: Layout, boxes: Boxes) -> Floats:
    """Add a camera in the middle of the cube, not among the game's objects. Returns its planes."""
    camera, far = bpy.data.cameras.new("Camera"), 2 * layout.reach
    size = scene.render.resolution_x, scene.render.resolution_y
    wide, narrow = 1.0, 1000.0
    for _ in range(20):
        camera.lens, camera.clip_end = (wide * narrow) ** 0.5, far
        lens = Lens(lens=camera.lens, clip_end=camera.clip_end)
        planes = View.from_camera(lens, np.eye(4), *size).planes()
        if 100 * len(boxes.cull(planes)) > PERCENT_IN_VIEW * len(layout.places):
            wide = camera.lens
        else:
            narrow = camera.lens
    scene.camera = bpy.data.objects.new("0 Camera", camera)
    return planes
