"""Many Motion actuators that come one after another, run as arrays."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...arrays import Floats
from ...graph import SceneGraph
from ...graph.one_rotation import from_euler
from ...kernels.transforms import CHANNELS, NONE, REST_CHANNELS
from ...kernels.vectorised.basis import quaternion_matrices, rotation_matrices
from ...kernels.vectorised.rotations import quaternions_of, store_rotations
from .actuator import SCA_IActuator
from .motion import SCA_ObjectActuator

# With fewer, NumPy's cost for each call outweighs its speed.
_FEWEST = 32
_LARGEST = 1e38  # Near it, each actuator makes its own check.
_LOCATION = CHANNELS["location"]
_DELTA_TURNS = np.r_[CHANNELS["delta_rotation_euler"], CHANNELS["delta_rotation_quaternion"]]


def with_convoys(actuators: list[SCA_IActuator], graph: SceneGraph) -> Iterator[Any]:
    """The same, with a convoy in place of each long run that can be one."""
    if len(actuators) < _FEWEST:
        yield from actuators
        return
    slots = [each._board.actor.slot for each in actuators]
    askew = set(itertools.compress(actuators, _has_delta_turn(graph.nodes.channels[slots])))

    def can_join(each: SCA_IActuator) -> bool:
        return isinstance(each, SCA_ObjectActuator) and each not in askew and each._is_plain()

    for is_plain, run in itertools.groupby(actuators, can_join):
        members: list[Any] = list(run)
        if is_plain and len(members) >= _FEWEST:
            # An object's second actuator comes after its first. Other objects make no difference.
            counts: Counter[Any] = Counter()
            rounds: dict[int, list[SCA_ObjectActuator]] = {}
            for each in members:
                counts[each._board] += 1
                rounds.setdefault(counts[each._board], []).append(each)
            for some in rounds.values():
                yield from [Convoy(some, graph)] if len(some) >= _FEWEST else some
        else:
            yield from members


def _has_delta_turn(channels: Floats) -> Any:
    return (channels[:, _DELTA_TURNS] != REST_CHANNELS[_DELTA_TURNS]).any(axis=1)


class Convoy:
    """Its members are all on, and each moves or turns another object that has no parent."""

    def __init__(self, members: list[SCA_ObjectActuator], graph: SceneGraph) -> None:
        self.members, self._graph = members, graph
        self._slots = np.array([each._board.actor.slot for each in members])
        settings = [each._set for each in members]
        self._steps = np.array([each.location for each in settings], float)
        self._is_local = np.array([each.local_location for each in settings])[:, None]
        turning = [each for each in settings if any(each.rotation)]
        self._turning = np.flatnonzero([any(each.rotation) for each in settings])
        turns = np.array([from_euler(each.rotation) for each in turning]).reshape(-1, 4)
        self._turns = quaternion_matrices(turns)
        self._turns_locally = np.array([each.local_rotation for each in turning])[:, None, None]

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
