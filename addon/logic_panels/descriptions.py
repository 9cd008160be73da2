"""A cache of the components' descriptions. A script is parsed again only once it has changed."""

import time
from typing import Any

import bpy

from ...runtime.session.scripts.reading import Description, Reader

_POLL_INTERVAL = 0.5  # Seconds. A drag redraws all the time, and a folder may be on a slow drive.


class _Descriptions:
    def __init__(self) -> None:
        self._reader: Reader | None = None
        self._file: Any = None
        self._polled_at = 0.0

    def recent(self, name: str) -> Description:
        file, now = (bpy.data.filepath, bpy.data.texts.keys()), time.monotonic()
        if file != self._file:
            self._reader = None
        if self._reader and now - self._polled_at > _POLL_INTERVAL:
            self._reader, self._polled_at = self._reader if self._reader.is_current() else None, now
        if self._reader is None:
            self._reader, self._file, self._polled_at = Reader(), file, now
        return self._reader.describe(name)

    def fresh(self, name: str) -> Description:
        self._reader = None
        return self.recent(name)


descriptions = _Descriptions()
