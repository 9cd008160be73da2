"""Cameras, lights and texts."""

import itertools
import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import build
import oracle
from oracle import assert_close
from playgraph import InvalidValueError, NotFoundError
from random_scene import RandomScene

SIZE = 640, 400


@pytest.fixture(params=["PERSP", "ORTHO"])
def cameras(request, scene, play):
    """The script's, and Blender's with the same changes."""
    camera = build.camera(location=(1, -8, 2), rotation_euler=(1.4, 0.1, 0.2), scale=(2, 2, 2))
    build.cube("Cube")["solid"] = True
    game, bge = play()
    game.input.size = scene.render.resolution_x, scene.render.resolution_y = SIZE
    ours, data = bge.logic.getCurrentScene().active_camera, camera.data
    ours.perspective, data.type = request.param == "PERSP", request.param
    ours.fov, data.angle = 70, math.radians(70)
    ours.ortho_scale = data.ortho_scale = 9
    ours.near, ours.far = data.clip_start, data.clip_end = 0.5, 12
    ours.shift_x, ours.shift_y = data.shift_x, data.shift_y = 0.1, -0.05
    bpy.context.view_layer.update()
    return ours, camera


def test_settings_and_matrices(cameras):
    ours, theirs = cameras
    assert_close([ours.lens, ours.fov], [theirs.data.lens, 70])
    assert ours.perspective == (theirs.data.type == "PERSP")
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert_close(ours.projection_matrix, theirs.calc_matrix_camera(depsgraph, x=SIZE[0], y=SIZE[1]))
    world = theirs.matrix_world.normalized()
    assert_close([ours.camera_to_world, ours.getCameraToWorld()], [world] * 2)
    assert_close([ours.world_to_camera, ours.modelview_matrix], [world.inverted()] * 2)


def test_the_screen_and_the_frustum(scene, cameras):
    (ours, theirs), dice, verdicts = cameras, RandomScene(3), set()
    for _ in range(60):
        point = Vector(dice.vector(6))
        x, y, depth = world_to_camera_view(scene, theirs, point)
        assert_close(ours.getScreenPosition(point), (x, 1 - y))
        is_inside = 0 <= x <= 1 and 0 <= y <= 1 and 0.5 <= depth <= 12
        assert ours.pointInsideFrustum(point) == is_inside
        assert ours.sphereInsideFrustum(point, 0) == (ours.INSIDE if is_inside else ours.OUTSIDE)
        box = [point + Vector(each) for each in itertools.product((-0.5, 0.5), repeat=3)]
        corners = [ours.pointInsideFrustum(each) for each in box]
        verdicts.add(verdict := ours.boxInsideFrustum(box))
        assert (verdict == ours.INSIDE) == all(corners)
        assert verdict != ours.OUTSIDE or not any(corners)
        assert ours.sphereInsideFrustum(point, 0.87) in (verdict, ours.INTERSECT)
        assert ours.sphereInsideFrustum(point, 50) == ours.INTERSECT
        if ours.perspective and depth > 0:
            assert_close(ours.getScreenVect(x, 1 - y), (theirs.location - point).normalized())
    assert verdicts == {0, 1, 2}


def test_screen_rays(cameras):
    ours = cameras[0]
    cube, (x, y) = ours.scene.objects["Cube"], ours.getScreenPosition("Cube")
    assert ours.getScreenRay(x, y) is ours.getScreenRay(x, y, 20, "solid") is cube
    for miss in ((x, y, 3), (x, y, -20), (x, y, 20, "other"), (0.99, 0.01, 20)):
        assert ours.getScreenRay(*miss) is None
    with pytest.raises(InvalidValueError, match='"Camera": x'):
        ours.getScreenRay(math.nan, 0)


def test_viewports_are_recorded_in_drawing_order(play):
    build.camera("A"), build.camera("B")
    game, bge = play()
    scene = bge.logic.getCurrentScene()
    (a, b), viewports = scene.cameras, scene._level.viewports
    a.setViewport(0, 0, 320.5, 200)
    assert not (a.useViewport or viewports)
    a.useViewport = b.useViewport = True
    assert list(viewports.values()) == [(0, 0, 320, 200), (0, 0, *game.input.size)]
    a.setOnTop()
    b.setViewport(1, 2, 3, 4)
    assert list(viewports.values()) == [(1, 2, 3, 4), (0, 0, 320, 200)]
    b.useViewport = False
    assert [entity.definition.name for entity in viewports] == ["A"]
    with pytest.raises(InvalidValueError, match="empty"):
        a.setViewport(0, 0, 0, 9)


def test_a_light_is_shown_as_it_is_set(scene, play):
    build.add("Spot", bpy.data.lights.new("Spot", "SPOT"))
    build.add("Sun", bpy.data.lights.new("Sun", "SUN"))
    before = oracle.user_data()
    game, bge = play()
    spot, sun = bge.logic.getCurrentScene().lights
    assert (spot.type, sun.type, round(spot.spotsize), spot.useShadow) == (spot.SPOT, 1, 45, True)
    display = game._runtime.show()
    spot.energy, spot.color, spot.distance = 250, (1, 0.5, 0.25), 7
    spot.color[0] = 0.75
    spot.spotsize, spot.spotblend, spot.useShadow, sun.type = 90, 0.5, False, sun.NORMAL
    display.present()
    shown = {obj.data.type: obj.data for obj in display.scene.objects if obj.type == "LIGHT"}
    assert shown.keys() == {"SPOT", "POINT"} and sun.type == sun.NORMAL
    data = shown["SPOT"]
    assert (data.energy, data.color[:], data.use_shadow) == (250, (0.75, 0.5, 0.25), False)
    assert (data.cutoff_distance, data.use_custom_distance, data.spot_blend) == (7, True, 0.5)
    assert_close([data.spot_size, spot.spotsize], [math.pi / 2, 90])
    with pytest.raises(NotFoundError, match=r"Sun.*spot_size"):
        sun.spotsize = 10
    with pytest.raises(InvalidValueError, match='"Spot": energy'):
        spot.energy = math.nan
    game.close()
    assert oracle.user_data() == before


def test_a_text(play):
    label = build.add("Label", bpy.data.curves.new("Label", "FONT"), scale=(2, -3, 1))
    ours = play()[1].logic.getCurrentScene().objects["Label"]
    assert ours.text == label.data.body
    for text, size in (("Score: 100", 1), ("Go", 2.5)):
        ours.text, ours.size = label.data.body, label.data.size = text, size
        assert (ours["Text"], ours.size) == (text, size)
        bpy.context.view_layer.update()
        evaluated = label.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = [vertex.co.xy for vertex in evaluated.to_mesh().vertices]
        assert_close(ours.dimensions, np.ptp(points, axis=0) * (2, 3))
