"""Reading the objects and bones that constraints depend on, in the spaces that they ask for.

Blender solves a collection's objects where they are in the collection. So *world* here is that
space for the members of an instance: the instancer's, less a shift by the collection's offset.
Once only one of two members is still inside, each sees the other from its own space.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...core.arrays import Floats, Ints, grouped
from ...core.constraints.decomposition import unit_axes
from ...core.constraints.spaces import Frames
from ...core.graph import SceneGraph
from ...core.graph.spaces import frames_in_space, matrices_in
from ...core.kernels.transforms import NONE, SLOW
from ...core.maths.basis import basis_matrices
from ...core.maths.matrices import safe_inverse
from ...core.pose.bone_spaces import LOCAL_SPACES, bone_targets
from ...core.pose.skeleton import Skeleton
from ..entities.context import Context
from ..entities.table import Entity

# An object, or one of its bones. Equal numbers under "skeleton" stand for the same one.
SOURCE = np.dtype(
    [
        ("slot", np.intp),
        ("generation", np.intp),
        ("shift", np.float64, 3),
        ("bone", np.intp),
        ("skeleton", np.intp),
        ("reader", np.intp),  # The slot whose constraint reads it, if it came from an instance.
    ]
)


class PoseReader(Protocol):
    """What gives the poses of armatures that have one skeleton."""

    def matrices(self, slots: Ints, bones: Ints | None = None) -> Floats: ...

    def versions(self, slots: Ints) -> Ints: ...


class _Bones(NamedTuple):
    """The sources that are bones of one skeleton: all in living armatures, or in one destroyed."""

    skeleton: Skeleton
    rows: Ints
    final_pose: Floats | None


def find_source(context: Context, owner: Entity, obj: Any) -> Entity:
    """The entity that an owner's constraint means by that object. It may have been destroyed."""
    source = owner.group.find(context.converted.definitions[obj], context.main)
    assert source
    return source


def source_record(reader: Entity, entity: Entity, bone: str | None) -> tuple[Any, ...]:
    """A `SOURCE` for an entity, or for a bone of it."""
    offset, rig = entity.group.offset, entity.definition.rig
    posed = (rig.skeleton.indices[bone], id(rig.skeleton)) if rig and bone else (NONE, 0)
    shift, slot = (0.0, NONE) if offset is None else (offset[:3, 3], reader.slot)
    return entity.slot, entity.generation, shift, *posed, slot


