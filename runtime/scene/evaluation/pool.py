"""Evaluators that wait, each in its feed, for the next group like the one that they served."""

from typing import Any

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import clear_together
from ..entities.context import Context
from ..entities.table import Group
from .evaluator import Evaluator
from .proxy_sync import ProxySync, Supply

# A group goes through a few wirings in its life, and each needs a feed. A game that keeps finding
# new ones must not fill the file: past this many for each in use at the peak, the idlest go.
_MOST_PER_USER = 4
_MOST_AT_LEAST = 64


class EvaluatorPool:
    """Making, removing or re-pointing a proxy has Blender rebuild every depsgraph's relations.

    So a feed keeps its wiring, and is lent only to groups that need just that one.
    """

    def __init__(self, context: Context, supply: Supply) -> None:
        self._context, self._supply = context, supply
        self._shelves: dict[
            frozenset[ObjectDef], dict[Any, list[ProxySync]]
        ] = {}  # By sources, wiring.
        self._lent: dict[ProxySync, frozenset[ObjectDef]] = {}
        self._idle: dict[ProxySync, list[ProxySync]] = {}  # Each one's shelf; the idlest first.
        self._peak = 0

    def acquire_idle(self, groups: list[Group]) -> ProxySync | None:
        """One that is wired as `groups` need, with as many of their proxies as can be had."""
        definitions = frozenset(groups[0].entities)
        shelves = [shelf for shelf in self._shelves.get(definitions, {}).values() if shelf]
        for shelf in sorted(shelves, key=lambda shelf: -len(shelf[-1].rows)):
            shelf[-1].serve(groups)
            if shelf[-1].fits():
                del self._idle[shelf[-1]]
                return self._lend(shelf.pop(), definitions)
        return None

    def new(self, groups: list[Group]) -> ProxySync:
        most = max(_MOST_AT_LEAST, _MOST_PER_USER * self._peak)
        if self._idle and len(self._idle) + len(self._lent) >= most:
            idlest = next(iter(self._idle))
            self._idle.pop(idlest).remove(idlest)
            idlest.evaluator.close()
        sync = ProxySync(self._context, Evaluator(self._context.converted), self._supply)
        return self._lend(sync, frozenset(groups[0].entities))

    def give_back(self, sync: ProxySync) -> None:
        definitions = self._lent.pop(sync)
        if not sync.evaluator.simulates and sync.reset():
            shelf = self._shelves.setdefault(definitions, {}).setdefault(sync.wiring(), [])
            shelf.append(sync)
            self._idle[sync] = shelf
        else:
            sync.evaluator.close()

    def free_proxies(self) -> None:
        """Remove all their data-blocks, those of the lent ones too."""
        syncs = [*self._lent, *self._idle]
        self._shelves, self._lent, self._idle = {}, {}, {}
        clear_together(sync.evaluator.temp_ids for sync in syncs)

    def _lend(self, sync: ProxySync, definitions: frozenset[ObjectDef]) -> ProxySync:
        self._lent[sync] = definitions
        self._peak = max(self._peak, len(self._lent))
        return sync
