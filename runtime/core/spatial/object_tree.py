"""The upper level: a tree over the world boxes of objects, kept up as they move, appear and go."""

import numpy as np

from ..arrays import Floats, Floats32, Ints, grown
from ..kernels.spatial import EMPTY_BOX, MESH, NOTHING, OBJECT, WIDTH, SpatialKernels
from .incremental_rebuild import BLOCK, IncrementalRebuild
from .tree import empty_tree, slot_boxes, slot_sides, tree_shape, validate_tree
from .tree_quality import TreeQuality, tail_degradation

# Room for more ids, and for more slots at the end: one for every this many, and a few. More would
# copy less often, but take the graph and the tree past 1 KB an object.
_IDS_PER_SPARE, _SLOTS_PER_SPARE, _FEW = 32, 16, 64
# A tree that gets inserts is given a free slot for every this many objects. Free slots cost rays a
# little; without one nearby, an inserted object costs them much more.
_FREE_SLOT_SPACING = 8
# While no more than one in this many objects moves, any that jumps far is inserted again.
# When more do, they may be moving together, and a new order costs less than inserting each.
_OBJECTS_PER_LONE_MOVER = 32
# Quality is measured after this many changes, or a 16th of the objects if that is fewer. An insert
# counts as several. Sooner would cost more; later would let a few objects do more harm.
_CHANGES_PER_CHECK, _CHANGES_PER_INSERT = 2048, 16
# During a rebuild, a refit orders this many objects more for each change. More would make those
# refits dearer; less would let the tree degrade in the meantime. A few movers can do much harm
# and cost little themselves, so they set a quicker pace, up to one block.
_PACE_PER_MOVE, _PACE_PER_EARLY_MOVE, _PACE_PER_INSERT = 0.125, 8, 32
# A new order has aged while it was worked out, by about this share of what the old one did.
_INHERITED_SHARE = 0.5
# Degradation so great, just after most objects moved, means that they jumped: waiting costs more.
_SCRAMBLED = 16.0
# New objects look for free slots in batches, to share the fixed costs. Until then any ray may test
# them, so a batch is this share of the cube root of the objects: a ray's other work grows that way.
_WAITING_SHARE = 0.4
# The tail is ordered in runs of at least this many slots; shorter ones would not repay the call.
_SHORTEST_RUN = WIDTH**2
# Or all at once, from the start of a subtree of this size. A larger would fit the order better, but
# draw more of the ordered objects into the tail.
_TAIL_ALIGNMENT = WIDTH**4


