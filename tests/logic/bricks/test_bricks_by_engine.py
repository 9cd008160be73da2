"""Where bricks differ by the engine that a game came from, and what only old games have."""

import wave

import bpy
import pytest

import build
from playgraph.runtime.blend import settings
from playgraph.runtime.logic.bricks.expression import parse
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

ALWAYS = sensor("ALWAYS")


@pytest.fixture(params=list(settings.ENGINES))
def by_engine(request, scene):
    """Plays the scene as each engine. `by_engine(a, b, c, d)` gives that engine's value."""
    settings.ensure_registered()
    scene.playgraph.engine, scene.render.fps = request.param, 60
    return lambda *values: values[settings.ENGINES[request.param].column]


def slider(name, **values):
    """An object whose x is the frame of its action, from 0 to 4, and that action."""
    settings.ensure_registered()
    obj = build.add(name, **values)
    build.key(obj, "location", {0: (0, 0, 0), 4: (4, 0, 0)})
    obj.playgraph.animation_start = "STOPPED"
    return obj, obj.animation_data.action


def test_actions(begin, by_engine):
    swing, action = slider("Swing")
    wire(swing, (key("A"), actuator("ACTION", mode="PING_PONG", action=action, end=2)))
    for name, priority in (("Equal", 0), ("Lower", 1)):
        idle = actuator("ACTION", "Idle", mode="LOOP_STOP", action=action, end=2, priority=priority)
        hit = actuator("ACTION", "Hit", action=action, start=3, end=4)
        wire(slider(name)[0], (ALWAYS, idle), (key("A"), hit))
    game, bge, objects = begin()
    game.step()
    game.input.press("A")
    frames = series(game, 7, lambda: objects["Swing"].worldPosition.x)
    game.input.release("A")
    frames += series(game, 4, lambda: objects["Swing"].worldPosition.x)
    one_way, to_and_fro = "01222222222", "01221001222"
    assert "".join(f"{x:.0f}" for x in frames) == by_engine(
        one_way, to_and_fro, to_and_fro, one_way
    )
    resumed = [objects[name].isPlayingAction() for name in ("Equal", "Lower")]
    assert resumed == by_engine([True, True], [True, False], [False, False], [False, False])
    brick = objects["Swing"].actuators[0]
    brick.mode = bge.logic.KX_ACTIONACT_PINGPONG
    game.input.press("A")
    game.step()
    game.input.release("A")
    game.step(9)
    assert objects["Swing"].isPlayingAction() == by_engine(False, False, True, False)
    assert brick.mode == bge.logic.KX_ACTIONACT_PINGPONG


def test_sensors_and_the_order_of_controllers(begin, by_engine, script):
    log = script(
        "log.py",
        """
        cont = bge.logic.getCurrentController()
        cont.owner.state = 2
        bge.logic.globalDict.setdefault("log", []).append(cont.name * cont.sensors[0].positive)
        """,
    )
    first, second, third = (controller("PYTHON", name, text=log) for name in ("a", "b", "key"))
    wire(build.add("A"), (ALWAYS, first), (ALWAYS, second))
    wire(build.add("B"), (key("K"), third), (key("ESC"), controller("OR")))
    click = sensor("MOUSE"), controller("AND", state=2), count("click")
    own = with_properties(build.add("Own"), up=0, click=0)
    wire(own, (key("U", invert=True), count("up")), click, (sensor("DELAY"), controller("OR")))
    game, bge, objects = begin()
    game.input.press("K")
    game.input.press("LEFTMOUSE")
    game.step()
    assert game.global_dict["log"] == by_engine(["a", "key"], *[["key", "a", "b"]] * 3)
    own = objects["Own"]
    own.state = 3
    game.step()
    assert (own["up"], own["click"]) == by_engine((1, 1), (1, 0), (0, 1), (0, 1))
    if by_engine(False, True, True, True):
        own.sensors["Delay"].delay = -5
        assert own.sensors["Delay"].delay == 0
    bge.logic.restartGame()
    game.step(2)
    assert game._session.exit_key == by_engine("ESC", "NONE", "NONE", "NONE")


