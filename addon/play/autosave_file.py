"""Writing the open file as Blender's autosave does, for File > Recover > Auto Save."""

import contextlib
import io
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...runtime.blend.versions import HAS_AUTOSAVE_OPERATOR

# Offsets in FileGlobal, the struct of the GLOB block. They are the same from Blender 4.2 to 5.1.
_FLAGS_AT, _PATH_AT = 48, 80
_AUTOPACK, _COMPRESS = 1, 2
_SAVE_HANDLERS = "save_pre", "save_post", "save_post_fail"


def autosave_path() -> Path:
    """The path of Blender's own autosave, so each replaces the last, and quitting removes it."""
    session = Path(bpy.app.tempdir)
    folder = session.parent if session.name.startswith("blender_") else session
    name = os.fsencode(Path(bpy.data.filepath).name)
    prefix = f"{os.fsdecode(name[: -len('.blend')])}_" if name else ""
    return folder / f"{prefix}{os.getpid()}_autosave.blend"


def write_autosave() -> None:
    operators: Any = bpy.ops
    if HAS_AUTOSAVE_OPERATOR:
        operators.wm.save_auto_save()
        return
    # Earlier versions have no such operator, so a copy is saved and made into an autosave.
    path, flags = autosave_path(), _AUTOPACK * bpy.data.use_autopack | _COMPRESS * _compresses()
    draft, was_dirty = Path(f"{path}@"), bpy.data.is_dirty
    draft.unlink(missing_ok=True)  # Or Blender would keep it as a numbered version.
    try:
        with _without_side_effects():
            operators.wm.save_as_mainfile(
                filepath=str(draft), copy=True, relative_remap=False, compress=False
            )
        if was_dirty:
            _keep_dirty()
        _add_recovery_information(draft, flags)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _compresses() -> bool:
    """Whether the user's next save would be compressed, which Blender does not tell."""
    context: Any = bpy.context
    if not (file := Path(bpy.data.filepath)).is_file():
        return bool(context.preferences.filepaths.use_file_compression)
    with file.open("rb") as stream:
        return stream.read(7) != b"BLENDER"


@contextlib.contextmanager
def _without_side_effects() -> Iterator[None]:
    """Make a save act as an autosave does: call no handler, pack nothing, make no thumbnail."""
    context: Any = bpy.context
    preferences, paths = context.preferences, context.preferences.filepaths
    handlers = {name: getattr(bpy.app.handlers, name)[:] for name in _SAVE_HANDLERS}
    before = bpy.data.use_autopack, paths.file_preview_type, preferences.is_dirty
    try:
        bpy.data.use_autopack, paths.file_preview_type = False, "NONE"
        for name in handlers:
            getattr(bpy.app.handlers, name).clear()
        with contextlib.redirect_stdout(io.StringIO()):  # It would say "Saved".
            yield
    finally:
        for name, functions in handlers.items():
            getattr(bpy.app.handlers, name).extend(functions)
        bpy.data.use_autopack, paths.file_preview_type, preferences.is_dirty = before


def _keep_dirty() -> None:
    """Mark the file unsaved again: after saving a copy, Blender 4.2 would quit without asking."""
    waits = iter([0.0])  # It does so after this pass of the event loop has run its timers.

    def mark_dirty() -> float | None:
        context: Any = bpy.context
        if not bpy.data.is_dirty:
            preferences, edit = context.preferences, context.preferences.edit
            before, edit.undo_steps = (edit.undo_steps, preferences.is_dirty), 0
            try:  # With undo off, a push only sets the flag.
                with context.temp_override(window=context.window_manager.windows[0]):
                    bpy.ops.ed.undo_push()
            finally:
                edit.undo_steps, preferences.is_dirty = before
        return next(waits, None)

    bpy.app.timers.register(mark_dirty)


def _add_recovery_information(file: Path, flags: int) -> None:
    """Write the user's path into the file, so it is recovered as that and relative paths hold."""
    with file.open("r+b") as stream:
        is_large = stream.read(9) == b"BLENDER17"  # The format of Blender 5.
        block = struct.Struct("=4s12xq8x" if is_large else "=4si16x")  # Its code and length.
        stream.seek(17 if is_large else 12)
        code, length = b"", 0
        while code != b"GLOB":
            stream.seek(length, os.SEEK_CUR)
            code, length = block.unpack(stream.read(block.size))
        start = stream.tell()
        stream.seek(start + _FLAGS_AT)
        stream.write(struct.pack("=i", flags))
        stream.seek(start + _PATH_AT)
        stream.write(os.fsencode(bpy.data.filepath) + b"\0")
