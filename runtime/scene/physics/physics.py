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
from .contacts import touches
from .context import PhysicsContext
from .instancers import Instancers
from .joints import Joints
from .modes import Modes, is_held, keep
from .pose_sync import PoseSync
from .poses import gap_between, split
from .rapier import Pose, Rigid, Simulation, Touch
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
        self.entries: dict[int, BodyRecord] = {}  # By slot.
        self.builder = Builder(context, self.entries)
        self._pose_sync = PoseSync(context.graph, self.entries)
        self._contact_events = ContactEvents(self.simulation, self.entries)
        self._modes = Modes(
            self.builder,
            lambda entry: CharacterController(self, entry),
            self._contact_events.on_mode,
        )
        self.instancers, self.crossings = Instancers(self), Crossings(self)
        self.joints, self.replacements = Joints(self), Replacements(self)
        self.pushed: dict[BodyRecord, None] = {}  # Those with a force for the next step.
        self.before_step: list[Callable[[float], None]] = []
        self._plans: dict[ObjectDef, BodyPlan] = {}
        self._waiting: dict[
            Entity, BodyRecord | None
        ] = {}  # With the entry that each is a copy of.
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

    def set_own_gravity(self, entry: BodyRecord, gravity: Triple | None) -> None:
        entry.gravity = gravity
        entry.rigid.set_gravity_share(entry.gravity_share())
        keep(self._own_gravity, entry, gravity is not None and any(gravity))

    def enter(self, entities: list[Entity]) -> None:
        """They get their bodies when those are first needed, by when logic has placed them."""
        self._waiting |= {entity: None for entity in entities if self._takes_part(entity)}
        self.joints.expect(entities)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        for original, copy in zip(self.table.of(originals), self.table.of(copies), strict=True):
            if self.table.active[copy.slot]:
                self._waiting[copy] = self.entries.get(original.slot) or self._waiting.get(original)
        self.joints.expect(self.table.of(copies))

    def leave(self, entities: list[Entity]) -> None:
        gone = [self.entries.pop(entity.slot) for entity in entities if entity.slot in self.entries]
        self.joints.leave(entities)
        for entity in entities:
            self._waiting.pop(entity, None)
        self._relate([rider for entry in gone for rider in entry.riders if rider.entity.alive])
        for entry in gone:
            if entry.carrier:
                del entry.carrier.riders[entry]
            self._pose_sync.forget(entry.entity.slot)
            self._modes.remove(entry)
            self._contact_events.remove(entry)
            self.instancers.forget(entry)
            self.crossings.forget(entry)
            self.replacements.forget(entry)
            for listed in (self._stale, self._own_gravity, self.pushed):
                listed.pop(entry, None)
            if entry.whole and entry.whole.entity.alive:
                self._stale[entry.whole] = None
            entry.listeners.clear()
            entry.rigid.remove()

    def find(self, entity: Entity) -> BodyRecord | None:
        """Up to date with what logic has just done to it. What has never collided has none."""
        if self._waiting or self._link_serial != self._graph.link_serial:
            self.catch_up()
        return self.entries.get(entity.slot)

    def entry_of(self, entity: Entity) -> BodyRecord:
        """Any active object can have one."""
        if self.find(entity) is None:
            self.changed(self._add(entity, None))
        return self.entries[entity.slot]

    def changed(self, entry: BodyRecord) -> None:
        """After a change to its type, shape, mass or suspension, which affects what it carries."""
        self._graph.update()
        self._stale[entry] = None
        self._modes.forget_crowd()
        self._relate([*self.entries_from(entry.entity.slot), *entry.riders])
        self._rebuild_stale()

    def suspend(
        self, entry: BodyRecord, is_suspended: bool, is_ghost: bool, is_absent: bool = False
    ) -> None:
        """Suspend a body, or restore it. An absent one has no shape meanwhile."""
        state = is_suspended, is_ghost, is_absent
        if (entry.is_suspended, entry.is_ghost_while_suspended, entry.is_absent) != state:
            entry.is_suspended, entry.is_ghost_while_suspended, entry.is_absent = state
            self.changed(entry)

    def place(self, entry: BodyRecord) -> None:
        """Tell Rapier where one body is, since logic may have moved it after the last step."""
        transform = entry.transform
        if has_frame(self._graph.nodes, entry.entity.slot):
            entry.rigid.teleport(self._pose_sync.pose_of(entry))
        else:
            entry.rigid.teleport((transform.world_position(), transform.world_turn()))

    def on_follows(self, entity: Entity) -> None:
        self._relate(self.entries_from(entity.slot))

    def anchor(self, entity: Entity) -> BodyRecord:
        """For a hidden object that a joint holds to: a body with no shape."""
        entry = self._add(entity, None)
        entry.is_suspended = entry.is_absent = not self.table.active[entity.slot]
        self._rebuild_stale()
        return entry

    def listen(self, entry: BodyRecord) -> None:
        self._contact_events.add(entry)
        if not entry.is_heard:
            entry.is_heard = True
            self.instancers.on_reach_changed(entry)
            self.builder.tune(entry)

    def on_groups(self, entity: Entity) -> None:
        if entry := self.entries.get(entity.slot):
            self.builder.tune(entry)

    def touches(self, entry: BodyRecord) -> dict[BodyRecord, Touch]:
        return touches(entry, self.entries, self._modes.walking)

    def catch_up(self) -> None:
        """Tell Rapier of all that has happened in the graph."""
        graph = self._graph
        graph.update()
        recomputed = self._pose_sync.recomputed()
        fresh = self._admit()
        if self._link_serial != graph.link_serial:
            self._link_serial = graph.link_serial
            self._relate(map(self.entries.__getitem__, recomputed.tolist()))
        for entry, pose, has_jumped in self._pose_sync.moves(recomputed, self.context.clock.tick):
            self._move(entry, pose, has_jumped)
        self._rebuild_stale()
        self._modes.decide_the_undecided()
        self.joints.enter()
        for entry in fresh:
            self._begin(entry)

    def update(self, dt: float) -> None:
        self.catch_up()
        self.replacements.retry()
        self._modes.rest_the_still(self.context.clock.tick)
        if not self._time_scale:
            return
        for entry in self._own_gravity:
            x, y, z = (each * entry.settings.mass for each in entry.gravity or _NO_PULL)
            entry.rigid.add_weight((x, y, z))
            self.pushed[entry] = None
        for prepare in self.before_step:
            prepare(self.simulation.dt)
        self.crossings.before_step()
        self.instancers.update(self._modes.walking)
        self.joints.before_step()
        for slot in self.simulation.step():
            self._rescue(self.entries[slot])
        while self.pushed:
            self.pushed.popitem()[0].rigid.end_forces()
        self.joints.after_step()
        self.crossings.after_step(self._write_back())
        self._tell_all(self._contact_events.after_step(self._modes.walking, self.crossings.crossed))

    def on_ending(self, entity: Entity) -> None:
        """It lives until the tick is over. If a touch has ended it, it has no later one."""
        self._ended_at.setdefault(entity, self._moment)

    def _tell_all(self, heard: list[tuple[BodyRecord, BodyRecord, Touch]]) -> None:
        ended_at = self._ended_at
        ended_at.clear()
        for entry, other, touch in heard:
            self._moment = when = touch.when
            if ended_at and any(ended_at.get(each.entity, when) < when for each in (entry, other)):
                continue
            if entry.on_contact and not self._graph.closed:
                entry.on_contact(entry, other, touch)

    def entries_from(self, top: int) -> list[BodyRecord]:
        """Of that slot and all below it."""
        below = links.subtree(self._graph.nodes, top).tolist()
        return [self.entries[slot] for slot in below if slot in self.entries]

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
        rigid = Rigid(self.simulation, entity.slot)
        entry = self.entries[entity.slot] = BodyRecord(
            entity, transform, plan, own, rigid, is_implied
        )
        if like and like.has_other_mesh:
            entry.geometry, entry.has_other_mesh = like.geometry, True
        self._stale[entry] = None
        return entry

    def _begin(self, entry: BodyRecord) -> None:
        if entry.mode == "dynamic" and entry.plan.starts_asleep:
            entry.rigid.sleep()
        is_blenders = can_be_grouped(entry.entity.definition)
        if is_blenders and is_held(entry, entry.mode) and entry.solids and not entry.plan.switches:
            problem = (
                "its rigid body is animated or its parent can move it, so it pushes others and "
                "does not fall"
            )
            self.builder.report(entry, problem, "Clear its parent or keys, or tick Animated")

    def _relate(self, entries: Iterable[BodyRecord]) -> None:
        carriers: dict[int, BodyRecord | None] = {}
        for entry in entries:
            before = entry.whole
            if self.builder.relate(entry, carriers):
                self._stale[entry] = None
            if before is not entry.whole or entry in self._stale:
                wholes = (each for each in (before, entry.whole) if each and each.entity.alive)
                self._stale |= dict.fromkeys(wholes)
            if entry not in self._stale:
                self._modes.decide(entry)

    def _move(self, entry: BodyRecord, pose: Pose | None, has_jumped: bool) -> None:
        if pose and entry.carrier and gap_between(pose, entry.rigid.pose()) < _TREMOR:
            return
        self.builder.grouping.note_moved(entry)
        self._modes.note_moved(entry, self.context.clock.tick)
        if pose is None:
            self._stale[entry] = None
        elif entry.mode == "kinematic" and not has_jumped:
            entry.rigid.glide_to(pose)
        else:
            entry.rigid.teleport(pose)

    def _rebuild_stale(self) -> None:
        if self._stale:
            self.builder.read_geometry(self._stale)
        while self._stale:
            entry = next(iter(self._stale))
            del self._stale[entry]
            if entry.whole:
                self._stale[entry.whole] = None
            pose, stretch = split(entry.transform)
            entry.rigid.teleport(pose)
            self.instancers.note(entry)
            self.builder.reshape(entry, pose, stretch)
            self._pose_sync.note(entry.entity.slot, stretch)
            self.crossings.note(entry)
            self.follow(entry, entry.is_solid or self.joints.holds(entry))
            self._modes.decide(entry)

    def follow(self, entry: BodyRecord, is_followed: bool = True) -> None:
        self._pose_sync.is_followed[entry.entity.slot] = is_followed

    def _rescue(self, entry: BodyRecord) -> None:
        problem = "its motion became infinite, so it was stopped where it last was"
        self.builder.report(entry, problem, "Use smaller forces and less extreme masses")
        entry.is_suspended = True
        self.changed(entry)
        entry.kept_velocities = None
