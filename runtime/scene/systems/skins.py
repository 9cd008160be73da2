"""The skins of a running scene: their bounds, and the poses and shape keys that deform them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.skin_mesh import SkinMesh
from ...blend.convert.skins import armature_obstacles, mesh_obstacles
from ...core.arrays import Bools, Floats, Ints, grouped, grown
from ...core.kernels import Kernels
from ...core.maths.matrices import affine_inverse
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.skin_meshes import SkinMeshes
from .animated_values import AnimatedValues
from .poses import PoseSystem

# A mesh's place on its armature is rounded to this many decimals, so that it stays the same when
# the two move together.
_DECIMALS = 10
# Skins that are bounded in one go. The poses of more would not stay in the cache.
_MOST_AT_ONCE = 256
_NEVER = -1
_ROW = np.dtype(
    [
        ("batch", np.int64),  # Equal for skins with one mesh and one skeleton.
        ("margin", np.float64),
        ("is_keyed", bool),  # Its own animation may move its shape keys.
        ("reads_world", bool),  # Its armature's pose depends on where objects are.
        ("to_mesh", np.float64, (4, 4)),
        ("placed_at", np.int64),  # The graph's serial when `to_mesh` was worked out.
        ("pose", np.int64),  # The version of its armature's pose.
        ("posed_at", np.int64, 2),  # The tick and the players' serial when that was read.
        ("version", np.int64),
        ("bounds", np.float64, (2, 3)),
        ("has_bounds", bool),
    ],
    align=True,
)


class Skins(EntityController):
    """Reads skins by the slots of their meshes, which must be `is_skinned`.

    `bounds` and `versions` take any of those. The others take one of the `batches`.
    """

    def __init__(
        self, context: Context, kernels: Kernels, values: AnimatedValues, poses: PoseSystem
    ) -> None:
        super().__init__(context.table)
        self._graph, self._main = context.graph, context.main
        self._clock, self._players = context.clock, context.players
        self.kernels, self._values, self._poses = kernels, values, poses
        self._meshes = SkinMeshes(context.converted.scene)
        self.is_skinned: Bools = np.empty(0, bool)  # Our kernels can give its vertices.
        self.is_bounded: Bools = np.empty(0, bool)  # And `bounds` holds its later modifiers too.
        self.armatures: Ints = np.empty(0, np.intp)
        self.serial = 0  # Incremented whenever one of the three changes.
        self.on_rerouted: Callable[[Entity], None] | None = None  # After `is_skinned` changes.
        self._rows = np.empty(0, _ROW)
        self._armature_of: dict[Entity, Entity] = {}
        self._skins_of: dict[Entity, dict[Entity, None]] = {}
        self._shape_weights: dict[int, bytes] = {}  # As `versions` last saw them.
        self._last_version = 0

    def enter(self, entities: list[Entity]) -> None:
        if len(self.is_skinned) < (capacity := len(self.table.active)):
            for name in ("is_skinned", "is_bounded", "armatures"):
                setattr(self, name, grown(getattr(self, name), capacity))
        if not (skins := [entity for entity in entities if entity.definition.skin]):
            return
        if len(self._rows) < capacity:
            self._rows = grown(self._rows, capacity)
        self._meshes.read(dict.fromkeys(entity.definition for entity in skins))
        for entity in skins:
            skin = entity.definition.skin
            if skin and (armature := entity.group.find(skin.armature, self._main)):
                self._armature_of[entity] = armature
                self._skins_of.setdefault(armature, {})[entity] = None
            self._route(entity)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self._armature_of else ():
            if armature := self._armature_of.pop(entity, None):
                self.is_skinned[entity.slot] = self.is_bounded[entity.slot] = False
                self._shape_weights.pop(entity.slot, None)
                self.serial += 1
                del self._skins_of[armature][entity]
                if not self._skins_of[armature]:
                    del self._skins_of[armature]
        for entity in entities if self._skins_of else ():
            self.on_changed(entity)

    def on_new_keys(self, entity: Entity, channels: list[Channel]) -> None:
        find = mesh_obstacles if entity in self._armature_of else armature_obstacles
        if (entity in self._armature_of or entity in self._skins_of) and find(channels):
            self.on_changed(entity)

    def on_changed(self, entity: Entity) -> None:
        """Hear that a mesh or an armature has other data or other animated values, or is gone."""
        own = [entity] if entity in self._armature_of else []
        for each in (*own, *self._skins_of.get(entity, ())):
            if self._route(each) and self.on_rerouted:
                self.on_rerouted(each)

    def obstacles(self, entity: Entity) -> list[str]:
        """Why only Blender can give the vertices of a mesh that an armature deforms."""
        skin, armature = entity.definition.skin, self._armature_of.get(entity)
        if skin is None:
            return []
        found = [*skin.obstacles, *mesh_obstacles(_played(entity))]
        if entity.swapped_data is not None:
            found.append("it has been given another mesh")
        if entity.group.is_on_mesh:
            found.append("it is an instance on a vertex or a face")
        if not (armature and armature.alive):
            found.append("its armature has been destroyed")
        else:
            found += armature_obstacles(_played(armature))
        return list(dict.fromkeys(found))

    def batches(self, slots: Ints) -> list[Ints]:
        """The rows of `slots`, split into those that have one mesh and one skeleton."""
        return grouped(np.arange(len(slots)), self._rows["batch"][slots]) if len(slots) else []

    def mesh_of(self, slot: int) -> SkinMesh:
        skin = self.table.by_slot[slot].definition.skin
        assert skin and skin.mesh
        return skin.mesh

    def bounds(self, slots: Ints) -> Floats:
        """(N, 2, 3): boxes that are sure to hold them, in their own spaces."""
        self._refresh(slots)
        rows, stale = self._rows, slots[~self._rows["has_bounds"][slots]]
        for batch in self.batches(stale):
            skin = self.mesh_of(stale[batch[0]]).skin
            for some in np.array_split(stale[batch], -(-len(batch) // _MOST_AT_ONCE)):
                poses = self._poses.matrices(self.armatures[some])
                bounds = skin.bounds(self.kernels, poses, rows["to_mesh"][some])
                rows["bounds"][some] = bounds + rows["margin"][some, None, None] * [[-1], [1]]
        rows["has_bounds"][stale] = True
        return np.asarray(rows["bounds"][slots])

    def versions(self, slots: Ints) -> Ints:
        """For each, a number that changes whenever its vertices may have."""
        self._refresh(slots)
        for some in (slots[batch] for batch in self.batches(slots)):
            if self.mesh_of(some[0]).shape_channels:
                for slot, weights in zip(some.tolist(), self.shape_weights(some), strict=True):
                    if self._shape_weights.get(slot) != (now := weights.tobytes()):
                        self._shape_weights[slot] = now
                        self._touch(slot)
        return np.asarray(self._rows["version"][slots])

    def shape_weights(self, slots: Ints) -> Floats:
        """(N, K): the values of their shape keys."""
        mesh = self.mesh_of(slots[0])
        weights = np.tile(mesh.shape_weights, (len(slots), 1))
        if mesh.shape_channels:
            is_animated = self._rows["is_keyed"][slots] | self.table.has_player[slots]
            for row in np.flatnonzero(is_animated).tolist():
                for channel, number in self._animated(self.table.by_slot[slots[row]]):
                    if (column := mesh.shape_channels.get(channel)) is not None:
                        weights[row, column] = channel.value_of(number)
        return weights

    def state(self, slots: Ints) -> tuple[Floats, Floats, Floats]:
        """What `Skin.deform` takes for them: poses, `to_mesh` and `shape_weights`."""
        self._refresh(slots)
        poses = self._poses.matrices(self.armatures[slots])
        return poses, self._rows["to_mesh"][slots], self.shape_weights(slots)

    def _route(self, entity: Entity) -> bool:
        """Give a skin to the kernels or to Blender. Says whether that is a change."""
        slot, skin = entity.slot, entity.definition.skin
        if not skin or self.is_skinned[slot] == (is_ours := not self.obstacles(entity)):
            return False
        self.is_skinned[slot], self.is_bounded[slot] = is_ours, is_ours and skin.margin is not None
        self.serial += 1
        if is_ours:
            self.armatures[slot], row = self._armature_of[entity].slot, self._rows[slot]
            rig = skin.armature.rig
            row["batch"] = hash((id(skin.mesh), id(rig and rig.skeleton)))
            row["margin"], row["is_keyed"] = skin.margin or 0.0, bool(entity.definition.animation)
            row["reads_world"] = bool(rig and rig.skeleton.reads_world)
            row["placed_at"], row["posed_at"], row["to_mesh"] = _NEVER, _NEVER, np.nan
        return True

    def _refresh(self, slots: Ints) -> None:
        """Notice which of them have another pose, or have moved on their armatures."""
        self._graph.update()
        nodes, rows, armatures = self._graph.nodes, self._rows, self.armatures[slots]
        is_moved = np.maximum(nodes.stamp[slots], nodes.stamp[armatures]) > rows["placed_at"][slots]
        if len(moved := slots[is_moved]):
            to_mesh = affine_inverse(nodes.world[moved]) @ nodes.world[armatures[is_moved]]
            to_mesh = to_mesh.round(_DECIMALS) + 0.0  # With no negative zeros.
            self._outdate(moved[(to_mesh != rows["to_mesh"][moved]).any(axis=(1, 2))])
            rows["to_mesh"][moved], rows["placed_at"][moved] = to_mesh, nodes.serial
        # Between one script's ray and the next, as a rule only some objects have moved.
        now = self._clock.animated_tick, self._players.serial
        is_due = (rows["posed_at"][slots] != now).any(axis=1) | rows["reads_world"][slots]
        due = slots[is_due | self._poses.by_blender[armatures]]
        for some in (due[batch] for batch in self.batches(due)):
            poses = self._poses.versions(self.armatures[some])
            self._outdate(some[poses != rows["pose"][some]])
            rows["pose"][some], rows["posed_at"][some] = poses, now

    def _outdate(self, slots: Ints) -> None:
        self._rows["has_bounds"][slots] = False
        self._touch(slots)

    def _touch(self, slots: Any) -> None:
        self._last_version += 1
        self._rows["version"][slots] = self._last_version

    def _animated(self, entity: Entity) -> Iterable[tuple[Any, float]]:
        """Its animated values, as pairs of a key and a number. A driver's comes last."""
        sample, animation = self._values.for_proxy(entity), entity.definition.animation
        yield from zip(sample.keys, sample.numbers.tolist(), strict=True)
        for key in animation.driven if animation and entity.player else ():
            if isinstance(key, Channel) and key in self.mesh_of(entity.slot).shape_channels:
                yield key, self._values.value(entity, key)


def _played(entity: Entity) -> list[Channel]:
    """The values that logic has set or played on it."""
    return [key for key in entity.player.keys if isinstance(key, Channel)] if entity.player else []
