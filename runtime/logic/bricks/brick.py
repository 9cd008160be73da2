"""What sensors, controllers and actuators have in common."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ...blend.settings.bricks import KINDS, Brick, Field
from ...scene.entities.table import Entity

if TYPE_CHECKING:
    from .object_bricks import ObjectBricks


class SCA_ILogicBrick:
    """`_set` has its settings under the names that they are stored by."""

    def __init__(
        self, board: ObjectBricks, stored: Brick, values: dict[str, Any], place: int
    ) -> None:
        self._board, self._bricks, self._stored = board, board.bricks, stored
        self._set, self._place = SimpleNamespace(**values), place
        self._rerank()
        self._prepare()

    def __repr__(self) -> str:
        return self.name

    def __setattr__(self, name: str, value: Any) -> None:
        """A misspelt setting must not pass. This is slow, so a steady tick writes no attribute."""
        if name[0] != "_" and not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r} to set")
        object.__setattr__(self, name, value)

    @property
    def name(self) -> str:
        return self._stored.name

    @property
    def owner(self) -> Any:
        return None if self.invalid else self._proxy_of(self._board.entity)

    @property
    def invalid(self) -> bool:
        return not self._board.obj.alive

    @property
    def executePriority(self) -> int:
        return self._place

    @executePriority.setter
    def executePriority(self, place: int) -> None:
        self._place = place.__index__()
        self._rerank()
        self._bricks.reorder()

    def _prepare(self) -> None:
        """Set up what a kind keeps besides its settings."""

    def _on_changed(self) -> None:
        """After a script has changed a setting."""

    def _on_removed(self) -> None:
        """Its object or its scene has ended."""

    def _goes_first(self) -> bool:
        return False

    def _rerank(self) -> None:
        """Bricks that are due run from the lowest."""
        self._rank = not self._goes_first(), self._board.entity.id, self._place

    def _field(self, name: str) -> Field:
        return KINDS[self._stored.category][self._stored.kind].fields[name]

    def _other(self) -> Any:
        """The game object that its `object` setting means, while that lives."""
        given = self._set.object
        is_known = given is None or isinstance(given, Entity)
        return self._proxy_of(given if is_known else self._find(given))

    def _find(self, obj: Any) -> Entity | None:
        return self._board.find(obj)

    def _proxy_of(self, entity: Entity | None) -> Any:
        return self._bricks.scene._wrap_entity(entity) if entity and entity.alive else None

    def _needed_other(self) -> Any:
        """As `_other`, but it says so if there never was one."""
        other, given = self._other(), self._set.object
        if given is None:
            self._complain("has no object")
        elif other is None and not (isinstance(given, Entity) or self._find(given)):
            self._complain(f'needs "{given.name}", which is not in the scene')
        return other

    def _complain(
        self, problem: str, advice: str = "Correct it in the Logic Bricks editor"
    ) -> None:
        what = f'its {self._stored.category.lower()} "{self.name}" {problem}'
        self._bricks.level.runtime.converted.report.add(
            self._board.entity.definition.object, what, advice
        )
