"""The poses of all armatures, by slot: from our kernels where they can, and else from Blender."""

import itertools
from collections import Counter
from typing import Any

import numpy as np

from ...blend.convert.animation import Key
from ...blend.convert.object_def import ObjectDef
from ...blend.convert.rigs import Rig
from ...core.animation.layers import LAYER_WIDTH, WEIGHT
from ...core.animation.mixer import Layer, Mixer
from ...core.animation.player import PoseRow
from ...core.animation.playhead import Playhead
from ...core.animation.pose_buffer import PoseBuffer
from ...core.arrays import Floats, Ints, grown
from ...core.errors import InvalidValueError
from ...core.graph import Nodes
from ...core.kernels.poses import BONE_WIDTH
from ...core.kernels.transforms import NONE
from ...core.pose.skeleton import Skeleton
from ..entities.context import Context
from ..entities.table import Entity, EntityController
from ..evaluation.solver import DepsgraphSolver
from .clips import Clips
from .pose_inputs import PoseInputs

_NO_TICK = -2
# An iteration of IK costs NumPy as much for one rig as Blender takes for all of this many.
FEWEST_FOR_NUMPY_IK = 4
_IS_FASTER = "Blender solves the IK of so few faster than NumPy"


class PoseSystem(EntityController):
    """Gives each armature a row in its skeleton's buffer, when its pose is first needed.

    The slots in one call must have one skeleton. Copies that play the same timeline share a row.
    """

    def __init__(self, context: Context, solver: DepsgraphSolver, clips: Clips) -> None:
        super().__init__(context.table)
        self._context, self._graph = context, context.graph
        self._solver, self._clips = solver, clips
        self._inputs = PoseInputs(context, self)
        self._buffers: dict[Skeleton, PoseBuffer] = {}
        self._serials = itertools.count(1)
        self._keys: dict[Entity, Any] = {}  # What each has in common with the others in its row.
        self._users: dict[Any, list[int]] = {}  # By key: a row, and how many have it.
        self._found_in_play: dict[Entity, list[str]] = {}  # Obstacles.
        self._spawned: set[Entity] = set()
        # By slot.
        self._rows: Ints = np.empty(0, np.intp)
        self._read_at = self._rows  # The last tick in which a single bone was read.
        self._may_share, self.by_blender = np.empty(0, bool), np.empty(0, bool)

    def enter(self, entities: list[Entity]) -> None:
        if not (armatures := [entity for entity in entities if entity.definition.rig]):
            return
        self._reserve()
        alike = Counter(_rig(each.definition).skeleton for each in armatures)
        is_numpy = self._context.curve_table.kernels.name == "numpy"
        for entity in armatures:
            rig = _rig(entity.definition)
            is_rare = entity not in self._spawned and alike[rig.skeleton] < FEWEST_FOR_NUMPY_IK
            if is_numpy and is_rare and rig.has_ik:
                self._found_in_play[entity] = [_IS_FASTER]
            self.by_blender[entity.slot] = bool(self.obstacles(entity))

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        self._spawned.update(entity for entity in self.table.of(copies) if entity.definition.rig)
        super().on_replicated(originals, copies)

    def leave(self, entities: list[Entity]) -> None:
        for entity in entities:
            if entity.definition.rig:
                self._release(entity)
                self._found_in_play.pop(entity, None)
                self._spawned.discard(entity)
                self._inputs.substitutes.pop(entity, None)
        for armature, substitutes in self._inputs.substitutes.items():
            for authored in [key for key, each in substitutes.items() if each in entities]:
                self.retarget(armature, authored, None)

    def retarget(self, armature: Entity, authored: Any, other: Entity | None) -> None:
        """Have its constraints read `other` in place of an object. Only our kernels can do that."""
        substitutes = self._inputs.substitutes.setdefault(armature, {})
        if other is None:
            substitutes.pop(authored, None)
        else:
            substitutes[authored] = other
        if _IS_FASTER in self._found_in_play.get(armature, ()):
            self._found_in_play[armature].remove(_IS_FASTER)
        self._inputs.forget(armature)
        self._graph.request_solve()

    def substitute(self, armature: Entity, authored: Any) -> Entity | None:
        return self._inputs.substitutes.get(armature, {}).get(authored)

    def forget(self) -> None:
        """Drop the buffers that nothing uses, and the tracks that nothing plays."""
        used = {_rig(entity.definition).skeleton for entity in self._keys}
        self._buffers = {key: each for key, each in self._buffers.items() if key in used}
        for buffer in self._buffers.values():
            buffer.forget_tracks()

    def obstacles(self, armature: Entity) -> list[str]:
        """Why Blender poses it. Empty if our kernels do."""
        rig = _rig(armature.definition)
        found = [*rig.obstacles, *self._found_in_play.get(armature, ())]
        if not armature.player:
            found += rig.timeline_obstacles(armature in self._spawned)
        return found + ["it is an instance on a vertex or face"] * armature.group.is_on_mesh

    def row_for_player(self, entity: Entity) -> PoseRow | None:
        """A row of its own, for an entity that has just got a player. None without a rig."""
        if (rig := entity.definition.rig) is None:
            return None
        self._reserve()
        self._release(entity)
        self._acquire(entity, entity)
        row = self._rows.item(entity.slot)
        return PoseRow(self._buffer(rig.skeleton), row, *rig.pose_keys, rig.authored)

    def choose_path(self, entity: Entity, keys: list[Key]) -> bool:
        """Take note that logic animates those keys. Returns whether who poses it has changed."""
        if (rig := entity.definition.rig) is None:
            return False
        if found := list(filter(None, map(rig.obstacle_of, keys))):
            known = self._found_in_play.get(entity, [])
            self._found_in_play[entity] = list(dict.fromkeys((*known, *found)))
        was = self.by_blender[entity.slot]
        self.by_blender[entity.slot] = bool(self.obstacles(entity))
        if self.by_blender[entity.slot] and self._inputs.substitutes.get(entity):
            problem = f"its constraints keep their own targets, as {self.obstacles(entity)[0]}"
            advice = "Move those targets in place of setting others"
            self._context.converted.report.add(entity.definition.object, problem, advice)
        return bool(was != self.by_blender[entity.slot])

    def matrices(self, slots: Ints, bones: Ints | None = None) -> Floats:
        """(N, B, 4, 4) in the armatures' space, or with a bone for each slot (N, 4, 4)."""
        buffer, rows = self._posed(slots)
        return buffer.matrices[rows] if bones is None else buffer.matrices[rows, bones]

    def versions(self, slots: Ints) -> Ints:
        """A number for each pose, which changes when it does. Those in one row have the same."""
        buffer, rows = self._versioned(slots)
        return buffer.versions[rows]

    def radius_terms(self, slots: Ints) -> Floats:
        """(N, 2): their `radius_terms`, without posing them. It is infinite where Blender poses."""
        (buffer, rows), ours = self._located(slots), ~self.by_blender[slots]
        terms = np.full((len(slots), 2), np.inf)
        terms[ours] = buffer.radius_terms(rows[ours])
        return terms

    def channels(self, slots: Ints) -> Floats:
        """(N, B, BONE_WIDTH), without what drivers, or NLA on the timeline, give them."""
        buffer, rows = self._located(slots)
        buffer.mix(rows)
        bones = len(buffer.skeleton)
        return buffer.channels[rows, : bones * BONE_WIDTH].reshape(len(rows), bones, BONE_WIDTH)

    def bone_matrix(self, armature: Entity, bone: str) -> Floats:
        """One bone's pose. Scripts read one at a time, so those read a tick ago are posed too."""
        skeleton, tick = _rig(armature.definition).skeleton, self._context.clock.animated_tick
        if self._read_at[armature.slot] == tick - 1:
            slots = np.flatnonzero(self._read_at == tick - 1)
            rigs = (_rig(self.table.by_slot[slot].definition) for slot in slots.tolist())
            slots = slots[[rig.skeleton is skeleton for rig in rigs]]
            self._read_at[slots] = _NO_TICK
            self._posed(slots)
        self._read_at[armature.slot] = tick
        pose = self.matrices(np.array([armature.slot]), np.array([skeleton.indices[bone]]))
        return np.asarray(pose[0])

    def require_finite(self, slots: Ints, matrices: Floats) -> None:
        """Refuse to move the graph by a pose that has overflowed. `matrices` is by slot."""
        if not np.abs(matrices).max(initial=0.0) < np.finfo(np.float32).max:
            sizes = np.nan_to_num(np.abs(matrices).max(axis=(1, 2)), nan=np.inf)
            name = self._graph.names[slots[sizes.argmax()]]
            raise InvalidValueError(f'"{name}" cannot be played: its pose gives NaN or infinity')

    def _posed(self, slots: Ints) -> tuple[PoseBuffer, Ints]:
        buffer, rows = self._versioned(slots)
        with self._graph.profiler.section("animation"):
            buffer.pose(rows[~self.by_blender[slots]])
        return buffer, rows

    def _versioned(self, slots: Ints) -> tuple[PoseBuffer, Ints]:
        """Their buffer and rows, with the versions up to date."""
        (buffer, rows), by_blender = self._located(slots), self.by_blender[slots]
        with self._graph.profiler.section("animation"):
            if by_blender.any():
                entities = [self.table.by_slot[slot] for slot in slots[by_blender].tolist()]
                buffer.store(rows[by_blender], self._solver.pose_matrices(entities))
            ours = slots[~by_blender]
            if buffer.skeleton.reads_world and len(ours):
                self._set_inputs(buffer, ours)
                rows = self._rows[slots]
            buffer.mix(rows[~by_blender])
        return buffer, rows

    def _set_inputs(self, buffer: PoseBuffer, slots: Ints) -> None:
        """Give rows their inputs, and a row of its own to each copy whose scale sets it apart."""
        inputs = self._inputs.gather(slots)
        is_apart = self._may_share[slots] & (inputs[:, 0] != np.eye(4)).any(axis=(1, 2))
        for slot in dict.fromkeys(slots[is_apart].tolist()):
            self._release(self.table.by_slot[slot])
            self._start_on_timeline(self.table.by_slot[slot], is_alone=True)
        buffer.set_inputs(self._rows[slots], inputs)

    def _located(self, slots: Ints) -> tuple[PoseBuffer, Ints]:
        entities = self.table.by_slot
        for slot in slots[self._rows[slots] == NONE].tolist():
            if self._rows[slot] == NONE:
                self._start_on_timeline(entities[slot])
        return self._buffer(_rig(entities[slots[0]].definition).skeleton), self._rows[slots]

    def _start_on_timeline(self, entity: Entity, is_alone: bool = False) -> None:
        definition, clock = entity.definition, self._context.clock
        rig, start_tick = _rig(definition), entity.group.start_tick
        clip = None if rig.is_layered else self._clips.of(definition)
        track = clip.pose if clip else None
        key = rig.skeleton, rig.authored.tobytes(), track, track and start_tick
        is_alone = is_alone or rig.skeleton.reads_placement or self.by_blender[entity.slot]
        if self._acquire(entity, entity if is_alone else key):
            mixer = Mixer(self._context.curve_table.kernels, clock, rig.authored)
            if track:
                numbers = np.zeros(LAYER_WIDTH)
                numbers[: WEIGHT + 1] = *Playhead.on_timeline(clock, start_tick), 1.0
                mixer.put(0, Layer(track, track.cells, numbers, np.empty(0)))
            self._buffer(rig.skeleton).load(self._rows.item(entity.slot), mixer)

    def _acquire(self, entity: Entity, key: Any) -> bool:
        """Give it the row of that key, and say whether that is new."""
        if key not in self._users:
            self._users[key] = [self._buffer(_rig(entity.definition).skeleton).add(), 0]
        self._users[key][1] += 1
        self._keys[entity], self._rows[entity.slot] = key, self._users[key][0]
        self._may_share[entity.slot] = key is not entity
        return self._users[key][1] == 1

    def _release(self, entity: Entity) -> None:
        self._inputs.forget(entity)
        if (key := self._keys.pop(entity, None)) is not None:
            self._rows[entity.slot], self._read_at[entity.slot] = NONE, _NO_TICK
            self._users[key][1] -= 1
            if not self._users[key][1]:
                self._buffer(_rig(entity.definition).skeleton).remove(self._users.pop(key)[0])

    def _buffer(self, skeleton: Skeleton) -> PoseBuffer:
        if skeleton not in self._buffers:
            kernels, clock = self._context.curve_table.kernels, self._context.clock
            self._buffers[skeleton] = PoseBuffer(skeleton, kernels, clock, self._serials)
        return self._buffers[skeleton]

    def _reserve(self) -> None:
        if len(self._rows) < (capacity := len(self.table.active)):
            self._rows = grown(self._rows, capacity, NONE)
            self._read_at = grown(self._read_at, capacity, _NO_TICK)
            self._may_share = grown(self._may_share, capacity)
            self.by_blender = grown(self.by_blender, capacity)


def _rig(definition: ObjectDef) -> Rig:
    assert definition.rig
    return definition.rig
