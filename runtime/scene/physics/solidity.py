"""Which objects stop things, and what carries them about. It needs no Rapier."""

from typing import Any

from ...blend.convert.bodies import FORCE_DRIVEN, read_body
from ...core.kernels.transforms import NONE
from ..entities.table import Entity
from .context import PhysicsContext
from .lazy_physics import LazyPhysics


def body_of(context: PhysicsContext, physics: LazyPhysics, entity: Entity) -> Any:
    """Its record or else its plan: either has `settings` and `is_implied`."""
    record = physics.running and physics.running.records.get(entity.slot)
    return record or read_body(entity.definition, context.converted.scene)


def is_solid(body: Any) -> bool:
    """Whether it stops what runs into it. A character does, but is no wall."""
    return body.settings.type in ("STATIC", *FORCE_DRIVEN) and not is_passable(body)


def is_passable(body: Any) -> bool:
    is_ghost = body.settings.is_ghost or getattr(body, "is_ghost", False)
    return bool(is_ghost or getattr(body, "is_absent", False))


def leaders(context: PhysicsContext, entity: Entity) -> list[Entity]:
    """The entity, what it takes its position from, and so on."""
    chain, by_slot = [entity], context.table.by_slot
    while True:
        slot = context.following.position_target(chain[-1])
        slot = context.graph.nodes.parent.item(chain[-1].slot) if slot is None else slot
        if slot == NONE or by_slot[slot] in chain:  # Constraints can make a cycle.
            return chain
        chain.append(by_slot[slot])


def carriers(context: PhysicsContext, entity: Entity) -> list[Entity]:
    """Its leaders, and those of the armature that deforms it."""
    chain, skin = leaders(context, entity), entity.definition.skin
    rig = skin and entity.group.find(skin.armature, context.main)
    return chain + leaders(context, rig) if rig and rig.alive else chain
