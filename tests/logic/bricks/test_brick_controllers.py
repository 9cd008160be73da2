"""Controllers, states, links between objects, and copies."""

import itertools
import random

import pytest

import build
import playgraph
from playgraph.runtime.blend.settings import End
from playgraph.runtime.logic.bricks.expression import parse
from wiring import actuator, controller, count, key, problems, sensor, series, wire, with_properties

ALWAYS, PULSE = sensor("ALWAYS"), sensor("ALWAYS", "Pulse", pulse_true=True)
GATES = {
    "AND": all,
    "OR": any,
    "NAND": lambda keys: not all(keys),
    "NOR": lambda keys: not any(keys),
    "XOR": lambda keys: sum(keys) == 1,
    "XNOR": lambda keys: sum(keys) != 1,
    "EXPRESSION": lambda keys: keys[0] and not (keys[1] or keys[2]),
}


def test_truth_tables(begin):
    for kind in GATES:
        values = {"expression": "A AND NOT (B || C) and lives > 0"} if kind == "EXPRESSION" else {}
        level = actuator("PROPERTY", mode="LEVEL", property="on")
        chain = *(key(each, level=True) for each in "ABC"), controller(kind, **values), level
        wire(with_properties(build.add(kind), lives=1), chain)
    game, _, objects = begin()
    for keys in itertools.product((False, True), repeat=3):
        for name, is_down in zip("ABC", keys, strict=True):
            (game.input.press if is_down else game.input.release)(name)
        game.step()
        assert {kind: objects[kind]["on"] for kind in GATES} == {
            kind: gate(keys) for kind, gate in GATES.items()
        }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4", 3), ("(1 + 2) * -3", -9), ("10 - 3 - 2", 5), ("-7 / 2", -3),
        ("7 / 2.", 3.5), ("-7 % 3", -1), ("1e2 + .5", 100.5), ("+n", 3), ("n = 3", True),
        ("n != 3 | n >= 3 && n <= 3", True), ("!0 + 1", 2), ("not n > 5", True),
        ("TRUE and False", False), ('"a (b" + n', "a (b3"), ("name == 'Zoë'", True),
        ("größe == 0.1", True), ('IF(n > 1, "many", "one")', "many"), ("if(0, 1)", False),
        ("Key.001", True), ("\u201cx\u201d", "x"), ("n \u2212 1\u00a0\n", 2),
        ("false and 1/0", False), ("'a' + \u201cb\u201d + \u201cc's\u201d", "abc's"),
    ],
)  # fmt: skip
def test_expressions(text, expected):
    names = {"n": 3, "name": "Zoë", "größe": 0.10000000149011612, "Key.001": True}
    result = parse(text)(names.__getitem__)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (" ", "it is empty"), ("1 +", "it ends where a value should be"),
        ("(1", "it ends where ')' should be"), ("1 2", "it has 2 where the end should be"),
        ("1 / 0", "it divides by zero"), ('"a" * 2', "* needs numbers, not the text 'a'"),
        ("missing", "missing is neither one of its sensors nor a property"),
        ("__import__('os')", "it has '(' where the end should be"),
        ("(" * 999, "it has more than 200 parts"), ("1e999 - 1", "a number in it is too large"),
    ],
)  # fmt: skip
def test_a_faulty_expression_is_off_and_says_why(begin, text, why):
    chain = PULSE, controller("EXPRESSION", expression=text), count()
    wire(with_properties(build.add("Own"), n=0), chain)
    game, _, objects = begin()
    game.step(3)
    (problem,) = problems(game)
    assert problem.startswith('Own: its controller "Expression" is off') and problem.endswith(why)
    assert objects["Own"]["n"] == 0


def test_any_text_gives_a_value_or_a_clear_error_seed_3():
    parts = [*"()+-*/%,!<>=&|\"'. \0é", "1", "9" * 30, "0", "2.5", "e", "n", "if(", "not ", " and "]
    dice, values = random.Random(3), 0
    texts = ["".join(dice.choices(parts, k=dice.randrange(1, 9))) for _ in range(5000)]
    for text in (*texts, "-" * 199 + "1", "(" * 99 + "1" + ")" * 99, "9" * 5000):
        try:
            assert isinstance(parse(text)(lambda name: 2), int | float | str)
            values += 1
        except playgraph.InvalidValueError:
            pass
    assert values > 200


