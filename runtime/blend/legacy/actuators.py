"""Old actuators as Playgraph's. The numbers are those of Blender's DNA_actuator_types.h."""

import math

from .model import OWN_ACTION
from .navigation import is_navmesh
from .translation import (
    ALL_STATES,
    AXES,
    OldBrick,
    Translation,
    Unsupported,
    Values,
    bone_constraint,
    chosen,
)

# In the order of their bits in `flag`, each of which makes one local.
_MOTIONS = {
    "force": "forceloc", "torque": "forcerot", "location": "dloc", "rotation": "drot",
    "linear_velocity": "linearvelocity", "angular_velocity": "angularvelocity",
}  # fmt: skip
_EDITS = ("ADD", "END", "REPLACE_MESH", "TRACK_TO", "DYNAMICS")
_DYNAMICS = (
    "RESTORE_DYNAMICS", "SUSPEND_DYNAMICS", "ENABLE_RIGID_BODY", "DISABLE_RIGID_BODY", "SET_MASS",
    "RESTORE_PHYSICS", "SUSPEND_PHYSICS",
)  # fmt: skip
_PLAYBACKS = {0: "PLAY", 1: "PING_PONG", 2: "FLIPPER", 3: "LOOP_STOP", 4: "LOOP_END", 6: "PROPERTY"}
_SOUNDS = ("PLAY_STOP", "PLAY_END", "LOOP_STOP", "LOOP_END", "PING_PONG", "PING_PONG_STOP")
_DISTRIBUTIONS = (
    "BOOL_CONSTANT", "BOOL_UNIFORM", "BOOL_BERNOULLI", "INT_CONSTANT", "INT_UNIFORM", "INT_POISSON",
    "FLOAT_CONSTANT", "FLOAT_UNIFORM", "FLOAT_NORMAL", "FLOAT_EXPONENTIAL",
)  # fmt: skip
_SCENES = (
    "RESTART", "SET", "CAMERA", "ADD_OVERLAY", "ADD_BACKGROUND", "REMOVE", "SUSPEND", "RESUME",
)  # fmt: skip
_CAMERA_AXES = dict(enumerate(AXES)) | {ord("x"): "X", ord("y"): "Y"}  # Letters until 2.61.
_GAMES = "START", "START", "RESTART", "QUIT", "SAVE", "LOAD", "SCREENSHOT"
_CONSTRAINTS = "LOCATION", "DISTANCE", "ORIENTATION", "FORCE_FIELD"
_ARMATURES = "RUN", "ENABLE", "DISABLE", "SET_TARGET", "SET_WEIGHT", "SET_INFLUENCE"
_COLLECTIONS = "SUSPEND", "RESUME", "ADD_OVERLAY", "REMOVE_OVERLAY", "SPAWN"
_FALLOFF = {
    "distance_reference": "reference_distance", "distance_maximum": "max_distance",
    "attenuation": "rolloff_factor", "volume_minimum": "min_gain", "volume_maximum": "max_gain",
    "cone_angle_inner": "cone_inner_angle", "cone_angle_outer": "cone_outer_angle",
    "cone_volume_outer": "cone_outer_gain",
}  # fmt: skip
_FALLOFF_OF_249 = {
    "distance_reference": "distance", "attenuation": "attenuation", "volume_minimum": "min_gain",
    "volume_maximum": "max_gain",
}  # fmt: skip
_AN_INSTANT = 0.001  # In frames.


def _motion(old: OldBrick) -> Values:
    data = old.data
    if data.whole("type") == 1:
        return _servo(old)
    mode = chosen(data.whole("type"), {0: "SIMPLE", 2: "CHARACTER"})
    values: Values = {"mode": mode, "damping": data.whole("damping"), "jump": data.bit("flag", 256)}
    values["add"] = data.bit("flag", 64 if mode == "SIMPLE" else 128)
    for place, (ours, theirs) in enumerate(_MOTIONS.items()):
        values |= {ours: data.numbers(theirs), f"local_{ours}": data.bit("flag", 1 << place)}
    if data.version < (255, 1):  # The unit was 50 degrees.
        values["rotation"] = tuple(math.radians(50 * each) for each in values["rotation"])
    return values


