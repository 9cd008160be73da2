"""Components as they are stored, and the `args` that come of them."""

import bpy
import pytest
from mathutils import Color, Euler, Vector

import playgraph
from playgraph.runtime.blend import settings
from playgraph.runtime.blend.convert.file_scripts import scripts_in_file
from playgraph.runtime.blend.convert.temporary_ids import TemporaryIds
from playgraph.runtime.core.errors import InvalidValueError, ScriptsRefusedError
from playgraph.runtime.session.scripts.arguments import component_arguments, unfit_arguments


def empty(name):
    obj = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def test_values_come_back_from_the_file_as_they_were_given(project):
    values = [True, 3, -(2**70), 0.1, 1 / 3, 1e300, "é\n", "a\0b", None, [1, (2, "x")], {"a": 1}]
    values += [Vector((1, 2)), Vector((1, 2, 3, 4)), Color((1, 0.5, 0))]
    args = {f"Key {number}": value for number, value in enumerate(values)}
    obj = empty("Hero")
    settings.store_component(obj, "player.Player", args | {"Target": empty("Goal")})
    obj.playgraph.components.add().name = "other.Other"
    obj.playgraph.timers.add().name = "age"
    bpy.ops.wm.open_mainfile(filepath=project.save())
    stored = settings.read_object(bpy.data.objects["Hero"])
    assert stored.components == (
        ("player.Player", args | {"Target": bpy.data.objects["Goal"]}),
        ("other.Other", {}),
    )
    assert [type(stored.components[0].args[key]) for key in args] == list(map(type, values))
    assert (stored.timers, stored.format_version) == (("age",), 1)
    assert settings.read_object(bpy.data.objects["Goal"]).components == ()
    assert not bpy.data.objects["Goal"].is_property_set("playgraph")


def test_a_value_that_cannot_be_stored_adds_nothing(scene):
    obj = empty("Hero")
    with pytest.raises(InvalidValueError, match=r"\"Hero\": a.B cannot store 'Key' as <built-in"):
        settings.store_component(obj, "a.B", {"Key": print})
    assert settings.read_object(obj).components == ()


def test_a_file_with_components_is_refused_by_their_names(project):
    for name in ("a.B", "c.D", "a.B"):
        settings.store_component(empty("Hero"), name)
    assert scripts_in_file() == ['the component "a.B"', 'the component "c.D"']
    with pytest.raises(ScriptsRefusedError, match=r'the component "a\.B", the component "c\.D":'):
        playgraph.load(project.save(), kernels="numpy")


def test_a_temporary_copy_does_not_carry_components_along(scene):
    obj, goal, scratch = empty("Hero"), empty("Goal"), TemporaryIds()
    settings.store_component(obj, "a.B", {"Target": goal})
    users = goal.users
    assert settings.read_object(scratch.copy(obj)).components == ()
    assert goal.users == users
    scratch.clear()
    assert settings.read_object(obj).components == (("a.B", {"Target": goal}),)
    assert goal.users == users


@pytest.mark.parametrize(
    ("default", "given", "result"),
    [
        (1.5, 2, 2.0),
        (1, 2.0, 2),
        (False, 1, True),
        ("a", "b", "b"),
        ({"b", "a", "c"}, "c", "c"),
        ({10, 2}, "10", 10),
        (Vector((0, 0)), (1, 2), Vector((1, 2))),
        (Color((0, 0, 0)), Vector((1, 0, 0)), Color((1, 0, 0))),
        (Euler((0, 0, 0), "ZYX"), Vector((1, 0, 0)), Euler((1, 0, 0), "ZYX")),
        ((0.0, 0.0), Vector((0.1, 2)), [0.1, 2.0]),
        (None, {"a": [1]}, {"a": [1]}),
    ],
)
def test_a_value_takes_the_type_of_its_default(default, given, result):
    (value,) = component_arguments({"Key": default}, {"Key": given}).values()
    assert (type(value), value) == (type(result), result)


@pytest.mark.parametrize(
    ("default", "given", "result"),
    [
        (1, 2.5, 1),
        (1, float("nan"), 1),
        (1.0, 10**400, 1.0),
        (1.0, "2", 1.0),
        (True, 7, True),
        ("a", 2, "a"),
        ({"b", "a", "c"}, "gone", "a"),
        ({10, 2}, 3, 2),
        (set(), "a", ""),
        (Vector((1, 2)), Vector((1, 2, 3)), Vector((1, 2))),
        ((1.0, 2.0), "ab", [1.0, 2.0]),
    ],
)
def test_a_value_that_does_not_fit_gives_way(default, given, result):
    defaults, edited = {"Key": default}, {"Key": given}
    assert component_arguments(defaults, edited) == component_arguments(defaults, {})
    assert component_arguments(defaults, edited) == {"Key": result}
    assert unfit_arguments(defaults, edited) == ["Key"]


def test_data_blocks(scene):
    defaults, obj = dict.fromkeys("ABCD", bpy.types.Object), empty("Hero")
    args = component_arguments(defaults, {"A": obj, "B": scene, "C": None})
    assert args == {"A": obj}
    assert [args[key] for key in "BCD"] == [None] * 3
    with pytest.raises(KeyError):
        args["E"]


def test_each_component_gets_its_own_copies_in_the_scripts_order():
    shared = object()
    defaults, edited = {"V": Vector((0, 0)), "L": [[shared]]}, {"Extra": {"a": []}}
    first = component_arguments(defaults, edited)
    first["V"].x = 1
    first["L"][0].append(1)
    first["Extra"]["a"].append(1)
    assert list(component_arguments(defaults, edited).items()) == [
        ("V", Vector((0, 0))), ("L", [[shared]]), ("Extra", {"a": []})
    ]  # fmt: skip
