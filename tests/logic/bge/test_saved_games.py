import json
import math
import os

import pytest
from mathutils import Color, Euler, Matrix, Quaternion, Vector

import build
import playgraph
from playgraph.runtime.session import save_game

EVERYTHING = {
    "plain": [None, True, 2**70, 0.1, -math.inf, "naïve \u2028 \ud800", {"$set": [1]}],
    (1, "key"): {1: (2, frozenset("ab"), {3}), "1": b"\0\xff"},
    "maths": [Vector((1, 2)), Color((1, 0, 0)), Euler((1, 2, 3), "ZXY"), Quaternion(), Matrix()],
}
FORMAT_1 = '{"format": "playgraph-save", "version": 1, "data": {"at": {"$tuple": [1, "a"]}}}'


@pytest.fixture
def saved(scene, tmp_path):
    import bpy

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "my gäme.v2.blend"))
    return tmp_path / "my gäme.v2.save.json"


def test_everything_comes_back_in_the_next_game(saved, play):
    _, bge = play()
    assert not bge.logic.loadGlobalDict()
    bge.logic.globalDict = dict(EVERYTHING)
    bge.logic.saveGlobalDict()
    assert json.loads(saved.read_text("utf-8"))["version"] == 1
    game, bge = play()
    kept = bge.logic.globalDict
    kept["stale"] = 1
    assert bge.logic.loadGlobalDict()
    assert kept is game.global_dict
    assert kept == EVERYTHING
    assert kept["maths"][2].order == "ZXY"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_however_an_editor_saved_it(saved, play, encoding):
    saved.write_text(FORMAT_1.replace(", ", ",\r\n"), encoding)
    game, bge = play()
    bge.logic.loadGlobalDict()
    assert game.global_dict == {"at": (1, "a")}


def test_a_save_that_fails_leaves_the_last_one(saved, play, monkeypatch):
    saved.write_text(FORMAT_1)
    build.add("Cube")
    game, bge = play()
    game.global_dict["party"] = [1, bge.logic.getCurrentScene().objects["Cube"]]
    with pytest.raises(playgraph.InvalidValueError, match=r"globalDict\['party'\]\[1\]"):
        bge.logic.saveGlobalDict()
    game.global_dict["party"] = game.global_dict
    with pytest.raises(playgraph.InvalidValueError, match="holds itself"):
        bge.logic.saveGlobalDict()

    def full(_):
        raise OSError(28, "No space left on device")

    game.global_dict.clear()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(playgraph.PlaygraphError, match="No space left"):
        bge.logic.saveGlobalDict()
    assert saved.read_text() == FORMAT_1
    assert len(list(saved.parent.iterdir())) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (FORMAT_1[:-9], "damaged"),
        ("", "damaged"),
        ("[" * 100_000, "damaged"),
        ("[]", "not a game"),
        (FORMAT_1.replace('"version": 1', '"version": 2'), "newer"),
        (FORMAT_1.replace("$tuple", "$Vector"), "damaged"),
    ],
    ids=range(6),
)
def test_an_unreadable_save_is_named_and_never_lost(saved, play, content, words):
    saved.write_text(content)
    game, bge = play()
    game.global_dict["level"] = 1
    with pytest.raises(playgraph.LoadError, match=rf"save\.json .*{words}"):
        bge.logic.loadGlobalDict()
    assert game.global_dict == {"level": 1}
    bge.logic.saveGlobalDict()
    assert saved.with_suffix(".json.1").read_text() == content


def test_an_unsaved_file_has_nowhere_to_save_to(play):
    with pytest.raises(playgraph.PlaygraphError, match=r"save the \.blend first"):
        play()[1].logic.saveGlobalDict()


def test_frozen_mathutils_values_come_back_as_keys_and_members(saved, play):
    cell, turn = Vector((1, 2)).freeze(), Euler((1, 2, 3)).freeze()
    data = {cell: {turn, (1, (cell,))}, "seen": frozenset([Matrix().freeze(), Color().freeze()])}
    game, bge = play()
    bge.logic.globalDict = data | {"free": Vector((1, 2))}
    bge.logic.saveGlobalDict()
    assert bge.logic.loadGlobalDict()
    assert not game.global_dict.pop("free").is_frozen
    assert game.global_dict == data


def test_a_set_is_saved_in_one_order_whatever_the_hash_seed():
    letters = list("abcdefghijklmnop")
    data = json.loads(save_game.content_of({"a": set(letters), "b": frozenset(letters)}))["data"]
    assert data == {"a": {"$set": letters}, "b": {"$frozenset": letters}}


def test_a_version_that_is_no_number_is_named(saved, play):
    saved.write_text(FORMAT_1.replace('"version": 1', '"version": "1"'))
    with pytest.raises(playgraph.LoadError, match="its version must be a number, not '1'"):
        play()[1].logic.loadGlobalDict()


def test_a_save_follows_a_link_only_to_a_save(tmp_path):
    save, synced = save_game.SaveOnDisk(), tmp_path / "synced"
    (path := tmp_path / "level.save.json").symlink_to(synced)
    resorted = {"data": {"notes": "x" * 999}, "format": "playgraph-save", "version": 1}
    synced.write_text(json.dumps(resorted))
    for level in (1, 2):
        save.write(content := save_game.content_of({"level": level}), path)
    assert path.is_symlink() and synced.read_bytes() == content
    synced.write_text("speed = 3\n")
    with pytest.raises(playgraph.PlaygraphError, match="no saved game"):
        save.write(content, path)
    assert synced.read_text() == "speed = 3\n"
