"""What each actuator does."""

import math
import random
import statistics
import wave

import bpy
import pytest

import build
from playgraph.runtime.blend.settings import KINDS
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

ALWAYS, PULSE = sensor("ALWAYS"), sensor("ALWAYS", "Pulse", pulse_true=True)
TURNED = {"rotation_euler": (0, 0, math.pi / 2)}


def near(*numbers, within=1e-5):
    return pytest.approx(numbers, abs=within)


def hold(game, name, ticks):
    game.input.press(name)
    game.step(ticks)
    game.input.release(name)


def test_motion_is_what_a_script_does_for_as_long_as_it_is_on(begin):
    step, turn = (0.25, 0.5, 0), (0.125, 0, 0.25)
    motion = actuator("MOTION", location=step, rotation=turn, local_rotation=False)
    wire(build.add("Own", **TURNED), (key("W"), motion))
    build.add("Twin", **TURNED)
    game, _, objects = begin()
    hold(game, "W", 7)
    game.step(3)
    for _ in range(7):
        objects["Twin"].applyMovement(step, True)
        objects["Twin"].applyRotation(turn, False)
    assert objects["Own"].worldTransform == objects["Twin"].worldTransform
    assert objects["Own"].worldPosition.length > 3


def test_a_crowd_moves_as_scripts_would_move_it_seed_4(begin):
    dice = random.Random(4)
    modes = "XYZ", "ZXY", "YXZ", "QUATERNION", "AXIS_ANGLE"

    def some():
        return tuple(dice.randrange(-32, 32) / 64 for _ in range(3))

    def motion(name):
        local = {f"local_{each}": dice.random() < 0.5 for each in ("location", "rotation")}
        turn = some() if dice.random() < 0.7 or number == 39 else (0, 0, 0)
        return actuator("MOTION", name, location=some(), rotation=turn, **local)

    for number in range(40):
        values = {"rotation_mode": dice.choice(modes), "scale": some(), "delta_location": some()}
        if number == 39:
            values |= {"rotation_mode": "XYZ", "delta_rotation_euler": some()}
        wire(build.add(f"Own {number}", **values), (PULSE, motion("A")), (key("W"), motion("B")))
        build.add(f"Twin {number}", **values)
    build.add("Base", **TURNED)
    game, _, objects = begin()
    pairs = [(objects[f"Own {n}"], objects[f"Twin {n}"]) for n in range(40)]
    for tick in range(30):
        (game.input.press if (is_down := 5 <= tick < 20) else game.input.release)("W")
        for obj in pairs[0] if tick == 8 else ():
            obj.setParent("Base")
        pairs[3][0].actuators["A"].dLoc.x += tick == 12
        game.step()
        for own, twin in pairs:
            for each in own.actuators[: 1 + is_down]:
                twin.applyMovement(each.dLoc, each.useLocalDLoc)
                twin.applyRotation(each.dRot, each.useLocalDRot)
            assert own._obj.node.world == pytest.approx(twin._obj.node.world, abs=1e-9)
        if tick == 6:
            assert len(game._session.main.bricks._in_order) == 4  # Two batches, and one object.


def test_a_pulse_outweighs_a_controller_that_comes_later(begin):
    move = actuator("MOTION", location=(1, 0, 0))
    stop = sensor("ALWAYS", "Never", invert=True), controller("AND", state=2), move
    wire(build.add("Own"), (PULSE, move), stop)
    game, _, objects = begin()
    game.step(3)
    objects["Own"].state = 3
    game.step(3)
    assert objects["Own"].worldPosition.x == 6


def test_forces_and_velocities(begin, scene):
    scene.gravity = 0, 0, 0
    cases = {
        "Force": {"force": (6, 0, 0), "local_force": True},
        "Set": {"linear_velocity": (0, 2, 0), "angular_velocity": (0, 0, 1)},
        "Add": {"linear_velocity": (0, 2, 0), "add": True},
        "Eased": {"linear_velocity": (0, 2, 0), "damping": 20},
    }
    for z, (name, values) in enumerate(cases.items()):
        box = build.cube(name, location=(0, 0, 5 * z), **TURNED)
        as_body(box, "RIGID_BODY", mass=2, linear_damping=0, angular_damping=0)
        wire(box, (ALWAYS, actuator("MOTION", **values)))
    game, _, objects = begin()
    game.step(10)
    assert tuple(objects[name].worldLinearVelocity.y for name in cases) == near(0.5, 2, 20, 1)
    assert objects["Set"].worldAngularVelocity[:] == near(0, 0, 1)


