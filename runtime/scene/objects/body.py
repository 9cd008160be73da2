"""Physics as scripts see it: `obj.body`, its character, and `game.add_joint`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeAlias, TypeVar, overload

import numpy as np
from mathutils import Vector

from ...blend.convert.bodies import FORCE_DRIVEN
from ...blend.settings import BODY_TYPES, PHYSICS_FIELDS
from ...core.arrays import Floats
from ...core.checks import checked_choice, checked_number, checked_triple
from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import Triple, rotated
from ..runtime_scene import RuntimeScene
from .callback_list import CallbackList, as_called
from .handle import find_entity, object_at
from .vehicle import Vehicle, find_wheels
from .write_through import bound

if TYPE_CHECKING:  # These load Rapier.
    from ..physics.body_record import BodyRecord
    from ..physics.character_controller import CharacterController
    from ..physics.joints import Joint
    from ..physics.physics import Physics
    from ..physics.rapier import Contact
    from .game_object import GameObject

VectorLike: TypeAlias = "Vector | Sequence[float] | Floats"
_Value = TypeVar("_Value")


class Collision(NamedTuple):
    """One contact between an object and another."""

    object: GameObject  # The other one.
    position: Vector
    normal: Vector  # Out of the other one.
    impulse: float


def _collision(runtime: RuntimeScene, other: BodyRecord, contact: Contact) -> Collision:
    obj = object_at(runtime, other.entity.slot)
    return Collision(obj, Vector(contact.point), Vector(contact.normal), contact.impulse)


def _call_listeners(
    runtime: RuntimeScene,
    listeners: CallbackList,
    record: BodyRecord,
    other: BodyRecord,
    contact: Contact,
) -> None:
    for listener in as_called(listeners):
        if not (record.entity.alive and other.entity.alive) or runtime.graph.closed:
            return
        try:
            if not callable(listener):
                name = record.entity.definition.name
                raise InvalidValueError(f'"{name}": {listener!r} in on_collision is not a function')
            with runtime.graph.profiler.section("logic"):
                listener(_collision(runtime, other, contact))
        except Exception as error:  # Not a script's, which has been logged.
            runtime.owner.raise_later(error)


class _Setting(Generic[_Value]):
    """One of the object's physics settings, which copies spawned later inherit."""

    def __init__(self, rebuilds: bool = False) -> None:
        self._rebuilds = rebuilds

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._field = name, PHYSICS_FIELDS[name]
        if name == "type":  # "AUTO" is settled as the scene is converted.
            self._field = self._field._replace(keywords={"items": BODY_TYPES[1:]})

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: _PhysicsHandle, owner: type) -> _Value: ...
    def __get__(self, holder: _PhysicsHandle | None, owner: type) -> Any:
        return self if holder is None else getattr(holder._record().settings, self._name)

    def __set__(self, holder: _PhysicsHandle, value: _Value) -> None:
        record, physics = holder._record(), holder._physics
        checked = self._field.checked(holder._obj.name, self._name, value)
        if checked != getattr(record.settings, self._name) or self._name == "type":
            record.settings = record.settings._replace(**{self._name: checked})
            record.is_implied &= self._name != "type"
            (physics.changed if self._rebuilds else physics.builder.apply_settings)(record)
            record.body.wake()
            if self._name == "type":
                holder._obj._runtime.owner.on_altered(record.entity)


class _PhysicsHandle:
    """A handle to an object's physics."""

    __slots__ = ("_obj", "_physics")

    def __init__(self, physics: Physics, obj: GameObject) -> None:
        self._physics, self._obj = physics, obj

    def _record(self) -> BodyRecord:
        self._obj._slot()
        return self._physics.record_of(self._obj._entity)


class _Velocity:
    """A velocity, which can be set or edited in place."""

    def __init__(self, is_angular: bool, is_local: bool) -> None:
        self._kind = is_angular, is_local

    @overload
    def __get__(self, body: None, owner: type) -> Self: ...
    @overload
    def __get__(self, body: Body, owner: type) -> Vector: ...
    def __get__(self, body: Body | None, owner: type) -> Any:
        if body is None:
            return self
        write = partial(self.__set__, body)
        return bound(Vector, lambda: body._record().velocity(*self._kind), write)

    def __set__(self, body: Body, velocity: VectorLike) -> None:
        set_velocity(body, velocity, *self._kind)


