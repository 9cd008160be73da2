"""Spawns that Blender evaluates share its scenes, and yet each keeps its own clock."""

import contextlib

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, assert_rays_match, go_to, user_data
from random_skin import evaluated
from rebuilds import counted_rebuilds


def rig():
    root = build.waving_rig("Root")
    bones = root.pose.bones
    build.constrain(bones["Fore"], "STRETCH_TO", target=bpy.data.objects["Target"])
    build.drive(bones["Upper"], "scale", 0, "1 + frame / 20")
    root.data.bones["Fore"].bbone_segments = 3
    build.skin(build.cube("Skin", root), root, "Fore")
    build.on_bone(build.add("Hat", parent=root), "Fore")


def keyed_and_constrained():
    root = build.cube("Root")
    build.key(root, "location", {1: (0, 0, -4), 9: (2, 1, 4)}, "BEZIER")
    floor = build.constrain(root, "FLOOR", target=bpy.data.objects["Target"])
    build.key(floor, "offset", {1: 0.0, 9: 1.0})


def shrinkwrapped():
    root = build.add("Root", location=(0.2, 0.1, 5))
    build.constrain(root, "SHRINKWRAP", target=bpy.data.objects["Target"])


def driven_by(expression, **variables):
    build.drive(build.cube("Root"), "location", 2, expression, **variables)


def reading_shape_key():
    shape = bpy.data.objects["Target"].shape_key_add(name="Open")
    shape.value = 0.5
    driven_by("open * frame", open=(shape.id_data, 'key_blocks["Open"].value'))


def with_fly():
    root = build.cube("Root")
    build.on_vertices(build.add("Fly", parent=root), 3)
    return root


def morphing():
    build.shape_key(with_fly(), lambda point: point, {1: 0.0, 9: 1.0})


def morphing_with_shared_mesh():
    morphing()
    build.add("Twin", bpy.data.objects["Root"].data, location=(0, 9, 0))


def in_strips():
    root = build.cube("Root")
    build.key(root, "location", {1: (0, 0, 0), 9: (0, 2, 3)})
    build.push_down(root, start=2)


def displaced_by_keyed_texture():
    texture = bpy.data.textures.new("Clouds", "CLOUDS")
    build.key(texture, "noise_scale", {1: 0.3, 9: 2.0})
    with_fly().modifiers.new("Displace", "DISPLACE").texture = texture


SHARING = {
    "rig": rig,
    "keyed and constrained": keyed_and_constrained,
    "shrinkwrapped": shrinkwrapped,
    "frame driver": lambda: driven_by("floor(frame) + frame / 8"),
    "own variable named frame": lambda: driven_by(
        "frame", frame=(bpy.data.objects["Target"], "location[2]")
    ),
    "reading a shape key": reading_shape_key,
    "morphing": morphing,
    "morphing with a shared mesh": morphing_with_shared_mesh,
}
APART = {
    "in strips": in_strips,
    "wave": lambda: with_fly().modifiers.new("Wave", "WAVE"),
    "keyed texture": displaced_by_keyed_texture,
    "scene's frame": lambda: driven_by("now", now=(bpy.context.scene, "frame_current")),
    "python driver": lambda: driven_by("[frame, 0][0] / 4"),
}


def make(template):
    target = build.add("Target", build.grid_mesh(), location=(0, 0, 1))
    template()
    return target


def family(obj):
    return [obj, *(each for child in obj.children for each in family(child))]


@contextlib.contextmanager
def evaluations():
    """For each evaluation, the names of the objects that it changed, without their numbers."""
    seen = []

    def note(scene, depsgraph):
        objects = (each.id for each in depsgraph.updates if each.id.id_type == "OBJECT")
        seen.append([each.name.split(".")[0] for each in objects])

    bpy.app.handlers.frame_change_post.append(note)
    try:
        yield seen
    finally:
        bpy.app.handlers.frame_change_post.remove(note)


