"""Emitters and bursts in a game: their lives, their random numbers, and what they leave alone."""

import random

import bpy
import numpy as np
import pytest

import build
import playgraph
from emitting import add_system, blender_particles, emitter, instances, shown
from oracle import user_data
from playgraph.runtime.blend.settings import ensure_registered
from playgraph.runtime.game import main_scene_of, session_of
from playgraph.runtime.session.bake.baker import Baker
from wiring import actuator, key, problems, series, wire

STILL = {"normal_factor": 0.0, "emit_from": "VERT", "use_emit_random": False}


@pytest.fixture
def scene(scene):
    ensure_registered()
    scene.use_gravity = False
    return scene


def template(name="Sparks", **settings):
    (obj := emitter(name, **settings)).hide_viewport = True
    return obj


def counts(game, ticks, which=None):
    return series(game, ticks, lambda: len(game.particle_positions(which)))


def test_a_loop_goes_on_and_a_switch_stops_and_restarts_it(scene):
    emitter("Torch").playgraph.animation_start = "LOOP"
    emitter("Puffs", frame_end=1, lifetime=3).playgraph.animation_start = "LOOP"
    emitter("Jet", frame_end=56, frame_start=50).playgraph.animation_start = "STOPPED"
    with playgraph.Game(scene, 24) as game:
        torch, jet = game.objects["Torch"], game.objects["Jet"]
        game.step(200)
        assert counts(game, 9, torch) == [16] * 9 and counts(game, 9, "Puffs") == [12] * 9
        assert (torch.emitting, jet.emitting, len(game.particle_positions(jet))) == (True, False, 0)
        torch.emitting = False
        assert counts(game, 9, torch) == [14, 12, 10, 8, 6, 4, 2, 0, 0]
        for _ in range(2):
            jet.emitting = True
            assert counts(game, 3, jet) == [3, 5, 7]
            jet.emitting = True  # It is already.
            assert counts(game, 3, jet) == [9, 11, 12] and not jet.emitting
            game.step(9)


def test_copies_start_at_their_own_time_and_their_particles_outlive_them(scene):
    template(**STILL)
    build.instance("Instance", members := build.collection("Members"), location=(0, 50, 0))
    members.objects.link(member := emitter("Member", **STILL))
    scene.collection.objects.unlink(member)
    with playgraph.Game(scene, 24) as game:
        assert counts(game, 5, "Sparks") == [0] * 5
        assert np.abs(game.particle_positions("Member") - (0, 50, 0)).max() <= 1
        copy = game.spawn("Sparks")
        copy.location.x = 100
        assert counts(game, 2, copy) == [3, 5]
        copy.location.x = -100  # A jump leaves no trail.
        game.step()
        copy.destroy()
        assert np.abs(np.abs(game.particle_positions(copy)[:, 0]) - 100).max() <= 1
        assert counts(game, 8, "Sparks") == [7, 7, 7, 7, 6, 4, 2, 0]
        assert not main_scene_of(game).show().counts.real


def test_a_trail_is_even_and_the_same_at_any_rate(scene):
    settings = {"factor_random": 2.0, "brownian_factor": 9.0, "drag_factor": 0.5}
    emitter(count=50, lifetime_random=0.5, size_random=0.5, **settings)
    bpy.data.objects["Emitter"].playgraph.animation_start = "LOOP"

    def play(rate):
        with playgraph.Game(scene, rate) as game:
            for tick in range(1, rate + 1):
                game.objects["Emitter"].location.x = 3 * tick / rate
                game.step()
            return game.particle_positions()

    slow = play(4)
    assert len(slow) > 40
    for rate in (24, 100):
        np.testing.assert_allclose(play(rate), slow, atol=1e-4)


def test_random_numbers_follow_both_seeds_and_are_no_scripts(scene):
    obj = emitter(factor_random=1.0)

    def play(seed):
        with playgraph.Game(scene, 24, seed=seed) as game:
            game.step(5)
            game.burst("Emitter", count=4)
            game.burst("Emitter", count=4)
            game.step()
            with session_of(game).rng:
                draws = random.random(), np.random.random()  # noqa: NPY002
            return game.particle_positions(), draws

    first, draws = play(1)
    assert np.array_equal(play(1)[0], first) and len(np.unique(first, axis=0)) == 20
    assert not np.isclose(play(2)[0], first).all(axis=1).any()
    obj.particle_systems[0].seed = 9
    reseeded, same_draws = play(1)
    assert not np.isclose(reseeded, first).all(axis=1).any() and same_draws == draws


