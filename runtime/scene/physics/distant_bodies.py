"""Static bodies that move far from all that can hit them, of which Rapier is told nothing.

Each of a crowd's bone children is one, and to move it in Rapier takes a call from Python.
"""

import math

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.maths.matrices import split_rotation, transformed_boxes
from ...core.maths.rotations import quaternion_product, quaternions_of
from ...core.maths.scalar_rotation import Quat, Triple, conjugate
from ...core.maths.vectors import lengths
from .body_builder import is_fitted
from .body_record import BodyRecord, Records
from .context import PhysicsContext
from .fat_boxes import FatBoxes, round_boxes
from .joints import Joints
from .modes import IDLE_TICKS
from .pose_sync import UNMOVED, PoseSync, grow_arrays, is_jump
from .rapier import Pose

# Fewer cost less to move than it does to find what is near them: this many, and for each dynamic
# body, whose fat box must be kept, this many more.
_FEWEST, _PER_BODY = 16, 0.5
_FIRST_STEPS = 2  # Those of a flight, which sensors sweep a tick late.


class DistantBodies:
    """Takes such bodies' colliders out of Rapier, and finds those that are needed again."""

    def __init__(
        self, context: PhysicsContext, records: Records, pose_sync: PoseSync, joints: Joints
    ) -> None:
        self._graph, self._records = context.graph, records
        self._pose_sync, self._joints = pose_sync, joints
        self._serial = self._step = self._count = 0
        self._movers: Ints | None = None  # Of this step, if they are enough to look at.
        # By slot.
        self._is_candidate = np.empty(0, bool)
        self._is_distant = np.empty(0, bool)
        self._bounds: Floats = np.empty((0, 2, 3))  # Of its geometry.
        self._world: Floats = np.empty((0, 3, 4))  # Its matrix, and that before its last move.
        self._before: Floats = np.empty((0, 3, 4))
        self._boxes: Floats = np.empty((0, 2, 3))  # In the world, round all of that move.
        self._moved_at: Ints = np.empty(0, np.int64)
        self._lengths: Floats = np.empty((0, 2))  # Of that move, and of the step before's.
        self._kept_until: Ints = np.empty(0, np.int64)  # The last step that it must be there for.

    def track(self, record: BodyRecord) -> None:
        """Take on a body that has just been built."""
        nodes, slot, own = self._graph.nodes, record.entity.slot, record.settings
        if len(self._is_candidate) < len(nodes.alive):
            grow_arrays(self, len(nodes.alive))
        if not self._is_candidate[slot]:
            self._world[slot], self._moved_at[slot] = nodes.world[slot, :3], -1
            self._kept_until[slot] = 0
        self.remove(record)
        if own.type == "STATIC" and is_fitted(record) and (record.colliders or record.sub_shapes):
            # Sub-shapes have bodies of their own, so nothing is near the one that they stand for.
            bounds = record.geometry.bounds if record.geometry and record.colliders else np.nan
            self._is_candidate[slot], self._bounds[slot] = True, bounds

    def remove(self, record: BodyRecord) -> None:
        if (slot := record.entity.slot) < len(self._is_candidate):
            self._count -= record.distant is not None
            self._is_candidate[slot] = self._is_distant[slot] = False
        record.distant = None

    def find_movers(self, dynamic_count: int) -> bool:
        """Note this step's moves. Returns whether `update` has anything to do."""
        nodes, self._step, self._movers = self._graph.nodes, self._step + 1, None
        if self._serial != nodes.serial:
            is_due = nodes.stamp[: len(self._is_candidate)] > self._serial
            self._serial = nodes.serial
            if len(slots := np.flatnonzero(is_due & self._is_candidate)):
                moved = self._note_moves(slots)
                are_many = len(moved) >= _FEWEST + _PER_BODY * dynamic_count
                self._movers = moved if self._count or are_many else None
        return bool(self._count) or self._movers is not None

    def update(self, fat: FatBoxes) -> list[BodyRecord]:
        """Take out the movers that nothing is near. Returns the records to build again."""
        is_tested = self._is_distant.copy()
        if (movers := self._movers) is not None:
            is_tested[movers], self._boxes[movers] = True, self._swept_boxes(movers)
        slots = np.flatnonzero(is_tested)
        rows, others = fat.overlaps(slots, self._boxes[slots])
        self._kept_until[slots[rows[fat.hits_static[others]]]] = self._step + IDLE_TICKS
        is_needed = (self._kept_until[slots] >= self._step) | fat.has_box[slots]
        is_distant, is_synced = self._is_distant[slots], self._pose_sync.is_synced[slots]
        if len(leaving := slots[~is_distant & ~is_needed]):
            joined = {end for joint in self._joints.all for end in joint.ends}
            for record in map(self._records.__getitem__, leaving.tolist()):
                if record not in joined:
                    self._take_out(record)
        back = slots[is_distant & (is_needed | is_synced)]  # A new joint has it synced.
        return [self._records[slot] for slot in back.tolist()]

    def pose_before(self, record: BodyRecord, pose: Pose) -> Pose | None:
        """Where it has come from in this step. None if it stands still or was teleported."""
        slot = record.entity.slot
        if self._moved_at[slot] != self._step or is_jump(*self._lengths[slot]):
            return None
        rotation = quaternion_product(conjugate(self._rotation(slot)), pose[1])
        return tuple(self._before[slot, :, 3].tolist()), rotation

    def velocity(self, record: BodyRecord, is_angular: bool, point: Triple | None = None) -> Triple:
        """As Rapier would have it from the last step: of that point, or else of its origin."""
        slot, dt = record.entity.slot, record.body.simulation.dt
        if self._moved_at[slot] != self._step or is_jump(*self._lengths[slot]):
            return 0.0, 0.0, 0.0
        (w, *axis), origin = self._rotation(slot), self._world[slot, :, 3]
        angles = np.multiply(axis, 2.0 * math.acos(min(w, 1.0)) / (math.hypot(*axis) or 1.0))
        step = origin - self._before[slot, :, 3] + np.cross(angles, (point or origin) - origin)
        x, y, z = ((angles if is_angular else step) / dt).tolist()
        return x, y, z

    def _note_moves(self, slots: Ints) -> Ints:
        worlds, before = self._graph.nodes.world[slots, :3], self._world[slots]
        has_moved = np.abs(worlds - before).reshape(-1, 12).max(axis=1) > UNMOVED
        if not has_moved.all():
            slots, worlds, before = slots[has_moved], worlds[has_moved], before[has_moved]
        goes_on = self._moved_at[slots] == self._step - 1
        self._lengths[slots, 1] = self._lengths[slots, 0] * goes_on
        self._lengths[slots, 0] = lengths(worlds[:, :, 3] - before[:, :, 3])
        self._world[slots], self._before[slots], self._moved_at[slots] = worlds, before, self._step
        starting = slots[~goes_on & ~self._is_distant[slots]]
        self._kept_until[starting] = self._kept_until[starting].clip(self._step + _FIRST_STEPS - 1)
        return slots

    def _swept_boxes(self, slots: Ints) -> Floats:
        """Boxes round the path of their bounding spheres, which hold every kind of shape."""
        worlds, bounds = self._world[slots], self._bounds[slots]
        boxes, back = round_boxes(transformed_boxes(worlds, bounds)), self._before[slots] - worlds
        middles = (bounds[:, 0] + bounds[:, 1]) / 2
        steps = np.einsum("nij,nj->ni", back[:, :, :3], middles) + back[:, :, 3]
        boxes[:, 0] += np.minimum(steps, 0.0)
        boxes[:, 1] += np.maximum(steps, 0.0)
        return boxes

    def _take_out(self, record: BodyRecord) -> None:
        slot, record.distant = record.entity.slot, self
        self._is_distant[slot], self._pose_sync.is_synced[slot] = True, False
        self._count += 1
        record.body.set_colliders([])
        record.body.set_enabled(False)

    def _rotation(self, slot: int) -> Quat:
        """That of its last move, the short way round."""
        now, before = split_rotation(np.stack((self._world[slot], self._before[slot]))[..., :3])[0]
        rotation = quaternions_of((now @ before.T)[None])[0]
        w, x, y, z = (rotation * math.copysign(1.0, rotation[0])).tolist()
        return w, x, y, z
