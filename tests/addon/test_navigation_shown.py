"""The Navigation panel, its button that adds the mesh, and the overlay."""

import math

import bpy
import bmesh
import numpy as np
import pytest

import build
import playgraph
from playgraph.addon.overlay.navigation import NavigationLines
from playgraph.addon.overlay.readouts import no_navigation_table
from playgraph.addon.panels.navigation_panel import faces_negative_y
from playgraph.runtime.game import main_scene_of

add_mesh = bpy.ops.playgraph.add_navigation_mesh
# Downstairs, under the gallery, on the stairs, on the ramp, upstairs, and on an island.
PLACES = (0, -6, 0), (0, 6, 0), (-6, 1, 1.5), (6, -1, 1.4), (1, 6, 2.5), (-1, -2, 1)


@pytest.fixture
def level(scene):
    """Two floors, with stairs and a ramp between them. Its root can be moved."""
    root = build.add("Level")
    build.cube("Ground", root, location=(0, 0, -0.5), scale=(9, 9, 0.5))
    build.cube("Gallery", root, location=(0, 5.5, 2.4), scale=(8, 2.5, 0.1))
    build.cube("Block", root, location=(-1, -2, 0), rotation_euler=(0, 0, 0.4))
    for step in range(1, 10):
        build.cube("Step", root, location=(-6, step / 2 - 1.75, 0), scale=(1, 0.25, step / 4))
    tilt = math.atan2(2.5, 8)
    ramp = build.cube("Ramp", root, location=(6, -1, 1.25), rotation_euler=(tilt, 0, 0))
    ramp.scale = 1, math.hypot(4, 1.25), 0.01
    return root


def paths(offset=(0, 0, 0)):
    places = np.add(PLACES, offset)
    with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
        return [game.find_path(a, b) for number, a in enumerate(places) for b in places[:number]]


def length(path):
    return math.inf if path is None else np.linalg.norm(np.diff(path, axis=0)[:, :2], axis=1).sum()


def names():
    return {(each.id_type, each.name) for each in bpy.data.user_map()}


@pytest.mark.parametrize("offset", [(0, 0, 0), (3000, -2000, 40)])
def test_the_mesh_gives_the_paths_of_the_computed_surface(level, project, offset):
    level.location = offset
    computed = paths(offset)
    assert sum(each is None for each in computed) == len(PLACES) - 1  # Those to the island.
    assert add_mesh() == {"FINISHED"}
    for obj in level.children:  # So that only the mesh can give them.
        bpy.data.objects.remove(obj)
    bpy.ops.wm.open_mainfile(filepath=project.save())
    assert list(map(length, paths(offset))) == pytest.approx(list(map(length, computed)), rel=2e-3)


def test_it_is_welded_and_has_few_faces(level):
    add_mesh()
    mesh = bpy.context.object.data
    assert not mesh.validate()
    assert all(face.normal.z > 0.9 for face in mesh.polygons)
    treads = [face for face in mesh.polygons if face.center.x < -5 and 0.6 < face.center.z < 2.2]
    assert [len(face.vertices) for face in treads] == [4] * 6
    assert len(mesh.polygons) < 20
    editable = bmesh.new()
    editable.from_mesh(mesh)
    assert not bmesh.ops.find_doubles(editable, verts=editable.verts, dist=1e-4)["targetmap"]


def test_it_adds_one_object_that_play_neither_shows_nor_hits(level, scene):
    before = names()
    add_mesh()
    assert names() ^ before == {("OBJECT", "Navigation Mesh"), ("MESH", "Navigation Mesh")}
    assert (
        bpy.context.selected_objects == [bpy.context.object] == [scene.objects["Navigation Mesh"]]
    )
    assert bpy.context.object.playgraph.physics.type == "NO_COLLISION"
    with playgraph.Game(scene, kernels="numpy") as game:
        assert not game.objects["Navigation Mesh"].visible and not game.report


