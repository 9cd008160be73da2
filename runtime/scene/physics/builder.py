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
from .grouping import Grouping, is_animated
from .poses import chained, relative, split
from .rapier import STILL, Link, Pose, Rigid, Solid
from .shapes import Fitted, Shapes

# Blender's own are 0.4 and 0.5, at which a slow drift or spin would visibly stop.
_REST_SPEEDS = 0.01, 0.02
_ALL_COLUMNS = frozenset(range(CHANNEL_COUNT))
_BEYOND_THE_GROUPS = ~0 << GROUP_COUNT & 0xFFFFFFFF
_CARRYING = ("COPY_LOCATION", "COPY_TRANSFORMS", "CHILD_OF")
Placed = list[tuple[Solid, Pose]]


class Builder:
    def __init__(self, context: PhysicsContext, entries: dict[int, BodyRecord]) -> None:
        self._context, self._entries, self._shapes = context, entries, Shapes()
        self._boxes: dict[float, Geometry] = {}
        self.grouping = Grouping(context)

    def report(self, entry: BodyRecord, problem: str, advice: str) -> None:
        self._context.converted.report.add(entry.entity.definition.object, problem, advice)

    def relate(self, entry: BodyRecord, carriers: dict[int, BodyRecord | None]) -> bool:
        """Note what it hangs from. Returns whether its shape must be made again.

        `carriers` is shared by the calls of one batch, so that a long chain is climbed once.
        """
        carrier = self._carrier(self._leader(entry.entity), carriers)
        carrier = None if carrier is entry else carrier  # Constraints can make a ring.
        parent = self._entries.get(self._context.graph.nodes.parent.item(entry.entity.slot))
        entry.whole = None
        if parent and parent.settings.shape == "COMPOUND" and self._can_be_part(entry, parent):
            entry.whole = parent
        was_ghost, is_ghost = entry.is_ghost, entry.is_ghost_while_suspended
        is_ghost |= entry.is_ghost_as_child and self.grouping.is_parented(entry.entity)
        is_ghost |= entry.settings.is_ghost and entry.settings.type in FORCE_DRIVEN
        entry.is_ghost = is_ghost
        # A plain mesh on a body is that body's looks. With no mass, it would shove all it met.
        is_left_out = entry.is_absent or entry.whole or (carrier and entry.is_implied)
        is_solid = entry.settings.type != "NO_COLLISION" and not is_left_out
        if carrier is not entry.carrier or is_solid != entry.is_solid:
            if entry.truce:
                entry.truce.remove()
            if entry.carrier:
                del entry.carrier.riders[entry]
            if carrier:
                carrier.riders[entry] = None
            entry.carrier, entry.truce = carrier, None
            if carrier and is_solid:
                entry.truce = Link(carrier.rigid, entry.rigid, (STILL, STILL), ())
                entry.truce.set_collides(False)
        was_solid, entry.is_solid = entry.is_solid, is_solid
        return was_solid != is_solid or was_ghost != is_ghost

    def reshape(self, entry: BodyRecord, pose: Pose, stretch: Floats) -> None:
        has_solids = entry.is_solid and not entry.pieces
        solids, filled = self._solids(entry, pose, stretch, entry) if has_solids else ([], [])
        entry.solids = solids
        entry.rigid.set_solids(solids)
        if entry.settings.type in SIMULATED and entry.settings.mass > 0.0:
            at_origin = is_weighted_at_origin(entry.settings, entry.entity.definition)
            entry.rigid.set_mass(entry.settings.mass, filled, at_origin)
        self.tune(entry)

    def solids_of(self, entry: BodyRecord, pose: Pose, stretch: Floats) -> Placed:
        """Those that `reshape` would give it."""
        return self._solids(entry, pose, stretch, entry)[0]

    def tune(self, entry: BodyRecord) -> None:
        own, rigid = entry.settings, entry.rigid
        for each in entry.rigids():
            self.tune_surface(entry, each)
        if own.type in SIMULATED:
            moves = [not each for each in own.lock_location]
            turns = [own.type == "RIGID_BODY" and not each for each in own.lock_rotation]
            dampings = own.linear_damping, own.angular_damping
            is_thin = any(solid.part.kind == "trimesh" for solid, _ in entry.solids)
            rigid.set_freedom(moves, turns, dampings, own.is_fast or is_thin or own.bounce > 0.0)
            if own.gravity_factor != 1.0:
                rigid.set_gravity_share(entry.gravity_share())
            rigid.set_rest_speeds(*entry.plan.rest_speeds or _REST_SPEEDS)

    def tune_surface(self, entry: BodyRecord, rigid: Rigid) -> None:
        own = entry.settings
        is_sensor = own.type == "SENSOR"
        hears = is_sensor or own.type == "CHARACTER" or entry.is_heard
        rigid.set_surface(own.friction, own.bounce, self.groups(entry), is_sensor, hears)
        rigid.set_ghost(entry.is_ghost and not is_sensor)
        if entry.is_heard:
            rigid.tell_of_contacts()

    def read_geometry(self, entries: Iterable[BodyRecord]) -> None:
        """Of those that need one and have none, together, since each reading can run Blender."""
        needy = [
            each for each in entries if each.geometry is None and (each.is_solid or each.whole)
        ]
        drawn = [each for each in needy if each.entity.definition.is_drawn]
        found = self._context.bvh.present([each.entity for each in drawn])
        for entry, geometry in zip(drawn, found, strict=True):
            entry.geometry = geometry

    def geometry(self, entry: BodyRecord) -> Geometry:
        entry.geometry = entry.geometry or self.present_geometry(entry.entity)
        return entry.geometry

    def present_geometry(self, entity: Entity) -> Geometry:
        definition = entity.definition
        if definition.is_drawn:
            return self._context.bvh.present([entity])[0]
        return self._cube(
            definition.object.empty_display_size if definition.type == "EMPTY" else 0.5
        )

    def kind_of_shape(self, entry: BodyRecord, root: BodyRecord | None = None) -> str:
        """`root` is the compound that it is a part of."""
        if (kind := entry.settings.shape) in ("AUTO", "COMPOUND"):
            return usual_shape(entry.entity.definition, (root or entry).settings.type)
        return kind

    def fit(
        self, entry: BodyRecord, geometry: Geometry, stretch: Floats, root: BodyRecord | None = None
    ) -> Fitted:
        kind, body_type = self.kind_of_shape(entry, root), (root or entry).settings.type
        return self._shapes.fit(kind, geometry, stretch, body_type)

    def groups(self, entry: BodyRecord) -> tuple[int, int]:
        """Those that it is in, and those that it meets."""
        own, mask = self._context.masks.groups_of(entry.entity), entry.settings.mask
        if (collections := entry.plan.collections) != 1:  # Bodies meet if they share one.
            return collections if own == 1 else own, collections & (mask | _BEYOND_THE_GROUPS)
        return own, mask

    def mode(self, entry: BodyRecord) -> str:
        own = entry.settings
        if own.type in SIMULATED and entry.solids and not self._is_held(entry):
            if own.type == "CHARACTER":
                return "walking"
            if own.mass > 0.0:
                return "dynamic"
            self.report(entry, "it has zero mass, so it is static", "Give it a mass")
        return "kinematic" if entry.has_moved else "fixed"

    def _carrier(self, slot: int, known: dict[int, BodyRecord | None]) -> BodyRecord | None:
        """The topmost simulated body from that slot up."""
        chain: dict[int, None] = {}
        while slot != NONE and slot not in known and slot not in chain:
            chain[slot] = None
            slot = self._leader(self._context.table.by_slot[slot])
        carrier = known.get(slot)
        for each in reversed(chain):
            entry = self._entries.get(each)
            if carrier is None and entry and entry.settings.type in SIMULATED:
                carrier = entry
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

    def _is_held(self, entry: BodyRecord) -> bool:
        if entry.is_suspended or entry.carrier or self.grouping.is_held_by_parent(entry):
            return True
        entity = entry.entity
        if switches := entry.plan.switches:
            value = self._context.values.value
            is_held = any(value(entity, each, was) == (each == KINEMATIC) for each, was in switches)
            if entry.is_released == is_held:
                entry.is_released = not is_held
                self._context.animator.leave_alone(entity, frozenset() if is_held else _ALL_COLUMNS)
            return is_held
        return is_animated(entity)

    def _can_be_part(self, entry: BodyRecord, whole: BodyRecord) -> bool:
        """As in Blender, a rigid body's compound is of those children that are rigid bodies."""
        is_left_out = entry.is_implied and whole.entity.definition.object.rigid_body
        return entry.settings.type not in ("NO_COLLISION", "SENSOR") and not is_left_out

    def _solids(
        self, entry: BodyRecord, pose: Pose, stretch: Floats, root: BodyRecord
    ) -> tuple[Placed, Placed]:
        """Those that collide and those that hold the mass, in the space of `pose`."""
        solids: Placed = []
        filled: Placed = []
        definition, kind = entry.entity.definition, entry.settings.shape
        if kind == "COMPOUND":
            for slot in sorted(links.children(self._context.graph.nodes, entry.entity.slot)):
                if (part := self._entries.get(slot)) and part.whole is entry:
                    place, its_stretch = split(part.transform)
                    found = self._solids(part, place, its_stretch, root)
                    for into, more in zip((solids, filled), found, strict=True):
                        into += [(each, chained(relative(place, pose), at)) for each, at in more]
            if solids and (definition.object.rigid_body or not definition.is_drawn):
                return solids, filled
        kind, geometry = self.kind_of_shape(entry, root), self.geometry(entry)
        if kind == "SPHERE" and entry.settings.radius:
            geometry = self._cube(entry.settings.radius)
        fitted = self.fit(entry, geometry, stretch, root)
        if fitted.problem and not entry.is_implied:
            self.report(entry, fitted.problem, "Give it some size, or set it to No Collision")
        if kind == "MESH" and root.settings.type == "SENSOR":
            problem = "its shape is Mesh, so it senses only what crosses its surface"
            self.report(entry, problem, "Use a convex shape, or a compound of several")
        if solid := fitted.solid:
            solids.append((solid, solid.part.pose))
            filled.append((whole := fitted.filled or solid, whole.part.pose))
        return solids, filled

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
