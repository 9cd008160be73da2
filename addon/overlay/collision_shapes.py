"""The Collision Shapes overlay: every collider as lines. What is still costs little."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...runtime.core.arrays import Floats32, Ints
from ...runtime.core.maths.scalar_rotation import rotation_rows
from ...runtime.scene.physics.poses import compose, decompose
from .lines import Colour, Lines
from .outlines import outline_of

if TYPE_CHECKING:
    from ...runtime.scene.physics.body_record import BodyRecord
    from ...runtime.scene.physics.physics import Physics
    from ...runtime.scene.physics.rapier import Pose, Shape
    from ...runtime.scene.physics.sub_shape_bodies import SubShapeBodies

COLOURS: dict[str, Colour] = {
    "fixed": (1.0, 1.0, 1.0, 0.8),
    "kinematic": (0.75, 0.3, 1.0, 1.0),
    "dynamic": (0.1, 1.0, 0.2, 1.0),
    "asleep": (0.1, 0.35, 1.0, 1.0),
    "sensor": (1.0, 0.85, 0.1, 1.0),
    "character": (1.0, 0.2, 0.1, 1.0),
}
# An outline with more ends than this stays on the GPU, and costs a draw call but no transform.
_MAX_MERGED = 512
_WIDTH = 1.5


class _Outline(NamedTuple):
    """The outlines of one body's colliders, in the space of its object."""

    colliders: Any  # The list that they were made from, which physics replaces and never changes.
    merged: Floats32
    large: list[tuple[Lines, Any]]  # Each with the matrix that places it.


class _Batch:
    """The outlines of all bodies in one state, which share a colour and a draw call."""

    def __init__(self, records: list[BodyRecord], bodies: list[_Outline], colour: Colour) -> None:
        self.colliders, self._colour = [each.colliders for each in bodies], colour
        self.slots = np.array([each.entity.slot for each in records])
        by_length: dict[int, list[int]] = {}
        for row, body in enumerate(bodies):
            by_length.setdefault(len(body.merged), []).append(row)
        by_length.pop(0, None)
        self._stacks = [
            (rows, np.stack([bodies[row].merged for row in rows])) for rows in by_length.values()
        ]
        self._large = [(row, *each) for row, body in enumerate(bodies) for each in body.large]
        self._matrices: Any = None
        self._lines: list[Lines] = []

    def lines(self, matrices: Floats32) -> list[Lines]:
        if not np.array_equal(matrices, self._matrices):
            self._matrices = matrices
            self._lines = [
                lines._replace(colour=self._colour, matrix=matrices[row] @ offset)
                for row, lines, offset in self._large
            ]
            if placed := [_transformed(ends, matrices[rows]) for rows, ends in self._stacks]:
                self._lines.append(_on_surface(np.concatenate(placed), self._colour))
        return self._lines


class CollisionShapes:
    """The collider outlines of one scene's physics, cached from frame to frame."""

    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        self._outlines: WeakKeyDictionary[Shape, Lines] = WeakKeyDictionary()
        self._bodies: dict[BodyRecord, _Outline] = {}
        self._batches: dict[str, _Batch] = {}

    def lines(self, matrices_of: Callable[[Ints], Floats32]) -> Iterator[Lines]:
        """The lines for this frame. `matrices_of` says where objects are drawn."""
        by_state: dict[str, list[BodyRecord]] = {}
        for record in self.physics.records.values():
            if record.colliders:
                by_state.setdefault(_state(record), []).append(record)
            elif record.sub_shapes:
                yield from self._sub_shapes(record, record.sub_shapes)
        if len(self._bodies) > 2 * len(self.physics.records):
            self._bodies = {key: each for key, each in self._bodies.items() if key.entity.alive}
        self._batches = {state: self._batch(state, each) for state, each in by_state.items()}
        for batch in self._batches.values():
            yield from batch.lines(matrices_of(batch.slots))

    def _sub_shapes(self, record: BodyRecord, sub_shapes: SubShapeBodies) -> Iterator[Lines]:
        for body in sub_shapes.bodies.values():
            is_moving = body in sub_shapes.moved_at and record.settings.type != "SENSOR"
            colour = COLOURS["kinematic" if is_moving else _state(record)]
            for shape, offset in body.colliders:
                matrix = _matrix(compose(body.body.pose(), offset))
                yield self._outline(shape)._replace(colour=colour, matrix=matrix)

    def _outline(self, shape: Shape) -> Lines:
        if shape not in self._outlines:
            self._outlines[shape] = _on_surface(outline_of(shape), COLOURS["fixed"])
        return self._outlines[shape]

    def _batch(self, state: str, records: list[BodyRecord]) -> _Batch:
        batch, colliders = self._batches.get(state), [each.colliders for each in records]
        is_as_long = batch is not None and len(batch.colliders) == len(colliders)
        if batch and is_as_long and all(map(operator.is_, batch.colliders, colliders)):
            return batch
        return _Batch(records, [self._body_outline(each) for each in records], COLOURS[state])

    def _body_outline(self, record: BodyRecord) -> _Outline:
        if (body := self._bodies.get(record)) and body.colliders is record.colliders:
            return body
        # A shape has its object's scale built in, and so has the matrix that will place it.
        unscale = np.linalg.pinv(decompose(record.transform)[1])
        merged, large = [np.empty((0, 3), np.float32)], []
        for shape, pose in record.colliders:
            lines, matrix = self._outline(shape), _matrix(pose)
            matrix[:3] = unscale @ matrix[:3]
            if len(lines.ends) > _MAX_MERGED:
                large.append((lines, matrix))
            else:
                merged.append(_transformed(lines.ends[None], matrix[None]))
        self._bodies[record] = _Outline(record.colliders, np.concatenate(merged), large)
        return self._bodies[record]


def _state(record: BodyRecord) -> str:
    if record.is_trigger:
        return "sensor"
    return "asleep" if record.mode == "dynamic" and record.body.is_asleep else record.mode


def _matrix(pose: Pose) -> Floats32:
    matrix = np.eye(4, dtype=np.float32)
    matrix[:3] = np.column_stack((rotation_rows(pose[1]), pose[0]))
    return matrix


def _on_surface(ends: Floats32, colour: Colour) -> Lines:
    return Lines(ends, colour, _WIDTH, is_on_surface=True, batch=[])


def _transformed(ends: Floats32, matrices: Floats32) -> Floats32:
    """Transform (K, N, 3) points by (K, 4, 4) matrices, into one list of points."""
    axes = np.ascontiguousarray(matrices[:, :3, :3].transpose(0, 2, 1))
    return np.asarray(ends @ axes + matrices[:, None, :3, 3]).reshape(-1, 3)
