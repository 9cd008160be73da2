"""Which objects a sensor looks for, and the rays with which it does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from mathutils import Vector

from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import Triple, rotated
from ...scene.entities.table import Entity
from ...scene.objects import entity_of
from ...scene.queries.hits import Hit
from ..bge.lists import EXP_ListValue
from .attributes import Setting
from .constants import DIRECTIONS
from .sensor import SCA_ISensor

if TYPE_CHECKING:
    from ..bge.rays import Rays


class Wanted(NamedTuple):
    """An empty name asks for nothing."""

    property: str
    material: str = ""
    xray: bool = False

    def fits(self, entity: Entity) -> bool:
        return (not self.property or has_property(entity, self.property)) and (
            not self.material or self.material in materials_of(entity)
        )


class Sighting(NamedTuple):
    origin: Any = (0.0, 0.0, 0.0)
    direction: Any = (0.0, 0.0, 0.0)
    length: float = 0.0
    hit: Hit | None = None
    blocker: Entity | None = None  # What it met, if that is not wanted.

    @property
    def entity(self) -> Entity | None:
        return entity_of(self.hit.object) if self.hit else None


def has_property(entity: Entity, key: str) -> bool:
    own = entity.own_properties
    return key in (entity.definition.properties if own is None else own)


def materials_of(entity: Entity) -> list[str]:
    if entity.definition.type == "MESH" and entity.swapped_data is not None:
        return [each.name for each in entity.swapped_data.materials if each]
    return [slot.material.name for slot in entity.definition.object.material_slots if slot.material]


def look(caster: Rays, origin: Any, direction: Any, length: float, wanted: Wanted) -> Sighting:
    key = wanted.property if wanted.xray else None
    stops_at = wanted.fits if wanted.xray and wanted.material else None
    hit = caster._cast(origin, direction, length, key, wanted.xray, stops_at=stops_at)
    if hit and not wanted.fits(entity_of(hit.object)):
        return Sighting(origin, direction, length, None, entity_of(hit.object))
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
        return self._proxy_of(self._sighting().entity)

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


class OfObjects(Selective):
    _found: tuple[Entity, ...] = ()

    @property
    def hitObject(self) -> Any:
        return next(iter(self.hitObjectList), None)

    @property
    def hitObjectList(self) -> EXP_ListValue:
        return EXP_ListValue(self._proxy_of(each) for each in self._found if each.alive)

    @property
    def hitMaterial(self) -> str:
        names = [name for each in self._found[:1] for name in materials_of(each)]
        return self._wanted().material if self._found and self.useMaterial else "".join(names[:1])


class Reaching(Selective):
    """The lookout wakes it when something moves within its reach."""

    def _on_changed(self) -> None:
        super()._on_changed()
        self._bricks.lookout.keep(self, bool(self._controllers))

    def _farthest(self) -> float:
        return float(self._set.distance)

    def _kind_sought(self) -> str | None:
        """A property, "" for the bodies, or None for anything."""
        return str(self._set.property)

    def _placement(self) -> Any:
        return self._bricks.scene._wrap_entity(self._board.entity)._linked().transform

    def _pose(self) -> tuple[Triple, Triple]:
        """Where it is, and where its axis points."""
        placement = self._placement()
        axis = rotated(placement.world_rotation(), DIRECTIONS[self._set.axis])
        return placement.world_position(), axis
