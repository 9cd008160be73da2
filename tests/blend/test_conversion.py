"""Object types, hidden objects, collection instances and the report."""

import bpy
import pytest

import build
import playgraph
from oracle import assert_close, assert_matches_now, assert_plays_like_blender, go_to


def names(objects):
    return sorted(obj.name for obj in objects)


def problems(game):
    return {line.object: line.problem for line in game.report}


def every_type():
    data = bpy.data
    made = [
        None, build.cube_mesh(), data.metaballs.new("M"), data.lattices.new("L"),
        data.armatures.new("A"), data.cameras.new("C"), data.lights.new("L", "SPOT"),
        data.lightprobes.new("P", "SPHERE"), data.speakers.new("S"), data.volumes.new("V"),
        data.hair_curves.new("H"), data.pointclouds.new("P"), data.grease_pencils.new("G"),
        *(data.curves.new(kind, kind) for kind in ("CURVE", "SURFACE", "FONT")),
    ]  # fmt: skip
    if bpy.app.version[:2] in ((4, 3), (4, 4), (4, 5)):
        made[12] = data.grease_pencils_v3.new("G")
    parent = None
    for number, block in enumerate(made):
        parent = build.add(f"Object {number}", block, parent, location=(3, 0, 0))
    return made


def test_every_object_type(scene):
    data = every_type()
    data[2].elements.new()
    data[-1].body = "I"
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 1)
        assert len({obj.type for obj in game.objects}) == 16
        assert game.report == ()
        assert game.ray_cast((9, 0, 9), (0, 0, -1)).object.type == "META"
        assert game.ray_cast((48.1, 0.3, 9), (0, 0, -1)).object.type == "FONT"
        shown = {obj.type for obj in game._runtime.show().scene.objects}
        unseen = {"EMPTY", "ARMATURE", "LATTICE", "SPEAKER"}
        assert shown == {obj.type for obj in game.objects} - unseen


def test_metaballs_of_a_family_make_one_surface(scene):
    for name, x in (("Ball.002", 1.5), ("Ball", 0)):
        build.add(name, bpy.data.metaballs.new(name), location=(x, 0, 0)).data.elements.new()
    expected = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), (0.8, 0.1, 9), (0, 0, -1))
    with playgraph.Game(scene) as game:
        hit = game.ray_cast((0.8, 0.1, 9), (0, 0, -1))
        assert hit.object.name == "Ball"
        assert_close(hit.position, expected[1])
        hit.object.destroy()
        assert game.ray_cast((-0.8, 0.1, 9), (0, 0, -1)) is None
        assert game.ray_cast((1.5, 0.1, 9), (0, 0, -1)).object.name == "Ball.002"


def test_an_empty_scene(scene, kernels):
    with playgraph.Game(scene, kernels=kernels.name) as game:
        game.step(3)
        assert (list(game.objects), game.world_matrices().shape) == ([], (0, 4, 4))
        assert game.ray_cast((0, 0, 0), (1, 0, 0)) is None
        assert game.ray_cast_many([(0, 0, 0)], [(1, 0, 0)]).object_index.tolist() == [-1]
        with pytest.warns(UserWarning, match="has no camera"):
            assert (game.camera, game.pick(0, 0), game.visible_objects()) == (None, None, [])


def layer_of(obj):
    return bpy.context.view_layer.layer_collection.children[obj.users_collection[0].name]


HIDINGS = {
    "eye": lambda obj: obj.hide_set(True),
    "monitor": lambda obj: setattr(obj, "hide_viewport", True),
    "collection eye": lambda obj: setattr(layer_of(obj), "hide_viewport", True),
    "collection monitor": lambda obj: setattr(obj.users_collection[0], "hide_viewport", True),
    "excluded": lambda obj: setattr(layer_of(obj), "exclude", True),
}


