"""Seeded levels whose doorways, beams, kerbs and ramps only just do, or do not, suit an agent."""

import itertools
from typing import NamedTuple

import numpy as np
from prisms import Prism, add_joined, add_separate, box, level


class Size(NamedTuple):
    radius: float
    height: float
    step: float
    slope: float


SIZES = (
    Size(0.4, 1.8, 0.3, np.radians(45)),
    Size(0.2, 1.0, 0.2, np.radians(35)),
    Size(0.55, 2.2, 0.45, np.radians(50)),
)


class RandomLevel:
    """A square of ground with holes and clutter. Two in three have upper floors and a bridge."""

    def __init__(self, seed, side=18.0):
        self.chance = chance = np.random.default_rng(seed)
        self.size, self._half = SIZES[seed % len(SIZES)], side / 2
        self._is_joined, self._is_square = seed % 2 == 1, chance.random() < 0.3
        prisms = self._floor()
        if has_storey := chance.random() < 2 / 3:
            prisms += self._placed(self._storey(), spread=0.1)
        kinds = self._wall, self._pillar, self._room, self._beam, self._kerb, self._mound
        for _ in range(round(chance.uniform(0.03, 0.05 if has_storey else 0.09) * side**2)):
            prisms += self._placed(kinds[chance.integers(len(kinds))]())
        angle, offset = self._angle(), chance.uniform(-30, 30, 3) * (not self._is_square)
        self.prisms = [each.moved(angle, offset) for each in prisms]

    def add_to_scene(self):
        if self._is_joined:
            add_joined(self.prisms)
        else:
            add_separate(self.prisms, self.chance)

    def _angle(self):
        return self.chance.integers(4) * np.pi / 2 if self._is_square else self.chance.uniform(0, 7)

    def _placed(self, prisms, spread=0.85):
        angle, place = self._angle(), self.chance.uniform(-1, 1, 2) * spread * self._half
        if self._is_square:  # As if snapped to a grid, so that faces and corners coincide.
            place = np.round(place * 2) / 2
        return [each.moved(angle, (*place, 0.0)) for each in prisms]

    def _either_side(self, limit, below=(0.4, 0.95), above=(1.05, 1.6)):
        return limit * self.chance.uniform(*(below if self.chance.random() < 0.5 else above))

    def _floor(self):
        """Tiles in rows whose joints do not line up, some of them missing."""
        chance, depth = self.chance, self.chance.choice([0.0, 0.3])
        whole = -self._half, self._half
        if chance.random() < 0.3:
            return [box(whole, whole, (-depth, 0), True)]

        def cuts():
            edges = np.linspace(*whole, round(self._half / 1.5) + 1)
            edges[1:-1] += chance.uniform(-1, 1, len(edges) - 2)
            return itertools.pairwise(edges)

        tiles = [box(x, y, (-depth, 0), True) for y in cuts() for x in cuts()]
        return [each for each in tiles if chance.random() > 0.1]

    def _thickness(self):
        half = self.chance.choice([0.0, 0.05, 0.2])
        return -half, half

    def _wall(self):
        half, base = self.chance.uniform(0.5, 3.5), self.chance.choice([0.0, -0.2])
        return [box((-half, half), self._thickness(), (base, self.chance.uniform(0.8, 2.4)))]

    def _pillar(self):
        angles = np.linspace(0, 2 * np.pi, self.chance.choice([3, 4, 8, 16]), endpoint=False)
        outline = np.c_[np.cos(angles), np.sin(angles)] * self.chance.uniform(0.05, 0.9)
        return [Prism(outline, level(0), level(self.chance.uniform(1, 6)), False)]

    def _room(self):
        chance, walls, thickness = self.chance, [], self._thickness()
        half, top = chance.uniform(1.5, 2.8), self.size.height + 0.4
        for quarter in range(4):
            parts = [box((-half, half), thickness, (0, top))]
            if chance.random() < 0.6:
                width = self._either_side(2 * self.size.radius, (0.8, 0.95), (1.03, 1.4))
                left = chance.uniform(-half + 0.3, half - 0.3 - width)
                spans = (-half, left), (left + width, half)
                parts = [box(each, thickness, (0, top)) for each in spans]
                parts.append(box((left, left + width), thickness, (top - 0.3, top)))
            walls += [each.moved(0, (0, half, 0)).moved(quarter * np.pi / 2) for each in parts]
        return walls

    def _beam(self):
        half, under = self.chance.uniform(1, 3), self._either_side(self.size.height)
        return [box((-half, half), self._thickness(), (under, under + 0.2))]

    def _kerb(self):
        x, y = self.chance.uniform(1, 3), self.chance.uniform(0.1, 1.2)
        return [box((-x, x), (-y, y), (0, self._either_side(self.size.step)), True)]

    def _mound(self):
        """A low platform with a ramp that may be too steep."""
        top, y = self.chance.uniform(0.6, 1.0), np.array([-1, 1]) * self.chance.uniform(0.7, 1.3)
        slope = self._either_side(self.size.slope, above=(1.05, 1.3))
        return [box((-1.6, 0), y, (0, top), True), self._ramp(y, top, slope)]

    def _ramp(self, y, top, slope):
        """A wedge or a plank that falls from x = 0."""
        plane = np.array([-np.tan(slope), 0.0, top])
        under = (level(-0.01), plane - level(0.1), plane)[self.chance.integers(3)]
        return box((0, top / np.tan(slope)), y, (0, 0), True)._replace(bottom=under, top=plane)

    def _stairs(self, y, top):
        """Solid steps or open treads that fall from x = 0."""
        count = int(np.ceil(top / (self.size.step * self.chance.uniform(0.7, 0.95))))
        run, is_open = self.chance.uniform(0.22, 0.32), self.chance.random() < 0.3
        tops = top * np.arange(count - 1, 0, -1) / count
        return [
            box((run * i, run * (i + 1)), y, (z - 0.05 if is_open else 0, z), True)
            for i, z in enumerate(tops)
        ]

    def _storey(self):
        """Two slabs that a bridge joins, each with its own way down, and a wall on one."""
        chance, size = self.chance, self.size
        top = 0.2 + self._either_side(size.height, (0.85, 0.95), (1.05, 1.3))
        slab, span = (top - 0.2, top), chance.uniform(0.6, 1.5)
        half = size.radius + chance.uniform(0.15, 0.6)
        prisms = [box((-2 - half, -2 + half), (-span, span), slab, True)]
        for y in (-span - 3, -span), (span, span + 3):
            middle, half = np.mean(y), size.radius + chance.uniform(0.2, 0.7)
            way = middle - half, middle + half
            prisms.append(box((-4, 0), y, slab, True))
            if chance.random() < 0.5:
                prisms += self._stairs(way, top)
            else:
                prisms.append(self._ramp(way, top, size.slope * chance.uniform(0.65, 0.95)))
        wall = box((-0.7, 0.7), self._thickness(), (top, top + 1))
        return [*prisms, wall.moved(self._angle(), (-3, span + 1.8, 0))]
