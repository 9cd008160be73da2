"""The batched constraints of objects, against Blender's own."""

import random

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from build import (
    add,
    collection,
    constrain,
    cube,
    drive,
    instance,
    key,
    left_to_blender,
    on_vertices,
    slow,
)
from oracle import assert_close, assert_matches_now, assert_plays_like_blender, go_to
from playgraph import Game
from playgraph.runtime.blend.convert.constraint_order import MOST_LEVELS
from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.scene.objects import entity_of
from playgraph.runtime.scene.systems.constraint_batch import ConstraintBatch
from random_constraints import TYPES, constrain_at_random, place_at_random


def obstacles(game, obj):
    return game._runtime.constraints.obstacles(entity_of(obj))


def assert_all_batched(game):
    assert not [each for obj in game.objects for each in obstacles(game, obj)]
    assert not [each for each in bpy.data.scenes if each != bpy.context.scene]


@pytest.fixture
def batches(monkeypatch):
    """How many constraints were in each batch that has been solved."""
    sizes, solve = [], ConstraintBatch._solve_alike

    def counted(self, group, *rest):
        sizes.append(len(group.rows))
        return solve(self, group, *rest)

    monkeypatch.setattr(ConstraintBatch, "_solve_alike", counted)
    return sizes


def moving_target(name="Target", **values):
    target = add(name, **values)
    key(target, "location", {1: (4, 1, 2), 11: (-3, 5, 1)})
    return target


def random_objects(rng, count, mirrors, into=None):
    """Objects with stacks, whose parents and targets are among the first few."""
    objects = []
    for index in range(count):
        earlier = objects[:12]
        parent = rng.choice(earlier) if earlier and rng.random() < 0.4 else None
        obj = add(f"Object {index}", parent=parent, into=into)
        place_at_random(rng, obj, mirrors, keyed=0.2)
        # Only the first read the same target twice, which would leave no direction to track.
        for each in range(0 if index < 6 else 1 if index < 12 else rng.randint(1, 3)):
            targets = [(target, "") for target in earlier[:6][each::3]]
            targets = targets if each or index < 12 else [(t, "") for t in earlier[6:]]
            constrain_at_random(rng, obj, targets, mirrors)
        objects.append(obj)


@pytest.mark.parametrize("mirrors", [False, True])
def test_every_option_of_every_type_gives_blenders_matrix(scene, mirrors):
    rng, targets = random.Random(mirrors), []
    for index in range(6):
        targets.append(add(f"Target {index}", parent=targets[0] if index % 2 else None))
        place_at_random(rng, targets[-1], mirrors)
    for index, kind in enumerate(TYPES * 20):
        obj = add(f"{kind} {index}", parent=rng.choice([None, rng.choice(targets)]))
        place_at_random(rng, obj, mirrors, keyed=0)
        constrain_at_random(rng, obj, [(each, "") for each in targets], mirrors, kind)
    with Game(scene, 17, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 1)
        assert_all_batched(game)


@pytest.mark.parametrize("seed", range(2))
def test_random_stacks_play_like_blender(scene, kernels, seed):
    random_objects(random.Random(seed), 50, mirrors=seed % 2)
    with Game(scene, 31, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 2)
        assert_all_batched(game)


def test_an_instance_is_solved_in_its_collections_space(scene, kernels):
    group = collection("Group")
    group.instance_offset = 1, -2, 0.5
    random_objects(random.Random(2), 30, mirrors=False, into=group)
    key(
        instance("Turning", group, scale=(1, 2, -1)), "rotation_euler", {1: (0, 1, 0), 5: (2, 0, 1)}
    )
    flat = instance("Flat", group, scale=(1, 1, 0))
    constrain(flat, "COPY_LOCATION", target=moving_target())
    with Game(scene, kernels=kernels.name) as game:
        assert_plays_like_blender(scene, game, 2)
        assert_all_batched(game)


