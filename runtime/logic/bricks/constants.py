"""BGE's numbers for the choices of bricks, and their names in `bge.logic`."""

from ...blend.settings.fields import STATE_COUNT
from ..bge.keys import CODES

CONSTANTS = {
    "KX_TRUE": 1,
    "KX_FALSE": 2,
    **{f"KX_STATE{bit + 1}": 1 << bit for bit in range(STATE_COUNT)},
    **{f"KX_MOUSE_BUT_{side}": CODES[f"{side}MOUSE"] for side in ("LEFT", "MIDDLE", "RIGHT")},
}


def _numbered(prefix: str, first: int, names: str) -> dict[int, str]:
    """Number the choices. A name is BGE's and ours, or "theirs=ours"; a dash skips a number."""
    choices = {}
    for number, name in enumerate(names.split(), first):
        if name != "-":
            theirs, _, ours = name.partition("=")
            choices[number] = ours or theirs
            CONSTANTS.update({prefix + theirs: number} if prefix else {})
    return choices


_NEGATIVE = "NEG_X=NEGATIVE_X NEG_Y=NEGATIVE_Y NEG_Z=NEGATIVE_Z"
_AXES = f"POS_X=X POS_Y=Y POS_Z=Z {_NEGATIVE}"

_numbered("KX_SENSOR_", 0, "INACTIVE JUST_ACTIVATED ACTIVE JUST_DEACTIVATED")
MOUSE_EVENTS = _numbered(
    "", 1, "LEFT_BUTTON MIDDLE_BUTTON RIGHT_BUTTON WHEEL_UP WHEEL_DOWN - - - MOVEMENT"
)
PROPERTY_TESTS = _numbered(
    "KX_PROPSENSOR_", 1, "EQUAL NOTEQUAL=NOT_EQUAL INTERVAL CHANGED - LESSTHAN=LESS "
    "GREATERTHAN=GREATER",
)  # fmt: skip
RADAR_AXES = _numbered("KX_RADAR_AXIS_", 0, _AXES)
RAY_AXES = _numbered("KX_RAY_AXIS_", 0, f"POS_Y=Y POS_X=X POS_Z=Z {_NEGATIVE}")
PYTHON_MODES = _numbered("", 0, "SCRIPT MODULE")
ACTION_MODES = _numbered(
    "KX_ACTIONACT_", 0, "PLAY PINGPONG=PING_PONG FLIPPER LOOPSTOP=LOOP_STOP LOOPEND=LOOP_END - "
    "PROPERTY PINGPONG_LOOP=PING_PONG_LOOP",
)  # fmt: skip
CAMERA_AXES = _numbered("", 0, "X Y - NEGATIVE_X NEGATIVE_Y")
DYNAMICS = _numbered(
    "KX_DYN_", 0, "RESTORE_DYNAMICS DISABLE_DYNAMICS=SUSPEND_DYNAMICS ENABLE_RIGID_BODY "
    "DISABLE_RIGID_BODY SET_MASS RESTORE_PHYSICS DISABLE_PHYSICS=SUSPEND_PHYSICS",
)  # fmt: skip
GAME_MODES = _numbered("KX_GAME_", 3, "RESTART QUIT SAVECFG=SAVE LOADCFG=LOAD")
LOOK_AXES = _numbered("KX_ACT_MOUSE_OBJECT_AXIS_", 0, "X Y Z")
PARENT_MODES = _numbered("KX_PARENT_", 1, "SET REMOVE")
PROPERTY_CHANGES = _numbered("", 1, "ASSIGN ADD COPY TOGGLE LEVEL")
DISTRIBUTIONS = _numbered(
    "KX_RANDOMACT_", 1, "BOOL_CONST=BOOL_CONSTANT BOOL_UNIFORM BOOL_BERNOUILLI=BOOL_BERNOULLI "
    "INT_CONST=INT_CONSTANT INT_UNIFORM INT_POISSON FLOAT_CONST=FLOAT_CONSTANT FLOAT_UNIFORM "
    "FLOAT_NORMAL FLOAT_NEGATIVE_EXPONENTIAL=FLOAT_EXPONENTIAL",
)  # fmt: skip
SCENE_MODES = _numbered(
    "KX_SCENE_", 1, "RESTART SET_SCENE=SET SET_CAMERA=CAMERA ADD_FRONT_SCENE=ADD_OVERLAY "
    "ADD_BACK_SCENE=ADD_BACKGROUND REMOVE_SCENE=REMOVE SUSPEND RESUME",
)  # fmt: skip
SOUND_MODES = _numbered(
    "KX_SOUNDACT_", 1, "PLAYSTOP=PLAY_STOP PLAYEND=PLAY_END LOOPSTOP=LOOP_STOP LOOPEND=LOOP_END "
    "LOOPBIDIRECTIONAL=PING_PONG LOOPBIDIRECTIONAL_STOP=PING_PONG_STOP",
)  # fmt: skip
STATE_CHANGES = _numbered("KX_STATE_OP_", 0, "CPY=SET SET=ADD CLR=REMOVE NEG=CHANGE")
TRACK_AXES = _numbered("KX_TRACK_TRAXIS_", 0, _AXES)
UP_AXES = _numbered("KX_TRACK_UPAXIS_", 0, "POS_X=X POS_Y=Y POS_Z=Z")

DIRECTIONS = {
    "X": (1.0, 0.0, 0.0), "NEGATIVE_X": (-1.0, 0.0, 0.0),
    "Y": (0.0, 1.0, 0.0), "NEGATIVE_Y": (0.0, -1.0, 0.0),
    "Z": (0.0, 0.0, 1.0), "NEGATIVE_Z": (0.0, 0.0, -1.0),
}  # fmt: skip
