"""Draws particles: for each look, a mesh whose points Geometry Nodes turn into instances."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...blend.convert.particles import Look
from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Ints, grouped
from ...core.kernels.transforms import NONE
from ...core.particles import pool as columns
from ..copies.parenting import parent_to_root
from ..systems.emitters import Emitters
from .attributes import write_attribute
from .draw_settings import DrawSettings, draw_settings_of
from .materials import Materials, materials_of
from .node_groups import PICK, ROTATION, SIZE, NodeGroups

_ATTRIBUTES = {SIZE: "FLOAT", ROTATION: "QUATERNION", PICK: "INT", "id": "INT"}


class ParticleDrawing:
    def __init__(
        self,
        emitters: Emitters,
        temp_ids: TemporaryIds,
        copy_of: Callable[[Any], Any],
        shared: Callable[[Any], Any],
        link: Callable[[Any], None],
    ) -> None:
        """`copy_of` copies an object to the origin, and `shared` gives the material to draw."""
        self._emitters, self._temp_ids, self._node_groups = emitters, temp_ids, NodeGroups(temp_ids)
        self._copy_of, self._shared, self._link = copy_of, shared, link
        self._clouds: list[_Cloud] = []
        self._numbers: dict[tuple[Look, DrawSettings], int] = {}
        self._cloud_of: Ints = np.empty(0, np.int16)  # By system.
        self._shown: Any = None
        self._root: Any = None

    def prepare(self) -> None:
        """Make what new systems are drawn with, hidden ones included, so that no burst has to."""
        for system in self._emitters.systems.all[len(self._cloud_of) :]:
            number = NONE
            if system.look and system.definition:
                # As in Blender, instances have their emitter's colour and ray visibility.
                settings = draw_settings_of(system.definition.object)
                key = system.look, settings._replace(display_type="TEXTURED", hide_render=False)
                if key not in self._numbers:
                    self._numbers[key] = len(self._clouds)
                    self._clouds.append(self._new_cloud(*key))
                number = self._numbers[key]
            self._cloud_of = np.append(self._cloud_of, np.int16(number))

    def write(self, blend: float) -> None:
        """Show them as they were `blend` of the way through the last tick."""
        if not self._clouds:
            return
        emitters, pool = self._emitters, self._emitters.pool
        time = emitters.time - (1.0 - blend) * emitters.step
        if self._shown == (state := (time, pool.serial)):
            return
        self._shown, is_living = state, pool.living(time)
        if not is_living.any():
            for cloud in self._clouds:
                cloud.clear()
            return
        labels, positions = pool.labels[:, : pool.used], pool.positions(time)
        sizes = pool.states[columns.SIZE, : pool.used] * is_living
        rotations = pool.rotations(time) if pool.any.orientation or pool.any.spin_axis else None
        members: dict[int, Any] = {0: slice(None)}
        if self._cloud_of.any():
            living = np.flatnonzero(is_living)
            numbers = self._cloud_of[labels[columns.SYSTEM]]
            members = {numbers.item(each[0]): each for each in grouped(living, numbers[living])}
        for number, cloud in enumerate(self._clouds):
            if (own := members.get(number)) is None:
                cloud.clear()
            else:
                cloud.write(own, positions, sizes, rotations, labels)

    def _new_cloud(self, look: Look, settings: DrawSettings) -> "_Cloud":
        cloud = _Cloud(self._temp_ids, look)
        if look.shapes:
            self._node_groups.scatter(cloud.object, self._prototypes(look), len(look.shapes) > 1)
        else:
            self._node_groups.balls(cloud.object, look.material and self._shared(look.material))
        settings.apply(cloud.object)
        self._link(cloud.object)
        return cloud

    def _prototypes(self, look: Look) -> Any:
        """A collection whose children, in the order of their names, are the shapes."""
        own, collections = self._temp_ids.own, bpy.data.collections
        shapes = own(collections.new("~Playgraph Particles"))
        self._root = self._root or self._temp_ids.empty("Playgraph Particle Root")
        for number, parts in enumerate(look.shapes):
            name, holder = f"~Playgraph {shapes.session_uid} {number:05}", shapes
            if is_nested := any(len(each) != 1 for each in look.shapes):
                shapes.children.link(holder := own(collections.new(name)))
            for obj, matrix in parts:
                parent_to_root(copy := self._copy_of(obj), self._root)
                copy.matrix_parent_inverse = list(zip(*matrix, strict=True))
                copy.hide_render, copy.name = False, copy.name if is_nested else name
                holder.objects.link(copy)
        return shapes


class _Cloud:
    """A mesh with a point for each particle. Spare points, of size 0, make resizing rare."""

    def __init__(self, temp_ids: TemporaryIds, look: Look) -> None:
        self._mesh = temp_ids.own(bpy.data.meshes.new("~Playgraph Particles"))
        self.object = temp_ids.own(bpy.data.objects.new(self._mesh.name, self._mesh))
        self._look, self._picks = look, np.array(look.picks, np.int32)
        self._shifts = np.array(look.shifts, np.float32)
        self._sizes = np.zeros(0, np.float32)
        used = (each for shape in look.shapes for obj, _ in shape for each in materials_of(obj))
        self._needs_ids = Materials().reads(tuple(used)).random  # That comes from the id.

    def clear(self) -> None:
        if len(self._sizes):
            self._sizes = self._sizes[:0]
            self._mesh.clear_geometry()

    def write(self, own: Any, positions: Any, sizes: Any, rotations: Any, labels: Ints) -> None:
        mesh, look, sizes, keys = self._mesh, self._look, sizes[own], labels[columns.KEY, own]
        if not len(sizes) <= len(self._sizes) <= 2 * len(sizes) + 256:
            self._sizes = np.zeros(len(sizes) * 17 // 16 + 64, np.float32)
            mesh.clear_geometry()
            mesh.vertices.add(len(self._sizes))
        self._sizes[: len(sizes)], self._sizes[len(sizes) :] = sizes, 0.0
        points = _interleaved(positions, own)
        values = {"position": points, SIZE: self._sizes}
        if look.shapes:
            if self._needs_ids:
                values["id"] = keys.astype(np.int32)
            if rotations is not None:
                values[ROTATION] = _interleaved(rotations, own)
            if len(look.shapes) > 1 or look.shifts:
                turns = keys >> 32 if look.picks_at_random else labels[columns.SERIAL, own]
                values[PICK] = self._picks[turns % len(self._picks)]
                points += self._shifts[values[PICK]] if look.shifts else 0.0
        for name, rows in values.items():
            if name not in mesh.attributes:
                mesh.attributes.new(name, _ATTRIBUTES[name], "POINT")
            write_attribute(mesh, name, rows)
        mesh.use_mirror_x = False  # Tags it, as in `Instancer.place`.


def _interleaved(components: Any, own: Any) -> Any:
    """(N, K) float32 from some columns of (K, N). NumPy's own transposing is slower."""
    return np.stack([each[own] for each in components], axis=1, dtype=np.float32)
