"""The slow relation."""

import math

import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_plays_like_blender, go_to


def position(obj):
    return obj.node.world[:3, 3]


def pair(offset, **values):
    parent = build.add("Parent", **values)
    return build.slow(build.add("Child", parent=parent), offset)


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("offset", [0.1, 1, 20])
def test_it_keeps_its_share_of_the_gap(scene, kernels, offset, rate):
    pair(offset)
    with playgraph.Game(scene, rate=rate, kernels=kernels.name) as game:
        parent, child = game.objects["Parent"], game.objects["Child"]
        parent.location.x, parent.rotation_euler.z, parent.scale = 10, 2, (3, 3, 3)
        for tick in range(6):
            closed = 1 - (offset / (offset + 1)) ** (60 * tick / rate)
            for _ in range(3):  # Reading does not advance it.
                location, rotation, scale = child.matrix_world.decompose()
                assert_close(
                    (location.x, rotation.angle, scale.x), (10 * closed, 2 * closed, 1 + 2 * closed)
                )
            game.step()


def test_an_offset_of_zero_is_a_normal_parent(scene):
    build.key(pair(0).parent, "location", {1: (0, 0, 0), 9: (5, 0, 0)})
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 8)


def test_it_starts_in_place_far_from_the_origin_also_when_spawned(scene):
    pair(30, location=(1000, 0, 0))
    with playgraph.Game(scene) as game:
        copy = game.spawn("Parent")
        copy.location.y = 500
        for _ in range(2):
            assert position(game.objects["Child"]).tolist() == [1000, 0, 0]
            assert position(copy.children[0]).tolist() == [1000, 500, 0]
            game.step()
        copy.location.y = 531
        game.step()
        assert position(copy.children[0])[1] == pytest.approx(501)


def test_the_childs_origin_closes_its_gap_in_a_straight_line(scene):
    """Whatever the parent inverse, which here puts the relation's own origin 1 km away."""
    child = pair(1, location=(1000, 0, 0))
    child.matrix_parent_inverse, child.location = build.translation(-1000, 0, 0), (1002, 0, 0)
    with playgraph.Game(scene) as game:
        game.objects["Parent"].rotation_euler.z = math.pi / 2
        game.step()
        assert np.allclose(position(game.objects["Child"]), (1001, 1, 0), atol=1e-5)


def test_the_childs_own_moves_are_not_delayed(scene):
    pair(50)
    with playgraph.Game(scene) as game:
        game.objects["Child"].location.z = 3
        assert position(game.objects["Child"]).tolist() == [0, 0, 3]


def test_a_chain_advances_from_the_top_down_in_one_tick(scene, kernels):
    build.add("Top"), build.add("C"), build.add("B"), build.add("A")
    with playgraph.Game(scene, kernels=kernels.name) as game:
        chain = [game.objects[name] for name in ("Top", "A", "B", "C")]
        for child, parent in zip(chain[:0:-1], chain[-2::-1], strict=True):
            child.set_parent(parent, slow=1)
        chain[0].location.x = 8
        game.step()
        assert [position(obj)[0] for obj in chain] == pytest.approx([8, 4, 2, 1])
        chain[2].set_parent(None)
        game.step()
        assert [position(obj)[0] for obj in chain] == pytest.approx([8, 6, 2, 1.5])


@pytest.mark.parametrize("scale", [(-1, 2, 0.5), (0, 1, 1), (0, 0, 0)])
def test_it_settles_on_blenders_matrix_under_shear_mirroring_and_zero_scale(scene, scale):
    child = pair(0.5, scale=scale)
    child.rotation_euler = (0.5, 0.7, 0)
    child.matrix_parent_inverse = child.matrix_basis
    build.key(child.parent, "rotation_euler", {1: (0, 0, 0), 3: (2, 0, 3)})
    with playgraph.Game(scene) as game:
        for _ in range(40):
            game.step()
            assert np.isfinite(game.world_matrices()).all()
        assert_plays_like_blender(scene, game, 1)


def test_it_lags_a_bone_and_constraints_see_the_lag_in_the_same_tick(scene):
    rig = build.waving_rig()
    build.on_bone(build.add("Rigid", parent=rig), "Fore")
    lagging = build.slow(build.on_bone(build.add("Lagging", parent=rig), "Fore"), 3)
    build.constrain(build.add("Shadow"), "COPY_LOCATION", target=lagging)
    with playgraph.Game(scene) as game:
        expected = position(game.objects["Rigid"])
        for _ in range(10):
            game.step()
            go_to(scene, game)
            goal = np.array(scene.objects["Rigid"].matrix_world.translation)
            expected = goal + 0.75 * (expected - goal)
            assert_close(position(game.objects["Lagging"]), expected)
            assert_close(position(game.objects["Shadow"]), expected)
