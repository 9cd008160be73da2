"""The operators of the Components and Game Properties panels."""

import ast
import os
from unittest import mock

import bpy
import pytest
from mathutils import Color, Vector

import playgraph
from playgraph.addon.logic_panels.descriptions import descriptions
from playgraph.runtime.blend import settings
from playgraph.runtime.blend.convert.temporary_ids import TemporaryIds
from playgraph.runtime.session.scripts.fields import is_in_step
from playgraph.runtime.session.scripts.reading import Reader

ops = bpy.ops.playgraph
EVERY_KIND = """{
    "On": True, "Lives": 3, "Seed": 2 ** 40, "Speed": 1 / 3, "Name": "x", "Mode": {"Walk", "Run"},
    "Size": [1.0, 2], "Way": Vector((0, 0, 1)), "Tint": Color((1, 0, 0)), "Turn": Euler((0, 0, 1)),
    "Target": bpy.types.Object, "Key": bge.events.WKEY, "List": ["a"], "Far": 1e300,
}"""


@pytest.fixture
def hero(last_play, project):
    bpy.ops.object.empty_add()
    return bpy.context.object


def write(project, args):
    head = "import bge, bpy\nclass Player(bge.types.KX_PythonComponent):\n"
    project.text("player.py", f"{head}    args = {args}")


def add(project, args):
    write(project, args)
    ops.add_component(name="player.py.Player")
    return bpy.context.object.playgraph.components[-1]


def stored():
    return settings.read_object(bpy.context.object).components


def in_step(component):
    return is_in_step(component, Reader().describe(component.name))


def test_each_default_gets_its_field_and_only_edits_are_played(hero, project):
    component = add(project, EVERY_KIND)
    args = component.args
    assert " ".join(each.kind for each in args) == (
        "BOOLEAN INTEGER LITERAL FLOAT STRING CHOICE VECTOR_2 VECTOR_3 COLOR VECTOR_3 "
        "DATA_BLOCK LITERAL LITERAL LITERAL"
    )
    assert (args["Mode"].text, args["Key"].text) == ("Run", "bge.events.WKEY")
    assert stored() == (("player.Player", {}),)
    assert in_step(component)
    args["Speed"].number, args["Seed"].text, args["Target"].block = 0.1, "12345678901234", hero
    args["Tint"].color, args["Size"].vector_2, args["Key"].text = (0, 1, 0), (3, 4), "23"
    ops.choose_argument(index=0, key="Mode", choice="Walk")
    edited = {"Seed": 12345678901234, "Speed": 0.1, "Mode": "Walk", "Size": Vector((3, 4))}
    edited |= {"Tint": Color((0, 1, 0)), "Target": hero, "Key": 23}
    assert stored()[0].args == edited
    assert in_step(component)
    users = hero.users
    for key in edited:
        ops.reset_argument(index=0, key=key)
    assert (stored()[0].args, args["Seed"].text, hero.users) == ({}, str(2**40), users - 1)
    assert in_step(component)


def test_reloading_keeps_the_edits_that_still_fit(hero, project):
    component = add(project, "dict(a=1, b=1, c=1, d=1, e=1, f='x')")
    for key in "abcd":
        component.args[key].integer = 5
    component.args["f"].text = "z"
    for args, keys, edited in (
        ("dict(**more(), a=1)", "abcdf", {"a": 5, "b": 5, "c": 5, "d": 5, "f": "z"}),
        ("dict(g=0, e=2, c='', b=1.0, a=2, f={'y', 'z'})", "gecbaf", {"b": 5.0, "a": 5, "f": "z"}),
    ):
        write(project, args)
        assert not in_step(component)
        ops.reload_component(index=0)
        assert in_step(component)
        assert ("".join(component.args.keys()), stored()[0].args) == (keys, edited)
    assert (component.args["e"].integer, component.args["b"].kind) == (2, "FLOAT")
    write(project, "(")
    with pytest.raises(RuntimeError, match=r'"player\.py", line 3'):
        ops.reload_component(index=0)
    assert stored()[0].args == edited


