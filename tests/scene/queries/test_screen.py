"""Rectangles, several cameras, distance culling and world to screen."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import build
import playgraph
from changing_scene import SIGNS, corners_of, distances_to, hexahedra_overlap, random_filters

SIZE = 64, 48


def frustum(camera, low=(0, 0), high=SIZE):
    """The corners between those edges of pixels, for a new camera's 50 mm lens."""
    x, y, depth = np.array([[*low, 0.1], [*high, 1000]])[SIGNS, range(3)].T
    local = (
        np.column_stack(((x - 32) / 64 * 0.72, (24 - y) / 64 * 0.72, -np.ones(8))) * depth[:, None]
    )
    world = camera.node.world
    return local @ (world[:3, :3] / np.linalg.norm(world[:3, :3], axis=0)).T + world[:3, 3]


def test_rectangles(changing):
    game, random, centre, rounds = changing
    total = 0
    for _ in rounds:
        game.camera.location = centre + random.normal(0, 2, 3) + (0, 0, 20)
        game.camera.rotation_euler = random.normal(0, 0.2, 3)
        filters, passing = random_filters(game, random)
        corners = random.integers(0, SIZE, (2, 2))
        volume = frustum(game.camera, corners.min(axis=0), corners.max(axis=0) + 1)
        expected = [obj for obj in passing if hexahedra_overlap(corners_of(obj), volume)]
        assert game.objects_in_rectangle(*corners, size=SIZE, **filters) == expected
        if hit := game.pick(*corners[0], size=SIZE, **filters):
            assert hit.object in expected
        total += len(expected)
    assert total > 5


def is_in_view(obj, volume):
    """Whether its box is wholly behind none of the six planes."""
    for axis in range(3):
        for side in (0, 1):
            a, b, c, _ = volume[SIGNS[:, axis] == side]
            inward = np.cross(b - a, c - a)
            inward *= np.sign(inward @ (volume.mean(axis=0) - a))
            if ((corners_of(obj) - a) @ inward < 0).all():
                return False
    return True


def test_several_cameras_and_a_distance(changing):
    game, random, _, rounds = changing
    cameras, total = [game.camera, game.objects["Empty"]], 0
    for _ in rounds:
        for camera in cameras:
            camera.rotation_euler = random.uniform(-3, 3, 3)
        filters, passing = random_filters(game, random)
        limit, seen = random.choice([8, np.inf]), set()
        for camera in cameras:
            near = distances_to(passing, camera.node.world[:3, 3]) <= limit
            close = (obj for obj, is_near in zip(passing, near, strict=True) if is_near)
            expected = [obj for obj in close if is_in_view(obj, frustum(camera))]
            assert game.visible_objects(camera, SIZE, distance=limit, **filters) == expected
            seen.update(expected)
        both = game.visible_objects(cameras, SIZE, distance=limit, **filters)
        assert both == [obj for obj in passing if obj in seen]
        total += len(both)
    assert total > 10
    assert game.visible_objects([]) == []


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_world_to_screen_agrees_with_blender_and_with_pick_seed7(scene, kind):
    camera = build.camera(location=(1, -9, 3), rotation_euler=(1.3, 0.2, 0.1), scale=(2, 2, 2))
    camera.data.type, camera.data.shift_x, camera.data.shift_y = kind, 0.1, -0.2
    build.add("Ball", build.sphere_mesh(), scale=(3, 3, 3))
    points = np.random.default_rng(7).uniform(-3, 3, (20, 3))
    bpy.context.view_layer.update()
    with playgraph.Game(scene) as game:
        for point, pixel in zip(points, game.world_to_screen(points), strict=True):
            x, y, depth = world_to_camera_view(scene, camera, Vector(point))
            assert pixel == pytest.approx((1920 * x - 0.5, 1080 * (1 - y) - 0.5, depth), abs=1e-2)
        position = game.pick(700, 400).position
        assert game.world_to_screen(position)[:2] == pytest.approx((700, 400), abs=1e-2)
        assert game.world_to_screen([]).shape == (0, 3)
        x, _, depth = game.world_to_screen((1, -20, 3))
        assert (depth < 0, np.isnan(x)) == (True, kind == "PERSP")
