"""`playgraph demo`."""

import itertools
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

import bpy

from ...blend.convert.file_scripts import scripts_in_file
from ...game import Game
from ..demo import DEMOS, build_demo
from .console import blender_silenced, say
from .output import new_blend_path, save_copy, taken_name
from .running import play


def demo(arguments: Namespace) -> None:
    chosen = DEMOS[arguments.name]
    path = _demo_path(arguments.output, chosen.title.lower().replace(" ", "-"))
    with blender_silenced():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        build_demo(bpy.context.scene, arguments.name)
    play(Game(bpy.context.scene, kernels=arguments.kernels, scripts="run"), arguments.ticks, None)
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "VIEW_3D":
            space: Any = area.spaces[0]
            space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 24
    save_copy(path)
    consent = " --scripts run" * bool(scripts_in_file())
    say(f"Saved {path}: {chosen.about}.")
    say("To watch it, open it in Blender with the Playgraph extension, point at the 3D view and")
    say(f"press P. {chosen.controls}; Esc stops.")
    say(f"To run it with no window: playgraph run {shlex.quote(str(path))} --ticks 600{consent}")


def _demo_path(wanted: Path | None, stem: str) -> Path:
    """Where to save it. Never an existing file: the user may have built on an earlier demo."""
    if wanted is None:
        suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        paths = (Path(f"{stem}{suffix}.blend") for suffix in suffixes)
        wanted = next(path for path in paths if not taken_name(path))
    return new_blend_path(wanted)
