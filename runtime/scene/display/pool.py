"""A pool of real objects, which outlive their entities to serve the next spawn of a template."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import TemporaryIds
from ..entities.table import Group
from .draw_settings import shape_source
from .real_object import RealObject

# Each new object has Blender rebuild the relations of all the others. So from this size on, a pool
# that runs out grows to the next power of two. Below it, a rebuild costs less than spares would.
_SMALLEST_DOUBLED = 8


@dataclass(eq=False)
class RealGroup:
    """The real objects of one group. They point at each other, so they are only reused together."""

    key: Any  # None if it cannot be reused.
    objects: dict[ObjectDef, RealObject] = field(default_factory=dict)
    inputs: set["RealGroup"] = field(default_factory=set)  # Of other spawns that it points at.
    users: int = 1  # Its group, and the others that point at it.


class RealObjectPool:
    """Recycles spawns' real objects. The scene's own stay, since anything may point at them."""

    def __init__(self, temp_ids: TemporaryIds) -> None:
        self._temp_ids = temp_ids
        self.in_use: dict[Group, RealGroup] = {}
        self._idle: dict[Any, list[RealGroup]] = defaultdict(list)
        self._sizes: Counter[Any] = Counter()  # By key: those in use and the idle ones.
        self._ran_out: dict[Any, Group] = {}  # By key, the last group that found none idle.

    def acquire(self, group: Group) -> RealGroup:
        if group not in self.in_use:
            key = _key(group)
            pooled = self._idle[key].pop() if self._idle.get(key) else self._new(key, group)
            self.in_use[group], pooled.users = pooled, 1
            for real in pooled.objects.values():
                real.group = group
        return self.in_use[group]

    def everything(self) -> list[RealGroup]:
        return [*self.in_use.values(), *(each for idle in self._idle.values() for each in idle)]

    def shortages(self) -> Iterator[tuple[Group, int]]:
        """For each pool that has run out: a group to make spares from, and how many."""
        for key, group in list(self._ran_out.items()):
            pooled, size = self.in_use.get(group), self._sizes[key]
            if size >= _SMALLEST_DOUBLED and pooled and pooled.key and pooled.users == 1:
                yield group, (1 << size.bit_length()) - size
        self._ran_out.clear()

    def renew(self, group: Group) -> None:
        """Make a group's objects spare, and have it start again with none."""
        key = self.in_use[group].key
        self.release(group)
        self.in_use[group] = self._new(key, group)

    def add_reference(self, target: Group, user: Group) -> None:
        if target is not user and target.start_tick:
            pooled, other = self.acquire(target), self.acquire(user)
            pooled.users += pooled not in other.inputs
            other.inputs.add(pooled)

    def release(self, group: Group) -> None:
        """Recycle or remove the real objects of a group whose last entity has gone."""
        waiting = [self.in_use.pop(group)] if group.start_tick and group in self.in_use else []
        while waiting:
            pooled = waiting.pop()
            pooled.users -= 1
            if pooled.users:
                continue
            reals = pooled.objects.values()
            if pooled.key is None:
                self._temp_ids.remove(b for r in reals for b in (r.object, *r.private.values()))
                waiting += pooled.inputs
            else:
                for writer in (writer for real in reals for writer in real.writers):
                    writer.restore()
                self._idle[pooled.key].append(pooled)

    def _new(self, key: Any, group: Group) -> RealGroup:
        self._sizes[key] += 1
        self._ran_out[key] = group
        return RealGroup(key)


def _key(group: Group) -> Any:
    """A key that is equal for groups that can reuse each other's objects, or None."""
    borrowed = [entity for entity in group.entities.values() if entity.group is not group]
    if not group.start_tick or any(entity.group.start_tick for entity in borrowed):
        return None
    if any(shape_source(each) or each.definition.simulates for each in group.entities.values()):
        return None
    return tuple(group.entities), tuple(borrowed), group.offset is None
