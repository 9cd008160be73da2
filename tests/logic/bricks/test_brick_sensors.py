"""Sensors: when each is true, and when it fires."""

import itertools
import math
import random

import bpy
import numpy as np
import pytest

import build
from playgraph.runtime.logic.bricks.sensor import SCA_ISensor
from playgraph.runtime.scene.physics.contact_events import ContactEvents
from wiring import (
    actuator,
    as_body,
    controller,
    count,
    key,
    problems,
    sensor,
    series,
    wire,
    with_properties,
)

LOG = """
def note(cont):
    tick = round(bge.logic.getFrameTime() * 60)
    log = bge.logic.globalDict.setdefault(cont.owner.name, [])
    log.append((tick, cont.sensors[0].positive))
"""
NOTE = controller("PYTHON", mode="MODULE", function="log.note")


@pytest.fixture
def logged(script):
    """`logged(sensor)` makes an object that notes each firing in the global dictionary."""
    script("log.py", LOG)
    return lambda brick, obj=None: wire(obj or build.add("Own"), (brick, NOTE))


def fired(game, name="Own"):
    return game.global_dict.get(name, [])


def polled(levels, pulse_true, pulse_false, skip, level, tap, invert):
    """The definition: every tick, with a counter for each kind of pulse."""
    last, state, waited, log = invert, False, 0, []
    for tick, now in enumerate(levels, 1):
        before, state = state, now != invert
        if fires := now != last or (tick == 1 and (level or now)):
            fires, last = state or not tap, now
            waited = 0 if fires else (waited + 1) % (skip + 1)
        else:
            waited = (waited + 1) % (skip + 1)
            fires = not waited and (pulse_true if state else pulse_false and not tap)
        if tap and not fires:
            fires, state = before, False
        log += [(tick, state)] * (fires or (level and tick == 1))
    return log


def test_pulse_skip_level_tap_and_invert_in_every_mix_seed_1(begin, logged):
    dice, on_off = random.Random(1), (False, True)
    levels = list(itertools.accumulate((dice.random() < 0.25 for _ in range(80)), bool.__xor__))
    names = "pulse_true", "pulse_false", "skip", "level", "tap", "invert"
    mixes = list(itertools.product(on_off, on_off, (0, 1, 3), on_off, on_off, on_off))
    for mix in mixes:
        logged(key("W", **dict(zip(names, mix, strict=True))), build.add(str(mix)))
    game, _, _ = begin()
    for is_down in levels:
        (game.input.press if is_down else game.input.release)("W")
        game.step()
    for mix in mixes:
        assert fired(game, str(mix)) == polled(levels, *mix), mix


@pytest.mark.parametrize(
    ("brick", "expected"),
    [
        (sensor("ALWAYS"), [(1, True)]),
        (sensor("ALWAYS", invert=True), [(1, False)]),
        (sensor("ALWAYS", tap=True), [(1, True), (2, False)]),
        (sensor("ALWAYS", pulse_true=True, skip=3), [(1, True), (5, True), (9, True)]),
        (sensor("DELAY", delay=3), [(4, True)]),
        (sensor("DELAY", delay=2, duration=3), [(3, True), (6, False)]),
        (sensor("DELAY", delay=3, repeat=True), [(4, True), (8, True)]),
        (
            sensor("DELAY", delay=1, duration=2, repeat=True),
            [(2, True), (4, False), (6, True), (8, False), (10, True)],
        ),
    ],
)
def test_the_sensors_of_time(begin, logged, brick, expected):
    logged(brick)
    game, _, _ = begin()
    game.step(10)
    assert fired(game) == expected


def test_random_is_fair_and_the_same_in_every_play(begin, logged):
    logged(sensor("RANDOM", seed=7))
    logged(sensor("RANDOM", seed=8, skip=2), build.add("Slow"))
    (first, *_), (second, *_) = begin(), begin()
    first.step(300)
    second.step(300)
    assert first.global_dict == second.global_dict
    assert 120 < len(fired(first)) < 180
    assert 30 < len(fired(first, "Slow")) < 70
    assert {tick % 3 for tick, _ in fired(first, "Slow")} == {0}


