"""The batched exchange of poses between the scene graph and Rapier."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints, grown
from ...core.graph import SceneGraph
from ...core.graph.relations import frames, has_frame
from ...core.maths.channels import CHANNELS, LOCATION, REST_CHANNELS
from ...core.maths.rotations import quaternions_of, store_rotations
from .body_record import BodyRecord, Records
from .local_channels import to_local
from .rapier import Pose, PoseReader

# A change in a matrix that is no more than the rounding of float32 poses.
UNMOVED = 1e-6
_UNSCALED = 1e-4
# A step is a jump, which pushes nothing, if it is this long and this many times the last tick's.
_SHORTEST_JUMP, _JUMP_RATIO = 1.0, 4.0
_DELTA_ROTATIONS = np.r_[CHANNELS["delta_rotation_euler"], CHANNELS["delta_rotation_quaternion"]]


def is_jump(length: Any, before: Any) -> Any:
    """Whether a step of that length is a jump after the one before. Also for arrays."""
    return (length > _SHORTEST_JUMP) & (length > _JUMP_RATIO * before)


def grow_arrays(holder: object, rows: int) -> None:
    """Give each array that is an attribute of `holder` that many rows."""
    for name, value in vars(holder).items():
        if isinstance(value, np.ndarray):
            setattr(holder, name, grown(value, rows))


class DynamicBatch:
    """The dynamic bodies, listed for as long as they stay the same."""

    def __init__(self, records: Collection[BodyRecord]) -> None:
        self.poses = PoseReader([each.body for each in records])
        self.slots = np.array([each.entity.slot for each in records], np.intp)
        self.rotates = np.array([each.settings.type == "RIGID_BODY" for each in records], bool)
        # An old engine's Dynamic bodies rotate too, from when logic first makes them.
        rows = np.flatnonzero(~self.rotates).tolist()
        listed = list(records) if rows else []
        self._upright = {r: listed[r] for r in rows if listed[r].engine.locks_only_stop_forces}

    def find_spinning(self) -> None:
        for row in [row for row, each in self._upright.items() if each.spins]:
            self.rotates[row] = True
            del self._upright[row]


class PoseSync:
    """Finds what logic and animation have moved, and writes back what Rapier has."""

    def __init__(self, graph: SceneGraph, records: Records) -> None:
        self._graph, self._records, self._serial = graph, records, 0
        # By slot.
        self._is_tracked = np.empty(0, bool)
        self.is_synced = np.empty(0, bool)  # Rapier has a use for its pose.
        self._known: Floats = np.empty((0, 3, 4))  # The world matrix that Rapier has.
        self._scale: Floats = np.empty((0, 3, 3))
        self._inverse_scale: Floats = np.empty((0, 3, 3))
        self._last_step: Floats = np.empty(0)  # Its length, and then its tick.
        self._stepped_at: Ints = np.empty(0, np.int64)
        self._own_stamps: Ints = np.empty(0, np.int64)

    def track(self, slot: int, scale: Floats, is_synced: bool) -> None:
        """Note that Rapier has been given its pose, and a shape with that scale."""
        nodes = self._graph.nodes
        if len(self._is_tracked) < len(nodes.alive):
            grow_arrays(self, len(nodes.alive))
        if not self._is_tracked[slot]:
            self._is_tracked[slot], self._last_step[slot] = True, 0.0
        self._known[slot], self._scale[slot] = nodes.world[slot, :3], scale
        self.is_synced[slot] = is_synced
        try:
            self._inverse_scale[slot] = np.linalg.inv(scale)
        except np.linalg.LinAlgError:  # Every move will then look like a change of scale.
            self._inverse_scale[slot] = 0.0

    def remove(self, slot: int) -> None:
        if slot < len(self._is_tracked):
            self._is_tracked[slot] = self.is_synced[slot] = False

    def teleport(self, record: BodyRecord) -> None:
        """Tell Rapier where one body is, since logic may have moved it after the last step."""
        transform, slot = record.transform, record.entity.slot
        if has_frame(self._graph.nodes, slot):
            world = np.reshape(transform.world_matrix(), (3, 4))
            axes = world[:, :3] @ self._inverse_scale[slot]
            record.body.teleport((world[:, 3].tolist(), quaternions_of(axes[None])[0].tolist()))
        else:
            record.body.teleport((transform.world_position(), transform.world_rotation()))

    def recomputed(self) -> Ints:
        """The tracked slots whose world matrix was recomputed since this was last asked."""
        nodes, count = self._graph.nodes, len(self._is_tracked)
        since, self._serial = self._serial, nodes.serial
        if since == nodes.serial:
            return np.empty(0, np.intp)
        return np.flatnonzero((nodes.stamp[:count] > since) & self._is_tracked)

    def moves(self, slots: Ints, tick: int) -> Iterator[tuple[BodyRecord, Pose | None, bool]]:
        """For each that others have moved: its pose, or None if rescaled, and if it jumped."""
        is_foreign = self._graph.nodes.stamp[slots] != self._own_stamps[slots]
        if not len(slots := slots[self.is_synced[slots] & is_foreign]):
            return
        worlds = self._graph.nodes.world[slots, :3]
        changes = worlds - self._known[slots]
        differs = np.abs(changes).max(axis=(1, 2), initial=0.0) > UNMOVED
        if not differs.any():
            return
        slots, worlds = slots[differs], worlds[differs]
        steps = np.linalg.norm(changes[differs, :, 3], axis=1)
        jumps = is_jump(steps, self._last_step[slots] * (self._stepped_at[slots] >= tick - 1))
        self._known[slots], self._last_step[slots], self._stepped_at[slots] = worlds, steps, tick
        axes = worlds[:, :, :3] @ self._inverse_scale[slots]
        errors = np.abs(axes @ axes.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2))
        is_rigid = (errors < _UNSCALED) & (np.linalg.det(axes) > 0.0)
        poses = zip(worlds[:, :, 3].tolist(), quaternions_of(axes).tolist(), strict=True)
        rows = zip(slots.tolist(), poses, is_rigid.tolist(), jumps.tolist(), strict=True)
        for slot, pose, is_same_shape, has_jumped in rows:
            yield self._records[slot], pose if is_same_shape else None, has_jumped

    def write(self, batch: DynamicBatch) -> Ints:
        """Write the awake bodies' poses, and return their slots. `commit` must follow."""
        batch.find_spinning()
        rows, poses = batch.poses.awake()
        slots, rotates, nodes = batch.slots[rows], batch.rotates[rows], self._graph.nodes
        if not len(rows):
            return slots
        positions, quaternions = poses[:, :3], poses[:, 3:]
        quaternions /= np.sqrt((quaternions * quaternions).sum(axis=1, keepdims=True))
        channels = nodes.channels.take(slots, 0)
        has_delta = (channels[:, _DELTA_ROTATIONS] != REST_CHANNELS[_DELTA_ROTATIONS]).any(axis=1)
        if len(framed := np.flatnonzero(has_frame(nodes, slots))):
            parents, scales = frames(nodes, slots[framed]), self._scale[slots[framed]]
            local = to_local(parents, poses[framed], scales, channels[framed], rotates[framed])
            positions[framed], quaternions[framed], channels[framed] = local
        channels[:, LOCATION : LOCATION + 3] = positions - channels[:, CHANNELS["delta_location"]]
        is_plain = rotates & ~has_delta
        rotating = slice(None) if is_plain.all() else np.flatnonzero(is_plain)
        rotated = channels[rotating]
        store_rotations(rotated, nodes.rotation_mode[slots[rotating]], quaternions[rotating])
        channels[rotating] = rotated
        nodes.channels[slots] = channels
        self._graph.schedule(slots)
        for row in np.flatnonzero(rotates & has_delta).tolist():
            transform = self._records[slots.item(row)].transform
            transform.set_local_rotation(tuple(quaternions[row].tolist()))
        return slots

    def commit(self, slots: Ints) -> None:
        """Propagate what physics has moved, and mark that as its own doing."""
        self._graph.propagate()
        nodes = self._graph.nodes
        self._known[slots], self._own_stamps[slots] = nodes.world[slots, :3], nodes.stamp[slots]
