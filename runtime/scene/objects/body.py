"""`obj.body` and its character: physics as scripts see it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...blend.convert.bodies import FORCE_DRIVEN
from ...blend.settings import BODY_TYPES, PHYSICS_FIELDS
from ...core.checks import checked_triple
from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import Triple, rotated
from ..runtime_scene import RuntimeScene
from .handle import find_entity, object_at
from .write_through import bound

if TYPE_CHECKING:  # These load Rapier.
    from ..physics.body_record import BodyRecord
    from ..physics.character_controller import CharacterController
    from ..physics.physics import Physics
    from ..physics.rapier import Contact
    from .game_object import GameObject


class Collision(NamedTuple):
    object: GameObject  # The other one.
    position: Vector
    normal: Vector  # Out of the other one.
    impulse: float


def _collision(runtime: RuntimeScene, other: BodyRecord, touch: Contact) -> Collision:
    obj = object_at(runtime, other.entity.slot)
    return Collision(obj, Vector(touch.point), Vector(touch.normal), touch.impulse)


def _call_listeners(
    runtime: RuntimeScene, record: BodyRecord, other: BodyRecord, touch: Contact
) -> None:
    for listener in tuple(record.listeners):
        if not (record.entity.alive and other.entity.alive) or runtime.graph.closed:
            return
        if not callable(listener):
            name = record.entity.definition.name
            raise InvalidValueError(f'"{name}": {listener!r} in on_collision is not a function')
        with runtime.graph.profiler.section("logic"):
            listener(_collision(runtime, other, touch))


class _Setting:
    """One of the object's physics settings, which copies spawned later inherit."""

    def __init__(self, rebuilds: bool = False) -> None:
        self._rebuilds = rebuilds

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._field = name, PHYSICS_FIELDS[name]
        if name == "type":  # "AUTO" is settled as the scene is converted.
            self._field = self._field._replace(keywords={"items": BODY_TYPES[1:]})

    def __get__(self, holder: _OfObject | None, owner: type) -> Any:
        return self if holder is None else getattr(holder._record().settings, self._name)

    def __set__(self, holder: _OfObject, value: Any) -> None:
        record, physics = holder._record(), holder._physics
        value = self._field.checked(holder._obj.name, self._name, value)
        if value != getattr(record.settings, self._name) or self._name == "type":
            record.settings = record.settings._replace(**{self._name: value})
            record.is_implied &= self._name != "type"
            (physics.changed if self._rebuilds else physics.builder.apply_settings)(record)
            record.body.wake()
            if self._name == "type":
                holder._obj._runtime.owner.on_altered(record.entity)


class _OfObject:
    """A handle to an object's physics."""

    __slots__ = ("_obj", "_physics")

    def __init__(self, physics: Physics, obj: GameObject) -> None:
        self._physics, self._obj = physics, obj

    def _record(self) -> BodyRecord:
        self._obj._slot()
        return self._physics.record_of(self._obj._entity)


def _velocity(is_angular: bool, is_local: bool) -> Any:
    def read(body: Body) -> Any:
        return bound(
            Vector, lambda: body._record().velocity(is_angular, is_local), lambda v: write(body, v)
        )

    def write(body: Body, velocity: Any) -> None:
        set_velocity(body, velocity, is_angular, is_local)

    return property(read, write)


