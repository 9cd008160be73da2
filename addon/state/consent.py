"""Whether the user lets the open file's stored scripts run. It is never stored in the file."""

from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...runtime.blend.convert.file_scripts import components_in_file
from ...runtime.session.scripts.consent import blender_trusts_file

Version = tuple[Any, ...]  # Of a file on disk. Any write to it makes another.


class Consent:
    def __init__(self) -> None:
        self.answer: str | None = None  # For what is open: "run" or "skip".
        self._version: Version | None = None  # That it was read from, or last saved as.
        self._answers: dict[Version, str | None] = {}

    def scripts(self) -> str | None:
        """What `Game` is to do with the scripts, or None if the user has to be asked."""
        if blender_trusts_file():
            return "run"
        # With nothing to ask about, "skip" would stop drivers that Blender runs and nobody refused.
        return self.answer or (None if components_in_file() else "auto")

    def give(self, answer: str | None) -> None:
        self.answer = answer
        if self._version:
            self._answers[self._version] = answer

    def on_load(self, path: str) -> None:
        self._version = _version_of(path)
        self.answer = self._answers.get(self._version) if self._version else None

    def on_save(self, path: str) -> None:
        if version := _version_of(path):
            self._answers[version] = self.answer
            if version == _version_of(bpy.data.filepath):  # Otherwise it was a copy.
                self._version = version


consent = Consent()


def _version_of(path: str) -> Version | None:
    try:
        file, status = Path(path).resolve(), Path(path).stat()
    except (OSError, ValueError):
        return None
    marks = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (file, *marks) if path else None


@persistent  # type: ignore[untyped-decorator]
def _on_load(path: str = "", *_: Any) -> None:
    consent.on_load(path)


@persistent  # type: ignore[untyped-decorator]
def _on_save(path: str = "", *_: Any) -> None:
    consent.on_save(path)


_HANDLERS = {"load_post": _on_load, "save_post": _on_save}


def register() -> None:
    consent.on_load("")  # Another file may have been opened while the extension was off.
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS.items():
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)
