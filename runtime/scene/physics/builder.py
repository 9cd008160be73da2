"""Deciding what each object is to Rapier, and making it so."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...blend.convert.bodies import FORCE_DRIVEN, KINEMATIC, SIMULATED, is_weighted_at_origin
from ...blend.convert.geometry import Geometry, box_geometry
from ...blend.convert.object_def import ObjectDef
from ...blend.settings import GROUP_COUNT
from ...core.arrays import Floats
from ...core.graph import links
from ...core.kernels.transforms import NONE
from ...core.maths.channels import CHANNEL_COUNT
from ..entities.table import Entity
from .body_record import BodyRecord
from .context import PhysicsContext
from .parenting import Grouping, is_animated
from .poses import compose, decompose, relative
from .rapier import IDENTITY, ImpulseJoint, Pose, RigidBody, Shape
from .shapes import Fitted, Shapes

# Blender's own are 0.4 and 0.5, at which a slow drift or spin would visibly stop.
_REST_SPEEDS = 0.01, 0.02
_ALL_COLUMNS = frozenset(range(CHANNEL_COUNT))
_BEYOND_THE_GROUPS = ~0 << GROUP_COUNT & 0xFFFFFFFF
_CARRYING = ("COPY_LOCATION", "COPY_TRANSFORMS", "CHILD_OF")
Placed = list[tuple[Shape, Pose]]


class Builder:
    def __init__(self, context: PhysicsContext, records: dict[int, BodyRecord]) -> None:
        self._context, self._records, self._shapes = context, records, Shapes()
        self._boxes: dict[float, Geometry] = {}
        self.parenting = Grouping(context)

    def report(self, record: BodyRecord, problem: str, advice: str) -> None:
        self._context.converted.report.add(record.entity.definition.object, problem, advice)

    def relate(self, record: BodyRecord, carriers: dict[int, BodyRecord | None]) -> bool:
        """Note what it hangs from. Returns whether its shape must be made again.

        `carriers` is shared by the calls of one batch, so that a long chain is climbed once.
        """
        carrier = self._carrier(self._leader(record.entity), carriers)
        carrier = None if carrier is record else carrier  # Constraints can make a ring.
        parent = self._records.get(self._context.graph.nodes.parent.item(record.entity.slot))
        record.compound = None
        if parent and parent.settings.shape == "COMPOUND" and self._can_be_part(record, parent):
            record.compound = parent
        was_ghost, is_ghost = record.is_ghost, record.is_ghost_while_suspended
        is_ghost |= record.is_ghost_as_child and self.parenting.is_parented(record.entity)
        is_ghost |= record.settings.is_ghost and record.settings.type in FORCE_DRIVEN
        record.is_ghost = is_ghost
        # A plain mesh on a body is that body's looks. With no mass, it would shove all it met.
        is_left_out = record.is_absent or record.compound or (carrier and record.is_implied)
        is_collidable = record.settings.type != "NO_COLLISION" and not is_left_out
        if carrier is not record.root_body or is_collidable != record.is_collidable:
            if record.truce:
                record.truce.remove()
            if record.root_body:
                del record.root_body.riders[record]
            if carrier:
                carrier.riders[record] = None
            record.root_body, record.truce = carrier, None
            if carrier and is_collidable:
                record.truce = ImpulseJoint(carrier.body, record.body, (IDENTITY, IDENTITY), ())
                record.truce.set_collides(False)
        was_solid, record.is_collidable = record.is_collidable, is_collidable
        return was_solid != is_collidable or was_ghost != is_ghost

    def reshape(self, record: BodyRecord, pose: Pose, stretch: Floats) -> None:
        has_solids = record.is_collidable and not record.sub_shapes
        colliders, filled = self._solids(record, pose, stretch, record) if has_solids else ([], [])
        record.colliders = colliders
        record.body.set_solids(colliders)
        if record.settings.type in SIMULATED and record.settings.mass > 0.0:
            at_origin = is_weighted_at_origin(record.settings, record.entity.definition)
            record.body.set_mass(record.settings.mass, filled, at_origin)
        self.apply_settings(record)

    def solids_of(self, record: BodyRecord, pose: Pose, stretch: Floats) -> Placed:
        """Those that `reshape` would give it."""
        return self._solids(record, pose, stretch, record)[0]

    def apply_settings(self, record: BodyRecord) -> None:
        own, rigid = record.settings, record.body
        for each in record.rigids():
            self.tune_surface(record, each)
        if own.type in SIMULATED:
            moves = [not each for each in own.lock_location]
            turns = [own.type == "RIGID_BODY" and not each for each in own.lock_rotation]
            dampings = own.linear_damping, own.angular_damping
            is_thin = any(solid.desc.kind == "trimesh" for solid, _ in record.colliders)
            rigid.set_freedom(moves, turns, dampings, own.is_fast or is_thin or own.bounce > 0.0)
            if own.gravity_factor != 1.0:
                rigid.set_gravity_share(record.gravity_share())
            rigid.set_rest_speeds(*record.plan.rest_speeds or _REST_SPEEDS)

    def tune_surface(self, record: BodyRecord, rigid: RigidBody) -> None:
        own = record.settings
        is_sensor = own.type == "SENSOR"
        hears = is_sensor or own.type == "CHARACTER" or record.is_heard
        rigid.set_surface(own.friction, own.bounce, self.groups(record), is_sensor, hears)
        rigid.set_ghost(record.is_ghost and not is_sensor)
        if record.is_heard:
            rigid.tell_of_contacts()

    def read_geometry(self, records: Iterable[BodyRecord]) -> None:
        """Of those that need one and have none, together, since each reading can run Blender."""
        needy = [
            each
            for each in records
            if each.geometry is None and (each.is_collidable or each.compound)
        ]
        drawn = [each for each in needy if each.entity.definition.is_drawn]
        found = self._context.bvh.geometries_of([each.entity for each in drawn])
        for record, geometry in zip(drawn, found, strict=True):
            record.geometry = geometry

    def geometry(self, record: BodyRecord) -> Geometry:
        record.geometry = record.geometry or self.current_geometry(record.entity)
        return record.geometry

    def current_geometry(self, entity: Entity) -> Geometry:
        definition = entity.definition
        if definition.is_drawn:
            return self._context.bvh.geometries_of([entity])[0]
        return self._cube(
            definition.object.empty_display_size if definition.type == "EMPTY" else 0.5
        )

    def kind_of_shape(self, record: BodyRecord, root: BodyRecord | None = None) -> str:
        """`root` is the compound that it is a part of."""
        if (kind := record.settings.shape) in ("AUTO", "COMPOUND"):
            return usual_shape(record.entity.definition, (root or record).settings.type)
        return kind

    def fit(
        self,
        record: BodyRecord,
        geometry: Geometry,
        stretch: Floats,
        root: BodyRecord | None = None,
    ) -> Fitted:
        kind, body_type = self.kind_of_shape(record, root), (root or record).settings.type
        return self._shapes.fit(kind, geometry, stretch, body_type)

    def groups(self, record: BodyRecord) -> tuple[int, int]:
        """Those that it is in, and those that it meets."""
        own, mask = self._context.masks.groups_of(record.entity), record.settings.mask
        if (collections := record.plan.collections) != 1:  # Bodies meet if they share one.
            return collections if own == 1 else own, collections & (mask | _BEYOND_THE_GROUPS)
        return own, mask

    def mode(self, record: BodyRecord) -> str:
        own = record.settings
        if own.type in SIMULATED and record.colliders and not self._is_held(record):
            if own.type == "CHARACTER":
                return "character"
            if own.mass > 0.0:
                return "dynamic"
            self.report(record, "it has zero mass, so it is static", "Give it a mass")
        return "kinematic" if record.has_moved else "fixed"

    def _carrier(self, slot: int, known: dict[int, BodyRecord | None]) -> BodyRecord | None:
        """The topmost simulated body from that slot up."""
        chain: dict[int, None] = {}
        while slot != NONE and slot not in known and slot not in chain:
            chain[slot] = None
            slot = self._leader(self._context.table.by_slot[slot])
        carrier = known.get(slot)
        for each in reversed(chain):
            record = self._records.get(each)
            if carrier is None and record and record.settings.type in SIMULATED:
                carrier = record
            known[each] = carrier
        return carrier

    def _leader(self, entity: Entity) -> int:
        """The slot of what it takes its position from, by following or else as a child."""
        context = self._context
        if (follow := context.following.followers.follows.get(entity.slot)) and any(
            follow.position
        ):
            return follow.target
        for each in (
            entity.definition.object.constraints if entity.definition.is_constrained else ()
        ):
            if each.type in _CARRYING and each.enabled and each.influence:
                target = entity.group.find(
                    context.converted.definitions.get(each.target), context.main
                )
                if target and target.alive:
                    return target.slot
        return int(context.graph.nodes.parent.item(entity.slot))

    def _is_held(self, record: BodyRecord) -> bool:
        if record.is_suspended or record.root_body or self.parenting.is_held_by_parent(record):
            return True
        entity = record.entity
        if switches := record.plan.switches:
            value = self._context.values.value
            is_held = any(value(entity, each, was) == (each == KINEMATIC) for each, was in switches)
            if record.is_released == is_held:
                record.is_released = not is_held
                self._context.animator.exclude_columns(
                    entity, frozenset() if is_held else _ALL_COLUMNS
                )
            return is_held
        return is_animated(entity)

    def _can_be_part(self, record: BodyRecord, whole: BodyRecord) -> bool:
        """As in Blender, a rigid body's compound is of those children that are rigid bodies."""
        is_left_out = record.is_implied and whole.entity.definition.object.rigid_body
        return record.settings.type not in ("NO_COLLISION", "SENSOR") and not is_left_out

    def _solids(
        self, record: BodyRecord, pose: Pose, stretch: Floats, root: BodyRecord
    ) -> tuple[Placed, Placed]:
        """Those that collide and those that hold the mass, in the space of `pose`."""
        colliders: Placed = []
        filled: Placed = []
        definition, kind = record.entity.definition, record.settings.shape
        if kind == "COMPOUND":
            for slot in sorted(links.children(self._context.graph.nodes, record.entity.slot)):
                if (part := self._records.get(slot)) and part.compound is record:
                    place, its_stretch = decompose(part.transform)
                    found = self._solids(part, place, its_stretch, root)
                    for into, more in zip((colliders, filled), found, strict=True):
                        into += [(each, compose(relative(place, pose), at)) for each, at in more]
            if colliders and (definition.object.rigid_body or not definition.is_drawn):
                return colliders, filled
        kind, geometry = self.kind_of_shape(record, root), self.geometry(record)
        if kind == "SPHERE" and record.settings.radius:
            geometry = self._cube(record.settings.radius)
        fitted = self.fit(record, geometry, stretch, root)
        if fitted.problem and not record.is_implied:
            self.report(record, fitted.problem, "Give it some size, or set it to No Collision")
        if kind == "MESH" and root.settings.type == "SENSOR":
            problem = "its shape is Mesh, so it senses only what crosses its surface"
            self.report(record, problem, "Use a convex shape, or a compound of several")
        if solid := fitted.solid:
            colliders.append((solid, solid.desc.pose))
            filled.append((whole := fitted.filled or solid, whole.desc.pose))
        return colliders, filled

    def _cube(self, reach: float) -> Geometry:
        if reach not in self._boxes:
            self._boxes[reach] = box_geometry(np.array([[-reach] * 3, [reach] * 3], np.float32))
        return self._boxes[reach]


def usual_shape(definition: ObjectDef, body_type: str) -> str:
    if body_type == "CHARACTER":
        return "CAPSULE"
    if not definition.is_drawn:
        is_round = definition.type != "EMPTY" or definition.object.empty_display_type != "CUBE"
        return "SPHERE" if is_round else "BOX"
    return "MESH" if body_type == "STATIC" else "CONVEX_HULL"
