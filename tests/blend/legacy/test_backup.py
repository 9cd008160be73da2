"""No number of saves destroys an old game: its original is kept beside it."""

import gzip
import os

import bpy
import pytest
from old_files import game_property, save_old

import build
import playgraph
from playgraph.runtime.blend.convert.compression import has_old_layout


@pytest.fixture
def old(scene, tmp_path):
    """An old game that is not open, with the add-on enabled."""
    (folder := tmp_path / "mon jeu [é]").mkdir()
    fields = {"prop": [game_property("hp", 1, 3)]}
    file = save_old(folder / "old [1].blend", {build.add("Hero"): fields})
    paths = bpy.context.preferences.filepaths
    versions, paths.save_version = paths.save_version, 1
    playgraph.register()
    yield file
    playgraph.unregister()
    paths.save_version = versions


def copies(file):
    """By what their names add to the file's."""
    found = (each for each in file.parent.iterdir() if ".original" in each.name and each.is_file())
    return {each.name.removeprefix(file.stem): each.read_bytes() for each in found}


def save(file, times=1, **options):
    for _ in range(times):
        bpy.ops.wm.save_as_mainfile(filepath=str(file), **options)


@pytest.mark.parametrize("versions", [0, 1, 2])
@pytest.mark.parametrize("is_imported", [False, True])
def test_the_first_save_keeps_the_original_and_says_where(old, versions, is_imported, capsys):
    bpy.context.preferences.filepaths.save_version = versions
    os.utime(old, (1e9, 1e9))
    original, copy = old.read_bytes(), old.with_suffix(".original.blend")
    bpy.ops.wm.open_mainfile(filepath=str(old))
    if is_imported:
        bpy.ops.playgraph.import_old_game()
    assert not copies(old)
    for _ in range(4):
        bpy.ops.wm.save_mainfile()
        assert copies(old) == {".original.blend": original}
    assert not has_old_layout(old) and copy.stat().st_mtime == 1e9
    assert capsys.readouterr().out.count(f"is kept as {copy}\n") == 1


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("compression", ["none", "gzip", "zstd"])
def test_saving_onto_a_game_that_is_not_open(old, copy, compression):
    if compression != "none":
        library = gzip if compression == "gzip" else pytest.importorskip("zstandard")
        old.write_bytes(library.compress(old.read_bytes()))
    original = old.read_bytes()
    save(old, 2, copy=copy)
    assert copies(old) == {".original.blend": original}


@pytest.mark.parametrize("versions", [1, 2])
@pytest.mark.parametrize("saves_before", [0, 1])
def test_enabling_the_add_on_after_opening_or_even_saving(old, saves_before, versions):
    bpy.context.preferences.filepaths.save_version = versions
    original = old.read_bytes()
    old.with_suffix(".blend1").write_bytes(original + b"an earlier version")
    playgraph.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(old))
    save(old, saves_before)
    playgraph.register()
    save(old, 3)
    assert copies(old) == {".original.blend": original}


def test_a_script_that_loads_and_saves_it_without_the_add_on(old):
    original = old.read_bytes()
    playgraph.unregister()
    playgraph.load(old, kernels="numpy").close()
    save(old, 2)
    playgraph.register()
    assert copies(old) == {".original.blend": original}


def test_no_file_is_replaced_and_no_copy_is_made_twice(old):
    first, second = old.read_bytes(), old.read_bytes() + bytes(4)
    old.with_suffix(".original.blend").write_bytes(b"mine")
    old.with_suffix(".original-2.blend").mkdir()
    for contents in (first, first, second, first, second):
        old.write_bytes(contents)
        save(old, 2)
    expected = {".original.blend": b"mine", ".original-3.blend": first, ".original-4.blend": second}
    assert copies(old) == expected
    old.with_suffix(".original.blend").unlink()
    old.write_bytes(second)
    save(old)
    assert len(copies(old)) == 2


def test_a_link_to_the_file_is_no_copy(old):
    original = old.read_bytes()
    old.with_suffix(".original.blend").symlink_to(old)
    save(old, 2)
    assert copies(old)[".original-2.blend"] == original


def test_the_copy_is_protected_in_its_turn(old):
    original, copy = old.read_bytes(), old.with_suffix(".original.blend")
    save(old)
    save(copy, 2)
    assert copies(old)[".original.original.blend"] == original


def test_only_game_data_is_worth_a_copy(old):
    folder, hero = old.parent, bpy.data.objects["Hero"]
    save(folder / "new.blend", 3)
    save(folder / "compressed.blend", 3, compress=True)
    (folder / "junk.blend").write_text("no blend")
    save(folder / "junk.blend", 3)
    save(save_old(folder / "model.blend", {hero: {"gameflag": 0}}), 3)
    bpy.ops.wm.open_mainfile(filepath=str(old))
    save(folder / "elsewhere.blend", 3)
    assert not copies(old)

    child = build.add("Child")
    child.parent = bpy.data.objects["Hero"]
    slow = save_old(folder / "slow.blend", {child: {"partype": 16, "sf": 5.0}})
    (damaged := folder / "damaged.blend").write_bytes(old.read_bytes()[2000:])
    for file in (slow, damaged):
        original = file.read_bytes()
        save(file, 2)
        assert copies(file)[".original.blend"] == original


def test_a_save_fails_if_the_copy_cannot_be_written(old, capsys):
    """Its name would be too long."""
    file = old.rename(old.with_stem("x" * 245))
    original = file.read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(file))
    for _ in range(2):
        with pytest.raises(RuntimeError, match="Cannot open file"):
            bpy.ops.wm.save_mainfile()
        assert "is not saved, since that would destroy" in capsys.readouterr().out
        assert list(file.parent.iterdir()) == [file] and file.read_bytes() == original
    save(old)
    assert bpy.data.filepath == str(old)


def test_half_a_copy_is_not_left_behind(old, capsys):
    resource = pytest.importorskip("resource")
    original, limits = old.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(original) - 1, limits[1]))
    try:
        with pytest.raises(RuntimeError, match="Cannot open file"):
            save(old, compress=True)  # This would fit.
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in capsys.readouterr().out
    assert list(old.parent.iterdir()) == [old] and old.read_bytes() == original
    save(old)
    assert copies(old) == {".original.blend": original}
