"""A fat bounding box for each body that can hit others, renewed as it nears the edge."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.maths.matrices import transformed_boxes
from ...core.maths.vectors import lengths
from .body_builder import BodyBuilder
from .body_record import BodyRecord
from .pose_sync import grow_arrays
from .poses import decompose
from .rapier import bounds_of_colliders

# Metres. The margin holds what is not foreseen: a small move by logic, or a sudden push. The narrow
# one is for what costs time in every tick that it is near.
WIDE_MARGIN, NARROW_MARGIN = 1.0, 0.4
_SLACK = 0.5  # Of the margin. With more, a box is renewed less often, but holds more.
_BELOW_STEP = 0.1  # Metres that a character's sweeps go beyond the height of a step.
OUTWARD = np.array([[-1.0], [1.0]])


class FatBoxes:
    """It is brought up to date only in the ticks in which something needs it."""

    def __init__(self, builder: BodyBuilder, margin: float) -> None:
        self._builder, self._records = builder, builder.records
        self._graph, self._serial = builder.context.graph, 0
        self._margin, self._changed = margin, dict[int, None]()
        builder.altered.append(self._changed)
        # By slot.
        self.has_box = np.empty(0, bool)
        self.hits_static = np.empty(0, bool)  # All but the sensors that ignore static objects.
        self.groups: Ints = np.empty(
            (0, 2), np.int64
        )  # Those it is in, and those it collides with.
        self._roots: Ints = np.empty(0, np.intp)  # The slot of its root body, or else its own.
        self._bounds: Floats = np.empty((0, 2, 3))  # Of its colliders, with its scale built in.
        self._inverse_scale: Floats = np.empty((0, 3, 3))
        self._margins: Floats = np.empty((0, 1, 1))
        self._centres: Floats = np.empty((0, 3))  # The rest are in the world.
        self.paths: Floats = np.empty((0, 2, 3))  # Round its foreseen move, with no margin.
        self.boxes: Floats = np.empty((0, 2, 3))

    def update(self, moving: Iterable[int], dt: float) -> list[int]:
        """Renew the boxes. Returns the slots whose box is new, or that have one no longer."""
        nodes = self._graph.nodes
        if len(self.has_box) < len(nodes.alive):
            grow_arrays(self, len(nodes.alive))
        changed = list(self._changed)
        self._changed.clear()
        gone = [slot for slot in changed if self.has_box[slot]]
        for slot in changed:
            self._fit(slot)
        is_due, self._serial = nodes.stamp > self._serial, nodes.serial
        is_due[changed] = is_due[list(moving)] = True
        slots = np.flatnonzero(is_due & self.has_box)
        matrices = nodes.world[slots]
        matrices[:, :3, :3] = matrices[:, :3, :3] @ self._inverse_scale[slots]
        needed = transformed_boxes(matrices, self._bounds[slots])
        # Logic, or a platform, is likely to move it as it last did.
        centres = (needed[:, 0] + needed[:, 1]) / 2
        ahead = np.nan_to_num(centres - self._centres[slots]).clip(-WIDE_MARGIN, WIDE_MARGIN)
        steps = np.reshape([_step(self._records[slot], dt) for slot in slots.tolist()], (-1, 3))
        needed[:, 0] += np.minimum(steps, ahead).clip(max=0.0)
        needed[:, 1] += np.maximum(steps, ahead).clip(min=0.0)
        self._centres[slots], self.paths[slots] = centres, needed
        needed += OUTWARD * self._margins[slots]
        is_new = ((needed - self.boxes[slots]) * OUTWARD > 0.0).any(axis=(1, 2))
        self.boxes[slots[is_new]] = needed[is_new] + OUTWARD * _SLACK * self._margin
        return [*slots[is_new].tolist(), *(slot for slot in gone if not self.has_box[slot])]

    def overlaps(self, slots: Ints, boxes: Floats) -> tuple[Ints, Ints]:
        """The pairs of a row of `boxes` and a slot whose fat box overlaps it, by sweep and prune.

        Each box is that of one of `slots`, which nothing with the same root body can hit.
        """
        if not len(others := np.flatnonzero(self.has_box)):
            return others, others
        axis = np.ptp(self.boxes[others, 0], axis=0).argmax()
        others = others[np.argsort(self.boxes[others, 0, axis], kind="stable")]
        fat = self.boxes[others]
        firsts = np.maximum.accumulate(fat[:, 1, axis]).searchsorted(boxes[:, 0, axis])
        counts = (fat[:, 0, axis].searchsorted(boxes[:, 1, axis], "right") - firsts).clip(0)
        rows = np.arange(len(boxes)).repeat(counts)
        columns = np.arange(len(rows)) + (firsts + counts - counts.cumsum()).repeat(counts)
        for each in (axis + 1) % 3, (axis + 2) % 3, axis:
            is_pair = boxes[:, 0, each][rows] <= fat[:, 1, each][columns]
            is_pair &= boxes[:, 1, each][rows] >= fat[:, 0, each][columns]
            rows, columns = rows[is_pair], columns[is_pair]
        is_pair = self._roots[slots[rows]] != self._roots[others[columns]]
        return rows[is_pair], others[columns[is_pair]]

    def _fit(self, slot: int) -> None:
        record = self._records.get(slot)
        self.has_box[slot] = self.hits_static[slot] = False
        if record:
            self._roots[slot] = (record.root_body or record).entity.slot
        if record and record.colliders:
            self.hits_static[slot] = hits_static = _can_hit_static(record)
            self.has_box[slot] = hits_static or record.settings.type == "SENSOR"
        if record and self.has_box[slot]:
            self.groups[slot] = self._builder.groups(record)
            points = np.array([*bounds_of_colliders(record.colliders), *record.wheel_rays])
            self._bounds[slot] = points.min(axis=0), points.max(axis=0)
            self._inverse_scale[slot] = np.linalg.pinv(decompose(record.transform)[1])
            step = record.settings.step_height + _BELOW_STEP if record.character else 0.0
            self._margins[slot] = max(self._margin, step)
            self._centres[slot], self.boxes[slot] = np.nan, -OUTWARD * np.inf


def round_boxes(boxes: Floats) -> Floats:
    """The boxes round their bounding spheres, which hold any primitive that is fitted to them."""
    lows, highs = boxes[:, 0], boxes[:, 1]
    centres, radii = (lows + highs) / 2, lengths(highs - lows)[:, None] / 2
    return np.stack((centres - radii, centres + radii), axis=1)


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