def test_new_move_and_remove(hero, project):
    project.file("my_hero.py", "")
    for name in ("MyHero", "Platform", "Spin"):
        ops.new_component(name=name)
    names = ["my_hero_2.MyHero", "platform_2.Platform", "spin.Spin"]
    assert [each.name for each in stored()] == Reader().offered() == names
    assert hero.playgraph.components[0].args.keys() == ["Turn Speed"]
    assert ops.move_component(index=0, direction="UP") == {"CANCELLED"}
    ops.move_component(index=0, direction="DOWN")
    ops.remove_component(index=2)
    ops.add_component(name="later.Later")
    assert [each.name for each in stored()] == [names[1], names[0], "later.Later"]
    for refused, message in (
        (lambda: ops.new_component(name="my hero"), "cannot name a class"),
        (lambda: ops.add_component(name="player"), "as module.Class"),
        (lambda: ops.remove_component(index=3), "has no component 3"),
        (lambda: ops.reset_argument(index=0, key="x"), 'has no argument "x"'),
    ):
        with pytest.raises(RuntimeError, match=message):
            refused()


def test_a_new_component_plays_with_its_edited_value(hero, scene):
    ops.new_component()
    hero.playgraph.components[0].args["Turn Speed"].number = 6.0
    with playgraph.Game(scene, kernels="numpy", scripts="run") as game:
        game.step(5)
        assert game.objects["Empty"].matrix_world.to_euler().z == pytest.approx(0.5)


def test_nothing_is_edited_during_play(hero, start_play):
    with start_play():
        assert not (ops.add_component.poll() or ops.add_property.poll())
        assert ops.show_script.poll()


def test_redrawing_parses_only_what_has_changed(hero, project, monkeypatch):
    monkeypatch.setattr("playgraph.addon.logic_panels.descriptions._POLL_INTERVAL", -1)
    add(project, "{'A': 1}")
    with mock.patch("ast.parse", wraps=ast.parse) as parse:
        assert descriptions.recent("player.Player").args == {"A": 1}
        write(project, "{'A': 2}")
        for _ in range(3):
            assert descriptions.recent("player.Player").args == {"A": 2}
    assert parse.call_count == 1