def test_modifiers_quick_taps_and_any_key(begin, logged):
    logged(key("S", modifier_1="LEFT_CTRL"))
    logged(sensor("KEYBOARD", all_keys=True), build.add("Any"))
    game, _, _ = begin()
    for change in ("+S", "+LEFT_CTRL", "-S", "+S -S", "", "-LEFT_CTRL"):
        for each in change.split():
            (game.input.press if each[0] == "+" else game.input.release)(each[1:])
        game.step()
    assert fired(game) == [(2, True), (3, False), (4, True), (5, False)]
    assert fired(game, "Any") == [(1, True), (2, True), (3, True), (4, True), (6, False)]
    assert {"S", "LEFT_CTRL"} <= game._session.tick_input.polled


def test_typing_is_logged_as_it_is_typed(begin):
    brick = sensor("KEYBOARD", log_toggle="on", log_target="name")
    wire(with_properties(build.add("Own"), on=True, name=""), (brick,))
    game, _, objects = begin()
    game.input.type_text('Zoë "1+1"x')
    game.step()
    game.input.press("BACK_SPACE")
    game.step(3)
    objects["Own"]["on"] = False
    game.input.type_text("no")
    game.step()
    assert objects["Own"]["name"] == 'Zoë "1+1"'


def test_a_key_let_go_in_a_suspended_scene_is_noticed_afterwards(begin, logged):
    logged(key("W"))
    game, bge, _ = begin()
    game.input.press("W")
    game.step()
    bge.logic.getCurrentScene().suspend()
    game.input.release("W")
    game.step(4)
    bge.logic.getCurrentScene().resume()
    game.step()
    assert fired(game) == [(1, True), (6, False)]


def test_buttons_wheel_and_movement(begin, logged):
    for mode in ("RIGHT_BUTTON", "WHEEL_UP", "MOVEMENT"):
        logged(sensor("MOUSE", mode=mode), build.add(mode))
    game, bge, objects = begin()
    game.input.press("RIGHTMOUSE")
    for x in (10, 20):
        game.input.press("WHEELUPMOUSE")
        game.input.move_mouse(x, 5)
        game.step()
    assert objects["MOVEMENT"].sensors[0].position == [20, 5]
    bge.render.setMousePosition(50, 50)  # The player has not moved it.
    game.step(3)
    assert fired(game, "RIGHT_BUTTON") == [(1, True)]
    assert fired(game, "WHEEL_UP") == fired(game, "MOVEMENT") == [(1, True), (2, True), (3, False)]


def test_over_and_over_any(begin, logged):
    build.camera(location=(0, 0, 20))
    logged(sensor("MOUSE", mode="OVER"), build.cube("Left", location=(-3, 0, 0)))
    with_properties(build.cube("Right", location=(3, 0, 0)), prize=1)
    logged(sensor("MOUSE", mode="OVER_ANY", each_object=True), build.add("Any"))
    logged(sensor("MOUSE", mode="OVER_ANY", property="prize"), build.add("Prize"))
    game, _, objects = begin()
    game.step()
    for x in (-3, 3):
        game.input.move_mouse(*game.world_to_screen((x, 0.5, 1))[:2])
        game.step()
    found = objects["Any"].sensors[0]
    assert found.hitObject is objects["Right"] and found.hitNormal[:] == (0, 0, 1)
    assert found.hitPosition[:] == pytest.approx((3, 0.5, 1), abs=1e-4)
    objects["Right"].worldPosition.y = 9
    game.step()
    assert fired(game, "Left") == [(2, True), (3, False)]
    assert fired(game, "Any") == [(2, True), (3, True), (4, False)]
    assert fired(game, "Prize") == [(3, True), (4, False)]


def test_messages_arrive_a_tick_later_by_subject_and_name(begin, logged):
    logged(sensor("MESSAGE", subject="hit"))
    logged(sensor("MESSAGE"), build.add("All"))
    send = actuator("MESSAGE", mode="PROPERTY", subject="hit", body="alive", to="Own")
    wire(with_properties(build.add("Gun"), alive=True), (key("F", pulse_true=True), send))
    game, bge, objects = begin()
    game.input.press("F")
    game.step(2)
    assert objects["Own"].sensors[0].bodies == ["TRUE"]
    game.input.release("F")
    bge.logic.sendMessage("other")
    game.step(3)
    assert fired(game) == [(2, True), (3, True), (4, False)]
    assert fired(game, "All") == [(3, True), (4, False)]


