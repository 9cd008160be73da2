"""The instances on one object's vertices or faces, and the parent inverses that place them.

Blender shows a child whose matrix under the instancer is `M` at `T @ M @ A`, where `T` moves to the
vertex or face and `A` aligns and scales with it. An instance has the child's own channels, with the
basis `B`, so its parent inverse is `T @ M @ A @ B⁻¹`. One that is a child of another instance has
the inverse of that one's `A` in place of `T`.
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
    """One instancer's instances: a row for each vertex or face, a column for each child."""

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
    _alignments: dict[int, Floats | None] = field(default_factory=dict)
    _prefixes: dict[int, Floats] = field(default_factory=dict)
    _placed_for: dict[int, bytes] = field(default_factory=dict)

    def set_elements(self, elements: Elements, options: Options) -> None:
        is_same = elements is self.elements or elements.equals(self.elements)
        if not is_same or options != self.options:
            self.invalidate()
        self.elements, self.options = elements, options

    def invalidate(self) -> None:
        self._alignments, self._prefixes, self._placed_for = {}, {}, {}

    def moves_with_children(self) -> bool:
        """Whether the parent inverses can change while the instancer's shape does not."""
        is_aligned = self.elements.axes is not None or self.options.use_instance_vertices_rotation
        return any(
            follows_original(each) or (is_aligned and _animated_columns(each))
            for each in self.blueprint.definitions
        )

    def living(self, context: Context, rows: slice, column: int) -> Ints:
        """The rows whose instance has been neither destroyed nor given another parent."""
        nodes, slots = context.graph.nodes, self.slots[rows, column]
        exists = nodes.generation[slots] == self.generations[rows, column]
        return np.arange(len(self.slots))[rows].compress(exists & ~nodes.relinked[slots])

    def place(self, context: Context) -> list[Ints]:
        """Update the instances' parent inverses, and return the slots that this has changed."""
        columns = range(len(self.blueprint.definitions))
        placed = (self._place(context, column) for column in columns)
        return [slots for slots in placed if slots is not None and len(slots)]

    def _place(self, context: Context, column: int) -> Ints | None:
        definition, nodes = self.blueprint.definitions[column], context.graph.nodes
        authored, animated = context.converted.transforms, _animated_columns(definition)
        align, matrix = self._alignment(context, column), self._matrix_of_original(context, column)
        state = b"" if matrix is None else matrix.tobytes()
        if animated and (align is not None or matrix is not None):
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
        if align is not None or matrix is not None:
            keyed = nodes.channels[slots[:, None], animated]
            keyed = keyed[:1] if (keyed == keyed[0]).all() else keyed
            channels = np.tile(authored.channels[definition.row], (len(keyed), 1))
            channels[:, animated] = keyed
            bases = basis_matrices(channels, authored.rotation_modes[[definition.row] * len(keyed)])
            offsets = offsets @ bases if matrix is None else matrix
            offsets = (offsets if align is None else offsets @ align[rows]) @ safe_inverse(bases)
        nodes.offset[slots] = self._prefix(context, column)[rows] @ offsets
        context.graph.invalidate(slots)
        return slots

    def _alignment(self, context: Context, column: int) -> Floats | None:
        if column not in self._alignments:
            definition = self.blueprint.definitions[column]
            inverse = context.converted.transforms.parent_inverses[definition.row]
            matrices = element_matrices(self.elements, self.options, definition.object, inverse)
            self._alignments[column] = matrices
        return self._alignments[column]

    def _prefix(self, context: Context, column: int) -> Floats:
        if (parent := self.blueprint.parents[column]) not in self._prefixes:
            align = None if parent == NONE else self._alignment(context, parent)
            prefix = np.tile(np.eye(4), (len(self.elements.points), 1, 1))
            if parent == NONE:
                prefix[:, :3, 3] = self.elements.points
            self._prefixes[parent] = prefix if align is None else safe_inverse(align)
        return self._prefixes[parent]

    def _matrix_of_original(self, context: Context, column: int) -> Floats | None:
        """Its matrix under its parent, kept after its death. None if the channels suffice."""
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
    """Whether more than its keys places it. That is computed once, for the original."""
    is_driven = definition.animation and definition.animation.blender_columns
    lags = definition.settings.follow or definition.settings.slow_offset
    return bool(definition.is_constrained or definition.mount or is_driven or lags)


def _animated_columns(definition: ObjectDef) -> list[int]:
    animation = definition.animation
    return [*animation.columns, *animation.blender_columns] if animation else []