def _servo(old: OldBrick) -> Values:
    """It kept its settings in the fields, and the flags, of a simple motion."""
    data = old.data
    values: Values = {"mode": "ANGULAR_SERVO" if data.whole("servotype") == 1 else "SERVO"}
    for bit, name in ((16, "linear_velocity"), (32, "angular_velocity")):
        values |= {name: data.numbers(_MOTIONS[name]), f"local_{name}": data.bit("flag", bit)}
    values |= {f"limit_{axis}": data.bit("flag", 2 << at) for at, axis in enumerate("xyz")}
    values |= {"least": data.numbers("drot"), "most": data.numbers("dloc")}
    return values | {"pid": data.numbers("forcerot"), "object": data.ref("reference")}


def _velocities(old: OldBrick) -> Values:
    """Those that are given to what is spawned."""
    values: Values = {}
    for bit, name in ((2, "linear"), (4, "angular")):
        values[f"{name}_velocity"] = old.data.numbers(f"{name[:3]}Velocity")
        values[f"local_{name}_velocity"] = old.data.bit("localflag", bit)
    return values


def _edit_object(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("type"), _EDITS)
    values: Values = {"mode": mode}
    if mode == "ADD":
        life = data.number("time") * 60 / data.engine.life_frames_a_second
        values |= {"object": data.ref("ob"), "time": math.ceil(life), **_velocities(old)}
    elif mode == "REPLACE_MESH":
        values["use_display_mesh"] = not data.bit("flag", 2)
        values |= {"mesh": data.ref("me"), "use_physics_mesh": data.bit("flag", 4)}
    elif mode == "TRACK_TO":
        track, up = data.whole("trackflag"), data.whole("upflag")
        if data.version < (271, 2):
            track = old.owner.whole("trackflag", 1)
            up = 1 if track % 3 == 2 else 2
        values |= {"object": data.ref("ob"), "time": data.whole("time")}
        values |= {"track_axis": chosen(track, AXES, "axis"), "use_3d": data.bit("flag", 1)}
        values["up_axis"] = chosen(up, AXES[:3], "up axis")
    elif mode == "DYNAMICS":
        values["operation"] = chosen(data.whole("dyn_operation"), _DYNAMICS, "operation")
        values["mass"] = data.number("mass")
        restores = values["operation"] == "RESTORE_PHYSICS"
        values["children"] = data.bit("dyn_operation_flag", 2 if restores else 4)
        values["free_joints"] = data.bit("dyn_operation_flag", 8)
    return values


def _action(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("type"), _PLAYBACKS, "playback")
    if mode == "PING_PONG" and data.is_upbge_02:
        mode = "PING_PONG_LOOP"
    start, end = data.number("sta"), data.number("end")
    return {
        "mode": mode,
        "action": data.ref("act"),
        "start": start,
        # From 0 to 0 the old engine held a pose, where ours plays the whole action.
        "end": end + _AN_INSTANT * (start == end == 0 and mode != "PROPERTY"),
        "property": data.text("name"),
        "resume": not data.whole("end_reset"),
        "blend_in": data.number("blendin"),
        "priority": data.whole("priority"),
        "layer": data.whole("layer"),
        "layer_weight": data.number("layer_weight"),
        "additive": bool(data.whole("blend_mode")),
        "frame_property": data.text("frameProp"),
        "transform": "FORCE"
        if data.bit("flag", 1)
        else "OFFSET"
        if data.bit("flag", 32)
        else "SET",
        "local": data.bit("flag", 4),
        "children": data.bit("flag", 16),
    }


def _property(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("type"), ("ASSIGN", "ADD", "COPY", "TOGGLE", "LEVEL"))
    return {
        "mode": mode,
        "property": data.text("name"),
        "value": data.text("value"),
        "object": data.ref("ob") if mode == "COPY" else None,
    }


def _message(old: OldBrick) -> Values:
    data, to = old.data, old.data.text("toPropName")
    return {
        "mode": chosen(data.whole("bodyType"), ("TEXT", "PROPERTY"), "body type"),
        "to": to[2:] if data.version < (247, 10) else to,  # Names began with "OB".
        "subject": data.text("subject"),
        "body": data.text("body"),
    }


