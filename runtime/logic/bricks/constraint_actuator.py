"""The Constraint actuator, which limits where its object is, or how it is turned."""

import math
from typing import Any

from mathutils import Vector

from ...core.checks import checked_number
from ..bge.arguments import as_whole_number
from ..bge.proxy import entity_behind
from .actuator import SCA_IActuator
from .attributes import Setting
from .constants import CONSTANTS, CONSTRAINT_LIMITS, DIRECTIONS
from .sensor_filter import ObjectFilter

_MODES = {"LOC": "LOCATION", "DIR": "DISTANCE", "ORI": "ORIENTATION", "FH": "FORCE_FIELD"}
# The fields that scripts know as `min` and `max`. Of an angle, they see the cosine.
_BOUNDS = {
    "LOCATION": ("least", "most"),
    "DISTANCE": ("distance", "range"),
    "ORIENTATION": ("least_angle", "most_angle"),
    "FORCE_FIELD": ("distance", "force"),
}
_OPTIONS = {
    "normal": "NORMAL", "persistent": "PERMANENT", "keep_distance": "DISTANCE", "local": "LOCAL",
    "align": "DOROTFH",
}  # fmt: skip
_OPTION_BITS = {field: CONSTANTS[f"KX_CONSTRAINTACT_{name}"] for field, name in _OPTIONS.items()}
_BY_MATERIAL = CONSTANTS["KX_CONSTRAINTACT_MATERIAL"]


def _mode_and_axis(name: str) -> tuple[str, str]:
    """What a limit such as DIRNZ means. Those of rotation did nothing in BGE either."""
    mode = _MODES.get(name[:-1].rstrip("PN"))
    return (mode, "NEGATIVE_" * (name[-2] == "N") + name[-1]) if mode else ("LOCATION", "NONE")


_LIMITS = {number: _mode_and_axis(name) for number, name in CONSTRAINT_LIMITS.items()}


def _bound(index: int) -> Any:
    def read(self: Any) -> float:
        value = getattr(own := self._settings, _BOUNDS[own.mode][index])
        return math.cos(value) if own.mode == "ORIENTATION" else float(value)

    def write(self: Any, value: Any) -> None:
        value = checked_number(self._owner.obj.name, f"a bound of {self.name}", value)
        if (mode := self._settings.mode) == "ORIENTATION":
            value = math.acos(min(max(value, -1.0), 1.0))
        Setting(_BOUNDS[mode][index]).__set__(self, value)

    return property(read, write)