def test_a_character_walks_stops_and_jumps(begin):
    def walk(name, **values):
        return key(name), actuator("MOTION", name, mode="CHARACTER", **values)

    build.cube("Floor", location=(0, 0, -1), scale=(50, 50, 1))
    hero = as_body(build.cube("Hero", location=(0, 0, 1.02), **TURNED), "CHARACTER")
    chains = walk("W", location=(0, 0.1, 0)), walk("D", location=(0.1, 0, 0), add=True)
    wire(hero, *chains, walk("SPACE", jump=True))
    game, _, objects = begin()
    place = objects["Hero"].worldPosition
    game.step(10)
    hold(game, "W", 10)
    game.step(5)
    assert objects["Hero"].worldPosition.xy[:] == near(-1, 0, within=1e-3)
    game.input.press("W")
    hold(game, "D", 10)
    assert objects["Hero"].worldPosition.xy[:] == near(-1.7071, 0.7071, within=1e-3)
    hold(game, "SPACE", 10)
    assert objects["Hero"].worldPosition.z > 1.5 and place.x == pytest.approx(-2.7071, abs=1e-3)


def test_add_gives_a_place_a_velocity_and_a_life_and_end_ends(begin, scene):
    scene.gravity = 0, 0, 0
    bullet = as_body(build.cube("Bullet", hide_viewport=True), "DYNAMIC", linear_damping=0)
    wire(bullet, (key("X"), actuator("EDIT_OBJECT", mode="END")))
    velocity = {"linear_velocity": (6, 0, 0), "local_linear_velocity": True}
    shoot = actuator("EDIT_OBJECT", object=bullet, time=20, **velocity)
    wire(build.add("Gun", location=(1, 0, 0), **TURNED), (key("F"), shoot))
    game, _, objects = begin()
    hold(game, "F", 10)
    first = objects["Gun"].actuators[0].objectLastCreated
    assert list(objects) == [objects["Gun"], first] and first.worldPosition[:] == near(1, 1, 0)
    assert series(game, 12, lambda: first.invalid) == [False] * 10 + [True] * 2
    hold(game, "F", 1)
    assert len(objects) == 2
    hold(game, "X", 1)
    assert len(objects) == 1


def test_a_template_can_add_itself_or_one_that_is_in_no_scene(begin):
    spark = wire(bpy.data.objects.new("Spark", build.cube_mesh()), (ALWAYS, count()))
    spark["n"] = 0
    cell = build.add("Cell", hide_viewport=True)
    add = [actuator("EDIT_OBJECT", each.name, object=each) for each in (cell, spark)]
    wire(cell, (ALWAYS, *add, actuator("EDIT_OBJECT", mode="END")))
    game, _, objects = begin()
    game.spawn("Cell")
    game.step(3)
    assert [each.get("n") for each in objects] == [1, 1, None, 0]
    assert problems(game) == []


def test_mesh_dynamics_parent_and_visibility(begin):
    post, monkey = build.add("Post", location=(9, 0, 0)), build.monkey_mesh()
    own = as_body(build.cube("Own"), "DYNAMIC")
    build.add("Child", parent=own)
    wire(
        own,
        (key("A"), actuator("EDIT_OBJECT", mode="REPLACE_MESH", mesh=monkey)),
        (key("A"), actuator("EDIT_OBJECT", "Heavy", mode="DYNAMICS", operation="SET_MASS", mass=7)),
        (key("A"), actuator("VISIBILITY", visible=False, children=True)),
        (key("B"), actuator("EDIT_OBJECT", "Stop", mode="DYNAMICS", operation="SUSPEND_DYNAMICS")),
        (key("C"), actuator("PARENT", object=post)),
        (key("D"), actuator("PARENT", "Drop", mode="REMOVE")),
    )
    game, _, objects = begin()
    own = objects["Own"]
    hold(game, "A", 1)
    assert (own.meshes[0].name, own.mass, objects["Child"].visible) == ("Monkey", 7, False)
    height = own.worldPosition.z
    hold(game, "B", 5)
    hold(game, "C", 1)
    assert own.parent is objects["Post"] and own.worldPosition[:] == near(0, 0, height)
    hold(game, "D", 5)
    assert own.parent is None and own.worldPosition.z < height


