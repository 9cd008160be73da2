"""A hundred agents pass through one doorway."""

import bpy
import numpy as np
import pytest
from prisms import add_joined, box

import build
import playgraph
from playgraph.runtime.blend import settings

RADIUS, HEIGHT, RATE, SPEED = 0.3, 1.6, 30, 4.0
DOORWAY = 1.8  # Too narrow for three abreast to pass freely.
WALLS = [box(x, (-0.15, 0.15), (0, 3)) for x in ((-12, -DOORWAY / 2), (DOORWAY / 2, 12))]


def crowd(kind, places):
    settings.ensure_registered()
    add_joined([box((-12, 12), (-20, 20), (-1, 0), is_ground=True)], "Floor")
    add_joined(WALLS, "Walls")
    mesh = build.cube_mesh()
    for number, place in enumerate(places):
        scale = RADIUS, RADIUS, HEIGHT / 2
        obj = build.add(f"Agent {number}", mesh, location=(*place, HEIGHT / 2), scale=scale)
        if kind != "PLAIN":
            obj.playgraph.physics.type, obj.playgraph.physics.shape = kind, "CAPSULE"


def rows(count, first, apart):
    """Places in rows of ten, the nearest at y = first."""
    row, column = np.divmod(np.arange(count), 10)
    return np.c_[(column - 4.5) * apart, first + np.sign(first) * row * apart]


def walk(kernels, starts, goals, seconds):
    """Where each is in each tick, until all are well past the doorway."""
    with playgraph.Game(bpy.context.scene, RATE, kernels=kernels) as game:
        objects = [game.objects[f"Agent {number}"] for number in range(len(starts))]
        for obj, goal in zip(objects, goals, strict=True):
            obj.navigate((*goal, 0), SPEED, radius=RADIUS)
        track = []
        for _ in range(seconds * RATE):
            game.step()
            track.append(np.array([obj.world_position for obj in objects]))
            if (track[-1][:, 1] * np.sign(goals[:, 1]) > 1).all():
                break
        return np.array(track)


def check(track, goals):
    places = track[..., :2]
    stuck = places[-1, :, 1] * np.sign(goals[:, 1]) <= 1
    assert not stuck.any(), places[-1, stuck]
    assert np.abs(track[..., 2] - HEIGHT / 2).max() < 0.1
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 2 * SPEED / RATE
    for wall in WALLS:
        assert wall.distance(places.reshape(-1, 2)).min() > 0.9 * RADIUS
    first, second = np.triu_indices(len(goals), 1)
    nearest = np.linalg.norm(places[::3, first] - places[::3, second], axis=2).min(axis=1)
    assert nearest.min() > RADIUS and np.median(nearest) > 1.7 * RADIUS


@pytest.mark.parametrize("kind", ["PLAIN", "CHARACTER", "DYNAMIC"])
def test_a_crowd_passes_through(scene, kind):
    starts, goals = rows(100, -2, 0.8), rows(100, 5, 1.5)[::-1] * (-1, 1)
    crowd(kind, starts)
    check(walk("auto", starts, goals, 40), goals)


def test_a_crowd_with_one_goal_passes_through(scene, kernels):
    starts, goals = rows(100, -2, 0.8), np.tile((8, 8), (100, 1))
    crowd("PLAIN", starts)
    check(walk(kernels.name, starts, goals, 40), goals)


@pytest.mark.parametrize(("kind", "each"), [("PLAIN", 50), ("CHARACTER", 20), ("DYNAMIC", 20)])
def test_two_crowds_pass_through_in_opposite_directions(scene, kind, each):
    starts = np.concatenate([rows(each, first, 0.8) for first in (-2, 2)])
    goals = np.concatenate([rows(each, first, 1.5)[::-1] * (-1, 1) for first in (8, -8)])
    crowd(kind, starts)
    check(walk("auto", starts, goals, 60), goals)
