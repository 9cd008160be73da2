"""Play leaves the user's rigid body world, and what it has simulated, as they were."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import presented, user_data
from playgraph.runtime.blend.convert.temporary_ids import TemporaryIds

LAST_FRAME = 12


def make_body(obj, operator=None):
    bpy.context.view_layer.objects.active = obj
    (operator or bpy.ops.rigidbody.object_add)()
    return obj


def falling_bodies(scene):
    """One for each reason to copy an object."""
    target = build.add("Target", location=(9, 0, 0))
    plain = make_body(build.cube("Plain", location=(0, 0, 5)))
    rounded = make_body(build.cube("Rounded", location=(0, 3, 5)))
    rounded.modifiers.new("Bevel", "BEVEL")
    build.on_vertices(build.add("Rider", parent=rounded), 2)
    aimed = make_body(build.cube("Aimed", location=(0, 6, 5)))
    build.constrain(aimed, "DAMPED_TRACK", target=target)
    build.shape_key(make_body(build.cube("Swelling")), lambda point: point, {1: 0, 9: 1})
    joint = make_body(build.add("Joint"), bpy.ops.rigidbody.constraint_add)
    joint.rigid_body_constraint.object1, joint.rigid_body_constraint.object2 = plain, rounded
    build.constrain(joint, "COPY_ROTATION", target=target)
    build.cube("Still", location=(0, -9, 0)).modifiers.new("Bevel", "BEVEL").width = 0.3
    scene.rigidbody_world.point_cache.frame_end = LAST_FRAME


def simulation(scene):
    scene.view_layers[0].update()
    world = scene.rigidbody_world
    cache, members = world.point_cache, (world.collection, world.constraints)
    return cache.is_outdated, cache.is_baked, cache.info, [each.objects.keys() for each in members]


def pose_at(scene, frame):
    scene.frame_set(frame)
    return np.array([obj.matrix_world for obj in scene.objects]).tolist()


@pytest.mark.parametrize("baked", [False, True])
def test_play_keeps_the_simulation(scene, baked):
    falling_bodies(scene)
    bpy.context.view_layer.update()
    poses = {frame: pose_at(scene, frame) for frame in range(1, LAST_FRAME + 1)}
    assert poses[2] != poses[9]
    if baked:
        with bpy.context.temp_override(point_cache=scene.rigidbody_world.point_cache):
            bpy.ops.ptcache.bake_from_cache()
    scene.frame_set(6)
    before = simulation(scene), user_data()
    assert before[0][:2] == (False, baked)
    with playgraph.Game(scene) as game:
        for name in ("Plain", "Aimed", "Swelling", "Joint"):
            game.spawn(name).location.x += 1
            game.step(2)
            game.ray_cast((0, 0, 20), (0, 0, -1))
            presented(game).view_layers[0].update()
            assert simulation(scene) == before[0]
    assert (simulation(scene), user_data()) == before
    for frame in (9, 3, LAST_FRAME):  # Only a cache can answer a jump.
        assert pose_at(scene, frame) == poses[frame]


@pytest.mark.parametrize("showing", ["shown", "hidden", "keyed"])
def test_the_copy_of_a_body_is_like_any_other_copy(scene, showing):
    parent, material = build.add("Parent"), bpy.data.materials.new("Paint")
    body = make_body(build.skin(build.cube("Body", parent), rig := build.waving_rig(), "Fore"))
    body.data.materials.append(None)
    body.material_slots[0].link, body.material_slots[0].material = "OBJECT", material
    body["friend"] = parent
    build.key(body, "location", {1: (1, 0, 0), 9: (9, 0, 0)})
    body["size"] = 2.0
    build.drive(body, "scale", 0, "x", x=(body, '["size"]'))
    if showing == "keyed":
        build.key(body, "hide_viewport", {1: False, 20: True})
        build.key(body.modifiers[0], "show_viewport", {1: True, 20: False})
    build.constrain(body, "COPY_ROTATION", target=rig)
    scene.frame_set(9)
    body.location, body.hide_viewport = (4, 5, 6), showing == "hidden"  # Not yet keyed.
    before, scratch = user_data(), TemporaryIds()
    copy = scratch.copy(body)
    assert not copy.is_evaluated
    assert (copy.data, copy.parent, copy["friend"]) == (body.data, parent, parent)
    assert (copy.modifiers[0].object, copy.constraints[0].target) == (rig, rig)
    assert copy.material_slots[0].material == material
    assert copy.animation_data.action == body.animation_data.action
    assert copy.animation_data.drivers[0].driver.variables[0].targets[0].id == copy
    if showing != "keyed":
        assert (copy.matrix_basis, copy.hide_viewport) == (body.matrix_basis, body.hide_viewport)
    assert (body.data.users, material.users, body.users) == (2, 2, before["objects", "Body"][0])
    scratch.clear()
    assert user_data() == before
