"""Everything that Blender animates has Blender's value, in the game and in the shown scene."""

import bpy
import pytest

import build
import playgraph
from oracle import (
    animated_paths,
    assert_close,
    assert_matches_now,
    assert_values_match,
    drawn_meshes,
    go_to,
    presented,
    user_data,
)

RED, GREEN = (1, 0, 0, 1), (0, 1, 0, 1)
ROUGHNESS = 'active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value'


def with_nodes(block):
    if block.node_tree is None:
        block.use_nodes = True
    return block


def painted(name, **values):
    obj = build.cube(name, **values)
    obj.data.materials.append(with_nodes(bpy.data.materials.new(name)))
    return obj, obj.active_material.node_tree.nodes["Principled BSDF"].inputs


def everything_animated(scene):
    lens = build.camera().data
    for name, keys in {"lens": (20, 80), "clip_end": (50, 9), "ortho_scale": (1, 4)}.items():
        build.key(lens, name, dict(zip((1, 9), keys, strict=True)), "BEZIER")
    build.key(lens, "type", {1: "PERSP", 5: "ORTHO"}, "CONSTANT")
    spot = build.add("Spot", bpy.data.lights.new("Spot", "SPOT")).data
    build.key(spot, "color", {1: RED[:3], 9: GREEN[:3]})
    build.key(spot, "spot_size", {1: 0.2, 4: 3.0}, "BACK")  # Overshoots what the property allows.
    build.key(spot, "energy", {1: 10, 5: 900})
    build.push_down(spot, 2, scale=1.5)

    crate, inputs = painted("Crate")
    build.key(crate, "color", {1: RED, 9: GREEN})
    build.key(crate, '["charge"]', {1: 0.0, 9: 2.0})
    build.key(crate, "hide_render", {1: False, 5: True}, "CONSTANT")
    build.key(crate.active_material, "diffuse_color", {1: GREEN, 9: RED})
    build.key(inputs["Base Color"], "default_value", {1: RED, 9: GREEN})
    build.drive(inputs["Roughness"], "default_value", -1, "c / 2", c=(crate, '["charge"]'))
    build.skin(crate, rig := build.waving_rig(), "Fore")
    smile = build.shape_key(crate, lambda point: point, {1: 0, 9: 1})
    build.drive(smile, "slider_max", -1, "1 + x", x=(rig, 'pose.bones["Fore"].location[0]'))
    build.key(build.path("Track", [(0, 0, 0), (5, 1, 0)]).data, "eval_time", {1: 0, 9: 100})

    scene.world = with_nodes(bpy.data.worlds.new("Sky"))
    build.key(scene.world, "color", {1: (0, 0, 0), 9: (1, 1, 1)})
    build.key(scene.world.node_tree.nodes["Background"].inputs[1], "default_value", {1: 0, 9: 3})
    build.curves_of(scene.world.node_tree)[0].modifiers.new("STEPPED")
    build.key(scene.view_settings, "exposure", {1: 0, 9: 2})
    build.drive(scene.view_settings, "gamma", -1, "1 + c", c=(crate, '["charge"]'))


class Shown:
    def __init__(self, copy):
        self.value = copy.path_resolve


def copy_in(shown, name):
    """Among all that the scene evaluates: an armature is there only for the meshes that use it."""
    shown.view_layers[0].update()
    named = (obj for obj in bpy.data.objects if obj.name.startswith(f"{name}."))
    return next(o for o in named if o.evaluated_get(shown.view_layers[0].depsgraph).is_evaluated)


def test_every_kind_of_value(scene, kernels):
    everything_animated(scene)
    paths = {block: animated_paths(block) for block in (*scene.objects, scene.world)}
    assert sum(map(len, paths.values())) == 20
    with playgraph.Game(scene, kernels=kernels.name) as game:
        for _ in range(12):
            go_to(scene, game)
            shown = presented(game)
            assert_matches_now(scene, game)
            for obj in scene.objects:
                assert_values_match(obj, game.objects[obj.name], paths[obj])
                assert_values_match(obj, Shown(copy_in(shown, obj.name)), paths[obj])
            for world in game.world, Shown(shown.world):
                assert_values_match(scene.world, world, paths[scene.world])
            assert_values_match(
                scene, Shown(shown), ["view_settings.exposure", "view_settings.gamma"]
            )
            game.step(2)
        assert game.report == ()


def test_taking_charge_changes_nothing_by_itself_and_nothing_of_the_users(scene):
    everything_animated(scene)
    paths = {obj: animated_paths(obj) for obj in scene.objects}
    scene.frame_set(4)
    before = user_data()
    with playgraph.Game(scene) as game:
        game.step(3)
        for animated in (*game.objects, game.world):
            animated.playback().speed = 1
        for _ in range(5):
            game.step(3)
            go_to(scene, game)
            for obj in scene.objects:
                assert_values_match(obj, game.objects[obj.name], paths[obj])
                assert_values_match(obj, Shown(copy_in(presented(game), obj.name)), paths[obj])
        scene.frame_set(4)
        game.objects["Crate"].set_value("active_material.metallic", 0.7)
        game.world.set_value("color", (0.5, 0, 0))
        game.spawn("Crate")
        presented(game).view_layers[0].update()
    assert user_data() == before
    assert scene.objects["Crate"].active_material.metallic == 0


