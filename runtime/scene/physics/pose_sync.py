"""Poses on their way between the scene graph and Rapier, in batches."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints, grown
from ...core.graph import SceneGraph
from ...core.graph.relations import frames, has_frame
from ...core.maths.channels import CHANNELS, LOCATION, REST_CHANNELS
from ...core.maths.rotations import quaternions_of, store_rotations
from .body_record import BodyRecord
from .frames import into_frames
from .rapier import Pose, PoseReader

# A change in a matrix that is no more than the rounding of float32 poses.
_UNMOVED = 1e-6
_UNSCALED = 1e-4
# A step is a jump, which pushes nothing, if it is this long and this many times the last tick's.
_SHORTEST_JUMP, _JUMP_RATIO = 1.0, 4.0
_DELTA_TURNS = np.r_[CHANNELS["delta_rotation_euler"], CHANNELS["delta_rotation_quaternion"]]


def is_jump(stride: Any, before: Any) -> Any:
    """For the lengths of two steps in a row, or for arrays of them."""
    return (stride > _SHORTEST_JUMP) & (stride > _JUMP_RATIO * before)


class Crowd:
    """The dynamic bodies, listed for as long as they stay the same."""

    def __init__(self, records: Collection[BodyRecord]) -> None:
        self.poses = PoseReader([each.body for each in records])
        self.slots = np.array([each.entity.slot for each in records], np.intp)
        self.turns = np.array([each.settings.type == "RIGID_BODY" for each in records], bool)


class PoseSync:
    def __init__(self, graph: SceneGraph, records: dict[int, BodyRecord]) -> None:
        self._graph, self._records, self._serial = graph, records, 0
        # By slot.
        self.is_known = np.empty(0, bool)
        self.is_followed = np.empty(0, bool)  # Rapier has a use for its pose.
        self._known: Floats = np.empty((0, 3, 4))  # The world matrix that Rapier has.
        self._stretch: Floats = np.empty((0, 3, 3))
        self._unstretch: Floats = np.empty((0, 3, 3))
        self._stride: Floats = np.empty(0)  # The length of its last step, and that step's tick.
        self._stepped_at: Ints = np.empty(0, np.int64)
        self._own_stamps: Ints = np.empty(0, np.int64)

    def note(self, slot: int, stretch: Floats) -> None:
        """Rapier has been given its pose, and a shape with that stretch."""
        nodes = self._graph.nodes
        if len(self.is_known) < len(nodes.alive):
            for name in (
                "is_known",
                "is_followed",
                "_known",
                "_stretch",
                "_unstretch",
                "_stride",
                "_stepped_at",
                "_own_stamps",
            ):
                setattr(self, name, grown(getattr(self, name), len(nodes.alive)))
        if not self.is_known[slot]:
            self.is_known[slot], self._stride[slot] = True, 0.0
        self._known[slot], self._stretch[slot] = nodes.world[slot, :3], stretch
        try:
            self._unstretch[slot] = np.linalg.inv(stretch)
        except np.linalg.LinAlgError:  # Every move will then look like a change of scale.
            self._unstretch[slot] = 0.0

    def forget(self, slot: int) -> None:
        if slot < len(self.is_known):
            self.is_known[slot] = self.is_followed[slot] = False

    def pose_of(self, record: BodyRecord) -> Pose:
        """Where its object is now, for the shape that Rapier has."""
        world = np.reshape(record.transform.world_matrix(), (3, 4))
        turn = quaternions_of((world[:, :3] @ self._unstretch[record.entity.slot])[None])[0]
        return world[:, 3].tolist(), turn.tolist()

    def recomputed(self) -> Ints:
        """Since this was last asked."""
        nodes, count = self._graph.nodes, len(self.is_known)
        since, self._serial = self._serial, nodes.serial
        if since == nodes.serial:
            return np.empty(0, np.intp)
        return np.flatnonzero((nodes.stamp[:count] > since) & self.is_known)

    def moves(self, slots: Ints, tick: int) -> Iterator[tuple[BodyRecord, Pose | None, bool]]:
        """Of those that others have moved: the pose, or None if rescaled, and if it jumped."""
        is_news = self._graph.nodes.stamp[slots] != self._own_stamps[slots]
        if not len(slots := slots[self.is_followed[slots] & is_news]):
            return
        worlds = self._graph.nodes.world[slots, :3]
        changes = worlds - self._known[slots]
        differs = np.abs(changes).max(axis=(1, 2), initial=0.0) > _UNMOVED
        if not differs.any():
            return
        slots, worlds = slots[differs], worlds[differs]
        strides = np.linalg.norm(changes[differs, :, 3], axis=1)
        jumps = is_jump(strides, self._stride[slots] * (self._stepped_at[slots] >= tick - 1))
        self._known[slots], self._stride[slots], self._stepped_at[slots] = worlds, strides, tick
        turns = worlds[:, :, :3] @ self._unstretch[slots]
        errors = np.abs(turns @ turns.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2))
        is_rigid = (errors < _UNSCALED) & (np.linalg.det(turns) > 0.0)
        poses = zip(worlds[:, :, 3].tolist(), quaternions_of(turns).tolist(), strict=True)
        rows = zip(slots.tolist(), poses, is_rigid.tolist(), jumps.tolist(), strict=True)
        for slot, pose, is_same_shape, has_jumped in rows:
            yield self._records[slot], pose if is_same_shape else None, has_jumped

    def write(self, crowd: Crowd) -> Ints:
        """Give the objects of those that are awake their poses. `settle` must follow."""
        rows, poses = crowd.poses.awake()
        slots, turns, nodes = crowd.slots[rows], crowd.turns[rows], self._graph.nodes
        if not len(rows):
            return slots
        positions, quaternions = poses[:, :3], poses[:, 3:]
        quaternions /= np.sqrt((quaternions * quaternions).sum(axis=1, keepdims=True))
        channels = nodes.channels.take(slots, 0)
        has_delta = (channels[:, _DELTA_TURNS] != REST_CHANNELS[_DELTA_TURNS]).any(axis=1)
        if len(framed := np.flatnonzero(has_frame(nodes, slots))):
            positions[framed], quaternions[framed], channels[framed] = into_frames(
                frames(nodes, slots[framed]),
                poses[framed],
                self._stretch[slots[framed]],
                channels[framed],
                turns[framed],
            )
        channels[:, LOCATION : LOCATION + 3] = positions - channels[:, CHANNELS["delta_location"]]
        is_plain = turns & ~has_delta
        turning = slice(None) if is_plain.all() else np.flatnonzero(is_plain)
        turned = channels[turning]
        store_rotations(turned, nodes.rotation_mode[slots[turning]], quaternions[turning])
        channels[turning] = turned
        nodes.channels[slots] = channels
        self._graph.schedule(slots)
        for row in np.flatnonzero(turns & has_delta).tolist():
            transform = self._records[slots.item(row)].transform
            transform.set_local_rotation(tuple(quaternions[row].tolist()))
        return slots

    def settle(self, slots: Ints) -> None:
        """What physics itself has done to these is no news to it."""
        self._graph.propagate()
        nodes = self._graph.nodes
        self._known[slots], self._own_stamps[slots] = nodes.world[slots, :3], nodes.stamp[slots]
