"""Each kind and mode of brick, from the numbers in the old headers."""

# ruff: noqa: E501  (a row of a table is a case)

import math

import bpy
import pytest
from old_files import Pointer, Struct, actuator, chain, controller, save_old, sensor

import build
from playgraph.runtime.blend.convert.blend_file import open_blend
from playgraph.runtime.blend.legacy.importing import import_for_play
from playgraph.runtime.blend.legacy.reading import read_old_file
from playgraph.runtime.blend.settings import KINDS, End, read_object

# A string that starts with "@" stands for the data-block of that name.
SENSORS = [
    (0, None, "ALWAYS", {}),
    (1, {"ma": "@Ice"}, "COLLISION", {"material": "Ice"}),
    (2, {"name": "foe", "dist": 3.0, "resetdist": 4.5}, "NEAR", {"property": "foe", "distance": 3, "reset_distance": 4.5}),
    (3, {"key": 137, "qual": 217, "qual2": 212}, "KEYBOARD", {"key": "LEFT_ARROW", "modifier_1": "LEFT_SHIFT", "modifier_2": "LEFT_CTRL"}),
    (3, {"type": 1, "toggleName": "on", "targetName": "log"}, "KEYBOARD", {"all_keys": True, "log_toggle": "on", "log_target": "log"}),
    (4, {"type": 2, "name": "hp", "value": "1", "maxvalue": "9"}, "PROPERTY", {"mode": "INTERVAL", "property": "hp", "value": "1", "most": "9"}),
    *((4, {"type": n}, "PROPERTY", {"mode": mode}) for n, mode in ((1, "NOT_EQUAL"), (3, "CHANGED"), (5, "LESS"), (6, "GREATER"))),
    *((5, {"type": n}, "MOUSE", {"mode": mode}) for n, mode in ((2, "MIDDLE_BUTTON"), (4, "RIGHT_BUTTON"), (5, "WHEEL_UP"), (6, "WHEEL_DOWN"), (8, "MOVEMENT"))),
    (5, {"type": 16, "propname": "a", "matname": "b", "mask": 2}, "MOUSE", {"mode": "OVER", "mask": 2, "property": "a", "material": ""}),
    (5, {"type": 32, "flag": 3, "mode": 1, "propname": "a", "matname": "b", "mask": 0xFFFF}, "MOUSE", {"mode": "OVER_ANY", "property": "", "material": "b", "xray": True, "each_object": True}),
    (6, {"name": "coin", "materialName": "Ice", "mode": 2}, "COLLISION", {"property": "coin", "material": "", "each_object": True}),
    (7, {"name": "foe", "angle": 0.5, "range": 7.0, "axis": 0}, "RADAR", {"property": "foe", "angle": 0.5, "distance": 7, "axis": "X"}),
    (8, {"seed": 12}, "RANDOM", {"seed": 12}),
    (9, {"range": 2.0, "axisflag": 0, "propname": "a", "mode": 2, "mask": 5}, "RAY", {"mask": 5, "axis": "Y", "distance": 2, "property": "a", "xray": True}),
    (9, {"axisflag": 5, "matname": "b", "mode": 1}, "RAY", {"axis": "NEGATIVE_Z", "distance": 0.01, "material": "b"}),
    (10, {"subject": "héllo"}, "MESSAGE", {"subject": "héllo"}),
    (10, {"subject": "héllo".encode("latin-1")}, "MESSAGE", {"subject": "héllo"}),
    (13, {"delay": 5, "duration": 2, "flag": 1}, "DELAY", {"delay": 5, "duration": 2, "repeat": True}),
    (5, {"type": 10}, "MOUSE", {"mode": "BUTTON_5"}),
    (11, {"type": 0, "button": 20}, "PLACEHOLDER", {"mode": "JOYSTICK"}),
    (11, {"type": 0, "button": 5, "joyindex": 1}, "JOYSTICK", {"mode": "BUTTON", "button": "GUIDE", "pad": 1}),
    (11, {"type": 0, "button": 20, "flag": 1}, "JOYSTICK", {"mode": "BUTTON", "all_events": True}),
    (11, {"type": 1, "axis": 2, "axisf": 3, "precision": 16384}, "JOYSTICK", {"mode": "STICK", "stick": "RIGHT", "direction": "DOWN", "threshold": 0.5}),
    (11, {"type": 2, "hat": 1, "hatf": 6}, "JOYSTICK", {"mode": "DPAD", "dpad": "DOWN_RIGHT"}),
    (11, {"type": 3, "axis_single": 2}, "JOYSTICK", {"mode": "AXIS", "axis": "LEFT_Y"}),
    (11, {"type": 4, "axis_single": 2}, "JOYSTICK", {"mode": "AXIS", "axis": "RIGHT_TRIGGER"}),
    (12, {"name": "Walk"}, "ACTUATOR", {"actuator": "Walk"}),
    (14, {"type": 2, "posechannel": "Arm", "constraint": "IK", "value": 0.5}, "ARMATURE", {"mode": "DISTANCE_ABOVE", "bone": "Arm", "constraint": "IK", "value": 0.5}),
    (15, {"axisflag": 4, "localflag": 1, "threshold": 0.25}, "MOVEMENT", {"axis": "NEGATIVE_Y", "local": True, "threshold": 0.25}),
    (15, {"axisflag": 6}, "MOVEMENT", {"axis": "ALL", "local": False}),
]  # fmt: skip
CONTROLLERS = [
    *((n, None, kind, {}) for n, kind in ((0, "AND"), (1, "OR"), (4, "NAND"), (5, "NOR"), (6, "XOR"), (7, "XNOR"))),
    (2, {"str": 'a AND b="x"'}, "EXPRESSION", {"expression": 'a AND b="x"'}),
    (3, {"text": "@go.py", "module": "stale.name"}, "PYTHON", {"mode": "SCRIPT", "text": "@go.py"}),
    (3, {"mode": 1, "module": "go.main"}, "PYTHON", {"mode": "MODULE", "function": "go.main"}),
]  # fmt: skip
ACTUATORS = [
    (0, {"flag": 1 | 4 | 32 | 64, "forceloc": (1.0, 0, 0), "forcerot": (2.0, 0, 0), "dloc": (0.1, 0, 0), "drot": (0.2, 0, 0), "linearvelocity": (3.0, 0, 0), "angularvelocity": (4.0, 0, 0), "damping": 7}, "MOTION", {"force": (1, 0, 0), "torque": (2, 0, 0), "location": (0.1, 0, 0), "rotation": (0.2, 0, 0), "linear_velocity": (3, 0, 0), "angular_velocity": (4, 0, 0), "local_force": True, "local_torque": False, "local_location": True, "local_rotation": False, "local_linear_velocity": False, "local_angular_velocity": True, "add": True, "damping": 7}),
    (0, {"type": 2, "flag": 128 | 256}, "MOTION", {"mode": "CHARACTER", "add": True, "jump": True}),
    (3, {"ob": "@Other", "height": 2.0, "min": 3.0, "max": 4.0, "damping": 0.5, "axis": 3}, "CAMERA", {"object": "@Other", "height": 2, "least": 3, "most": 4, "damping": 0.5, "axis": "NEGATIVE_X"}),
    (5, {"type": 0, "flag": 1, "volume": 0.5, "pitch": 2.0}, "SOUND", {"mode": "PLAY_STOP", "use_3d": True, "volume": 0.5, "pitch": 2}),
    (5, {"type": 5}, "SOUND", {"mode": "PING_PONG_STOP"}),
    (6, {"type": 2, "name": "a", "value": "b", "ob": "@Other"}, "PROPERTY", {"mode": "COPY", "property": "a", "value": "b", "object": "@Other"}),
    (26, {"joyindex": 2, "strength": 0.5, "strength_right": 0.25, "duration": 80}, "VIBRATION", {"mode": "PLAY", "pad": 2, "low": 0.5, "high": 0.25, "milliseconds": 80}),
    (26, {"mode": 1}, "VIBRATION", {"mode": "STOP"}),
    (6, {"type": 4}, "PROPERTY", {"mode": "LEVEL"}),
    (10, {"ob": "@Other", "time": 50, "linVelocity": (1.0, 0, 0), "angVelocity": (2.0, 0, 0), "localflag": 4}, "EDIT_OBJECT", {"mode": "ADD", "object": "@Other", "time": 50, "linear_velocity": (1, 0, 0), "angular_velocity": (2, 0, 0), "local_linear_velocity": False, "local_angular_velocity": True}),
    (10, {"type": 1}, "EDIT_OBJECT", {"mode": "END"}),
    (10, {"type": 2, "me": "@Cube", "flag": 6}, "EDIT_OBJECT", {"mode": "REPLACE_MESH", "mesh": "@Cube", "use_physics_mesh": True, "use_display_mesh": False}),
    (10, {"type": 3, "ob": "@Other", "time": 9, "flag": 1, "trackflag": 5, "upflag": 1}, "EDIT_OBJECT", {"mode": "TRACK_TO", "time": 9, "use_3d": True, "track_axis": "NEGATIVE_Z", "up_axis": "Y"}),
    (10, {"type": 4, "dyn_operation": 4, "mass": 3.0}, "EDIT_OBJECT", {"mode": "DYNAMICS", "operation": "SET_MASS", "mass": 3}),
    (11, {"type": 2, "camera": "@Other"}, "SCENE", {"mode": "CAMERA", "object": "@Other"}),
    (11, {"type": 3, "scene": "@Scene"}, "SCENE", {"mode": "ADD_OVERLAY", "scene": "@Scene"}),
    (13, {"distribution": 4, "int_arg_1": -2, "int_arg_2": 5, "seed": 3, "propname": "n"}, "RANDOM", {"mode": "INT_UNIFORM", "first": -2, "second": 5, "seed": 3, "property": "n"}),
    (13, {"distribution": 5, "int_arg_1": 9, "float_arg_1": 1.5}, "RANDOM", {"mode": "INT_POISSON", "first": 1.5}),
    (14, {"toPropName": "Other", "subject": "s", "bodyType": 1, "body": "hp"}, "MESSAGE", {"mode": "PROPERTY", "to": "Other", "subject": "s", "body": "hp"}),
    (15, {"type": 3, "act": "@Walk", "sta": 2.0, "end": 9.0, "blendin": 3, "priority": 1, "layer": 2, "layer_weight": 0.5, "blend_mode": 1, "end_reset": 1, "frameProp": "f"}, "ACTION", {"mode": "LOOP_STOP", "action": "@Walk", "start": 2, "end": 9, "blend_in": 3, "priority": 1, "layer": 2, "layer_weight": 0.5, "additive": True, "resume": False, "frame_property": "f"}),
    (15, {"type": 6, "name": "f"}, "ACTION", {"mode": "PROPERTY", "property": "f", "resume": True}),
    (15, {"type": 1}, "ACTION", {"mode": "PING_PONG"}),
    (1, {"type": 2, "sta": 1, "end": 8}, "ACTION", {"mode": "FLIPPER", "action": "@Walk", "end": 8}),
    *((17, {"type": n}, "GAME", {"mode": mode}) for n, mode in enumerate(("RESTART", "QUIT", "SAVE", "LOAD"), 2)),
    (18, {"flag": 3}, "VISIBILITY", {"visible": False, "children": True}),
    (20, {"ob": "@Other", "flag": 2}, "PARENT", {"mode": "SET", "object": "@Other", "ghost": False}),
    (22, {"type": 3, "mask": 5}, "STATE", {"mode": "CHANGE", "states": 5}),
    (25, {"type": 1, "flag": 2 | 16 | 32, "object_axis": (1, 2), "sensitivity": (1.0, 3.0), "threshold": (0.1, 0.2), "limit_x": (-1.0, 2.0)}, "MOUSE", {"mode": "LOOK", "use_x": True, "use_y": False, "reset_x": False, "reset_y": True, "local_x": True, "local_y": False, "axis_x": "Y", "axis_y": "Z", "sensitivity_y": 3, "threshold_x": 0.01, "least_x": -1, "most_x": 2, "most_y": 0}),
    (25, {"type": 0, "flag": 0}, "MOUSE", {"mode": "VISIBILITY", "visible": False}),
    (0, {"type": 1, "flag": 4 | 16, "forcerot": (20.0, 0.5, 1), "drot": (0.0, -3, 0), "dloc": (0.0, 4, 0), "linearvelocity": (0.0, 5, 0), "reference": "@Other"}, "MOTION", {"mode": "SERVO", "pid": (20, 0.5, 1), "limit_x": False, "limit_y": True, "least": (0, -3, 0), "most": (0, 4, 0), "linear_velocity": (0, 5, 0), "local_linear_velocity": True, "object": "@Other", "location": (0, 0, 0)}),
    (0, {"type": 1, "servotype": 1, "angularvelocity": (0.0, 0, 2)}, "MOTION", {"mode": "ANGULAR_SERVO", "angular_velocity": (0, 0, 2)}),
    (5, {"flag": 1, "sound3D": Struct("Sound3D", rolloff_factor=2.0, max_distance=9.0, cone_inner_angle=0.5)}, "SOUND", {"attenuation": 2, "distance_maximum": 9, "cone_angle_inner": 0.5}),
    (9, {"flag": 2, "minloc": (0.0, -1, 0), "maxloc": (0.0, 2, 0), "damp": 3}, "CONSTRAINT", {"mode": "LOCATION", "axis": "Y", "least": -1, "most": 2, "damping": 3}),
    (9, {"flag": 0}, "CONSTRAINT", {"mode": "LOCATION", "axis": "NONE"}),
    (9, {"type": 1, "mode": 32, "flag": 64 | 128 | 512, "minloc": (0.0, 0, 1), "maxloc": (0.0, 0, 5), "matprop": "Ice", "rotdamp": 4, "time": 9}, "CONSTRAINT", {"mode": "DISTANCE", "axis": "NEGATIVE_Z", "distance": 1, "range": 5, "normal": True, "keep_distance": True, "local": False, "persistent": False, "material": "Ice", "property": "", "rotation_damping": 4, "time": 9}),
    (9, {"type": 2, "mode": 4, "minloc": (0.25, 0, 0), "maxloc": (0.5, 0, 0), "maxrot": (0.0, 1, 0)}, "CONSTRAINT", {"mode": "ORIENTATION", "axis": "Z", "least_angle": 0.25, "most_angle": 0.5, "direction": (0, 1, 0)}),
    (9, {"type": 3, "mode": 8, "flag": 2048 | 256, "minloc": (2.0, 0, 0), "maxloc": (0.5, 0, 0), "maxrot": (0.25, 0, 0), "matprop": "road"}, "CONSTRAINT", {"mode": "FORCE_FIELD", "axis": "NEGATIVE_X", "distance": 2, "force": 0.5, "spring_damping": 0.25, "align": True, "persistent": True, "property": "road", "radius": 1}),
    (10, {"type": 4, "dyn_operation": 6, "dyn_operation_flag": 4 | 8}, "EDIT_OBJECT", {"operation": "SUSPEND_PHYSICS", "children": True, "free_joints": True}),
    (15, {"flag": 32 | 4 | 16}, "ACTION", {"transform": "OFFSET", "local": True, "children": True}),
    (15, {"flag": 1}, "ACTION", {"transform": "FORCE", "local": False}),
    (17, {"type": 1, "filename": "//two.blend"}, "GAME", {"mode": "START", "file": "//two.blend"}),
    (18, {"flag": 4}, "VISIBILITY", {"visible": True}),
    (19, {"type": 2}, "PLACEHOLDER", {"mode": "FILTER_2D"}),
    (23, {"type": 3, "posechannel": "Arm", "constraint": "IK", "target": "@Other", "subtarget": "@Owner", "weight": 0.5}, "ARMATURE", {"mode": "SET_TARGET", "bone": "Arm", "constraint": "IK", "object": "@Other", "pole": "@Owner", "weight": 0.5}),
    (24, {"type": 2, "flag": 21, "facingaxis": 5, "dist": 2.5, "velocity": 4.0, "acceleration": 6.0, "turnspeed": 90.0, "updateTime": -7, "target": "@Other"}, "STEERING", {"mode": "PATH_FOLLOWING", "object": "@Other", "facing": "NEGATIVE_Y", "distance": 2.5, "velocity": 4, "acceleration": 6, "turn_speed": 90, "update_period": -1, "self_terminated": True, "lock_z_velocity": True, "normal_up": False, "visualize": False}),
    (24, {"type": 1, "flag": 10, "facingaxis": 1, "navmesh": "@Other"}, "STEERING", {"mode": "FLEE", "facing": "NONE", "navmesh": None, "self_terminated": False, "lock_z_velocity": False, "normal_up": True, "visualize": True}),
    (27, {"type": 1, "flag": 4, "collection": "@Level"}, "COLLECTION", {"mode": "RESUME", "collection": "@Level", "logic": True, "physics": False, "visibility": True}),
    (27, {"type": 2, "camera": "@Other"}, "COLLECTION", {"mode": "ADD_OVERLAY", "object": "@Other"}),
]  # fmt: skip
CASES = {"SENSOR": SENSORS, "CONTROLLER": CONTROLLERS, "ACTUATOR": ACTUATORS}


