"""The autosave that is made as play starts, recovered by Blender's own operator."""

import os
import shutil
from pathlib import Path

import bpy
import bmesh
import pytest

import build
import playgraph
from playgraph.addon.play.autosave import autosave
from playgraph.addon.play.autosave_file import autosave_path
from playgraph.runtime.blend.convert.linked_library import LinkedLibrary
from playgraph.runtime.blend.convert.report import Report
from playgraph.runtime.blend.legacy.linked import link_and_import


@pytest.fixture(autouse=True)
def folder(last_play, tmp_path):
    """Blender's temporary one."""
    paths = bpy.context.preferences.filepaths
    before = paths.temporary_directory, paths.use_auto_save_temporary_files
    (folder := tmp_path / "temporary é").mkdir()
    paths.temporary_directory, paths.use_auto_save_temporary_files = str(folder), True
    yield folder
    paths.temporary_directory, paths.use_auto_save_temporary_files = before


@pytest.fixture
def file(scene, tmp_path):
    """Just opened."""
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object["stats"] = {"hp": [1, 2]}
    bpy.data.texts.new("game.py").write("speed = 1")
    bpy.data.materials.new("Unused").use_fake_user = True
    (file := tmp_path / "mon jeu" / "jeu é.blend").parent.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=False)
    bpy.ops.wm.open_mainfile(filepath=str(file))
    return file


def autosaves(folder):
    return [each for each in folder.iterdir() if each.is_file()]


def recover(folder):
    (path,) = autosaves(folder)
    bpy.ops.wm.recover_auto_save(filepath=str(path))


def test_it_is_recovered_as_the_users_file_with_its_relative_paths(file, folder):
    library, image = file.with_name("parts.blend"), bpy.data.images.new("Skin", 2, 2)
    shutil.copy(file, library)
    with bpy.data.libraries.load(str(library), link=True, relative=True) as (_, wanted):
        wanted.meshes = ["Cube"]
    bpy.data.objects["Cube"].data = wanted.meshes[0]
    image.save(filepath=str(file.with_name("skin.png")))
    bpy.data.images.load("//skin.png").use_fake_user = True
    on_disk = file.read_bytes()

    autosave()
    assert autosaves(folder) == [folder / f"jeu é_{os.getpid()}_autosave.blend"]
    assert (bpy.data.filepath, file.read_bytes()) == (str(file), on_disk)
    bpy.ops.wm.read_homefile(use_empty=True)
    recover(folder)
    mesh, image = bpy.data.objects["Cube"].data, bpy.data.images["skin.png"]
    assert bpy.data.filepath == str(file)
    assert (mesh.library.filepath, len(mesh.vertices)) == ("//parts.blend", 8)
    assert (image.filepath, image.size[:]) == ("//skin.png", (2, 2))


def test_a_file_that_was_never_saved(scene, folder):
    build.add("Hero")
    autosave()
    assert autosaves(folder) == [folder / f"{os.getpid()}_autosave.blend"]
    assert not bpy.data.filepath
    recover(folder)
    assert "Hero" in bpy.data.objects


def in_edit_mode(cube):
    bpy.ops.object.mode_set(mode="EDIT")
    editable = bmesh.from_edit_mesh(cube.data)
    editable.verts.new((9, 9, 9))
    bmesh.update_edit_mesh(cube.data)


@pytest.mark.parametrize(
    ("edit", "check"),
    [
        ("cube.location.x = 5", "cube.location.x == 5"),
        ("cube['stats']['hp'][1] = 7", "cube['stats']['hp'][1] == 7"),
        ("cube.playgraph.invisible = True", "cube.playgraph.invisible"),
        ("data.texts[0].from_string('speed = 2')", "data.texts[0].as_string() == 'speed = 2'"),
        ("data.materials[0].roughness = 1", "data.materials[0].roughness == 1"),
        ("data.scenes.new('Other')", "'Other' in data.scenes"),
        ("in_edit_mode(cube)", "len(cube.data.vertices) == 9"),
    ],
)
def test_each_kind_of_edit_is_saved(file, folder, edit, check):
    def names():
        return {"data": bpy.data, "cube": bpy.data.objects["Cube"], "in_edit_mode": in_edit_mode}

    autosave()
    exec(edit, names())
    autosave()
    recover(folder)
    assert eval(check, names())