@pytest.mark.parametrize("stretch", [100, 150])
@pytest.mark.parametrize("name", [*SHARING, *APART])
def test_each_spawn_plays_as_blender_does_from_its_own_start(scene, name, stretch):
    target = make((SHARING | APART)[name])
    scene.render.frame_map_new = stretch
    scene.frame_set(1)
    before, seen, spawns = user_data(), [], []
    with playgraph.Game(scene) as game:
        for tick in range(12):
            if tick == 7:  # The next one takes over its proxies.
                spawns.pop(1)[1].destroy()
            spawns.append((game.time, game.spawn("Root")))
            game.objects["Target"].location = place = (tick / 10, 0, 1 + tick / 4)
            game.step(2)
            for start, spawn in spawns[::3] + spawns[-1:]:
                worlds = {each.name: np.array(each.matrix_world) for each in family(spawn)}
                seen.append((game.time - start, place, worlds))
        with evaluations() as evaluated:
            game.objects["Target"].location.z = 9
            game.step()
        assert len(evaluated) <= 2 if name in SHARING else len(evaluated) >= len(spawns)
    assert user_data() == before
    for time, target.location, worlds in seen:
        frame = round(1 + time * scene.render.fps, 6)
        scene.frame_set(int(frame), subframe=frame % 1)
        for obj_name, world in worlds.items():
            assert_close(world, scene.objects[obj_name].matrix_world, f"{obj_name} at {frame}")


def test_spawns_read_one_copy_of_a_target_whatever_happens_to_it(scene):
    target = make(shrinkwrapped)
    build.key(target, "location", {1: (0, 0, 0), 25: (0, 0, 3)})
    build.drive(target, "delta_location", 2, "frame / 50")
    build.shape_key(
        bulging := build.add("Bulge", build.grid_mesh()), lambda _: (0, 0, 1), {1: 0, 99: 1}
    )
    with playgraph.Game(scene) as game:
        floor, spawns = game.objects["Target"], []

        def heights(above=0.0):
            spawns.append(game.spawn("Root"))
            game.step(2)
            expected = floor.matrix_world.translation.z + above if floor.alive else above
            return [each.matrix_world.translation.z - expected for each in spawns]

        for change in (lambda: None, lambda: floor.play(speed=3), floor.stop):
            change()
            assert_close(heights() + heights(), 0)
        with evaluations() as evaluated:
            game.step()
        assert max(names.count("Target") for names in evaluated) == 1

        floor.replace_mesh(bulging.data)
        assert min(heights()) > 1e-3
        floor.replace_mesh(target.data)
        assert_close(heights(), 0)
        last = floor.matrix_world.translation.z
        floor.destroy()
        assert_close(heights(last) + heights(last), 0)


def test_a_skin_is_evaluated_only_for_a_ray(scene):
    make(rig)
    with playgraph.Game(scene) as game:
        spawns = [game.spawn("Root") for _ in range(3)]
        for has_ray in (True, False, True, False):
            with evaluations() as evaluated:
                game.step()
                if has_ray:
                    game.ray_cast_many([(x / 2, 0, 30) for x in range(-4, 9)], (0, 0, -1))
            skins = sum(names.count("Skin") for names in evaluated)
            assert skins == has_ray * (1 + len(spawns))


def test_idle_proxies_are_not_evaluated(scene):
    root = build.waving_rig("Root")
    build.left_to_blender(root.pose.bones["Fore"])
    build.on_bone(build.add("Hat", parent=root), "Fore")
    root.hide_set(True)
    scene.objects["Hat"].hide_set(True)
    with playgraph.Game(scene) as game:
        spawns = [game.spawn("Root") for _ in range(10)]
        game.step()
        for each in spawns[2:]:
            each.destroy()
        game.step()
        with evaluations() as evaluated:
            game.step()
        assert [names.count("Root") for names in evaluated] == [2]


def test_a_growing_crowd_seldom_rebuilds_relations(scene):
    make(rig)
    with playgraph.Game(scene) as game:
        rebuilt = []
        for number in range(30):
            with counted_rebuilds() as rebuilds:
                game.spawn("Root").play(mode="loop", speed=1 + number / 30)
                game.step()
                if number > 10:
                    game.ray_cast((0, 0, 30), (0, 0, -1))
            rebuilt.append(bool(rebuilds.count))
        assert 0 < sum(rebuilt[12:]) <= 3


