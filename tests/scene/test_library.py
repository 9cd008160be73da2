"""A library plays in a running game as its own file plays in Blender, and leaves no trace."""

import bpy
import numpy as np
import pytest

import build
import playgraph
import reshaped
from oracle import (
    TOLERANCE,
    assert_close,
    assert_matches_now,
    blender_worlds,
    drawn_vertices,
    error,
    go_to,
    presented,
    user_data,
)
from playgraph.runtime.blend.convert.temporary_ids import sweep
from playgraph.runtime.scene.display.viewports import look_through
from playgraph.runtime.scene.library import Library
from random_scene import RandomScene

DOWN = (0, 0, -1)


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def assert_same_arrays(actual, expected):
    assert len(actual) == len(expected)
    for one in expected:
        assert min(error(each, one) for each in actual if each.shape == one.shape) <= TOLERANCE


def slide(obj, to):
    build.key(obj, "location", {1: (0, 0, 0), 13: to})
    build.curves_of(obj)[0].modifiers.new("CYCLES")
    build.curves_of(obj)[0].modifiers.new("LIMITS")  # So that Blender has to evaluate the curve.
    obj.animation_data.action.name = "Slide"
    return obj


@pytest.fixture
def level(scene, tmp_path):
    """A file whose names all clash with those of the scene that is then open."""
    crate = slide(build.add("Crate", reshaped.painted("Box", build.grid_mesh(), (1, 0, 0))), DOWN)
    crate["coins"] = 3
    bullet = build.cube("Bullet", location=(9, 0, 0))
    reshaped.text("Label", parent=bullet).hide_set(True)
    bullet.hide_set(True)
    build.camera("Lookout", location=(0, 0, 9)).data.lens = 20
    reshaped.painted("Head", build.monkey_mesh(), (0, 0, 1)).use_fake_user = True
    other = bpy.data.scenes.new("Other").collection
    other.objects.link(crate)
    build.add("Elsewhere", into=other)
    file = build.save(tmp_path / "lével one.blend")
    new_file()
    slide(build.add("Crate", reshaped.painted("Box", build.cube_mesh(), (1, 0, 0))), (6, 0, 0))
    return file


@pytest.mark.parametrize("seed", range(4))
def test_merged_objects_play_as_in_blender(scene, tmp_path, seed):
    maker, inner = RandomScene(seed), build.collection("Inner")
    maker.fill(8, inner)
    maker.fill(25, None, [inner])
    for obj in bpy.data.objects:  # As on a spawn, a Wave is shown at the frame of the whole game.
        for wave in [each for each in obj.modifiers if each.type == "WAVE"]:
            wave.speed = 0
    file, expected = build.save(tmp_path / "level.blend"), []
    for frame in (1, 3, 5, 7):
        scene.frame_set(frame)
        expected.append((blender_worlds(scene), drawn_vertices(scene)))
    scene = new_file()
    RandomScene(seed + 10).fill(10)
    before = user_data()
    with playgraph.Game(scene) as game:
        for _ in range(2):
            for obj in list(game.objects):
                game.spawn(obj).destroy()  # The library then gets slots that have been used.
            game.step(seed)
            own = set(game.objects)
            for obj in own:
                obj.visible = False
            library = Library(game._runtime, file, "Scene")
            for worlds, vertices in expected:
                merged = [obj for obj in game.objects if obj.visible]
                assert {obj.name for obj in merged} == set(worlds)
                for name, matrices in worlds.items():
                    assert_same_arrays([o.node.world for o in merged if o.name == name], matrices)
                assert_same_arrays(drawn_vertices(presented(game)), vertices)
                game.ray_cast((0, 0, 50), DOWN)
                game.step(5)
            game.spawn(merged[0])
            library.free()
            assert set(game.objects) == own
            assert drawn_vertices(presented(game)) == []
            assert not bpy.data.libraries
            game._runtime.bvh.index().validate()
        Library(game._runtime, file, "Scene")
    assert user_data() == before


