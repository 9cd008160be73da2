"""The batches of followers that avoid walls. Their response runs as if there were none."""

import math
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..graph.relations import frames, has_frame
from ..kernels.follow import SETTLED
from ..maths.channels import CHANNELS
from ..maths.matrices import safe_inverse
from . import response
from .batch import FollowBatch
from .spring_arm import SpringArm, SpringArms

# Of the critically damped spring by which an arm goes out again, in hertz. It starts gently, so a
# row of posts does not pump it, and is nearly done in a second.
_RECOVERY = 1.0
# In radii. Nearer than this, the push off a wall or floor would swing the view round.
_NEAREST_AIM = 3.0
_LOCATION = CHANNELS["location"]


class ArmBatch(FollowBatch):
    """Positions. Each pass of a tick starts from the kept arms, which only its end replaces."""

    def __init__(self, arms: SpringArms, *batch: Any) -> None:
        super().__init__(*batch)
        self._arms = arms

    def begin(self, dt: float) -> None:
        super().begin(dt)
        self._recovery = response.spring(_RECOVERY, 1.0, dt).matrix
        self._free = self._graph.nodes.channels[self.slots, _LOCATION]
        for row, slot in enumerate(self.slots.tolist()):
            arm = self._arms.kept[slot]
            arm.radius = max(self._specs[slot].clearance, self._arms.walls.begin(slot))
            # For the axes that it does not follow, which keys or logic may have set anew.
            self._free[row] -= arm.pull * (self._free[row] == arm.location)

    def advance(self, span: slice) -> bool:
        nodes, axes = self._graph.nodes, self._rows["axes"][span]
        slots, before, after = self.slots[span], self._rows["state"][span], self._after[span]
        step, goals = (self._responses[span], before, after), self._goals(span, before[:, :-3])
        self._kernels.smooth_vectors(nodes, slots, self.kind.value, goals, axes & False, step)
        has_moved = False
        free = np.where(axes, after[:, :3], self._free[span])
        for slot, location in zip(slots.tolist(), free, strict=True):
            arm = self._arms.solved[slot] = self._solve_arm(slot, location)
            if (nodes.channels[slot, _LOCATION] != arm.location).any():
                nodes.channels[slot, _LOCATION] = arm.location
                nodes.scheduled[slot] = nodes.recompose[slot] = has_moved = True
        return has_moved

    def end(self) -> None:
        super().end()
        self._arms.kept |= {slot: self._arms.solved[slot] for slot in self.slots.tolist()}

    def _current(self, slots: Ints) -> Floats:
        pulls = [self._arms.kept[slot].pull for slot in slots.tolist()]
        return np.asarray(super()._current(slots) - pulls)

    def _solve_arm(self, slot: int, free: Floats) -> SpringArm:
        nodes, follow, arm = self._graph.nodes, self._specs[slot], self._arms.kept[slot]
        frame = frames(nodes, np.array([slot]))[0] if has_frame(nodes, slot) else None
        goal = free + nodes.channels[slot, CHANNELS["delta_location"]]
        goal = goal if frame is None else frame[:3, :3] @ goal + frame[:3, 3]
        origin = follow.bone(follow.target)[:, 3] if follow.bone else np.array((0.0, 0, 0, 1))
        target = nodes.world[follow.target, :3] @ origin
        start, clear = self._arms.cast(slot, target, goal)

        (a, b, c, d), gap = self._recovery, arm.share - clear
        gap, speed = (a * gap + b * arm.speed, c * gap + d * arm.speed) if gap < 0.0 else (0.0, 0.0)
        share, speed = (clear + gap, speed) if gap < -SETTLED else (clear, 0.0)
        pull, outward = (1.0 - share) * (start - goal), goal - target
        setback = np.zeros(3)
        if share < 1.0 and (length := math.hypot(*outward)):
            missing = min(length, _NEAREST_AIM * arm.radius) - length - pull @ outward / length
            setback = outward * (max(missing, 0.0) / length)
        if share < 1.0 and frame is not None:
            pull, setback = np.array((pull, setback)) @ safe_inverse(frame[None])[0, :3, :3].T
        return SpringArm(share, speed, pull, free + pull, setback, arm.radius, origin)


class ArmAimBatch(FollowBatch):
    """Rotations, of those that look at their target."""

    def __init__(self, arms: SpringArms, *batch: Any) -> None:
        super().__init__(*batch)
        self._arms = arms

    def _eyes(self, slots: Ints) -> Floats:
        setbacks = [self._arms.solved[slot].setback for slot in slots.tolist()]
        return np.asarray(super()._eyes(slots) + setbacks)
