"""The Actuator, Movement and Armature sensors, and the Armature and Collection actuators."""

import wave

import bpy
import pytest

import build
from playgraph.runtime.blend.settings import store_component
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


def tap(game, name):
    game.input.press(name)
    game.step()
    game.input.release(name)


def test_the_actuator_sensor(begin, scene, tmp_path):
    scene.render.fps, own = 60, with_properties(build.add("Own"), n=0, ended=0)
    build.key(own, "location", {0: (0, 0, 0), 3: (3, 0, 0)})
    with wave.open(str(path := tmp_path / "beep.wav"), "wb") as file:
        file.setparams((1, 2, 6000, 0, "NONE", ""))
        file.writeframes(b"\0\1" * 500)  # Five ticks.
    watched = (
        actuator("MOTION", "Move"),
        actuator("ACTION", "Play", action=own.animation_data.action),
        actuator("SOUND", "Beep", sound=bpy.data.sounds.load(str(path))),
        count(),
    )
    watchers = [sensor("ACTUATOR", f"On {each.name}", actuator=each.name) for each in watched]
    after = sensor("ACTUATOR", "After", actuator="Count n", invert=True)
    wire(own, (*watchers, controller("OR")), (key("A"), *watched), (after, count("ended")))
    game, _, objects = begin()
    game.step(2)
    assert objects["Own"]["ended"] == 1
    tap(game, "A")
    rows = series(game, 7, lambda: [".#"[each.positive] for each in objects["Own"].sensors[:4]])
    assert list(map("".join, zip(*rows, strict=True))) == [
        "#......",
        "####...",
        "#####..",
        ".......",
    ]
    assert objects["Own"]["ended"] == 2  # It fires after one that acts just once, too.
    assert not game._session.main.bricks.wake_queue.woken
    with pytest.raises(LookupError, match="Nothing"):
        objects["Own"].sensors[0].actuator = "Nothing"


def test_the_movement_sensor(begin):
    cases = {"Any": {}, "Back": {"axis": "NEGATIVE_Y"}, "Fast": {"threshold": 1.5}}
    cases |= {"Own": {"axis": "X", "local": True}}
    sensors = [sensor("MOVEMENT", name, **values) for name, values in cases.items()]
    wire(build.add("Own", rotation_euler=(0, 0, 1.5707964)), (*sensors, controller("OR")))
    game, _, objects = begin()
    own, seen = objects["Own"], []
    for step in (0, 1, 0, -2, 0.005):
        own.worldPosition.y += step
        game.step()
        seen.append(" ".join(each.name for each in own.sensors if each.positive))
    assert seen == ["", "Any Own", "", "Any Back Fast", ""]
    assert not game._session.main.bricks.wake_queue.woken


def test_the_armature_bricks(begin):
    rig, goal = build.armature("Rig"), build.add("Goal", location=(1, 0, 1))
    other = build.add("Other", location=(0, 9, 1))
    build.constrain(rig.pose.bones["Fore"], "IK", target=goal)
    build.on_bone(build.add("Hand", parent=rig), "Fore")
    ik = {"bone": "Fore", "constraint": "IK"}
    far = sensor("ARMATURE", "Far", mode="DISTANCE_ABOVE", value=0.1, **ik)
    changes = {
        "T": {"mode": "SET_TARGET", "object": other},
        "I": {"mode": "SET_INFLUENCE", "influence": 0.5},
        "W": {"mode": "SET_WEIGHT", "weight": 0.25},
        "D": {"mode": "DISABLE"},
        "E": {"mode": "ENABLE"},
    }
    chains = [
        (key(name), actuator("ARMATURE", name, **ik, **each)) for name, each in changes.items()
    ]
    wire(rig, (far, sensor("ARMATURE", "On", **ik), controller("OR")), *chains)
    game, bge, objects = begin()
    own, hand = objects["Rig"], objects["Hand"]
    assert series(game, 1, lambda: own.sensors["Far"].positive) == [False]
    objects["Goal"].worldPosition = other.location
    game.step()
    reached = hand.worldPosition[:]
    assert own.sensors["Far"].positive and reached[1] > 1
    objects["Goal"].worldPosition = goal.location
    tap(game, "T")
    assert hand.worldPosition[:] == pytest.approx(reached, abs=1e-3)
    objects["Other"].worldPosition.y = -9
    assert series(game, 1, lambda: hand.worldPosition.y)[0] < -1
    objects["Other"].endObject()
    game.step(2)
    assert hand.worldPosition[:] == pytest.approx((1, 0, 1), abs=1e-3)
    for name in "IWD":
        tap(game, name)
    constraint = own.actuators["D"].constraint
    assert (constraint.enforce, constraint.ik_weight, constraint.active) == (0.5, 0.25, False)
    tap(game, "E")
    assert not own.sensors["On"].positive
    assert series(game, 1, lambda: own.sensors["On"].positive) == [True] and problems(game) == []
    own.actuators["T"].target = "Goal"
    tap(game, "T")
    assert "keep their own targets" in problems(game)[0]
    assert own.actuators["T"].type == bge.logic.KX_ACT_ARMATURE_SETTARGET


def test_the_collection_actuator(begin, scene, script):
    level, kit = build.collection("Level", linked=True), build.collection("Kit", linked=True)
    hud = build.collection("Hud", linked=True)
    walk = actuator("MOTION", location=(1, 0, 0))
    wire(build.add("Walker", into=level, location=(0, 5, 0)), (sensor("ALWAYS"), walk))
    as_body(build.cube("Crate", into=level), "DYNAMIC")
    build.key(build.add("Lift", into=level), "location", {1: (0, 0, 0), 99: (0, 0, 98)})
    script(
        "drift.py",
        """
        class Drift(bge.types.KX_PythonComponent):
            def update(self):
                self.object.worldPosition.x += 1
        """,
    )
    store_component(build.add("Cloud", into=level), "drift.Drift", {})
    build.add("Part", into=kit, location=(0, 2, 0), hide_viewport=True)
    build.add("Score", into=hud, hide_viewport=True)
    scene.camera, eye = build.camera(), build.camera("Eye")
    changes = {
        "S": {"mode": "SUSPEND", "collection": level},
        "R": {"mode": "RESUME", "collection": level},
        "K": {"mode": "SPAWN", "collection": kit},
        "O": {"mode": "ADD_OVERLAY", "collection": hud, "object": eye},
        "X": {"mode": "REMOVE_OVERLAY", "collection": hud},
    }
    chains = [(key(name), actuator("COLLECTION", name, **each)) for name, each in changes.items()]
    wire(build.add("Own", location=(7, 0, 0)), *chains)
    game, _, objects = begin()

    def state():
        return [objects[name].worldPosition.length for name in ("Walker", "Crate", "Lift", "Cloud")]

    game.step(3)
    tap(game, "S")
    game.step()
    before = state()
    game.step(5)
    assert state() == before and not objects["Crate"].visible
    tap(game, "R")
    game.step(2)
    assert all(map(float.__gt__, state(), before)) and objects["Crate"].visible
    for name in "KO":
        tap(game, name)
    assert objects["Part"].worldPosition[:] == (7, 2, 0) and "Score" in objects
    assert list(game._session.main.runtime.cameras.overlays) == [hud]
    tap(game, "X")
    assert "Score" not in objects and problems(game) == []
