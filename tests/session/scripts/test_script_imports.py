"""Importing a game's scripts for one play, and leaving nothing behind."""

import importlib
import os
import pickle
import sys
import traceback
import zipfile
from types import ModuleType

import bpy
import pytest

from playgraph.runtime.core.errors import DestroyedError, NotFoundError
from playgraph.runtime.session.scripts.modules import Modules
from playgraph.runtime.session.scripts.paths import expand_path
from playgraph.runtime.session.scripts.sources import SourceLine


def play():
    bge, logic = ModuleType("bge"), ModuleType("bge.logic")
    bge.logic, logic.expandPath = logic, expand_path
    return Modules({"bge": bge, "bge.logic": logic})


def value(name="player.Player"):
    return play().load_class(name).value


def failure(modules, name):
    with pytest.raises(Exception) as caught:
        modules.load_class(name)().update()
    return caught.value


@pytest.fixture(autouse=True)
def nothing_leaks(project):
    before = sys.path, list(sys.path), list(sys.meta_path), sys.dont_write_bytecode
    yield
    assert sys.path is before[0]
    assert (sys.path, sys.meta_path, sys.dont_write_bytecode) == before[1:]
    files = [str(getattr(each, "__dict__", {}).get("__file__")) for each in sys.modules.values()]
    assert not [file for file in files if str(project.folder) in file]
    assert not list(project.folder.rglob("__pycache__"))


def test_a_text_comes_before_a_file_and_edits_show_at_the_next_play(project):
    for number in (1, 2):
        os.utime(project.file("player.py", f"class Player: value = {number}"), (5, 5))
        assert value() == number
    project.text("player", "class Player: value = 3")
    assert value() == 3
    for number in (4, 5):
        project.text("player.py", f"class Player: value = {number}")
        assert value() == number


def test_unsaved_changes_to_a_file_that_is_open_in_blender_are_played(project):
    path = project.file("parts/player.py", "class Player: value = 1")
    text = bpy.data.texts.load(str(path))
    project.file("parts/player.py", "class Player: value = 2")
    assert value("parts.player.Player") == 2
    text.from_string("class Player: value = 3")
    assert value("parts.player.Player") == 3


def test_two_plays_share_no_state_even_when_nested(project):
    project.text("state.py", "seen = []")
    first, second = play(), play()
    with first:
        importlib.import_module("state").seen.append(1)
        with second:
            importlib.import_module("state").seen.append(2)
            with first, first:
                assert importlib.import_module("state").seen == [1]
            assert sys.modules["state"].seen == [2]
        assert sys.modules["state"].seen == [1]
    assert not {"state", "bge", "bge.logic"} & set(sys.modules)
    with second:
        assert sys.modules["state"].seen == [2]
        second.close()
    with pytest.raises(DestroyedError), second:
        pass


def test_packages_lazy_and_relative_imports_dataclasses_and_pickling(project):
    project.file("pack/__init__.py", "from .deep.saving import Save")
    project.file("pack/numbers.py", "SEVEN = 7")
    project.file("pack/data.txt", "read")
    project.file("loose/one.py", "ONE = 1")
    project.file(
        "pack/deep/saving.py",
        """
        from __future__ import annotations
        import dataclasses, importlib, importlib.resources

        @dataclasses.dataclass
        class Save:
            score: int = 0

            def fill(self):
                from ..numbers import SEVEN
                self.score = SEVEN + importlib.import_module("loose.one").ONE
                return importlib.resources.files("pack").joinpath("data.txt").read_text()
        """,
    )
    modules = play()
    save = modules.load_class("pack.Save")()
    with modules:
        assert save.fill() == "read"
        assert pickle.loads(pickle.dumps(save)) == type(save)(8)
    assert not {"pack", "pack.deep", "loose"} & set(sys.modules)


@pytest.mark.parametrize(
    "adding",
    [
        "sys.path.append(lib)",
        "sys.path.insert(0, lib)",
        "sys.path += [lib]",
        "sys.path[:0] = [lib]",
    ],
)
def test_a_folder_that_a_script_adds_is_the_games_too(project, monkeypatch, adding):
    monkeypatch.setitem(sys.modules, "helper", theirs := ModuleType("helper"))
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    project.file("lib/colorsys.py", "raise RuntimeError")
    project.file("lib/late.py", "")
    project.text(
        "player.py",
        f"""
        import sys, bge
        lib = bge.logic.expandPath("//lib")
        {adding}
        import helper, colorsys
        class Player: value = helper.VALUE
        """,
    )
    for number in (1, 2):
        project.file("lib/helper.py", f"VALUE = {number}")
        modules = play()
        assert modules.load_class("player.Player").value == number
        assert sys.modules["helper"] is theirs
        with modules:
            assert number == importlib.import_module("helper").VALUE
            importlib.import_module("late")
    assert sys.modules["colorsys"].ONE_THIRD == 1 / 3