def test_track_to(begin):
    target = build.add("Target", location=(-3, 0, 4))
    cases = {
        "Flat": {},
        "Tilted": {"use_3d": True, "track_axis": "NEGATIVE_Z"},
        "Slow": {"time": 3},
    }
    for name, values in cases.items():
        track = actuator("EDIT_OBJECT", mode="TRACK_TO", object=target, **values)
        wire(build.add(name, parent=build.add("Base", **TURNED) if name == "Flat" else None),
             (ALWAYS, track))  # fmt: skip
    game, _, objects = begin()
    game.step(2)
    assert objects["Flat"].getAxisVect((0, 1, 0))[:] == near(-1, 0, 0)
    assert objects["Tilted"].getAxisVect((0, 0, -1))[:] == near(-0.6, 0, 0.8)
    assert objects["Slow"].worldOrientation.to_euler()[:] == near(0, 0, math.pi / 2 * 7 / 16)
    objects["Target"].endObject()
    game.step(2)
    assert problems(game) == [] and not game._session.main.bricks.active


def test_a_camera_settles_behind_and_above_and_looks_at_its_target(begin):
    target = build.add("Target", **TURNED)  # It faces -X.
    follow = actuator("CAMERA", object=target, height=3, least=5, most=8, damping=0.1)
    wire(build.camera(location=(-20, 4, 0)), (ALWAYS, follow))
    game, _, objects = begin()
    game.step(1500)
    camera = objects["Camera"]
    (x, y, z), distance = camera.worldPosition, camera.worldPosition.length
    assert x > 7 and 8 < distance < 8.5 and y == pytest.approx(0, abs=1e-4)
    # Its rise and its drift backwards together lead straight away from the target.
    assert (3 - z) / 16 / z == pytest.approx(0.1 * (1 - z / distance) / x, rel=1e-3)
    assert camera.getAxisVect((0, 0, 1))[:] == near(*camera.worldPosition.normalized())


def test_mouse_look_turns_recentres_and_keeps_its_limits(begin):
    look = (
        actuator("MOUSE", least_y=-0.5),
        actuator("MOUSE", "Hide", mode="VISIBILITY", visible=False),
    )
    wire(build.add("Own"), (sensor("MOUSE", mode="MOVEMENT"), *look))
    game, bge, objects = begin()
    width, height = game.input.size
    game.step()
    for _ in range(2):
        game.input.move_mouse(width * 0.6, height * 0.7)
        game.step()
    game.step(3)
    own = objects["Own"]
    assert own.worldOrientation.to_euler()[:] == near(-0.5, 0, -0.4)
    warps = game._session.tick_input.warps
    game.step()
    assert game._session.tick_input.warps > warps  # So the viewport keeps the pointer.
    assert bge.logic.mouse.position == (0.5, 0.5) and not bge.logic.mouse.visible
    assert tuple(own.actuators[0].angle) == near(math.degrees(-0.4), math.degrees(-0.5))
    own.actuators[0].reset()
    assert own.worldOrientation.to_euler()[:] == near(0, 0, 0)


@pytest.fixture
def slider(scene):
    """An object whose x is the frame of its action, from 0 to 4, at a frame a tick."""
    from playgraph.runtime.blend import settings

    settings.ensure_registered()
    scene.render.fps, own = 60, build.add("Own")
    build.key(own, "location", {0: (0, 0, 0), 4: (4, 0, 0)})
    own.playgraph.animation_start = "STOPPED"
    return own


@pytest.mark.parametrize(
    ("mode", "keys", "expected"),
    [
        ("PLAY", "#.#....#..", "0123444012"),
        ("PING_PONG", "#......#......#.", "0123444432100001"),
        ("FLIPPER", "###..#######......", "012321234444432100"),
        ("LOOP_STOP", "######..###", "01230111230"),
        ("LOOP_END", "######.....", "01230123444"),
        ("PING_PONG_LOOP", "#.........", "0123432101"),
    ],
)
def test_the_ways_to_play_an_action(begin, slider, mode, keys, expected):
    action = slider.animation_data.action
    wire(slider, (key("A"), actuator("ACTION", mode=mode, action=action, frame_property="f")))
    game, _, objects = begin()
    shown = ""
    for each in keys:
        (game.input.press if each == "#" else game.input.release)("A")
        game.step()
        shown += f"{objects['Own'].worldPosition.x:.0f}"
    assert shown == expected
    assert objects["Own"]["f"] == int(expected[-1])