def _mouse(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("type"), ("VISIBILITY", "LOOK"))
    values: Values = {"mode": mode, "visible": data.bit("flag", 1)}
    for place, way in enumerate("xy"):
        for bit, name in ((2, "use"), (8, "reset"), (32, "local")):
            values[f"{name}_{way}"] = data.bit("flag", bit << place)
        values[f"sensitivity_{way}"] = data.numbers("sensitivity")[place]
        values[f"threshold_{way}"] = data.numbers("threshold")[place] / 10  # Tenths of the window.
        values[f"least_{way}"], values[f"most_{way}"] = data.numbers(f"limit_{way}", 2)
        values[f"axis_{way}"] = chosen(int(data.numbers("object_axis")[place]), AXES[:3], "axis")
    return values


def _camera(old: OldBrick) -> Values:
    data = old.data
    axis = chosen(data.whole("axis"), _CAMERA_AXES, "axis")
    if axis.endswith("Z"):
        raise Unsupported("it cannot stay behind the Z axis")
    return {
        "object": data.ref("ob"),
        "height": data.number("height"),
        "least": data.number("min"),
        "most": data.number("max"),
        "axis": axis,
        "damping": 1 / 32 if data.version < (258, 1) else data.number("damping"),
    }


def _parent(old: OldBrick) -> Values:
    data = old.data
    if chosen(data.whole("type"), ("SET", "REMOVE")) == "REMOVE":
        return {"mode": "REMOVE"}
    flags = {"compound": not data.bit("flag", 1), "ghost": not data.bit("flag", 2)}
    return {"mode": "SET", "object": data.ref("ob"), **flags}


def _state(old: OldBrick) -> Values:
    mode = chosen(old.data.whole("type"), ("SET", "ADD", "REMOVE", "CHANGE"), "operation")
    return {"mode": mode, "states": old.data.whole("mask") & ALL_STATES}


def _visibility(old: OldBrick) -> Values:
    """Its Occlusion only spared the old engine some drawing."""
    return {"visible": not old.data.bit("flag", 1), "children": old.data.bit("flag", 2)}


def _sound(old: OldBrick) -> Values:
    data = old.data
    tuning, use_3d = data, data.bit("flag", 1)
    paths = {ours: f"sound3D.{theirs}" for ours, theirs in _FALLOFF.items()}
    if data.version < (250, 0) and (sound := data.follow("sound")):
        tuning, use_3d, paths = sound, sound.bit("flags", 8), _FALLOFF_OF_249
    falloff = {ours: tuning.number(path) for ours, path in paths.items() if tuning.has(path)}
    if data.version < (269, 4):
        falloff |= {name: math.radians(each) for name, each in falloff.items() if "angle" in name}
    return falloff | {
        "mode": chosen(data.whole("type"), _SOUNDS, "playback"),
        "sound": data.ref("sound"),
        "volume": tuning.number("volume", 1.0),
        "pitch": tuning.number("pitch"),
        "use_3d": use_3d,
    }


def _random(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("distribution"), _DISTRIBUTIONS, "distribution")
    kind = "int" if mode in ("BOOL_CONSTANT", "INT_CONSTANT", "INT_UNIFORM") else "float"
    return {
        "mode": mode,
        "property": data.text("propname"),
        "seed": data.whole("seed"),
        "first": data.number(f"{kind}_arg_1"),
        "second": data.number(f"{kind}_arg_2"),
    }


def _scene(old: OldBrick) -> Values:
    mode = chosen(old.data.whole("type"), _SCENES)
    if mode == "CAMERA":
        return {"mode": mode, "object": old.data.ref("camera")}
    return {"mode": mode, "scene": None if mode == "RESTART" else old.data.ref("scene")}


def _game(old: OldBrick) -> Values:
    return {"mode": chosen(old.data.whole("type"), _GAMES), "file": old.data.text("filename")}


