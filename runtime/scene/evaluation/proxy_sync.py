"""Keeping proxies in step with what the game has done to their nodes."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.graph.relations import frames
from ...core.kernels.transforms import NONE
from ...core.maths.basis import basis_matrices
from ...core.maths.channels import CHANNEL_COUNT, MODE_NAMES, SHEAR
from ...core.maths.matrices import safe_inverse
from ..entities.context import Context
from ..entities.table import Entity, Group
from ..entities.value_writer import Sample
from .proxy_set import Binding, ProxySet
from .proxy_table import ACTIONS_STOPPED, REPARENTED, UNLINKED, ProxyTable
from .scenes import SharedScenes

# The values, but for driven ones, of entities whose proxies have had their actions stopped.
ValueSource = Callable[[list[Entity]], list[Sample]]


class Selection(NamedTuple):
    """Sets to push together, with their lender. It holds until the table's layout changes."""

    sets: list[ProxySet]
    rows: Ints
    with_clock: list[ProxySet]
    with_metaballs: list[ProxySet]


class _Status(NamedTuple):
    """The entities of a binding as they are now."""

    channels: Floats
    modes: Ints
    living: Bools
    dead: Bools
    own_clock: Bools  # They keep another clock than their group's.
    reparented: Bools  # Blender's own parenting cannot place them.
    swapped: Bools


