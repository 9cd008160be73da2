"""What physics will make of an object, told without starting a game. It only reads."""

from collections.abc import Callable
from typing import Any

from ...runtime.blend import settings
from ...runtime.blend.convert.animation import COLUMNS, TRANSFORM_RULES, Animation
from ...runtime.blend.convert.bodies import (
    ENABLED,
    KINEMATIC,
    SIMULATED,
    BodyPlan,
    can_be_grouped,
    has_changing_keys,
    read_body,
)
from ...runtime.blend.convert.dependencies import Dependencies
from ...runtime.blend.convert.object_def import ObjectDef
from ...runtime.blend.convert.references import constraints_of
from ...runtime.core.graph import Relation
from .conversion_preview import animated_paths, relation_of

_TRANSFORMS = {name for name, _ in COLUMNS}


def plan_of(obj: Any, scene: Any) -> BodyPlan:
    paths = animated_paths(obj) if obj.rigid_body else set()
    switches = [each for each in (KINEMATIC, ENABLED) if f"{each.path}.{each.key}" in paths]
    return read_body(_definition(obj, Animation(channels=switches)), scene)


def caveat(obj: Any, scene: Any) -> str:
    """Why it will not start as its type says, if it will not."""
    plan = plan_of(obj, scene)
    kind = plan.settings.type
    if kind == "NO_COLLISION":
        return ""
    if plan.settings.is_compound and _has_above(obj, scene, lambda own: own.is_compound):
        return "It is a part of an ancestor's compound shape"
    if obj.parent and kind != "SENSOR":
        is_left_out = plan.is_implied and obj.parent.rigid_body
        if plan_of(obj.parent, scene).settings.shape == "COMPOUND" and not is_left_out:
            return "It is a part of its parent's compound shape"
    if plan.is_implied and _is_carried(obj, scene):
        return "It is the child of a body, so it collides only if given a type"
    if kind not in SIMULATED:
        return ""
    holder = _held_by_parent(obj, scene)
    if plan.switches and not holder:
        return "The keys of its rigid body say when it is kinematic"
    if holder := holder or _mover(obj):
        return f"Kinematic, as it {holder}: it pushes others and does not fall"
    return "With no mass it is static" if kind != "CHARACTER" and not plan.settings.mass else ""


def why_physics_is_off() -> str:
    """Why Rapier is missing, or empty if it is not. It is loaded only when this is first asked."""
    from ...runtime.scene.physics.rapier import MISSING

    return MISSING


def _definition(obj: Any, animation: Animation | None = None) -> ObjectDef:
    return ObjectDef(obj, obj.name, obj.type, settings.read_without_bricks(obj), {}, animation)


def _is_carried(obj: Any, scene: Any) -> bool:
    return _has_above(obj, scene, lambda own: own.type in SIMULATED)


def _has_above(obj: Any, scene: Any, test: Callable[[settings.PhysicsSettings], bool]) -> bool:
    while obj := obj.parent:
        if test(plan_of(obj, scene).settings):
            return True
    return False


def _held_by_parent(obj: Any, scene: Any) -> str:
    if not obj.parent:
        return ""
    if not can_be_grouped(_definition(obj)):
        return "has a parent"
    if _is_carried(obj, scene):
        return "is the child of a body"
    while parent := obj.parent:
        if relation_of(obj) is not Relation.NORMAL:
            return "is parented to a bone, a vertex or a path"
        is_timed = Dependencies(scene).is_timed(parent)
        if _mover(parent, has_changing_keys(parent), constraints_count=is_timed):
            return "has a parent that moves"
        obj = parent
    return ""


def _mover(obj: Any, keys_count: bool = True, constraints_count: bool = True) -> str:
    stored = settings.read_without_bricks(obj)
    if stored.follow:
        return "follows a target"
    if constraints_count and constraints_of(obj):
        return "has a constraint"
    paths = animated_paths(obj, with_action=keys_count and stored.animation_start != "STOPPED")
    is_moved = any(path in _TRANSFORMS or path.startswith(TRANSFORM_RULES) for path in paths)
    return "is animated" if is_moved else ""