def test_an_action_by_property_and_a_loop_that_gives_way_and_comes_back(begin, slider):
    def play(name, **values):
        return actuator("ACTION", name, action=slider.animation_data.action, **values)

    idle = ALWAYS, play("Idle", mode="LOOP_STOP", start=0, end=2, priority=1)
    pose = key("P"), play("Pose", mode="PROPERTY", property="at")
    wire(with_properties(slider, at=2.5), (key("A"), play("Hit", start=3, end=4)), pose, idle)
    game, _, objects = begin()
    own = objects["Own"]
    game.step()
    game.input.press("A")
    assert series(game, 5, lambda: own.worldPosition.x) == [3, 4, 0, 1, 0]
    game.input.press("P")
    assert series(game, 3, lambda: own.worldPosition.x) == [2.5] * 3
    own["at"] = 3.5
    assert series(game, 1, lambda: own.worldPosition.x) == [3.5]
    game.input.release("P")
    game.step(3)
    assert own.isPlayingAction()
    own.state = 2
    game.step()
    assert not own.isPlayingAction()


@pytest.mark.parametrize(
    ("before", "mode", "value", "after"),
    [
        (1, "ASSIGN", "p * 2.7", 2), (1.0, "ASSIGN", "3", 3.0), (False, "ASSIGN", "2", True),
        ("a", "ASSIGN", '"b" + 1', "b1"), ("a", "ASSIGN", "Game over!", "Game over!"),
        (None, "ASSIGN", "1.5", 1.5), (5, "ADD", "-1", 4), ("a", "ADD", "b", "ab"),
        (True, "TOGGLE", "", False), (0, "TOGGLE", "", 1), (0, "COPY", "q", "other's"),
    ],
)  # fmt: skip
def test_a_property_keeps_its_type(begin, before, mode, value, after):
    other = with_properties(build.add("Other"), q="other's")
    own = with_properties(build.add("Own"), **({} if before is None else {"p": before}))
    wire(own, (ALWAYS, actuator("PROPERTY", mode=mode, property="p", value=value, object=other)))
    game, _, objects = begin()
    game.step(3)
    assert (objects["Own"]["p"], type(objects["Own"]["p"])) == (after, type(after))


def test_random_distributions(begin):
    moments = {
        "INT_UNIFORM": (4, math.sqrt(2)), "FLOAT_UNIFORM": (4, math.sqrt(4 / 3)),
        "BOOL_UNIFORM": (0.5, 0.5), "BOOL_BERNOULLI": (0.2, 0.4), "INT_POISSON": (2, math.sqrt(2)),
        "FLOAT_NORMAL": (2, 6), "FLOAT_EXPONENTIAL": (2, 2), "BOOL_CONSTANT": (1, 0),
        "INT_CONSTANT": (2, 0), "FLOAT_CONSTANT": (2, 0),
    }  # fmt: skip
    draws = [
        actuator("RANDOM", m, mode=m, property=m, first=0.2 if "BERN" in m else 2, second=6)
        for m in moments
    ]
    wire(build.add("Own"), (PULSE, *draws))
    game, _, objects = begin()
    rows = series(game, 1600, lambda: [objects["Own"][mode] for mode in moments])
    for (mode, (mean, spread)), drawn in zip(moments.items(), zip(*rows, strict=True), strict=True):
        assert type(drawn[0]).__name__ == mode.partition("_")[0].lower()
        assert statistics.fmean(drawn) == pytest.approx(mean, abs=spread / 10), mode  # 4 sigma.
        assert statistics.pstdev(drawn) == pytest.approx(spread, rel=0.15), mode


def test_scenes_and_the_game(begin, scene):
    hud, other = bpy.data.scenes.new("HUD"), bpy.data.scenes.new("Other")
    wire(
        build.add("Restarter", into=other.collection), (key("R"), actuator("GAME", mode="RESTART"))
    )
    wire(with_properties(build.add("Clock", into=hud.collection), n=0), (PULSE, count()))
    build.camera()
    ways = {"A": "ADD_OVERLAY", "B": "SUSPEND", "C": "RESUME", "D": "REMOVE", "E": "RESTART"}
    chains = [(key(k), actuator("SCENE", k, mode=mode, scene=hud)) for k, mode in ways.items()]
    chains += [
        (key("F"), actuator("SCENE", "F", mode="CAMERA")),
        (key("G"), actuator("SCENE", "G", mode="SET", scene=other)),
        (key("Q"), actuator("GAME")),
    ]
    wire(build.add("Own", bpy.data.cameras.new("Own")), *chains)
    game, bge, objects = begin()
    own = objects["Own"]
    for name in "ABC":
        hold(game, name, 3)
    assert bge.logic.getSceneList()["HUD"].objects["Clock"]["n"] == 5
    hold(game, "D", 2)
    assert len(bge.logic.getSceneList()) == 1
    hold(game, "E", 3)
    assert own.invalid and game.camera.name == "Camera"
    hold(game, "F", 1)
    assert game.camera.name == "Own"
    hold(game, "G", 2)
    assert game.scene_name == "Other"
    hold(game, "R", 2)
    assert game.scene_name == scene.name and not game.ended
    hold(game, "Q", 1)
    assert game.ended