class Body(_PhysicsHandle):
    """An object's body. Forces, impulses and velocities raise unless it is dynamic now."""

    __slots__ = ()

    type, shape = _Setting[str](rebuilds=True), _Setting[str](rebuilds=True)
    mass, centre_of_mass = _Setting[float](rebuilds=True), _Setting[str](rebuilds=True)
    friction, bounce = _Setting[float](), _Setting[float]()
    linear_damping, angular_damping = _Setting[float](), _Setting[float]()
    lock_location, lock_rotation = _Setting[Sequence[bool]](), _Setting[Sequence[bool]]()
    mask, is_fast = _Setting[int](), _Setting[bool]()
    min_speed, max_speed = _Setting[float](), _Setting[float]()
    min_spin, max_spin = _Setting[float](), _Setting[float]()

    linear_velocity, local_linear_velocity = _Velocity(False, False), _Velocity(False, True)
    angular_velocity, local_angular_velocity = _Velocity(True, False), _Velocity(True, True)

    def __repr__(self) -> str:
        return f"<Body of {self._obj.name!r}>"

    @property
    def dynamic(self) -> bool:
        """Whether forces move it: not while it is suspended, held by a parent or animated."""
        return self._record().mode == "dynamic"

    @property
    def sleeping(self) -> bool:
        return self.dynamic and self._record().body.is_asleep

    @property
    def suspended(self) -> bool:
        return self._record().is_suspended

    @property
    def gravity(self) -> Vector | None:
        """Its own gravity, or None for the game's."""
        gravity = self._record().gravity
        return None if gravity is None else Vector(gravity).freeze()

    @gravity.setter
    def gravity(self, gravity: VectorLike | None) -> None:
        own = None if gravity is None else checked_triple(self._obj.name, "gravity", gravity)
        self._physics.set_own_gravity(self._record(), own)

    @property
    def character(self) -> Character | None:
        return Character(self._physics, self._obj) if self._record().character else None

    @property
    def vehicle(self) -> Vehicle | None:
        """The vehicle that it is the chassis of."""
        record = self._record().vehicle
        return Vehicle(self._obj._runtime, record) if record and record.alive else None

    def add_vehicle(
        self, wheels: Iterable[GameObject | str], *, radius: float | None = None
    ) -> Vehicle:
        """Put it on wheels, which are where those objects are and by default as large."""
        name, runtime, chassis = self._obj.name, self._obj._runtime, self._record()
        if self.vehicle:
            raise InvalidValueError(f'"{name}" is a vehicle already')
        radius = None if radius is None else checked_number(name, "radius", radius, 1e-3, 1e3)
        entities = find_wheels(runtime, chassis.entity, wheels)
        return Vehicle(runtime, self._physics.vehicles.add(chassis, entities, radius))

    @property
    def collisions(self) -> list[Collision]:
        """What it touched in the last tick, one for each object."""
        contacts = self._physics.contacts_of(self._record())
        return [_collision(self._obj._runtime, *each) for each in contacts.items()]

    @property
    def on_collision(self) -> list[Callable[[Collision], object]]:
        """Each function in this list is called in every tick, for each of `collisions`."""
        self._physics.report_contacts(record := self._record())
        if record.on_contact is None:
            runtime, name = self._obj._runtime, self._obj.name
            record.listeners = listeners = CallbackList(
                lambda each: runtime.owner.script_callback(name, "on_collision", each)
            )
            record.on_contact = partial(_call_listeners, runtime, listeners)
        return record.listeners

    @on_collision.setter
    def on_collision(self, listeners: Sequence[Callable[[Collision], object]]) -> None:
        if not isinstance(listeners, list | tuple):
            raise InvalidValueError(f'"{self._obj.name}": on_collision must be a list of functions')
        self.on_collision[:] = listeners

    def apply_force(
        self, force: VectorLike, point: VectorLike | None = None, *, local: bool = False
    ) -> None:
        """Push it in the next step. `point` is in the world, by default its centre of mass."""
        record = self._dynamic_record("a force")
        record.body.add_force(in_world(self, "force", force, local), self._point(record, point))

    def apply_torque(self, torque: VectorLike, *, local: bool = False) -> None:
        record = self._dynamic_record("a torque")
        x, y, z = world = in_world(self, "torque", torque, local)
        if (
            record.settings.type == "DYNAMIC"
            and record.engine.locks_only_stop_forces
            and any(world)
        ):
            dt = self._physics.simulation.dt
            self._physics.pose_sync.teleport(record)
            spin = record.body.spin_from((x * dt, y * dt, z * dt)) + record.body.velocity(True)
            set_velocity(self, spin, True, False)
        else:
            record.body.add_torque(world)

    def apply_impulse(
        self, impulse: VectorLike, point: VectorLike | None = None, *, local: bool = False
    ) -> None:
        record = self._dynamic_record("an impulse")
        vector = in_world(self, "impulse", impulse, local)
        record.body.add_impulse(vector, self._point(record, point))

    def velocity_at(self, point: VectorLike) -> Vector:
        record = self._record()
        if record.mode == "character":
            return Vector(record.velocity(False, False))
        where = self._point(record, checked_triple(self._obj.name, "point", point))
        return Vector(record.velocity_at(where or (0.0, 0.0, 0.0)))

    def suspend(self, ghost: bool = False) -> None:
        """Freeze it, keeping its velocity. A `ghost` stops nothing, but is still touched."""
        self._physics.suspend(self._record(), True, bool(ghost))

    def restore(self) -> None:
        self._physics.suspend(self._record(), False, False)

    def refresh_shape(self) -> None:
        """Fit its shape again, to the mesh and the pose that it has now."""
        self._physics.set_geometry(self._record(), None, False)

    def replace_shape(self, model: GameObject | str) -> bool:
        """Take the collision shape of another object, hidden or not, at this one's own scale.

        A character keeps its feet on the ground, and waits until there is room to stand up.
        False, with nothing changed, for a compound or a mesh that is given to a character.
        """
        entity = find_entity(self._obj._runtime, model)
        return self._physics.replacer.replace(self._record(), entity)

    def _dynamic_record(self, what: str) -> BodyRecord:
        record = self._record()
        if record.mode != "dynamic":
            kind = record.settings.type
            can_be = kind in FORCE_DRIVEN
            cause = "is suspended, parented, animated or has no shape" if can_be else f"is {kind}"
            raise InvalidValueError(f'"{self._obj.name}" cannot be given {what}: its body {cause}')
        return record

    def _point(self, record: BodyRecord, point: Any) -> Triple | None:
        if point is None:
            return None
        if record.mode == "dynamic":
            self._physics.pose_sync.teleport(record)
        return checked_triple(self._obj.name, "point", point)


