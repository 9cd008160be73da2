"""Which objects a sensor looks for, and the rays with which it does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from mathutils import Vector

from ...errors import InvalidValueError
from ...queries.hits import Hit
from ...stage.roster import Actor
from .attributes import Setting
from .sensor import SCA_ISensor

if TYPE_CHECKING:
    from ..rays import Rays


class Wanted(NamedTuple):
    """An empty name asks for nothing."""

    property: str
    material: str = ""
    xray: bool = False

    def fits(self, actor: Actor) -> bool:
        return (not self.property or has_property(actor, self.property)) and (
            not self.material or self.material in materials_of(actor)
        )


class Sighting(NamedTuple):
    origin: Any = (0.0, 0.0, 0.0)
    direction: Any = (0.0, 0.0, 0.0)
    length: float = 0.0
    hit: Hit | None = None
    is_blocked: bool = False  # By something that is not wanted.

    @property
    def actor(self) -> Actor | None:
        return self.hit.object._actor if self.hit else None


def has_property(actor: Actor, key: str) -> bool:
    own = actor.own_properties
    return key in (actor.source.properties if own is None else own)


def materials_of(actor: Actor) -> list[str]:
    if actor.source.type == "MESH" and actor.shape is not None:
        return [each.name for each in actor.shape.materials if each]
    return [slot.material.name for slot in actor.source.object.material_slots if slot.material]


def look(caster: Rays, origin: Any, direction: Any, length: float, wanted: Wanted) -> Sighting:
    key = wanted.property if wanted.xray else None
    stops_at = wanted.fits if wanted.xray and wanted.material else None
    hit = caster._cast(origin, direction, length, key, wanted.xray, stops_at=stops_at)
    if hit and not wanted.fits(hit.object._actor):
        return Sighting(origin, direction, length, None, True)
    return Sighting(origin, direction, length, hit)


class Selective(SCA_ISensor):
    """Scripts know one name, and a switch that says whether it is a material's."""

    _by_material = False  # Decides only while neither has a name.

    @property
    def useMaterial(self) -> bool:
        own = self._set
        return bool(getattr(own, "material", "")) or (self._by_material and not own.property)

    @useMaterial.setter
    def useMaterial(self, by_material: bool) -> None:
        if bool(by_material) != self.useMaterial:
            if not hasattr(self._set, "material"):
                raise InvalidValueError(f'"{self._board.obj.name}": {self.name} takes no material')
            name, self._by_material = self.propName, bool(by_material)
            self._set.property = self._set.material = ""
            self.propName = name

    @property
    def propName(self) -> str:
        return str(self._set.material if self.useMaterial else self._set.property)

    @propName.setter
    def propName(self, name: str) -> None:
        Setting("material" if self.useMaterial else "property").__set__(self, name)

    def _wanted(self) -> Wanted:
        own = vars(self._set)
        return Wanted(own["property"], own.get("material", ""), own.get("xray", False))


class Sighted(Selective):
    useXRay = Setting("xray")

    @property
    def hitObject(self) -> Any:
        return self._proxy_of(self._sighting().actor)

    @property
    def hitPosition(self) -> Vector:
        return hit.position.copy() if (hit := self._sighting().hit) else Vector()

    @property
    def hitNormal(self) -> Vector:
        sighting = self._sighting()
        normal = sighting.hit.normal if sighting.hit else Vector()
        return -normal if normal.dot(sighting.direction) > 0.0 else normal.copy()

    @property
    def rayDirection(self) -> Vector:
        return Vector(self._sighting().direction)

    def _sighting(self) -> Sighting:
        raise NotImplementedError
