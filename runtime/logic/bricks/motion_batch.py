"""Many Motion actuators that come one after another, run as arrays."""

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
from ..bge.bodies import body_settings
from .actuator import SCA_IActuator
from .motion_actuator import SCA_ObjectActuator

# With fewer, NumPy's cost for each call outweighs its speed.
_FEWEST = 32
_LARGEST = 1e38  # Near it, each actuator makes its own check.
_LOCATION = CHANNELS["location"]
_DELTA_ROTATIONS = np.r_[CHANNELS["delta_rotation_euler"], CHANNELS["delta_rotation_quaternion"]]


class MotionBatches:
    """Forms batches, and caches the last ones, which mostly outlast a change in other actuators."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph = graph
        self._last: dict[tuple[Any, ...], list[Any]] = {}

    def formed(self, actuators: list[Any], signals: dict[SCA_IActuator, bool]) -> list[Any]:
        """The same actuators, with batches in place of each long run that can have them."""
        if len(actuators) < _FEWEST:
            return actuators
        if unknown := [each for each in actuators if each._batch_row is None]:
            self._last = {run: c for run, c in self._last.items() if set(unknown).isdisjoint(run)}
            for each in unknown:
                each._batch_row = self._batch_row_of(each)
        stopping = {each for each, is_on in signals.items() if not is_on}
        can_join = [bool(each._batch_row) and each not in stopping for each in actuators]
        last, self._last, start = self._last, {}, 0
        found: list[Any] = []
        for is_plain, flags in itertools.groupby(can_join):
            run = tuple(actuators[start : (start := start + len(list(flags)))])
            if is_plain and len(run) >= _FEWEST:
                self._last[run] = last.get(run) or self._in_rounds(run)
            found += self._last.get(run, run)
        return found

    def _in_rounds(self, run: tuple[Any, ...]) -> list[Any]:
        """Split a run so that each object's second actuator comes after its first."""
        rounds: dict[int, list[Any]] = {}
        owner, place = None, 0
        for each in run:
            owner, place = each._owner, (place + 1) * (each._owner is owner)
            rounds.setdefault(place, []).append(each)
        graph = self._graph
        groups = ([MotionBatch(r, graph)] if len(r) >= _FEWEST else r for r in rounds.values())
        return list(itertools.chain.from_iterable(groups))

    def _batch_row_of(self, actuator: SCA_ObjectActuator) -> tuple[float, ...]:
        """Its row. Empty unless all it does is add to the channels of an object with no frame."""
        own, entity, nodes = actuator._settings, actuator._owner.entity, self._graph.nodes
        if (
            actuator._pushes
            or actuator._walks
            or not (actuator._moves or actuator._rotates)
            or nodes.cells.parent[entity.slot] != NONE
            or nodes.cells.flags[entity.slot]
            or (entity.definition.animation and entity.definition.animation.blender_columns)
            or (actuator._rotates and _has_delta_rotation(nodes.channels[entity.slot, None])[0])
            or body_settings(actuator.owner).type in SIMULATED
        ):
            return ()
        rotation = actuator._rotates, own.local_rotation, *from_euler(own.rotation)
        return entity.slot, own.local_location, *own.location, *rotation


def _has_delta_rotation(channels: Floats) -> Any:
    return (channels[:, _DELTA_ROTATIONS] != REST_CHANNELS[_DELTA_ROTATIONS]).any(axis=1)


class MotionBatch:
    """Motion actuators that are all on, each of another object that has no parent."""

    def __init__(self, members: list[SCA_ObjectActuator], graph: SceneGraph) -> None:
        self.members, self._graph = members, graph
        rows = np.array([each._batch_row for each in members], float)
        self._slots, self._is_local = rows[:, 0].astype(np.intp), rows[:, 1:2] != 0.0
        self._steps, self._rotating = rows[:, 2:5], np.flatnonzero(rows[:, 5])
        self._rotates_locally = rows[self._rotating, 6, None, None] != 0.0
        self._rotations = quaternion_matrices(rows[self._rotating, 7:])

    def advance(self) -> bool:
        """Run them. False, with nothing done, if an object is no longer as plain as it was."""
        nodes, slots = self._graph.nodes, self._slots
        channels, modes = nodes.channels[slots], nodes.rotation_mode[slots]
        rows = self._rotating
        if (
            (nodes.parent[slots] != NONE).any()
            or nodes.flags[slots].any()
            or _has_delta_rotation(channels[rows]).any()
        ):
            return False
        axes = rotation_matrices(channels, modes)
        along_own = np.einsum("nij,nj->ni", axes, self._steps)
        channels[:, _LOCATION] += np.where(self._is_local, along_own, self._steps)
        if not np.abs(channels[:, _LOCATION]).max() < _LARGEST:
            return False
        if len(rows):
            rotated, before, by = channels[rows], axes[rows], self._rotations
            after = np.where(self._rotates_locally, before @ by, by @ before)
            store_rotations(rotated, modes[rows], quaternions_of(after))
            channels[rows] = rotated
        nodes.channels[slots] = channels
        self._graph.schedule(slots)
        return True
