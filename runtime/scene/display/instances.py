"""Sharing out the rigid meshes among instancers, and writing only those that have changed."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.temporary_ids import TemporaryIds
from ...core.arrays import Bools, Ints, grouped, grown
from ...core.kernels.transforms import NONE
from ..entities.table import Entity
from .draw_settings import Look, Looks
from .instancer import Instancer
from .interpolation import Motion
from .prototypes import Libraries
from .randomness import random_of

# Colour belongs to the instancer, so each colour needs its own. Past this many, they go only to
# colours with enough objects to beat real ones.
_MOST_BATCHES, _SMALLEST_BATCH = 64, 8


class Instances:
    """A batch is a library and a look. It has two instancers: for what is still, and what moves."""

    def __init__(
        self,
        temp_ids: TemporaryIds,
        libraries: Libraries,
        looks: Looks,
        motion: Motion,
        link: Callable[[Any], None],
    ) -> None:
        self._temp_ids, self._libraries, self._looks = temp_ids, libraries, looks
        self._motion, self._link = motion, link
        self._batches: dict[tuple[int, Look], int] = {}
        self._instancers: list[Instancer] = []
        self._unlisted: set[int] = set()
        # By slot.
        self._batch: Ints = np.empty(0, np.int32)
        self._prototype = self._identity = self._written_to = self._batch
        self._random = np.empty(0, np.float32)

    def prepare(self, entities: list[Entity]) -> None:
        """Make the batches of these, hidden ones included, so that no spawn has to."""
        for key, users in Counter(filter(None, map(self._key, entities))).most_common():
            has_room = len(self._batches) < _MOST_BATCHES or users >= _SMALLEST_BATCH
            if has_room and key not in self._batches:
                self._add_batch(key)

    def reserve(self, capacity: int) -> None:
        for name in ("_batch", "_prototype", "_identity", "_written_to", "_random"):
            setattr(self, name, grown(getattr(self, name), capacity, NONE))

    def take(self, entity: Entity) -> bool:
        """False if it needs a real object."""
        place = self._libraries.place_of(entity)
        if place is None or (key := self._key(entity)) is None:
            return False
        if key not in self._batches:
            if len(self._batches) >= _MOST_BATCHES:
                return False
            self._add_batch(key)
        slot = entity.slot
        self._batch[slot], self._identity[slot] = self._batches[key], entity.id % 2**31
        self._prototype[slot] = place[1]
        if entity.definition in self._libraries.read_random:
            self._random[slot] = random_of(entity)
        return True

    def drop(self, slot: int) -> None:
        if self._written_to[slot] != NONE:
            self._unlisted.add(self._written_to.item(slot))
        self._batch[slot] = self._written_to[slot] = NONE

    def write(self, wanted: Bools, moving: Bools, changed: Bools) -> int:
        """All by slot. Returns how many rows were written."""
        goes_to = np.where(wanted & (self._batch != NONE), 2 * self._batch + moving, NONE)
        # The last is for NONE.
        relisted, stale = np.zeros((2, len(self._instancers) + 1), bool)
        differs = np.flatnonzero(goes_to != self._written_to)
        relisted[goes_to[differs]] = relisted[self._written_to[differs]] = True
        relisted[list(self._unlisted)], relisted[NONE] = True, False
        self._written_to, self._unlisted = goes_to, set()
        if relisted.any():
            self._list(relisted)
        stale[goes_to[changed]] = True
        written = [self._instancers[each] for each in np.flatnonzero((relisted | stale)[:-1])]
        for instancer in written:
            instancer.place(self._motion.matrices(instancer.slots))
        return sum(len(instancer.slots) for instancer in written)

    def _list(self, relisted: Bools) -> None:
        slots = np.flatnonzero(relisted[self._written_to])
        # Sixteen bits, for which NumPy has a radix sort.
        slots = slots[np.argsort(self._prototype[slots].astype(np.int16), kind="stable")]
        rows = grouped(slots, self._written_to[slots]) if len(slots) else []
        members = {self._written_to.item(each[0]): each for each in rows}
        for number in np.flatnonzero(relisted).tolist():
            own = members.get(number, slots[:0])
            columns: Any = self._prototype, self._identity, self._random
            self._instancers[number].list(own, *(column[own] for column in columns))

    def _key(self, entity: Entity) -> tuple[int, Look] | None:
        if (place := self._libraries.place_of(entity)) is None:
            return None
        look = self._looks.of(entity)
        # An instancer shown as its bounds would draw one box round all its instances.
        return None if look.display_type == "BOUNDS" else (place[0], look)

    def _add_batch(self, key: tuple[int, Look]) -> None:
        library = self._libraries.all[key[0]]
        self._batches[key] = len(self._batches)
        for _ in ("still", "moving"):
            instancer = Instancer(self._temp_ids, library.size)
            self._libraries.node_groups.instance(instancer.object, library.object)
            key[1].apply(instancer.object)
            self._link(instancer.object)
            self._instancers.append(instancer)
