"""Poses, shapes, values, instances, loaded files and changes of scene."""

from operator import attrgetter

import bpy
import pytest
from baked_scenes import (
    assert_plain,
    assert_shows,
    at,
    bake_and_watch,
    baked,
    base_colour,
    go_to,
    logic_of,
    material,
    sky,
    world,
)

import build
import playgraph
from oracle import assert_close
from playgraph.runtime.session.bake.baker import Baker

RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)


@pytest.fixture(autouse=True)
def _a_frame_every_other_tick(scene):
    scene.render.fps = 30


def colour_at(scene, frame, obj):
    return tuple(base_colour(at(scene, frame, obj.material_slots[0].material)).default_value)


def test_poses_and_shape_keys_that_logic_plays(scene, play):
    rig = build.waving_rig()
    build.skin(build.cube("Skin", rig), rig, "Fore")
    build.on_bone(build.cube("Rider", rig), "Fore")
    build.cube("Wrapped", rig).parent_type = "ARMATURE"
    build.shape_key(build.cube("Blob"), lambda co: (0, 0, co.x), {1: 0, 6: 1})
    build.cube("Waved").modifiers.new("Wave", "WAVE")
    game = play()

    def each_tick(tick):
        if tick == 3:
            game.spawn("Rig").location.y = 5
            game.spawn("Blob").location.y = 9
        if tick == 7:
            game.objects["Rig"].play(start=11, end=1, blend_in=0.1)
            game.objects["Blob"].set_value('data.shape_keys.key_blocks["Key"].value', 0.1)
        if tick > 11:  # The same rotation, with either sign.
            turn = [(-1) ** tick * each for each in (0.6, 0, 0.8, 0)]
            game.objects["Rig"].bones["Fore"].rotation_quaternion = turn

    baker, shown = bake_and_watch(game, 20, each_tick)
    made = baker.finish()
    assert_shows(made, shown)
    assert at(made, 8.5, baked(made, "Rig")[0]).pose.bones["Fore"].rotation_quaternion.w > 0.59
    assert baker.report == ()


def test_the_replay_of_a_crowd_with_blends_layers_and_root_motion(scene, play, tmp_path):
    rig = build.waving_rig()
    wave = rig.animation_data.action
    build.skin(build.cube("Skin", rig), rig, "Fore")
    build.on_bone(build.cube("Rider", rig), "Fore")
    strides = {}
    for speed, last in ((1, 9), (3, 5)):
        rig.animation_data_clear()
        build.key(rig.pose.bones["Upper"], "location", {1: (0, 0, 0), last: (speed, 0, 0)})
        rig.animation_data.action.pose_markers.new("Step").frame = 3
        strides[rig.animation_data.action] = speed

    def run(game, tick):
        if tick > 20:
            return
        (copy := game.spawn("Rig")).location.y = 4 * tick
        copy["steps"] = 0

        def count(*_):
            copy["steps"] += 1

        copy.play_blend(strides, 1 + tick / 10, root_motion=True, on_marker=count)
        copy.play(wave, layer=1, bone="Fore", mode="loop", additive=tick % 2 == 0, blend_in=0.1)

    with play(record=tmp_path / "run.replay") as game:
        for tick in range(1, 31):
            run(game, tick)
            game.step()
        last = game.state_hash()
        first_copy = next(obj for obj in game.objects if "steps" in obj)
        assert first_copy["steps"] == 2 and first_copy.location.x > 1

    # Unlike the recorded game, this one is shown and baked, so its poses are read at other times.
    game = play(replay=tmp_path / "run.replay")
    baker, shown = bake_and_watch(game, 30, lambda tick: run(game, tick))
    assert game.state_hash() == last
    assert_shows(baker.finish(), shown, has_crowd=True)


