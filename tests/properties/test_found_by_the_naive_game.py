"""The shortest forms of what the stateful test has found, which its few examples may miss."""

import build
import playgraph
from oracle import assert_close


def keyed(name):
    build.key(obj := build.add(name), "location", {1: (1, 1, 1), 9: (9, 9, 9)})
    return obj


def test_an_offset_in_the_world_ignores_the_followers_parent(scene, kernels):
    build.add("Pet", parent=build.add("Cart", rotation_euler=(0, 0, 1), scale=(2, 3, 4)))
    build.add("Target", location=(5, 0, 0))
    with playgraph.Game(scene, kernels=kernels.name) as game:
        pet = game.objects["Pet"]
        pet.follow(game.objects["Target"], offset=(0, 1, 2), offset_space="world", half_life=0)
        game.step()
        assert_close(pet.matrix_world.translation, (5, 1, 2))


def test_a_copy_of_a_keyed_follower_starts_in_place_on_the_followed_axes(scene):
    keyed("Pet")
    build.add("Target", location=(5, 6, 7))
    with playgraph.Game(scene, kernels="numpy") as game:
        game.objects["Pet"].follow(game.objects["Target"], position="XY", half_life=0)
        game.step(9)
        assert_close(game.spawn("Pet").location, (5, 6, 1))


def test_stopping_an_objects_own_animation_keeps_what_was_just_written(scene):
    keyed("Lift")
    with playgraph.Game(scene, kernels="numpy") as game:
        lift = game.objects["Lift"]
        lift.location = 0, 0, 50
        lift.stop()
        game.step()
        assert_close(lift.location, (0, 0, 50))
