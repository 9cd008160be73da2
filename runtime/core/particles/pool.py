"""The particles of a scene, a column of arrays for each, and how they move.

A particle follows a parabola, so that it can be placed at any time without being stepped. With
drag or damping, each of Blender's steps gives it a new one, which ends where that step does. Such
steps are counted in frames, not ticks, and are taken when something reads the result.
"""

from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Floats32, Ints
from ..maths.vectors import cross, dot
from .behaviour import FIRST_TURNING, INTEGRATORS, Behaviour, uniform
from .orientation import arc_of, product, rotations_of, spin_axes, turn, unit

# Rows of `states`. CURVE is half the acceleration, and LEAVING the velocity for the next step.
POSITION, VELOCITY, CURVE, LEAVING = (slice(at, at + 3) for at in range(0, 12, 3))
SIZE, SPIN, ROTATION, HAS_SPIN, STATES = 12, slice(13, 16), slice(16, 20), 20, 21
# Rows of `times`, in frames. START and END are the parabola's; steps are counted from ORIGIN.
BIRTH, DEATH, START, END, ORIGIN = range(5)
# Rows of `labels`. KEY is that of its random numbers, and SERIAL its number in its system.
SYSTEM, EMITTER, KEY, SERIAL = range(4)
EARLY = 1e-7  # What is due within this many frames has happened.
_EULER, _VERLET, _MIDPOINT, _RK4 = range(len(INTEGRATORS))
_FEWEST_TO_PACK = 64


