"""The old engine's lists, which can also be indexed by name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...core.errors import NotFoundError

if TYPE_CHECKING:
    from .scene import KX_Scene


class _ByName:
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError

    def get(self, key: str, default: Any = None) -> Any:
        return next((each for each in self if each.name == key), default)

    def from_id(self, id: int) -> Any:
        for each in self:
            if _identity(each) == id:
                return each
        raise IndexError(f"Nothing in the list has the id {id}")

    def filter(self, name: str = "", prop: str = "") -> EXP_ListValue:
        """Those whose name, and one of whose properties, match those regular expressions."""
        named = (each for each in self if not name or re.fullmatch(name, each.name))
        return EXP_ListValue(
            each
            for each in named
            if not prop or any(re.fullmatch(prop, key) for key in each.getPropertyNames())
        )

    def _named(self, name: str) -> Any:
        if (found := self.get(name)) is None:
            raise NotFoundError(f'The list has nothing called "{name}"')
        return found


_identity = id


class EXP_ListValue(list[Any], _ByName):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        return self._named(key) if isinstance(key, str) else super().__getitem__(key)

    def __contains__(self, item: object) -> bool:
        return self.get(item) is not None if isinstance(item, str) else super().__contains__(item)

    def __add__(self, other: Any) -> EXP_ListValue:
        return EXP_ListValue((*self, *other))


class ComponentList(EXP_ListValue):
    """By the name of the class, since a script may use `self.name` for something of its own."""

    __slots__ = ()

    def get(self, key: str, default: Any = None) -> Any:
        return next((each for each in self if type(each).__name__ == key), default)


class SceneObjects(_ByName, Sequence[Any]):
    """A live list, oldest first, in which a name is found without listing the scene."""

    __slots__ = ("_is_active", "_listed", "_scene")

    def __init__(self, scene: KX_Scene, is_active: bool) -> None:
        self._scene, self._is_active = scene, is_active
        self._listed: tuple[int, list[Any]] = -1, []

    def __repr__(self) -> str:
        return repr(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __iter__(self) -> Iterator[Any]:
        return iter(self._all())

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return self._all()[key]
        if (found := self.get(key)) is None:
            scene, kind = self._scene, "active" if self._is_active else "inactive"
            other = scene.objectsInactive if self._is_active else scene.objects
            hint = "; it is in scene.objects" + "Inactive" * self._is_active if key in other else ""
            raise NotFoundError(f'The scene "{scene.name}" has no {kind} object "{key}"{hint}')
        return found

    def __contains__(self, item: object) -> bool:
        return self.get(item) is not None if isinstance(item, str) else item in self._all()

    def __add__(self, other: Any) -> EXP_ListValue:
        return EXP_ListValue((*self, *other))

    def __radd__(self, other: Any) -> EXP_ListValue:
        return EXP_ListValue((*other, *self))

    def get(self, key: str, default: Any = None) -> Any:
        runtime = self._scene._open_runtime()
        active = runtime.table.active
        entities = (
            each for each in runtime.table.named(key) if active[each.slot] == self._is_active
        )
        entity = (
            next(entities, None) if self._is_active else runtime.templates.find(str(key), entities)
        )
        return self._scene._wrap_entity(entity) if entity else default

    def _all(self) -> list[Any]:
        runtime = self._scene._open_runtime()
        graph, table = runtime.graph, runtime.table
        if self._listed[0] != graph.population_serial:
            if not self._is_active:
                runtime.templates.load_all()
            listed = graph.nodes.alive[: len(table.active)] & (table.active == self._is_active)
            entities = [table.by_slot[slot] for slot in listed.nonzero()[0].tolist()]
            entities = sorted(
                (each for each in entities if each.is_listed), key=lambda each: each.id
            )
            self._listed = graph.population_serial, list(map(self._scene._wrap_entity, entities))
        return self._listed[1]

    def _forget(self) -> None:
        self._listed = -1, []
