"""Culling spares writes, and never leaves out what can be seen."""

import bpy
import numpy as np
import pytest

import build
import playgraph
from oracle import assert_close, drawn_meshes, presented

CORNERS = np.array([(x, y, z, 1) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def drawn(shown):
    return np.array(drawn_meshes(shown, lambda each: np.array(each.matrix_world))).reshape(-1, 4, 4)


def in_view(matrices, view):
    distances = view.planes() @ matrices @ CORNERS.T
    return matrices[(distances.max(axis=2) >= 0).all(axis=1)]


def by_place(matrices):
    return matrices[np.argsort(matrices[:, :3, 3].sum(axis=1))]


def crowd(random, count):
    mesh = build.cube_mesh()
    for number in range(count):
        obj = build.add(f"Crate {number}", mesh, location=random.uniform(-60, 60, 3))
        obj.scale.x = 1 + 20 * (number % 9 == 0)
        if number % 5 == 0:  # These need real objects.
            build.key(obj, "color", {1: (0, 0, 0, 1), 9: (1, 1, 1, 1)})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_all_that_is_in_view_is_drawn_as_without_culling(scene, kernels, kind, seed):
    random = np.random.default_rng(seed)
    crowd(random, 200)
    lens = build.camera(rotation_euler=(1.5, 0, 0)).data
    lens.type, lens.ortho_scale, lens.clip_end = kind, 40, 100
    with playgraph.Game(scene, kernels=kernels.name) as game:
        runtime, camera = game._runtime, game.objects["Camera"]
        display, seen, kept = runtime.show(), 0, []
        movers = [game.objects[f"Crate {number}"] for number in range(0, 200, 3)]
        steps = random.normal(0, 0.15, (len(movers), 2, 3))
        for _ in range(40):
            display.store_previous()
            camera.rotation_euler.z += random.choice((0.0, 0.03, 1.0), p=(0.4, 0.5, 0.1))
            camera.location.x += 0.3
            for obj, (step, turn) in zip(movers, steps, strict=True):
                obj.location, obj.rotation_euler = obj.location[:] + step, obj.rotation_euler + turn
            movers[random.integers(len(movers))].location = random.uniform(-30, 30, 3)
            game.spawn(movers[random.integers(len(movers))]).location = random.uniform(-30, 30, 3)
            game.step()
            blend = random.random()
            eye = display.matrices(np.array([camera._slot()]), blend)[0]
            view = runtime.cameras.view(camera._entity, world=eye)
            actual = drawn(presented(game, blend, [view]))
            slots = np.array([obj._slot() for obj in game.objects if obj.type == "MESH"])
            expected = in_view(display.matrices(slots, blend), view)
            assert len(in_view(actual, view)) == len(expected)
            if len(expected):
                assert_close(by_place(in_view(actual, view)), by_place(expected))
            assert display.counts[:2] == (len(actual), len(slots) - len(actual))
            seen, kept = seen + len(expected), [*kept, len(actual) / len(slots)]
        assert seen > 100
        assert np.median(kept) < 0.8


def test_what_is_out_of_view_is_not_written_and_comes_back_where_it_is(scene):
    build.camera(rotation_euler=(np.pi / 2, 0, 0))
    build.cube("Ahead", location=(0, 20, 0))
    build.cube("Behind", location=(0, -20, 0))
    build.key(build.cube("Real", location=(0, -30, 0)), "color", {1: (0, 0, 0, 1)})
    with playgraph.Game(scene) as game:
        display, cameras = game._runtime.show(), game._runtime.cameras
        for _ in range(3):
            for name in ("Behind", "Real"):
                game.objects[name].location.x += 0.1
            shown = drawn(presented(game, 1, [cameras.view(cameras.current())]))
        assert (shown[:, 1, 3].tolist(), display.counts.written) == ([20], 0)
        places = by_place(drawn(presented(game)))[:, :2, 3]  # As when shadows are shown.
        assert_close(places, [(0.3, -30), (0.3, -20), (0, 20)])


def test_what_becomes_visible_is_drawn_at_once(scene):
    build.camera(rotation_euler=(np.pi / 2, 0, 0))
    build.cube("Ahead", location=(0, 20, 0))
    with playgraph.Game(scene) as game:
        cameras = game._runtime.cameras
        for visible in (False, True, False, True):
            game.objects["Ahead"].visible = visible
            assert len(drawn(presented(game, 1, [cameras.view(cameras.current())]))) == visible


def test_a_frozen_frustum_keeps_just_what_the_game_finds_visible(scene):
    crowd(np.random.default_rng(0), 200)
    build.camera(rotation_euler=(1.5, 0, 0))
    with playgraph.Game(scene) as game:
        cameras = game._runtime.cameras
        shown = presented(game, 1, [cameras.view(cameras.current())], exact=True)
        expected = np.array([obj.node.world for obj in game.visible_objects()])
        assert_close(by_place(drawn(shown)), by_place(expected))


def test_lights_and_what_deforms_or_is_read_are_never_culled(scene):
    build.camera(rotation_euler=(np.pi / 2, 0, 0))
    rig = build.armature("Rig", location=(0, -20, 0))
    build.key(rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 2: (0, 0, -40)})
    build.skin(build.cube("Body", rig), rig, "Fore")
    build.cube("Mirrored").modifiers.new("Mirror", "MIRROR").mirror_object = build.cube(
        "Mirror", location=(3, -20, 0)
    )
    build.add("Lamp", bpy.data.lights.new("Lamp", "POINT"), location=(0, -9, 0))
    with playgraph.Game(scene) as game:
        game.step(5)
        cameras = game._runtime.cameras
        shown = presented(game, 1, [cameras.view(cameras.current())], exact=True)
        assert len(drawn(shown)) == 3
        assert [each.type for each in shown.view_layers[0].depsgraph.objects].count("LIGHT") == 1
