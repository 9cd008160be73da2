"""Children of bones, vertices and paths: who keeps the anchor of each up to date."""

from collections import defaultdict

import numpy as np

from ...blend.convert.object_def import Mount
from ...core.arrays import Floats, Ints, grown
from ...core.graph import Nodes, Relation, Solver, links
from ...core.kernels.transforms import NONE
from ...core.pose.skeleton import Skeleton
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.solver import DepsgraphSolver, living_slots
from .poses import PoseSystem

_SLOT, _PARENT, _BONE, _VERSION = range(4)


class _BoneChildren:
    """The children of one skeleton's bones, in packed rows."""

    def __init__(self) -> None:
        self.places: dict[int, int] = {}  # By slot.
        self.rows: Ints = np.empty((0, 4), np.intp)  # The version is of the pose that it follows.
        self.tails = np.empty((0, 4, 4))  # From the bone's matrix to the anchor.

    def add(self, slot: int, parent: int, bone: int, tail: Floats) -> None:
        if (place := len(self.places)) == len(self.rows):
            self.rows, self.tails = (grown(each, 2 * place + 1) for each in (self.rows, self.tails))
        self.places[slot], self.tails[place] = place, tail
        self.rows[place] = slot, parent, bone, NONE

    def remove(self, slot: int) -> None:
        place, last = self.places.pop(slot), len(self.places)
        if place != last:
            self.rows[place], self.tails[place] = self.rows[last], self.tails[last]
            self.places[self.rows.item(place, _SLOT)] = place


class Attachments(EntityController, Solver):
    """Moves the children of the bones that our kernels pose, and leaves the rest to Blender."""

    def __init__(self, context: Context, solver: DepsgraphSolver, poses: PoseSystem) -> None:
        super().__init__(context.table)
        self._context = context
        self._graph = context.graph
        self._solver = solver
        self._poses = poses
        self._mounts: dict[Entity, tuple[Entity, Mount]] = {}
        self._dormant: set[Entity] = set()
        self._children: dict[Skeleton, _BoneChildren] = defaultdict(_BoneChildren)
        self._solved_at: tuple[int, int] | None = None

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        pairs = zip(self.table.of(originals), self.table.of(copies), strict=True)
        for original, copy in list(pairs)[1:]:
            if original in self._mounts:
                self.attach(copy, self._mounts[original][1])

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            self.attach(entity, None)

    def deactivate(self, entity: Entity) -> None:
        """Stop moving an entity. Its copies are still attached as it is."""
        if entity in self._mounts:
            self._detach(entity)
            self._dormant.add(entity)

    def attach(self, entity: Entity, mount: Mount | None) -> None:
        """Have an entity's anchor follow that bone, vertex or path of its current parent."""
        if entity in self._mounts:
            self._detach(entity)
            del self._mounts[entity]
        if mount is None:
            return
        parent = self.table.by_slot[self._graph.nodes.parent[entity.slot]]
        self._mounts[entity] = parent, mount
        if found := self._posed_bone(parent, mount):
            self._children[found[0]].add(entity.slot, parent.slot, *found[1:])
            self._solved_at = None
            self._graph.request_solve()
        else:
            self._solver.attach(entity, parent, mount)

    def reattach_children(self, parent: Entity) -> None:
        """Attach its children again, after a change to whether it moves them, or to who does."""
        nodes = self._graph.nodes
        for slot in links.children(nodes, parent.slot):
            child = self.table.by_slot[slot]
            is_as_authored = not (nodes.relinked[slot] or child.group.is_on_mesh)
            is_attached = child in self._mounts and child not in self._dormant
            if (
                parent.definition.rig
                if is_attached
                else is_as_authored and child not in self._mounts
            ):
                self.attach(child, self.mount_of(child))

    def mount_of(self, entity: Entity) -> Mount | None:
        """The bone or vertices that it is attached to: those given in play, or else as authored."""
        attachment = self._mounts.get(entity)
        return attachment[1] if attachment else entity.definition.mount

    def anchor(self, parent: Entity, mount: Mount) -> Floats:
        """Where that attachment point is now, in the parent's space."""
        if found := self._posed_bone(parent, mount):
            skeleton, bone, tail = found
            return self._poses.bone_matrix(parent, skeleton.names[bone]) @ tail
        return self._solver.anchor(parent, mount)

    def inputs(self, parent: Entity) -> list[int]:
        """The slots that can move a bone or vertex of `parent`."""
        return living_slots(parent.group, parent.definition.needs)

    def update(self, dt: float) -> None:
        """Follow the new frame. Doing so at once spares the graph a pass."""
        if self._children:
            self._graph.request_solve()
            if not any(skeleton.reads_world for skeleton in self._children):
                self._solve()

    def _solve(self) -> Ints | None:
        before = self._solved_at
        self._solved_at = self._context.clock.animated_tick, self._context.players.serial
        moved = [
            self._follow(children)
            for skeleton, children in self._children.items()
            if before != self._solved_at or skeleton.reads_world
        ]
        return slots if moved and len(slots := np.concatenate(moved)) else None

    def _follow(self, children: _BoneChildren) -> Ints:
        rows = children.rows[: len(children.places)]
        versions = self._poses.versions(rows[:, _PARENT])
        (stale,) = (versions != rows[:, _VERSION]).nonzero()
        slots, parents, bones, _ = rows[stale].T
        if len(stale):
            anchors = self._poses.matrices(parents, bones) @ children.tails[stale]
            self._poses.require_finite(parents, anchors)
            self._graph.move_anchors(slots, anchors)
            rows[:, _VERSION] = versions
        return np.asarray(slots)

    def _depends_on(self, slot: int) -> list[int]:
        attachment = self._mounts.get(self.table.by_slot[slot])
        return self.inputs(attachment[0]) if attachment else []

    def _posed_bone(self, parent: Entity, mount: Mount) -> tuple[Skeleton, int, Floats] | None:
        """If the mount is a bone that our kernels pose: its skeleton, its index and its tail."""
        rig, settings = parent.definition.rig, dict(mount.settings)
        if (
            rig is None
            or mount.relation is not Relation.BONE
            or self._poses.by_blender[parent.slot]
        ):
            return None
        skeleton = rig.skeleton
        if (bone := skeleton.indices.get(settings["parent_bone"])) is None:
            return None
        if skeleton.has_relative_children[bone]:
            return skeleton, bone, skeleton.inverse_rest[bone]
        tail = np.eye(4)
        tail[1, 3] = skeleton.lengths[bone] * settings.get("parent_bone_head_tail_factor", 1.0)
        return skeleton, bone, tail

    def _detach(self, entity: Entity) -> None:
        parent = self._mounts[entity][0]
        skeleton = parent.definition.rig.skeleton if parent.definition.rig else None
        if entity in self._dormant:
            self._dormant.remove(entity)
        elif skeleton in self._children and entity.slot in self._children[skeleton].places:
            self._children[skeleton].remove(entity.slot)
            if not self._children[skeleton].places:
                del self._children[skeleton]
        else:
            self._solver.detach(entity, parent)
