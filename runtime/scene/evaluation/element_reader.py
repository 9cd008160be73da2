"""The current vertices or faces of instancers, read once for all that have the same geometry."""

from typing import Any

from ...blend.convert.elements import Elements, evaluated_elements, mesh_elements
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.scene import ConvertedScene
from ..copies.id_copies import assign_mesh
from ..copies.temporary_scenes import set_frame, throwaway_scene
from ..entities.table import Entity
from .solver import DepsgraphSolver
from .static_geometry import is_bare_mesh, isolated_copy, shape_key


class ElementReader:
    def __init__(self, converted: ConvertedScene, solver: DepsgraphSolver) -> None:
        self._converted, self._solver = converted, solver
        self._rigid: dict[tuple[ObjectDef, Any], Elements] = {}  # By object and swapped mesh.
        self._deformed: dict[ObjectDef, tuple[Any, Elements]] = {}  # The last, and its version.

    def of(self, instancer: Entity, deforms: bool) -> Elements:
        definition = instancer.definition
        if deforms or self._converted.dependencies.is_moving_mesh(instancer.swapped_data):
            wanted = instancer.group, [definition.object]
            (batch,) = self._solver.push([wanted], for_geometry=True)
            version = batch, batch.version(definition)
            if definition not in self._deformed or self._deformed[definition][0] != version:
                depsgraph = batch.evaluator.evaluate(batch.frame, True)
                proxy = batch.evaluator.proxies[definition.object]
                elements = evaluated_elements(definition, proxy, depsgraph)
                self._deformed[definition] = version, elements
            return self._deformed[definition][1]
        self.read_rigid([instancer])
        return self._rigid[definition, instancer.swapped_data]

    def read_rigid(self, instancers: list[Entity]) -> None:
        """Read many at once, since each scene made or removed has Blender go through the file."""
        alike: dict[Any, list[tuple[ObjectDef, Any]]] = {}
        for pair in dict.fromkeys((each.definition, each.swapped_data) for each in instancers):
            definition, mesh = pair
            if pair in self._rigid:
                continue
            if is_bare_mesh(definition, mesh):
                self._rigid[pair] = mesh_elements(definition, mesh or definition.object.data)
            else:
                key = definition.instancing, shape_key(definition, mesh)
                alike.setdefault(key, []).append(pair)
        if alike:
            found = self._evaluated([pairs[0] for pairs in alike.values()])
            for pairs, elements in zip(alike.values(), found, strict=True):
                self._rigid |= dict.fromkeys(pairs, elements)

    def forget(self, blocks: set[Any]) -> None:
        self._deformed = {}
        for definition, mesh in list(self._rigid):
            if definition.object in blocks or mesh in blocks:
                del self._rigid[definition, mesh]

    def _evaluated(self, pairs: list[tuple[ObjectDef, Any]]) -> list[Elements]:
        copies = []
        with throwaway_scene(self._converted.scene) as (scene, temp_ids):
            for definition, mesh in pairs:
                copies.append((definition, copy := isolated_copy(temp_ids, definition.object)))
                if mesh:
                    assign_mesh(copy, mesh)
                scene.collection.objects.link(copy)
            set_frame(scene, self._converted.scene.frame_start)
            return [evaluated_elements(*pair, scene.view_layers[0].depsgraph) for pair in copies]
