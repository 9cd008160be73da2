"""Shortest ways by brute force, over a fine grid with as many layers as the level has.

It errs on the safe side: an agent can take any way that it finds. Its 32 directions make a way at
most 1.3% too long in the open. Lengths are as seen from above.
"""

import collections
import itertools
import math

import numpy as np
from prisms import height

_SIDES = [each for each in itertools.product((-1, 0, 1), repeat=2) if any(each)]
_MOVES = [each for each in itertools.product(range(-3, 4), repeat=2) if math.gcd(*each) == 1]
_NOWHERE = -1  # Arrays by node end with a row for it.


class Grid:
    def __init__(self, prisms, size, cell=0.05):
        self._cell = cell
        cells, points, ceilings = _standing_room(prisms, size, cell)
        links = _links(cells, points[:, 2], size.step)
        fits = np.flatnonzero(_fits(prisms, size, cell, points, ceilings, links))
        self.points = points[fits]  # Wherever the agent can stand.
        numbers = np.full(len(points) + 1, _NOWHERE)
        numbers[fits] = np.arange(len(fits))
        links = {side: np.append(numbers[ends[fits]], _NOWHERE) for side, ends in links.items()}
        self._moves = dict(_walks(links, _MOVES))

    def distances(self, start):
        """From the point of that number to each point; infinite if there is no way."""
        found = np.append(np.full(len(self.points), np.inf), -np.inf)
        spread = found.copy()  # The distance that each point has offered to its neighbours.
        found[start] = 0.0
        while len(changed := np.flatnonzero(found < spread - 1e-9)):
            # The nearest first, so that few have to spread twice.
            nodes = changed[found[changed] < found[changed].min() + 3]
            spread[nodes] = lengths = found[nodes]
            for move in _MOVES:
                ends = self._moves[move][nodes]
                found[ends] = np.minimum(found[ends], lengths + math.hypot(*move))
        return found[:-1] * self._cell


def _standing_room(prisms, size, cell):
    """Each cell and point where a gentle top has headroom, and the height of what is over it."""
    ground = [each for each in prisms if each.is_ground]
    corners = np.concatenate([each.outline for each in ground])
    low, high = corners.min(0) - 0.37 * cell, corners.max(0)  # Off the lines of a square level.
    cells = np.indices(np.ceil((high - low) / cell).astype(int)).reshape(2, -1).T
    places = low + cell * cells
    tops = [(each, each.near(places)) for each in ground if each.slope <= size.slope]
    columns = np.concatenate([found for _, found in tops])
    z = np.concatenate([height(each.top, places[found]) for each, found in tops])
    _, once = np.unique(columns * 10**7 + np.round(z * 1e4).astype(int), return_index=True)
    columns, z = columns[once], z[once]
    places, ceilings = places[columns], np.full(len(z), np.inf)
    for each in ground:
        under = each.near(places)
        under = under[height(each.top, places[under]) > z[under] + 1e-4]
        ceilings[under] = np.minimum(ceilings[under], height(each.bottom, places[under]))
    free = ceilings >= z + size.height
    return cells[columns][free], np.c_[places, z][free], ceilings[free]


def _links(cells, z, step):
    """For each side, the node in the next cell that is at most a step up or down."""
    keys, links = cells @ (10**5, 1), {}  # They are sorted.
    for side in _SIDES:
        wanted = keys + np.dot(side, (10**5, 1))
        first, ends = np.searchsorted(keys, wanted), np.full(len(keys), _NOWHERE)
        for layer in range(np.unique(keys, return_counts=True)[1].max()):
            other = np.minimum(first + layer, len(keys) - 1)
            ends = np.where((keys[other] == wanted) & (abs(z[other] - z) < step), other, ends)
        links[side] = np.append(ends, _NOWHERE)
    return links


def _walks(links, offsets):
    """Each offset in cells, with the node that a walk along that line reaches from each node."""
    onward = collections.defaultdict(set)  # Walks share their first steps.
    for x, y in offsets:
        while x or y:
            side = tuple(round(each / max(abs(x), abs(y))) for each in (x, y))
            x, y = x - side[0], y - side[1]
            onward[x, y].add(side)

    def walk(x, y, ends):
        yield (x, y), ends
        for side in onward[x, y]:
            yield from walk(x + side[0], y + side[1], links[side][ends])

    return walk(0, 0, np.append(np.arange(len(links[0, 1]) - 1), _NOWHERE))


def _fits(prisms, size, cell, points, ceilings, links):
    """Whether no ledge, low ceiling or obstacle is within the radius of each node."""
    reach = size.radius / cell + 0.75  # A ledge lies between the cells.
    span = range(-int(reach), int(reach) + 1)
    disc = [each for each in itertools.product(span, span) if math.hypot(*each) <= reach]
    z, ceilings = np.append(points[:, 2], np.nan), np.append(ceilings, np.nan)
    z[np.any([ends == _NOWHERE for ends in links.values()], axis=0)] = np.nan
    lowest, highest, ceiling = z, z, ceilings
    for _, ends in _walks(links, disc):
        there = z[ends]
        lowest, highest = np.minimum(lowest, there), np.maximum(highest, there)
        ceiling = np.minimum(ceiling, ceilings[ends])
    fits = (ceiling >= highest + size.height)[:-1]
    for each in prisms:
        if not each.is_ground:
            # With a little more, or a move could jump a gap that is just too narrow.
            near = each.near(points[:, :2], size.radius + cell / 10)
            is_below = each.top[2] <= lowest[near] - 1e-4
            fits[near] &= is_below | (each.bottom[2] >= highest[near] + size.height)
    return fits
