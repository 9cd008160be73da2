"""What physics is to make of an object, from Blender's rigid body settings and from ours."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..settings import Engine, PhysicsSettings, as_bits
from ..versions import action_curves
from .animation import COLUMNS
from .channel import Channel
from .object_def import ObjectDef

FORCE_DRIVEN = ("DYNAMIC", "RIGID_BODY")
SIMULATED = (*FORCE_DRIVEN, "CHARACTER")
NOT_SOLID = ("NO_COLLISION", "SENSOR")
KINEMATIC, ENABLED = (Channel((), "rigid_body", name) for name in ("kinematic", "enabled"))
# The settings that Blender's rigid body has too: our name for each, and its.
RIGID_BODY_SETTINGS = {
    "shape": "collision_shape",
    "mass": "mass",
    "friction": "friction",
    "bounce": "restitution",
    "linear_damping": "linear_damping",
    "angular_damping": "angular_damping",
}
_PLAIN = PhysicsSettings()


class BodyPlan(NamedTuple):
    """The body that physics is to make of an object."""

    settings: PhysicsSettings  # Its `type` is never "AUTO".
    is_implied: bool = False  # A mesh that nobody has given any physics.
    collections: int = 1  # Blender's collision collections, a bit for each.
    rest_speeds: tuple[float, float] | None = None  # Linear and angular, below which it sleeps.
    starts_asleep: bool = False
    switches: tuple[tuple[Channel, bool], ...] = ()  # Those that are keyed, with their values.


# With a product of the two, what touches a plain mesh goes by its own friction and bounce.
_MESH = BodyPlan(_PLAIN._replace(type="STATIC", friction=1.0, bounce=1.0), is_implied=True)
_NOTHING = BodyPlan(_PLAIN._replace(type="NO_COLLISION"), is_implied=True)


def rigid_body_of(definition: ObjectDef) -> Any:
    """Its Blender rigid body, if it has one that counts."""
    is_ignored = (definition.settings.physics or _PLAIN).ignores_rigid_body
    return None if is_ignored else definition.object.rigid_body


def read_body(definition: ObjectDef, scene: Any) -> BodyPlan:
    own, rigid = definition.settings.physics or _PLAIN, rigid_body_of(definition)
    if rigid is None:
        if own.type != "AUTO":
            return BodyPlan(own)
        if definition.type != "MESH":
            return _NOTHING
        if own is _PLAIN:
            return _MESH
        return _MESH._replace(settings=_MESH.settings._replace(mask=own.mask, shape=own.shape))
    keyed = definition.animation.channels if definition.animation else ()
    switches = tuple((c, getattr(rigid, c.key)) for c in (KINEMATIC, ENABLED) if c in keyed)
    is_free = (KINEMATIC in keyed or not rigid.kinematic) and (ENABLED in keyed or rigid.enabled)
    world = scene.rigidbody_world
    is_active = rigid.type == "ACTIVE" and is_free and (world is None or world.enabled)
    settings = own._replace(
        type=own.type if own.type != "AUTO" else "RIGID_BODY" if is_active else "STATIC",
        **{ours: getattr(rigid, its) for ours, its in RIGID_BODY_SETTINGS.items()},
    )
    speeds = rigid.deactivate_linear_velocity, rigid.deactivate_angular_velocity
    return BodyPlan(
        settings,
        collections=as_bits(rigid.collision_collections),
        rest_speeds=speeds if rigid.use_deactivation else None,
        starts_asleep=rigid.use_deactivation and rigid.use_start_deactivated,
        switches=switches,
    )


def is_weighted_at_origin(own: PhysicsSettings, definition: ObjectDef) -> bool:
    if own.centre_of_mass == "AUTO":
        return rigid_body_of(definition) is not None
    return own.centre_of_mass == "ORIGIN"


def can_be_grouped(definition: ObjectDef) -> bool:
    """Whether it falls from a still parent, as in Blender. In the old engine, no child did."""
    is_blenders = rigid_body_of(definition) is not None
    return is_blenders and (definition.settings.physics or _PLAIN).type != "CHARACTER"


def shape_can_deform(definition: ObjectDef, swapped: Any) -> bool:
    """Whether the shape of a static body follows its mesh, which is `swapped` if it has another."""
    has_keys = definition.type == "MESH" and (swapped or definition.object.data).shape_keys
    return bool(definition.skin or has_keys or is_marked_deforming(definition))


def is_marked_deforming(definition: ObjectDef) -> bool:
    """Whether to follow any modifier, at the cost of having Blender evaluate it in every tick."""
    rigid = rigid_body_of(definition)
    return bool(rigid and rigid.use_deform)


def has_changing_keys(obj: Any) -> bool:
    """Whether its action gives a part of its transform more than one value."""
    data = obj.animation_data
    for curve in action_curves(data.action, data) if data and data.action else ():
        if (curve.data_path, curve.array_index) in COLUMNS and not curve.mute:
            keys = curve.keyframe_points
            points = (each for key in keys for each in (key.co, key.handle_left, key.handle_right))
            if curve.modifiers or curve.sampled_points or len({each.y for each in points}) > 1:
                return True
    return False


def needs_physics(definition: ObjectDef, scene: Any) -> bool:
    if definition.settings.physics is None and definition.object.rigid_body is None:
        return False
    own = read_body(definition, scene).settings
    return own.type in (*SIMULATED, "SENSOR") or bool(own.is_compound and definition.parent)


def is_actor(own: PhysicsSettings, engine: Engine) -> bool:
    if own.type in NOT_SOLID:
        return False
    return own.is_actor or (own.type in SIMULATED and not engine.finds_only_actors)


def gravity_of(scene: Any) -> tuple[float, float, float]:
    weights = scene.rigidbody_world and scene.rigidbody_world.effector_weights
    share = weights.gravity * weights.all if weights else 1.0
    x, y, z = scene.gravity * (share * scene.use_gravity)
    return x, y, z


def physics_omissions(definition: ObjectDef, own: PhysicsSettings) -> Iterator[tuple[str, str]]:
    """What physics does not honour of an object, in a scene that has something to simulate."""
    obj = definition.object
    if obj.field and obj.field.type != "NONE":
        yield "its force field does not act on bodies", "Apply a force from a component"
    is_rigid = own.type in SIMULATED or own.shape == "COMPOUND"
    if is_rigid and is_marked_deforming(definition) and definition.deforms:
        advice = "Only that of a static object or a sensor does, unless it is a compound"
        yield "its collision shape does not deform", advice
    for channel in definition.animation.channels if definition.animation else ():
        is_physics = channel.path in ("rigid_body", "rigid_body_constraint")
        if is_physics and channel.key not in ("kinematic", "enabled"):
            problem = f"physics does not follow the keys of {channel.path}.{channel.key}"
            yield problem, "Set it from a component"