@pytest.mark.parametrize("how", HIDINGS)
def test_a_hidden_object_is_inactive_but_spawns_and_its_child_plays(scene, how):
    hidden = build.cube("Hidden", into=build.collection("Pool", linked=True), location=(0, 5, 0))
    hidden.modifiers.new("Array", "ARRAY")
    build.key(hidden, "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 2)})
    build.on_vertices(build.add("Child", parent=hidden, location=(0, 0, 2)), 1)
    HIDINGS[how](hidden)
    with playgraph.Game(scene) as game:
        assert names(game.objects) == ["Child"]
        assert game.ray_cast((2, 5, 9), (0, 0, -1)) is None
        with pytest.raises(KeyError, match='"Hidden" is hidden'):
            game.objects["Hidden"]
        assert_plays_like_blender(scene, game, 10)
        copy = game.spawn("Hidden")
        assert game.ray_cast((2, 5, 9), (0, 0, -1)).object is copy is game.objects["Hidden"]


def test_a_parent_that_is_in_no_scene(scene):
    parent = bpy.data.objects.new("Outside", None)
    build.key(parent, "location", {1: (0, 0, 0), 5: (4, 0, 0)})
    build.add("Child", parent=parent)
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 5)


def test_hidden_templates_are_not_evaluated(scene):
    rig = build.waving_rig()
    rig.hide_viewport = True
    build.on_bone(build.add("Hand", parent=rig, hide_viewport=True), "Fore")
    with playgraph.Game(scene) as game:
        game.step(3)
        assert len(bpy.data.scenes) == 1


def test_invisible_objects_stay_active(scene):
    build.slow(build.cube("Ghost"), 0).playgraph.invisible = True
    with playgraph.Game(scene) as game:
        ghost = game.objects["Ghost"]
        assert (ghost.visible, game.ray_cast((0, 0, 5), (0, 0, -1))) == (False, None)
        ghost.visible = True
        assert game.ray_cast((0, 0, 5), (0, 0, -1)).object is ghost


def test_keyed_visibility_also_hides_an_instance(scene):
    props = build.collection("Props")
    build.cube("Crate", into=props)
    build.key(build.instance("Blinker", props), "hide_viewport", {1: True, 3: False, 5: True})
    with playgraph.Game(scene, rate=24) as game:
        for hidden in (True, True, False, False, True):
            go_to(scene, game)
            assert_matches_now(scene, game)
            assert (game.ray_cast((0, 0, 5), (0, 0, -1)) is None) == hidden
            game.step()


def lamp_collection():
    lamp = build.collection("Lamp")
    lamp.instance_offset = (0, 1, 0)
    post = build.cube("Post", into=lamp, location=(0, 1, 0))
    build.cube("Bulb", post, into=lamp, location=(0, 0, 3))
    build.cube("Helper", post, into=lamp, hide_viewport=True)
    return lamp


def test_a_linked_collection_instance_on_a_bone(scene, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "lamp.blend"), {lamp_collection()})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "lamp.blend"), link=True) as (_, wanted):
        wanted.collections = ["Lamp"]
    build.on_bone(build.instance("Held", wanted.collections[0], build.waving_rig()), "Fore")
    with playgraph.Game(bpy.context.scene) as game:
        assert names(game.objects) == ["Bulb", "Held", "Post", "Rig"]
        assert_plays_like_blender(bpy.context.scene, game, 20)

    build.save(tmp_path / "level.blend")
    (tmp_path / "lamp.blend").unlink()
    with playgraph.load(tmp_path / "level.blend") as game:
        assert_plays_like_blender(bpy.context.scene, game, 2)
        assert 'collection "Lamp" is not in' in problems(game)["Held"]


