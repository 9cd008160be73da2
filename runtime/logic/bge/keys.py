"""`bge.events`: BGE's keys, under UPBGE's numbers, and Blender's name for each."""

import string

from ...core.errors import InvalidValueError

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")


def _keys(*names: str) -> list[tuple[str, str]]:
    return [(name.replace("_", "") + "KEY", name) for name in names]


# From number 7 on, in order. A pair of empty names is a number that is not used.
_ORDER = [
    *_keys("RET", "SPACE"),
    ("PADASTERKEY", "NUMPAD_ASTERIX"),
    *_keys("COMMA", "MINUS", "PERIOD", *_DIGITS, *string.ascii_uppercase, "CAPS_LOCK"),
    *_keys("LEFT_CTRL", "LEFT_ALT", "RIGHT_ALT", "RIGHT_CTRL", "RIGHT_SHIFT", "LEFT_SHIFT"),
    *_keys("ESC", "TAB", "LINE_FEED", "BACK_SPACE", "DEL", "SEMI_COLON", "QUOTE", "ACCENT_GRAVE"),
    *_keys("SLASH", "BACK_SLASH", "EQUAL", "LEFT_BRACKET", "RIGHT_BRACKET"),
    *_keys("LEFT_ARROW", "DOWN_ARROW", "RIGHT_ARROW", "UP_ARROW"),
    *((f"PAD{digit}", f"NUMPAD_{digit}") for digit in "246813579"),
    ("PADPERIOD", "NUMPAD_PERIOD"),
    ("PADSLASHKEY", "NUMPAD_SLASH"),
    *((f"PAD{name}", f"NUMPAD_{name}") for name in ("0", "MINUS", "ENTER")),
    ("PADPLUSKEY", "NUMPAD_PLUS"),
    *_keys(*(f"F{number}" for number in range(1, 20))),
    ("OSKEY", "OSKEY"),
    *_keys("PAUSE", "INSERT", "HOME", "PAGE_UP", "PAGE_DOWN", "END"),
    *[("", "")] * 2,
    *((f"{name}MOUSE",) * 2 for name in ("LEFT", "MIDDLE", "RIGHT")),
    *((f"BUTTON{number}MOUSE",) * 2 for number in range(4, 8)),
    ("", ""),
    *((name, name) for name in ("WHEELUPMOUSE", "WHEELDOWNMOUSE", "MOUSEX", "MOUSEY")),
]
CODES = {ours: code for code, (ours, _) in enumerate(_ORDER, 7) if ours}
_NAMES = {code: name for name, code in CODES.items()}
EVENTS = {code: theirs for code, (_, theirs) in enumerate(_ORDER, 7) if theirs}
KEYBOARD = {code: name for code, name in EVENTS.items() if code < CODES["LEFTMOUSE"]}
MOUSE = {code: name for code, name in EVENTS.items() if code not in KEYBOARD}
CODES["ENTERKEY"] = CODES["RETKEY"]

# Plain and shifted, on a US keyboard.
_CHARACTERS = {
    **{letter: letter.lower() + letter for letter in string.ascii_uppercase},
    **{name: f"{digit}{')!@#$%^&*('[digit]}" for digit, name in enumerate(_DIGITS)},
    **{f"NUMPAD_{digit}": digit * 2 for digit in string.digits},
    "RET": "\n\n", "SPACE": "  ", "TAB": "\t\t", "COMMA": ",<", "MINUS": "-_", "PERIOD": ".>",
    "SEMI_COLON": ";:", "QUOTE": "'\"", "ACCENT_GRAVE": "`~", "SLASH": "/?", "BACK_SLASH": "\\|",
    "EQUAL": "=+", "LEFT_BRACKET": "[{", "RIGHT_BRACKET": "]}", "NUMPAD_ASTERIX": "**",
    "NUMPAD_PERIOD": "..", "NUMPAD_SLASH": "//", "NUMPAD_MINUS": "--", "NUMPAD_ENTER": "\n\n",
    "NUMPAD_PLUS": "++",
}  # fmt: skip


def EventToString(event: int) -> str:
    if event not in _NAMES:
        raise InvalidValueError(f"{event!r} is not a key of bge.events")
    return _NAMES[event]


def EventToCharacter(event: int, shift: bool) -> str:
    pair = _CHARACTERS.get(EVENTS.get(event, ""))
    return pair[bool(shift)] if pair else ""