class Body(_OfObject):
    """Only a body that is dynamic now heeds forces, impulses and velocities; others raise."""

    __slots__ = ()

    type, shape = _Setting(rebuilds=True), _Setting(rebuilds=True)
    mass, centre_of_mass = _Setting(rebuilds=True), _Setting(rebuilds=True)
    friction, bounce = _Setting(), _Setting()
    linear_damping, angular_damping = _Setting(), _Setting()
    lock_location, lock_rotation, mask = _Setting(), _Setting(), _Setting()

    linear_velocity, local_linear_velocity = _velocity(False, False), _velocity(False, True)
    angular_velocity, local_angular_velocity = _velocity(True, False), _velocity(True, True)

    def __repr__(self) -> str:
        return f"<Body of {self._obj.name!r}>"

    @property
    def dynamic(self) -> bool:
        """False while it is suspended, held by a parent or animated, whatever its type."""
        return self._record().mode == "dynamic"

    @property
    def sleeping(self) -> bool:
        return self.dynamic and self._record().body.is_asleep

    @property
    def suspended(self) -> bool:
        return self._record().is_suspended

    @property
    def gravity(self) -> Vector | None:
        """Its own, or None for the game's."""
        gravity = self._record().gravity
        return None if gravity is None else Vector(gravity).freeze()

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        own = None if gravity is None else checked_triple(self._obj.name, "gravity", gravity)
        self._physics.set_own_gravity(self._record(), own)

    @property
    def character(self) -> Character | None:
        return Character(self._physics, self._obj) if self._record().character else None

    @property
    def collisions(self) -> list[Collision]:
        """What it touched in the last tick, one for each object."""
        touches = self._physics.contacts_of(self._record())
        return [_collision(self._obj._runtime, other, touch) for other, touch in touches.items()]

    @property
    def on_collision(self) -> list[Callable[[Collision], Any]]:
        """Each function in this list is called in every tick, for each of `collisions`."""
        self._physics.report_contacts(record := self._record())
        record.on_contact = partial(_call_listeners, self._obj._runtime)
        return record.listeners

    @on_collision.setter
    def on_collision(self, listeners: Any) -> None:
        if not isinstance(listeners, list | tuple):
            raise InvalidValueError(f'"{self._obj.name}": on_collision must be a list of functions')
        self.on_collision[:] = listeners

    def apply_force(self, force: Any, point: Any = None, *, local: bool = False) -> None:
        """For the next step. `point` is in the world, by default its centre of mass."""
        record = self._free("a force")
        record.body.add_force(in_world(self, "force", force, local), self._point(record, point))

    def apply_torque(self, torque: Any, *, local: bool = False) -> None:
        record = self._free("a torque")
        record.body.add_torque(in_world(self, "torque", torque, local))

    def apply_impulse(self, impulse: Any, point: Any = None, *, local: bool = False) -> None:
        record = self._free("an impulse")
        record.body.add_impulse(
            in_world(self, "impulse", impulse, local), self._point(record, point)
        )

    def velocity_at(self, point: Any) -> Vector:
        record = self._record()
        if record.mode == "character":
            return Vector(record.velocity(False, False))
        where = self._point(record, checked_triple(self._obj.name, "point", point))
        return Vector(record.body.velocity_at(where or (0.0, 0.0, 0.0)))

    def suspend(self, ghost: bool = False) -> None:
        """It keeps its velocity for `restore`. A `ghost` stops nothing, but is still touched."""
        self._physics.suspend(self._record(), True, bool(ghost))

    def restore(self) -> None:
        self._physics.suspend(self._record(), False, False)

    def refresh_shape(self) -> None:
        """Fit its shape again, to the mesh and the pose that it has now."""
        self._physics.set_geometry(self._record(), None, False)

    def replace_shape(self, model: GameObject | str) -> bool:
        """Take the collision shape of another object, hidden or not, at this one's own scale.

        A character keeps its feet on the ground, and waits until there is room to stand up.
        False, with nothing changed, for a compound, and for a mesh that is given to a character.
        """
        entity = find_entity(self._obj._runtime, model)
        return self._physics.replacer.replace(self._record(), entity)

    def _free(self, what: str) -> BodyRecord:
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


class Character(_OfObject):
    __slots__ = ()

    step_height, max_slope = _Setting(), _Setting()
    jump_speed, fall_speed, max_jumps = _Setting(), _Setting(), _Setting()

    @property
    def walk(self) -> Any:
        """The velocity that it tries to keep, in the world, until another is set."""
        return bound(Vector, lambda: self._character().walk.tolist(), self._set_walk)

    @walk.setter
    def walk(self, velocity: Any) -> None:
        self._set_walk(velocity)

    @property
    def on_ground(self) -> bool:
        return self._character().ground is not None

    @property
    def jumps(self) -> int:
        """How many it has made since it last stood."""
        return self._character().jumps

    def jump(self) -> bool:
        """False if it has no jump left."""
        return self._character().jump()

    def _set_walk(self, velocity: Any) -> None:
        self._character().walk = np.array(checked_triple(self._obj.name, "walk", velocity))

    def _character(self) -> CharacterController:
        if (character := self._record().character) is None:
            raise InvalidValueError(f'"{self._obj.name}" is no longer a character')
        return character


def body_of(obj: GameObject) -> Body:
    if not obj._runtime.table.active[obj._slot()]:
        raise InvalidValueError(f'"{obj.name}" is hidden, so it has no body; its copies do')
    return Body(obj._runtime.physics.start(), obj)


def record_of(handle: Body | Character) -> BodyRecord:
    return handle._record()


def physics_of(handle: Body | Character) -> Physics:
    return handle._physics


def controller_of(character: Character) -> CharacterController:
    return character._character()


def in_world(body: Body, name: str, vector: Any, is_local: bool) -> Triple:
    """A checked vector in the world's axes. `name` is what an error calls it."""
    checked = checked_triple(body._obj.name, name, vector)
    return rotated(body._record().transform.world_rotation(), checked) if is_local else checked


def set_velocity(body: Body, velocity: Any, is_angular: bool, is_local: bool) -> None:
    record = body._free("a velocity")
    record.body.set_velocity(in_world(body, "velocity", velocity, is_local), is_angular)
    record.body.wake()
