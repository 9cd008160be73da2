"""`Scene.ray_cast` is the reference for what a ray hits."""

import bpy
import numpy as np
from mathutils import Matrix, Vector
from naive_space import Space, cast_both_ways, random_matrix, unit


def triangulated(mesh):
    mesh.calc_loop_triangles()
    return (
        np.array([vertex.co for vertex in mesh.vertices], np.float32),
        np.array([triangle.vertices for triangle in mesh.loop_triangles]),
        np.array([triangle.polygon_index for triangle in mesh.loop_triangles]),
    )


def test_hits_agree_with_blender_seed1(kernels, scene):
    rng = np.random.default_rng(1)
    space, objects = Space(kernels), []
    root = bpy.data.objects.new("Root", None)
    scene.collection.objects.link(root)
    for primitive in ("cube", "ico_sphere", "cylinder", "plane"):
        getattr(bpy.ops.mesh, f"primitive_{primitive}_add")()
        data = bpy.context.object.data
        bpy.data.objects.remove(bpy.context.object)
        mesh = space.add_mesh(*triangulated(data))
        for _ in range(15):
            objects.append(obj := bpy.data.objects.new(primitive, data))
            scene.collection.objects.link(obj)
            obj.parent = root  # Only a parent inverse can hold shear.
            obj.matrix_parent_inverse = Matrix(random_matrix(rng, 7).tolist())
            space.add(mesh, np.array(obj.matrix_parent_inverse))

    depsgraph = bpy.context.evaluated_depsgraph_get()
    origins, directions = rng.uniform(-8, 8, (300, 3)), unit(rng.normal(size=(300, 3)))
    hits = cast_both_ways(space.refit(), origins, directions)
    assert hits.hit.sum() > 100
    for row, ray in enumerate(zip(origins, directions, strict=True)):
        hit, position, _, face, obj, _ = scene.ray_cast(depsgraph, *ray)
        assert hit == hits.hit[row]
        assert hit == bool(space.index.ray_cast(*map(Vector, ray)))
        if hit:
            assert (obj, face) == (objects[hits.id[row]], hits.face_index[row])
            np.testing.assert_allclose(hits.position[row], position, atol=1e-4)
            # The normal that Blender 4.2 returns leans off the face under uneven scale.
            to_world = obj.matrix_world.to_3x3().inverted().transposed()
            normal = (to_world @ obj.data.polygons[face].normal).normalized()
            np.testing.assert_allclose(hits.normal[row], normal, atol=1e-4)