@pytest.mark.parametrize("shown", [False, True])
def test_objects_keep_their_names_and_go_with_their_copies(level, shown):
    scene, heard = bpy.context.scene, []
    with playgraph.Game(scene) as game:
        runtime, own = game._runtime, game.objects["Crate"]
        runtime.begin_play = heard.append
        drawn = (lambda: len(drawn_vertices(presented(game)))) if shown else lambda: None
        drawn()
        game.step(30)
        before = user_data().keys()
        library = Library(runtime, level, "Scene")
        assert heard == [library.entities]
        names = sorted(obj.name for obj in game.objects)
        assert names == ["Crate", "Crate", "Elsewhere", "Lookout"]
        hit = game.ray_cast((0, 0, 5), DOWN)
        assert (hit.object.name, hit.object.mesh, hit.material) == ("Crate", "Box", "(1, 0, 0)")
        assert (hit.object["coins"], hit.distance, game.objects["Crate"]) == (3, 5, own)
        game.camera = "Lookout"
        assert game.pick(960, 540).object is hit.object
        copy = game.spawn(game.spawn("Bullet"))
        copy.children[0]["Text"] = "Bang"
        own.stop()
        own.set_parent(copy)
        assert drawn() in (None, 6)
        assert game.ray_cast((9, 0, 5), DOWN).object.name == "Bullet"
        library.free()
        library.free()
        assert (list(game.objects), own.parent, game.camera) == ([own], None, None)
        assert_close(own.matrix_world.translation, (6, 0, 0))
        assert (game.ray_cast((9, 0, 5), DOWN), library.entities) == (None, [])
        assert drawn() in (None, 1)
        assert len(user_data()) == len(before)
        with pytest.raises(playgraph.NotFoundError):
            game.spawn("Bullet")


def test_meshes_and_actions_are_lent_by_name(level):
    with playgraph.Game(bpy.context.scene) as game, playgraph.Game(bpy.context.scene) as other:
        crate, runtime = game.objects["Crate"], game._runtime
        meshes, actions = (Library(runtime, str(level), kind) for kind in ("Mesh", "Action"))
        assert (list(game.objects), meshes.entities) == ([crate], [])
        for name, vertices in (("Head", 507), ("Box", 25)):
            crate.replace_mesh(name)
            assert [len(each) for each in drawn_vertices(presented(game))] == [vertices]
        playback = crate.play("Slide")
        game.step(15)
        assert game.ray_cast((0, 0, 5), DOWN).distance == pytest.approx(5.5)
        with pytest.raises(playgraph.NotFoundError):
            other.objects["Crate"].replace_mesh("Head")
        meshes.free(), actions.free()
        game.step(15)
        assert (playback.playing, len(bpy.data.libraries)) == (False, 0)
        assert game.ray_cast((0, 0, 5), DOWN).distance == pytest.approx(4.5)
        assert [len(each) for each in drawn_vertices(presented(game))] == [8]
        with pytest.raises(playgraph.NotFoundError):
            crate.replace_mesh("Head")


def test_of_two_actions_with_one_name_each_object_plays_its_own_files(level):
    with playgraph.Game(bpy.context.scene) as game:
        Library(game._runtime, level, "Scene")
        objects = game.objects["Crate"], game.objects["Elsewhere"]
        for obj in objects:
            obj.play("Slide")
        game.step(30)
        assert_close([obj.location for obj in objects], [(6, 0, 0), DOWN])


def test_loads_of_one_file_share_it_with_each_other_and_with_the_user(level):
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(level), link=True) as (_, linked):
        linked.objects = ["Crate"]
    scene.collection.objects.link(linked.objects[0])
    before = user_data()
    with playgraph.Game(scene) as game, playgraph.Game(scene) as other:
        loads = [Library(each._runtime, level, "Scene") for each in (game, game, other)]
        for library, holder in zip(loads, (game, other, None), strict=True):
            library.free()
            if holder:
                holder.spawn("Bullet").children[0]["Text"] = "Still here"
                assert holder.ray_cast((9, 0, 5), DOWN).object.name == "Bullet"
                assert drawn_vertices(presented(holder))
        game.step(9)
        go_to(scene, game)
        assert_matches_now(scene, game)
        scene.frame_set(1)
    assert user_data().keys() == before.keys()


def test_a_library_outlasts_a_save_and_a_purge_and_is_in_no_file(level, tmp_path):
    with playgraph.Game(bpy.context.scene) as game:
        Library(game._runtime, level, "Scene")
        game.spawn("Bullet").children[0]["Text"] = "Bang"
        game.ray_cast((9, 0, 5), DOWN)
        saved = build.save(tmp_path / "saved.blend", compress=False).read_bytes()
        assert b"one.blend" not in saved
        assert b"Bullet" not in saved
        bpy.data.orphans_purge(do_local_ids=False, do_recursive=True)
        game.step(30)
        game.spawn("Bullet").children[0]["Text"] = "Again"
        assert game.ray_cast((0, 0, 5), DOWN).distance == pytest.approx(6)
        presented(game)
        sweep()
        assert not bpy.data.libraries
    with playgraph.Game(bpy.context.scene) as game:
        Library(game._runtime, level, "Scene")
        new_file()
    assert not bpy.data.libraries