def test_lifetimes_sounds_texts_and_walks(begin, by_engine, tmp_path):
    with wave.open(str(path := tmp_path / "song.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(b"\0\1" * 400_000)
    song = actuator("SOUND", sound=bpy.data.sounds.load(str(path)), use_3d=True, attenuation=2)
    add = actuator("EDIT_OBJECT", object=build.add("Spark", hide_viewport=True), time=12)
    show = actuator("PROPERTY", property="shown", value='"at\\n" + 0.5')
    wire(with_properties(build.add("Own"), shown=""), (ALWAYS, song, add, show))
    hero = as_body(build.cube("Hero", location=(9, 0, 0)), "CHARACTER")
    walk = actuator("MOTION", "Walk", mode="CHARACTER", location=(0, 0.5, 0))
    wire(hero, (ALWAYS, walk, actuator("MOTION", "Jump", mode="CHARACTER", jump=True)))
    game, _, objects = begin()
    game.step()
    own = objects["Own"]
    song, add, _ = own.actuators
    assert own["shown"] == by_engine("at\n0.5", *["at\n0.500000"] * 3)
    assert objects["Hero"].worldPosition.y == pytest.approx(by_engine(0.5, 0, 0, 0))
    assert add.time == by_engine(12, 10, 10, 12)
    assert series(game, 14, lambda: "Spark" in objects).count(True) == 11
    add.time = 5
    add.instantAddObject()
    assert add.time == 5 and series(game, 9, lambda: "Spark" in objects).count(True) == by_engine(
        4, 5, 5, 4
    )
    song.volume, (heard,) = -0.01, game.sounds
    assert (heard.volume, heard._voice.falloff.attenuation) == (0, 2)
    own.endObject()
    game.step()
    assert heard.playing == by_engine(True, False, False, False)


def test_old_expressions():
    old = settings.ENGINES["BGE"]
    cases = {"not 2 == 1": False, "2 * (1 + 2": 6, '"open': "open"}
    assert {text: parse(text, old)(dict) for text in cases} == cases


def test_keys_as_an_offset_or_a_force_and_what_children_play(begin, scene):
    scene.render.fps, scene.gravity = 60, (0, 0, 0)
    leader, action = slider("Leader")
    slider("Child", parent=leader)
    wire(leader, (ALWAYS, actuator("ACTION", action=action, children=True)))
    for name, local in (("World", False), ("Own", True)):
        obj = build.add(name, location=(10, 0, 1), rotation_euler=(0, 0, 1.5707964))
        step = actuator("ACTION", action=action, transform="OFFSET", local=local)
        wire(obj, (key("A"), step), (key("B"), actuator("ACTION", "Plain", action=action)))
    box = as_body(build.cube("Box", location=(0, 9, 0)), "RIGID_BODY", mass=1, linear_damping=0)
    wire(box, (ALWAYS, actuator("ACTION", action=action, transform="FORCE")))
    game, _, objects = begin()
    objects["Child"].playAction(action.name, 0, 4, speed=0.01)
    assert series(game, 3, lambda: objects["Child"].localPosition.x) == [0, 1, 2]
    for name, expected in (
        ("A", (14, 0, 1, 10, 4, 1)),
        ("A", (18, 0, 1, 10, 8, 1)),
        ("B", (4, 0, 0) * 2),
    ):
        game.input.press(name)
        game.step(7)
        game.input.release(name)
        game.step()
        places = (*objects["World"].worldPosition, *objects["Own"].worldPosition)
        assert places == pytest.approx(expected, abs=1e-5)
    assert objects["Box"].getLinearVelocity().x == pytest.approx((1 + 2 + 3 + 4) / 60)
    assert problems(game) == []


def test_suspending_the_physics_of_children(begin):
    root = as_body(build.cube("Root"), "STATIC")
    as_body(build.cube("Child", root, location=(5, 0, 0)), "STATIC")
    off = actuator("EDIT_OBJECT", mode="DYNAMICS", operation="SUSPEND_PHYSICS", children=True)
    wire(root, (ALWAYS, off))
    build.add("Eye", location=(5, 9, 0))
    game, _, objects = begin()
    assert objects["Eye"].rayCastTo("Child") == objects["Child"]
    game.step()
    assert objects["Eye"].rayCastTo("Child") is None


def test_placeholders_take_what_scripts_set_and_a_filter_warns_once(begin):
    kinds = [actuator("PLACEHOLDER", each, mode=each) for each in ("FILTER_2D", "VIBRATION")]
    stick = sensor("PLACEHOLDER", mode="JOYSTICK")
    wire(build.add("Own"), (sensor("ALWAYS", pulse_true=True), stick, controller("OR"), *kinds))
    game, bge, objects = begin()
    blur, rumble = objects["Own"].actuators
    blur.mode, blur.shaderText = bge.logic.RAS_2DFILTER_BLUR, "void main() {}"
    rumble.startVibration()
    with pytest.warns(UserWarning, match="Filter 2D") as warned:
        game.step(3)
    assert len(warned) == len(game.report) == 1
    assert objects["Own"].sensors[1].getButtonActiveList() == []


def test_the_game_actuator_starts_another_file(begin, tmp_path):
    second = build.add("Second")
    build.save(tmp_path / "two.blend")
    bpy.data.objects.remove(second)
    wire(build.add("First"), (ALWAYS, actuator("GAME", mode="START", file="//stale.blend")))
    game, bge, objects = begin()
    brick = objects["First"].actuators[0]
    brick.fileName = str(tmp_path / "two.blend")
    assert brick.mode == bge.logic.KX_GAME_START
    game.step(2)
    assert [each.name for each in game.objects] == ["Second"]
