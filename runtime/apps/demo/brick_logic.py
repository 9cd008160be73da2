"""The bricks of the demos that have no Python."""

import math
from typing import Any

from ...blend.settings import Brick, End, Logic

_PLAYING, _OVER = 1, 2  # States.
_STEP = 0.1  # Metres in a tick.
_WAYS = {
    "Up": ("W", (0, _STEP, 0)), "Down": ("S", (0, -_STEP, 0)),
    "Left": ("A", (-_STEP, 0, 0)), "Right": ("D", (_STEP, 0, 0)),
}  # fmt: skip

Rule = tuple[Brick, ...]  # One controller, with all that is linked to it.


def player() -> Logic:
    caught = _sensor("NEAR", "Caught", property="guard", distance=0.6, reset_distance=0.6)
    return _logic(
        *_walks(),
        _when(caught, _send("lost"), _end_play()),
        _when(_receive("won"), _end_play()),
    )


def gem(spark: Any) -> Logic:
    return _logic(
        _when(_sensor("ALWAYS", "Always"), _rotate("Spin", 0.04)),
        _when(
            _sensor("NEAR", "Reached", property="player", distance=0.6),
            _send("gem"),
            _actuator("EDIT_OBJECT", "Sparkle", mode="ADD", object=spark, time=40),
            _actuator("EDIT_OBJECT", "Vanish", mode="END"),
        ),
    )


def spark() -> Logic:
    rise = _actuator("MOTION", "Rise", location=(0, 0, 0.1), local_location=False)
    return _logic(_when(_sensor("ALWAYS", "Always"), rise, _rotate("Spin", 0.3)))


def guard() -> Logic:
    at_the_end = _sensor("DELAY", "Across", delay=199, duration=1, repeat=True)
    return _logic(
        _when(_sensor("ALWAYS", "Always"), _actuator("MOTION", "March", location=(0, 0.07, 0))),
        _when(at_the_end, _rotate("Turn Round", math.pi)),
    )


def score(goal: int) -> Logic:
    return _logic(
        _when(
            _receive("gem", pulse_true=True),
            _actuator("PROPERTY", "Count", mode="ADD", property="gems", value="1"),
            _say('"Gems: " + gems'),
        ),
        _when(_sensor("PROPERTY", "All", property="gems", value=str(goal)), _send("won")),
    )


def banner() -> Logic:
    return _logic(
        _when(_receive("won"), _say('"You win! R plays again"', "Cheer")),
        _when(_receive("lost"), _say('"Caught! R tries again"', "Groan")),
        _restart(),
    )


def runner() -> Logic:
    return _logic(*_walks(), _restart())


def door(closing: Any) -> Logic:
    toggle = _actuator("PROPERTY", "Toggle", mode="TOGGLE", property="closed")
    return _logic(
        _when(_sensor("KEYBOARD", "Switch", key="E"), toggle),
        _when(
            _sensor("PROPERTY", "Closed", property="closed", value="True"),
            _actuator("ACTION", "Slide", mode="FLIPPER", action=closing),
        ),
    )


def _walks() -> list[Rule]:
    return [
        _when(
            _sensor("KEYBOARD", name, key=key),
            _actuator("MOTION", name, mode="CHARACTER", location=step, add=True),
        )
        for name, (key, step) in _WAYS.items()
    ]


def _restart() -> Rule:
    return _when(
        _sensor("KEYBOARD", "Again", key="R"), _actuator("SCENE", "Restart", mode="RESTART")
    )


def _sensor(kind: str, name: str, **values: Any) -> Brick:
    return Brick("SENSOR", kind, name, values)


def _actuator(kind: str, name: str, **values: Any) -> Brick:
    return Brick("ACTUATOR", kind, name, values)


def _receive(subject: str, **values: Any) -> Brick:
    return _sensor("MESSAGE", subject.title(), subject=subject, **values)


def _send(subject: str) -> Brick:
    return _actuator("MESSAGE", subject.title(), subject=subject)


def _say(expression: str, name: str = "Show") -> Brick:
    return _actuator("PROPERTY", name, property="Text", value=expression)


def _rotate(name: str, angle: float) -> Brick:
    return _actuator("MOTION", name, rotation=(0, 0, angle), local_rotation=False)


def _end_play() -> Brick:
    return _actuator("STATE", "Game Over", states=1 << _OVER - 1)


def _when(sensor: Brick, *actuators: Brick) -> Rule:
    return sensor, Brick("CONTROLLER", "AND", sensor.name, {"state": _PLAYING}), *actuators


def _logic(*rules: Rule) -> Logic:
    bricks = {End(brick.category, brick.name): brick for rule in rules for brick in rule}
    links = []
    for rule in rules:
        sensor, controller, *actuators = (End(brick.category, brick.name) for brick in rule)
        links += [(sensor, controller), *((controller, each) for each in actuators)]
    return Logic(tuple(bricks.values()), tuple(links))
