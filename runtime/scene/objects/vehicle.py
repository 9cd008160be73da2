"""Vehicles as scripts see them, in SI units. Forward is the chassis' +Y, and up its +Z."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...blend.settings import GROUP_COUNT
from ...core.checks import checked_bits, checked_number
from ...core.errors import InvalidValueError
from ...core.graph import links
from ..entities.table import Entity
from ..runtime_scene import RuntimeScene
from .handle import find_entity, object_at

if TYPE_CHECKING:  # These load Rapier.
    from ..physics.rapier import WheelState
    from ..physics.vehicle import VehicleRecord
    from .game_object import GameObject

_LARGEST = 1e12


class _Control:
    """A number that a vehicle or a wheel keeps until it is set again."""

    def __init__(self, low: float = -_LARGEST) -> None:
        self._low = low

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, holder: _VehicleHandle, owner: type) -> float:
        return self if holder is None else self._read(holder)

    def __set__(self, holder: _VehicleHandle, value: float) -> None:
        name = holder._record.name
        self._write(holder, checked_number(name, self._name, value, self._low, _LARGEST))

    def _read(self, holder: _VehicleHandle) -> float:
        return float(getattr(holder._state(), self._name))

    def _write(self, holder: _VehicleHandle, number: float) -> None:
        setattr(holder._state(), self._name, number)


class _Tuning(_Control):
    """A setting of a wheel. Those of its spring are kept for each kilogram of the chassis."""

    def __init__(self, is_per_kilogram: bool) -> None:
        super().__init__(0.0)
        self._is_per_kilogram = is_per_kilogram

    def _read(self, holder: _VehicleHandle) -> float:
        return float(getattr(holder._state().settings, self._name)) * self._unit(holder)

    def _write(self, holder: _VehicleHandle, number: float) -> None:
        wheel = holder._state()
        wheel.settings = wheel.settings._replace(**{self._name: number / self._unit(holder)})

    def _unit(self, holder: _VehicleHandle) -> float:
        return holder._record.mass if self._is_per_kilogram else 1.0


class _VehicleHandle:
    __slots__ = ("_record", "_runtime")

    engine_force, brake, steering = _Control(), _Control(0.0), _Control()

    def __init__(self, runtime: RuntimeScene, record: VehicleRecord) -> None:
        self._runtime, self._record = runtime, record

    def _state(self) -> Any:
        return self._record.living()


class Wheel(_VehicleHandle):
    """One wheel. Its `engine_force`, `brake` and `steering` add to its share of the vehicle's."""

    __slots__ = ("_index",)

    stiffness, bump_damping, rebound_damping = _Tuning(True), _Tuning(True), _Tuning(True)
    grip, roll_influence = _Tuning(False), _Control()

    def __init__(self, runtime: RuntimeScene, record: VehicleRecord, index: int) -> None:
        super().__init__(runtime, record)
        self._index = index

    def __repr__(self) -> str:
        return f"<Wheel {self._index} of {self._record.name!r}>"

    @property
    def object(self) -> GameObject | None:
        """The object that shows it, or None if that has been destroyed."""
        entity = self._record.living().shown[self._index].entity
        return object_at(self._runtime, entity.slot) if entity.alive else None

    @property
    def steers(self) -> bool:
        return self._state().steers

    @steers.setter
    def steers(self, steers: bool) -> None:
        self._state().steers = bool(steers)

    @property
    def drives(self) -> bool:
        return self._state().drives

    @drives.setter
    def drives(self, drives: bool) -> None:
        self._state().drives = bool(drives)

    @property
    def radius(self) -> float:
        return self._state().settings.radius

    @property
    def on_ground(self) -> bool:
        return self._state().on_ground

    @property
    def rotation(self) -> float:
        """How far it has rolled forward, in radians."""
        return self._state().rotation

    def _state(self) -> WheelState:
        return self._record.living().wheels[self._index]


class Vehicle(_VehicleHandle):
    """A body on sprung wheels. The forces are of all its wheels together."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Vehicle of {self._record.name!r}>"

    @property
    def alive(self) -> bool:
        return self._record.alive

    @property
    def wheels(self) -> list[Wheel]:
        count = len(self._record.living().wheels)
        return [Wheel(self._runtime, self._record, index) for index in range(count)]

    @property
    def speed(self) -> float:
        """Along its +Y, so negative in reverse."""
        return self._record.living().chassis.velocity(False, True)[1]

    @property
    def mask(self) -> int:
        """The groups that it drives on."""
        return self._record.living().mask

    @mask.setter
    def mask(self, mask: int) -> None:
        self._record.living().mask = checked_bits(self._record.name, "mask", mask, GROUP_COUNT)

    def remove(self) -> None:
        """Leave the chassis a plain body. Removing it again does nothing."""
        self._record.is_removed = True


def vehicle_record_of(handle: Vehicle | Wheel) -> VehicleRecord:
    return handle._record


def find_wheels(runtime: RuntimeScene, chassis: Entity, wheels: Any) -> list[Entity]:
    """Their entities. A name means the chassis' own descendant, or its own instance's member."""
    name = chassis.definition.name
    if isinstance(wheels, str) or not isinstance(wheels, Iterable) or not (wheels := list(wheels)):
        raise InvalidValueError(f'"{name}": wheels must be a list of objects or their names')
    below = links.subtree(runtime.graph.nodes, chassis.slot).tolist()
    near = [*map(runtime.table.by_slot.__getitem__, below), *chassis.group.entities.values()]
    own = {each.definition.name: each for each in reversed(near) if each.alive}
    found = [(isinstance(e, str) and own.get(e)) or find_entity(runtime, e) for e in wheels]
    if len(set(found)) < len(found):
        raise InvalidValueError(f'"{name}": an object can be only one of its wheels')
    return found