class ProxySync:
    """Syncs many sets at once, by comparing arrays: it misses no change, whoever made it."""

    def __init__(self, context: Context, values: ValueSource) -> None:
        self._context, self._nodes, self._values = context, context.graph.nodes, values
        self.clear()
        self._moments, self._moment = 0, (-1, -1)  # Animated values change only with the moment.

    def fits(self, proxies: ProxySet) -> bool:
        """Whether the proxies are wired just as new ones would be for the groups served."""
        if len(proxies.groups) > 1:
            return not proxies.wiring()
        return not self._misfits(_selection([proxies]), self._status_of(proxies.rows))

    def diverged(self, proxies: ProxySet) -> list[Group]:
        """The groups that are no longer as authored, and so cannot share proxies."""
        table, rows = self.table, proxies.rows
        status, table.is_settled[rows] = self._status(proxies.serve(proxies.groups)), True
        compared = table.compared[rows] & (table.curves[rows] == NONE)
        rewritten = ((status.channels != table.channels[rows]) & compared).any(axis=2)
        differs = (rewritten | (status.modes != table.mode[rows])) & status.living
        differs |= status.reparented | status.dead | status.own_clock | status.swapped
        return [proxies.groups[index] for index in np.flatnonzero(differs.any(axis=1)).tolist()]

    def select(self, sets: list[ProxySet]) -> Selection:
        lenders = [each for each in {each.lender for each in sets} if each]
        for lender in lenders:
            lender.serve(lender.groups)
        return _selection([*lenders, *sets])

    def push(self, selection: Selection, rewires: bool = False) -> Collection[ProxySet]:
        """Write their groups' state. Returns the sets left out because they would need rewiring."""
        if not selection.sets:
            return []
        rows, table = selection.rows, self.table
        status = self._status_of(rows)
        was_inside = rows[table.is_inside[rows] & status.living]
        if len(left := was_inside[self._nodes.space[table.slot[was_inside]] == NONE]):
            for each in [each for each in selection.sets if np.isin(each.rows, left).any()]:
                each.choose_spaces(each.groups)
            status = self._status_of(rows)
        if misfits := [] if rewires else self._misfits(selection, status):
            self.push(_selection([each for each in selection.sets if each not in misfits]), True)
            return misfits
        table.is_settled[rows] = True
        self._push_swaps(rows[status.swapped | status.dead | table.is_swapped[rows]])
        is_played = table.is_played[rows] & ~(status.own_clock | status.dead)
        self._push_animation(rows, status.own_clock, is_played)
        self._push_clocks(selection.with_clock)
        for each in selection.with_metaballs:
            self._push_metaballs(each)
        self._push_transforms(rows, status, is_played)
        for row in rows[status.dead & ~table.is_frozen[rows]].tolist():
            self._freeze(row)
        return []

    def reset(self, proxies: ProxySet) -> None:
        """Undo all but the wiring, for other groups."""
        table, rows, evaluator = self.table, proxies.rows, proxies.evaluator
        for proxy in (table.proxies[row] for row in rows.tolist()):
            if proxy.writer:
                proxy.writer.restore()
            proxy.writer = None
        authored, written = self._context.converted.transforms, rows[table.writes[rows] > 0]
        origins = [table.proxies[row].definition.row for row in written.tolist()]
        self._push_channels(written, authored.channels[origins], authored.rotation_modes[origins])
        for obj in list(evaluator.swapped):
            evaluator.swap_data(obj, None)
        evaluator.reset()
        table.clear_writes(rows)
        table.is_swapped[rows], table.is_settled[rows] = False, True
        proxies.serve_none()

    def clear(self) -> None:
        """Start again with no proxies and no scenes."""
        self.table = ProxyTable(self._context)
        self.scenes = SharedScenes(self._context.converted.scene)

    def _status_of(self, rows: Ints) -> _Status:
        table = self.table
        status = self._status(
            Binding(table.slot[rows], table.generation[rows], table.is_borrowed[rows])
        )
        in_world = table.is_inside[rows] & table.is_in_world(rows) & status.living
        return status._replace(reparented=status.reparented | in_world)

    def _status(self, binding: Binding) -> _Status:
        nodes, entities, slots = self._nodes, self._context.table, binding.slots
        present, channels = slots != NONE, nodes.channels[slots]
        living = present & (nodes.generation[slots] == binding.generations)
        own_clock = living & (binding.is_borrowed | entities.has_player[slots])
        reparented = nodes.relinked[slots] | (nodes.slow_row[slots] != NONE)
        reparented = living & (reparented | channels[..., SHEAR:].any(axis=-1))
        swapped, modes = living & entities.is_swapped[slots], nodes.rotation_mode[slots]
        return _Status(channels, modes, living, present & ~living, own_clock, reparented, swapped)

    def _misfits(self, selection: Selection, status: _Status) -> set[ProxySet]:
        table, rows = self.table, selection.rows
        wiring = table.wiring[rows]
        wanted = ACTIONS_STOPPED * (status.own_clock & ~table.is_played[rows])
        wanted += REPARENTED * status.reparented + (wiring & UNLINKED)
        wrong = rows[(wanted != wiring) & status.living].tolist()
        for row in (row for each in selection.with_metaballs for row in each.metaballs):
            wrong += [row] * (self._is_present(row) == bool(table.wiring[row] & UNLINKED))
        evaluators = {table.proxies[row].evaluator for row in wrong if table.is_settled[row]}
        sets = selection.sets if evaluators else ()
        return {each for each in sets if each.evaluator in evaluators and not each.rewires}

    def _is_present(self, row: int) -> bool:
        entity = self.table.proxies[row].entity
        return bool(entity and entity.alive and self._context.table.active[entity.slot])

    def _push_swaps(self, rows: Ints) -> None:
        table = self.table
        for row in rows.tolist():
            proxy = table.proxies[row]
            obj, data = proxy.definition.object, proxy.entity and proxy.entity.swapped_data
            if data != proxy.evaluator.swapped.get(obj):
                if proxy.writer:  # It has to look for its values' holders again.
                    proxy.writer.restore()
                proxy.evaluator.swap_data(obj, data)
                table.is_swapped[row], table.sampled_at[row] = data is not None, NONE
                table.writes[row] += 1
                table.layout += 1

    def _push_animation(self, rows: Ints, own_clock: Bools, is_played: Bools) -> None:
        """Write the values of stopped actions, and note the columns of played timelines."""
        table, clock = self.table, self._context.clock
        if self._moment != (moment := (clock.animated_tick, self._context.players.serial)):
            self._moments, self._moment = self._moments + 1, moment
        # A timeline changes with the tick alone, which is negated so as to equal no moment.
        now = np.where(own_clock, self._moments, NONE - 1 - clock.animated_tick)
        is_due = (own_clock | is_played) & (table.sampled_at[rows] != now)
        if not is_due.any():
            return
        rows, own_clock, is_played = rows[is_due], own_clock[is_due], is_played[is_due]
        for row in rows[~table.is_played[rows] & (table.wiring[rows] & ACTIONS_STOPPED == 0)]:
            table.wiring[row] |= ACTIONS_STOPPED
            table.stop_actions(row)
        places, columns = np.nonzero((table.curves[rows] != NONE) & is_played[:, None])
        keyed = rows[places]
        times = clock.frames(table.start_tick[keyed]) * clock.remap
        values = self._context.curve_table.evaluate(table.curves[keyed, columns], times)
        table.played[keyed, columns] = values
        has_values = own_clock | table.has_keyed_values[rows]
        self._push_values(rows[has_values], own_clock[has_values])
        table.sampled_at[rows] = now[is_due]

    def _push_values(self, rows: Ints, own_clock: Bools) -> None:
        proxies, wrote = [self.table.proxies[row] for row in rows.tolist()], []
        samples = self._values([each.entity for each in proxies if each.entity])
        for index, (proxy, sample) in enumerate(zip(proxies, samples, strict=True)):
            proxy.writer = proxy.writer or proxy.new_writer()
            if proxy.writer.write(sample):
                proxy.evaluator.note_write(proxy.definition.object)
                wrote.append(index)
        self.table.writes[rows[wrote]] += own_clock[wrote]

    def _push_clocks(self, sets: list[ProxySet]) -> None:
        clock, due = self._context.clock, {}
        for each in [each for each in sets if each.clocked_at != clock.animated_tick]:
            if (evaluator := each.evaluator).clock is not None:
                due[evaluator.clock] = clock.frame(each.groups[0].start_tick)
                each.clocked_at = clock.animated_tick
                evaluator.mark_dirty()
        if due:
            self.scenes.clocks.set(list(due), list(due.values()))

    def _push_metaballs(self, proxies: ProxySet) -> None:
        table, evaluator = self.table, proxies.evaluator
        for row in proxies.metaballs:
            is_present = self._is_present(row)
            table.writes[row] += evaluator.include(table.proxies[row].definition.object, is_present)
            table.wiring[row] = table.wiring[row] & ~UNLINKED | UNLINKED * (not is_present)

    def _push_transforms(self, rows: Ints, status: _Status, is_played: Bools) -> None:
        table, channels, modes = self.table, status.channels, status.modes
        if len(absent := np.flatnonzero(~status.living)):
            channels[absent], modes[absent] = table.channels[rows[absent]], table.mode[rows[absent]]
        differs = (channels != table.channels[rows]) & table.compared[rows]
        if is_played.any():  # As in Blender, an action overrules what logic has written.
            keyed = (table.curves[rows] != NONE) & is_played[:, None]
            np.copyto(channels, table.played[rows], where=keyed)
            differs &= ~keyed
            is_played = ((channels != table.channels[rows]) & keyed).any(axis=1)
        rewritten = (differs.any(axis=1) | (modes != table.mode[rows])) & status.living
        if (changed := rewritten | is_played).any():
            self._push_channels(rows[changed], channels[changed], modes[changed])
            table.writes[rows[rewritten]] += 1
        reparented = status.reparented | (status.living & (table.wiring[rows] & REPARENTED != 0))
        if reparented.any():
            self._push_frames(rows[reparented])

    def _push_channels(self, rows: Ints, channels: Floats, modes: Ints) -> None:
        table = self.table
        changed = (channels != table.channels[rows]) & table.compared[rows]
        for index in np.flatnonzero(modes != table.mode[rows]).tolist():
            table.proxies[rows[index]].copy.rotation_mode = MODE_NAMES[int(modes[index])]
            changed[index] = True  # Blender converts the rotation when the mode changes.
        table.channels[rows], table.mode[rows] = channels, modes
        table.write_channels(rows, changed)
        for row in rows.tolist():
            table.proxies[row].evaluator.mark_dirty()

    def _push_frames(self, rows: Ints) -> None:
        """Write parent spaces: Blender has no slow parents, shear or parents given in play."""
        table, nodes, slots = self.table, self._nodes, self.table.slot[rows]
        wanted = frames(nodes, slots)
        inside = (nodes.space[slots] != NONE) & ~table.is_in_world(rows)
        if inside.any():
            spaces = nodes.world[nodes.space[slots[inside]]] @ table.offset[rows[inside]]
            wanted[inside] = safe_inverse(spaces) @ wanted[inside]
        sheared = nodes.channels[slots, SHEAR:].any(axis=1)
        if sheared.any():
            channels, modes = nodes.channels[slots[sheared]], nodes.rotation_mode[slots[sheared]]
            wanted[sheared] = wanted[sheared] @ basis_matrices(channels, modes)
            channels[:, SHEAR:] = 0.0
            wanted[sheared] = wanted[sheared] @ safe_inverse(basis_matrices(channels, modes))
        # Within float32's rounding, or Blender's answers would feed back as noise for ever.
        size = np.abs(wanted).max(axis=(1, 2), keepdims=True)
        same = (np.abs(wanted - table.frame[rows]) <= 1e-7 * size).all(axis=(1, 2))
        table.wiring[rows] |= REPARENTED
        rows, wanted = rows[~same], wanted[~same]
        table.frame[rows] = wanted
        table.writes[rows] += 1
        for row, frame in zip(rows.tolist(), wanted, strict=True):
            proxy = table.proxies[row]
            proxy.evaluator.set_parent_space(proxy.definition.object, frame)

    def _freeze(self, row: int) -> None:
        table, proxy = self.table, self.table.proxies[row]
        if not (proxy.entity and proxy.entity.final_state):
            return
        obj, final = proxy.definition.object, proxy.entity.final_state
        world = final.world if table.is_in_world(row) else final.in_space()
        channels = final.channels
        proxy.evaluator.freeze(obj)
        table.layout += 1
        proxy.new_writer().write(final.values)
        table.channels[row], table.is_frozen[row] = channels, True
        table.write_channels(np.array([row]), np.ones((1, CHANNEL_COUNT), bool))
        unsheared = np.concatenate((channels[:SHEAR], np.zeros(3)))[None]
        basis = basis_matrices(unsheared, table.mode[row : row + 1])
        proxy.evaluator.set_parent_space(obj, world @ safe_inverse(basis)[0])
        table.writes[row] += 1


def _selection(sets: list[ProxySet]) -> Selection:
    rows = np.concatenate([np.empty(0, np.intp), *(each.rows for each in sets)])
    with_clock = [each for each in sets if each.evaluator.clock is not None]
    with_metaballs = [each for each in sets if each.metaballs and len(each.groups) == 1]
    return Selection(sets, rows, with_clock, with_metaballs)
