"""The bases of the sensors that detect objects, and their filter by property or material."""

from typing import Any, NamedTuple

from mathutils import Vector

from ...blend.settings import EVERY_GROUP
from ...core.errors import InvalidValueError
from ...core.maths.scalar_rotation import Triple, rotated
from ...scene.entities.table import Entity
from ...scene.objects import entity_of
from ...scene.queries.hits import Hit
from ..bge.lists import EXP_ListValue
from ..bge.proxy import ObjectProxy, links_of
from ..bge.rays import cast_ray, has_property
from .attributes import Setting
from .constants import DIRECTIONS
from .sensor import SCA_ISensor


class ObjectFilter(NamedTuple):
    """Which objects a sensor detects. An empty name asks for nothing."""

    property: str
    material: str = ""
    xray: bool = False
    mask: int = EVERY_GROUP

    def fits(self, entity: Entity) -> bool:
        has_key = not self.property or has_property(entity, self.property)
        return has_key and (not self.material or self.material in materials_of(entity))


class RayResult(NamedTuple):
    """A sensor's ray, and what it hit."""

    origin: Any = (0.0, 0.0, 0.0)
    direction: Any = (0.0, 0.0, 0.0)
    length: float = 0.0
    hit: Hit | None = None
    blocker: Entity | None = None  # What it hit, if that is not wanted.

    @property
    def entity(self) -> Entity | None:
        return entity_of(self.hit.object) if self.hit else None


def materials_of(entity: Entity) -> list[str]:
    if entity.definition.type == "MESH" and entity.swapped_data is not None:
        return [each.name for each in entity.swapped_data.materials if each]
    return [slot.material.name for slot in entity.definition.object.material_slots if slot.material]


def cast_filtered(
    caster: ObjectProxy,
    origin: Any,
    direction: Any,
    length: float,
    wanted: ObjectFilter,
    is_mouse: bool = False,
) -> RayResult:
    key = wanted.property if wanted.xray else None
    stops_at = wanted.fits if wanted.xray and wanted.material else None
    options = wanted.xray, wanted.mask, stops_at, is_mouse
    hit = cast_ray(caster, origin, direction, length, key, *options)
    if hit and not wanted.fits(entity_of(hit.object)):
        return RayResult(origin, direction, length, None, entity_of(hit.object))
    return RayResult(origin, direction, length, hit)


class FilteringSensor(SCA_ISensor):
    """A sensor with a filter. Scripts see one name, and a switch for whether it is a material's."""

    _by_material = False  # Decides only while neither has a name.

    @property
    def useMaterial(self) -> bool:
        own = self._settings
        return bool(getattr(own, "material", "")) or (self._by_material and not own.property)

    @useMaterial.setter
    def useMaterial(self, by_material: bool) -> None:
        if bool(by_material) != self.useMaterial:
            if not hasattr(self._settings, "material"):
                raise InvalidValueError(f'"{self._owner.obj.name}": {self.name} takes no material')
            name, self._by_material = self.propName, bool(by_material)
            self._settings.property = self._settings.material = ""
            self.propName = name

    @property
    def propName(self) -> str:
        return str(self._settings.material if self.useMaterial else self._settings.property)

    @propName.setter
    def propName(self, name: str) -> None:
        Setting("material" if self.useMaterial else "property").__set__(self, name)

    def _filter(self) -> ObjectFilter:
        own = vars(self._settings)
        return ObjectFilter(**{name: own[name] for name in ObjectFilter._fields if name in own})


class CastingSensor(FilteringSensor):
    """A sensor that casts a ray."""

    useXRay, mask = Setting("xray"), Setting("mask")

    @property
    def hitObject(self) -> Any:
        return self._proxy_of(self._ray().entity)

    @property
    def hitPosition(self) -> Vector:
        return hit.position.copy() if (hit := self._ray().hit) else Vector()

    @property
    def hitNormal(self) -> Vector:
        ray = self._ray()
        normal = ray.hit.normal if ray.hit else Vector()
        return -normal if normal.dot(ray.direction) > 0.0 else normal.copy()

    @property
    def rayDirection(self) -> Vector:
        return Vector(self._ray().direction)

    def _ray(self) -> RayResult:
        raise NotImplementedError


class ListingSensor(FilteringSensor):
    """A sensor that lists the objects that it detects."""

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
        return self._filter().material if self._found and self.useMaterial else "".join(names[:1])


class RangedSensor(FilteringSensor):
    """A sensor that the broadphase wakes when something moves within its range."""

    def _on_changed(self) -> None:
        super()._on_changed()
        self._bricks.broadphase.keep(self, bool(self._controllers))

    def _max_range(self) -> float:
        return float(self._settings.distance)

    def _target_kind(self) -> str | None:
        """What it detects: a property's name, "" for the bodies, or None for anything."""
        return str(self._settings.property)

    def _transform(self) -> Any:
        return links_of(self._bricks.adapter.wrap(self._owner.entity)).transform

    def _pose(self) -> tuple[Triple, Triple]:
        """Where it is, and where its axis points."""
        transform = self._transform()
        axis = rotated(transform.world_rotation(), DIRECTIONS[self._settings.axis])
        return transform.world_position(), axis
