"""A static mesh is solid where its skin or its shape keys have it, and is read only when needed."""

import contextlib
import math
import random
from collections import Counter

import bpy
import bmesh
import numpy as np
import pytest
from bodies import ball, block, crate, floor, ours, place, rigid
from mathutils import Matrix
from test_random_changes import changes

import build
import playgraph
from playgraph.runtime.scene.physics.poses import compose

UP = (0, 0, 0), (0, 0, 1), None  # A bone whose Y axis is the world's Z, and whose X is the world's.


@pytest.fixture(autouse=True)
def from_frame_zero(scene):
    scene.frame_start = 0


@pytest.fixture
def reads(monkeypatch):
    """How often physics has asked for each object's triangles."""
    from playgraph.runtime.scene.systems.bvh_sync import BvhSync

    counts, read = Counter(), BvhSync.geometries_of

    def counting(self, entities):
        counts.update(each.definition.name for each in entities)
        return read(self, entities)

    monkeypatch.setattr(BvhSync, "geometries_of", counting)
    return counts


def boxes(name, *corners, parent=None):
    """One mesh of boxes, each given by its lowest and highest corner."""
    editable, mesh = bmesh.new(), bpy.data.meshes.new(name)
    for low, high in np.array(corners, float):
        matrix = Matrix.LocRotScale((low + high) / 2, None, high - low)
        bmesh.ops.create_cube(editable, size=1, matrix=matrix)
    editable.to_mesh(mesh)
    editable.free()
    return build.add(name, mesh, parent)


