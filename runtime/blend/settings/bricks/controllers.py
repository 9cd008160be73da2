"""The kinds of controller."""

from ..fields import STATE_COUNT, Field, amount, choice, field, switch
from .model import Kind

# Every controller has these.
STATE = {
    "state": amount(
        1, "State", f"The state, from 1 to {STATE_COUNT}, in which it works", min=1, max=STATE_COUNT
    ),
    "priority": switch("Priority", "Run before the controllers that do not have this"),
}


def _controller(label: str, description: str, **fields: Field) -> Kind:
    return Kind(label, description, fields | STATE)


CONTROLLERS = {
    "AND": _controller("And", "On while all its sensors are true"),
    "OR": _controller("Or", "On while any of its sensors is true"),
    "NAND": _controller("Nand", "On unless all its sensors are true"),
    "NOR": _controller("Nor", "On while none of its sensors is true"),
    "XOR": _controller("Xor", "On while just one of its sensors is true"),
    "XNOR": _controller("Xnor", "On unless just one of its sensors is true"),
    "EXPRESSION": _controller(
        "Expression",
        "On while an expression of its sensors and the object's properties is true",
        expression=field("STRING", "", "Expression", "Such as: Jump and health > 0"),
    ),
    "PYTHON": _controller(
        "Python",
        "Runs a script, or calls a function, whenever one of its sensors fires",
        mode=choice("SCRIPT MODULE", "Mode", "What it runs"),
        text=field("Text", None, "Script", "The text to run from top to bottom", "SCRIPT"),
        function=field("STRING", "", "Function", "As module.function", "MODULE"),
    ),
}
