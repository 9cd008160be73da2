"""Internal edge removal: static colliders that lie side by side act as one smooth surface.

Rapier treats each by itself, so what slides off one tile would hit the side of the next.
"""

from typing import Any

from .library import rapier

_FLUSH = 0.002  # Metres by which the faces of two tiles may differ.
_GRAZE = 0.005  # How deep in a face a body that slides over it may be.
_ALONG = 0.9999
Box = tuple[float, ...]  # The least X, Y and Z, and then the greatest. Sides are numbered so too.


class InternalEdges:
    """Finds the sides of static colliders that are flush with a neighbour's."""

    def __init__(self, world: Any) -> None:
        self._world, self.hook = world, EdgeFilter()
        self._new: dict[Any, None] = {}

    def track(self, collider: Any, is_static: bool) -> None:
        """Take on a collider that is new, or has changed."""
        self.forget(collider)
        if is_static:
            self._new[collider] = None

    def forget(self, collider: Any) -> None:
        self._new.pop(collider, None)
        self.hook.boxes.pop(collider, None)
        if self.hook.flush_sides.pop(collider, None):
            self._world.colliders[collider].active_hooks = rapier.ActiveHooks.empty()

    def find(self) -> None:
        """Find the new colliders' neighbours. Queries know of them only after a step."""
        new, self._new = self._new, {}
        boxes, queries = self.hook.boxes, self._world.query_pipeline
        for handle in new:
            if (collider := self._world.colliders[handle]).is_sensor:
                continue
            near: list[Any] = []
            box = _box(collider)
            reach = rapier.Aabb([e - _FLUSH for e in box[:3]], [e + _FLUSH for e in box[3:]])
            queries.intersect_aabb_conservative(reach, near.append)
            for other in near:
                if (theirs := boxes.get(other)) and (sides := _flush_sides(box, theirs)):
                    self._add_sides(handle, box, sides)
                    self._add_sides(other, theirs, sides)
            boxes[handle] = box

    def _add_sides(self, handle: Any, box: Box, sides: set[int]) -> None:
        """Note flush sides, which turns the hook on. A plane has no side to hit."""
        known = self.hook.flush_sides
        if sides := {each for each in sides if box[each % 3 + 3] - box[each % 3] > _FLUSH / 10}:
            if handle not in known:
                hooks = rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS
                self._world.colliders[handle].active_hooks = hooks
            known.setdefault(handle, set()).update(sides)


class EdgeFilter:
    """The contact hook. It must not refer to the world, which holds it unseen by the collector."""

    def __init__(self) -> None:
        self.boxes: dict[Any, Box] = {}
        self.flush_sides: dict[Any, set[int]] = {}

    def correct(self, contact: Any) -> None:
        """Drop a contact of what only skims a flush face, unless it is along the normal."""
        tile, mover = contact.collider1, contact.collider2
        if tile not in self.flush_sides:
            tile, mover = mover, tile
        if tile not in self.flush_sides:
            return
        box, theirs = self.boxes[tile], _box(contact.colliders[mover])
        for side in self.flush_sides[tile]:
            depth = box[side] - theirs[side - 3] if side >= 3 else theirs[side + 3] - box[side]
            if depth < _GRAZE and abs(contact.normal.to_tuple()[side % 3]) < _ALONG:
                contact.clear_solver_contacts()
                return


def _box(collider: Any) -> Box:
    bounds = collider.compute_aabb()
    return (*bounds.mins.to_tuple(), *bounds.maxs.to_tuple())


def _flush_sides(one: Box, other: Box) -> set[int]:
    if any(max(one[n] - other[n + 3], other[n] - one[n + 3]) > _FLUSH for n in range(3)):
        return set()
    return {side for side in range(6) if abs(one[side] - other[side]) <= _FLUSH}
