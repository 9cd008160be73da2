"""Building a Rapier body's colliders, mass and material from its record."""

from collections.abc import Iterable

import numpy as np

from ...blend.convert.bodies import SIMULATED, is_weighted_at_origin
from ...blend.convert.geometry import Geometry, box_geometry
from ...blend.convert.object_def import ObjectDef
from ...blend.settings import GROUP_COUNT
from ...core.arrays import Floats
from ...core.graph import links
from ..entities.table import Entity
from .body_record import BodyRecord, Records
from .context import PhysicsContext
from .poses import compose, decompose, relative
from .rapier import Collider, Pose, RigidBody
from .shape_fitting import ShapeCache

# Blender's own are 0.4 and 0.5, at which a slow drift or spin would visibly stop.
_SLEEP_SPEEDS = 0.01, 0.02
_BEYOND_THE_GROUPS = ~0 << GROUP_COUNT & 0xFFFFFFFF


class BodyBuilder:
    def __init__(self, context: PhysicsContext, records: Records) -> None:
        self.context, self.records, self.shapes = context, records, ShapeCache()
        self._cubes: dict[float, Geometry] = {}
        self.altered: list[dict[int, None]] = []  # Each gets the slots given to `on_altered`.

    def build(self, record: BodyRecord, pose: Pose, scale: Floats) -> None:
        is_built = record.is_collidable and not record.sub_shapes
        colliders, volumes = self.colliders(record, pose, scale, record) if is_built else ([], [])
        record.colliders, settings = colliders, record.settings
        record.body.set_colliders(colliders)
        if settings.type in SIMULATED and settings.mass > 0.0:
            at_origin = is_weighted_at_origin(settings, record.entity.definition)
            record.body.set_mass(settings.mass, volumes, at_origin)
        self.apply_settings(record)

    def apply_settings(self, record: BodyRecord) -> None:
        """Give Rapier those settings that need no new shape."""
        own, body = record.settings, record.body
        self.on_altered(record)
        for each in record.bodies():
            self.apply_surface(record, each)
        if own.type in SIMULATED:
            moves = [not each for each in own.lock_location]
            rotates = [own.type == "RIGID_BODY" and not each for each in own.lock_rotation]
            dampings = own.linear_damping, own.angular_damping
            is_thin = any(shape.desc.kind == "trimesh" for shape, _ in record.colliders)
            body.set_motion(moves, rotates, dampings, own.is_fast or is_thin or own.bounce > 0.0)
            if own.gravity_factor != 1.0:
                body.set_gravity_scale(record.gravity_scale())
            body.set_sleep_thresholds(*record.plan.rest_speeds or _SLEEP_SPEEDS)

    def on_altered(self, record: BodyRecord) -> None:
        """Note that it has another shape or can hit other things, or has gone."""
        for slots in self.altered:
            slots[record.entity.slot] = None

    def apply_surface(self, record: BodyRecord, body: RigidBody) -> None:
        own = record.settings
        is_sensor = own.type == "SENSOR"
        detects_all = is_sensor or own.type == "CHARACTER" or record.reports_contacts
        body.set_surface((own.friction, own.bounce), self.groups(record), is_sensor, detects_all)
        body.set_ghost(record.is_ghost and not is_sensor)
        if record.reports_contacts:
            body.enable_events()

    def read_geometry(self, records: Iterable[BodyRecord]) -> None:
        """Read the geometry of those that lack one, together, as each reading can run Blender."""
        needy = (e for e in records if e.geometry is None and (e.is_collidable or e.compound))
        drawn = [each for each in needy if each.entity.definition.is_drawn]
        found = self.context.bvh.geometries_of([each.entity for each in drawn])
        for record, geometry in zip(drawn, found, strict=True):
            record.geometry = geometry

    def geometry(self, record: BodyRecord) -> Geometry:
        record.geometry = record.geometry or self.current_geometry(record.entity)
        return record.geometry

    def current_geometry(self, entity: Entity) -> Geometry:
        if (definition := entity.definition).is_drawn:
            return self.context.bvh.geometries_of([entity])[0]
        is_empty = definition.type == "EMPTY"
        return self._cube(definition.object.empty_display_size if is_empty else 0.5)

    def colliders(
        self, record: BodyRecord, pose: Pose, scale: Floats, root: BodyRecord
    ) -> tuple[list[Collider], list[Collider]]:
        """Its colliders and the volumes that hold its mass, in the space of `pose`.

        `root` is the outermost compound that it is a part of, or else itself.
        """
        colliders, volumes = list[Collider](), list[Collider]()
        definition, body_type = record.entity.definition, root.settings.type
        if record.settings.shape == "COMPOUND":
            for slot in sorted(links.children(self.context.graph.nodes, record.entity.slot)):
                if (part := self.records.get(slot)) and part.compound is record:
                    place, its_scale = decompose(part.transform)
                    found = self.colliders(part, place, its_scale, root)
                    for into, more in zip((colliders, volumes), found, strict=True):
                        into += [(each, compose(relative(place, pose), at)) for each, at in more]
            if colliders and (definition.object.rigid_body or not definition.is_drawn):
                return colliders, volumes
        kind, geometry = shape_kind(record, body_type), self.geometry(record)
        if kind == "SPHERE" and record.settings.radius:
            geometry = self._cube(record.settings.radius)
        shape, volume, problem = self.shapes.fit(kind, geometry, scale, body_type)
        if problem and not record.is_implied:
            self.context.report(definition, problem, "Give it some size, or set it to No Collision")
        if kind == "MESH" and body_type == "SENSOR":
            problem = "its shape is Mesh, so it senses only what crosses its surface"
            self.context.report(definition, problem, "Use a convex shape, or a compound of several")
        if shape:
            colliders.append((shape, shape.desc.pose))
            volumes.append((volume := volume or shape, volume.desc.pose))
        return colliders, volumes

    def groups(self, record: BodyRecord) -> tuple[int, int]:
        """The collision groups that it is in, and those that it collides with."""
        own, mask = self.context.masks.groups_of(record.entity), record.settings.mask
        if (collections := record.plan.collections) != 1:  # Bodies collide if they share one.
            return collections if own == 1 else own, collections & (mask | _BEYOND_THE_GROUPS)
        return own, mask

    def _cube(self, half: float) -> Geometry:
        if half not in self._cubes:
            self._cubes[half] = box_geometry(np.array([[-half] * 3, [half] * 3], np.float32))
        return self._cubes[half]


def is_fitted(record: BodyRecord) -> bool:
    """Whether its shape is fitted to its own geometry, and to nothing else."""
    own = record.settings
    return own.shape != "COMPOUND" and not (own.shape == "SPHERE" and own.radius)


def shape_kind(record: BodyRecord, body_type: str) -> str:
    if (kind := record.settings.shape) in ("AUTO", "COMPOUND"):
        return default_shape(record.entity.definition, body_type)
    return kind


def default_shape(definition: ObjectDef, body_type: str) -> str:
    if body_type == "CHARACTER":
        return "CAPSULE"
    if not definition.is_drawn:
        is_round = definition.type != "EMPTY" or definition.object.empty_display_type != "CUBE"
        return "SPHERE" if is_round else "BOX"
    return "MESH" if body_type == "STATIC" else "CONVEX_HULL"
