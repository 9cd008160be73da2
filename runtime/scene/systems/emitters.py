"""Emits particles from all the scene's emitters at once, and fires bursts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.particles import MOST_PARTICLES
from ...core.arrays import Floats, Floats32, Ints, ranges
from ...core.maths.matrices import affine_inverse
from ...core.particles import pool as columns
from ...core.particles.behaviour import Behaviour, mixed
from ...core.particles.births import newborn
from ...core.particles.pool import ParticlePool
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from .keyed_paths import keyed_depth, keyed_worlds
from .particle_systems import ParticleSystems
from .visibility import Visibility

# A move is a teleport, which leaves no trail, if it is this many times the one before, and over 1.
_JUMP_RATIO = 8.0
# One for each system of each active emitter. Its own frame is the time less `origin`.
_ROW = np.dtype(
    [(name, np.int64) for name in ("slot", "id", "system", "born")]
    + [("key", np.uint64), ("origin", float), ("stride", float)]
    + [("world", float, (4, 4)), ("motion", float, (4, 4))]
    + [(name, bool) for name in ("is_on", "is_copy", "is_new")],
    align=True,
)


class Emitters(EntityController):
    """Time is in frames since the scene began to play."""

    def __init__(
        self, context: Context, visibility: Visibility, seed: int, gravity: Callable[[], Any]
    ) -> None:
        """`gravity` gives the game's. Particles have the scene's until logic changes that."""
        super().__init__(context.table)
        self._context, self._visibility, self._seed = context, visibility, seed
        clock, scene = context.clock, context.converted.scene
        self._pool = ParticlePool(scene.gravity * scene.use_gravity)
        self.systems = ParticleSystems(context.converted, self._pool, seed)
        self.time, self.step = 0.0, clock.fps / clock.rate * clock.remap
        self._rows: Any = np.empty(0, _ROW)
        self._entered: list[Entity] = []
        self._left: list[int] = []
        self._bursts: list[tuple[int, int, int, int, Floats, Floats]] = []
        self._fired, self._gravity, self._last_gravity = 0, gravity, gravity()

    def enter(self, entities: list[Entity]) -> None:
        emitters = [each for each in entities if each.definition.emits]
        if emitters and self._context.converted.engine.plays_particles:
            self.systems.read(each.definition for each in emitters)
            self._entered += emitters

    def leave(self, entities: list[Entity]) -> None:
        self._left += [each.id for each in entities if each.definition.emits]

    def forget(self, blocks: set[Any]) -> None:
        pool, numbers = self.pool, self.systems.forget(blocks)
        pool.times[columns.DEATH, np.isin(pool.labels[columns.SYSTEM], numbers)] = -np.inf

    @property
    def pool(self) -> ParticlePool:
        """The particles, with all that have been asked for."""
        if self._bursts:
            self._fire()
        return self._pool

    def is_on(self, entity: Entity) -> bool:
        """Whether it has particles still to emit."""
        rows = self._current()
        if not len(rows := rows[rows["id"] == entity.id]):
            return False
        table = self.systems.table[rows["system"]]
        return bool(
            (rows["is_on"] & ((rows["born"] < table["count"]) | (table["cycles"] > 0))).any()
        )

    def switch(self, entity: Entity, is_on: bool) -> None:
        """Stop it, or start it again with its first particle."""
        if is_on == self.is_on(entity):
            return
        if entity.id not in self._rows["id"]:  # Its engine played none.
            self._entered.append(entity)
        own = (rows := self._current())["id"] == entity.id
        rows["is_on"][own] = is_on
        if is_on:
            first = self.systems.table["start"][rows["system"][own]].min()
            rows["origin"][own], rows["born"][own] = self.time - first, 0
            rows["key"][own], rows["is_copy"][own] = mixed(rows["key"][own], np.ones(1)), True

    def burst(self, entity: Entity, world: Floats, count: int | None, inherits: bool) -> None:
        """Emit `count` of each system's particles at once, by default all, as if it were there."""
        motions: Any = self._rows["motion"][self._rows["id"] == entity.id] if inherits else ()
        motion = motions[0] if len(motions) else np.zeros((4, 4))
        for number in self.systems.of(entity.definition):
            self._fired += 1
            own = len(self.systems.all[number].births)
            wanted = own if count is None or not own else count
            self._bursts.append((number, wanted, entity.id, -self._fired, world, motion))

    def positions(self, systems: Any = None, emitter: Entity | None = None) -> Floats32:
        """(N, 3), of the living particles of those systems or that emitter, the oldest first."""
        pool = self.pool
        labels, wanted = pool.labels[:, : pool.used], pool.living(self.time)
        if systems is not None:
            wanted &= np.isin(labels[columns.SYSTEM], systems)
        if emitter:
            wanted &= labels[columns.EMITTER] == emitter.id
        found = np.flatnonzero(wanted)
        ties = labels[[columns.SERIAL, columns.SYSTEM, columns.EMITTER]][:, found]
        order = np.lexsort((*ties, pool.times[columns.BIRTH, found].round(6)))
        return pool.positions(self.time).T[found[order]]

    def update(self, dt: float) -> None:
        if self._bursts:
            self._fire()
        if (gravity := self._gravity()) is not self._last_gravity:
            self._pool.set_gravity(gravity, self.time)
            self._last_gravity = gravity
        self.time = self._context.clock.tick * self.step
        if (self._entered or len(self._rows)) and len(rows := self._current()):
            self._context.graph.update()
            self._update(rows)

    def _update(self, rows: Any) -> None:
        worlds = self._context.graph.nodes.world[rows["slot"]]
        before = np.where(rows["is_new"][:, None, None], worlds, rows["world"])
        moves = worlds - before
        stride = np.square(moves[:, :3, 3]).sum(axis=1)
        if self._pool.any.is_carried:
            self._carry(rows, before, worlds)
        moves[stride > np.maximum(_JUMP_RATIO**2 * rows["stride"], 1.0)] = 0.0
        rows["stride"], rows["world"], rows["motion"] = stride, worlds, moves / self.step
        born = self.systems.born_by(rows["system"], self.time - rows["origin"])
        self._visibility.refresh()
        counts = (born - rows["born"]) * (rows["is_on"] & ~self.table.keyed_hidden[rows["slot"]])
        if counts.any():
            self._emit(rows, born, counts, before)
        rows["born"], rows["is_new"] = born, False

    def _emit(self, rows: Any, born: Ints, counts: Ints, before: Floats) -> None:
        vacancies, room = self._room()
        if counts.sum() > room:  # Leave out first those that have died within the tick.
            lives = Behaviour(*self._pool.behaviours).lifetime[rows["system"]]
            dead = self.systems.born_by(rows["system"], self.time - rows["origin"] - lives)
            counts = self._fitted(np.clip(born - dead, 0, counts), rows["system"], room)
        owners, places = ranges(counts)
        systems, serials = rows["system"][owners], (born - counts)[owners] + places
        keys, origins = rows["key"][owners], rows["origin"][owners]
        frames, points = self.systems.births(systems, serials, keys, rows["is_copy"][owners])
        births, worlds, motions = frames + origins, rows["world"][owners], None
        if rows["stride"].any() or (before != rows["world"]).any() or rows["is_new"].any():
            motions = rows["motion"][owners]
            worlds -= motions * np.minimum(self.time - births, self.step)[:, None, None]
            self._follow_keys(rows, before, owners, births, worlds, motions)
            if self._pool.any.is_carried:
                is_carried = self._pool.behaviour_of(systems).is_carried[:, None, None] > 0.0
                np.copyto(worlds, rows["world"][owners], where=is_carried)
        labels = np.array(
            (systems, rows["id"][owners], mixed(keys, serials).view(np.int64), serials)
        )
        self._add(vacancies, labels, births, origins, points, worlds, motions)

    def _follow_keys(
        self,
        rows: Any,
        before: Floats,
        owners: Ints,
        births: Floats,
        worlds: Floats,
        motions: Floats,
    ) -> None:
        """Put each birth where keys had its emitter, as Blender does, if nothing else moves it."""
        timeline, tick = self._context.players.timeline, self._context.clock.tick
        if not (depth := keyed_depth(timeline, rows["slot"])):
            return
        used, inverse = np.unique(owners, return_inverse=True)
        slots, inherits = rows["slot"][used], self._pool.any.inherited_speed
        ticks = np.full(len(used), tick), np.full(len(used), tick - 1), births / self.step
        ticks += ((births - 1.0) / self.step,) * inherits
        asked = slots, slots, *(slots[inverse],) * (1 + inherits)
        found = keyed_worlds(timeline, np.concatenate(asked), np.concatenate(ticks), depth)
        now, then, at_birth, earlier = np.split(found, np.cumsum([*map(len, asked[:3])]))
        is_keyed = _are_close(now, rows["world"][used])
        is_keyed &= _are_close(then, before[used]) | rows["is_new"][used]
        np.copyto(worlds, at_birth, where=(where := is_keyed[inverse, None, None]))
        if inherits:
            np.copyto(motions, at_birth - earlier, where=where)

    def _fire(self) -> None:
        bursts, self._bursts = self._bursts, []
        systems, wanted, ids, numbers, worlds, motions = map(np.array, zip(*bursts, strict=True))
        vacancies, room = self._room()
        owners, places = ranges(self._fitted(wanted, systems, room))
        keys, systems = self._keys(systems, numbers)[owners], systems[owners]
        points = self.systems.burst_points(systems, places, wanted[owners], keys)
        labels = np.array((systems, ids[owners], mixed(keys, places).view(np.int64), places))
        births = np.full(len(owners), self.time)
        self._add(vacancies, labels, births, births, points, worlds[owners], motions[owners])

    def _add(self, vacancies: Ints, labels: Ints, *rest: Any) -> None:
        if labels.size:
            self._pool.add(vacancies, *newborn(self._pool, labels, *rest), labels)

    def _room(self) -> tuple[Ints, int]:
        # What died in the last tick is still drawn part of the way through it.
        vacancies = self._pool.vacancies(self.time - self.step)
        return vacancies, MOST_PARTICLES - self._pool.used + len(vacancies)

    def _fitted(self, counts: Ints, systems: Ints, room: int) -> Ints:
        """As many of those particles as there is room for."""
        fitting = np.diff(np.minimum(counts.cumsum(), room), prepend=0)
        for system in np.unique(systems[fitting < counts]).tolist():
            obj = self.systems.all[system].definition.object
            problem = f"some of its particles were left out: {MOST_PARTICLES:,} can live at once"
            self._context.converted.report.add(obj, problem, "Emit fewer, or shorten their lives")
        return np.asarray(fitting)

    def _carry(self, rows: Any, before: Floats, worlds: Floats) -> None:
        moved = (before != worlds).any(axis=(1, 2)) | rows["motion"].any(axis=(1, 2))
        ids, firsts = np.unique(rows["id"][moved], return_index=True)
        if len(ids):
            moves = worlds[moved][firsts] @ affine_inverse(before[moved][firsts])
            self._pool.carry(ids, moves, self.time - self.step, self.time)

    def _current(self) -> Any:
        """The rows, with those of new emitters and without those of destroyed ones."""
        if self._left:
            left, self._left = np.unique(self._left), []
            self._rows = self._rows[~np.isin(self._rows["id"], left)]
            if self._pool.any.is_carried:  # They stop where they are.
                still = np.tile(np.eye(4), (len(left), 1, 1))
                self._pool.carry(left, still, self.time - self.step, self.time)
        if self._entered:
            active = [each for each in self._entered if each.alive and self.table.active[each.slot]]
            pairs = [(each, n) for each in active for n in self.systems.of(each.definition)]
            rows, self._entered = np.zeros(len(self._rows) + len(pairs), _ROW), []
            rows[: len(self._rows)], new, clock = (
                self._rows,
                rows[len(self._rows) :],
                self._context.clock,
            )
            for row, (entity, number) in zip(new, pairs, strict=True):
                row["slot"], row["id"], row["system"] = entity.slot, entity.id, number
                row["origin"] = (
                    entity.group.start_tick * self.step - clock.frame_start * clock.remap
                )
                row["is_on"] = entity.definition.settings.animation_start != "STOPPED"
                row["is_copy"] = entity.group is not self._context.main
            new["key"], new["is_new"], self._rows = self._keys(new["system"], new["id"]), True, rows
        return self._rows

    def _keys(self, systems: Ints, numbers: Ints) -> Any:
        """The keys of the random numbers of those systems, for an entity's id or a burst."""
        seeds = np.array([self.systems.all[each].seed for each in systems.tolist()], np.uint64)
        return mixed(mixed(seeds << np.uint64(32) | np.uint64(self._seed), systems + 1), numbers)


def _are_close(one: Floats, other: Floats) -> Any:
    return np.abs(one - other).max(axis=(1, 2)) <= 1e-7 * np.abs(other).max(axis=(1, 2))
