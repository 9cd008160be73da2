"""Whatever logic does to bodies, in any order, is either done or refused by name."""

import contextlib
import random
from functools import partial

import numpy as np
import pytest
from bodies import block, crate

import playgraph

TYPES = ["STATIC", "DYNAMIC", "RIGID_BODY", "SENSOR", "CHARACTER", "NO_COLLISION"]
SHAPES = ["BOX", "COMPOUND", "MESH", "SPHERE", "CYLINDER"]


def changes(game, pick, one, other):
    return [
        lambda: one.destroy() if len(game.objects) > 8 else game.spawn(one),
        lambda: one.set_parent(pick([other, None])),
        lambda: one.follow(pick([other, None])),
        lambda: setattr(one.body, "type", pick(TYPES)),
        lambda: setattr(one.body, "shape", pick(SHAPES)),
        lambda: setattr(one, "scale", pick([(0, 0, 0), (0.5, 0.5, 0.02), (-0.5, 0.3, 0.5)])),
        lambda: one.body.suspend(pick([False, True])),
        lambda: one.body.restore(),
        lambda: one.body.replace_shape(other),
        lambda: setattr(one.body, "linear_velocity", (pick([-90, 90]), 0, 0)),
        lambda: game.add_joint("HINGE", one, other),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_leave_a_sound_world(start, seed):
    for x in range(3):
        block(f"Tile {x}", (4 * x - 2, 0, -1), (2, 9, 1))
    for n in range(6):
        crate(f"Crate {n}", (n * 0.8, 0, 0.5 + n * 0.3))
    game, chance = start(), random.Random(seed)
    for _ in range(120):
        one, other = chance.sample(list(game.objects), 2)
        with contextlib.suppress(playgraph.PlaygraphError):
            chance.choice(changes(game, chance.choice, one, other))()
        for hit in (hit for each in game.objects for hit in each.body.collisions):
            assert hit.object.alive and np.isfinite([hit.position, hit.normal]).all()
        game.step(chance.randrange(3))
        assert np.isfinite(game.world_matrices()).all()


@pytest.mark.parametrize("seed", range(4))
def test_listeners_and_watchers_hear_all_that_their_body_touches(start, seed):
    block("Tile", (0, 0, -1), (9, 9, 1))
    for n in range(6):
        crate(f"Crate {n}", (n * 0.8, 0, 0.5 + n * 0.3))
    game, chance, heard, watched, total = start(), random.Random(seed), {}, {}, 0
    for _ in range(150):
        one, other = chance.sample(list(game.objects), 2)
        with contextlib.suppress(playgraph.PlaygraphError):
            if chance.random() < 0.3:
                chance.choice(changes(game, chance.choice, one, other))()
            else:
                one.location = chance.uniform(0, 4), 0, chance.uniform(0.3, 3)
        if other.alive and other.id % 2 and other not in heard:
            heard[other] = []
            other.body.on_collision.append(heard[other].append)
        elif other.alive and other not in watched:
            other.body._record().watchers.append(partial(watched.__setitem__, other))
            other.body._physics.report_contacts(other.body._record())
        for _ in range(chance.choice([3] * 19 + [150])):  # Now and then, until they sleep.
            game.step()
            for obj, entities in watched.items():
                assert not obj.alive or entities == [
                    hit.object._entity for hit in obj.body.collisions
                ]
            for obj, hits in heard.items():
                touched = obj.body.collisions if obj.alive else []
                assert [hit.object for hit in hits] == [hit.object for hit in touched]
                total += len(hits)
                hits.clear()
    assert total > 100
