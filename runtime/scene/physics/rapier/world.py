"""Rapier's world and its rigid bodies."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ....core.arrays import Floats
from ....core.maths.scalar_rotation import NO_ROTATION, Quat, Triple, rotation_rows
from .internal_edges import EdgeFilter, InternalEdges
from .library import Contact, Pose, interaction, isometry, key_of, pose_of, rapier, triple
from .narrow_phase import contacts_of, neighbours_of
from .rolling import Rolling
from .shape import Collider, Shape, bounds_of_colliders

_MODES = {"fixed": "FIXED", "kinematic": "KINEMATIC_POSITION_BASED", "dynamic": "DYNAMIC"}
_FASTEST = 1e5  # Metres a second. Rapier's own limit of 400 would slow a bullet down.
# Rapier sweeps every body against what is fixed. One that is thrown faster than this, or that
# bounces, has contacts predicted along its whole step too. For all, that would make boxes skid.
_FAST, _FARTHEST_PREDICTED = 20.0, 1e4
# Rapier makes contacts from 2 cm away, and a thin body can then cross a shelf. So the first one
# widens that, at the cost of more contacts.
_WIDE_CONTACTS = 0.08


class _Hooks:
    """Rapier's call into Python, for the contacts of the colliders that ask for it."""

    def __init__(self, rolling: Rolling, edges: EdgeFilter) -> None:
        self._rolling, self._edges = rolling, edges

    def modify_solver_contacts(self, contact: Any) -> None:
        if contact.num_solver_contacts():
            self._rolling.correct(contact)
            if self._edges.flush_sides:
                self._edges.correct(contact)


class Simulation:
    """The physics world of one scene."""

    def __init__(self, dt: float, substeps: int, gravity: Triple) -> None:
        self.world = world = rapier.PhysicsWorld()
        world.set_num_threads(1)  # So that the result does not depend on the machine's cores.
        tuning = world.integration_parameters
        tuning.dt, tuning.num_solver_iterations = dt, substeps
        tuning.normalized_max_linear_velocity = _FASTEST
        # With one, a box that lands flat skids four times as far.
        tuning.num_internal_pgs_iterations = 2
        self.dt, self.substeps, self._least_substeps = dt, substeps, substeps
        self.logic_substeps = 1  # As scripts know them. Rapier takes at least as many.
        self.locks_stop = True  # Whether a locked axis also loses the velocity that it is given.
        self.edges, self.rolling = InternalEdges(world), Rolling()
        world.physics_hooks = _Hooks(self.rolling, self.edges.hook)
        world.event_handler = self._events = rapier.ChannelEventCollector()
        self.ghosts: set[Any] = set()  # Handles of bodies.
        self.wide: set[Any] = set()  # Handles of colliders.
        self.forced: dict[RigidBody, None] = {}  # Those with a force for the next step.
        self.ground = RigidBody(self, -1)  # For joints that hold a body to the world.
        self.set_gravity(gravity)

    def set_substeps(self, count: int) -> None:
        self.logic_substeps, self.substeps = count, max(count, self._least_substeps)
        self.world.integration_parameters.num_solver_iterations = self.substeps

    def set_gravity(self, gravity: Triple) -> None:
        self.gravity = self.world.gravity = gravity
        self.world.wake_up_all()

    def step(self) -> list[int]:
        """Step, and return the keys of the bodies whose state is no longer finite."""
        world = self.world
        world.step()
        self.edges.find()
        self.rolling.after_step(world, self.dt)
        lost = world.quarantine
        return [] if lost.is_empty() else [key_of(world.rigid_bodies[each]) for each in lost.bodies]

    def awake(self) -> Iterator[int]:
        bodies = self.world.rigid_bodies
        return (key_of(bodies[each]) for each in self.world.active_bodies())

    def pose(self, body: Any) -> Pose | None:
        """The pose of a `Contact.body`; None once that has gone."""
        bodies = self.world.rigid_bodies
        return pose_of(bodies[body]) if body in bodies else None

    def collision_events(self) -> Iterator[int]:
        """The keys of the pairs whose contact has begun or ended, if either has events on."""
        colliders = self.world.colliders
        for event in self._events.drain_collision_events():
            pair = event.collider1, event.collider2
            yield from (key_of(colliders[each]) for each in pair if each in colliders)


