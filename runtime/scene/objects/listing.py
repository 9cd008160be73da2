"""`game.objects`: the active objects, by row and by name."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.errors import NotFoundError
from ..runtime_scene import RuntimeScene
from .game_object import GameObject
from .handle import missing, object_at


class Objects:
    """The active objects. Their order is that of the rows of `Game.world_matrices`."""

    def __init__(self, runtime: RuntimeScene) -> None:
        self._runtime = runtime

    def __len__(self) -> int:
        return len(self._slots())

    def __iter__(self) -> Iterator[GameObject]:
        return iter([object_at(self._runtime, slot) for slot in self._slots().tolist()])

    def __contains__(self, item: object) -> bool:
        if isinstance(item, GameObject):
            is_here = item.alive and item._runtime is self._runtime
            return is_here and bool(self._runtime.table.active[item._slot()])
        return isinstance(item, str) and self.get(item) is not None

    def __getitem__(self, key: str | int) -> GameObject:
        """An object by row, or by name: the scene's own first, then the oldest instance or copy."""
        if isinstance(key, int | np.integer):
            return object_at(self._runtime, int(self._slots()[key]))
        if found := self.get(key):
            return found
        if next(iter(self._runtime.table.named(key)), None) or self._runtime.templates.has(key):
            advice = f'spawn("{key}") makes a copy'
            raise NotFoundError(f'"{key}" is hidden, so it is not active; {advice}')
        raise missing(self._runtime, key)

    def get(self, name: str) -> GameObject | None:
        runtime = self._runtime
        runtime.check_open()
        slots = (each.slot for each in runtime.table.named(name) if runtime.table.active[each.slot])
        return next((object_at(runtime, slot) for slot in slots), None)

    def _slots(self) -> Any:
        self._runtime.check_open()
        return self._runtime.table.active_slots()
