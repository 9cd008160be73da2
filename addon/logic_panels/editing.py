"""What the operators that edit the active object have in common."""

from typing import Any

from ...runtime.blend import settings
from ..state.playing import last_play

INHERITED = "That comes from the library: an override can change only its values"


def why_not_editable(obj: Any) -> str | None:
    if last_play.running:
        return "Stop the game first"
    if obj is None:
        return "There is no active object"
    if obj.library or (obj.override_library and obj.override_library.is_system_override):
        return "The object is linked from another file"
    if settings.read_without_bricks(obj).format_version > settings.FORMAT_VERSION:
        return "The object's settings are of a newer Playgraph"
    return None


class ObjectOperator:
    bl_options: Any = {"UNDO", "INTERNAL"}  # noqa: RUF012
    report: Any
    poll_message_set: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := why_not_editable(context.object):
            cls.poll_message_set(reason)
        return not reason

    def refuse(self, message: str) -> set[Any]:
        self.report({"ERROR"}, message)
        return {"CANCELLED"}
