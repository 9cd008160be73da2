"""The simulation and its bodies."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from ....core.maths.scalar_rotation import Triple
from .hooks import Hooks
from .library import Contact, Pose, Shape, interaction, isometry, key_of, pose_of, rapier, triple
from .rolling import Rolling
from .seams import Seams
from .touches import neighbours_of, touches_of

_MODES = {"fixed": "FIXED", "kinematic": "KINEMATIC_POSITION_BASED", "dynamic": "DYNAMIC"}
_FASTEST = 1e5  # Metres a second. Rapier's own limit of 400 would slow a bullet down.
# Rapier sweeps every body against what is fixed. One that is thrown faster than this, or that
# bounces, has contacts predicted along its whole step too. For all, that would make boxes skid.
_FAST, _FARTHEST_PREDICTED = 20.0, 1e4
# Rapier makes contacts from 2 cm away, and a thin body can then cross a shelf. So the first one
# widens that, at the cost of more contacts.
_WIDE_CONTACTS = 0.08


class Simulation:
    def __init__(self, dt: float, substeps: int) -> None:
        self.world = world = rapier.PhysicsWorld()
        world.set_num_threads(1)  # So that the result does not depend on the machine's cores.
        tuning = world.integration_parameters
        tuning.dt, tuning.num_solver_iterations = dt, substeps
        tuning.normalized_max_linear_velocity = _FASTEST
        # With one, a box that lands flat skids four times as far.
        tuning.num_internal_pgs_iterations = 2
        self.dt, self.substeps, self.seams = dt, substeps, Seams(world)
        self.rolling = Rolling()
        world.physics_hooks = Hooks(self.rolling, self.seams.hook)
        world.event_handler = self._events = rapier.ChannelEventCollector()
        self.ghosts: set[Any] = set()  # Handles of bodies.
        self.wide: set[Any] = set()  # Handles of colliders.
        self.ground = RigidBody(self, -1)  # For joints that hold a body to the world.

    def set_gravity(self, gravity: Triple) -> None:
        self.world.gravity = gravity
        self.world.wake_up_all()

    def step(self) -> list[int]:
        """Returns the keys of the bodies that Rapier gave up on, their numbers not being finite."""
        world = self.world
        world.step()
        self.seams.find()
        self.rolling.after_step(world, self.dt)
        lost = world.quarantine
        return [] if lost.is_empty() else [key_of(world.rigid_bodies[each]) for each in lost.bodies]

    def awake(self) -> Iterator[int]:
        bodies = self.world.rigid_bodies
        return (key_of(bodies[each]) for each in self.world.active_bodies())

    def pose(self, body: Any) -> Pose | None:
        """Of the body that a touch names; None once that has gone."""
        bodies = self.world.rigid_bodies
        return pose_of(bodies[body]) if body in bodies else None

    def met_or_parted(self) -> Iterator[int]:
        """The keys of the pairs whose contact has begun or ended, where either tells of that."""
        colliders = self.world.colliders
        for event in self._events.drain_collision_events():
            pair = event.collider1, event.collider2
            yield from (key_of(colliders[each]) for each in pair if each in colliders)


class RigidBody:
    def __init__(self, simulation: Simulation, key: int) -> None:
        self._simulation, self._world = simulation, simulation.world
        made = rapier.RigidBody.fixed().user_data(key + 1)
        self.handle = self._world.add_body(made)
        self.native = self._world.rigid_bodies[self.handle]
        self.key, self._handles, self._is_fast = key, list[Any](), False
        self._mode, self._solids = "fixed", dict[Any, Shape]()  # By collider, but for cores.
        self._freedom: tuple[Sequence[bool], ...] = (), ()  # To move and to turn, by axis.

    def remove(self) -> None:
        self._forget_colliders()
        self._simulation.ghosts.discard(self.handle)
        self._world.remove_body(self.handle)

    def set_mode(self, mode: str) -> None:
        self.native.body_type = getattr(rapier.RigidBodyType, _MODES[mode])
        self._mode = mode
        self._note_seams()
        self._note_rolling()
        self._obey_locks()
        self.wake()

    def set_solids(self, colliders: Sequence[tuple[Shape, Pose]]) -> None:
        world = self._world
        self._forget_colliders()
        while self._handles:
            world.remove_collider(self._handles.pop())
        for solid, pose in colliders:
            for shape in (solid.shape, solid.core) if solid.core else (solid.shape,):
                made = rapier.Collider.new(shape).position(isometry(pose)).user_data(self.key + 1)
                made = made.density(0.0).contact_skin(solid.skin)
                self._handles.append(world.add_collider(made, self.handle))
                if shape is solid.shape:
                    self._solids[self._handles[-1]] = solid
        self._simulation.wide.update(each for each, solid in self._solids.items() if solid.is_wide)
        self._note_seams()
        self._note_rolling()

    def set_surface(
        self, friction: float, bounce: float, groups: tuple[int, int], is_sensor: bool, hears: bool
    ) -> None:
        """One that `hears` has its contacts found even where neither side is dynamic."""
        kinds = rapier.ActiveCollisionTypes
        for collider in map(self._world.colliders.__getitem__, self._handles):
            collider.friction, collider.restitution = friction, bounce
            product = rapier.CoefficientCombineRule.MULTIPLY  # As in Blender.
            collider.friction_combine_rule = collider.restitution_combine_rule = product
            collider.collision_groups, collider.is_sensor = interaction(groups), is_sensor
            heard = kinds.all() if is_sensor else kinds.all() - kinds.FIXED_FIXED
            collider.active_collision_types = heard if hears else kinds.default_types()

    def set_ghost(self, is_ghost: bool) -> None:
        """After `set_surface`. To Rapier a ghost is a sensor, but its touches are like contacts."""
        ghosts = self._simulation.ghosts
        (ghosts.add if is_ghost else ghosts.discard)(self.handle)
        for each in self._handles if is_ghost else ():
            self._world.colliders[each].is_sensor = True

    def tell_of_contacts(self) -> None:
        for each in self._handles:
            self._world.colliders[each].active_events = rapier.ActiveEvents.COLLISION_EVENTS

    def set_mass(
        self, mass: float, colliders: Sequence[tuple[Shape, Pose]], at_origin: bool
    ) -> None:
        """Spread evenly through those colliders. As in Blender, `at_origin` adds no inertia."""
        whole = rapier.MassProperties.zero()
        for solid, pose in colliders:
            whole += solid.shape.mass_properties(1.0).transform_by(isometry(pose))
            if solid.is_thin():
                self._world.integration_parameters.normalized_prediction_distance = _WIDE_CONTACTS
        inertia = whole.principal_inertia * (mass / whole.mass) if whole.mass else (mass,) * 3
        frame = whole.principal_inertia_local_frame
        centre = (0.0, 0.0, 0.0) if at_origin else whole.local_com
        self.native.set_additional_mass_properties(
            rapier.MassProperties(centre, mass, inertia, frame)
        )
        self.native.recompute_mass_properties_from_colliders(self._world.colliders)

    def set_freedom(
        self, moves: Sequence[bool], turns: Sequence[bool], dampings: Sequence[float], is_fast: bool
    ) -> None:
        """A damping is the share that is lost in a second."""
        body, dt = self.native, self._simulation.dt
        body.enabled_translations, body.enabled_rotations = tuple(moves), tuple(turns)
        self._freedom = moves, turns
        self._note_rolling()
        self._obey_locks()
        rates = [math.expm1(-dt * math.log(max(1.0 - each, 1e-30))) / dt for each in dampings]
        body.linear_damping, body.angular_damping = rates
        body.allow_fast_rotation, self._is_fast = True, is_fast
        self._guard_speed()
        body.recompute_mass_properties_from_colliders(self._world.colliders)

    def set_rest_speeds(self, linear: float, angular: float) -> None:
        activation = self.native.activation
        activation.linear_threshold, activation.angular_threshold = linear, angular
        self.native.activation = activation

    def set_gravity_share(self, share: float) -> None:
        self.native.gravity_scale = share
        self.wake()

    def pose(self) -> Pose:
        return pose_of(self.native)

    def lag(self) -> Triple:
        """How far it has been teleported since the step. Queries find it where it was."""
        collider = self._world.colliders[self._handles[0]]
        now = self.native.position * collider.position_wrt_parent
        return (now.translation - collider.translation).to_tuple()  # type: ignore[no-any-return]

    def teleport(self, pose: Pose) -> None:
        self.native.position = isometry(pose)
        if self._mode == "fixed":
            self._note_seams()
        elif self._mode == "dynamic":
            for each in self._solids:
                self._simulation.rolling.resume(self._world.colliders, each)

    def glide_to(self, pose: Pose) -> None:
        """In the next step, pushing what is in the way."""
        self.native.set_next_kinematic_position(isometry(pose))

    def velocity(self, is_angular: bool) -> Triple:
        return (self.native.angvel if is_angular else self.native.linvel).to_tuple()  # type: ignore[no-any-return]

    def centre_of_mass(self) -> Triple:
        return triple(self.native.center_of_mass)

    def velocity_at(self, point: Triple) -> Triple:
        return self.native.velocity_at_point(point).to_tuple()  # type: ignore[no-any-return]

    def set_velocity(self, velocity: Triple, is_angular: bool) -> None:
        setattr(self.native, "angvel" if is_angular else "linvel", velocity)
        self._obey_locks()
        self._guard_speed()

    def add_impulse(self, impulse: Triple, point: Triple | None) -> None:
        if point is None:
            self.native.apply_impulse(impulse)
        else:
            self.native.apply_impulse_at_point(impulse, point)
        self._guard_speed()

    def add_force(self, force: Triple, point: Triple | None) -> None:
        if point is None:
            self.native.add_force(force)
        else:
            self.native.add_force_at_point(force, point)

    def add_weight(self, force: Triple) -> None:
        """A force that lets it fall asleep."""
        self.native.add_force(force, False)

    def add_torque(self, torque: Triple) -> None:
        self.native.add_torque(torque)

    def end_forces(self) -> None:
        self.native.reset_forces(False)
        self.native.reset_torques(False)
        self._guard_speed()

    @property
    def is_asleep(self) -> bool:
        return bool(self.native.is_sleeping)

    def sleep(self) -> None:
        self.native.sleep()

    def wake(self) -> None:
        self._world.wake_up(self.handle)

    def touches(self) -> Iterator[Contact]:
        """As of the last step."""
        for own in self._handles:
            yield from touches_of(self._world, own, self._simulation.ghosts)

    def neighbours(self) -> set[int]:
        """The keys of those that it has a contact with, which may be too wide to be a touch."""
        return {key for own in self._handles for key in neighbours_of(self._world, own)}

    def _note_seams(self) -> None:
        for each in self._handles:
            self._simulation.seams.note(each, self._mode == "fixed")

    def _note_rolling(self) -> None:
        can_turn = self._mode == "dynamic" and any(self._freedom[1])
        for handle, solid in self._solids.items():
            self._simulation.rolling.note(self._world.colliders, handle, solid, can_turn)

    def _forget_colliders(self) -> None:
        for each in self._handles:
            self._simulation.seams.forget(each)
            self._simulation.rolling.forget(each)
            self._simulation.wide.discard(each)
        self._solids.clear()

    def _obey_locks(self) -> None:
        """Rapier's only keep forces off an axis."""
        for name, frees in zip(("linvel", "angvel"), self._freedom, strict=True):
            if self._mode == "dynamic" and not all(frees):
                speeds = zip(getattr(self.native, name).to_tuple(), frees, strict=True)
                setattr(self.native, name, tuple(speed * is_free for speed, is_free in speeds))

    def _guard_speed(self) -> None:
        body = self.native
        if (is_fast := self._is_fast or body.linvel.norm() > _FAST) != body.ccd_enabled:
            body.ccd_enabled, body.soft_ccd_prediction = is_fast, _FARTHEST_PREDICTED * is_fast
