"""The common constraints of a bone, as a pose step."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Floats, Ints
from ..constraints.constraint import Constraint, Kind, Operands, solve
from ..constraints.copying import copy_location, copy_transforms
from ..constraints.spaces import Frames, Space, bone_inverse
from ..constraints.tracking import damped_track, locked_track
from ..kernels.transforms import NONE
from .bone_spaces import LOCAL_SPACES, bone_space, bone_targets, reoriented
from .skeleton import Skeleton
from .steps import Poses, PoseStep, Stage

_IDENTITY = np.eye(4)


class Source(NamedTuple):
    """Where a step finds a target or a custom space. What does not apply is NONE."""

    bone: int = NONE  # Of its own rig.
    column: int = NONE  # Of `Poses.targets`, which has it as `bone_targets` would give it.


class BoneConstraint(NamedTuple):
    """A constraint, and where its inputs are in `Poses`."""

    constraint: Constraint
    parameter: int  # Its influence.
    target: Source
    custom_space: Source


@dataclass(frozen=True)
class ConstraintStep(PoseStep):
    """One bone's whole stack."""

    bone: int
    stack: tuple[BoneConstraint, ...]

    @property
    def writes(self) -> tuple[int, ...]:
        return (self.bone,)

    @property
    def reads(self) -> tuple[int, ...]:
        bones = {source.bone for each in self.stack for source in (each.target, each.custom_space)}
        return tuple(sorted(bones - {NONE}))

    @property
    def reads_world(self) -> bool:
        return True  # Whatever the spaces, Blender applies an influence in the world's.

    @property
    def reads_placement(self) -> bool:
        return any(map(_reads_placement, self.stack))

    @classmethod
    def stages(cls, steps: Sequence[Self], skeleton: Skeleton) -> list[Stage]:
        return [_Stacks(steps, skeleton).apply]


def batches_of(steps: Sequence[ConstraintStep]) -> list[dict[int, BoneConstraint]]:
    """The constraints that are solved together, each batch by its owners' places in `steps`."""
    batches: dict[tuple[object, ...], dict[int, BoneConstraint]] = defaultdict(dict)
    for position in range(max(len(step.stack) for step in steps)):
        for place, step in enumerate(steps):
            for each in step.stack[position : position + 1]:
                are_outside = each.target.bone == NONE, each.custom_space.bone == NONE
                batches[position, each.constraint.kind, are_outside][place] = each
    return list(batches.values())


def _reads_placement(each: BoneConstraint) -> bool:
    """Outside targets aside, which the skeleton knows of."""
    kind = each.constraint.kind
    target_space = kind.owner_space if each.target == Source() else kind.target_space
    if kind.owner_space != "WORLD" or target_space != "WORLD":
        return kind.gives_world or "WORLD" in (kind.owner_space, target_space)
    if kind.function is copy_location:
        return each.constraint.numbers[:7] != (1, 1, 1, 0, 0, 0, 0)
    if kind.function is copy_transforms:
        return bool(kind.options[0] != "REPLACE")
    return kind.function not in (damped_track, locked_track)


class _Alike:
    """K constraints of one kind, each at the same position in another bone's stack."""

    def __init__(self, members: dict[int, BoneConstraint], bones: Ints, skeleton: Skeleton) -> None:
        """`members` are by their owners' places in `bones`."""
        constraints, parameters, targets, custom_spaces = zip(*members.values(), strict=True)
        self.places, self._skeleton = list(members), skeleton
        self._kind: Kind = constraints[0].kind
        self._bones, self._parameters = bones[self.places], list(parameters)
        self._targets, self._custom_spaces = np.array(targets).T, np.array(custom_spaces).T
        self._numbers = np.array([each.numbers for each in constraints])
        self._head_tails = np.array([each.head_tail for each in constraints])
        self._target_modes = np.array([each.target_mode for each in constraints])

    def solve(self, poses: Poses, owners: Floats) -> Floats:
        """The (N, K, 4, 4) world matrices of the owners, from what they were."""
        kind, skeleton, count = self._kind, self._skeleton, len(owners)
        influences = poses.parameters[:, self._parameters].ravel()
        if not (influences > 0.0).any():
            return owners
        bones, armatures = _tiled(self._bones, count), poses.world.repeat(len(self._bones), 0)
        targets = self._read(poses, armatures, self._targets, kind.target_space, self._head_tails)
        space: Space | None = None
        if "CUSTOM" in (kind.owner_space, kind.target_space):
            heads = np.zeros(len(self._bones))
            custom = self._read(poses, armatures, self._custom_spaces, "WORLD", heads)
            space = Frames(custom, is_for_bones=True) if kind.owner_space == "CUSTOM" else None
            if kind.target_space == "CUSTOM":
                targets = Frames(custom, kind.reads_bone).from_world(targets)
        if kind.target_space == "LOCAL_OWNER_ORIENT":
            targets = reoriented(targets, skeleton.inverse_rest[bones])
        if kind.owner_space not in ("WORLD", "CUSTOM"):
            parents = self._parents(poses, self._bones, kind.owner_space)
            space = bone_space(kind.owner_space, skeleton, bones, parents, armatures)
        numbers, modes = _tiled(self._numbers, count), _tiled(self._target_modes, count)
        own_modes = skeleton.rotation_modes[bones]
        batch = Operands(owners.reshape(-1, 4, 4), targets, numbers, own_modes, modes)
        return solve(kind, batch, space, influences).reshape(owners.shape)

    def _read(
        self, poses: Poses, armatures: Floats, sources: Ints, space: str, head_tails: Floats
    ) -> Floats:
        bones, columns = sources
        if columns[0] != NONE:
            return _flat(poses.targets, columns)
        if bones[0] == NONE:
            return armatures  # It has no target, so any will do.
        count, posed = len(poses.world), _flat(poses.matrices, bones)
        parents, shares = self._parents(poses, bones, space), _tiled(head_tails, count)
        tiled = _tiled(bones, count)
        return bone_targets(space, self._skeleton, tiled, posed, parents, armatures, shares)

    def _parents(self, poses: Poses, bones: Ints, space: str) -> Floats | None:
        is_needed = space in LOCAL_SPACES
        return _flat(poses.matrices, self._skeleton.parents[bones]) if is_needed else None


class _Stacks:
    """The stacks of bones that do not depend on each other."""

    def __init__(self, steps: Sequence[ConstraintStep], skeleton: Skeleton) -> None:
        self._bones = np.array([step.bone for step in steps])
        self._connected = np.flatnonzero(skeleton.is_connected[self._bones])
        self._groups = [_Alike(members, self._bones, skeleton) for members in batches_of(steps)]

    def apply(self, poses: Poses) -> None:
        before = poses.matrices[:, self._bones]
        worlds = poses.world[:, None] @ before
        with np.errstate(all="ignore"):  # What is not finite is refused where a pose is used.
            for group in self._groups:
                worlds[:, group.places] = group.solve(poses, worlds[:, group.places])
            is_placed = (poses.world != _IDENTITY).any()
            after = bone_inverse(poses.world)[:, None] @ worlds if is_placed else worlds
        after[:, self._connected, :3, 3] = before[:, self._connected, :3, 3]
        poses.matrices[:, self._bones] = after


def _tiled(values: Any, count: int) -> Any:
    """All the rows, that many times. It takes a fifth of the time of `np.tile`."""
    return values[None].repeat(count, 0).reshape(-1, *values.shape[1:])


def _flat(matrices: Floats, columns: Ints) -> Floats:
    """(N * K, 4, 4): those K of each character's matrices."""
    return matrices.take(columns, axis=1).reshape(-1, 4, 4)