class Character(_PhysicsHandle):
    """The controls of a body whose type is Character."""

    __slots__ = ()

    step_height, max_slope = _Setting[float](), _Setting[float]()
    jump_speed, fall_speed, max_jumps = _Setting[float](), _Setting[float](), _Setting[int]()

    @property
    def walk(self) -> Vector:
        """The velocity that it tries to keep, in the world, until another is set."""
        write = partial(setattr, self, "walk")
        walk: Vector = bound(Vector, lambda: controller_of(self).walk.tolist(), write)
        return walk

    @walk.setter
    def walk(self, velocity: VectorLike) -> None:
        controller_of(self).walk = np.array(checked_triple(self._obj.name, "walk", velocity))

    @property
    def vertical_speed(self) -> float:
        """How fast it rises, or if negative falls. Set it to launch it, or to cut a jump short."""
        return float(controller_of(self).vertical_speed)

    @vertical_speed.setter
    def vertical_speed(self, speed: float) -> None:
        number = checked_number(self._obj.name, "vertical_speed", speed, -1e6, 1e6)
        controller_of(self).vertical_speed = number

    @property
    def on_ground(self) -> bool:
        return controller_of(self).is_on_ground

    @property
    def jumps(self) -> int:
        """How many it has made since it last stood."""
        return controller_of(self).jumps

    def jump(self) -> bool:
        """Jump. False if it has no jump left."""
        return controller_of(self).jump()


def record_of(handle: Body | Character) -> BodyRecord:
    return handle._record()


def physics_of(handle: Body | Character) -> Physics:
    return handle._physics


def controller_of(character: Character) -> CharacterController:
    if (controller := character._record().character) is None:
        raise InvalidValueError(f'"{character._obj.name}" is no longer a character')
    return controller


def in_world(body: Body, name: str, vector: Any, is_local: bool) -> Triple:
    """A checked vector in the world's axes. `name` is what an error calls it."""
    checked = checked_triple(body._obj.name, name, vector)
    return rotated(body._record().transform.world_rotation(), checked) if is_local else checked


def set_velocity(body: Body, velocity: Any, is_angular: bool, is_local: bool) -> None:
    record = body._dynamic_record("a velocity")
    record.body.set_velocity(world := in_world(body, "velocity", velocity, is_local), is_angular)
    record.spins |= is_angular and any(world)
    record.body.wake()


def join(
    kind: str, obj: GameObject, to: GameObject | None, pivot: Any, axis: Any, collide: bool
) -> Joint:
    """Make a joint between two objects, or with `to` None between one and the world."""
    from ..physics.joints import KINDS, Joint  # It loads Rapier.

    locked = KINDS[checked_choice(obj.name, "kind", kind, KINDS)]
    if to is obj:
        raise InvalidValueError(f'"{obj.name}" cannot be joined to itself')
    second, first = record_of(obj.body), None if to is None else record_of(to.body)
    place = second.transform.world_position()
    place = place if pivot is None else checked_triple(obj.name, "pivot", pivot)
    if not any(along := checked_triple(obj.name, "axis", axis)):
        raise InvalidValueError(f'"{obj.name}": the axis of a joint must have a length')
    rotation = Vector((1.0, 0.0, 0.0)).rotation_difference(along)
    frame = place, (rotation.w, rotation.x, rotation.y, rotation.z)
    return Joint(physics_of(obj.body).joints.add(first, second, frame, locked, bool(collide)))