@pytest.mark.parametrize(
    ("mode", "value", "true_for", "false_for"),
    [
        ("EQUAL", "3", [3, 3.0, "3", np.float32(3)], [4, "3.0", True, np.ones(2)]),
        ("EQUAL", "0.1", [0.1, 0.10000000149011612], [0.1001, 0]),
        ("EQUAL", "true", [True, "true"], [False, "True"]),
        ("NOT_EQUAL", "a b", ["a", 0], ["a b"]),
        ("LESS", "0.1", [0, -5.5, "0.05"], [0.1, 0.10000000149011612, 1]),
        ("GREATER", "-2", [-1, 0.0, np.ones(2), 10**400], [-2, -3]),
        ("INTERVAL", "2", [2, 3.5, 5], [1.9, 6]),
    ],
)
def test_the_tests_of_a_property(begin, mode, value, true_for, false_for):
    wire(build.add("Own"), (sensor("PROPERTY", mode=mode, property="p", value=value, most="5"),))
    game, _, objects = begin()
    for given in (*true_for, *false_for):
        game.objects["Own"]["p"] = given
        game.step()
        assert objects["Own"].sensors[0].positive == any(given is each for each in true_for), given


def test_changes_timers_and_keyed_properties_are_noticed(begin, logged):
    logged(sensor("PROPERTY", mode="CHANGED", property="p"), with_properties(build.add("Own"), p=1))
    timer = with_properties(build.add("Timer"), t=0.0)
    logged(sensor("PROPERTY", mode="GREATER", property="t", value="0.09"), timer)
    timer.playgraph.timers.add().name = "t"
    keyed = build.add("Keyed")
    build.key(keyed, '["k"]', {1: 0.0, 5: 10.0})
    logged(sensor("PROPERTY", mode="GREATER", property="k", value="4.5"), keyed)
    game, _, objects = begin()
    for value in (1, 2, 3, 3, 3, [1], None, None):
        if value:
            objects["Own"]["p"] = value
        game.step()
    objects["Own"]["p"].append(2)
    game.step()
    assert fired(game) == [(2, True), (4, False), (6, True), (7, False), (9, True)]
    assert fired(game, "Timer") == fired(game, "Keyed") == [(6, True)]


def test_collision_by_property_and_material(begin, logged):
    floor = with_properties(build.cube("Floor", location=(0, 0, -1), scale=(9, 9, 1)), ground=1)
    floor.data.materials.append(bpy.data.materials.new("Ice"))
    logged(sensor("COLLISION"), floor)
    for x, (name, values) in enumerate(
        {"A": {"property": "ground"}, "B": {"material": "Ice"}, "C": {"property": "lava"}}.items()
    ):
        box = as_body(build.cube(name, location=(3 * x, 0, 1.1)), "DYNAMIC")
        logged(sensor("COLLISION", **values), box)
    game, _, objects = begin()
    game.step(200)  # By now they sleep.
    assert [each.name for each in objects["Floor"].sensors[0].hitObjectList] == ["A", "B", "C"]
    assert objects["B"].sensors[0].hitMaterial == "Ice"
    objects["A"].worldPosition.z = 50
    game.step(3)
    (landed, _), *_ = fired(game, "A")
    assert 8 <= landed <= 11  # A fall of 0.1 m takes 8.6 ticks.
    assert fired(game, "A") == [(landed, True), (202, False)]
    assert fired(game, "B") == fired(game, "Floor") == [(landed, True)]
    assert fired(game, "C") == []


@pytest.mark.parametrize("by", ["brick", "callback"])
def test_a_bullet_that_ends_as_it_hits_is_felt_once(begin, scene, by):
    scene.gravity = 0, 0, 0
    foe = with_properties(build.cube("Foe"), n=0)
    wire(foe, (sensor("COLLISION", pulse_true=True), count()))
    bullet = as_body(build.cube("Bullet", location=(2.5, 0, 0)), "DYNAMIC")
    if by == "brick":
        wire(bullet, (sensor("COLLISION"), actuator("EDIT_OBJECT", mode="END")))
    game, _, objects = begin()
    bullet = objects["Bullet"]
    bullet.worldLinearVelocity = -6, 0, 0
    if by == "callback":
        bullet.collisionCallbacks.append(lambda other: bullet.endObject())
    game.step(20)
    assert bullet.invalid and objects["Foe"]["n"] == 1


