"""An object that finds its way: `obj.navigate`, and the agent that it returns."""

from typing import Any

import bpy

from ...blend.settings import SCENE_FIELDS
from ...core.checks import checked_numbers
from ...core.navigation.size import AgentSize
from ..navigation.destinations import Destination
from ..runtime_scene import RuntimeScene
from .handle import Handle, find_entity


def checked_size(runtime: RuntimeScene, owner: str, *sizes: Any) -> AgentSize:
    """The radius, height, step and slope, with the scene's in place of None."""
    runtime.check_open()
    size = runtime.navigation.size
    for name, value in zip(AgentSize._fields, sizes, strict=True):
        if value is not None:
            size = size._replace(
                **{name: SCENE_FIELDS[f"agent_{name}"].checked(owner, name, value)}
            )
    return size.usable()


def destination_of(runtime: RuntimeScene, owner: str, name: str, given: Any) -> Destination:
    if isinstance(given, Handle | str | bpy.types.Object):
        return runtime.navigation.destination(find_entity(runtime, given))
    return Destination(checked_numbers(owner, name, given, (3,)))
