"""Sorts skins into crowds, and gives each crowd its skins' vertices between two ticks."""

import functools
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats, Floats32, Ints, grouped, grown
from ...core.kernels.transforms import NONE
from ...core.pose.skin import Skin
from ..entities.context import Context
from ..entities.table import Entity
from ..systems.skins import Skins
from .context import DisplayContext
from .crowd import Crowd
from .crowd_models import CrowdModels
from .display_copies import DisplayCopies
from .draw_settings import DrawSettings
from .interpolation import JUMP_RATIO, SHORTEST_JUMP
from .pose_interpolation import SkinState, as_matrices, blended, by_component, farthest_steps

# A crowd takes as long as Blender does for this many skins, however few it has.
_SMALLEST_CROWD = 3


@dataclass
class _Batch:
    """A crowd, with what deforms its skins."""

    crowd: Crowd
    skin: Skin
    members: int = 0
    latest: SkinState | None = None
    read_at: tuple[int, ...] = ()  # The tick and serials at which that was last checked.
    previous: SkinState | None = None  # From before the tick.


class Crowds:
    """Draws the skins that our kernels deform, without their armatures."""

    def __init__(
        self,
        context: Context,
        skins: Skins,
        display: DisplayContext,
        copies: DisplayCopies,
    ) -> None:
        self._context, self._skins, self._display = context, skins, display
        self._models = CrowdModels(context, display, copies)
        self._batches: list[_Batch] = []
        self._numbers: dict[Any, int] = {}  # Of the batches, by key.
        self._alike: Counter[Any] = Counter()
        self._drawing: set[int] = set()  # The batches that had skins in the last frame.
        self._checked_at = skins.serial
        # By slot.
        self._batch: Ints = np.empty(0, np.intp)
        self._previous_version = self._batch
        self._strides: Floats = np.empty(0)  # Of its fastest bone, in the tick before.
        self._written = np.empty((0, 3))  # The versions that were blended, and the blend.

    def reserve(self, capacity: int) -> None:
        for name in ("_batch", "_previous_version", "_strides", "_written"):
            setattr(self, name, grown(getattr(self, name), capacity, NONE))

    def prepare(self, entities: list[Entity]) -> None:
        """Count new skins, hidden ones included, with those that look alike."""
        self._alike.update(filter(None, map(self._key, entities)))

    def add(self, entity: Entity) -> bool:
        """Draw an entity in a crowd. Returns False if it needs a real object, or is best as one."""
        skin, key = entity.definition.skin, self._key(entity)
        if not (key and skin and skin.mesh and skin.armature.rig):
            return False
        if key not in self._numbers:
            # If Blender poses it for the game, a real armature would do that work again. And
            # real objects have only world matrices, which not every constraint can do with.
            rig = skin.armature.rig
            reads_space = any(target.space == "LOCAL" for target in rig.targets) or (
                entity.group.offset is not None and rig.skeleton.reads_placement
            )
            is_best_alone = not (rig.obstacles or reads_space)
            if self._alike[key] < _SMALLEST_CROWD and is_best_alone:
                return False
            model, can_merge = self._models.make(entity.definition)
            key[1].apply(model)
            self._numbers[key] = len(self._batches)
            self._batches.append(_Batch(Crowd(self._display, model, can_merge), skin.mesh.skin))
        self._batch[entity.slot] = number = self._numbers[key]
        self._batches[number].members += 1
        return True

    def remove(self, slot: int) -> None:
        if (number := self._batch.item(slot)) != NONE:
            self._batches[number].members -= 1
            self._batch[slot] = self._previous_version[slot] = self._written[slot] = NONE

    def unskinned(self) -> Ints:
        """The members that our kernels can no longer deform."""
        if self._checked_at == self._skins.serial:
            return self._batch[:0]
        self._checked_at, members = self._skins.serial, np.flatnonzero(self._batch != NONE)
        return members[~self._skins.is_skinned[members]]

    def store_previous(self, shown: Bools) -> None:
        """Keep the poses from before a tick, of those that the last frame showed."""
        if not self._batches:
            return
        before, self._previous_version = self._previous_version, np.full(len(shown), NONE)
        for number, slots in self._members(shown).items():
            batch = self._batches[number]
            state = self._state(batch, slots)
            steps = farthest_steps(batch.previous.take(slots), state) if batch.previous else 0.0
            self._strides[slots] = np.where(before[slots] == NONE, 0.0, steps)
            self._previous_version[slots], batch.previous = state.versions, state

    def write(self, wanted: Bools, changed: Bools, blend: float) -> int:
        """Write the crowds that have changed, and count their skins. The masks are by slot."""
        if not self._batches:
            return 0
        members, stale, written = self._members(wanted), changed.copy(), 0
        for number in self._drawing - members.keys():
            self._batches[number].crowd.clear()
        self._drawing = set(members)
        for number, slots in members.items():
            batch, before = self._batches[number], self._previous_version[slots]
            versions = self._state(batch, slots).versions
            blends = (before != NONE) & (before != versions) & (blend < 1.0)
            state = np.column_stack((versions, before * blends, blend * blends))
            stale[slots] |= (state != self._written[slots]).any(axis=1)
            self._written[slots] = state
            batch.crowd.reserve(batch.members)
            written += batch.crowd.write(
                slots, stale, functools.partial(self._deform, batch, blend)
            )
        return written

    def _key(self, entity: Entity) -> tuple[Any, DrawSettings] | None:
        if not (entity.definition.skin and self._skins.is_skinned[entity.slot]):
            return None
        look, settings = self._models.key(entity.definition), self._display.settings.of(entity)
        return None if look is None or settings.display_type == "BOUNDS" else (look, settings)

    def _members(self, mask: Bools) -> dict[int, Ints]:
        slots = np.flatnonzero(mask & (self._batch != NONE))
        groups = grouped(slots, self._batch[slots]) if len(slots) else []
        return {self._batch.item(each[0]): each for each in groups}

    def _state(self, batch: _Batch, slots: Ints) -> SkinState:
        """Their current state, which becomes the batch's latest."""
        context, state = self._context, batch.latest
        context.graph.update()
        now = context.clock.animated_tick, context.players.serial, context.graph.nodes.serial
        if state and batch.read_at == now and np.array_equal(slots, state.slots):
            return state
        versions, batch.read_at = self._skins.versions(slots), now
        if not (state and np.array_equal((slots, versions), state[:2])):
            poses, *others = self._skins.state(slots)
            state = SkinState(slots, versions, by_component(poses[:, batch.skin.bones]), *others)
        batch.latest = state
        return state

    def _deform(self, batch: _Batch, blend: float, slots: Ints, spaces: Floats) -> Floats32:
        assert batch.latest
        skin, state = batch.skin, batch.latest.take(slots)
        if blend < 1.0 and batch.previous:
            before, armatures = batch.previous.take(slots), self._skins.armatures[slots]
            steps = farthest_steps(before, state)
            scales = np.linalg.norm(self._context.graph.nodes.world[armatures, :3, 0], axis=1)
            is_jump = (steps > JUMP_RATIO * self._strides[slots]) & (steps * scales > SHORTEST_JUMP)
            state = blended(
                before, state, blend, (self._previous_version[slots] != NONE) & ~is_jump
            )
        poses = np.empty((len(slots), skin.bones.max(initial=0) + 1, 4, 4))  # It reads no others.
        poses[:, skin.bones] = as_matrices(state.bones)
        return skin.deform(self._skins.kernels, poses, state.to_mesh, state.shape_weights, spaces)
