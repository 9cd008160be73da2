"""Real objects outlive their entities, to serve the next spawn of the same template."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import TemporaryIds
from ..entities.table import Group
from .draw_settings import shape_source
from .real_object import RealObject


@dataclass(eq=False)
class Outfit:
    """The real objects of one group. They point at each other, so they are only reused together."""

    key: Any  # None if it cannot be reused.
    objects: dict[ObjectDef, RealObject] = field(default_factory=dict)
    lenders: set["Outfit"] = field(default_factory=set)  # Of other spawns that it points at.
    users: int = 1  # Its group, and the outfits that it lends to.


class Pool:
    """What the game starts with is kept to the end, since anything may point at it."""

    def __init__(self, temp_ids: TemporaryIds) -> None:
        self._temp_ids = temp_ids
        self.worn: dict[Group, Outfit] = {}
        self._spare: dict[Any, list[Outfit]] = defaultdict(list)

    def outfit_of(self, group: Group) -> Outfit:
        if group not in self.worn:
            key = _key(group)
            outfit = self._spare[key].pop() if self._spare.get(key) else Outfit(key)
            self.worn[group], outfit.users = outfit, 1
            for real in outfit.objects.values():
                real.group = group
        return self.worn[group]

    def lend(self, lender: Group, borrower: Group) -> None:
        if lender is not borrower and lender.start_tick:
            outfit, other = self.outfit_of(lender), self.outfit_of(borrower)
            outfit.users += outfit not in other.lenders
            other.lenders.add(outfit)

    def end(self, group: Group) -> None:
        """For a group whose last entity has gone."""
        waiting = [self.worn.pop(group)] if group.start_tick and group in self.worn else []
        while waiting:
            outfit = waiting.pop()
            outfit.users -= 1
            if outfit.users:
                continue
            reals = outfit.objects.values()
            if outfit.key is None:
                self._temp_ids.remove(b for r in reals for b in (r.object, *r.private.values()))
                waiting += outfit.lenders
            else:
                for writer in (writer for real in reals for writer in real.writers):
                    writer.restore()
                self._spare[outfit.key].append(outfit)


def _key(group: Group) -> Any:
    borrowed = [entity for entity in group.entities.values() if entity.group is not group]
    if not group.start_tick or any(entity.group.start_tick for entity in borrowed):
        return None
    if any(shape_source(each) or each.definition.simulates for each in group.entities.values()):
        return None
    return tuple(group.entities), tuple(borrowed)
