"""Whether the shown scene's frame has to follow the game, and whether it safely can."""

from typing import Any

import bpy

from ...blend.convert.dependencies import is_animated
from ...blend.convert.report import Report
from ...blend.convert.scene import ConvertedScene
from ...blend.convert.temporary_ids import is_temporary
from .materials import Materials


def reads_frame(converted: ConvertedScene, materials: Materials) -> bool:
    """Whether anything reads the frame, as a Wave does. Setting it redraws every editor."""
    changing = (each.object for each in converted.definitions.values() if each.deforms)
    return (
        any(map(converted.dependencies.reads_frame_unkeyed, changing))
        or any(image.source in ("SEQUENCE", "MOVIE") for image in bpy.data.images)
        or materials.reads((*bpy.data.materials, *bpy.data.worlds)).frame
    )


def is_isolated(scene: Any, report: Report) -> bool:
    """Whether no animated data-block of the user's is in the scene, by a path that we missed.

    The scene is still at the user's frame, so this one evaluation cannot change their values.
    """
    layer = scene.view_layers[0]
    layer.update()
    depsgraph = layer.depsgraph
    # Its list leaves out the objects that are there only because others read them.
    objects = (obj.evaluated_get(depsgraph) for obj in bpy.data.objects if obj.animation_data)
    for block in (each.original for each in (*depsgraph.ids, *objects) if each.is_evaluated):
        owner: Any = block.user if isinstance(block, bpy.types.Key) else block
        if not owner.is_embedded_data and not is_temporary(owner) and is_animated(owner):
            problem = "it is animated and has no copy, so the viewport's frame stands still"
            advice = "Waves and image sequences will not play"
            report.add(block, problem, advice)
            return False
    return True
