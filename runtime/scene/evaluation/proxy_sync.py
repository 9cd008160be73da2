"""Keeping an evaluator's proxies in step with what the game has done to their nodes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...blend.convert.animation import Animation
from ...blend.convert.object_def import ObjectDef
from ...core.arrays import Bools, Floats, Ints
from ...core.graph.relations import frames
from ...core.kernels.transforms import NONE
from ...core.maths.basis import basis_matrices
from ...core.maths.channels import CHANNEL_COUNT, CHANNELS, MODE_NAMES, SHEAR
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, Group
from ..entities.value_writer import Sample, ValueWriter
from .evaluator import Evaluator

ValueSource = Callable[[Entity], Sample]

# A proxy's wiring: the changes to it that alter the depsgraph's relations.
_ACTIONS_STOPPED, _REPARENTED, _UNLINKED = 1, 2, 4
Wiring = frozenset[tuple[ObjectDef, int]]


class _Status(NamedTuple):
    """The entities as they are now, by group and row."""

    channels: Floats
    living: Bools
    dead: Bools
    own_clock: Bools  # They keep another clock than the evaluator's.
    reparented: Bools  # Blender's own parenting cannot place them.
    swapped: Bools


class ProxySync:
    """Syncs proxies, a row each, by comparing arrays: it misses no change, whoever made it."""

    def __init__(self, context: Context, evaluator: Evaluator, values: ValueSource) -> None:
        self._converted, self._graph = context.converted, context.graph
        self._table = context.table
        self.evaluator, self._values = evaluator, values
        self.rows: dict[ObjectDef, int] = {}
        self.writes: Ints = np.empty(0, np.intp)  # How often each was written to.
        self._seen = 0
        self._channels = np.empty((0, CHANNEL_COUNT))
        self._compared: Bools = np.empty((0, CHANNEL_COUNT), bool)  # The rest Blender animates.
        self._modes: Ints = np.empty(0, np.intp)
        self._frames = np.empty((0, 4, 4))
        self._wiring: Ints = np.empty(0, np.intp)
        self._settled = 0  # Later rows have just been added, and can be wired in any way.
        self._writers: dict[int, ValueWriter] = {}  # Of the rows whose actions are stopped.
        self._metaballs: list[ObjectDef] = []
        self._dead: set[int] = set()
        self._has_frozen = False
        self._groups: list[Group] = []
        self._slots: Ints = np.empty((0, 0), np.intp)
        self._generations = self._slots
        self._borrowed: Bools = np.empty((0, 0), bool)

    def serve(self, groups: list[Group]) -> None:
        """Take in new proxies, and find each one's node in each of `groups`."""
        proxies, known = self.evaluator.proxies, self._converted.definitions
        if self._seen == len(proxies) and groups is self._groups:
            return
        self._add([known[obj] for obj in list(proxies)[self._seen :] if obj in known])
        self._seen, self._groups = len(proxies), groups
        entities = [group.entities.get(definition) for group in groups for definition in self.rows]
        shape = len(groups), len(self.rows)
        slots = [entity.slot if entity else NONE for entity in entities]
        self._slots = np.array(slots, np.intp).reshape(shape)
        is_dead = np.array([bool(entity and not entity.alive) for entity in entities], bool)
        self._generations = self._graph.nodes.generation[self._slots] - is_dead.reshape(shape)
        is_borrowed = [
            bool(entity and entity.group is not group and definition.animation)
            for group in groups
            for definition in self.rows
            for entity in [group.entities.get(definition)]
        ]
        self._borrowed = np.array(is_borrowed, bool).reshape(shape)

    def wiring(self) -> Wiring:
        return frozenset(zip(self.rows, self._wiring.tolist(), strict=True))

    def is_unmodified(self) -> bool:
        return not (self.writes.any() or self._wiring.any())

    def fits(self) -> bool:
        """Whether the proxies are wired just as new ones would be for the groups served."""
        return self._fits(self._status()) if len(self._groups) == 1 else not self._wiring.any()

    def has_destroyed_input(self) -> bool:
        """Whether a proxy is all that is left of a destroyed entity that others read."""
        entities = (self._groups[0].entities.get(definition) for definition in self.rows)
        return any(entity and entity.final_state for entity in entities)

    def reset(self) -> bool:
        """Undo all but the wiring, for other groups. False if that cannot be done."""
        if self._has_frozen:
            return False
        for writer in self._writers.values():
            writer.restore()
        authored = self._converted.transforms
        for definition, row in self.rows.items():
            if self.writes[row]:
                mode = int(authored.rotation_modes[definition.row])
                self._push_channels(row, definition, authored.channels[definition.row], mode)
        for obj in list(self.evaluator.swapped):
            self.evaluator.swap_data(obj, None)
        self.evaluator.reset()
        self._frames[:], self.writes[:] = np.nan, 0
        self._writers, self._dead, self._groups, self._settled = {}, set(), [], len(self.rows)
        return True

    def diverged(self) -> list[Group]:
        """The groups that are no longer as authored, and so cannot share proxies."""
        status, self._settled = self._status(), len(self.rows)
        changed = status.reparented | status.dead | status.own_clock | status.swapped
        differs = (self._rewritten(status) | changed).any(1)
        return [self._groups[index] for index in np.flatnonzero(differs).tolist()]

    def push(self, rewires: bool) -> bool:
        """Write one group's state. If that needs rewiring and may not, do nothing and say False."""
        status = self._status()
        if not (rewires or self._fits(status)):
            return False
        (group,), definitions, slots = self._groups, list(self.rows), self._slots[0]
        nodes, self._settled = self._graph.nodes, len(definitions)
        if self.evaluator.swapped or status.swapped.any() or status.dead.any():
            self._push_swaps(np.flatnonzero(status.swapped[0] | status.dead[0]), group)
        for row in np.flatnonzero(status.own_clock[0]).tolist():
            self._push_values(row, group.entities[definitions[row]])
        for definition in self._metaballs:
            row, is_present = self.rows[definition], self._is_present(definition)
            self.writes[row] += self.evaluator.include(definition.object, is_present)
            self._wiring[row] = _with_presence(self._wiring[row], is_present)
        for row in np.flatnonzero(self._rewritten(status)[0]).tolist():
            channels, mode = nodes.channels[slots[row]], nodes.rotation_mode[slots[row]]
            self._push_channels(row, definitions[row], channels, mode)
        was_reparented = status.living[0] & (self._wiring & _REPARENTED != 0)
        if (reparented := status.reparented[0] | was_reparented).any():
            self._push_frames(np.flatnonzero(reparented), group)
        for row in set(np.flatnonzero(status.dead[0]).tolist()) - self._dead:
            self._dead.add(row)
            self._freeze(row, group.entities[definitions[row]])
        return True

    def _freeze(self, row: int, entity: Entity) -> None:
        if entity.final_state is None:
            return
        obj, (world, space, channels, values) = entity.definition.object, entity.final_state
        world = safe_inverse(space[None])[0] @ world
        self._has_frozen = True
        self.evaluator.freeze(obj)
        ValueWriter(lambda part: self.evaluator.own_part(obj, part)).write(values)
        unsheared = np.concatenate((channels[:SHEAR], np.zeros(3)))[None]
        _write_channels(self.evaluator.proxies[obj], channels, np.ones(CHANNEL_COUNT, bool))
        basis = basis_matrices(unsheared, self._modes[row : row + 1])
        self.evaluator.set_parent_space(obj, world @ safe_inverse(basis)[0])
        self.writes[row] += 1

    def _add(self, definitions: list[ObjectDef]) -> None:
        authored, rows = self._converted.transforms, [definition.row for definition in definitions]
        compared = np.ones((len(definitions), CHANNEL_COUNT), bool)
        for index, definition in enumerate(definitions):
            self.rows[definition] = len(self.rows)
            self._metaballs += [definition] * (definition.type == "META")
            if animation := definition.animation:
                compared[index, [*animation.columns, *animation.blender_columns]] = False
            # The user's object may have been edited since it was converted.
            proxy = self.evaluator.proxies[definition.object]
            _write_channels(proxy, authored.channels[definition.row], compared[index])
        self._channels = np.concatenate((self._channels, authored.channels[rows]))
        self._modes = np.concatenate((self._modes, authored.rotation_modes[rows]))
        self._compared = np.concatenate((self._compared, compared))
        self._frames = np.concatenate((self._frames, np.full((len(rows), 4, 4), np.nan)))
        self.writes = np.concatenate((self.writes, np.zeros(len(rows), np.intp)))
        self._wiring = np.concatenate((self._wiring, np.zeros(len(rows), np.intp)))

    def _is_present(self, definition: ObjectDef) -> bool:
        entity = self._groups[0].entities.get(definition)
        return bool(entity and entity.alive and self._table.active[entity.slot])

    def _status(self) -> _Status:
        nodes, slots = self._graph.nodes, self._slots
        present, channels = slots != NONE, nodes.channels[slots]
        living = present & (nodes.generation[slots] == self._generations)
        own_clock = self._borrowed | self._table.has_player[slots]
        reparented = nodes.relinked[slots] | (nodes.slow_row[slots] != NONE)
        reparented |= channels[:, :, SHEAR:].any(axis=2)
        swapped, dead = living & self._table.is_swapped[slots], present & ~living
        return _Status(channels, living, dead, living & own_clock, living & reparented, swapped)

    def _rewritten(self, status: _Status) -> Bools:
        rewritten = ((status.channels != self._channels) & self._compared).any(axis=2)
        rewritten |= self._graph.nodes.rotation_mode[self._slots] != self._modes
        return np.asarray(rewritten & status.living)

    def _fits(self, status: _Status) -> bool:
        wanted = _ACTIONS_STOPPED * status.own_clock[0] + _REPARENTED * status.reparented[0]
        wanted = np.where(status.living[0], wanted, self._wiring)
        for definition in self._metaballs:
            row = self.rows[definition]
            wanted[row] = _with_presence(wanted[row], self._is_present(definition))
        return bool((wanted == self._wiring)[: self._settled].all())

    def _push_channels(self, row: int, definition: ObjectDef, channels: Floats, mode: int) -> None:
        proxy = self.evaluator.proxies[definition.object]
        changed = (channels != self._channels[row]) & self._compared[row]
        if mode != self._modes[row]:
            self._modes[row] = mode
            proxy.rotation_mode = MODE_NAMES[int(self._modes[row])]
            changed[:] = True  # Blender converts the rotation when the mode changes.
        self._channels[row] = channels
        _write_channels(proxy, self._channels[row], changed)
        self.evaluator.mark_dirty()
        self.writes[row] += 1

    def _push_frames(self, rows: Ints, group: Group) -> None:
        """Write parent spaces: Blender has no slow parents, shear or parents given in play."""
        nodes, slots = self._graph.nodes, self._slots[0, rows]
        wanted = frames(nodes, slots)
        inside = nodes.space[slots] != NONE
        if inside.any() and group.offset is not None:
            spaces = nodes.world[nodes.space[slots[inside]]] @ group.offset
            wanted[inside] = safe_inverse(spaces) @ wanted[inside]
        sheared = nodes.channels[slots, SHEAR:].any(axis=1)
        if sheared.any():
            channels, modes = nodes.channels[slots[sheared]], nodes.rotation_mode[slots[sheared]]
            wanted[sheared] = wanted[sheared] @ basis_matrices(channels, modes)
            channels[:, SHEAR:] = 0.0
            wanted[sheared] = wanted[sheared] @ safe_inverse(basis_matrices(channels, modes))
        # Within float32's rounding, or Blender's answers would feed back as noise for ever.
        size = np.abs(wanted).max(axis=(1, 2), keepdims=True)
        same = (np.abs(wanted - self._frames[rows]) <= 1e-7 * size).all(axis=(1, 2))
        definitions = list(self.rows)
        self._wiring[rows] |= _REPARENTED
        for row, frame in zip(rows[~same].tolist(), wanted[~same], strict=True):
            self._frames[row] = frame
            self.evaluator.set_parent_space(definitions[row].object, frame)
            self.writes[row] += 1

    def _push_swaps(self, rows: Ints, group: Group) -> None:
        """Write the mesh or text of those rows, and of any whose proxy does not have its own."""
        definitions, evaluator = list(self.rows), self.evaluator
        others = [self.rows[self._converted.definitions[obj]] for obj in evaluator.swapped]
        for row in {*rows.tolist(), *others}:
            obj, data = definitions[row].object, group.entities[definitions[row]].swapped_data
            if data != evaluator.swapped.get(obj):
                if row in self._writers:  # It has to look for its values' holders again.
                    self._writers[row].restore()
                evaluator.swap_data(obj, data)
                self.writes[row] += 1

    def _push_values(self, row: int, entity: Entity) -> None:
        obj, animation = entity.definition.object, entity.definition.animation
        if row not in self._writers:
            self._writers[row] = ValueWriter(lambda part: self.evaluator.own_part(obj, part))
        if not self._wiring[row] & _ACTIONS_STOPPED:
            self._wiring[row] |= _ACTIONS_STOPPED
            self.evaluator.stop_actions(obj)
            self._compared[row], self._channels[row] = True, np.nan
            self._compared[row, driven_columns(animation)] = False
        if self._writers[row].write(self._values(entity)):
            self.evaluator.mark_dirty()
            self.writes[row] += 1


def driven_columns(animation: Animation | None) -> list[int]:
    return [key for key in animation.driven if isinstance(key, int)] if animation else []


def _with_presence(wiring: int, is_present: bool) -> int:
    return wiring & ~_UNLINKED if is_present else wiring | _UNLINKED


def _write_channels(obj: Any, channels: Any, changed: Bools) -> None:
    for name, columns in CHANNELS.items():
        if changed[columns].any():
            setattr(obj, name, channels[columns].tolist())
