"""Many small meshes as the pieces of one.

Blender visits every data-block of a scene in each update, however little has changed: 2 µs for an
object and its mesh. A level of thousands of different meshes is far quicker as a few packs.
"""

from typing import Any

import numpy as np

from .node_groups import PIECE

# A pack holds a copy, and Blender makes another. For a large mesh that costs more than it saves.
_MOST_CORNERS = 5000
# By attribute type: the name of its value, the numbers in one, and their type.
LAYOUTS: dict[str, tuple[str, int, Any]] = {
    "BOOLEAN": ("value", 1, bool),
    "INT": ("value", 1, np.int32),
    "INT32_2D": ("value", 2, np.int32),
    "FLOAT": ("value", 1, np.float32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color_srgb", 4, np.float32),
}
_DOMAINS = {"POINT": "vertices", "EDGE": "edges", "CORNER": "loops", "FACE": "polygons"}
_INDICES = {".edge_verts": "POINT", ".corner_vert": "POINT", ".corner_edge": "EDGE"}


def packing_key(mesh: Any) -> Any:
    """A key that is equal for meshes that can share a pack. None if packing would alter it."""
    if not (0 < len(mesh.loops) <= _MOST_CORNERS) or len(mesh.uv_layers) > 1:
        return None
    if mesh.has_custom_normals or mesh.shape_keys or mesh.is_editmode:
        return None
    attributes = sorted(
        (each.name, each.data_type, each.domain)
        for each in mesh.attributes
        if each.name in _INDICES or not each.name.startswith(".")
    )
    if any(kind not in LAYOUTS or name == PIECE for name, kind, _ in attributes):
        return None
    colours = mesh.color_attributes
    return tuple(attributes), colours.active_color_name, colours.default_color_name


def fill_pack(pack: Any, meshes: list[Any]) -> None:
    """Fill an empty mesh with those meshes, which must all have one `packing_key`."""
    attributes, active_colour, default_colour = packing_key(meshes[0])
    starts = {}
    for domain, name in _DOMAINS.items():
        starts[domain] = np.cumsum([0, *(len(getattr(mesh, name)) for mesh in meshes)])
        getattr(pack, name).add(int(starts[domain][-1]))

    def gather(parts: list[Any], domain: str, kind: str, into: str | None, field: str = "") -> Any:
        name, width, dtype = LAYOUTS[kind]
        bounds = starts[domain].tolist()
        values = np.empty((bounds[-1], width), dtype)
        for part, start, end in zip(parts, bounds, bounds[1:], strict=False):
            part.foreach_get(field or name, values[start:end].ravel())
        if into:
            values += np.repeat(starts[into][:-1], np.diff(bounds))[:, None].astype(dtype)
        return values.ravel()

    faces = [mesh.polygons for mesh in meshes]
    pack.polygons.foreach_set("loop_start", gather(faces, "FACE", "INT", "CORNER", "loop_start"))
    for name, kind, domain in attributes:
        parts = [mesh.attributes[name].data for mesh in meshes]
        attribute = pack.attributes.get(name) or pack.attributes.new(name, kind, domain)
        values = gather(parts, domain, kind, _INDICES.get(name))
        attribute.data.foreach_set(LAYOUTS[kind][0], values)
    pieces = np.repeat(np.arange(len(meshes), dtype=np.int32), np.diff(starts["POINT"]))
    pack.attributes.new(PIECE, "INT", "POINT").data.foreach_set("value", pieces)
    colours = pack.color_attributes
    colours.active_color_name, colours.default_color_name = active_colour, default_colour
    pack.update()