@pytest.mark.parametrize(
    "path", ['pose.bones["Fore"].constraints[0].influence', 'data.bones["Fore"].bbone_easein']
)
def test_a_rigs_drivers_hold_when_its_data_is_updated(scene, path):
    """Blender then copies every object with that data again, without running its drivers."""
    root = build.armature("Root")
    build.drive(root.pose.bones["Upper"], "location", 0, "2")
    build.left_to_blender(root.pose.bones["Fore"])
    hat = build.on_bone(build.add("Hat", parent=root), "Fore")
    scene.frame_set(1)
    expected = np.array(hat.matrix_world)
    root.pose.bones["Upper"].location.x = 0
    with playgraph.Game(scene) as game:
        for _ in range(5):
            spawn = game.spawn("Root")
            for value in (0.2, 0.4):
                game.step()
                spawn.set_value(path, value)
                for obj in (each for each in game.objects if each.name == "Hat"):
                    assert_close(obj.matrix_world, expected)


def test_a_target_that_reads_the_frame_of_the_context_goes_on_moving(scene):
    target = make(shrinkwrapped)
    driver = target.driver_add("location", 2).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].data_path = "CONTEXT_PROP", "frame_current"
    with playgraph.Game(scene, rate=scene.render.fps) as game:
        spawn = game.spawn("Root")
        game.step(3)
        assert_close(spawn.matrix_world.translation.z, 4)


def test_a_spawn_plays_on_with_the_proxies_that_did_not_suit_it_at_first(scene):
    root = build.waving_rig("Root")
    build.left_to_blender(root.pose.bones["Upper"])
    build.on_bone(build.add("Hat", parent=root), "Fore")
    build.push_down(root)
    with playgraph.Game(scene) as game:
        first = game.spawn("Root")
        first.playback().pause()
        game.step()
        first.destroy()
        second = game.spawn("Root")
        game.step(5)
        second.playback().speed = 2
        game.step(5)
        scene.frame_set(7)
        assert_close(second.bones["Fore"].matrix, root.pose.bones["Fore"].matrix)
        assert_close(second.children[0].matrix_world, scene.objects["Hat"].matrix_world)


@pytest.mark.parametrize("is_spawned", [False, True])
def test_what_its_keys_hide_goes_on_moving_what_is_shown(scene, is_spawned):
    root = build.add("Root")
    hidden = build.waving_rig(parent=root)
    build.left_to_blender(hidden.pose.bones["Upper"])
    skin = build.skin(build.cube("Skin", root), hidden, "Fore")
    carrier = build.left_to_blender(build.add("Carrier", parent=root))
    build.key(carrier, "location", {1: (0, 0, 0), 11: (1, 2, 3)})
    load = build.add("Load", parent=carrier)
    for each in (hidden, carrier):
        build.key(each, "hide_viewport", {1: False, 3: True}, "CONSTANT")
    scene.frame_set(1)
    with playgraph.Game(scene) as game:
        if is_spawned:
            game.spawn("Root")
            game.objects["Root"].destroy()
        for _ in range(2):
            game.step(10)
            go_to(scene, game)
            assert_close(game.objects["Load"].matrix_world, load.matrix_world)
            centre = np.mean(evaluated(skin).bound_box, axis=0)
            assert assert_rays_match(scene, game, [np.add(centre, (0.1, 0.2, 9))], [(0, 0, -1)])


def test_what_its_keys_hide_goes_on_changing_shape(scene):
    build.shape_key(cube := build.cube("Cube"), lambda point: point, {1: 0.0, 11: 1.0})
    build.key(cube, "hide_viewport", {1: False, 3: True}, "CONSTANT")
    scene.frame_set(1)
    with playgraph.Game(scene) as game:
        for size in (1.0, 1.4, 1.8):
            assert_close(game.objects["Cube"].node.bounding_box[1], [size] * 3)
            game.step(10)
