"""The controller that keeps Rapier's world and the scene graph in step."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from ...blend.convert.bodies import BodyPlan, can_be_grouped, physics_omissions, read_body
from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Ints
from ...core.graph import Nodes, links
from ...core.graph.relations import has_frame
from ...core.maths.scalar_rotation import Triple
from ..entities.table import Entity, EntityController
from ..entities.transform import Transform
from .body_record import BodyRecord
from .builder import Builder
from .character_controller import CharacterController
from .contact_events import ContactEvents
from .contacts import contacts_of
from .context import PhysicsContext
from .instancers import Instancers
from .joints import Joints
from .modes import Modes, is_held, keep
from .pose_sync import PoseSync
from .poses import decompose, gap_between
from .rapier import Contact, Pose, RigidBody, Simulation
from .replacements import Replacements
from .sensor_sweeps import Crossings

_FEWEST_SUBSTEPS = 4  # Rapier's default, and at 60 Hz what Blender's comes to.
_TREMOR = 1e-3  # A child that followed every one of its body's would keep that awake.
_NO_PULL = 0.0, 0.0, 0.0


class Physics(EntityController):
    def __init__(self, context: PhysicsContext, gravity: Triple) -> None:
        super().__init__(context.table)
        self.context, self._graph = context, context.graph
        scene, clock = context.converted.scene, context.clock
        world = scene.rigidbody_world
        self._time_scale = world.time_scale if world else 1.0
        substeps = round(world.substeps_per_frame * clock.fps / clock.rate) if world else 0
        self.simulation = Simulation(
            (self._time_scale or 1.0) / clock.rate, max(substeps, _FEWEST_SUBSTEPS)
        )
        self.records: dict[int, BodyRecord] = {}  # By slot.
        self.builder = Builder(context, self.records)
        self._pose_sync = PoseSync(context.graph, self.records)
        self._contact_events = ContactEvents(self.simulation, self.records)
        self._modes = Modes(
            self.builder,
            lambda record: CharacterController(self, record),
            self._contact_events.on_mode,
        )
        self.instancers, self.crossings = Instancers(self), Crossings(self)
        self.joints, self.replacements = Joints(self), Replacements(self)
        self.pushed: dict[BodyRecord, None] = {}  # Those with a force for the next step.
        self.before_step: list[Callable[[float], None]] = []
        self._plans: dict[ObjectDef, BodyPlan] = {}
        self._waiting: dict[
            Entity, BodyRecord | None
        ] = {}  # With the record that each is a copy of.
        self._stale: dict[BodyRecord, None] = {}
        self._own_gravity: dict[BodyRecord, None] = {}
        self._moment = 0.0  # The `when` of the touch that is being told.
        self._ended_at: dict[Entity, float] = {}
        self._link_serial = context.graph.link_serial
        self.set_gravity(gravity)
        self.enter([self.table.by_slot[slot] for slot in np.flatnonzero(context.graph.nodes.alive)])

    def set_gravity(self, gravity: Triple) -> None:
        self.gravity = gravity
        self.simulation.set_gravity(gravity)

    def set_own_gravity(self, record: BodyRecord, gravity: Triple | None) -> None:
        record.gravity = gravity
        record.body.set_gravity_share(record.gravity_share())
        keep(self._own_gravity, record, gravity is not None and any(gravity))

    def enter(self, entities: list[Entity]) -> None:
        """They get their bodies when those are first needed, by when logic has placed them."""
        self._waiting |= {entity: None for entity in entities if self._takes_part(entity)}
        self.joints.expect(entities)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        for original, copy in zip(self.table.of(originals), self.table.of(copies), strict=True):
            if self.table.active[copy.slot]:
                self._waiting[copy] = self.records.get(original.slot) or self._waiting.get(original)
        self.joints.expect(self.table.of(copies))

    def leave(self, entities: list[Entity]) -> None:
        gone = [self.records.pop(entity.slot) for entity in entities if entity.slot in self.records]
        self.joints.leave(entities)
        for entity in entities:
            self._waiting.pop(entity, None)
        self._relate([rider for record in gone for rider in record.riders if rider.entity.alive])
        for record in gone:
            if record.root_body:
                del record.root_body.riders[record]
            self._pose_sync.forget(record.entity.slot)
            self._modes.remove(record)
            self._contact_events.remove(record)
            self.instancers.forget(record)
            self.crossings.forget(record)
            self.replacements.forget(record)
            for listed in (self._stale, self._own_gravity, self.pushed):
                listed.pop(record, None)
            if record.compound and record.compound.entity.alive:
                self._stale[record.compound] = None
            record.listeners.clear()
            record.body.remove()

    def find(self, entity: Entity) -> BodyRecord | None:
        """Up to date with what logic has just done to it. What has never collided has none."""
        if self._waiting or self._link_serial != self._graph.link_serial:
            self.catch_up()
        return self.records.get(entity.slot)

    def record_of(self, entity: Entity) -> BodyRecord:
        """Any active object can have one."""
        if self.find(entity) is None:
            self.changed(self._add(entity, None))
        return self.records[entity.slot]

    def changed(self, record: BodyRecord) -> None:
        """After a change to its type, shape, mass or suspension, which affects what it carries."""
        self._graph.update()
        self._stale[record] = None
        self._modes.forget_crowd()
        self._relate([*self.records_under(record.entity.slot), *record.riders])
        self._rebuild_stale()

    def suspend(
        self, record: BodyRecord, is_suspended: bool, is_ghost: bool, is_absent: bool = False
    ) -> None:
        """Suspend a body, or restore it. An absent one has no shape meanwhile."""
        state = is_suspended, is_ghost, is_absent
        if (record.is_suspended, record.is_ghost_while_suspended, record.is_absent) != state:
            record.is_suspended, record.is_ghost_while_suspended, record.is_absent = state
            self.changed(record)

    def place(self, record: BodyRecord) -> None:
        """Tell Rapier where one body is, since logic may have moved it after the last step."""
        transform = record.transform
        if has_frame(self._graph.nodes, record.entity.slot):
            record.body.teleport(self._pose_sync.pose_of(record))
        else:
            record.body.teleport((transform.world_position(), transform.world_rotation()))

    def on_follows(self, entity: Entity) -> None:
        self._relate(self.records_under(entity.slot))

    def anchor(self, entity: Entity) -> BodyRecord:
        """For a hidden object that a joint holds to: a body with no shape."""
        record = self._add(entity, None)
        record.is_suspended = record.is_absent = not self.table.active[entity.slot]
        self._rebuild_stale()
        return record

    def report_contacts(self, record: BodyRecord) -> None:
        self._contact_events.add(record)
        if not record.is_heard:
            record.is_heard = True
            self.instancers.on_reach_changed(record)
            self.builder.apply_settings(record)

    def on_groups(self, entity: Entity) -> None:
        if record := self.records.get(entity.slot):
            self.builder.apply_settings(record)

    def contacts_of(self, record: BodyRecord) -> dict[BodyRecord, Contact]:
        return contacts_of(record, self.records, self._modes.walking)

    def catch_up(self) -> None:
        """Tell Rapier of all that has happened in the graph."""
        graph = self._graph
        graph.update()
        recomputed = self._pose_sync.recomputed()
        fresh = self._admit()
        if self._link_serial != graph.link_serial:
            self._link_serial = graph.link_serial
            self._relate(map(self.records.__getitem__, recomputed.tolist()))
        for record, pose, has_jumped in self._pose_sync.moves(recomputed, self.context.clock.tick):
            self._move(record, pose, has_jumped)
        self._rebuild_stale()
        self._modes.decide_the_undecided()
        self.joints.enter()
        for record in fresh:
            self._begin(record)

    def update(self, dt: float) -> None:
        self.catch_up()
        self.replacements.retry()
        self._modes.rest_the_still(self.context.clock.tick)
        if not self._time_scale:
            return
        for record in self._own_gravity:
            x, y, z = (each * record.settings.mass for each in record.gravity or _NO_PULL)
            record.body.add_weight((x, y, z))
            self.pushed[record] = None
        for prepare in self.before_step:
            prepare(self.simulation.dt)
        self.crossings.before_step()
        self.instancers.update(self._modes.walking)
        self.joints.before_step()
        for slot in self.simulation.step():
            self._rescue(self.records[slot])
        while self.pushed:
            self.pushed.popitem()[0].body.end_forces()
        self.joints.after_step()
        self.crossings.after_step(self._write_back())
        self._tell_all(self._contact_events.after_step(self._modes.walking, self.crossings.crossed))

    def on_ending(self, entity: Entity) -> None:
        """It lives until the tick is over. If a touch has ended it, it has no later one."""
        self._ended_at.setdefault(entity, self._moment)

    def _tell_all(self, heard: list[tuple[BodyRecord, BodyRecord, Contact]]) -> None:
        ended_at = self._ended_at
        ended_at.clear()
        for record, other, touch in heard:
            self._moment = when = touch.when
            if ended_at and any(ended_at.get(each.entity, when) < when for each in (record, other)):
                continue
            if record.on_contact and not self._graph.closed:
                record.on_contact(record, other, touch)

    def records_under(self, top: int) -> list[BodyRecord]:
        """Of that slot and all below it."""
        below = links.subtree(self._graph.nodes, top).tolist()
        return [self.records[slot] for slot in below if slot in self.records]

    def _write_back(self) -> Ints:
        """Returns the slots that physics has moved."""
        written = self._pose_sync.write(self._modes.crowd())
        characters = self._modes.walking
        if walked := [
            each.entity.slot for each in characters if each.character and each.character.advance()
        ]:
            written = np.append(written, walked)
        if len(written):
            self._pose_sync.settle(written)
        return written

    def _takes_part(self, entity: Entity) -> bool:
        """A hidden rigid body does if something shown hangs from it, which Blender moves too."""
        active = self.table.active
        if active[entity.slot] or not (rigid := entity.definition.object.rigid_body):
            return bool(active[entity.slot])
        if active[links.subtree(self._graph.nodes, entity.slot)].any():
            return True
        if rigid.type == "PASSIVE" and entity.group is self.context.main:
            problem = "it is hidden, so nothing collides with it until it is spawned"
            advice = "For a wall that is not seen, show it and tick Invisible"
            self.context.converted.report.add(entity.definition.object, problem, advice)
        return False

    def _admit(self) -> list[BodyRecord]:
        waiting, self._waiting = self._waiting, {}
        fresh = [
            self._add(entity, like)
            for entity, like in waiting.items()
            if like or self.plan(entity.definition).settings.type != "NO_COLLISION"
        ]
        self._relate(fresh)
        return fresh

    def plan(self, definition: ObjectDef) -> BodyPlan:
        if definition not in self._plans:
            self._plans[definition] = read_body(definition, self.context.converted.scene)
            for problem, advice in physics_omissions(definition):
                self.context.converted.report.add(definition.object, problem, advice)
        return self._plans[definition]

    def _add(self, entity: Entity, like: BodyRecord | None) -> BodyRecord:
        plan, transform = (
            self.plan(entity.definition),
            Transform(self.context.table, entity),
        )
        own, is_implied = (
            (like.settings, like.is_implied) if like else (plan.settings, plan.is_implied)
        )
        rigid = RigidBody(self.simulation, entity.slot)
        record = self.records[entity.slot] = BodyRecord(
            entity, transform, plan, own, rigid, is_implied
        )
        if like and like.has_other_mesh:
            record.geometry, record.has_other_mesh = like.geometry, True
        self._stale[record] = None
        return record

    def _begin(self, record: BodyRecord) -> None:
        if record.mode == "dynamic" and record.plan.starts_asleep:
            record.body.sleep()
        is_blenders = can_be_grouped(record.entity.definition)
        if (
            is_blenders
            and is_held(record, record.mode)
            and record.colliders
            and not record.plan.switches
        ):
            problem = (
                "its rigid body is animated or its parent can move it, so it pushes others and "
                "does not fall"
            )
            self.builder.report(record, problem, "Clear its parent or keys, or tick Animated")

    def _relate(self, records: Iterable[BodyRecord]) -> None:
        carriers: dict[int, BodyRecord | None] = {}
        for record in records:
            before = record.compound
            if self.builder.relate(record, carriers):
                self._stale[record] = None
            if before is not record.compound or record in self._stale:
                wholes = (each for each in (before, record.compound) if each and each.entity.alive)
                self._stale |= dict.fromkeys(wholes)
            if record not in self._stale:
                self._modes.decide(record)

    def _move(self, record: BodyRecord, pose: Pose | None, has_jumped: bool) -> None:
        if pose and record.root_body and gap_between(pose, record.body.pose()) < _TREMOR:
            return
        self.builder.parenting.note_moved(record)
        self._modes.note_moved(record, self.context.clock.tick)
        if pose is None:
            self._stale[record] = None
        elif record.mode == "kinematic" and not has_jumped:
            record.body.glide_to(pose)
        else:
            record.body.teleport(pose)

    def _rebuild_stale(self) -> None:
        if self._stale:
            self.builder.read_geometry(self._stale)
        while self._stale:
            record = next(iter(self._stale))
            del self._stale[record]
            if record.compound:
                self._stale[record.compound] = None
            pose, stretch = decompose(record.transform)
            record.body.teleport(pose)
            self.instancers.note(record)
            self.builder.reshape(record, pose, stretch)
            self._pose_sync.note(record.entity.slot, stretch)
            self.crossings.note(record)
            self.follow(record, record.is_collidable or self.joints.holds(record))
            self._modes.decide(record)

    def follow(self, record: BodyRecord, is_followed: bool = True) -> None:
        self._pose_sync.is_followed[record.entity.slot] = is_followed

    def _rescue(self, record: BodyRecord) -> None:
        problem = "its motion became infinite, so it was stopped where it last was"
        self.builder.report(record, problem, "Use smaller forces and less extreme masses")
        record.is_suspended = True
        self.changed(record)
        record.kept_velocities = None
