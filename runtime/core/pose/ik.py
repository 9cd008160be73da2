"""IK constraints as pose steps: from a chain's bones to the solver's terms, and back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..constraints.decomposition import (
    crosses,
    normalised,
    quotients,
    unit_axes,
)
from ..kernels.ik import LENGTH, Chains
from ..kernels.transforms import NONE
from ..maths.joints import chain_arms, chain_axes
from ..maths.matrices import affine_inverse
from .constraint_step import Source
from .ik_influence import partial_changes, partial_goals
from .ik_joints import IkSettings, solver_joints, starting_pose
from .skeleton import Skeleton
from .steps import Poses, PoseStep, Stage


@dataclass(frozen=True)
class IkChain(PoseStep):
    """One IK constraint, with the bones that it turns."""

    bones: tuple[int, ...]  # Root first.
    settings: IkSettings
    influence: int  # Its column of `Poses.parameters`.
    handles: tuple[Source, ...]  # Its target, and its pole if it has one.
    pole_angle: float

    @property
    def writes(self) -> tuple[int, ...]:
        return self.bones

    @property
    def only_rotates(self) -> bool:
        return not any(bone.stretch for bone in self.settings.bones)

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(handle.bone for handle in self.handles if handle.bone != NONE)

    @classmethod
    def stages(cls, steps: Sequence[Self], skeleton: Skeleton) -> list[Stage]:
        alike: dict[object, list[IkChain]] = defaultdict(list)
        for step in steps:
            alike[step.settings, len(step.handles)].append(step)
        return [_Stage(chains, skeleton) for chains in alike.values()]


class _Stage:
    """Chains with the same settings, such as two legs, which one call solves for all characters."""

    def __init__(self, chains: list[IkChain], skeleton: Skeleton) -> None:
        self._settings, self._joints = chains[0].settings, solver_joints(*chains[0].settings)
        self._bones = np.array([chain.bones for chain in chains])
        self._lineages = np.column_stack((skeleton.parents[self._bones[:, 0]], self._bones))
        self._rests = skeleton.offsets[self._bones, :3, :3]
        self._lengths = skeleton.lengths[self._bones]
        self._influences = [chain.influence for chain in chains]
        self._targets = [chain.handles[0] for chain in chains]
        self._poles = [pole for chain in chains for pole in chain.handles[1:]]
        angles = np.array([chain.pole_angle for chain in chains])
        self._ups = np.column_stack((np.cos(angles), np.zeros_like(angles), np.sin(angles)))

    def __call__(self, poses: Poses) -> None:
        influences = np.minimum(poses.parameters[:, self._influences], 1.0)
        rows, which = solved = np.nonzero(influences > 0.0)
        if not len(rows):
            return
        lineages = poses.matrices[rows[:, None], self._lineages[which]]
        lineages[self._lineages[which, 0] == NONE, 0] = np.eye(4)
        posed = _PosedChains(lineages, self._rests[which], self._lengths[which])
        goals = posed.from_armature(_handle_matrices(poses, self._targets)[solved])
        shares = influences[solved]
        partly = np.flatnonzero(shares < 1.0)
        if len(partly) and not self._poles:
            goals[partly] = partial_goals(
                posed.from_armature(posed.tips())[partly], goals[partly], shares[partly]
            )
        bases, values = starting_pose(self._settings.bones, posed.bases)
        values[..., LENGTH] = posed.lengths
        chains = Chains(self._rests[which], bases, posed.gaps, values, goals)
        if self._poles and self._settings.position_weight:
            poles = posed.from_armature(_handle_matrices(poses, self._poles)[solved])
            _aim(chains, poles[..., 3], self._ups[which])
        poses.kernels.ik.solve_chains(self._joints, chains)
        bases[:, 0] = self._rests[which, 0].swapaxes(1, 2) @ chains.rests[:, 0] @ bases[:, 0]
        changes = posed.bases.swapaxes(2, 3) @ bases
        if any(bone.stretch for bone in self._settings.bones):
            stretches = quotients(values[..., LENGTH], posed.lengths, 1.0)
            stretches[:, 1:] = quotients(stretches[:, 1:], stretches[:, :-1], 1.0)
            changes *= stretches[..., None, None]
        if len(partly) and self._poles:
            changes[partly] = partial_changes(changes[partly], shares[partly])
        poses.matrices[rows[:, None], self._bones[which]] = posed.changed(changes)


class _PosedChains:
    """N chains of S bones before IK, in the solver's terms, which know of no scale.

    A `lineage` has the matrix of the root's parent, and then those of the bones.
    """

    def __init__(self, lineages: Floats, rests: Floats, lengths: Floats) -> None:
        self._matrices, parents = lineages[:, 1:], lineages[:, :-1]
        self._inverses = affine_inverse(parents.reshape(-1, 4, 4)).reshape(parents.shape)
        axes, heads = self._matrices[..., :3, :3], self._matrices[..., :3, 3]
        self._tails = heads + axes[..., 1] * lengths[..., None]
        scales = _scales(lineages[..., :3, :3])
        self._is_lost = ~scales[:, :-1].all(axis=(2, 3))
        # The inverses of the parents' unit axes, which keep any shear.
        self._into = self._inverses[..., :3, :3] * scales[:, :-1].swapaxes(2, 3)
        self.bases = rests.swapaxes(2, 3) @ self._into @ quotients(axes, scales[:, 1:])
        gaps, lengths = np.zeros(heads.shape), lengths * scales[:, 1:, 0, 1]
        gaps[:, :-1] = _applied(self._into[:, 1:], heads[:, 1:] - self._tails[:, :-1])
        extents = lengths + np.sqrt(np.einsum("nsi,nsi->ns", gaps, gaps))
        self._shrink = quotients(np.ones(1), extents.sum(axis=1, keepdims=True), 1.0)
        self.gaps, self.lengths = gaps * self._shrink[..., None], lengths * self._shrink

    def tips(self) -> Floats:
        """(N, 3, 4): each last bone's axes and tail, in the armature's space."""
        return np.concatenate((self._matrices[:, -1, :3, :3], self._tails[:, -1, :, None]), axis=2)

    def from_armature(self, matrices: Floats) -> Floats:
        """(N, 3, 4): a matrix for each chain, in the solver's space and with unit axes."""
        moved = matrices[:, :3].copy()
        moved[..., 3] = (moved[..., 3] - self._matrices[:, 0, :3, 3]) * self._shrink
        moved = self._into[:, 0] @ moved
        moved[..., :3] = unit_axes(moved)
        return moved

    def changed(self, changes: Floats) -> Floats:
        """(N, S, 4, 4): the matrices, once each bone has followed its parent and its change."""
        matrices = self._matrices.copy()
        for bone in range(changes.shape[1]):
            if bone:
                local = self._inverses[:, bone] @ matrices[:, bone]
                matrices[:, bone] = matrices[:, bone - 1] @ local
            # A bone turns as if its scale were uniform, and then gets its width and depth back.
            axes, change = matrices[:, bone, :3, :3], changes[:, bone]
            scales = _scales(axes)
            axes[:] = axes * quotients(scales[..., 1:2], scales) @ change
            axes[..., ::2] *= quotients(scales * _scales(change), _scales(axes))[..., ::2]
        # Blender puts whatever is below a parent with no size at the armature's origin.
        matrices[np.logical_or.accumulate(self._is_lost, axis=1), :3] = 0.0
        return matrices


