"""An old object's components, with their arguments."""

from typing import Any

from mathutils import Color, Vector

from ..settings import ComponentSettings
from .model import OldObject
from .records import Record

# The field that holds each type of data-block, from UPBGE's type 10 on.
_POINTERS = (
    "action", "armature", "camera", "collection", "curve", "image", "key", "library", "light",
    "material", "mesh", "movie_clip", "node_tree", "object", "particle_settings", "sound",
    "speaker", "text", "texture", "vector_font", "volume", "world",
)  # fmt: skip
_FIRST_POINTER = 10


def read_components(record: Record, old: OldObject) -> None:
    for component in filter(None, (record.follow("custom_object"), *record.listed("components"))):
        name, args = _class_of(component), dict[str, Any]()
        for argument in component.listed("properties"):
            key, kind = argument.text("name"), argument.whole("type")
            if 0 <= kind - _FIRST_POINTER < len(_POINTERS):
                value = argument.ref(_POINTERS[kind - _FIRST_POINTER])
            elif (value := _argument(argument, kind)) is None:
                problem = f'the argument "{key}" of {name} cannot be read'
                old.notes.append((problem, "It has its default: set it in the Components panel"))
            args |= {} if value is None else {key: value}
        old.components.append(ComponentSettings(name, args))


def _class_of(component: Record) -> str:
    return ".".join(filter(None, (component.text("module"), component.text("name"))))


def _argument(argument: Record, kind: int) -> Any:
    if not argument.has("intval"):
        return None
    if kind == 4:
        choices = dict(enumerate(argument.listed("enumval")))
        choice = choices.get(argument.whole("itemval"))
        return choice.pointed_text("data") if choice else None
    vector = argument.numbers("vec", 4)
    return {
        0: argument.whole("intval"),
        1: argument.number("floatval"),
        2: argument.text("strval"),
        3: bool(argument.whole("boolval")),
        5: Vector(vector[:2]),
        6: Vector(vector[:3]),
        7: Vector(vector),
        8: Color(vector[:3]),
        9: Vector(vector),
    }.get(kind)
