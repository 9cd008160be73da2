"""Building a Rapier body's colliders, mass and material from its record."""

from collections.abc import Iterable

import numpy as np
from mathutils import Matrix

from ...blend.convert import collision_shapes
from ...blend.convert.bodies import SIMULATED, is_weighted_at_origin, rigid_body_of
from ...blend.convert.collision_shapes import PRIMITIVES, ShapePart, bare_geometry, bullet_size
from ...blend.convert.geometry import Geometry, box_geometry
from ...blend.settings import GROUP_COUNT
from ...core.arrays import Floats
from ...core.graph import links
from ..entities.table import Entity
from .body_record import BodyRecord, OnRecord, Records
from .context import PhysicsContext
from .poses import compose, decompose, relative
from .rapier import IDENTITY, Collider, Pose, RigidBody, triple
from .shape_fitting import ShapeCache

_UNIT_CUBE = box_geometry(np.array([[-1.0] * 3, [1.0] * 3], np.float32))
_BEYOND_THE_GROUPS = ~0 << GROUP_COUNT & 0xFFFFFFFF


class BodyBuilder:
    def __init__(self, context: PhysicsContext, records: Records, on_settings: OnRecord) -> None:
        self.context, self.records, self.shapes = context, records, ShapeCache()
        self.solid_faces, self._on_settings = collision_shapes.SolidFaces(), on_settings
        self._bare: dict[bytes, Geometry] = {}  # By their bounds, so that shapes are shared.
        self.altered: list[dict[int, None]] = []  # Each gets the slots given to `on_altered`.
        scene = context.converted.settings
        self.rest = [scene.sleep_speed, scene.sleep_spin, scene.sleep_time]

    def build(self, record: BodyRecord, pose: Pose, scale: Floats) -> None:
        is_built = record.is_collidable and not record.sub_shapes
        colliders, volumes = self.colliders(record, pose, scale, record) if is_built else ([], [])
        record.colliders, settings = colliders, record.settings
        record.body.set_colliders(colliders, record.margin)
        if settings.type in SIMULATED and settings.mass > 0.0:
            at_origin = is_weighted_at_origin(settings, record.entity.definition)
            as_box = record.engine.has_bullet_shapes
            record.body.set_mass(settings.mass, volumes, at_origin, settings.inertia_factor, as_box)
        self.apply_settings(record)

    def apply_settings(self, record: BodyRecord) -> None:
        """Give Rapier those settings that need no new shape."""
        own, body = record.settings, record.body
        self.on_altered(record)
        self._on_settings(record)
        for each in record.bodies():
            self.apply_surface(record, each)
        if own.type in SIMULATED:
            moves = [not each for each in own.lock_location]
            can_rotate = own.type == "RIGID_BODY" and not record.is_emerging
            rotates = [can_rotate and not each for each in own.lock_rotation]
            dampings = own.linear_damping, own.angular_damping
            is_thin = any(shape.desc.kind == "trimesh" for shape, _ in record.colliders)
            body.set_motion(moves, rotates, dampings, own.is_fast or is_thin or own.bounce > 0.0)
            if own.gravity_factor != 1.0:
                body.set_gravity_scale(record.gravity_scale())
            speeds = record.plan.rest_speeds or self.rest[:2]
            body.set_sleep_thresholds(speeds, self.rest[2] * own.can_sleep)

    def on_altered(self, record: BodyRecord) -> None:
        """Note that it has another shape or can hit other things, or has gone."""
        for slots in self.altered:
            slots[record.entity.slot] = None

    def apply_surface(self, record: BodyRecord, body: RigidBody) -> None:
        own = record.settings
        is_sensor = own.type == "SENSOR"
        detects_all = is_sensor or own.type == "CHARACTER" or record.reports_contacts
        material = own.friction * min(own.friction_factors), own.bounce
        body.set_surface(material, self.groups(record), is_sensor, detects_all)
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
        bare = bare_geometry(definition, self.context.converted.engine)
        return self._bare.setdefault(bare.bounds.tobytes(), bare)

    def colliders(
        self, record: BodyRecord, pose: Pose, scale: Floats, root: BodyRecord
    ) -> tuple[list[Collider], list[Collider]]:
        """Its colliders and the volumes that hold its mass, in the space of `pose`.

        `root` is the outermost compound that it is a part of, or else itself.
        """
        colliders, volumes = list[Collider](), list[Collider]()
        definition, body_type = record.entity.definition, root.settings.type
        for part in self.parts_of(record):
            place, its_scale = decompose(part.transform)
            found = self.colliders(part, place, its_scale, root)
            for into, more in zip((colliders, volumes), found, strict=True):
                into += [(each, compose(relative(place, pose), at)) for each, at in more]
        is_only_parts = rigid_body_of(definition) or not definition.is_drawn
        if colliders and record.settings.shape == "COMPOUND" and is_only_parts:
            return colliders, volumes
        for own in record.borrowed_parts or self._own_shape(record, body_type):
            place, its_scale = _placed(own.matrix, scale)
            geometry, its_scale = _sized(own, its_scale, record)
            shape, volume, problem = self.shapes.fit(own.kind, geometry, its_scale, body_type)
            if not (record.is_implied or record.engine.has_bullet_shapes):
                self._report(
                    record, problem, is_hollow=own.kind == "MESH" and body_type == "SENSOR"
                )
            if shape:
                colliders.append((shape, compose(place, shape.desc.pose)))
                volumes.append((volume := volume or shape, compose(place, volume.desc.pose)))
        return colliders, volumes

    def parts_of(self, record: BodyRecord) -> list[BodyRecord]:
        """The objects whose shapes it joins to its own."""
        own, nodes = record.settings, self.context.graph.nodes
        if not (own.is_compound or own.shape == "COMPOUND"):
            return []
        below = (links.subtree if own.is_compound else links.children)(nodes, record.entity.slot)
        parts = (self.records.get(slot) for slot in sorted(map(int, below)))
        return [each for each in parts if each and each.compound is record]

    def _own_shape(self, record: BodyRecord, body_type: str) -> list[ShapePart]:
        kind, geometry = shape_kind(record, body_type), self.geometry(record)
        if kind not in PRIMITIVES:
            solid = self.solid_faces.of(geometry, record.entity.definition.object)
            if solid is not geometry and not len(solid.triangles):
                return []
            geometry = solid
        return [ShapePart(kind, record.settings.radius, geometry)]

    def _report(self, record: BodyRecord, problem: str, is_hollow: bool) -> None:
        definition = record.entity.definition
        if problem:
            self.context.report(definition, problem, "Give it some size, or set it to No Collision")
        if is_hollow:
            problem = "its shape is Mesh, so it senses only what crosses its surface"
            self.context.report(definition, problem, "Use a convex shape, or a compound of several")

    def groups(self, record: BodyRecord) -> tuple[int, int]:
        """The collision groups that it is in, and those that it collides with."""
        own, mask = self.context.masks.groups_of(record.entity), record.settings.mask
        if (collections := record.plan.collections) != 1:  # Bodies collide if they share one.
            return collections if own == 1 else own, collections & (mask | _BEYOND_THE_GROUPS)
        return own, mask


