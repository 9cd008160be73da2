"""The bodies of one object's sub-shapes. Only those within another body's fat box have one."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...blend.convert.geometry import Geometry
from ...core.arrays import Floats, Ints
from ...core.maths.matrices import affine_inverse, split_rotation, transformed_boxes
from ...core.maths.rotations import quaternions_of
from .body_builder import BodyBuilder, shape_kind
from .body_record import BodyRecord
from .deformed_parts import DeformedParts
from .fat_boxes import FatBoxes
from .modes import IDLE_TICKS
from .pose_sync import is_jump
from .rapier import Collider, ImpulseJoint, Pose, RigidBody
from .sub_shapes import SubShapes, cropped, triangles_near

# A sensor only has to find the object, so a large one is given just the sub-shapes nearest it.
_MAX_SENSED = 64
# A sub-shape that deforms is built again in every tick. With more triangles than this, it is
# quicker to find those near something and leave out the rest.
_MAX_UNCROPPED = 256
_UNMOVED = 1e-6
# Scales that agree to this many digits share a shape. float32 matrices differ in the seventh.
_DIGITS = 4


@dataclass(eq=False, slots=True)
class SubShapeBody:
    """The body of one sub-shape, and what that was last built from."""

    body: RigidBody
    world: Floats
    last_step: float = 0.0  # Its length, and then its tick.
    stepped_at: int = 0
    shape: Geometry | None = None
    scale: Any = 0.0
    triangles: Ints | None = None  # Those of its shape that it has, if it is cropped.
    colliders: list[Collider] = field(default_factory=list)


class SubShapeBodies:
    """Adds, moves and removes the bodies of one object's sub-shapes."""

    def __init__(self, builder: BodyBuilder, record: BodyRecord, shapes: SubShapes) -> None:
        self._builder, self._record, self.shapes = builder, record, shapes
        self._clock = builder.context.clock
        self.root_body = record.root_body  # With which they do not collide.
        self.bodies: dict[int, SubShapeBody] = {}  # By row.
        self.moved_at: dict[SubShapeBody, int] = {}  # Those that are kinematic.
        self._world: Floats = np.full((4, 4), np.nan)  # The object's matrix, as they have it.
        self._near: dict[int, Ints] = {}  # By slot: the rows in its fat box.

    def update(
        self,
        fat: FatBoxes,
        renewed: list[int],
        shapes: SubShapes | None = None,
        among: list[int] | None = None,
    ) -> None:
        """Follow the object, the renewed fat boxes, and new `shapes`.

        `among` are the only slots that can be near, if that is known.
        """
        world = self._builder.context.graph.nodes.world[self._record.entity.slot]
        if has_moved := bool(shapes) or not np.array_equal(world, self._world):
            self._world, self._near = world.copy(), {}
            renewed = np.flatnonzero(fat.hits_static).tolist() if among is None else among
        elif among is not None:
            kept = set(among).difference(renewed)
            renewed = [slot for slot in {**self._near, **dict.fromkeys(among)} if slot not in kept]
        before, self.shapes = self.shapes, shapes or self.shapes
        if (renewed and self._find_near(fat, renewed)) or has_moved:
            rows = np.unique(np.concatenate([np.empty(0, np.intp), *self._near.values()])).tolist()
            if shapes and not isinstance(shapes, DeformedParts):  # Those keep their numbers.
                self._renumber(before, rows)
            self._keep(fat, rows, has_moved)

    def fix_idle(self) -> None:
        long_ago = self._clock.tick - IDLE_TICKS
        for sub in [each for each, at in self.moved_at.items() if at < long_ago]:
            del self.moved_at[sub]
            sub.body.set_mode("fixed")

    def clear(self) -> None:
        while self.bodies:
            self._remove(self.bodies.popitem()[1])

    def _find_near(self, fat: FatBoxes, slots: list[int]) -> bool:
        """Find the sub-shapes near those slots. Returns whether there are or were any."""
        had = [self._near.pop(slot) for slot in slots if slot in self._near]
        shapes, count, (low, high) = self.shapes, len(self._near), self.shapes.bounds
        slots = [slot for slot in slots if fat.hits_static[slot]]
        boxes = transformed_boxes(affine_inverse(self._world[None]), fat.boxes[slots])
        for place in np.flatnonzero(((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)):
            slot, rows = slots[place], shapes.near(box := boxes[place])
            record = self._builder.records[slot]
            if len(rows) > _MAX_SENSED and record.settings.type == "SENSOR":
                gaps = shapes.boxes[rows].sum(axis=1) - box.sum(axis=0)
                if record.sweep_start is not None:  # Then it is those nearest its path.
                    path = np.linalg.pinv(self._world)[:3, :3] @ record.sweep_start
                    gaps = gaps - np.outer(gaps @ path, path) / max(path @ path, _UNMOVED)
                distances = (np.abs(gaps) / np.maximum(box[1] - box[0], _UNMOVED)).max(axis=1)
                rows = rows[np.argsort(distances, kind="stable")[:_MAX_SENSED]]
            self._near[slot] = rows
        return bool(had) or len(self._near) > count

    def _renumber(self, before: SubShapes, rows: list[int]) -> None:
        """Match the bodies to new sub-shapes, whose numbers shift as some come and go.

        A body goes to the one that is where it is. Failing that it keeps its number, or if the
        count has changed, it goes to the nearest.
        """
        left, self.bodies, boxes = self.bodies, {}, self.shapes.boxes
        places = {before.boxes[row].tobytes(): row for row in left}
        for row in rows:
            if (old := places.pop(boxes[row].tobytes(), None)) is not None:
                self.bodies[row] = left.pop(old)
        rows = [row for row in rows if row not in self.bodies]
        if len(boxes) == len(before.boxes):
            self.bodies |= {row: left.pop(row) for row in rows if row in left}
        elif rows:
            boxes = boxes[rows]
            for old in list(left):
                gaps = np.abs(boxes - before.boxes[old]).max(axis=(1, 2))
                is_near = gaps.min() < np.ptp(before.boxes[old], axis=0).max() / 2
                if is_near and (row := rows[gaps.argmin()]) not in self.bodies:
                    self.bodies[row] = left.pop(old)
        for sub in left.values():
            self._remove(sub)

    def _keep(self, fat: FatBoxes, rows: list[int], have_moved: bool) -> None:
        """Have bodies for just those rows, where the sub-shapes now are."""
        wanted, bodies = set(rows), self.bodies
        for row in [row for row in bodies if row not in wanted]:
            self._remove(bodies.pop(row))
        lacking = (row for row in rows if row not in bodies or bodies[row].triangles is not None)
        if not (due := rows if have_moved else list(lacking)):
            return
        previous = [bodies[row].shape if row in bodies else None for row in due]
        found, worlds = self.shapes.placed(due, previous, self._world)
        placed = zip(due, found, worlds, *_decompose(worlds), strict=True)
        for row, shape, world, pose, scale in placed:
            if row in bodies:
                self._move(bodies[row], world, pose)
            else:
                bodies[row] = SubShapeBody(self._new_body(pose), world)
            self._fit(bodies[row], shape, scale, self._crop(fat, row, shape))

    def _crop(self, fat: FatBoxes, row: int, shape: Geometry) -> Ints | None:
        """The triangles to build of a large sub-shape that has deformed. None stands for all."""
        sub = self.bodies[row]
        has_deformed = sub.triangles is not None or (sub.shape and sub.shape is not shape)
        if not has_deformed or self.shapes.is_one_shape or len(shape.triangles) <= _MAX_UNCROPPED:
            return None
        boxes = fat.boxes[[slot for slot, rows in self._near.items() if row in rows]]
        inverse = np.linalg.pinv(sub.world).astype(float)
        return triangles_near(shape, transformed_boxes(inverse, boxes))

    def _new_body(self, pose: Pose) -> RigidBody:
        body = RigidBody(self._record.body.simulation, self._record.entity.slot)
        body.teleport(pose)
        if self.root_body:
            ImpulseJoint(self.root_body.body, body, collides=False)
        return body

    def _fit(self, sub: SubShapeBody, shape: Geometry, scale: Floats, crop: Ints | None) -> None:
        change = np.abs(scale - sub.scale).max()
        is_same = shape is sub.shape
        if is_same and crop is not None:
            is_same = np.array_equal(crop, np.asarray(sub.triangles))
        if not is_same or change > 10.0**-_DIGITS * np.abs(scale).max():
            builder, record, body_type = self._builder, self._record, self._record.settings.type
            needed = shape if crop is None else cropped(shape, crop)
            built = builder.shapes.fit(shape_kind(record, body_type), needed, scale, body_type)[0]
            sub.shape, sub.scale, sub.triangles = shape, scale, crop
            sub.colliders = [(built, built.desc.pose)] if built else []
            sub.body.set_colliders(sub.colliders)
            builder.apply_surface(record, sub.body)

    def _move(self, sub: SubShapeBody, world: Floats, pose: Pose) -> None:
        if np.abs(world - sub.world).max() <= _UNMOVED:
            return
        before = sub.last_step if sub.stepped_at == self._clock.tick - 1 else 0.0
        sub.last_step, sub.world = math.dist(pose[0], sub.world[:3, 3]), world
        sub.stepped_at = self._clock.tick
        if is_jump(sub.last_step, before):  # As another body, so that it takes nothing along.
            self._remove(sub)
            sub.body, sub.shape = self._new_body(pose), None
            return
        if sub not in self.moved_at:
            sub.body.set_mode("kinematic")
        sub.body.move_kinematic(pose)
        self.moved_at[sub] = self._clock.tick

    def _remove(self, sub: SubShapeBody) -> None:
        self.moved_at.pop(sub, None)
        sub.body.remove()


def _decompose(worlds: Floats) -> tuple[list[Pose], Floats]:
    """Their poses, and the scale, mirror and shear that are left for their shapes."""
    rotations, scales = split_rotation(worlds[:, :3, :3])
    sizes = np.abs(scales).max(axis=(1, 2), keepdims=True)
    units = 10.0 ** np.floor(np.log10(np.maximum(sizes, 1e-30)))
    poses = zip(worlds[:, :3, 3].tolist(), quaternions_of(rotations).tolist(), strict=True)
    return list(poses), (scales / units).round(_DIGITS) * units
