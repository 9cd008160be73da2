"""The Blender scenes of the workloads. Most are objects that share one sphere of 320 triangles."""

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


def new_mesh(create: Any, **options: Any) -> Any:
    """A mesh made by one of `bmesh.ops`."""
    editable, mesh = bmesh.new(), bpy.data.meshes.new(f"Mesh {len(bpy.data.meshes):05}")
    create(editable, **options)
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def new_sphere(subdivisions: int) -> Any:
    return new_mesh(bmesh.ops.create_icosphere, subdivisions=subdivisions, radius=1)


def add_spheres(scene: Any, layout: Layout) -> list[Any]:
    return add_objects(scene, layout, [new_sphere(3)])


def add_objects(scene: Any, layout: Layout, meshes: list[Any]) -> list[Any]:
    """Add objects that take the meshes in turn, each named for its place in the layout."""
    # Blender inserts a name quickly only if it sorts last.
    prefix = f"{len(bpy.data.meshes)}-"
    objects = [
        bpy.data.objects.new(f"{prefix}{number:0{_DIGITS}}", meshes[number % len(meshes)])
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
    """The place in the layout of a Blender object or a game object; -1 for None."""
    return -1 if obj is None else int(obj.name[-_DIGITS:])


def numbers_by_row(game: Game) -> Ints:
    """`number_of` each active object, without making handles, which a game seldom does."""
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
    """Every object's world matrix, in order of name."""
    columns = np.empty((len(bpy.data.objects), 4, 4), np.float32)
    bpy.data.objects.foreach_get("matrix_world", columns.ravel())
    return columns.transpose(0, 2, 1)
