"""Physics and the scene graph agree on where everything is."""

import os
import subprocess
import sys

import numpy as np
import pytest
from bodies import G, ball, block, crate, floor, ours, place, rigid

import build
import playgraph
from command_process import COMMAND


class Listener(playgraph.Controller):
    def __init__(self):
        self.names = set()

    def on_scheduled(self, nodes):
        self.names |= {node.name for node in nodes}

    on_transform_updated = on_scheduled


def test_a_scene_with_nothing_to_simulate_has_no_physics(start):
    floor()
    crate("Passive", (0, 0, 3), type="PASSIVE")
    game = start()
    game.gravity.z = -1
    game.step()
    assert game._runtime.physics.running is None
    game.objects["Passive"].body.type = "RIGID_BODY"
    game.step(60)
    assert place(game.objects["Passive"])[2] == pytest.approx(2.5, abs=0.01)


@pytest.mark.parametrize("way", ["keys", "parent", "logic", "action"])
def test_what_is_moved_is_kinematic_and_pushes_others(start, way):
    floor()
    crate("Crate", (2, 0, 0.5))
    pusher = block("Pusher", (0, 0, 0.6), (0.5,) * 3)
    if way != "logic":
        rigid(pusher, collision_shape="BOX")
    if way == "parent":
        pusher.parent, pusher.location.z = build.add("Carrier", location=(0, 0, 0.6)), 0
    keyed = {"keys": pusher, "parent": pusher.parent}.get(way) or build.add("Donor")
    build.key(keyed, "location", {1: (0, 0, 0.6), 49: (4, 0, 0.6)})
    game = start()
    if way == "action":
        game.objects["Pusher"].play(keyed.animation_data.action.name, end=50)
    for _ in range(120):
        game.objects["Pusher"].location.x += (way == "logic") / 30
        game.step()
    assert place(game.objects["Pusher"]) == pytest.approx((4, 0, 0.6), abs=0.04)
    assert game.objects["Crate"].body.linear_velocity.x == pytest.approx(2, rel=0.05)
    assert place(game.objects["Crate"])[0] == pytest.approx(5, abs=0.06)
    game.step(10)
    assert game.objects["Pusher"].body.dynamic == (way == "action")


def test_a_body_whose_animated_flag_is_keyed_is_thrown_as_in_blender(scene, start):
    thrown = crate("Thrown", (0, 0, 0))
    build.key(thrown, "location", {1: (0, 0, 0), 26: (5, 0, 0)})
    build.key(thrown.rigid_body, "kinematic", {1: True, 25: False})
    game = start()
    game.step(120)
    assert place(game.objects["Thrown"]) == pytest.approx((9.6, 0, -G / 2), rel=0.05)


def test_children_and_followers_follow_in_the_same_tick(start):
    floor()
    body = crate("Crate", (0, 0, 4))
    body.rotation_euler, body.delta_rotation_euler, body.delta_location = (
        (0.4, 0, 0),
        (0, 1, 0),
        (1, 0, 0),
    )
    build.cube("Looks", body, scale=(1.2,) * 3)
    rigid(build.cube("Bumper", body, scale=(1.1,) * 3), "PASSIVE")
    build.add("Shadow")
    game = start()
    crate_, looks, shadow = (game.objects[name] for name in ("Crate", "Looks", "Shadow"))
    shadow.follow(crate_, half_life=0)
    for _ in range(300):
        game.step()
        assert place(looks) == pytest.approx(place(crate_))
        assert place(shadow) == pytest.approx(place(crate_))
    assert place(crate_)[2] == pytest.approx(0.5, abs=0.01)
    assert crate_.body.sleeping


def test_a_hidden_rigid_body_carries_what_is_shown_and_a_hidden_wall_is_reported(start):
    floor()
    build.cube("Looks", proxy := crate("Proxy", (0, 0, 5)))
    for hidden in (proxy, crate("Shelf", (0, 0, 2), type="PASSIVE")):
        hidden.hide_set(True)
    game = start()
    game.step(120)
    assert place(game.objects["Looks"])[2] == pytest.approx(0.5, abs=0.01)
    assert [line.object for line in game.report] == ["Shelf"]


