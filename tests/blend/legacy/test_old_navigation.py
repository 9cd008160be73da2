"""The navigation meshes and obstacles of old files."""

import bpy
import pytest
from old_files import Struct, actuator, chain, save_old

import build
import playgraph
from playgraph.runtime.blend.settings import read_object
from steered import HORSESHOE, tiles

NAVMESH, OBSTACLE = 1 << 20, 1 << 21


def steering(kind, target, **more):
    data = {"type": kind, "target": target, "dist": 0.5, "velocity": 6.0, "acceleration": 99.0}
    return chain(actuator(24, "Steering", data | more))


def test_a_navigation_mesh_is_walked_on_but_neither_seen_nor_hit(scene, tmp_path):
    mesh = tiles("Navmesh", HORSESHOE)
    own, goal = build.add("Own", location=(1, 1, 0)), build.add("Goal", location=(5, 1, 0))
    build.cube("Marker", build.add("Middle", parent=mesh), location=(0, 0, -9))
    extras = {mesh: {"gameflag": NAVMESH}, own: steering(2, goal, navmesh=mesh)}
    with playgraph.load(save_old(tmp_path / "old.blend", extras), kernels="numpy") as game:
        game.step(45)
        assert game.objects["Own"].location.y > 3.6
        game.step(45)
        assert game.objects["Own"].location[:] == pytest.approx((5, 1, 0), abs=0.5)
        assert not any(game.objects[name].visible for name in ("Navmesh", "Marker"))
        assert not game.report
    stored = read_object(bpy.data.objects["Navmesh"])
    assert (stored.navigation.role, stored.physics.type) == ("MESH", "NO_COLLISION")


@pytest.mark.parametrize(
    ("simulation", "height", "gap"), [(0, 2.0, 0), (1, 2.0, 2), (2, 2.0, 2), (2, 0.5, 0)]
)
def test_obstacles_count_only_if_they_are_simulated(scene, tmp_path, simulation, height, gap):
    own, goal = build.add("Own", location=(-5, 0, 0)), build.add("Goal", location=(5, 0, 0))
    extras = {
        own: steering(0, goal) | {"gameflag": OBSTACLE, "obstacleRad": 0.5},
        build.add("Post", location=(0, 0, 1)): {"gameflag": OBSTACLE, "obstacleRad": 1.5},
        scene: {"gm": Struct("GameData", obstacleSimulation=simulation, levelHeight=height)},
    }
    with playgraph.load(save_old(tmp_path / "old.blend", extras), kernels="numpy") as game:
        gaps = [game.step() or game.objects["Own"].location.length for _ in range(130)]
        assert min(gaps) == pytest.approx(gap, abs=0.25)
        assert game.objects["Own"].location.x > 4.4 and not game.report