class SCA_ConstraintActuator(SCA_IActuator, kind="CONSTRAINT"):
    """Runs until it is turned off, its time is up, or it finds no surface."""

    damp, rotDamp, time = Setting("damping"), Setting("rotation_damping"), Setting("time")
    direction = Setting("direction")
    min = distance = _bound(0)
    max = rayLength = _bound(1)

    _ticks = 0
    _by_material = False  # Decides only while it names neither a material nor a property.

    @property
    def limit(self) -> int:
        wanted = self._settings.mode, self._settings.axis
        found = (number for number, each in _LIMITS.items() if each == wanted)
        return 0 if wanted[1] == "NONE" else next(found, 0)

    @limit.setter
    def limit(self, number: int) -> None:
        number = as_whole_number(self._owner.obj.name, "limit", number, 1, len(_LIMITS))
        bounds = self.min, self.max
        self._settings.mode, self._settings.axis = _LIMITS[number]
        self.min, self.max = bounds

    @property
    def option(self) -> int:
        own = self._settings
        by_material = bool(own.material) or (self._by_material and not own.property)
        bits = (bit for field, bit in _OPTION_BITS.items() if getattr(own, field))
        return sum(bits) + _BY_MATERIAL * by_material

    @option.setter
    def option(self, bits: int) -> None:
        bits, name = as_whole_number(self._owner.obj.name, "option", bits, 0, 0xFFFF), self.propName
        switches = {field: bool(bits & bit) for field, bit in _OPTION_BITS.items()}
        vars(self._settings).update(switches, property="", material="")
        self._by_material = bool(bits & _BY_MATERIAL)
        self.propName = name

    @property
    def propName(self) -> str:
        return str(self._settings.material or self._settings.property)

    @propName.setter
    def propName(self, name: str) -> None:
        Setting("material" if self.option & _BY_MATERIAL else "property").__set__(self, name)

    def _update(self, signal: bool | None) -> bool:
        own = self._settings
        goes_on = signal is not False and own.axis != "NONE" and _STEPS[own.mode](self, self.owner)
        self._ticks += 1
        if not goes_on or 0 < own.time <= self._ticks:
            self._ticks = 0
        return bool(self._ticks)

    def _keep_location(self, owner: Any) -> bool:
        own, position = self._settings, Vector(owner.localPosition)
        now = position[index := "XYZ".index(own.axis[-1])]
        if not own.least <= now <= own.most:
            position[index] = _eased(now, own.least if now < own.least else own.most, own.damping)
            owner.localPosition = position
        return True

    def _keep_orientation(self, owner: Any) -> bool:
        own = self._settings
        goal, now = Vector(own.direction).normalized(), owner.getAxisVect(DIRECTIONS[own.axis])
        if not goal.length:
            self._report("has no direction")
            return False
        if not own.least_angle <= (angle := now.angle(goal)) <= own.most_angle:
            angle = own.least_angle if angle < own.least_angle else own.most_angle
            side = now - now.project(goal)
            side = (side if side.length > 1e-6 else goal.orthogonal()).normalized()
            self._aim(
                owner, _eased(now, goal * math.cos(angle) + side * math.sin(angle), own.damping)
            )
        return True

    def _keep_distance(self, owner: Any) -> bool:
        own = self._settings
        axis = owner.getAxisVect(DIRECTIONS[own.axis])
        along = axis if own.local else Vector(DIRECTIONS[own.axis])
        if (hit := self._surface(owner, along, own.range)) is None:
            return bool(own.persistent)
        _, point, normal = hit
        distance = owner.getDistanceTo(point)
        if own.normal:
            axis = _eased(axis, -normal, own.rotation_damping or own.damping).normalized()
            self._aim(owner, axis)
            along = axis if own.local else along
        if own.keep_distance:
            distance = _eased(distance, own.distance, own.damping)
            if owner.mass:
                velocity = owner.getLinearVelocity()
                owner.setLinearVelocity(velocity - along * velocity.dot(along))
        if own.normal or own.keep_distance:
            owner.worldPosition = point - along * distance
        return True

    def _hover(self, owner: Any) -> bool:
        """A spring along one of the world's axes. As in BGE, the mass makes no difference."""
        own, along = self._settings, Vector(DIRECTIONS[self._settings.axis])
        if not (owner.mass and own.distance):
            return False
        if (hit := self._surface(owner, along, own.distance + own.radius)) is None:
            return bool(own.persistent)
        other, point, normal = hit
        velocity = owner.getLinearVelocity()
        approach = along.dot(velocity - other.getVelocity(point - other.worldPosition))
        squeeze = 1.0 - (owner.getDistanceTo(point) - own.radius) / own.distance
        away = normal - along * normal.dot(along) - along if own.normal else -along
        owner.setLinearVelocity(
            velocity + away * (squeeze * own.force + approach * own.spring_damping)
        )
        if own.align:
            spin, spring = owner.getAngularVelocity(), normal.cross(owner.getAxisVect(along))
            damping = own.spin_damping if own.spin_damping > 0.0 else own.spring_damping
            tilt = spin - normal * spin.dot(normal)
            owner.setAngularVelocity(spin + spring * own.force - tilt * damping)
        return True

    def _aim(self, owner: Any, direction: Any) -> None:
        axis = self._settings.axis
        if direction.length:
            owner.alignAxisToVect(
                direction if len(axis) == 1 else -direction, "XYZ".index(axis[-1])
            )

    def _surface(self, owner: Any, along: Any, length: float) -> Any:
        """The object, point and normal of the first hit, if that passes the filter."""
        hit = owner.rayCast(owner.worldPosition + along * length)
        wanted = ObjectFilter(self._settings.property, self._settings.material)
        return hit if hit[0] is not None and wanted.fits(entity_behind(hit[0])) else None


def _eased(now: Any, goal: Any, ticks: int) -> Any:
    return goal + (now - goal) * (ticks / (1.0 + ticks))


_STEPS = {
    "LOCATION": SCA_ConstraintActuator._keep_location,
    "ORIENTATION": SCA_ConstraintActuator._keep_orientation,
    "DISTANCE": SCA_ConstraintActuator._keep_distance,
    "FORCE_FIELD": SCA_ConstraintActuator._hover,
}
