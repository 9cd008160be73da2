"""The Import button, and when the notice is due."""

import sys

import bpy
import pytest
from old_files import Struct, actuator, chain, game_property, save_old

import build
import playgraph
from playgraph.runtime.blend.settings import Brick, Logic, read_object, store_logic


@pytest.fixture
def opened(scene, tmp_path):
    from playgraph.addon.old_game import opened

    hero, target = build.add("Hero"), build.add("Target")
    fields = chain(
        actuator(10, "Aim", {"type": 3, "ob": target}), actuator(16, "Music", {"type": 0})
    )
    fields["prop"] = [game_property("hp", 1, 3)]
    fields["components"] = [Struct("PythonProxy", module="mover", name="Mover")]
    old = save_old(tmp_path / "old.blend", {hero: fields})
    playgraph.register()
    bpy.ops.wm.open_mainfile(filepath=str(old))
    yield opened
    playgraph.unregister()


def contents():
    hero = read_object(bpy.data.objects["Hero"])
    bricks = len(hero.logic.bricks) if hero.logic else 0
    return bricks, len(hero.components), len(bpy.data.node_groups), len(bpy.data.texts)


def test_a_second_press_adds_nothing_and_undo_brings_the_notice_back(opened):
    assert opened.is_at_risk and contents() == (0, 0, 0, 0)
    assert opened.game.contents.startswith("4 logic bricks, 1 game property, 1 component")
    bpy.ops.ed.undo_push()
    for outcome in ("FINISHED", "CANCELLED"):
        assert bpy.ops.playgraph.import_old_game("EXEC_DEFAULT", True) == {outcome}
        assert not opened.is_at_risk and contents() == (4, 1, 1, 1)
    bpy.ops.ed.undo()
    assert opened.is_at_risk and contents() == (0, 0, 0, 0)
    bpy.ops.playgraph.import_old_game()
    assert contents() == (4, 1, 1, 1)


def test_it_can_be_imported_after_edits_and_a_save_over_it(opened):
    from playgraph.addon.state.consent import consent

    hero, target = bpy.data.objects["Hero"], bpy.data.objects["Target"]
    hero.name, target.name = "Knight", "Hero"
    store_logic(hero, Logic((Brick("SENSOR", "ALWAYS", "Mine", {}),)))
    consent.give("run")
    bpy.ops.wm.save_mainfile()
    assert opened.is_at_risk and opened.is_saved_over
    bpy.ops.playgraph.import_old_game()
    assert consent.answer is None
    assert hero["hp"] == 3 and read_object(hero).logic.bricks[2].values["object"] == target
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert not opened.is_at_risk and not bpy.ops.playgraph.import_old_game.poll()
    assert sorted(len(tree.nodes) for tree in bpy.data.node_groups) == [1, 4]


def test_it_can_be_imported_after_its_autosave_is_recovered(opened):
    from playgraph.addon.play.autosave_file import autosave_path, write_autosave

    write_autosave()
    try:
        bpy.ops.wm.recover_auto_save(filepath=str(autosave_path()))
    finally:
        autosave_path().unlink()
    assert opened.is_at_risk and not opened.is_saved_over
    bpy.ops.playgraph.import_old_game()
    assert contents() == (4, 1, 1, 1)


def test_with_no_zstandard_a_compressed_file_is_not_taken_for_a_game(opened, tmp_path, monkeypatch):
    file = build.save(tmp_path / "plain.blend", compress=True)
    monkeypatch.setitem(sys.modules, "zstandard", None)
    bpy.ops.wm.open_mainfile(filepath=str(file))
    assert not opened.is_at_risk
    for _ in range(3):
        build.add("More")
        bpy.ops.wm.save_mainfile(compress=True)
    assert [each.name for each in tmp_path.glob("plain.original*")] == ["plain.original.blend"]


def test_the_import_menu_opens_it_under_a_new_name(opened, tmp_path):
    old, new = tmp_path / "old.blend", tmp_path / "old.imported.blend"
    before = old.read_bytes()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert bpy.ops.playgraph.import_bge_game(filepath=str(old)) == {"FINISHED"}
    assert (bpy.data.filepath, new.exists(), opened.is_at_risk) == (str(new), False, False)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(new))
    assert contents() == (4, 1, 1, 1)
    assert (old.read_bytes(), sorted(tmp_path.iterdir())) == (before, [old, new])
    with pytest.raises(RuntimeError, match=r"not saved by Blender 2\.7x or UPBGE"):
        bpy.ops.playgraph.import_bge_game(filepath=str(new))