def with_blocks(values):
    data = bpy.data
    lists = data.objects, data.meshes, data.materials, data.texts, data.actions, data.scenes
    blocks = {f"@{block.name}": block for each in (*lists, data.collections) for block in each}
    return values and {
        name: blocks[value] if str(value)[:1] == "@" else value for name, value in values.items()
    }


def imported(path):
    open_blend(path, run_scripts=False)
    return [(line.object, line.problem) for line in import_for_play().lines()]


def logic_of(name):
    return read_object(bpy.data.objects[name]).logic


def test_every_kind_and_mode(scene, tmp_path):
    owner = build.add("Owner")
    build.add("Other", build.cube_mesh()).data.materials.append(bpy.data.materials.new("Ice"))
    bpy.data.texts.new("go.py")
    scene.collection.children.link(bpy.data.collections.new("Level"))
    build.key(owner, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    owner.animation_data.action.name = "Walk"
    fields = {
        f"{category.lower()}s": [
            make(number, f"B{place}", with_blocks(data))
            for place, (number, data, _, _) in enumerate(CASES[category])
        ]
        for category, make in zip(CASES, (sensor, controller, actuator), strict=True)
    }
    ((_, problem),) = imported(save_old(tmp_path / "old.blend", {owner: fields}))
    assert "a gamepad has no button 20" in problem
    for category, cases in CASES.items():
        bricks = [each for each in logic_of("Owner").bricks if each.category == category]
        assert {each.kind for each in bricks} == set(KINDS[category])
        for brick, (_, _, kind, wanted) in zip(bricks, cases, strict=True):
            got = {name: brick.values[name] for name in wanted}
            assert (brick.kind, got) == (kind, with_blocks(wanted))


def test_pulses_states_and_links_across_objects(scene, tmp_path):
    move, far = actuator(0, "Move", {"flag": 0}), actuator(18, "Hide", {"flag": 1})
    off = actuator(0, "Off", {"flag": 0}, flag=64)
    gate = controller(1, "Or", to=[move, off, far], state_mask=4, flag=16)
    tick = sensor(0, "Tick", to=[gate], pulse=5, freq=3, level=1, tap=1, invert=1)
    extras = {
        build.add("A"): {"sensors": [tick], "state": 1, "init_state": 6},
        build.add("B"): {"controllers": [gate], "actuators": [move, off], "state": 4},
        build.add("C"): {"actuators": [far, actuator(18, "Hide", {"flag": 0})]},
    }
    report = imported(save_old(tmp_path / "old.blend", extras))
    assert report == [("C", 'its second actuator "Hide" is now "Hide.001"')]
    first, second, objects = logic_of("A"), logic_of("B"), bpy.data.objects
    assert (first.state, second.state) == (6, 4)
    pulses = dict.fromkeys(("pulse_true", "pulse_false", "level", "tap", "invert"), True)
    assert first.bricks[0].values == pulses | {"skip": 3}
    assert second.bricks[0].values == {"state": 3, "priority": True}
    gate = End("CONTROLLER", "Or")
    assert set(second.links) == {
        (End("SENSOR", "Tick", objects["A"]), gate),
        (gate, End("ACTUATOR", "Move")),
        (gate, End("ACTUATOR", "Hide", objects["C"])),
    }
    assert [node.brick_name for node in objects["B"].playgraph.logic.nodes if node.mute] == ["Off"]


def test_what_is_not_carried_over_is_named(scene, tmp_path):
    lost = [
        actuator(16, "Music", {"type": 0}),
        actuator(6, "Empty"),
        actuator(99, "Odd"),
    ]
    fields = chain(*lost, on=(11, "Stick", {"type": 2, "hat": 2}))
    fields["sensors"].append(sensor(9, "Look", {"mask": 1}, to=[12345, 0]))
    report = imported(save_old(tmp_path / "old.blend", {build.add("Hero"): fields}))
    wanted = [
        ("Stick", "no hat 2"), ("Music", "CD"), ("Empty", "missing"), ("Odd", "99"),
        ("Look", "leads to nothing"),
    ]  # fmt: skip
    for (name, problem), (brick, cause) in zip(report, wanted, strict=True):
        assert name == "Hero" and f'"{brick}"' in problem and cause in problem
    assert len(logic_of("Hero").links) == 1 + len(lost)


def test_a_list_that_loops_is_read_once(scene, tmp_path):
    first = sensor(0, "Always")
    ring = Struct("Ring", first=Pointer(first))
    first.fields["next"] = Pointer(first)
    path = save_old(tmp_path / "old.blend", {build.add("A"): {"sensors": ring}})
    assert [each.name for each in read_old_file(path).objects[0].bricks] == ["Always"]


def test_a_joystick_of_blender_27x_has_its_drivers_numbers(scene, tmp_path):
    world = {build.add("Old"): chain(on=(11, "Fire", {"type": 0, "button": 5}))}
    (old,) = read_old_file(save_old(tmp_path / "old.blend", world, version=279)).objects
    assert old.bricks[0].values["button"] == "RIGHT_SHOULDER"


def test_the_units_of_earlier_versions(scene, tmp_path):
    fields = chain(
        actuator(0, "Turn", {"drot": (0.0, 0.0, 0.02)}),
        actuator(3, "Follow", {"axis": ord("x")}),
        actuator(10, "Add", {"time": 50}),
        actuator(10, "Aim", {"type": 3}),
        actuator(14, "Tell", {"toPropName": "OBCube"}),
        actuator(9, "Upright", {"type": 2, "mode": 4, "maxloc": (90.0, 0, 0)}),
        actuator(9, "Hug", {"type": 1, "mode": 32}),
        on=(7, "Radar", {"angle": 90.0}),
    )
    world = {build.cube("Old", track_axis="NEG_Z"): fields}
    (old,) = read_old_file(save_old(tmp_path / "old.blend", world, version=245)).objects
    values = {brick.name: brick.values for brick in old.bricks}
    assert values["Radar"]["angle"] == pytest.approx(math.pi / 2)
    assert values["Upright"]["most_angle"] == pytest.approx(math.pi / 2) and values["Hug"]["local"]
    assert values["Turn"]["rotation"][2] == pytest.approx(math.radians(1))
    assert (values["Follow"]["axis"], values["Follow"]["damping"]) == ("X", 1 / 32)
    assert (values["Aim"]["track_axis"], values["Aim"]["up_axis"]) == ("NEGATIVE_Z", "Y")
    assert (values["Add"]["time"], values["Tell"]["to"]) == (60, "Cube")
    assert (values["And"]["state"], old.state, old.physics["type"]) == (1, 1, "STATIC")