def test_a_spawned_copy_plays_its_material_from_the_start(scene):
    _, inputs = painted("Spark")
    build.key(inputs["Roughness"], "default_value", {1: 0, 11: 1})
    with playgraph.Game(scene, rate=24) as game:
        game.step(5)
        copy = game.spawn("Spark")
        game.step(2)
        assert_close([each.value(ROUGHNESS) for each in game.objects], (0.7, 0.2))
        shown = drawn_meshes(presented(game), lambda each: each.object.path_resolve(ROUGHNESS))
        assert_close(sorted(shown), (0.2, 0.7))
        copy.destroy()
        game.spawn("Spark")  # It takes over the copy's material.
        shown = drawn_meshes(presented(game), lambda each: each.object.path_resolve(ROUGHNESS))
        assert_close(sorted(shown), (0.0, 0.7))
        assert len(bpy.data.materials) == 3


def test_a_value_that_is_set_belongs_to_one_object_and_stays_until_released(scene):
    light = bpy.data.lights.new("Lamp", "POINT")
    build.key(light, "energy", {1: 0, 11: 100})
    build.add("A", light), build.add("B", light)
    with playgraph.Game(scene, rate=24) as game:
        a, b = game.objects
        a.set_value("data.energy", 5)
        a.set_value("data.color", (1, 0, 0))
        game.step(3)
        assert (a.value("data.energy"), b.value("data.color")) == (5, (1, 1, 1))
        assert_close([copy_in(presented(game), name).data.energy for name in "AB"], (5, 30))
        assert game.spawn(a).value("data.color") == (1, 0, 0)
        a.release("data.energy")
        assert (a.value("data.energy"), a.value("data.color")) == (pytest.approx(30), (1, 0, 0))
        a.release()
        assert tuple(copy_in(presented(game), "A").data.color) == (1, 1, 1)


def test_rays_and_vertex_children_follow_a_shape_that_only_logic_changes(scene):
    dome = build.cube("Dome")
    build.shape_key(dome, lambda point: (0, 0, 4), {1: 0})
    dome.data.shape_keys.animation_data_clear()
    build.on_vertices(build.add("Flag", parent=dome), 1)
    build.add("Twin", dome.data, location=(9, 0, 0))
    with playgraph.Game(scene) as game:
        assert game.ray_cast((0, 0, 9), (0, 0, -1)).distance == 8
        game.objects["Dome"].set_value('data.shape_keys.key_blocks["Key"].value', 0.5)
        assert [game.ray_cast((x, 0, 9), (0, 0, -1)).distance for x in (0, 9)] == [6, 8]
        assert game.objects["Flag"].matrix_world.translation.z == pytest.approx(3)
        game.objects["Dome"].set_value("hide_viewport", True)
        assert game.ray_cast((0, 0, 9), (0, 0, -1)) is None


def test_drivers_and_the_lens_see_what_logic_sets(scene):
    lever = build.add("Lever")
    lever["pull"] = 0.0
    build.drive(build.cube("Gate"), "location", 0, "10 * p", p=(lever, '["pull"]'))
    build.camera(location=(0, 0, 10))
    with playgraph.Game(scene) as game:
        game.objects["Lever"]["pull"] = 0.8
        assert game.objects["Gate"].matrix_world.translation.x == pytest.approx(8)
        assert game.visible_objects() == []
        game.camera.set_value("data.lens", 15)
        assert game.visible_objects() == [game.objects["Gate"]]


