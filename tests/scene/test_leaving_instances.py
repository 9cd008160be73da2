"""Members of a collection instance that read each other, once only some are still in it.

Blender has no such state. The oracle is the same pair placed directly, at the same world matrices.
"""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from build import add, armature, collection, constrain, cube, instance, left_to_blender, on_vertices
from oracle import assert_close
from playgraph import Game
from random_rig import blender_pose, game_pose


def aiming_pair(prefix, is_rig, by_blender, into=None):
    target = add(f"{prefix}Target", into=into, location=(3, 1, 2))
    owner = (armature if is_rig else add)(f"{prefix}Owner", into=into, location=(0, 1, 0))
    holder = owner.pose.bones["Fore"] if is_rig else owner
    constrain(holder, "DAMPED_TRACK", target=target)
    if by_blender:
        left_to_blender(holder)
    return owner, target


@pytest.fixture(params=["kernels", "blender"])
def by_blender(request):
    return request.param == "blender"


@pytest.mark.parametrize("is_rig", [False, True], ids=["object", "bone"])
@pytest.mark.parametrize("leaver", ["Owner", "Target", "spawn"])
@pytest.mark.parametrize("destroyed", ["Target", "Instance"])
def test_a_constraint_finds_its_target_where_it_is(scene, by_blender, is_rig, leaver, destroyed):
    group = collection("Group")
    group.instance_offset = 1, -2, 0.5
    aiming_pair("", is_rig, by_blender, group)
    instance("Instance", group, location=(9, 0, 0), rotation_euler=(0.3, 0, 1), scale=(2, 2, 2))
    with Game(scene, kernels="numpy") as game:
        game.step(3)
        owner, target, instancer = (game.objects[name] for name in ("Owner", "Target", "Instance"))
        if leaver == "spawn":
            owner = game.spawn(owner)
        else:
            game.objects[leaver].set_parent(None)
        placed, placed_target = aiming_pair("Placed ", is_rig, by_blender)

        def check():
            game.step()
            if target.alive:
                placed_target.matrix_basis = Matrix(target.node.world)
            frame = Matrix(owner.node.parent.world if owner.parent else np.eye(4))
            basis = Matrix.LocRotScale(owner.location, owner.rotation_euler, owner.scale)
            placed.matrix_basis = frame @ basis
            bpy.context.view_layer.update()
            assert_close(owner.node.world, np.array(placed.matrix_world))
            if is_rig:
                assert_close(game_pose(owner), blender_pose(placed))

        check()
        instancer.location, instancer.rotation_euler = (-4, 2, 1), (0, 0.5, 2)
        check()
        target.location.z += 2
        check()
        game.objects[destroyed].destroy()
        if owner.alive:
            owner.location.x += 1
            check()


@pytest.mark.parametrize("is_rig", [False, True], ids=["object", "bone"])
def test_a_target_that_was_destroyed_inside_is_found_from_outside(scene, by_blender, is_rig):
    aiming_pair("", is_rig, by_blender, group := collection("Group"))
    instance("Instance", group, location=(9, 0, 0), rotation_euler=(0.3, 0, 1))
    with Game(scene, kernels="numpy") as game:
        owner = game.objects["Owner"]
        aimed = owner.bones["Fore"] if is_rig else owner
        before = np.array(aimed.matrix_world)
        game.objects["Target"].destroy()
        game.step()
        owner.set_parent(None)
        game.step()
        assert_close(np.array(aimed.matrix_world), before)


def test_the_child_of_a_vertex_is_spawned_where_it_is(scene):
    group = collection("Group")
    on_vertices(add("Pin", parent=cube("Cube", into=group), into=group, location=(1, 2, 3)), 3)
    instance("Instance", group, location=(9, 0, 0), rotation_euler=(0.3, 0, 1))
    with Game(scene) as game:
        pin = game.objects["Pin"]
        for _ in range(40):  # Past the size that the graph began with.
            assert_close(game.spawn(pin).node.world, pin.node.world)
