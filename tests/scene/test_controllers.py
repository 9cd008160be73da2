"""The controller interface and its five callbacks."""

import pytest

import build
import playgraph


class Recorder(playgraph.Controller):
    def __init__(self):
        self.heard = []

    def note(self, event, nodes):
        self.heard.append((event, sorted(node.name for node in nodes)))

    def on_scheduled(self, nodes):
        self.note("scheduled", nodes)

    def on_transform_updated(self, nodes):
        self.note("updated", nodes)

    def on_rescheduled(self, nodes):
        self.note("rescheduled", nodes)

    def on_replicated(self, originals, copies):
        assert all(
            a.name == b.name and a.client is not b.client
            for a, b in zip(originals, copies, strict=True)
        )
        self.note("replicated", copies)

    def on_destroyed(self, nodes):
        assert not any(node.alive or node.client.alive for node in nodes)
        self.note("destroyed", nodes)

    def take(self):
        heard, self.heard = self.heard, []
        return heard


def listening(game, **hooks):
    controller = playgraph.Controller()
    vars(controller).update(hooks)
    game.add_controller(controller)
    return controller


@pytest.fixture
def game(scene, kernels):
    build.cube("Child", build.cube("Parent"))
    build.cube("Other")
    with playgraph.Game(scene, kernels=kernels.name) as game:
        yield game


def test_only_what_changed_is_announced(game):
    game.add_controller(recorder := Recorder())
    game.step()
    assert recorder.take() == []
    game.objects["Parent"].location.x = 1
    game.objects["Child"].matrix_world  # noqa: B018  (recomputed early, and still announced)
    game.step()
    assert recorder.take() == [("scheduled", ["Parent"]), ("updated", ["Child", "Parent"])]
    game.spawn("Parent").destroy()
    game.step()
    assert recorder.take() == [
        ("replicated", ["Child", "Parent"]),
        ("destroyed", ["Child", "Parent"]),
    ]
    game.remove_controller(recorder)
    game.spawn("Other")
    assert recorder.take() == []


def test_bone_and_slow_relations_reschedule_themselves(scene):
    build.on_bone(build.add("Hand", parent=build.armature("Rig")), "Fore")
    build.slow(build.add("Slow", parent=build.add("Leader")), 0.1)
    with playgraph.Game(scene) as game:
        game.add_controller(recorder := Recorder())
        game.objects["Leader"].location.x = 1
        game.step(2)
        assert recorder.take()[-2:] == [
            ("updated", ["Hand", "Slow"]),
            ("rescheduled", ["Hand", "Slow"]),
        ]
        game.step(20)  # The slow child has arrived.
        assert recorder.take()[-2:] == [("updated", ["Hand"]), ("rescheduled", ["Hand"])]


def test_stages_run_in_order_and_nothing_lags_a_tick(game):
    seen, parent, child = [], game.objects["Parent"], game.objects["Child"]
    for stage in ("transforms", "physics", "animation", "logic"):

        def update(dt, stage=stage):
            parent.location.x += 1
            seen.append((stage, dt, child.matrix_world.translation.x))

        listening(game, stage=stage, update=update)
    game.step()
    assert seen == [
        (s, 1 / 60, x) for x, s in enumerate(("logic", "animation", "physics", "transforms"), 1)
    ]


def test_a_callback_may_destroy_spawn_reparent_and_move(game):
    def meddle(nodes):
        game.remove_controller(meddler)
        game.objects["Child"].destroy()
        game.spawn("Other").set_parent(game.objects["Parent"])
        game.objects["Parent"].location.y = 2

    meddler = listening(game, on_transform_updated=meddle)
    game.add_controller(recorder := Recorder())
    game.objects["Parent"].location.x = 1
    game.step()
    assert recorder.take()[-1] == ("updated", ["Parent"])  # Not the child that had just gone.
    game.step()
    assert recorder.take()[-1] == ("updated", ["Other", "Parent"])
    assert game.objects["Parent"].children[0].matrix_world.translation.y == 2


def test_a_long_chain_of_destruction_does_not_recurse(game):
    copies = [game.spawn("Other") for _ in range(2000)]
    listening(game, on_destroyed=lambda nodes: copies and copies.pop().destroy())
    game.objects["Other"].destroy()
    assert [obj.name for obj in game.objects] == ["Parent", "Child"]


def test_a_copy_may_be_destroyed_as_it_is_announced(game):
    listening(game, on_replicated=lambda originals, copies: copies[0].client.destroy())
    assert not game.spawn("Parent").alive
    game.step()
    assert len(game.objects) == 3


def test_a_callback_may_spawn_while_others_are_being_destroyed(game):
    def replace(nodes):
        if len(nodes) == 2:
            game.objects["Other"].destroy()
            assert len(game.objects) == 1
            game.spawn(spare)

    spare = game.spawn("Other")
    listening(game, on_destroyed=replace)
    game.objects["Parent"].destroy()
    game.step()
    assert game.ray_cast((0, 0, 5), (0, 0, -1)).object.name == "Other"
    assert len(game.objects) == 2


def test_the_game_goes_on_after_a_controller_raises(game):
    failing = listening(game, update=lambda dt: game.step())
    with pytest.raises(playgraph.PlaygraphError, match="inside another step"):
        game.step()
    game.remove_controller(failing)
    game.objects["Parent"].location.x = 3
    game.step()
    assert game.objects["Child"].matrix_world.translation.x == 3


def test_a_controller_may_close_the_game(game):
    listening(game, update=lambda dt: game.close())
    game.step(5)
    assert game.tick == 1


def test_a_batch_that_is_kept_is_never_taken_for_a_later_spawn(scene):
    build.add("Coin"), build.add("Gem")
    batches, keeper = [], playgraph.Controller()
    keeper.on_destroyed = batches.append
    with playgraph.Game(scene) as game:
        game.add_controller(keeper)
        coin = game.objects["Coin"]
        coin.destroy()
        game.step()
        late = batches[0][0]
        assert game.spawn("Gem").alive
        assert late.client is coin
        with pytest.raises(playgraph.DestroyedError, match="during its callback"):
            list(batches[0])


def test_sets_of_objects_and_nodes_have_the_same_order_in_every_game(scene):
    for number in range(40):
        build.add(f"Coin {number}")
    with playgraph.Game(scene) as one, playgraph.Game(scene) as other:
        for handles in (set, lambda objects: {obj.node for obj in objects}):
            first, second = ([each.name for each in handles(g.objects)] for g in (one, other))
            assert first == second
        assert not set(one.objects) & set(other.objects)
