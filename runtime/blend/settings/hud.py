"""`Scene.playgraph.hud`: the labels and bars that a scene shows with no Python."""

from typing import Any, NamedTuple

from .fields import amount, as_typed, choice, field, field_table, read_fields
from .pointers import pointed_to
from .updates import FORMAT_VERSION, property_names

_ANCHORS = "TOP_LEFT TOP TOP_RIGHT LEFT CENTER RIGHT BOTTOM_LEFT BOTTOM BOTTOM_RIGHT"
_PAIR: dict[str, Any] = {"size": 2, "max": 10_000, "step": 100, "precision": 0}
_UNITS = "in pixels of a 1280 by 720 window"


class StoredWidget(NamedTuple):
    """One item of the HUD as plain values. `object` is the object's name, or empty."""

    name: str
    is_in_a_scene: bool  # Whether its object is. Deleting one leaves it in the file while used.
    kind: str = choice("LABEL BAR", "Type", "Show the value as text, or as a bar that fills")
    object: str = field("Object", None, "Object", "The object whose game property is shown")
    property: str = field(
        "PROPERTY", "", "Property", "The game property that is shown", search=property_names
    )
    text: str = field(
        "STRING", "{}", "Text", "{} stands for the value, and {:.1f} for it with one decimal"
    )
    maximum: float = amount(100.0, "Maximum", "The value at which the bar is full", max=1e30)
    anchor: str = choice(_ANCHORS, "Anchor", "The place in the window")
    offset: tuple[float, ...] = field(
        "VECTOR", (0, 0), "Offset", f"To the right and down, {_UNITS}", min=-10_000, **_PAIR
    )
    size: tuple[float, ...] = field(
        "VECTOR", (240, 20), "Size", f"The bar's width and height, {_UNITS}", min=1, **_PAIR
    )
    font_size: int = amount(24, "Font Size", f"The size of the text, {_UNITS}", min=1, max=500)
    color: tuple[float, ...] = field(
        "VECTOR", (1, 1, 1, 1), "Color", "Of the text, or of the bar's full part",
        subtype="COLOR_GAMMA", size=4, min=0, max=1,
    )  # fmt: skip


HUD_FIELDS = field_table(StoredWidget)


def stored_hud(scene: Any) -> Any:
    """A scene's items. Touching the settings of one that has none would add them to the file."""
    own = pointed_to(scene, "playgraph")
    return (own and own.format_version <= FORMAT_VERSION and pointed_to(own, "hud")) or ()


def read_hud(scene: Any) -> list[StoredWidget]:
    return [_read(each) for each in stored_hud(scene)]


def _read(item: Any) -> StoredWidget:
    obj, values = pointed_to(item, "object"), read_fields(item, _PLAIN_FIELDS)
    values["maximum"] = as_typed(values["maximum"])
    # Until they are chosen, these are the theme's.
    values |= {name: None for name in ("color", "font_size") if not item.is_property_set(name)}
    is_linked = bool(obj and obj.users_collection)
    return StoredWidget(item.name, is_linked, object=obj.name if obj else "", **values)


_PLAIN_FIELDS = {name: each for name, each in HUD_FIELDS.items() if name != "object"}