def test_a_missing_linked_action_mesh_or_material_is_reported(scene, tmp_path):
    build.key(donor := build.cube("Donor"), "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    blocks = {donor.data, donor.animation_data.action, bpy.data.materials.new("Paint")}
    bpy.data.libraries.write(library := str(tmp_path / "parts.blend"), blocks)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (found, linked):
        linked.meshes, linked.actions, linked.materials = (
            found.meshes,
            found.actions,
            found.materials,
        )
    build.on_vertices(build.add("Rider", parent=build.add("mesh", linked.meshes[0])), 1)
    build.add("action").animation_data_create().action = linked.actions[0]
    build.cube("material").data.materials.append(linked.materials[0])
    build.save(tmp_path / "level.blend")
    (tmp_path / "parts.blend").unlink()
    with playgraph.load(tmp_path / "level.blend") as game:
        assert_plays_like_blender(bpy.context.scene, game, 2)
        assert problems(game).keys() == {"mesh", "action", "material"}
        assert all(f"linked {name}" in problem for name, problem in problems(game).items())


def test_spawning_a_hidden_collection_instance(scene):
    build.instance("Street Lamp", lamp_collection(), location=(5, 0, 0)).hide_set(True)
    with playgraph.Game(scene) as game:
        assert list(game.objects) == []
        copy = game.spawn("Street Lamp")
        assert names(game.objects) == ["Bulb", "Post", "Street Lamp"]
        assert game.objects["Bulb"].parent.parent is copy
        copy.location.y = 7
        assert_close(game.objects["Bulb"].matrix_world.translation, (5, 7, 3))


def test_instances_share_one_evaluation_until_one_is_changed(scene):
    turret = build.collection("Turret")
    target = build.add("Target", into=turret)
    build.key(target, "location", {1: (0, 2, 0), 9: (3, 2, 0)})
    gun = build.left_to_blender(build.cube("Gun", into=turret))
    build.constrain(gun, "COPY_TRANSFORMS", target=target)
    turret.instance_offset = (0, 0, 1)
    for number in range(5):
        build.instance(f"Turret {number}", turret, location=(0, 0, 10 * number), scale=(1, 2, 1))
    with playgraph.Game(scene) as game:
        assert_plays_like_blender(scene, game, 4)
        assert len(bpy.data.scenes) == 2
        members = [
            {obj.name: obj for obj in game.objects[f"Turret {n}"].children} for n in range(5)
        ]
        members[1]["Target"].scale = (3, 3, 3)
        members[3]["Target"].set_parent(game.objects["Turret 3"], slow=5)
        game.objects["Turret 0"].destroy()
        game.objects["Turret 3"].location.x = 9
        game.step()
        for each in members[1:]:
            assert_close(each["Gun"].matrix_world, each["Target"].matrix_world)
        assert [round(each["Gun"].matrix_world.to_scale().x) for each in members[1:]] == [
            3,
            1,
            1,
            1,
        ]


def nest(levels, width):
    inner = build.collection("Level")
    build.add("Leaf", into=inner)
    for _ in range(levels):
        outer = build.collection("Level")
        for _ in range(width):
            build.instance("Nested", inner, into=outer, location=(1, 0, 0))
        inner = outer
    return build.instance("Top", inner)


def test_instances_stop_at_the_depth_where_blender_stops(scene):
    nest(9, 1)
    with playgraph.Game(scene) as game:
        assert_matches_now(scene, game)
        assert "nested more than 7 deep" in game.report[0].problem


def test_too_many_instances_are_refused(scene):
    nest(6, 20)
    with pytest.raises(playgraph.InvalidValueError, match="the limit is 2,000,000"):
        playgraph.Game(scene)


def test_the_report_names_what_is_left_out(scene):
    build.on_bone(build.add("Lost", parent=build.waving_rig(location=(1, 2, 3))), "Gone")
    build.cube("Flag").modifiers.new("Cloth", "CLOTH")
    build.add("Sign", bpy.data.curves.new("Sign", "FONT"), instance_type="VERTS").data.family = "F"
    build.camera("Dome").data.type = "PANO"
    bpy.context.view_layer.objects.active = build.cube("Crate")
    bpy.ops.rigidbody.object_add()
    build.key(scene.objects["Crate"].rigid_body, "mass", {5: 2, 1: 1})
    newer = build.slow(build.add("Newer", parent=scene.objects["Rig"]), 9)
    newer.playgraph.format_version = 2
    with playgraph.Game(scene) as game:
        found = problems(game)
        assert game.objects["Newer"].node.slow == 0
        assert_close(game.objects["Lost"].matrix_world.translation, (1, 2, 3))
        assert all(line.advice for line in game.report)
    expected = {
        "Lost": 'no bone "Gone"', "Flag": "simulation", "Sign": "letters", "Dome": "perspective",
        "Crate": "rigid_body.mass", "Newer": "newer format 2",
    }  # fmt: skip
    assert found.keys() == expected.keys()
    assert all(expected[name] in problem for name, problem in found.items())


def test_settings_survive_saving_and_carry_their_format(scene, tmp_path):
    build.slow(build.add("Child", parent=build.add("Parent")), 4)
    scene.playgraph.tick_rate = 30
    with playgraph.load(build.save(tmp_path / "level.blend")) as game:
        assert (game.rate, game.objects["Child"].node.slow) == (30, 4)
    for block in bpy.context.scene, bpy.data.objects["Child"]:
        assert block.playgraph.format_version == 1
