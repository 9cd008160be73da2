"""The bodies of one object's pieces. Only those near something that can run into them have one."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ...blend.convert.geometry import Geometry
from ...core.arrays import Floats, Ints
from ...core.maths.rotations import quaternions_of
from ...core.spatial.oriented_boxes import transformed_boxes
from .body_record import BodyRecord
from .modes import TICKS_TO_REST
from .neighbourhoods import Neighbourhoods
from .pose_sync import is_jump
from .rapier import IDENTITY, ImpulseJoint, Pose, RigidBody, Shape
from .sub_shapes import Pieces, cropped, triangles_near

if TYPE_CHECKING:
    from .physics import Physics

# A sensor only has to find the object, so a large one is given just the pieces nearest its middle.
_MOST_SENSED = 64
# A piece that bends needs a new shape in every tick. With more triangles than this, it is quicker
# to find those near something and leave out the rest.
_MOST_UNCROPPED = 256
_UNMOVED = 1e-6
# Scales that agree to this many digits share a shape. float32 matrices differ in the seventh.
_DIGITS = 4


@dataclass(eq=False, slots=True)
class PieceBody:
    body: RigidBody
    world: Floats
    stride: float = 0.0  # The length of its last step, and that step's tick.
    stepped_at: int = 0
    shape: Geometry | None = None
    stretch: Any = 0.0
    triangles: Ints | None = None  # Those of its shape that it has, if it is cropped.
    colliders: list[tuple[Shape, Pose]] = field(default_factory=list)


class SubShapeBodies:
    def __init__(self, physics: Physics, record: BodyRecord, pieces: Pieces) -> None:
        self._physics, self._record, self.sub_shapes = physics, record, pieces
        self.root_body = record.root_body  # With which they do not collide.
        self.bodies: dict[int, PieceBody] = {}  # By row.
        self.moved_at: dict[PieceBody, int] = {}  # Those that are kinematic.
        self._world: Floats = np.full((4, 4), np.nan)  # The object's matrix, as they have it.
        self._near: dict[int, Ints] = {}  # By slot: the rows in its neighbourhood.

    def update(
        self, around: Neighbourhoods, renewed: list[int], pieces: Pieces | None = None
    ) -> None:
        """Follow the object, those neighbourhoods, and new `pieces`."""
        world = self._physics.context.graph.nodes.world[self._record.entity.slot]
        if has_moved := bool(pieces) or not np.array_equal(world, self._world):
            self._world, self._near, renewed = world.copy(), {}, around.slots()
        before, self.sub_shapes = self.sub_shapes, pieces or self.sub_shapes
        if (renewed and self._look(around, renewed)) or has_moved:
            rows = np.unique(np.concatenate([np.empty(0, np.intp), *self._near.values()])).tolist()
            if pieces:
                self._renumber(before, rows)
            self._keep(around, rows, has_moved)

    def rest_the_still(self) -> None:
        long_ago = self._tick() - TICKS_TO_REST
        for body in [each for each, at in self.moved_at.items() if at < long_ago]:
            del self.moved_at[body]
            body.body.set_mode("fixed")

    def clear(self) -> None:
        while self.bodies:
            self._remove(self.bodies.popitem()[1])

    def _look(self, around: Neighbourhoods, slots: list[int]) -> bool:
        """Find the pieces near those slots. Says whether there are or were any."""
        had = [self._near.pop(slot) for slot in slots if slot in self._near]
        pieces, count, (low, high) = (
            self.sub_shapes,
            len(self._near),
            self.sub_shapes.geometry.bounds,
        )
        slots = [slot for slot in slots if around.has_one[slot]]
        boxes = transformed_boxes(np.linalg.pinv(self._world).astype(float), around.boxes[slots])
        for place in np.flatnonzero(((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1)):
            slot, rows = slots[place], pieces.near(box := boxes[place])
            record = self._physics.records[slot]
            if len(rows) > _MOST_SENSED and record.settings.type == "SENSOR":
                gaps = pieces.boxes[rows].sum(axis=1) - box.sum(axis=0)
                if record.trail is not None:  # Then it is those nearest its path.
                    way = np.linalg.pinv(self._world)[:3, :3] @ record.trail
                    gaps = gaps - np.outer(gaps @ way, way) / max(way @ way, _UNMOVED)
                shares = (np.abs(gaps) / np.maximum(box[1] - box[0], _UNMOVED)).max(axis=1)
                rows = rows[np.argsort(shares, kind="stable")[:_MOST_SENSED]]
            self._near[slot] = rows
        return bool(had) or len(self._near) > count

    def _renumber(self, before: Pieces, rows: list[int]) -> None:
        """Pieces can come and go, and the others then get other numbers.

        So a body goes to the piece that is where it is. Failing that it keeps its number, or if
        the count has changed, it goes to the nearest piece.
        """
        left, self.bodies, boxes = self.bodies, {}, self.sub_shapes.boxes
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
        for body in left.values():
            self._remove(body)

    def _keep(self, around: Neighbourhoods, rows: list[int], have_moved: bool) -> None:
        """Have bodies for just those rows, where the pieces now are."""
        wanted, bodies = set(rows), self.bodies
        for row in [row for row in bodies if row not in wanted]:
            self._remove(bodies.pop(row))
        lacking = (row for row in rows if row not in bodies or bodies[row].triangles is not None)
        if not (due := rows if have_moved else list(lacking)):
            return
        found = [
            self.sub_shapes.piece(row, bodies[row].shape if row in bodies else None) for row in due
        ]
        worlds = self._world @ np.array([matrix for _, matrix in found])
        for row, (shape, _), world, pose, stretch in zip(
            due, found, worlds, *_split(worlds), strict=True
        ):
            if row in bodies:
                self._move(bodies[row], world, pose)
            else:
                bodies[row] = PieceBody(self._new_rigid(pose), world)
            self._shape(bodies[row], shape, stretch, self._needed(around, row, shape))

    def _needed(self, around: Neighbourhoods, row: int, shape: Geometry) -> Ints | None:
        """The triangles of a large piece that has bent. None stands for all."""
        body = self.bodies[row]
        has_bent = body.triangles is not None or (body.shape and body.shape is not shape)
        if not has_bent or self.sub_shapes.is_one_shape or len(shape.triangles) <= _MOST_UNCROPPED:
            return None
        boxes = around.boxes[[slot for slot, rows in self._near.items() if row in rows]]
        inverse = np.linalg.pinv(body.world).astype(float)
        return triangles_near(shape, transformed_boxes(inverse, boxes))

    def _new_rigid(self, pose: Pose) -> RigidBody:
        rigid = RigidBody(self._physics.simulation, self._record.entity.slot)
        rigid.teleport(pose)
        if self.root_body:
            ImpulseJoint(self.root_body.body, rigid, (IDENTITY, IDENTITY), ()).set_collides(False)
        return rigid

    def _shape(
        self, body: PieceBody, shape: Geometry, stretch: Floats, triangles: Ints | None
    ) -> None:
        change = np.abs(stretch - body.stretch).max()
        is_same = shape is body.shape and (
            triangles is None or np.array_equal(triangles, np.asarray(body.triangles))
        )
        if not is_same or change > 10.0**-_DIGITS * np.abs(stretch).max():
            builder, record = self._physics.builder, self._record
            needed = shape if triangles is None else cropped(shape, triangles)
            solid = builder.fit(record, needed, stretch).solid
            body.shape, body.stretch, body.triangles = shape, stretch, triangles
            body.colliders = [(solid, solid.desc.pose)] if solid else []
            body.body.set_solids(body.colliders)
            builder.tune_surface(record, body.body)

    def _move(self, body: PieceBody, world: Floats, pose: Pose) -> None:
        if np.abs(world - body.world).max() <= _UNMOVED:
            return
        before = body.stride if body.stepped_at == self._tick() - 1 else 0.0
        body.stride, body.world = math.dist(pose[0], body.world[:3, 3]), world
        body.stepped_at = self._tick()
        if is_jump(body.stride, before):  # As another body, so that it takes nothing along.
            self._remove(body)
            body.body, body.shape = self._new_rigid(pose), None
            return
        if body not in self.moved_at:
            body.body.set_mode("kinematic")
        body.body.glide_to(pose)
        self.moved_at[body] = self._tick()

    def _tick(self) -> int:
        return self._physics.context.clock.tick

    def _remove(self, body: PieceBody) -> None:
        self.moved_at.pop(body, None)
        body.body.remove()


def _split(worlds: Floats) -> tuple[list[Pose], Floats]:
    """Their poses, and the scale, mirror and shear that are left for their shapes."""
    turns, stretches = np.linalg.qr(worlds[:, :3, :3])
    signs = np.where(np.diagonal(stretches, 0, 1, 2) < 0.0, -1.0, 1.0)
    signs[:, 2] = np.sign(np.linalg.det(turns)) * signs[:, 0] * signs[:, 1]
    turns, stretches = turns * signs[:, None], stretches * signs[:, :, None]
    sizes = np.abs(stretches).max(axis=(1, 2), keepdims=True)
    units = 10.0 ** np.floor(np.log10(np.maximum(sizes, 1e-30)))
    poses = zip(worlds[:, :3, 3].tolist(), quaternions_of(turns).tolist(), strict=True)
    return list(poses), (stretches / units).round(_DIGITS) * units
