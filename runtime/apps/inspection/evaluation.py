"""Whether our kernels or Blender work out an object's pose, skin and constraints, and why."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...blend.convert.object_def import ObjectDef, ObjectDefs
from ...blend.convert.references import constraints_of
from ...blend.convert.temporary_ids import is_valid
from ...scene.entities.table import Entity
from ...scene.runtime_scene import RuntimeScene
from .movers import IkChain, ik_chains

POSE, SKIN, CONSTRAINTS = "pose", "skin", "constraints"
VERBS = {POSE: "posed", SKIN: "deformed", CONSTRAINTS: "constrained"}


class Evaluation(NamedTuple):
    """One result that our kernels give, unless there are obstacles."""

    kind: str
    obstacles: list[str]  # Why it is left to Blender.
    ik_chains: list[IkChain]  # Of a pose.
    later_modifiers: list[str]  # Of a skin: those that change its surface, which Blender applies.


def in_play(runtime: RuntimeScene, entity: Entity) -> list[Evaluation]:
    """An entity's evaluations as they are at this tick."""
    systems: dict[str, Any] = {
        POSE: runtime.poses,
        SKIN: runtime.skins,
        CONSTRAINTS: runtime.constraints,
    }
    return list(_evaluations(entity.definition, lambda kind: systems[kind].obstacles(entity)))


def before_play(definitions: ObjectDefs, obj: Any) -> list[Evaluation]:
    """An object's evaluations as a game would start with them. This only reads."""
    is_skin = obj.parent_type == "ARMATURE" or any(m.type == "ARMATURE" for m in obj.modifiers)
    if not (obj.type == "ARMATURE" or is_skin or obj.constraints):
        return []
    (definition,) = definitions.read([obj])
    parts: dict[str, Any] = {
        POSE: definition.rig,
        SKIN: definition.skin,
        CONSTRAINTS: definition.stack,
    }

    def obstacles(kind: str) -> list[str]:
        has_player = definition.animation and definition.settings.animation_start != "TIMELINE"
        until_played = parts[kind].timeline_obstacles(False) if kind == POSE else []
        return [*parts[kind].obstacles, *(() if has_player else until_played)]

    return list(_evaluations(definition, obstacles))


def describe_chain(chain: IkChain) -> str:
    bones = ", ".join(f'"{bone}"' for bone in chain.bones)
    handles = (
        f'{role} "{bone}" of "{obj}"' if bone else f'{role} "{obj}"'
        for role, obj, bone in (
            ("target", chain.target, chain.target_bone),
            ("pole", chain.pole, chain.pole_bone),
        )
        if obj
    )
    return "; ".join((bones, *handles))


def _evaluations(
    definition: ObjectDef, obstacles: Callable[[str], list[str]]
) -> Iterator[Evaluation]:
    obj = definition.object if is_valid(definition.object) else None
    if definition.rig:
        yield Evaluation(POSE, obstacles(POSE), ik_chains(obj) if obj else [], [])
    if skin := definition.skin:
        yield Evaluation(SKIN, obstacles(SKIN), [], [] if skin.keeps_surface else skin.later)
    if obj and definition.stack and any(each.enabled for each in constraints_of(obj)):
        yield Evaluation(CONSTRAINTS, obstacles(CONSTRAINTS), [], [])