def _constraint(old: OldBrick) -> Values:
    data = old.data
    mode = chosen(data.whole("type"), _CONSTRAINTS)
    axes = AXES[:3] if mode in ("LOCATION", "ORIENTATION") else AXES
    bit = data.whole("flag" if mode == "LOCATION" else "mode")
    axis = {1 << at: each for at, each in enumerate(axes)}.get(bit, "NONE")
    at = AXES.index(axis) % 3 if axis in AXES and mode != "ORIENTATION" else 0
    low, high, extra = (
        data.numbers("minloc")[at],
        data.numbers("maxloc")[at],
        data.numbers("maxrot"),
    )
    values: Values = {"mode": mode, "axis": axis, "time": data.whole("time")}
    values |= {"damping": data.whole("damp"), "rotation_damping": data.whole("rotdamp")}
    if mode == "LOCATION":
        return values | {"least": low, "most": high}
    if mode == "ORIENTATION":
        unit = math.radians(1) if data.version < (269, 4) else 1
        return values | {"direction": extra, "least_angle": low * unit, "most_angle": high * unit}
    bits = {"normal": 64, "persistent": 256, "keep_distance": 512, "local": 1024, "align": 2048}
    values |= {name: data.bit("flag", each) for name, each in bits.items()}
    values["local"] |= data.version < (247, 7)
    values["material" if data.bit("flag", 128) else "property"] = data.text("matprop")
    if mode == "DISTANCE":
        return values | {"distance": low, "range": high}
    values |= {"spring_damping": extra[0], "spin_damping": extra[1]}
    return values | {"distance": low, "force": high, "radius": old.owner.number("inertia", 1.0)}


def _armature(old: OldBrick) -> Values:
    data = old.data
    values: Values = {"mode": chosen(data.whole("type"), _ARMATURES), **bone_constraint(old)}
    values |= {"object": data.ref("target"), "pole": data.ref("subtarget")}
    return values | {name: data.number(name) for name in ("weight", "influence")}


def _collection(old: OldBrick) -> Values:
    data = old.data
    values: Values = {"mode": chosen(data.whole("type"), _COLLECTIONS), **_velocities(old)}
    for bit, name in ((2, "logic"), (4, "physics"), (8, "visibility")):
        values[name] = not data.bit("flag", bit)
    return values | {"collection": data.ref("collection"), "object": data.ref("camera")}


def _vibration(old: OldBrick) -> Values:
    data = old.data
    low, high = (min(max(each, 0.0), 1.0) for each in data.fields("strength", "strength_right"))
    return {
        "mode": chosen(data.whole("mode"), ("PLAY", "STOP")),
        "pad": min(max(data.whole("joyindex"), 0), 7),
        "low": low,
        "high": high,
        "milliseconds": max(data.whole("duration"), 0),
    }


def _steering(old: OldBrick) -> Values:
    data, navmesh = old.data, old.data.follow("navmesh")
    amounts = {"distance": "dist", "turn_speed": "turnspeed"}
    amounts |= {name: name for name in ("velocity", "acceleration")}
    bits = {"self_terminated": 1, "visualize": 2, "normal_up": 8, "lock_z_velocity": 16}
    facing = data.whole("facingaxis") if data.bit("flag", 4) else 0
    return {
        "mode": chosen(data.whole("type"), ("SEEK", "FLEE", "PATH_FOLLOWING")),
        "object": data.ref("target"),
        # One whose physics type had since been changed counted as none.
        "navmesh": data.ref("navmesh") if navmesh and is_navmesh(navmesh.original()) else None,
        "facing": chosen(facing, ("NONE", *AXES), "axis"),
        "update_period": max(data.whole("updateTime"), -1),
        **{name: data.number(each) for name, each in amounts.items()},
        **{name: data.bit("flag", each) for name, each in bits.items()},
    }


ACTUATORS: dict[int, tuple[str, Translation | None]] = {
    0: ("MOTION", _motion),
    1: ("ACTION", lambda old: _action(old) | {"action": OWN_ACTION}),  # Ipo, until 2.59.
    3: ("CAMERA", _camera),
    5: ("SOUND", _sound),
    6: ("PROPERTY", _property),
    9: ("CONSTRAINT", _constraint),
    10: ("EDIT_OBJECT", _edit_object),
    11: ("SCENE", _scene),
    13: ("RANDOM", _random),
    14: ("MESSAGE", _message),
    15: ("ACTION", _action),
    17: ("GAME", _game),
    18: ("VISIBILITY", _visibility),
    19: ("PLACEHOLDER", lambda old: {"mode": "FILTER_2D"}),  # It warns when it is turned on.
    20: ("PARENT", _parent),
    21: ("ACTION", _action),  # Shape Action, until 2.59.
    22: ("STATE", _state),
    23: ("ARMATURE", _armature),
    24: ("STEERING", _steering),
    25: ("MOUSE", _mouse),
    26: ("VIBRATION", _vibration),
    27: ("COLLECTION", _collection),
}
OTHER_ACTUATORS = {16: "CD"}
