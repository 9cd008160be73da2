"""The property through which logic reads and changes a text object's body."""

import re
from typing import Any

TEXT = "Text"
_LEADING_NUMBER = {
    int: re.compile(r"\s*[-+]?[0-9]{1,300}"),
    float: re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"),
}
# Blender would end the text at a null, and refuse a surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FORMATS = "use_bold", "use_italic", "use_underline", "use_small_caps", "material_index", "kerning"


def first_value(body: str, stored: Any) -> Any:
    """The property's first value: the body, in the type of the stored one, as in the old engine."""
    if not isinstance(stored, int | float):
        return body
    kind = float if isinstance(stored, float) else int
    found = _LEADING_NUMBER[kind].match(body)
    return type(stored)(kind(found[0]) if found else 0)


def as_body(value: Any) -> str:
    return _UNSTORABLE.sub("\ufffd", str(value))


def write_body(copy: Any, text: str | None, original: Any) -> None:
    """Set a copy's text. None restores the original's with its styles, which any write clears."""
    copy.body = original.body if text is None else text
    if text is None:
        for ours, theirs in zip(copy.body_format, original.body_format, strict=False):
            for name in _FORMATS:
                if getattr(ours, name) != getattr(theirs, name):
                    setattr(ours, name, getattr(theirs, name))
