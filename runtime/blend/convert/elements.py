"""The vertices or faces of a mesh that instances its children, and how each orients a child."""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...core.arrays import Floats
from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import rotation_rows
from .geometry import makes_instances
from .object_def import ObjectDef


class Elements(NamedTuple):
    """The vertices or faces, in the instancer's space. What does not apply is None."""

    points: Floats
    normals: Floats | None = None  # Of vertices.
    axes: Floats | None = None  # Of faces, (N, 3, 3): X along the first edge, and Z the normal.
    sizes: Floats | None = None  # Of faces: the square roots of their areas.

    def equals(self, other: "Elements") -> bool:
        pairs: Any = zip(self, other, strict=True)
        return all(np.array_equal(*pair) for pair in pairs)


class Options(NamedTuple):
    """The settings of the instancer, by Blender's names."""

    use_instance_vertices_rotation: bool
    use_instance_faces_scale: bool
    instance_faces_scale: float


NO_ELEMENTS = Elements(np.empty((0, 3)))


def evaluated_elements(definition: ObjectDef, copy: Any, depsgraph: Any) -> Elements:
    """The elements after modifiers. As in Blender, none if those make instances of their own."""
    if makes_instances(copy) and any(
        each.is_instance and each.parent.original == copy for each in depsgraph.object_instances
    ):
        return NO_ELEMENTS
    evaluated = copy.evaluated_get(depsgraph)
    try:
        return mesh_elements(definition, evaluated.to_mesh())
    finally:
        evaluated.to_mesh_clear()


def mesh_elements(definition: ObjectDef, mesh: Any) -> Elements:
    if not len(mesh.vertices if definition.instancing == "VERTS" else mesh.polygons):
        return NO_ELEMENTS
    positions = _read(mesh.vertices, "co", np.float32, 3).astype(np.float64)
    if not np.isfinite(positions).all():
        raise InvalidValueError(
            f'"{definition.name}" cannot be played: '
            "it instances on a vertex that is NaN or infinite"
        )
    if definition.instancing == "VERTS":
        return Elements(positions, _read(mesh.vertex_normals, "vector", np.float32, 3))
    starts = _read(mesh.polygons, "loop_start", np.int32, 1)[:, 0]
    return _faces(positions[_read(mesh.loops, "vertex_index", np.int32, 1)[:, 0]], starts)


def element_matrices(
    elements: Elements, options: Options, child: Any, parent_inverse: Floats
) -> Floats | None:
    """The rotation and scale (N, 4, 4) of each instance before the child's own matrix, if any."""
    linear: Any
    if elements.axes is not None and elements.sizes is not None:
        linear = parent_inverse[:3, :3] @ elements.axes
        if options.use_instance_faces_scale:
            linear *= (elements.sizes * options.instance_faces_scale)[:, None, None]
    elif elements.normals is not None and options.use_instance_vertices_rotation:
        linear = _tracking(elements.normals, child.track_axis, child.up_axis)
    else:
        return None
    matrices = np.tile(np.eye(4), (len(linear), 1, 1))
    matrices[:, :3, :3] = linear
    return matrices


def _faces(corners: Floats, starts: Any) -> Elements:
    counts = np.diff(starts, append=len(corners))
    centres = np.add.reduceat(corners, starts) / counts[:, None]
    spokes = corners - np.repeat(centres, counts, axis=0)
    following = np.arange(1, len(corners) + 1)
    following[starts + counts - 1] = starts
    across = np.add.reduceat(np.cross(spokes, spokes[following]), starts)
    lengths = np.linalg.norm(across, axis=1)
    # The fallbacks are Blender's, for a face with no area and for a first edge with no length.
    z = _unit(across, np.array([0.0, 1.0, 0.0]))
    hinge = _unit(np.cross((0.0, 0.0, 1.0), z), np.array([1.0, 0.0, 0.0]))
    swung_x = hinge * hinge[:, :1] - np.cross(z, hinge) * hinge[:, 1:2]
    edges = corners[following[starts]] - corners[starts]
    x = _unit(edges - z * (edges * z).sum(axis=1, keepdims=True), swung_x)
    return Elements(centres, None, np.stack((x, np.cross(z, x), z), axis=2), np.sqrt(lengths / 2))


def _tracking(normals: Floats, track_axis: str, up_axis: str) -> Floats:
    """Rotations that track the normals, by Blender's function: its rounding decides the twist."""
    track, sign = track_axis[-1], -1.0 if track_axis.startswith("NEG") else 1.0
    # It refuses to track the up axis, but not the opposite one the opposite way.
    rows = [
        Vector(normal).to_track_quat(f"-{track}", up_axis)[:]
        for normal in (-sign * normals).tolist()
    ]
    return np.array(rotation_rows(tuple(np.array(rows).T))).transpose(2, 0, 1)


def _unit(vectors: Floats, otherwise: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 1e-30, vectors / np.maximum(lengths, 1e-30), otherwise)


def _read(items: Any, name: str, dtype: Any, width: int) -> Any:
    values = np.empty((len(items), width), dtype)
    items.foreach_get(name, values.ravel())
    return values
