"""Timers, and what a copy gets of the things that logic has stored."""

import gc
import threading
import weakref

import pytest
from mathutils import Matrix, Vector

import build
import playgraph
from playgraph.runtime.blend import settings


def timed(name, start):
    settings.ensure_registered()
    obj = build.add(name)
    obj["age"], obj["plain"], obj["label"] = start, start, "old"
    for key in ("age", "label", "missing"):
        obj.playgraph.timers.add().name = key
    return obj


@pytest.mark.parametrize("animated", [False, True])
def test_a_timer_counts_seconds_from_what_it_was_set_to(scene, animated):
    authored = timed("Clock", 2.0)
    if animated:
        build.key(authored, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    with playgraph.Game(scene, rate=20) as game:
        clock = game.objects["Clock"]
        game.step(10)
        assert [clock.get(key) for key in ("age", "plain", "label")] == [2.5, 2.0, "old"]
        assert "missing" not in clock
        clock["age"] = -1
        game.step(5)
        copy = game.spawn(clock)
        assert clock["age"] == copy["age"] == -0.75
        clock["age"] += 10
        game.step(5)
        assert (clock["age"], copy["age"]) == (9.5, -0.5)
        clock["age"] = "stopped"
        game.step()
        assert clock["age"] == "stopped"


def test_a_hidden_templates_timer_waits_for_the_spawn(scene):
    template = timed("Bullet", 1.0)
    template.hide_set(True)
    build.add("Child", parent=template)
    with playgraph.Game(scene, rate=20) as game:
        game.step(40)
        copy = game.spawn("Bullet")
        game.step(10)
        assert (copy["age"], game.objects["Child"].parent["age"]) == (1.5, 1.0)


def test_a_copy_gets_its_own_containers_and_shares_all_else(scene):
    build.add("Ship")["cargo"] = {"crates": [1, 2]}
    with playgraph.Game(scene) as game:
        ship = game.objects["Ship"]
        shared = [ship, threading.Lock(), print, Vector((1, 2)).freeze()]
        ring, chain = [], []
        ring.append((ring, {"ring": ring}))
        for _ in range(5000):
            chain = [chain]
        values = {"ring": ring, "again": ring, "chain": chain, "shared": shared, "seen": {ship}}
        for key, value in (values | {"aim": (ship.location, Matrix())}).items():
            ship[key] = value
        copy = game.spawn(ship)
        assert all(copy[key] is not ship[key] for key in ship.keys())  # noqa: SIM118
        assert all(one is other for one, other in zip(copy["shared"], shared, strict=True))
        assert copy["ring"][0][0] is copy["ring"][0][1]["ring"] is copy["again"] is copy["ring"]
        copy["cargo"]["crates"].clear()
        copy["aim"][0].x = copy["aim"][1][0][0] = 7
        assert (ship["cargo"], copy["seen"]) == ({"crates": [1, 2]}, {ship})
        assert (ship.location.x, ship["aim"]) == (0, (Vector(), Matrix()))


def test_a_stored_location_does_not_keep_the_game_alive(scene):
    build.add("Ship")
    with playgraph.Game(scene) as game:
        for obj in (game.objects["Ship"], game.spawn("Ship")):
            obj["home"] = obj.location
        obj.destroy()
        game.step()
        game.spawn("Ship")
        graph = weakref.ref(game._runtime.graph)
    del game, obj
    gc.collect()
    assert graph() is None
