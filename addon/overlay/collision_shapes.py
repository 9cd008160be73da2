"""The shapes that physics has, as lines that go with the picture. What is still costs little."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...runtime.core.arrays import Floats32, Ints
from ...runtime.core.maths.scalar_rotation import rotation_rows
from ...runtime.scene.physics.poses import chained, split
from .lines import Colour, Lines
from .outlines import outline_of

if TYPE_CHECKING:
    from ...runtime.scene.physics.body_record import BodyRecord
    from ...runtime.scene.physics.physics import Physics
    from ...runtime.scene.physics.piece_bodies import PieceBodies
    from ...runtime.scene.physics.rapier import Pose, Solid

COLOURS: dict[str, Colour] = {
    "fixed": (1.0, 1.0, 1.0, 0.8),
    "kinematic": (0.75, 0.3, 1.0, 1.0),
    "dynamic": (0.1, 1.0, 0.2, 1.0),
    "asleep": (0.1, 0.35, 1.0, 1.0),
    "sensor": (1.0, 0.85, 0.1, 1.0),
    "walking": (1.0, 0.2, 0.1, 1.0),
}
# An outline with more ends than this stays on the GPU, and costs a draw call but no transform.
_MOST_MERGED = 512
_WIDTH = 1.5


class _Outfit(NamedTuple):
    """One entry's outlines, in the space of its object."""

    solids: Any  # The list that they were made from, which physics replaces and never changes.
    merged: Floats32
    large: list[tuple[Lines, Any]]  # Each with the matrix that places it.


class _Crowd:
    """The entries of one colour."""

    def __init__(self, entries: list[BodyRecord], outfits: list[_Outfit], colour: Colour) -> None:
        self.solids, self._colour = [each.solids for each in outfits], colour
        self.slots = np.array([each.entity.slot for each in entries])
        by_length: dict[int, list[int]] = {}
        for row, outfit in enumerate(outfits):
            by_length.setdefault(len(outfit.merged), []).append(row)
        by_length.pop(0, None)
        self._stacks = [
            (rows, np.stack([outfits[row].merged for row in rows])) for rows in by_length.values()
        ]
        self._large = [(row, *each) for row, outfit in enumerate(outfits) for each in outfit.large]
        self._matrices: Any = None
        self._lines: list[Lines] = []

    def lines(self, matrices: Floats32) -> list[Lines]:
        if not np.array_equal(matrices, self._matrices):
            self._matrices = matrices
            self._lines = [
                lines._replace(colour=self._colour, matrix=matrices[row] @ place)
                for row, lines, place in self._large
            ]
            if placed := [_moved(ends, matrices[rows]) for rows, ends in self._stacks]:
                self._lines.append(_on_surface(np.concatenate(placed), self._colour))
        return self._lines


class CollisionShapes:
    """Of one scene's physics."""

    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        self._outlines: WeakKeyDictionary[Solid, Lines] = WeakKeyDictionary()
        self._outfits: dict[BodyRecord, _Outfit] = {}
        self._crowds: dict[str, _Crowd] = {}

    def lines(self, matrices_of: Callable[[Ints], Floats32]) -> Iterator[Lines]:
        """`matrices_of` says where objects are drawn."""
        by_state: dict[str, list[BodyRecord]] = {}
        for entry in self.physics.entries.values():
            if entry.solids:
                by_state.setdefault(_state(entry), []).append(entry)
            elif entry.pieces:
                yield from self._pieces(entry, entry.pieces)
        if len(self._outfits) > 2 * len(self.physics.entries):
            self._outfits = {key: each for key, each in self._outfits.items() if key.entity.alive}
        self._crowds = {state: self._crowd(state, each) for state, each in by_state.items()}
        for crowd in self._crowds.values():
            yield from crowd.lines(matrices_of(crowd.slots))

    def _pieces(self, entry: BodyRecord, pieces: PieceBodies) -> Iterator[Lines]:
        for body in pieces.bodies.values():
            is_moving = body in pieces.moved_at and entry.settings.type != "SENSOR"
            colour = COLOURS["kinematic" if is_moving else _state(entry)]
            for solid, offset in body.solids:
                place = _matrix(chained(body.rigid.pose(), offset))
                yield self._outline(solid)._replace(colour=colour, matrix=place)

    def _outline(self, solid: Solid) -> Lines:
        if solid not in self._outlines:
            self._outlines[solid] = _on_surface(outline_of(solid), COLOURS["fixed"])
        return self._outlines[solid]

    def _crowd(self, state: str, entries: list[BodyRecord]) -> _Crowd:
        crowd, solids = self._crowds.get(state), [each.solids for each in entries]
        is_as_long = crowd is not None and len(crowd.solids) == len(solids)
        if crowd and is_as_long and all(map(operator.is_, crowd.solids, solids)):
            return crowd
        return _Crowd(entries, [self._outfit(each) for each in entries], COLOURS[state])

    def _outfit(self, entry: BodyRecord) -> _Outfit:
        if (outfit := self._outfits.get(entry)) and outfit.solids is entry.solids:
            return outfit
        # A solid has its object's scale built in, and so has the matrix that will place it.
        unstretch = np.linalg.pinv(split(entry.transform)[1])
        merged, large = [np.empty((0, 3), np.float32)], []
        for solid, pose in entry.solids:
            lines, place = self._outline(solid), _matrix(pose)
            place[:3] = unstretch @ place[:3]
            if len(lines.ends) > _MOST_MERGED:
                large.append((lines, place))
            else:
                merged.append(_moved(lines.ends[None], place[None]))
        self._outfits[entry] = _Outfit(entry.solids, np.concatenate(merged), large)
        return self._outfits[entry]


def _state(entry: BodyRecord) -> str:
    if entry.is_permeable:
        return "sensor"
    return "asleep" if entry.mode == "dynamic" and entry.rigid.is_asleep else entry.mode


def _matrix(pose: Pose) -> Floats32:
    matrix = np.eye(4, dtype=np.float32)
    matrix[:3] = np.column_stack((rotation_rows(pose[1]), pose[0]))
    return matrix


def _on_surface(ends: Floats32, colour: Colour) -> Lines:
    return Lines(ends, colour, _WIDTH, is_on_surface=True, batch=[])


def _moved(ends: Floats32, matrices: Floats32) -> Floats32:
    """(K, N, 3) by (K, 4, 4), as one list of points."""
    axes = np.ascontiguousarray(matrices[:, :3, :3].transpose(0, 2, 1))
    return np.asarray(ends @ axes + matrices[:, None, :3, 3]).reshape(-1, 3)