def test_no_code_of_a_library_runs_and_its_simple_drivers_do(scene, tmp_path):
    mark = tmp_path / "ran"
    code = f"open({str(mark)!r}, 'w').close() or 1"
    script = bpy.data.texts.new("start.py")
    script.write(code)
    script.use_module = True
    build.drive(driven := build.cube("Driven"), "location", 0, code)
    build.drive(driven, "location", 1, "now", now=(scene, "frame_current"))
    bpy.data.libraries.write(str(file := tmp_path / "code.blend"), {scene, script})
    new_file()
    bpy.ops.wm.open_mainfile(filepath=str(build.save(tmp_path / "trusted.blend")), use_scripts=True)
    with playgraph.Game(bpy.context.scene) as game:
        library = Library(game._runtime, file, "Scene", load_scripts=True)
        game.step(5)
        drawn_vertices(presented(game))
        assert (list(library.texts), mark.exists()) == (["start.py"], False)
        assert game.objects["Driven"].location[:] == (0, 3, 0)
        assert ["Python driver" in line.problem for line in game.report] == [True]


def test_a_file_that_cannot_be_merged_changes_nothing(level, tmp_path):
    (cut := tmp_path / "cut.blend").write_bytes(level.read_bytes()[:2000])
    (other := tmp_path / "other.blend").write_text("Not a blend")
    broken = bpy.data.scenes.new("Broken")
    ends = [build.slow(build.add(name, into=broken.collection), 0) for name in "AB"]
    for obj, target in zip(ends, ends[::-1], strict=True):
        obj.playgraph.follow.target = target
    bpy.data.libraries.write(str(cycle := tmp_path / "cycle.blend"), {broken})
    bpy.data.objects.foreach_set("scale", np.where(np.arange(9) == 0, np.nan, 1.0))
    bpy.data.libraries.write(str(nan := tmp_path / "nan.blend"), {broken})
    bpy.ops.wm.save_as_mainfile(filepath=str(own := tmp_path / "own.blend"))
    before = user_data().keys()
    with playgraph.Game(bpy.context.scene) as game:
        for path, kind, refusal, cause in [
            (tmp_path / "missing.blend", "Scene", playgraph.LoadError, "Cannot open"),
            (tmp_path, "Mesh", playgraph.LoadError, "Cannot open"),
            (cut, "Mesh", playgraph.LoadError, "truncated"),
            (other, "Action", playgraph.LoadError, "not a .blend"),
            (own, "Scene", playgraph.LoadError, "the file that is open"),
            (level, "Sound", playgraph.InvalidValueError, "kind must be"),
            (None, "Scene", playgraph.InvalidValueError, "needs the path"),
            (cycle, "Scene", playgraph.InvalidValueError, "cycle"),
            (nan, "Scene", playgraph.InvalidValueError, "NaN"),
        ]:
            with pytest.raises(refusal, match=cause):
                Library(game._runtime, path, kind)
            game.step()
            assert ([obj.name for obj in game.objects], len(bpy.data.libraries)) == (["Crate"], 0)
        assert len(Library(game._runtime, level, "Scene").entities) == 5
    assert user_data().keys() == before


def test_a_viewport_keeps_its_camera_when_a_controller_frees_a_library(level):
    own = build.camera("Own")
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    space = next(area.spaces[0] for area in areas if area.type == "VIEW_3D")

    class Streaming(playgraph.Controller):
        def update(self, dt):
            library = Library(game._runtime, level, "Scene")
            game.camera = "Lookout" if game.tick == 1 else None
            look_through(space, presented(game).camera)
            space.region_3d.view_perspective = "CAMERA"
            library.free()

    with playgraph.Game(bpy.context.scene) as game:
        game.add_controller(Streaming())
        for _ in range(2):
            game.step()
            assert space.camera == presented(game).camera
            assert (space.camera.data.name, space.region_3d.view_perspective) == ("Own", "CAMERA")
            assert (bpy.context.scene.camera, space.use_local_camera) == (own, False)
