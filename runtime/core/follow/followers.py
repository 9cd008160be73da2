"""The solver that moves every follower, each after whatever it depends on."""

from dataclasses import replace

import numpy as np

from ..arrays import Ints, grown
from ..graph import Nodes, Rank, SceneGraph, Solver, editing, slots_of
from ..graph.channels import change_rotation_mode
from ..kernels import Kernels
from ..kernels.transforms import NONE
from ..maths.channels import QUATERNION_MODE, ROTATION_MODES
from .arm_batch import ArmAimBatch, ArmBatch
from .batch import FollowBatch, Kind, kinds_of
from .spec import Follow
from .spring_arm import SpringArm, SpringArms


class Followers(Solver):
    """Moves all followers. Like a slow child, each advances once a tick, however often read."""

    def __init__(self, graph: SceneGraph, kernels: Kernels) -> None:
        self._graph, self._kernels = graph, kernels
        self.follows: dict[int, Follow] = {}
        self._followers_of: dict[int, set[int]] = {}
        self._batches: dict[tuple[Kind, bool, int, bool], FollowBatch] = {}
        self.arms = SpringArms()
        # By slot. A batch's row is valid while it has its slot's version.
        self._versions: Ints = np.empty(0, np.intp)
        self._targets: Ints = np.empty(0, np.intp)
        self._steps: list[list[tuple[FollowBatch, slice]]] = []
        self._after_arms: set[int] = set()  # The steps that could move a wall too late.
        self._packed_at: int | None = None
        self._solved_at: int | None = None
        self._is_advancing = self._is_listening = False

    def add(self, slot: int, follow: Follow) -> None:
        """Make a slot follow. The caller has checked that this makes no cycle."""
        arm = self.arms.kept.get(slot)  # A new offset or target must not make it spring out.
        self.remove(slot)
        if follow.clearance:
            arm = arm or SpringArm()
            self.arms.kept[slot] = replace(arm, share=1.0) if follow.snaps else arm
        graph, nodes = self._graph, self._graph.nodes
        if len(self._versions) < len(nodes.alive):
            self._versions = grown(self._versions, len(nodes.alive))
            self._targets = grown(self._targets, len(nodes.alive), NONE)
        self.follows[slot], self._targets[slot] = follow, follow.target
        self._followers_of.setdefault(follow.target, set()).add(slot)
        memory = 0 if follow.response.later is None else len(follow.response.later)
        for kind in kinds_of(follow):
            if kind is Kind.ANGLES and nodes.rotation_mode[slot] <= QUATERNION_MODE:
                change_rotation_mode(nodes, slot, ROTATION_MODES["XYZ"])
                graph.schedule(slot)
            aims = follow.aim is not None and kind in (Kind.ROTATION, Kind.ANGLES)
            if (key := (kind, aims, memory, bool(follow.clearance))) not in self._batches:
                self._batches[key] = self._new_batch(kind, aims, bool(follow.clearance))
            self._batches[key].added.append((slot, follow, self._versions.item(slot)))
        self._packed_at = None
        if not self._is_listening:  # Until now a game has paid nothing for followers.
            self._is_listening = True
            graph.callbacks.add(self, Rank.FOLLOWERS)

    def _new_batch(self, kind: Kind, aims: bool, has_arms: bool) -> FollowBatch:
        batch = self._graph, self._kernels, self.follows, kind, aims
        if has_arms and (aims or kind is Kind.POSITION):
            return (ArmAimBatch if aims else ArmBatch)(self.arms, *batch)
        return FollowBatch(*batch)

    def remove(self, slot: int) -> None:
        if follow := self.follows.pop(slot, None):
            if follow.clearance:
                del self.arms.kept[slot]
                self.arms.solved.pop(slot, None)
            self._followers_of[follow.target].discard(slot)
            self._versions[slot] += 1
            self._targets[slot], self._packed_at = NONE, None

    def suspend(self, slot: int) -> None:
        """Stop moving a hidden follower. Its copies follow as it would have."""
        if slot in self.follows:
            self._versions[slot] += 1
            self._packed_at = None

    def refuse_cycles(self) -> None:
        """Raise if followers that were added all at once make a cycle."""
        # Without solvers of other kinds on the way, the ranks tell at once whether there is one.
        is_plain = not self._graph.nodes.flags.any() and not self._graph.anchors
        if not is_plain or self._ranks() is None:
            for slot, follow in self.follows.items():
                editing.refuse_cycle(self._graph, slot, follow.target, "target")

    def snap(self) -> None:
        """Solve the followers now, outside a tick."""
        self._begin(0.0)
        self._graph.request_solve()
        self._graph.update()
        self._end()

    def on_scheduled(self, nodes: Nodes) -> None:
        """Restart followers from wherever logic has put them."""
        slots = slots_of(nodes)
        slots = slots[slots < len(self._targets)]
        if len(slots := slots[self._targets[slots] != NONE]):
            was_moved = np.zeros(len(self._targets), bool)
            was_moved[slots] = True
            self._pack()
            for batch in self._batches.values():
                batch.measure(was_moved)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        copy_of = dict(zip(slots_of(originals).tolist(), slots_of(copies).tolist(), strict=True))
        for original, copy in copy_of.items():
            if follow := self.follows.get(original):
                if follow.clearance:
                    self.arms.kept[copy] = replace(self.arms.kept[original])
                self.add(copy, replace(follow, target=copy_of.get(follow.target, follow.target)))

    def on_destroyed(self, nodes: Nodes) -> None:
        for slot in slots_of(nodes).tolist():
            self.remove(slot)
            for follower in list(self._followers_of.get(slot, ())):
                self.remove(follower)
            self._followers_of.pop(slot, None)

    def _depends_on(self, slot: int) -> list[int]:
        return [self.follows[slot].target] if slot in self.follows else []

    def _begin(self, dt: float) -> bool:
        self._pack()
        for batch in self._batches.values():
            batch.begin(dt)
        self._is_advancing, self._solved_at = bool(self._batches), None
        return self._is_advancing

    def _end(self) -> None:
        if self._solved_at is not None:
            for batch in self._batches.values():
                batch.end()
        self._is_advancing = False

    def _solve(self) -> Ints | None:
        graph = self._graph
        if not self._is_advancing or self._solved_at == graph.nodes.serial:
            return None
        changed, is_settled = None, True
        for number, step in enumerate(self._steps):
            if moved := [batch.slots[span] for batch, span in step if batch.advance(span)]:
                changed = moved[0]
                graph.note_scheduled_by_kernel()
                graph.propagate()
                is_settled &= number not in self._after_arms
        self._solved_at = graph.nodes.serial if is_settled else NONE
        return changed

    def _pack(self) -> None:
        if self._packed_at == self._graph.link_serial:
            return
        ranks = self._ranks()
        assert ranks is not None, "cycles are refused before they are made"
        for batch in self._batches.values():
            batch.pack(self._versions, ranks)
        self._batches = {key: batch for key, batch in self._batches.items() if batch.ranges}
        # By rank, and then those with arms, since any of the others may be a wall.
        steps: dict[tuple[int, bool], list[tuple[FollowBatch, slice]]] = {}
        for key in sorted(self._batches, key=lambda each: list(Kind).index(each[0])):
            for rank, span in (batch := self._batches[key]).ranges.items():
                steps.setdefault((rank, key[3]), []).append((batch, span))
        order = sorted(steps)
        self._steps = [steps[each] for each in order]
        first = next((at for at, (_, has_arms) in enumerate(order) if has_arms), len(order))
        self._after_arms = set(range(first + 1, len(order)))
        self._packed_at = self._graph.link_serial

    def _ranks(self) -> Ints | None:
        """Each slot's longest chain of followers to wait for, or None if there is a cycle."""
        parents, count = self._graph.nodes.parent, len(self._targets)
        slots = np.flatnonzero(self._targets != NONE)
        # The nearest follower at or above each one's target, and above each one itself.
        inputs = np.concatenate((self._targets[slots], parents[slots]))
        is_follower = np.zeros(len(parents) + 1, bool)
        is_follower[slots] = is_follower[NONE] = True
        while len(climbing := np.flatnonzero(~is_follower[inputs])):
            inputs[climbing] = parents[inputs[climbing]]
        ranks, inputs = np.zeros(count + 1, np.intp), inputs.reshape(2, -1)
        ranks[NONE] = -1
        for _ in range(len(slots) + 1):
            raised = ranks[inputs].max(axis=0, initial=-1) + 1
            if np.array_equal(raised, ranks[slots]):
                return ranks
            ranks[slots] = raised
        return None
