"""What a file would play, as the JSON of `playgraph inspect`."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...blend.convert.blend_file import reading_contents
from ...blend.convert.drivers import python_drivers
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.preview import preview_definitions
from ...blend.convert.temporary_ids import is_temporary
from ...core.kernels.transforms import NONE
from ...game import main_scene_of
from ...loading import load
from ...scene.entities.table import Entity
from ...scene.runtime_scene import RuntimeScene
from ...session.scripts.reading import Reader
from .controllers import controllers_of
from .evaluation import POSE, SKIN, Evaluation, before_play, in_play
from .parenting import parenting_of
from .scripts import all_scripts
from .values import plain

FORMAT, VERSION = "playgraph-inspect", 1


def inspect_file(path: Path, scene: str | None) -> dict[str, Any]:
    """Describe a file, which is opened in place of the current one."""
    # Numba would compile for nothing.
    with reading_contents(path), load(path, "skip", scene=scene, kernels="numpy") as game:
        reader = Reader()
        main_scene_of(game).templates.load_all()
        return {
            "format": FORMAT,
            "version": VERSION,
            "file": str(path),
            "scene": game.scene_name,
            "scenes": [each.name for each in bpy.data.scenes if not is_temporary(each)],
            "rate": game.rate,
            "camera": game.camera and game.camera.id,
            "objects": list(_objects(main_scene_of(game), reader)),
            "scripts": list(all_scripts(reader)),
            # That scripts were skipped is no fault of the file's.
            "report": [
                line._asdict() for line in game.report if not line.problem.endswith(" was skipped")
            ],
        }


def _objects(runtime: RuntimeScene, reader: Reader) -> Iterator[dict[str, Any]]:
    @functools.cache  # Instances share it.
    def stored(definition: ObjectDef) -> dict[str, Any]:
        controllers = controllers_of(definition, runtime.converted.scene, reader)
        return {
            "invisible": definition.settings.invisible,
            "instance_of": plain(definition.collection),
            "controllers": plain(list(controllers)),
            "properties": plain(definition.properties),
            "timers": sorted(definition.timers),
        }

    @functools.cache
    def unskipped(definition: ObjectDef) -> list[Evaluation]:
        """Its evaluations with its Python drivers, if it has any: this game has skipped them."""
        has_any = any(python_drivers(definition.object))
        return before_play(previews, definition.object) if has_any else []

    previews = preview_definitions(runtime.converted.scene)
    for entity, parent in _depth_first(runtime):
        yield {
            "id": entity.id,
            "name": entity.definition.name,
            "type": entity.definition.type,
            "parent": parent and parent.id,
            "parent_inverse": parent and _parent_inverse(runtime, entity),
            "hidden": not runtime.table.active[entity.slot],
            **stored(entity.definition),
            "evaluation": list(_evaluation(runtime, entity, unskipped(entity.definition))),
        }


def _evaluation(
    runtime: RuntimeScene, entity: Entity, unskipped: list[Evaluation]
) -> Iterator[dict[str, Any]]:
    for kind, obstacles, chains, modifiers in in_play(runtime, entity):
        more = (reason for each in unskipped if each.kind == kind for reason in each.obstacles)
        reasons = list(dict.fromkeys((*obstacles, *more)))
        by = "blender" if reasons else "kernels"
        described: dict[str, Any] = {"kind": kind, "by": by, "obstacles": reasons}
        if kind == POSE:
            described["ik_chains"] = [chain._asdict() for chain in chains]
        elif kind == SKIN:
            described["later_modifiers"] = modifiers
        yield described


def _parent_inverse(runtime: RuntimeScene, entity: Entity) -> dict[str, Any]:
    parenting = parenting_of(runtime, entity)
    return {
        "relation": str(parenting.relation),
        "bone": parenting.bone or None,
        "vertices": list(parenting.vertices),
        "slow": plain(parenting.slow_offset),
        "matrix": plain(parenting.parent_inverse.tolist()),
    }


def _depth_first(runtime: RuntimeScene) -> Iterator[tuple[Entity, Entity | None]]:
    """Each entity with its parent. Siblings come by name, as in the sidebar."""
    children: dict[Entity | None, list[Entity]] = {}
    entities = sorted(
        filter(None, runtime.table.by_slot), key=lambda each: each.definition.name.casefold()
    )
    for entity in reversed(entities):
        slot = runtime.graph.nodes.parent.item(entity.slot)
        parent = None if slot == NONE else runtime.table.by_slot[slot]
        children.setdefault(parent, []).append(entity)
    waiting: list[tuple[Entity, Entity | None]] = [(root, None) for root in children.get(None, ())]
    while waiting:
        entity, parent = waiting.pop()
        yield entity, parent
        waiting += [(child, entity) for child in children.get(entity, ())]
