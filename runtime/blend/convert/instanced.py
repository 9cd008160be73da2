"""An evaluated object's shape, with what its Geometry Nodes or particles instance."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from ...core.arrays import Floats, grouped
from ..versions import geometry_set
from .geometry import (
    BOXED_TYPES,
    Geometry,
    Instances,
    bounds_of,
    box_geometry,
    makes_instances,
    mesh_geometry,
    own_geometry,
)
from .surface import joined

# One mesh is quickest for rays and smoothest to slide on, but this many triangles take about 200 MB
# with their tree. Beyond that, instances share their shapes.
MOST_MERGED = 2_000_000
_DEEPEST = 7  # Blender's own listing knows where it stops drawing.
_NOT_MESHES = "pointcloud", "curves", "volume", "grease_pencil"
Batch = tuple[Geometry, Floats]  # A shape, and the matrices (N, 4, 4) of its instances.


def evaluated_geometry(objects: Collection[Any], depsgraph: Any) -> dict[Any, Geometry]:
    """The objects' shapes, with modifiers applied. The instances are not yet `merged`."""
    found = {obj: own_geometry(obj.evaluated_get(depsgraph)) for obj in objects}
    instancers = [obj for obj in objects if makes_instances(obj)]
    batches = {obj: _in_bulk(_meshes_of(obj.evaluated_get(depsgraph))) for obj in instancers}
    batches |= _one_by_one({obj for obj in instancers if batches[obj] is None}, depsgraph)
    return found | {obj: _with_instances(found[obj], each) for obj, each in batches.items() if each}


def merged(geometry: Geometry, most: float = MOST_MERGED) -> Geometry:
    """The shape with its instances among its own triangles, unless they have more than `most`."""
    if not (instances := geometry.unmerged) or instances.triangle_counts().sum() > most:
        return geometry
    own, matrices = instances.own, instances.matrices
    vertices, triangles, faces = [own.vertices], [own.triangles], [own.faces]
    first, surfaces = len(own.vertices), [own.surface]
    is_mirrored = np.linalg.det(matrices) < 0.0
    for rows in grouped(np.arange(len(matrices)), 2 * instances.which + is_mirrored):
        shape, count = instances.shapes[instances.which[rows[0]]], len(rows)
        order = slice(None, None, -1 if is_mirrored[rows[0]] else 1)
        placed = shape.vertices @ matrices[rows, :3, :3].transpose(0, 2, 1)
        vertices.append((placed + matrices[rows, None, :3, 3]).astype(np.float32).reshape(-1, 3))
        starts = first + len(shape.vertices) * np.arange(count, dtype=np.int32)
        triangles.append((shape.triangles[:, order] + starts[:, None, None]).reshape(-1, 3))
        faces.append(np.tile(shape.faces, count))
        surfaces.append(shape.surface.repeated(count, order))
        first += len(vertices[-1])
    return geometry._replace(
        vertices=np.concatenate(vertices),
        triangles=np.concatenate(triangles),
        faces=np.concatenate(faces),
        surface=joined(surfaces, [len(each) for each in faces]),
    )


def reusing(geometry: Geometry, before: Geometry | None) -> Geometry:
    """The same shape, in which each unchanged part is the very object that `before` has."""
    if not (before and before.instances and geometry.instances):
        return before if before and before.fingerprint() == geometry.fingerprint() else geometry
    old, new = before.instances, geometry.instances
    known = {each.fingerprint(): each for each in old.shapes}
    shapes = tuple(known.get(each.fingerprint(), each) for each in new.shapes)
    new = new._replace(own=reusing(new.own, old.own), shapes=shapes)
    are_same = list(map(id, (new.own, *shapes))) == list(map(id, (old.own, *old.shapes)))
    if are_same and all(map(np.array_equal, new[2:], old[2:])):
        return before
    return new.own._replace(bounds=geometry.bounds, instances=new)


