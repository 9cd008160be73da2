"""What sensors, controllers and actuators have in common."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

from ...blend.settings.bricks import KINDS, Brick, Field
from ...scene.entities.table import Entity
from ..bge.values import read_only

if TYPE_CHECKING:
    from .object_bricks import ObjectBricks

# By category, kind and mode. The mode "" stands for all that have no class of their own.
CLASSES: dict[tuple[str, str, Any], type[SCA_ILogicBrick]] = {}


class SCA_ILogicBrick:
    """A brick in play. `_settings` has its settings under the names that they are stored by."""

    name = read_only("_stored.name")
    _CATEGORY: ClassVar[str]

    def __init_subclass__(cls, kind: str = "", modes: str = "") -> None:
        """Register the class that plays a stored kind of brick, or only those modes of it."""
        if kind:
            CLASSES.update({(cls._CATEGORY, kind, each): cls for each in modes.split() or [""]})

    def __init__(self, owner: ObjectBricks, stored: Brick, values: Any, priority: int) -> None:
        self._owner, self._bricks, self._stored = owner, owner.bricks, stored
        self._settings, self._priority = SimpleNamespace(**values), priority
        self._rerank()
        self._prepare()

    def __repr__(self) -> str:
        return self._stored.name

    def __setattr__(self, name: str, value: Any) -> None:
        """Refuse a misspelt setting. This is slow, so a steady tick writes no attribute."""
        if name[0] != "_" and not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r} to set")
        object.__setattr__(self, name, value)

    @property
    def owner(self) -> Any:
        return None if self.invalid else self._proxy_of(self._owner.entity)

    @property
    def invalid(self) -> bool:
        return not self._owner.obj.alive

    @property
    def executePriority(self) -> int:
        return self._priority

    @executePriority.setter
    def executePriority(self, priority: int) -> None:
        self._priority = priority.__index__()
        self._rerank()
        self._bricks.reorder()

    def _prepare(self) -> None:
        """Set up what a kind keeps besides its settings."""

    def _on_changed(self) -> None:
        """Called after a script has changed a setting."""

    def _on_removed(self) -> None:
        """Called when its object or its scene has ended."""

    def _goes_first(self) -> bool:
        return False

    def _rerank(self) -> None:
        """Work out its rank. Bricks that are due run from the lowest."""
        self._rank = not self._goes_first(), self._owner.entity.id, self._priority

    def _field(self, name: str) -> Field:
        return KINDS[self._stored.category][self._stored.kind].fields[name]

    def _target(self, field: str = "object") -> Any:
        """The game object that a setting means, while that lives."""
        given = getattr(self._settings, field)
        is_known = given is None or isinstance(given, Entity)
        return self._proxy_of(given if is_known else self._find(given))

    def _find(self, obj: Any) -> Entity | None:
        return self._owner.find(obj)

    def _proxy_of(self, entity: Entity | None) -> Any:
        return self._bricks.adapter.wrap(entity) if entity and entity.alive else None

    def _needed_target(self, field: str = "object") -> Any:
        """As `_target`, but it reports if there never was one."""
        other, given = self._target(field), getattr(self._settings, field)
        if given is None:
            self._report("has no object")
        elif other is None and not (isinstance(given, Entity) or self._find(given)):
            self._report(f'needs "{given.name}", which is not in the scene')
        return other

    def _report(self, problem: str, advice: str = "Correct it in the Logic Bricks editor") -> None:
        what = f'its {self._stored.category.lower()} "{self.name}" {problem}'
        report = self._bricks.level.runtime.converted.report
        report.add(self._owner.entity.definition.object, what, advice)