def bind(obj, rig, bone, vertices):
    obj.vertex_groups.new(name=bone).add(list(vertices), 1.0, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    return obj


def rig_with(name, keys, by_blender=False):
    rig = build.armature("Rig", {"Bone": UP})
    bone = rig.pose.bones["Bone"]
    bone.rotation_mode = "XYZ"
    build.key(bone, name, keys)
    if by_blender:
        build.drive(bone, "scale", 0, "1 + 0 * frame")
    return rig


def lift(velocity, by_blender=False):
    """A slab whose top starts at 0, and in the same mesh a post that stays."""
    x, y, z = np.multiply(velocity, 10)
    rig = rig_with("location", {0: (0, 0, 0), 240: (x, z, -y)}, by_blender)
    corners = ((-3, -3, -0.5), (3, 3, 0)), ((-9, -9, -1), (-7, -7, 0))
    return bind(boxes("Lift", *corners, parent=rig), rig, "Bone", range(8))


def door(keys=None, by_blender=False):
    """3 m wide and hinged at the origin. It swings from +X to +Y in the second second."""
    keys = keys or {24: 0, 48: math.pi / 2}
    rig = rig_with("rotation_euler", {at: (0, by, 0) for at, by in keys.items()}, by_blender)
    return bind(boxes("Door", ((0, -0.1, 0.05), (3, 0.1, 3)), parent=rig), rig, "Bone", range(8))


def walker(location, name="Player"):
    return ours(block(name, location, (0.3, 0.3, 0.9)), "CHARACTER", shape="CAPSULE")


def touched(obj):
    return [each.object.name for each in obj.body.collisions]


def hide(*objects):
    for obj in objects:
        obj.hide_viewport = True


@pytest.mark.parametrize(
    ("velocity", "by_blender"), [((0, 0, -1), False), ((0.5, -0.5, 0.5), True)]
)
def test_a_lift_carries_a_crate_and_a_character_and_its_post_stays(start, velocity, by_blender):
    lift(velocity, by_blender)
    crate("Crate", (1.5, 0, 0.5), friction=1)
    crate("Idle", (-8, -8, 0.5))
    walker((-1.5, 0, 0.91))
    game = start()
    game.step(120)
    box, player, moved = game.objects["Crate"], game.objects["Player"], np.multiply(velocity, 2)
    assert place(box) == pytest.approx(np.add(moved, (1.5, 0, 0.5)), abs=0.05)
    assert box.body.linear_velocity[:] == pytest.approx(velocity, abs=0.01)
    assert place(player) == pytest.approx(np.add(moved, (-1.5, 0, 0.91)), abs=0.02)
    assert player.body.character.on_ground and touched(box) == ["Lift"]
    assert place(game.objects["Idle"]) == pytest.approx((-8, -8, 0.5), abs=1e-3)
    assert game.objects["Idle"].body.sleeping


@pytest.mark.parametrize(("shape", "width"), [("AUTO", -3), ("BOX", -3), ("CONVEX_HULL", 3)])
def test_a_scaled_turntable_far_from_its_origin_takes_a_character_round(start, shape, width):
    rig = rig_with("rotation_euler", {0: (0, 0, 0), 48: (0, math.pi / 2, 0)})
    table = build.skin(block("Table", (0, 0, -0.25), (width, 2, 0.25)), rig, "Bone")
    table.data.transform(Matrix.Translation((0, 50, 0)))
    table.location.y, table.playgraph.physics.shape = -100, shape
    walker((2, 0, 0.91))
    game = start()
    game.step(120)
    assert place(game.objects["Player"]) == pytest.approx((0, 2, 0.91), abs=0.04)


def test_a_door_wakes_a_ball_in_its_way_and_gives_it_its_speed(start):
    floor()
    door({48: 0, 72: math.pi / 2})
    ball("Ball", (math.sqrt(2), math.sqrt(2), 0.25), 0.25, friction=0)
    game = start()
    game.step(125)
    body = game.objects["Ball"].body
    assert body.sleeping
    game.step(25)
    assert body.linear_velocity.length == pytest.approx(2 * math.pi / 2, rel=0.05)


@pytest.mark.parametrize("is_spawned", [False, True])
def test_a_door_stops_a_character_until_it_opens(start, is_spawned):
    floor()
    leaf = door()
    if is_spawned:
        hide(leaf, leaf.parent)
    walker((2, -2, 0.91))
    game = start()
    game.step(0 if not is_spawned else 30)
    if is_spawned:
        game.spawn("Rig")
    player = game.objects["Player"]
    player.body.character.walk = 0, 3, 0
    game.step(59)
    assert place(player)[:2] == pytest.approx((2, -0.41), abs=0.01)
    player.body.character.walk = 0, 0, 0
    game.step(62)
    player.body.character.walk = 0, 3, 0
    game.step(60)
    assert place(player)[:2] == pytest.approx((2, 2.59), abs=0.02)
    player.body.character.walk = -3, 0, 0
    game.step(60)
    assert place(player)[0] == pytest.approx(0.41, abs=0.01)


@pytest.mark.parametrize("way", ["fast", "teleported", "spawned"])
def test_what_arrives_meets_the_shape_of_that_tick(start, way):
    door()
    bullet = ours(block("Bullet", (100, 2, 1), (0.1,) * 3), "RIGID_BODY", gravity_factor=0)
    bullet.hide_viewport = way == "spawned"
    game = start()
    game.step(130)
    bullet = game.spawn("Bullet") if way == "spawned" else game.objects["Bullet"]
    if way != "fast":
        bullet.location.x = 0.5
    bullet.body.linear_velocity = -600 if way == "fast" else -40, 0, 0
    game.step(12 if way == "fast" else 2)
    assert place(bullet)[0] > 0.19 and bullet.body.linear_velocity.x > -1


def test_sensors_ghosts_and_callbacks_find_the_door_where_it_is(start):
    door()
    for name, spot in {"Shut": (2, 0, 1), "Open": (0, 2, 1)}.items():
        ours(block(name, spot, (0.2,) * 3), "SENSOR")
    ours(block("Ghost", (0, 1, 2), (0.2,) * 3), "DYNAMIC", is_ghost=True, gravity_factor=0)
    game, heard = start(), []
    game.objects["Door"].body.on_collision.append(lambda hit: heard.append(hit.object.name))
    for ticks, expected in (30, ["Shut"]), (60, []), (60, ["Ghost", "Open"]):
        game.step(ticks - 1)
        heard.clear()
        game.step()
        found = [name for name in ("Ghost", "Open", "Shut") if touched(game.objects[name])]
        assert found == sorted(heard) == expected


@pytest.mark.parametrize("senses_static", [False, True])
def test_a_skinned_sensor_senses_where_it_is(start, senses_static):
    ours(door(), "SENSOR", senses_static=senses_static)
    block("Post", (0, 2, 2.5), (0.2,) * 3)
    for name, spot in {"Shut": (2.5, 0, 1), "Open": (0, 2.5, 1)}.items():
        ours(block(name, spot, (0.2,) * 3), "DYNAMIC", gravity_factor=0)
    game = start()
    for ticks, expected in (30, ["Shut"]), (60, []), (60, ["Open"] + ["Post"] * senses_static):
        game.step(ticks)
        assert sorted(touched(game.objects["Door"])) == expected


def tentacle(change):
    """A strip along X, 2 m wide, whose three bones bend and twist it."""
    names = "ABC"
    bones = {
        n: ((2 * i, 0, 0), (2 * i + 2, 0, 0), names[i - 1] if i else None)
        for i, n in enumerate(names)
    }
    rig = build.armature("Rig", bones, location=(1, 2, 3), rotation_euler=(0, 0, 0.5))
    obj = build.add("Tentacle", build.grid_mesh(12), rig)
    obj.data.transform(Matrix.LocRotScale((3, 0, 0), None, (3, 1, 1)))
    for index, bone in enumerate(rig.pose.bones):
        bone.rotation_mode = "XYZ"
        build.key(bone, "rotation_euler", {0: (0, 0, 0), 24: (0.15, 0, 0.2), 48: (-0.1, 0, 0)})
        group = obj.vertex_groups.new(name=bone.name)
        for vertex in obj.data.vertices:
            group.add([vertex.index], max(1 - abs(vertex.co.x / 2 - index - 0.5), 0), "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    if change == "bendy":
        rig.data.bones["B"].bbone_segments = 4
    elif change == "keys":
        build.shape_key(obj, lambda point: (0, 0, 0.02 * point.x**2), {0: 0, 48: 1})
    elif change:
        obj.modifiers.new("Later", change)
    return obj


@pytest.mark.parametrize("change", ["bendy", "keys", "SUBSURF", "MIRROR"])
def test_the_collider_is_blenders_evaluated_mesh(scene, start, change):
    from playgraph.runtime.scene.physics.rapier.library import solid_filter

    obj = tentacle(change)
    ours(block("Probe", (4, 4, 9), (0.1,) * 3), "SENSOR")
    game, chance = start(), np.random.default_rng(3)
    queries = game._runtime.physics.running.simulation.world
    solids = solid_filter(None, ())
    for frame in range(2, 48, 6):
        scene.frame_set(frame)
        posed = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        corners = [
            posed.data.vertices[n].co for n in chance.choice(posed.data.loop_triangles).vertices
        ]
        point = posed.matrix_world @ ((corners[0] + corners[1] + corners[2]) / 3)
        game.objects["Probe"].location = point.x, point.y, point.z + 0.1
        game.step(round(frame * 2.5) - game.tick)
        nearest = queries.query_pipeline.project_point(point[:], False, solids)[1].point
        assert math.dist(nearest.to_tuple(), point) < 2e-3


def test_a_tentacle_carries_a_crate_sideways(scene, start):
    obj = tentacle(None)
    vertex = min(obj.data.vertices, key=lambda each: math.dist(each.co, (4.5, 0, 0))).index

    def spot(frame):
        scene.frame_set(frame)
        posed = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array(posed.matrix_world @ posed.data.vertices[vertex].co)

    first, last = spot(0), spot(20)
    crate("Crate", np.add(first, (0, 0, 0.1)), 0.1, friction=2)
    game = start()
    game.step(50)
    assert math.dist(first[:2], last[:2]) > 1
    assert math.dist(place(game.objects["Crate"]), last) < 0.25


@pytest.mark.parametrize("way", ["keys", "logic", "deforming"])
def test_a_pillar_that_grows_by_a_shape_key_or_a_hook_lifts_a_crate(start, way):
    pillar = boxes("Pillar", ((-1, -1, -1), (1, 1, 0)))
    if way == "deforming":
        hook = rigid(pillar, "PASSIVE", collision_shape="MESH", use_deform=True).modifiers.new(
            "Hook", "HOOK"
        )
        hook.vertex_indices_set([each.index for each in pillar.data.vertices if each.co.z == 0])
        hook.object = build.add("Handle")
        build.key(hook.object, "location", {0: (0, 0, 0), 96: (0, 0, 8)})
    else:
        keys = {0: 0, 96: 1} if way == "keys" else {}
        if keys:
            build.shape_key(pillar, lambda point: (0, 0, 8 * (point.z == 0)), keys)
        else:
            pillar.shape_key_add(name="Basis")
            for point in (key := pillar.shape_key_add(name="Key")).data:
                point.co.z += 8 * (point.co.z == 0)
            key.value = 0
    crate("Crate", (0, 0, 0.5))
    game = start()
    for tick in range(1, 121):
        if way == "logic":
            game.objects["Pillar"].set_value('data.shape_keys.key_blocks["Key"].value', tick / 240)
        game.step()
    assert place(game.objects["Crate"]) == pytest.approx((0, 0, 4.5), abs=0.04)
    assert game.report == ()


@pytest.mark.parametrize("kind", ["CHARACTER", "RIGID_BODY"])
def test_a_simulated_body_keeps_the_shape_that_its_skin_had(start, reads, kind):
    floor()
    rig = rig_with("scale", {0: (1, 1, 1), 24: (1, 3, 1)})
    ours(build.skin(block("Hero", (0, 0, 1), (0.4, 0.4, 1)), rig, "Bone"), kind, shape="BOX")
    game = start()
    game.step(90)
    assert place(game.objects["Hero"])[2] == pytest.approx(1, abs=0.02) and reads["Hero"] == 1


@pytest.mark.parametrize("kind", ["AUTO", "STATIC"])
def test_a_characters_own_skin_neither_stops_it_nor_is_read_for_it(start, reads, kind):
    floor()
    skin = ours(door({0: 0, 48: 6}), kind)
    skin.parent.parent, skin.parent.scale = walker((0, 0, 0.91)), (0.5, 0.5, 0.2)
    hide(skin, skin.parent, skin.parent.parent)
    game = start()
    crowd = [game.spawn("Player") for _ in range(3)]
    for index, each in enumerate(crowd):
        each.location.y = index * (1 if kind == "AUTO" else 4)
        each.body.character.walk = 2, 0, 0
    game.step(60)
    assert [place(each)[0] for each in crowd] == pytest.approx([2] * 3, abs=1e-3)
    assert reads["Door"] == 0


@pytest.mark.parametrize("change", [None, "bendy", "MIRROR"])
def test_a_skin_is_read_only_while_something_that_can_hit_it_is_near(start, reads, change):
    tentacle(change)
    floor()
    crate("Crate", (40, 40, 0.5))
    rigid(block("Other", (3, 3, 3), (0.2,) * 3), collision_collections=[n == 3 for n in range(20)])
    game = start()
    game.step()
    reads.clear()
    game.step(20)
    assert reads["Tentacle"] == 0
    game.objects["Crate"].location = 3, 3, 3.9
    game.step(10)
    assert reads["Tentacle"] == 10
    game.objects["Crate"].location = 40, 40, 0.5
    game.step(20)
    assert reads["Tentacle"] == 10
    assert len(game._runtime.physics.running.simulation.world.colliders) == 3


def test_a_rigid_part_keeps_its_collider_and_is_built_only_once(start):
    lift((1, 0, 1))
    crate("Crate", (0, 0, 0.5))
    game = start()
    game.step(2)
    (part,) = game.objects["Lift"].body._record().sub_shapes.bodies.values()
    colliders = part.colliders
    game.step(60)
    assert part.colliders is colliders and touched(game.objects["Crate"]) == ["Lift"]
    for height in 50, 1.6:
        game.objects["Crate"].location = 1, 0, height
        game.step()
    (again,) = game.objects["Lift"].body._record().sub_shapes.bodies.values()
    assert again is not part and again.colliders[0][0] is colliders[0][0]


def test_a_swapped_or_destroyed_door_is_no_longer_in_the_way(start):
    lift((0, 0, 0.1))
    crate("Crate", (0, 0, 0.5))
    game = start()
    game.step(30)
    game.objects["Lift"].replace_mesh(boxes("Low", ((-3, -3, -2), (3, 3, -1))).data)
    game.step(60)
    assert place(game.objects["Crate"])[2] == pytest.approx(-0.5, abs=0.02)
    game.objects["Rig"].destroy()
    game.step(60)
    assert place(game.objects["Crate"])[2] < -4


def test_rays_and_the_display_change_nothing(start):
    tentacle("keys")
    floor()
    for x in range(3):
        crate(f"Crate{x}", (2 + x, 2.6 + x / 2, 4 + 2 * x), 0.2)
    results = []
    for is_watched in False, True:
        with start() as game:
            for _ in range(50):
                game.step()
                if is_watched:
                    game.ray_cast((3, 3, 9), (0, 0, -1))
                    game._runtime.show().present(1.0, [])
            results.append(game.world_matrices().copy())
    assert np.array_equal(*results)


def gaps_within_bodies(game):
    """For points of static meshes within a body's box: how far off Rapier has that mesh."""
    from playgraph.runtime.scene.physics.rapier import bounds_of_colliders
    from playgraph.runtime.scene.physics.rapier.library import key_of, rapier

    physics = game._runtime.physics.running
    records, queries = list(physics.records.values()), physics.simulation.world.query_pipeline
    bodies = [e for e in records if e.mode == "dynamic" and math.hypot(*e.body.velocity(False)) < 9]
    bodies = [each for each in bodies if not physics.joints.holds(each)]  # Or it may have leapt.
    for record in records:
        is_mesh = record.settings.type == "STATIC" and record.settings.shape in ("AUTO", "MESH")
        if not (is_mesh and record.is_collidable) or record.has_other_mesh or record.root_body:
            continue
        (mesh,), world = game._runtime.bvh.geometries_of([record.entity]), record.transform
        world, slot = np.reshape(world.world_matrix(), (3, 4)), record.entity.slot
        points = mesh.vertices[mesh.triangles].mean(axis=1) @ world[:, :3].T + world[:, 3]
        only = rapier.QueryFilter(predicate=lambda _, each, slot=slot: key_of(each) == slot)
        for body in bodies if abs(np.linalg.det(world[:, :3])) > 1e-9 else ():
            low, high = bounds_of_colliders(
                (s, compose(body.body.pose(), at)) for s, at in body.colliders
            )
            for point in points[((points > low + 0.05) & (points < high - 0.05)).all(axis=1)][:2]:
                nearest = queries.project_point(point.tolist(), False, only)[1].point
                yield math.dist(nearest.to_tuple(), point)


@pytest.mark.parametrize("seed", [1])
def test_random_changes_leave_skins_and_bone_children_solid_where_they_are(start, seed):
    chance = random.Random(seed)
    obj = tentacle(chance.choice([None, "bendy", "keys", "SUBSURF", "BEVEL"]))
    for index in range(6):
        build.on_bone(block("Scale", (0, index / 3, 0.5), (0.2,) * 3, obj.parent), "ABC"[index % 3])
    for index in range(4):
        ours(block("Ghost", (3 + index, 3, 3), (0.6,) * 3), "DYNAMIC", is_ghost=index > 0)
    game, gaps = start(), []
    for index in range(3):
        game.spawn("Rig").location.y = 6 + 4 * index
    for _ in range(40):
        one, other = chance.sample(list(game.objects), 2)
        options = changes(game, chance.choice, one, other)
        del options[2]  # A follower moves after physics.
        with contextlib.suppress(playgraph.PlaygraphError):
            chance.choice(options)()
        for ghost in [each for each in game.objects if each.name == "Ghost"][:2]:
            ghost.location = place(chance.choice(list(game.objects))) + np.array((0.3, 0.2, 0))
        game.step(chance.randrange(1, 4))
        gaps += gaps_within_bodies(game)
        assert np.isfinite(game.world_matrices()).all()
    assert len(gaps) > 10 and max(gaps) < 0.03


def test_a_door_pushes_a_standing_character_aside(start):
    floor()
    door()
    walker((1.4, 1.4, 0.91))
    game = start()
    game.step(130)
    assert place(game.objects["Player"])[0] == pytest.approx(-0.41, abs=0.03)


@pytest.mark.parametrize("interpolation", ["LINEAR", "CONSTANT"])
def test_a_sleeping_crate_falls_through_a_trapdoor_that_is_joined_to_its_floor(
    start, interpolation
):
    rig = build.armature("Rig", {"Bone": UP})
    build.key(rig.pose.bones["Bone"], "location", {48: (0, 0, 0), 54: (0, -5, 0)}, interpolation)
    ground = build.add("Ground", build.grid_mesh(6), scale=(6, 6, 1))
    bind(ground, rig, "Bone", (e.index for e in ground.data.vertices if e.co.length < 0.5))
    crate("Crate", (0, 0, 0.5))
    crate("Idle", (5, 5, 0.5))
    game = start()
    game.step(115)
    assert game.objects["Crate"].body.sleeping
    game.step(140)
    assert place(game.objects["Crate"]) == pytest.approx((0, 0, -4.5), abs=0.02)
    assert place(game.objects["Idle"]) == pytest.approx((5, 5, 0.5), abs=1e-3)


def test_each_instance_of_a_lift_moves_as_logic_plays_it(start):
    slab, kit = lift((0, 0, 1)), build.collection("Kit")
    action, slab.parent.animation_data.action = slab.parent.animation_data.action, None
    slab.parent.pose.bones["Bone"].location = 0, 0, 0
    for obj in (slab, slab.parent):
        kit.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    for x in (0, 30):
        build.instance(f"Prefab{x}", kit, location=(x, 0, 0), rotation_euler=(0, 0, x))
        crate(f"Crate{x}", (x, 0, 0.5))
    game = start()
    game.step(30)
    game.objects["Prefab30"].children[0].play(action.name)
    game.step(60)
    heights = [place(game.objects[f"Crate{x}"])[2] for x in (0, 30)]
    assert heights == pytest.approx([0.5, 1.5], abs=0.02)
