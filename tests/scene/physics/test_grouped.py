"""Blender's rigid bodies under a parent, which may only group them."""

import math

import bpy
import numpy as np
import pytest
from bodies import G, block, crate, floor, ours, place, rigid

import build

SCALES = [(1, 1, 1), (2, 2, 2), (1, 2, 0.5), (-1, 1, 1)]


def grouped(obj, parent):
    """As Ctrl+P does."""
    bpy.context.view_layer.update()
    obj.parent, obj.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    return obj


@pytest.mark.parametrize("scale", SCALES)
def test_it_falls_from_still_parents_as_on_the_timeline(scene, start, scale):
    rigid(floor(), "PASSIVE", collision_shape="BOX")
    outer = build.add("Outer", location=(1, 2, 9), rotation_euler=(0, 0, 0.7))
    inner = build.add("Inner", None, outer, location=(0, 1, -3), scale=scale)
    build.key(outer, "location", {1: (1, 2, 9), 20: (1, 2, 9)})
    obj = crate("Crate", (1, 0, 0))
    obj.parent = inner
    game = start()
    assert not game.report
    for frame in range(1, 74):
        scene.frame_set(frame)
        if frame in (13, 73):
            game.step(round((frame - 1) * 2.5) - game.tick)
            assert place(game.objects["Crate"]) == pytest.approx(
                obj.matrix_world.translation, abs=0.05
            )
    assert place(game.objects["Crate"])[2] == pytest.approx(0.5 * scale[2], abs=0.01)
    assert game.objects["Crate"].parent.name == "Inner"
    assert game.objects["Crate"].body.sleeping


@pytest.mark.parametrize("scale", SCALES[1:])
@pytest.mark.parametrize("delta", [0, 0.5])
def test_it_tumbles_as_its_twin_with_no_parent_and_keeps_its_shape(scene, start, scale, delta):
    scene.use_gravity = False
    for name, y in ("Child", 0), ("Twin", 8):
        obj = block(name, (0, y, 0), (0.2, 0.2, 0.6), rotation_euler=(0.3, 0.4, 0.5))
        rigid(obj, collision_shape="CYLINDER").delta_rotation_euler.y = delta
    group = build.add("Group", location=(3, 0, 0), rotation_euler=(0.2, 0, 1), scale=scale)
    scene.objects["Child"].parent = group
    if scale[0] != scale[1]:  # Or it would start sheared.
        scene.objects["Child"].rotation_euler = 0, -delta, 0
    game = start()
    child, twin = game.objects["Child"], game.objects["Twin"]
    twin.matrix_world = child.matrix_world
    twin.location.y += 8
    game.step()
    for _ in range(3):
        for obj in child, twin:
            obj.body.apply_impulse((0.3, 0, 0.1), np.add(place(obj), (0, 0.2, 0.5)))
        game.step(20)
        expected = twin.node.world.copy()
        expected[1, 3] -= 8
        assert child.node.world == pytest.approx(expected, abs=2e-3)


def test_a_spawned_group_is_placed_and_then_falls_apart(start):
    floor()
    group = build.add("Debris", scale=(2, 2, 2))
    for x in -1, 1:
        grouped(crate("Shard", (x, 0, 0)), group).hide_viewport = True
    group.hide_viewport = True
    game = start()
    copy = game.spawn("Debris")
    for shard in copy.children:
        shard.body.linear_velocity = 0, 0, 3
    copy.location = 0.5, 0, 5
    game.step(30)
    for shard, x in zip(sorted(copy.children, key=lambda e: place(e)[0]), (-0.5, 1.5), strict=True):
        assert place(shard) == pytest.approx((x, 0, 6.5 - G / 8), abs=0.03)


@pytest.mark.parametrize("what", ["Crate", "Group"])
def test_parenting_during_play_holds_it_until_that_is_undone(start, what):
    grouped(crate("Crate", (0, 0, 0)), build.add("Group"))
    build.add("Hand")
    game = start()
    obj = game.objects["Crate"]
    game.step(10)
    game.objects[what].set_parent(game.objects["Group" if what == "Crate" else "Hand"])
    height = place(obj)[2]
    game.step(30)
    assert (obj.body.dynamic, place(obj)[2]) == (False, pytest.approx(height))
    game.objects[what].set_parent(None)
    game.step(60)
    assert place(obj)[2] == pytest.approx(height - G / 2, abs=0.05)


def test_a_platform_that_a_script_moves_carries_its_child_no_faster_than_itself(start):
    grouped(crate("Crate", (0, 0, 1.5)), block("Platform", (0, 0, -0.5), (2, 2, 0.5)))
    game = start()
    obj, platform = game.objects["Crate"], game.objects["Platform"]
    game.step(60)
    for _ in range(120):
        platform.location.x += 0.05
        game.step()
    game.step(30)
    assert place(obj) == pytest.approx((6, 0, 0.5), abs=0.02)
    assert obj.body.dynamic


def test_what_a_parent_holds_stays_and_only_blenders_bodies_are_reported(start):
    group, lift = build.add("Group"), build.add("Lift")
    build.key(lift, "location", {1: (0, 0, 0), 99: (1, 0, 0)})
    crate("Lifted", (0, 0, 0)).parent = build.add("Between", None, lift)
    ours(block("Chosen", (0, 3, 0), (0.5,) * 3, group), "RIGID_BODY")
    ours(crate("Both", (0, 6, 0)), "RIGID_BODY").parent = group
    game = start()
    game.step(30)
    assert [place(game.objects[name])[2] for name in ("Lifted", "Chosen")] == [0, 0]
    assert place(game.objects["Both"])[2] == pytest.approx(-G / 8, rel=0.05)
    assert [line.object for line in game.report] == ["Lifted"]


@pytest.mark.parametrize("target_moves", [False, True])
def test_a_constraint_on_the_parent_holds_it_only_if_that_can_move(start, target_moves):
    group, target = build.add("Group"), build.add("Target", location=(3, 0, 0))
    group.constraints.new("COPY_LOCATION").target = target
    if target_moves:
        build.key(target, "location", {1: (3, 0, 0), 99: (4, 0, 0)})
    crate("Crate", (0, 0, 0)).parent = group
    game = start()
    game.step(30)
    x, _, z = place(game.objects["Crate"])
    assert (x, z) == pytest.approx((3, 0 if target_moves else -G / 8), abs=0.15)


def test_a_keyed_animated_switch_lets_it_go_from_a_still_parent(start):
    obj = grouped(crate("Crate", (0, 0, 0)), build.add("Group", rotation_euler=(math.pi, 0, 0)))
    build.key(obj.rigid_body, "kinematic", {1: True, 25: False})
    game = start()
    game.step(120)
    assert place(game.objects["Crate"])[2] == pytest.approx(-G / 2, rel=0.05)