class Sources:
    """N objects or bones, ready to be read until a node is reparented or destroyed."""

    def __init__(
        self, graph: SceneGraph, poses: PoseReader, records: Any, entity_at: Callable[[int], Entity]
    ) -> None:
        """`entity_at` gives the entity of a record."""
        self._graph, self._poses, nodes = graph, poses, graph.nodes
        self.slots: Ints = records["slot"].copy()
        self.is_alive = nodes.generation[self.slots] == records["generation"]
        self._spaces = np.where(self.is_alive, nodes.space[self.slots], NONE)
        is_inside = self._spaces != NONE
        self.shifts = records["shift"] * is_inside[:, None] if is_inside.any() else None
        self._destroyed: list[tuple[Ints, Floats, Floats]] = []  # Rows, world and local matrices.
        self._bones: Ints = records["bone"].copy()
        self._posed: list[_Bones] = []
        if len(dead := np.flatnonzero(~self.is_alive)):
            for rows in grouped(dead, self.slots[dead] + (records["generation"][dead] << 32)):
                self._add_destroyed(rows, entity := entity_at(rows.item(0)))
                is_inside[rows] = bool(entity.final_state and entity.final_state.space is not None)
        readers = records["reader"]
        is_apart = (readers != NONE) & (is_inside != (nodes.space[readers] != NONE))
        self._apart = [(at, entity_at(at), readers[at]) for at in np.flatnonzero(is_apart).tolist()]
        if len(posed := np.flatnonzero(self.is_alive & (self._bones != NONE))):
            for rows in grouped(posed, records["skeleton"][posed]):
                self._add_bones(rows, entity_at(rows.item(0)), None)

    def worlds(self) -> Floats:
        """(N, 4, 4), of the objects themselves."""
        matrices = self._unshifted(matrices_in(self._graph.nodes, self.slots, self._spaces))
        for rows, world, _ in self._destroyed:
            matrices[rows] = world
        return matrices

    def targets(self, space: str, head_tails: Floats | None = None) -> Floats:
        """(N, 4, 4) in that space. For a custom one, they are in the world's."""
        matrices = worlds = self.worlds()
        for row, entity, reader in self._apart if space != "LOCAL" else ():
            worlds[row] = self._seen_by(reader, entity)
        if space == "LOCAL":
            if len(objects := np.flatnonzero(self.is_alive & (self._bones == NONE))):
                matrices[objects] = self.local_spaces(objects).from_world(worlds[objects])
            for some, _, basis in self._destroyed:
                matrices[some[self._bones[some] == NONE]] = basis
        for group in self._posed:
            skeleton, rows, bones = group.skeleton, group.rows, self._bones[group.rows]
            parents = self._pose(group, skeleton.parents[bones]) if space in LOCAL_SPACES else None
            shares = np.zeros(len(rows)) if head_tails is None else head_tails[rows]
            posed = self._pose(group, bones)
            matrices[rows] = bone_targets(
                space, skeleton, bones, posed, parents, worlds[rows], shares
            )
        return matrices

    def local_spaces(self, rows: Ints | slice = slice(None)) -> Frames:
        """The local spaces of living objects."""
        graph, nodes = self._graph, self._graph.nodes
        slots, spaces = self.slots[rows], self._spaces[rows]
        frames = frames_in_space(nodes, slots)
        is_as_authored = ~nodes.relinked[slots] & (nodes.flags[slots] & SLOW == 0)
        # Blender takes the parent object's matrix, even for the child of a bone or a vertex.
        if on := [row for row, slot in enumerate(slots.tolist()) if slot in graph.anchors]:
            mounted = np.array(on)[is_as_authored[on]]
            inverses = [graph.parent_inverse_of(slot) for slot in slots[mounted].tolist()]
            parents = matrices_in(nodes, nodes.parent[slots[mounted]], spaces[mounted])
            frames[mounted] = parents @ np.reshape(inverses, (-1, 4, 4))
        # And for an object without a parent, its own rotation.
        if (is_root := is_as_authored & (nodes.parent[slots] == spaces)).any():
            frames[is_root, :3, :3] = unit_axes(self._bases(slots[is_root]))
        return Frames(self._unshifted(frames, rows))

    def unconstrained(self) -> Floats:
        """(N, 4, 4): where their parents and their channels alone would put living objects."""
        frames = frames_in_space(self._graph.nodes, self.slots)
        return self._unshifted(frames @ self._bases(self.slots))

    def versions(self) -> Ints:
        """A number for each, which changes when the pose that its bone is in does."""
        versions = np.zeros(len(self.slots), np.intp)
        for _, rows, final_pose in self._posed:
            if final_pose is None:
                versions[rows] = self._poses.versions(self.slots[rows])
        return versions

    def _seen_by(self, reader: int, entity: Entity) -> Floats:
        nodes, final = self._graph.nodes, entity.final_state
        world = nodes.world[entity.slot] if entity.alive else final.world if final else np.eye(4)
        if (instancer := nodes.space[reader]) != NONE:
            world = safe_inverse((nodes.world[instancer] @ entity.group.offset)[None])[0] @ world
        return np.asarray(world)

    def _add_destroyed(self, rows: Ints, entity: Entity) -> None:
        world = basis = np.eye(4)  # One that failed to load has no last state.
        if final := entity.final_state:
            world, basis = final.in_space(), final.basis
        self._destroyed.append((rows, world, basis))
        if len(posed := rows[self._bones[rows] != NONE]) and final:
            self._add_bones(posed, entity, final.pose)

    def _add_bones(self, rows: Ints, armature: Entity, final_pose: Floats | None) -> None:
        assert armature.definition.rig
        self._posed.append(_Bones(armature.definition.rig.skeleton, rows, final_pose))

    def _pose(self, group: _Bones, bones: Ints) -> Floats:
        if group.final_pose is None:
            return self._poses.matrices(self.slots[group.rows], bones)
        return group.final_pose[bones]

    def _unshifted(self, matrices: Floats, rows: Ints | slice = slice(None)) -> Floats:
        if self.shifts is not None:
            matrices[:, :3, 3] -= self.shifts[rows]
        return matrices

    def _bases(self, slots: Ints) -> Floats:
        nodes = self._graph.nodes
        return basis_matrices(nodes.channels[slots], nodes.rotation_mode[slots])
