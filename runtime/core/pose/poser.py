"""Posing many characters at once: the stages that take a skeleton from channels to matrices."""

import functools
import graphlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import Kernels
from ..kernels.poses import BONE_WIDTH
from ..kernels.transforms import NONE
from .inheritance import PLAIN, Inheritance, parent_transform
from .skeleton import Skeleton
from .steps import Poses, Stage


class _Task(NamedTuple):
    """A bone following its parent, or a step."""

    is_step: bool
    number: int


class Poser:
    def __init__(self, skeleton: Skeleton, kernels: Kernels) -> None:
        self._skeleton, self._kernels = skeleton, kernels
        # The matrix of a bone with other rules holds just its basis until its stage.
        is_plain = np.array([rule == PLAIN for rule in skeleton.inheritance], bool)
        self._offsets = np.where(is_plain[:, None, None], skeleton.offsets, np.eye(4))

    def pose(self, rows: Floats, world: Floats, targets: Floats) -> Floats:
        """The (N, B, 4, 4) matrices for N rows of channels, in the armature's space."""
        skeleton = self._skeleton
        if skeleton.is_at_rest:
            return np.tile(skeleton.rest, (len(rows), 1, 1, 1))
        modes, end = skeleton.rotation_modes, len(skeleton) * BONE_WIDTH
        matrices = self._kernels.poses.compose(rows, modes, skeleton.is_connected, self._offsets)
        channels = rows[:, :end].reshape(len(rows), len(skeleton), BONE_WIDTH)
        poses = Poses(self._kernels, skeleton, matrices, channels, rows[:, end:], world, targets)
        for stage in self._stages:
            stage(poses)
        return matrices

    @functools.cached_property
    def _stages(self) -> list[Stage]:
        """Planned at the first pose, which never comes for a rig that Blender poses."""
        skeleton = self._skeleton
        stages: list[Stage] = []
        levels: list[list[int]] = []
        for kind, numbers in rounds(skeleton):
            if kind == PLAIN:
                levels.append([bone for bone in numbers if skeleton.parents[bone] != NONE])
                continue
            stages, levels = stages + self._chain(levels), []
            if isinstance(kind, Inheritance):
                stages.append(functools.partial(_inherit, kind, np.array(numbers)))
            else:
                stages += kind.stages([skeleton.steps[number] for number in numbers], skeleton)
        return stages + self._chain(levels)

    def _chain(self, levels: list[list[int]]) -> list[Stage]:
        if not (levels := [level for level in levels if level]):
            return []
        bones, ends = np.concatenate(levels), np.cumsum([len(level) for level in levels])
        parents = self._skeleton.parents[bones]
        return [lambda poses: self._kernels.poses.chain(poses.matrices, bones, parents, ends)]


def rounds(skeleton: Skeleton) -> Iterator[tuple[Any, list[int]]]:
    """In order: a rule and the bones that follow it, or a class of step and those steps' numbers.

    Each costly task is put off while a cheaper one is ready, so that more of them batch.
    """
    order = _task_order(skeleton)
    ready: dict[Any, list[int]] = defaultdict(list)  # By rule, or by class of step.
    while order.is_active():
        for is_step, number in sorted(order.get_ready()):
            kind = type(skeleton.steps[number]) if is_step else skeleton.inheritance[number]
            ready[kind].append(number)
        kind = min(ready, key=lambda each: (each != PLAIN, isinstance(each, type)))
        numbers = ready.pop(kind)
        order.done(*(_Task(isinstance(kind, type), number) for number in numbers))
        yield kind, numbers


def bones_in_cycle(skeleton: Skeleton) -> list[int]:
    """Bones whose steps wait for each other, if any do. Such a skeleton cannot have a poser."""
    try:
        _task_order(skeleton)
    except graphlib.CycleError as error:
        steps = (skeleton.steps[task.number] for task in error.args[1] if task.is_step)
        return sorted({step.writes[-1] for step in steps})
    return []


def _task_order(skeleton: Skeleton) -> "graphlib.TopologicalSorter[_Task]":
    histories = [[_Task(False, bone)] for bone in range(len(skeleton))]  # What writes each bone.
    order: graphlib.TopologicalSorter[_Task] = graphlib.TopologicalSorter()
    for number, step in enumerate(skeleton.steps):
        for bone in step.writes:
            order.add(_Task(True, number), histories[bone][-1])
            histories[bone].append(_Task(True, number))
    for number, step in enumerate(skeleton.steps):
        order.add(_Task(True, number), *(histories[bone][-1] for bone in step.reads))
    for bone, parent in enumerate(skeleton.parents.tolist()):
        # A step that writes both, as IK does, starts from a bone that has followed its parent.
        above = [] if parent == NONE else histories[parent]
        shared = next((at for at, task in enumerate(above) if task in histories[bone]), len(above))
        order.add(histories[bone][0], *above[:shared][-1:])
    order.prepare()
    return order


def _inherit(rule: Inheritance, bones: Ints, poses: Poses) -> None:
    skeleton, matrices = poses.skeleton, poses.matrices
    parents = skeleton.parents[bones]
    rests, posed = skeleton.rest[parents], matrices[:, parents]
    rests[parents == NONE] = posed[:, parents == NONE] = np.eye(4)
    transform = parent_transform(rule, skeleton.offsets[bones], rests, posed)
    matrices[:, bones] = transform.apply(matrices[:, bones])
