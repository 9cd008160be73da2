"""Baking a play in the window. The scene is made afterwards, as an edit that can be undone."""

from typing import Any

import bpy

from ...runtime.core.errors import PlaygraphError
from ..state.playing import last_play


class PLAYGRAPH_OT_finish_bake(bpy.types.Operator):
    """Turn the play that has just stopped into keyframes in a new scene"""

    bl_idname = "playgraph.finish_bake"
    bl_label = "Bake Play"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return last_play.baker is not None and last_play.running is None

    def execute(self, context: Any) -> set[Any]:
        baker, last_play.baker = last_play.baker, None
        assert baker
        try:
            scene = baker.finish()
        except (PlaygraphError, ReferenceError) as error:  # The second, after an undo.
            last_play.outcomes.append(f"Nothing was baked: {error}")
            return {"CANCELLED"}
        last_play.report += baker.report
        left_out = ", but for what the report lists" * bool(baker.report)
        last_play.outcomes.append(f'Baked to the scene "{scene.name}"{left_out}')
        return {"FINISHED"}


def finish_bake() -> None:
    operator: Any = bpy.ops.playgraph.finish_bake  # type: ignore[attr-defined]
    if operator.poll():
        operator("EXEC_DEFAULT", True)  # The second, for its undo step.