def _with_instances(own: Geometry, batches: list[Batch]) -> Geometry:
    distinct: dict[Any, tuple[int, Geometry]] = {}
    numbers = []
    for shape, _ in batches:
        # The instancer's material slots do not apply to it.
        shape = shape._replace(surface=shape.surface._replace(own_slots=0))
        numbers.append(distinct.setdefault(shape.fingerprint(), (len(distinct), shape))[0])
    which = np.repeat(numbers, [len(each) for _, each in batches])
    matrices = np.concatenate([each for _, each in batches])
    if not (is_finite := np.isfinite(matrices).all(axis=(1, 2))).any():
        return own
    shapes = tuple(shape for _, shape in distinct.values())
    instances = Instances(own, shapes, which[is_finite], matrices[is_finite])
    has_size = own.bounds.any() or len(own.vertices)
    corners = np.concatenate((instances.boxes().reshape(-1, 3), own.bounds[: 2 * bool(has_size)]))
    return own._replace(bounds=bounds_of(corners), instances=instances)


def _meshes_of(evaluated: Any) -> Any:
    """An object's geometry set, if that holds all that it draws."""
    is_plain = evaluated.type == "MESH" and evaluated.instance_type == "NONE"
    if is_plain and not evaluated.particle_systems and evaluated.mode != "EDIT":
        return geometry_set(evaluated)
    return None


def _in_bulk(geometry: Any, depth: int = 0) -> list[Batch] | None:
    """The instances of a geometry set, as arrays. None if it holds anything but meshes."""
    if geometry is None or depth == _DEEPEST or any(getattr(geometry, e) for e in _NOT_MESHES):
        return None
    if not (points := geometry.instances_pointcloud()) or not (count := len(points.points)):
        return []
    columns, which = np.empty((count, 4, 4), np.float32), np.empty(count, np.int32)
    points.attributes["instance_transform"].data.foreach_get("value", columns.ravel())
    points.attributes[".reference_index"].data.foreach_get("value", which)
    references, batches = geometry.instance_references(), []
    for rows in grouped(np.arange(count), which):
        if (inner := references[which[rows[0]]]) is None:
            continue
        if not isinstance(inner, type(geometry)):
            inner = _meshes_of(inner) if inner.id_type == "OBJECT" else None
        if (nested := _in_bulk(inner, depth + 1)) is None:
            return None
        matrices = columns[rows].transpose(0, 2, 1).astype(np.float64)
        if inner.mesh:
            batches.append((mesh_geometry(inner.mesh), matrices))
        batches += [(shape, (matrices[:, None] @ each).reshape(-1, 4, 4)) for shape, each in nested]
    return batches


def _one_by_one(instancers: set[Any], depsgraph: Any) -> dict[Any, list[Batch]]:
    """The instances of any kind, by visiting each one in the scene, at about 5 µs."""
    numbers: dict[Any, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    shapes, seen = dict[int, Geometry](), set[int]()
    for instance in depsgraph.object_instances if instancers else ():
        if not (instance.is_instance and (instancer := instance.parent.original) in instancers):
            continue
        # Blender never frees what `instance.object` gives, so that is read once for each shape.
        data = instance.path_resolve("object.data")
        if data and (key := data.as_pointer()) not in seen:
            seen.add(key)
            obj = instance.object
            if obj.type == "MESH":
                shapes[key] = mesh_geometry(data)
            elif obj.type in BOXED_TYPES:
                shapes[key] = box_geometry(np.array(obj.bound_box, np.float32))
        if data and key in shapes:
            first, second, third, last = instance.matrix_world[:]
            numbers[instancer][key] += first[:] + second[:] + third[:] + last[:]
    batches = {}
    for obj, by_shape in numbers.items():
        to_local = np.linalg.pinv(np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64))
        batches[obj] = [
            (shapes[key], to_local @ np.reshape(each, (-1, 4, 4))) for key, each in by_shape.items()
        ]
    return batches