@pytest.mark.parametrize("inherits", [True, False])
def test_ik_becomes_keys(scene, play, inherits):
    rig, goal = build.armature("Rig"), build.add("Goal")
    rig.data.bones["Fore"].use_inherit_rotation = inherits
    build.constrain(rig.pose.bones["Fore"], "IK", target=goal)
    build.skin(build.cube("Skin"), rig, "Fore")
    game = play()

    def each_tick(tick):
        game.objects["Goal"].location = 1, 0.1 * tick, 1

    baker, shown = bake_and_watch(game, 10, each_tick)
    made = baker.finish()
    assert_shows(made, shown)
    assert not baked(made, "Rig")[0].pose.bones["Fore"].constraints


def test_a_pose_that_keys_cannot_give_keeps_its_constraints(scene, play):
    rig, goal = build.armature("Rig"), build.add("Goal", location=(1, 1, 3))
    rig.pose.bones["Upper"].scale = 1, 3, 1
    build.constrain(rig.pose.bones["Fore"], "STRETCH_TO", target=goal, rest_length=1)
    build.key(goal, "location", {1: (1, 1, 3), 6: (3, 0, 1)})
    build.skin(build.cube("Skin"), rig, "Fore")
    baker, shown = bake_and_watch(play(), 10)
    assert_shows(baker.finish(), shown)
    assert [line.object for line in baker.report] == ["Rig"]


def test_modifiers_read_hidden_and_destroyed_targets(scene, play):
    cutter = build.cube("Cutter", scale=(0.4, 3, 0.4), hide_viewport=True)
    build.key(cutter, "location", {1: (0, 0, 0.1), 11: (0.3, 0, 0.4)})
    build.cube("Cut").modifiers.new("Cut", "BOOLEAN").object = cutter
    hook = build.cube("Hooked").modifiers.new("Hook", "HOOK")
    hook.object = build.add("Hook")
    hook.vertex_indices_set([0, 1])
    build.key(hook.object, "location", {1: (0, 0, 0), 11: (0, 0, 4)})
    game = play()
    baker, shown = bake_and_watch(game, 12, lambda t: t == 7 and game.objects["Hook"].destroy())
    assert_shows(baker.finish(), shown)
    baker, shown = bake_and_watch(game, 2)
    assert_shows(baker.finish(), shown)


def test_values_of_the_timeline_of_drivers_and_of_logic(scene, play):
    fading, plain = material("Fading"), material("Plain", GREEN)
    build.key(base_colour(fading), "default_value", {1: RED, 11: BLUE})
    for name, worn in (("A", fading), ("B", fading), ("C", plain), ("D", plain)):
        build.cube(name).data.materials.append(worn)
    lamp = build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    build.drive(lamp.data, "energy", -1, "10 * frame")
    build.camera()
    scene.world = world("Sky", BLUE)
    build.key(scene.view_settings, "exposure", {1: 0, 11: 1})
    game = play()
    path = 'active_material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value'

    def each_tick(tick):
        if tick == 9:
            for name in "BC":
                game.objects[name].set_value(path, (1, 1, 0, 1))
            game.spawn("A")
            game.objects["D"].set_value("color", RED)
            game.objects["D"].set_value("hide_render", True)
            game.objects["Camera"].set_value("data.lens", 20)
            game.objects["Camera"].set_value("data.type", "ORTHO")
            game.world.set_value('node_tree.nodes["Background"].inputs[0].default_value', RED)

    baker = bake_and_watch(game, 20, each_tick, shapes=False)[0]
    game.close()
    made = baker.finish()
    assert_plain(made)
    (a, spawn), (b,), (c,), (d,) = (baked(made, name) for name in "ABCD")
    for obj, early, late in (
        (a, (0.8, 0, 0.2, 1), (0.2, 0, 0.8, 1)),
        (b, (0.8, 0, 0.2, 1), (1, 1, 0, 1)),
        (c, GREEN, (1, 1, 0, 1)),
    ):
        assert_close([colour_at(made, 2, obj), colour_at(made, 8, obj)], [early, late], obj.name)
    assert_close(colour_at(made, 8, spawn), (0.6, 0, 0.4, 1))
    assert d.active_material == plain and tuple(base_colour(plain).default_value) == GREEN
    assert [at(made, each, d).color[1] for each in (4, 5)] == [1, 0]
    assert [at(made, each, d).hide_render for each in (4, 5)] == [False, True]
    assert_close(at(made, 3, baked(made, "Lamp")[0].data).energy, 40)
    assert baked(made, "Lamp")[0].data.animation_data.drivers[:] == []
    lenses = [attrgetter("lens", "type")(at(made, each, made.camera.data)) for each in (4, 5)]
    assert lenses == [(50, "PERSP"), (20, "ORTHO")]
    assert [sky(at(made, each, made.world)).default_value[:] for each in (4, 5)] == [BLUE, RED]
    assert_close(at(made, 5, made).view_settings.exposure, 0.5)
    assert sky(scene.world).default_value[:] == BLUE