def test_bursts(scene):
    template(count=8, object_align_factor=(0, 0, 25), **STILL).scale = (0.01,) * 3
    add_system(two := template("Two"), count=5)
    add_system(two, count=99)
    two.modifiers[-1].show_viewport = False
    build.add("Gun", location=(0, 9, 0), rotation_euler=(np.pi / 2, 0, 0), scale=(5, 5, 5))
    with playgraph.Game(scene, 24) as game:
        objects = len(game.objects)
        game.burst("Sparks", at=(5, 0, 0), count=50)
        game.burst("Sparks", (0, 0, 0), direction=(-3, 0, 0))
        game.burst("Sparks", game.objects["Gun"], 1)
        assert len(game.particle_positions()) == 59
        game.step(2)
        places, numbers = np.unique(game.particle_positions().round(1), axis=0, return_counts=True)
        assert places.tolist() == [[-2, 0, 0], [0, 7, 0], [5, 0, 2]]
        assert numbers.tolist() == [8, 1, 50] and len(game.objects) == objects
        assert not game.particle_positions().flags.writeable
        copy = game.spawn("Two")
        copy.burst()
        assert len(game.particle_positions(copy)) == 17


def test_bad_input_names_itself_and_fires_nothing(scene):
    template()
    build.cube("Plain")
    with playgraph.Game(scene) as game:
        plain, invalid = game.objects["Plain"], playgraph.InvalidValueError
        for error, message, call in (
            (playgraph.NotFoundError, 'no object "Spark"', lambda: game.burst("Spark")),
            (playgraph.NotFoundError, 'object "Spark"', lambda: game.particle_positions("Spark")),
            (playgraph.NotFoundError, '"Plain" has no emitter', plain.burst),
            (playgraph.NotFoundError, '"Plain" has no em', lambda: setattr(plain, "emitting", 1)),
            (invalid, '"Sparks": count', lambda: game.burst("Sparks", count=10**9)),
            (invalid, '"Sparks": count', lambda: game.burst("Sparks", count=1.5)),
            (invalid, '"Sparks": at', lambda: game.burst("Sparks", (0, np.nan, 0))),
            (invalid, '"Sparks": direction', lambda: game.burst("Sparks", direction=(0, 0, 0))),
        ):  # fmt: skip
            with pytest.raises(error, match=message):
                call()
        assert not len(game.particle_positions()) and not plain.emitting


def test_a_brick_fires_its_own_particles_or_a_templates(scene):
    scene.collection.objects.unlink(sparks := emitter("Sparks", **STILL))
    (own := emitter("Own")).playgraph.animation_start = "STOPPED"
    wire(own, (key("A"), actuator("EDIT_OBJECT", mode="BURST")))
    there = actuator("EDIT_OBJECT", mode="BURST", object=sparks, count=3)
    wire(build.add("Gun", location=(40, 0, 0)), (key("A"), there))
    wire(build.add("Plain"), (key("A"), actuator("EDIT_OBJECT", "Puff", mode="BURST")))
    with playgraph.Game(scene) as game:
        game.input.press("A")
        assert counts(game, 3, "Own") == [12] * 3
        assert np.abs(game.particle_positions("Sparks")[:, 0] - 40).tolist() == [1] * 3
        (problem,) = problems(game)
        assert '"Puff" fires nothing: "Plain" has no emitter particle system' in problem


def test_pausing_freezes_them_and_gravity_bends_them(scene):
    emitter(count=1, lifetime=99, **STILL)
    emitter("Stepped", count=1, lifetime=99, damping=1e-9, **STILL)
    with playgraph.Game(scene, 24) as game:
        start = game.particle_positions()
        game.step(3)
        game.gravity = 0, 0, -50
        game.step(5)
        game.scene.paused = True
        game.step(9)
        np.testing.assert_allclose(game.particle_positions(), start - (0, 0, 1), atol=1e-5)


def test_an_imported_game_emits_only_when_told(scene):
    scene.playgraph.engine = "BGE"
    emitter().show_instancer_for_viewport = False
    with playgraph.Game(scene, 24) as game:
        assert counts(game, 3) == [0] * 3 and game.objects["Emitter"].visible and not game.report
        game.objects["Emitter"].emitting = True
        assert counts(game, 2) == [3, 5]


def test_limits(scene, monkeypatch):
    monkeypatch.setattr("playgraph.runtime.scene.systems.emitters.MOST_PARTICLES", 100)
    settings = emitter("Huge", count=2_000_000_000).particle_systems[0].settings
    template()
    with playgraph.Game(scene) as game:
        settings.count = 1  # Blender itself would try, as it closes the file.
        for _ in range(3):
            game.burst("Sparks", count=40)
        assert len(game.particle_positions()) == 100
        huge, full = game.report
        assert (huge.object, full.object) == ("Huge", "Sparks")
        assert "2,000,000,000 particles" in huge.problem and "were left out" in full.problem
        game.step(25)
        game.burst("Sparks", count=90)
        assert len(game.particle_positions()) == 90


