"""Old controllers as Playgraph's. The numbers are those of Blender's DNA_controller_types.h."""

from .records import Record
from .translation import ALL_STATES, OldBrick, Translation, Values


def state_and_priority(controller: Record) -> Values:
    """The values that every controller has. Before there were states, the mask is 0."""
    mask = controller.whole("state_mask") & ALL_STATES or 1
    return {"state": (mask & -mask).bit_length(), "priority": controller.bit("flag", 16)}


def _python(old: OldBrick) -> Values:
    if old.data.whole("mode"):
        return {"mode": "MODULE", "function": old.data.text("module")}
    return {"mode": "SCRIPT", "text": old.data.ref("text")}


CONTROLLERS: dict[int, tuple[str, Translation | None]] = {
    0: ("AND", None),
    1: ("OR", None),
    2: ("EXPRESSION", lambda old: {"expression": old.data.text("str")}),
    3: ("PYTHON", _python),
    4: ("NAND", None),
    5: ("NOR", None),
    6: ("XOR", None),
    7: ("XNOR", None),
}
