"""Small levels of boxes, for the tests of agents and queries."""

import build
from playgraph.runtime.blend import settings


def block(name, x, y, z, kind=None, **values):
    """Each of x, y and z is a pair of limits."""
    settings.ensure_registered()
    middle, half = zip(*(((a + b) / 2, (b - a) / 2) for a, b in (x, y, z)), strict=True)
    obj = build.cube(name, location=middle, scale=half, **values)
    if kind:
        obj.playgraph.physics.type = kind
    return obj


def floor(reach=10):
    return block("Floor", (-reach, reach), (-reach, reach), (-1, 0))


def figure(name, x, y, kind=None, z=0.0, **values):
    """0.6 m wide and 1.8 m tall, standing at that place."""
    obj = block(name, (x - 0.3, x + 0.3), (y - 0.3, y + 0.3), (z, z + 1.8), kind, **values)
    if kind:
        obj.playgraph.physics.shape = "CAPSULE"
    return obj


def two_doorways():
    """A wall along x = 0, with doorways at y = 0 and y = 8. Returns the first one's door."""
    floor()
    for y in (-10, -1), (1, 7), (9, 10):
        block("Wall", (-0.2, 0.2), y, (0, 3))
    return block("Door", (-0.1, 0.1), (-3, -1), (0, 3))


def stairs_to_a_deck():
    """Stairs along y = -5 climb from x = -6 to a deck at z = 2.4, which lies over x > 0."""
    floor()
    for step in range(12):
        block("Step", (step / 2 - 6, 0), (-6, -4), (0, 0.2 * (step + 1)))
    block("Deck", (0, 6), (-6, 6), (2.2, 2.4))


def play_until(game, is_done, seconds=20):
    """The number of ticks that it took."""
    for tick in range(round(seconds * game.rate)):
        if is_done():
            return tick
        game.step()
    raise AssertionError(f"It has not happened in {seconds} s")
