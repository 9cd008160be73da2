"""What agents walk on and round: the solids at rest, and the obstacles that move."""

from collections import Counter
from typing import Any

import numpy as np

from ...blend.convert.bodies import FORCE_DRIVEN, SIMULATED
from ...core.arrays import Bools, Floats, Ints, grown
from ...core.graph import links
from ...core.maths.matrices import transformed_boxes
from ...core.navigation.floors import MARKED, SHEET, SHELL
from ...core.navigation.planar import doubled_areas, flat
from ...core.navigation.rooms import is_room, large_shells
from ...core.navigation.tiles import Solid
from ..entities.table import Entity
from ..physics.context import PhysicsContext
from ..physics.lazy_physics import LazyPhysics
from ..physics.solidity import body_of, carriers, is_passable, is_solid
from .extents import is_creature
from .shapes import MOST_TRIANGLES, Shapes, too_detailed

# What an object is to navigation.
_NOTHING = 0
_FIXTURE = 1  # Solid, and has never moved. A marked mesh was drawn with it in mind.
_MOVABLE = 2  # Solid while it is at rest.
_FIGURE = 3  # An obstacle, unless it holds an agent up: a character, or what agents go to.
_MESH = 4  # Marked.

_RESTING_TICKS = 3  # After which what has stopped is cut into the surface.
# In metres. Less than the first is not moving, and less than the second is not worth a new surface.
_TREMBLE, _DRIFT = 1e-3, 0.02
_BOBBING = 1 / 8  # What a change of height counts for, so that a raft is still a floor.


