"""Whether the next play is recorded, replayed or baked. It lasts until another file is opened."""

import itertools
import random
import re
import tempfile
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

from ...runtime.blend.convert.file_scripts import components_in_file
from ...runtime.blend.versions import RELATIVE_PATH_OPTIONS
from ...runtime.core.checks import SEEDS
from ...runtime.core.errors import InvalidValueError
from ...runtime.session.replay.recording import read_recording
from ..viewport.regions import window_manager
from .session_values import accessors, values

_MODES = (
    ("PLAY", "Play", "Play, and keep nothing"),
    ("RECORD", "Record", "Write each play's input to a new file"),
    ("REPLAY", "Replay", "Take the input from a recording"),
)


class PlaygraphDeck(bpy.types.PropertyGroup):
    mode: EnumProperty(name="Mode", items=_MODES, **accessors("mode", 0))  # type: ignore[valid-type]
    filepath: StringProperty(  # type: ignore[valid-type]
        name="Recording",
        description="The file to replay. A new one gets a number if this is taken",
        subtype="FILE_PATH",
        options=RELATIVE_PATH_OPTIONS,
        **accessors("filepath", ""),
    )
    bake: BoolProperty(  # type: ignore[valid-type]
        name="Bake",
        description="When play stops, turn it into keyframes in a new scene",
        **accessors("bake", False),
    )


def register() -> None:
    bpy.types.WindowManager.playgraph_deck = PointerProperty(type=PlaygraphDeck)  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.WindowManager.playgraph_deck  # type: ignore[attr-defined]


def record_settings() -> Any:
    return window_manager().playgraph_deck


def game_options(scripts: str) -> dict[str, Any]:
    """Arguments for the next `Game`. A recording can turn scripts off, but never on."""
    mode, chosen = record_settings().mode, record_settings().filepath
    if mode != "REPLAY":
        path = _new_path(_wanted()) if mode == "RECORD" else None
        return {"scripts": scripts, "seed": random.SystemRandom().choice(SEEDS), "record": path}
    if not chosen:
        raise InvalidValueError("Choose a recording to replay in the Record and Bake panel")
    path = Path(bpy.path.abspath(chosen))
    # Where there were no components to allow, the drivers still ran.
    were_skipped = not read_recording(path).header.scripts and components_in_file()
    return {"scripts": "skip" if were_skipped else scripts, "replay": path}


def offer_for_replay(path: Path) -> None:
    """Put a new recording in the file field, which for recording still means what was typed."""
    values["offered"] = str(path), _wanted()
    record_settings().filepath = str(path)


def _wanted() -> str:
    offered, typed = values.get("offered", ("", ""))
    return str(typed if record_settings().filepath == offered else record_settings().filepath)


def _new_path(chosen: str) -> Path:
    blend = Path(bpy.data.filepath or Path(tempfile.gettempdir()) / "untitled")
    if chosen.startswith("//") and not bpy.data.filepath:
        chosen = str(blend.parent / chosen[2:])
    path = Path(bpy.path.abspath(chosen)) if chosen else blend.parent
    if path.is_dir():
        path /= f"{blend.stem}.replay"
    if path.suffix != ".replay":
        path = path.with_name(f"{path.name}.replay")
    stem = re.sub(r"\.\d{3,}$", "", path.stem)
    numbered = (path.with_stem(f"{stem}.{number:03}") for number in itertools.count(1))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())