def test_archives_and_modules_registered_by_hand_do_not_leak(project):
    with zipfile.ZipFile(project.folder / "more.zip", "w") as archive:
        archive.writestr("zipped/__init__.py", "")
        archive.writestr("zipped/inner.py", "VALUE = 2")
    project.file("odd name.txt.py", "VALUE = 3")
    project.text(
        "player.py",
        """
        import sys, importlib.util
        from bge.logic import expandPath
        sys.path = sys.path + [expandPath("//more.zip")]
        import zipped.inner
        spec = importlib.util.spec_from_file_location("by_hand", expandPath("//odd name.txt.py"))
        sys.modules["by_hand"] = by_hand = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(by_hand)
        sys.modules["alias"] = sys.modules[__name__]
        class Player: value = zipped.inner.VALUE + by_hand.VALUE
        """,
    )
    assert value() == 5
    assert not {"zipped", "by_hand", "alias"} & set(sys.modules)


def test_a_script_wins_over_an_imported_namesake_only_while_it_runs(project, monkeypatch):
    theirs = {name: ModuleType(name) for name in ("utils", "utils.inner", "bge", "bge.old", "art")}
    for name, module in theirs.items():
        monkeypatch.setitem(sys.modules, name, module)
    project.file("utils/inner.py", "class Player: value = 1")
    project.file("art/wall.png", "")
    modules = play()
    for _ in range(2):
        with modules:
            assert modules.load_class("utils.inner.Player").value == 1
            assert sys.modules["bge"].logic
            assert "bge.old" not in sys.modules
            assert sys.modules["art"] is theirs["art"]
        assert {name: sys.modules[name] for name in theirs} == theirs


@pytest.mark.parametrize("name", ["random", "wave", "bpy", "numpy", "playgraph", "bge"])
def test_a_script_never_takes_the_place_of_a_standard_module(project, name):
    project.file(f"{name}.py", "raise RuntimeError")
    project.text("player.py", f"import {name}\nclass Player: value = {name}.__name__")
    assert value() == name
    with pytest.raises(NotFoundError, match=rf'"{name}.py" has the name of .* rename it'):
        value(f"{name}.Player")


def test_the_scripts_of_a_linked_library(project):
    project.text(
        "linked.py", "import beside\nclass Player: value = beside.VALUE"
    ).use_fake_user = True
    project.file("assets/beside.py", "VALUE = 4")
    library = project.save("assets/library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    project.save()
    with bpy.data.libraries.load(library, link=True, relative=True) as (_, wanted):
        wanted.texts = ["linked.py"]
    assert value("linked.Player") == 4
    bpy.data.texts.new("linked").from_string("class Player: value = 5")
    assert value("linked.Player") == 5


SOURCE = 'class Player:\n    value = "é"\n    def update(self):\n        1 / 0  # là\n'


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        f"\n{SOURCE}".replace("\n", "\r\n").encode(),
        f"\n{SOURCE}".encode("utf-8-sig"),
        f"# -*- coding: latin-1 -*-\n{SOURCE}".encode("latin-1"),
    ],
    ids=["crlf", "bom", "latin-1"],
)
def test_encodings_load_and_errors_show_their_line(project, source, as_text):
    path = project.file("héros.py", source)
    if as_text:
        bpy.data.texts.load(str(path), internal=True)
        path.unlink()
    modules, file = play(), "héros.py" if as_text else str(path)
    player = modules.load_class("héros.Player")
    assert player.value == "é"
    error = failure(modules, "héros.Player")
    modules.close()
    assert modules.location_of(error) == SourceLine(file, 5, as_text)
    assert modules.location_of_class(player) == SourceLine(file, 2, as_text)
    assert "1 / 0  # là" in "".join(traceback.format_exception(error))


def test_an_error_is_placed_in_the_innermost_script(project):
    project.text("player.py", "import inner")
    for source, kind, line in (
        ("import json\n\njson.loads('{')", ValueError, 3),
        ("\ndef broken(:", SyntaxError, 2),
        ("import absent", ModuleNotFoundError, 1),
        ("\neval('(')", SyntaxError, 2),
        ("x = 1".encode("utf-16"), SyntaxError, 1),
    ):
        path, modules = project.file("inner.py", source), play()
        error = failure(modules, "player.Player")
        assert isinstance(error, kind)
        assert modules.location_of(error) == SourceLine(str(path), line, False)
    assert modules.location_of(ValueError()) is modules.location_of_class(dict) is None


@pytest.mark.parametrize("path", ["a.b", "a/b", "a/b.py", "a\\b", "//a/b.py", " ./a\\b.py"])
def test_a_name_may_be_a_path(project, path):
    project.file("a/b.py", "class Player: value = 1")
    assert value(f"{path}.Player") == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.Player", 'no text "absent.py", and no file absent.py in .*mon jeu é'),
        ("player.inner.Player", "no file player/inner.py in"),
        ("player.Absent", '"player.py" has no class Absent'),
        ("player.number", '"player.py" has no class number'),
        *((name, "as module.Class") for name in ("", "player", "player.py", ".A", "../a.A", "a.")),
    ],
)
def test_what_is_missing_is_named(project, name, message):
    project.text("player.py", "number = 1")
    with pytest.raises(NotFoundError, match=message):
        value(name)


def test_paths_are_expanded_with_either_separator(project):
    assert expand_path("//") == f"{project.folder}{os.sep}"
    assert expand_path("//a\\b/c.txt") == str(project.folder / "a" / "b" / "c.txt")
    assert expand_path("//..\\saves\\") == f"{project.folder.parent / 'saves'}{os.sep}"
    assert expand_path("plain.txt") == "plain.txt"
