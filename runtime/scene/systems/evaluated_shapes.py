"""The geometry that Blender gives deforming entities, read again only when it may have changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...blend.convert.geometry import Geometry
from ...blend.convert.instanced import evaluated_geometry, reusing
from ...blend.convert.object_def import ObjectDef
from ..entities.context import Context
from ..entities.table import Entity
from ..evaluation.batch import EvaluationBatch
from ..evaluation.solver import DepsgraphSolver


@dataclass
class _Shape:
    """The evaluated geometry of one object, which its entities in one batch share."""

    geometry: Geometry | None = None
    version: tuple[int, float | None, int] | None = None  # Of its proxy, when that was read.
    checked_at: tuple[int, ...] | None = None


class EvaluatedShapes:
    """Has Blender evaluate the geometry of just the entities that are asked for."""

    def __init__(self, context: Context, solver: DepsgraphSolver) -> None:
        self._context, self._solver = context, solver
        self._shapes: dict[EvaluationBatch, dict[ObjectDef, _Shape]] = {}
        self._pruned_at = solver.serial
        self.swaps = 0  # How often an object was given another mesh or text.

    def state(self, with_time: bool = True) -> tuple[int, ...]:
        """A value that changes whenever any entity's place or shape may have."""
        context, graph = self._context, self._context.graph
        time = (context.clock.animated_tick, context.players.serial) if with_time else ()
        return graph.nodes.serial, graph.population_serial, context.table.serial, self.swaps, *time

    def of(self, entities: Sequence[Entity]) -> list[Geometry]:
        """Their geometry. Each is the same object for as long as it is unchanged."""
        if not entities:
            return []
        self._context.graph.update()
        with self._context.graph.profiler.section("animation"):
            shapes = self._evaluate(entities)
        if self._pruned_at != self._solver.serial:
            self._pruned_at = self._solver.serial
            self._shapes = {batch: each for batch, each in self._shapes.items() if batch.requests}
        return [shape.geometry for shape in shapes if shape.geometry]

    def _evaluate(self, entities: Sequence[Entity]) -> list[_Shape]:
        solver, serial = self._solver, None
        # Pushing can split an instance from the batch that it shared.
        while serial != solver.serial:
            batches = [solver.batch_of(entity.group) for entity in entities]
            serial, state, wanted = solver.serial, self.state(), []
            due: dict[EvaluationBatch, dict[ObjectDef, _Shape]] = {}
            for entity, batch in zip(entities, batches, strict=True):
                shape = self._shapes.setdefault(batch, {}).setdefault(entity.definition, _Shape())
                wanted.append(shape)
                if shape.checked_at != state:
                    due.setdefault(batch, {})[entity.definition] = shape
            blocks = [(next(iter(b.requests)), [each.object for each in due[b]]) for b in due]
            solver.push(blocks, for_geometry=True)
        for batch, shapes in due.items():
            versions = {definition: batch.version(definition) for definition in shapes}
            if stale := [each for each in shapes if shapes[each].version != versions[each]]:
                depsgraph = batch.evaluator.evaluate(batch.frame, True)
                proxies = [batch.evaluator.proxies[definition.object] for definition in stale]
                found = evaluated_geometry(proxies, depsgraph)
                for definition, proxy in zip(stale, proxies, strict=True):
                    shapes[definition].geometry = reusing(found[proxy], shapes[definition].geometry)
            for definition, shape in shapes.items():
                shape.version, shape.checked_at = versions[definition], state
        return wanted
