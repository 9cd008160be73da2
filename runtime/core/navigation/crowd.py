"""All the agents of a scene, a row for each. Points and velocities are complex: x + iy."""

from typing import Annotated, Any

import numpy as np

from ..arrays import grown

PATH, SEEK, FLEE = range(3)
NOWHERE = -1  # In place of a mesh or a triangle.
TURNS = 24  # Of a route that are in an agent's row. The rest follow as it uses those up.

_Number = Annotated[Any, (0.0, float)]
_Point = Annotated[Any, (0j, complex)]
_Count = Annotated[Any, (0, np.int64)]
_Index = Annotated[Any, (NOWHERE, np.int64)]
_Flag = Annotated[Any, (False, bool)]


class Crowd:
    """Adding or removing a row replaces the arrays, so nobody keeps them."""

    # What it is, and what it is to do.
    slot: _Index  # What it is called as another's `goal`.
    mode: _Count
    top_speed: _Number
    acceleration: _Number
    distance: _Number  # At which it stops, or has fled far enough.
    radius: _Number
    height: _Number
    step: _Number
    avoids: _Flag
    lane: _Number  # The radii by which it takes a corner wide, in a crowd.
    goal: _Index  # The same for all whose target is one object. NOWHERE for a point.
    target: _Point
    last_target: _Point  # Where it was a tick ago.
    target_z: _Number  # Of the target's feet.
    target_reach: _Number
    holds_ground: _Flag  # Its target has a body, which it stays next to. Others must queue.
    # Where it is.
    position: _Point
    feet: _Number
    velocity: _Point  # That it means to have.
    actual: _Point  # That it had in the last tick.
    intent: _Point  # That it would have had, were nobody in its way who should give way.
    wall: _Point  # The normal of the border that it last pressed against, or 0.
    mesh: _Index  # The number of the mesh that it is on.
    triangle: _Index
    # Its route: to each turn, and then to `end`.
    has_route: _Flag
    turns: Annotated[Any, (np.full(TURNS + 1, NOWHERE), np.int64)]  # Vertices, then NOWHERE.
    rests: Annotated[Any, (np.zeros(TURNS + 1), float)]  # The length from each to the end.
    further: Annotated[Any, (None, object)]  # The same two for the turns after those, if any.
    cursor: _Count  # The turn that it is making for.
    has_turn: _Flag
    turn: _Point
    onward: _Point  # The way on from that turn, reversed if it is to the right.
    outward: _Number  # 1 if the turn is to the right, so that there is room on the left, or -1.
    rest: _Number
    end: _Point
    end_z: _Number
    follows: _Number  # 1 if the end moves with the target, or else 0.
    planned: _Point  # Where the target was when the route was found.
    planned_z: _Number
    moved: _Number  # How far it is from there now.
    margin: _Number  # How near the end it has arrived.
    is_cut_off: _Flag  # The end is only as near as it can get.
    is_outdated: _Flag
    age: _Count  # The ticks since it last had a route found, or lost one.
    job: _Index  # The search that it is waiting for.
    # How it is doing.
    heading: _Point  # A unit vector, or 0.
    remaining: _Number
    has_arrived: _Flag
    is_settled: _Flag  # It has arrived, or is as near as it can get.
    arrived_at: _Point  # Where the target was then.
    stalled: _Number  # The seconds for which it has got nowhere.
    is_queuing: _Flag
    is_crowded: _Flag
    is_beside_end: _Flag  # It touches an obstacle that stands on its target.
    is_skirting: _Flag  # It is going round those who have come to rest by its target.
    keeps_spot: _Flag  # Nobody else wants the point that it has arrived at, so it goes back there.

    def __init__(self) -> None:
        self._columns = {
            name: each.__metadata__[0]
            for kind in type(self).__mro__[:-1]
            for name, each in kind.__annotations__.items()
        }
        self._room = {
            n: np.empty((0, *np.shape(e)), kind) for n, (e, kind) in self._columns.items()
        }
        self.serial = 0  # Raised when rows come or go.
        self._resize(0)

    def add(self) -> int:
        row = self.count
        if row == len(self._room["mode"]):
            self._room = {name: grown(each, 2 * row + 8) for name, each in self._room.items()}
        for name, (value, _) in self._columns.items():
            self._room[name][row] = value
        self._resize(row + 1)
        self.lane[row] = 3 * row % 4
        return row

    def remove(self, row: int) -> None:
        """The last row takes its place."""
        for each in self._room.values():
            each[row] = each[self.count - 1]
        self._resize(self.count - 1)

    def _resize(self, count: int) -> None:
        self.count, self.serial = count, self.serial + 1
        vars(self).update({name: each[:count] for name, each in self._room.items()})

    def forget_routes(self, rows: Any) -> None:
        self.has_route[rows] = self.has_turn[rows] = self.is_cut_off[rows] = False
        self.age[rows], self.rest[rows], self.job[rows] = 0, 0.0, NOWHERE