def _placed(matrix: Floats | None, scale: Floats) -> tuple[Pose, Floats]:
    """The pose and the scale of a shape that has that matrix, in a body with this scale."""
    if matrix is None:
        return IDENTITY, scale
    linear, (x, y, z) = scale @ matrix[:3, :3], (scale @ matrix[:3, 3]).tolist()
    rotation = Matrix(linear.tolist()).to_4x4().decompose()[1]
    pose = (x, y, z), (rotation.w, *triple(rotation))
    return pose, np.array(rotation.to_matrix()).T @ linear


def _sized(part: ShapePart, scale: Floats, record: BodyRecord) -> tuple[Geometry, Floats]:
    """The geometry to fit a shape to, and its scale."""
    if part.kind in PRIMITIVES and record.engine.has_bullet_shapes:
        u, v, w = np.linalg.norm(scale, axis=0).tolist()
        size = bullet_size(part, (u, v, w), record.engine)
        return _UNIT_CUBE, np.diag(np.copysign(size, np.diag(scale)))
    if part.kind == "SPHERE" and part.radius:
        return _UNIT_CUBE, scale * part.radius
    return part.geometry, scale


def is_fitted(record: BodyRecord) -> bool:
    """Whether its shape is fitted to its own geometry, and to nothing else."""
    own = record.settings
    if own.is_compound or own.shape == "COMPOUND" or record.borrowed_parts:
        return False
    if record.engine.has_bullet_shapes:
        return shape_kind(record, own.type) not in PRIMITIVES
    return not (own.shape == "SPHERE" and own.radius)


def shape_kind(record: BodyRecord, body_type: str) -> str:
    return collision_shapes.shape_kind(record.settings, record.entity.definition, body_type)
