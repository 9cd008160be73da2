"""Batches rigid meshes by prototype set and draw settings, in a static and a moving instancer."""

from collections import Counter
from typing import Any

import numpy as np

from ...core.arrays import Bools, Ints, grouped, grown
from ...core.kernels.transforms import NONE
from ..entities.table import Entity
from .context import DisplayContext
from .draw_settings import DrawSettings
from .instancer import Instancer
from .prototypes import Prototypes
from .randomness import random_of

# Colour belongs to the instancer, so each colour needs its own. Past this many, they go only to
# colours with enough objects to beat real ones.
_MOST_BATCHES, _SMALLEST_BATCH = 64, 8


class Instances:
    def __init__(self, context: DisplayContext, prototypes: Prototypes) -> None:
        self._context, self._prototypes = context, prototypes
        self._batches: dict[tuple[int, DrawSettings], int] = {}
        self._instancers: list[Instancer] = []
        self._outdated: set[int] = set()  # The instancers that have lost a row.
        # By slot.
        self._batch: Ints = np.empty(0, np.int32)
        self._prototype = self._identity = self._written_to = self._batch
        self._random = np.empty(0, np.float32)

    def prepare(self, entities: list[Entity]) -> None:
        """Make the batches of these entities, hidden ones included, so that no spawn has to."""
        for key, users in Counter(filter(None, map(self._key, entities))).most_common():
            has_room = len(self._batches) < _MOST_BATCHES or users >= _SMALLEST_BATCH
            if has_room and key not in self._batches:
                self._add_batch(key)

    def reserve(self, capacity: int) -> None:
        for name in ("_batch", "_prototype", "_identity", "_written_to", "_random"):
            setattr(self, name, grown(getattr(self, name), capacity, NONE))

    def add(self, entity: Entity) -> bool:
        """Draw an entity as an instance. Returns False if it needs a real object."""
        index = self._prototypes.index_of(entity)
        if index is None or (key := self._key(entity)) is None:
            return False
        if key not in self._batches:
            if len(self._batches) >= _MOST_BATCHES:
                return False
            self._add_batch(key)
        slot = entity.slot
        self._batch[slot], self._identity[slot] = self._batches[key], entity.id % 2**31
        self._prototype[slot] = index[1]
        if entity.definition in self._prototypes.read_random:
            self._random[slot] = random_of(entity)
        return True

    def remove(self, slot: int) -> None:
        if self._written_to[slot] != NONE:
            self._outdated.add(self._written_to.item(slot))
        self._batch[slot] = self._written_to[slot] = NONE

    def write(self, wanted: Bools, moving: Bools, changed: Bools) -> int:
        """Write the instancers that have changed, and count their rows. The masks are by slot."""
        goes_to = np.where(wanted & (self._batch != NONE), 2 * self._batch + moving, NONE)
        # The last is for NONE.
        relisted, stale = np.zeros((2, len(self._instancers) + 1), bool)
        differs = np.flatnonzero(goes_to != self._written_to)
        relisted[goes_to[differs]] = relisted[self._written_to[differs]] = True
        relisted[list(self._outdated)], relisted[NONE] = True, False
        self._written_to, self._outdated = goes_to, set()
        if relisted.any():
            self._list(relisted)
        stale[goes_to[changed]] = True
        written = [self._instancers[each] for each in np.flatnonzero((relisted | stale)[:-1])]
        for instancer in written:
            instancer.place(self._context.interpolator.matrices(instancer.slots))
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
            self._instancers[number].set_rows(own, *(column[own] for column in columns))

    def _key(self, entity: Entity) -> tuple[int, DrawSettings] | None:
        if (index := self._prototypes.index_of(entity)) is None:
            return None
        settings = self._context.settings.of(entity)
        # An instancer shown as its bounds would draw one box round all its instances.
        return None if settings.display_type == "BOUNDS" else (index[0], settings)

    def _add_batch(self, key: tuple[int, DrawSettings]) -> None:
        prototypes = self._prototypes.sets[key[0]]
        self._batches[key] = len(self._batches)
        for _ in ("static", "moving"):
            instancer = Instancer(self._context.temp_ids, prototypes.size)
            self._prototypes.node_groups.instance(instancer.object, prototypes.object)
            key[1].apply(instancer.object)
            self._context.link(instancer.object)
            self._instancers.append(instancer)
