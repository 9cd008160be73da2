"""What physics keeps for one object."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...blend.convert.bodies import BodyPlan
from ...blend.convert.geometry import Geometry
from ...blend.settings import PhysicsSettings
from ...core.arrays import Floats
from ...core.maths.scalar_rotation import Triple, conjugate, rotated
from ..entities.table import Entity
from ..entities.transform import Transform
from .rapier import Contact, ImpulseJoint, Pose, RigidBody, Shape

if TYPE_CHECKING:
    from .character_controller import CharacterController
    from .sub_shape_bodies import SubShapeBodies


@dataclass(eq=False, slots=True)
class BodyRecord:
    entity: Entity
    transform: Transform
    plan: BodyPlan
    settings: PhysicsSettings  # As logic has changed them.
    body: RigidBody
    is_implied: bool
    # "fixed", "kinematic", "dynamic" or "character": what it does now, whatever its type.
    mode: str = "fixed"
    geometry: Geometry | None = None
    has_other_mesh: bool = False  # A script gave it that geometry, which is not what it draws.
    colliders: list[tuple[Shape, Pose]] = field(default_factory=list)
    sub_shapes: SubShapeBodies | None = (
        None  # In place of `colliders`, if it collides piece by piece.
    )
    is_collidable: bool = False  # Whether it is to have them.
    has_moved: bool = False  # Lately, and not by physics.
    is_suspended: bool = False
    is_absent: bool = False  # It is suspended, and has no shape meanwhile.
    is_ghost: bool = False  # It stops nothing, by its setting or one of the next two.
    is_ghost_while_suspended: bool = False
    is_ghost_as_child: bool = False
    is_released: bool = False  # Its keys are kept off its transform.
    kept_velocities: tuple[Triple, Triple] | None = None
    gravity: Triple | None = None  # Its own.
    compound: BodyRecord | None = None  # The compound that it is a part of.
    root_body: BodyRecord | None = None  # The simulated body that it hangs from, or follows.
    riders: dict[BodyRecord, None] = field(default_factory=dict)  # Those whose carrier it is.
    parent_seen: tuple[int, bytes] = -2, b""  # The tick of its last move, and its parent's matrix.
    carried_until: int = -1  # The last tick for which a parent that logic moves holds it.
    truce: ImpulseJoint | None = None  # Keeps it from colliding with that.
    character: CharacterController | None = None
    wheel_reach: list[Triple] = field(default_factory=list)  # The ends of its wheels' rays.
    trail: Floats | None = None  # From it to the start of a move by logic that is to be swept.
    crossings: dict[BodyRecord, Contact] = field(default_factory=dict)  # Those of the last step.
    is_heard: bool = False
    # Calls the listeners. Set once their list has been handed out, and can be filled at any time.
    on_contact: Callable[[BodyRecord, BodyRecord, Contact], None] | None = None
    listeners: list[Any] = field(default_factory=list)  # Called for each touch, in every tick.
    watchers: list[Any] = field(default_factory=list)  # Called with all, when they are others.

    @property
    def is_trigger(self) -> bool:
        """Whether what touches it passes through."""
        return self.is_ghost or self.settings.type == "SENSOR"

    def velocity(self, is_angular: bool, is_local: bool) -> Triple:
        velocity = self.body.velocity(is_angular)
        if self.character and self.mode == "character" and not is_angular:
            velocity = tuple(self.character.velocity.tolist())
        return (
            rotated(conjugate(self.transform.world_rotation()), velocity) if is_local else velocity
        )

    def effective_gravity(self, scenes: Triple) -> Triple:
        """The gravity that acts on it."""
        (x, y, z), factor = scenes, self.settings.gravity_factor
        return self.gravity or (x * factor, y * factor, z * factor)

    def gravity_share(self) -> float:
        """Of the scene's. Its own is applied as a force."""
        return self.settings.gravity_factor if self.gravity is None else 0.0

    def rigids(self) -> list[RigidBody]:
        """Its own, and those of its pieces."""
        pieces = self.sub_shapes.bodies.values() if self.sub_shapes else ()
        return [self.body, *(each.body for each in pieces)]

    def solid_riders(self) -> set[int]:
        """Their slots, which its own sweeps and rays must pass through."""
        return {each.entity.slot for each in self.riders if each.colliders or each.sub_shapes}
