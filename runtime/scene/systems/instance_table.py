"""The instances on one object's vertices or faces, and the parent inverses that place them.

Blender shows a child whose matrix under the instancer is `M` at `T @ M @ A`, where `T` moves to the
vertex or face and `A` turns and scales with it. An instance has the child's own channels, with the
basis `B`, so its parent inverse is `T @ M @ A @ B⁻¹`. One that hangs from another instance has the
inverse of that one's `A` in place of `T`.
"""

from dataclasses import dataclass, field

import numpy as np

from ...blend.convert.blueprint import Blueprint
from ...blend.convert.elements import Elements, Options, element_matrices
from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Floats, Ints
from ...core.kernels.transforms import NONE
from ...core.maths.basis import basis_matrices
from ...core.maths.channels import LOCATION
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity


@dataclass(eq=False)
class InstanceTable:
    """A row for each vertex or face, and a column for each object of the blueprint."""

    instancer: Entity
    blueprint: Blueprint
    is_active: bool
    deforms: bool
    elements: Elements
    options: Options
    slots: Ints
    generations: Ints
    # By column. The matrices are those of the originals under their parents.
    matrices: dict[int, Floats] = field(default_factory=dict)
    _turns: dict[int, Floats | None] = field(default_factory=dict)
    _befores: dict[int, Floats] = field(default_factory=dict)
    _placed_for: dict[int, bytes] = field(default_factory=dict)

    def reshape(self, elements: Elements, options: Options) -> None:
        is_same = elements is self.elements or elements.equals(self.elements)
        if not is_same or options != self.options:
            self.forget_placement()
        self.elements, self.options = elements, options

    def forget_placement(self) -> None:
        self._turns, self._befores, self._placed_for = {}, {}, {}

    def moves_with_children(self) -> bool:
        """Whether the parent inverses can change while the instancer's shape does not."""
        is_turned = self.elements.axes is not None or self.options.use_instance_vertices_rotation
        return any(
            follows_original(each) or (is_turned and _animated_columns(each))
            for each in self.blueprint.definitions
        )

    def living(self, context: Context, rows: slice, column: int) -> Ints:
        """The rows whose instance has been neither destroyed nor given another parent."""
        nodes, slots = context.graph.nodes, self.slots[rows, column]
        is_there = nodes.generation[slots] == self.generations[rows, column]
        return np.arange(len(self.slots))[rows].compress(is_there & ~nodes.relinked[slots])

    def place(self, context: Context) -> list[Ints]:
        """Returns the slots that this has changed."""
        columns = range(len(self.blueprint.definitions))
        placed = (self._place(context, column) for column in columns)
        return [slots for slots in placed if slots is not None and len(slots)]

    def _place(self, context: Context, column: int) -> Ints | None:
        definition, nodes = self.blueprint.definitions[column], context.graph.nodes
        authored, animated = context.converted.transforms, _animated_columns(definition)
        turn, matrix = self._turn(context, column), self._matrix_of_original(context, column)
        state = b"" if matrix is None else matrix.tobytes()
        if animated and (turn is not None or matrix is not None):
            state += nodes.channels[self.slots[:, column, None], animated].tobytes()
        if self._placed_for.get(column) == state:
            return None
        self._placed_for[column] = state

        rows = self.living(context, slice(len(self.elements.points)), column)
        # One that logic or physics has put somewhere else is no longer tied to its place.
        fixed = [each for each in range(LOCATION, LOCATION + 3) if each not in animated]
        located = nodes.channels[self.slots[rows, column, None], fixed]
        rows = rows[(located == authored.channels[definition.row, fixed]).all(axis=1)]
        slots: Ints = self.slots[rows, column]
        if not len(slots):
            return None
        offsets = authored.parent_inverses[definition.row]
        if turn is not None or matrix is not None:
            keyed = nodes.channels[slots[:, None], animated]
            keyed = keyed[:1] if (keyed == keyed[0]).all() else keyed
            channels = np.tile(authored.channels[definition.row], (len(keyed), 1))
            channels[:, animated] = keyed
            bases = basis_matrices(channels, authored.rotation_modes[[definition.row] * len(keyed)])
            offsets = offsets @ bases if matrix is None else matrix
            offsets = (offsets if turn is None else offsets @ turn[rows]) @ safe_inverse(bases)
        nodes.offset[slots] = self._before(context, column)[rows] @ offsets
        context.graph.invalidate(slots)
        return slots

    def _turn(self, context: Context, column: int) -> Floats | None:
        if column not in self._turns:
            definition = self.blueprint.definitions[column]
            inverse = context.converted.transforms.parent_inverses[definition.row]
            self._turns[column] = element_matrices(
                self.elements, self.options, definition.object, inverse
            )
        return self._turns[column]

    def _before(self, context: Context, column: int) -> Floats:
        if (parent := self.blueprint.parents[column]) not in self._befores:
            turn = None if parent == NONE else self._turn(context, parent)
            before = np.tile(np.eye(4), (len(self.elements.points), 1, 1))
            if parent == NONE:
                before[:, :3, 3] = self.elements.points
            self._befores[parent] = before if turn is None else safe_inverse(turn)
        return self._befores[parent]

    def _matrix_of_original(self, context: Context, column: int) -> Floats | None:
        """None if the instance's own channels say it. The last one stays if the original goes."""
        definition, nodes = self.blueprint.definitions[column], context.graph.nodes
        if not follows_original(definition):
            return None
        original = self.instancer.group.host.entities.get(definition)
        slot = original.slot if original and original.alive else NONE
        if slot != NONE and not nodes.relinked[slot] and nodes.parent[slot] != NONE:
            above = safe_inverse(nodes.world[[nodes.parent.item(slot)]])[0]
            self.matrices[column] = above @ nodes.world[slot]
        return self.matrices.get(column)


def follows_original(definition: ObjectDef) -> bool:
    """Whether more than its keys places it. That is worked out once, for the original."""
    is_driven = definition.animation and definition.animation.blender_columns
    lags = definition.settings.follow or definition.settings.slow_offset
    return bool(definition.is_constrained or definition.mount or is_driven or lags)


def _animated_columns(definition: ObjectDef) -> list[int]:
    animation = definition.animation
    return [*animation.columns, *animation.blender_columns] if animation else []