def test_agents_keep_to_the_mesh_as_it_is_edited(level):
    add_mesh()
    editable, mesh = bmesh.new(), bpy.context.object.data
    editable.from_mesh(mesh)
    ramp = [face for face in editable.faces if face.normal.z < 0.99]
    bmesh.ops.delete(editable, geom=ramp, context="FACES")
    editable.to_mesh(mesh)
    with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
        assert min(point.x for point in game.find_path((6, -7, 0), (6, 5, 2.5))) < -5  # The stairs.


def test_a_loose_crate_is_gone_round_but_leaves_no_hole(level, scene):
    pytest.importorskip("rapier3d")
    build.cube("Crate", location=(2, -6, 1)).playgraph.physics.type = "DYNAMIC"
    add_mesh()
    with playgraph.Game(scene, kernels="numpy") as game:
        assert not game.can_walk((0, -6, 0), (4, -6, 0))
        game.objects["Crate"].destroy()
        assert game.can_walk((0, -6, 0), (4, -6, 0))


def test_a_second_press_keeps_the_first_mesh(level, capfd):
    add_mesh()
    first = bpy.context.object
    first.name = "Mine"
    first.hide_set(True)
    before = names()
    assert add_mesh() == {"CANCELLED"} and names() == before
    assert '"Mine" is already the navigation mesh' in capfd.readouterr().out
    first.playgraph.navigation.role = "AUTO"
    assert add_mesh() == {"FINISHED"}
    assert len(bpy.context.object.data.vertices) == len(first.data.vertices)


def test_no_floor_is_one_line(scene, capfd):
    build.cube("Post", scale=(0.1, 0.1, 1))
    before = names()
    assert add_mesh() == {"CANCELLED"} and names() == before
    (line,) = capfd.readouterr().out.strip().splitlines()
    assert 'The scene "Scene" has no floor' in line


def test_the_button_needs_object_mode_and_no_play(level, start_play, last_play):
    with start_play():
        assert not add_mesh.poll()
    last_play.running, bpy.context.view_layer.objects.active = None, level.children[0]
    assert add_mesh.poll()
    bpy.ops.object.mode_set(mode="EDIT")
    assert not add_mesh.poll()


@pytest.mark.parametrize("left", ["Arm.L", "mixamorig:LeftArm"])
def test_the_panel_tells_which_way_a_rig_faces(left):
    body = build.cube("Body", rotation_euler=(0, 0, 2))
    assert not faces_negative_y(body)
    rig = build.armature("Rig", {left: ((0.3, 0, 1), (0.6, 0, 1), None)}, parent=body)
    for turn, expected in (0, True), (math.pi, False):
        rig.rotation_euler.z = turn
        bpy.context.view_layer.update()
        assert faces_negative_y(body) == expected


def test_the_overlay_draws_the_surface_once_and_the_way_ahead(scene):
    build.cube("Ground", location=(0, 0, -1), scale=(5, 5, 1))
    build.add("Walker", location=(-3, 0, 0))
    with playgraph.Game(scene, kernels="numpy") as game:
        navigation, overlay = main_scene_of(game).navigation, NavigationLines()
        assert not list(NavigationLines().lines(navigation)) and not navigation.meshes()
        assert "Nothing has looked for a path" in no_navigation_table(navigation)[1][0]
        game.objects["Walker"].navigate((3, 0, 0), radius=0.5)
        game.step(10)
        faces, edges, way = overlay.lines(navigation)
        sides = np.diff(faces.ends, axis=1)
        assert np.cross(sides[:, 0], sides[:, 1])[:, 2].sum() / 2 == pytest.approx(81, abs=0.1)
        assert np.linalg.norm(np.diff(edges.ends, axis=1), axis=2).sum() == pytest.approx(
            36, abs=0.1
        )
        np.testing.assert_allclose(
            way.ends, [game.objects["Walker"].location, (3, 0, 0)], atol=0.06
        )
        game.step(10)
        assert next(overlay.lines(navigation)) is faces
        game.objects["Ground"].scale.x = 4
        game.find_path((0, 0, 0), (1, 0, 0), radius=0.5)
        assert next(overlay.lines(navigation)).ends[..., 0].max() == pytest.approx(3.5, abs=0.01)
