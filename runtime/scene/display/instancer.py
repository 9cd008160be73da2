"""The instancer: one Blender object that draws any number of the prototypes in a set."""

import ctypes
import math
from typing import Any

import bpy
import numpy as np

from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Floats32, Ints
from .node_groups import COUNT, IDENTITY, MATRIX, RANDOM

_ATTRIBUTES = {COUNT: "INT", MATRIX: "FLOAT4X4", IDENTITY: "INT", RANDOM: "FLOAT"}


class Instancer:
    def __init__(self, temp_ids: TemporaryIds, prototypes: int) -> None:
        self._mesh = temp_ids.own(bpy.data.meshes.new("~Playgraph Rows"))
        self.object = temp_ids.own(bpy.data.objects.new("~Playgraph Instancer", self._mesh))
        self._prototypes = prototypes
        self._capacity = 0  # Points, each with a row. Spare ones make resizing rare.
        self.slots: Ints = np.empty(0, np.intp)

    def set_rows(self, slots: Ints, prototypes: Ints, identities: Ints, randoms: Floats32) -> None:
        """Set what it draws, sorted by prototype. `place` must follow."""
        self.slots = slots
        needed = max(len(slots), self._prototypes, 2)
        if not needed <= self._capacity <= 4 * needed + 256:
            self._capacity = needed * 3 // 2
            self._mesh.clear_geometry()
            self._mesh.vertices.add(self._capacity)
            for name, kind in _ATTRIBUTES.items():
                self._mesh.attributes.new(name, kind, "POINT")
        counts = np.bincount(prototypes, minlength=self._prototypes).astype(np.int32)
        self._write(COUNT, counts)
        # By this Blender knows an instance from frame to frame, whichever row it is in.
        self._write(IDENTITY, identities.astype(np.int32))
        self._write(RANDOM, randoms.astype(np.float32))

    def place(self, matrices: Floats32) -> None:
        self._write(MATRIX, matrices)
        # Any setting tags the mesh. `update_tag` would also have Blender work out the visibility
        # of the whole scene again, which with 2,000 objects in it takes four times as long.
        self._mesh.use_mirror_x = False

    def _write(self, name: str, rows: Any) -> None:
        """Write an attribute, in place if it is one array: in 5.2, `foreach_set` tags as well."""
        data, size = self._mesh.attributes[name].data, rows.itemsize * math.prod(rows.shape[1:])
        first, last = data[0].as_pointer(), data[self._capacity - 1].as_pointer()
        if last - first == size * (self._capacity - 1) and len(rows) <= self._capacity:
            ctypes.memmove(first, np.ascontiguousarray(rows).ctypes.data, rows.nbytes)
        else:
            data.foreach_set("value", np.resize(rows, (self._capacity, *rows.shape[1:])).ravel())