def test_a_script_runs_from_the_top_and_drives_its_actuators(begin, script):
    text = script(
        "walk (v2).txt",
        """
        cont = bge.logic.getCurrentController()
        assert __name__ == "__main__" and "move" not in globals()
        move, go = cont.actuators["Motion"], cont.sensors["W"]
        cont.owner["seen"] = go.status, go.triggered, cont.sensors["Always"].triggered
        move.dLoc = [0.0, cont.owner["speed"], 0.0]
        cont.activate(move) if go.positive else cont.deactivate("Motion")
        """,
    )
    chain = key("W"), ALWAYS, controller("PYTHON", text=text), actuator("MOTION")
    wire(with_properties(build.add("Own"), speed=0.5), chain)
    game, bge, objects = begin()
    own = objects["Own"]
    game.step()
    assert own["seen"] == (bge.logic.KX_SENSOR_INACTIVE, False, True)
    game.input.press("W")
    game.step(4)
    assert own["seen"] == (bge.logic.KX_SENSOR_JUST_ACTIVATED, True, False)
    assert own.sensors["W"].status == bge.logic.KX_SENSOR_ACTIVE
    game.input.release("W")
    game.step(4)
    assert own["seen"][0] == bge.logic.KX_SENSOR_JUST_DEACTIVATED
    assert own.worldPosition.y == 2.0
    with pytest.raises(playgraph.PlaygraphError, match="no Python controller is running"):
        bge.logic.getCurrentController()


def test_priority_controllers_run_first_and_functions_need_no_argument(begin, script):
    script("game.py", "def note(): bge.logic.order.append(bge.logic.getCurrentController().name)")
    for name in "ABC":
        values = {"mode": "MODULE", "function": "game.note", "priority": name == "C"}
        wire(build.add(name), (ALWAYS, controller("PYTHON", name, **values)))
    game, bge, _ = begin()
    bge.logic.order = []
    game.step(2)
    assert bge.logic.order == ["C", "A", "B"]


def test_a_failing_script_names_its_line_and_stops_nothing_else(begin, script):
    text = script("bad", "own = bge.logic.getCurrentController().owner\n1 / (own['n'] - 1)")
    chains = (PULSE, controller("PYTHON", "Brain", text=text)), (PULSE, count())
    wire(with_properties(build.add("Own"), n=0), *chains)
    game, _, objects = begin()
    with pytest.raises(playgraph.ScriptError, match='"Own", Brain, in bad, line 3: ZeroDivision'):
        game.step(5)
    game.step(2)
    assert objects["Own"]["n"] == 4


@pytest.mark.parametrize(
    ("function", "why"),
    [
        ("game.nothing", '"game.py" has no function nothing'),
        ("absent.main", 'There is no text "absent.py"'),
        ("game", "write it as module.function"),
    ],
)
def test_a_function_that_is_not_there_is_told_once(begin, script, function, why):
    script("game.py", "")
    wire(build.add("Own"), (PULSE, controller("PYTHON", mode="MODULE", function=function)))
    game, _, _ = begin()
    with pytest.raises(playgraph.ScriptError, match=why):
        game.step()
    game.step(2)


def test_without_consent_only_python_controllers_are_skipped(begin, script):
    chains = (ALWAYS, controller("PYTHON", text=script("a", "raise SystemExit"))), (PULSE, count())
    wire(with_properties(build.add("Own"), n=0), *chains)
    game, _, objects = begin(scripts="skip")
    game.step(3)
    assert objects["Own"]["n"] == 3
    assert problems(game) == ['Own: its Python controller "Python" was skipped']


def test_leaving_a_state_stops_its_actuators_and_entering_one_starts_its_sensors_anew(begin):
    def go_to(bits):
        return actuator("STATE", f"To {bits}", states=bits)

    wire(
        build.add("Own"),
        (ALWAYS, actuator("MOTION", location=(1, 0, 0))),
        (sensor("DELAY", "Wait", delay=2), go_to(2)),
        (sensor("DELAY", "Rest", delay=1), controller("AND", "Resting", state=2), go_to(1)),
    )
    game, _, objects = begin()
    own = objects["Own"]
    assert series(game, 8, lambda: (own.state, own.worldPosition.x)) == [
        (1, 1), (1, 2), (2, 3), (2, 3), (1, 3), (1, 4), (1, 5), (2, 6),
    ]  # fmt: skip


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize("level", [False, True])
def test_only_a_level_sensor_fires_for_a_key_that_is_down_as_a_state_begins(
    begin, level, is_shared
):
    held = key("W", level=level)
    chains = [(held, controller("AND", state=2), count())] + [(held,)] * is_shared
    wire(with_properties(build.add("Own"), n=0), *chains)
    game, _, objects = begin()
    game.input.press("W")
    game.step(3)
    objects["Own"].state = 2
    game.step(3)
    assert objects["Own"].sensors["W"].positive and objects["Own"]["n"] == level


