"""The demo game, played from its menu to its end through `game.input` alone."""

import pytest

import playgraph
from playgraph.runtime.apps.cli import main


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("demo") / "game.blend"
    assert main(["demo", "game", "-o", str(file), "--ticks", "5"]) == 0
    return file


def tap(game, *keys):
    for key in keys:
        game.input.press(key)
        game.input.release(key)
        game.step()


class Keys:
    accept, down, left, pause, fire = "RET", "DOWN_ARROW", "LEFT_ARROW", "P", "SPACE"

    def steer(self, game, way):
        for key, amount in {"D": way.x, "A": -way.x, "W": way.y, "S": -way.y}.items():
            (game.input.press if amount > 0.2 else game.input.release)(key)

    def select(self, game, drone):
        game.input.move_mouse(*game.world_to_screen(drone.world_position)[:2])
        tap(game, "LEFTMOUSE")


class Pad:
    accept, down, left, pause, fire = "PAD_A", "PAD_DOWN", "PAD_LEFT", "PAD_START", "PAD_A"

    def steer(self, game, way):
        x, y = way.normalized()
        game.input.set_joystick(0, (x, -y, 0, 0, 0, 0))

    def select(self, game, drone):
        tap(game, "PAD_X")


def walk_to(game, hands, obj, within):
    for _ in range(600):
        gap = (obj.world_position - game.objects["Player"].world_position).xy if obj.alive else None
        if gap is None or gap.length <= within:
            hands.steer(game, game.camera.location.xy * 0)
            return
        hands.steer(game, gap)
        game.step()
    pytest.fail(f"The player never reached {obj}")


def shown(game):
    return [name for name in ("Main", "Pause", "End") if game.ui[name].visible]


def heard(game):
    return {each.name.partition(".")[0] for each in game.sounds if not each.paused}


@pytest.mark.parametrize(
    ("hands", "kernels"), [(Keys(), "numba"), (Pad(), "numpy")], indirect=["kernels"]
)
def test_it_is_played_from_the_menu_to_the_end_and_replays(file, tmp_path, hands, kernels):
    recording = tmp_path / "run.replay"
    with playgraph.load(file, "run", kernels=kernels.name, record=recording) as game:
        game.step(10)
        assert (shown(game), game.scene.paused, heard(game)) == (["Main"], True, set())
        tap(game, hands.accept)
        game.step()
        assert (shown(game), heard(game), "Shot" in game.objects) == ([], {"Hum"}, False)

        tap(game, hands.pause)
        still = game.state_hash()
        tap(game, hands.down, hands.down, hands.down, hands.left, hands.left)
        assert (shown(game), game.state_hash()) == (["Pause"], still)
        assert game.volume == pytest.approx(0.9)
        tap(game, hands.pause)

        for coins in range(5):
            assert game.ui["Coins"].text == f"Coins: {coins} of 5"
            assert game.ui["Progress"].value == coins
            ((drone, _),) = game.nearest_objects(game.objects["Player"].location, prop="health")
            walk_to(game, hands, drone, 2.5)
            hands.select(game, drone)
            assert game.objects["Marker"].parent is drone
            game.input.press(hands.fire)
            for _ in range(300):
                if drone.alive:
                    game.step()
            game.input.release(hands.fire)
            assert not drone.alive and "Marker" not in game.objects
            assert len(game.particle_positions()) >= 120 and {"Shot", "Hit"} <= heard(game)
            assert bool(game.input.rumbling) == isinstance(hands, Pad)
            walk_to(game, hands, game.objects["Coin"], 0.0)
            assert "Coin" in heard(game)
        game.step(2)
        best = game.global_dict["best"]
        assert shown(game) == ["End"]
        assert game.ui["End Title"].text == f"You win in {best:.1f} s!\nBest: {best:.1f} s"
        assert game.ui["Time"].text == f"{best:.1f} s"

        tap(game, hands.accept)
        game.step(2)
        assert (shown(game), game.ui["Coins"].text) == ([], "Coins: 0 of 5")
        tap(game, hands.pause, hands.down, hands.down, hands.accept)
        assert game.ended
        assert [each for each in game.report if "without sound" not in each.problem] == []
        last = game.tick, game.state_hash(), game.volume

    with playgraph.load(file, "run", replay=recording) as game:
        game.step(last[0])
        assert (game.tick, game.state_hash(), game.volume, game.ended) == (*last, True)


def test_the_command_line_asks_for_consent_and_fails_with_its_script(tmp_path, capfd):
    import bpy

    import build

    file = tmp_path / "game.blend"
    assert main(["demo", "game", "-o", str(file), "--ticks", "0"]) == 0
    assert main(["run", str(file)]) == 4
    assert "arena.Player" in capfd.readouterr().err
    assert main(["run", str(file), "--scripts", "run"]) == 0
    text = bpy.data.texts["arena.py"]
    text.from_string(text.as_string().replace("self.arm.rotate", "self.arm.rotat"))
    build.save(file)
    capfd.readouterr()
    assert main(["run", str(file), "--scripts", "run"]) == 7
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith('playgraph: "Drone", arena.Drone, in arena.py, line ')
    assert main(["run", str(file), "--scripts", "skip"]) == 0
    assert 'its component "arena.Drone" was skipped' in capfd.readouterr().out