def test_parenting_suspends_dynamics_and_unparenting_resumes_in_place(start):
    crate("Crate", (1, 2, 30)).rotation_euler = 0.3, 0.2, 0.1
    build.add("Hand", location=(5, 0, 0), rotation_euler=(0, 0, 1), scale=(-2, 2, 2))
    game = start()
    obj, hand = game.objects["Crate"], game.objects["Hand"]
    game.step(10)
    obj.set_parent(hand)
    held = obj.node.world.copy()
    game.step(30)
    assert obj.node.world == pytest.approx(held)
    with pytest.raises(playgraph.InvalidValueError, match=r'"Crate".*parented'):
        obj.body.apply_force((1, 0, 0))
    hand.location.z += 10
    held[2, 3] += 10
    game.step(2)
    obj.set_parent(None)
    assert obj.node.world == pytest.approx(held)
    game.step(60)
    held[2, 3] -= G / 2
    assert obj.node.world == pytest.approx(held, abs=0.03)


def test_setting_a_position_teleports_and_keeps_the_velocity(start):
    floor()
    crate("Crate", (0, 0, 50))
    crate("Bystander", (5, 0, 0.5))
    block("Wall", (5, -9, 1), (1, 1, 1))
    game = start()
    game.step(60)
    game.objects["Crate"].location = 10, 0, 100
    game.objects["Wall"].location.y = 9
    game.step()
    assert place(game.objects["Crate"]) == pytest.approx((10, 0, 100 - G / 60), abs=0.01)
    assert place(game.objects["Bystander"]) == pytest.approx((5, 0, 0.5), abs=0.01)


@pytest.mark.parametrize("pause", [2, 5, 20, 60])
def test_a_wall_that_jumps_away_and_back_takes_nothing_along(start, pause):
    floor()
    block("Wall", (0, 0, 1), (1, 1, 1))
    crate("Here", (0, 0, 2.5))
    crate("There", (0, 9, 2.5))
    game = start()
    for y in (9, 0, 9):
        game.objects["Wall"].location.y = y
        game.step(pause)
    assert place(game.objects["Here"])[1] == pytest.approx(0, abs=0.05)
    assert place(game.objects["There"])[1] == pytest.approx(9, abs=0.05)


def test_a_change_of_scale_or_mesh_changes_the_shape(start):
    floor()
    crate("Crate", (0, 0, 0.5))
    game = start()
    game.step(60)
    game.objects["Crate"].scale = 0.2, 0.2, 0.2
    game.step(60)
    assert place(game.objects["Crate"])[2] == pytest.approx(0.2, abs=0.01)
    game.objects["Floor"].replace_mesh(build.grid_mesh())
    game.objects["Floor"].body.refresh_shape()
    game.step(60)
    assert place(game.objects["Crate"])[2] == pytest.approx(-0.8, abs=0.01)


@pytest.mark.parametrize("how", ["destroy", "move"])
def test_sleepers_schedule_nothing_and_wake_when_their_floor_goes(start, how):
    floor()
    build.cube("Child", crate("Crate", (0, 0, 1)))
    crate("Asleep", (5, 0, 9), use_deactivation=True, use_start_deactivated=True)
    game = start()
    game.step(120)
    game.add_controller(heard := Listener())
    game.step(60)
    assert heard.names == set()
    assert place(game.objects["Asleep"])[2] == 9
    if how == "destroy":
        game.objects["Floor"].destroy()
    else:
        game.objects["Floor"].location.x = 500
    game.step(60)
    assert place(game.objects["Crate"])[2] < -4


