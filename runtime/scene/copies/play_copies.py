"""Play copies: the real data-blocks that scripts get, and may write to, in place of the user's.

Blender keeps one Python object for each data-block. A play copy's is given a subclass of its type,
so the copy answers to its original's name and reports its use, by whatever path it was reached.
"""

import functools
from collections.abc import Iterable
from typing import Any

import bpy

from ...blend.convert.temporary_ids import TemporaryIds, remove_blocks

_attribute = bpy.types.bpy_struct.__getattribute__
_PREFIX = "~Playgraph "  # Of their real names, which no script takes for the file's.
_by_uid: dict[int, "PlayCopy"] = {}
# What a script can read of a data-block without getting at anything that it could change.
HARMLESS = frozenset((
    "name", "name_full", "session_uid", "id_type", "bl_rna", "rna_type", "library", "original",
    "is_embedded_data", "is_evaluated", "is_editmode", "is_grease_pencil", "users",
))  # fmt: skip


class PlayIds(TemporaryIds):
    """Owns play copies. Scripts hold on to their parts, so they stay through a save, unsaved."""

    def own(self, block: Any) -> Any:
        super().own(block).use_fake_user = True
        for each in filter(None, (block, getattr(block, "shape_keys", None))):
            each.is_runtime_data = True
        return block

    def copy(self, block: Any) -> Any:
        copy = super().copy(plain(block))
        copy.name = f"{_PREFIX}{copy.session_uid}"
        return copy

    def hand_over(self, blocks: Iterable[Any], owner: "PlayIds") -> list[Any]:
        """Give another owner those of these data-blocks that are its own, and return them."""
        given = [each for each in blocks if self._blocks.pop(id(each), None)]
        for block in given:
            if copy := play_copy_of(owner.own(block)):
                copy.ids = owner
        return given

    def remove(self, blocks: Iterable[Any]) -> None:
        blocks = list(blocks)
        self._release(blocks)
        super().remove(blocks)

    def clear(self) -> None:
        self._release(self._blocks.values())
        super().clear()
        remove_blocks([each for each in keyed_actions() if not each.users])

    def _release(self, blocks: Iterable[Any]) -> None:
        leaving = set(map(id, blocks))
        for uid in [uid for uid, each in _by_uid.items() if id(each.block) in leaving]:
            del _by_uid[uid]


class PlayCopy:
    """Our side of a play copy. Its `block` passes each use of an attribute to `get` or `set`."""

    def __init__(self, ids: PlayIds, original: Any, block: Any) -> None:
        self.original, self.block, self.ids = original, block, ids
        self.name: str = original.name
        _by_uid[block.session_uid] = self
        hook(block)

    def get(self, name: str) -> Any:
        if name == "name":
            return self.name
        if name == "copy":
            return lambda: self.ids.copy(self.block)
        if name == "evaluated_get":  # No depsgraph has it.
            return lambda depsgraph: self.block
        return _attribute(self.block, name)

    def set(self, name: str, value: Any) -> None:
        if name == "name" and isinstance(value, str):
            self.name = value
        else:
            bpy.types.bpy_struct.__setattr__(self.block, name, value)

    def on_item(self, key: Any, is_written: bool) -> None:
        """Called before a custom property is read or written, and after it is written."""


class _Hooks:
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        copy = None if name[:1] == "_" else play_copy_of(self)
        return copy.get(name) if copy else _attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if copy := play_copy_of(self):
            copy.set(name, value)
        else:
            super().__setattr__(name, value)

    def __getitem__(self, key: Any) -> Any:
        if copy := play_copy_of(self):
            copy.on_item(key, is_written=False)
        return plain(self)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if copy := play_copy_of(self):
            copy.on_item(key, is_written=False)
        plain(self)[key] = value
        if copy:
            copy.on_item(key, is_written=True)


def keyed_actions() -> list[Any]:
    """The actions that Blender has made for scripts that key a play copy, and named after it."""
    return [each for each in bpy.data.actions if each.name.startswith(_PREFIX)]


def hook(block: Any) -> Any:
    """Give a play copy its class. A light needs it again after each change of its type."""
    if not isinstance(block, _Hooks):
        block.__class__ = _hooked(block.__class__)
    return block


def plain(block: Any) -> Any:
    """The same data-block without the hooks. Never keep it: it does not notice a removal."""
    if not isinstance(block, _Hooks):
        return block
    _attribute(block, "session_uid")  # Raises if it has been removed.
    return type(block).__bases__[1](block)


def play_copy_of(block: Any) -> PlayCopy | None:
    """Our side of a data-block, if that is a play copy."""
    is_block = _by_uid and isinstance(block, bpy.types.ID)
    return _by_uid.get(_attribute(block, "session_uid")) if is_block else None


def original_of(block: Any) -> Any:
    """What a play copy stands for. Anything else stands for itself."""
    return copy.original if (copy := play_copy_of(block)) else block


@functools.cache
def _hooked(kind: Any) -> Any:
    return type(kind)(kind.__name__, (_Hooks, kind), {"__slots__": ()})