@pytest.mark.parametrize("kind", ["TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "LIMIT_DISTANCE"])
def test_degenerate_directions_give_blenders_matrix(scene, kind):
    target = add("Target")
    for location in [(0, 0, 0), *(2 * np.eye(3)), *(-2 * np.eye(3))]:
        for axis in "X", "Y", "Z", "NEGATIVE_X", "NEGATIVE_Y", "NEGATIVE_Z":
            values = (
                {"distance": 3} if kind == "LIMIT_DISTANCE" else {"track_axis": f"TRACK_{axis}"}
            )
            constrain(add(f"{location} {axis}", location=location), kind, target=target, **values)
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 0)
        assert_all_batched(game)


def test_constraints_that_are_not_in_effect_are_skipped(scene):
    target, obj = moving_target(), add("Owner", location=(1, 2, 3))
    constrain(obj, "COPY_LOCATION")
    constrain(obj, "FLOOR", target=target, mute=True)
    constrain(obj, "COPY_TRANSFORMS", target=target, enabled=False)
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 1)
        assert_all_batched(game)


def test_the_local_space_of_a_vertex_child_is_its_parents(scene):
    child = on_vertices(add("Child", parent=cube("Parent", rotation_euler=(1, 2, 3))), 2)
    constrain(child, "COPY_LOCATION", target=moving_target(), owner_space="LOCAL")
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 1)
        assert_all_batched(game)


def _vertex_group(obj, target):
    target.vertex_groups.new(name="Top").add([1, 3], 1.0, "REPLACE")
    constrain(obj, "COPY_LOCATION", target=target, subtarget="Top")


def _driven(obj, target):
    drive(obj.constraints[0], "influence", -1, "x / 8", x=(target, "location.y"))


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("reads a vertex group", _vertex_group),
        ("a Floor constraint", lambda obj, target: constrain(obj, "FLOOR", target=target)),
        ("influence changes", _driven),
        ("use_target_z", lambda obj, _: key(obj.constraints[0], "use_target_z", {1: 0, 2: 1})),
        ("a driver", lambda obj, target: drive(obj, "location", 0, "x", x=(target, "location.y"))),
        ("whose inverse", lambda obj, _: constrain(obj, "CHILD_OF", target=add("Still"))),
    ],
)
def test_anything_else_is_left_to_blender_with_a_reason(scene, words, change):
    target, obj = cube("Target", rotation_euler=(1, 0, 0)), add("Owner")
    key(target, "location", {1: (4, 1, 2), 11: (-3, 5, 1)})
    constrain(obj, "TRACK_TO", target=target)
    change(obj, target)
    constrain(add("Reader"), "COPY_ROTATION", target=obj)
    with Game(scene, kernels="numpy") as game:
        assert_plays_like_blender(scene, game, 3)
        assert words in " ".join(obstacles(game, game.objects["Owner"]))
        assert not obstacles(game, game.objects["Reader"])


def test_a_cycle_is_left_to_blender(scene):
    first, second = add("First"), add("Second", location=(1, 2, 3))
    constrain(first, "DAMPED_TRACK", target=second)
    constrain(second, "DAMPED_TRACK", target=first)
    with Game(scene, kernels="numpy") as game:
        game.step(2)
        assert all("cycle" in obstacles(game, obj)[0] for obj in game.objects)


@pytest.mark.parametrize("length", [MOST_LEVELS, MOST_LEVELS + 1])
def test_a_chain_is_solved_once_from_end_to_end(scene, batches, length):
    links = [add(f"Link {index}", location=(0, index + 2, 0)) for index in range(length)]
    for link, target in zip(links, [*links[1:], moving_target()], strict=True):
        constrain(link, "LIMIT_DISTANCE", target=target, distance=0.5)
    with Game(scene, kernels="numpy") as game:
        batches.clear()
        assert_plays_like_blender(scene, game, 1)
        assert batches == ([1] * length if length <= MOST_LEVELS else [])


def test_placed_and_spawned_are_one_batch_and_only_what_moved_is_solved(scene, batches):
    target = add("Target", location=(1, 2, 3))
    for index in range(10):
        constrain(add(f"Turret {index}", location=(index, 0, 0)), "TRACK_TO", target=target)
    with Game(scene, kernels="numpy") as game:
        spawns = [game.spawn(f"Turret {index}") for index in range(10)]
        game.step()
        batches.clear()
        game.step(2)
        game.objects["Target"].location = target.location = 5, 5, -1
        game.step()
        spawns[0].location = scene.objects["Turret 0"].location = 0, 7, 0
        game.step()
        assert batches == [20, 1]
        go_to(scene, game)
        for index, spawn in enumerate(spawns):
            assert_close(spawn.matrix_world, scene.objects[f"Turret {index}"].matrix_world)
        assert_all_batched(game)


