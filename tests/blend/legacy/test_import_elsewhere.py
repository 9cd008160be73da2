"""A game that is imported into another folder still finds its scripts and its files."""

import shutil
from pathlib import Path

import bpy
import pytest
from old_files import controller, save_old, sensor

import build
import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.session.scripts.reading import Reader

HERO = """
    import sys
    import bge
    from . import stats

    def go(cont):
        sys.path.append(bge.logic.expandPath("//lib"))
        import extra
        with open(bge.logic.expandPath("//") + "data/name.txt") as name:
            cont.owner["got"] = stats.SPEED, extra.JUMP, name.read()
"""
LOADER = """
    import bge

    def go(cont):
        if not bge.logic.LibList():
            bge.logic.LibLoad({}, "Scene")
"""


def old_game(path, function, name="Hero"):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    gate = controller(3, "Python", {"mode": 1, "module": function})
    fields = {"sensors": [sensor(0, "Always", to=[gate])], "controllers": [gate]}
    path.parent.mkdir(exist_ok=True)
    return save_old(path, {build.add(name): fields})


def convert(old, new):
    new.parent.mkdir(parents=True, exist_ok=True)
    assert main(["import", str(old), "-o", str(new)]) == 0
    return new


def got(path, name="Hero"):
    with playgraph.load(path, "run", kernels="numpy") as game:
        game.step(3)
        return game.objects[name]["got"]


@pytest.fixture
def old(project):
    project.file("old/scripts/hero.py", HERO)
    project.file("old/scripts/stats.py", "SPEED = 3")
    project.file("old/lib/extra.py", "JUMP = 2")
    project.file("old/data/name.txt", "Ann")
    return old_game(project.folder / "old" / "game.blend", "scripts.hero.go")


@pytest.mark.parametrize("folder", ["new", ".", "old/out", "far/far/away", "old"])
def test_it_plays_also_after_both_have_moved(old, project, tmp_path, folder):
    new = convert(old, project.folder / folder / "new.blend")
    assert got(new) == got(old) == (3, 2, "Ann")
    moved = project.folder.rename(tmp_path / "moved")
    assert got(moved / folder / "new.blend") == (3, 2, "Ann")


def test_it_plays_after_save_as_and_a_second_import(old, project, tmp_path):
    new = convert(old, project.folder / "new" / "new.blend")
    bpy.ops.wm.open_mainfile(filepath=str(new))
    bpy.ops.wm.save_as_mainfile(filepath=str(copy := tmp_path / "copy.blend"))
    assert got(copy) == got(convert(new, tmp_path / "a/b/c/again.blend")) == (3, 2, "Ann")


def test_it_plays_through_a_link_to_its_folder(old, project, tmp_path):
    (deep := tmp_path / "a/b/c").mkdir(parents=True)
    (link := project.folder / "link").symlink_to(deep)
    assert got(convert(old, link / "new.blend")) == got(deep / "new.blend") == (3, 2, "Ann")


def test_copies_beside_the_new_file_come_first_and_can_be_all(old, project):
    new = convert(old, project.folder / "new" / "new.blend")
    project.file("new/scripts/stats.py", "SPEED = 4")
    assert got(new) == (4, 2, "Ann")
    shutil.copytree(old.parent, new.parent, dirs_exist_ok=True)
    shutil.rmtree(old.parent)
    assert got(new) == (3, 2, "Ann")


def test_the_panel_reads_components_from_there(old, project):
    source = "import bge\nclass Door(bge.types.KX_PythonComponent):\n    args = {'Speed': 2}\n"
    project.file("old/scripts/door.py", source)
    bpy.ops.wm.open_mainfile(filepath=str(convert(old, project.folder / "new" / "new.blend")))
    assert "scripts.door.Door" in Reader().offered()


@pytest.mark.parametrize(
    "path", ['"//levels/a.blend"', 'bge.logic.expandPath("//")+"levels/a.blend"']
)
def test_a_level_that_was_converted_too_is_loaded_with_its_scripts(project, path):
    project.file("old/loader.py", LOADER.format(path))
    project.file("old/levels/guard.py", "def go(cont):\n    cont.owner['got'] = 7\n")
    for name, *logic in ("game", "loader.go"), ("levels/a", "guard.go", "Guard"):
        old = old_game(Path(project.folder, "old", f"{name}.blend"), *logic)
        convert(old, project.folder / "new" / f"{name}.blend")
    assert got(project.folder / "new" / "game.blend", "Guard") == 7


def test_only_a_linked_object_has_scripts(project):
    project.file("old/scripts/guard.py", "def go(cont):\n    cont.owner['got'] = 7\n")
    library = old_game(project.folder / "old/props/guard.blend", "scripts.guard.go", "Guard")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Guard"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    old = save_old(project.folder / "old/game.blend", {})
    assert got(convert(old, project.folder / "new" / "new.blend"), "Guard") == 7


@pytest.mark.parametrize("link", [True, False])
def test_an_object_brings_the_folder_of_its_scripts_to_another_game(project, link):
    source = "import bge\ndef go(cont):\n    cont.owner['got'] = bge.logic.expandPath('//')\n"
    project.file("old/scripts/guard.py", source)
    old = old_game(project.folder / "old/guard.blend", "scripts.guard.go", "Guard")
    library = convert(old, project.folder / "props/guard.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=link) as (_, wanted):
        wanted.objects = ["Guard"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    assert Path(got(project.save("mine/game.blend"), "Guard")) == project.folder / "mine"
