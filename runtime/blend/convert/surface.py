"""Reading and joining the surfaces of shapes."""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats32, Ints


class Surface(NamedTuple):
    """The UVs and materials of a shape's triangles."""

    uvs: Floats32 | None = None  # (T, 3, 2); NaN where only some triangles have none.
    slots: Ints | None = None  # By triangle, into `materials`; None if all are 0.
    materials: tuple[str | None, ...] = (None,)
    own_slots: int = 0  # How many of the materials an object's slots can override.

    def material_of(self, triangle: int, obj: Any) -> str | None:
        return self.material_in(0 if self.slots is None else int(self.slots[triangle]), obj)

    def material_in(self, index: int, obj: Any) -> str | None:
        slots = obj.material_slots
        if index < min(self.own_slots, len(slots)) and slots[index].link == "OBJECT":
            return slots[index].material and str(slots[index].material.name)
        return self.materials[index]

    def repeated(self, count: int, corners: slice) -> "Surface":
        """The surface of that many copies of its triangles, with their corners in that order."""
        uvs = None if self.uvs is None else np.tile(self.uvs[:, corners], (count, 1, 1))
        slots = None if self.slots is None else np.tile(self.slots, count)
        return self._replace(uvs=uvs, slots=slots)

    def fingerprint(self) -> tuple[Any, ...]:
        arrays = (None if each is None else each.tobytes() for each in (self.uvs, self.slots))
        return *arrays, self.materials, self.own_slots


def surface_of(mesh: Any, faces: Ints) -> Surface:
    """A mesh's surface. `faces` has the polygon of each of its triangles."""
    materials = tuple(each and each.original.name for each in mesh.materials) or (None,)
    uvs = slots = None
    if layer := next((each for each in mesh.uv_layers if each.active_render), None):
        corners = np.empty((len(faces), 3), np.int32)
        mesh.loop_triangles.foreach_get("loops", corners.ravel())
        uvs = _read(mesh, layer.name, "vector", (len(mesh.loops), 2), np.float32)[corners]
    if len(materials) > 1 and "material_index" in mesh.attributes:
        slots = _read(mesh, "material_index", "value", (len(mesh.polygons),), np.int32)
        slots = slots[faces].clip(0, len(materials) - 1)
    return Surface(uvs, slots, materials, len(mesh.materials))


def joined(surfaces: list[Surface], counts: list[int]) -> Surface:
    """One surface for shapes with that many triangles each. The first is the object's own."""
    materials: list[str | None] = []
    slots, uvs = [], []
    has_uvs = any(surface.uvs is not None for surface in surfaces)
    for surface, count in zip(surfaces, counts, strict=True):
        own = np.zeros(count, np.int32) if surface.slots is None else surface.slots
        slots.append(own + len(materials))
        materials += surface.materials
        if has_uvs:
            uv = surface.uvs
            uvs.append(np.full((count, 3, 2), np.nan, np.float32) if uv is None else uv)
    all_uvs = np.concatenate(uvs) if has_uvs else None
    return Surface(all_uvs, np.concatenate(slots), tuple(materials), surfaces[0].own_slots)


def _read(mesh: Any, name: str, field: str, shape: tuple[int, ...], dtype: Any) -> Any:
    """An attribute's values. A mesh in edit mode lists its attributes as empty, so gives zeros."""
    values, data = np.zeros(shape, dtype), mesh.attributes[name].data
    if len(data) == shape[0]:
        data.foreach_get(field, values.ravel())
    return values
