"""Playing and stopping, over and over, leaves nothing behind."""

import gc
import sys

from small_game import census, fill

import playgraph
from oracle import presented


def play_and_stop(scene):
    with playgraph.Game(scene, kernels="numpy", scripts="run") as game:
        game._runtime.show()
        game.step(3)
        presented(game)
        assert [each.name for each in game.objects].count("Shot") >= 2


def allocated_blocks():
    sys._clear_type_cache()  # It keeps up to 4,096 names of attributes alive.
    gc.collect()
    return sys.getallocatedblocks()


def test_200_plays_leak_no_data_blocks_handlers_or_memory(scene):
    fill()
    users = census()[1]["users"]
    for _ in range(5):  # For imports and caches.
        play_and_stop(scene)
    objects, state = census()
    blocks = allocated_blocks()
    for _ in range(200):
        play_and_stop(scene)
    grown = allocated_blocks() - blocks
    objects_after, state_after = census()
    assert state_after == state
    assert state["users"] == users
    # A leak of one object in each play would add 200.
    assert (objects_after - objects).total() < 100, (objects_after - objects).most_common(9)
    assert grown < 200
