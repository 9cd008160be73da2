"""A game as the manual defines it, with nothing cached, batched or scheduled.

Every shape is the cube from -1 to 1, and every scale is uniform, so that unparenting loses nothing.
"""

from dataclasses import dataclass, field, replace

import numpy as np

RATE, FPS = 60, 24
FIRST_FRAME, LAST_FRAME = 1, 5


@dataclass(frozen=True)
class Playing:
    """An action that moves the location in a straight line between its two keys."""

    start: tuple
    end: tuple
    mode: str = "timeline"
    speed: float = 1
    ticks: int = 0

    @property
    def share(self):
        return round(self.ticks * self.speed * FPS / RATE / (LAST_FRAME - FIRST_FRAME), 9)

    @property
    def location(self):
        wrapped = {"loop": self.share % 1, "ping_pong": 1 - abs(self.share % 2 - 1)}
        share = wrapped.get(self.mode, min(self.share, 1))
        return np.array(self.start) * (1 - share) + np.array(self.end) * share


@dataclass(frozen=True)
class FollowSystem:
    target: "Thing"
    offset: np.ndarray
    offset_space: str
    axes: str
    half_life: float


@dataclass(eq=False)
class Thing:
    name: str
    basis: np.ndarray
    parent: "Thing | None" = None
    parent_inverse: np.ndarray = field(default_factory=lambda: np.eye(4))
    slow: float = 0
    lagging_frame: np.ndarray | None = None
    own_animation: Playing | None = None
    playing: Playing | None = None
    following: FollowSystem | None = None
    visible: bool = True
    alive: bool = True

    @property
    def rigid_frame(self):
        return self.parent.world @ self.parent_inverse if self.parent else self.parent_inverse

    @property
    def frame(self):
        return self.rigid_frame if self.lagging_frame is None else self.lagging_frame

    @property
    def world(self):
        return self.frame @ self.basis

    @property
    def inputs(self):
        target = self.following and self.following.target
        return [each for each in (self.parent, target) if each and each.alive]

    def depends_on(self, other):
        return self is other or any(each.depends_on(other) for each in self.inputs)

    def hangs_from(self, other):
        return self is other or bool(self.parent and self.parent.hangs_from(other))

    def set_parent(self, parent, keep_transform, slow):
        frame = self.frame if keep_transform else parent.world if parent else np.eye(4)
        if parent:
            self.parent_inverse = np.linalg.inv(parent.world) @ frame
        else:
            self.parent_inverse, self.basis = np.eye(4), frame @ self.basis
        self.parent, self.slow = parent, slow if parent else 0
        self.lagging_frame = frame if self.slow else None

    def show_action(self):
        """A follower overrules it on its own axes."""
        if self.playing:
            free = [not self.following or axis not in self.following.axes for axis in "XYZ"]
            self.basis[:3, 3] = np.where(free, self.playing.location, self.basis[:3, 3])

    def advance_action(self):
        if self.playing:
            self.playing = replace(self.playing, ticks=self.playing.ticks + 1)
            self.show_action()
            if self.playing.mode == "once" and self.playing.share >= 1:
                self.playing = None

    def advance_follower(self):
        if (follow := self.following) and follow.target.alive:
            target = follow.target.world
            turn = target[:3, :3] if follow.offset_space == "target" else np.eye(3)
            goal = np.linalg.solve(self.frame, [*target[:3, 3] + turn @ follow.offset, 1])[:3]
            kept = 0.5 ** (1 / RATE / follow.half_life) if follow.half_life else 0
            for axis in map("XYZ".index, follow.axes):
                self.basis[axis, 3] = goal[axis] + kept * (self.basis[axis, 3] - goal[axis])

    def advance_slow_parent(self):
        if self.lagging_frame is not None:
            kept, origin = self.slow / (self.slow + 1), self.basis[:, 3]
            goal, was = self.rigid_frame, self.lagging_frame
            frame = np.eye(4)
            frame[:3, :3] = _between(goal[:3, :3], was[:3, :3], kept)
            frame[:3, 3] = (((1 - kept) * goal + kept * was - frame) @ origin)[:3]
            self.lagging_frame = frame
        elif self.slow:  # A copy's first tick is rigid.
            self.lagging_frame = self.rigid_frame

    def ray_distance(self, origin, direction):
        inverse = np.linalg.inv(self.world)
        start, along = (inverse @ [*origin, 1])[:3], inverse[:3, :3] @ direction
        walls = (np.array([[-1], [1]]) - start) / along
        enters, leaves = walls.min(axis=0).max(), walls.max(axis=0).min()
        return np.inf if leaves < max(enters, 0) else enters if enters >= 0 else leaves

    def distance_to(self, point):
        inside = np.clip(np.linalg.solve(self.world, [*point, 1]), -1, 1)
        return np.linalg.norm((self.world @ inside)[:3] - point)


def _between(first, second, share):
    """Scale in a straight line, and rotation by slerp."""
    sizes = np.cbrt(np.linalg.det([first, second]))
    whole = first.T @ second / sizes.prod()
    skew = (whole - whole.T) / 2
    sine = np.linalg.norm(skew) / np.sqrt(2)
    axis, angle = skew / (sine or 1), share * np.arctan2(sine, (whole.trace() - 1) / 2)
    turn = np.eye(3) + np.sin(angle) * axis + (1 - np.cos(angle)) * axis @ axis  # Rodrigues.
    return first / sizes[0] @ turn * np.interp(share, (0, 1), sizes)


class NaiveGame:
    def __init__(self, things, hidden):
        self.things, self.hidden = things, hidden

    def subtree(self, root):
        return [each for each in self.things + self.hidden if each.hangs_from(root)]

    def spawn(self, root):
        copies = {each: replace(each, basis=each.basis.copy()) for each in self.subtree(root)}
        for copy in copies.values():
            copy.parent, copy.lagging_frame = copies.get(copy.parent), None
            if follow := copy.following:
                copy.following = replace(follow, target=copies.get(follow.target, follow.target))
            copy.playing = copy.own_animation
        top = copies[root]
        top.slow, top.parent_inverse = 0, root.frame
        if root.parent and not root.own_animation:
            top.set_parent(None, keep_transform=True, slow=0)
        for copy in copies.values():
            copy.show_action()
        self.things += copies.values()
        return copies

    def destroy(self, root):
        for each in self.subtree(root):
            each.alive = False
            self.things.remove(each)

    def step(self):
        for each in self.things:
            each.advance_action()
        waiting = list(self.things)
        while waiting:
            ready = next(each for each in waiting if not set(each.inputs) & set(waiting))
            waiting.remove(ready)
            ready.advance_slow_parent()
            ready.advance_follower()
