"""The global values of UPBGE's logic nodes, which their add-on stored on the scene."""

import sys
from typing import Any

# By field: its default, and its type's name in early and in later releases of the nodes.
_FIELDS: dict[str, tuple[Any, str, str]] = {
    "string_val": ("", "STRING", "1"),
    "float_val": (0.0, "FLOAT", "0"),
    "int_val": (0, "INTEGER", "2"),
    "bool_val": (False, "BOOLEAN", "3"),
    "filepath_val": ("", "FILE_PATH", "17"),
    "vec_val": ((0.0,) * 3, "", "4"),
    "color_val": ((0.5,) * 3, "", "5"),
    "color_alpha_val": ((0.5,) * 4, "", "6"),
}


class _Group:
    """A stored property group, read without the class that the add-on would register."""

    def __init__(self, stored: Any) -> None:
        self._stored, self.get = stored, stored.get
        self.name, self.persistent = stored.get("name", ""), bool(stored.get("persistent"))
        self.content = [_Group(each) for each in stored.get("content", ())]

    def __getattr__(self, name: str) -> Any:
        value = self._stored.get(name, _FIELDS[name][0] if name in _FIELDS else None)
        return bool(value) if name == "bool_val" else value

    @property
    def value_type(self) -> str:
        """Only a value that was edited is stored, which tells more than a number in a menu does."""
        reader = getattr(sys.modules.get("uplogic.data"), "init_glob_cats", None)
        is_later = getattr(reader, "__module__", "") == "uplogic.data"
        stored = [field for field in _FIELDS if field in self._stored]
        if len(stored) == 1:
            return str(_FIELDS[stored[0]][1 + is_later])
        if is_later:
            return str(self._stored.get("value_type", 0))
        names = [name for _, name, _ in _FIELDS.values()]
        return names[min(int(self._stored.get("value_type", 1)), 4)]


def global_categories(scene: Any) -> list[_Group]:
    return [_Group(each) for each in scene.get("nl_global_categories", ())]
