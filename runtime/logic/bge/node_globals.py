"""The global values of UPBGE's logic nodes, which their add-on stored on the scene."""

import sys
from typing import Any

_DEFAULTS = {
    "string_val": "", "float_val": 0.0, "int_val": 0, "bool_val": False, "filepath_val": "",
    "vec_val": (0.0,) * 3, "color_val": (0.0,) * 3, "color_alpha_val": (0.0,) * 4,
}  # fmt: skip
# The menu of types, by stored number, in early and in later releases of the nodes.
_NAMED, _NUMBERED = (
    ("STRING", "FLOAT", "INTEGER", "BOOLEAN", "FILE_PATH"),
    ("0", "1", "2", "3", "17"),
)
# The rest of the later menu, from "4" on. Separators shift its numbers, so the stored field tells.
_OTHERS = (
    "vec", "color", "color_alpha", "obj", "collection", "material", "mesh", "node_tree", "action",
    "text", "sound", "image", "font",
)  # fmt: skip


class _Group:
    """A stored property group, read without the class that the add-on would register."""

    def __init__(self, stored: Any) -> None:
        self._stored, self.get = stored, stored.get
        self.name, self.persistent = stored.get("name", "prop"), bool(stored.get("persistent"))
        self.content = [_Group(each) for each in stored.get("content", ())]

    def __getattr__(self, name: str) -> Any:
        value = self._stored.get(name, _DEFAULTS.get(name))
        return bool(value) if name == "bool_val" else value

    @property
    def value_type(self) -> str:
        reader = getattr(sys.modules.get("uplogic.data"), "init_glob_cats", None)
        menu = _NUMBERED if getattr(reader, "__module__", "") == "uplogic.data" else _NAMED
        if (number := int(self._stored.get("value_type", 0))) < len(menu):
            return menu[number]
        return next(
            (str(n) for n, each in enumerate(_OTHERS, 4) if f"{each}_val" in self._stored), "4"
        )


def global_categories(scene: Any) -> list[_Group]:
    return [_Group(each) for each in scene.get("nl_global_categories", ())]
