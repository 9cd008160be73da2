"""A pool of evaluators, each with its `ProxySync`, for the next group like the one it served.

Making, removing or re-pointing a proxy has Blender rebuild every depsgraph's relations. So an
evaluator keeps its wiring, and goes only to groups that need just that one.
"""

from ...blend.convert.object_def import ObjectDef
from ...blend.convert.temporary_ids import clear_together
from ..entities.context import Context
from ..entities.table import Group
from .evaluator import Evaluator
from .proxy_sync import ProxySync, ValueSource, Wiring

# A group goes through a few wirings in its life, each with an evaluator. A game that keeps finding
# new ones must not fill the file: past this many for each in use at the peak, the longest idle go.
_MOST_PER_USER = 4
_MOST_AT_LEAST = 64


class EvaluatorPool:
    def __init__(self, context: Context, values: ValueSource) -> None:
        self._context, self._values = context, values
        self._buckets: dict[frozenset[ObjectDef], dict[Wiring, list[ProxySync]]] = {}
        self._in_use: dict[ProxySync, frozenset[ObjectDef]] = {}
        self._idle: dict[ProxySync, list[ProxySync]] = {}  # With its bucket, the oldest first.
        self._peak = 0

    def acquire_idle(self, groups: list[Group]) -> ProxySync | None:
        """An idle one that is wired as `groups` need, with as many of their proxies as possible."""
        definitions = frozenset(groups[0].entities)
        buckets = [bucket for bucket in self._buckets.get(definitions, {}).values() if bucket]
        for bucket in sorted(buckets, key=lambda bucket: -len(bucket[-1].rows)):
            bucket[-1].serve(groups)
            if bucket[-1].fits():
                del self._idle[bucket[-1]]
                return self._acquire(bucket.pop(), definitions)
        return None

    def acquire_new(self, groups: list[Group]) -> ProxySync:
        most = max(_MOST_AT_LEAST, _MOST_PER_USER * self._peak)
        if self._idle and len(self._idle) + len(self._in_use) >= most:
            oldest = next(iter(self._idle))
            self._idle.pop(oldest).remove(oldest)
            oldest.evaluator.close()
        sync = ProxySync(self._context, Evaluator(self._context.converted), self._values)
        return self._acquire(sync, frozenset(groups[0].entities))

    def release(self, sync: ProxySync) -> None:
        definitions = self._in_use.pop(sync)
        if not sync.evaluator.simulates and sync.reset():
            bucket = self._buckets.setdefault(definitions, {}).setdefault(sync.wiring(), [])
            bucket.append(sync)
            self._idle[sync] = bucket
        else:
            sync.evaluator.close()

    def free_proxies(self) -> None:
        """Remove the data-blocks of all evaluators, idle or in use."""
        syncs = [*self._in_use, *self._idle]
        self._buckets, self._in_use, self._idle = {}, {}, {}
        clear_together(sync.evaluator.temp_ids for sync in syncs)

    def _acquire(self, sync: ProxySync, definitions: frozenset[ObjectDef]) -> ProxySync:
        self._in_use[sync] = definitions
        self._peak = max(self._peak, len(self._in_use))
        return sync