def test_state_operations(begin):
    modes = "ADD", "REMOVE", "CHANGE"
    for mode in modes:
        wire(build.add(mode), (ALWAYS, actuator("STATE", mode=mode, states=0b110)), state=0b011)
    game, _, objects = begin()
    game.step()
    assert [objects[mode].state for mode in modes] == [0b111, 0b001, 0b101]


def test_links_between_objects_end_with_them(begin):
    door = wire(build.add("Door"), (actuator("MOTION", location=(0, 0, 1)),))
    brain = wire(build.add("Brain"), (controller("OR"), End("ACTUATOR", "Motion", door)))
    wire(build.add("Button"), (key("E"), End("CONTROLLER", "Or", brain)))
    game, _, objects = begin()
    game.input.press("E")
    game.step(2)
    objects["Button"].endObject()
    game.step()
    assert objects["Brain"].controllers["Or"].sensors == []
    objects["Brain"].endObject()
    game.step(5)
    assert objects["Door"].worldPosition.z == 4  # As it did, it works once more.


def test_a_link_that_is_stored_at_both_ends_counts_once(begin):
    button, brain = build.add("Button"), with_properties(build.add("Brain"), n=0)
    wire(button, (PULSE, End("CONTROLLER", "Xor", brain)))
    wire(brain, (End("SENSOR", "Pulse", button), controller("XOR"), count()))
    with_properties(build.add("Twin"), n=0).playgraph.logic = brain.playgraph.logic
    game, _, objects = begin()
    game.step(3)
    assert (objects["Brain"]["n"], objects["Twin"]["n"]) == (3, 3)


def test_copies_have_their_own_bricks_and_link_among_themselves(begin):
    score = wire(with_properties(build.add("Score"), n=0), (count(),))
    tank = build.add("Tank", hide_viewport=True)
    turret = build.add("Turret", parent=tank, hide_viewport=True)
    wire(turret, (actuator("MOTION", location=(1, 0, 0)),))
    wire(tank, (ALWAYS, End("ACTUATOR", "Motion", turret), End("ACTUATOR", "Count n", score)))
    game, bge, objects = begin()
    scene = bge.logic.getCurrentScene()
    game.step(2)
    first = scene.addObject("Tank")
    scene.objectsInactive["Turret"].actuators[0].dLoc.x = 2
    second, third = scene.addObject("Tank"), scene.addObject("Tank")
    third.state = 2
    game.step(3)
    assert [each.children[0].localPosition.x for each in (first, second, third)] == [3, 6, 0]
    assert scene.objectsInactive["Turret"].localPosition.x == 0
    assert objects["Score"]["n"] == 1  # Both turned it on in the same tick.
    assert first.controllers[0].actuators[0].owner is first.children[0]


def test_each_instance_of_a_collection_runs_its_own(begin):
    kit = build.collection("Kit")
    lamp = wire(with_properties(build.add("Lamp", into=kit), n=0), (count(),))
    wire(build.add("Switch", into=kit), (PULSE, End("ACTUATOR", "Count n", lamp)))
    for name in "AB":
        build.instance(name, kit)
    game, _, objects = begin()
    game.step(2)
    objects["B"].groupMembers["Switch"].state = 0
    game.step(2)
    assert [objects[name].groupMembers["Lamp"]["n"] for name in "AB"] == [4, 2]


def test_settings_are_read_written_and_checked(begin):
    wire(with_properties(build.add("Own"), n=0), (key("W"), count()), (sensor("RADAR", angle=1),))
    game, bge, objects = begin()
    own = objects["Own"]
    keys, radar = own.sensors
    assert (keys.key, radar.axis) == (bge.events.WKEY, bge.logic.KX_RADAR_AXIS_POS_Y)
    assert radar.angle == pytest.approx(57.29578) and isinstance(radar, bge.types.KX_RadarSensor)
    game.input.press("SPACE")
    game.step()
    keys.key, keys.usePosPulseMode, keys.skippedTicks = bge.events.SPACEKEY, True, 1
    own.actuators[0].value = "10"
    game.step(4)
    assert own["n"] == 20
    for name, value in {"skippedTicks": -1, "key": "W", "targetProperty": 1}.items():
        with pytest.raises(playgraph.InvalidValueError, match=f'"Own": {name} of W must be'):
            setattr(keys, name, value)
    with pytest.raises(AttributeError, match="no attribute 'Key'"):
        keys.Key = 1
    with pytest.raises(playgraph.InvalidValueError, match="state"):
        own.state = 1 << 30
