"""Many Motion actuators that come one after another, run as arrays."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from ...blend.convert.bodies import SIMULATED
from ...core.arrays import Floats
from ...core.graph import SceneGraph
from ...core.kernels.transforms import NONE
from ...core.maths.basis import quaternion_matrices, rotation_matrices
from ...core.maths.channels import CHANNELS, REST_CHANNELS
from ...core.maths.rotations import quaternions_of, store_rotations
from ...core.maths.scalar_rotation import from_euler
from .actuator import SCA_IActuator
from .motion import SCA_ObjectActuator

# With fewer, NumPy's cost for each call outweighs its speed.
_FEWEST = 32
_LARGEST = 1e38  # Near it, each actuator makes its own check.
_LOCATION = CHANNELS["location"]
_DELTA_TURNS = np.r_[CHANNELS["delta_rotation_euler"], CHANNELS["delta_rotation_quaternion"]]


class MotionBatches:
    """Keeps the last ones, which mostly outlast a change in the other actuators."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph = graph
        self._last: dict[tuple[Any, ...], list[Any]] = {}

    def formed(self, actuators: list[Any], signals: dict[SCA_IActuator, bool]) -> list[Any]:
        """The same, with convoys in place of each long run that can have them."""
        if len(actuators) < _FEWEST:
            return actuators
        if unknown := [each for each in actuators if each._row is None]:
            self._last = {run: c for run, c in self._last.items() if set(unknown).isdisjoint(run)}
            for each in unknown:
                each._row = self._row_of(each)
        stopping = {each for each, is_on in signals.items() if not is_on}
        can_join = [bool(each._row) and each not in stopping for each in actuators]
        last, self._last, start = self._last, {}, 0
        found: list[Any] = []
        for is_plain, flags in itertools.groupby(can_join):
            run = tuple(actuators[start : (start := start + len(list(flags)))])
            if is_plain and len(run) >= _FEWEST:
                self._last[run] = last.get(run) or self._in_rounds(run)
            found += self._last.get(run, run)
        return found

    def _in_rounds(self, run: tuple[Any, ...]) -> list[Any]:
        """An object's second actuator comes after its first. Other objects make no difference."""
        rounds: dict[int, list[Any]] = {}
        board, place = None, 0
        for each in run:
            board, place = each._board, (place + 1) * (each._board is board)
            rounds.setdefault(place, []).append(each)
        groups = (
            [MotionBatch(r, self._graph)] if len(r) >= _FEWEST else r for r in rounds.values()
        )
        return list(itertools.chain.from_iterable(groups))

    def _row_of(self, actuator: SCA_ObjectActuator) -> tuple[float, ...]:
        """Empty unless all that it does is add to the channels of an object with no frame."""
        own, entity, nodes = actuator._set, actuator._board.entity, self._graph.nodes
        if (
            actuator._pushes
            or actuator._walks
            or not (actuator._moves or actuator._turns)
            or nodes.cells.parent[entity.slot] != NONE
            or nodes.cells.flags[entity.slot]
            or (entity.definition.animation and entity.definition.animation.blender_columns)
            or (actuator._turns and _has_delta_turn(nodes.channels[entity.slot, None])[0])
            or actuator.owner._settings().type in SIMULATED
        ):
            return ()
        turn = actuator._turns, own.local_rotation, *from_euler(own.rotation)
        return entity.slot, own.local_location, *own.location, *turn


def _has_delta_turn(channels: Floats) -> Any:
    return (channels[:, _DELTA_TURNS] != REST_CHANNELS[_DELTA_TURNS]).any(axis=1)


class MotionBatch:
    """Its members are all on, and each moves or turns another object that has no parent."""

    def __init__(self, members: list[SCA_ObjectActuator], graph: SceneGraph) -> None:
        self.members, self._graph = members, graph
        rows = np.array([each._row for each in members], float)
        self._slots, self._is_local = rows[:, 0].astype(np.intp), rows[:, 1:2] != 0.0
        self._steps, self._turning = rows[:, 2:5], np.flatnonzero(rows[:, 5])
        self._turns_locally = rows[self._turning, 6, None, None] != 0.0
        self._turns = quaternion_matrices(rows[self._turning, 7:])

    def advance(self) -> bool:
        """False, with nothing done, if one of the objects is no longer as plain as it was."""
        nodes, slots = self._graph.nodes, self._slots
        channels, modes = nodes.channels[slots], nodes.rotation_mode[slots]
        rows = self._turning
        if (
            (nodes.parent[slots] != NONE).any()
            or nodes.flags[slots].any()
            or _has_delta_turn(channels[rows]).any()
        ):
            return False
        axes = rotation_matrices(channels, modes)
        along_own = np.einsum("nij,nj->ni", axes, self._steps)
        channels[:, _LOCATION] += np.where(self._is_local, along_own, self._steps)
        if not np.abs(channels[:, _LOCATION]).max() < _LARGEST:
            return False
        if len(rows):
            turned, before = channels[rows], axes[rows]
            after = np.where(self._turns_locally, before @ self._turns, self._turns @ before)
            store_rotations(turned, modes[rows], quaternions_of(after))
            channels[rows] = turned
        nodes.channels[slots] = channels
        self._graph.schedule(slots)
        return True
