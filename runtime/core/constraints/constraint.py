"""A constraint as a value, and solving many of one kind."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .influence import Lerp, interpolated
from .spaces import Space

MOST_NUMBERS = 25  # Child Of has nine switches and a matrix.


class Operands(NamedTuple):
    """N constraints of one kind. The matrices are in the spaces that the kind names."""

    owners: Floats  # (N, 4, 4), which a function may overwrite.
    targets: Floats  # (N, 4, 4), which it may not.
    numbers: Floats  # (N, MOST_NUMBERS)
    owner_modes: Ints  # Rotation modes.
    target_modes: Ints


class Kind(NamedTuple):
    """The settings that choose what is computed. Constraints of one kind are solved together."""

    function: Callable[..., Floats]  # From the operands and `options` to the owners' matrices.
    options: tuple[Any, ...]
    owner_space: str
    target_space: str
    reads_bone: bool  # Its target is a bone in a custom space.
    lerp: Lerp
    gives_world: bool = False  # Its result is in world space, whatever the owner's space is.


class Constraint(NamedTuple):
    """One constraint's settings, apart from its influence and from what it reads."""

    kind: Kind
    numbers: tuple[float, ...]  # The settings that may differ within a batch.
    head_tail: float  # How far along a target bone its point lies.
    target_mode: int  # The target's rotation mode as authored, which only Child Of reads.


def solve(kind: Kind, batch: Operands, space: Space | None, influences: Floats) -> Floats:
    """The owners' new world matrices, from their old ones. For world space, `space` is None."""
    before = batch.owners
    owners = space.from_world(before) if space else before.copy()
    after = kind.function(batch._replace(owners=owners), *kind.options)
    if space and not kind.gives_world:
        after = space.to_world(after)
    if (influences < 1.0).any():
        rows = np.flatnonzero((influences > 0.0) & (influences < 1.0))
        after[rows] = interpolated(before[rows], after[rows], influences[rows], kind.lerp)
        after[influences <= 0.0] = before[influences <= 0.0]
    return after