def test_what_is_not_honoured_is_reported(scene):
    emitter("Boids", physics_type="BOIDS")
    emitter("Children", child_type="SIMPLE", physics_type="NO")
    emitter("Nothing", render_type="OBJECT", physics_type="NO")
    textured = emitter("Textured", physics_type="NO").particle_systems[0].settings
    textured.texture_slots.add().texture = bpy.data.textures.new("Clouds", "CLOUDS")
    emitter("Waving", physics_type="NO").modifiers.new("Wave", "WAVE")
    emitter("Hair", type="HAIR")
    emitter("Blown")
    scene.keyframe_insert("gravity")
    emitter("Blinking", physics_type="NO").modifiers[0].keyframe_insert("show_viewport")
    bpy.ops.object.effector_add(type="WIND")
    build.cube("Floor").modifiers.new("Collision", "COLLISION")
    with playgraph.Game(scene) as game:
        lines = [f"{each.object} {each.problem}" for each in game.report if "articles" in str(each)]
    assert sorted(line.replace(' its particle system "Particles"', "") for line in lines) == [
        'Blinking the keyframes that enable "Particles" are ignored',
        'Blown ignores the Collision modifier of "Floor", and all like it',
        'Blown ignores the force field "Wind", and all like it',
        'Blown ignores the keyframes on the gravity of "Scene", and all like it',
        "Boids is not played: its physics is Boids",
        "Children has no children",
        "Nothing has nothing to instance, and is not drawn",
        "Textured ignores its textures",
        "Waving emits from the mesh as it is at rest",
    ]


def test_they_are_drawn_between_ticks_and_in_a_screenshot_but_not_baked(scene):
    ball = build.add("Ball", build.sphere_mesh(1), hide_viewport=True, hide_render=True)
    thrown = STILL | {"object_align_factor": (25, 0, 0), "count": 1}
    emitter(render_type="OBJECT", instance_object=ball, **thrown)
    emitter("Halo", count=7, frame_end=1).show_instancer_for_viewport = False
    emitter("Undrawn", render_type="NONE")

    def drawn(depsgraph):
        clouds = (
            e.object.data for e in depsgraph.object_instances if e.object.type == "POINTCLOUD"
        )
        return instances(depsgraph).get(12), [len(each.points) for each in clouds]

    with playgraph.Game(scene, 24) as game:
        game.step(3)
        (x, *_), halo = game.particle_positions("Emitter")[0], game.objects["Halo"]
        assert not halo.visible
        balls, halos = drawn(shown(game, 0.25))
        assert balls[:, 0, 3] == pytest.approx([x - 0.75]) and halos == [7]
        still = Baker(session_of(game), session_of(game).main).finish()
        still.view_layers[0].update()
        balls, halos = drawn(still.view_layers[0].depsgraph)
        assert balls[:, 0, 3] == pytest.approx([x]) and halos == [7]
        game.bake(20)
        assert problems(game) == ["Scene: its particles are left out"]
        assert drawn(shown(game)) == (None, [])


@pytest.mark.parametrize("is_on_disk", [False, True])
def test_the_users_caches_and_data_are_left_alone(project, scene, is_on_disk):
    ball = build.add("Ball", build.sphere_mesh(1))
    obj = emitter(render_type="OBJECT", instance_object=ball)
    for each in obj, build.cube("Child", obj), (body := build.cube("Body", obj)):
        each.modifiers.new("Bevel", "BEVEL")
    bpy.context.view_layer.objects.active = body
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    project.save()
    cache = obj.particle_systems[0].point_cache
    cache.name, cache.use_disk_cache = "Mine", is_on_disk
    for frame in range(1, 9):
        scene.frame_set(frame)

    def state():
        files = sorted((each.name, each.stat().st_mtime_ns) for each in project.folder.rglob("*"))
        return user_data(), cache.info, cache.is_outdated, files, blender_particles(obj).tolist()

    before = state()
    assert len(before[3]) > 3 or not is_on_disk
    with playgraph.Game(scene, kernels="numpy") as game:
        game.spawn("Emitter").burst()
        game.step(9)
        shown(game)
        game.ray_cast((0, 0, 9), (0, 0, -1))
    assert state() == before


def test_a_librarys_particles_go_with_it(project, scene):
    emitter(render_type="OBJECT", instance_object=build.add("Ball", build.sphere_mesh(1)))
    path = project.save("library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    emitter("Own", lifetime=99)
    with playgraph.Game(bpy.context.scene, 24) as game:
        game.step(9)
        own = game.particle_positions()
        for _ in range(2):
            library = game.load_library(path)
            assert counts(game, 2, "Emitter") == [3, 5] and len(instances(shown(game))[12]) == 6
            library.free()
            assert len(game.particle_positions()) == len(own) and 12 not in instances(shown(game))