def test_replaced_meshes_and_changed_texts(scene, play):
    monkey = build.monkey_mesh()
    build.key(build.cube("Morph"), "location", {1: (0, 0, 0), 11: (5, 0, 0)})
    own = scene.objects["Morph"].data
    score = build.add("Score", bpy.data.curves.new("Score", "FONT"))
    game = play()

    def each_tick(tick):
        game.objects["Morph"].replace_mesh(monkey if 5 < tick < 13 else own)
        game.objects["Score"]["Text"] = str(tick // 8)

    baker, shown = bake_and_watch(game, 20, each_tick)
    made = baker.finish()
    assert_shows(made, shown)
    assert [each.data for each in baked(made, "Morph")] == [own, monkey]
    assert [each.data.body for each in baked(made, "Score")] == ["Text", "0", "1", "2"]
    assert score.data.body == "Text"


def test_collection_instances_and_metaballs(scene, play):
    parts = build.collection("Parts")
    rig = build.waving_rig(into=parts)
    build.skin(build.add("Skin", build.cube_mesh(), into=parts), rig, "Fore")
    build.key(build.instance("Near", parts, color=RED), "color", {1: RED, 6: BLUE})
    build.instance("Far", parts, location=(9, 0, 0), scale=(1, 2, 1), visible_shadow=False)
    for name, x in (("Ball", 20), ("Ball.001", 21.5)):
        build.add(name, bpy.data.metaballs.new(name), location=(x, 0, 0)).data.elements.new()
    game = play()
    baker, shown = bake_and_watch(game, 10, lambda tick: tick == 3 and game.spawn("Far"))
    made = baker.finish()
    assert_shows(made, shown)
    skins = baked(made, "Skin")
    assert sorted(each.visible_shadow for each in skins) == [False, False, True]
    assert [at(made, 5, each).color[:] for each in skins if each.visible_shadow] == [BLUE]


def test_the_camera_that_logic_chooses_and_the_render_settings(scene, play):
    build.camera("Other", location=(1, 2, 3))
    build.camera("Own")
    scene.render.resolution_x, scene.render.image_settings.file_format = 321, "JPEG"
    scene.view_settings.view_transform = "Standard"
    game = play()
    baker, shown = bake_and_watch(game, 8, lambda t: t == 3 and setattr(game, "camera", "Other"))
    made = baker.finish()
    assert_shows(made, shown)
    assert (made.render.resolution_x, made.render.image_settings.file_format) == (321, "JPEG")
    assert made.view_settings.view_transform == "Standard"


def test_a_replaced_scene_follows_and_an_overlay_is_reported(scene, play):
    build.cube("Before")
    build.camera("First")
    scene.world = world("Day", BLUE)
    second, _ = bpy.data.scenes.new("Second"), bpy.data.scenes.new("Dials")
    after = build.add("After", build.monkey_mesh(), into=second.collection)
    build.key(after, "location", {1: (0, 0, 0), 11: (5, 0, 0)})
    second.camera = build.add("Next", bpy.data.cameras.new("Next"), into=second.collection)
    second.camera.location.z, second.world, second.render.fps = 7, world("Dusk", RED), 30
    second.view_settings.view_transform = scene.view_settings.view_transform
    game = play()

    def each_tick(tick):
        if tick == 5:
            logic_of(game).getCurrentScene().replace("Second")
            logic_of(game).addScene("Dials")

    baker, shown = bake_and_watch(game, 12, each_tick)
    game.close()
    made = baker.finish()
    assert_shows(made, shown)
    assert [sky(at(made, each, made.world)).default_value[:] for each in (2, 3)] == [BLUE, RED]
    assert [line.object for line in baker.report] == ["Dials"]


@pytest.mark.parametrize("is_freed", [False, True])
def test_a_loaded_file_is_baked_into_this_one(scene, tmp_path, is_freed):
    tower = build.add("Tower", build.monkey_mesh())
    tower.data.materials.append(material("Stone"))
    build.key(base_colour(tower.active_material), "default_value", {1: RED, 11: BLUE})
    build.key(tower, "location", {1: (0, 0, 0), 11: (5, 0, 0)})
    build.cube("Unused", hide_viewport=True)
    library = str(build.save(tmp_path / "tower.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build.cube("Cube")
    bpy.context.scene.render.fps = 30
    with playgraph.Game(bpy.context.scene, scripts="run", kernels="numpy") as game:

        def each_tick(tick):
            if tick == 3:
                logic_of(game).LibLoad(library, "Scene")
                game.objects["Cube"].replace_mesh("Monkey")
            if tick == 11 and is_freed:
                logic_of(game).LibFree(library)

        baker, shown = bake_and_watch(game, 14, each_tick)
        made = None if is_freed else baker.finish()
        game.step(2)
    made = made or baker.finish()
    assert_plain(made)
    assert_shows(made, shown)
    assert_close(colour_at(made, 5, baked(made, "Tower")[0]), (0.6, 0, 0.4, 1))
    assert (baker.report, len(bpy.data.libraries)) == ((), 0)
    assert not {"Tower", "Unused"}.intersection(bpy.data.objects.keys())


def test_freestyle_is_reported(scene, play):
    scene.render.use_freestyle = True
    game = play()
    game.bake(1)
    assert ["Freestyle" in line.problem for line in game.report] == [True]


def test_a_wave_that_is_out_of_step_is_reported(scene, play):
    build.cube("Waved").modifiers.new("Wave", "WAVE")
    game = play()
    baker = Baker(game._session)
    game.step(9)
    logic_of(game).getCurrentScene().restart()
    game.step(3)
    go_to(baker.finish(), 0)
    assert [line.object for line in baker.report] == ["Waved"]


@pytest.mark.parametrize("is_overridden", [False, True])
def test_a_linked_rig_is_still_baked_when_the_file_is_opened_again(scene, tmp_path, is_overridden):
    parts = build.collection("Parts", linked=True)
    rig = build.waving_rig(into=parts)
    skin = build.skin(build.add("Skin", build.cube_mesh(), rig, into=parts), rig, "Fore")
    build.shape_key(skin, lambda co: (0, 0, co.x), {1: 0, 6: 1})
    build.constrain(rig.pose.bones["Fore"], "DAMPED_TRACK", target=build.add("Goal", into=parts))
    build.constrain(skin, "COPY_LOCATION", target=rig, subtarget="Fore", use_offset=True)
    build.key(rig, "location", {1: (1, 0, 0), 6: (4, 0, 0)})
    library = str(build.save(tmp_path / "rig.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Parts"]
    if is_overridden:
        layer = scene.view_layers[0]
        wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    else:
        build.instance("Instance", wanted.collections[0])
    with playgraph.Game(scene, kernels="numpy") as game:
        baker, shown = bake_and_watch(game, 10)
    name = baker.finish().name
    bpy.ops.wm.open_mainfile(filepath=str(build.save(tmp_path / "bake.blend")))
    assert_plain(bpy.data.scenes[name])
    assert_shows(bpy.data.scenes[name], shown)
    assert not any(obj.override_library for obj in bpy.data.scenes[name].objects)
