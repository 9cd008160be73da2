"""A fat bounding box for each body that can hit static shapes, renewed as it nears the edge."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.graph import SceneGraph
from ...core.spatial.oriented_boxes import transformed_boxes
from .body_record import BodyRecord, Records
from .pose_sync import grow_arrays
from .poses import decompose
from .rapier import bounds_of_colliders

# Metres. The margin holds what is not foreseen: a step down, a small move by logic, a
# sudden push. With more slack a box is renewed less often, but holds more.
_MARGIN, _SLACK = 1.0, 0.5
_OUTWARD = np.array([[-1.0], [1.0]])


class FatBoxes:
    def __init__(self, graph: SceneGraph, records: Records) -> None:
        self._graph, self._records, self._serial = graph, records, 0
        self.changed = dict.fromkeys(records)  # The slots of those rebuilt, altered or gone.
        # By slot.
        self.has_box = np.empty(0, bool)
        self._bounds: Floats = np.empty((0, 2, 3))  # Of its colliders, with its scale built in.
        self._inverse_scale: Floats = np.empty((0, 3, 3))
        self.boxes: Floats = np.empty((0, 2, 3))  # In the world.

    def update(self, moving: Iterable[int], dt: float) -> list[int]:
        """Renew the boxes. Returns the slots whose box is new, or that have one no longer."""
        nodes = self._graph.nodes
        if len(self.has_box) < len(nodes.alive):
            grow_arrays(self, len(nodes.alive))
        changed, self.changed = list(self.changed), {}
        gone = [slot for slot in changed if self.has_box[slot]]
        for slot in changed:
            self._fit(slot)
        is_due, self._serial = nodes.stamp > self._serial, nodes.serial
        is_due[changed] = is_due[list(moving)] = True
        slots = np.flatnonzero(is_due & self.has_box)
        matrices = nodes.world[slots]
        matrices[:, :3, :3] = matrices[:, :3, :3] @ self._inverse_scale[slots]
        needed = transformed_boxes(matrices, self._bounds[slots]) + _OUTWARD * _MARGIN
        steps = np.reshape([_step(self._records[slot], dt) for slot in slots.tolist()], (-1, 3))
        needed += np.stack((steps.clip(max=0.0), steps.clip(min=0.0)), axis=1)
        is_new = ((needed - self.boxes[slots]) * _OUTWARD > 0.0).any(axis=(1, 2))
        self.boxes[slots[is_new]] = needed[is_new] + _OUTWARD * _SLACK
        return [*slots[is_new].tolist(), *(slot for slot in gone if not self.has_box[slot])]

    def _fit(self, slot: int) -> None:
        record = self._records.get(slot)
        self.has_box[slot] = bool(record and record.colliders and _can_hit_static(record))
        if record and self.has_box[slot]:
            points = np.array([*bounds_of_colliders(record.colliders), *record.wheel_rays])
            self._bounds[slot] = points.min(axis=0), points.max(axis=0)
            self._inverse_scale[slot] = np.linalg.pinv(decompose(record.transform)[1])
            self.boxes[slot] = -_OUTWARD * np.inf


def _can_hit_static(record: BodyRecord) -> bool:
    own = record.settings
    if record.is_ghost:
        return record.mode == "dynamic"
    if own.type == "SENSOR":
        return own.senses_static
    return own.type != "STATIC" or record.reports_contacts


def _step(record: BodyRecord, dt: float) -> Any:
    """The vector from its entity to the other end of this tick's move."""
    if record.sweep_start is not None and record.is_trigger:
        return record.sweep_start
    if record.mode == "character" and record.character:
        return record.character.expected_velocity() * dt
    if record.mode == "dynamic":
        x, y, z = record.body.velocity(False)
        return x * dt, y * dt, z * dt
    return np.subtract(record.body.pose()[0], record.transform.world_position())
