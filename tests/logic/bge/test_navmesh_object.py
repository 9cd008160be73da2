"""`KX_NavMeshObject`."""

import math

import numpy as np
import pytest

import build
import playgraph
from steered import HORSESHOE, navmesh, tiles


@pytest.fixture
def started(begin_as):
    navmesh(HORSESHOE)
    build.cube("Cube")
    tiles("Yard", ("###",) * 3, hide_viewport=True)
    game, bge, objects = begin_as()
    return game, bge, objects["Navmesh"]


def assert_path(path, *points):
    np.testing.assert_allclose(path, points, atol=1e-4)


def test_only_a_marked_mesh_is_one(started):
    _, bge, mesh = started
    assert type(mesh) is bge.types.KX_NavMeshObject and isinstance(mesh, bge.types.KX_GameObject)
    assert not hasattr(mesh.scene.objects["Cube"], "findPath")


def test_find_path(started):
    mesh = started[2]
    path = mesh.findPath((1, 1, 3), [5, -1.5, 0])
    assert_path(path, (1, 1, 0), (2, 4, 0), (4, 4, 0), (5, 0, 0))
    assert (path[1] - path[2]).length == pytest.approx(2)
    assert_path(mesh.findPath((1, 1, 0), (1, 1, 0)), (1, 1, 0), (1, 1, 0))
    assert_path(mesh.findPath((5, 5, 0), (9, 1, 0)), (5, 5, 0), (6, 1, 0))  # Cut off.
    assert_path(mesh.findPath((1, 1, 0), (-1.9, -1.9, -3.9)), (1, 1, 0), (0, 0, 0))
    for far in ((1, -2.1, 0), (1, 1, -4.1), (1, 1, 9)):
        assert mesh.findPath((1, 1, 0), far) == mesh.findPath(far, (1, 1, 0)) == []
    for bad in ((1, 2), (math.nan, 0, 0), None):
        with pytest.raises(playgraph.InvalidValueError, match='"Navmesh": goal'):
            mesh.findPath((1, 1, 0), bad)


def test_raycast_gives_the_share_before_the_first_wall(started):
    ends = ((1, 1, 0), (5, 1, 0)), ((1, 5, 1), (5, 5, 1)), ((50, 0, 0), (1, 1, 0))
    assert [started[2].raycast(*each) for each in ends] == pytest.approx([0.25, 1, 0])


def test_it_moves_with_its_object_and_rebuild_takes_a_new_mesh(started):
    game, _, mesh = started
    assert len(mesh.findPath((1, 1, 0), (5, 1, 0))) == 4
    mesh.worldPosition, mesh.worldScale = (100, 0, 0), (2, 2, 2)
    ends = (102, 2, 0), (110, 2, 0)
    assert_path(mesh.findPath(*ends), ends[0], (104, 8, 0), (108, 8, 0), ends[1])
    mesh.replaceMesh("Yard")
    mesh.rebuild()
    assert_path(mesh.findPath(*ends), *ends)
    mesh.endObject()
    game.step()
    with pytest.raises(playgraph.DestroyedError, match="Navmesh"):
        mesh.findPath(*ends)


def test_draw(started):
    game, bge, mesh = started
    mesh.draw(bge.logic.RM_WALLS)
    assert sum(math.dist(a, b) for a, b, _ in game._session.main.lines) == pytest.approx(40)
    game.step()
    mesh.draw(bge.logic.RM_TRIS)
    assert len(game._session.main.lines) == 8 * 2 * 3
