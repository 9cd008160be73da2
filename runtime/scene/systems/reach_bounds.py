"""The bounds of skins that Blender deforms, from their armatures alone."""

import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.skin_reach import BEND_SETTINGS, DeformerReach, SkinReach
from ...core.arrays import Floats
from ...core.graph import SceneGraph
from ...core.maths.matrices import safe_inverse
from ...core.pose.skin_reach import union
from ..entities.table import Entity
from ..evaluation.solver import DepsgraphSolver
from .poses import PoseSystem


class ReachBounds:
    """Has Blender evaluate an armature only if it poses it, or if a bendy bone's shape changes."""

    def __init__(self, graph: SceneGraph, poses: PoseSystem, solver: DepsgraphSolver) -> None:
        self._graph, self._poses, self._solver = graph, poses, solver
        self.bent: set[Entity] = set()  # Armatures with an animated setting of a bendy bone.

    def notice(self, armature: Entity, channels: list[Channel]) -> None:
        if any(each.key in BEND_SETTINGS for each in channels):
            self.bent.add(armature)

    def of(self, reach: SkinReach, skins: dict[int, list[Entity]]) -> Floats:
        """(N, 2, 3), before their later modifiers. `skins` has the armatures of each slot."""
        world = self._graph.nodes.world
        to_local, start = safe_inverse(world[list(skins)]), np.tile(reach.start, (len(skins), 1, 1))
        bounds = start * np.nan
        for place, deformer in enumerate(reach.deformers):
            armatures = [each[place] for each in skins.values()]
            slots, rig = np.array([each.slot for each in armatures]), armatures[0].definition.rig
            assert rig
            state = (
                self._poses.matrices(slots),
                to_local @ world[slots],
                self._settings(deformer, armatures),
            )
            bounds = union(
                bounds, deformer.reach.bounds(rig.skeleton, *state, union(start, bounds))
            )
        return bounds

    def _settings(self, deformer: DeformerReach, armatures: list[Entity]) -> Floats:
        if not len(deformer.reach.bendy.bones):
            return np.empty(0)
        due = [each for each in armatures if each in self.bent or deformer.authored is None]
        batches = self._solver.push([(each.group, [each.definition.object]) for each in due])
        found = {}
        for armature, batch in zip(due, batches, strict=True):
            depsgraph = batch.evaluator.evaluate(batch.frame)
            proxy = batch.evaluator.require(armature.definition.object)
            found[armature] = deformer.settings(proxy.evaluated_get(depsgraph))
        return np.array([found.get(each, deformer.authored) for each in armatures])