def test_it_has_none_of_a_saves_side_effects(file, folder, capfd):
    image, calls = bpy.data.images.new("Skin", 2, 2), []
    image.save(filepath=str(file.with_name("skin.png")))
    image = bpy.data.images.load("//skin.png")
    image.use_fake_user = bpy.data.use_autopack = True
    preferences, handlers = bpy.context.preferences, bpy.app.handlers
    preferences.is_dirty = False
    for each in (handlers.save_pre, handlers.save_post):
        each.append(lambda *_: calls.append(1))

    def state():
        settings = preferences.is_dirty, preferences.filepaths.file_preview_type
        return handlers.save_pre[:], handlers.save_post[:], bpy.data.use_autopack, settings

    before, _ = state(), capfd.readouterr()
    for _ in range(3):
        autosave()
    assert state() == before and not calls and not image.packed_file
    assert len(autosaves(folder)) == 1 and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("compress", [False, True])
def test_the_recovered_file_is_saved_compressed_if_it_was(file, folder, compress):
    bpy.ops.wm.save_mainfile(compress=compress)
    bpy.ops.wm.revert_mainfile()
    autosave()
    bpy.ops.wm.read_homefile(use_empty=True)
    recover(folder)
    bpy.ops.wm.save_mainfile()
    assert file.read_bytes().startswith(b"BLENDER") != compress


@pytest.mark.parametrize("compress", [False, True])
def test_the_next_save_is_compressed_as_before(file, compress):
    bpy.ops.wm.save_mainfile(compress=compress)
    bpy.ops.wm.revert_mainfile()
    autosave()
    bpy.ops.wm.save_mainfile()
    assert file.read_bytes().startswith(b"BLENDER") != compress


def test_it_holds_nothing_of_a_game_in_play(file, folder):
    def names(data):
        kinds = "scenes", "objects", "meshes", "collections", "node_groups", "actions", "shape_keys"
        return {kind: getattr(data, kind).keys() for kind in (*kinds, "libraries")}

    cube = bpy.data.objects["Cube"]
    cube.shape_key_add()
    cube.shape_key_add().keyframe_insert("value")
    before = names(bpy.data)
    with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
        game._runtime.show(False)
        in_play = names(bpy.data)
        autosave()
        game.step()
        assert names(bpy.data) == in_play != before
    playgraph.unregister()  # Or it would sweep.
    recover(folder)
    assert names(bpy.data) == before


def test_it_holds_nothing_of_a_library_that_the_game_loaded(file, folder):
    library = Path(shutil.copy(file, file.with_name("level.blend")))
    linked = LinkedLibrary(library, ("scenes", "meshes"), Report(), link_and_import)
    autosave()
    linked.end()
    playgraph.unregister()
    recover(folder)
    assert not bpy.data.libraries and len(bpy.data.objects) == len(bpy.data.meshes) == 1


def test_a_name_too_long_for_an_autosave_does_not_keep_play_from_starting(file, folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(file.with_stem("x" * 245)))
    assert autosave().startswith("No autosave was made") and not autosaves(folder)


def test_nothing_is_written_with_auto_save_off(file, folder):
    bpy.context.preferences.filepaths.use_auto_save_temporary_files = False
    bpy.data.objects["Cube"].location.x = 5
    assert not autosave() and not autosaves(folder)


def test_a_failure_is_told_and_the_next_play_tries_again(file, folder):
    bpy.data.objects["Cube"].location.x = 5
    handlers = bpy.app.handlers.save_pre[:]
    (obstacle := Path(f"{autosave_path()}@")).mkdir()
    warning = autosave()
    assert warning.startswith("No autosave was made") and str(obstacle) in warning
    assert bpy.app.handlers.save_pre[:] == handlers
    obstacle.rmdir()
    assert not autosave() and len(autosaves(folder)) == 1
