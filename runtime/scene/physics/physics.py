"""The controller that keeps Rapier's world and the scene graph in step."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from ...blend.convert.bodies import (
    BodyPlan,
    can_be_grouped,
    physics_omissions,
    read_body,
    rigid_body_of,
)
from ...blend.convert.geometry import Geometry
from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Ints
from ...core.graph import Nodes, links
from ...core.maths.scalar_rotation import Triple
from ..entities.table import Entity, EntityController
from ..entities.transform import Transform
from .blender_constraints import BlenderConstraints
from .body_builder import BodyBuilder
from .body_record import BodyRecord, Records, RecordSet, set_member
from .contact_events import ContactEvents
from .context import PhysicsContext
from .deforming_shapes import DeformingShapes
from .distant_bodies import DistantBodies
from .extra_friction import apply_friction, has_extra_friction
from .fat_boxes import NARROW_MARGIN, WIDE_MARGIN, FatBoxes
from .force_fields import apply_field, feels_fields
from .joints import Joints
from .modes import Modes, is_held
from .parenting import Parenting
from .pose_sync import DynamicBatch, PoseSync
from .poses import decompose, gap_between
from .rapier import IDENTITY, Contact, Pose, RigidBody, Simulation
from .sensor_sweeps import SensorSweeps
from .shape_replacer import ShapeReplacer
from .spawn_overlaps import SpawnOverlaps
from .speed_limits import has_speed_limits, limit_speeds
from .split_shapes import SplitShapes
from .swept_moves import SweptMoves
from .vehicle import Vehicles

_MIN_SUBSTEPS = 4  # Rapier's default, and at 60 Hz what Blender's comes to.
_UNSCALED = np.eye(3)
_JITTER = 1e-3  # A child that followed its root body's smallest moves would keep that awake.


class Physics(EntityController):
    def __init__(self, context: PhysicsContext, gravity: Triple) -> None:
        super().__init__(context.table)
        self.context, self._graph = context, context.graph
        world, clock = context.converted.scene.rigidbody_world, context.clock
        self._time_scale = world.time_scale if world else 1.0
        substeps = round(world.substeps_per_frame * clock.fps / clock.rate) if world else 0
        dt = (self._time_scale or 1.0) / clock.rate
        self._engine = context.converted.engine
        self.simulation = simulation = Simulation(dt, max(substeps, _MIN_SUBSTEPS), gravity)
        simulation.locks_stop = not self._engine.locks_only_stop_forces
        simulation.set_substeps(context.converted.settings.physics_substeps)
        self.records: Records = {}
        self.builder = BodyBuilder(context, self.records, self._on_settings)
        self.parenting = Parenting(context, self.records)
        self.pose_sync = PoseSync(context.graph, self.records)
        self._contact_events = ContactEvents(context.graph, simulation, self.records)
        self._modes = Modes(context, self.records, self.parenting, self._contact_events.on_mode)
        self._sensor_sweeps = SensorSweeps(context.graph, self.records)
        self.joints = Joints(context.graph, simulation, self.pose_sync)
        self._wide_boxes = FatBoxes(self.builder, WIDE_MARGIN)
        self._narrow_boxes = FatBoxes(self.builder, NARROW_MARGIN)
        self._split_shapes = SplitShapes(self.builder, self._sensor_sweeps.track)
        self._deforming = DeformingShapes(self.builder, self._contact_events.on_deformed)
        self._distant = DistantBodies(context, self.records, self.pose_sync, self.joints)
        self._constraints = BlenderConstraints(context, self.records, self.joints, self._anchor)
        self.replacer, self.vehicles = ShapeReplacer(self), Vehicles(self)
        self.before_step: list[Callable[[float], None]] = []
        self._plans: dict[ObjectDef, BodyPlan] = {}
        self._pending: dict[Entity, BodyRecord | None] = {}  # With the one that each is a copy of.
        self._stale: RecordSet = {}
        self._own_gravity: RecordSet = {}
        self._limited: RecordSet = {}
        self._in_fields: RecordSet = {}
        self._rubbing: RecordSet = {}
        self._overlaps = SpawnOverlaps(self.builder)
        self._contact_time = 0.0  # Of the contact that is being reported.
        self._ended_at: dict[Entity, float] = {}
        self._link_serial = context.graph.link_serial
        self.enter([self.table.by_slot[slot] for slot in np.flatnonzero(context.graph.nodes.alive)])

    @cached_property
    def swept_moves(self) -> SweptMoves:
        moves = SweptMoves(self.builder, self.record_of)
        self.before_step.append(moves.clear_contacts)
        return moves

    def enter(self, entities: list[Entity]) -> None:
        """Queue new entities. They get bodies when first needed, by when logic has placed them."""
        self._pending |= {entity: None for entity in entities if self._takes_part(entity)}
        self._constraints.queue(entities)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        for original, copy in zip(self.table.of(originals), self.table.of(copies), strict=True):
            if self.table.active[copy.slot]:
                self._pending[copy] = self.records.get(original.slot) or self._pending.get(original)
        self._constraints.queue(self.table.of(copies))

    def leave(self, entities: list[Entity]) -> None:
        gone = [self.records.pop(entity.slot) for entity in entities if entity.slot in self.records]
        self.joints.leave(entities)
        self.parenting.leave(entities)
        for entity in entities:
            self._pending.pop(entity, None)
        self._relate([each for record in gone for each in record.attached if each.entity.alive])
        for record in gone:
            if record.root_body:
                del record.root_body.attached[record]
            self.pose_sync.remove(record.entity.slot)
            self._modes.remove(record)
            self._contact_events.remove(record)
            for part in (self._split_shapes, self._deforming, self._distant, self._sensor_sweeps):
                part.remove(record)
            self.builder.on_altered(record)
            tuned = self._own_gravity, self._limited, self._in_fields, self._rubbing
            for members in (self._stale, self._overlaps.spawned, self.replacer.waiting, *tuned):
                members.pop(record, None)
            if record.compound and record.compound.entity.alive:
                self._stale[record.compound] = None
            record.listeners.clear()
            record.body.remove()

    def find(self, entity: Entity) -> BodyRecord | None:
        """Its record, up to date with what logic has just done. None if it has never collided."""
        self.admit_changes()
        return self.records.get(entity.slot)

    def admit_changes(self) -> None:
        """Catch up, if an object has been spawned or given another parent."""
        if self._pending or self._link_serial != self._graph.link_serial:
            self.catch_up()

    def record_of(self, entity: Entity) -> BodyRecord:
        """Its record, made if need be: any active object can have one."""
        if self.find(entity) is None:
            self.changed(self._add(entity, None))
        return self.records[entity.slot]

    def records_under(self, top: int) -> list[BodyRecord]:
        """The records of that slot and its descendants."""
        below = links.subtree(self._graph.nodes, top).tolist()
        return [self.records[slot] for slot in below if slot in self.records]

    def plan(self, definition: ObjectDef) -> BodyPlan:
        if definition not in self._plans:
            self._plans[definition] = read_body(definition, self.context.converted.scene)
            for problem, advice in physics_omissions(definition, self._plans[definition].settings):
                self.context.report(definition, problem, advice)
        return self._plans[definition]

    def changed(self, record: BodyRecord) -> None:
        """Rebuild it and what is attached, after a change of type, shape, mass or suspension."""
        self._graph.update()
        self._stale[record], self._modes.batch = None, None
        self._relate([*self.records_under(record.entity.slot), *record.attached])
        self._rebuild_stale()

    def set_geometry(self, record: BodyRecord, geometry: Geometry | None, is_other: bool) -> None:
        """Fit its shape to that geometry, or with None to what it draws now."""
        record.geometry, record.has_other_mesh, record.borrowed_parts = geometry, is_other, ()
        self.replacer.waiting.pop(record, None)
        self.changed(record)

    def set_own_gravity(self, record: BodyRecord, gravity: Triple | None) -> None:
        record.gravity = gravity
        record.body.set_gravity_scale(record.gravity_scale())
        set_member(self._own_gravity, record, gravity is not None and any(gravity))

    def suspend(
        self, record: BodyRecord, is_suspended: bool, is_ghost: bool, is_absent: bool = False
    ) -> None:
        """Suspend a body, or restore it. An absent one has no shape meanwhile."""
        state = is_suspended, is_ghost, is_absent
        if (record.is_suspended, record.is_ghost_while_suspended, record.is_absent) != state:
            record.is_suspended, record.is_ghost_while_suspended, record.is_absent = state
            self.changed(record)

    def report_contacts(self, record: BodyRecord) -> None:
        """Have its listeners and watchers called, also after it has been given another."""
        self._contact_events.add(record)
        if not record.reports_contacts:
            record.reports_contacts = True
            self.builder.apply_settings(record)

    def contacts_of(self, record: BodyRecord) -> dict[BodyRecord, Contact]:
        return self._contact_events.contacts_of(record)

    def on_follows(self, entity: Entity) -> None:
        self._relate(self.records_under(entity.slot))

    def on_reshaped(self, entity: Entity) -> None:
        """Note that logic has given it another mesh, or animates its shape."""
        record = self.records.get(entity.slot)
        if record and (record in self._deforming.all or self._deforming.takes(record)):
            record.geometry, self._stale[record] = None, None

    def on_ending(self, entity: Entity) -> None:
        """Note that it ends with this tick. If a contact has ended it, it has no later one."""
        self._ended_at.setdefault(entity, self._contact_time)

    def catch_up(self) -> None:
        """Tell Rapier of all that has happened in the graph."""
        graph = self._graph
        graph.update()
        recomputed = self.pose_sync.recomputed()
        new = self._add_pending()
        if self._link_serial != graph.link_serial:
            self._link_serial = graph.link_serial
            self._relate(e for top in self.parenting.relinked() for e in self.records_under(top))
        for record, pose, has_jumped in self.pose_sync.moves(recomputed, self.context.clock.tick):
            self._move(record, pose, has_jumped)
        self._rebuild_stale()
        self._modes.poll()
        self._constraints.convert_queued()
        for record in new:
            self._start(record)

    def update(self, dt: float) -> None:
        simulation, characters = self.simulation, self._modes.characters
        self.catch_up()
        self.replacer.retry()
        self._modes.fix_idle(self.context.clock.tick)
        if not self._time_scale:
            return
        for record in self._own_gravity:
            record.body.add_weight([each * record.settings.mass for each in record.gravity or ()])
        for prepare in self.before_step:
            prepare(simulation.dt)
        for record in self._rubbing:
            apply_friction(record, self.contacts_of(record))
        if simulation.logic_substeps > 1 or not self._engine.limits_speed_late:
            self._limit_speeds()
        self._overlaps.before_step()
        self._sensor_sweeps.before_step()
        self._follow_near()
        self._constraints.before_step()
        diverged = simulation.step()
        self._overlaps.after_step()
        for slot in diverged:
            self._stop_diverged(self.records[slot])
        while simulation.forced:
            simulation.forced.popitem()[0].reset_forces()
        self.joints.after_step()
        self._limit_speeds()
        for record in self._in_fields:
            if record.mode == "dynamic":
                apply_field(record, self.records)
        self._sensor_sweeps.after_step(self._write_back())
        self._dispatch(self._contact_events.after_step(characters, self._sensor_sweeps.swept))

    def _on_settings(self, record: BodyRecord) -> None:
        own = record.settings
        set_member(self._limited, record, has_speed_limits(own))
        set_member(self._in_fields, record, feels_fields(own))
        set_member(self._rubbing, record, has_extra_friction(own))
        self.joints.on_settings(record)

    def _limit_speeds(self) -> None:
        for record in self._limited:
            if record.mode == "dynamic":
                limit_speeds(record)

    def _follow_near(self) -> None:
        """Update the colliders that Rapier has only while something that can hit them is near."""
        is_split = self._split_shapes.find_changes()
        has_movers = self._distant.find_movers(len(self._modes.dynamic))
        if not (is_split or has_movers or self._deforming.all):
            return
        fat, characters, dt = self._narrow_boxes, self._modes.characters, self.simulation.dt
        moving = [*self.simulation.awake(), *(each.entity.slot for each in characters)]
        if is_split:
            self._split_shapes.update(self._wide_boxes, self._wide_boxes.update(moving, dt))
        renewed = fat.update(moving, dt) if has_movers or self._deforming.all else []
        returning = self._distant.update(fat) if has_movers else []
        sensors = self._deforming.before_step(fat, renewed) if self._deforming.all else []
        self._stale |= dict.fromkeys((*returning, *sensors))
        self._rebuild_stale()
        for record in returning:
            if before := self._distant.pose_before(record, pose := record.body.pose()):
                record.body.teleport(before)
                self._move(record, pose, has_jumped=False)

    def _dispatch(self, events: list[tuple[BodyRecord, BodyRecord, Contact]]) -> None:
        ended_at = self._ended_at
        ended_at.clear()
        for record, other, contact in events:
            self._contact_time = time = contact.time
            if ended_at and any(ended_at.get(each.entity, time) < time for each in (record, other)):
                continue
            if record.on_contact and not self._graph.closed:
                record.on_contact(record, other, contact)

    def _write_back(self) -> Ints:
        """Move the entities of dynamic bodies and characters, and return their slots."""
        self._modes.batch = batch = self._modes.batch or DynamicBatch(self._modes.dynamic)
        written = self.pose_sync.write(batch)
        if walked := [e for e in self._modes.characters if e.character and e.character.advance()]:
            written = np.append(written, [each.entity.slot for each in walked])
        if len(written):
            self.pose_sync.commit(written)
        return written

    def _takes_part(self, entity: Entity) -> bool:
        """Whether it is active, or a hidden rigid body with an active child, as in Blender."""
        active = self.table.active
        if active[entity.slot] or not (rigid := rigid_body_of(entity.definition)):
            return bool(active[entity.slot])
        if active[links.subtree(self._graph.nodes, entity.slot)].any():
            return True
        if rigid.type == "PASSIVE" and entity.group is self.context.main:
            problem = "it is hidden, so nothing collides with it until it is spawned"
            advice = "For a wall that is not seen, show it and tick Invisible"
            self.context.report(entity.definition, problem, advice)
        return False

    def _add_pending(self) -> list[BodyRecord]:
        pending, self._pending = self._pending, {}
        new = [
            self._add(entity, original)
            for entity, original in pending.items()
            if original or self.plan(entity.definition).settings.type != "NO_COLLISION"
        ]
        self._relate(new)
        return new

    def _add(self, entity: Entity, original: BodyRecord | None) -> BodyRecord:
        plan, transform = self.plan(entity.definition), Transform(self.table, entity)
        source, body = original or plan, RigidBody(self.simulation, entity.slot)
        record = BodyRecord(
            entity, transform, plan, source.settings, body, source.is_implied, self._engine
        )
        if original and original.has_other_mesh:
            record.geometry, record.has_other_mesh = original.geometry, True
            record.borrowed_parts = original.borrowed_parts
        self.records[entity.slot], self._stale[record] = record, None
        return record

    def _anchor(self, entity: Entity) -> BodyRecord:
        """A record for what a joint holds to. If that is hidden, it has no shape."""
        record = self._add(entity, None)
        record.is_suspended = record.is_absent = not self.table.active[entity.slot]
        self._rebuild_stale()
        return record

    def _start(self, record: BodyRecord) -> None:
        definition, plan = record.entity.definition, record.plan
        if record.mode == "dynamic" and plan.starts_asleep:
            record.body.sleep()
        if self._engine.has_bullet_contacts and record.mode == "dynamic":
            self._overlaps.spawned[record] = None
        is_blenders = can_be_grouped(definition)
        if is_blenders and is_held(record, record.mode) and record.colliders and not plan.switches:
            problem = (
                "its rigid body is animated or its parent can move it, so it pushes others and "
                "does not fall"
            )
            self.context.report(definition, problem, "Clear its parent or keys, or tick Animated")

    def _relate(self, records: Iterable[BodyRecord]) -> None:
        """Bring their compounds, root bodies and modes up to date with the hierarchy."""
        roots: dict[int, BodyRecord | None] = {}
        for record in records:
            before, root = record.compound, record.root_body
            if self.parenting.relate(record, roots):
                self._stale[record] = None
            if root is not record.root_body:
                self.builder.on_altered(record)
            if before is not record.compound or record in self._stale:
                self._stale |= {e: None for e in (before, record.compound) if e and e.entity.alive}
            if record not in self._stale:
                self._modes.decide(record)

    def _move(self, record: BodyRecord, pose: Pose | None, has_jumped: bool) -> None:
        if pose and record.root_body and gap_between(pose, record.body.pose()) < _JITTER:
            return
        self.parenting.on_moved(record)
        self._modes.on_moved(record, self.context.clock.tick)
        if pose is None:
            self._stale[record] = None
        elif record.mode == "kinematic" and not has_jumped:
            record.body.move_kinematic(pose)
        else:
            record.body.teleport(pose)

    def _rebuild_stale(self) -> None:
        if self._stale:
            self.builder.read_geometry(e for e in self._stale if not self._deforming.takes(e))
        while self._stale:
            record = next(iter(self._stale))
            del self._stale[record]
            if record.compound:
                self._stale[record.compound] = None
            is_synced = record.is_collidable or self.joints.holds(record)
            is_only_shown = record.is_implied and record.root_body and not is_synced
            pose, scale = (IDENTITY, _UNSCALED) if is_only_shown else decompose(record.transform)
            record.body.teleport(pose)
            if record.distant:
                self._modes.resume(record)
            self._split_shapes.remove(record)
            self._deforming.remove(record)
            (self._deforming.add if self._deforming.takes(record) else self._split_shapes.track)(
                record
            )
            self.builder.build(record, pose, scale)
            self.pose_sync.track(record.entity.slot, scale, is_synced)
            self._distant.track(record)
            self._sensor_sweeps.track(record)
            self._modes.decide(record)

    def _stop_diverged(self, record: BodyRecord) -> None:
        problem = "its motion became infinite, so it was stopped where it last was"
        advice = "Use smaller forces and less extreme masses"
        self.context.report(record.entity.definition, problem, advice)
        record.is_suspended = True
        self.changed(record)
        record.saved_velocities = None