def test_keys_that_hide_a_wall_or_are_played_again_are_noticed(begin, scene):
    scene.render.fps = 60
    wall = build.cube("Wall", location=(0, 3, 0))
    build.key(wall, "hide_viewport", {1: False, 4: True, 6: False})
    own = build.add("Own")
    build.key(own, '["k"]', {1: 0.0, 3: 5.0})
    wire(own, (sensor("RAY"), sensor("PROPERTY", mode="GREATER", property="k", value="4")))
    game, _, objects = begin()
    ray, high = objects["Own"].sensors
    assert series(game, 7, lambda: ray.positive) == [True] * 3 + [False] * 2 + [True] * 2
    objects["Own"]["k"] = 0.0
    assert series(game, 3, lambda: high.positive) == [False] * 3
    objects["Own"].playAction("OwnAction", 1, 3)
    assert series(game, 5, lambda: high.positive)[-1]


def test_a_key_pressed_in_a_suspended_scene_does_not_fire_afterwards(begin, logged):
    logged(key("W"))
    game, bge, _ = begin()
    game.step()
    bge.logic.getCurrentScene().suspend()
    game.input.press("W")
    game.step()
    bge.logic.getCurrentScene().resume()
    game.step(2)
    assert fired(game) == []


def test_a_collision_sensor_that_can_feel_nothing_says_so(begin):
    wire(build.cube("Own"), (sensor("COLLISION"),))
    game, _, _ = begin()
    game.step()
    assert problems(game) == [
        'Own: its sensor "Collision" feels nothing, since static objects do not collide'
    ]


def test_near_holds_until_the_reset_distance(begin):
    wire(build.cube("Own"), (sensor("NEAR", property="foe", distance=3, reset_distance=5),))
    foe = with_properties(build.cube("Foe"), foe=1)
    foe.playgraph.invisible = True
    build.cube("Friend")
    game, _, objects = begin()
    near, states = objects["Own"].sensors[0], []
    for x in (9, 4.1, 3.9, 5.9, 6.1, 5, 2):
        objects["Foe"].worldPosition.x = x
        states += series(game, 1, lambda: near.positive)
    assert states == [False, False, True, True, False, False, True]
    assert near.hitObjectList == [objects["Foe"]]
    del objects["Foe"]["foe"]
    assert series(game, 1, lambda: near.positive) == [False]
    objects["Friend"]["foe"] = 1
    assert series(game, 1, lambda: near.hitObject) == [objects["Friend"]]


def test_near_measures_to_a_skin_as_it_is_posed(begin):
    wire(build.add("Own", location=(0, 6, 0)), (sensor("NEAR", property="foe", distance=2),))
    foe = with_properties(build.add("Foe", build.cube_mesh().copy()), foe=1)
    build.skin(foe, build.armature("Rig"), "Fore")
    build.shape_key(foe, lambda point: (0, 5, 0), {1: 0.0, 5: 1.0, 9: 0.0})
    game, _, objects = begin()
    near, skin = objects["Own"].sensors[0], game.objects["Foe"]
    expected, states = [], []
    for _ in range(25):
        expected.append(skin.node.bounding_box[1, 1] >= 4)
        states += series(game, 1, lambda: near.positive)
    assert states == expected and len(set(states)) == 2


def test_near_with_no_property_finds_bodies(begin):
    wire(build.add("Own"), (sensor("NEAR", distance=5),))
    build.cube("Wall", location=(3, 0, 0))
    as_body(build.cube("Crate", location=(-3, 0, 0)), "DYNAMIC")
    game, _, objects = begin()
    game.step()
    assert objects["Own"].sensors[0].hitObjectList == [objects["Crate"]]