class ParticlePool:
    def __init__(self, gravity: Any) -> None:
        self.states: Any = np.zeros((STATES, 0), np.float32)
        self.times: Any = np.zeros((5, 0))
        self.labels: Any = np.zeros((4, 0), np.int64)
        self.used = 0  # Columns. Those of the dead are given to the newborn.
        self.serial = 0  # Incremented whenever particles are added.
        self.gravity = np.array(gravity, float)[:, None]
        self.behaviours: Any = np.zeros((len(Behaviour._fields), 0))  # A column for each system.
        self.any = Behaviour(*[False] * len(Behaviour._fields))  # What some system has.

    def add_systems(self, behaviours: list[Behaviour]) -> None:
        self.behaviours = np.column_stack((self.behaviours, *behaviours))
        self.any = Behaviour(*self.behaviours.any(axis=1).tolist())

    def behaviour_of(self, systems: Ints) -> Behaviour:
        return Behaviour(*self.behaviours.take(systems, 1))

    def vacancies(self, time: float) -> Ints:
        """The columns of those that were dead by then. If most were, the rest move up."""
        is_dead = self.times[DEATH, : self.used] <= time + EARLY
        dead = np.flatnonzero(is_dead)
        if len(dead) < min(self.used, self.used // 2 + _FEWEST_TO_PACK):
            return dead
        kept, self.used = np.flatnonzero(~is_dead), self.used - len(dead)
        for array in self.states, self.times, self.labels:
            array[:, : self.used] = array.take(kept, 1)
        return dead[:0]

    def add(self, vacancies: Ints, states: Any, times: Floats, labels: Ints) -> None:
        columns = vacancies[: labels.shape[1]]
        if more := labels.shape[1] - len(columns):
            columns = np.concatenate((columns, np.arange(self.used, self.used + more)))
            self.used += more
        if self.used > (capacity := self.times.shape[1]):
            spare = (0, 0), (0, self.used * 3 // 2 - capacity)
            arrays = self.states, self.times, self.labels
            self.states, self.times, self.labels = (np.pad(each, spare) for each in arrays)
        self.states[:, columns], self.times[:, columns] = states, times
        self.labels[:, columns], self.serial = labels, self.serial + 1

    def remove(self, is_removed: Bools) -> None:
        self.times[DEATH, : len(is_removed)][is_removed] = -np.inf

    def living(self, time: float) -> Bools:
        times = self.times[:, : self.used]
        return np.asarray((times[BIRTH] <= time + EARLY) & (times[DEATH] > time + EARLY))

    def positions(self, time: float) -> Floats32:
        """(3, N), by column."""
        self._step_to(time)
        states, age = self.states[:, : self.used], self._ages(time)
        moved = states[CURVE] * age
        moved += states[VELOCITY]
        moved *= age
        moved += states[POSITION]
        return np.asarray(moved)

    def rotations(self, time: float) -> Any:
        """(4, N), by column."""
        self._step_to(time)
        states = self.states[:, : self.used]
        if not self.any.spin_axis:
            return states[ROTATION]
        return product(turn(states[SPIN] * self._ages(time)), states[ROTATION])

    def set_gravity(self, gravity: Any, time: float) -> None:
        """Change it from that time on, or for a particle that is stepped, from its next step."""
        self._step_to(time)
        self.gravity = np.array(gravity, float)[:, None]
        columns = np.flatnonzero(self.times[END, : self.used] == np.inf)
        states, weights = self.states[:, columns], self.behaviour_of(self.labels[SYSTEM, columns])
        _move_on(states, self._ages(time)[columns])
        states[CURVE] = 0.5 * weights.gravity * self.gravity
        self.states[:, columns], self.times[START, columns] = states, time

    def carry(self, emitters: Ints, moves: Floats, start: float, end: float) -> None:
        """Move the carried particles of those emitters, whose ids ascend, by their (N, 4, 4)."""
        labels = self.labels[:, : self.used]
        is_carried = Behaviour(*self.behaviours).is_carried[labels[SYSTEM]] > 0.0
        columns = np.flatnonzero(is_carried & np.isin(labels[EMITTER], emitters))
        which, states = np.searchsorted(emitters, labels[EMITTER, columns]), self.states[:, columns]
        before = states[POSITION].copy()
        states[POSITION] = np.einsum("nij,jn->in", moves[which, :3, :3], before)
        states[POSITION] += moves[which, :3, 3].T
        states[VELOCITY] = (states[POSITION] - before) / (end - start)
        states[ROTATION] = unit(product(rotations_of(moves)[:, which], states[ROTATION]))
        self.states[:, columns], self.times[START, columns] = states, end

    def _ages(self, time: float) -> Floats32:
        return np.asarray((time - self.times[START, : self.used]).astype(np.float32))

    def _step_to(self, time: float) -> None:
        while self.any.step:
            times = self.times[:, : self.used]
            if not len(due := np.flatnonzero((times[END] < time - EARLY) & (times[DEATH] > time))):
                return
            with np.errstate(all="ignore"):  # As in Blender, too much drag for a step diverges.
                self._step(due)

    def _step(self, columns: Ints) -> None:
        kept = STATES if self.any.spin_axis else SPIN.start
        states, times = self.states[:kept].take(columns, 1), self.times.take(columns, 1)
        systems, start = self.labels[SYSTEM].take(columns), times[END]
        like = self.behaviour_of(systems if (systems != systems[0]).any() else systems[:1])
        number = np.floor((start - times[ORIGIN] + EARLY) / like.step) + 1.0
        end = times[ORIGIN] + number * like.step
        like = Behaviour(*np.array(like, np.float32))
        _move_on(states, (start - times[START]).astype(np.float32))
        span, velocity = (end - start).astype(np.float32), states[LEAVING]
        lightness = states[SIZE] ** -like.has_size_mass if self.any.has_size_mass else 1.0
        drag = like.drag * lightness * np.square(states[SIZE])
        gravity, stages = like.gravity * self.gravity.astype(np.float32), iter(range(0, 12, 3))

        def acceleration(at: Any) -> Any:
            total = gravity - at * (drag * np.sqrt(dot(at, at)))
            if like.brownian.any():
                first = np.ceil((end - times[BIRTH]) / like.step - 1e-3) * 12 + next(stages) + 32
                noise = uniform(self.labels[KEY, columns].view(np.uint64), first, 3) - 0.5
                total += noise * (like.brownian * lightness)
            return total

        methods = like.integrator
        if (methods == _VERLET).any():  # Blender takes the rest of a birth's step as Euler does.
            methods = np.where((methods == _VERLET) & (span < 0.9999 * like.step), _EULER, methods)
        curve, gain = _integrate(methods, acceleration, velocity, span)
        states[VELOCITY], states[CURVE] = velocity, curve
        states[LEAVING] = (velocity + gain * span) * (1.0 - like.damping * span)
        if (like.spin_axis >= FIRST_TURNING).any():
            _turn_with_path(states, like, span)
        if not (is_finite := np.isfinite(states[LEAVING].sum(axis=0))).all():
            self.times[DEATH, columns[~is_finite]], states[:, ~is_finite] = -np.inf, 0.0
        rows = *self.states[:kept], self.times[START], self.times[END]
        for row, new in zip(rows, (*states, start, end), strict=True):
            row[columns] = new  # Three times as fast as all the rows at once.


def _move_on(states: Floats32, age: Floats32) -> None:
    """Start their parabolas that much later."""
    states[POSITION] += (states[VELOCITY] + states[CURVE] * age) * age
    states[VELOCITY] += 2.0 * age * states[CURVE]
    if len(states) == STATES:
        states[ROTATION] = unit(product(turn(states[SPIN] * age), states[ROTATION]))


def _integrate(methods: Any, acceleration: Any, velocity: Any, span: Any) -> tuple[Any, Any]:
    """A step's CURVE, and its mean acceleration."""
    first = acceleration(velocity)
    if not (methods >= _MIDPOINT).any():
        return first * (methods == _VERLET), first
    curve, gain = 0.5 * first, acceleration(velocity + first * (0.5 * span))
    if (is_rk4 := methods == _RK4).any():
        third = acceleration(velocity + gain * (0.5 * span))
        fourth = acceleration(velocity + third * span)
        curve = np.where(is_rk4, (first + gain + third) / 6.0, curve)
        gain = np.where(is_rk4, (first + 2.0 * (gain + third) + fourth) / 6.0, gain)
    if (is_simple := methods < _MIDPOINT).any():
        curve = np.where(is_simple, first * (methods == _VERLET), curve)
        gain = np.where(is_simple, first, gain)
    return curve, gain


def _turn_with_path(states: Floats32, like: Behaviour, span: Floats) -> None:
    """Give them the spin that turns them as their velocity does, and about their own axis."""
    before, after = states[VELOCITY].astype(float), states[LEAVING].astype(float)
    normal, kinds = np.array(cross(before, after)), np.broadcast_to(like.spin_axis, span.shape)
    angle = np.arctan2(np.sqrt(dot(normal, normal)), dot(before, after))
    # Blender skips the turn for a particle that had no spin in the step before.
    bend = turn(unit(normal) * (angle * states[HAS_SPIN]))
    twist = turn(spin_axes(kinds, after) * (like.spin * span))
    np.copyto(states[SPIN], arc_of(product(twist, bend)) / span, where=kinds >= FIRST_TURNING)
    states[HAS_SPIN] = angle > 0.0