def test_bones_are_read_and_set_and_their_children_follow(scene):
    rig = build.waving_rig(location=(1, 2, 3))
    build.on_bone(build.add("Sword", parent=rig), "Fore")
    build.skin(build.cube("Body", rig), rig, "Fore")
    with playgraph.Game(scene) as game:
        game.step(6)
        go_to(scene, game)
        bones, fore = game.objects["Rig"].bones, rig.pose.bones["Fore"]
        assert list(bones) == ["Upper", "Fore"]
        assert_close(bones["Fore"].location, fore.location)
        assert_close(bones["Fore"].matrix_world, rig.matrix_world @ fore.matrix)

        bones["Fore"].location = (0, 5, 0)
        bones["Fore"].scale.y = 2
        for _ in range(2):  # At once, and still a tick later, while the other bone goes on.
            go_to(scene, game)
            fore.location, fore.scale.y = (0, 5, 0), 2
            assert_matches_now(scene, game)
            centre = (
                scene.objects["Body"]
                .evaluated_get(bpy.context.view_layer.depsgraph)
                .data.vertices[0]
                .co
            )
            assert_close(copy_in(presented(game), "Rig").pose.bones["Fore"].location, (0, 5, 0))
            low, high = game.objects["Body"].node.bounding_box
            assert (low - 1e-4 <= centre[:]).all() and (high + 1e-4 >= centre[:]).all()
            game.step()
        bones["Fore"].release()
        fore.scale.y = 1
        go_to(scene, game)
        assert_matches_now(scene, game)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda obj: obj.value("data.nothing"), "has no animatable value at 'data.nothing'"),
        (lambda obj: obj.value("name"), "has no animatable value"),
        (lambda obj: obj.value("location"), "part of its transform"),
        (lambda obj: obj.set_value("color", 1), "color must be 4 numbers"),
        (lambda obj: obj.set_value('["charge"]', float("nan")), "must not be NaN"),
        (lambda obj: obj.set_value("display_type", "FUZZY"), "must be one of"),
        (lambda obj: obj.set_value(ROUGHNESS, 1), "because it has a driver"),
        (lambda obj: obj.__setitem__("charge", "full"), "is animated"),
        (lambda obj: obj.bones["Tail"], 'has no bone "Tail"'),
    ],
)
def test_a_bad_value_names_the_object_and_the_cause(scene, call, message):
    everything_animated(scene)
    with playgraph.Game(scene) as game, pytest.raises(playgraph.PlaygraphError) as caught:
        call(game.objects["Crate"])
    assert '"Crate"' in str(caught.value) and message in str(caught.value)


def test_a_custom_property_holds_whatever_is_put_in_it(scene):
    hero = build.add("Hero")
    hero["health"], hero["speed"] = 10, 0.5
    hero.id_properties_ui("speed").update(min=0, max=1)
    build.key(hero, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    with playgraph.Game(scene) as game:
        hero = game.objects["Hero"]
        for key, value in (
            ("health", 9.5),
            ("speed", 5.0),
            ("health", 2**200),
            ("health", "dead"),
            ("health", 3),
        ):
            hero[key] = value
            assert (hero[key], game.spawn(hero)[key]) == (value, value)
        hero.set_value('["health"]', 4)
        assert hero["health"] == 4
        with pytest.raises(playgraph.NotFoundError):
            hero.value("playgraph.invisible")
    assert not scene.objects["Hero"].is_property_set("playgraph", ghost=False)


def test_a_driver_sees_a_shape_key_that_logic_sets(scene):
    face = build.cube("Face")
    build.shape_key(face, lambda point: point, {1: 0})
    face.data.shape_keys.animation_data_clear()
    build.drive(
        build.add("Teeth"), "location", 0, "k", k=(face.data.shape_keys, 'key_blocks["Key"].value')
    )
    with playgraph.Game(scene) as game:
        game.objects["Face"].set_value('data.shape_keys.key_blocks["Key"].value', 0.5)
        assert_close(game.objects["Teeth"].location.x, 0.5)
    assert face.data.shape_keys.key_blocks["Key"].value == 0


def test_what_reads_a_destroyed_rig_sees_it_as_it_last_was(scene):
    rig = build.waving_rig(scale=(2, 2, 2))
    build.key(rig, "location", {1: (0, 0, 0), 9: (8, 0, 0)})
    build.constrain(build.add("Shadow"), "COPY_TRANSFORMS", target=rig, subtarget="Fore")
    build.drive(build.add("Driven"), "location", 1, "x", x=(rig, "location.x"))
    with playgraph.Game(scene) as game:
        game.step(9)
        readers = game.objects["Shadow"], game.objects["Driven"]
        before = [each.node.world for each in readers]
        game.objects["Rig"].destroy()
        game.step(3)
        assert_close([each.node.world for each in readers], before)


def test_one_material_in_two_slots_is_set_by_slot(scene):
    crate, _ = painted("Crate")
    crate.data.materials.append(crate.active_material)
    with playgraph.Game(scene) as game:
        game.objects["Crate"].set_value("material_slots[1].material.metallic", 1)
        slots = copy_in(presented(game), "Crate").material_slots
        assert [slot.material.metallic for slot in slots] == [0, 1]


def test_factors_go_as_far_beyond_0_and_1_as_in_blender(scene):
    crate, inputs = painted("Crate")
    build.key(inputs["Roughness"], "default_value", {1: 0.5, 9: 0.5})
    block = build.shape_key(crate, lambda point: point, {1: 0.5, 9: 0.5})
    block.slider_min, block.slider_max = -0.5, 1.5
    for owner in (crate.active_material.node_tree, crate.data.shape_keys):
        for point, value in zip(build.curves_of(owner)[0].keyframe_points, (-1, 2), strict=True):
            point.co.y = value
    with playgraph.Game(scene, rate=24) as game:
        for _ in range(9):
            go_to(scene, game)
            for played in (game.objects["Crate"], Shown(copy_in(presented(game), "Crate"))):
                assert_values_match(crate, played, animated_paths(crate))
            game.step()
