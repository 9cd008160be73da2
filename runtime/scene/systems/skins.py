"""The skins of a running scene: their bounds, and the poses and shape keys that deform them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.skin_mesh import SkinMesh
from ...blend.convert.skins import SkinDef, armature_obstacles, mesh_obstacles
from ...core.arrays import Bools, Floats, Ints, grouped, grown
from ...core.kernels import Kernels
from ...core.maths.matrices import affine_inverse
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.skin_meshes import SkinMeshes
from .animated_values import AnimatedValues
from .poses import PoseSystem
from .reach_bounds import ReachBounds

# A mesh's place on its armature is rounded to this many decimals, so that it stays the same when
# the two move together.
_DECIMALS = 10
# Skins that are bounded in one go. The poses of more would not stay in the cache.
_MOST_AT_ONCE = 256
_NEVER = -1
_ROW = np.dtype(
    [
        ("batch", np.int64),  # Equal for skins with one mesh, skeleton and growth.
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
    """Reads skins by the slots of their meshes, which as a rule must be `is_skinned`.

    `versions` takes any of those, and `bounds` also any that `is_bounded`. The others take one of
    the `batches`.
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
        self.is_bounded: Bools = np.empty(0, bool)  # `bounds` holds it, later modifiers included.
        self.armatures: Ints = np.empty(0, np.intp)
        self.serial = 0  # Incremented whenever one of the three changes.
        self.on_rerouted: Callable[[Entity], None] | None = None  # After a flag changes.
        self._rows = np.empty(0, _ROW)
        self._reach_bounds = ReachBounds(context.graph, poses, values.depsgraph_solver)
        self._armatures_of: dict[Entity, list[Entity]] = {}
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
            skin = _skin(entity)
            wanted = [each.armature for each in skin.deformers] or [skin.armature]
            found = [entity.group.find(each, self._main) for each in wanted]
            self._armatures_of[entity] = list(filter(None, found)) if all(found) else []
            for armature in self._armatures_of[entity]:
                self._skins_of.setdefault(armature, {})[entity] = None
                if skin.reach:
                    own = armature.definition.animation
                    self._reach_bounds.notice(
                        armature, [*_played(armature), *(own.channels if own else ())]
                    )
            self._route(entity)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities if self._armatures_of else ():
            if entity in self._armatures_of:
                self.is_skinned[entity.slot] = self.is_bounded[entity.slot] = False
                self._shape_weights.pop(entity.slot, None)
                self.serial += 1
                for armature in set(self._armatures_of.pop(entity)):
                    del self._skins_of[armature][entity]
                    if not self._skins_of[armature]:
                        del self._skins_of[armature]
                        self._reach_bounds.bent.discard(armature)
        for entity in entities if self._skins_of else ():
            self.on_changed(entity)

    def on_new_keys(self, entity: Entity, channels: list[Channel]) -> None:
        if entity in self._skins_of:
            self._reach_bounds.notice(entity, channels)
        find = mesh_obstacles if entity in self._armatures_of else armature_obstacles
        if (entity in self._armatures_of or entity in self._skins_of) and find(channels):
            self.on_changed(entity)

    def on_changed(self, entity: Entity) -> None:
        """Hear that a mesh or an armature has other data or other animated values, or is gone."""
        own = [entity] if entity in self._armatures_of else []
        for each in (*own, *self._skins_of.get(entity, ())):
            if self._route(each) and self.on_rerouted:
                self.on_rerouted(each)

    def obstacles(self, entity: Entity) -> list[str]:
        """Why only Blender can give the vertices of a mesh that an armature deforms."""
        skin = entity.definition.skin
        return list(dict.fromkeys((*skin.obstacles, *self._found_in_play(entity)))) if skin else []

    def batches(self, slots: Ints) -> list[Ints]:
        """The rows of `slots`, split into those that have one mesh and one skeleton."""
        return grouped(np.arange(len(slots)), self._rows["batch"][slots]) if len(slots) else []

    def mesh_of(self, slot: int) -> SkinMesh:
        mesh = _skin(self.table.by_slot[slot]).mesh
        assert mesh
        return mesh

    def bounds(self, slots: Ints) -> Floats:
        """(N, 2, 3): boxes that are sure to hold them, in their own spaces."""
        self._refresh(ours := slots[self.is_skinned[slots]])
        rows, stale = self._rows, ours[~self._rows["has_bounds"][ours]]
        stale = np.append(stale, slots[~self.is_skinned[slots]])
        for batch in self.batches(stale):
            skin = _skin(self.table.by_slot[stale[batch[0]]])
            for start in range(0, len(batch), _MOST_AT_ONCE):
                some = stale[batch[start : start + _MOST_AT_ONCE]]
                if skin.reach:
                    entities = (self.table.by_slot[slot] for slot in some.tolist())
                    bounds = self._reach_bounds.of(
                        skin.reach, {e.slot: self._armatures_of[e] for e in entities}
                    )
                else:
                    poses = self._poses.matrices(self.armatures[some])
                    bounds = self.mesh_of(some[0]).skin.bounds(
                        self.kernels, poses, rows["to_mesh"][some]
                    )
                rows["bounds"][some] = skin.growth.apply(bounds) if skin.growth else bounds
        rows["has_bounds"][stale] = True
        return np.asarray(rows["bounds"][slots])

    def radii(self, slots: Ints) -> Floats:
        """How far from its armature's origin each can be, in that one's space. It poses nothing."""
        self._graph.update()
        world, armatures = self._graph.nodes.world, self.armatures[slots]
        placed = affine_inverse(world[armatures]) @ world[slots]
        sizes = np.linalg.norm(placed[:, :3, :3], axis=(1, 2))
        offsets, radii = np.linalg.norm(placed[:, :3, 3], axis=1), np.full(len(slots), np.inf)
        for rows in self.batches(slots):
            skin = _skin(self.table.by_slot[slots[rows[0]]])
            if skin.mesh and skin.growth and not skin.growth.mirrored:
                radius = skin.mesh.skin.radius + skin.growth.margin
                at_rest = offsets[rows] + sizes[rows] * radius + 1e-9
                distances, factors = self._poses.radius_terms(armatures[rows]).T
                radii[rows] = 2.0 * (distances + factors * at_rest)  # Dual quaternions bulge.
        return radii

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

    def _found_in_play(self, entity: Entity) -> list[str]:
        """The obstacles that logic has brought about. With any, a skin has no bounds either."""
        found, armatures = mesh_obstacles(_played(entity)), self._armatures_of.get(entity, [])
        if entity.swapped_data is not None:
            found.append("it has been given another mesh")
        if entity.group.is_on_mesh:
            found.append("it is an instance on a vertex or a face")
        if not (armatures and all(each.alive for each in armatures)):
            return [*found, "its armature has been destroyed"]
        return found + [each for rig in armatures for each in armature_obstacles(_played(rig))]

    def _route(self, entity: Entity) -> bool:
        """Give a skin to the kernels or to Blender. Says whether that is a change."""
        slot, skin, is_intact = entity.slot, _skin(entity), not self._found_in_play(entity)
        route = is_intact and bool(skin.mesh), is_intact and skin.is_bounded
        if route == (self.is_skinned[slot], self.is_bounded[slot]):
            return False
        self.is_skinned[slot], self.is_bounded[slot] = route
        self.serial += 1
        if any(route):
            self.armatures[slot], row = self._armatures_of[entity][0].slot, self._rows[slot]
            rig = skin.armature.rig
            row["batch"] = hash(
                (id(skin.mesh or skin.reach), id(rig and rig.skeleton), skin.growth)
            )
            row["is_keyed"] = bool(entity.definition.animation)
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


def _skin(entity: Entity) -> SkinDef:
    assert entity.definition.skin
    return entity.definition.skin


def _played(entity: Entity) -> list[Channel]:
    """The values that logic has set or played on it."""
    return [key for key in entity.player.keys if isinstance(key, Channel)] if entity.player else []
