"""The matrices that poses depend on: of each armature, and of its constraints' targets."""

from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.constraints import Target
from ...core.arrays import Floats, Ints, grouped, grown
from ...core.constraints.decomposition import are_similarities
from ...core.kernels.transforms import NONE
from ..entities.context import Context
from ..entities.table import Entity
from .constraint_sources import SOURCE, PoseReader, Sources, find_source, source_record


class _Gathered(NamedTuple):
    """Inputs that hold until an object that was read moves. Each write by a script asks again."""

    key: tuple[bytes, int, int]
    read: Ints
    serial: int
    matrices: Floats


class PoseInputs:
    """Keeps what each armature reads, by slot and input: first itself, then its targets."""

    def __init__(self, context: Context, poses: PoseReader) -> None:
        self._context, self._poses = context, poses
        self._entities: dict[int, list[Entity]] = {}
        self._sources = np.zeros((0, 1), SOURCE)
        self._head_tails = np.zeros((0, 1))
        self._spaces: Ints = np.empty((0, 1), np.intp)  # Into the names, or NONE until looked up.
        self._space_names: list[str] = []
        self._last: _Gathered | None = None
        # By armature and authored target: what its constraints read in that one's place.
        self.substitutes: dict[Entity, dict[Any, Entity]] = {}

    def forget(self, armature: Entity) -> None:
        self._last = None
        if self._entities.pop(armature.slot, None):
            self._spaces[armature.slot] = NONE

    def gather(self, slots: Ints) -> Floats:
        """(N, 1 + T, 4, 4), each in the space that its target asks for.

        Where an armature's place cannot matter it is the identity, so that moving changes no pose.
        """
        graph, nodes = self._context.graph, self._context.graph.nodes
        graph.update()
        key, last = (slots.tobytes(), graph.link_serial, graph.population_serial), self._last
        if last and last.key == key and nodes.stamp[last.read].max() <= last.serial:
            return last.matrices
        matrices = self._gathered(slots)
        sources = self._sources[slots, : matrices.shape[1]]
        if (sources["bone"] == NONE).all():  # A bone can move while its armature stays.
            self._last = _Gathered(key, sources["slot"], nodes.serial, matrices)
        return matrices

    def _gathered(self, slots: Ints) -> Floats:
        if len(self._spaces) < (capacity := len(self._context.graph.nodes.alive)):
            self._spaces = grown(self._spaces, capacity, NONE)
            self._sources = grown(self._sources, capacity)
            self._head_tails = grown(self._head_tails, capacity)
        for slot in slots[self._spaces[slots, 0] == NONE].tolist():
            self._look_up(self._context.table.by_slot[slot])
        count = len(self._entities[slots[0]])
        spaces, matrices = self._spaces[slots, :count].ravel(), np.empty((len(slots) * count, 4, 4))
        for alike in grouped(np.arange(len(spaces)), spaces):
            space = self._space_names[spaces[alike[0]]]
            matrices[alike] = self._read(slots[alike // count], alike % count, space)
        rig = self._entities[slots[0]][0].definition.rig
        if rig and not rig.skeleton.reads_placement:
            matrices[are_similarities(matrices)] = np.eye(4)
        return matrices.reshape(len(slots), count, 4, 4)

    def _read(self, slots: Ints, inputs: Ints, space: str) -> Floats:
        records = self._sources.take(slots * self._sources.shape[1] + inputs)
        sources = Sources(
            self._context.graph,
            self._poses,
            records,
            lambda row: self._entities[slots[row]][inputs[row]],
        )
        return sources.targets(space, self._head_tails[slots, inputs])

    def _look_up(self, armature: Entity) -> None:
        slot, definition = armature.slot, armature.definition
        targets = [Target(definition.object), *(definition.rig.targets if definition.rig else ())]
        if (more := len(targets) - self._spaces.shape[1]) > 0:
            wider = (0, 0), (0, more)
            self._spaces, self._sources = np.pad(self._spaces, wider), np.pad(self._sources, wider)
            self._head_tails = np.pad(self._head_tails, wider)
        entities = [find_source(self._context, armature, target.object) for target in targets]
        for column, target in enumerate(targets[1:] if armature in self.substitutes else (), 1):
            if other := self.substitutes[armature].get(target.object):
                entities[column], targets[column] = other, target._replace(bone=None)
        self._entities[slot] = entities
        for column, (entity, target) in enumerate(zip(entities, targets, strict=True)):
            if target.space not in self._space_names:
                self._space_names.append(target.space)
            self._spaces[slot, column] = self._space_names.index(target.space)
            self._sources[slot, column] = source_record(armature, entity, target.bone)
            self._head_tails[slot, column] = target.head_tail
