"""Emits particles from all the scene's emitters at once, and fires bursts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...blend.convert.particles import MOST_PARTICLES
from ...core.arrays import Bools, Floats, Floats32, Ints, ranges
from ...core.maths.matrices import affine_inverse
from ...core.particles import pool as columns
from ...core.particles.behaviour import Behaviour, mixed
from ...core.particles.births import add_newborn
from ...core.particles.pool import ParticlePool
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from .keyed_paths import keyed_depth, keyed_worlds
from .particle_systems import ParticleSystems
from .visibility import Visibility

# A move is a teleport, which leaves no trail, if it is this many times the one before, and over 1.
_JUMP_RATIO = 8.0
# A path whose moves in two ticks differ by less is straight enough to need no keys read.
_STRAIGHT = 2e-5
# Births cost much the same however few they are. So while no emitter moves, those of this many
# ticks are made at once. More would leave many unborn particles for each frame to skip.
_TICKS_AHEAD = 6
# One for each system of each active emitter. Its own frame is the time less `origin`. Its `world`
# matrix is flat, and so is the `motion` of that in a frame.
_ROW = np.dtype(
    [(name, np.int64) for name in ("slot", "id", "system", "born")]
    + [("key", np.uint64), ("origin", float), ("stride", float)]
    + [("world", float, 16), ("motion", float, 16)]
    + [(name, bool) for name in ("is_on", "is_copy", "is_new", "is_hidden")],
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
        self._ahead = 0.0  # The time up to which births have been made.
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
        self.pool.remove(np.isin(self.pool.labels[columns.SYSTEM], self.systems.forget(blocks)))

    @property
    def pool(self) -> ParticlePool:
        """The particles, with all that have been asked for."""
        if self._bursts:
            self._fire()
        return self._pool

    def is_on(self, entity: Entity) -> bool:
        """Whether it has particles still to emit."""
        rows = self._current()
        if not len(rows := rows[np.flatnonzero(rows["id"] == entity.id)]):
            return False
        table, born = self.systems.table[rows["system"]], self._born_by(rows, self.time)
        has_more = (np.minimum(born, rows["born"]) < table["count"]) | (table["cycles"] > 0)
        return bool((rows["is_on"] & has_more).any())

    def switch(self, entity: Entity, is_on: bool) -> None:
        """Stop it, or start it again with its first particle."""
        if self.is_on(entity) and is_on:
            return
        if entity.id not in self._rows["id"]:  # Its engine played none.
            self._entered.append(entity)
        own = (rows := self._current())["id"] == entity.id
        if is_on or rows["is_on"][own].any():
            self._take_back()
        rows["is_on"][own] = is_on
        if is_on:
            first = self.systems.table["start"][rows["system"][own]].min()
            rows["origin"][own], rows["born"][own] = self.time - first, 0
            rows["key"][own], rows["is_copy"][own] = mixed(rows["key"][own], np.ones(1)), True

    def burst(self, entity: Entity, world: Floats, count: int | None, inherits: bool) -> None:
        """Emit `count` of each system's particles at once, by default all, as if it were there."""
        motions: Any = self._rows["motion"][self._rows["id"] == entity.id] if inherits else ()
        motion = motions[0] if len(motions) else np.zeros(16)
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
            self._take_back()
            self._pool.set_gravity(gravity, self.time)
            self._last_gravity = gravity
        time = (tick := self._context.clock.tick) * self.step
        if self._pool.used and tick % 32 == 0:
            self._room()  # Drops the dead, also when nothing is born.
        if (self._entered or len(self._rows)) and len(rows := self._current()):
            self._update(rows, time)
        self.time = time

    def _update(self, rows: Any, time: float) -> None:
        self._context.graph.update()
        self._visibility.refresh()
        worlds = self._context.graph.nodes.world.take(rows["slot"], 0).reshape(-1, 16)
        is_hidden = self.table.keyed_hidden[rows["slot"]]
        is_quiet = (worlds == rows["world"]).all() and (is_hidden == rows["is_hidden"]).all()
        if is_quiet and time <= self._ahead:
            return
        self._take_back()
        self.time, curved = time, None
        is_quiet = is_quiet and self.step <= 1.0 and not rows["motion"].any()
        if not is_quiet:
            curved, rows["is_hidden"] = self._move(rows, worlds), is_hidden
        self._ahead = time + is_quiet * (_TICKS_AHEAD - 0.5) * self.step
        born = self._born_by(rows, self._ahead)
        if (counts := (born - rows["born"]) * (rows["is_on"] & ~is_hidden)).any():
            self._emit(rows, born, counts, curved)
        rows["born"], rows["is_new"] = born, False

    def _born_by(self, rows: Any, time: Any) -> Ints:
        return self.systems.born_by(rows["system"], time - rows["origin"])

    def _take_back(self) -> None:
        """Undo the births that were made ahead of their time."""
        if self._ahead > self.time:
            rows, self._ahead = self._rows, self.time
            self._pool.remove(self._pool.times[columns.BIRTH] > self.time + columns.EARLY)
            rows["born"] = np.minimum(rows["born"], self._born_by(rows, self.time))

    def _move(self, rows: Any, worlds: Floats) -> tuple[Bools, Floats]:
        """Take in the new matrices. Returns which paths may be curved, and the old matrices."""
        before = np.where(rows["is_new"][:, None], worlds, rows["world"])
        if self._pool.any.is_carried:
            self._carry(rows, before, worlds)
        motions = (worlds - before) / self.step
        is_curved = (np.abs(motions - rows["motion"]) > _STRAIGHT / self.step).any(axis=1)
        stride = np.einsum("ni,ni->n", motions[:, 3:12:4], motions[:, 3:12:4]) * self.step**2
        motions[stride > np.maximum(_JUMP_RATIO**2 * rows["stride"], 1.0)] = 0.0
        rows["stride"], rows["world"], rows["motion"] = stride, worlds, motions
        return is_curved | rows["is_new"] | (self.step > 1.0), before

    def _emit(self, rows: Any, born: Ints, counts: Ints, curved: Any) -> None:
        vacancies, room = self._room()
        if counts.sum() > room:  # Leave out first those that have died within the tick.
            lives = Behaviour(*self._pool.behaviours).lifetime[rows["system"]]
            counts = np.clip(born - self._born_by(rows, self.time - lives), 0, counts)
            counts = self._fitted(counts, rows["system"], room)
        owners, places = ranges(counts)
        systems, serials = rows["system"][owners], (born - counts)[owners] + places
        keys, origins = rows["key"][owners], rows["origin"][owners]
        frames, points = self.systems.births(systems, serials, keys, rows["is_copy"][owners])
        births, worlds, motions = frames + origins, rows["world"][owners], None
        if curved:
            motions, now = rows["motion"][owners], worlds
            worlds = now - motions * np.minimum(self.time - births, self.step)[:, None]
            if len(some := np.flatnonzero(curved[0][owners])):
                which, *exact = self._keyed(rows, curved[1], owners[some], births[some])
                worlds[some[which]], motions[some[which]] = exact
            if self._pool.any.is_carried:
                is_carried = self._pool.behaviour_of(systems).is_carried > 0.0
                worlds[is_carried] = now[is_carried]
        keys = mixed(keys, serials).view(np.int64)
        labels = np.array((systems, rows["id"][owners], keys, serials))
        add_newborn(self._pool, vacancies, labels, births, origins, points, worlds, motions)

    def _keyed(self, rows: Any, before: Floats, owners: Ints, births: Floats) -> tuple[Any, ...]:
        """The births whose emitter only keys move, with its exact matrix and motion at each."""
        timeline, tick = self._context.players.timeline, self._context.clock.tick
        used, inverse = np.unique(owners, return_inverse=True)
        if not (depth := keyed_depth(timeline, slots := rows["slot"][used])):
            return used[:0], 0.0, 0.0
        # Blender takes the emitter's velocity over the frame before a birth.
        times = np.concatenate((births, births - 1.0)[: 1 + self._pool.any.inherited_speed])
        ticks = np.concatenate((np.repeat((tick, tick - 1), len(used)), times / self.step))
        asked = np.concatenate((slots, slots, np.resize(slots[inverse], len(times))))
        found = keyed_worlds(timeline, asked, ticks, depth).reshape(-1, 16)
        now, then = found[: 2 * len(used)].reshape(2, -1, 16)
        is_keyed = _are_close(now, rows["world"][used])
        is_keyed &= _are_close(then, before[used]) | rows["is_new"][used]
        exact = found[2 * len(used) :].reshape(-1, len(births), 16)[:, is_keyed[inverse]]
        return is_keyed[inverse], exact[0], exact[0] - exact[-1]

    def _fire(self) -> None:
        bursts, self._bursts = self._bursts, []
        systems, wanted, ids, numbers, worlds, motions = map(np.array, zip(*bursts, strict=True))
        vacancies, room = self._room()
        owners, places = ranges(self._fitted(wanted, systems, room))
        keys, systems = self._keys(systems, numbers)[owners], systems[owners]
        points = self.systems.burst_points(systems, places, wanted[owners], keys)
        labels = np.array((systems, ids[owners], mixed(keys, places).view(np.int64), places))
        births, worlds, motions = np.full(len(owners), self.time), worlds[owners], motions[owners]
        add_newborn(self._pool, vacancies, labels, births, births, points, worlds, motions)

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
        moved = (before != worlds).any(axis=1) | rows["motion"].any(axis=1)
        ids, firsts = np.unique(rows["id"][moved], return_index=True)
        if len(ids):
            now, then = (each[moved][firsts].reshape(-1, 4, 4) for each in (worlds, before))
            self._pool.carry(ids, now @ affine_inverse(then), self.time - self.step, self.time)

    def _current(self) -> Any:
        """The rows, with those of new emitters and without those of destroyed ones."""
        if self._left:
            self._take_back()
            left, self._left = np.unique(self._left), []
            self._rows = self._rows[~np.isin(self._rows["id"], left)]
            if self._pool.any.is_carried:  # They stop where they are.
                still = np.tile(np.eye(4), (len(left), 1, 1))
                self._pool.carry(left, still, self.time - self.step, self.time)
        if self._entered:
            active = [each for each in self._entered if each.alive and self.table.active[each.slot]]
            pairs = [(each, n) for each in active for n in self.systems.of(each.definition)]
            old, clock, self._entered = self._rows, self._context.clock, []
            self._rows = np.zeros(len(old) + len(pairs), _ROW)
            self._rows[: len(old)], new = old, self._rows[len(old) :]
            first_frame = clock.frame_start * clock.remap
            for row, (entity, number) in zip(new, pairs, strict=True):
                row["slot"], row["id"], row["system"] = entity.slot, entity.id, number
                row["origin"] = entity.group.start_tick * self.step - first_frame
                row["is_on"] = entity.definition.settings.animation_start != "STOPPED"
                row["is_copy"] = entity.group is not self._context.main
            new["key"], new["is_new"] = self._keys(new["system"], new["id"]), True
        return self._rows

    def _keys(self, systems: Ints, numbers: Ints) -> Any:
        """The keys of the random numbers of those systems, for an entity's id or a burst."""
        seeds = np.array([self.systems.all[each].seed for each in systems.tolist()], np.uint64)
        return mixed(mixed(seeds << np.uint64(32) | np.uint64(self._seed), systems + 1), numbers)


def _are_close(one: Floats, other: Floats) -> Any:
    return np.abs(one - other).max(axis=1) <= 1e-7 * np.abs(other).max(axis=1)
