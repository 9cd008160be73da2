"""A pool of proxy sets, each for the next group like the one it served.

Making, removing or re-pointing a proxy has Blender rebuild every depsgraph's relations. So a set
keeps its wiring, and goes only to groups that need just that one. And sets are made many at a time.
"""

import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from ...blend.convert.object_def import ObjectDef, with_inputs
from ...blend.convert.temporary_ids import clear_together
from ..entities.context import Context
from ..entities.table import Group
from .evaluator import Evaluator
from .frame_readers import can_be_lent, has_plain_keys
from .proxy_set import ProxySet, Wiring
from .proxy_sync import ProxySync

# A group goes through a few wirings in its life, each with a set. A game that keeps finding new
# ones must not fill the file: past this many for each in use at the peak, the longest idle go.
_MOST_PER_USER = 4
_MOST_AT_LEAST = 64
# The share by which the sets of one wiring grow when they run out. More means fewer rebuilds, but
# a longer wait at each.
_GROWTH = 0.5


@dataclass(eq=False)
class _Kind:
    """The sets for groups that have the same objects, and read the same ones of the scene's."""

    played: set[ObjectDef]
    lent: list[ObjectDef]
    required: dict[tuple[Any, bool], None] = field(default_factory=dict)
    idle: dict[Wiring, list[ProxySet]] = field(default_factory=lambda: defaultdict(list))
    made: Counter[Wiring] = field(default_factory=Counter)


class ProxyPool:
    """Makes, keeps and removes all proxy sets."""

    def __init__(self, context: Context, sync: ProxySync) -> None:
        self._context, self._converted, self._sync = context, context.converted, sync
        self._lender: ProxySet | None = None  # The scene's own objects, as other groups read them.
        self._kinds: dict[tuple[frozenset[ObjectDef], frozenset[ObjectDef]], _Kind] = {}
        self._kind_of: dict[ProxySet, _Kind] = {}
        self._ages: dict[ProxySet, int] = {}
        self._idle: dict[ProxySet, list[ProxySet]] = {}  # With its bucket, the longest idle first.
        self._made = self._peak = 0

    def acquire_idle(self, groups: list[Group]) -> ProxySet | None:
        """An idle set that is wired as `groups` need: the oldest, so that few scenes are in use."""
        buckets = [bucket for bucket in self._kind(groups[0]).idle.values() if bucket]
        for bucket in sorted(buckets, key=lambda bucket: -len(bucket[0].rows)):
            bucket[0].serve(groups)
            if self._sync.fits(bucket[0]):
                del self._idle[bucket[0]]
                self._note_peak()
                return bucket.pop(0)
            bucket[0].serve_none()  # Or it would count as no change if it suited them later.
        return None

    def acquire_new(self, groups: list[Group]) -> ProxySet:
        proxies = self._new_set(groups)
        self._note_peak()
        return proxies

    def require(self, proxies: ProxySet, block: Any, for_geometry: bool) -> Any:
        """Require a data-block of a set, and of all like it, which then need no rebuild for it."""
        if (block, for_geometry) not in proxies.evaluator.required:
            proxies.evaluator.require(block, for_geometry)
            self._sync.table.layout += 1
            if not (proxies.evaluator.is_tied or proxies.rewires):
                kind = self._kind_of[proxies]
                kind.required[block, for_geometry] = None
                for other in [each for each, its in self._kind_of.items() if its is kind]:
                    other.evaluator.require(block, for_geometry)
                    other.take_in()
                    other.evaluator.link()
        return proxies.evaluator.require(block, for_geometry)

    def stock(self, new: ProxySet) -> None:
        """Add spares like a set that had to be made, while relations must be rebuilt anyway."""
        kind, wiring, spares = self._kind_of[new], new.wiring(), []
        kind.made[wiring] += 1
        if new.is_reusable() and not kind.idle[wiring]:
            spares = [self._new_set(new.groups) for _ in range(int(kind.made[wiring] * _GROWTH))]
        for spare in spares:
            for required in new.evaluator.required:
                spare.evaluator.require(*required)
            for probe in new.evaluator.probes:
                spare.evaluator.probe(*probe)
            spare.serve(new.groups)
        self._sync.push(self._sync.select(spares), rewires=True)
        kind.made[wiring] += len(spares)
        for spare in spares:
            self.release(spare)

    def release(self, proxies: ProxySet) -> None:
        if proxies.is_reusable():
            self._sync.reset(proxies)
            proxies.evaluator.link()
            bucket = self._idle[proxies] = self._kind_of[proxies].idle[proxies.wiring()]
            bisect.insort(bucket, proxies, key=self._ages.__getitem__)
        else:
            self._close(proxies)

    def free_proxies(self) -> None:
        """Remove the data-blocks of all sets, idle or in use."""
        sets = [*self._kind_of, *filter(None, [self._lender])]
        owners = [self._sync.scenes.temp_ids, *(each.evaluator.temp_ids for each in sets)]
        self._sync.clear()
        self._kinds, self._kind_of, self._ages, self._idle = {}, {}, {}, {}
        self._lender = None
        clear_together(owners)

    def _note_peak(self) -> None:
        self._peak = max(self._peak, len(self._kind_of) - len(self._idle))

    def _close(self, proxies: ProxySet) -> None:
        kind, wiring = self._kind_of.pop(proxies), proxies.wiring()
        kind.made[wiring] = max(0, kind.made[wiring] - 1)
        del self._ages[proxies]
        proxies.close()

    def _new_set(self, groups: list[Group]) -> ProxySet:
        if self._idle and len(self._kind_of) >= max(_MOST_AT_LEAST, _MOST_PER_USER * self._peak):
            oldest = next(iter(self._idle))
            self._idle.pop(oldest).remove(oldest)
            self._close(oldest)
        kind, is_main = self._kind(groups[0]), groups[0] is self._context.main
        evaluator = Evaluator(self._converted, None if is_main else self._sync.scenes)
        lender = self._lending_set() if kind.lent else None
        if lender:
            evaluator.borrow([each.object for each in kind.lent], lender.evaluator)
        proxies = ProxySet(self._context, self._sync.table, evaluator, kind.played, lender)
        proxies.rewires, self._made = is_main, self._made + 1
        self._kind_of[proxies], self._ages[proxies] = kind, self._made
        for required in kind.required:
            evaluator.require(*required)
        return proxies

    def _lending_set(self) -> ProxySet:
        if self._lender is None:
            evaluator = Evaluator(self._converted, self._sync.scenes)
            self._lender = lender = ProxySet(self._context, self._sync.table, evaluator)
            lender.lends = lender.rewires = True
            lender.serve([self._context.main])
        return self._lender

    def _kind(self, group: Group) -> _Kind:
        main = self._context.main
        if group is main:
            return _Kind(set(), [])
        of_main = frozenset(each for each, entity in group.entities.items() if entity.group is main)
        if (key := (frozenset(group.entities), of_main)) not in self._kinds:
            self._kinds[key] = _Kind(set(filter(has_plain_keys, key[0])), self._lent(*key))
        return self._kinds[key]

    def _lent(
        self, everything: frozenset[ObjectDef], of_main: frozenset[ObjectDef]
    ) -> list[ObjectDef]:
        """Those of the scene's objects that are the same for every group that reads them."""
        dependencies = self._converted.dependencies
        own_data = {each.object.data for each in everything - of_main} - {None}
        fit = {
            each
            for each in of_main
            if can_be_lent(dependencies, each.object)
            if not (each.object.data in own_data and dependencies.owner_of(each.object.data))
        }
        return [each for each in fit if fit.issuperset(with_inputs([each]))]
