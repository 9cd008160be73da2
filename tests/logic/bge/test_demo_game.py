"""The demo game, played to its end through `game.input` alone."""

import pytest

import playgraph
from playgraph.runtime.apps.cli import main


def position(obj):
    return obj.matrix_world.translation.copy()


def drones(game):
    return [obj for obj in game.objects if "health" in obj]


def tap(game, key):
    game.input.press(key)
    game.input.release(key)
    game.step()


def walk_to(game, place, within):
    for _ in range(600):
        gap = (place - position(game.objects["Player"])).xy
        wanted = {"D": gap.x, "A": -gap.x, "W": gap.y, "S": -gap.y}
        for key, distance in wanted.items():
            is_down = distance > 0.2 and gap.length > within
            (game.input.press if is_down else game.input.release)(key)
        game.step()
        if gap.length <= within:
            return
    pytest.fail(f"The player never reached {place}")


def test_the_game_is_won_and_restarted(tmp_path, kernels):
    file = tmp_path / "game.blend"
    assert main(["demo", "game", "-o", str(file), "--ticks", "5"]) == 0
    with playgraph.load(file, "run", kernels=kernels.name) as game:
        authored = {obj.name: obj.node.world.tolist() for obj in game.objects}
        lag = position(game.camera) - position(game.objects["Player"])
        game.input.press("D")
        game.step(10)
        assert (position(game.camera) - position(game.objects["Player"]) - lag).x < -0.5

        for coins, drone in enumerate(drones(game)):
            assert game.objects["Score"]["Text"] == f"Coins: {coins} of 5"
            walk_to(game, position(drone), 4.0)
            game.input.move_mouse(*game.world_to_screen(position(drone))[:2])
            tap(game, "LEFTMOUSE")
            assert game.objects["Marker"].parent is drone
            game.input.press("SPACE")
            for _ in range(300):
                if drone.alive:
                    game.step()
            game.input.release("SPACE")
            assert not drone.alive
            assert "Marker" not in game.objects
            walk_to(game, position(game.objects["Coin"]), 0.8)
        game.step(90)
        best = game.global_dict["best"]
        assert best == pytest.approx(game.time - 1.5, abs=0.2)
        assert game.objects["Score"]["Text"] == f"You win in {best:.1f} s! Best: {best:.1f} s"
        assert "Shot" not in game.objects

        tap(game, "R")
        assert {obj.name: obj.node.world.tolist() for obj in game.objects} == authored
        game.step()
        assert game.objects["Score"]["Text"] == "Coins: 0 of 5"
        assert (game.global_dict["best"], game.report) == (best, ())


def test_the_command_line_asks_for_consent_and_fails_with_its_script(tmp_path, capfd):
    import bpy

    import build

    file = tmp_path / "game.blend"
    assert main(["demo", "game", "-o", str(file), "--ticks", "0"]) == 0
    assert main(["run", str(file)]) == 4
    assert "arena.Player" in capfd.readouterr().err
    assert main(["run", str(file), "--scripts", "run"]) == 0
    text = bpy.data.texts["arena.py"]
    text.from_string(text.as_string().replace("self.angle +=", "self.angel +="))
    build.save(file)
    capfd.readouterr()
    assert main(["run", str(file), "--scripts", "run"]) == 7
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith('playgraph: "Drone", arena.Drone, in arena.py, line ')
    assert main(["run", str(file), "--scripts", "skip"]) == 0
    assert 'its component "arena.Drone" was skipped' in capfd.readouterr().out