class Solids:
    """It costs nothing until it is first refreshed."""

    def __init__(self, context: PhysicsContext, physics: LazyPhysics) -> None:
        self._context, self._physics, self.shapes = context, physics, Shapes(context)
        self.is_started = False
        self.has_altered_bodies = False  # Until whoever cares has looked.
        self.first_serial = 0  # The graph's, as play began.
        self.walkers = Counter[Entity]()  # In nobody's way, and nor is what they carry.
        self.figures = Counter[Entity]()
        self.serial = 0  # Raised with each change to what follows.
        self.moving: Ints = np.empty(0, np.intp)  # The slots of what is an obstacle for now.
        self.settling: Ints = np.empty(0, np.intp)  # Those at rest that a mesh may yet lack.
        self._resting: dict[int, Solid | None] = {}  # None until it is needed.
        self._bent: dict[int, Floats | None] = {}  # Doors and the like on bones: their last bounds.
        self._blocks: dict[int, Any] = {}  # The world boxes of closed meshes that could be rooms.
        self._marked: dict[int, Solid] = {}
        self._altered: dict[int, None] = {}
        self._watched: Any = None
        self._seen: tuple[int, ...] = (-1, -1, -1, -1, 0)
        # By slot.
        self.bounds: Floats = np.empty((0, 2, 3))
        self._roles, self._generations, self._parents, self._moved_at, self._moving_since = (
            np.empty(0, np.int64) for _ in range(5)
        )
        self._is_resting: Bools = np.empty(0, bool)
        self.is_rigged: Bools = np.empty(0, bool)
        self._places = self._resting_places = np.empty((0, 3, 4))

    def body(self, entity: Entity) -> Any:
        return body_of(self._context, self._physics, entity)

    def on_changed(self, entity: Entity) -> None:
        """Note that it has another shape, or another part to play. So may what it carries."""
        if self.is_started and entity.alive:
            below = links.subtree(self._context.graph.nodes, entity.slot).tolist()
            self._altered |= dict.fromkeys(below)

    def count(self, among: Counter[Entity], entity: Entity, change: int) -> None:
        """Add to the reasons for which it is among the walkers or the figures, or take one away."""
        if (entity in among) != (among[entity] + change > 0):
            self.on_changed(entity)
        among[entity] += change
        if among[entity] <= 0:
            del among[entity]

    def refresh(self, is_asked: bool) -> None:
        """Catch up with the scene. If `is_asked`, what has only just been put down is at rest."""
        graph, tick = self._context.graph, self._context.clock.tick
        self.is_started = True
        if physics := self._physics.running:
            physics.admit_changes()
            if physics is not self._watched:
                self._watched = physics
                physics.builder.altered.append(self._altered)
                self._altered |= dict.fromkeys(physics.records)
        if is_asked or self._altered or self._seen[1] != graph.population_serial:
            graph.update()  # Otherwise the last tick's places do, which spares a pass.
        seen = graph.nodes.serial, graph.population_serial, graph.link_serial, tick, is_asked
        before, self._seen = self._seen, seen
        if seen == before and not self._altered:
            return
        if seen[1:3] != before[1:3]:
            self._find_newcomers()
        is_changed = bool(self._altered) and self._read_altered()
        if seen[0] != before[0]:
            is_changed |= self._find_moves(before[0], tick)
        if self._bent:
            is_changed |= self._find_bends(tick)
        if is_changed:
            self._list_moving()
        if len(slots := self.moving):
            waited = tick - self._moved_at[slots]
            is_due = waited >= _RESTING_TICKS
            if is_asked:
                is_due = (waited > 1) | (self._moved_at[slots] == self._moving_since[slots])
            if len(due := slots[is_due & (self._roles[slots] == _MOVABLE)]):
                self._rest(due)
                self._list_moving()

    def marked(self) -> list[Solid]:
        return list(self._marked.values())

    def at_rest(self, with_fixtures: bool, with_movables: bool) -> dict[int, Solid]:
        """By slot. Each is the same object for as long as it is unchanged."""
        resting, is_taken = (
            self._resting,
            np.where(self._roles == _MOVABLE, with_movables, with_fixtures).tolist(),
        )
        if unread := [slot for slot, each in resting.items() if not each and is_taken[slot]]:
            self._read_shapes(unread)
        return {slot: e for slot, e in resting.items() if e and is_taken[slot] and len(e.kinds)}

    def is_resting(self, entity: Entity) -> bool:
        return entity.slot in self._resting

    def cut_in(self, slots: Ints) -> None:
        """Make those figures that stand still a part of the surface, until they next move."""
        is_still = self._context.clock.tick - self._moved_at[slots] > _RESTING_TICKS
        if len(slots := np.unique(slots[is_still & (self._roles[slots] == _FIGURE)])):
            self._roles[slots] = _MOVABLE
            self._rest(slots)
            self._list_moving()

    def has_role(self, slots: Ints) -> Bools:
        return self._roles[slots] != _NOTHING  # type: ignore[no-any-return]

    def _list_moving(self) -> None:
        is_obstacle = (self._roles == _MOVABLE) | (self._roles == _FIGURE)
        self.moving = np.flatnonzero(is_obstacle & ~self._is_resting)

    def _find_newcomers(self) -> None:
        nodes = self._context.graph.nodes
        if len(self._roles) < (count := len(nodes.alive)):
            for name in ("bounds", "_roles", "_parents", "_moved_at", "_moving_since"):
                setattr(self, name, grown(getattr(self, name), count))
            for name in ("_is_resting", "is_rigged", "_places", "_resting_places"):
                setattr(self, name, grown(getattr(self, name), count))
        before = grown(self._generations, count, -1)
        self._generations = np.where(nodes.alive, nodes.generation, -1)
        is_new = before != self._generations
        for slot in np.flatnonzero(is_new & (self._roles != _NOTHING)).tolist():
            self._set_role(slot, _NOTHING)
        self._altered |= dict.fromkeys(np.flatnonzero(is_new).tolist())
        for slot in np.flatnonzero((self._parents != nodes.parent) & ~is_new).tolist():
            self.on_changed(self._context.table.by_slot[slot]) if nodes.alive[slot] else None
        self._parents = nodes.parent.copy()
        for among in (self.walkers, self.figures) if (is_new & (before >= 0)).any() else ():
            for entity in [each for each in among if not each.alive]:
                del among[entity]

    def _read_altered(self) -> bool:
        context, nodes, tick = self._context, self._context.graph.nodes, self._context.clock.tick
        context.bvh.flush_edits()
        context.bvh.refresh_rigid("MESH")
        slots, arrivals = [*self._altered], []
        self._altered.clear()
        self.has_altered_bodies = True
        for slot in slots:
            entity = context.table.by_slot[slot]
            role = self._role_of(entity) if nodes.alive[slot] else _NOTHING
            before, bounds = self._roles[slot], self.bounds[slot].copy()
            if role != _NOTHING:
                self.is_rigged[slot] = is_creature(entity)
                self.bounds[slot] = self.shapes.geometry(entity, self.body(entity)).bounds
                if context.skins.is_bounded[slot] and not self.is_rigged[slot]:
                    self._bent[slot] = None
            # Physics reports every change of a setting, and a body's mass moves no wall.
            if role == before and (bounds == self.bounds[slot]).all() and not entity.swapped_data:
                continue
            self._set_role(slot, role)
            self._places[slot] = nodes.world[slot, :3]
            self._moved_at[slot] = self._moving_since[slot] = tick
            is_placed = entity.group.start_tick < tick or not self.serial
            if role == _MESH:
                self._read_marked(entity)
            elif role == _FIXTURE or (role == _MOVABLE and is_placed and before == _NOTHING):
                arrivals.append(slot)
        self._rest(np.array(arrivals, np.intp))
        return True

    def _role_of(self, entity: Entity) -> int:
        context, definition = self._context, entity.definition
        role = definition.settings.navigation.role if definition.settings.navigation else "AUTO"
        if role == "MESH" and definition.is_drawn and entity.is_listed:
            return _MESH
        if role == "IGNORE" or not context.table.active[entity.slot]:
            return _NOTHING
        body = self.body(entity)
        is_character = body.settings.type == "CHARACTER" and not is_passable(body)
        if not (role == "OBSTACLE" or is_character or is_solid(body)):
            return _NOTHING
        for each in carriers(context, entity):
            if each in self.walkers or each.definition.type == "CAMERA":
                return _NOTHING
            if each is not entity and role != "OBSTACLE":
                above = self.body(each).settings
                is_shown = body.is_implied and above.type in SIMULATED and above.shape != "COMPOUND"
                if is_shown or above.type == "CHARACTER":
                    return _NOTHING
            if each in self.figures:
                return _FIGURE
        if is_character or is_creature(entity):
            return _FIGURE
        has_moved = context.graph.nodes.stamp[entity.slot] > self.first_serial
        is_loose = body.settings.type in FORCE_DRIVEN or role == "OBSTACLE"
        if not (has_moved or is_loose):
            return _FIXTURE
        nodes = context.graph.nodes
        sizes = np.ptp(nodes.bounds[entity.slot], axis=0) * abs(nodes.world[entity.slot, :3, :3])
        is_tiny = role != "OBSTACLE" and 0 < sizes.max() < context.converted.settings.agent_radius
        return _NOTHING if is_tiny else _MOVABLE  # Such as a bullet.

    def _set_role(self, slot: int, role: int) -> None:
        if self._is_resting[slot] or slot in self._marked:
            self._resting.pop(slot, None)
            self._blocks.pop(slot, None)
            self._marked.pop(slot, None)
            self.serial += 1
        self._roles[slot], self._is_resting[slot] = role, False

    def _find_moves(self, serial: int, tick: int) -> bool:
        """Returns whether anything has left its place of rest."""
        nodes = self._context.graph.nodes
        if not len(slots := np.flatnonzero((nodes.stamp > serial) & (self._roles != _NOTHING))):
            return False
        places = nodes.world[slots, :3]
        has_moved = self._shift(slots, places - self._places[slots]) > _TREMBLE
        slots, places = slots[has_moved], places[has_moved]
        self._moving_since[slots[tick - self._moved_at[slots] >= _RESTING_TICKS]] = tick
        self._places[slots], self._moved_at[slots] = places, tick
        for slot in slots[self._roles[slots] == _MESH].tolist():
            self._read_marked(self._context.table.by_slot[slot])
        if not len(slots := slots[self._is_resting[slots]]):
            return False
        changes = self._places[slots] - self._resting_places[slots]
        drifts = self._shift(slots, changes * ((1.0,), (1.0,), (_BOBBING,)))
        for slot in slots[drifts > _DRIFT].tolist():
            is_figure = self._role_of(self._context.table.by_slot[slot]) == _FIGURE
            self._set_role(slot, _FIGURE if is_figure else _MOVABLE)
        return True

    def _find_bends(self, tick: int) -> bool:
        """The same for meshes that their bones move."""
        skins, has_left = self._context.skins, False
        self._bent = {s: e for s, e in self._bent.items() if self._roles[s] and skins.is_bounded[s]}
        slots = np.array([*self._bent], np.intp)
        for slot, bounds in zip(
            slots.tolist(), skins.bounds(slots) if len(slots) else (), strict=True
        ):
            if (before := self._bent[slot]) is None:
                self._bent[slot] = bounds
            elif abs(bounds - before).max() > _TREMBLE:
                if tick - self._moved_at[slot] >= _RESTING_TICKS:
                    self._moving_since[slot] = tick
                self._bent[slot], self.bounds[slot], self._moved_at[slot] = bounds, bounds, tick
                has_left |= self._is_resting[slot]
                self._set_role(slot, _MOVABLE)
        return has_left

    def look_round(self, entity: Entity) -> None:
        """A closed mesh that was empty is a room after all, if this has turned up inside it."""
        x, y, z = self._context.graph.nodes.world[entity.slot, :3, 3].tolist()
        for slot, (a, b, c, d, e, f) in list(self._blocks.items()):
            if a < x < d and b < y < e and c < z < f and slot != entity.slot:
                del self._blocks[slot]
                self._resting[slot], self.serial = None, self.serial + 1

    def _shift(self, slots: Ints, changes: Floats) -> Floats:
        """About how far those changes of matrix move the objects' corners."""
        reach = abs(self.bounds[slots]).max(axis=1)
        shifts: Floats = (abs(changes[..., :3]) * reach[:, None]).sum(axis=2) + abs(changes[..., 3])
        return np.asarray(shifts.max(axis=1))

    def _rest(self, slots: Ints) -> None:
        self._resting |= dict.fromkeys(slots.tolist())
        self._is_resting[slots], self._resting_places[slots] = True, self._places[slots]
        if len(slots):
            self.settling = np.union1d(self.settling, slots) if self.serial else self.settling
            self.serial += 1

    def _read_marked(self, entity: Entity) -> None:
        corners = self.shapes.faces(entity, self._places[entity.slot])
        areas = doubled_areas(flat(corners))
        if abs(areas.sum()) < 1e-3 * abs(areas).sum():  # It is closed, and has an underside.
            corners = corners[areas * np.linalg.det(self._places[entity.slot, :, :3]) > 0]
        if not len(corners):
            problem = "it is marked as a navigation mesh, but has no faces to walk on"
            self._context.report(entity.definition, problem, "Give it some, or change its Role")
        else:
            self._marked[entity.slot] = Solid.of(corners, np.full(len(corners), MARKED))
        self.serial += 1

    def _read_shapes(self, slots: list[int]) -> None:
        entities = [self._context.table.by_slot[slot] for slot in slots]
        places, shapes = self._resting_places[slots], []
        total = sum(len(each.kinds) for each in self._resting.values() if each)
        for entity, place in zip(entities, places, strict=True):
            shapes.append(self.shapes.of(entity, self.body(entity), place))
            if (total := total + len(shapes[-1].triangles)) > MOST_TRIANGLES:
                counts = Counter[str]()
                for each, shape in zip(entities, shapes, strict=False):
                    counts[each.definition.name] += len(shape.triangles)
                raise too_detailed(*counts.most_common(1)[0], MOST_TRIANGLES)
        contents = None
        is_mirrored = np.linalg.det(places[..., :3]) < 0
        scales = np.linalg.norm(places[..., :3], axis=1)
        for row, (slot, place, shape) in enumerate(zip(slots, places, shapes, strict=True)):
            points = shape.vertices @ place[:, :3].T + place[:, 3]
            is_shell = shape.shell >= 0
            for room in large_shells(shape, scales[row]).tolist():
                contents = self._contents() if contents is None else contents
                if is_room(shape.boxes, room, place, contents):
                    is_shell &= shape.shell != room
                else:
                    self._blocks[slot] = np.append(points.min(axis=0), points.max(axis=0)).tolist()
            corners = points[shape.triangles[:, :: -1 if is_mirrored[row] else 1]]
            self._resting[slot] = Solid.of(corners, np.where(is_shell, SHELL, SHEET))

    def _contents(self) -> Floats:
        """The world boxes of all that could be in a room, by column."""
        nodes, table = self._context.graph.nodes, self._context.table
        slots = table.active_slots()
        is_thing = (self._roles[slots] != _NOTHING) | nodes.bounds[slots].any(axis=(1, 2))
        slots = np.append(slots[is_thing], [each.slot for each in self.walkers]).astype(np.intp)
        boxes = transformed_boxes(nodes.world[slots], nodes.bounds[slots])
        return np.ascontiguousarray(boxes.transpose(1, 2, 0))
