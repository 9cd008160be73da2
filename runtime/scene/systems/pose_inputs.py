"""The world matrices that poses depend on: of each armature, and of its constraints' targets."""

from collections.abc import Callable

import numpy as np

from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Floats, Ints, grouped, grown
from ...core.kernels.transforms import NONE
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity


class PoseInputs:
    def __init__(
        self, context: Context, bone_matrices: Callable[[ObjectDef, Ints, str], Floats]
    ) -> None:
        """`bone_matrices` gives a bone's pose in the armatures of one definition."""
        self._context, self._bone_matrices = context, bone_matrices
        self._bones: dict[tuple[ObjectDef, str], int] = {}  # A number for each that is a target.
        self._entities: dict[int, list[Entity]] = {}  # By slot: an armature, then its targets.
        # By slot and input: that entity's slot and generation, and its bone's number or NONE.
        self._table: Ints = np.empty((0, 1, 3), np.intp)

    def forget(self, armature: Entity) -> None:
        if self._entities.pop(armature.slot, None):
            self._table[armature.slot] = NONE

    def gather(self, slots: Ints) -> Floats:
        """(N, 1 + T, 4, 4), in the space of the collection instance that each is in, if any."""
        graph, by_slot = self._context.graph, self._context.table.by_slot
        graph.update()
        if len(self._table) < len(graph.nodes.alive):
            self._table = grown(self._table, len(graph.nodes.alive), NONE)
        for slot in slots[self._table[slots, 0, 0] == NONE].tolist():
            self._look_up(by_slot[slot])
        count, nodes = len(self._entities[slots[0]]), graph.nodes
        inputs, generations, bones = self._table[slots, :count].reshape(-1, 3).T
        worlds, is_alive = nodes.world[inputs], nodes.generation[inputs] == generations
        if len(inside := np.flatnonzero(is_alive & (nodes.space[inputs] != NONE))):
            offsets = np.array([by_slot[slot].group.offset for slot in inputs[inside].tolist()])
            spaces = nodes.world[nodes.space[inputs[inside]]] @ offsets
            worlds[inside] = safe_inverse(spaces) @ worlds[inside]
        for at in np.flatnonzero(~is_alive).tolist():
            worlds[at] = _last_world(self._entities[slots[at // count]][at % count])
        if len(posed := np.flatnonzero(is_alive & (bones != NONE))):
            known = list(self._bones)
            for alike in grouped(posed, bones[posed]):
                definition, bone = known[bones[alike[0]]]
                worlds[alike] = worlds[alike] @ self._bone_matrices(definition, inputs[alike], bone)
        return np.asarray(worlds.reshape(len(slots), count, 4, 4))

    def _look_up(self, armature: Entity) -> None:
        context, rig = self._context, armature.definition.rig
        entities, rows = [armature], [(armature.slot, armature.generation, NONE)]
        for obj, bone in rig.targets if rig else ():
            definition = context.converted.definitions[obj]
            entities.append(target := armature.group.find(definition, context.main) or armature)
            number = self._bones.setdefault((definition, bone), len(self._bones)) if bone else NONE
            rows.append((target.slot, target.generation, number))
        if (more := len(rows) - self._table.shape[1]) > 0:
            self._table = np.pad(self._table, ((0, 0), (0, more), (0, 0)))
        self._entities[armature.slot], self._table[armature.slot, : len(rows)] = entities, rows


def _last_world(destroyed: Entity) -> Floats:
    if (final := destroyed.final_state) is None:
        return np.eye(4)
    return np.asarray(safe_inverse(final.space[None])[0] @ final.world)