def override(project, texts=()):
    library = project.save("library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects, wanted.texts = ["Empty"], list(texts)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    obj = wanted.objects[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    layer.update()
    layer.objects.active = obj
    return obj


def test_an_override_of_an_object_with_no_settings_keeps_a_new_component(hero, project):
    override(project)
    ops.new_component(name="One")
    bpy.ops.wm.open_mainfile(filepath=project.save())
    assert [each.name for each in stored()] == ["one.One"]


def test_an_override_can_watch_and_time_the_properties_of_its_library(hero, project):
    hero["age"], hero["laps"], hero["word"] = 0.5, 2, "x"
    ops.add_property(type="TIMER", name="clock")
    ops.watch(key="clock")
    override(project)
    for key in ("age", "laps"):
        ops.edit_property(key=key, type="TIMER")
        ops.watch(key=key)
    ops.watch(key="age")
    for refused in ({"type": "TIMER"}, {"name": "other"}):
        with pytest.raises(RuntimeError, match="An override cannot"):
            ops.edit_property(key="word", **refused)
    with pytest.raises(RuntimeError, match="comes from the library"):
        ops.watch(key="clock")
    with pytest.raises(RuntimeError, match="comes from the library"):
        ops.edit_property(key="clock", type="FLOAT")
    assert not ops.add_property.poll()
    assert not ops.remove_property.poll()
    bpy.ops.wm.open_mainfile(filepath=project.save())
    kept = settings.read_object(bpy.context.object)
    assert (kept.timers, kept.watched) == (("clock", "age", "laps"), ("clock", "laps"))


def test_a_resync_keeps_a_curve_and_a_timer_that_were_never_saved(hero, project):
    hero.keyframe_insert("location")
    obj = override(project)
    ops.edit_follow_curve()
    settings.response_curve(obj).keyframe_points[1].co.y = 0.5
    obj.playgraph.timers.add().name = "age"
    bpy.context.view_layer.update()
    obj.override_library.resync(bpy.context.scene, view_layer=bpy.context.view_layer)
    bpy.context.view_layer.update()
    (obj,) = (each for each in bpy.data.objects if each.override_library)
    assert settings.response_curve(obj).keyframe_points[1].co.y == 0.5
    assert obj.playgraph.timers.keys() == ["age"]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_an_undo_step_leaves_the_modifiers_of_a_new_overrides_curve(hero, project, is_hidden):
    hero.hide_viewport = is_hidden
    settings.add_response_curve(hero).modifiers.new("NOISE")
    obj = override(project)
    bpy.ops.ed.undo_push()
    ops.edit_follow_curve()
    settings.response_curve(obj).modifiers["Noise"].strength = 4
    bpy.ops.ed.undo_push()
    bpy.context.view_layer.update()
    assert settings.response_curve(obj.override_library.reference).modifiers[0].strength == 1
    bpy.ops.wm.open_mainfile(filepath=project.save())
    assert settings.response_curve(bpy.context.object).modifiers["Noise"].strength == 4


def test_an_override_keeps_its_own_values_and_components(hero, project):
    add(project, "{'A': 1, 'B': 2.0, 'C': bpy.types.Object, 'D': {'x', 'y'}}").args["A"].integer = 7
    obj = override(project, ["player.py"])
    args = obj.playgraph.components[0].args
    args["B"].number, args["C"].block = 0.5, bpy.data.objects.new("Goal", None)
    ops.reset_argument(index=0, key="A")
    ops.choose_argument(index=0, key="D", choice="y")
    for name in ("One", "Two"):
        ops.new_component(name=name)
    obj.playgraph.components[2].args["Turn Speed"].number = 9
    scratch = TemporaryIds()
    assert settings.read_object(scratch.copy(obj)).components == ()
    scratch.clear()
    with pytest.raises(RuntimeError, match="only once"):
        ops.add_component(name="player.Player")
    with pytest.raises(RuntimeError, match="comes from the library"):
        ops.remove_component(index=0)
    for _ in range(2):
        bpy.ops.wm.open_mainfile(filepath=project.save())
        assert [each.args for each in stored()] == [
            {"B": 0.5, "C": bpy.data.objects["Goal"], "D": "y"}, {}, {"Turn Speed": 9}
        ]  # fmt: skip


def test_showing_a_file_loads_it_once_and_it_stays_the_script(hero, project):
    path = project.file("parts/player.py", "1\n2\n3\n")
    for line, index in ((2, 1), (99, 3), (0, 0)):
        ops.show_script(file=str(path), line=line)
        (text,) = bpy.data.texts
        assert text.current_line_index == index
    assert "no text" in Reader().describe("player.Player").problem
    os.utime(project.file("parts/player.py", "new"), (2**31 - 9, 2**31 - 9))
    ops.show_script(file=str(path))
    assert [(each.name, each.as_string()) for each in bpy.data.texts] == [
        ("//parts/player.py", "new")
    ]
    for is_text in (False, True):
        with pytest.raises(RuntimeError, match=r'There is no .* "absent\.py"'):
            ops.show_script(file="absent.py", is_text=is_text)


def test_game_properties_are_custom_properties(hero):
    for kind in ("BOOLEAN", "INTEGER", "FLOAT", "STRING", "TIMER"):
        ops.add_property(type=kind)
    values = [hero[key] for key in ("prop", "prop1", "prop2", "prop3", "timer")]
    assert list(map(repr, values)) == ["False", "0", "0.0", "''", "0.0"]
    hero.id_properties_ui("timer").update(max=9.0)
    hero.keyframe_insert('["timer"]')
    ops.watch(key="timer")
    ops.edit_property(key="timer", name='a "b"')
    assert settings.read_object(hero).timers == settings.read_object(hero).watched == ('a "b"',)
    assert hero.id_properties_ui('a "b"').as_dict()["max"] == 9
    assert hero.keyframe_delete(r'["a \"b\""]')
    ops.remove_property(key='a "b"')
    assert settings.read_object(hero).timers == settings.read_object(hero).watched == ()
    assert not {"timer", 'a "b"'} & set(hero.keys())
    for name in ("prop1", "playgraph", "", "é" * 32):
        with pytest.raises(RuntimeError, match=r"already has|1 to 63 bytes"):
            ops.edit_property(key="prop", name=name)
    for number, value in enumerate(([1.0, 2.0], {"a": 1}, hero, ["a"], b"a")):
        hero["other"] = value
        ops.edit_property(key="other", name=f"other{number}")
    assert (hero["other1"].to_dict(), hero["other2"]) == ({"a": 1}, hero)


def test_changing_a_type_keeps_what_it_can_of_the_value(hero):
    hero["a"] = "2.6"
    for kind, value in (("TIMER", 2.6), ("INTEGER", 3), ("STRING", "3"), ("BOOLEAN", True)):
        ops.edit_property(key="a", type=kind)
        assert repr(hero["a"]) == repr(value)
        assert settings.read_object(hero).timers == ("a",) * (kind == "TIMER")
    for text, value in (("word", 0), ("nan", 0), ("inf", 2**31 - 1)):
        hero["a"] = text
        ops.edit_property(key="a", type="INTEGER")
        assert hero["a"] == value
