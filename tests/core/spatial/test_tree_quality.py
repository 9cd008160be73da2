"""The tree of objects stays good through a long game, and no refit does much of the work."""

from collections import Counter

import numpy as np
import pytest
from crowd import NOBODY, Crowd

from playgraph.runtime.core.kernels.spatial import EMPTY_BOX, NOTHING, WIDTH
from playgraph.runtime.core.spatial import incremental_rebuild, object_tree
from playgraph.runtime.core.spatial.incremental_rebuild import BLOCK
from playgraph.runtime.core.spatial.tree import slot_boxes, tree_shape, validate_tree


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a small crowd is reordered over many refits, as a large one is."""
    for module in (object_tree, incremental_rebuild):
        monkeypatch.setattr(module, "BLOCK", 128)


def everything_drifts(crowd):
    return crowd.drift(crowd.count)


def a_hundredth_drifts(crowd):
    return crowd.drift(crowd.count // 100)


def some_are_replaced(crowd):
    crowd.replace(crowd.count // 500)
    return NOBODY


def more_arrive(crowd):
    crowd.spawn(np.flatnonzero(~crowd.alive)[:100])
    return NOBODY


def most_leave(crowd):
    crowd.destroy(np.flatnonzero(crowd.alive)[:150])
    return NOBODY


def a_few_jump(crowd):
    ids = crowd.rng.choice(crowd.count, crowd.count // 1000, replace=False)
    crowd.scatter(ids)
    return ids


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("change", [everything_drifts, a_hundredth_drifts, some_are_replaced])
def test_rays_cost_little_more_than_in_a_fresh_tree_for_10_000_ticks_seed1(kernels, change):
    crowd = Crowd(kernels, 1000, seed=1)
    for tick in range(10_000):
        crowd.refit(change(crowd))
        if tick % 67 == 0:
            assert crowd.cost_over_a_fresh_build() < 1.5, tick
    crowd.validate()


@pytest.mark.parametrize(
    ("change", "ticks", "moves", "newcomers"),
    [
        (everything_drifts, 40, 20_000, 0),
        (a_hundredth_drifts, 120, 200, 0),
        (some_are_replaced, 120, 40, 40),
        (more_arrive, 60, 0, 100),
        (most_leave, 100, 150, 0),
        (a_few_jump, 80, 20, 20),
    ],
)
def test_no_refit_of_a_large_tree_does_much_seed2(kernels, change, ticks, moves, newcomers):
    crowd = Crowd(kernels, 20_000, seed=2, room=26_000 if change is more_arrive else None)
    worst, total = Counter(), Counter()
    for tick in range(ticks):
        work = crowd.refit(change(crowd))
        worst, total = worst | work, total + work
        if tick % 10 == 0:
            assert crowd.cost_over_a_fresh_build() < 1.5, tick
    crowd.validate()
    assert total["ordered"] > 0.45 * crowd.count, "it was never reordered"
    assert worst["placed"] <= moves + newcomers
    assert worst["ordered"] <= 4 * BLOCK + moves / 8 + 32 * newcomers
    assert worst["searched"] <= 12 * newcomers
    assert worst["fitted"] <= BLOCK + moves + 24 * newcomers
    # Taking up a new order, or more room, is one pass over the boxes.
    assert worst["copied"] <= 1.3 * max(crowd.count, crowd.alive.sum())


def test_stillness_and_slow_drift_cost_nothing_more_than_the_moves_seed3(kernels):
    crowd = Crowd(kernels, 5000, seed=3)
    assert not crowd.refit()
    crowd.velocities *= 0.01
    for _ in range(100):
        assert crowd.refit(everything_drifts(crowd)) == {"placed": 5000, "fitted": 5000}


def test_a_tree_in_which_everything_jumps_is_good_at_once_seed4(kernels):
    crowd = Crowd(kernels, 10_000, seed=4)
    for _ in range(3):
        crowd.scatter(np.arange(crowd.count))
        crowd.refit(np.arange(crowd.count))
        assert crowd.cost_over_a_fresh_build() < 1.1
        for _ in range(12):  # Long enough for the next jump to interrupt a reordering.
            crowd.refit(everything_drifts(crowd))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(4))
def test_any_change_may_come_in_the_middle_of_a_reordering(kernels, seed):
    crowd = Crowd(kernels, 600, seed, room=1500)
    rng = crowd.rng

    def some(ids):
        return rng.permutation(ids)[: rng.choice([0, 1, 3, 10, 300], p=[0.3, 0.3, 0.2, 0.18, 0.02])]

    for _ in range(300):
        crowd.destroy(some(np.flatnonzero(crowd.alive)))
        crowd.spawn(some(np.arange(1500)))
        crowd.destroy(some(np.arange(1500)))
        crowd.scatter(moved := some(np.arange(1500)))
        crowd.positions[moved[:1]] *= rng.choice([1.0, np.nan, 1e6])
        if rng.random() < 0.2:
            moved = crowd.drift(1500)
        crowd.refit(moved)
        crowd.validate()


def test_a_tree_may_be_emptied_in_the_middle_of_a_reordering_seed6(kernels):
    crowd = Crowd(kernels, 5000, seed=6)
    while not crowd.refit(everything_drifts(crowd))["ordered"]:
        pass
    crowd.destroy(np.arange(5000))
    for _ in range(10):
        crowd.refit()
        crowd.validate()
    assert len(crowd.tree.occupants) < 100
    crowd.spawn(np.arange(3))
    crowd.refit()
    crowd.validate()


@pytest.mark.parametrize("slots", [1, 5, 64, 65, 1100])
def test_a_copied_tree_has_the_chosen_boxes_seed5(kernels, slots):
    crowd = Crowd(kernels, 300, seed=5)
    old = crowd.tree.nodes, crowd.tree.first_leaf
    first_leaf, node_count = tree_shape(slots)
    sources = crowd.rng.integers(NOTHING, 20, WIDTH * (node_count - first_leaf), np.int32)
    nodes = np.full((node_count, 6, WIDTH), np.nan, np.float32)
    kernels.spatial.copy_tree(*old, sources, nodes, first_leaf)
    validate_tree(nodes, first_leaf)
    expected = np.where(sources[:, None] == NOTHING, EMPTY_BOX, slot_boxes(*old, sources))
    assert np.array_equal(slot_boxes(nodes, first_leaf, np.arange(len(sources))), expected)
