"""The Blender scenes of the workloads: objects that share one sphere of 320 triangles."""

from typing import Any

import bpy
import bmesh
import numpy as np

from ...core.arrays import Floats, Floats32, Ints
from ...game import Game, main_scene_of
from .layouts import Layout

_DIGITS = 7


def new_file() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def add_spheres(scene: Any, layout: Layout) -> list[Any]:
    """Each is named for its place in the layout."""
    editable, mesh = bmesh.new(), bpy.data.meshes.new("Sphere")
    bmesh.ops.create_icosphere(editable, subdivisions=3, radius=1)
    editable.to_mesh(mesh)
    editable.free()
    # Blender inserts a name quickly only if it sorts last.
    prefix = f"{len(bpy.data.meshes)}-"
    objects = [
        bpy.data.objects.new(f"{prefix}{number:0{_DIGITS}}", mesh)
        for number in range(len(layout.parents))
    ]
    for obj in objects:
        scene.collection.objects.link(obj)
    arrange(objects, layout)
    return objects


def arrange(objects: list[Any], layout: Layout) -> None:
    for obj, location in zip(objects, layout.locations(layout.places).tolist(), strict=True):
        obj.parent, obj.location = None, location
    # Children first, or Blender's search for a cycle would climb all of a chain for each link.
    for obj, parent in zip(objects[::-1], layout.parents[::-1].tolist(), strict=True):
        if parent >= 0:
            obj.parent = objects[parent]


def number_of(obj: Any) -> int:
    """Of a Blender object or a game object; -1 for None."""
    return -1 if obj is None else int(obj.name[-_DIGITS:])


def numbers_by_row(game: Game) -> Ints:
    """Without making a handle for each object, which a game seldom does."""
    names, slots = main_scene_of(game).graph.names, main_scene_of(game).table.active_slots()
    return np.array([int(names[slot][-_DIGITS:]) for slot in slots.tolist()])


def triangles_of(mesh: Any) -> tuple[Floats32, Ints]:
    vertices = np.array([vertex.co for vertex in mesh.vertices], np.float32)
    return vertices, np.array([face.vertices for face in mesh.polygons], np.int32)


def flattened(mesh: Any, places: Floats) -> tuple[Floats32, Ints]:
    """The vertices and triangles of a copy of the mesh at each place."""
    vertices, triangles = triangles_of(mesh)
    firsts = np.arange(len(places), dtype=np.int32) * len(vertices)
    return (
        (vertices + places[:, None].astype(np.float32)).reshape(-1, 3),
        (triangles + firsts[:, None, None]).reshape(-1, 3),
    )


def blender_matrices() -> Floats32:
    """Of every object, by name."""
    columns = np.empty((len(bpy.data.objects), 4, 4), np.float32)
    bpy.data.objects.foreach_get("matrix_world", columns.ravel())
    return columns.transpose(0, 2, 1)
