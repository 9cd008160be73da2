"""The Joystick sensor, the Vibration actuator and `logic.joysticks`."""

import pytest

import build
from playgraph.runtime.blend import settings
from wiring import actuator, count, key, sensor, wire, with_properties

SENSORS = {
    "button": {"button": "B"},
    "any": {"all_events": True},
    "second": {"button": "B", "pad": 1},
    "stick": {"mode": "STICK", "stick": "RIGHT", "direction": "UP"},
    "moves": {"mode": "STICK", "stick": "RIGHT", "all_events": True},
    "trigger": {"mode": "AXIS", "axis": "LEFT_TRIGGER", "threshold": 0.5},
    "corner": {"mode": "DPAD", "dpad": "UP_LEFT"},
    "up": {"mode": "DPAD", "dpad": "UP"},
}


def pad_object(sensors):
    obj = with_properties(build.add("Pad"), **dict.fromkeys(sensors, 0))
    return wire(
        obj, *([sensor("JOYSTICK", name, **own), count(name)] for name, own in sensors.items())
    )


def test_each_event_fires_its_sensors(play):
    pad_object(SENSORS)
    game, bge = play()
    obj, given = game.objects["Pad"], game.input

    def fired(axes=(0,) * 6, *buttons):
        for each in buttons or [()]:
            given.set_joystick(0, axes, each)
        before = {name: obj[name] for name in SENSORS}
        game.step(3)
        return {name for name in SENSORS if obj[name] == before[name] + 1}

    rest = (0,) * 6
    assert fired() == set()
    assert fired(rest, [1], []) == {"button", "any"}  # A tap.
    assert fired((0, 0, 0, -0.2, 0.4, 0)) == set()
    assert fired((0, 0, 0, -0.3, 0.6, 0)) == {"stick", "moves", "trigger"}
    assert fired((0, 0, 0.5, -1, 1, 0)) == {"moves"}
    stick = bge.logic.getCurrentScene().objects["Pad"].sensors["stick"]
    assert (stick.axisValues, stick.axis) == ([0, 0, 16384, -32768, 32767, 0], [2, 1])
    assert fired(rest, [11]) == {"up", "any"}
    assert fired(rest, [11, 13]) == {"corner", "any"}
    assert (stick.hatValues, stick.getButtonActiveList(), stick.connected) == ([9], [11, 13], True)
    stick.axis, stick.threshold = [1, 0], 30000
    assert (fired((0.9, *rest[1:])), fired((0.95, *rest[1:]))) == (set(), {"stick"})
    given.unplug(0)
    game.step()
    assert not (stick.positive or stick.connected or stick.numButtons)


@pytest.mark.parametrize(
    ("engine", "number", "inverted"), [("BGE", 4, 0), ("UPBGE_02", 9, 0), ("PLAYGRAPH", 9, 1)]
)
def test_buttons_have_the_numbers_of_the_engine(scene, play, engine, number, inverted):
    settings.ensure_registered()
    scene.playgraph.engine = engine
    pad_object({"shoulder": {"button": "LEFT_SHOULDER"}, "absent": {"pad": 3, "invert": True}})
    game, bge = play()
    game.input.set_joystick(0, buttons=[number])
    game.step()
    obj = bge.logic.getCurrentScene().objects["Pad"]
    assert game.input.pressed("PAD_LEFT_SHOULDER") and bge.app.has_joystick
    assert (obj["shoulder"], obj["absent"], obj.sensors["shoulder"].button) == (1, inverted, number)
    assert bge.logic.joysticks[0].activeButtons == [number]


def test_vibration(play):
    shake = actuator("VIBRATION", "Shake", low=0.5, high=0.25, milliseconds=50)
    stop = actuator("VIBRATION", "Stop", mode="STOP")
    wire(build.add("Pad"), [key("A"), shake], [key("B"), stop])
    game, bge = play()
    game.input.set_joystick(0)
    game.input.press("A")
    assert [game.step() or game.input.rumbling for _ in range(4)] == [{0: (0.5, 0.25)}] * 3 + [{}]
    brick = bge.logic.getCurrentScene().objects["Pad"].actuators["Shake"]
    brick.duration, brick.strengthLeft = 10**6, 2.0
    brick.startVibration()
    assert brick.isVibrating and brick.hasVibration and game.input.rumbling == {0: (1, 0.25)}
    game.input.press("B")
    game.step()
    assert not brick.isVibrating
