"""Many static objects that move cost Rapier nothing, until something that can hit one is near."""

import numpy as np
import pytest
from bodies import block, crate, floor, ours, place

import build


@pytest.fixture
def game(scene, start):
    """Twenty slabs on bones, 10 m apart along X, whose tops start at 5 and rise at 1 m/s."""
    scene.frame_start = 0
    rig = build.armature("Rig", {"Bone": ((0, 0, 0), (0, 1, 0), None)})
    bone = rig.pose.bones["Bone"]
    bone.rotation_mode = "XYZ"
    build.key(bone, "location", {0: (0, 0, 0), 240: (0, 0, 10)})
    build.key(bone, "rotation_euler", {0: (0, 0, 0), 240: (0, 0, 5)})
    slab = build.on_bone(block("Slab", (0, -1, 4.75), (2, 2, 0.25), rig), "Bone")
    rig.hide_viewport = slab.hide_viewport = True
    floor()
    crate("Crate", (0, 40, 0.5), friction=1)
    ours(block("Player", (9, 40, 0.91), (0.3, 0.3, 0.9)), "CHARACTER")
    ours(block("Gate", (30, 0, 6.5), (0.5,) * 3), "SENSOR").hide_viewport = True
    game = start()
    for index in range(20):
        game.spawn("Rig").location.x = 10 * index
    game.step(30)
    return game


def slabs(game):
    return sorted((e for e in game.objects if e.name == "Slab"), key=lambda each: place(each)[0])


def colliders(game):
    return len(game._runtime.physics.running.simulation.world.colliders)


def test_they_are_in_rapier_only_while_something_is_near(game):
    assert colliders(game) == 3
    game.objects["Crate"].location = 20, 0, 6.1
    game.objects["Player"].location = 51, 0, 6.41
    game.step(60)
    assert colliders(game) == 5
    assert place(game.objects["Crate"]) == pytest.approx((20, 0, 7), abs=0.02)
    assert place(game.objects["Player"]) == pytest.approx(
        (50 + np.cos(0.5), np.sin(0.5), 7.41), abs=0.02
    )
    game.objects["Crate"].location, game.objects["Player"].location = (0, 40, 0.5), (9, 40, 1)
    game.step(20)
    assert colliders(game) == 3


def test_one_has_the_same_velocity_near_and_far(game):
    game.objects["Crate"].location = 20, 0, 6.5
    game.step(5)
    for slab in slabs(game)[1:3]:
        body = slab.body
        assert body.linear_velocity[:] == pytest.approx((0, 0, 1), abs=1e-3)
        assert body.angular_velocity[:] == pytest.approx((0, 0, 0.5), abs=1e-3)
        assert body.velocity_at(place(slab) + np.array((2, 0, 0)))[:] == pytest.approx(
            (0, 1, 1), abs=1e-3
        )


def test_one_that_is_let_go_keeps_its_velocity(game):
    slab = slabs(game)[4]
    slab.set_parent(None)
    slab.body.type = "RIGID_BODY"
    assert slab.body.linear_velocity[:] == pytest.approx((0, 0, 1), abs=1e-3)


def test_a_fast_body_and_a_new_sensor_find_one(game):
    gate, box = game.spawn("Gate"), game.objects["Crate"]
    box.location, box.body.linear_velocity = (70, 0, 30), (0, 0, -300)
    game.step(60)
    assert [each.object for each in gate.body.collisions] == [slabs(game)[3]]
    assert place(box)[2] > 6.97


def test_one_holds_up_what_is_joined_to_it_from_afar(game):
    box = game.objects["Crate"]
    box.location = 60, 0, -20
    game.add_joint("FIXED", box, slabs(game)[6])
    game.step(60)
    assert place(box) == pytest.approx((60, 0, -19), abs=0.05)


def test_one_has_the_scale_that_it_was_given_meanwhile(game):
    slabs(game)[2].scale.z = 1.25
    game.step(5)
    game.objects["Crate"].location = 20, 0, 7.5
    game.step(55)
    assert place(game.objects["Crate"])[2] == pytest.approx(8, abs=0.02)


def test_scales_that_differ_by_rounding_share_a_shape(start):
    mesh = build.cube_mesh()
    for index in range(9):
        crate(f"Crate{index}", (2 * index, 0, 0), 0.5 + 1e-7 * index).data = mesh
    game = start()
    assert len({each.body._record().colliders[0][0] for each in game.objects}) == 1


def test_giving_one_a_parent_concerns_no_other(game, monkeypatch):
    parenting, related = game._runtime.physics.running.parenting, []
    relate = parenting.relate
    monkeypatch.setattr(parenting, "relate", lambda *given: related.append(1) or relate(*given))
    for _ in range(2):  # The second has the first one's slot.
        gate = game.spawn("Gate")
        game.step()
        related.clear()
        gate.set_parent(game.objects["Player"])
        game.step()
        assert len(related) == 1 and gate.body._record().root_body
        gate.destroy()
        game.step()