class RigidBody:
    """A body in the simulation, with its colliders. It starts fixed, and with none."""

    def __init__(self, simulation: Simulation, key: int) -> None:
        self.simulation, self.world = simulation, simulation.world
        self.handle = self.world.add_body(rapier.RigidBody.fixed().user_data(key + 1))
        self.native = self.world.rigid_bodies[self.handle]
        self.key, self._handles, self._is_fast = key, list[Any](), False
        self.groups: Any = None  # Those of its colliders, as Rapier takes them.
        self._mode, self._shapes = "fixed", dict[Any, Shape]()  # By collider; no inner hulls.
        self._free_axes: tuple[Sequence[bool], ...] = (), ()  # To move and to rotate, by axis.
        self._inertia: tuple[Triple, Quat] = (
            (0.0, 0.0, 0.0),
            NO_ROTATION,
        )  # With its principal axes.

    def remove(self) -> None:
        self._forget_colliders()
        self.simulation.ghosts.discard(self.handle)
        self.simulation.forced.pop(self, None)
        self.world.remove_body(self.handle)

    def set_mode(self, mode: str) -> None:
        self.native.body_type = getattr(rapier.RigidBodyType, _MODES[mode])
        self._mode = mode
        self._track_edges()
        self._track_rolling()
        self._apply_locks()
        self.wake()

    def set_enabled(self, is_enabled: bool) -> None:
        """Unless it is disabled, a body that has once been kinematic costs time in every step."""
        self.native.is_enabled = is_enabled

    def set_colliders(self, colliders: Sequence[Collider], margin: float = 0.0) -> None:
        """Replace its colliders. As in Bullet, a margin makes only a hull or a mesh larger."""
        world = self.world
        self._forget_colliders()
        while self._handles:
            world.remove_collider(self._handles.pop())
        for shape, pose in colliders:
            for native in (shape.native, shape.inner_hull) if shape.inner_hull else (shape.native,):
                made = rapier.Collider.new(native).position(isometry(pose)).user_data(self.key + 1)
                skin = max(shape.skin, margin * (shape.desc.kind in ("convex_hull", "trimesh")))
                made = made.density(0.0).contact_skin(skin)
                self._handles.append(world.add_collider(made, self.handle))
                if native is shape.native:
                    self._shapes[self._handles[-1]] = shape
        self.simulation.wide.update(each for each, shape in self._shapes.items() if shape.is_wide)
        self._track_edges()
        self._track_rolling()

    def set_surface(
        self, material: Sequence[float], groups: tuple[int, int], is_sensor: bool, detects_all: bool
    ) -> None:
        """Set friction and bounce, and what it hits. `detects_all` adds non-dynamic pairs."""
        kinds, self.groups = rapier.ActiveCollisionTypes, interaction(groups)
        for collider in map(self.world.colliders.__getitem__, self._handles):
            collider.friction, collider.restitution = material
            product = rapier.CoefficientCombineRule.MULTIPLY  # As in Blender.
            collider.friction_combine_rule = collider.restitution_combine_rule = product
            collider.collision_groups, collider.is_sensor = self.groups, is_sensor
            types = kinds.all() if is_sensor else kinds.all() - kinds.FIXED_FIXED
            collider.active_collision_types = types if detects_all else kinds.default_types()

    def set_ghost(self, is_ghost: bool) -> None:
        """Make it a sensor to Rapier, but with a solid's contacts. Call after `set_surface`."""
        ghosts = self.simulation.ghosts
        (ghosts.add if is_ghost else ghosts.discard)(self.handle)
        for each in self._handles if is_ghost else ():
            self.world.colliders[each].is_sensor = True

    def enable_events(self) -> None:
        for each in self._handles:
            self.world.colliders[each].active_events = rapier.ActiveEvents.COLLISION_EVENTS

    def set_mass(
        self,
        mass: float,
        colliders: Sequence[Collider],
        at_origin: bool,
        factor: float,
        as_box: bool,
    ) -> None:
        """Spread a mass evenly through those shapes. As in Blender, `at_origin` adds no inertia.

        With `as_box`, all but a ball or a cylinder has the inertia of its bounds, as in Bullet.
        """
        total = rapier.MassProperties.zero()
        for shape, pose in colliders:
            total += shape.native.mass_properties(1.0).transform_by(isometry(pose))
            if shape.is_thin():
                self.world.integration_parameters.normalized_prediction_distance = _WIDE_CONTACTS
        centre = (0.0, 0.0, 0.0) if at_origin else total.local_com
        kinds = [shape.desc.kind for shape, _ in colliders]
        if as_box and kinds not in ([], ["ball"], ["cylinder"]):
            low, high = bounds_of_colliders(colliders)
            total = rapier.MassProperties.from_cuboid(1.0, tuple(((high - low) / 2).tolist()))
        shares = triple(total.principal_inertia / total.mass) if total.mass else (1.0, 1.0, 1.0)
        x, y, z = (each * mass * factor for each in shares)
        frame = total.principal_inertia_local_frame
        i, j, k, w = frame.to_tuple()
        self._inertia = (x, y, z), (w, i, j, k)
        properties = rapier.MassProperties(centre, mass, (x, y, z), frame)
        self.native.set_additional_mass_properties(properties)
        self.native.recompute_mass_properties_from_colliders(self.world.colliders)

    def set_motion(
        self, moves: list[bool], rotates: list[bool], dampings: Sequence[float], is_fast: bool
    ) -> None:
        """Set the free axes, and the dampings as the fraction that is lost in a second."""
        body, dt = self.native, self.simulation.dt
        body.enabled_translations, body.enabled_rotations = tuple(moves), tuple(rotates)
        self._free_axes = moves, rotates
        self._track_rolling()
        self._apply_locks()
        rates = [math.expm1(-dt * math.log(max(1.0 - each, 1e-30))) / dt for each in dampings]
        body.linear_damping, body.angular_damping = rates
        body.allow_fast_rotation, self._is_fast = True, is_fast
        self._update_ccd()
        body.recompute_mass_properties_from_colliders(self.world.colliders)

    def set_sleep_thresholds(self, speeds: Sequence[float], seconds: float) -> None:
        """Set the speed and spin below which it sleeps after that long. With 0 it never does."""
        activation = self.native.activation
        activation.linear_threshold, activation.angular_threshold = speeds if seconds else (-1, -1)
        activation.time_until_sleep = seconds or activation.time_until_sleep
        self.native.activation = activation

    def set_gravity_scale(self, scale: float) -> None:
        self.native.gravity_scale = scale
        self.wake()

    def pose(self) -> Pose:
        return pose_of(self.native)

    def lag(self) -> Triple:
        """How far it has been teleported since the step. Queries find it where it was."""
        collider = self.world.colliders[self._handles[0]]
        now = self.native.position * collider.position_wrt_parent
        return (now.translation - collider.translation).to_tuple()  # type: ignore[no-any-return]

    def teleport(self, pose: Pose) -> None:
        self.native.position = isometry(pose)
        if self._mode == "fixed":
            self._track_edges()
        elif self._mode == "dynamic":
            for each in self._shapes:
                self.simulation.rolling.resume(self.world.colliders, each)

    def move_kinematic(self, pose: Pose) -> None:
        """Move it there in the next step, pushing what is in the way."""
        self.native.set_next_kinematic_position(isometry(pose))

    def velocity(self, is_angular: bool) -> Triple:
        return (self.native.angvel if is_angular else self.native.linvel).to_tuple()  # type: ignore[no-any-return]

    def free_velocity(self) -> Triple:
        """Its velocity after the next step, if it touches nothing."""
        body, dt = self.native, self.simulation.dt
        pulls = self.simulation.gravity, triple(body.user_force), self._free_axes[0]
        x, y, z = (
            (speed + (gravity * body.gravity_scale + force / body.mass) * dt * is_free)
            / (1.0 + body.linear_damping * dt)
            for speed, gravity, force, is_free in zip(self.velocity(False), *pulls, strict=True)
        )
        return x, y, z

    def centre_of_mass(self) -> Triple:
        return triple(self.native.center_of_mass)

    def velocity_at(self, point: Triple) -> Triple:
        return self.native.velocity_at_point(point).to_tuple()  # type: ignore[no-any-return]

    def set_velocity(self, velocity: Triple, is_angular: bool) -> None:
        setattr(self.native, "angvel" if is_angular else "linvel", velocity)
        self._apply_locks()
        self._update_ccd()

    def inertia(self) -> Floats:
        """Its inertia tensor (3, 3), in its own axes."""
        axes = np.array(rotation_rows(self._inertia[1]))
        return np.asarray(axes * self._inertia[0] @ axes.T)

    def spin_from(self, impulse: Triple) -> Floats:
        """The angular velocity that an angular impulse gives it, whichever axes are locked."""
        axes = np.array(rotation_rows(self.pose()[1]))
        return np.asarray(axes @ np.linalg.pinv(self.inertia()) @ axes.T @ impulse)

    def resist_spin(self, most: float) -> None:
        """Slow its spin by an angular impulse of at most that."""
        spin = self.native.angvel
        if (speed := spin.norm()) and (
            lost := np.linalg.norm(self.spin_from(triple(spin / speed)))
        ):
            self.native.apply_torque_impulse(spin * -min(most / speed, 1.0 / float(lost)), False)

    def add_impulse(self, impulse: Triple, point: Triple | None, wakes: bool = True) -> None:
        if point is None:
            self.native.apply_impulse(impulse, wakes)
        else:
            self.native.apply_impulse_at_point(impulse, point)
        self._update_ccd()

    def add_force(self, force: Triple, point: Triple | None) -> None:
        if point is None:
            self.native.add_force(force)
        else:
            self.native.add_force_at_point(force, point)
        self.simulation.forced[self] = None

    def add_weight(self, force: Sequence[float]) -> None:
        """Add a force that lets it fall asleep."""
        self.native.add_force(tuple(force), False)
        self.simulation.forced[self] = None

    def add_torque(self, torque: Triple) -> None:
        self.native.add_torque(torque)
        self.simulation.forced[self] = None

    def reset_forces(self) -> None:
        self.native.reset_forces(False)
        self.native.reset_torques(False)
        self._update_ccd()

    @property
    def has_torque(self) -> bool:
        return bool(self.native.user_torque.norm())

    @property
    def is_asleep(self) -> bool:
        return bool(self.native.is_sleeping)

    def sleep(self) -> None:
        self.native.sleep()

    def wake(self) -> None:
        self.world.wake_up(self.handle)

    def contacts(self) -> Iterator[Contact]:
        """Its contacts in the last step."""
        for own in self._handles:
            yield from contacts_of(self.world, own, self.simulation.ghosts)

    def neighbours(self) -> set[int]:
        """The keys of those that it has a contact with, if only a speculative one."""
        return {key for own in self._handles for key in neighbours_of(self.world, own)}

    def _track_edges(self) -> None:
        for each in self._handles:
            self.simulation.edges.track(each, self._mode == "fixed")

    def _track_rolling(self) -> None:
        can_rotate = self._mode == "dynamic" and any(self._free_axes[1])
        for handle, shape in self._shapes.items():
            self.simulation.rolling.track(self.world.colliders, handle, shape, can_rotate)

    def _forget_colliders(self) -> None:
        for each in self._handles:
            self.simulation.edges.forget(each)
            self.simulation.rolling.forget(each)
            self.simulation.wide.discard(each)
        self._shapes.clear()

    def _apply_locks(self) -> None:
        """Zero its velocity on locked axes. Rapier's locks only keep forces off them."""
        for name, frees in zip(("linvel", "angvel"), self._free_axes, strict=True):
            if self._mode == "dynamic" and not all(frees) and self.simulation.locks_stop:
                speeds = zip(getattr(self.native, name).to_tuple(), frees, strict=True)
                setattr(self.native, name, tuple(speed * is_free for speed, is_free in speeds))

    def _update_ccd(self) -> None:
        body = self.native
        if (is_fast := self._is_fast or body.linvel.norm() > _FAST) != body.ccd_enabled:
            body.ccd_enabled, body.soft_ccd_prediction = is_fast, _FARTHEST_PREDICTED * is_fast