def test_a_spawn_keys_its_influence_from_its_own_start(scene):
    obj = add("Owner")
    key(
        constrain(obj, "COPY_LOCATION", target=add("Target", location=(8, 0, 0))),
        "influence",
        {1: 0, 9: 1},
    )
    obj.hide_set(True)
    with Game(scene, 24, kernels="numpy") as game:
        first = game.spawn("Owner")
        game.step(3)
        second = game.spawn("Owner")
        game.step(2)
        assert_close([each.matrix_world.translation.x for each in (first, second)], [5, 2])
        assert_all_batched(game)


def test_logic_sets_an_influence_here_and_any_other_setting_in_blender(scene):
    obj = add("Owner", location=(1, 1, 1))
    constraint = constrain(obj, "COPY_LOCATION", target=moving_target(), name="Copy")
    with Game(scene, kernels="numpy") as game:
        owner = game.objects["Owner"]
        for name, value in ("influence", 0.25), ("influence", 0.5), ("invert_x", True):
            assert_all_batched(game)
            owner.set_value(f'constraints["Copy"].{name}', value)
            setattr(constraint, name, value)
            assert_matches_now(scene, game)
            copy = game.spawn(owner)
            assert_close(copy.matrix_world, obj.matrix_world)
            assert obstacles(game, copy) == obstacles(game, owner)
            copy.destroy()
            game.step()
            go_to(scene, game)
        assert "invert_x" in obstacles(game, owner)[0]


@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
def test_a_destroyed_target_stays_where_it_was(scene, space):
    target = moving_target(parent=add("Parent", location=(0, 0, 4)))
    constrain(add("Owner"), "COPY_LOCATION", target=target, target_space=space, use_offset=True)
    with Game(scene, kernels="numpy") as game:
        game.step(3)
        owner = game.objects["Owner"]
        last = owner.matrix_world.translation.copy()
        game.objects["Target"].destroy()
        game.step(2)
        game.spawn("Parent")  # It takes the target's slot.
        for each in owner, game.spawn(owner):
            each.location = 1, 0, 0
            assert_close(each.matrix_world.translation, np.add(last, (1, 0, 0)))
        assert_all_batched(game)


def test_a_destroyed_target_is_read_as_it_is_by_blender(scene):
    target = add("Target", location=(1, 2, 3), rotation_euler=(0, 0, 1))
    for obj in add("Ours"), left_to_blender(add("Blender's")):
        constrain(obj, "COPY_TRANSFORMS", target=target, target_space="LOCAL")
    with Game(scene, kernels="numpy") as game:
        game.objects["Target"].destroy()
        assert_close(*game.world_matrices())


def test_a_new_parent_is_solved_first_and_a_cycle_is_refused(scene):
    target, child, parent = moving_target(), add("Child", location=(0, 1, 0)), add("Parent")
    constrain(child, "DAMPED_TRACK", target=target)
    constrain(parent, "COPY_LOCATION", target=target, influence=0.5)
    with Game(scene, kernels="numpy") as game:
        game.objects["Child"].set_parent(game.objects["Parent"], keep_transform=False)
        child.parent = parent
        assert_plays_like_blender(scene, game, 2)
        with pytest.raises(InvalidValueError, match="cycle"):
            game.objects["Target"].set_parent(game.objects["Child"])


def test_a_slow_child_is_constrained_from_where_it_lags(scene):
    parent = moving_target()
    slow(add("Free", parent=parent), 5)
    constrain(slow(add("Limited", parent=parent), 5), "LIMIT_LOCATION", use_max_z=True)
    with Game(scene, kernels="numpy") as game:
        game.step(5)
        x, y, _ = game.objects["Free"].matrix_world.translation
        assert_close(game.objects["Limited"].matrix_world, Matrix.Translation((x, y, 0)))


def test_a_constraint_that_gives_infinity_is_an_error(scene):
    constrain(add("Owner"), "COPY_SCALE", target=add("Target", scale=(0, 1, 1)), power=-1)
    with pytest.raises(InvalidValueError, match='"Owner" cannot be played'):
        Game(scene, kernels="numpy")