def test_a_ray_is_blocked_unless_it_is_an_x_ray(begin):
    ways = {
        "Plain": {},
        "Blocked": {"property": "goal"},
        "X": {"property": "goal", "xray": True},
        "Gold": {"material": "Gold", "xray": True},
        "Short": {"distance": 1.5},
    }
    rays = [sensor("RAY", name, **{"axis": "X", "distance": 9} | ways[name]) for name in ways]
    wire(build.cube("Own", rotation_euler=(0, 0, math.pi / 2)), rays)
    build.cube("Wall", location=(0, 3, 0))
    goal = with_properties(build.cube("Goal", location=(0, 6, 0)), goal=1)
    goal.data.materials.append(bpy.data.materials.new("Gold"))
    game, _, objects = begin()
    sensors = objects["Own"].sensors

    def hits():
        return [each.hitObject and each.hitObject.name for each in sensors]

    assert series(game, 1, hits) == [["Wall", None, "Goal", "Goal", None]]
    assert sensors["X"].hitPosition[:] == pytest.approx((0, 5, 0), abs=1e-5)
    objects["Wall"].suspendPhysics()
    assert series(game, 1, hits) == [["Goal", "Goal", "Goal", "Goal", None]]


@pytest.mark.parametrize("seed", [1, 2])
def test_near_radar_and_ray_miss_no_movement(begin, seed):
    dice = random.Random(seed)

    def anywhere():
        return [dice.uniform(-5, 5), dice.uniform(-5, 5), 0.0]

    bricks = [
        sensor("NEAR", property="dot", distance=2.5, reset_distance=0),
        sensor("RADAR", property="dot", angle=1.5, distance=4),
        sensor("RAY", distance=4),
    ]
    for number in range(6):
        wire(build.add(f"Eye {number}", location=anywhere()), bricks)
    with_properties(build.add("Dot", hide_viewport=True), dot=1)
    build.cube("Box", hide_viewport=True)
    game, bge, objects = begin()
    eyes, things, seen = list(objects), [], set()
    for _ in range(120):
        match dice.randrange(4) if things else 0:
            case 0:
                things.append(bge.logic.getCurrentScene().addObject(dice.choice(["Dot", "Box"])))
                things[-1].worldPosition = anywhere()
            case 1:
                things.pop(dice.randrange(len(things)))._obj.destroy()
            case 2:
                dice.choice(things + eyes).worldPosition = anywhere()
            case 3:
                dice.choice(eyes).applyRotation((0, 0, dice.uniform(0, 6)))
        game.step()
        for eye in eyes:
            ways = [eye.getVectTo(each) for each in things if "dot" in each]
            ahead = eye.worldPosition + eye.getAxisVect((0, 4, 0))
            expected = (
                any(gap <= 2.5 for gap, _, _ in ways),
                any(way.y >= math.cos(0.75) and gap * way.y <= 4 for gap, _, way in ways),
                eye.rayCast(ahead)[0] is not None,
            )
            assert tuple(each.positive for each in eye.sensors) == expected
            seen |= set(enumerate(expected))
    assert len(seen) == 6


def test_idle_bricks_are_not_looked_at(begin, monkeypatch):
    build.camera(location=(0, 0, 20))
    idle = [
        sensor("ALWAYS"), key("W"), sensor("MOUSE"), sensor("MOUSE", "Over", mode="OVER"),
        sensor("COLLISION"), sensor("NEAR", property="far"), sensor("RADAR"), sensor("RAY"),
        sensor("DELAY", delay=1000), sensor("MESSAGE", subject="never"),
        sensor("PROPERTY", property="n", value="9"),
    ]  # fmt: skip
    wire(with_properties(build.cube("Own", location=(9, 0, 0)), n=0, m=0), (*idle, count()))
    as_body(with_properties(build.cube("Falling", location=(-50, 0, 0)), far=1), "DYNAMIC")
    with_properties(build.add("Beside", location=(9, 0, 0)), far=1)
    build.cube("Ahead", location=(9, 4, 0))
    as_body(build.cube("Resting", location=(9, 0, 2)), "DYNAMIC")
    game, bge, objects = begin()
    game.step(200)
    assert all(objects["Own"].sensors[name].positive for name in ("Near", "Ray", "Collision"))
    looked_at = []
    monkeypatch.setattr(SCA_ISensor, "_evaluate", lambda self, tick: looked_at.append(self))
    monkeypatch.setattr(ContactEvents, "contacts_of", lambda _, entry: looked_at.append(entry))
    game.input.press("Q")
    bge.logic.sendMessage("other")
    objects["Own"]["m"] = 1
    game.step(20)
    assert looked_at == []
    assert not game._session.main.bricks.active
