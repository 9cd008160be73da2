"""Files of format 1, which must open for ever. Never save these again: add new ones beside them.

format_1.blend is `every_setting.fill` as Blender 4.2 saved it. format_1.json has its values, the
end of its play, and what the file leaves unsaid: each field's default and each choice's number.
"""

import json
import math
from pathlib import Path

import bpy
import numpy as np
import pytest
from comparing import fields_of, play_of, resave_without_playgraph, stored_fields, values_of
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from playgraph.runtime.blend import settings
from playgraph.runtime.session import save_game

HERE = Path(__file__).parent
PINNED = json.loads((HERE / "format_1.json").read_text("utf-8"))


@pytest.fixture
def old_file(project):
    settings.ensure_registered()
    file = project.file("old.blend", (HERE / "format_1.blend").read_bytes())
    bpy.ops.wm.open_mainfile(filepath=str(file))


def assert_includes(got, pinned, where=""):
    """A later format may add to a dictionary."""
    if isinstance(pinned, dict):
        for key, value in pinned.items():
            assert key in got, f"{where}/{key}"
            assert_includes(got[key], value, f"{where}/{key}")
    else:
        assert got == pinned, where


def assert_as_pinned():
    scene = bpy.context.scene
    assert fields_of(scene.playgraph) == PINNED["scene"]
    assert values_of(scene) == PINNED["objects"]
    play = play_of(scene)
    assert play.keys() == PINNED["play"].keys()
    for role, (matrix, state) in PINNED["play"].items():
        np.testing.assert_allclose(play[role][0][-1], matrix, atol=2e-3, err_msg=role)
        assert play[role][1] == pytest.approx(state), role


def test_it_holds_and_plays_what_it_did(old_file):
    assert_as_pinned()


def test_also_once_this_blender_has_saved_it(old_file):
    """Blender 5 keeps the old settings as custom properties too, which must not come back."""
    tail = bpy.data.objects["Tail"].playgraph
    tail.slow_offset = 7
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    tail = bpy.data.objects["Tail"].playgraph
    assert tail.slow_offset == 7
    tail.slow_offset = 2.5
    assert_as_pinned()


@pytest.mark.bpy_module
def test_also_once_this_blender_has_saved_it_without_playgraph(old_file):
    resave_without_playgraph()
    assert_as_pinned()


def stored_structs():
    """Each that the open file has."""
    trees = list(bpy.data.node_groups)
    blocks = (*bpy.data.scenes, *bpy.data.objects, *bpy.data.texts)
    waiting = [each.playgraph for each in blocks] + trees + [n for t in trees for n in t.nodes]
    while waiting:
        yield (struct := waiting.pop())
        for field in stored_fields(struct):
            value = getattr(struct, field.identifier)
            waiting += value if field.type == "COLLECTION" else []
            waiting += [value] if isinstance(value, bpy.types.PropertyGroup) else []


def definition(field):
    if field.type in ("POINTER", "COLLECTION"):
        return field.fixed_type.identifier
    if field.type == "ENUM":
        return {"default": field.default} | {
            each.identifier: each.value for each in field.enum_items
        }
    return [
        field.type,
        list(field.default_array) if getattr(field, "is_array", 0) else field.default,
    ]


def definitions():
    return {
        struct.bl_rna.identifier: {
            each.identifier: definition(each) for each in stored_fields(struct)
        }
        for struct in stored_structs()
    }


def test_every_field_keeps_its_type_its_default_and_the_numbers_of_its_choices(old_file):
    assert_includes(definitions(), PINNED["fields"])


def test_the_file_sets_every_field_of_format_1(old_file):
    used = {(each.bl_rna.identifier, name) for each in stored_structs() for name in fields_of(each)}
    assert {(kind, name) for kind, names in PINNED["fields"].items() for name in names} == used


def test_a_saved_game_of_version_1():
    data = save_game.data_of((path := HERE / "format_1.save.json").read_bytes(), path)
    assert math.isnan(data.pop("unknown"))
    expected = {
        "plain": [None, True, 2**70, 0.1, "é\n"],
        "endless": -math.inf,
        "door": (4, 1),
        "seen": {1, "a"},
        "fixed": frozenset([(1, 2)]),
        "by_cell": {(0, 1): b"\0\xff", "$set": 2},
        "at": Vector((1, 2, 3)),
        "tint": Color((1, 0.5, 0)),
        "turn": Quaternion((0, 1, 0, 0)),
        "angles": Euler((1, 2, 3), "ZXY"),
        "frame": Matrix(((1, 2), (3, 4))),
    }
    assert data == expected
    assert list(map(type, data.values())) == list(map(type, expected.values()))
    assert data["angles"].order == "ZXY"
