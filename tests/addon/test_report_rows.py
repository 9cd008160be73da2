"""From a line of the report to its object."""

import bpy
import pytest

import build
from playgraph.addon.panels.report_operators import report_page
from playgraph.runtime.blend.convert.report import ReportLine

ops = bpy.ops.playgraph


def faulty(name, **values):
    obj = build.cube(name, **values)
    obj.modifiers.new("Cloth", "CLOTH")
    return obj


@pytest.fixture
def play_once(start_play, last_play):
    def play_once():
        start_play().close()
        last_play.running = None

    return play_once


@pytest.fixture
def click(capfd):
    """Gives whether anything was selected, and what the user was told."""

    def click(line=0, operator=ops.report_select):
        capfd.readouterr()
        return operator(line=line) == {"FINISHED"}, capfd.readouterr().out

    return click


def test_a_line_leads_to_its_object_until_that_is_deleted(play_once, click):
    obj = faulty("Tree")
    play_once()
    obj.name = "Oak"
    build.add("Tree").select_set(True)
    assert click() == (True, "")
    assert bpy.context.selected_objects == [bpy.context.object] == [obj]
    bpy.data.objects.remove(obj)
    assert click() == (False, 'Warning: "Tree" has been deleted since the last play\n')
    assert "no longer in the report" in click(1)[1]


@pytest.mark.parametrize(
    ("flag", "word"), [("hide_viewport", "hidden"), ("hide_select", "unselectable")]
)
def test_what_cannot_be_selected_is_made_active(play_once, click, flag, word):
    obj = faulty("Tree", **{flag: True})
    play_once()
    assert f"is {word}, so it is active but not selected" in click()[1]
    assert bpy.context.view_layer.objects.active == obj


def test_an_excluded_object_is_reached_by_an_instancer_if_it_has_one(play_once, click):
    kit, house = build.collection("Kit", linked=True), build.collection("House")
    faulty("Tree", into=kit)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    play_once()
    assert "in a collection that the view layer excludes" in click()[1]
    build.instance("Garden", kit, into=house)
    build.instance("Hidden Home", house).hide_set(True)
    home = build.instance("Home", house)
    assert '"Tree" is in a collection that "Home" instances' in click()[1]
    assert bpy.context.selected_objects == [home]


def test_a_linked_object_is_told_from_its_namesake(scene, play_once, click, tmp_path):
    local, file = faulty("Tree"), str(tmp_path / "library.blend")
    bpy.data.libraries.write(file, {local})
    with bpy.data.libraries.load(file, link=True) as (_, loaded):
        loaded.objects = ["Tree"]
    scene.collection.objects.link(loaded.objects[0])
    play_once()
    reached = [click(line)[0] and bpy.context.object for line in range(2)]
    assert reached == [local, loaded.objects[0]]


def test_lines_about_other_things_say_so(scene, play_once, last_play, click):
    build.add(scene.name)
    build.key(scene, "gravity", {1: (0, 0, -1), 9: (0, 0, -9)})
    build.push_down(scene)
    bpy.data.materials.new("Water")
    play_once()
    last_play.report += (ReportLine("Water", "", ""), ReportLine("level.blend", "", ""))
    for line, words in enumerate(('the scene "Scene"', 'the material "Water"', "it is a file")):
        selected, told = click(line)
        assert not selected
        assert words in told


def test_edit_mode_is_left_only_for_another_object(play_once, click):
    edited, other = faulty("Edited"), faulty("Other")
    play_once()
    click(0)
    bpy.ops.object.mode_set(mode="EDIT")
    assert (click(0), edited.mode) == ((True, ""), "EDIT")
    assert "Switched to object mode" in click(1)[1]
    assert (edited.mode, bpy.context.selected_objects) == ("OBJECT", [other])


def test_in_play_a_line_leads_to_the_game_object(start_play, last_play, click):
    faulty("Tree")
    game = start_play()
    assert click(operator=ops.report_select_in_game) == (True, "")
    assert last_play.running.view.selected is game.objects["Tree"]
    assert not bpy.context.selected_objects
    game.objects["Tree"].destroy()
    assert "no longer in the game" in click(operator=ops.report_select_in_game)[1]


def test_every_line_is_on_a_page(play_once):
    for _ in range(60):
        faulty("Tree")
    play_once()
    seen = []
    for page in range(1, report_page().last + 1):
        ops.report_page(page=page)
        seen += report_page().span
    assert seen == list(range(60))