def test_the_game_actuator_saves_and_loads(begin, tmp_path):
    ways = [(key(mode[0]), actuator("GAME", mode, mode=mode)) for mode in ("SAVE", "LOAD")]
    wire(build.add("Own"), *ways)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "game.blend"))
    (saver, *_), (skipper, *_) = begin(), begin(scripts="skip")
    saver.global_dict["level"] = 3
    hold(saver, "S", 1)
    hold(skipper, "S", 1)
    hold(skipper, "L", 1)
    assert skipper.global_dict == {"level": 3}


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_sound_plays_with_its_settings_and_stops(begin, tmp_path, is_packed):
    pytest.importorskip("aud")
    with wave.open(str(path := tmp_path / "beep.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(b"\0\1" * 4000)
    sound = bpy.data.sounds.load(str(path))
    if is_packed:
        sound.pack()
        path.unlink()
    build.camera(location=(0, 0, 5))
    values = {"mode": "LOOP_STOP", "volume": 0.5, "pitch": 12, "use_3d": True}
    wire(build.add("Own", location=(2, 0, 0)), (key("A"), actuator("SOUND", sound=sound, **values)))
    game, _, objects = begin()
    brick = objects["Own"].actuators[0]
    hold(game, "A", 1)
    (heard,) = game.sounds
    assert (heard.volume, heard.pitch, heard.loop) == (0.5, 2, True)
    assert (heard.gain, heard.pan) == near(0.5 / 29**0.5, 2 / 29**0.5)
    assert brick.sound.length == 4000
    game.step()
    assert not heard.playing and problems(game) == []


def test_a_brick_that_cannot_work_says_why_and_the_game_goes_on(begin, tmp_path):
    own, away = with_properties(build.add("Own"), n=0), bpy.data.objects.new("Away", None)
    (tmp_path / "noise.wav").write_text("not a sound")
    sound = bpy.data.sounds.load(str(tmp_path / "noise.wav"))
    faulty = {
        "has no object": actuator("EDIT_OBJECT"),
        'needs "Away", which is not in the scene': actuator("CAMERA", object=away),
        "has no action": actuator("ACTION"),
        "has no scene": actuator("SCENE", mode="SET"),
        '"Own" is not a camera': actuator("SCENE", "Cut", mode="CAMERA"),
        "has no property 'm'": count("m"),
        "oops is not a property": actuator("PROPERTY", property="n", value="oops"),
        "since it is no character": actuator("MOTION", mode="CHARACTER"),
        "cannot be read": actuator("SOUND", sound=sound),
    }
    wire(own, (PULSE, *faulty.values(), count()))
    game, _, objects = begin()
    game.step(3)
    assert objects["Own"]["n"] == 3
    for line, (why, brick) in zip(problems(game), faulty.items(), strict=True):
        assert line.startswith(f'Own: its actuator "{brick.name}"') and why in line


@pytest.mark.filterwarnings("ignore:KX_GameObject")
def test_every_kind_and_mode_runs_as_it_is_added_and_its_attributes_write_back(begin):
    build.camera()
    for category, kinds in KINDS.items():
        for kind, description in kinds.items():
            for mode in getattr(description.fields.get("mode"), "choices", [None]):
                brick = ALWAYS._replace(category=category, kind=kind, name="It", values={})
                brick.values.update({"mode": mode} if mode else {})
                wire(build.cube(f"{category} {kind} {mode}"), (key("A"), brick))
    game, _, objects = begin()
    game.step(2)
    bricks = [b for o in objects for b in (*o.sensors, *o.controllers, *o.actuators)]
    for brick in bricks:
        names = [name for name in dir(brick) if name[0] != "_"]
        before, settings = [getattr(brick, name) for name in names], dict(vars(brick._settings))
        for name, value in zip(names, before, strict=True):
            member = getattr(type(brick), name)
            if getattr(member, "fset", hasattr(member, "__set__")) and name != "frame":
                setattr(brick, name, value)
        for name, value in vars(brick._settings).items():
            assert value == pytest.approx(settings[name]), (brick.owner, name)
    assert len({type(brick) for brick in bricks}) == 54
    for obj in list(objects):
        if obj.name.startswith(("ACTUATOR GAME", "ACTUATOR SCENE RESTART")):
            obj.state = 0
    hold(game, "A", 2)
    game.step(2)
    assert game.tick == 6