class ObjectTree:
    """A dynamic BVH: a move refits the path above a slot, a removal frees it, an insert goes last.

    New objects, and those that jump, soon move to free slots near them. Those that find none stay
    in the tail, where each subtree that they fill is put in order. When the tree is degraded, full
    or mostly free, a new order is worked out over many refits, and the boxes are then copied to it.
    Filling a second tree by slices would spare that one pass, but two do not fit in 1 KB an object.
    """

    def __init__(self, kernels: SpatialKernels) -> None:
        self._kernels = kernels
        self.frames: Floats = np.zeros((1, 4, 3))
        self._slot_of: Ints = np.full(1, NOTHING, np.int32)  # The last is never an id's.
        self.id_limit = 0  # Above every id ever inserted.
        self._count = 0
        # The ends of four stretches of slots, free ones included.
        self._ordered = 0  # In the order of the whole tree. The rest is the tail.
        self._placed = 0  # Found no free slot.
        self._fitted = 0  # Yet to look for one.
        self._used = 0  # With no box yet.
        self._vacated: list[Ints] = []
        self._changes = 0  # Since quality was last measured.
        self._inserts = 0  # Since a rebuild last began.
        self._rebuild: IncrementalRebuild | None = None
        self._late_inserts: list[Ints] = []  # Ids that the rebuild does not know.
        self.occupants: Ints = np.full((0, 2), NOTHING, np.int32)
        self.first_leaf, self.nodes = 0, empty_tree(1)
        self._quality = TreeQuality(self.nodes, 0, 0, 0.0)
        self._degradation_at_start = 0.0  # Of the rebuild.

    def insert(self, ids: Ints, meshes: Ints) -> None:
        self.remove(ids)
        self.id_limit = max(self.id_limit, int(ids.max(initial=-1)) + 1)
        if self.id_limit >= len(self._slot_of):
            rows = _with_spare(self.id_limit, _IDS_PER_SPARE)
            self._slot_of = grown(self._slot_of, rows, NOTHING)
            self.frames = grown(self.frames, rows)
        start, end = self._used, self._used + len(ids)
        if end > len(self.occupants):
            self.occupants = grown(self.occupants, _with_spare(end, _SLOTS_PER_SPARE), NOTHING)
        self.occupants[start:end, OBJECT], self.occupants[start:end, MESH] = ids, meshes
        self._slot_of[ids] = np.arange(start, end)
        self._used = end
        self._count += len(ids)

    def remove(self, ids: Ints) -> None:
        ids, slots = self._present(ids, self._used)
        if not len(ids):
            return
        slots = np.unique(slots)
        self._slot_of[ids] = NOTHING
        self.occupants[slots] = NOTHING
        self._count -= len(slots)
        if (fitted := slots[slots < self._fitted]).size:
            self._vacated.append(fitted)
        if self._used - self._fitted > 2 * self._count + _FEW:
            # Without this, a game that spawns but never queries would grow for ever.
            self._assign_slots(self._fitted, self.occupants[self._taken(self._fitted, self._used)])

    def refit(self, moved: Ints, world: Floats, bounds: Floats) -> None:
        has_upkeep = self._vacated or self._rebuild or self._is_mostly_free()
        if not (len(moved) or has_upkeep or self._fitted < self._used):
            return
        if 2 * (self._used - self._fitted) > self._count:
            self._build(world, bounds)
            return
        changes = self._move(moved, world, bounds)
        outgrown = self._used > WIDTH * (len(self.nodes) - self.first_leaf)
        if outgrown:
            self._copy_boxes(np.arange(self._fitted, dtype=np.int32))
        inserts = self._fit_inserted(world, bounds)
        self._place_inserted()

        self._changes += changes + _CHANGES_PER_INSERT * inserts
        degradation = self._degradation_if_due()
        if degradation > _SCRAMBLED and 2 * changes > self._count:
            self._build(world, bounds)
        elif self._rebuild is None:
            if degradation > 1.0 or outgrown or self._is_mostly_free():
                self._begin_rebuild()
                if self._count <= BLOCK:
                    self._advance_rebuild(np.inf)
        else:
            self._advance_rebuild(_budget(changes, inserts))

    def validate(self, world: Floats, bounds: Floats) -> None:
        validate_tree(self.nodes, self.first_leaf)
        slots = self._taken(0, self._used)
        ids = self.occupants[slots, OBJECT].astype(np.int64)
        assert self._fitted == self._used and not self._vacated, "a refit is due"
        assert self._ordered <= self._placed <= self._fitted, "the stretches overlap"
        assert (self.occupants[self._used :] == NOTHING).all(), "an object lies past the end"
        assert len(ids) == self._count == (self._slot_of != NOTHING).sum(), "the count is wrong"
        assert (self._slot_of[ids] == slots).all(), "ids and slots disagree"
        frames = self.frames.copy()
        every_slot = np.arange(WIDTH * (len(self.nodes) - self.first_leaf))
        boxes = np.tile(EMPTY_BOX, (len(every_slot), 1))
        boxes[slots] = self._kernels.place_objects(ids, world, bounds, frames)
        assert (slot_boxes(self.nodes, self.first_leaf, every_slot) == boxes).all(), "a stale box"
        assert np.array_equal(frames, self.frames, equal_nan=True), "a stale frame"

    def _is_mostly_free(self) -> bool:
        return self._used > 2 * self._count + _FEW

    def _present(self, ids: Ints, end: int) -> tuple[Ints, Ints]:
        """Those of the ids whose slot is below `end`, and their slots."""
        slots = self._slot_of.take(ids, mode="clip").astype(np.int64)
        present = ((slots | ids) >= 0) & (slots < end)
        return ids[present], slots[present]

    def _taken(self, start: int, end: int) -> Ints:
        return start + np.flatnonzero(self.occupants[start:end, OBJECT] != NOTHING)

    def _assign_slots(self, start: int, occupants: Ints) -> None:
        """Make these the last occupants, from slot `start` on."""
        self.occupants[start : self._used] = NOTHING
        self._used = start + len(occupants)
        self.occupants[start : self._used] = occupants
        self._slot_of[occupants[:, OBJECT]] = np.arange(start, self._used)

    def _build(self, world: Floats, bounds: Floats) -> None:
        """Place and order everything at once."""
        occupants = self.occupants[self._taken(0, self._used)]
        ids = occupants[:, OBJECT].astype(np.int64)
        boxes = self._kernels.place_objects(ids, world, bounds, self.frames)
        (order,) = self._kernels.slot_orders([boxes])
        self.occupants = np.full((_with_spare(len(ids), _SLOTS_PER_SPARE), 2), NOTHING, np.int32)
        self._assign_slots(0, occupants[order])
        self.first_leaf, node_count = tree_shape(len(self.occupants))
        self.nodes = empty_tree(node_count)
        self._kernels.refit_tree(self.nodes, self.first_leaf, np.arange(len(ids)), boxes[order])
        self._fitted = self._used
        self._mark_rebuilt(self._used)

    def _mark_rebuilt(self, ordered: int, inherited: float = 0.0) -> None:
        self._ordered = self._placed = ordered
        self._vacated, self._late_inserts, self._rebuild = [], [], None
        self._changes = _CHANGES_PER_CHECK if inherited > 1.0 else 0
        self._quality = TreeQuality(self.nodes, self.first_leaf, ordered, inherited)

    def _move(self, moved: Ints, world: Floats, bounds: Floats) -> int:
        """Refit the slots of the moved and the removed, and say how many they are."""
        ids, slots = self._present(moved, self._fitted)
        boxes = self._kernels.place_objects(ids, world, bounds, self.frames)
        if 0 < len(ids) <= self._count // _OBJECTS_PER_LONE_MOVER and self.first_leaf > 1:
            outliers = self._kernels.outliers(self.nodes, self.first_leaf, slots, boxes)
            if len(outliers):
                leaving = self.occupants[np.unique(slots[outliers])].astype(np.int64)
                self.insert(leaving[:, OBJECT], leaving[:, MESH])
                slots, boxes = np.delete(slots, outliers), np.delete(boxes, outliers, 0)
        if self._vacated:
            slots = np.concatenate([slots, *self._vacated])
            boxes = grown(boxes, len(slots), EMPTY_BOX)
            self._vacated.clear()
        if len(slots):
            self._kernels.refit_tree(self.nodes, self.first_leaf, slots, boxes)
        return len(slots)

    def _fit_inserted(self, world: Floats, bounds: Floats) -> int:
        """Give the new objects their boxes, and say how many they are."""
        if self._fitted == self._used:
            return 0
        slots = self._taken(self._fitted, self._used)
        ids = self.occupants[slots, OBJECT].astype(np.int64)
        boxes = self._kernels.place_objects(ids, world, bounds, self.frames)
        self._kernels.refit_tree(self.nodes, self.first_leaf, slots, boxes)
        self._fitted = self._used
        self._inserts += len(ids)
        if self._rebuild:
            self._late_inserts.append(ids.astype(np.int32))
        return len(ids)

    def _place_inserted(self) -> None:
        """Once enough new objects wait, move them to free slots, and order those that find none."""
        if self._used - self._placed <= _WAITING_SHARE * self._count ** (1 / 3):
            return
        slots = self._taken(self._placed, self._used)
        if 0 < len(slots) <= 2 * (self._used - self._count):
            self._fill_free_slots(slots)
        self._order_tail(self._placed)
        self._placed = self._used

    def _fill_free_slots(self, slots: Ints) -> None:
        boxes = slot_boxes(self.nodes, self.first_leaf, slots)
        free = self._kernels.nearby_free_slots(
            self.nodes, self.first_leaf, self.occupants, self._ordered, boxes
        )
        found = free != NOTHING
        slots, free = slots[found], free[found]
        self.occupants[free], self.occupants[slots] = self.occupants[slots], NOTHING
        self._slot_of[self.occupants[free, OBJECT]] = free
        boxes = grown(boxes[found], 2 * len(free), EMPTY_BOX)
        self._kernels.refit_tree(self.nodes, self.first_leaf, np.append(free, slots), boxes)

    def _order_tail(self, batch_start: int) -> None:
        """Compact the last batch, and order the largest subtree that it fills."""
        staying = len(self._taken(batch_start, self._used))
        start, run = batch_start, _SHORTEST_RUN
        longest = max(BLOCK // 2, WIDTH * staying)
        while run <= longest and batch_start // run != (batch_start + staying) // run:
            start = batch_start // run * run
            run *= WIDTH
        if self._rebuild and self._used - self._ordered <= 2 * BLOCK:
            # The tail is past its allowance, and rays cross one subtree sooner than many.
            start = min(start, self._ordered // _TAIL_ALIGNMENT * _TAIL_ALIGNMENT)
        slots = self._taken(start, self._used)
        boxes = slot_boxes(self.nodes, self.first_leaf, slots)
        if len(slots) > WIDTH:
            (order,) = self._kernels.slot_orders([boxes])
            slots, boxes = slots[order], boxes[order]
        if len(slots):
            rewritten = np.arange(start, self._used)
            boxes = grown(boxes, len(rewritten), EMPTY_BOX)
            self._kernels.refit_tree(self.nodes, self.first_leaf, rewritten, boxes)
        self._assign_slots(start, self.occupants[slots])
        self._ordered = min(self._ordered, start)
        self._fitted = self._used = batch_start + staying  # Or the subtree would be filled again.

    def _degradation_if_due(self) -> float:
        """The degradation if it is time to measure it, else zero."""
        if self._changes < min(self._count // 16 + _FEW, _CHANGES_PER_CHECK):
            return 0.0
        self._changes = 0
        tail = tail_degradation(self.nodes, self.first_leaf, self._ordered, self._placed)
        return self._quality.degradation(self.nodes, self.first_leaf) + tail

    def _begin_rebuild(self) -> None:
        ids = self.occupants[: self._used, OBJECT]
        spacing = _FREE_SLOT_SPACING if self._inserts > _WAITING_SHARE * len(ids) ** (1 / 3) else 0
        self._degradation_at_start = self._quality.degradation(self.nodes, self.first_leaf)
        self._rebuild = IncrementalRebuild(self._kernels, ids[ids != NOTHING], spacing)
        self._inserts = 0

    def _advance_rebuild(self, budget: float) -> None:
        assert self._rebuild
        # The copy gets a refit to itself, unless the whole job is one slice.
        if not self._rebuild.done:
            self._rebuild.advance(budget, self._sides_of)
            if budget < np.inf:
                return
        self._adopt(self._rebuild.ids)

    def _sides_of(self, ids: Ints, sides: range) -> Floats32:
        return slot_sides(self.nodes, self.first_leaf, self._slot_of.take(ids), sides)

    def _adopt(self, order: Ints) -> None:
        """Put the objects in a finished order, and after them any that came too late for it."""
        aged = max(
            self._quality.degradation(self.nodes, self.first_leaf) - self._degradation_at_start, 0.0
        )
        late, _ = self._present(np.concatenate([order[:0], *self._late_inserts]), self._used)
        late_slots = np.unique(self._slot_of[late])
        self._slot_of[late] = NOTHING  # An id may be in the order from an earlier life.
        self._fitted = self._used = len(order) + len(late_slots)
        sources = np.full(_with_spare(self._used, _SLOTS_PER_SPARE), NOTHING, np.int32)
        self._slot_of.take(order, out=sources[: len(order)], mode="wrap")
        sources[len(order) : self._used] = late_slots

        # NOTHING indexes the last row, so that must be a free slot's, and an absent id's.
        self.occupants = grown(self.occupants, len(self.occupants) + 1, NOTHING).take(sources, 0)
        self._slot_of.put(self.occupants[:, OBJECT], np.arange(len(sources), dtype=np.int32))
        self._slot_of[NOTHING] = NOTHING
        self._copy_boxes(sources)
        self._mark_rebuilt(len(order), _INHERITED_SHARE * aged)
        self._place_inserted()

    def _copy_boxes(self, sources: Ints) -> None:
        """Replace the nodes by enough for all the occupants, with the boxes of these slots."""
        first_leaf, node_count = tree_shape(len(self.occupants))
        nodes = np.empty((node_count, 6, WIDTH), np.float32)
        sources = grown(sources, WIDTH * (node_count - first_leaf), NOTHING)
        self._kernels.copy_tree(self.nodes, self.first_leaf, sources, nodes, first_leaf)
        self.first_leaf, self.nodes = first_leaf, nodes


def _budget(changes: int, inserts: int) -> float:
    early = min(_PACE_PER_EARLY_MOVE * changes, BLOCK)
    return BLOCK + early + _PACE_PER_MOVE * changes + _PACE_PER_INSERT * inserts


def _with_spare(count: int, per_spare: int) -> int:
    return count + count // per_spare + _FEW
