"""How the old engine drew an object's faces."""

from typing import Any

from .records import Record


def face_settings(record: Record) -> dict[str, Any]:
    return {}
