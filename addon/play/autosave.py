"""When play writes an autosave. Blender writes none while play holds a window's input."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...runtime.blend.convert.temporary_ids import is_temporary
from ...runtime.blend.settings.overrides.handlers import prepared_for_saving
from ..viewport.regions import window_manager
from ..viewport.saved_windows import SavedWindows
from .autosave_file import write_autosave

# Bytes. A smaller file is written too fast to notice, and so even if it seems to be saved:
# an edit by a script does not make it dirty.
_SMALL = 8 << 20


def autosave() -> str:
    """Write an autosave if one is needed. Returns a warning if that failed."""
    if not _is_needed():
        return ""
    try:
        with prepared_for_saving(), _without_temporary_blocks():
            write_autosave()
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().removeprefix("Error: ")
        warning = f"No autosave was made, so a crash would lose unsaved changes: {cause}"
        print(f"Playgraph: {warning}", flush=True)
        return warning
    return ""


class AutosaveInPlay:
    """Autosaves what is edited during play in another window, whose input play does not hold."""

    def __init__(self, saved: SavedWindows) -> None:
        self._saved, self._last_time = saved, time.monotonic()
        self._has_other_windows = len(window_manager().windows) > 1

    def write(self) -> None:
        self._last_time = time.monotonic()
        if self._has_other_windows and _is_needed():
            with self._saved.as_before_play():
                autosave()

    def write_if_due(self) -> None:
        """Write as often as Blender would, and likewise not in the middle of another operator."""
        windows = window_manager().windows
        self._has_other_windows |= len(windows) > 1
        is_due = time.monotonic() - self._last_time > 60 * _preferences().auto_save_time
        if is_due and bpy.data.is_dirty and sum(len(each.modal_operators) for each in windows) < 2:
            self.write()


def _preferences() -> Any:
    context: Any = bpy.context
    return context.preferences.filepaths


def _is_needed() -> bool:
    if not _preferences().use_auto_save_temporary_files:
        return False
    with contextlib.suppress(OSError):
        if bpy.data.filepath and not bpy.data.is_dirty:
            return Path(bpy.data.filepath).stat().st_size < _SMALL
    return True


@contextlib.contextmanager
def _without_temporary_blocks() -> Iterator[None]:
    """Mark the game's temporary data as runtime data, which Blender does not write."""
    described: Any = bpy.data.bl_rna.properties
    kinds = {each.identifier for each in described if each.type == "COLLECTION"} - {"all_ids"}
    blocks = [block for kind in kinds for block in getattr(bpy.data, kind) if is_temporary(block)]
    blocks += [key for key in bpy.data.shape_keys if key.user and is_temporary(key.user)]
    for block in blocks:
        block.is_runtime_data = True
    try:
        yield
    finally:
        for block in blocks:
            block.is_runtime_data = False
