"""The Constraint actuator, and the Motion actuator's servo."""

import math

import pytest

import build
from wiring import actuator, as_body, key, problems, sensor, series, wire, with_properties

ALWAYS = sensor("ALWAYS")


def limited(obj, **values):
    return wire(obj, (ALWAYS, actuator("CONSTRAINT", **values)))


def free_body(name, **values):
    still = {"linear_damping": 0, "angular_damping": 0}
    return as_body(build.cube(name, **values), "RIGID_BODY", mass=2, **still)


def test_location_and_orientation(begin):
    limited(build.add("Hard", location=(5, 6, 7)), axis="Y", least=-1, most=2)
    limited(build.add("Soft", location=(-9, 0, 0)), axis="X", least=-1, damping=1, time=2)
    for name, values in {
        "Upright": {},
        "Cone": {"most_angle": 0.25},
        "Slow": {"damping": 1},
    }.items():
        limited(build.add(name, rotation_euler=(1, 0, 0)), mode="ORIENTATION", **values)
    limited(build.add("Away"), mode="ORIENTATION", least_angle=0.5, most_angle=1)
    game, bge, objects = begin()

    def tilt(name):
        return objects[name].getAxisVect((0, 0, 1)).angle((0, 0, 1))

    game.step()
    tilts = [tilt(name) for name in ("Upright", "Cone", "Slow", "Away")]
    assert tilts == pytest.approx([0, 0.25, 0.5, 0.5], abs=1e-3)
    assert series(game, 3, lambda: objects["Soft"].worldPosition.x) == [-3, -3, -3]
    assert objects["Hard"].worldPosition[:] == (5, 2, 7)
    brick = objects["Hard"].actuators[0]
    assert (brick.limit, brick.min, brick.max) == (bge.logic.KX_CONSTRAINTACT_LOCY, -1, 2)
    brick.limit, brick.max = bge.logic.KX_CONSTRAINTACT_LOCZ, 3
    game.step()
    assert objects["Hard"].worldPosition[:] == (5, 2, 3)
    assert objects["Cone"].actuators[0].max == pytest.approx(math.cos(0.25))


def test_distance_follows_a_surface_and_gives_up_without_one(begin):
    slope = build.cube("Slope", scale=(9, 9, 0.001), rotation_euler=(0, 0.25, 0))
    with_properties(slope, road=1)
    down = {"mode": "DISTANCE", "axis": "NEGATIVE_Z", "range": 5, "distance": 1}
    cases = {"Plain": {"property": "road"}, "Turned": {"normal": True, "local": True}}
    cases |= {"Fussy": {"property": "rail"}, "Once": {"range": 2}}
    cases |= {"Patient": {"range": 2, "persistent": True}}
    for y, (name, values) in enumerate(cases.items()):
        limited(build.add(name, location=(0, y, 3)), **down | values)
    game, bge, objects = begin()
    game.step(2)
    objects["Once"].worldPosition.z = objects["Patient"].worldPosition.z = 1.5
    game.step()
    heights = [objects[name].worldPosition.z for name in cases]
    assert heights == pytest.approx([1, math.cos(0.25), 3, 1.5, 1], abs=2e-3)
    assert objects["Turned"].worldOrientation.to_euler()[:] == pytest.approx((0, 0.25, 0), abs=1e-5)
    brick, logic = objects["Plain"].actuators[0], bge.logic
    assert (brick.limit, brick.option) == (logic.KX_CONSTRAINTACT_DIRNZ, 512)
    brick.option |= logic.KX_CONSTRAINTACT_MATERIAL
    assert (brick.option, brick.propName, brick.rayLength) == (512 + 128, "road", 5)


def test_a_force_field_holds_a_body_up_and_levels_it(begin, scene):
    scene.gravity = 0, 0, -6
    build.cube("Floor", location=(0, 0, -1), scale=(9, 9, 1))
    spring = {"axis": "NEGATIVE_Z", "distance": 2, "radius": 1, "force": 0.5, "spring_damping": 0.2}
    craft = free_body("Craft", location=(0, 0, 2.9), rotation_euler=(0.3, 0, 0))
    limited(craft, mode="FORCE_FIELD", align=True, persistent=True, **spring)
    game, _, objects = begin()
    game.step(240)
    # Gravity takes 0.1 m/s in a tick, which is a fifth of the force. The damping takes 0.2 of half
    # of that, less in each substep.
    assert objects["Craft"].worldPosition.z == pytest.approx(1 + 2 * (1 - 0.1 / 0.5), abs=0.05)
    assert objects["Craft"].getAxisVect((0, 0, 1)).z == pytest.approx(1, abs=1e-4)


def test_a_servo_reaches_its_velocity_within_its_limits(begin, scene):
    scene.gravity = 0, 0, 0
    raft = wire(
        free_body("Raft", location=(0, 0, -9)),
        (ALWAYS, actuator("MOTION", linear_velocity=(3, 0, 0))),
    )
    cases = {
        "Free": {"pid": (30, 0.5, 0)},
        "Local": {"local_linear_velocity": True},
        "Weak": {"limit_y": True, "most": (0, 6, 0)},
        "Carried": {"object": raft},
    }
    for z, (name, values) in enumerate(cases.items()):
        box = free_body(name, location=(0, 0, 5 * z), rotation_euler=(0, 0, math.pi / 2))
        values = {"mode": "SERVO", "linear_velocity": (0, 4, 0), "pid": (30, 0, 0)} | values
        wire(box, (key("W"), actuator("MOTION", **values)))
    game, _, objects = begin()
    game.input.press("W")
    first = 30.5 * 4 / 60
    second = first + (30 * (4 - first) + 0.5 * (8 - first)) / 60
    assert series(game, 2, lambda: objects["Free"].getLinearVelocity().y) == pytest.approx(
        [first, second]
    )
    game.step(28)
    for name, velocity in {"Local": (-4, 0), "Weak": (0, 1.5), "Carried": (3, 4)}.items():
        assert objects[name].getLinearVelocity()[:2] == pytest.approx(velocity, abs=1e-4)
    brick = objects["Weak"].actuators[0]
    assert (brick.forceLimitY, brick.force[:]) == ([0, 6, True], (0, 6, 0))
    brick.forceLimitY, brick.reference = (-1, 1, False), "Raft"
    game.step(30)
    assert objects["Weak"].getLinearVelocity()[:2] == pytest.approx((3, 4), abs=1e-4)
    assert problems(game) == []


def test_an_angular_servo(begin, scene):
    scene.gravity = 0, 0, 0
    spin = actuator("MOTION", mode="ANGULAR_SERVO", angular_velocity=(0, 0, 2), pid=(30, 0, 0))
    wire(free_body("Top"), (ALWAYS, spin))
    game, _, objects = begin()
    spins = series(game, 3, lambda: objects["Top"].getAngularVelocity().z)
    assert spins == pytest.approx([1, 1.5, 1.75], abs=1e-4)