def test_spawning_and_destroying_add_and_remove_bodies(start):
    floor()
    kit = build.collection("Kit")
    kit.objects.link(member := crate("Member", (0, 0, 2)))
    build.instance("Prefab", kit, location=(9, 0, 0), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    member.hide_set(True)
    game = start()
    for _ in range(50):
        copy = game.spawn("Member")
        copy.location = 0, 0, 0.6
        copy.body.linear_velocity.z = -1
        game.step(10)
        assert place(copy) == pytest.approx((0, 0, 0.5), abs=0.01)
        copy.destroy()
    game.step()
    assert place(game.objects["Member"]) == pytest.approx((9, 0, 1), abs=0.02)
    assert len(game._runtime.physics.running.simulation.world.colliders) == 2
    with pytest.raises(playgraph.DestroyedError):
        _ = copy.body.mass


@pytest.mark.parametrize("ghost", [False, True])
def test_suspend_and_restore(start, ghost):
    crate("Crate", (0, 0, 0))
    ball("Ball", (0, 0, 3))
    game = start()
    body = game.objects["Crate"].body
    body.linear_velocity = 1, 0, 0
    body.suspend(ghost)
    game.step(90)
    assert place(game.objects["Crate"]) == pytest.approx((0, 0, 0))
    assert (place(game.objects["Ball"])[2] < 0) == ghost
    body.restore()
    assert body.linear_velocity[:] == (1, 0, 0)


def test_collisions_have_a_point_and_a_normal_and_a_listener_may_destroy(start):
    floor()
    ball("Ball", (3, 4, 5), restitution=0.9)
    ours(block("Zone", (3, 4, 2), (1, 1, 0.2)), "SENSOR")
    game = start()
    obj, hits, inside = game.objects["Ball"], [], []
    game.objects["Floor"].body.on_collision.append(hits.append)
    game.objects["Zone"].body.on_collision.append(lambda hit: inside.append(place(hit.object)[2]))
    game.step(70)
    assert {hit.object for hit in hits} == {obj}
    assert hits[0].position[:] == pytest.approx((3, 4, 0), abs=0.01)
    assert hits[0].normal[:] == pytest.approx((0, 0, -1), abs=1e-3)
    assert inside and all(1.1 < height < 2.9 for height in inside)
    assert obj.body.linear_velocity.z > 5
    obj.body.on_collision.append(lambda hit: obj.destroy())
    game.step(30)
    assert not obj.alive


def test_a_bodys_own_gravity(start):
    crate("Balloon", (0, 0, 0), mass=3)
    game = start()
    game.objects["Balloon"].body.gravity = 0, 0, 2
    game.step(60)
    assert np.allclose(game.objects["Balloon"].body.linear_velocity, (0, 0, 2), atol=1e-4)


@pytest.mark.bpy_module
def test_without_rapier_all_else_plays_and_the_report_says_so(scene, tmp_path, monkeypatch):
    crate("Crate", (0, 0, 5))
    build.key(build.add("Mover"), "location", {1: (0, 0, 0), 25: (1, 0, 0)})
    build.save(tmp_path / "level.blend")
    # Hidden on the path, because the command hands that on to the child that does its work.
    (hiding := tmp_path / "hiding").mkdir()
    (hiding / "rapier3d.py").write_text("raise ModuleNotFoundError(name='rapier3d')")
    monkeypatch.setenv("PYTHONPATH", str(hiding), prepend=os.pathsep)
    command = [*COMMAND, "run", tmp_path / "level.blend", "--ticks=60", "--kernels=numpy"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0
    assert '"Crate": its rigid body is not simulated: physics is off' in ran.stdout
    assert "for 60 ticks" in ran.stdout


@pytest.mark.bpy_module
def test_a_game_with_nothing_to_simulate_does_not_load_rapier(scene, tmp_path):
    build.key(build.add("Mover"), "location", {1: (0, 0, 0), 25: (1, 0, 0)})
    build.save(tmp_path / "level.blend")
    program = (
        "import sys, playgraph\n"
        "with playgraph.load(sys.argv[1], kernels='numpy') as game:\n"
        "    game.step()\n"
        "print('Loaded:', 'rapier3d' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "level.blend"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert "Loaded: False" in ran.stdout, ran.stdout + ran.stderr


@pytest.mark.parametrize("kind", ["RIGID_BODY", "CHARACTER"])
@pytest.mark.parametrize("way", ["COPY_LOCATION", "COPY_TRANSFORMS", "follow"])
@pytest.mark.parametrize("is_typed", [False, True])
def test_what_follows_a_body_does_not_push_it(start, kind, way, is_typed):
    floor()
    body = ours(block("Body", (0, 0, 3), (0.5,) * 3), kind)
    looks = block("Looks", (0, 0, 3), (0.55,) * 3)
    if is_typed:
        ours(looks, "STATIC", shape="BOX")
    if way != "follow":
        looks.constraints.new(way).target = body
    game = start()
    if way == "follow":
        game.objects["Looks"].follow(game.objects["Body"], half_life=0)
    game.step(90)
    assert place(game.objects["Body"]) == pytest.approx((0, 0, 0.5), abs=0.02)
    game.objects["Body"].destroy()
    game.step()


def test_a_follower_collides_again_once_it_stops_or_its_target_goes(start):
    for x, name in enumerate(("Stops", "Loses")):
        block(name, (5 * x, 0, 0), (1, 1, 1))
        crate(f"{name} target", (5 * x, 0, 0), use_deactivation=True, use_start_deactivated=True)
        crate(f"{name} load", (5 * x + 0.8, 0, 2), half=0.1)
    game = start()
    for name in ("Stops", "Loses"):
        game.objects[name].follow(game.objects[f"{name} target"], half_life=0)
    game.step()
    game.objects["Stops"].follow(None)
    game.objects["Loses target"].destroy()
    game.step(60)
    heights = [place(game.objects[f"{name} load"])[2] for name in ("Stops", "Loses")]
    assert heights == pytest.approx([1.1, 1.1], abs=0.01)


def test_a_lock_stops_the_motion_that_a_body_already_has(start):
    crate("Crate", (0, 0, 50))
    game = start()
    body = game.objects["Crate"].body
    body.linear_velocity, body.angular_velocity = (1, 0, 0), (0, 0, 3)
    game.step(30)
    height = place(game.objects["Crate"])[2]
    body.lock_location, body.type = (False, False, True), "DYNAMIC"
    game.step(30)
    assert place(game.objects["Crate"]) == pytest.approx((1, 0, height), abs=1e-3)
    assert body.angular_velocity[:] == (0, 0, 0)


def test_a_body_with_its_own_gravity_sleeps_and_falls_when_it_is_woken(start):
    floor()
    crate("Crate", (0, 0, 0.5))
    game = start()
    body = game.objects["Crate"].body
    body.gravity = 0, 0, -2
    game.step(180)
    assert body.sleeping
    game.objects["Floor"].destroy()
    game.step(61)
    assert body.linear_velocity.z == pytest.approx(-2, abs=0.1)


@pytest.mark.parametrize("kind", ["RIGID_BODY", "SENSOR"])
def test_collisions_can_be_read_after_the_other_has_gone(start, kind):
    floor()
    ours(block("Reader", (0, 0, 0.5), (0.5,) * 3), kind)
    crate("Lid", (0, 0, 1.5 if kind == "RIGID_BODY" else 0.5))
    game = start()
    game.step(20)
    body = game.objects["Reader"].body
    assert "Lid" in [hit.object.name for hit in body.collisions]
    game.objects["Lid"].body.type = "NO_COLLISION"
    assert "Lid" not in [hit.object.name for hit in body.collisions]


def test_a_listener_that_is_no_function_is_named(start):
    floor()
    crate("Crate", (0, 0, 0.5))
    game = start()
    game.objects["Crate"].body.on_collision += ["boom"]
    with pytest.raises(playgraph.InvalidValueError, match=r""""Crate": 'boom' in on_collision"""):
        game.step(5)
