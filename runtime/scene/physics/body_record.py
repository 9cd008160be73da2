"""What physics keeps for one entity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...blend.convert.bodies import BodyPlan
from ...blend.convert.collision_shapes import ShapePart
from ...blend.convert.geometry import Geometry
from ...blend.settings import Engine, PhysicsSettings
from ...core.arrays import Floats
from ...core.maths.scalar_rotation import Triple, conjugate, rotated
from ..entities.table import Entity
from ..entities.transform import Transform
from .rapier import Collider, Contact, ImpulseJoint, RigidBody, Shape, ShapeCaster

if TYPE_CHECKING:
    from .character_controller import CharacterController
    from .distant_bodies import DistantBodies
    from .sub_shape_bodies import SubShapeBodies
    from .vehicle import VehicleRecord

_BULLETS_GRAVITY = 0.0, 0.0, -9.8


@dataclass(eq=False, slots=True)
class BodyRecord:
    entity: Entity
    transform: Transform
    plan: BodyPlan
    settings: PhysicsSettings  # As logic has changed them.
    body: RigidBody
    is_implied: bool  # A plain mesh, which has no physics settings of its own.
    engine: Engine
    mode: str = "fixed"  # Or "kinematic", "dynamic" or "character": what it is now, not its type.
    geometry: Geometry | None = None
    has_other_mesh: bool = False  # A script gave it that geometry, which is not what it draws.
    borrowed_parts: tuple[ShapePart, ...] = ()  # Another's compound, in place of its own shape.
    margin: float = 0.0  # Round a hull or a mesh.
    is_emerging: bool = False  # It is still inside what it was spawned in.
    spins: bool = False  # Logic has set it turning, which physics would not.
    colliders: list[Collider] = field(default_factory=list)
    sub_shapes: SubShapeBodies | None = None  # In place of `colliders`, if its shape is split.
    distant: DistantBodies | None = None  # While that keeps its colliders out of Rapier.
    is_collidable: bool = False  # Whether it is to have either.
    has_moved: bool = False  # Lately, and not by physics.
    is_suspended: bool = False
    is_absent: bool = False  # It is suspended, and has no shape meanwhile.
    is_ghost: bool = False  # It stops nothing, by its setting or one of the next two.
    is_ghost_while_suspended: bool = False
    is_ghost_as_child: bool = False
    is_part_as_child: bool | None = None  # In place of `is_compound`, once logic has parented it.
    ignores_keys: bool = False  # Its keys are kept off its transform.
    saved_velocities: tuple[Triple, Triple] | None = None  # While it is suspended.
    gravity: Triple | None = None  # Its own.
    compound: BodyRecord | None = None  # The one that it is a part of.
    root_body: BodyRecord | None = None  # The topmost simulated body that it is under, or follows.
    attached: dict[BodyRecord, None] = field(default_factory=dict)  # Those whose root body it is.
    filter_joint: ImpulseJoint | None = None  # Keeps it from colliding with its root body.
    parent_seen: tuple[int, bytes] = -2, b""  # The tick of its last move, and its parent's matrix.
    held_until: int = -1  # The last tick for which a parent that logic moves holds it.
    character: CharacterController | None = None
    vehicle: VehicleRecord | None = None  # The last that it was the chassis of.
    wheel_rays: list[Triple] = field(default_factory=list)  # Their ends.
    sweep_start: Floats | None = None  # Of a move by logic that is to be swept, relative to it.
    swept_contacts: dict[BodyRecord, Contact] = field(default_factory=dict)  # Of the last step.
    reports_contacts: bool = False
    # Calls the listeners. Set once their list has been handed out, and can be filled at any time.
    on_contact: Callable[[BodyRecord, BodyRecord, Contact], None] | None = None
    listeners: list[Any] = field(default_factory=list)  # Called for each contact, in every tick.
    watchers: list[Any] = field(default_factory=list)  # Called with all it touches, on a change.

    @property
    def is_trigger(self) -> bool:
        """Whether what touches it passes through."""
        return self.is_ghost or self.settings.type == "SENSOR"

    @property
    def can_spin(self) -> bool:
        """Whether a torque or an angular velocity turns it."""
        return self.settings.type == "RIGID_BODY" or self.engine.locks_only_stop_forces

    def velocity(self, is_angular: bool, is_local: bool) -> Triple:
        distant = self.distant
        speeds = distant.velocity(self, is_angular) if distant else self.body.velocity(is_angular)
        if self.character and self.mode == "character" and not is_angular:
            speeds = tuple(self.character.velocity.tolist())
        return rotated(conjugate(self.transform.world_rotation()), speeds) if is_local else speeds

    def set_spin(self, spin: Triple) -> None:
        self.body.set_velocity(spin, True)
        self.spins = True

    def velocity_at(self, point: Triple) -> Triple:
        distant = self.distant
        return distant.velocity(self, False, point) if distant else self.body.velocity_at(point)

    def effective_gravity(self, scene_gravity: Triple) -> Triple:
        if self.engine.has_bullet_character and self.settings.type == "CHARACTER":
            scene_gravity = _BULLETS_GRAVITY
        (x, y, z), factor = scene_gravity, self.settings.gravity_factor
        return self.gravity or (x * factor, y * factor, z * factor)

    def gravity_scale(self) -> float:
        """The factor on the scene's gravity. Its own is applied as a force."""
        return self.settings.gravity_factor if self.gravity is None else 0.0

    def bodies(self) -> list[RigidBody]:
        """Its own body, and those of its sub-shapes."""
        others = self.sub_shapes.bodies.values() if self.sub_shapes else ()
        return [self.body, *(each.body for each in others)]

    def attached_slots(self) -> set[int]:
        """Those of the attached bodies that collide, which its own casts must pass through."""
        return {each.entity.slot for each in self.attached if each.colliders or each.sub_shapes}

    def caster(self, shape: Shape) -> ShapeCaster:
        return ShapeCaster(self.body, shape, self.attached_slots())


Records = dict[int, BodyRecord]  # By slot.
RecordSet = dict[BodyRecord, None]  # Not a set, whose order would differ from run to run.
OnRecord = Callable[[BodyRecord], None]


def set_member(members: RecordSet, record: BodyRecord, is_member: bool) -> None:
    if is_member:
        members[record] = None
    else:
        members.pop(record, None)
