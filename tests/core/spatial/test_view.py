"""Views, against Blender's own camera."""

import dataclasses

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector
from naive_space import Space, cube, matrix, random_matrix, rotation, sphere, unit

from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.core.spatial import Lens, View

both_projections = pytest.mark.parametrize("orthographic", [False, True], ids=["persp", "ortho"])


def heights(view, points):
    planes = view.planes()
    return np.asarray(points) @ planes[:, :3].T + planes[:, 3]


@both_projections
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
def test_a_view_matches_blenders_camera_seed1(scene, orthographic, fit):
    rng = np.random.default_rng(1)
    data = bpy.data.cameras.new("Camera")
    camera, root = bpy.data.objects.new("Camera", data), bpy.data.objects.new("Root", None)
    scene.collection.objects.link(camera)
    scene.collection.objects.link(root)
    camera.parent = root  # Only a parent inverse can hold shear.
    data.type = "ORTHO" if orthographic else "PERSP"
    render = scene.render
    for width, height in [(320, 200), (200, 320), (250, 250)]:
        for aspect in [(1, 1), (2, 1), (1, 2)]:
            lens = Lens(orthographic, 35, 7, 30, 21, fit, *rng.uniform(-0.6, 0.6, 2), 0.5, 20)
            for name, value in list(dataclasses.asdict(lens).items())[1:]:
                setattr(data, name, value)
            render.resolution_x, render.resolution_y = width, height
            render.pixel_aspect_x, render.pixel_aspect_y = aspect
            camera.matrix_parent_inverse = Matrix(random_matrix(rng, 5).tolist())
            projection = camera.calc_matrix_camera(
                bpy.context.evaluated_depsgraph_get(),
                x=width,
                y=height,
                scale_x=aspect[0],
                scale_y=aspect[1],
            )
            view_matrix = camera.matrix_world.normalized().inverted()
            for view in (
                View.from_camera(lens, camera.matrix_world, width, height, aspect),
                View.from_matrices(view_matrix, projection, width, height),
            ):
                assert_planes_match(view, np.array(projection @ view_matrix))
                assert_pixels_match(view, scene, camera, rng)


def assert_planes_match(view, to_clip):
    planes = np.array([to_clip[3] + sign * to_clip[axis] for axis in range(3) for sign in (1, -1)])
    planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    np.testing.assert_allclose(view.planes(), planes, rtol=1e-4, atol=1e-4)


def assert_pixels_match(view, scene, camera, rng):
    for x, y in rng.integers(0, (view.width, view.height), (3, 2)):
        origin, direction, length = view.pixel_ray(x, y)
        for distance, depth in [(0, camera.data.clip_start), (length, camera.data.clip_end)]:
            seen = world_to_camera_view(scene, camera, Vector(origin + distance * direction))
            expected = ((x + 0.5) / view.width, 1 - (y + 0.5) / view.height, depth)
            np.testing.assert_allclose(seen, expected, rtol=1e-4, atol=1e-4)
    placed = camera.matrix_world.normalized()
    frame = [placed @ corner for corner in camera.data.view_frame(scene=scene)]
    assert ((np.abs(heights(view, frame)[:, :4]) < 1e-4).sum(1) == 2).all()


@both_projections
def test_the_centre_pixel_looks_exactly_ahead(orthographic):
    view = View.from_camera(Lens(orthographic), matrix((1, 2, 3)), 641, 481)
    origin, direction, length = view.pixel_ray(320, 240)
    assert (origin.tolist(), direction.tolist(), length) == ([1, 2, 2.9], [0, 0, -1], 999.9)


@both_projections
def test_a_wide_clip_range_far_from_the_origin_seed2(orthographic):
    axes, eye = rotation(np.random.default_rng(2)), np.full(3, 100_000.0)
    lens = Lens(orthographic, clip_start=0.001, clip_end=1e6)
    view = View.from_camera(lens, matrix(eye, axes), 1920, 1080)
    origin, direction, length = view.pixel_ray(100, 900)
    at_home = View.from_camera(lens, matrix(linear=axes), 1920, 1080).pixel_ray(100, 900)
    np.testing.assert_array_equal(direction, at_home[1])
    assert heights(view, origin)[4] == pytest.approx(0, abs=1e-9)
    assert heights(view, origin + length * direction)[5] == pytest.approx(0, abs=1e-8)
    assert (heights(view, origin + direction) > 0).all()


def test_a_projection_whose_far_plane_was_rounded_away():
    projection = [(2, 0, 0, 0), (0, 2, 0, 0), (0, 0, -1, -0.002), (0, 0, -1, 0)]
    view = View.from_matrices(np.eye(4), projection, 11, 11)
    origin, _, length = view.pixel_ray(5, 5)
    assert origin.tolist() == [0, 0, -0.001] and length > 1e6
    assert np.isfinite(view.planes()).all() and (heights(view, (0, 0, -1e6)) > 0).all()


def test_an_orthographic_pick_off_centre(kernels):
    space = Space(kernels)
    space.add(space.add_mesh(*sphere()), matrix((2, 2, -10)), matrix((2, 2, 0.5), (0.55,) * 3))
    view = View.from_camera(Lens(orthographic=True, ortho_scale=11), matrix(), 11, 11)
    origin, direction, length = view.pixel_ray(7, 3)
    assert origin == pytest.approx((2, 2, -0.1))
    assert space.refit().ray_cast(origin, direction, length)[:2] == (0, pytest.approx(8.9))


@both_projections
def test_whatever_a_pixel_shows_survives_culling_seed3(kernels, orthographic):
    rng = np.random.default_rng(3)
    space = Space(kernels)
    space.add(space.add_mesh(*cube()), *[random_matrix(rng, 25) for _ in range(400)])
    lens = Lens(orthographic, lens=25, ortho_scale=25, shift_x=0.3, clip_end=20)
    view = View.from_camera(lens, random_matrix(rng, 3), 40, 30)
    rays = [view.pixel_ray(x, y) for x in range(40) for y in range(30)]
    shown = set(space.refit().ray_cast_many(*zip(*rays, strict=True)).id.tolist()) - {-1}
    kept = set(space.index.cull(view.planes()).tolist())
    assert len(shown) > 5 and shown <= kept and len(kept) < 100


def test_culling_tests_the_oriented_box(kernels):
    space = Space(kernels)
    along, across = unit(np.array([(1, 1, 0), (-1, 1, 0)]))
    space.add(-1, matrix(linear=np.column_stack([10 * along, across, (0, 0, 1)])))
    assert space.refit().cull([(*across, -0.99)]).tolist() == [0]
    assert space.refit().cull([(*across, -1.01)]).tolist() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Lens(), matrix(linear=(1, 0, 1)), 4, 4), "zero scale"),
        ((Lens(), matrix((np.nan, 0, 0)), 4, 4), "finite"),
        ((Lens(), matrix(), 0, 4), "width must be more than zero"),
        ((Lens(lens=0), matrix(), 4, 4), "lens must be more than zero"),
        ((Lens(True, ortho_scale=0), matrix(), 4, 4), "field of view"),
        ((Lens(sensor_fit="WIDE"), matrix(), 4, 4), "sensor_fit"),
    ],
)
def test_a_camera_that_cannot_see_is_refused(arguments, message):
    with pytest.raises(InvalidValueError, match=message):
        View.from_camera(*arguments)
