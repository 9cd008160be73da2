"""A scene's particle systems, as tables that say when and where each one's particles are born."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert import particles
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.particles import MOST_PARTICLES, Look
from ...blend.convert.scene import ConvertedScene
from ...core.arrays import Bools, Floats, Floats32, Ints
from ...core.particles.behaviour import mixed
from ...core.particles.pool import EARLY, ParticlePool
from ..evaluation.emission_points import EmissionPoints, Request, emission_points, request_key

_MOST_POINTS = 4 * MOST_PARTICLES  # Of all systems together.
_NEVER = 1e7  # Frames: longer than any system's span.
_NO_POINTS = EmissionPoints(np.empty((0, 3, 3), np.float32), np.empty(0, np.float32), None, False)
_TABLE = np.dtype(
    [(name, np.int64) for name in ("count", "births", "own", "spare", "spares")]
    + [(name, float) for name in ("start", "period", "cycles", "base")]
    + [("is_random", bool)]
)


class System(NamedTuple):
    definition: ObjectDef | None  # None once its library has been freed.
    seed: int
    look: Look | None
    points: EmissionPoints
    start: float  # This and the next are frames.
    births: Floats
    period: float  # With which it repeats, or 0.


class ParticleSystems:
    """Reads each emitter's systems once, and numbers them."""

    def __init__(self, converted: ConvertedScene, pool: ParticlePool, seed: int) -> None:
        self._converted, self._pool, self._seed = converted, pool, seed
        self.all: list[System] = []
        self._numbers: dict[ObjectDef, list[int]] = {}
        self._influences: list[str] | None = None

    def of(self, definition: ObjectDef) -> list[int]:
        if definition not in self._numbers:
            self.read([definition])
        return self._numbers[definition]

    def read(self, definitions: Iterable[ObjectDef]) -> None:
        converted, wanted, requests = self._converted, [], dict[Any, Request]()
        room = _MOST_POINTS - sum(len(each.births) for each in self.all)
        for definition in (each for each in definitions if each not in self._numbers):
            self._numbers[definition], obj = [], definition.object
            if not definition.emits:
                continue
            if self._influences is None:
                self._influences = particles.influences(converted.scene)
            for line in particles.omissions(obj, definition.deforms, self._influences):
                converted.report.add(obj, *line)
            for modifier in particles.played_modifiers(obj):
                system = modifier.particle_system
                if (count := particles.count_of(system.settings)) > room:
                    cause = f"the scene's systems have over {_MOST_POINTS:,} particles together"
                    problem = f'its particle system "{system.name}" is not played: {cause}'
                    converted.report.add(obj, problem, "Lower their numbers, and loop them")
                    continue
                room -= count
                wanted.append((definition, system, key := request_key(definition, modifier)))
                requests.setdefault(key, (definition, modifier))
        if wanted:
            found = emission_points(converted.scene, list(requests.values()), self._seed)
            points = dict(zip(requests, found, strict=True))
            for definition, system, key in wanted:
                self._numbers[definition].append(len(self.all))
                self.all.append(_system(definition, system, points[key]))
            self._pool.add_systems([particles.behaviour_of(each[1].settings) for each in wanted])
            self._pack()

    def forget(self, blocks: set[Any]) -> list[int]:
        """Empty the systems of those objects, and return their numbers."""
        gone = [each for each in self._numbers if each.object in blocks]
        numbers = [number for each in gone for number in self._numbers.pop(each)]
        for number in numbers:
            self.all[number] = System(None, 0, None, _NO_POINTS, 0.0, np.empty(0), 0.0)
        if numbers:
            self._pack()
        return numbers

    def born_by(self, systems: Ints, frames: Floats) -> Ints:
        """How many particles each has emitted by that frame of its own."""
        rows = self.table[systems]
        since = np.maximum(frames - rows["start"] + EARLY, -0.5)
        cycles = np.clip(since // rows["period"], 0.0, rows["cycles"])
        within = np.minimum(since - cycles * rows["period"], rows["period"]) + rows["base"]
        born = self._births.searchsorted(within, "right") - rows["births"]
        return np.asarray(born + cycles.astype(np.int64) * rows["count"])

    def births(
        self, systems: Ints, serials: Ints, keys: Any, is_copy: Bools
    ) -> tuple[Floats, Floats32]:
        """The frames and points of those particles. Copies and repeats get other random points."""
        rows = self.table[systems]
        cycles, places = np.divmod(serials, rows["count"])
        since = self._births[rows["births"] + places] - rows["base"] + cycles * rows["period"]
        points, differs = rows["own"] + places, rows["is_random"] & (is_copy | (cycles > 0))
        if differs.any():
            points = np.where(differs, _at_random(rows, places, mixed(keys, cycles)), points)
        return rows["start"] + since, self._points[points]

    def burst_points(self, systems: Ints, places: Ints, counts: Ints, keys: Any) -> Floats32:
        """The points of those places in bursts of `counts`. Points in order are evenly spread."""
        rows = self.table[systems]
        own = rows["own"] + places * rows["count"] // counts
        spread = rows["spare"] + places * rows["spares"] // counts
        points = np.where(counts > rows["count"], spread, own)
        return self._points[np.where(rows["is_random"], _at_random(rows, places, keys), points)]

    def _pack(self) -> None:
        arrays = (array for each in self.all for array in (each.points.own, each.points.spare))
        distinct = {id(each): each for each in arrays if each is not None}
        firsts = dict(zip(distinct, np.cumsum([0, *map(len, distinct.values())]), strict=False))
        rows, births, first, base = [], [], 0, 0.0
        for each in self.all:
            own, count = each.points.own, len(each.births)
            spare = own if each.points.spare is None else each.points.spare
            # The births of all systems are one ascending array, so that one search serves them all.
            births.append(each.births - each.start + base)
            span = each.period or float(each.births.max(initial=each.start)) - each.start + 1.0
            places = count, first, firsts[id(own)], firsts[id(spare)], len(spare)
            cycles = np.inf if each.period else 0.0
            rows.append((*places, each.start, span, cycles, base, each.points.is_random))
            first, base = first + count, np.ceil(base + span + 2.0)
        self.table = np.array(rows, _TABLE)
        self._births, self._points = np.concatenate(births), np.concatenate([*distinct.values()])


def _system(definition: ObjectDef, system: Any, points: EmissionPoints) -> System:
    settings, is_carried = system.settings, system.settings.physics_type == "NO"
    start, span = settings.frame_start, np.float32(settings.frame_end - settings.frame_start)
    births = (np.float32(start) + span * points.births).astype(float)  # Rounded as Blender's are.
    period = float(span) if span >= 1.0 else settings.lifetime
    if is_carried and settings.use_dead:  # They never go, so they must not come again.
        period = 0.0
        if settings.show_unborn:
            start, births = -_NEVER, np.full(len(births), -_NEVER)
    loops = definition.settings.animation_start in ("LOOP", "PING_PONG")
    look = particles.look_of(definition.object, settings)
    return System(definition, system.seed, look, points, start, births, period * loops)


def _at_random(rows: Any, places: Ints, keys: Any) -> Ints:
    """A run of spare points, from a place that the key picks."""
    first = (keys >> np.uint64(32)).astype(np.int64)
    return np.asarray(rows["spare"] + (first + places) % rows["spares"])