def _handle_matrices(poses: Poses, handles: list[Source]) -> Floats:
    """(N, handles, 4, 4), in the armature's space."""
    matrices = [
        affine_inverse(poses.world) @ poses.targets[:, column]
        if bone == NONE
        else poses.matrices[:, bone]
        for bone, column in handles
    ]
    return np.stack(matrices, axis=1)


def _aim(chains: Chains, poles: Floats, ups: Floats) -> None:
    """Turn each whole chain to point at its goal, with its root's `ups` towards its pole."""
    axes = chain_axes(chains.rests, chains.bases)
    tips = chain_arms(axes, chains.gaps, chains.values[..., LENGTH])[:, 0]
    aheads, sides = (tips, chains.goals[..., 3]), (_applied(axes[:, 0], ups), poles)
    ahead = normalised(np.concatenate(aheads))[0]
    across = normalised(crosses(ahead, np.concatenate(sides)))[0]
    now, wanted = np.stack((across, crosses(across, ahead), ahead), axis=1).reshape(2, -1, 3, 3)
    chains.rests[:, 0] = wanted.swapaxes(1, 2) @ now @ chains.rests[:, 0]


def _scales(axes: Floats) -> Floats:
    """(..., 1, 3): the lengths of the axes."""
    return np.asarray(np.sqrt(np.einsum("...ij,...ij->...j", axes, axes))[..., None, :])


def _applied(axes: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...ij,...j->...i", axes, vectors))
