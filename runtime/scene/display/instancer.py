"""The instancer: one Blender object that draws any number of the prototypes in a set."""

import bpy
import numpy as np

from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Floats32, Ints
from .attributes import write_attribute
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
        write_attribute(self._mesh, COUNT, counts)
        # By this Blender knows an instance from frame to frame, whichever row it is in.
        write_attribute(self._mesh, IDENTITY, identities.astype(np.int32))
        write_attribute(self._mesh, RANDOM, randoms.astype(np.float32))

    def place(self, matrices: Floats32) -> None:
        write_attribute(self._mesh, MATRIX, matrices)
        # Any setting tags the mesh. `update_tag` would also have Blender work out the visibility
        # of the whole scene again, which with 2,000 objects in it takes four times as long.
        self._mesh.use_mirror_x = False
