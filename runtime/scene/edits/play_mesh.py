"""The play copy of a mesh. Once it is edited, every object that had the mesh has the copy."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...blend.convert.parts import animated_parts
from ..copies.play_copies import HARMLESS, PlayCopy, plain
from . import snapshots
from .parts import ByName
from .watches import Snapshot, Watch

if TYPE_CHECKING:
    from .edits import Edits


class PlayMesh(PlayCopy):
    def __init__(self, edits: Edits, original: Any, block: Any) -> None:
        for part in animated_parts(block).values():  # The game writes the values.
            part.animation_data_clear()
        super().__init__(edits.ids, original, block)
        self._edits = edits
        self.write_pending: Callable[[], None] | None = None  # Edits that are still in arrays.
        self.version = 0  # Incremented by each edit.
        self.values = edits.watches.add(Watch(self._read_values, self._apply_values))
        self._geometry: Watch | None = None
        self._written: Snapshot = {}

    def get(self, name: str) -> Any:
        if not self.values.is_open:  # Its scene has ended.
            return super().get(name)
        if name == "materials":
            self.copy_materials()
            return ByName(super().get(name))
        if name == "shape_keys":
            self._edits.watches.touch(self.values)
        elif name not in HARMLESS:
            self.flush()
            if self._geometry:
                self._edits.watches.touch(self._geometry)
        return super().get(name)

    def copy_materials(self) -> None:
        self._edits.copy_materials(plain(self.block))
        self._edits.watches.touch(self.values)

    def watch_geometry(self) -> None:
        """Call this when a script gets the data-block itself."""
        if self._geometry is None:
            self.flush()
            cost = (len(plain(self.block).vertices) + len(plain(self.block).loops)) // 30 + 30
            watch = Watch(lambda: snapshots.geometry(plain(self.block)), self._on_written, cost)
            self._geometry = self._edits.watches.add(watch)

    def poll(self) -> None:
        """Take in what a script has written through bpy, without waiting for the tick's end."""
        self.values.poll()
        if self._geometry:
            self._geometry.poll()

    def flush(self) -> None:
        write, self.write_pending = self.write_pending, None
        if write:
            write()
            if self._geometry:
                self._geometry.reset()

    @property
    def is_with_script(self) -> bool:
        return self._geometry is not None

    def blocks(self) -> list[Any]:
        return [self.block]

    def resume(self, edits: Edits) -> None:
        """Go on in another scene, which shows what was edited."""
        self._edits = edits
        for watch in filter(None, (self.values, self._geometry)):
            edits.watches.add(watch)
        if self._written:
            self._apply_values(dict(self._written))
        if self.version:
            edits.on_mesh_edited(self, is_reshaped=True)

    def close(self) -> None:
        self.write_pending = None
        for watch in filter(None, (self.values, self._geometry)):
            watch.is_open = False

    def _on_written(self, _: Snapshot) -> None:
        self._edits.editor(self.original).outdate()
        plain(self.block).update()
        self._edits.on_mesh_edited(self, is_reshaped=True)

    def _read_values(self) -> Snapshot:
        mesh = plain(self.block)
        return snapshots.materials(mesh) | snapshots.shape_keys(mesh)

    def _apply_values(self, changed: Snapshot) -> None:
        users = self._edits.users_of(self)
        self._written |= changed
        if not all([self._edits.set_values(each, changed) for each in users]):  # noqa: C419
            self._edits.on_mesh_edited(self, is_reshaped=True)
